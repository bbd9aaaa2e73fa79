//! The rules under `rules/`, and what a project adds to them.

mod catalog;
mod keywords;
mod kinds;
pub(crate) mod name;
pub(crate) mod outlines;
pub(crate) mod sinks;
pub(crate) mod vocabulary;
pub(crate) mod words;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::lexer::Language;
pub use catalog::{RuleInfo, catalog, rule_for};
use keywords::Keywords;
pub use keywords::Seen;
pub use kinds::{DataKind, Severity, SinkKind};
pub use sinks::destinations;
use sinks::{Rows, Sinks};
use vocabulary::Vocabulary;

/// Flow mode's rules, compiled once and shared by all workers.
pub struct Rules {
    keywords: Keywords,
    custom: CustomRules,
    /// Built for the first file that passes the keywords, which a small scan may never meet.
    tables: OnceLock<Tables>,
}

/// What the rules say of the names in a file.
pub(crate) struct Tables {
    pub vocabulary: Vocabulary,
    pub sinks: Sinks,
    /// For each language, the sinks that apply to it.
    pub rows_by_language: Vec<Rows>,
    pub model_rows: Rows,
    pub reporter_rows: Rows,

    /// The model row that names no vendor.
    pub any_model: Rows,
    /// Tells one set of rules from another, for what a worker remembers between files.
    pub identity: u64,
}

impl Rules {
    pub fn compile(custom: &CustomRules) -> anyhow::Result<Self> {
        Ok(Self {
            keywords: Keywords::new(custom)?,
            custom: custom.clone(),
            tables: OnceLock::new(),
        })
    }

    /// The kinds of keyword in a whole file.
    pub fn keywords_in(&self, source: &[u8], language: Language) -> Seen {
        let is_data = |name: &[u8]| {
            let meaning = (self.tables().vocabulary).meaning(&words::Words::of(name), false);
            meaning.data.is_some()
        };
        self.keywords.in_file(source, language, |name| {
            is_data(name) || is_data(words::without_verb(name))
        })
    }

    /// Adds the kinds of keyword in one window of a file to those seen in the others.
    pub fn keywords_in_window(&self, window: &[u8], language: Language, seen: &mut Seen) {
        self.keywords.in_window(window, language, seen);
    }

    pub fn speaks_of_a_patient(&self, string: &[u8], language: Language) -> bool {
        self.keywords.speaks_of_a_patient(string, language)
    }

    pub(crate) fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| Tables {
            vocabulary: Vocabulary::new(&self.custom),
            sinks: Sinks::new(&self.custom),
            rows_by_language: Language::all()
                .map(|language| sinks::rows_where(|row| row.applies_to(language)))
                .collect(),
            model_rows: sinks::rows_where(|row| row.kind == SinkKind::Model),

            reporter_rows: sinks::rows_where(|row| row.kind == SinkKind::ErrorReporter),
            any_model: sinks::rows_where(|row| row.destination == "model"),
            identity: fastrand::u64(1..),
        })
    }
}

/// What a project's configuration adds to the built-in rules.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CustomRules {
    /// Identifiers in any spelling: `member_number` also covers `memberNumber`.
    pub names: Vec<(String, DataKind)>,
    pub sinks: Vec<CustomSink>,
    /// Functions whose result is safe.
    pub sanitizers: Vec<String>,
}

/// A project's own sink.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CustomSink {
    /// The end of the callee's dotted path, such as `audit.emit` or `sendToVendor`.
    pub call: String,
    pub kind: SinkKind,
    pub destination: String,
}
