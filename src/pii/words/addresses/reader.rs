//! Tells the numbers and names of an address from other tokens.

use crate::pii::pattern::Pattern;
use crate::pii::words::streets::{self, CUES, Part};
use crate::pii::words::tokens::{Passage, Shape};

/// The postcodes of the United Kingdom and Canada, which nothing else resembles.
static LETTERED_POSTCODE: Pattern = Pattern::new(
    r"(?: [A-Z]{1,2} \d [A-Z\d]? \x20 \d [ABD-HJLNP-UW-Z]{2} | [A-Z] \d [A-Z] \x20 \d [A-Z] \d ) \b",
);

const MAX_NAME_TOKENS: usize = 7;

/// Every `usize` that it takes or gives is the index of a token.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a Passage<'a>);

impl Reader<'_> {
    /// The end of `12`, `4/12`, `12-14` or `4 12`.
    pub fn numbers_end(self, start: usize) -> usize {
        let mut end = start;
        for _ in 0..3 {
            let joined = end > start && self.0.get(end).is_symbol(b"/-") && !self.0.get(end).spaced;
            let next = end + usize::from(joined);
            if !self.is_number(next) {
                break;
            }
            end = next + 1;
        }
        end
    }

    /// The end of `123 45` or `62704-1234`. After a postcode of four digits, a space begins another number.
    pub fn postcode_end(self, start: usize) -> usize {
        let is_whole = self.0.get(start).range().len() >= 4 && self.0.get(start + 1).spaced;
        if is_whole {
            start + 1
        } else {
            self.numbers_end(start)
        }
    }

    pub fn is_number(self, index: usize) -> bool {
        let token = self.0.get(index);
        let touches = |symbol: usize, digits: usize, symbols: &[u8]| {
            self.0.get(symbol).is_symbol(symbols)
                && self.0.get(digits).shape == Shape::Digits
                && !self.0.get(symbol.max(digits)).spaced
                && !self.0.get(symbol.max(index)).spaced
        };
        let has_letter = token.shape == Shape::Code
            && !self.0.word(index).ends_with("0s")
            && self
                .0
                .word(index)
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .len()
                == 1;
        (token.shape == Shape::Digits || has_letter)
            && token.range().len() <= 6
            && !touches(index + 1, index + 2, b".,:")
            && !touches(index.wrapping_sub(1), index.wrapping_sub(2), b".,:")
            && !self.0.before(index).is_symbol(b"$")
    }

    pub fn is_year(self, index: usize) -> bool {
        matches!(self.0.word(index).parse(), Ok(1900..=2099))
    }

    pub fn is_ordinal(self, index: usize) -> bool {
        let ending = self
            .0
            .word(index)
            .trim_start_matches(|c: char| c.is_ascii_digit());
        self.0.get(index).shape == Shape::Code
            && ["st", "nd", "rd", "th"]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(ending))
    }

    pub fn is_postcode(self, index: usize) -> bool {
        let is_split =
            self.0.get(index + 1).is_symbol(b"-") && self.numbers_end(index) == index + 3;
        self.is_number(index) && (self.0.get(index).range().len() >= 3 || is_split)
    }

    pub fn is_lettered_postcode(self, index: usize) -> bool {
        let token = self.0.get(index);
        token.shape == Shape::Code
            && self.0.get(index + 1).shape == Shape::Code
            && LETTERED_POSTCODE
                .end_from(self.0.text.as_bytes(), token.start)
                .is_some()
    }

    /// Whether the token may stand inside the name of a street or a town.
    pub fn in_name(self, index: usize) -> bool {
        let token = self.0.get(index);
        if token.shape == Shape::Symbol {
            let previous = self.0.before(index);
            let is_abbreviation = previous.range().len() <= 2
                || matches!(self.part(index.wrapping_sub(1)), Some(Part::Foreign))
                    && previous.entry.frequency() < 6;
            let joins = token.is_symbol(b"-'")
                && !self.0.get(index + 1).spaced
                && self.0.get(index + 1).is_word();
            let ends_street = self.part(index.wrapping_sub(1)) == Some(Part::Street)
                && self.0.get(index.wrapping_sub(2)).is_word();
            return !token.spaced
                && previous.is_word()
                && (joins || token.is_symbol(b".") && is_abbreviation && !ends_street);
        }
        if !token.is_word() {
            return token.shape == Shape::Uncased || self.is_ordinal(index);
        }
        match self.part(index) {
            Some(Part::Month | Part::Unit) => matches!(self.part(index + 1), Some(Part::Street)),
            Some(Part::Foreign) => true,
            Some(Part::Particle) => {
                token.is_capitalised()
                    || self.0.before(index).is_word()
                        && (self.0.get(index + 1).is_capitalised()
                            || self.part(index + 1) == Some(Part::Particle)
                            || self.0.get(index + 1).is_symbol(b"'"))
            }
            _ => {
                token.is_capitalised()
                    || token.entry.frequency() < 2
                    || token.entry.capitalisation() > 4 && token.entry.frequency() < 5
                    || !token.spaced && self.0.before(index).is_symbol(b"'")
            }
        }
    }

    pub fn name_end(self, start: usize) -> usize {
        start
            + (start..start + MAX_NAME_TOKENS)
                .take_while(|&index| self.in_name(index))
                .count()
    }

    pub fn name_start(self, end: usize) -> usize {
        let earlier = (end.saturating_sub(MAX_NAME_TOKENS)..end).rev();
        end - earlier.take_while(|&index| self.in_name(index)).count()
    }

    /// As `name_end`, but a listed place may be in lower case, and the name ends with a word.
    pub fn town_end(self, start: usize) -> usize {
        let in_town = |&index: &usize| {
            let token = self.0.get(index);
            let is_pronoun = token.shape == Shape::Initial && token.first == b'I';
            self.in_name(index) && !is_pronoun
                || token.is_word()
                    && (token.entry.is_place() && !token.entry.is_ordinary()
                        || self.is_postcode(index + 1) && token.entry.frequency() < 6)
        };
        let words = (start..start + MAX_NAME_TOKENS).take_while(in_town);
        words
            .filter(|&index| self.0.get(index).shape != Shape::Symbol)
            .last()
            .map_or(start, |last| last + 1)
    }

    /// Whether it is a word, and no everyday one.
    pub fn is_distinctive(self, index: usize) -> bool {
        let token = self.0.get(index);
        token.is_word() && !token.entry.is_ordinary() && token.entry.frequency() < 7
            || token.shape == Shape::Uncased
    }

    pub fn has_cue(self, start: usize) -> bool {
        (start.saturating_sub(6)..start).any(|index| CUES.has(self.0.word(index)))
    }

    pub fn part(self, index: usize) -> Option<Part> {
        self.0
            .get(index)
            .is_word()
            .then(|| streets::part(self.0.word(index)))?
    }
}
