//! One self-contained page for a privacy officer. Its script draws everything from embedded JSON.

use std::collections::HashMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::owners::Owners;
use super::wording::{findings_left_out, gap, paths_skipped};
use super::{FindingStore, Order, Totals};
use crate::engine::Finding;
use crate::pii::mask_source_path;
use crate::rules::{DataKind, Severity, SinkKind, catalog};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// A finding as `page.js` reads it: file, line, the index of its kind, data, sink, issue, snippet,
/// and the line and note of each step. Each text is an index into the page's texts.
type Row = (
    usize,
    u64,
    usize,
    usize,
    usize,
    usize,
    usize,
    Vec<(u64, usize)>,
);

/// What many findings share.
#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
struct Kind {
    severity: Severity,
    rule: String,
    data_kind: DataKind,
    sink_kind: SinkKind,
    destination: String,
    owners: Vec<String>,
}

pub fn write(out: &mut dyn Write, totals: &Totals, findings: &mut FindingStore) -> io::Result<()> {
    let (head, body) = PAGE
        .split_once("<!-- style -->")
        .expect("the page has the mark");
    let (body, end) = body
        .split_once("<!-- data and script -->")
        .expect("the page has the mark");
    write!(out, "{head}<style>\n{STYLE}</style>{body}")?;
    write!(
        out,
        r#"<script type="application/json" id="report">{{"rows":["#
    )?;

    let owners = Owners::of_project(&totals.scan.root);
    let (mut texts, mut kinds) = (Table::default(), Table::default());
    for (index, finding) in findings.sorted(Order::Severity).enumerate() {
        if index > 0 {
            out.write_all(b",")?;
        }
        embed(out, &row(finding?, &owners, &mut texts, &mut kinds))?;
    }
    out.write_all(br#"],"texts":"#)?;
    embed(out, &texts.into_items())?;
    out.write_all(br#","kinds":"#)?;
    embed(out, &kinds.into_items())?;
    out.write_all(br#","scan":"#)?;
    embed(out, &about(totals))?;
    write!(
        out,
        "}}</script>\n<script type=\"module\">\n{SCRIPT}</script>{end}"
    )
}

fn row(
    finding: Finding,
    owners: &Owners,
    texts: &mut Table<String>,
    kinds: &mut Table<Kind>,
) -> Row {
    let kind = kinds.index(Kind {
        severity: finding.severity,
        rule: finding.rule,
        data_kind: finding.data_kind,
        sink_kind: finding.sink_kind,
        destination: finding.destination,
        owners: owners.of(&finding.project_path).to_vec(),
    });
    let steps = finding.flow.into_iter();
    let steps = steps
        .map(|step| (step.line, texts.index(step.note)))
        .collect();
    (
        texts.index(finding.project_path),
        finding.line,
        kind,
        texts.index(finding.data),
        texts.index(finding.sink),
        texts.index(finding.issue),
        texts.index(finding.snippet),
        steps,
    )
}

fn about(totals: &Totals) -> Value {
    let scan = &totals.scan;
    let rules = catalog().iter().map(|rule| {
        json!({"id": rule.id, "title": rule.title, "reason": rule.reason, "alternative": rule.alternative})
    });
    let stale = totals
        .baseline
        .as_ref()
        .map_or(0, |baseline| baseline.stale);
    json!({
        "project": mask_source_path(&scan.root.file_name().unwrap_or_default().to_string_lossy()),
        "time": jiff::Timestamp::now().as_millisecond(),
        "version": env!("CARGO_PKG_VERSION"),
        "mode": scan.mode,
        "files": scan.files_scanned,
        "swept": Vec::from_iter(scan.swept.iter().map(|path| mask_source_path(path))),
        "gap": gap(scan),
        "unreadable": scan.unreadable.values().sum::<u64>(),
        "errors": scan.errors,
        "skipped": paths_skipped(scan),
        "leftOut": findings_left_out(totals),
        "stale": stale,
        "notes": scan.notes,
        "rules": Value::from_iter(rules),
    })
}

/// Writes JSON that cannot end the script element around it.
fn embed(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    out.write_all(
        serde_json::to_string(value)?
            .replace('<', "\\u003c")
            .as_bytes(),
    )
}

/// Gives each distinct item an index, so that the page holds it once.
struct Table<T>(HashMap<T, usize>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Eq + std::hash::Hash> Table<T> {
    fn index(&mut self, item: T) -> usize {
        let next = self.0.len();
        *self.0.entry(item).or_insert(next)
    }

    fn into_items(self) -> Vec<T> {
        let mut items = Vec::from_iter(self.0);
        items.sort_unstable_by_key(|&(_, index)| index);
        items.into_iter().map(|(item, _)| item).collect()
    }
}
