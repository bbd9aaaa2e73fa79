//! `phisweep pii`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use indicatif::HumanCount;

use super::progress::Progress;
use super::{Format, Status, streams};
use crate::report::{count, terminal_safe};
use crate::survey::{self, Options, Survey};

/// How many places the text format lists for one type in one file.
const PLACES_SHOWN: usize = 3;

/// List the types and places of personal data in documents, never the values
///
/// Reads PDF, Excel, OpenDocument, Word, CSV, JSON, HL7 and text files. Whatever it cannot read is
/// listed as a blind spot, and the exit code is then 2.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  phisweep pii exports/
  phisweep pii ledger.xlsx --entities clients.txt --format json")]
pub struct Args {
    /// Files or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Text has counts and the first places, by file; JSON has every finding
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Names to look for, one a line [default: the nearest .phisweep.entities]
    #[arg(long, value_name = "FILE")]
    entities: Option<PathBuf>,
    /// Stop reading a file after this many cells
    #[arg(long, value_name = "N")]
    max_cells: Option<u64>,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let options = Options {
        max_cells: args.max_cells,
        entities: args.entities,
    };
    let bar = Progress::new("files");
    let survey = survey::scan_pii(&args.paths, &options, &AtomicBool::new(false), &|at| {
        bar.show(at.files_done, Some(at.files_found), String::new());
    })?;
    drop(bar);
    match args.format {
        Format::Text => streams::print(|out| write_text(&survey, out))?,
        Format::Json => streams::print_json(&survey)?,
    }
    Ok(
        match (survey.summary.complete, survey.findings.is_empty()) {
            (false, _) => Status::Error,
            (true, false) => Status::Findings,
            (true, true) => Status::Clean,
        },
    )
}

fn write_text(survey: &Survey, out: &mut dyn Write) -> io::Result<()> {
    for (document, counts, findings) in survey.findings.by_document() {
        writeln!(out, "{}", terminal_safe(document))?;
        let mut places = BTreeMap::<_, Vec<String>>::new();
        let mut wanted: u64 = counts
            .values()
            .map(|count| PLACES_SHOWN.min(*count as usize) as u64)
            .sum();
        for finding in findings {
            let places = places.entry(finding.kind).or_default();
            if places.len() < PLACES_SHOWN {
                places.push(finding.location);
                wanted -= 1;
            }
            if wanted == 0 {
                break;
            }
        }
        for (kind, mut places) in places {
            let count = counts[&kind];
            let more = if count > places.len() as u64 {
                "; ..."
            } else {
                ""
            };
            places.dedup();
            writeln!(
                out,
                "  {kind:<17} {count:>7}  {}{more}",
                terminal_safe(&places.join("; "))
            )?;
        }
        writeln!(out)?;
    }

    let summary = &survey.summary;
    let mut pages = BTreeMap::<&str, Vec<String>>::new();
    for page in &summary.low_coverage_pages {
        pages
            .entry(&page.document)
            .or_default()
            .push(page.page.to_string());
    }
    for spot in &summary.blind_spots {
        write!(
            out,
            "blind spot: {} {}",
            terminal_safe(&spot.document),
            spot.detail
        )?;
        match pages.remove(spot.document.as_str()) {
            Some(pages) => writeln!(out, " (page {})", pages.join(", "))?,
            None => writeln!(out)?,
        }
    }
    for note in summary
        .notes
        .iter()
        .filter(|note| !note.starts_with("Blind spot"))
    {
        writeln!(out, "note: {note}")?;
    }
    let (findings, files) = (
        count(summary.findings_total, "finding"),
        count(summary.files_found, "file"),
    );
    write!(
        out,
        "{findings}; read {} of {files}",
        HumanCount(summary.files_read)
    )?;
    match summary.blind_spots.len() as u64 {
        0 => writeln!(out),
        spots => writeln!(out, "; INCOMPLETE, with {}", count(spots, "blind spot")),
    }
}
