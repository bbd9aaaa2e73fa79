//! A synthetic copy of a table: the same shape, and none of its values.
//!
//! The source is read once into a `profile`. Rows are then invented column by column, never derived
//! from a real row, and are checked against the profile before anything is written.

mod check;
mod form;
mod invent;
mod joins;
mod names;
mod output;
mod profile;
mod quantity;
mod rows;

use std::panic::resume_unwind;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use schemars::JsonSchema;
use serde::Serialize;

use crate::documents::Problem;
use crate::documents::table::{Cell, Row, Sheet};
use crate::entities;
use crate::names::NameMasker;
use crate::pii::Detector;

pub const DEFAULT_CAP_ROWS: usize = 2000;
/// A twin is built in memory.
const MAX_CELLS: usize = 10_000_000;

#[derive(Debug, Clone)]
pub struct Options {
    /// The most rows that a sheet of the twin has.
    pub cap_rows: usize,
    /// The same source and seed give the same twin.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cap_rows: DEFAULT_CAP_ROWS,
            seed: 0,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Twin {
    pub twin_path: String,
    pub sheets: Vec<SheetSummary>,
    /// Where the twin's shape differs from the source's.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SheetSummary {
    pub sheet: String,
    /// The source's rows of data.
    pub rows: u64,
    pub twin_rows: usize,
    /// From 1. Absent when the sheet has no header.
    pub header_row: Option<u64>,
    pub columns: Vec<ColumnSummary>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ColumnSummary {
    /// `column_3` where the header has no name for it.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// The source's cells that are empty, or say `N/A` or the like.
    pub nulls: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    Id,
    Number,
    Date,
    Time,
    Boolean,
    Email,
    Text,
    Empty,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{path} {problem}")]
    Source { path: String, problem: Problem },
    #[error(transparent)]
    Entities(#[from] entities::Error),
    #[error("the output is the source itself; give another path")]
    OutputIsSource,
    #[error("the output exists and is not a twin, or was changed since; give another path")]
    OutputIsNotATwin,
    #[error("the twin of this file is {0}; give the output that extension")]
    WrongExtension(&'static str),
    #[error("the cap on rows must be at least 1")]
    NoRows,
    #[error("the twin would have more than 10 million cells; lower the cap on rows")]
    TooLarge,
    #[error("column {column} of sheet {sheet} would repeat a real value, so nothing was written")]
    CheckFailed { sheet: usize, column: usize },
    #[error("cannot write the twin: {0}")]
    Write(std::io::ErrorKind),
    #[error("a workbook cannot hold this table's layout")]
    Layout,
    #[error("making the twin was cancelled")]
    Cancelled,
}

/// One sheet of the twin, ready to write.
struct Table {
    sheet: Sheet,
    titles: Vec<Row>,
    header: Option<Row>,
    /// The index of each row of data.
    row_indices: Vec<u32>,
    columns: Vec<Vec<Option<Cell>>>,
}

/// Writes the twin of the table at `path` to `out`. `progress` is given the rows read so far.
pub fn make_synthetic_twin(
    path: &Path,
    out: &Path,
    options: &Options,
    cancel: &AtomicBool,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Twin, Error> {
    if options.cap_rows == 0 {
        return Err(Error::NoRows);
    }
    let detector = Detector::new(entities::load(None, path)?);
    let mut masker = NameMasker::new(&detector);
    output::check_replaceable(path, out)?;
    let source =
        profile::read(path, &detector, cancel, progress).map_err(|problem| match problem {
            Problem::Stopped => Error::Cancelled,
            problem => Error::Source {
                path: masker.path(path),
                problem,
            },
        })?;
    let format = output::Format::of(&source, out)?;
    let cells =
        |sheet: &profile::SheetProfile| sheet.twin_rows(options.cap_rows) * sheet.columns.len();
    if source.sheets.iter().map(cells).sum::<usize>() > MAX_CELLS {
        return Err(Error::TooLarge);
    }

    let mut plan = form::plan(&source, &detector, options.cap_rows);
    // With the data in the seed, no one can replay the draws to see which were turned down.
    let mut random = fastrand::Rng::with_seed(options.seed ^ source.digest);
    joins::fill_pools(&mut plan, &source, &mut random, cancel);
    if cancel.load(Ordering::Relaxed) {
        return Err(Error::Cancelled);
    }
    let mut tables = rows::assemble(&source, &plan, options.cap_rows, &mut random);
    let notes = names::mask(&mut tables, &plan, &detector, &mut masker);
    let (checked, encoded) = thread::scope(|scope| {
        let checked = scope.spawn(|| check::against_source(&tables, &plan, &source));
        let encoded = format.encode(&tables);
        (checked.join(), encoded)
    });
    checked.unwrap_or_else(|panic| resume_unwind(panic))?;
    let bytes = encoded?;
    if cancel.load(Ordering::Relaxed) {
        return Err(Error::Cancelled);
    }
    output::save(path, out, &bytes)?;
    Ok(Twin {
        twin_path: out.to_string_lossy().into_owned(),
        sheets: summarise(&source, &plan, &tables),
        notes,
    })
}

fn summarise(source: &profile::Source, plan: &[form::Part], tables: &[Table]) -> Vec<SheetSummary> {
    let mut sheets: Vec<SheetSummary> = Vec::new();
    for (profile, table) in source.sheets.iter().zip(tables) {
        let header = table.header.as_ref();
        let column = |(index, column): (u32, &profile::Column)| ColumnSummary {
            name: (header.and_then(|header| header.cell(index)))
                .map_or_else(|| format!("column_{}", index + 1), |cell| cell.text.clone()),
            kind: ColumnType::Empty,
            nulls: profile.rows - column.values(),
        };
        sheets.push(SheetSummary {
            sheet: table.sheet.name.clone().unwrap_or_else(|| "csv".to_owned()),
            rows: profile.rows,
            twin_rows: table.row_indices.len(),
            header_row: header.map(|header| u64::from(header.index) + 1),
            columns: (0..).zip(&profile.columns).map(column).collect(),
        });
    }
    for parts in plan.chunk_by(|a, b| a.column == b.column) {
        let values = parts
            .iter()
            .filter(|part| part.form.column_type() != ColumnType::Empty);
        if let Some(main) = values.max_by_key(|part| part.count) {
            let (sheet, column) = main.column;
            sheets[sheet].columns[column].kind = main.form.column_type();
        }
    }
    sheets
}
