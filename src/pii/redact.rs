//! Replaces values with marks.

use std::ops::Range;

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::bytes::is_quote;
use super::{Detector, Kind, Label, Span, kind, label};

/// A masked text and what was found in it.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Redaction {
    pub redacted: String,
    pub detected: Vec<Detection>,
}

/// The result of [`redact_suggest`].
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Suggestion {
    /// The text as it was given. Present only when asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original: Option<String>,
    pub redacted: String,
    pub detected: Vec<Detection>,
}

/// One value in a text.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Detection {
    #[serde(rename = "type")]
    pub kind: String,
    /// From 0 to 1.
    pub confidence: f64,
    /// In UTF-16 units of the given text.
    pub start: usize,
    pub end: usize,
    /// The value itself. Present only when asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

/// The types that have short names in suggestions and snippets, in the order they are listed.
const SHORT_NAMES: [(Kind, &str); 6] = [
    (Kind::UsSsn, "SSN"),
    (Kind::Mrn, "MRN"),
    (Kind::PhoneNumber, "PHONE"),
    (Kind::EmailAddress, "EMAIL"),
    (Kind::DateOfBirth, "DOB"),
    (Kind::Person, "NAME"),
];

pub(super) fn short_name(kind: Kind) -> &'static str {
    let short = SHORT_NAMES.iter().find(|(known, _)| *known == kind);
    short.map_or(kind.name(), |(_, name)| name)
}

impl Detector {
    /// The text with a `<TYPE>` mark for each value.
    pub fn redact_text(&self, text: &str) -> String {
        with_type_marks(text, &self.detect_with_repeats(text))
    }

    /// [`redact_text`](Self::redact_text), with the place of each value.
    pub fn redact(&self, text: &str) -> Redaction {
        let spans = self.detect_with_repeats(text);
        let detected = spans.iter().zip(utf16_ranges(text, &spans));
        let detected = detected.map(|(span, range)| Detection {
            kind: span.kind.name().to_owned(),
            confidence: (f64::from(span.confidence) * 100.0).round() / 100.0,
            start: range.start,
            end: range.end,
            value: None,
        });
        Redaction {
            detected: detected.collect(),
            redacted: with_type_marks(text, &spans),
        }
    }

    /// Also finds a value where it stands again without its label.
    fn detect_with_repeats(&self, text: &str) -> Vec<Span> {
        let mut spans = self.detect(text);
        // The tagger remembers names by itself, and these other types need no label.
        let needs_label = |kind: Kind| {
            use Kind::*;
            !kind.is_name()
                && !matches!(
                    kind,
                    EmailAddress | IpAddress | IbanCode | KnownEntity | StreetAddress | AuAddress
                )
        };
        add_repeats(text, &mut spans, |span| needs_label(span.kind));
        spans
    }

    /// Suggests a masked form of a log line or a prompt, with `[TYPE]` marks.
    pub fn suggest(&self, text: &str, include_matched_values: bool) -> Suggestion {
        let mut spans = self.detect(text);
        add_repeats(text, &mut spans, |_| true);
        let mut floor = 0;
        for span in &mut spans {
            span.start = start_of_label(text, span)
                .filter(|&start| start >= floor)
                .unwrap_or(span.start);
            floor = span.end;
        }
        let mut detected: Vec<_> = spans.iter().zip(utf16_ranges(text, &spans)).collect();
        let rank = |kind| {
            SHORT_NAMES
                .iter()
                .take_while(|(known, _)| *known != kind)
                .count()
        };
        detected.sort_by_key(|(span, _)| rank(span.kind));
        let detected = detected.into_iter().map(|(span, range)| Detection {
            kind: short_name(span.kind).to_ascii_lowercase(),
            confidence: span.kind.confidence(),
            start: range.start,
            end: range.end,
            value: include_matched_values.then(|| text[span.range()].to_owned()),
        });
        Suggestion {
            original: include_matched_values.then(|| text.to_owned()),
            detected: detected.collect(),
            redacted: with_marks(text, &spans, |kind| ["[", short_name(kind), "]"]),
        }
    }
}

/// Where the `MRN` or `DOB` before a value begins, unless it is a quoted key or part of a longer name.
fn start_of_label(text: &str, span: &Span) -> Option<usize> {
    if !matches!(span.kind, Kind::Mrn | Kind::DateOfBirth) {
        return None;
    }
    let nearby = label::before_number(text.as_bytes(), span.start)?;
    let belongs = nearby.label == Label::Of(span.kind)
        && nearby.distance == 0
        && !text[nearby.start..span.start].bytes().any(is_quote)
        && !text[..nearby.start]
            .ends_with(|symbol: char| symbol.is_alphanumeric() || symbol == '_');
    belongs.then_some(nearby.start)
}

fn add_repeats(text: &str, spans: &mut Vec<Span>, wanted: impl Fn(&Span) -> bool) {
    // Shorter values recur by chance, and longer ones need no label to be found.
    const SHORTEST: usize = 3;
    let repeatable = |span: &&Span| (SHORTEST..u128::BITS as usize).contains(&span.range().len());
    let mut values = HashMap::default();
    // For the first bytes of a value, one bit for each length that it may have.
    let mut lengths: HashMap<&[u8], u128> = HashMap::default();
    for span in spans.iter().filter(repeatable).filter(|span| wanted(span)) {
        let value = &text[span.range()];
        values.entry(value).or_insert(*span);
        *lengths.entry(&value.as_bytes()[..SHORTEST]).or_default() |= 1 << value.len();
    }
    if values.is_empty() {
        return;
    }
    for (start, opening) in text.as_bytes().windows(SHORTEST).enumerate() {
        if !is_word_edge(text, start) {
            continue;
        }
        let mut untried = lengths.get(opening).copied().unwrap_or(0);
        while let Some(length) = untried.checked_ilog2() {
            untried ^= 1 << length;
            let end = start + length as usize;
            if is_word_edge(text, end)
                && let Some(first) = values.get(&text[start..end])
            {
                spans.push(Span {
                    start,
                    end,
                    ..*first
                });
                break;
            }
        }
    }
    kind::merge(spans);
}

/// Whether `index` is inside the text, and not inside a run of letters or of digits.
fn is_word_edge(text: &str, index: usize) -> bool {
    let class = |symbol: char| symbol.is_alphanumeric().then(|| symbol.is_numeric());
    text.split_at_checked(index).is_some_and(|(before, after)| {
        let before = before.chars().next_back().and_then(class);
        before.is_none() || before != after.chars().next().and_then(class)
    })
}

pub(super) fn with_type_marks(text: &str, spans: &[Span]) -> String {
    with_marks(text, spans, |kind| ["<", kind.name(), ">"])
}

pub(super) fn with_marks(
    text: &str,
    spans: &[Span],
    mark: impl Fn(Kind) -> [&'static str; 3],
) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        masked.push_str(&text[done..span.start]);
        masked.extend(mark(span.kind));
        done = span.end;
    }
    masked + &text[done..]
}

fn utf16_ranges<'a>(text: &'a str, spans: &'a [Span]) -> impl Iterator<Item = Range<usize>> + 'a {
    let (mut bytes, mut units) = (0, 0);
    let mut advance = move |to: usize| {
        units += text[bytes..to].encode_utf16().count();
        bytes = to;
        units
    };
    spans
        .iter()
        .map(move |span| advance(span.start)..advance(span.end))
}
