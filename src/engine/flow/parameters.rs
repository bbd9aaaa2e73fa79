//! The parameters and results of the file's own functions.

use super::Flow;
use super::code::{REACH, Span};
use super::demand::{Context, ContextId, Question};
use super::functions::FunctionId;
use super::value::{Action, Nature, Value};
use crate::lexer::{At, Kind, Traits};
use crate::rules::vocabulary::{Lists, Owner};

/// How many definitions of one name a call is matched with.
const MOST_OVERLOADS: usize = 8;
/// How many calls deep a function is read on behalf of one particular call.
const MOST_CONTEXTS: usize = 4;

impl Flow<'_> {
    /// Whether the call whose name is here can be a call of this function.
    fn can_call(&mut self, name: At, function: FunctionId) -> bool {
        let code = self.code;
        let is_method_name = !self.meaning(name).is(Lists::NEUTRAL
            | Lists::PARTS
            | Lists::PICKERS
            | Lists::MAPPERS
            | Lists::GETTERS)
            && (code.text(name).len() > 8 || code.has(Traits::TYPE_AFTER_SPACE));
        let functions = self.functions();
        let in_scope = functions
            .get(function)
            .parent
            .is_none_or(|outer| functions.get(outer).span.contains(&name));
        let is_macro = code.kind(name + 1) == Kind::Not;
        in_scope
            && !is_macro
            && !functions.is_defined_at(name)
            && (!code.is_member(name) || code.is_own_member(name) || is_method_name)
    }

    /// The result of a function in this file, read with this call's arguments.
    pub(super) fn own_result(&mut self, name: At, arguments: Span) -> Option<Value> {
        if self.is_minified {
            return None;
        }
        let definitions: Vec<FunctionId> = self
            .functions()
            .named(self.code.name(name))
            .take(MOST_OVERLOADS)
            .collect();
        let mut result = None;
        for function in definitions {
            if self.can_call(name, function) {
                let context = self.context_for(function, name, arguments.clone());
                let value = self.ask_in(Question::Result(function), context);
                result = Some(self.fields.join(result.unwrap_or_default(), value));
            }
        }
        // A function whose result flow cannot see, such as one that awaits a callback, is as good as unknown.
        let result = result
            .filter(|result| result.nature != Nature::Constant || result.literal.is_some())?;
        Some(self.trail.extend(result, name, &Action::Returned))
    }

    /// All calls that pass nothing of interest share one reading of the function.
    fn context_for(
        &mut self,
        function: FunctionId,
        callee: At,
        arguments: Span,
    ) -> Option<ContextId> {
        let passed = self.list(arguments.clone());
        let matters = passed.is_tainted()
            || passed.endpoint.is_some()
            || passed.speaks_of_patient
            || passed.is_safe();
        let (arguments, caller) = if matters {
            (arguments, self.context)
        } else {
            (0..0, None)
        };
        let key = (function, arguments.start, caller);
        if let Some(&known) = self.context_ids.get(&key) {
            return Some(known);
        }
        let callers = std::iter::successors(caller, |&id| self.contexts[id as usize].caller);
        let cost = self.functions().get(function).body.len();
        if callers.count() >= MOST_CONTEXTS || cost > self.fuel {
            return None;
        }
        self.fuel -= cost;
        self.contexts.push(Context {
            function,
            callee,
            arguments,
            caller,
        });
        let id = self.contexts.len() as ContextId - 1;
        self.context_ids.insert(key, id);
        Some(id)
    }

    pub(super) fn evaluate_result(&mut self, id: FunctionId) -> Value {
        let code = self.code;
        let function = self.functions().get(id).clone();
        let mut result = if function.yields_last {
            self.last_statement(function.body.clone())
        } else {
            Value::default()
        };
        let mut at = function.body.start;
        while at < function.body.end {
            let inner = self
                .functions()
                .starting_at(at)
                .filter(|&inner| inner != id);
            if let Some(inner) = inner {
                at = self.functions().get(inner).span.end.max(at + 1);
                continue;
            }
            if matches!(code.word(at), b"return" | b"yield") && !code.breaks_before(at + 1) {
                let (one, all) = (code.expression_end(at + 1), code.list_end(at + 1));
                let value = if one < all {
                    self.list(at + 1..all)
                } else {
                    self.expression(at + 1..one)
                };
                result = self.fields.join(result, value);
            }
            at += 1;
        }
        result
    }

    /// What the parameter that starts at `item` and is called `name` receives.
    pub(super) fn parameter_value(&mut self, id: FunctionId, item: At, name: At) -> Value {
        let code = self.code;
        let function = self.functions().get(id).clone();
        let is_this = |item: &Span| code.is_this(item.end - 1) && item.len() <= 3;
        let position = code
            .items(function.parameters)
            .filter(|item| !is_this(item))
            .take_while(|other| other.start < item)
            .count();
        let mut marks = code.top_level(item..name + 2);
        let is_rest = marks.any(|at| {
            code.kind(at) == Kind::Spread
                || (at == item && code.text(at) == b"*")
                || code.word(at) == b"params" && at < name
        });
        let passed = |flow: &mut Self, callee: At, arguments: Span, context: Option<ContextId>| {
            let outer = std::mem::replace(&mut flow.context, context);
            let value = flow.argument(arguments, position, name, is_rest);
            flow.context = outer;
            value.map(|value| flow.trail.extend(value, callee, &Action::Passed))
        };
        if let Some(context) = self
            .context
            .map(|id| self.contexts[id as usize].clone())
            .filter(|context| context.function == id)
        {
            return passed(self, context.callee, context.arguments, context.caller)
                .unwrap_or(Value::of(Nature::Unknown));
        }
        // A count, a flag or a bundle's parameter is not worth following through every caller.
        if self
            .meaning(name)
            .is(Lists::MEASURES | Lists::FLAG_PREFIXES)
            || function.name.is_some() && self.is_minified
        {
            return Value::of(Nature::Unknown);
        }
        let Some(own_name) = function.name else {
            return if position == 0 {
                self.iterated(id)
            } else {
                Value::of(Nature::Unknown)
            };
        };
        let mut value = Value::default();
        let has_many = (self
            .functions()
            .named(code.name(own_name))
            .nth(MOST_OVERLOADS))
        .is_some();
        for &at in if has_many {
            &[]
        } else {
            self.mentions(own_name)
        } {
            let call = code.call(at).filter(|_| self.can_call(at, id));
            if let Some(argument) = call.and_then(|call| passed(self, at, call.arguments, None)) {
                value = self.fields.join(value, argument);
            }
        }
        // Other files may call it too.
        if value.nature == Nature::Constant {
            (value.nature, value.literal) = (Nature::Unknown, None);
        }
        value
    }

    fn argument(
        &mut self,
        arguments: Span,
        position: usize,
        name: At,
        is_rest: bool,
    ) -> Option<Value> {
        let code = self.code;
        let items = || code.items(arguments.clone()).take(REACH as usize);
        if is_rest {
            return Some(self.list(items().nth(position)?.start..arguments.end));
        }
        let named = items()
            .filter_map(|item| self.keyed(item))
            .find(|&(key, _)| code.text(key) == code.text(name));
        let span = named.map(|(_, span)| span).or_else(|| {
            let item = items().nth(position)?;
            match self.keyed(item.clone()) {
                Some((_, span)) => Some(span).filter(|_| code.has(Traits::ORDERED_LABELS)),
                None => Some(item),
            }
        })?;
        Some(self.expression(span))
    }

    /// What a lambda gets from the receiver of the method that it is handed to: `rows.map(row => ...)`.
    pub(super) fn iterated(&mut self, id: FunctionId) -> Value {
        let code = self.code;
        let method = code.callee_given(self.functions().get(id).span.start);
        if !code.is_member(method)
            || !self
                .meaning(method)
                .is(Lists::MAPPERS | Lists::PICKERS | Lists::VISITORS)
        {
            return Value::of(Nature::Unknown);
        }
        let mut rows = self.expression(code.path_start(method)..method - 1);
        if rows.owner == Owner::PatientStore {
            rows.owner = Owner::Patient;
        }
        Value {
            nature: if rows.nature == Nature::Constant {
                Nature::Unknown
            } else {
                rows.nature
            },
            ..rows
        }
    }
}
