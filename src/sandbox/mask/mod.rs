//! Masks a job's output against the data that the job read.
//!
//! [`census`] decides which of the file's values are secret. Programs reformat what they print, so
//! each sort of value is matched by its meaning: text by its words ([`phrases`]), and numbers and
//! dates by their value ([`quantities`]). The detector runs as well.

mod census;
mod phrases;
mod quantities;
mod tally;
mod tokens;

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::Error;
use crate::pii::Detector;
use phrases::Phrases;
use quantities::Quantities;

const MAX_CHARACTERS: usize = 4000;
/// How much of a stream is masked. It is far more than is shown, so that no value that is shown
/// has been cut before it is matched.
const WINDOW_BYTES: usize = 128 << 10;
const MARK: &str = "MASKED";

/// Spellings that would part a value's digits: the NULs of UTF-16 that is read as bytes, and the
/// no-break spaces that group thousands.
const RESPELLINGS: [(&str, &str); 8] = [
    ("\0", ""),
    (r"\x00", ""),
    (r"\xc2\xa0", " "),
    (r"\xa0", " "),
    ("\u{c2}\u{a0}", " "),
    (r"\xe2\x80\xaf", " "),
    (r"\u202f", " "),
    (r"\u00a0", " "),
];

/// Which part of a long stream to show.
#[derive(Clone, Copy)]
pub enum Keep {
    Start,
    /// A traceback ends with its cause.
    End,
}

pub struct Mask {
    phrases: Phrases,
    quantities: Quantities,
    detector: Detector,
}

impl Mask {
    pub fn read(
        data: &Path,
        code: &str,
        detector: Detector,
        cancel: &AtomicBool,
    ) -> Result<Self, Error> {
        let (phrases, quantities) = census::take(data, code, &detector, cancel)?;
        Ok(Self {
            phrases,
            quantities,
            detector,
        })
    }

    /// A stream as it may be shown, with `note` on a line after it, and whether it was cut.
    pub fn apply(&self, stream: &[u8], keep: Keep, note: &str) -> (String, bool) {
        let window = window(stream, keep);
        let text = String::from_utf8_lossy(window).into_owned();
        let text = RESPELLINGS
            .iter()
            .fold(text, |text, (from, to)| text.replace(from, to));
        let mut text = self.mask(&text);
        if !note.is_empty() && !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text += note;
        let extra = text.chars().count().saturating_sub(MAX_CHARACTERS);
        let shown = match keep {
            Keep::Start => text.chars().take(MAX_CHARACTERS).collect(),
            Keep::End => text.chars().skip(extra).collect(),
        };
        (shown, extra > 0 || window.len() < stream.len())
    }

    fn mask(&self, text: &str) -> String {
        let tokens = tokens::of_output(text);
        let mut secret = Vec::new();
        let harmless = self.phrases.find(text, &tokens, &mut secret);
        self.quantities.find(text, &tokens, &mut secret);
        let mut spans: Vec<_> = secret.into_iter().map(|range| (range, MARK)).collect();
        for span in self.detector.detect(text) {
            // The data settles these better than a guess can: a sum may pass a checksum, and a
            // header, a category or `MemoryError` may look like a name.
            let is_settled = if span.kind.is_name() {
                !text[span.range()].contains(' ')
                    || tokens::within(&tokens, span.range()).any(|index| harmless[index])
            } else {
                is_amount(text, span.range())
            };
            if !is_settled {
                spans.push((span.range(), span.kind.name()));
            }
        }
        replace(text, spans)
    }
}

/// Whether the range is a plain number, or the digits on one side of its point, short of a card's.
fn is_amount(text: &str, range: Range<usize>) -> bool {
    let found = &text[range.clone()];
    let has_point = found.contains('.') || text[..range.start].ends_with('.');
    found.parse::<f64>().is_ok() && (has_point || found.len() < 13)
}

/// The part of a stream to mask, cut between words.
fn window(stream: &[u8], keep: Keep) -> &[u8] {
    let Some(extra) = stream.len().checked_sub(WINDOW_BYTES) else {
        return stream;
    };
    let is_gap = |byte: &u8| byte.is_ascii_whitespace() || *byte == b',';
    match keep {
        Keep::Start => {
            &stream[..stream[..WINDOW_BYTES]
                .iter()
                .rposition(is_gap)
                .unwrap_or(WINDOW_BYTES)]
        }
        Keep::End => &stream[extra + stream[extra..].iter().position(is_gap).unwrap_or(0)..],
    }
}

/// Writes one mark for each run of spans that overlap, touch or have one joining character between
/// them, so that the marks do not show how a value is built.
fn replace(text: &str, mut spans: Vec<(Range<usize>, &str)>) -> String {
    spans.sort_by_key(|(range, _)| range.start);
    let mut runs: Vec<(Range<usize>, &str)> = Vec::new();
    for (range, mark) in spans {
        match runs.last_mut() {
            Some((run, run_mark))
                if range.start <= run.end
                    || (mark == MARK && matches!(&text[run.end..range.start], " " | "-" | ".")) =>
            {
                // A type is named only where it describes the whole run.
                if range.end > run.end || (range == *run && mark != MARK) {
                    *run_mark = if range.start == run.start { mark } else { MARK };
                }
                run.end = run.end.max(range.end);
            }
            _ => runs.push((range, mark)),
        }
    }
    let (mut masked, mut done) = (String::new(), 0);
    for (run, mark) in runs {
        masked.extend([&text[done..run.start], "<", mark, ">"]);
        done = run.end;
    }
    masked + &text[done..]
}
