//! Masks the names of files, sheets, columns and keys.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::is_separator;

use super::bytes::count_digits;
use super::keywords::Words;
use super::redact::with_type_marks;
use super::{Detector, Kind, Label, Span, kind, label, values, words};
use crate::lexer::Language;

/// The longer endings of mail domains. Any two letters count too, but for a file's extension.
static DOMAIN_ENDINGS: Words<64> =
    Words::of("com org net edu gov mil int info biz health care clinic example invalid");

impl Detector {
    /// Masks a path or a name, in which `_`, `-`, `.` and camelCase may stand for spaces.
    pub fn mask_name(&self, name: &str) -> String {
        // The same length in bytes, so that offsets into one are offsets into the other.
        let spaced = name.replace('_', " ");
        let mut spans = self.shaped_values(name, None);
        spans.extend(self.shaped_values(&spaced, None));
        kind::merge(&mut spans);
        words::find_in_identifier(name, &mut spans);
        kind::merge(&mut spans);
        with_type_marks(name, &spans)
    }

    /// Masks only known entities and what is surely a value in the path of a source file, which
    /// people and tools must still find.
    pub fn mask_source_path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        let may_hold_value = |name: &str| name.contains('@') || count_digits(name.as_bytes()) >= 5;
        if self.entities.is_empty() && !may_hold_value(path) {
            return path.into();
        }
        let mask = |name: &str| {
            let mut spans = Vec::new();
            if may_hold_value(name) {
                // The same length in bytes, as above.
                let spaced = name.replace('_', " ");
                values::find(&spaced, None, &mut spans);
                spans.retain(|span| is_sure(&spaced, span));
                spans.extend(email_in(name));
            }
            self.entities.find(name, &mut spans);
            kind::merge(&mut spans);
            with_type_marks(name, &spans)
        };
        String::from_iter(path.split_inclusive(is_separator).map(mask)).into()
    }
}

/// [`Detector::mask_source_path`] where no list of entities is at hand.
pub fn mask_source_path(path: &str) -> Cow<'_, str> {
    Detector::default().mask_source_path(path)
}

/// Migrations and builds are named with long numbers, often beside a column's name.
fn is_sure(name: &str, span: &Span) -> bool {
    let value = &name[span.range()];
    let is_labelled = || {
        let nearby = label::before_number(name.as_bytes(), span.start);
        nearby.is_some_and(|nearby| nearby.label == Label::Of(span.kind) && nearby.distance == 0)
    };
    let digits = count_digits(value.as_bytes());
    let is_timestamp =
        digits >= 8 && value.starts_with("20") || digits >= 10 && value.starts_with('1');
    match span.kind {
        Kind::EmailAddress | Kind::IpAddress | Kind::Credential | Kind::EngagementCode => false,
        Kind::UsSsn | Kind::IbanCode => true,
        Kind::PhoneNumber if values::grouping(value) == 334 => true,
        _ => digits >= 5 && !is_timestamp && is_labelled(),
    }
}

/// `jo@example.org.json` holds an address. `page@app.client.ts` and `yaml@v3.0.1-rc.go` do not.
fn email_in(name: &str) -> Option<Span> {
    let mut found = Vec::new();
    values::find(name, None, &mut found);
    let span = found
        .into_iter()
        .find(|span| span.kind == Kind::EmailAddress)?;
    let (_, domain) = name[span.range()].split_once('@')?;
    let is_version = (domain.trim_start_matches('v')).starts_with(|c: char| c.is_ascii_digit());
    let is_ending = |part: &str| {
        DOMAIN_ENDINGS.has(part)
            || part.len() == 2 && Language::from_extension(part.as_bytes()).is_none()
    };
    let mut ends = domain.rmatch_indices('.').map(|(dot, _)| {
        let part = domain[dot + 1..]
            .split(['.', '-'])
            .next()
            .unwrap_or_default();
        (part, dot + 1 + part.len())
    });
    let (_, end) = ends
        .find(|(part, _)| is_ending(part))
        .filter(|_| !is_version)?;
    Some(Kind::EmailAddress.at(span.start..span.end - domain.len() + end))
}

/// Keeps apart names that mask to the same text.
///
/// They are numbered, because a hash of a name could be reversed by trying names.
#[derive(Default)]
pub struct Aliases {
    numbers: HashMap<String, HashMap<String, usize>>,
}

impl Aliases {
    /// `masked`, followed by ` #2` for the second raw name that gives it, and so on.
    pub fn distinct(&mut self, raw: &str, masked: String) -> String {
        if raw == masked {
            return masked;
        }
        let numbers = self.numbers.entry(masked.clone()).or_default();
        let next = numbers.len() + 1;
        match *numbers.entry(raw.to_owned()).or_insert(next) {
            1 => masked,
            number => format!("{masked} #{number}"),
        }
    }
}
