//! `redact_suggest`, `redact_text` and `verify_value_free`.

use std::path::Path;

use anyhow::Result;
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::entities;
use crate::pii::{self, Detector, Suggestion, Verdict};
use crate::server::call::Call;
use crate::server::jobs::Lane;
use crate::server::tool::{Tool, answer, answer_with_text};

/// Mask the health and personal data in a log line, a prompt or any other text, with marks such as
/// [SSN] and [NAME]. Also returns the type, confidence and place (in UTF-16 units) of each value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RedactSuggest {
    text: String,
    /// Also return the raw values and the original text.
    #[serde(default)]
    include_matched_values: bool,
}

impl Tool for RedactSuggest {
    const NAME: &str = "redact_suggest";
    const TITLE: &str = "Mask text, and list what was found";
    type Output = Suggestion;

    async fn call(self, call: Call) -> Result<CallToolResult> {
        call.run(Lane::Quick, move |_| {
            let detector = Detector::new(entities::load(None, Path::new("."))?);
            answer(&detector.suggest(&self.text, self.include_matched_values))
        })
        .await
    }
}

/// Replace the personal data in a text with marks such as <PERSON> and <EMAIL_ADDRESS>, along with
/// the names in the project's known-entities file. Detection can miss values.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RedactText {
    text: String,
    /// The path of a file of names to hide, never the names themselves. By default the nearest
    /// .phisweep.entities or .obsify.entities.
    entities: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Redacted {
    result: String,
}

impl Tool for RedactText {
    const NAME: &str = "redact_text";
    const TITLE: &str = "Mask text";
    type Output = Redacted;

    async fn call(self, call: Call) -> Result<CallToolResult> {
        let named = call.state.roots.admit_optional("entities", self.entities)?;
        call.run(Lane::Quick, move |_| {
            let known = entities::load(named.as_deref(), Path::new("."))?;
            let result = Detector::new(known).redact_text(&self.text);
            answer_with_text(
                &Redacted {
                    result: result.clone(),
                },
                [result],
                false,
            )
        })
        .await
    }
}

/// Check that a text holds none of the terms, whatever their letter case, accents, spacing, digit
/// separators or word order. It answers false when in doubt, and never says which term matched.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VerifyValueFree {
    text: String,
    /// The names and values that must not appear.
    terms: Vec<String>,
}

impl Tool for VerifyValueFree {
    const NAME: &str = "verify_value_free";
    const TITLE: &str = "Check that text holds none of the terms";
    type Output = Verdict;

    async fn call(self, call: Call) -> Result<CallToolResult> {
        call.run(Lane::Quick, move |_| {
            answer(&pii::verify_value_free(&self.text, &self.terms))
        })
        .await
    }
}
