//! Masks the names that a result must show: of files, folders, sheets, columns and keys.
//!
//! A name gives the detector little context, so this errs on the side of masking: long numbers go,
//! and so do the words of any person whom the document itself names.

use std::path::{Path, is_separator};

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::documents::table::{DateSpelling, is_column_name};
use crate::pii::Detector;

/// Bounds memory on a sheet of a million people.
const MAX_LEARNED_WORDS: usize = 200_000;
/// A number this long may be a record number.
const LONG_NUMBER_DIGITS: usize = 6;
const MAX_NAME_BYTES: usize = 300;
/// 2000-01-01. A date before it is more likely a birth than an export.
const RECENT_DAYS: f64 = 10_957.0;

/// A path for a message. A confidential file can be named after somebody.
pub fn masked_path(path: &Path) -> String {
    NameMasker::new(&Detector::default()).path(path)
}

pub struct NameMasker<'d> {
    detector: &'d Detector,
    people: HashSet<u64>,
}

impl<'d> NameMasker<'d> {
    pub fn new(detector: &'d Detector) -> Self {
        let people = HashSet::default();
        Self { detector, people }
    }

    /// Masks this person's words from now on.
    pub fn learn(&mut self, person: &str) {
        if self.people.len() < MAX_LEARNED_WORDS {
            let words = person.split(|c: char| !c.is_alphabetic());
            self.people.extend(
                words
                    .filter(|word| word.len() >= 3 && !is_column_name(word))
                    .map(fingerprint),
            );
        }
    }

    pub fn path(&self, path: &Path) -> String {
        let path = path.to_string_lossy();
        let mask_step = |step: &str| {
            let name = step.trim_end_matches(is_separator);
            self.name(name) + &step[name.len()..]
        };
        path.split_inclusive(is_separator).map(mask_step).collect()
    }

    pub fn name(&self, name: &str) -> String {
        if name.len() > MAX_NAME_BYTES {
            return "<LONG_NAME>".to_owned();
        }
        let masked = self.without_people(&self.detector.mask_name(name));
        without_numbers(&masked, masked == name)
    }

    fn without_people(&self, name: &str) -> String {
        let mut masked = String::with_capacity(name.len());
        let mut rest = name;
        while let Some(start) = rest.find(char::is_alphabetic) {
            masked.push_str(&rest[..start]);
            rest = &rest[start..];
            // A word ends at a camelCase hump too.
            let mut after_lower = false;
            let end = rest.find(|c: char| {
                let is_hump =
                    std::mem::replace(&mut after_lower, c.is_lowercase()) && c.is_uppercase();
                is_hump || !c.is_alphabetic()
            });
            let word;
            (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
            let is_person = !masked.ends_with('<') && self.people.contains(&fingerprint(word));
            masked.push_str(if is_person { "<PERSON>" } else { word });
        }
        masked + rest
    }
}

fn fingerprint(word: &str) -> u64 {
    let mut folded = deunicode::deunicode(word);
    folded.make_ascii_lowercase();
    xxh3_64(folded.as_bytes())
}

/// With `keeps_dates`, a recent date stays, so that daily exports can be told apart.
fn without_numbers(name: &str, keeps_dates: bool) -> String {
    let mut masked = String::with_capacity(name.len());
    let mut rest = name;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        masked.push_str(&rest[..start]);
        rest = &rest[start..];
        let end = rest.find(|c: char| !c.is_ascii_digit() && !"-_. ".contains(c));
        let number = rest[..end.unwrap_or(rest.len())].trim_end_matches(['-', '_', '.', ' ']);
        rest = &rest[number.len()..];
        let is_long = number.bytes().filter(u8::is_ascii_digit).count() >= LONG_NUMBER_DIGITS;
        let is_recent_date = || {
            let date = number.replace(['_', ' '], "-");
            let readings =
                [date.clone(), format!("{date}-01")].map(|date| DateSpelling::read(&date));
            readings
                .iter()
                .flatten()
                .any(|(_, days)| *days >= RECENT_DAYS)
        };
        let hides = is_long && !(keeps_dates && is_recent_date());
        masked.push_str(if hides { "<NUMBER>" } else { number });
    }
    masked + rest
}
