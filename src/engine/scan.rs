//! The entry points: a scan of paths, and a scan of text in memory.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::{Context, ensure};

use super::cache::Cache;
use super::examine::{Examiner, Matcher, Outcome, Subject};
use super::load::{MAX_PIECE_BYTES, decode};
use super::pool::{self, Queue, Turns};
use super::walk::{IgnoreFiles, Targets, Walker};
use super::worker::{Shared, Worker, judge};
use super::{Finding, Mode, Progress, ScanOptions, Scope, Skip, Summary, panics, plan};
use crate::config::Project;
use crate::entities;
use crate::lexer::Language;
use crate::pii::Detector;
use crate::rules::CustomRules;

/// Fewer named files than this are quicker to read than a cache is to keep.
const MIN_CACHED_FILES: usize = 200;

/// Scans the paths, and passes each finding to `report` on the calling thread.
///
/// Files come in no fixed order. Setting `cancel`, or breaking from `report`, stops the workers.
/// A path that cannot be scanned makes the summary incomplete. A mistake in a project's
/// configuration and a failure of git are errors.
pub fn scan(
    options: &ScanOptions,
    progress: &Progress,
    cancel: &AtomicBool,
    report: impl FnMut(Finding) -> ControlFlow<()>,
) -> anyhow::Result<Summary> {
    let started = Instant::now();
    let mut summary = Summary {
        mode: options.mode,
        ..Summary::default()
    };
    let ignore_files = IgnoreFiles::default();
    let Targets { list, named } = Targets::resolve(options, &ignore_files, &mut summary)?;
    let sweeps = named.count() >= MIN_CACHED_FILES || list.iter().any(|it| it.files.is_none());
    let cached = sweeps && !options.no_cache && options.scope == Scope::All;
    let cache = cached
        .then(|| Cache::open((options.mode, named.digest())))
        .flatten();

    let queue = Queue::new(plan::jobs(list, options, &mut summary)?, cancel);
    let shared = Shared {
        queue: &queue,
        walker: Walker {
            ignore_files: &ignore_files,
            named: &named,
        },
        cache: cache.as_ref(),
        progress,
        large_files: Turns::new(),
    };
    let work = |results: &_| Worker::run(&shared, results);
    pool::run(&queue, options.threads, work, &mut summary, report).context("cannot scan")?;

    summary.cancelled = queue.is_stopped();
    summary.complete = !summary.cancelled && summary.unreadable.is_empty();
    if let Some(cache) = cache.filter(|_| !summary.cancelled) {
        // A full disk or a read-only home costs the next sweep time, and nothing else.
        let _ = cache.save();
    }
    if summary.complete && summary.files_scanned == 0 {
        summary
            .notes
            .push(nothing_scanned(&options.scope, &summary));
    }
    summary.elapsed_ms = started.elapsed().as_millis() as u64;
    Ok(summary)
}

fn nothing_scanned(scope: &Scope, summary: &Summary) -> String {
    let what = match scope {
        Scope::All => "was found",
        Scope::Staged => "is staged",
        Scope::Since(_) => "has changed",
    };
    let place = match summary.skipped.contains_key(&Skip::Excluded) {
        true => " outside what phisweep.toml excludes",
        false => "",
    };
    format!("No supported source file {what}{place}, so nothing was scanned.")
}

/// Scans code that is not on disk, under the configuration of `folder` if one is given.
pub fn scan_source(
    code: &str,
    language: Language,
    mode: Mode,
    folder: Option<&Path>,
) -> anyhow::Result<(Vec<Finding>, Summary)> {
    let started = Instant::now();
    let limit = MAX_PIECE_BYTES >> 20;
    ensure!(
        code.len() <= MAX_PIECE_BYTES,
        "the code is over the limit of {limit} MiB"
    );
    let (mut rules, mut scope) = (CustomRules::default(), None);
    let mut detector = Detector::default();
    if let Some(folder) = folder {
        let project = Project::find(folder)?;
        scope = Some(project.scope(&dunce::canonicalize(folder)?)?);
        rules = project.rules().clone();
        detector = Detector::new(entities::load(None, folder)?);
    }
    let matcher = Matcher::compile(mode, &rules)?;
    let file = format!("snippet.{}", language.extensions()[0]);
    let subject = Subject {
        language,
        path: file.as_bytes(),
        named_path: file.as_bytes(),
        detector: &detector,
    };
    let outcome = panics::catch(|| {
        let (text, mut outcome) = (decode(code.as_bytes()), Outcome::default());
        Examiner::default().examine(&matcher, subject, (&text, 1), &mut outcome);
        Ok(outcome)
    })?;

    let mut summary = Summary {
        complete: true,
        mode,
        files_scanned: 1,
        bytes_scanned: code.len() as u64,
        ..Summary::default()
    };
    if code.trim().is_empty() {
        summary
            .notes
            .push("The code is empty, so nothing was scanned.".into());
    }
    let mut findings = judge(outcome, scope.as_ref(), &mut summary);
    for finding in &mut findings {
        for path in [
            &mut finding.file,
            &mut finding.project_path,
            &mut finding.raw_path,
        ] {
            path.clone_from(&file);
        }
        summary.findings.add(finding.severity);
    }
    summary.elapsed_ms = started.elapsed().as_millis() as u64;
    Ok((findings, summary))
}
