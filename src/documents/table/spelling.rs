//! Numbers and dates written as text: their values, and how to write others the same way.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};
use jiff::fmt::strtime;

/// Whether pandas would read the text as a missing value, or people use it for one.
pub fn is_null(text: &str) -> bool {
    let nulls = [
        "", "-", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n",
    ];
    is_one_of(&nulls, text.trim())
}

pub fn is_boolean(text: &str) -> bool {
    is_one_of(&["true", "false", "yes", "no", "y", "n"], text.trim())
}

fn is_one_of(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// How a number is written, as in `$1,234.50`, `(12.00)`, `1.234,5` or `15%`.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct NumberSpelling {
    pub decimals: usize,
    groups: Option<char>,
    prefix: String,
    suffix: String,
    decimal_comma: bool,
    brackets: bool,
}

impl NumberSpelling {
    /// A lone mark before three digits is read as in English: `1,234` is whole and `1.234` is not.
    /// Digits with a leading zero or a plus sign are a code, not a number.
    pub fn read(text: &str) -> Option<(Self, f64)> {
        // Most text is turned away by its first letter or inner hyphen, before anything is copied.
        let is_foreign = |byte: u8| byte.is_ascii_alphabetic() && !matches!(byte, b'e' | b'E');
        let joins_digits = |pair: &[u8]| pair[0].is_ascii_digit() && pair[1] == b'-';
        if text.bytes().any(is_foreign) || text.as_bytes().windows(2).any(joins_digits) {
            return None;
        }
        let text = text.trim();
        let bracketed = text
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        let text = bracketed.unwrap_or(text);
        let start = text.find(|c: char| c.is_ascii_digit())?;
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let (prefix, digits, suffix) = (&text[..start], &text[start..end], &text[end..]);
        let is_unit = |c: char| matches!(c, '$' | '€' | '£' | '¥' | '₹' | '%' | ' ' | '\u{a0}');
        if prefix.contains(char::is_alphabetic) {
            return None;
        }
        let unsigned = prefix.replacen('-', "", 1);
        if !unsigned.chars().chain(suffix.chars()).all(is_unit) {
            return None;
        }
        let sign = if bracketed.is_some() || unsigned != prefix {
            -1.0
        } else {
            1.0
        };
        let mut spelling = Self {
            prefix: unsigned,
            suffix: suffix.to_owned(),
            brackets: bracketed.is_some(),
            ..Self::default()
        };
        if digits.contains("e-") || digits.contains("E-") || digits.contains("E+") {
            spelling.decimals = 6;
            return Some((
                spelling,
                sign * digits.parse::<f64>().ok().filter(|n| n.is_finite())?,
            ));
        }
        let (whole, fraction) = match digits.rfind(['.', ',']) {
            Some(at) => {
                let (whole, mark, fraction) = (&digits[..at], &digits[at..=at], &digits[at + 1..]);
                let may_group = mark == "," && fraction.len() == 3 && !whole.contains('.');
                if whole.contains(mark) || (may_group && whole.len() <= 3 && whole != "0") {
                    (digits, "")
                } else {
                    spelling.decimal_comma = mark == ",";
                    (whole, fraction)
                }
            }
            None => (digits, ""),
        };
        spelling.decimals = fraction.len();
        spelling.groups = whole.chars().find(|c| !c.is_ascii_digit());
        if let Some(mark) = spelling.groups {
            // Without a fraction or a unit, digits in spaced groups are an id or a phone number.
            let is_amount = !fraction.is_empty() || digits.len() < text.len();
            let is_mark = matches!(mark, ',' | '.' | '\'') || (mark.is_whitespace() && is_amount);
            let mut groups = whole.split(mark);
            if !is_mark || groups.next()?.len() > 3 || groups.any(|group| group.len() != 3) {
                return None;
            }
            spelling.decimal_comma |= mark == '.';
        }
        let whole: String = whole
            .chars()
            .filter(|c| Some(*c) != spelling.groups)
            .collect();
        let is_plain = whole
            .bytes()
            .chain(fraction.bytes())
            .all(|byte| byte.is_ascii_digit());
        if !is_plain || whole.len() > 15 || (whole.len() > 1 && whole.starts_with('0')) {
            return None;
        }
        Some((
            spelling,
            sign * format!("{whole}.{fraction}").parse::<f64>().ok()?,
        ))
    }

    /// The spelling of a number as [`Cell::text`](super::Cell::text) gives it.
    pub fn plain(text: &str) -> Self {
        Self {
            decimals: text
                .split_once('.')
                .map_or(0, |(_, fraction)| fraction.len()),
            ..Self::default()
        }
    }

    /// Takes on what another value of the same column shows and this one could not.
    pub fn widen(&mut self, other: Self) {
        self.decimals = self.decimals.max(other.decimals);
        self.groups = self.groups.or(other.groups);
        self.decimal_comma |= other.decimal_comma;
        self.brackets |= other.brackets;
        if self.prefix.is_empty() && self.suffix.is_empty() {
            (self.prefix, self.suffix) = (other.prefix, other.suffix);
        }
    }

    pub fn write(&self, number: f64) -> String {
        let plain = format!("{:.*}", self.decimals, number.abs());
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        let point = if self.decimal_comma { ',' } else { '.' };
        let mut text = self.prefix.clone();
        for (index, digit) in whole.chars().enumerate() {
            if index > 0 && (whole.len() - index) % 3 == 0 {
                text.extend(self.groups.filter(|mark| *mark != point));
            }
            text.push(digit);
        }
        if !fraction.is_empty() {
            text.push(point);
            text.push_str(fraction);
        }
        text.push_str(&self.suffix);
        match (number < 0.0, self.brackets) {
            (false, _) => text,
            (true, false) => format!("-{text}"),
            (true, true) => format!("({text})"),
        }
    }
}

const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// Day-first comes before month-first, and padded before unpadded.
const DATES: [&str; 32] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%-d/%-m/%Y",
    "%-m/%-d/%Y",
    "%-d/%m/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%-d/%-m/%y",
    "%-m/%-d/%y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%-d-%-m-%Y",
    "%d.%m.%Y",
    "%-d.%-m.%Y",
    "%d.%m.%y",
    "%d %b %Y",
    "%-d %b %Y",
    "%d %B %Y",
    "%-d %B %Y",
    "%d-%b-%Y",
    "%-d-%b-%Y",
    "%d-%b-%y",
    "%-d-%b-%y",
    "%b %d, %Y",
    "%b %-d, %Y",
    "%B %d, %Y",
    "%B %-d, %Y",
    "%d%b%Y",
    "%Y%m%d",
];
const TIMES: [&str; 10] = [
    "%H:%M:%S",
    "%H:%M",
    "%-H:%M:%S",
    "%-H:%M",
    "%H:%M:%S%.3f",
    "%H:%M:%S%.6f",
    "%I:%M %p",
    "%-I:%M %p",
    "%I:%M:%S %p",
    "%-I:%M:%S %p",
];

/// How a date is written. Dates are days since 1970-01-01, as in [`Value::Date`](super::Value).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DateSpelling {
    pattern: String,
    /// `Z` or an offset, kept as it is.
    zone: String,
}

impl DateSpelling {
    pub fn iso(has_time: bool) -> Self {
        let pattern = if has_time {
            "%Y-%m-%d %H:%M:%S"
        } else {
            "%Y-%m-%d"
        };
        Self {
            pattern: pattern.to_owned(),
            zone: String::new(),
        }
    }

    /// The likeliest spelling of the text, and its date.
    pub fn read(text: &str) -> Option<(Self, f64)> {
        Self::all(text).into_iter().next()
    }

    /// Every spelling that gives this text, with the date that it would mean.
    pub fn all(text: &str) -> Vec<(Self, f64)> {
        let text = text.trim();
        let digits = text.bytes().filter(u8::is_ascii_digit).count();
        if !(6..=40).contains(&text.len()) || digits < 3 || text.contains('@') {
            return Vec::new();
        }
        let (text, zone) = split_zone(text);
        let is_separator = |c| c == ' ' || c == 'T';
        let time_at = text
            .find(':')
            .and_then(|colon| text[..colon].rfind(is_separator));
        let (date, time) = text.split_at(time_at.unwrap_or(text.len()));
        let time_pattern = match time.split_at_checked(1) {
            None => Some(String::new()),
            Some((separator, time)) => (TIMES.iter().find(|pattern| spells(pattern, time)))
                .map(|pattern| format!("{separator}{pattern}")),
        };
        let Some(time_pattern) = time_pattern else {
            return Vec::new();
        };
        let mark = |text: &str| text.chars().find(|c| matches!(c, '/' | '.' | ' '));
        let fitting = DATES
            .iter()
            .filter(|p| mark(p) == mark(date) && may_spell(p, date) && spells(p, date));
        let spellings = fitting.map(|date_pattern| Self {
            pattern: format!("{date_pattern}{time_pattern}"),
            zone: zone.to_owned(),
        });
        spellings
            .filter_map(|s| s.parse(text).map(|days| (s, days)))
            .collect()
    }

    /// The spellings of a time of day with no date, which is read as a fraction of a day.
    pub fn times(text: &str) -> impl Iterator<Item = Self> {
        let fitting = TIMES
            .iter()
            .filter(move |pattern| text.contains(':') && spells(pattern, text.trim()));
        fitting.map(|pattern| Self {
            pattern: (*pattern).to_owned(),
            zone: String::new(),
        })
    }

    pub fn has_date(&self) -> bool {
        self.pattern.contains(['Y', 'y'])
    }

    /// The date that the text means in this spelling, however it is padded.
    pub fn parse(&self, text: &str) -> Option<f64> {
        let (text, _) = split_zone(text.trim());
        let fields = strtime::parse(&self.pattern, text).ok()?;
        let time = if self.has_date() {
            fields.to_datetime().ok()?
        } else {
            EPOCH.date().to_datetime(fields.to_time().ok()?)
        };
        let days = time.duration_since(EPOCH).as_secs_f64() / 86_400.0;
        (1800..2200).contains(&time.year()).then_some(days)
    }

    pub fn write(&self, days: f64) -> String {
        let seconds = SignedDuration::from_secs((days * 86_400.0).round() as i64);
        let text = strtime::format(&self.pattern, EPOCH.saturating_add(seconds));
        text.unwrap_or_default() + &self.zone
    }
}

/// A quick look that spares most patterns a parse: a month's name, hyphens, and which end has the year.
fn may_spell(pattern: &str, date: &str) -> bool {
    let opens_with_year = date.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    pattern.contains(['b', 'B']) == date.contains(char::is_alphabetic)
        && pattern.starts_with("%Y") == opens_with_year
        && (pattern.matches('-').count() > pattern.matches("%-").count()) == date.contains('-')
}

/// Whether the pattern reads the text and writes it back the same.
fn spells(pattern: &str, text: &str) -> bool {
    let written = strtime::parse(pattern, text).and_then(|time| time.to_string(pattern));
    written.is_ok_and(|written| written.eq_ignore_ascii_case(text))
}

fn split_zone(text: &str) -> (&str, &str) {
    let zone_at = text.find(':').and_then(|colon| {
        let at = colon + text[colon..].find(['Z', '+', '-'])?;
        let is_offset = |c: char| c.is_ascii_digit() || c == ':';
        (text.len() - at <= 6 && text[at + 1..].chars().all(is_offset)).then_some(at)
    });
    text.split_at(zone_at.unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_back_as_they_were_read() {
        for (text, value) in [
            ("0", 0.0),
            ("-12.50", -12.5),
            ("1,234", 1234.0),
            ("$1,234,567.80", 1_234_567.8),
            ("1.234,5 €", 1234.5),
            ("1 234,50", 1234.5),
            ("(12.00)", -12.0),
            ("0,125", 0.125),
            ("15%", 15.0),
        ] {
            let (spelling, read) = NumberSpelling::read(text).expect(text);
            assert_eq!((read, spelling.write(read).as_str()), (value, text));
        }
        for code in [
            "00123",
            "123 456 782",
            "1.2.3",
            "12-34",
            "+61412555019",
            "A1",
            "10.0.0.1",
        ] {
            assert_eq!(NumberSpelling::read(code), None, "{code}");
        }
    }

    #[test]
    fn dates_are_written_back_as_they_were_read() {
        for text in [
            "1980-02-13",
            "13/02/1980",
            "2/13/1980",
            "13.02.80",
            "13 Feb 1980",
            "February 13, 1980",
            "19800213",
            "1980-02-13T09:30:00Z",
            "1980-02-13 09:30:00.000+10:00",
            "2/13/1980 9:30 AM",
        ] {
            let (spelling, days) = DateSpelling::read(text).expect(text);
            assert_eq!(
                (days.floor(), spelling.write(days).as_str()),
                (3695.0, text)
            );
        }
        assert_eq!(DateSpelling::read("123-45-6789"), None);
    }
}
