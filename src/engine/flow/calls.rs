//! The value of a call.

use super::Flow;
use super::code::{Call, Span};
use super::demand::Question;
use super::functions::FunctionId;
use super::value::{Action, Grade, Nature, Taint, Value};
use crate::lexer::{At, Kind, Traits};
use crate::rules::vocabulary::{Lists, Meaning, Owner};
use crate::rules::words::Words;
use crate::rules::{DataKind, SinkKind};

impl<'a> Flow<'a> {
    /// A call, or a literal such as `Event{Name: x}`, which serves as one.
    pub(super) fn call_or_literal(&self, name: At, end: At) -> Option<Call> {
        let code = self.code;
        let mut call = code
            .call(name)
            .filter(|call| call.end <= end || call.arguments.start < end);
        let brace = call.as_ref().map_or(name + 1, |call| call.end);
        let has_literals = code.has(Traits::CAPITAL_MEMBERS | Traits::MACROS_AND_LIFETIMES);
        if has_literals
            && brace < end
            && code.kind(brace) == Kind::Brace
            && code.is_capitalised(name)
        {
            call = Some(Call {
                arguments: code.inside(brace),
                lambda: None,
                end: code.next(brace),
            });
        }
        call
    }

    pub(super) fn lambda_at(&self, at: At) -> Option<FunctionId> {
        let code = self.code;
        let may_start = match code.kind(at) {
            Kind::Name => {
                matches!(code.kind(at + 1), Kind::FatArrow | Kind::ThinArrow)
                    || matches!(code.text(at), b"function" | b"func" | b"fn" | b"lambda")
            }
            Kind::Paren | Kind::Brace | Kind::Pipe | Kind::Or => true,
            _ => false,
        };
        may_start
            .then(|| self.functions().starting_at(at))
            .flatten()
    }

    pub(super) fn call_value(
        &mut self,
        receiver: Option<Value>,
        name: At,
        call: &Call,
        start: At,
    ) -> Value {
        let code = self.code;
        let meaning = self.meaning(name);
        let from = receiver.unwrap_or_default();
        let on_sanitizer = code
            .receivers(name)
            .take(3)
            .any(|at| self.meaning(at).is(Lists::SANITIZERS));
        let on_masked =
            from.nature == Nature::Safe && from.is_safe() && !meaning.is(Lists::CARRIERS);
        let stays_masked = (on_sanitizer || on_masked) && !meaning.is(Lists::REVEALERS);
        if meaning.is(Lists::SANITIZERS) || stays_masked {
            return Value::of(Nature::Safe);
        }
        // Where tests end in `?`, `includes` loads records.
        let is_query = code.has(Traits::COMMAND_CALLS) && code.text(name) == b"includes";
        if (meaning.is(Lists::MEASURES | Lists::FLAG_PREFIXES) && !is_query)
            || code.text(name).ends_with(b"?")
        {
            // The members of a type, such as its `FullName`, are no person's.
            return Value {
                owner: Owner::Thing,
                ..Value::of(Nature::Measured)
            };
        }
        let path = start..name + 1;
        if self.in_health_code && meaning.is(Lists::TRANSCRIBERS) {
            return self.source(
                DataKind::Clinical,
                Owner::Clinical,
                name,
                Action::Named(path),
            );
        }
        let first = code.items(call.arguments.clone()).next();
        if meaning.is(Lists::GETTERS)
            && let Some(key) = first
                .clone()
                .filter(|key| key.len() == 1 && code.kind(key.start) == Kind::Text)
        {
            let is_route = code.text(key.start).contains(&b'/');
            if receiver.is_some() && !is_route {
                return self.select(from, code.text(key.start), start..key.end);
            }
        }
        if code.text(name) == b"getattr"
            && let Some(object) = first
                .clone()
                .filter(|object| code.kind(object.end + 1) == Kind::Text)
        {
            let value = self.expression(object.clone());
            return self.select(
                value,
                code.text(object.end + 1),
                object.end + 1..object.end + 2,
            );
        }
        if let Some(reply) = self
            .reply(name, call)
            .or_else(|| self.fetched(name, first.clone()?))
        {
            return reply;
        }
        if let Some(result) = self.own_result(name, call.arguments.clone()) {
            return if result.nature == Nature::Unknown {
                self.with_callee(result, name, from.owner, path)
            } else {
                result
            };
        }
        if meaning.is(Lists::PICKERS)
            && code.keeps_last_four(call.arguments.clone())
            && from
                .taint(Grade::Sure)
                .is_some_and(|taint| taint.kind < DataKind::Clinical)
        {
            return Value::of(Nature::Safe);
        }
        if receiver.is_some()
            && meaning.is(Lists::PICKERS)
            && from.owner != Owner::PatientStore
            && from.nature != Nature::Harmless
        {
            return from;
        }
        let passes_on = Lists::CARRIERS | Lists::NEUTRAL | Lists::PARTS;
        let is_literal =
            code.kind(call.arguments.start - 1) == Kind::Brace && !call.arguments.is_empty();
        let constructs = code.is_constructed(start)
            || is_literal
            || (code.is_capitalised(name) && !code.has(Traits::CAPITAL_MEMBERS));
        let passes_on = meaning.is(passes_on) || constructs;
        let mut arguments = match from
            .literal
            .filter(|&at| code.kind(at) == Kind::Text && from.nature == Nature::Constant)
        {
            Some(format) if meaning.is(Lists::CARRIERS) => {
                self.formatted(format, call.arguments.clone())
            }
            _ if passes_on || self.may_call_a_model => self.list(call.arguments.clone()),
            _ => Value::default(),
        };
        let lambda = call.lambda.or(first
            .as_ref()
            .map(|first| first.start + At::from(code.word(first.start) == b"async")));
        if let Some(lambda) = lambda.and_then(|at| self.lambda_at(at)) {
            let result = self.ask(Question::Result(lambda));
            if meaning.is(Lists::MAPPERS) {
                return result;
            }
            arguments = self.fields.join(arguments, result);
        }
        if meaning.is(Lists::MAPPERS)
            && first
                .as_ref()
                .is_some_and(|all| code.text(all.start) == b"*")
        {
            return from;
        }
        if meaning.is(Lists::MAPPERS)
            && let Some(key) = first.clone().filter(|key| key.len() > 1)
        {
            // `map(&:name)` and `map(Patient::getName)`.
            if code.kind(key.end - 1) == Kind::Text || code.is_member(key.end - 1) {
                return self.select(from, code.text(key.end - 1), start..key.end);
            }
        }
        let is_accessor = call.arguments.is_empty() && call.lambda.is_none() && receiver.is_some();
        let mut value = if is_accessor
            && !meaning.is(Lists::LOADERS | Lists::CARRIERS | Lists::ACTIONS)
            && from.owner != Owner::PatientStore
        {
            let owner = if from.owner == Owner::Description {
                Owner::Unknown
            } else {
                from.owner
            };
            return self.select(Value { owner, ..from }, code.text(name), path);
        } else if passes_on {
            self.carried(from, arguments, meaning)
        } else if meaning.is(Lists::HARMLESS | Lists::IDS) {
            Value {
                endpoint: arguments.endpoint,
                ..Value::of(Nature::Harmless)
            }
        } else {
            let mut both = from;
            both.absorb(&arguments);
            both.through_unknown()
        };
        // `useState(null)` only starts out empty, and what is read from a harmless path may be anything.
        let starts_empty = value.nature == Nature::Constant
            && value.literal.is_none()
            && !call.arguments.is_empty();
        if starts_empty || (meaning.is(Lists::LOADERS) && !value.is_safe()) {
            value.nature = Nature::Unknown;
        }
        if from.owner == Owner::PatientStore
            && !meaning.is(Lists::READERS)
            && code.has(Traits::IMPLICIT_DECLARATIONS)
        {
            value.owner = from.owner;
        }
        if from.owner == Owner::PatientStore && meaning.is(Lists::FINDERS) {
            let found = Action::Named(path.clone());
            value = self.source(DataKind::PatientRecord, Owner::Patient, name, found);
        }
        if meaning.is(Lists::READERS) && code.kind(name + 1) == Kind::Less {
            value = self.with_type(value, name + 2..call.arguments.start - 1);
        }
        self.with_callee(value, name, from.owner, path)
    }

    /// The result of a call that is itself where sensitive data comes from.
    fn source(&mut self, kind: DataKind, owner: Owner, at: At, evidence: Action) -> Value {
        let mut value = Value {
            owner,
            ..Value::of(Nature::Unknown)
        };
        value.add(Grade::Sure, self.trail.begin(kind, at, evidence));
        value
    }

    /// The result of a function that gives its input back in another form.
    fn carried(&mut self, receiver: Value, arguments: Value, meaning: Meaning) -> Value {
        let receiver =
            if receiver.is_tainted() || receiver.literal.is_some() || receiver.endpoint.is_some() {
                receiver
            } else {
                Value {
                    nature: if arguments.nature == Nature::Constant {
                        receiver.nature
                    } else {
                        Nature::Constant
                    },
                    ..Value::default()
                }
            };
        let mut value = self.fields.join(receiver, arguments);
        if meaning.is(Lists::SERIALIZERS) {
            value.add(Grade::Sure, value.taint(Grade::Whole));
            value.add(
                Grade::Sure,
                value
                    .taint(Grade::Suspected)
                    .filter(|_| value.owner == Owner::Record),
            );
            value = value.as_text();
        }
        value
    }

    /// Adds what a function's name says of its result: `fetchPatient` gives one, and `sendEmail` does not.
    fn with_callee(&mut self, value: Value, name: At, owner: Owner, path: Span) -> Value {
        let meaning = self.meaning(name);
        let is_bare_noun = meaning.is_plain_term
            && (self.code.is_capitalised(name) || self.code.kind(name + 2) == Kind::Close);
        if !(meaning.is(Lists::READERS) || is_bare_noun)
            || meaning.is(Lists::ACTIONS)
            || value.is_safe()
        {
            return value;
        }
        let owner = if owner == Owner::Description {
            Owner::Unknown
        } else {
            owner
        };
        let named = meaning.data.is_some() || meaning.owned.is_some();
        self.with_name(
            Value {
                nature: if named { Nature::Unknown } else { value.nature },
                ..value
            },
            meaning,
            owner,
            path,
        )
    }

    /// A model's reply to sensitive input is sensitive. What any other sink returns is not.
    fn reply(&mut self, name: At, call: &Call) -> Option<Value> {
        let sink = self.sink_at(name)?;
        let mut reply = Value::of(Nature::Unknown);
        if self.tables.sinks.kind(sink) == SinkKind::Model {
            let input = self.list(call.arguments.clone());
            let as_reply = |taint: Taint| Taint {
                kind: taint.kind.min(DataKind::Clinical),
                ..taint
            };
            let sure = input
                .seen_by_model()
                .filter(|taint| taint.kind != DataKind::PatientId);
            reply.add(Grade::Sure, sure.map(as_reply));
            reply.is_reply = true;
            reply.owner = if sure.is_some() {
                Owner::Clinical
            } else {
                Owner::Unknown
            };
        }
        Some(self.trail.extend(reply, name, &Action::Replied))
    }

    /// What a request such as `get("/api/patients")` or `from("patients")` brings, by the last word of its path.
    fn fetched(&mut self, name: At, first: Span) -> Option<Value> {
        let code = self.code;
        if !self.meaning(name).is(Lists::FETCHERS)
            || !matches!(code.kind(first.start), Kind::Text | Kind::Template)
        {
            return None;
        }
        let pieces =
            (first.start..code.next(first.start)).filter(|&at| code.kind(at) == Kind::Text);
        let last = pieces
            .take_while(|&at| at == first.start || !code.text(at).starts_with(b"?"))
            .last()?;
        let route = code.text(last).split(|&byte| byte == b'?').next()?;
        let segment = route
            .rsplit(|&byte| byte == b'/')
            .find(|segment| !segment.is_empty())?;
        let meaning = self.meaning_of(segment);
        let (kind, _) = meaning.data.filter(|&(kind, vague)| {
            !vague && meaning.is_plain_term && kind >= DataKind::Clinical
        })?;
        let label = self.tables.vocabulary.known_words(&Words::of(segment));
        Some(self.source(kind, meaning.owner, last, Action::Labelled(label)))
    }

    /// The arguments of a call and of the calls chained to it, and where the chain ends.
    pub(super) fn fluent_arguments(&mut self, mut method: At) -> (Value, At) {
        let code = self.code;
        let (mut value, mut end) = (Value::default(), method + 1);
        while let Some(call) = code.call(method) {
            let mut arguments = self.list(call.arguments.clone());
            if self.meaning(method).is(Lists::MUTATORS)
                && code.expression_end(call.arguments.start) >= call.arguments.end
            {
                arguments = self.with_setter(arguments, method);
            }
            value = self.fields.join(value, arguments);
            end = call.end;
            let chained = code.kind(end) == Kind::Dot
                && code.kind(end + 1) == Kind::Name
                && code.call(end + 1).is_some();
            if !chained
                || self
                    .meaning(end + 1)
                    .is(Lists::MAPPERS | Lists::VISITORS | Lists::CONTINUATIONS)
            {
                break;
            }
            method = end + 1;
        }
        (value, end)
    }
}
