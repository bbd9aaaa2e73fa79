//! A code scan that runs in the background, and its pages.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Result, anyhow, bail, ensure};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Serialize;

use crate::engine::{Finding, Mode, Progress, SeverityCounts, Summary};
use crate::report::{self, FindingStore, Order, Sweep, Totals, count};
use crate::server::call::{Call, NO_RESULT, Tick};
use crate::server::jobs::{Job, Lane, lock};
use crate::server::paging::{Cursor, EXPIRED, Room, shorten};
use crate::server::tool::answer_with_text;

/// A scan stops, incomplete, when it has found this many.
const MAX_FINDINGS: usize = 1_000_000;

/// What comes before the findings, so that a client that cuts a result keeps it.
#[derive(Serialize, JsonSchema)]
struct Head {
    summary: PageSummary,
    /// Present while more findings may follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct PageSummary {
    /// The outcome in words, and what to do next.
    status: String,
    /// The scan goes on behind the cursor, and the counts are those so far.
    running: bool,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Serialize, JsonSchema)]
pub struct Page {
    #[serde(flatten)]
    head: Head,
    findings: Vec<Finding>,
}

pub struct CodeScan {
    job: Job,
    shared: Arc<Shared>,
}

/// What the worker writes and the calls read.
struct Shared {
    mode: Mode,
    started: Instant,
    progress: Progress,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    store: FindingStore,
    counts: SeverityCounts,
    /// The findings before this index have been sent, and so keep their places.
    sent: usize,
    has_unsorted: bool,
    outcome: Option<Result<Totals>>,
}

impl CodeScan {
    pub fn start(
        call: &Call,
        lane: Lane,
        mode: Mode,
        prepare: impl FnOnce() -> Result<Sweep> + Send + 'static,
    ) -> Arc<Self> {
        let shared = Arc::new(Shared {
            mode,
            started: Instant::now(),
            progress: Progress::default(),
            found: Mutex::default(),
        });
        let worker = Arc::clone(&shared);
        let job = call.state.workers.start(lane, move |cancel| {
            let outcome = prepare().and_then(|sweep| worker.gather(&sweep, cancel));
            lock(&worker.found).outcome = Some(outcome);
        });
        Arc::new(Self { job, shared })
    }

    /// Answers with the page at the cursor, after waiting for the scan if there is none yet.
    pub async fn answer(
        self: Arc<Self>,
        call: &Call,
        cursor: Cursor,
        limit: Option<NonZeroUsize>,
    ) -> Result<CallToolResult> {
        if cursor.offset == 0 || cursor.offset == self.shared.found_so_far() {
            call.attend(&self.job, || self.shared.tick()).await?;
        }
        let scan = Arc::clone(&self);
        let page = call
            .run(Lane::Quick, move |_| scan.page(cursor, limit))
            .await?;
        call.state
            .kept
            .served(cursor, self, page.head.next_cursor.is_some());

        let summary = &page.head.summary;
        let scan = &summary.totals.scan;
        // An empty array must only ever mean complete and clean.
        let is_whole = scan.complete && cursor.offset == 0;
        let first = match page.findings.is_empty() && !is_whole {
            true => summary.status.clone(),
            false => serde_json::to_string(&page.findings)?,
        };
        let texts = [first, serde_json::to_string(&page.head)?];
        answer_with_text(&page, texts, !scan.complete && !summary.running)
    }

    fn page(&self, cursor: Cursor, limit: Option<NonZeroUsize>) -> Result<Page> {
        let has_ended = self.job.has_ended();
        let found = &mut *lock(&self.shared.found);
        ensure!(cursor.offset <= found.sent, EXPIRED);
        let (totals, running) = match &found.outcome {
            Some(Ok(totals)) => (totals.clone(), false),
            Some(Err(error)) => return Err(anyhow!("{error:#}")),
            None if has_ended => bail!(NO_RESULT),
            None => (self.shared.totals_so_far(found.counts), true),
        };

        if std::mem::take(&mut found.has_unsorted) {
            found.store.sort_from(found.sent, Order::Severity);
        }
        let limit = limit.map_or(usize::MAX, NonZeroUsize::get);
        let verdict = verdict(&totals, running);
        let mut room = Room::beside(&(&verdict, &totals));
        let findings: Vec<Finding> = (found.store.iter_from(cursor.offset).take(limit))
            .take_while(|finding| finding.as_ref().map_or(true, |finding| room.take(finding)))
            .collect::<Result<_, _>>()?;
        let next = cursor.after(findings.len());
        found.sent = found.sent.max(next.offset);

        let has_more = running || next.offset < found.store.len();
        let advice = match (has_more, cursor.offset) {
            (true, _) => " For more, call scan_code with next_cursor as `cursor`.",
            (false, 0) => "",
            (false, _) => " This is the last page.",
        };
        let head = Head {
            summary: PageSummary {
                status: verdict + advice,
                running,
                totals,
            },
            next_cursor: has_more.then(|| next.to_string()),
        };
        Ok(Page { head, findings })
    }
}

fn verdict(totals: &Totals, running: bool) -> String {
    let scan = &totals.scan;
    let findings = count(scan.findings.total(), "finding");
    let found = format!("{findings} in {}", count(scan.files_scanned, "file"));
    match report::gap(scan) {
        _ if running => format!("The scan is still running, with {found} so far."),
        Some(gap) => format!("The scan is incomplete, with {found}: {gap}."),
        None if scan.files_scanned == 0 => scan.notes.join(" "),
        None => format!("The scan is complete, with {found}."),
    }
}

impl Shared {
    fn gather(&self, sweep: &Sweep, cancel: &AtomicBool) -> Result<Totals> {
        let mut stopped_by = None;
        let mut totals = sweep.run(&self.progress, cancel, |finding| {
            stopped_by = lock(&self.found).push(&finding).err();
            match stopped_by {
                Some(_) => ControlFlow::Break(()),
                None => ControlFlow::Continue(()),
            }
        })?;
        if let Some(error) = stopped_by {
            totals.scan.complete = false;
            totals.scan.findings = lock(&self.found).counts;
            totals
                .scan
                .notes
                .push(format!("cannot keep more findings: {error}"));
        }
        shorten(&mut totals.scan.errors);
        if let Some(baseline) = &mut totals.baseline {
            shorten(&mut baseline.stale_entries);
        }
        Ok(totals)
    }

    fn found_so_far(&self) -> usize {
        lock(&self.found).store.len()
    }

    fn tick(&self) -> Tick {
        let files = self.progress.files();
        let findings = count(self.found_so_far() as u64, "finding");
        Tick {
            done: files,
            message: format!("{}, {findings}", count(files, "file")),
        }
    }

    fn totals_so_far(&self, findings: SeverityCounts) -> Totals {
        let scan = Summary {
            complete: false,
            mode: self.mode,
            files_scanned: self.progress.files(),
            bytes_scanned: self.progress.bytes(),
            findings,
            elapsed_ms: self.started.elapsed().as_millis() as u64,
            ..Summary::default()
        };
        Totals {
            scan,
            ..Totals::default()
        }
    }
}

impl Found {
    fn push(&mut self, finding: &Finding) -> Result<()> {
        ensure!(
            self.store.len() < MAX_FINDINGS,
            "the limit is a million; narrow the path or add a filter"
        );
        self.store.push(finding)?;
        self.counts.add(finding.severity);
        self.has_unsorted = true;
        Ok(())
    }
}
