//! Line mode: a line that holds both a sensitive identifier and a sink.

use std::ops::{ControlFlow, Range};

use bstr::ByteSlice;
use serde::Deserialize;

use super::Leak;
use crate::automaton::{Automaton, AutomatonError};
use crate::rules::{DataKind, Severity, SinkKind};

const RULES: &str = include_str!("../../rules/line.toml");

#[derive(Debug, Deserialize)]
struct Table {
    id: String,
    issue: String,
    comment_marks: Vec<String>,
    identifiers: Vec<Identifier>,
    sinks: Vec<Sink>,
}

#[derive(Debug, Deserialize)]
struct Identifier {
    word: String,
    kind: DataKind,
}

#[derive(Debug, Deserialize)]
struct Sink {
    text: String,
    kind: SinkKind,
    destination: String,
}

fn table() -> &'static Table {
    static TABLE: std::sync::LazyLock<Table> =
        std::sync::LazyLock::new(|| toml::from_str(RULES).expect("rules/line.toml is valid"));
    &TABLE
}

/// The compiled form of `rules/line.toml`. Its keywords are the identifiers, then the sinks.
#[derive(Debug)]
pub struct LineRules {
    table: &'static Table,
    automaton: Automaton,
}

/// The keywords met so far on one line, each a bit by its place in the table.
#[derive(Default)]
struct Hits {
    identifiers: u64,
    sinks: u64,
    /// The first sink's index and offset.
    first_sink: Option<(usize, usize)>,
    line_end: usize,
}

impl LineRules {
    pub fn compile() -> Result<Self, AutomatonError> {
        Self::with_level(fearless_simd::Level::new())
    }

    fn with_level(level: fearless_simd::Level) -> Result<Self, AutomatonError> {
        let table = table();
        let identifiers = table.identifiers.iter().map(|it| it.word.as_str());
        let sinks = (table.sinks.iter()).map(|sink| sink.text.trim_start_matches('.'));
        let automaton = Automaton::with_level(identifiers.chain(sinks), level)?;
        Ok(Self { table, automaton })
    }

    pub fn automaton(&self) -> &Automaton {
        &self.automaton
    }

    pub fn is_sink(&self, keyword: usize) -> bool {
        keyword >= self.table.identifiers.len()
    }

    /// Appends one leak for each line that the rule matches. It spans from the sink to the line's end.
    pub fn find(&self, source: &[u8], leaks: &mut Vec<Leak>) {
        let mut hits = Hits::default();
        let _ = self.automaton.find(source, |keyword, offset| {
            if !self.has_boundaries(source, keyword, offset) {
                return ControlFlow::Continue(());
            }
            if offset >= hits.line_end {
                leaks.extend(self.pair(source, &hits));
                let rest = memchr::memchr(b'\n', &source[offset..]);
                hits = Hits {
                    line_end: rest.map_or(source.len(), |length| offset + length),
                    ..Hits::default()
                };
            }
            match keyword.checked_sub(self.table.identifiers.len()) {
                None => hits.identifiers |= 1 << keyword,
                Some(sink) => {
                    hits.sinks |= 1 << sink;
                    hits.first_sink.get_or_insert((sink, offset));
                }
            }
            ControlFlow::Continue(())
        });
        leaks.extend(self.pair(source, &hits));
    }

    fn has_boundaries(&self, source: &[u8], keyword: usize, offset: usize) -> bool {
        let before = &source[..offset];
        let Some(sink) = keyword.checked_sub(self.table.identifiers.len()) else {
            let after = source.get(offset + self.table.identifiers[keyword].word.len());
            return ![before.last(), after]
                .into_iter()
                .flatten()
                .any(u8::is_ascii_alphabetic);
        };
        let ends_word = |text: &[u8]| {
            (text.last()).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        if self.table.sinks[sink].text.starts_with('.') {
            before.strip_suffix(b".").is_some_and(ends_word)
        } else {
            !ends_word(before)
        }
    }

    fn pair(&self, source: &[u8], hits: &Hits) -> Option<Leak> {
        let (sink, offset) = hits.first_sink.filter(|_| hits.identifiers != 0)?;
        let line = &source[line_around(source, offset..hits.line_end)];
        let text = line.trim_start_with(|c| c.is_whitespace() || c == '\u{feff}');
        if (self.table.comment_marks.iter()).any(|mark| text.starts_with(mark.as_bytes())) {
            return None;
        }
        let identifiers = || chosen(&self.table.identifiers, hits.identifiers);
        let words: Vec<_> = identifiers().map(|it| it.word.as_str()).collect();
        // Approving one destination must not silence a line that also names another.
        let mut destinations: Vec<_> = chosen(&self.table.sinks, hits.sinks)
            .map(|sink| sink.destination.as_str())
            .collect();
        destinations.dedup();
        let sink = &self.table.sinks[sink];
        Some(Leak {
            span: offset..offset + source[offset..hits.line_end].trim_ascii_end().len(),
            severity: Severity::High,
            rule: &self.table.id,
            issue: self.table.issue.clone(),
            sink: sink.text.trim_matches(['.', '(']).to_owned(),
            sink_kind: sink.kind,
            destination: destinations.join(", "),
            data: words.join(", "),
            data_kind: identifiers().map(|it| it.kind).max()?,
            flow: Vec::new(),
        })
    }
}

/// Widens a leak of line mode to the start of its line.
pub fn line_around(source: &[u8], span: Range<usize>) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &source[..span.start]).map_or(0, |at| at + 1);
    start..span.end
}

fn chosen<T>(items: &[T], bits: u64) -> impl Iterator<Item = &T> {
    let indexed = items.iter().enumerate();
    indexed.filter_map(move |(index, item)| (bits >> index & 1 == 1).then_some(item))
}

#[cfg(test)]
pub(super) mod tests {
    use std::sync::LazyLock;

    use regex_automata::meta::Regex;

    use super::*;
    use crate::automaton::levels;

    /// The rule as its description reads, sharing nothing with the fast path.
    pub fn naive(source: &[u8]) -> Vec<u64> {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [
                r"(?i-u)(^|[^a-z])(patient|diagnosis|dob|ssn|mrn|birthdate|medicalrecord)([^a-z]|$)",
                r"(?i-u)\b(openai|anthropic|bedrock|console\.(log|error|warn)|logger\.|winston|pino|\.track\(|capture(Exception|Message)?\()",
            ]
            .map(|pattern| {
                let bytes = regex_automata::util::syntax::Config::new().utf8(false);
                Regex::builder().syntax(bytes).build(pattern).unwrap()
            })
        });
        let is_finding = |line: &[u8]| {
            let text = line.trim_start();
            let is_comment = text.starts_with(b"//") || text.starts_with(b"#");
            !is_comment && PATTERNS.iter().all(|pattern| pattern.is_match(line))
        };
        let lines = (1..).zip(source.split(|&byte| byte == b'\n'));
        lines.filter(|it| is_finding(it.1)).map(|it| it.0).collect()
    }

    /// Keywords, their near misses and their boundaries, in a seeded order.
    pub fn text(rng: &mut fastrand::Rng, pieces: usize) -> Vec<u8> {
        const WORDS: &str = "patient Patient DOB dob ssn mrn birthDate medicalRecord diagnosis \
            openai Anthropic bedrock console.log console.error console.warn console. logger. \
            logger winston pino .track( track( capture( captureException( captureMessage( \
            pat do x X 7 _ . ( / // # é";
        let mut choices: Vec<&[u8]> = WORDS.split(' ').map(str::as_bytes).collect();
        choices.extend([b" ".as_slice(); 20]);
        choices.extend([b"\n".as_slice(), b"\n", b"\r\n", b"\t", b"\xff", b"\0"]);
        choices.push("\u{a0}".as_bytes());
        let mut text: Vec<u8> = (0..pieces)
            .flat_map(|_| choices[rng.usize(..choices.len())].to_vec())
            .collect();
        text.insert(0, b' ');
        text
    }

    fn lines(rules: &LineRules, source: &[u8]) -> Vec<u64> {
        let mut leaks = Vec::new();
        rules.find(source, &mut leaks);
        let line = |leak: &Leak| 1 + source[..leak.span.start].find_iter("\n").count() as u64;
        leaks.iter().map(line).collect()
    }

    #[test]
    fn examples_hold_at_every_offset_and_level() {
        #[derive(Deserialize)]
        struct Examples {
            must_match: Vec<String>,
            must_not_match: Vec<String>,
        }
        let examples: Examples = toml::from_str(RULES).unwrap();
        let matching = examples.must_match.iter().map(|text| (text, 1));
        let cases = matching.chain(examples.must_not_match.iter().map(|text| (text, 0)));
        let compiled: Vec<_> = levels().into_iter().map(LineRules::with_level).collect();
        for (text, count) in cases {
            for rules in compiled.iter().map(|rules| rules.as_ref().unwrap()) {
                for offset in (0..140).chain(960..1040) {
                    let shifted = " ".repeat(offset) + text;
                    assert_eq!(lines(rules, shifted.as_bytes()).len(), count, "{shifted}");
                }
            }
        }
    }

    #[test]
    fn equals_the_naive_rule_at_every_level() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut findings = 0;
        for rules in levels().into_iter().map(LineRules::with_level) {
            let rules = rules.unwrap();
            for pieces in 0..400 {
                let source = text(&mut rng, pieces);
                assert_eq!(
                    lines(&rules, &source),
                    naive(&source),
                    "{:?}",
                    source.as_bstr()
                );
                findings += naive(&source).len();
            }
        }
        assert!(findings > 500, "{findings}");
    }

    #[test]
    fn each_keyword_has_a_bit() {
        assert!(table().identifiers.len() <= 64 && table().sinks.len() <= 64);
    }
}
