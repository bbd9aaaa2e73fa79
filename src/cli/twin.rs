//! `phisweep twin`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::progress::Progress;
use super::{Format, Status, interrupt, streams};
use crate::report::{name_of, terminal_safe};
use crate::twin::{self, Options, Twin};

/// Write a synthetic copy of a table: the same shape, and none of its values
///
/// Code that is written against the twin runs unchanged on the real file.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  phisweep twin real/ledger.xlsx ledger-twin.xlsx
  phisweep twin real/visits.csv visits-twin.csv --cap-rows 200")]
pub struct Args {
    /// An xlsx, xlsm, xls, ods, CSV or TSV file
    path: PathBuf,
    /// Where to write the twin; only an earlier twin is ever replaced
    out: PathBuf,
    /// The most rows to write on each sheet
    #[arg(long, value_name = "N", default_value_t = twin::DEFAULT_CAP_ROWS)]
    cap_rows: usize,
    /// Another seed gives other values
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let options = Options {
        cap_rows: args.cap_rows,
        seed: args.seed,
    };
    let cancel = interrupt::flag()?;
    let bar = Progress::new("rows");
    let twin = twin::make_synthetic_twin(&args.path, &args.out, &options, &cancel, &|rows| {
        bar.show(rows, None, String::new());
    })?;
    drop(bar);
    match args.format {
        Format::Text => streams::print(|out| write_text(&twin, out))?,
        Format::Json => streams::print_json(&twin)?,
    }
    Ok(Status::Clean)
}

fn write_text(twin: &Twin, out: &mut dyn Write) -> io::Result<()> {
    for sheet in &twin.sheets {
        let name = terminal_safe(&sheet.sheet);
        writeln!(
            out,
            "{name}: {} rows, {} in the twin",
            sheet.rows, sheet.twin_rows
        )?;
        for column in &sheet.columns {
            let kind = name_of(column.kind).to_string();
            writeln!(
                out,
                "  {:<28} {kind:<8} {} empty",
                terminal_safe(&column.name),
                column.nulls
            )?;
        }
    }
    for note in &twin.notes {
        writeln!(out, "note: {note}")?;
    }
    writeln!(out, "Wrote {}", terminal_safe(&twin.twin_path))
}
