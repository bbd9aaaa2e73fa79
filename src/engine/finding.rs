//! A finding as users see it. Every text that is shown is already masked.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::rules::{DataKind, Severity, SinkKind};

/// One place where sensitive data reaches a sink.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// The given path joined with the rest.
    pub file: String,
    /// The file below the project root, with `/` between folders.
    #[serde(skip)]
    pub project_path: String,
    /// The same before masking, for filters to match. It is never shown or stored.
    #[serde(skip)]
    pub raw_path: String,
    /// Where the sink call starts, from 1.
    pub line: u64,
    /// From 1, in UTF-16 units.
    pub column: u64,
    pub end_line: u64,
    /// Just past the call's last character.
    pub end_column: u64,
    pub severity: Severity,
    pub rule: String,
    /// One sentence.
    pub issue: String,
    /// Trimmed, bounded, values masked.
    pub snippet: String,
    /// The callee, such as `logger.info`.
    pub sink: String,
    pub sink_kind: SinkKind,
    /// Who receives the data, such as `openai`, `sentry` or `console`.
    pub destination: String,
    /// The name that holds the data, such as `patient.dob`.
    pub data: String,
    pub data_kind: DataKind,
    /// The steps from the value to the sink.
    pub flow: Vec<Step>,
    /// Survives moved lines, reformatting and another checkout path.
    pub fingerprint: String,
}

/// One step on a value's way to a sink.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub line: u64,
    pub column: u64,
    /// What happens here, such as "assigned to `prompt`".
    pub note: String,
}
