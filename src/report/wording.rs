//! The words that all formats share.

use std::fmt::{self, Display};

use indicatif::HumanCount;
use serde::Serialize;

use super::Totals;
use crate::engine::Summary;
use crate::pii::mask_source_path;
use crate::rules::{RuleInfo, catalog};

pub fn rule_info(id: &str) -> Option<&'static RuleInfo> {
    catalog().iter().find(|rule| rule.id == id)
}

/// The word that JSON has for a variant of an enum, such as `high` or `error-reporter`.
pub fn name_of(variant: impl Serialize) -> impl Display {
    fmt::from_fn(move |out| variant.serialize(out))
}

/// "1 file", or "1,204 files".
pub fn count(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", HumanCount(number))
}

/// An error and its causes. No error quotes a file, but many name one.
pub fn error_message(error: &anyhow::Error) -> String {
    mask_source_path(&format!("{error:#}")).into()
}

/// Why a scan is incomplete, if it is.
pub fn gap(scan: &Summary) -> Option<String> {
    if scan.complete {
        return None;
    }
    let missed: u64 = scan.unreadable.values().sum();
    Some(match scan.errors.first() {
        Some(first) if !scan.cancelled => {
            let first = format!("cannot scan {}: {}", first.path, first.message);
            match missed {
                0 | 1 => first,
                _ => format!("{first} (and {})", count(missed - 1, "other path")),
            }
        }
        _ => "it was stopped before its end".into(),
    })
}

/// How many findings a report leaves out, by reason.
pub fn findings_left_out(totals: &Totals) -> Vec<(String, u64)> {
    let accepted = totals.baseline.as_ref().map_or(0, |b| b.accepted);
    let reasons = [
        ("accepted by the baseline", accepted),
        (
            "under an ignore comment or a rule that is off",
            totals.scan.suppressed,
        ),
        ("to an approved destination", totals.scan.approved),
        ("outside the filter", totals.filtered),
    ];
    let reasons = reasons.into_iter().filter(|&(_, number)| number > 0);
    reasons.map(|(why, number)| (why.into(), number)).collect()
}

/// How many paths a scan left out on purpose, by reason.
pub fn paths_skipped(scan: &Summary) -> Vec<(String, u64)> {
    let reasons = scan.skipped.iter();
    reasons.map(|(why, n)| (why.to_string(), *n)).collect()
}
