//! What follows a street: a unit, a town, a region and a postcode.

use super::reader::Reader;
use crate::pii::words::streets::{GREETINGS, Part};
use crate::pii::words::tokens::Shape;

const MAX_LINES: usize = 6;

pub struct Tail {
    pub end: usize,
    /// Whether it has a unit or a postcode, as only an address does.
    pub is_postal: bool,
    pub has_place: bool,
}

impl Reader<'_> {
    /// Reads line after line, and keeps them up to the last that is plainly part of an address.
    pub fn tail(self, street_end: usize) -> Tail {
        let mut tail = Tail {
            end: street_end,
            is_postal: false,
            has_place: false,
        };
        let mut at = street_end;
        // After a town and its postcode, only a country or a region follows.
        let mut is_closed = false;
        for _ in 0..MAX_LINES {
            let start = self.separator_end(at);
            if self.begins_letter(start) {
                break;
            }
            let after_comma = (at..start).any(|index| self.0.get(index).is_symbol(b","));
            if let Some(end) = self.unit_end(start) {
                (at, tail.end) = (end, end);
                tail.is_postal |= self.0.get(start).is_word();
                continue;
            }
            // `75002 Paris`
            let name = if self.is_postcode(start) {
                self.postcode_end(start)
            } else {
                start
            };
            let words = name..self.town_end(name);
            let end = match () {
                () if self.is_lettered_postcode(words.end) => words.end + 2,
                () if self.is_postcode(words.end) => self.postcode_end(words.end),
                () => words.end,
            };
            let next = self.0.get(end);
            let is_whole_line = !next.is_word() && !next.is_symbol(b":=");
            let is_place = |index| {
                self.0.get(index).entry.is_place() && !self.0.get(index).entry.is_ordinary()
            };
            let has_place = words.clone().any(is_place);
            let has_postcode = (name > start || end > words.end)
                && (!words.is_empty() || is_whole_line && at > street_end || end > words.end + 1);
            if end == start
                || is_closed && !has_place && !has_postcode
                || next.is_symbol(b":=")
                || !(has_postcode || is_whole_line || has_place)
            {
                break;
            }
            let is_town = words
                .clone()
                .any(|index| self.is_distinctive(index) || self.state_code(index).is_some());
            if has_postcode && (is_town || is_whole_line)
                || has_place
                || is_town && (after_comma || start == at || tail.is_postal)
            {
                tail.end = end;
                tail.is_postal |=
                    has_postcode && (has_place || tail.has_place) && !self.is_year(end - 1);
                tail.has_place |= has_place;
                is_closed |= end > words.end && !words.is_empty() && tail.is_postal;
            }
            at = end;
        }
        tail
    }

    /// Whether a date or a greeting begins here, as one does below the address of a letter.
    fn begins_letter(self, start: usize) -> bool {
        let is_month = |index| self.part(index) == Some(Part::Month);
        let is_day =
            |index| self.is_ordinal(index) || matches!(self.0.word(index).parse(), Ok(1..=31));
        let is_numeric = self.is_year(start)
            && self.0.get(start + 1).is_symbol(b"-/")
            && is_day(start + 2)
            && self.0.get(start + 3).is_symbol(b"-/");
        is_numeric
            || is_day(start) && is_month(start + 1)
            || is_month(start) && (is_day(start + 1) || self.is_year(start + 1))
            || self.0.get(start).shape == Shape::Title && GREETINGS.has(self.0.word(start))
    }

    /// Past the commas, line ends and quoting marks between two lines of an address.
    fn separator_end(self, mut at: usize) -> usize {
        let is_abbreviation = self.0.before(at).range().len() <= 4 && self.part(at - 1).is_some();
        let goes_on = |next: usize| !self.0.get(next).is_word() || self.unit_end(next).is_some();
        at += usize::from(
            self.0.get(at).is_symbol(b".")
                && (is_abbreviation
                    || self.0.before(at).shape == Shape::Digits
                        && self.0.before(at).range().len() < 4)
                && goes_on(at + 1),
        );
        let mut line_ends = 0;
        for index in at..at + 12 {
            let token = self.0.get(index);
            line_ends += usize::from(token.shape == Shape::LineEnd);
            let is_margin = line_ends > 0 && token.shape == Shape::Symbol && token.first != b'#';
            if line_ends > 2
                || !(token.shape == Shape::LineEnd || token.is_symbol(b",()") || is_margin)
            {
                return index;
            }
        }
        at
    }

    /// The end of `Apt. 4B` or `#12`.
    pub fn unit_end(self, start: usize) -> Option<usize> {
        if self.part(start) != Some(Part::Unit) && !self.0.get(start).is_symbol(b"#") {
            return None;
        }
        let number = (start + 1..start + 4).find(|&index| !self.0.get(index).is_symbol(b".#"))?;
        matches!(
            self.0.get(number).shape,
            Shape::Digits | Shape::Code | Shape::Initial
        )
        .then_some(number + 1)
    }

    /// Where a unit written before the street begins.
    pub fn unit_start(self, street: usize) -> usize {
        let leads_to_street = |&start: &usize| {
            self.unit_end(start)
                .is_some_and(|end| end > street || self.separator_end(end) == street)
        };
        (street.saturating_sub(5)..street)
            .find(leads_to_street)
            .unwrap_or(street)
    }
}
