//! Which write a read of a variable sees. Worked out for one name at a time, and only for names that a sink needs.

use std::rc::Rc;

use super::Flow;
use super::code::Span;
use super::functions::Function;
use super::writes::{Source, Write};
use crate::lexer::{At, Kind, Traits};

/// How many enclosing functions are searched for a declaration before the whole file is.
const NEAR_FUNCTIONS: usize = 3;

/// An index into [`Flow::states`].
pub type StateId = u32;

/// What a variable holds from some point on. `None` stands for a state that this function cannot see.
#[derive(Clone)]
pub enum State<'a> {
    Written {
        write: Write<'a>,
        old: Option<StateId>,
    },
    /// After a block that may not have run.
    Either(StateId, Option<StateId>),
}

/// All variables of one name.
#[derive(Default)]
pub struct Variable {
    /// For each mention: the state that it sees, and whether that is local to a function.
    seen: Vec<(At, Option<StateId>, bool)>,
    /// The writes that outlive their function.
    pub shared: Vec<StateId>,
}

impl Variable {
    fn seen_at(&self, at: At) -> (Option<StateId>, bool) {
        let index = self
            .seen
            .binary_search_by_key(&at, |&(mention, ..)| mention);
        index.map_or((None, false), |index| {
            (self.seen[index].1, self.seen[index].2)
        })
    }
}

/// Something due at a later token.
enum Due {
    Write(StateId),
    /// The end of a block in which the variable was assigned.
    Merge {
        block: At,
        before: Option<StateId>,
    },
    /// The end of a declaration's scope: what it hid comes back.
    Restore(Cursor),
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    state: Option<StateId>,
    /// Where the declaration in force ends.
    scope_end: At,
    is_local: bool,
}

impl<'a> Flow<'a> {
    /// The state that a mention sees, and whether that is local to a function. Most variables are declared close
    /// by, so the nearest functions are tried before the whole file.
    pub(super) fn state_at(&mut self, at: At) -> (Option<StateId>, bool) {
        let code = self.code;
        let (name, of_this) = (code.name(at), code.is_member(at));
        let can_declare =
            |function: &&Function| !function.is_lambda || !code.has(Traits::IMPLICIT_DECLARATIONS);
        for nth in 0..if of_this { 0 } else { NEAR_FUNCTIONS } {
            let Some(function) = self.functions().all_around(at).filter(can_declare).nth(nth)
            else {
                break;
            };
            let scope = function.span.clone();
            // Nested functions hold each other's mentions, so tracing each afresh draws on the budget.
            if self.fuel == 0 && !self.variables.contains_key(&(name, false, scope.start)) {
                break;
            }
            if let (Some(state), true) = self.variable_in(at, false, scope).seen_at(at) {
                return (Some(state), true);
            }
        }
        if self.is_meaningless(at) {
            (None, false)
        } else {
            self.variable(at, of_this).seen_at(at)
        }
    }

    /// The bare variables of this mention's name, or else the fields of `this` that have it.
    pub(super) fn variable(&mut self, name: At, of_this: bool) -> Rc<Variable> {
        self.variable_in(name, of_this, 0..At::MAX)
    }

    fn variable_in(&mut self, name: At, of_this: bool, scope: Span) -> Rc<Variable> {
        let key = (self.code.name(name), of_this, scope.start);
        if let Some(known) = self.variables.get(&key) {
            return Rc::clone(known);
        }
        // Telling a mutator from a sink can lead back here.
        self.variables.insert(key, Rc::default());
        let variable = Rc::new(self.trace(name, of_this, scope));
        self.variables.insert(key, Rc::clone(&variable));
        variable
    }

    fn trace(&mut self, name: At, of_this: bool, scope: Span) -> Variable {
        let code = self.code;
        let is_field = of_this || code.text(name).starts_with(b"@");
        let (mut variable, mut due, mut cursor) = (
            Variable::default(),
            Vec::<(At, Due)>::new(),
            Cursor::default(),
        );
        let mut arms = None;
        for &at in self.index.mentions_within(code.name(name), scope.clone()) {
            self.fuel = self.fuel.saturating_sub(usize::from(scope.start > 0));
            if if of_this {
                !code.is_own_member(at)
            } else {
                code.is_member(at)
            } {
                continue;
            }
            while let Some((_, event)) = due.pop_if(|(when, _)| *when <= at) {
                match event {
                    Due::Write(state) => cursor.state = Some(state),
                    Due::Restore(hidden) => cursor = hidden,
                    Due::Merge { block, before } => {
                        cursor.state = cursor
                            .state
                            .map(|taken| self.merge(block, taken, before, &mut arms))
                    }
                }
            }
            variable.seen.push((at, cursor.state, cursor.is_local));
            let Some(write) = self.write_at(at) else {
                continue;
            };
            let function = self
                .functions()
                .all_around(at)
                .next()
                .map(|function| function.span.clone());
            let method = self
                .functions()
                .all_around(at)
                .find(|function| !function.is_lambda)
                .map(|function| function.span.end);
            let declares_itself =
                is_field || (code.has(Traits::IMPLICIT_DECLARATIONS) && !write.keeps_old);
            let implied = method
                .filter(|&end| declares_itself && !(cursor.is_local && cursor.scope_end <= end));
            if let Some(scope_end) = write.scope_end.or(implied) {
                due.push((scope_end, Due::Restore(cursor)));
                cursor.state = cursor.state.filter(|_| write.scope_end.is_some());
                (cursor.scope_end, cursor.is_local) = (scope_end, function.is_some());
            }
            let block = code.parent(code.statement_start(at));
            let block = if code.kind(block) == Kind::Brace && write.path.is_empty() {
                block
            } else {
                self.block_around(at)
            };
            let block_end = function
                .map_or(At::MAX, |function| function.end)
                .min(code.partner(block));
            let is_open = due.last().is_some_and(|&(when, _)| when <= block_end + 1);
            if write.scope_end.is_none() && block != 0 && !is_open {
                due.push((
                    block_end,
                    Due::Merge {
                        block,
                        before: cursor.state,
                    },
                ));
            }
            let (from, is_comprehension) = (write.from, self.is_comprehension(&write));
            let state = self.add_state(State::Written {
                write,
                old: cursor.state,
            });
            due.push((from, Due::Write(state)));
            if is_field || !cursor.is_local {
                variable.shared.push(state);
            }
            if is_comprehension {
                let earlier = variable
                    .seen
                    .iter_mut()
                    .rev()
                    .take_while(|seen| seen.0 > code.parent(at));
                earlier
                    .take(256)
                    .for_each(|seen| *seen = (seen.0, Some(state), true));
            }
        }
        variable
    }

    /// The state after a block that assigned the variable. `arms` is the last such block and what it and the
    /// arms before it assigned, if each did: once the final `else` has too, the old value is gone.
    fn merge(
        &mut self,
        block: At,
        taken: StateId,
        before: Option<StateId>,
        arms: &mut Option<(At, StateId)>,
    ) -> StateId {
        let code = self.code;
        let header =
            std::iter::successors(Some(code.previous(block)), |&at| Some(code.previous(at)));
        let earlier = header.take(16).find(|&at| code.kind(at) == Kind::Brace);
        let earlier = earlier.filter(|&arm| {
            arm != code.parent(block)
                && matches!(
                    code.word(code.next(arm)),
                    b"else" | b"elif" | b"elsif" | b"elseif"
                )
        });
        let covered = match (earlier, *arms) {
            (None, _) => Some(taken),
            (Some(earlier), Some((arm, state))) if arm == earlier => {
                Some(self.add_state(State::Either(taken, Some(state))))
            }
            _ => None,
        };
        *arms = covered.map(|state| (block, state));
        let is_last = earlier.is_some() && code.word(block - 1) == b"else";
        covered
            .filter(|_| is_last)
            .unwrap_or_else(|| self.add_state(State::Either(taken, before)))
    }

    /// `[name for name in rows]` reads its variable before binding it.
    fn is_comprehension(&self, write: &Write) -> bool {
        let code = self.code;
        code.has(Traits::INDENTED)
            && matches!(write.source, Source::Expression(_) | Source::Unknown)
            && write.scope_end == Some(code.partner(code.parent(write.at)))
    }

    /// The block that holds the statement of a name that stands inside a pattern or a header.
    fn block_around(&self, at: At) -> At {
        let code = self.code;
        let brackets =
            std::iter::successors(Some(code.parent(at)), |&open| Some(code.parent(open)));
        let is_block = |&open: &At| {
            code.kind(open) == Kind::Brace && code.kind(code.next(open)) != Kind::Assign
        };
        brackets.take(8).find(is_block).unwrap_or(0)
    }

    fn add_state(&mut self, state: State<'a>) -> StateId {
        self.states.push(state);
        self.states.len() as StateId - 1
    }
}
