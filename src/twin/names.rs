//! Clears the only text that passes from the source to the twin: the names of sheets and columns,
//! and number formats.

use foldhash::HashSet;

use super::Table;
use super::form::{Form, Part};
use super::profile::{text_fingerprint, words};
use crate::documents::table::{Cell, is_column_name};
use crate::names::NameMasker;
use crate::pii::{Aliases, Detector, Kind, Label};

/// Excel's limit.
const SHEET_NAME_CHARS: usize = 31;

/// Returns a note on each way in which code for the twin may have to differ.
pub(super) fn mask(
    tables: &mut [Table],
    plan: &[Part],
    detector: &Detector,
    masker: &mut NameMasker,
) -> Vec<String> {
    let is_people = |part: &&Part| match part.form {
        Form::Words(Some(kind)) => kind == Kind::Person,
        Form::Words(None) => Label::of(part.header) == Some(Label::Role),
        _ => false,
    };
    let people: Vec<&Part> = plan.iter().filter(is_people).collect();
    let is_private = |part: &&Part| matches!(part.form, Form::Code(_) | Form::Words(Some(_)));
    let private: Vec<&Part> = plan.iter().filter(is_private).take(256).collect();
    let mut mask = |name: &str| {
        for word in words(name).filter(|word| Label::of(word).is_none()) {
            if people
                .iter()
                .any(|part| part.group.words.contains(text_fingerprint(word)))
            {
                masker.learn(word);
            }
        }
        let masked = Some(masker.name(name)).filter(|masked| !is_harmless(name, masked));
        let masked = masked.unwrap_or_else(|| name.to_owned());
        let is_value = |part: &&Part| part.group.values.contains(text_fingerprint(name));
        if masked == name && Label::of(name).is_none() && private.iter().any(is_value) {
            return "<VALUE>".to_owned();
        }
        masked
    };

    let mut notes = Vec::new();
    let mut sheet_names = HashSet::default();
    for (number, table) in (1..).zip(tables) {
        if let Some(name) = &mut table.sheet.name {
            let masked = mask(name);
            let is_valid = (1..=SHEET_NAME_CHARS).contains(&masked.chars().count())
                && !masked.contains(['[', ']', ':', '*', '?', '/', '\\']);
            if masked != *name || !is_valid || !sheet_names.insert(masked.to_lowercase()) {
                *name = format!("<SHEET {number}>");
                notes.push(format!(
                    "Sheet {number} has a stand-in for its name; select it by position."
                ));
            }
        }
        for code in &mut table.sheet.formats {
            if code
                .split('"')
                .skip(1)
                .step_by(2)
                .any(|text| !detector.detect(text).is_empty())
            {
                "General".clone_into(code);
            }
        }
        let is_delimited = table.sheet.dialect.is_some();
        let Some(header) = &mut table.header else {
            if !table.row_indices.is_empty() {
                notes.push(format!("Sheet {number} has no row that is clearly a header, so all its rows were taken for data."));
            }
            continue;
        };
        let mut aliases = Aliases::default();
        for cell in &mut header.cells {
            let mut masked = aliases.distinct(&cell.text, mask(&cell.text));
            if is_delimited && is_formula(&masked) {
                masked.insert(0, '\'');
            }
            if masked != cell.text {
                *cell = Cell::text(cell.column, masked);
                let column = cell.column + 1;
                notes.push(format!("Column {column} of sheet {number} has a stand-in for its name; select it by position."));
            }
        }
    }
    notes
}

/// A masked name breaks the user's code, so one that can only be a false alarm, or that names a
/// place and no person, is kept.
fn is_harmless(name: &str, masked: &str) -> bool {
    let is_one_word = !name.trim().contains([' ', '_', '-', '.']);
    let rest = masked.replace("<LOCATION>", "");
    !rest.contains('<')
        || (rest == "<ORGANIZATION>" && is_one_word)
        || (!rest.contains("<KNOWN_ENTITY>") && is_column_name(name))
}

/// Whether a spreadsheet that opens a delimited file would run the text.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with('=') || (text.starts_with(['+', '-', '@']) && text.contains(['(', '|', '!']))
}
