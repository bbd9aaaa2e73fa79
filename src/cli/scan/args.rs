//! The options of `phisweep scan`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::engine::{Mode, ScanOptions, Scope, SeverityCounts};
use crate::rules::Severity;

/// Find where source code sends health or personal data to a model, log, analytics or error reporter
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  phisweep scan                                  Sweep the current folder
  phisweep scan --staged                         Check what is about to be committed
  phisweep scan --since origin/main              Report what a branch adds
  phisweep scan --write-baseline baseline.json   Accept today's findings...
  phisweep scan --baseline baseline.json         ...and fail only on new ones
  phisweep scan --output report.html             Write a page for a privacy officer

A comment `phisweep: ignore REASON`, on a call or the line above it, suppresses its finding.

Exit codes: 0 complete and nothing at or above --fail-on, 1 findings,
2 an error or an incomplete scan.")]
pub struct Args {
    /// Files or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Follow values into sink calls (flow), or flag lines with a sensitive word and a sink (line)
    #[arg(long, value_enum, default_value_t = ModeArg::Flow)]
    mode: ModeArg,
    /// Scan what git's index holds for each staged file
    #[arg(long, conflicts_with = "since")]
    staged: bool,
    /// Report only what is new against the merge base with a git ref
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// Scan standard input, as code in this language or with this file extension
    #[arg(long, value_name = "LANGUAGE")]
    #[arg(conflicts_with_all = ["paths", "staged", "since", "baseline", "write_baseline"])]
    pub stdin: Option<String>,
    /// Scan what .gitignore and .ignore files exclude too
    #[arg(long)]
    no_ignore: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// Worker threads [default: one a core, more on a cold disk]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// The report's format [default: by the extension of --output, else text]
    #[arg(long, short, value_enum, help_heading = "Report")]
    format: Option<Format>,
    /// Write the report to a file, whole or not at all
    #[arg(long, short, value_name = "FILE", help_heading = "Report")]
    pub output: Option<PathBuf>,
    /// The least severity that gives exit code 1
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t = FailOn::Medium, help_heading = "Report")]
    pub fail_on: FailOn,

    /// Leave out the findings that a baseline accepts
    #[arg(long, value_name = "FILE", help_heading = "Baseline")]
    pub baseline: Option<PathBuf>,
    /// Accept all current findings under the scanned paths into a baseline
    #[arg(long, value_name = "FILE", help_heading = "Baseline")]
    #[arg(conflicts_with_all = ["baseline", "staged", "since", "min_severity", "rules", "include"])]
    pub write_baseline: Option<PathBuf>,

    /// Report only this severity and above
    #[arg(long, value_enum, value_name = "LEVEL", help_heading = "Filters")]
    min_severity: Option<Level>,
    /// Report only this rule (repeatable; `phisweep rules` lists them)
    #[arg(long = "rule", value_name = "ID", help_heading = "Filters")]
    pub rules: Vec<String>,
    /// Report only paths that match, from the project root (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = "Filters")]
    pub include: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeArg {
    Flow,
    Line,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Jsonl,
    Sarif,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    High,
    Medium,
    Low,
    Never,
}

impl FailOn {
    pub fn is_reached_by(self, found: SeverityCounts) -> bool {
        match self {
            Self::High => found.high > 0,
            Self::Medium => found.high + found.medium > 0,
            Self::Low => found.total() > 0,
            Self::Never => false,
        }
    }
}

impl Args {
    pub fn format(&self) -> Format {
        let by_extension = || {
            let extension = self.output.as_ref()?.extension()?.to_str()?;
            Format::from_str(extension, true).ok()
        };
        self.format.or_else(by_extension).unwrap_or(Format::Text)
    }

    pub fn min_severity(&self) -> Option<Severity> {
        self.min_severity.map(|level| match level {
            Level::High => Severity::High,
            Level::Medium => Severity::Medium,
            Level::Low => Severity::Low,
        })
    }

    pub fn options(&self) -> ScanOptions {
        ScanOptions {
            paths: self.paths.clone(),
            mode: match self.mode {
                ModeArg::Flow => Mode::Flow,
                ModeArg::Line => Mode::Line,
            },
            scope: match &self.since {
                Some(reference) => Scope::Since(reference.clone()),
                None if self.staged => Scope::Staged,
                None => Scope::All,
            },
            threads: self.threads,
            no_cache: self.no_cache,
            no_ignore: self.no_ignore,
        }
    }
}
