//! `phisweep scan`.

mod args;

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anstream::ColorChoice;
use anyhow::{Context, Result, bail, ensure};

pub use args::Args;
use args::Format;

use super::output::{Interruptible, OutputFile};
use super::progress::Progress;
use super::{Status, interrupt, streams};
use crate::baseline::{Baseline, Entry};
use crate::config::resolve;
use crate::engine::{self, Finding, Mode};
use crate::report::{
    self, Filter, FindingStore, Snippet, Sweep, Totals, count, html, json, sarif, text,
};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub fn run(args: Args) -> Result<Status> {
    let options = args.options();
    let mode = options.mode;
    let baseline = args.baseline.as_deref();
    let read_snippet = |language| Snippet::new(streams::read_text(None)?, language);
    let sweep = Sweep {
        options,
        snippet: args.stdin.as_deref().map(read_snippet).transpose()?,
        filter: Filter::new(mode, args.min_severity(), args.rules.clone(), &args.include)?,
        baseline: baseline
            .map(|path| Baseline::read(path, mode))
            .transpose()?,
    };
    let cancel = interrupt::flag()?;
    let output = args
        .output
        .as_deref()
        .filter(|path| *path != Path::new("-"));
    let baseline = baseline.or(args.write_baseline.as_deref());
    ensure!(
        output.is_none() || output.map(resolve) != baseline.map(resolve),
        "the report would replace the baseline; give --output another file"
    );
    let output = output.map(OutputFile::prepare).transpose()?;
    let new_baseline = args.write_baseline.as_deref();
    let mut new_baseline = new_baseline
        .map(|path| NewBaseline::prepare(path, mode))
        .transpose()?;

    let format = args.format();
    let streaming = format == Format::Jsonl && output.is_none();
    let show_bar = io::stderr().is_terminal() && !(streaming && io::stdout().is_terminal());
    let mut findings = FindingStore::default();
    let mut kept = Ok(());
    let totals = scan(&sweep, &cancel, show_bar, |finding| {
        if let Some(new_baseline) = &mut new_baseline {
            new_baseline.found.push(Entry::from(&finding));
        }
        kept = match streaming {
            true => json::write_finding_line(&mut io::stdout(), &finding),
            false => findings.push(&finding),
        };
        match kept {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    })?;
    ensure!(!cancel.load(Ordering::Relaxed), "interrupted");
    let fails = args.fail_on.is_reached_by(totals.scan.findings);
    match kept {
        // The reader has all that it wants, but a scan that was cut short is never clean.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            return Ok(if fails {
                Status::Findings
            } else {
                Status::Error
            });
        }
        kept if streaming => kept.context("cannot write to standard output")?,
        kept => kept.context("cannot keep the findings in the temporary folder (TMPDIR)")?,
    }

    deliver(format, output.as_ref(), &totals, &mut findings, &cancel)?;
    if let Some(gap) = report::gap(&totals.scan) {
        let unwritten = new_baseline.map_or("", |_| ", so the baseline was not written");
        bail!("the scan is incomplete{unwritten}: {gap}");
    }
    if let Some(new_baseline) = new_baseline {
        new_baseline.write(&totals.scan.swept)?;
    } else if fails {
        return Ok(Status::Findings);
    }
    Ok(Status::Clean)
}

/// Runs the sweep, with a thread beside it that draws the progress bar.
fn scan(
    sweep: &Sweep,
    cancel: &AtomicBool,
    show_bar: bool,
    mut keep: impl FnMut(Finding) -> ControlFlow<()>,
) -> Result<Totals> {
    let (progress, found) = (&engine::Progress::default(), &AtomicU64::new(0));
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        if show_bar {
            scope.spawn(move || {
                let bar = Progress::new("files");
                while ended.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    let found = count(found.load(Ordering::Relaxed), "finding");
                    bar.show(progress.files(), None, found);
                }
            });
        }
        sweep.run(progress, cancel, |finding| {
            found.fetch_add(1, Ordering::Relaxed);
            keep(finding)
        })
    })
}

/// Writes the report, and the summary to standard error unless the reader has just seen it.
fn deliver(
    format: Format,
    output: Option<&OutputFile>,
    totals: &Totals,
    findings: &mut FindingStore,
    cancel: &AtomicBool,
) -> Result<()> {
    let colour = output.is_none() && anstream::stdout().current_choice() == ColorChoice::AlwaysAnsi;
    let mut cut = None;
    let render = |out: &mut dyn Write| {
        let out = &mut Interruptible { out, cancel };
        match format {
            Format::Text => text::write(out, totals, findings, colour),
            Format::Json => json::write(out, totals, findings),
            Format::Jsonl => json::write_lines(out, totals, findings),
            Format::Html => html::write(out, totals, findings),
            Format::Sarif => sarif::write(out, totals, findings).map(|notice| cut = notice),
        }
    };
    match output {
        Some(file) => file.write(render)?,
        None => streams::print(render)?,
    }
    let watched = format != Format::Text && io::stderr().is_terminal();
    if output.is_some() || watched {
        let _ = text::write_summary(&mut anstream::stderr(), totals, true);
    }
    if let Some(cut) = cut {
        streams::warn(cut);
    }
    Ok(())
}

/// The baseline that `--write-baseline` is gathering.
struct NewBaseline {
    file: OutputFile,
    /// What the file holds now. Its entries outside the scanned paths stay.
    baseline: Baseline,
    found: Vec<Entry>,
}

impl NewBaseline {
    fn prepare(path: &Path, mode: Mode) -> Result<Self> {
        let file = OutputFile::prepare(path)?;
        let has_content = path
            .metadata()
            .is_ok_and(|file| file.is_file() && file.len() > 0);
        let baseline = match has_content {
            true => Baseline::read(path, mode).context("remove the file to start afresh")?,
            false => Baseline::empty(mode),
        };
        Ok(Self {
            file,
            baseline,
            found: Vec::new(),
        })
    }

    fn write(mut self, swept: &[String]) -> Result<()> {
        self.baseline.update(swept, self.found);
        self.file.write(|out| self.baseline.write(out))?;
        let accepted = count(self.baseline.entries().len() as u64, "finding");
        let _ = writeln!(io::stderr(), "The baseline now accepts {accepted}.");
        Ok(())
    }
}
