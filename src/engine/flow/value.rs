//! What flow knows of a value, and the trail that explains it.

use super::code::Span;
use crate::lexer::At;
use crate::rules::DataKind;
use crate::rules::sinks::SinkId;
use crate::rules::vocabulary::Owner;

/// How good the evidence is. Each sink takes some grades and not others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grade {
    Sure,
    /// A vague name, or the result of an unknown function of sensitive data. Enough for a model call.
    Suspected,
    /// Any text. Enough for a prompt that speaks of a patient.
    FreeText,
    /// A whole user, bundle or the like. Enough where its fields get printed.
    Whole,
}

impl Grade {
    /// The grade of a name's own evidence.
    pub fn of(is_vague: bool, names: Owner) -> Self {
        match (is_vague, names) {
            (false, _) => Self::Sure,
            (true, Owner::Person) => Self::Whole,
            (true, _) => Self::Suspected,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Taint {
    pub kind: DataKind,
    pub step: StepId,
}

/// What a value is apart from any taint. Joining two gives the later.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    #[default]
    Constant,
    /// Counted or compared: safe under any name.
    Measured,
    /// Masked, hashed or encrypted: safe under any name, and so are its members.
    Safe,
    /// An error, an id or the like by its name: safe under any label.
    Harmless,
    Unknown,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Value {
    pub taints: [Option<Taint>; 4],
    pub nature: Nature,
    pub owner: Owner,
    /// What it would be if a label showed it to be a patient's or a person's.
    pub owned: Option<DataKind>,
    pub fields: Option<FieldsId>,
    /// A literal that is part of it, unless all are empty.
    pub literal: Option<At>,
    /// The model host that it names.
    pub endpoint: Option<SinkId>,
    pub speaks_of_patient: bool,
    /// It comes from a model.
    pub is_reply: bool,
}

impl Value {
    pub fn of(nature: Nature) -> Self {
        Self {
            nature,
            ..Self::default()
        }
    }

    pub fn taint(&self, grade: Grade) -> Option<Taint> {
        self.taints[grade as usize]
    }

    pub fn is_tainted(&self) -> bool {
        self.taints.iter().any(Option::is_some)
    }

    pub fn is_safe(&self) -> bool {
        matches!(self.nature, Nature::Measured | Nature::Safe) && !self.is_tainted()
    }

    /// Keeps the more harmful of the two, and of equals the earlier.
    pub fn add(&mut self, grade: Grade, taint: Option<Taint>) {
        let slot = &mut self.taints[grade as usize];
        if taint.map(|taint| taint.kind) > slot.map(|taint| taint.kind) {
            *slot = taint;
        }
    }

    /// Adds all of another value but its fields and owner, as when it becomes one field of this.
    pub fn absorb(&mut self, other: &Self) {
        for grade in [Grade::Sure, Grade::Suspected, Grade::FreeText, Grade::Whole] {
            self.add(grade, other.taint(grade));
        }
        self.nature = self.nature.max(other.nature);
        self.literal = self.literal.or(other.literal);
        self.endpoint = self.endpoint.into_iter().chain(other.endpoint).min();
        self.speaks_of_patient |= other.speaks_of_patient;
        self.is_reply |= other.is_reply;
    }

    /// The value as part of a string, where an object shows no fields.
    pub fn as_text(mut self) -> Self {
        self.taints[Grade::Whole as usize] = None;
        Self {
            fields: None,
            owner: Owner::Unknown,
            owned: None,
            ..self
        }
    }

    /// The result of a function that flow knows nothing of.
    pub fn through_unknown(self) -> Self {
        let mut result = Self {
            nature: Nature::Unknown,
            literal: None,
            ..self.as_text()
        };
        let sure = result.taints[Grade::Sure as usize].take();
        result.add(
            Grade::Suspected,
            sure.filter(|taint| taint.kind != DataKind::PatientId),
        );
        result
    }

    /// What a model that is sent this value gets to see.
    pub fn seen_by_model(&self) -> Option<Taint> {
        let mut best = Self::default();
        best.add(Grade::Sure, self.taint(Grade::Sure));
        if best
            .taint(Grade::Sure)
            .is_none_or(|sure| sure.kind < DataKind::PatientIdentity)
        {
            best.add(Grade::Sure, self.taint(Grade::Suspected));
            best.add(
                Grade::Sure,
                self.taint(Grade::FreeText)
                    .filter(|_| self.speaks_of_patient),
            );
        }
        best.taint(Grade::Sure)
    }
}

/// What picks a part of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key<'a> {
    Name(&'a [u8]),
    Index(usize),
    /// All but the keys that the pattern in this bracket names.
    Rest(At),
    /// The value itself, or as a field, whatever has no key.
    Whole,
}

impl<'a> Key<'a> {
    /// `getNote` and `setNote` pick the same field.
    pub fn named(name: &'a [u8]) -> Self {
        match name {
            [b'g' | b's', b'e', b't', b'A'..=b'Z', ..] => Self::Name(&name[3..]),
            _ => Self::Name(name),
        }
    }
}

pub type FieldsId = u32;

enum FieldsNode<'a> {
    Field {
        key: Key<'a>,
        value: Value,
        next: Option<FieldsId>,
    },
    Both(FieldsId, FieldsId),
}

/// The most fields that are told apart. The older ones of a larger object are judged by name alone.
const MOST_FIELDS: usize = 256;

/// The fields of all values of a file. They share their tails, so that adding one copies nothing.
#[derive(Default)]
pub struct Fields<'a>(Vec<FieldsNode<'a>>);

impl<'a> Fields<'a> {
    fn push(&mut self, node: FieldsNode<'a>) -> Option<FieldsId> {
        self.0.push(node);
        Some(self.0.len() as FieldsId - 1)
    }

    pub fn insert(&mut self, whole: &mut Value, key: Key<'a>, value: Value) {
        whole.absorb(&value);
        whole.fields = self.push(FieldsNode::Field {
            key,
            value,
            next: whole.fields,
        });
    }

    /// A value that may be either.
    pub fn join(&mut self, mut one: Value, other: Value) -> Value {
        one.absorb(&other);
        one.owner = one.owner.max(other.owner);
        one.owned = one.owned.max(other.owned);
        one.fields = match (one.fields, other.fields) {
            (Some(a), Some(b)) if a != b => self.push(FieldsNode::Both(a, b)),
            (a, b) => a.or(b),
        };
        one
    }

    /// The latest fields of a value, and whether those are all.
    pub fn list(&self, whole: &Value) -> (Vec<(Key<'a>, Value)>, bool) {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(whole.fields));
        for _ in 0..2 * MOST_FIELDS {
            match pending.pop().map(|id| &self.0[id as usize]) {
                Some(FieldsNode::Field { key, value, next }) => {
                    found.push((*key, *value));
                    pending.extend(next);
                }
                Some(FieldsNode::Both(a, b)) => pending.extend([a, b]),
                None => return (found, true),
            }
        }
        (found, false)
    }

    /// The value less some of its fields. One whose fields are not known stays as it is.
    pub fn without(&mut self, whole: Value, drops: impl Fn(Key) -> bool) -> Value {
        let (fields, are_all) = self.list(&whole);
        if !are_all || !fields.iter().any(|&(key, _)| drops(key)) {
            return whole;
        }
        let mut rest = Value {
            taints: [None; 4],
            fields: None,
            ..whole
        };
        for (key, value) in fields.into_iter().filter(|&(key, _)| !drops(key)) {
            self.insert(&mut rest, key, value);
        }
        rest
    }
}

pub type StepId = u32;

/// What happens to a value at one step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// This path names sensitive data.
    Named(Span),
    /// These words, all from the vocabulary, stand beside the value.
    Labelled(String),
    Typed,
    Assigned,
    Added,
    Passed,
    Returned,
    Replied,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub at: At,
    pub action: Action,
    previous: Option<StepId>,
    depth: u8,
}

/// The most steps that a finding shows. A longer path keeps its first ones and its last.
const MOST_STEPS: u8 = 12;

/// The steps of all values of a file.
#[derive(Default)]
pub struct Trail(Vec<Step>);

impl Trail {
    pub fn begin(&mut self, kind: DataKind, at: At, action: Action) -> Option<Taint> {
        self.0.push(Step {
            at,
            action,
            previous: None,
            depth: 1,
        });
        Some(Taint {
            kind,
            step: self.0.len() as StepId - 1,
        })
    }

    pub fn extend(&mut self, mut value: Value, at: At, action: &Action) -> Value {
        for taint in value.taints.iter_mut().flatten() {
            let last = &self.0[taint.step as usize];
            let previous = if last.depth == MOST_STEPS {
                last.previous
            } else {
                Some(taint.step)
            };
            let depth = MOST_STEPS.min(last.depth + 1);
            self.0.push(Step {
                at,
                action: action.clone(),
                previous,
                depth,
            });
            taint.step = self.0.len() as StepId - 1;
        }
        value
    }

    /// From the source on.
    pub fn steps(&self, taint: Taint) -> Vec<&Step> {
        let ids = std::iter::successors(Some(taint.step), |&id| self.0[id as usize].previous);
        let mut steps: Vec<&Step> = ids.map(|id| &self.0[id as usize]).collect();
        steps.reverse();
        steps
    }
}
