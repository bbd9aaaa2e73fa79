//! `scan_pii`: which types of personal data documents hold, and where. Never the values.

mod document;
mod findings;
mod walk;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use schemars::JsonSchema;
use serde::Serialize;

use crate::documents::{Gap, Problem, Reader};
use crate::pii::{Aliases, Kind};
use crate::{entities, parallel};
use document::Scanned;
pub use findings::{Finding, Findings};

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Stop reading a file after this many cells, and report it as a blind spot.
    pub max_cells: Option<u64>,
    /// A known-entities file, in place of the nearest one.
    pub entities: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub files_done: u64,
    pub files_found: u64,
    /// Cells, paragraphs and the like. It rises within a large file too.
    pub pieces: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{path} {problem}")]
    Path { path: String, problem: Problem },
    #[error(transparent)]
    Entities(#[from] entities::Error),
    #[error("the scan was cancelled")]
    Cancelled,
}

#[derive(Serialize)]
pub struct Survey {
    #[serde(flatten)]
    pub summary: Summary,
    pub findings: Findings,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Summary {
    /// False when there is any blind spot, so that no findings does not mean clean.
    pub complete: bool,
    pub files_found: u64,
    /// The files that were read wholly or in part.
    pub files_read: u64,
    pub findings_total: u64,
    pub counts_by_type: BTreeMap<&'static str, u64>,
    /// The blind spots counted by reason, and other limits of this result.
    pub notes: Vec<String>,
    /// Files, or parts of files, that were not read.
    pub blind_spots: Vec<BlindSpot>,
    /// Pages whose text could not be read. Their files are among the blind spots.
    pub low_coverage_pages: Vec<LowCoveragePage>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct BlindSpot {
    pub document: String,
    pub reason: Problem,
    pub detail: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LowCoveragePage {
    pub document: String,
    pub page: u32,
}

/// Reads every file in or under `paths`, in parallel. Results are in the order of the files' names.
pub fn scan_pii(
    paths: &[PathBuf],
    options: &Options,
    cancel: &AtomicBool,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Survey, Error> {
    let entries = walk::entries(paths, options.entities.as_deref(), cancel)?;
    let (files_done, pieces) = (AtomicU64::new(0), AtomicU64::new(0));
    let advance = |files: u64, count: u64| {
        progress(Progress {
            files_done: files_done.fetch_add(files, Relaxed) + files,
            files_found: entries.len() as u64,
            pieces: pieces.fetch_add(count, Relaxed) + count,
        });
    };
    let scan = |reader: &mut Reader, entry: &_| {
        (!cancel.load(Relaxed)).then(|| {
            let scanned =
                document::scan(entry, options.max_cells, reader, &|count| advance(0, count));
            advance(1, 1);
            scanned
        })
    };
    let scanned = parallel::map_with(&entries, || Reader::new(cancel), scan);
    if cancel.load(Relaxed) {
        return Err(Error::Cancelled);
    }
    let raw_names = entries.iter().map(|entry| entry.path.to_string_lossy());
    Ok(gather(raw_names.zip(scanned.into_iter().flatten())))
}

fn gather(files: impl Iterator<Item = (impl AsRef<str>, Scanned)>) -> Survey {
    let mut summary = Summary::default();
    let mut findings = Findings::default();
    let mut aliases = Aliases::default();
    let mut reasons = BTreeMap::<String, u64>::new();
    let mut with_pictures = 0;
    for (raw_name, scanned) in files {
        let document = aliases.distinct(raw_name.as_ref(), scanned.masked_name);
        summary.files_found += 1;
        summary.files_read += u64::from(scanned.was_read);
        let mut seen = Vec::new();
        // Nearly every letter has a logo, so pictures beside text get a note and no more.
        let (pictures, gaps): (Vec<Gap>, _) = scanned
            .gaps
            .into_iter()
            .partition(|gap| gap.problem == Problem::Pictures);
        with_pictures += u64::from(!pictures.is_empty());
        for gap in gaps {
            let document = document.clone();
            summary
                .low_coverage_pages
                .extend(gap.page.map(|page| LowCoveragePage {
                    document: document.clone(),
                    page,
                }));
            if !seen.contains(&gap.problem) {
                seen.push(gap.problem);
                let subject = if gap.page.is_some() {
                    "has a page that "
                } else {
                    ""
                };
                let detail = format!("{subject}{}", gap.problem);
                *reasons.entry(detail.clone()).or_default() += 1;
                summary.blind_spots.push(BlindSpot {
                    document,
                    reason: gap.problem,
                    detail,
                });
            }
        }
        for (kind, count) in scanned.findings.counts() {
            *summary.counts_by_type.entry(Kind::name(kind)).or_default() += count;
        }
        findings.push(document, scanned.sheets, scanned.findings);
    }
    summary.complete = summary.blind_spots.is_empty();
    summary.findings_total = findings.len() as u64;
    let note = |(detail, count)| match count {
        1 => format!("Blind spot: 1 file {detail}."),
        _ => format!("Blind spots: each of {count} files {detail}."),
    };
    summary.notes = reasons.into_iter().map(note).collect();
    if with_pictures > 0 {
        summary.notes.push(format!(
            "Text in pictures is not read. Files with pictures: {with_pictures}."
        ));
    }
    Survey { summary, findings }
}
