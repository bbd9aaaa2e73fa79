//! Flow mode and its rules.

mod examples;
mod gate;
mod robustness;
mod rules;

use std::sync::LazyLock;

use phisweep::engine::Leak;
use phisweep::engine::flow::{Analyzer, Rules};
use phisweep::lexer::Language;
use phisweep::rules::CustomRules;

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::compile(&CustomRules::default()).unwrap());

fn leaks(extension: &str, code: impl AsRef<[u8]>) -> Vec<Leak> {
    let language = Language::from_name(extension).unwrap();
    let mut leaks = Vec::new();
    Analyzer::default().find(&RULES, code.as_ref(), language, || false, &mut leaks);
    leaks
}
