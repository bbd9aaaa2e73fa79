//! The value of a call.

use super::Flow;
use super::call_shapes::Call;
use super::code::Span;
use super::demand::Question;
use super::functions::FunctionId;
use super::value::{Action, Grade, Nature, Taint, Value};
use crate::lexer::{At, Kind, Traits};
use crate::rules::vocabulary::{Lists, Meaning, Owner};
use crate::rules::words::Words;
use crate::rules::{DataKind, SinkKind};

/// One call, with what each kind of call asks about it.
struct Site<'c> {
    name: At,
    meaning: Meaning,
    call: &'c Call,
    /// Where its chain begins.
    start: At,
    /// The value of its receiver, if it has one.
    receiver: Option<Value>,
    first_argument: Option<Span>,
}

impl Site<'_> {
    fn from(&self) -> Value {
        self.receiver.unwrap_or_default()
    }

    fn path(&self) -> Span {
        self.start..self.name + 1
    }
}

impl<'a> Flow<'a> {
    /// A call, or a literal such as `Event{Name: x}`, which serves as one.
    pub(super) fn call_or_literal(&self, name: At, end: At) -> Option<Call> {
        let code = self.code;
        let mut call = code
            .call(name)
            .filter(|call| call.end <= end || call.arguments.start < end);
        let brace = call.as_ref().map_or(name + 1, |call| call.end);
        if code.has(Traits::BRACED_LITERALS)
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
        let site = Site {
            name,
            meaning: self.meaning(name),
            call,
            start,
            receiver,
            first_argument: self.code.items(call.arguments.clone()).next(),
        };
        (self.settled_by_name(&site))
            .or_else(|| self.read_by_key(&site))
            .or_else(|| self.reply(name, call))
            .or_else(|| self.fetched(name, site.first_argument.clone()?))
            .or_else(|| self.defined_here(&site))
            .or_else(|| self.picked(&site))
            .unwrap_or_else(|| self.library_result(&site))
    }

    /// A call that masks, counts or transcribes, whatever it is given.
    fn settled_by_name(&mut self, site: &Site) -> Option<Value> {
        let (code, meaning, from) = (self.code, site.meaning, site.from());
        let on_sanitizer =
            (code.receivers(site.name).take(3)).any(|at| self.meaning(at).is(Lists::SANITIZERS));
        let on_masked =
            from.nature == Nature::Safe && from.is_safe() && !meaning.is(Lists::CARRIERS);
        let stays_masked = (on_sanitizer || on_masked) && !meaning.is(Lists::REVEALERS);
        if meaning.is(Lists::SANITIZERS) || stays_masked {
            return Some(Value::of(Nature::Safe));
        }
        // Where tests end in `?`, `includes` loads records.
        let is_query = code.has(Traits::COMMAND_CALLS) && code.text(site.name) == b"includes";
        if (meaning.is(Lists::MEASURES | Lists::FLAG_PREFIXES) && !is_query)
            || code.text(site.name).ends_with(b"?")
        {
            // The members of a type, such as its `FullName`, are no person's.
            return Some(Value {
                owner: Owner::Thing,
                ..Value::of(Nature::Measured)
            });
        }
        (self.in_health_code && meaning.is(Lists::TRANSCRIBERS)).then(|| {
            self.source(
                DataKind::Clinical,
                Owner::Clinical,
                site.name,
                Action::Named(site.path()),
            )
        })
    }

    /// `row.get("dob")` and `getattr(row, "dob")`.
    fn read_by_key(&mut self, site: &Site) -> Option<Value> {
        let (code, first) = (self.code, site.first_argument.clone()?);
        if let Some(receiver) = site.receiver
            && site.meaning.is(Lists::GETTERS)
            && first.len() == 1
            && code.kind(first.start) == Kind::Text
            && !code.text(first.start).contains(&b'/')
        {
            return Some(self.select(receiver, code.text(first.start), site.start..first.end));
        }
        let key = first.end + 1;
        (code.text(site.name) == b"getattr" && code.kind(key) == Kind::Text).then(|| {
            let object = self.expression(first);
            self.select(object, code.text(key), key..key + 1)
        })
    }

    fn defined_here(&mut self, site: &Site) -> Option<Value> {
        let result = self.own_result(site.name, site.call.arguments.clone())?;
        Some(match result.nature {
            Nature::Unknown => self.with_callee(result, site),
            _ => result,
        })
    }

    /// `rows.find(...)` and `number.slice(-4)`.
    fn picked(&self, site: &Site) -> Option<Value> {
        let from = site.receiver.filter(|_| site.meaning.is(Lists::PICKERS))?;
        let is_number =
            (from.taint(Grade::Sure)).is_some_and(|taint| taint.kind < DataKind::Clinical);
        if is_number && self.code.keeps_last_four(site.call.arguments.clone()) {
            return Some(Value::of(Nature::Safe));
        }
        (from.owner != Owner::PatientStore && from.nature != Nature::Harmless).then_some(from)
    }

    /// A function that the file does not define.
    fn library_result(&mut self, site: &Site) -> Value {
        let (code, meaning, call, from) = (self.code, site.meaning, site.call, site.from());
        let is_literal =
            code.kind(call.arguments.start - 1) == Kind::Brace && !call.arguments.is_empty();
        let constructs = code.is_constructed(site.start)
            || is_literal
            || (code.is_capitalised(site.name) && !code.has(Traits::CAPITAL_MEMBERS));
        let passes_on = meaning.is(Lists::CARRIERS | Lists::NEUTRAL | Lists::PARTS) || constructs;
        let format = (from.literal)
            .filter(|&at| code.kind(at) == Kind::Text && from.nature == Nature::Constant);
        let arguments = match format {
            Some(format) if meaning.is(Lists::CARRIERS) => {
                self.formatted(format, call.arguments.clone())
            }
            _ if passes_on || self.may_call_a_model => self.list(call.arguments.clone()),
            _ => Value::default(),
        };
        let lambda_result = self.lambda_result(site);
        if let Some(mapped) = meaning
            .is(Lists::MAPPERS)
            .then(|| lambda_result.or_else(|| self.mapped(site)))
            .flatten()
        {
            return mapped;
        }
        let arguments =
            lambda_result.map_or(arguments, |result| self.fields.join(arguments, result));
        let is_accessor =
            call.arguments.is_empty() && call.lambda.is_none() && site.receiver.is_some();
        if is_accessor
            && !meaning.is(Lists::LOADERS | Lists::CARRIERS | Lists::ACTIONS)
            && from.owner != Owner::PatientStore
        {
            let owner = from.owner.of_a_result();
            return self.select(Value { owner, ..from }, code.text(site.name), site.path());
        }
        let value = if passes_on {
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
        let value = self.loaded(value, site);
        self.with_callee(value, site)
    }

    fn lambda_result(&mut self, site: &Site) -> Option<Value> {
        let first = site.first_argument.as_ref().map(|first| first.start);
        let first = first.map(|at| at + At::from(self.code.word(at) == b"async"));
        let lambda = self.lambda_at(site.call.lambda.or(first)?)?;
        Some(self.ask(Question::Result(lambda)))
    }

    /// `select("*")`, `map(&:name)` and `map(Patient::getName)`.
    fn mapped(&mut self, site: &Site) -> Option<Value> {
        let (code, key) = (self.code, site.first_argument.clone()?);
        if code.text(key.start) == b"*" {
            return Some(site.from());
        }
        let last = key.end - 1;
        (key.len() > 1 && (code.kind(last) == Kind::Text || code.is_member(last)))
            .then(|| self.select(site.from(), code.text(last), site.start..key.end))
    }

    /// Adds what a call brings in from outside the file.
    fn loaded(&mut self, mut value: Value, site: &Site) -> Value {
        let (code, meaning, call) = (self.code, site.meaning, site.call);
        // `useState(null)` only starts out empty, and what is read from a harmless path may be anything.
        let starts_empty = value.nature == Nature::Constant
            && value.literal.is_none()
            && !call.arguments.is_empty();
        if starts_empty || (meaning.is(Lists::LOADERS) && !value.is_safe()) {
            value.nature = Nature::Unknown;
        }
        if site.from().owner == Owner::PatientStore {
            if meaning.is(Lists::FINDERS) {
                let found = Action::Named(site.path());
                value = self.source(DataKind::PatientRecord, Owner::Patient, site.name, found);
            } else if !meaning.is(Lists::READERS) && code.has(Traits::IMPLICIT_DECLARATIONS) {
                value.owner = Owner::PatientStore;
            }
        }
        if meaning.is(Lists::READERS) && code.kind(site.name + 1) == Kind::Less {
            value = self.with_type(value, site.name + 2..call.arguments.start - 1);
        }
        value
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
    fn with_callee(&mut self, value: Value, site: &Site) -> Value {
        let (name, meaning) = (site.name, site.meaning);
        let is_bare_noun = meaning.is_plain_term
            && (self.code.is_capitalised(name) || self.code.kind(name + 2) == Kind::Close);
        if !(meaning.is(Lists::READERS) || is_bare_noun)
            || meaning.is(Lists::ACTIONS)
            || value.is_safe()
        {
            return value;
        }
        let named = meaning.data.is_some() || meaning.owned.is_some();
        self.with_name(
            Value {
                nature: if named { Nature::Unknown } else { value.nature },
                ..value
            },
            meaning,
            site.from().owner.of_a_result(),
            site.path(),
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
