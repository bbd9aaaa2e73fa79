//! A file's secret numbers and dates, matched by value however they are printed.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use jiff::civil::Date;
use regex_automata::meta::Regex;

use super::tokens::{self, Class, Token};

/// Whole numbers below this always come through: they are counts, ages and row numbers.
pub const SMALL: f64 = 1000.0;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Default)]
pub struct Quantities {
    /// Without their signs.
    numbers: Vec<f64>,
    /// The rows of a sheet or of a category. They come through even where a value equals one.
    counts: HashSet<u64>,
    /// Since 1970.
    days: HashSet<i64>,
    /// From 1970, without their signs.
    seconds: Vec<f64>,
}

impl Quantities {
    pub fn add_number(&mut self, number: f64) {
        if !is_small_integer(number.abs()) {
            self.numbers.push(number.abs());
        }
    }

    pub fn add_count(&mut self, count: u64) {
        self.counts.insert(count);
    }

    pub fn add_date(&mut self, days: f64) {
        self.days.insert(days.floor() as i64);
        self.seconds.push((days * 86_400.0).round().abs());
    }

    /// Adds those of another share of the columns.
    pub fn merge(mut self, other: Self) -> Self {
        self.numbers.extend(other.numbers);
        self.counts.extend(other.counts);
        self.days.extend(other.days);
        self.seconds.extend(other.seconds);
        self
    }

    pub fn finish(mut self) -> Self {
        self.numbers.sort_unstable_by(f64::total_cmp);
        self.seconds.sort_unstable_by(f64::total_cmp);
        self
    }

    /// Adds the secret ranges of the text.
    pub fn find(&self, text: &str, tokens: &[Token], secret: &mut Vec<Range<usize>>) {
        let mut run_until = 0;
        for (index, token) in tokens.iter().enumerate() {
            let start = token.range.start;
            secret.extend(self.date(text, &tokens[index..]).map(|end| start..end));
            let before = &text.as_bytes()[..start];
            if token.class != Class::Digits || matches!(before, [.., b'0'..=b'9', b'.']) {
                continue;
            }
            let rest = &text[start..];
            for printed in [Printed::read(rest, false), Printed::read(rest, true)] {
                let end = start + printed.length;
                let is_cut = (printed.length > 2 && tokens::is_cut(text, end))
                    || (ends_a_row(text, start..end) && self.begins_secret(&printed));
                if is_cut || self.is_secret(&printed) {
                    secret.push(start..end);
                }
            }
            // Summing a column of text runs its dates or codes together.
            if start >= run_until {
                let run = rest
                    .bytes()
                    .take_while(|b| matches!(b, b'0'..=b'9' | b'-' | b'/' | b'+'));
                run_until = start + run.count();
                secret.extend((run_until - start >= 20).then_some(start..run_until));
            }
        }
    }

    fn is_secret(&self, &Printed { value, step, .. }: &Printed) -> bool {
        if is_small_integer(value) || (step == 1.0 && self.counts.contains(&(value as u64))) {
            return false;
        }
        // `int()` rounds down, and a 32-bit float keeps seven digits.
        let above = if step == 1.0 { 0.999 } else { step / 2.0 };
        let is_single = step < 1.0 && (f64::from(value as f32) - value).abs() <= step / 2.0;
        let slack = value * if is_single { 6e-8 } else { 1e-15 };
        let is_instant = |unit: f64| {
            let (seconds, reach) = (value / unit, step / unit / 2.0);
            seconds > 1e6 && holds(&self.seconds, seconds - reach, seconds + reach)
        };
        holds(
            &self.numbers,
            value - step / 2.0 - slack,
            value + above + slack,
        ) || [1.0, 1e3, 1e6, 1e9].into_iter().any(is_instant)
    }

    /// Whether these are the leading digits of a secret number.
    fn begins_secret(
        &self,
        &Printed {
            value,
            step,
            length,
        }: &Printed,
    ) -> bool {
        let scales = (0..20).map(|power| 10f64.powi(power));
        length >= 5
            && !self.counts.contains(&(value as u64))
            && (scales.take(if step < 1.0 { 1 } else { 20 }))
                .any(|scale| holds(&self.numbers, value * scale, (value + step * 0.999) * scale))
    }

    /// The end of a secret date that the tokens begin with, and of any time of day after it.
    fn date(&self, text: &str, tokens: &[Token]) -> Option<usize> {
        let first = tokens.first()?;
        let end = if first.class == Class::Digits && first.key.len() == 8 {
            let key = &first.key;
            self.has_day(&key[..4], &key[4..6], &key[6..])
                .then_some(first.range.end)?
        } else {
            let [a, b, c] = tokens.first_chunk()?;
            let gaps = [tokens::gap(text, a, b), tokens::gap(text, b, c)];
            let is_punctuated = gaps[0] == gaps[1] && matches!(gaps[0], "-" | "/" | "." | "\\/");
            let is_spelt = [a, b, c]
                .iter()
                .any(|t| t.class == Class::Letters || t.key.len() == 4);
            let is_close = gaps.iter().all(|gap| gap.len() <= 2 && !gap.contains('\n'));
            let orders = [(a, b, c), (c, b, a), (c, a, b)];
            let found = (is_punctuated || (is_spelt && is_close))
                && orders
                    .iter()
                    .any(|(y, m, d)| self.has_day(&y.key, &m.key, &d.key));
            found.then_some(c.range.end)?
        };
        static TIME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)^(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|(?:, \d\d?){2,3}\b)").unwrap()
        });
        Some(end + TIME.find(&text[end..]).map_or(0, |time| time.end()))
    }

    fn has_day(&self, year: &str, month: &str, day: &str) -> bool {
        let named = MONTHS
            .iter()
            .position(|name| month.len() >= 3 && name.starts_with(month));
        let month = named
            .map(|index| index as i8 + 1)
            .or_else(|| month.parse().ok());
        let (Ok(number), Some(month), Ok(day)) = (year.parse::<i16>(), month, day.parse()) else {
            return false;
        };
        let centuries: &[i16] = if year.len() == 2 { &[1900, 2000] } else { &[0] };
        let dates = centuries
            .iter()
            .flat_map(|century| Date::new(century + number, month, day));
        let mut spans = dates.map(|date| date.duration_since(Date::constant(1970, 1, 1)));
        spans.any(|span| self.days.contains(&(span.as_secs() / 86_400)))
    }
}

/// Whether a number is the last field of a delimited row, where `read(500)` may have cut it.
fn ends_a_row(text: &str, number: Range<usize>) -> bool {
    let after = text[number.end..].chars().next();
    text[..number.start].ends_with([',', ';', '\t', '|'])
        && after.is_none_or(|next| matches!(next, '\n' | '\'' | '"'))
}

fn is_small_integer(number: f64) -> bool {
    number < SMALL && number.fract() == 0.0
}

/// Whether a sorted list has a number within these bounds.
fn holds(sorted: &[f64], least: f64, most: f64) -> bool {
    let first = sorted.partition_point(|&number| number < least);
    sorted.get(first).is_some_and(|&number| number <= most)
}

/// A number as it was printed.
struct Printed {
    value: f64,
    /// The worth of its last digit, which bounds how far it was rounded.
    step: f64,
    length: usize,
}

impl Printed {
    /// Reads the number that the text begins with. A comma may group digits or part two numbers.
    fn read(text: &str, grouped: bool) -> Self {
        let bytes = &text.as_bytes()[..text.len().min(400)];
        let digits = |from: usize| {
            bytes
                .iter()
                .skip(from)
                .take_while(|b| b.is_ascii_digit())
                .count()
        };
        let mut end = digits(0);
        while grouped && matches!(bytes.get(end), Some(b',' | b'_')) && digits(end + 1) == 3 {
            end += 4;
        }
        let decimals = if bytes.get(end) == Some(&b'.') {
            digits(end + 1)
        } else {
            0
        };
        end += decimals + usize::from(decimals > 0);
        let mut exponent = 0;
        if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
            let length = 2 + digits(end + 2).min(3);
            exponent = text[end + 1..end + length].parse().unwrap_or(0);
            end += length;
        }
        Self {
            value: text[..end].replace([',', '_'], "").parse().unwrap_or(0.0),
            step: 10f64.powi(exponent - decimals as i32),
            length: end,
        }
    }
}
