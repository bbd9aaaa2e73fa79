//! What a caller asks of a scan.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a sensitive name is paired with a sink.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Follow values into sink calls.
    #[default]
    Flow,
    /// Report each line that holds both a sensitive word and a sink.
    Line,
}

/// Which content below the given paths is scanned.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Scope {
    /// The files on disk.
    #[default]
    All,
    /// What git's index holds for each staged file.
    Staged,
    /// The files on disk, less the findings that the merge base with this git ref already had.
    Since(String),
}

/// What to scan, and how. The default is a cached sweep of the current folder.
#[derive(Debug, Clone, Default)]
pub struct ScanOptions {
    /// Files or folders; none means the current folder.
    pub paths: Vec<PathBuf>,
    pub mode: Mode,
    pub scope: Scope,
    /// By default one a core, and more while the disk keeps them waiting.
    pub threads: Option<NonZeroUsize>,
    /// Neither read nor write the cache.
    pub no_cache: bool,
    /// Scan what ignore files exclude too.
    pub no_ignore: bool,
}
