//! Text in, masked findings out. Nothing here reads a file.

mod fingerprint;
mod literals;
mod matcher;
mod position;
mod suppression;

use std::cell::RefCell;
use std::ops::Range;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use self::fingerprint::Fingerprints;
use self::literals::{Literals, Region};
pub use self::matcher::{Matcher, Seen};
use self::position::Positions;
pub use self::suppression::DIRECTIVE;
use super::{Finding, Leak, Mode, Step, flow, line};
use crate::lexer::Language;
use crate::pii::{CodeFacts, Detector, SNIPPET_REACH};

/// How much of a line before a call its snippet may show, in bytes.
const MAX_LEAD: usize = 80;
/// The buffers of a longer file are given back at once.
const MAX_KEPT_TOKENS: usize = 1 << 22;

/// Which file a text belongs to.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    pub language: Language,
    /// Below the project root, with `/` between folders.
    pub path: &'a [u8],
    /// The end of that path which decides whether the file is test code.
    pub named_path: &'a [u8],
    pub detector: &'a Detector,
}

/// What one file gave, before the configuration has its say. Its findings name no file yet.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub suppressed: u64,
    #[serde(skip)]
    fingerprints: Fingerprints,
}

impl Outcome {
    pub fn is_empty(&self) -> bool {
        self.findings.is_empty() && self.suppressed == 0
    }
}

/// One worker's reusable state.
#[derive(Default)]
pub struct Examiner {
    leaks: Vec<Leak>,
    analyzer: flow::Analyzer,
}

impl Examiner {
    /// Adds the findings of a decoded file, or of a run of its lines that begins at `first_line`.
    pub fn examine(
        &mut self,
        matcher: &Matcher,
        subject: Subject<'_>,
        (source, first_line): (&[u8], u64),
        outcome: &mut Outcome,
    ) {
        match matcher {
            Matcher::Line(rules, _) => rules.find(source, &mut self.leaks),
            Matcher::Flow(rules) => {
                let is_test = || flow::is_test_path(subject.named_path.to_path_lossy());
                self.analyzer
                    .find(rules, source, subject.language, is_test, &mut self.leaks);
            }
        }
        if !self.leaks.is_empty() {
            self.describe(matcher, subject, (source, first_line), outcome);
        }
        if self.analyzer.lexed().tokens.capacity() > MAX_KEPT_TOKENS {
            self.analyzer.buffers = flow::Buffers::default();
        }
    }

    /// The same for a large text, with borrowed buffers in place of its own.
    pub fn examine_in(
        &mut self,
        buffers: &mut flow::Buffers,
        matcher: &Matcher,
        subject: Subject<'_>,
        text: (&[u8], u64),
        outcome: &mut Outcome,
    ) {
        std::mem::swap(&mut self.analyzer.buffers, buffers);
        self.examine(matcher, subject, text, outcome);
        std::mem::swap(&mut self.analyzer.buffers, buffers);
    }

    /// Turns the waiting leaks into findings.
    fn describe(
        &mut self,
        matcher: &Matcher,
        subject: Subject<'_>,
        (source, first_line): (&[u8], u64),
        outcome: &mut Outcome,
    ) {
        self.leaks.sort_by_key(|leak| leak.span.start);
        if matcher.mode() == Mode::Line {
            self.analyzer.lex(source, subject.language);
        }
        let literals = Literals::of(self.analyzer.lexed());
        let directives = suppression::directives(source, &literals);
        let steps = (self.leaks.iter().flat_map(|leak| &leak.flow)).map(|step| step.offset);
        let ends = (self.leaks.iter()).flat_map(|leak| [leak.span.start, leak.span.end]);
        let offsets = ends.chain(steps).chain(directives.iter().copied());
        let positions = Positions::new(source, first_line, offsets);
        let lines = |leak: &Leak| positions.of(leak.span.start).0..=positions.of(leak.span.end).0;
        let comments = suppression::Comments::new(
            directives.iter().map(|&offset| positions.of(offset).0),
            self.leaks.iter().map(lines),
        );

        let analyzer = RefCell::new(&mut self.analyzer);
        // In doubt, a literal is masked.
        let is_listed = |name: &[u8]| {
            (matcher.vocabulary()).is_none_or(|rules| analyzer.borrow_mut().names_data(rules, name))
        };

        for leak in self.leaks.drain(..) {
            if comments.suppress(lines(&leak)) {
                outcome.suppressed += 1;
                continue;
            }
            let (shown, hashed) = match matcher.mode() {
                Mode::Flow => (statement_around(source, &leak.span), leak.span.clone()),
                Mode::Line => {
                    let line = line::line_around(source, leak.span.clone());
                    (line.clone(), line)
                }
            };
            let shape = fingerprint::shape(source, hashed, &literals);
            let fingerprint = outcome.fingerprints.next(subject.path, &leak, &shape);
            let near = leak
                .span
                .start
                .saturating_sub(SNIPPET_REACH)
                .max(shown.start)
                ..shown.end.min(leak.span.start + SNIPPET_REACH);
            let prose = literals
                .split(near)
                .filter(|(_, region)| *region != Region::Code);
            let facts = CodeFacts {
                is_listed: &is_listed,
                prose: &Vec::from_iter(prose.map(|(range, _)| range)),
            };
            let snippet = (subject.detector).snippet_with(source, shown, leak.span.start, facts);
            outcome.findings.push(finding(
                leak,
                &positions,
                subject.detector,
                snippet,
                fingerprint,
            ));
        }
    }
}

/// Widens a call to the plain code before it on its line, such as `const reply = await`.
fn statement_around(source: &[u8], call: &Range<usize>) -> Range<usize> {
    let window = &source[call.start.saturating_sub(MAX_LEAD)..call.start];
    let lead = match window.rfind_byte(b'\n') {
        Some(line_end) => &window[line_end + 1..],
        None if call.start <= MAX_LEAD => window,
        None => &[],
    };
    let is_plain = lead.find_byteset(b"\"'`/#").is_none();
    let start = call.start - if is_plain { lead.len() } else { 0 };
    start..call.end + usize::from(source.get(call.end) == Some(&b';'))
}

fn finding(
    leak: Leak,
    positions: &Positions,
    detector: &Detector,
    snippet: String,
    fingerprint: String,
) -> Finding {
    let (line, column) = positions.of(leak.span.start);
    let (end_line, end_column) = positions.of(leak.span.end);
    let steps = leak.flow.into_iter().map(|step| {
        let (line, column) = positions.of(step.offset);
        let note = detector.mask_identifiers(step.note);
        Step { line, column, note }
    });
    Finding {
        file: String::new(),
        project_path: String::new(),
        raw_path: String::new(),
        line,
        column,
        end_line,
        end_column,
        severity: leak.severity,
        rule: leak.rule.to_owned(),
        issue: detector.mask_identifiers(leak.issue),
        snippet,
        sink: detector.mask_identifiers(leak.sink),
        sink_kind: leak.sink_kind,
        destination: leak.destination,
        data: detector.mask_identifiers(leak.data),
        data_kind: leak.data_kind,
        flow: steps.collect(),
        fingerprint,
    }
}
