//! Putting a reached sink into words. Only names from the code and words from the rules are used, never a literal.

use super::Flow;
use super::code::Span;
use super::sinks::Reached;
use super::value::{Action, Step};
use crate::engine::{Leak, LeakStep};
use crate::lexer::{At, Kind};
use crate::rules::words::Words;
use crate::rules::{DataKind, Severity, SinkKind, rule_for};

/// The most names of a dotted path that are shown: the last ones.
const MOST_NAMES: usize = 4;
/// The most characters of one name that are shown.
const LONGEST_NAME: usize = 64;

impl Flow<'_> {
    pub(super) fn explain(&self, reached: &Reached, is_test: bool) -> Leak {
        let code = self.code;
        let (data_kind, sink_kind) = (reached.taint.kind, self.tables.sinks.kind(reached.sink));
        let steps = self.trail.steps(reached.taint);
        let data = self.subject(steps[0]);
        let sink = self.dotted(reached.span.start..reached.method + 1);
        let offset = |at: At| code.token(at).start as usize;
        let mut flow: Vec<LeakStep> = steps
            .iter()
            .map(|step| LeakStep {
                offset: offset(step.at),
                note: self.note_on(step, data_kind),
            })
            .collect();
        flow.dedup_by(|later, earlier| later.note == earlier.note);
        flow.push(LeakStep {
            offset: offset(reached.span.start),
            note: format!("reaches `{sink}`"),
        });
        let rule = rule_for(data_kind, sink_kind);
        let mut issue = format!(
            "{} (`{data}`) reaches {} through `{sink}`",
            data_phrase(data_kind),
            sink_phrase(sink_kind)
        );
        issue[..1].make_ascii_uppercase();
        Leak {
            span: offset(reached.span.start)..self.end_offset(reached.span.clone()),
            severity: if is_test {
                Severity::Low
            } else {
                rule.severity
            },
            rule: &rule.id,
            issue,
            sink,
            sink_kind,
            destination: self.tables.sinks.destination(reached.sink).to_owned(),
            data,
            data_kind,
            flow,
        }
    }

    /// Just past a span's last byte, closing quote included. A heredoc's tokens lie further on than their place.
    fn end_offset(&self, span: Span) -> usize {
        let code = self.code;
        let last = code.token(span.end - 1);
        let quote = last.kind == Kind::Text
            && matches!(code.source.get(last.range().end), Some(b'"' | b'\''));
        (last.range().end + usize::from(quote))
            .clamp(code.token(span.start).start as usize, code.source.len())
    }

    fn subject(&self, step: &Step) -> String {
        match &step.action {
            Action::Named(path) => self.dotted(path.clone()),
            Action::Labelled(words) => words.clone(),
            _ => self.dotted(step.at..step.at + 1),
        }
    }

    fn note_on(&self, step: &Step, kind: DataKind) -> String {
        let subject = self.subject(step);
        match step.action {
            Action::Named(_) => format!("`{subject}` holds {}", data_phrase(kind)),
            Action::Labelled(_) => format!("labelled `{subject}`"),
            Action::Typed => format!("declared as `{subject}`"),
            Action::Assigned => format!("assigned to `{subject}`"),
            Action::Added => format!("added to `{subject}`"),
            Action::Passed => format!("passed to `{subject}`"),
            Action::Returned => format!("returned by `{subject}`"),
            Action::Replied => format!("answered by the model in `{subject}`"),
        }
    }

    /// The names of a path, joined by dots. Of a key such as `["dob"]`, only the vocabulary's words are shown.
    fn dotted(&self, path: Span) -> String {
        let code = self.code;
        let last = path.end - 1;
        let is_key = code.kind(last) == Kind::Text;
        let end = if is_key { code.parent(last) } else { last };
        let nearest = std::iter::successors(Some(end), |&at| {
            (at > path.start).then(|| code.previous(at))
        });
        let names = nearest
            .take(8 * MOST_NAMES)
            .filter(|&at| at >= path.start && code.kind(at) == Kind::Name);
        let shown = |at: At| {
            String::from_utf8_lossy(code.text(at))
                .chars()
                .take(LONGEST_NAME)
                .collect::<String>()
        };
        let mut names: Vec<String> = names.take(MOST_NAMES).map(shown).collect();
        names.reverse();
        if is_key {
            names.push(
                self.tables
                    .vocabulary
                    .known_words(&Words::of(code.text(last))),
            );
        }
        names.join(".")
    }
}

fn data_phrase(kind: DataKind) -> &'static str {
    match kind {
        DataKind::PatientId => "a patient id",
        DataKind::Personal => "a person's name or contact details",
        DataKind::PatientIdentity => "a patient's identity",
        DataKind::RecordNumber => "a record or national number",
        DataKind::Clinical => "clinical content",
        DataKind::PatientRecord => "a patient's record",
    }
}

fn sink_phrase(kind: SinkKind) -> &'static str {
    match kind {
        SinkKind::Model => "a model",
        SinkKind::Log => "a log",
        SinkKind::Analytics => "analytics",
        SinkKind::ErrorReporter => "an error reporter",
    }
}
