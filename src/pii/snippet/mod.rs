//! A bounded, masked view of source code.

mod lexer;
mod literals;
mod message;
mod numbers;

use std::borrow::Cow;
use std::ops::Range;

use self::literals::IsSensitive;
use super::bytes::{Scan, is_alphanumeric, is_blank};
use super::redact::{short_name, with_marks};
use super::{Detector, Kind, Label, Span, fields, kind, words};

/// The most characters that a snippet shows, the mark that ends it apart.
const WIDTH: usize = 240;
/// How much is shown before the focus when the start does not fit.
const LEAD_BYTES: usize = 80;
/// The most source that a snippet covers. Indentation takes no width, so this is more than `WIDTH`.
const SHOWN_BYTES: usize = 1024;
/// How far past each edge values are sought, so that one that crosses the edge is seen whole.
const MARGIN_BYTES: usize = 320;

const CLINICAL_MARK: &str = "CLINICAL";

/// The most source on either side of the focus that a snippet depends on.
pub const SNIPPET_REACH: usize = SHOWN_BYTES + MARGIN_BYTES;

/// A part of the source to replace with `[mark]`.
struct Mask {
    range: Range<usize>,
    mark: &'static str,
}

/// What a caller knows of the code beyond its text.
#[derive(Clone, Copy)]
pub struct CodeFacts<'a> {
    /// Accepts the names whose literals must be masked, beside the built-in ones.
    pub is_listed: IsSensitive<'a>,
    /// The strings and comments in the span, in order, as the language's own lexer found them.
    pub prose: &'a [Range<usize>],
}

impl Default for CodeFacts<'_> {
    fn default() -> Self {
        Self {
            is_listed: &|_| false,
            prose: &[],
        }
    }
}

impl Detector {
    /// Shows `span` of `source` on one line, trimmed and with its values masked.
    ///
    /// If the span is too long, the part around `focus` is shown, and `…` marks each cut. The cost is
    /// the distance from the span's start to the focus, plus a constant.
    pub fn snippet(&self, source: &[u8], span: Range<usize>, focus: usize) -> String {
        self.snippet_with(source, span, focus, CodeFacts::default())
    }

    /// As [`Self::snippet`], and also masks what the facts reveal.
    pub fn snippet_with(
        &self,
        source: &[u8],
        span: Range<usize>,
        focus: usize,
        CodeFacts { is_listed, prose }: CodeFacts<'_>,
    ) -> String {
        let code = &source[span.clone()];
        let indent = code.len() - code.trim_ascii_start().len();
        let code = code.trim_ascii();
        let focus = focus.saturating_sub(span.start + indent).min(code.len());
        let fits = code.len() <= WIDTH || focus <= WIDTH / 2;
        let mut start = if fits { 0 } else { focus - LEAD_BYTES };
        let seen =
            start.saturating_sub(MARGIN_BYTES)..code.len().min(start + SHOWN_BYTES + MARGIN_BYTES);

        let mut literals = literals::read(&code[..seen.end], 0, seen.start, is_listed);
        let in_code = |at: usize| at.saturating_sub(span.start + indent).min(seen.end);
        let prose = (prose.iter()).map(|range| in_code(range.start)..in_code(range.end));
        literals.add_prose(prose.filter(|range| range.end > seen.start.max(range.start)));
        if start > 0 {
            // The end of a long literal or word may be the end of a value that began out of sight.
            let cut = literals
                .prose
                .iter()
                .find(|prose| prose.contains(&start) && prose.end <= focus);
            start = cut.map_or(start, |prose| prose.end);
            start = code[..focus].run_end(start, |byte| {
                is_alphanumeric(byte) || !byte.is_ascii() || b"_-+/=.@".contains(&byte)
            });
        }
        let text = readable(&code[seen.clone()]);
        let within = |range: &Range<usize>| {
            let start = text.floor_char_boundary(range.start.saturating_sub(seen.start));
            start..text.ceil_char_boundary(range.end.saturating_sub(seen.start))
        };
        let mut masks = literals.masks;
        masks
            .iter_mut()
            .for_each(|mask| mask.range = within(&mask.range));
        masks.extend(self.masks_in(&text, literals.prose.iter().map(within), is_listed));
        numbers::mask_rest(&text, &mut masks);
        masks.sort_by_key(|mask| mask.range.start);

        let shown = within(&(start..seen.end.min(start + SHOWN_BYTES)));
        let (snippet, end) = render(&text, shown, &masks);
        let ellipsis = |cut: bool| if cut { "…" } else { "" };
        [
            ellipsis(start > 0),
            snippet.trim(),
            ellipsis(seen.start + end < code.len()),
        ]
        .concat()
    }

    /// Masks the known entities and long numbers in a text that quotes identifiers, such as `patient_4839201`.
    pub fn mask_identifiers(&self, mut text: String) -> String {
        let mut known = Vec::new();
        self.entities.find(&text, &mut known);
        if !known.is_empty() {
            kind::merge(&mut known);
            text = with_marks(&text, &known, |kind| ["[", short_name(kind), "]"]);
        }
        for range in numbers::long_numbers(text.as_bytes()).into_iter().rev() {
            text.replace_range(range, &format!("[{}]", numbers::MARK));
        }
        text
    }

    /// The values in code, and the names and quoted code in its literals and comments.
    fn masks_in(
        &self,
        code: &str,
        prose: impl Iterator<Item = Range<usize>>,
        is_listed: IsSensitive<'_>,
    ) -> Vec<Mask> {
        let mask = |span: Span, offset: usize| Mask {
            range: offset + span.start..offset + span.end,
            mark: short_name(span.kind),
        };
        // In code, the shape of an engagement code is a ticket or an error code.
        let mut values = self.shaped_values(code, None);
        values.retain(|span| span.kind != Kind::EngagementCode);
        let mut masks: Vec<_> = values.into_iter().map(|span| mask(span, 0)).collect();
        for range in prose {
            let text = &code[range.clone()];
            let mut found = Vec::new();
            fields::find(text, &mut found);
            kind::merge(&mut found);
            words::find_in_literal(text, &mut found);
            masks.extend(found.into_iter().map(|span| mask(span, range.start)));
            if text.contains(['=', ':', '(', '{']) {
                masks.extend(clinical_words(&code.as_bytes()[..range.end], range.start));
                masks.extend(
                    literals::read(&code.as_bytes()[..range.end], range.start, 0, is_listed).masks,
                );
            }
        }
        masks
    }
}

/// The unquoted words of each `diagnosis: asthma` in a message that begins at `start`.
fn clinical_words(text: &[u8], start: usize) -> impl Iterator<Item = Mask> {
    memchr::memchr2_iter(b':', b'=', &text[start..]).filter_map(move |sign| {
        let first = text.run_end(start + sign + 1, is_blank);
        let end = text.run_end(first, |byte| {
            is_alphanumeric(byte) || b" -'".contains(&byte)
        });
        let is_value = end > first
            && is_alphanumeric(text[first])
            && fields::key_before(&text[start..], sign) == Some(Label::Clinical);
        is_value.then(|| Mask {
            range: first..text.run_start(end, is_blank),
            mark: CLINICAL_MARK,
        })
    })
}

/// The bytes as text of the same length, with `?` for each byte that is not UTF-8.
fn readable(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(
        |_| {
            let chunks = bytes.utf8_chunks();
            chunks
                .flat_map(|chunk| [chunk.valid(), &"????"[..chunk.invalid().len()]])
                .collect()
        },
        Cow::Borrowed,
    )
}

/// As much of `shown` as fits, and where it stopped. `masks` are sorted by their start, and may overlap.
fn render(text: &str, shown: Range<usize>, masks: &[Mask]) -> (String, usize) {
    let mut snippet = String::with_capacity(WIDTH);
    let mut masks = masks.iter().peekable();
    let (mut at, mut width) = (shown.start, 0);
    while at < shown.end && width < WIDTH {
        if let Some(mask) = masks.next_if(|mask| mask.range.start <= at) {
            if mask.range.end > at {
                at = mask.range.end;
                while let Some(overlapping) = masks.next_if(|mask| mask.range.start < at) {
                    at = at.max(overlapping.range.end);
                }
                snippet.extend(["[", mask.mark, "]"]);
                width += mask.mark.len() + 2;
            }
            continue;
        }
        let blank = &text[at..text
            .as_bytes()
            .run_end(at, |byte| byte.is_ascii_whitespace())];
        let plain = match blank {
            "" => &text[at..text.ceil_char_boundary(at + 1)],
            _ if blank.contains(['\n', '\r']) || blank.len() > 8 => " ",
            _ => blank,
        };
        snippet.push_str(plain);
        width += blank.len().clamp(1, plain.len());
        at += blank.len().max(plain.len());
    }
    (snippet, at)
}
