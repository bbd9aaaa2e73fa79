//! SARIF 2.1.0, within the limits of GitHub code scanning.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::wording::{count, name_of, rule_info};
use super::{FindingStore, Order, Totals};
use crate::engine::Finding;
use crate::rules::Severity;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const MAX_RESULTS: usize = 25_000;
/// GitHub takes 10 MB. The rest is room for the rules, and for what the encoder still holds.
const MAX_GZIPPED_BYTES: usize = 9_000_000;
const URI_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Writes the most severe findings that fit, and returns the notice of a cut if there was one.
pub fn write(
    out: &mut dyn Write,
    totals: &Totals,
    findings: &mut FindingStore,
) -> io::Result<Option<String>> {
    write_within(MAX_GZIPPED_BYTES, out, totals, findings)
}

fn write_within(
    max_gzipped_bytes: usize,
    out: &mut dyn Write,
    totals: &Totals,
    findings: &mut FindingStore,
) -> io::Result<Option<String>> {
    write!(
        out,
        r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"results":["#
    )?;
    let mut rules = Rules::default();
    let mut gzipped = GzEncoder::new(Vec::new(), Compression::fast());
    let mut written = 0;
    for finding in findings.sorted(Order::Severity).take(MAX_RESULTS) {
        let result = serde_json::to_vec(&result(&finding?, &mut rules))?;
        gzipped.write_all(&result)?;
        if gzipped.get_ref().len() > max_gzipped_bytes {
            break;
        }
        out.write_all(if written == 0 { b"\n" } else { b",\n" })?;
        out.write_all(&result)?;
        written += 1;
    }
    let cut = (written < findings.len()).then(|| {
        format!(
            "This file holds the {} most severe of {}, to stay within GitHub's limits.",
            indicatif::HumanCount(written as u64),
            count(findings.len() as u64, "finding"),
        )
    });

    let tool = json!({"driver": {
        "name": "phisweep",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.descriptors,
    }});
    let invocation = invocation(totals, cut.as_deref());
    let properties = json!({"summary": totals, "resultsLeftOut": findings.len() - written});
    writeln!(
        out,
        "\n],\n\"tool\":{tool},\n\"invocations\":[{invocation}],"
    )?;
    writeln!(
        out,
        r#""columnKind":"utf16CodeUnits","properties":{properties}}}]}}"#
    )?;
    Ok(cut)
}

/// The rules that the results name.
#[derive(Default)]
struct Rules {
    ids: Vec<String>,
    descriptors: Vec<Value>,
}

impl Rules {
    /// GitHub takes an alert's severity from its rule, so a finding whose severity is not the
    /// rule's own, as in test code, gets a variant of the rule, such as `RULE/low`.
    fn id_and_index(&mut self, finding: &Finding) -> (String, usize) {
        let info = rule_info(&finding.rule);
        let id = match info.filter(|info| info.severity != finding.severity) {
            Some(_) => format!("{}/{}", finding.rule, name_of(finding.severity)),
            None => finding.rule.clone(),
        };
        if let Some(index) = self.ids.iter().position(|known| *known == id) {
            return (id, index);
        }
        let (title, reason, alternative) = match info {
            Some(info) => (&*info.title, &*info.reason, &*info.alternative),
            None => (&*finding.rule, &*finding.issue, ""),
        };
        let score = match finding.severity {
            Severity::High => "8.0",
            Severity::Medium => "5.0",
            Severity::Low => "2.0",
        };
        self.descriptors.push(json!({
            "id": id,
            "shortDescription": {"text": title},
            "fullDescription": {"text": reason},
            "help": {"text": format!("{reason}\n\n{alternative}")},
            "defaultConfiguration": {"level": level(finding.severity)},
            "properties": {"tags": ["security", "privacy"], "security-severity": score},
        }));
        self.ids.push(id.clone());
        (id, self.ids.len() - 1)
    }
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    }
}

fn result(finding: &Finding, rules: &mut Rules) -> Value {
    let (rule_id, rule_index) = rules.id_and_index(finding);
    let uri = utf8_percent_encode(&finding.project_path, URI_ESCAPES).to_string();
    let place = |region: Value| json!({"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}, "region": region});
    let call = place(json!({
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }));
    let mut result = json!({
        "ruleId": rule_id,
        "ruleIndex": rule_index,
        "level": level(finding.severity),
        "message": message(&finding.issue),
        "locations": [{"physicalLocation": call}],
        "partialFingerprints": {"primaryLocationLineHash": finding.fingerprint},
        "properties": {"snippet": finding.snippet, "destination": finding.destination},
    });
    if !finding.flow.is_empty() {
        let steps = finding.flow.iter().map(|step| {
            let start = place(json!({
                "startLine": step.line,
                "startColumn": step.column,
                "endLine": step.line,
                "endColumn": step.column + 1,
            }));
            json!({"location": {"physicalLocation": start, "message": message(&step.note)}})
        });
        result["codeFlows"] = json!([{"threadFlows": [{"locations": Value::from_iter(steps)}]}]);
    }
    result
}

fn invocation(totals: &Totals, cut: Option<&str>) -> Value {
    let notice = |level, text: &str| json!({"level": level, "message": message(text)});
    let scan = &totals.scan;
    let errors = scan.errors.iter();
    let errors = errors.map(|e| notice("error", &format!("Cannot scan {}: {}", e.path, e.message)));
    let warnings = scan.notes.iter().map(String::as_str).chain(cut);
    let notices = errors.chain(warnings.map(|text| notice("warning", text)));
    json!({
        "executionSuccessful": scan.complete,
        "toolExecutionNotifications": Value::from_iter(notices),
    })
}

/// A message in which `[text](target)` is no link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (")})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Mode, scan_source};
    use crate::lexer::Language;

    #[test]
    fn results_that_do_not_compress_are_cut_by_size() {
        let language = Language::from_name("ts").unwrap();
        let (found, _) = scan_source("console.log(ssn)", language, Mode::Line, None).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut findings = FindingStore::default();
        for _ in 0..500 {
            let snippet = (0..2000).map(|_| random.alphanumeric()).collect();
            findings
                .push(&Finding {
                    snippet,
                    ..found[0].clone()
                })
                .unwrap();
        }

        let mut out = Vec::new();
        let cut = write_within(100_000, &mut out, &Totals::default(), &mut findings).unwrap();
        let log: Value = serde_json::from_slice(&out).unwrap();
        let kept = log["runs"][0]["results"].as_array().unwrap().len();
        assert!((30..150).contains(&kept), "{kept}");
        assert!(cut.unwrap().contains(&format!("{kept} most severe of 500")));
    }
}
