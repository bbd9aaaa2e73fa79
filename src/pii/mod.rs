//! Finds and masks personal values in text. Knows nothing of files.
//!
//! Nothing is built at start-up: word tables are made by the compiler, the model is read in place, and
//! each pattern is compiled when its trigger first fires. `docs/detector.md` describes the types.

mod bytes;
pub mod checksum;
mod fields;
mod file_name;
mod keywords;
mod kind;
mod known;
mod label;
mod pattern;
mod redact;
mod snippet;
mod tables;
mod values;
mod verify;
mod words;

pub use file_name::{Aliases, mask_source_path};
pub use kind::{Kind, Span};
pub use known::KnownEntities;
pub use label::Label;
pub use redact::{Detection, Redaction, Suggestion};
pub use snippet::{CodeFacts, SNIPPET_REACH};
pub use verify::{Verdict, verify_value_free};

/// What `train-tagger` shares with the detector, so that both see the same features.
#[doc(hidden)]
pub mod training {
    pub use super::words::{features, lexicon, model, tokens};
}

/// The longest text that the commands and tools accept.
pub const MAX_TEXT_BYTES: usize = 256 << 20;

/// Finds values of every [`Kind`]. Making one costs nothing.
#[derive(Debug, Clone, Default)]
pub struct Detector {
    entities: KnownEntities,
}

impl Detector {
    pub fn new(entities: KnownEntities) -> Self {
        Self { entities }
    }

    /// The values in a text, in order and without overlaps.
    pub fn detect(&self, text: &str) -> Vec<Span> {
        self.detect_labelled(text, None)
    }

    /// The values in a cell or a JSON value, given what its header or key says.
    pub fn detect_labelled(&self, text: &str, label: Option<Label>) -> Vec<Span> {
        let mut found = self.shaped_values(text, label);
        fields::find(text, &mut found);
        found.extend(label.and_then(|label| fields::whole(text, 0..text.len(), label)));
        tables::labelled_cells(text, |cell, label| {
            let first = found.len();
            values::find(&text[cell.clone()], Some(label), &mut found);
            for span in &mut found[first..] {
                (span.start, span.end) = (cell.start + span.start, cell.start + span.end);
            }
            found.extend(fields::whole(text, cell, label));
        });
        kind::merge(&mut found);
        words::find(text, label, &mut found);
        kind::merge(&mut found);
        found
    }

    /// What can be found without reading the text as a language.
    fn shaped_values(&self, text: &str, label: Option<Label>) -> Vec<Span> {
        let mut found = Vec::new();
        values::find(text, label, &mut found);
        self.entities.find(text, &mut found);
        found
    }
}
