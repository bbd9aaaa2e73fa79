//! The value of a name with its members and indexes: `visit.patient["dob"]`.

use super::Flow;
use super::code::Span;
use super::value::{Action, Grade, Key, Nature, Taint, Value};
use crate::lexer::{At, Kind, Traits};
use crate::rules::DataKind;
use crate::rules::vocabulary::{Lists, Meaning, Owner};

impl<'a> Flow<'a> {
    /// The operand that starts the span, and where it ends.
    pub(super) fn chain(&mut self, span: Span) -> (Value, At) {
        let code = self.code;
        let start = span.start;
        let (mut value, mut at) = match code.kind(start) {
            Kind::Name if let Some(member) = self.last_opaque_member(span.clone()) => {
                self.member(Value::of(Nature::Unknown), member, span.clone())
            }
            // A leading dot, as in Swift's `.user(text)`, leaves the receiver out.
            Kind::Name if code.is_member(start) => {
                self.member(Value::of(Nature::Harmless), start, span.clone())
            }
            Kind::Name => self.root(span.clone()),
            _ => (self.literal_or_group(start), code.next(start)),
        };
        while at < span.end && !code.breaks_before(at) {
            (value, at) = match (code.kind(at), code.kind(at + 1)) {
                (Kind::Dot, Kind::Name) => self.member(value, at + 1, span.clone()),
                (Kind::Dot, Kind::Square)
                | (Kind::Not | Kind::Question, Kind::Dot | Kind::Square)
                    if code.touches(at) =>
                {
                    (value, at + 1)
                }
                (Kind::Less, _) if let Some(end) = code.after_type_arguments(at) => (value, end),
                (Kind::Square, _) if code.touches(at) => {
                    (self.index(value, at, start), code.next(at))
                }
                (Kind::Paren, _) if code.touches(at) => {
                    let arguments = self.list(code.inside(at));
                    (
                        self.fields.join(value, arguments).through_unknown(),
                        code.next(at),
                    )
                }
                _ => break,
            };
        }
        (value, at)
    }

    /// The last member of a chain whose value does not depend on its receiver, such as `getQuantity()` or `length`.
    /// Evaluation can start there.
    fn last_opaque_member(&mut self, span: Span) -> Option<At> {
        let code = self.code;
        let (mut at, mut opaque) = (span.start, None);
        loop {
            let (name, call) = (at, code.call(at));
            at = call.as_ref().map_or(at + 1, |call| call.end);
            if name > span.start && at <= span.end {
                let meaning = self.meaning(name);
                let says_nothing = meaning.data.is_none()
                    && meaning.owned.is_none()
                    && (meaning.lists - Lists::READERS - Lists::HARMLESS).is_empty();
                let is_getter = call.is_some_and(|call| call.arguments.is_empty())
                    && code.text(name).starts_with(b"get");
                if meaning.is(Lists::MEASURES) && !code.has(Traits::COMMAND_CALLS)
                    || (says_nothing
                        && is_getter
                        && !self.may_call_a_model
                        && !self.is_set_here(name))
                {
                    opaque = Some(name);
                }
            }
            if at + 1 >= span.end || code.kind(at) != Kind::Dot || code.kind(at + 1) != Kind::Name {
                return opaque;
            }
            at += 1;
        }
    }

    /// Whether the file calls the setter that goes with this getter.
    fn is_set_here(&self, getter: At) -> bool {
        let setter = [b"s", &self.code.text(getter)[1..]].concat();
        !self.mentions_of(&setter).is_empty()
    }

    fn root(&mut self, span: Span) -> (Value, At) {
        let (code, name) = (self.code, span.start);
        if let Some(call) = self.call_or_literal(name, span.end) {
            return (self.call_value(None, name, &call, name), call.end);
        }
        if matches!(
            code.text(name),
            b"null" | b"nil" | b"None" | b"undefined" | b"true" | b"false" | b"True" | b"False"
        ) {
            return (Value::default(), name + 1);
        }
        if code.is_caught(name) {
            return (Value::of(Nature::Harmless), name + 1);
        }
        if code.is_this(name) {
            return (Value::of(Nature::Unknown), name + 1);
        }
        if code.kind(name + 1) == Kind::Dot && code.is_failed_reply(name) {
            return (
                Value {
                    owner: Owner::Description,
                    ..Value::of(Nature::Harmless)
                },
                name + 1,
            );
        }
        let (mut written, meaning) = (self.read(name), self.meaning(name));
        if written.is_none() && code.has(Traits::COMMAND_CALLS) {
            written = self.own_result(name, name + 1..name + 1);
        }
        let text = code.text(name);
        let is_constant = text.len() > 3 && !text.iter().any(u8::is_ascii_lowercase);
        let value = match written {
            Some(value)
                if (is_constant || code.is_capitalised(name))
                    && value.nature == Nature::Constant =>
            {
                self.with_key(value, name, Owner::Unknown)
            }
            Some(value) if is_constant => value,
            // Its capitalised members are constants too, but `$_POST["dob"]` is data.
            None if is_constant && code.is_capitalised(name) && code.is_capitalised(name + 2) => {
                Value {
                    owner: Owner::Description,
                    ..Value::of(Nature::Harmless)
                }
            }
            None if is_constant => Value::of(Nature::Harmless),
            None if code.is_capitalised(name)
                && text.len() > 3
                && !code
                    .syntax
                    .traits
                    .contains(Traits::CAPITAL_MEMBERS | Traits::IMPLICIT_THIS) =>
            {
                let is_model_class = matches!(meaning.owner, Owner::Patient | Owner::PatientStore);
                Value {
                    owner: if is_model_class {
                        Owner::PatientStore
                    } else {
                        Owner::Description
                    },
                    ..Value::of(Nature::Harmless)
                }
            }
            _ => self.with_name(
                written.unwrap_or(Value::of(Nature::Unknown)),
                meaning,
                Owner::Unknown,
                name..name + 1,
            ),
        };
        (value, name + 1)
    }

    fn member(&mut self, receiver: Value, name: At, span: Span) -> (Value, At) {
        let code = self.code;
        if let Some(call) = self.call_or_literal(name, span.end) {
            return (
                self.call_value(Some(receiver), name, &call, span.start),
                call.end,
            );
        }
        let meaning = self.meaning(name);
        let is_constant =
            code.text(name).contains(&b'_') && !code.text(name).iter().any(u8::is_ascii_lowercase);
        if is_constant && code.is_own_member(name) {
            return (
                self.read(name).unwrap_or(Value::of(Nature::Harmless)),
                name + 1,
            );
        }
        let value = match code.is_own_member(name).then(|| self.read(name)).flatten() {
            Some(written) => self.with_name(written, meaning, Owner::Unknown, span.start..name + 1),
            None => self.select(receiver, code.text(name), span.start..name + 1),
        };
        (value, name + 1)
    }

    fn index(&mut self, receiver: Value, square: At, start: At) -> Value {
        let code = self.code;
        let key = square + 1;
        match code.kind(key) {
            _ if code.keeps_last_four(code.inside(square)) => Value::of(Nature::Safe),
            // The columns of a data frame: `rows[["name", "dob"]]`.
            Kind::Square => code
                .inside(key)
                .take(64)
                .filter(|&at| code.kind(at) == Kind::Text)
                .fold(Value::default(), |all, at| {
                    let column = self.select(receiver, code.text(at), at..at + 1);
                    self.fields.join(all, column)
                }),
            _ if code.partner(square) != key + 1 => receiver,
            Kind::Text => self.select(receiver, code.text(key), start..key + 1),
            Kind::Number if code.text(key).len() == 1 => self.pick(
                receiver,
                Key::Index(usize::from(code.text(key)[0] - b'0')),
                key,
            ),
            _ => receiver,
        }
    }

    /// One step of destructuring.
    pub(super) fn pick(&mut self, whole: Value, key: Key<'a>, at: At) -> Value {
        let code = self.code;
        match key {
            Key::Name(name) => self.select(whole, name, at..at + 1),
            Key::Index(_) => self.field(&whole, key).0.unwrap_or(whole),
            Key::Rest(pattern) if whole.fields.is_some() => self.fields.without(whole, |field| {
                code.items(code.inside(pattern))
                    .take(32)
                    .any(|item| field == Key::Name(code.text(item.start)))
            }),
            Key::Rest(_) | Key::Whole => whole,
        }
    }

    /// A known field's value, and whether the value has any field known by name.
    fn field(&mut self, whole: &Value, key: Key<'a>) -> (Option<Value>, bool) {
        if whole.fields.is_none() {
            return (None, false);
        }
        let (fields, _) = self.fields.list(whole);
        let has_names = fields.iter().any(|(key, _)| matches!(key, Key::Name(_)));
        let matching = fields
            .into_iter()
            .filter(|&(field, _)| field == key)
            .map(|(_, value)| value);
        (
            matching.reduce(|one, other| self.fields.join(one, other)),
            has_names,
        )
    }

    /// The member `name` of a receiver, judged by both. `path` spells the whole access.
    pub(super) fn select(&mut self, receiver: Value, name: &'a [u8], path: Span) -> Value {
        let meaning = self.meaning_of(name);
        if receiver.nature == Nature::Safe && !receiver.is_tainted() {
            return Value::of(Nature::Safe);
        }
        let (known, has_names) = self.field(&receiver, Key::named(name));
        let carries = (meaning.is(Lists::PARTS | Lists::PICKERS)
            && !(has_names && meaning.is(Lists::FREE_TEXT)))
            || (meaning.is(Lists::NEUTRAL) && !has_names)
            || (meaning.owned == Some(DataKind::RecordNumber)
                && receiver.taint(Grade::Sure).map(|taint| taint.kind) == meaning.owned)
            || (meaning.is(Lists::CLINICAL_PARTS) && receiver.owner == Owner::Clinical);
        // A server's `message` beside a record is about the request. A model's is its reply.
        let carries = carries
            && (receiver.is_reply
                || receiver.owner <= Owner::Thing
                || !meaning.is(Lists::ENVELOPES));
        let value = match known {
            Some(known) => known,
            None if carries => Value {
                nature: if receiver.nature < Nature::Safe {
                    Nature::Unknown
                } else {
                    receiver.nature
                },
                owned: None,
                ..receiver
            },
            None if meaning.is(Lists::MEASURES | Lists::FLAG_PREFIXES) || name.ends_with(b"?") => {
                return Value::of(Nature::Measured);
            }
            None if meaning.is(Lists::IDS) => {
                let mut id = Value::of(Nature::Harmless);
                if receiver.owner == Owner::Patient && receiver.is_tainted() {
                    id.add(
                        Grade::Sure,
                        self.trail.begin(
                            DataKind::PatientId,
                            path.end - 1,
                            Action::Named(path.clone()),
                        ),
                    );
                }
                id
            }
            None if meaning.is(Lists::HARMLESS) => Value {
                endpoint: receiver.endpoint,
                ..Value::of(Nature::Harmless)
            },
            None if has_names => Value::of(Nature::Unknown),
            None if matches!(receiver.owner, Owner::Thing | Owner::Description) => Value {
                owner: Owner::Thing,
                ..Value::of(Nature::Harmless)
            },
            None if receiver.owner == Owner::PatientStore => Value {
                owner: receiver.owner,
                ..Value::of(Nature::Unknown)
            },
            None if meaning.owner == Owner::Thing => Value::of(Nature::Unknown),
            // Some other field of a record: too vague for a log, and under any label.
            None if receiver.is_tainted() && receiver.owner > Owner::Person => {
                receiver.through_unknown()
            }
            None => Value {
                nature: receiver.nature.max(Nature::Harmless),
                taints: [None; 4],
                ..receiver.through_unknown()
            },
        };
        self.with_name(value, meaning, receiver.owner, path)
    }

    /// Adds what a variable's or member's name says to what is known to flow into it.
    pub(super) fn with_name(
        &mut self,
        mut value: Value,
        meaning: Meaning,
        owner: Owner,
        path: Span,
    ) -> Value {
        let is_empty = value.nature == Nature::Constant
            && value.literal.is_none_or(|at| self.is_placeholder(at));
        if meaning.is(Lists::SANITIZERS) {
            return Value::of(Nature::Safe);
        }
        if value.is_safe() || (is_empty && !value.is_tainted()) {
            return value;
        }
        let owner = if value.owner == Owner::Thing && owner == Owner::Unknown {
            Owner::Thing
        } else {
            owner
        };
        let by_owner = meaning
            .owned
            .and_then(|kind| owner.field(kind, false))
            .map(|kind| (kind, Grade::Sure));
        let by_itself = meaning.data.and_then(|(kind, vague)| {
            let grade = Grade::of(vague, meaning.owner);
            let owner = if meaning.owner == Owner::Person {
                Owner::Unknown
            } else {
                owner
            };
            owner
                .field(kind, true)
                .filter(|_| !vague || value.nature == Nature::Unknown)
                .map(|kind| (kind, grade))
        });
        let is_free_text =
            meaning.is(Lists::FREE_TEXT) && self.in_health_code && value.nature == Nature::Unknown;
        let evidence = by_owner
            .or(by_itself)
            .or(is_free_text.then_some((DataKind::Clinical, Grade::FreeText)));
        // An object built here from known fields is what those fields are, whatever its name.
        let is_built = value.fields.is_some()
            && value.nature < Nature::Unknown
            && value.nature > Nature::Constant;
        if let Some((kind, grade)) = evidence.filter(|_| !is_built) {
            if value.taint(grade).is_none_or(|taint| taint.kind < kind) {
                value.add(
                    grade,
                    self.trail.begin(kind, path.end - 1, Action::Named(path)),
                );
            }
            // Where bundles are FHIR's, printing one prints records. A bare `resource` is as often a type's name.
            if grade == Grade::Suspected
                && kind == DataKind::PatientRecord
                && !meaning.is(Lists::NEUTRAL)
                && self.speaks_fhir()
            {
                value.add(Grade::Whole, value.taint(grade));
            }
            value.nature = match kind {
                DataKind::PatientId => Nature::Harmless,
                _ if grade == Grade::Sure => Nature::Unknown,
                _ => value.nature,
            };
            // The parts of a patient's name or address are the patient's too.
            if by_owner.is_some() && meaning.owner == Owner::Unknown {
                value.owner = if kind == DataKind::Clinical {
                    Owner::Clinical
                } else {
                    owner
                };
            }
        } else if meaning.is(Lists::HARMLESS | Lists::IDS | Lists::FLAG_PREFIXES | Lists::MEASURES)
        {
            value.nature = value.nature.min(Nature::Harmless);
            if meaning.is(Lists::IDS | Lists::FLAG_PREFIXES | Lists::MEASURES) {
                value.taints[usize::from(!meaning.is(Lists::MEASURES))..].fill(None);
            }
            // What is called an id or an error is not a whole record, unless it is text built from one.
            let sure = &mut value.taints[Grade::Sure as usize];
            if sure.is_some_and(|taint| taint.kind == DataKind::PatientRecord)
                && value.literal.is_none()
            {
                *sure = sure.filter(|_| meaning.is(Lists::IDS)).map(|taint| Taint {
                    kind: DataKind::PatientId,
                    ..taint
                });
                value.owner = Owner::Unknown;
            }
        }
        if meaning.owner != Owner::Unknown
            && (owner != Owner::Description || meaning.owner <= Owner::Thing)
        {
            value.owner = if meaning.owner > Owner::Thing {
                value.owner.max(meaning.owner)
            } else if value.is_tainted() {
                value.owner
            } else {
                meaning.owner
            };
        }
        value.owned = meaning.owned.filter(|_| owner == Owner::Unknown);
        value
    }
}
