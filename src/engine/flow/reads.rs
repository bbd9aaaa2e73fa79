//! The value of a variable at a read.

use super::Flow;
use super::code::Span;
use super::demand::Question;
use super::value::{Action, Grade, Key, Nature, Value};
use super::variables::{State, StateId};
use super::writes::{Source, Write};
use crate::lexer::{At, Kind, Traits};
use crate::rules::DataKind;
use crate::rules::vocabulary::{Lists, Owner};

impl<'a> Flow<'a> {
    /// What flows into this mention of a variable, or of a field of `this`. `None` if the file never writes it.
    pub(super) fn read(&mut self, at: At) -> Option<Value> {
        let code = self.code;
        let (name, of_this) = (code.text(at), code.is_member(at));
        let (state, is_local) = self.state_at(at);
        let seen = state.map(|state| self.state(state, at));
        if (is_local && seen.is_some()) || self.is_meaningless(at) {
            return seen;
        }
        let function = self.functions().around(at);
        if matches!(name, b"it" | b"$0") && code.has(Traits::TRAILING_LAMBDAS) {
            return function.map(|function| self.iterated(function));
        }
        let written_here = state.is_some_and(|state| match &self.states[state as usize] {
            State::Written { write, .. } => {
                !write.keeps_old && self.functions().around(write.at) == function
            }
            State::Either(..) => function.is_none(),
        });
        if written_here || (function.is_none() && seen.is_some()) {
            return seen;
        }
        let first = *self.shared_writes(at, of_this, 1).first()?;
        Some(self.ask_in(Question::Shared(self.written_at(first)?, of_this), None))
    }

    fn written_at(&self, state: StateId) -> Option<At> {
        match &self.states[state as usize] {
            State::Written { write, .. } => Some(write.at),
            State::Either(..) => None,
        }
    }

    /// A state, read on behalf of the current call only if it belongs to that call's function.
    fn state(&mut self, state: StateId, reader: At) -> Value {
        let at = self.written_at(state).unwrap_or(reader);
        let is_own = |context: &u32| {
            self.functions()
                .get(self.contexts[*context as usize].function)
                .span
                .contains(&at)
        };
        self.ask_in(Question::State(state), self.context.filter(is_own))
    }

    fn shared_writes(&mut self, name: At, of_this: bool, most: usize) -> Vec<StateId> {
        let mut writes: Vec<StateId> = self
            .variable(name, of_this)
            .shared
            .iter()
            .copied()
            .take(most)
            .collect();
        if of_this || self.code.has(Traits::IMPLICIT_THIS) {
            let other = self.variable(name, !of_this);
            // A field is declared in a class's body, never at the top of the file.
            let is_field = |&state: &StateId| {
                self.written_at(state)
                    .is_some_and(|at| self.code.parent(at) != 0)
            };
            writes.extend(other.shared.iter().copied().take(most).filter(is_field));
        }
        writes
    }

    pub(super) fn evaluate_shared(&mut self, name: At, of_this: bool) -> Value {
        let mut value = Value::default();
        for state in self.shared_writes(name, of_this, usize::MAX) {
            let written = self.ask_in(Question::State(state), None);
            value = self.fields.join(value, written);
        }
        // A field that only ever starts out empty is filled from outside the file.
        if value.nature == Nature::Constant && value.literal.is_none() {
            value.nature = Nature::Unknown;
        }
        value
    }

    pub(super) fn evaluate_state(&mut self, state: StateId) -> Value {
        match self.states[state as usize].clone() {
            State::Either(taken, skipped) => {
                let taken = self.ask(Question::State(taken));
                let skipped = skipped.map_or(Value::default(), |skipped| {
                    self.ask(Question::State(skipped))
                });
                self.fields.join(taken, skipped)
            }
            State::Written { write, old } if write.keeps_old => {
                let old = old.map_or(Value::of(Nature::Unknown), |old| self.state(old, write.at));
                self.change_value(&write, old)
            }
            State::Written { write, .. } => self.written_value(&write),
        }
    }

    fn change_value(&mut self, write: &Write<'a>, mut old: Value) -> Value {
        let code = self.code;
        let (key, added) = match &write.source {
            Source::Removal(key) => {
                return self
                    .fields
                    .without(old, |field| field == Key::Name(code.text(*key)));
            }
            Source::Field {
                key: Some(key),
                value,
            } => {
                let value = self.expression(value.clone());
                (Some(*key), self.with_key(value, *key, Owner::Unknown))
            }
            Source::Field { key: None, value } => (
                None,
                Value {
                    owner: Owner::Unknown,
                    ..self.expression(value.clone())
                },
            ),
            Source::Mutator(method) => {
                let added = self.fluent_arguments(*method).0;
                // `setPatient(p)` fills one field, where `push(p)` makes a list of patients.
                if code.text(*method).len() > 3
                    && code.text(*method)[..3].eq_ignore_ascii_case(b"set")
                {
                    let added = self.trail.extend(added, write.at, &Action::Added);
                    self.fields
                        .insert(&mut old, Key::named(code.text(*method)), added);
                    return old;
                }
                (None, added)
            }
            _ => (None, self.written_value(write)),
        };
        let is_assignment = matches!(write.source, Source::Expression(_));
        let added = if is_assignment {
            added
        } else {
            self.trail.extend(added, write.at, &Action::Added)
        };
        let Some(key) = key.map(|key| Key::Name(code.text(key))) else {
            return self.fields.join(old, added);
        };
        if old.fields.is_none() && old.is_tainted() {
            let whole = old;
            self.fields.insert(&mut old, Key::Whole, whole);
        }
        let is_certain = code.parent(write.at) == 0
            || self
                .functions()
                .all_around(write.at)
                .any(|function| function.body.start == code.parent(write.at) + 1);
        let mut new = if is_certain {
            self.fields.without(old, |field| field == key)
        } else {
            old
        };
        self.fields.insert(&mut new, key, added);
        new
    }

    fn written_value(&mut self, write: &Write<'a>) -> Value {
        let code = self.code;
        let mut value = match &write.source {
            Source::Expression(span) if code.expression_end(span.start) < span.end => {
                self.list(span.clone())
            }
            Source::Expression(span) => self.expression(span.clone()),
            Source::Parameter { function, item } => {
                self.parameter_value(*function, *item, write.at)
            }
            Source::State { initial, setter } => {
                let initial = self.expression(initial.clone());
                let calls = self
                    .mentions(*setter)
                    .iter()
                    .filter_map(|&at| code.call(at));
                calls.fold(initial, |value, call| {
                    let set = self.ask_in(
                        Question::Expression(call.arguments.start, call.arguments.end),
                        None,
                    );
                    self.fields.join(value, set)
                })
            }
            Source::Caught => Value::of(Nature::Harmless),
            _ => Value::of(Nature::Unknown),
        };
        let is_pattern = matches!(write.path.last(), Some(Key::Name(_) | Key::Rest(_)));
        if is_pattern {
            value = self.with_type(value, write.annotation.clone());
        }
        for &key in write.path.iter().rev() {
            value = self.pick(value, key, write.at);
        }
        // In `record, err := load()`, only the first is the record.
        if !write.path.is_empty()
            && value.fields.is_none()
            && matches!(write.path[0], Key::Index(1..))
            && self
                .meaning(write.at)
                .is(Lists::HARMLESS | Lists::FLAG_PREFIXES)
        {
            return Value::of(Nature::Harmless);
        }
        // An error holds data only where a message is built from it.
        let is_message =
            write.path.is_empty() && value.literal.is_some_and(|at| code.kind(at) == Kind::Text);
        if self.meaning(write.at).is(Lists::ERRORS) && !is_message {
            return Value::of(Nature::Harmless);
        }
        if !matches!(write.source, Source::Parameter { .. }) {
            value = self.trail.extend(
                value,
                write.at,
                if write.keeps_old {
                    &Action::Added
                } else {
                    &Action::Assigned
                },
            );
        }
        if is_pattern {
            value
        } else {
            self.with_type(value, write.annotation.clone())
        }
    }

    /// What a declared type or a cast says: `List<Patient>` holds patients, and a `bool` nothing.
    pub(super) fn with_type(&mut self, mut value: Value, annotation: Span) -> Value {
        let code = self.code;
        for at in
            annotation.filter(|&at| code.kind(at) == Kind::Name && code.kind(at + 1) != Kind::Dot)
        {
            let meaning = self.meaning(at);
            if matches!(code.text(at), b"bool" | b"boolean" | b"Bool" | b"Boolean")
                && code.kind(at - 1) != Kind::Comma
            {
                return Value::of(Nature::Measured);
            }
            if code.kind(at + 1) == Kind::Square && code.kind(at + 2) == Kind::Text {
                break;
            }
            if let Some((kind, vague)) = meaning.data.filter(|_| {
                (meaning.owner > Owner::Thing
                    || meaning.data == Some((DataKind::RecordNumber, false)))
                    && !value.is_safe()
            }) {
                let taint = self.trail.begin(kind, at, Action::Typed);
                value.add(Grade::of(vague, meaning.owner), taint);
            }
            if !meaning.is(Lists::NEUTRAL) {
                value.owner = if meaning.owner > Owner::Thing {
                    meaning.owner
                } else {
                    value.owner
                };
                break;
            }
        }
        value
    }
}
