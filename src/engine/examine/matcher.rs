//! The compiled rules of either mode, which all workers share.

use std::ops::ControlFlow;
use std::sync::LazyLock;

pub use crate::engine::flow::Seen;
use crate::engine::line::LineRules;
use crate::engine::{Mode, flow};
use crate::lexer::Language;
use crate::rules::CustomRules;

type LazyRules = LazyLock<Option<flow::Rules>, Box<dyn FnOnce() -> Option<flow::Rules> + Send>>;

/// The rules of one mode, with their automaton.
pub enum Matcher {
    /// With flow's rules, which say what to mask, and which a scan with no finding never compiles.
    Line(Box<LineRules>, Box<LazyRules>),
    Flow(Box<flow::Rules>),
}

impl Matcher {
    pub fn compile(mode: Mode, custom: &CustomRules) -> anyhow::Result<Self> {
        Ok(match mode {
            Mode::Line => {
                let custom = custom.clone();
                let names = LazyRules::new(Box::new(move || flow::Rules::compile(&custom).ok()));
                Self::Line(LineRules::compile()?.into(), names.into())
            }
            Mode::Flow => Self::Flow(flow::Rules::compile(custom)?.into()),
        })
    }

    pub fn mode(&self) -> Mode {
        match self {
            Self::Line(..) => Mode::Line,
            Self::Flow(_) => Mode::Flow,
        }
    }

    /// The rules that say which names' literals are masked.
    pub fn vocabulary(&self) -> Option<&flow::Rules> {
        match self {
            Self::Line(_, names) => (***names).as_ref(),
            Self::Flow(rules) => Some(rules),
        }
    }

    /// Searches one window of a large file for keywords, until it has met both kinds.
    pub fn look(&self, window: &[u8], language: Language, seen: &mut Seen) {
        let rules = match self {
            Self::Line(rules, _) => rules,
            Self::Flow(rules) => return rules.keywords_in_window(window, language, seen),
        };
        let _ = rules.automaton().find(window, |keyword, _| {
            seen.add_line_keyword(rules.is_sink(keyword));
            if seen.is_candidate() {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        });
    }
}
