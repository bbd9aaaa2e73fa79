//! The stages that work on bytes in memory, on one core.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::ops::ControlFlow;

use corpus_gen::Style;
use criterion::Criterion;
use memmap2::MmapOptions;
use phisweep::automaton::Automaton;
use phisweep::engine::flow;
use phisweep::engine::line::LineRules;
use phisweep::lexer::Language;
use phisweep::pii::Detector;
use phisweep::rules::CustomRules;

use crate::measure;

/// Generated files in every language.
struct Sources(Vec<(Language, Vec<u8>)>);

impl Sources {
    fn new(style: Style, files: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let sources = (0..files).map(|_| {
            let source = corpus_gen::source(&mut rng, style, 8000);
            (
                Language::from_name(source.extension).unwrap(),
                source.text.into_bytes(),
            )
        });
        Self(sources.collect())
    }

    fn measure(
        &self,
        criterion: &mut Criterion,
        name: (&str, &str),
        mut count: impl FnMut(&[u8], Language) -> usize,
    ) {
        let bytes = self.0.iter().map(|(_, text)| text.len()).sum();
        measure(criterion, name, bytes, || {
            self.0
                .iter()
                .map(|(language, text)| count(text, *language))
                .sum()
        });
    }
}

fn candidates(automaton: &Automaton, text: &[u8]) -> usize {
    let mut count = 0;
    let _ = automaton.filter().candidates(text, |_| {
        count += 1;
        ControlFlow::Continue(())
    });
    count
}

fn keywords(automaton: &Automaton, text: &[u8]) -> usize {
    let mut count = 0;
    let _ = automaton.find(text, |_, _| {
        count += 1;
        ControlFlow::Continue(())
    });
    count
}

pub fn matching(criterion: &mut Criterion) {
    let ordinary = Sources::new(Style::Ordinary, 500);
    let line = LineRules::compile().unwrap();
    let mut leaks = Vec::new();
    let flow = flow::Rules::compile(&CustomRules::default()).unwrap();
    ordinary.measure(criterion, ("filter", "line"), |text, _| {
        candidates(line.automaton(), text)
    });
    ordinary.measure(criterion, ("automaton", "line"), |text, _| {
        keywords(line.automaton(), text)
    });
    ordinary.measure(criterion, ("automaton", "flow"), |text, language| {
        usize::from(flow.keywords_in(text, language).is_candidate())
    });
    ordinary.measure(criterion, ("pairing", "line"), |text, _| {
        line.find(text, &mut leaks);
        leaks.drain(..).count()
    });
    let mut analyzer = flow::Analyzer::default();
    ordinary.measure(criterion, ("lexer", "all-languages"), |text, language| {
        analyzer.lex(text, language);
        analyzer.lexed().tokens.len()
    });
    for (name, sources) in [
        ("flow", ordinary),
        ("flow-dense", Sources::new(Style::Dense, 30)),
    ] {
        sources.measure(criterion, ("pairing", name), |text, language| {
            analyzer.find(&flow, text, language, || false, &mut leaks);
            leaks.drain(..).count()
        });
    }
}

pub fn masking(criterion: &mut Criterion) {
    let lines = [
        "logger.info('saved the visit', patient.dob, visit.id);",
        "console.log({ patient_name: 'Ada Okafor', ssn: '078-05-1120', phone: '555-867-5309' });",
        "logger.warn(f\"no reply from jo@example.org about {patient.mrn}\")",
    ];
    let detector = Detector::default();
    measure(
        criterion,
        ("masking", "snippets"),
        lines.concat().len(),
        || {
            let snippets = lines.map(|line| detector.snippet(line.as_bytes(), 0..line.len(), 0));
            snippets
                .iter()
                .map(|snippet| snippet.matches('[').count())
                .sum()
        },
    );
}

/// Reading against mapping, which sets the size from which a scan maps.
pub fn loading(criterion: &mut Criterion) {
    let line = LineRules::compile().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for kib in [16, 256, 1024, 2048, 4096] {
        let mut text = corpus_gen::source(&mut rng, Style::Minified, kib << 10)
            .text
            .into_bytes();
        let mut file: File = tempfile::tempfile().unwrap();
        file.write_all(&text).unwrap();
        measure(
            criterion,
            ("load", &format!("read-{kib}k")),
            text.len(),
            || {
                file.rewind()
                    .and_then(|()| file.read_exact(&mut text))
                    .unwrap();
                keywords(line.automaton(), &text)
            },
        );
        measure(
            criterion,
            ("load", &format!("map-{kib}k")),
            text.len(),
            || {
                // SAFETY: the file has no name, so nothing else can change it.
                let mapped = unsafe { MmapOptions::new().populate().map(&file) }.unwrap();
                keywords(line.automaton(), &mapped)
            },
        );
    }
}
