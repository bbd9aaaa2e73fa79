//! What the words beside a value say of it: keys, format strings and prose.

use std::ops::Range;

use super::Flow;
use super::code::Code;
use super::value::{Action, Grade, Nature, Value};
use crate::lexer::{At, Kind};
use crate::rules::DataKind;
use crate::rules::vocabulary::{Lists, Meaning, Owner};
use crate::rules::words::{Words, without_verb};

/// The most bytes before a value that are read as its label.
const LONGEST_LABEL: usize = 80;
/// The most words in a label.
const MOST_LABEL_WORDS: usize = 4;

/// Part of a string that says what a later argument is.
pub struct Label {
    token: At,
    /// The text before the value.
    prose: Range<usize>,
    /// The name inside a placeholder such as `{Dob}`, or a whole string that is one word.
    key: Range<usize>,
    /// The string is an argument of its own, with no placeholder.
    is_whole: bool,
}

/// The labels that a string gives to the arguments after it.
#[derive(Default)]
pub struct Labels {
    token: At,
    rest: Range<usize>,
    has_placeholders: bool,
}

impl Labels {
    pub fn after(code: Code, token: At) -> Self {
        Self {
            token,
            rest: code.token(token).range(),
            has_placeholders: false,
        }
    }

    pub fn fills_placeholders(&self) -> bool {
        self.has_placeholders
    }

    pub fn next(&mut self, code: Code) -> Option<Label> {
        let text = code
            .source
            .get(self.rest.clone())
            .filter(|text| !text.is_empty());
        let (start, token) = (self.rest.start, self.token);
        let Some((placeholder, name)) = text.and_then(find_placeholder) else {
            let whole = std::mem::take(&mut self.rest);
            let is_key = text?
                .iter()
                .all(|&byte| byte.is_ascii_alphanumeric() || b"_.-$".contains(&byte));
            let key = if is_key { whole.clone() } else { 0..0 };
            return (!std::mem::take(&mut self.has_placeholders)).then_some(Label {
                token,
                prose: whole,
                key,
                is_whole: true,
            });
        };
        self.has_placeholders = true;
        self.rest.start += placeholder.end;
        Some(Label {
            token,
            prose: start..start + placeholder.start,
            key: start + name.start..start + name.end,
            is_whole: false,
        })
    }
}

/// The first `%s`, `{}` or `{Name}`, and the name in it.
fn find_placeholder(text: &[u8]) -> Option<(Range<usize>, Range<usize>)> {
    memchr::memchr2_iter(b'%', b'{', text).find_map(|at| {
        let rest = &text[at + 1..text.len().min(at + 48)];
        if text[at] == b'%' {
            let flags = rest
                .iter()
                .take_while(|byte| b"+#-.0123456789$".contains(byte))
                .count();
            let is_verb = rest
                .get(flags)
                .is_some_and(|&verb| verb.is_ascii_alphabetic() || verb == b'@');
            return is_verb.then_some((at..at + flags + 2, 0..0));
        }
        let length = rest
            .iter()
            .position(|&byte| !byte.is_ascii_alphanumeric() && !b"_@:?#.".contains(&byte))?;
        (rest[length] == b'}').then_some((at..at + length + 2, at + 1..at + 1 + length))
    })
}

/// The last phrase of a text, and whether a mark such as `:` sets it off from what follows.
fn last_phrase(text: &[u8]) -> (&[u8], bool) {
    let mut text = &text[text.len().saturating_sub(LONGEST_LABEL)..];
    let mut is_marked = false;
    while let Some((&last, rest)) = text.split_last() {
        match (last, rest.split_last()) {
            (b'n' | b't', Some((b'\\', rest))) => text = rest,
            (b':' | b'=' | b'>' | b'#', _) => (text, is_marked) = (rest, true),
            (
                b' ' | b'\t' | b'\n' | b'\r' | b'"' | b'\'' | b'`' | b'\\' | b'*' | b'(' | b'['
                | b'<' | b'-',
                _,
            ) => text = rest,
            _ => break,
        }
    }
    let start = text
        .iter()
        .rposition(|&byte| !byte.is_ascii_alphanumeric() && !b" _.'-".contains(&byte));
    let phrase = &text[start
        .map_or(0, |start| start + 1 + usize::from(text[start] == b'\\'))
        .min(text.len())..];
    let sentence = phrase
        .windows(2)
        .rposition(|pair| pair == b". " || pair == b"- ");
    (&phrase[sentence.map_or(0, |end| end + 2)..], is_marked)
}

impl<'a> Flow<'a> {
    pub(super) fn with_label(&mut self, value: Value, label: &Label, owner: Owner) -> Value {
        // A message after a logger's tag is text of its own, and no value of that tag.
        if value.nature == Nature::Unknown
            && value.fields.is_none()
            && value.literal.is_some()
            && label.is_whole
        {
            return value;
        }
        if label.key.is_empty() {
            return self.with_phrase(value, label.token, label.prose.clone(), label.is_whole);
        }
        // Of two strings in a row, the second is a value only if it is a number.
        if value.nature == Nature::Constant
            && value
                .literal
                .is_none_or(|at| digits(self.code.text(at)) < 5)
        {
            return value;
        }
        let value = self.with_key_text(
            value,
            &self.code.source[label.key.clone()],
            label.token,
            owner,
        );
        if label.key == label.prose {
            value
        } else {
            self.with_prose(value, label.token, label.prose.clone())
        }
    }

    /// `"ssn": value`. The owner is whose fields the keys are.
    pub(super) fn with_key(&mut self, value: Value, key: At, owner: Owner) -> Value {
        self.with_key_text(value, self.code.text(key), key, owner)
    }

    /// `setDob(value)`.
    pub(super) fn with_setter(&mut self, value: Value, method: At) -> Value {
        let key = without_verb(self.code.text(method));
        self.with_key_text(value, key, method, Owner::Unknown)
    }

    fn with_key_text(&mut self, mut value: Value, key: &'a [u8], at: At, owner: Owner) -> Value {
        if value.nature != Nature::Unknown && value.literal.is_none() || key.len() > LONGEST_LABEL {
            return value;
        }
        let meaning = self.meaning_of(key);
        let owned = meaning
            .owned
            .and_then(|kind| owner.field(kind, false))
            .map(|kind| (kind, false));
        let Some((kind, vague)) = owned
            .or(meaning.data)
            .filter(|_| meaning.owner != Owner::Person)
        else {
            return value;
        };
        let is_evidence = match value.nature {
            // An object under a record's name is judged by its own keys.
            Nature::Unknown => {
                value.fields.is_none() || kind != DataKind::PatientRecord || !value.is_tainted()
            }
            Nature::Constant => {
                !vague
                    && value.fields.is_none()
                    && value
                        .literal
                        .is_some_and(|literal| self.looks_like(literal, kind))
            }
            _ => false,
        };
        if is_evidence {
            self.add_label(
                &mut value,
                kind,
                if vague { Grade::Suspected } else { Grade::Sure },
                at,
                &Words::of(key),
            );
        }
        value
    }

    /// `"DOB: " + value`.
    pub(super) fn with_prose(&mut self, value: Value, token: At, prose: Range<usize>) -> Value {
        self.with_phrase(value, token, prose, false)
    }

    fn with_phrase(
        &mut self,
        mut value: Value,
        token: At,
        prose: Range<usize>,
        is_set_off: bool,
    ) -> Value {
        if value.nature != Nature::Unknown {
            return value;
        }
        let (phrase, is_marked) = last_phrase(&self.code.source[prose]);
        let is_marked = is_marked || is_set_off;
        let words = Words::of(phrase);
        let words = if is_marked && value.owned.is_none() {
            words.before_outcome()
        } else {
            words
        };
        let Some((count, meaning)) = self.term_ending(&words) else {
            // Whatever a prompt sets off under a heading is the text that it is about.
            if is_marked
                && self.in_health_code
                && !value.is_tainted()
                && self.code.kind(token + 2) == Kind::Name
            {
                value.add(
                    Grade::FreeText,
                    self.trail.begin(
                        DataKind::Clinical,
                        token + 2,
                        Action::Named(token + 2..token + 3),
                    ),
                );
            }
            return value;
        };
        let vocabulary = &self.tables.vocabulary;
        let is_counted = vocabulary
            .meaning(&words, false)
            .is(Lists::FLAG_PREFIXES | Lists::SANITIZERS);
        let is_heading =
            is_marked && words.len() <= count + 1 && !vocabulary.mentions(&words, Lists::EVENTS);
        let owned = value
            .owned
            .and_then(|kind| meaning.owner.field(kind, false));
        let (kind, grade) = match (owned, meaning.data) {
            _ if is_counted => return value,
            (Some(kind), _) if meaning.owner != Owner::Clinical => (kind, Grade::Sure),
            _ if meaning.owner == Owner::Person => return value,
            (
                _,
                Some((
                    kind @ (DataKind::RecordNumber
                    | DataKind::PatientIdentity
                    | DataKind::PatientId),
                    false,
                )),
            ) if !is_set_off || is_heading => (kind, Grade::Sure),
            // `Email updated: ${result}` tells of a message, where `Patient updated:` tells of the record.
            (_, Some((DataKind::Personal, _))) if words.len() < Words::of(phrase).len() => {
                return value;
            }
            (_, Some((kind, false))) if is_heading => (kind, Grade::Sure),
            (_, Some((kind, _))) if is_marked && kind != DataKind::Personal => {
                (kind, Grade::Suspected)
            }
            _ => return value,
        };
        self.add_label(&mut value, kind, grade, token, &words.last(count));
        value
    }

    /// The longest term that a phrase ends with, as a count of words and a meaning.
    fn term_ending(&self, words: &Words) -> Option<(usize, Meaning)> {
        let vocabulary = &self.tables.vocabulary;
        let ends_in_term = |count: usize| {
            let meaning = vocabulary.meaning(&words.last(count), self.in_health_code);
            let is_cut = vocabulary.mentions(&words.last(count), Lists::PREPOSITIONS)
                && !vocabulary.is_term(&words.last(count));
            let is_term = meaning
                .data
                .is_some_and(|(kind, _)| meaning.is_plain_term || kind == DataKind::PatientId);
            (is_term && !is_cut && !meaning.is(Lists::READERS)).then_some((count, meaning))
        };
        (1..=words.len().min(MOST_LABEL_WORDS))
            .rev()
            .find_map(ends_in_term)
    }

    fn add_label(
        &mut self,
        value: &mut Value,
        kind: DataKind,
        grade: Grade,
        at: At,
        label: &Words,
    ) {
        // What is labelled an id is not the whole record that its name suggests.
        if kind == DataKind::PatientId {
            value.taints[grade as usize].take_if(|taint| {
                taint.kind == DataKind::PatientRecord
                    && value.fields.is_none()
                    && value.literal.is_none()
            });
        }
        if value.taint(grade).is_some_and(|taint| taint.kind >= kind) {
            return;
        }
        // Only words of the vocabulary are shown, since the rest of a string may be anything.
        let shown = self.tables.vocabulary.known_words(label);
        value.add(grade, self.trail.begin(kind, at, Action::Labelled(shown)));
    }

    /// A string's own content: a labelled number, a model's host, or talk of a patient.
    pub(super) fn text_value(&mut self, token: At) -> Value {
        let (text, start) = (self.code.text(token), self.code.token(token).start as usize);
        let mut value = Value {
            literal: Some(token).filter(|_| !text.is_empty()),
            ..Value::default()
        };
        if self.may_call_a_model {
            value.endpoint = self.tables.sinks.host_in(text);
        }
        if self.in_health_code && self.may_call_a_model && text.len() > 16 {
            value.speaks_of_patient = self.rules.speaks_of_a_patient(text, self.language);
        }
        let mut from = 0;
        while let Some(found) = text[from..].iter().position(u8::is_ascii_digit) {
            let number = from + found;
            from = number
                + text[number..]
                    .iter()
                    .take_while(|byte| b"0123456789-/ .".contains(byte))
                    .count();
            if digits(&text[number..from]) < 5 || value.is_tainted() {
                continue;
            }
            let words = Words::of(last_phrase(&self.code.source[start..start + number]).0);
            if let Some((
                count,
                Meaning {
                    data: Some((kind, false)),
                    ..
                },
            )) = self.term_ending(&words)
                && matches!(
                    kind,
                    DataKind::RecordNumber | DataKind::PatientIdentity | DataKind::Personal
                )
            {
                self.add_label(&mut value, kind, Grade::Sure, token, &words.last(count));
            }
        }
        value
    }

    /// Whether a literal is a key, a type's name or a stand-in such as "unknown".
    pub(super) fn is_placeholder(&mut self, literal: At) -> bool {
        let text = self.code.text(literal);
        let meaning = if text.len() < LONGEST_LABEL {
            self.meaning_of(text)
        } else {
            Meaning::default()
        };
        let is_word = !text.contains(&b'@') && digits(text) == 0;
        let is_constant = text.contains(&b'_') && !text.contains(&b'@') && digits(text) < 5;
        !text.iter().any(u8::is_ascii_alphanumeric)
            || is_constant
            || (is_word
                && (meaning.is_plain_term
                    || meaning.is(Lists::PLACEHOLDERS
                        | Lists::NEUTRAL
                        | Lists::SANITIZERS
                        | Lists::HARMLESS)))
    }

    /// Whether a hard-coded value under a key of this kind could be the real thing.
    fn looks_like(&mut self, literal: At, kind: DataKind) -> bool {
        let text = self.code.text(literal);
        let is_short_text = self.code.kind(literal) == Kind::Text
            && text.len() < 48
            && !self.is_placeholder(literal);
        let is_name = is_short_text
            && text
                .split(|&byte| byte == b' ')
                .all(|word| word.first().is_some_and(u8::is_ascii_uppercase));
        match kind {
            DataKind::RecordNumber => digits(text) >= 5,
            DataKind::Personal | DataKind::PatientIdentity => {
                digits(text) >= 6 || (is_short_text && text.contains(&b'@')) || is_name
            }
            DataKind::Clinical => {
                is_short_text && text.iter().filter(|&&byte| byte == b' ').count() < 4
            }
            DataKind::PatientRecord => is_name && text.contains(&b' '),
            DataKind::PatientId => false,
        }
    }
}

fn digits(text: &[u8]) -> usize {
    text.iter().filter(|byte| byte.is_ascii_digit()).count()
}
