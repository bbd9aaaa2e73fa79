//! What matching yields: byte offsets into one source, before lines are counted and text is masked.

use std::ops::Range;

use crate::rules::{DataKind, Severity, SinkKind};

/// The raw form of a [`Finding`](super::Finding), whose fields it shares.
///
/// Its strings are made of identifiers and rule text, never of literal values.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leak {
    /// The whole sink call.
    pub span: Range<usize>,
    pub severity: Severity,
    pub rule: &'static str,
    pub issue: String,
    pub sink: String,
    pub sink_kind: SinkKind,
    pub destination: String,
    pub data: String,
    pub data_kind: DataKind,
    pub flow: Vec<LeakStep>,
}

/// The raw form of a [`Step`](super::Step).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LeakStep {
    pub offset: usize,
    pub note: String,
}
