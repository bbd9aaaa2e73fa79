//! Invents the distinct values of one part of a column.

mod codes;
mod words;

use fastrand::Rng;
use foldhash::HashSet;

use super::form::{Form, Part};
use super::profile::{Source, fingerprint};
use super::quantity;
use crate::documents::table::{Cell, Value, is_boolean, is_null};

/// Failed draws in a row before values are made longer, to find room.
const TRIES: usize = 40;

pub(super) fn pool(part: &Part, size: usize, source: &Source, random: &mut Rng) -> Vec<Cell> {
    match &part.form {
        Form::Null => part
            .sample
            .iter()
            .take(size)
            .map(|cell| (*cell).clone())
            .collect(),
        Form::Boolean => booleans(part.sample[0], random),
        Form::Quantity(scale) => quantity::pool(scale, part, size, random),
        Form::Code(kind) => {
            let prefix = codes::shared_prefix(part, *kind);
            unlike_source(part, size, source, random, |model, extra, random| {
                codes::like(model, *kind, prefix, extra, random)
            })
        }
        Form::Words(kind) => {
            let vocabulary = words::Vocabulary::new(source, random);
            unlike_source(part, size, source, random, |model, extra, random| {
                vocabulary.like(model, *kind, part.header, extra, random)
            })
        }
    }
}

/// `make` is given a real value to take the form of, and how much longer to make its own.
fn unlike_source(
    part: &Part,
    size: usize,
    source: &Source,
    random: &mut Rng,
    make: impl Fn(&str, usize, &mut Rng) -> String,
) -> Vec<Cell> {
    let mut pool = Vec::with_capacity(size);
    let mut taken = HashSet::default();
    let (mut failures, mut extra) = (0, 0);
    while pool.len() < size {
        let model = part.sample[random.usize(..part.sample.len())];
        let cell = stored_like(model, make(model.text.trim(), extra, random));
        let print = fingerprint(&cell);
        let is_reserved = is_null(&cell.text) || is_boolean(&cell.text);
        if is_reserved || source.values.contains(&print) || !taken.insert(print) {
            failures += 1;
            extra += usize::from(failures % TRIES == 0);
        } else {
            failures = 0;
            pool.push(cell);
        }
    }
    pool
}

/// An id that a workbook stores as a number stays a number.
pub(super) fn stored_like(model: &Cell, text: String) -> Cell {
    let digits = || text.replace(['-', ' ', '(', ')'], "").parse();
    match model.value {
        Value::Number(_) if let Ok(number) = digits() => Cell::typed(0, Value::Number(number)),
        _ => Cell::text(0, text),
    }
}

fn booleans(model: &Cell, random: &mut Rng) -> Vec<Cell> {
    let text = model.text.trim();
    let pairs = [["true", "false"], ["yes", "no"], ["y", "n"], ["1", "0"]];
    let is_its_pair = |pair: &[&str; 2]| pair.iter().any(|word| word.eq_ignore_ascii_case(text));
    let pair = pairs.into_iter().find(is_its_pair).unwrap_or(["1", "0"]);
    let mut pool = Vec::from(match model.value {
        Value::Bool(_) => [true, false].map(|truth| Cell::typed(0, Value::Bool(truth))),
        _ => pair.map(|word| stored_like(model, words::in_case_of(text, word))),
    });
    random.shuffle(&mut pool);
    pool
}
