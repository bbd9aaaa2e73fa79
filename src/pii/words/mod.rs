//! Values made of words: people, organisations, places and street addresses.
//!
//! A lexicon says what is known of each word, and a small network judges each word that could be part
//! of a name. Both are read in place from the binary. `data/README.md` says how they are made.

mod addresses;
pub mod features;
pub mod lexicon;
pub mod model;
mod names;
mod streets;
pub mod tokens;

use std::iter;
use std::ops::Range;

pub use addresses::address_kind;
use lexicon::Lexicon;
use model::Model;
use tokens::{Passage, Shape, Spacing, Token};

use super::keywords::Words;
use super::{Kind, Label, Span, label};

static LEXICON: Lexicon = Lexicon::new(include_bytes!("../../../data/lexicon.bin"));
static MODEL: Model = Model::new(include_bytes!("../../../data/tagger.bin"));

/// A long text is read in parts of about this size, so that its tokens stay in the cache.
const PART_BYTES: usize = 32 << 10;

/// The probability at which a word is a name.
const THRESHOLD: f32 = 0.45;
/// The same under a header such as `Name` or `Customer`.
const THRESHOLD_WHEN_EXPECTED: f32 = 0.2;

/// Words that a person's name follows in a message or a comment.
static INTRODUCTIONS: Words<64> =
    Words::of("patient pt name named mr mrs ms dr nurse dear hi hello user member client by");

/// Adds the names and addresses that lie outside the values already in `found`, which are in order.
pub fn find(text: &str, column: Option<Label>, found: &mut Vec<Span>) {
    let threshold = match column {
        Some(Label::Name | Label::Role) => THRESHOLD_WHEN_EXPECTED,
        _ => THRESHOLD,
    };
    find_where(text, Spacing::Prose, threshold, found, |_, _| true);
}

/// The same for a path or a key, where an unknown word in lower case is no sign of a name.
pub fn find_in_identifier(name: &str, found: &mut Vec<Span>) {
    find_where(
        name,
        Spacing::Identifier,
        THRESHOLD,
        found,
        |kind, words| match kind {
            Kind::Person => words
                .iter()
                .any(|word| word.entry.is_person() || word.shape == Shape::Title),
            _ => words.iter().any(|word| {
                !word.entry.is_ordinary() && (word.shape == Shape::Title || word.entry.lists() != 0)
            }),
        },
    );
}

/// The same for a literal or a comment in source code, where only people and addresses count.
///
/// `Bill`, `Max` and `Athena` are everyday words there, so one word is a name only if it is introduced
/// or is the whole literal.
pub fn find_in_literal(text: &str, found: &mut Vec<Span>) {
    let known = found.len();
    find_where(text, Spacing::Prose, THRESHOLD, found, |kind, words| {
        let (start, end) = (words[0].start, words[words.len() - 1].end);
        let (before, after) = (&text[..start], &text[end..]);
        let is_code = before.ends_with(['_', '{', '$', '%', '/', '.'])
            || after.starts_with(['_', '(', '=', '}', '/']);
        let introduction = label::words_before(before.as_bytes(), start).next();
        let is_introduced = introduction
            .is_some_and(|word| start - word.end <= 3 && INTRODUCTIONS.has(&text[word]));
        let is_name_word = |word: &Token| {
            word.entry.is_person() || word.shape == Shape::Title && word.entry.frequency() < 3
        };
        let name_words = words.iter().filter(|word| is_name_word(word)).count();
        let has_listed = words.iter().any(|word| word.entry.is_person());
        let is_likely = match words[0].is_capitalised() {
            true if is_introduced => name_words > 0,
            true => {
                name_words > 1
                    || has_listed
                        && (before.is_empty() && after.is_empty()
                            || words.iter().any(|word| word.shape == Shape::Initial)
                            || is_full_name(words))
            }
            false => {
                name_words > 1
                    || is_introduced
                        && words[0].entry.is_given_name()
                        && words[0].entry.capitalisation() > 5
            }
        };
        // The tagger can take a rare name for a town.
        let is_unknown_town = kind == Kind::Location
            && name_words > 1
            && !words.iter().any(|word| word.entry.is_place());
        (kind == Kind::Person || is_unknown_town) && is_likely && !is_code
    });
    for span in found[known..]
        .iter_mut()
        .filter(|span| span.kind == Kind::Location)
    {
        span.kind = Kind::Person;
    }
}

/// A listed given name and a listed surname, however ordinary, as in `Mary Baker`.
fn is_full_name(words: &[Token]) -> bool {
    matches!(words, [given, .., family] if given.entry.is_given_name() && family.entry.is_surname() && family.shape == given.shape)
}

fn find_where(
    text: &str,
    spacing: Spacing,
    threshold: f32,
    found: &mut Vec<Span>,
    keep: impl Fn(Kind, &[Token]) -> bool,
) {
    if !text.chars().any(char::is_alphabetic) {
        return;
    }
    let known = found.len();
    let mut memory = names::Memory::default();
    for part in parts(text) {
        let passage = Passage::new(text, part, &found[..known], spacing, LEXICON);
        let addresses = addresses::find(&passage);
        names::find(
            &passage,
            MODEL,
            threshold,
            &addresses,
            &mut memory,
            |span, words| {
                found.extend(keep(span.kind, words).then_some(span));
            },
        );
        found.extend(
            addresses
                .into_iter()
                .map(|tokens| addresses::span(&passage, tokens)),
        );
    }
}

/// Cuts a text at the widest break near the end of each part.
fn parts(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    iter::from_fn(move || {
        let mut end = text.ceil_char_boundary(start + PART_BYTES);
        if end < text.len() {
            let half = text.ceil_char_boundary(start + PART_BYTES / 2);
            let mut breaks = ["\n\n", ".\n", "\n", ". ", " "].into_iter();
            end = breaks
                .find_map(|gap| Some(half + text[half..end].rfind(gap)? + gap.len()))
                .unwrap_or(end);
        }
        (start < end).then(|| std::mem::replace(&mut start, end)..end)
    })
}
