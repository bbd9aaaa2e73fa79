//! The report that a person reads in a terminal or a CI log.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use indicatif::HumanCount;
use unicode_width::UnicodeWidthStr;

use super::wording::{count, findings_left_out, name_of, paths_skipped, rule_info};
use super::{FindingStore, Order, Totals, terminal_safe};
use crate::engine::Finding;
use crate::rules::Severity;

/// How many stale baseline entries the summary names.
const MAX_STALE_NAMED: usize = 20;

/// Styles, or none where colour is not wanted.
#[derive(Clone, Copy)]
struct Paint(bool);

impl Paint {
    fn bold(self, shade: impl Into<Option<AnsiColor>>) -> Style {
        let style = Style::new().bold().fg_color(shade.into().map(Into::into));
        if self.0 { style } else { Style::new() }
    }
}

/// Writes each finding, then the summary. A rule's advice comes with its first finding only.
pub fn write(
    out: &mut dyn Write,
    totals: &Totals,
    findings: &mut FindingStore,
    colour: bool,
) -> io::Result<()> {
    let mut explained = HashSet::new();
    let mut block = Vec::new();
    for finding in findings.sorted(Order::Place) {
        let finding = finding?;
        let rule = rule_info(&finding.rule).filter(|rule| explained.insert(&rule.id));
        let advice = rule.map(|rule| &*rule.alternative);
        block.clear();
        write_finding(&mut block, &finding, advice, Paint(colour))?;
        out.write_all(&block)?;
    }
    write_summary(out, totals, colour)
}

/// Lays a finding out as rustc does. Diagnostic libraries take the column from the code that they
/// show, which here is trimmed and masked.
fn write_finding(
    out: &mut Vec<u8>,
    finding: &Finding,
    advice: Option<&str>,
    paint: Paint,
) -> io::Result<()> {
    let tone = paint.bold(match finding.severity {
        Severity::High => AnsiColor::Red,
        Severity::Medium => AnsiColor::Yellow,
        Severity::Low => AnsiColor::Cyan,
    });
    let (bold, frame) = (paint.bold(None), paint.bold(AnsiColor::Blue));
    let Finding {
        rule, line, column, ..
    } = finding;
    let margin = " ".repeat(line.to_string().len());
    let (severity, issue) = (name_of(finding.severity), terminal_safe(&finding.issue));
    let file = terminal_safe(&finding.file);
    writeln!(
        out,
        "{tone}{severity}[{rule}]{tone:#}{bold}: {issue}{bold:#}"
    )?;
    writeln!(out, "{margin}{frame}-->{frame:#} {file}:{line}:{column}")?;

    if !finding.snippet.is_empty() {
        let code = terminal_safe(&finding.snippet).replace('\t', " ");
        let sink = find_name(&code, &finding.sink, 0).unwrap_or(0..code.len());
        let data = carriers(finding).find_map(|name| find_name(&code, name, sink.end));
        let data = data.unwrap_or(sink.end..sink.end);
        let under = |part: Range<usize>, mark: &str| mark.repeat(code[part].width());
        let sink_marks = under(0..sink.start, " ") + &under(sink.clone(), "^");
        let data_marks = under(sink.end..data.start, " ") + &under(data, "-");
        writeln!(out, "{margin} {frame}|{frame:#}")?;
        writeln!(out, "{frame}{line} |{frame:#} {code}")?;
        writeln!(
            out,
            "{margin} {frame}|{frame:#} {tone}{sink_marks}{tone:#}{frame}{data_marks}{frame:#}"
        )?;
    }
    // A path that stays on the call's own line tells no more than the snippet does.
    if finding.flow.iter().any(|step| step.line != *line) {
        for step in &finding.flow {
            let (at, note) = (step.line, terminal_safe(&step.note));
            writeln!(
                out,
                "{margin} {frame}={frame:#} {bold}line {at}{bold:#}: {note}"
            )?;
        }
    }
    if let Some(advice) = advice {
        writeln!(
            out,
            "{margin} {frame}={frame:#} {bold}help{bold:#}: {advice}"
        )?;
    }
    writeln!(out)
}

/// The names that hold the value: its own, then those that its steps quote, the latest first.
fn carriers(finding: &Finding) -> impl Iterator<Item = &str> {
    let before_sink = finding.flow.iter().rev().skip(1);
    let quoted = before_sink.filter_map(|step| step.note.split('`').nth(1));
    std::iter::once(&*finding.data).chain(quoted)
}

/// Where a name stands whole in the code, at or after `start`.
fn find_name(code: &str, name: &str, start: usize) -> Option<Range<usize>> {
    let in_word = |character: char| character.is_alphanumeric();
    let places = code[start..].match_indices(name);
    let mut places = places.map(|(at, _)| start + at..start + at + name.len());
    places.find(|at| {
        !at.is_empty()
            && !code[..at.start].ends_with(in_word)
            && !code[at.end..].starts_with(in_word)
    })
}

/// Writes what was found, what was left out, and whether the scan is complete.
pub fn write_summary(out: &mut dyn Write, totals: &Totals, colour: bool) -> io::Result<()> {
    let scan = &totals.scan;
    let bold = |shade: AnsiColor| Paint(colour).bold(shade);

    let found = scan.findings;
    let (style, verdict) = match (found.total(), scan.complete) {
        (0, true) if scan.files_scanned == 0 => (bold(AnsiColor::Yellow), "No findings".to_owned()),
        (0, true) => (bold(AnsiColor::Green), "No findings".to_owned()),
        (0, false) => (
            bold(AnsiColor::Red),
            "Incomplete scan: nothing reported".to_owned(),
        ),
        (total, complete) => {
            let prefix = if complete { "" } else { "Incomplete scan: " };
            let levels = [
                ("high", found.high),
                ("medium", found.medium),
                ("low", found.low),
            ];
            let levels = tally(levels.into_iter().filter(|&(_, number)| number > 0));
            let verdict = format!("{prefix}{} ({levels})", count(total, "finding"));
            (bold(AnsiColor::Red), verdict)
        }
    };
    let files = count(scan.files_scanned, "file");
    let cached = match scan.files_cached {
        0 => String::new(),
        cached => format!(" ({} unchanged)", HumanCount(cached)),
    };
    let seconds = scan.elapsed_ms as f64 / 1000.0;
    writeln!(
        out,
        "{style}{verdict}{style:#} in {files}{cached}, {seconds:.2} s"
    )?;

    let lists = [
        ("Findings not shown", findings_left_out(totals)),
        ("Paths skipped", paths_skipped(scan)),
    ];
    for (heading, list) in lists {
        if !list.is_empty() {
            writeln!(out, "{heading}: {}", tally(list))?;
        }
    }
    if let Some(baseline) = totals.baseline.as_ref().filter(|b| b.stale > 0) {
        writeln!(
            out,
            "Stale baseline entries, which --write-baseline removes:"
        )?;
        let entries = baseline.stale_entries.iter().take(MAX_STALE_NAMED);
        let entries = entries.map(|e| format!("{}: {} to {} [{}]", e.file, e.data, e.sink, e.rule));
        write_list(out, entries, baseline.stale)?;
    }
    if !scan.errors.is_empty() {
        let style = bold(AnsiColor::Red);
        writeln!(out, "{style}Could not be scanned:{style:#}")?;
        let errors = scan
            .errors
            .iter()
            .map(|e| format!("{}: {}", e.path, e.message));
        write_list(out, errors, scan.unreadable.values().sum())?;
    }
    for note in &scan.notes {
        writeln!(out, "Note: {}", terminal_safe(note))?;
    }
    Ok(())
}

/// "3 high, 1 low".
fn tally(counts: impl IntoIterator<Item = (impl AsRef<str>, u64)>) -> String {
    let parts = counts.into_iter();
    let parts = parts.map(|(label, number)| format!("{} {}", HumanCount(number), label.as_ref()));
    parts.collect::<Vec<_>>().join(", ")
}

/// Writes the first items of a list that has `total`.
fn write_list(
    out: &mut dyn Write,
    items: impl ExactSizeIterator<Item = String>,
    total: u64,
) -> io::Result<()> {
    let unnamed = total.saturating_sub(items.len() as u64);
    for item in items {
        writeln!(out, "  {}", terminal_safe(&item))?;
    }
    if unnamed > 0 {
        writeln!(out, "  and {} more", HumanCount(unnamed))?;
    }
    Ok(())
}
