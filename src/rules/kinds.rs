//! What a rule speaks of: data, sinks and severities.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much a finding matters.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}

/// The kind of place that data reaches.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum SinkKind {
    Model,
    Log,
    Analytics,
    ErrorReporter,
}

/// The kind of data that reaches a sink, from the least to the most harmful.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum DataKind {
    /// An opaque key of a patient.
    PatientId,
    /// Any person's name or contact details.
    Personal,
    /// A patient's name, contact details or dates.
    PatientIdentity,
    /// A record, insurance, national or tax number.
    RecordNumber,
    /// Notes, transcripts, diagnoses, medications, vitals and results.
    Clinical,
    /// A whole patient record.
    PatientRecord,
}
