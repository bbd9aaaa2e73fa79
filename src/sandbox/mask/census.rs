//! Counts a file's values column by column, and decides which of them are secret.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use foldhash::{HashMap, HashSet};

use super::phrases::{Builder, Phrases, Role};
use super::quantities::{Quantities, SMALL};
use super::tally::Tally;
use super::tokens::{self, Class};
use crate::documents::table::{DateSpelling, NumberSpelling, is_null};
use crate::documents::{Piece, Place, Problem, Reader};
use crate::parallel;
use crate::pii::{Detector, Kind, Label};
use crate::sandbox::Error;

const MAX_VALUES: usize = 20_000_000;
/// A value in this many rows is common. In a small table, three rows that are a tenth of it do.
const COMMON: u64 = 5;
/// Numbers, dates and long texts are labels only in a column with no more values than this.
const FEW: usize = 20;
/// A header that ends so names a person's account, which no detector can tell from a label.
const ACCOUNT_HEADERS: [&str; 4] = ["user", "username", "login", "by"];

#[derive(Default)]
struct Column {
    label: String,
    is_in_table: bool,
    counts: Tally,
}

/// A column's label, and the values that count.
struct Values<'a> {
    label: &'a str,
    is_in_table: bool,
    counts: Vec<(&'a str, u64)>,
}

#[derive(Default)]
struct Census {
    /// By sheet, position and label.
    index: HashMap<String, usize>,
    columns: Vec<Column>,
    key: String,
    values: usize,
    /// Sheet names and headers.
    headings: HashSet<String>,
    /// The last row that had no header above it. It is one itself if labelled cells follow.
    bare_row: (u32, Vec<String>),
}

pub fn take(
    data: &Path,
    code: &str,
    detector: &Detector,
    cancel: &AtomicBool,
) -> Result<(Phrases, Quantities), Error> {
    let mut census = Census::default();
    let gaps = Reader::new(cancel).pieces(data, |piece| census.count(piece));
    if census.values > MAX_VALUES {
        return Err(Error::ManyValues);
    }
    if let Some(gap) = gaps.iter().find(|gap| gap.loses_cells()) {
        return Err(Error::Unmaskable(gap.problem));
    }
    // The largest go first, so that the threads end together.
    let (headings, mut columns) = (&census.headings, census.columns);
    columns.sort_by_key(|column| Reverse(column.counts.bytes()));
    let load = AtomicUsize::new(0);
    let shares = parallel::share(columns.into_iter(), |columns| {
        let mut secrets = Secrets {
            phrases: Builder::new(code),
            quantities: Quantities::default(),
            detector,
            load: (&load, 0),
        };
        headings
            .iter()
            .for_each(|heading| secrets.add_heading(heading));
        for column in columns {
            // A header is also a cell with no header above it.
            let is_heading = |text: &str| column.label.is_empty() && headings.contains(text);
            let values = Values {
                label: &column.label,
                is_in_table: column.is_in_table,
                counts: (column.counts.iter().filter(|(text, _)| !is_heading(text))).collect(),
            };
            secrets.add_column(&values, cancel)?;
        }
        Ok((secrets.phrases.finish(), secrets.quantities))
    });
    let shares = shares.into_iter().collect::<Result<Vec<_>, Error>>()?;
    let merged = shares
        .into_iter()
        .reduce(|a, b| (a.0.merge(b.0), a.1.merge(b.1)));
    let (phrases, quantities) = merged.expect("the calling thread has a share");
    Ok((phrases, quantities.finish()))
}

impl Census {
    fn count(&mut self, piece: Piece) -> Result<(), Problem> {
        let text = piece.text.trim();
        let position = match piece.location.place {
            Place::Cell {
                row,
                column,
                part: "",
            } => {
                self.note_header(row, piece);
                Some(column)
            }
            Place::Part("name") => {
                self.headings.insert(text.to_owned());
                None
            }
            _ => None,
        };
        if is_null(text) || text == piece.label {
            return Ok(());
        }
        self.key.clear();
        self.key
            .extend([piece.location.sheet.unwrap_or(""), "\0", piece.label, "\0"]);
        self.key.extend(position.and_then(char::from_u32));
        let index = self.index.get(&self.key).copied().unwrap_or_else(|| {
            self.index.insert(self.key.clone(), self.columns.len());
            self.columns.push(Column {
                label: piece.label.to_owned(),
                is_in_table: position.is_some(),
                ..Column::default()
            });
            self.columns.len() - 1
        });
        self.values += usize::from(self.columns[index].counts.add(text));
        if self.values > MAX_VALUES {
            Err(Problem::Stopped)
        } else {
            Ok(())
        }
    }

    /// Finds the headers of columns that give no piece to label, such as empty ones.
    fn note_header(&mut self, row: u32, piece: Piece) {
        let (bare_index, bare_cells) = &mut self.bare_row;
        if !piece.label.is_empty() {
            if bare_cells.iter().any(|cell| cell == piece.label) && *bare_index != row {
                self.headings
                    .extend(bare_cells.drain(..).map(|cell| cell.trim().to_owned()));
            }
            bare_cells.clear();
        } else {
            if std::mem::replace(bare_index, row) != row {
                bare_cells.clear();
            }
            bare_cells.push(piece.text.to_owned());
        }
    }
}

struct Secrets<'d> {
    phrases: Builder,
    quantities: Quantities,
    detector: &'d Detector,
    /// The keys of all threads, and how many of its own this one has added to that.
    load: (&'d AtomicUsize, usize),
}

impl Secrets<'_> {
    fn is_full(&mut self) -> bool {
        const BATCH: usize = 4096;
        let (all, told) = &mut self.load;
        let new = self.phrases.load() - *told;
        new >= BATCH && {
            *told += new;
            all.fetch_add(new, Ordering::Relaxed) + new > MAX_VALUES
        }
    }

    /// A heading comes through unless it is personal itself, as a pivot table's can be.
    fn add_heading(&mut self, text: &str) {
        // `ward` and `grant` are surnames too, but not in lower case.
        let is_plain_word =
            text.starts_with(char::is_lowercase) && text.chars().all(char::is_alphabetic);
        let spans = self.detector.detect(text);
        if spans
            .iter()
            .any(|span| span.kind != Kind::Location && !(is_plain_word && span.kind.is_name()))
        {
            self.add_secret(text, Role::Sensitive);
        } else {
            self.phrases
                .add_whole(&tokens::of_value(text), Role::Public);
        }
    }

    /// What the detector finds in a common value. A drug, a disease or `Ward A` under `ward` only
    /// looks like a name, and places are the commonest categories.
    fn kinds_in(&self, text: &str, column: &Values) -> Vec<Kind> {
        let label = Label::of(column.label);
        let first_word = text.split(' ').next().unwrap_or(text);
        let holds_no_name =
            label == Some(Label::Clinical) || first_word.eq_ignore_ascii_case(column.label);
        let kinds = self
            .detector
            .detect_labelled(text, label)
            .into_iter()
            .map(|span| span.kind);
        kinds
            .filter(|&kind| kind != Kind::Location && !(holds_no_name && kind.is_name()))
            .collect()
    }

    fn add_column(&mut self, column: &Values, cancel: &AtomicBool) -> Result<(), Error> {
        let rows: u64 = column.counts.iter().map(|(_, count)| count).sum();
        self.quantities.add_count(rows);
        // A JSON key that few values share may be a value itself.
        match column.is_in_table || rows >= 3 {
            true => self.add_heading(column.label),
            false => self.add_secret(column.label, Role::Rare),
        }
        if is_row_number(column) {
            return Ok(());
        }
        let is_common = |count: u64| count >= COMMON || (count >= 3 && count * 10 >= rows);
        let is_sensitive = self.is_sensitive(column, is_common);
        for &(text, count) in &column.counts {
            if cancel.load(Ordering::Relaxed) {
                return Err(Error::Cancelled);
            } else if self.is_full() {
                return Err(Error::ManyValues);
            }
            if is_common(count) {
                self.quantities.add_count(count);
            }
            if is_sensitive {
                self.add_secret(text, Role::Sensitive);
            } else if is_common(count) && self.can_be_label(text, column) {
                self.phrases
                    .add_whole(&tokens::of_value(text), Role::Public);
            } else {
                self.add_secret(text, Role::Rare);
            }
        }
        Ok(())
    }

    /// By its header, or because its common values are people, as in a table of visits.
    fn is_sensitive(&self, column: &Values, is_common: impl Fn(u64) -> bool) -> bool {
        let label = Label::of(column.label);
        let kind = label.and_then(Label::kind);
        let last_word = tokens::of_output(column.label).pop();
        if label == Some(Label::Role)
            || kind.is_some_and(|kind| kind != Kind::Location)
            || last_word.is_some_and(|word| ACCOUNT_HEADERS.contains(&&*word.key))
        {
            return true;
        }
        let common = column.counts.iter().filter(|(_, count)| is_common(*count));
        let votes: Vec<_> = common
            .take(500)
            .map(|(text, _)| !self.kinds_in(text, column).is_empty())
            .collect();
        2 * votes.iter().filter(|&&vote| vote).count() > votes.len()
    }

    fn can_be_label(&self, text: &str, column: &Values) -> bool {
        let has_few_values = column.counts.len() <= FEW;
        let fits = match NumberSpelling::read(text) {
            Some((_, number)) if (1900.0..2100.0).contains(&number) => {
                number.fract() == 0.0 && has_few_values
            }
            Some((_, number)) => number.abs() < SMALL && has_few_values,
            None if DateSpelling::read(text).is_some() => false,
            None => {
                has_few_values
                    || (text.len() <= 60 && text.bytes().filter(u8::is_ascii_digit).count() < 4)
            }
        };
        // A department's name can pass for a company's.
        fits && self
            .kinds_in(text, column)
            .iter()
            .all(|&kind| kind == Kind::Organization)
    }

    fn add_secret(&mut self, text: &str, role: Role) {
        let is_plain = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        let plain = text
            .parse::<f64>()
            .ok()
            .filter(|number| is_plain && number.is_finite());
        if let Some(number) = plain {
            self.quantities.add_number(number);
            if text.len() != 8 && !text.starts_with('0') {
                return;
            }
        }
        let tokens = tokens::of_value(text);
        let numbers = || tokens.iter().filter(|token| token.class == Class::Digits);
        if numbers().next().is_some() {
            // Trying every spelling is slow, and no part of a date has three digits.
            let may_be_date =
                tokens.len() <= 12 && numbers().take(3).all(|part| part.key.len() != 3);
            let dates = if may_be_date {
                DateSpelling::all(text)
            } else {
                Vec::new()
            };
            dates
                .iter()
                .for_each(|(_, days)| self.quantities.add_date(*days));
            let spelt = NumberSpelling::read(text).map(|(_, number)| number);
            spelt
                .iter()
                .for_each(|&number| self.quantities.add_number(number));
            if !dates.is_empty() || spelt.is_some() || plain.is_some() {
                return self.phrases.add_whole(&tokens, role);
            }
            // A code may be printed without its letters or its punctuation.
            let all_digits: String = numbers().map(|token| &*token.key).collect();
            let runs = numbers()
                .map(|token| &*token.key)
                .chain([all_digits.as_str()]);
            let long_runs = runs.filter(|digits| (5..20).contains(&digits.len()));
            long_runs
                .flat_map(str::parse)
                .for_each(|run| self.quantities.add_number(run));
        }
        self.phrases.add_secret(text, &tokens, role);
    }
}

/// Whether the values are the whole numbers from 0 or 1 up. Masking them would mask every count.
fn is_row_number(column: &Values) -> bool {
    let most = column.counts.len();
    (column.counts.iter()).all(|(text, _)| text.parse().is_ok_and(|number: usize| number <= most))
}
