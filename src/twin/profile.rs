//! What one pass over the source keeps: counts, a small sample, and a fingerprint of every value.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::documents::table::{
    Cell, NumberSpelling, Row, Sheet, TableEvent, Value, is_boolean, is_null,
};
use crate::documents::{Problem, Reader};
use crate::pii::{Detector, Label};

const SAMPLE_CELLS: usize = 200;
const PROGRESS_ROWS: u64 = 10_000;

#[derive(Default)]
pub(super) struct Source {
    pub sheets: Vec<SheetProfile>,
    /// The fingerprint of every cell of data.
    pub values: HashSet<u64>,
    /// Of every word in them.
    pub words: HashSet<u64>,
    /// Depends on all the values, and not on how the file spells them.
    pub digest: u64,
}

#[derive(Default)]
pub(super) struct SheetProfile {
    pub sheet: Sheet,
    pub titles: Vec<Row>,
    pub header: Option<Row>,
    /// The indices of the first and the last row of data.
    pub span: Option<(u32, u32)>,
    pub rows: u64,
    pub columns: Vec<Column>,
}

#[derive(Default)]
pub(super) struct Column {
    /// One for each class of cell that it holds.
    pub groups: Vec<Group>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Null,
    Boolean,
    Number,
    /// A number that the file stores as text, as a delimited file does all of them.
    SpelledNumber,
    Date,
    Time,
    Text,
}

pub(super) struct Group {
    pub class: Class,
    pub count: u64,
    /// Drawn evenly from the whole column.
    pub sample: Vec<Cell>,
    pub values: Fingerprints,
    pub words: Fingerprints,
    /// Wide enough for all its numbers.
    pub spelling: NumberSpelling,
}

/// A set in eight bytes a member. `contains` and `len` need [`settle`](Self::settle) first.
#[derive(Default)]
pub(super) struct Fingerprints(Vec<u64>);

impl Fingerprints {
    fn insert(&mut self, fingerprint: u64) {
        if self.0.len() == self.0.capacity() {
            self.settle();
            self.0.reserve(self.0.len().max(16));
        }
        self.0.push(fingerprint);
    }

    fn settle(&mut self) {
        self.0.sort_unstable();
        self.0.dedup();
    }

    pub fn contains(&self, fingerprint: u64) -> bool {
        self.0.binary_search(&fingerprint).is_ok()
    }

    /// In no order that has to do with the values.
    pub fn all(&self) -> &[u64] {
        &self.0
    }
}

/// A cell's number, however it is stored.
pub(super) fn number(cell: &Cell) -> Option<f64> {
    match cell.value {
        Value::Number(number) => Some(number),
        Value::Text => NumberSpelling::read(&cell.text).map(|(_, number)| number),
        _ => None,
    }
}

/// The same for values that differ only in case, padding or the spelling of a number.
pub(super) fn fingerprint(cell: &Cell) -> u64 {
    number(cell).map_or_else(|| text_fingerprint(&cell.text), number_fingerprint)
}

fn number_fingerprint(number: f64) -> u64 {
    // Adding zero makes a negative zero positive.
    xxh3_64(&(number + 0.0).to_le_bytes())
}

pub(super) fn text_fingerprint(text: &str) -> u64 {
    let text = text.trim();
    match [0; 64].get_mut(..text.len()) {
        Some(folded) if text.is_ascii() => {
            folded.copy_from_slice(text.as_bytes());
            folded.make_ascii_lowercase();
            xxh3_64(folded)
        }
        _ => xxh3_64(text.to_lowercase().as_bytes()),
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
        .filter(|word| word.len() >= 3)
}

pub(super) fn read(
    path: &Path,
    detector: &Detector,
    cancel: &AtomicBool,
    progress: &dyn Fn(u64),
) -> Result<Source, Problem> {
    let mut source = Source::default();
    let mut random = Rng::with_seed(0);
    let mut rows = 0u64;
    Reader::new(cancel).tables(path, |event| {
        match (event, source.sheets.last_mut()) {
            (TableEvent::Sheet(sheet), _) => source.sheets.push(SheetProfile {
                sheet,
                ..SheetProfile::default()
            }),
            (TableEvent::Title(row), Some(sheet)) => sheet.titles.push(row),
            (TableEvent::Header(row), Some(sheet)) => {
                sheet.widen(&row);
                sheet.header = Some(row);
            }
            (TableEvent::Row(row), Some(sheet)) => {
                sheet.add(row, &mut random);
                rows += 1;
                if rows.is_multiple_of(PROGRESS_ROWS) {
                    progress(rows);
                }
            }
            (_, None) => {}
        }
        Ok(())
    })?;
    if source.sheets.is_empty() {
        return Err(Problem::NotATable);
    }
    source.settle(detector, &mut random);
    Ok(source)
}

impl Source {
    fn settle(&mut self, detector: &Detector, random: &mut Rng) {
        for sheet in &mut self.sheets {
            let columns = &sheet.columns;
            if let Some(row) = sheet.header.take_if(|row| is_data(row, columns, detector)) {
                sheet.add(row, random);
            }
            for group in sheet
                .columns
                .iter_mut()
                .flat_map(|column| &mut column.groups)
            {
                group.values.settle();
                group.words.settle();
                self.values.extend(group.values.all());
                self.words.extend(group.words.all());
            }
        }
        self.digest = self
            .values
            .iter()
            .fold(0, |sum, value| sum.wrapping_add(*value));
    }
}

/// Whether a row that looked like a header holds the same personal data as the rows below it.
fn is_data(row: &Row, columns: &[Column], detector: &Detector) -> bool {
    let kind = |cell: &Cell| detector.detect(&cell.text).first().map(|span| span.kind);
    let is_like_its_column = |cell: &&Cell| {
        let groups = columns[cell.column as usize].groups.iter();
        let below = groups.flat_map(|group| &group.sample).take(20);
        kind(cell).is_some_and(|own| below.map(kind).any(|other| other == Some(own)))
    };
    let (labels, others): (Vec<&Cell>, _) =
        row.cells.iter().partition(|c| Label::of(&c.text).is_some());
    others.into_iter().filter(is_like_its_column).count() >= labels.len().max(1)
}

impl SheetProfile {
    pub fn twin_rows(&self, cap: usize) -> usize {
        self.rows.min(cap as u64) as usize
    }

    fn widen(&mut self, row: &Row) {
        let width = row.cells.last().map_or(0, |cell| cell.column as usize + 1);
        if width > self.columns.len() {
            self.columns.resize_with(width, Column::default);
        }
    }

    fn add(&mut self, row: Row, random: &mut Rng) {
        self.widen(&row);
        self.rows += 1;
        let (first, last) = self.span.unwrap_or((row.index, row.index));
        self.span = Some((first.min(row.index), last.max(row.index)));
        for cell in row.cells {
            self.columns[cell.column as usize].add(cell, random);
        }
    }
}

impl Column {
    /// How many cells hold a value.
    pub fn values(&self) -> u64 {
        let groups = self
            .groups
            .iter()
            .filter(|group| group.class != Class::Null);
        groups.map(|group| group.count).sum()
    }

    fn add(&mut self, cell: Cell, random: &mut Rng) {
        let number = match cell.value {
            Value::Number(number) => Some((NumberSpelling::plain(&cell.text), number)),
            Value::Text => NumberSpelling::read(&cell.text),
            _ => None,
        };
        let class = match cell.value {
            Value::Error => Class::Null,
            Value::Bool(_) => Class::Boolean,
            Value::Number(_) => Class::Number,
            Value::Date(_) => Class::Date,
            Value::Time(_) => Class::Time,
            Value::Text if number.is_some() => Class::SpelledNumber,
            Value::Text if is_null(&cell.text) => Class::Null,
            Value::Text if is_boolean(&cell.text) => Class::Boolean,
            Value::Text => Class::Text,
        };
        let group = self.group(class);
        group.count += 1;
        match number {
            Some((spelling, number)) => {
                group.spelling.widen(spelling);
                group.values.insert(number_fingerprint(number));
            }
            None => group.values.insert(text_fingerprint(&cell.text)),
        }
        if class == Class::Text {
            words(&cell.text).for_each(|word| group.words.insert(text_fingerprint(word)));
        }
        if group.sample.len() < SAMPLE_CELLS {
            group.sample.push(cell);
        } else if let Some(slot) = group.sample.get_mut(random.u64(..group.count) as usize) {
            *slot = cell;
        }
    }

    fn group(&mut self, class: Class) -> &mut Group {
        match self.groups.iter().position(|group| group.class == class) {
            Some(index) => &mut self.groups[index],
            None => self.groups.push_mut(Group {
                class,
                count: 0,
                sample: Vec::new(),
                values: Fingerprints::default(),
                words: Fingerprints::default(),
                spelling: NumberSpelling::default(),
            }),
        }
    }
}
