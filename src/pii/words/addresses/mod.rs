//! Street addresses: a numbered street or box, then any unit, town, region and postcode.

mod reader;
mod tail;

use std::ops::Range;

use reader::Reader;

use super::streets::{AUSTRALIAN_STATES, CORNERS, DATING, Part, US_STATES};
use super::tokens::{Passage, Shape, Token};
use crate::pii::{Kind, Span};

/// The tokens of each address, in order.
pub fn find(passage: &Passage) -> Vec<Range<usize>> {
    let reader = Reader(passage);
    let mut found: Vec<Range<usize>> = Vec::new();
    for index in 0..passage.tokens.len() {
        let floor = found.last().map_or(0, |last| last.end);
        let address = match passage.get(index).shape {
            _ if index < floor => None,
            Shape::Digits | Shape::Code => reader.address_at(index),
            Shape::Title if passage.before(index).shape == Shape::Lower => reader
                .corner(index)
                .map(|corner| corner.start..reader.tail(corner.end).end),
            _ => None,
        };
        found.extend(address.map(|address| address.start.max(floor)..address.end));
    }
    found
}

pub fn span(passage: &Passage, tokens: Range<usize>) -> Span {
    let range = passage.get(tokens.start).start..passage.get(tokens.end - 1).end;
    address_kind(&passage.text[range.clone()]).at(range)
}

/// An address is Australian if it has a state and a postcode of four digits.
pub fn address_kind(address: &str) -> Kind {
    let words = || {
        address
            .split(|symbol: char| !symbol.is_alphanumeric())
            .filter(|word| !word.is_empty())
    };
    let mut pairs = words().zip(words().skip(1));
    match pairs.any(|(state, postcode)| is_australian(state, postcode)) {
        true => Kind::AuAddress,
        false => Kind::StreetAddress,
    }
}

fn is_australian(state: &str, postcode: &str) -> bool {
    // `Act 1988` is a law.
    postcode.len() == 4
        && postcode.parse::<u16>().is_ok()
        && AUSTRALIAN_STATES.has(state)
        && state != "Act"
}

/// A name with a number before it, after it, or both.
struct Line {
    leading: Option<usize>,
    words: Range<usize>,
    trailing: Option<usize>,
    end: usize,
}

impl Reader<'_> {
    /// The address whose first number is at `index`.
    fn address_at(self, index: usize) -> Option<Range<usize>> {
        let name = self.name_start(index);
        let mut starts = (name..index).filter(|&start| self.0.get(start).is_word());
        let street = self.post_box(index).or_else(|| self.street(index));
        let street = street.or_else(|| {
            // `Rue de la Paix 12` begins at its street word, and `Hauptstraße 12` too.
            let opening = starts
                .clone()
                .find(|&start| self.part(start) == Some(Part::Foreign) && start + 1 < index);
            self.street(opening.or_else(|| starts.find(|&start| self.is_distinctive(start)))?)
        });
        match street {
            Some(street) => {
                let street = self.corner(street.start).unwrap_or(street);
                Some(self.unit_start(street.start)..self.tail(street.end).end)
            }
            None => self.locality(index),
        }
    }

    /// `the corner of George St and Park St`, given where the first street begins.
    fn corner(self, first: usize) -> Option<Range<usize>> {
        let of = first - usize::from(self.0.word(first.wrapping_sub(1)) == "of");
        let word = of
            .checked_sub(1)
            .filter(|&word| CORNERS.has(self.0.word(word)))?;
        let street_end = |start: usize| {
            let end = self.numbers_end(self.name_end(self.numbers_end(start)));
            self.street(start)
                .map(|street| street.end)
                .or((end > start).then_some(end))
        };
        let and = street_end(first)?;
        let and = and + usize::from(self.0.get(and).is_symbol(b"."));
        let end = street_end(and + 1).filter(|_| matches!(self.0.word(and), "and" | "&"))?;
        Some(word - usize::from(self.0.word(word.wrapping_sub(1)) == "the")..end)
    }

    /// `12 Harbour St`, `Via Roma 5`, or other words and numbers where the rest makes them an address.
    fn street(self, start: usize) -> Option<Range<usize>> {
        let mut name = self.numbers_end(start);
        let leads = name > start;
        if leads && self.0.get(name).is_symbol(b",") && self.part(name + 1) == Some(Part::Foreign) {
            name += 1;
        }
        let words = name..self.name_end(name);
        let is_foreign = words
            .clone()
            .any(|index| self.is_foreign_street(index, &words));
        let number = words.end + usize::from(is_foreign && self.0.get(words.end).is_symbol(b","));
        let trailing = self.is_number(number).then_some(number);
        let line = Line {
            leading: leads.then_some(start),
            end: trailing.map_or(words.end, |number| self.numbers_end(number)),
            words,
            trailing,
        };
        let is_numbered = !line.words.is_empty() && (leads || trailing.is_some());
        let other_end =
            || (is_numbered && (is_foreign || self.is_unmarked_street(&line))).then_some(line.end);
        Some(start..self.english_street_end(&line).or_else(other_end)?)
    }

    /// The end of a line whose name ends with a word such as `Street`.
    fn english_street_end(self, line: &Line) -> Option<usize> {
        let is_suffix =
            |index: &usize| matches!(self.part(*index), Some(Part::Street | Part::Landmark));
        let capitalised = line
            .words
            .clone()
            .skip(1)
            .rfind(is_suffix)
            .and_then(|suffix| {
                let is_street = self.part(suffix) == Some(Part::Street);
                let trailing = line.trailing.filter(|_| suffix + 2 >= line.words.end);
                let end = trailing.map_or(suffix + 1, |_| line.end);
                let is_house = |number: usize| {
                    !self.is_year(number)
                        || is_street && !DATING.has(self.0.word(number.wrapping_sub(1)))
                        || self.tail(end).has_place
                };
                let ends_with_house =
                    is_street && trailing.is_some_and(|number| !self.is_year(number));
                (line.leading.is_some_and(is_house) || ends_with_house).then_some(end)
            });
        capitalised.or_else(|| {
            line.leading.filter(|&number| !self.is_year(number))?;
            Some(self.lower_case_suffix(line.words.start)? + 1)
        })
    }

    /// With no street word, the name must look like a place's, and not like a drug's or a label.
    fn is_unmarked_street(self, line: &Line) -> bool {
        if line.words.clone().any(|index| self.is_distinctive(index))
            && self.tail(line.end).is_postal
        {
            return true;
        }
        let numbers = [line.leading, line.trailing];
        let is_street_name = |token: &Token| {
            let [person, _, place, _] = token.entry.shares();
            let is_rare = token.is_capitalised() && token.entry.frequency() < 3;
            token.is_word()
                && token.range().len() > 3
                && !token.entry.is_ordinary()
                && (!token.entry.is_listed() || person.max(place) >= 5)
                && (is_rare && numbers.iter().all(Option::is_some)
                    || self.has_cue(line.leading.unwrap_or(line.words.start)))
        };
        !numbers
            .into_iter()
            .flatten()
            .any(|number| self.is_year(number))
            && self.0.tokens[line.words.clone()].iter().any(is_street_name)
    }

    fn is_foreign_street(self, index: usize, words: &Range<usize>) -> bool {
        let token = self.0.get(index);
        // `via` and `U` are English too.
        let is_ambiguous = token.entry.frequency() >= 6 || token.range().len() < 3;
        let is_compound = token.range().len() > 6 && token.entry.frequency() < 3;
        let has_name = words.clone().any(|other| {
            other != index
                && (self.is_distinctive(other)
                    || self.0.get(other).is_capitalised() && token.entry.frequency() < 5)
        });
        self.part(index) == Some(Part::Foreign)
            && (is_compound || has_name)
            && (!is_ambiguous
                || token.shape == Shape::Title
                || self.0.get(index + 1).is_symbol(b"."))
    }

    /// The `street` of `12 harbour street`.
    fn lower_case_suffix(self, name: usize) -> Option<usize> {
        let is_name = |&index: &usize| {
            self.0.get(index).is_word() && self.0.get(index).entry.frequency() < 7
                || self.is_ordinal(index)
        };
        let mut words = (name..name + 4).take_while(is_name).skip(1);
        words.find(|&index| match self.part(index) {
            Some(Part::Street) => true,
            Some(Part::Landmark) => {
                self.0.get(index + 1).is_symbol(b",")
                    && self.tail(index + 1).has_place
                    && self.0.get(name).entry.frequency() < 5
            }
            _ => false,
        })
    }

    /// `PO Box 12`, `Locked Bag 4`, `PSC 1234, Box 5678`.
    fn post_box(self, number: usize) -> Option<Range<usize>> {
        let is = |index: usize, words: &[&str]| {
            words
                .iter()
                .any(|word| word.eq_ignore_ascii_case(self.0.word(index)))
        };
        let word = number.checked_sub(1)?;
        let next = number + 1 + usize::from(self.0.get(number + 1).is_symbol(b","));
        if is(word, &["psc", "unit", "cmr"]) && is(next, &["box"]) && self.is_number(next + 1) {
            return Some(word..next + 2);
        }
        if is(word, &["postfach", "postbus", "apartado", "postboks"]) {
            return Some(word..number + 1);
        }
        let in_prefix = |&index: &usize| {
            self.0.get(index).is_symbol(b".")
                || is(
                    index,
                    &["p", "o", "po", "gpo", "post", "office", "locked", "private"],
                )
        };
        let prefix = (word.saturating_sub(4)..word).rev().take_while(in_prefix);
        let start = prefix.filter(|&index| self.0.get(index).is_word()).last()?;
        is(word, &["box", "bag"]).then_some(start..number + 1)
    }

    /// `Springfield, IL 62704`, `Parramatta NSW 2150`, `LS1 4AP`.
    fn locality(self, postcode: usize) -> Option<Range<usize>> {
        if self.is_lettered_postcode(postcode) {
            return Some(postcode..postcode + 2);
        }
        let state = postcode.checked_sub(1)?;
        let kind = self.state_code(state)?;
        let town_end = state - usize::from(self.0.before(state).is_symbol(b","));
        let town = (self.name_start(town_end)..town_end).find(|&index| {
            self.is_distinctive(index) || self.0.get(index).entry.is_in_place_name()
        });
        // `ID 12345` and `OR 10000` need a town to be an address.
        let is_town = |town: &usize| {
            kind == Kind::AuAddress
                || (*town..town_end).any(|index| {
                    self.0.get(index).entry.is_place() && !self.0.get(index).entry.is_ordinary()
                })
                || matches!(self.0.word(town_end - 1), "APO" | "FPO" | "DPO")
        };
        Some(town.filter(is_town)?..self.postcode_end(postcode))
    }

    /// The kind of address that has this state code and the postcode after it.
    fn state_code(self, index: usize) -> Option<Kind> {
        let postcode = self.0.get(index + 1);
        if !self.0.get(index).is_capitalised() || postcode.shape != Shape::Digits {
            return None;
        }
        match postcode.range().len() {
            4 if is_australian(self.0.word(index), self.0.word(index + 1)) => Some(Kind::AuAddress),
            5 if US_STATES.has(self.0.word(index)) && self.0.get(index).shape == Shape::Upper => {
                Some(Kind::StreetAddress)
            }
            _ => None,
        }
    }
}
