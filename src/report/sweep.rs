//! A scan seen through a baseline and a filter: what the command line and the server both run.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::Filter;
use crate::baseline::{Baseline, Entry};
use crate::engine::{self, Finding, Progress, ScanOptions, SeverityCounts, Summary};
use crate::lexer::Language;
use crate::pii::mask_source_path;

/// A scan's summary, whose counts by severity cover the reported findings only.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Totals {
    #[serde(flatten)]
    pub scan: Summary,
    /// Findings that a filter left out.
    pub filtered: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineTotals>,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct BaselineTotals {
    /// Findings left out because the baseline accepts them.
    pub accepted: u64,
    /// Entries under the scanned paths that match nothing any more.
    pub stale: u64,
    pub stale_entries: Vec<Entry>,
}

/// Code that is not on disk.
pub struct Snippet {
    code: String,
    language: Language,
}

impl Snippet {
    /// `language` is a name or a file extension.
    pub fn new(code: String, language: &str) -> Result<Self> {
        let language = language.trim().trim_start_matches('.');
        let language = Language::from_name(language).with_context(|| {
            let known: Vec<_> = Language::all().map(Language::name).collect();
            format!(
                "the language must be a file extension or one of {}",
                known.join(", ")
            )
        })?;
        Ok(Self { code, language })
    }
}

#[derive(Default)]
pub struct Sweep {
    pub options: ScanOptions,
    /// Scanned in place of the paths, under the current folder's configuration.
    pub snippet: Option<Snippet>,
    pub filter: Filter,
    pub baseline: Option<Baseline>,
}

impl Sweep {
    /// Scans, and passes each finding that the baseline and the filter let through to `report`.
    pub fn run(
        &self,
        progress: &Progress,
        cancel: &AtomicBool,
        mut report: impl FnMut(Finding) -> ControlFlow<()>,
    ) -> Result<Totals> {
        let entries = self.baseline.iter().flat_map(Baseline::entries);
        let mut met: HashMap<&str, bool> = entries.map(|e| (&*e.fingerprint, false)).collect();
        let (mut accepted, mut filtered) = (0, 0);
        let mut reported = SeverityCounts::default();
        let mut scan = self.scan(progress, cancel, |finding| {
            if let Some(met) = met.get_mut(&*finding.fingerprint) {
                *met = true;
                accepted += 1;
            } else if self.filter.admits(&finding) {
                reported.add(finding.severity);
                return report(finding);
            } else {
                filtered += 1;
            }
            ControlFlow::Continue(())
        })?;
        scan.findings = reported;
        for failure in &mut scan.errors {
            failure.path = mask_source_path(&failure.path).into();
            failure.message = mask_source_path(&failure.message).into();
        }

        let baseline = self.baseline.as_ref().map(|baseline| {
            // After an incomplete scan, an entry that was not met may only have been missed.
            let swept = if scan.complete { &scan.swept[..] } else { &[] };
            let expected = baseline.entries_under(swept);
            let stale_entries: Vec<_> = expected
                .filter(|e| !met[&*e.fingerprint])
                .cloned()
                .collect();
            BaselineTotals {
                accepted,
                stale: stale_entries.len() as u64,
                stale_entries,
            }
        });
        Ok(Totals {
            scan,
            filtered,
            baseline,
        })
    }

    fn scan(
        &self,
        progress: &Progress,
        cancel: &AtomicBool,
        report: impl FnMut(Finding) -> ControlFlow<()>,
    ) -> Result<Summary> {
        let Some(Snippet { code, language }) = &self.snippet else {
            return engine::scan(&self.options, progress, cancel, report);
        };
        let folder = Some(Path::new("."));
        let (findings, mut summary) =
            engine::scan_source(code, *language, self.options.mode, folder)?;
        if findings.into_iter().try_for_each(report).is_break() {
            (summary.complete, summary.cancelled) = (false, true);
        }
        Ok(summary)
    }
}
