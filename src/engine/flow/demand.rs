//! Evaluation on demand: backwards from a sink, each question answered once, at a bounded depth.

use foldhash::HashMap;

use super::Flow;
use super::code::Span;
use super::functions::FunctionId;
use super::value::{Nature, Value};
use super::variables::StateId;
use crate::lexer::At;

/// How deep questions may nest before the innermost is put off and answered first. It bounds the stack.
const MOST_DEPTH: usize = 48;

/// What working an answer out again takes from the budget, in tokens.
const RETRY_COST: usize = 64;

/// Something whose value can be asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question<'a> {
    Expression(At, At),
    /// Items with commas between them: arguments, or a literal's content.
    List(At, At),
    State(StateId),
    /// All that any function may have left in a field or global of this name.
    Shared(&'a [u8], bool),
    Result(FunctionId),
}

/// The call on whose behalf a function's body is read. Without one, a parameter holds what any caller passes.
#[derive(Clone)]
pub struct Context {
    pub function: FunctionId,
    pub callee: At,
    pub arguments: Span,
    pub caller: Option<ContextId>,
}

pub type ContextId = u32;

type Asked<'a> = (Question<'a>, Option<ContextId>);

/// Questions in the order in which they were opened.
type Turn = u32;

/// What has been asked so far in one file.
#[derive(Default)]
pub struct Answers<'a> {
    /// Each answer, with the earliest open question that it had to assume unknown.
    known: HashMap<Asked<'a>, (Value, Option<Turn>)>,
    turns: Turn,
    /// The earliest open question that the current one has met.
    assumed: Option<Turn>,
    /// Answers inside a cycle, to be forgotten once the question that began it is answered.
    provisional: Vec<Asked<'a>>,
    depth: usize,
    /// The questions that were cut short by the depth limit, innermost first.
    put_off: Vec<Asked<'a>>,
}

impl Answers<'_> {
    fn assume(&mut self, turn: Option<Turn>) {
        self.assumed = self.assumed.into_iter().chain(turn).min();
    }
}

impl<'a> Flow<'a> {
    pub(super) fn ask(&mut self, question: Question<'a>) -> Value {
        self.ask_in(question, self.context)
    }

    pub(super) fn ask_in(&mut self, question: Question<'a>, context: Option<ContextId>) -> Value {
        let asked = (question, context);
        if let Some(&(answer, assumed)) = self.answers.known.get(&asked) {
            self.answers.assume(assumed);
            return answer;
        }
        if self.answers.depth == 0 {
            return self.settle(asked);
        }
        if !self.answers.put_off.is_empty() {
            return Value::of(Nature::Unknown);
        }
        let is_too_deep = self.answers.depth >= MOST_DEPTH;
        let answer = if is_too_deep {
            Value::of(Nature::Unknown)
        } else {
            self.attempt(asked)
        };
        if is_too_deep || !self.answers.put_off.is_empty() {
            self.answers.put_off.push(asked);
        }
        answer
    }

    /// Answers a question however long its chain of dependencies, by answering the far end first.
    fn settle(&mut self, asked: Asked<'a>) -> Value {
        let (mut waiting, mut current) = (Vec::new(), asked);
        loop {
            let answer = self.attempt(current);
            if !self.answers.put_off.is_empty() {
                waiting.push(current);
                waiting.extend(self.answers.put_off.drain(..).rev());
            }
            match waiting.pop() {
                Some(next) => current = next,
                None => return answer,
            }
        }
    }

    fn attempt(&mut self, asked: Asked<'a>) -> Value {
        let answers = &mut self.answers;
        answers.turns += 1;
        let (turn, outer_assumed, first_provisional) = (
            answers.turns,
            answers.assumed.take(),
            answers.provisional.len(),
        );
        // While it is open, a question is on record as unknown, which ends cycles.
        answers
            .known
            .insert(asked, (Value::of(Nature::Unknown), Some(turn)));
        let outer_context = std::mem::replace(&mut self.context, asked.1);
        self.answers.depth += 1;
        let answer = match asked.0 {
            Question::Expression(start, end) => self.evaluate(start..end),
            Question::List(start, end) => self.evaluate_list(start..end),
            Question::State(state) => self.evaluate_state(state),
            Question::Shared(name, of_this) => self.evaluate_shared(name, of_this),
            Question::Result(function) => self.evaluate_result(function),
        };
        self.context = outer_context;
        let answers = &mut self.answers;
        answers.depth -= 1;
        answers.assumed.take_if(|assumed| *assumed >= turn);
        if answers.put_off.is_empty() {
            answers.known.insert(asked, (answer, answers.assumed));
            if answers.assumed.is_some() {
                answers.provisional.push(asked);
            } else {
                self.forget_provisional(first_provisional);
            }
        }
        self.answers.assume(outer_assumed);
        answer
    }

    /// Lets the answers inside a finished cycle be worked out again, while the budget lasts.
    fn forget_provisional(&mut self, first: usize) {
        for asked in self.answers.provisional.drain(first..) {
            self.fuel = self.fuel.saturating_sub(RETRY_COST);
            if self.fuel > 0 {
                self.answers.known.remove(&asked);
            } else if let Some((_, assumed)) = self.answers.known.get_mut(&asked) {
                *assumed = None;
            }
        }
    }

    pub(super) fn expression(&mut self, span: Span) -> Value {
        self.ask(Question::Expression(span.start, span.end))
    }

    pub(super) fn list(&mut self, span: Span) -> Value {
        if span.is_empty() {
            Value::default()
        } else {
            self.ask(Question::List(span.start, span.end))
        }
    }
}
