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
#[derive(Clone, Copy)]
pub enum Question {
    Expression(At, At),
    /// Items with commas between them: arguments, or a literal's content.
    List(At, At),
    State(StateId),
    /// All that any function may have left in a field or global, given its first write.
    Shared(At, bool),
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

/// A question and its context, as one number.
type Key = u128;

/// An index into [`Answers::records`].
type Asked = u32;

/// Questions in the order in which they were opened.
type Turn = u32;

struct Record {
    question: Question,
    context: Option<ContextId>,
    /// With the earliest open question that it had to assume unknown.
    answer: Option<(Value, Option<Turn>)>,
}

/// What has been asked so far in one file. Reuse one to keep its buffers.
#[derive(Default)]
pub struct Answers {
    numbers: HashMap<Key, Asked>,
    records: Vec<Record>,
    turns: Turn,
    /// The earliest open question that the current one has met.
    assumed: Option<Turn>,
    /// Answers inside a cycle, to be forgotten once the question that began it is answered.
    provisional: Vec<Asked>,
    depth: usize,
    /// The questions that were cut short by the depth limit, innermost first.
    put_off: Vec<Asked>,
}

impl Answers {
    pub fn clear(&mut self) {
        // Clearing a table takes as long as it is large.
        let asked = self.numbers.len();
        self.numbers.clear();
        self.numbers.shrink_to(4 * asked + 1024);
        self.records.clear();
        self.turns = 0;
    }

    #[inline]
    fn number(&mut self, question: Question, context: Option<ContextId>) -> Asked {
        let [kind, first, second] = match question {
            Question::Expression(start, end) => [0, start, end],
            Question::List(start, end) => [1, start, end],
            Question::State(state) => [2, state, 0],
            Question::Shared(write, of_this) => [3, write, of_this.into()],
            Question::Result(function) => [4, function, 0],
        };
        let parts = [kind, first, second, context.unwrap_or(ContextId::MAX)];
        let key = parts
            .into_iter()
            .fold(0, |key, part| key << 32 | Key::from(part));
        *self.numbers.entry(key).or_insert_with(|| {
            self.records.push(Record {
                question,
                context,
                answer: None,
            });
            self.records.len() as Asked - 1
        })
    }

    fn assume(&mut self, turn: Option<Turn>) {
        self.assumed = self.assumed.into_iter().chain(turn).min();
    }
}

impl Flow<'_> {
    pub(super) fn ask(&mut self, question: Question) -> Value {
        self.ask_in(question, self.context)
    }

    pub(super) fn ask_in(&mut self, question: Question, context: Option<ContextId>) -> Value {
        let asked = self.answers.number(question, context);
        if let Some((answer, assumed)) = self.answers.records[asked as usize].answer {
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
    fn settle(&mut self, asked: Asked) -> Value {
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

    fn attempt(&mut self, asked: Asked) -> Value {
        let answers = &mut self.answers;
        answers.turns += 1;
        let (turn, outer_assumed, first_provisional) = (
            answers.turns,
            answers.assumed.take(),
            answers.provisional.len(),
        );
        // While it is open, a question is on record as unknown, which ends cycles.
        let record = &mut answers.records[asked as usize];
        record.answer = Some((Value::of(Nature::Unknown), Some(turn)));
        let question = record.question;
        let outer_context = std::mem::replace(&mut self.context, record.context);
        self.answers.depth += 1;
        let answer = match question {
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
            answers.records[asked as usize].answer = Some((answer, answers.assumed));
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
            let answer = &mut self.answers.records[asked as usize].answer;
            *answer = answer
                .filter(|_| self.fuel == 0)
                .map(|(value, _)| (value, None));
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
