//! The first byte picks a language. Every leak, and each step of its path, lies in the source.

#![no_main]

use std::cell::RefCell;
use std::sync::LazyLock;

use phisweep::engine::flow::{Analyzer, Rules};
use phisweep::rules::CustomRules;

/// Takes any source past the keyword gate, which would otherwise turn most inputs away unread.
const KEYWORDS: &[u8] = b"\n*/\npatient ssn askOpenai() logger.info() console.log()\n";

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::compile(&CustomRules::default()).unwrap());

thread_local! {
    /// Reused from input to input, as a scan's worker does.
    static ANALYZER: RefCell<Analyzer> = RefCell::default();
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((language, source)) = phisweep_fuzz::language_and_source(input) else {
        return;
    };
    let is_candidate = |source: &[u8]| RULES.keywords_in(source, language).is_candidate();
    let mut source = source.to_vec();
    if !is_candidate(&source) {
        source.extend(KEYWORDS);
        assert!(is_candidate(&source), "KEYWORDS no longer opens the gate");
    }
    let mut leaks = Vec::new();
    ANALYZER.with_borrow_mut(|flow| flow.find(&RULES, &source, language, || false, &mut leaks));
    for leak in leaks {
        assert!(source.get(leak.span).is_some(), "a span is outside");
        assert!(leak.flow.iter().all(|step| step.offset <= source.len()));
    }
});
