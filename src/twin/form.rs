//! Decides what each column holds. A column of mixed cells has several parts, and its twin keeps
//! them all: one word among the numbers changes what pandas makes of it.

use super::ColumnType;
use super::profile::{Class, Group, Source, number};
use super::quantity::Scale;
use crate::documents::table::{Cell, DateSpelling};
use crate::parallel;
use crate::pii::{Detector, Kind, Label};

/// How many cells of a sample the detector is asked about.
const PROBES: usize = 24;

pub(super) enum Form {
    /// `N/A` and the like, which are kept as they are.
    Null,
    /// Both values appear, whatever the source holds.
    Boolean,
    Quantity(Scale),
    /// An id or other text without words, of this type if it has one.
    Code(Option<Kind>),
    /// Names, addresses and prose.
    Words(Option<Kind>),
}

impl Form {
    pub fn column_type(&self) -> ColumnType {
        match self {
            Self::Null => ColumnType::Empty,
            Self::Boolean => ColumnType::Boolean,
            Self::Quantity(Scale::Number) => ColumnType::Number,
            Self::Quantity(Scale::Date(_)) => ColumnType::Date,
            Self::Quantity(Scale::Time(_)) => ColumnType::Time,
            Self::Words(Some(Kind::EmailAddress)) => ColumnType::Email,
            Self::Code(Some(Kind::PhoneNumber)) | Self::Words(_) => ColumnType::Text,
            Self::Code(_) => ColumnType::Id,
        }
    }
}

/// The cells of one form in one column.
pub(super) struct Part<'s> {
    /// The positions of its sheet and its column.
    pub column: (usize, usize),
    pub header: &'s str,
    pub group: &'s Group,
    pub form: Form,
    pub sample: Vec<&'s Cell>,
    /// Its cells in the source, and in the twin.
    pub count: u64,
    pub twin_count: usize,
    /// The distinct values that the twin draws on.
    pub pool: Vec<Cell>,
}

impl Part<'_> {
    pub fn distinct(&self) -> usize {
        self.group.values.all().len()
    }

    pub fn is_unique(&self) -> bool {
        self.distinct() as u64 == self.group.count
    }

    /// How many distinct values the twin should have. What repeats in the source repeats there.
    pub fn twin_distinct(&self) -> usize {
        let in_proportion = self.twin_count as u64 * self.distinct() as u64 / self.group.count;
        let wanted = (in_proportion as usize).max(self.twin_count / 2);
        wanted.min(self.distinct()).max(1)
    }
}

/// The parts of every column, in order, with their pools still empty.
pub(super) fn plan<'s>(source: &'s Source, detector: &Detector, cap_rows: usize) -> Vec<Part<'s>> {
    let sheets = source.sheets.iter().enumerate();
    let columns =
        sheets.flat_map(|(at, sheet)| (0..sheet.columns.len()).map(move |column| (at, column)));
    let parts = parallel::map(&Vec::from_iter(columns), |&(sheet_index, index)| {
        let sheet = &source.sheets[sheet_index];
        let groups = &sheet.columns[index].groups;
        let header = sheet.header.as_ref().and_then(|row| row.cell(index as u32));
        let header = header.map_or("", |cell| &cell.text);
        let mut parts = Vec::new();
        for group in groups {
            for (form, sample) in forms(group, header, detector) {
                parts.push(Part {
                    column: (sheet_index, index),
                    header,
                    group,
                    form,
                    count: group.count * sample.len() as u64 / group.sample.len() as u64,
                    sample,
                    twin_count: 0,
                    pool: Vec::new(),
                });
            }
        }
        let filled: u64 = groups.iter().map(|group| group.count).sum();
        share_rows(
            &mut parts,
            sheet.rows - filled,
            sheet.rows,
            sheet.twin_rows(cap_rows),
        );
        parts
    });
    parts.into_iter().flatten().collect()
}

/// Gives each part, and the empty cells, their share of the rows: at least one while rows last.
fn share_rows(parts: &mut [Part], empty: u64, rows: u64, twin_rows: usize) {
    let share = |count: u64| (count * twin_rows as u64).div_ceil(rows.max(1)) as usize;
    parts.sort_by_key(|part| part.count);
    let Some((largest, others)) = parts.split_last_mut() else {
        return;
    };
    let mut left = twin_rows - share(empty).min(twin_rows - 1);
    for part in others {
        part.twin_count = share(part.count).min(left - 1);
        left -= part.twin_count;
    }
    largest.twin_count = left;
}

fn forms<'s>(group: &'s Group, header: &str, detector: &Detector) -> Vec<(Form, Vec<&'s Cell>)> {
    let sample: Vec<&Cell> = group.sample.iter().collect();
    let form = match group.class {
        Class::Null => Form::Null,
        Class::Boolean => Form::Boolean,
        Class::Date => Form::Quantity(Scale::Date(None)),
        Class::Time => Form::Quantity(Scale::Time(None)),
        Class::Number | Class::SpelledNumber => number_form(group, &sample, header, detector),
        Class::Text => {
            let Some(spelling) = date_spelling(&sample) else {
                return vec![(text_form(&sample, header, detector), sample)];
            };
            let is_date = |cell: &&Cell| spelling.parse(&cell.text).is_some();
            let (dates, others): (Vec<_>, Vec<_>) = sample.into_iter().partition(is_date);
            let others = (!others.is_empty()).then(|| (text_form(&others, "", detector), others));
            let scale = if spelling.has_date() {
                Scale::Date
            } else {
                Scale::Time
            };
            let dates = (Form::Quantity(scale(Some(spelling))), dates);
            return [dates].into_iter().chain(others).collect();
        }
    };
    vec![(form, sample)]
}

fn number_form(group: &Group, sample: &[&Cell], header: &str, detector: &Detector) -> Form {
    let is_digits =
        |cell: &&Cell| !cell.text.contains(['.', ',', '$', '%']) && number(cell) >= Some(0.0);
    let is_flag = |cell: &&Cell| matches!(number(cell), Some(0.0 | 1.0));
    if group.spelling.decimals > 0 || !sample.iter().all(is_digits) {
        return Form::Quantity(Scale::Number);
    }
    if let Some(spelling) = date_spelling(sample).filter(|_| !names_an_id(header))
        && sample
            .iter()
            .all(|cell| spelling.parse(&cell.text).is_some())
    {
        return Form::Quantity(Scale::Date(Some(spelling)));
    }
    let kind = main_kind(sample, header, detector);
    if kind == Some(Kind::DateOfBirth) {
        // A year, or a date that lost its format.
        Form::Quantity(Scale::Number)
    } else if kind.is_some() || names_an_id(header) {
        Form::Code(kind)
    } else if group.values.all().len() == 2 && sample.iter().all(is_flag) {
        Form::Boolean
    } else {
        Form::Quantity(Scale::Number)
    }
}

fn text_form(sample: &[&Cell], header: &str, detector: &Detector) -> Form {
    use Kind::*;
    let is_code = |cell: &&&Cell| {
        let is_worded = cell.text.split_whitespace().any(|word| {
            word.len() > 3 && word.chars().all(char::is_alphabetic) && cell.text.contains(' ')
        });
        cell.text.contains(|c: char| c.is_ascii_digit()) && !is_worded
    };
    match main_kind(sample, header, detector) {
        kind @ Some(
            Person | Organization | Location | KnownEntity | EmailAddress | AuAddress
            | StreetAddress,
        ) if sample
            .iter()
            .any(|cell| cell.text.contains(char::is_alphabetic)) =>
        {
            Form::Words(kind)
        }
        None if sample.iter().filter(is_code).count() * 2 <= sample.len() => Form::Words(None),
        kind => Form::Code(kind),
    }
}

/// The type that fills most of the cells, or else the one that the header promises.
fn main_kind(sample: &[&Cell], header: &str, detector: &Detector) -> Option<Kind> {
    let label = Label::of(header);
    let probes = &sample[..sample.len().min(PROBES)];
    let kind = |cell: &&Cell| {
        let spans = detector.detect_labelled(&cell.text, label);
        let widest = spans.into_iter().max_by_key(|span| span.range().len());
        widest
            .filter(|span| span.range().len() * 2 > cell.text.len())
            .map(|span| span.kind)
    };
    let mut kinds: Vec<Kind> = probes.iter().filter_map(kind).collect();
    kinds.sort_unstable();
    let main = kinds.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
    let main = main
        .filter(|run| run.len() * 3 > probes.len())
        .map(|run| run[0]);
    main.or(label.and_then(Label::kind))
}

/// The spelling that reads most of the cells and, of those, writes the most back unchanged.
fn date_spelling(sample: &[&Cell]) -> Option<DateSpelling> {
    let mut candidates: Vec<DateSpelling> = Vec::new();
    let spellings = sample.iter().take(8).flat_map(|cell| {
        let dates = DateSpelling::all(&cell.text)
            .into_iter()
            .map(|(spelling, _)| spelling);
        dates.chain(DateSpelling::times(&cell.text))
    });
    for spelling in spellings {
        if !candidates.contains(&spelling) {
            candidates.push(spelling);
        }
    }
    let fit = |spelling: &DateSpelling| {
        let read = sample
            .iter()
            .filter_map(|cell| Some((cell, spelling.parse(&cell.text)?)));
        read.fold((0, 0), |(read, same), (cell, days)| {
            (
                read + 1,
                same + usize::from(spelling.write(days) == cell.text),
            )
        })
    };
    let fits = candidates
        .into_iter()
        .rev()
        .map(|spelling| (fit(&spelling), spelling));
    let ((read, _), best) = fits.max_by_key(|(fit, _)| *fit)?;
    (read * 2 >= sample.len()).then_some(best)
}

fn names_an_id(header: &str) -> bool {
    let ends = [
        "id",
        "key",
        "no",
        "nr",
        "num",
        "number",
        "code",
        "ref",
        "account",
        "identifier",
    ];
    let last = header
        .rsplit(|c: char| !c.is_alphabetic())
        .find(|word| !word.is_empty());
    last.is_some_and(|word| {
        ends.iter().any(|end| end.eq_ignore_ascii_case(word))
            || ["Id", "Key", "No", "Number", "Code"]
                .iter()
                .any(|end| word.ends_with(end))
            || (word.ends_with("ID") && word.contains(char::is_lowercase))
    })
}
