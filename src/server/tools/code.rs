//! `scan_code` and `scan_snippet`.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;

use super::code_scan::{CodeScan, Page};
use crate::baseline::Baseline;
use crate::engine::{Mode, ScanOptions, Scope};
use crate::report::{Filter, Snippet, Sweep};
use crate::rules::Severity;
use crate::server::call::Call;
use crate::server::jobs::Lane;
use crate::server::paging::Cursor;
use crate::server::tool::Tool;

/// Scan a source file or folder for health or personal data that reaches a model call, a log,
/// analytics or an error reporter. Use it after changing code that handles patients or users.
/// Values in the results are masked. The summary counts all findings; a page holds about 20 KB of
/// them, the most severe first. While `next_cursor` is present, pass it as `cursor` for more. The
/// code is clean only if `summary.complete` is true, `summary.files_scanned` is above 0 and every
/// count in `summary.findings` is 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = ["path"]))]
pub struct ScanCode {
    /// A file or folder.
    path: Option<String>,
    #[serde(default)]
    mode: Mode,
    /// The most findings on one page.
    limit: Option<NonZeroUsize>,
    /// The `next_cursor` of an earlier result. That scan's other arguments stay in force.
    cursor: Option<String>,
    /// Report only this severity and above.
    #[serde(alias = "severity")]
    min_severity: Option<Severity>,
    /// Report only the rules with these ids.
    #[serde(default)]
    rules: Vec<String>,
    /// Report only files that match one of these globs, from the project root, such as `src/api/**`.
    #[serde(default)]
    include: Vec<String>,
    /// A git ref, such as `HEAD` or `origin/main`. Report only what is new against it.
    since: Option<String>,
    /// Scan what git's index holds for each staged file.
    #[serde(default)]
    staged: bool,
    /// The path of a baseline file, whose findings are left out.
    baseline: Option<String>,
    /// Scan what .gitignore excludes too.
    #[serde(default)]
    no_ignore: bool,
    /// Neither read nor write the cache.
    #[serde(default)]
    no_cache: bool,
}

impl Tool for ScanCode {
    const NAME: &str = "scan_code";
    const TITLE: &str = "Scan code for leaks";
    type Output = Page;

    async fn call(self, call: Call) -> Result<CallToolResult> {
        if let Some(cursor) = Cursor::parse(self.cursor)? {
            let scan = call.state.kept.get::<CodeScan>(cursor)?;
            return scan.answer(&call, cursor, self.limit).await;
        }
        let roots = &call.state.roots;
        let path = roots.admit("path", self.path.context("missing field `path`")?)?;
        let baseline = roots.admit_optional("baseline", self.baseline)?;
        let scope = match (self.since, self.staged) {
            (Some(_), true) => anyhow::bail!("give `since` or `staged`, not both"),
            (Some(reference), false) => Scope::Since(reference),
            (None, true) => Scope::Staged,
            (None, false) => Scope::All,
        };
        let options = ScanOptions {
            paths: vec![path],
            mode: self.mode,
            scope,
            no_ignore: self.no_ignore,
            no_cache: self.no_cache,
            ..ScanOptions::default()
        };
        let scan = CodeScan::start(&call, Lane::Scan, self.mode, move || {
            Ok(Sweep {
                options,
                snippet: None,
                filter: Filter::new(self.mode, self.min_severity, self.rules, &self.include)?,
                baseline: baseline
                    .map(|path| Baseline::read(&path, self.mode))
                    .transpose()?,
            })
        });
        scan.answer(&call, Cursor::start(), self.limit).await
    }
}

/// Check code before you write it, for health or personal data that reaches a model call, a log,
/// analytics or an error reporter. Include its imports, which help to recognise SDK clients. The
/// result is that of scan_code, which also takes its `next_cursor`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScanSnippet {
    code: String,
    /// A name such as `typescript` or `python`, or a file extension such as `tsx`.
    language: String,
    #[serde(default)]
    mode: Mode,
}

impl Tool for ScanSnippet {
    const NAME: &str = "scan_snippet";
    const TITLE: &str = "Check a piece of code for leaks";
    type Output = Page;

    async fn call(self, call: Call) -> Result<CallToolResult> {
        let mut sweep = Sweep::default();
        sweep.options.mode = self.mode;
        sweep.snippet = Some(Snippet::new(self.code, &self.language)?);
        let scan = CodeScan::start(&call, Lane::Quick, self.mode, || Ok(sweep));
        scan.answer(&call, Cursor::start(), None).await
    }
}
