//! Scans source code for personal data that reaches a sink.

mod cache;
mod examine;
mod finding;
pub mod flow;
mod git;
mod leak;
pub mod line;
mod load;
mod options;
mod panics;
mod plan;
mod pool;
mod scan;
mod summary;
mod sys;
mod walk;
mod worker;

pub use finding::{Finding, Step};
pub use leak::{Leak, LeakStep};
pub use options::{Mode, ScanOptions, Scope};
pub use scan::{scan, scan_source};
pub use summary::{Failure, Fault, Progress, SeverityCounts, Skip, Summary};
