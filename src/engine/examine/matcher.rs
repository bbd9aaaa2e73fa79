//! The compiled rules of either mode, which all workers share.

use std::ops::ControlFlow;

pub use crate::engine::flow::Seen;
use crate::engine::line::LineRules;
use crate::engine::{Mode, flow};
use crate::rules::CustomRules;

/// The rules of one mode, with their automaton.
pub enum Matcher {
    Line(Box<LineRules>),
    Flow(Box<flow::Rules>),
}

impl Matcher {
    pub fn compile(mode: Mode, custom: &CustomRules) -> anyhow::Result<Self> {
        Ok(match mode {
            Mode::Line => Self::Line(LineRules::compile()?.into()),
            Mode::Flow => Self::Flow(flow::Rules::compile(custom)?.into()),
        })
    }

    pub fn mode(&self) -> Mode {
        match self {
            Self::Line(_) => Mode::Line,
            Self::Flow(_) => Mode::Flow,
        }
    }

    /// Searches one window of a large file for keywords, until it has met both kinds.
    pub fn look(&self, window: &[u8], seen: &mut Seen) {
        let rules = match self {
            Self::Line(rules) => rules,
            Self::Flow(rules) => return rules.keywords_in(window, None, seen),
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
