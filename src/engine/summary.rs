//! What a scan covered, and what it could not.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mode, panics};
use crate::rules::Severity;

/// How many of the paths that could not be scanned a summary names.
const MAX_NAMED_FAILURES: usize = 1000;

/// The totals of one scan.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// False when the scan was stopped, or any path could not be scanned.
    pub complete: bool,
    /// The scan was stopped before its end.
    pub cancelled: bool,
    pub mode: Mode,
    /// Source files judged, those that the cache answered included.
    pub files_scanned: u64,
    /// Unchanged files that the cache answered.
    pub files_cached: u64,
    pub bytes_scanned: u64,
    pub findings: SeverityCounts,
    /// Findings under a `phisweep: ignore` comment, or of a rule that the configuration turns off.
    pub suppressed: u64,
    /// Findings whose destination the configuration approves.
    pub approved: u64,
    /// Paths left out on purpose, by reason. A folder counts once.
    pub skipped: BTreeMap<Skip, u64>,
    /// Paths that should have been scanned and were not, by reason.
    pub unreadable: BTreeMap<Fault, u64>,
    /// The first thousand of those paths.
    pub errors: Vec<Failure>,
    /// What else the user should know, such as that no supported file was found.
    pub notes: Vec<String>,
    pub elapsed_ms: u64,
    /// The project root of the first path.
    #[serde(skip)]
    pub root: PathBuf,
    /// The given paths, relative to their project root; the root itself is the empty string.
    /// Empty when only changes were scanned.
    #[serde(skip)]
    pub swept: Vec<String>,
}

impl Summary {
    /// Adds one worker's counts.
    pub fn absorb(&mut self, other: Self) {
        self.files_scanned += other.files_scanned;
        self.files_cached += other.files_cached;
        self.bytes_scanned += other.bytes_scanned;
        self.findings.high += other.findings.high;
        self.findings.medium += other.findings.medium;
        self.findings.low += other.findings.low;
        self.suppressed += other.suppressed;
        self.approved += other.approved;
        for (reason, count) in other.skipped {
            *self.skipped.entry(reason).or_default() += count;
        }
        for (reason, count) in other.unreadable {
            *self.unreadable.entry(reason).or_default() += count;
        }
        self.errors.extend(other.errors);
        self.errors.sort();
        self.errors.truncate(MAX_NAMED_FAILURES);
    }

    /// Counts a path that is left out on purpose.
    pub fn skip(&mut self, reason: Skip) {
        *self.skipped.entry(reason).or_default() += 1;
    }

    /// Records a path that could not be scanned, which makes the scan incomplete.
    pub fn fail(&mut self, failure: Failure) {
        self.complete = false;
        *self.unreadable.entry(failure.reason).or_default() += 1;
        if self.errors.len() < MAX_NAMED_FAILURES {
            self.errors.push(failure);
        }
    }
}

/// Findings by severity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SeverityCounts {
    pub high: u64,
    pub medium: u64,
    pub low: u64,
}

impl SeverityCounts {
    pub fn add(&mut self, severity: Severity) {
        match severity {
            Severity::High => self.high += 1,
            Severity::Medium => self.medium += 1,
            Severity::Low => self.low += 1,
        }
    }

    pub fn total(self) -> u64 {
        self.high + self.medium + self.low
    }
}

/// Why a path is left out on purpose.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    Unsupported,
    Hidden,
    Ignored,
    Excluded,
    Dependencies,
    BuildOutput,
    Symlink,
    Special,
    Submodule,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unsupported => "not in a supported language",
            Self::Hidden => "hidden",
            Self::Ignored => "matched by an ignore file",
            Self::Excluded => "excluded by phisweep.toml",
            Self::Dependencies => "node_modules",
            Self::BuildOutput => "build output",
            Self::Symlink => "symbolic link",
            Self::Special => "not a regular file",
            Self::Submodule => "another repository",
        })
    }
}

/// Why a path could not be scanned.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    NotFound,
    PermissionDenied,
    TooLarge,
    ChangedWhileRead,
    BadConfiguration,
    Io,
    Internal,
}

/// A path that should have been scanned and was not.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub path: String,
    pub reason: Fault,
    /// Never holds file content.
    pub message: String,
}

impl Failure {
    pub(super) fn from_io(path: String, error: &io::Error) -> Self {
        let reason = match error.kind() {
            ErrorKind::NotFound => Fault::NotFound,
            ErrorKind::PermissionDenied => Fault::PermissionDenied,
            ErrorKind::FileTooLarge => Fault::TooLarge,
            ErrorKind::UnexpectedEof => Fault::ChangedWhileRead,
            _ if panics::is_panic(error) => Fault::Internal,
            _ => Fault::Io,
        };
        let message = error.to_string();
        Self {
            path,
            reason,
            message,
        }
    }
}

/// Counters that another thread can read while a scan runs.
#[derive(Debug, Default)]
pub struct Progress {
    files: AtomicU64,
    bytes: AtomicU64,
}

impl Progress {
    pub fn files(&self) -> u64 {
        self.files.load(Ordering::Relaxed)
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Ordering::Relaxed)
    }

    pub fn advance(&self, files: u64, bytes: u64) {
        self.files.fetch_add(files, Ordering::Relaxed);
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
    }
}
