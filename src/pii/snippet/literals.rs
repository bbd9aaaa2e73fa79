//! Finds the literals that code gives to a sensitive name.

use std::ops::Range;

use super::lexer::{Class, Lexer, Token};
use super::message::Message;
use super::{CLINICAL_MARK, Mask};
use crate::pii::bytes::{Scan, is_alphanumeric, is_hump};
use crate::pii::keywords::{Key, Words};
use crate::pii::redact::short_name;
use crate::pii::{Kind, Label, fields, label};

/// A name with one of these anywhere in it is sensitive.
static SENSITIVE_WORDS: Words<32> =
    Words::of("patient patients diagnosis diagnoses dob ssn mrn birthdate medicalrecord");

/// Words and methods that bind or compare, as `=` does.
static BINDING_WORDS: Words<64> = Words::of(
    "is to in eq ne like equals equalsignorecase equal includes contains startswith endswith compareto tobe
     toequal push append add set",
);

/// A name that ends with one of these says how many records there are or where, and holds none.
static MEASURES: Words<32> =
    Words::of("count length len size total index limit offset page timeout table");

/// Words that end an expression.
static STOP_WORDS: Words<16> = Words::of("and if then else do unless");

/// A function whose name begins with one of these takes a message, not a value.
static REPORTING_VERBS: Words<32> =
    Words::of("log print track capture report debug info warn error trace");

/// Longer names are judged by their end.
pub const MAX_NAME_BYTES: usize = 96;

/// Says whether a name is sensitive to the caller's rules.
pub type IsSensitive<'a> = &'a dyn Fn(&[u8]) -> bool;

/// What a sensitive name holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Value(&'static str),
    /// A bare `name`, which as often names an event or a field.
    Name,
}

/// The expression being given to a sensitive name.
#[derive(Clone, Copy)]
struct Binding {
    holds: Holds,
    depth: isize,
    has_operand: bool,
    /// The token that began it: an operator, the bracket of a call, or the comma after a key.
    opener: Class,
    /// A comparison ends at a `?`, and an assignment takes both its branches.
    compares: bool,
}

/// What a stretch of code holds.
#[derive(Default)]
pub struct Literals {
    /// Literals given to a sensitive name.
    pub masks: Vec<Mask>,
    /// The content of the other literals and of comments.
    pub prose: Vec<Range<usize>>,
}

impl Literals {
    /// Adds the strings and comments that were taken for code, as those that open on an earlier line are.
    pub fn add_prose(&mut self, ranges: impl Iterator<Item = Range<usize>>) {
        let masked = self.masks.iter().map(|mask| &mask.range);
        let known = self.prose.iter().chain(masked);
        // Lexers differ on whether a comment's opening mark is part of it.
        let covers = |known: &Range<usize>, range: &Range<usize>| {
            known.start <= range.start + 2 && range.end <= known.end
        };
        let missed = ranges.filter(|range| !known.clone().any(|known| covers(known, range)));
        let missed: Vec<_> = missed.collect();
        self.prose.extend(missed);
    }
}

/// Reads `source` from `start`, and keeps what ends after `keep_from`.
pub fn read(source: &[u8], start: usize, keep_from: usize, is_listed: IsSensitive<'_>) -> Literals {
    let mut literals = Literals::default();
    let mut tokens = Lexer::new(source, start).peekable();
    let mut depth = 0;
    let mut binding: Option<Binding> = None;
    // The name or key that an operator here would apply to, and the literal of `"Ada" == name`.
    let mut subject: Option<Token> = None;
    let mut compared: Option<Token> = None;
    let mut message: Option<Message> = None;
    let mut previous = Class::Stop;
    while let Some(token) = tokens.next() {
        let text = &source[token.range.clone()];
        let of_subject =
            |subject: &Option<Token>| holds(&source[subject.as_ref()?.range.clone()], is_listed);
        let subject_is_key = subject
            .as_ref()
            .is_some_and(|subject| subject.class == Class::Text);
        let next = tokens
            .peek()
            .map(|next| (next.class, &source[next.range.clone()]));
        let next_is_literal = matches!(next, Some((Class::Text | Class::Number, _)));
        let mut binds = None;
        let mut masked = None;
        match token.class {
            Class::Binding => {
                binds = of_subject(&subject);
                compared = subject.take().filter(|subject| {
                    subject.class != Class::Name && text.len() > 1 && text != b"=>"
                });
            }
            Class::Name if BINDING_WORDS.has(text) && subject.is_some() => {
                binds = of_subject(&subject.take())
            }
            // A default, as in `diagnosis ?? "…"`.
            Class::Name | Class::Other
                if matches!(text, b"??" | b"||" | b"or")
                    && previous == Class::Name
                    && next_is_literal =>
            {
                binds = of_subject(&subject.take()).filter(|_| binding.is_none())
            }
            Class::Name if STOP_WORDS.has(text) => {
                // An argument takes both branches of `a if b else c`.
                let is_branch = depth > 0 && matches!(text, b"if" | b"else");
                binding = binding
                    .filter(|binding| binding.depth < depth || is_branch && !binding.compares)
            }
            Class::Name => {
                // After `"ssn", ` only a literal is the value.
                binding = binding.filter(|binding| {
                    binding.opener != Class::Comma || binding.depth < depth || text.len() == 1
                });
                masked = compared
                    .take()
                    .and_then(|literal| Some((literal, holds(text, is_listed)?)));
                // In Go's `var ssn string = …` the name comes before its type.
                if previous != Class::Name || of_subject(&subject).is_none() {
                    subject = Some(token.clone());
                }
            }
            Class::Open => {
                depth += 1;
                let callee = subject.take();
                // `getMrn()` is as good as a name for what follows it.
                subject = callee
                    .clone()
                    .filter(|_| source[token.range.start..].starts_with(b"()"));
                let callee = callee.filter(|subject| {
                    subject.class == Class::Name
                        && text == b"("
                        && subject.range.end == token.range.start
                });
                binds = callee.and_then(|callee| argument_holds(&source[callee.range], is_listed));
            }
            Class::Close => {
                depth -= 1;
                binding = binding.filter(|binding| binding.depth <= depth);
            }
            Class::Comma | Class::Stop => {
                let next_goes_on = matches!(
                    next,
                    Some(
                        (Class::Text, _)
                            | (_, b"+" | b"." | b"?" | b":" | b"??" | b"||" | b"&&" | b"or")
                    )
                );
                let continues = |binding: &Binding| match text {
                    b"\n" => !binding.has_operand || next_goes_on,
                    b"?" => !binding.compares,
                    b"&&" => !binding.compares && next_is_literal,
                    _ => false,
                };
                binding = binding.filter(|binding| {
                    binding.depth < depth || binding.opener == Class::Open || continues(binding)
                });
                // `put("ssn", "…")`
                let key = subject.take().filter(|_| {
                    subject_is_key && token.class == Class::Comma && previous == Class::Text
                });
                binds = of_subject(&key);
                compared = None;
            }
            Class::Text | Class::Number => {
                let is_key = matches!(next, Some((Class::Binding, b":" | b"=>")));
                let is_index = is_subscript(source, &token);
                // The `2` of `patient = JSON.stringify(row, null, 2)`.
                let is_setting = |binding: &Binding| {
                    token.class == Class::Number
                        && text.len() < 4
                        && previous != Class::Binding
                        && binding.has_operand
                        && binding.holds != Holds::Value(short_name(Kind::DateOfBirth))
                };
                let binding = binding.filter(|binding| {
                    !(is_index || is_setting(binding) || is_key && binding.depth < depth)
                });
                let fills = |message: &Message| {
                    let is_setting =
                        token.class == Class::Number && text.len() < 4 && depth > message.depth;
                    !(is_index || is_key || is_setting)
                };
                let holds = message.filter(fills).map(|message| message.holds);
                let holds = holds.or(binding.map(|binding| binding.holds));
                masked = holds.map(|holds| (token.clone(), holds));
                if token.class == Class::Text
                    && message.is_none_or(|message| !message.has_placeholders)
                {
                    message = Message::of(text, depth, is_listed);
                }
                subject = Some(token.clone());
            }
            Class::Comment | Class::Other => {}
        }
        message = message.filter(|message| match token.class {
            Class::Stop => depth > 0,
            Class::Name => message.has_placeholders || text.len() == 1,
            _ => depth >= message.depth,
        });
        if let Some(binding) = &mut binding {
            binding.has_operand |= matches!(token.class, Class::Name | Class::Text | Class::Number);
            binding.has_operand &= token.class != Class::Other;
        }
        // Inside a sensitive record or call, every literal is already covered.
        let is_outermost =
            binding.is_none_or(|outer| outer.depth == depth && outer.opener != Class::Open);
        if let Some(holds) = binds.filter(|_| is_outermost) {
            binding = Some(Binding {
                holds,
                depth,
                has_operand: false,
                opener: token.class,
                compares: matches!(text, [b'=' | b'!', b'=', ..] | [b'<' | b'>', ..]),
            });
        }
        let mask = masked.and_then(|(literal, holds)| mask(source, literal, holds));
        if token.range.end > keep_from {
            if mask.is_none() && matches!(token.class, Class::Text | Class::Comment) {
                literals.prose.push(token.range);
            }
            literals.masks.extend(mask);
        }
        previous = token.class;
    }
    literals
}

fn mask(source: &[u8], literal: Token, holds: Holds) -> Option<Mask> {
    let text = &source[literal.range.clone()];
    let is_identifier = || {
        let in_identifier = |byte: &u8| is_alphanumeric(*byte) || b"_./-".contains(byte);
        text.iter().all(in_identifier) && text.at(0).is_ascii_lowercase()
    };
    let is_harmless = match literal.class {
        // Counts and flags.
        Class::Number => {
            matches!(text, b"0" | b"1") && holds != Holds::Value(short_name(Kind::DateOfBirth))
                || holds == Holds::Name
        }
        _ if !has_own_text(text) || fields::PLACEHOLDERS.has(text) => true,
        // A field's name, as in `ssn = row.get("ssn")`.
        _ if is_identifier()
            && !text.iter().any(u8::is_ascii_digit)
            && Label::ending(text).is_some() =>
        {
            true
        }
        _ => {
            let is_compound =
                || text.contains(&b'_') || (1..text.len()).any(|at| is_hump(text, at));
            holds == Holds::Name && is_identifier() && is_compound()
        }
    };
    let mark = match holds {
        Holds::Value(mark) => mark,
        Holds::Name => short_name(Kind::Person),
    };
    (!is_harmless).then_some(Mask {
        range: literal.range,
        mark,
    })
}

/// Whether a literal has letters or digits beside interpolated names such as `${patient.name}`.
fn has_own_text(mut text: &[u8]) -> bool {
    while let [first, rest @ ..] = text {
        let name_end = rest.run_end(0, |byte| is_alphanumeric(byte) || b"_.".contains(&byte));
        text = match first {
            b'{' if rest.at(name_end) == b'}' => &rest[name_end..],
            _ if is_alphanumeric(*first) || !first.is_ascii() => return true,
            _ => rest,
        };
    }
    false
}

/// Whether a literal is the `0` of `rows[0]` or the key of `row["id"]`.
fn is_subscript(source: &[u8], literal: &Token) -> bool {
    let start = literal.range.start - usize::from(literal.class == Class::Text);
    let owner = source.before(start.wrapping_sub(1));
    source.before(start) == b'[' && (is_alphanumeric(owner) || matches!(owner, b']' | b')'))
}

/// What the name or key `name` holds, if it is sensitive.
pub fn holds(name: &[u8], is_listed: IsSensitive<'_>) -> Option<Holds> {
    let name = &name[name.len().saturating_sub(MAX_NAME_BYTES)..];
    // A message is no key, unless it ends as one does: `"Patient name: "`.
    let words = name.split(|byte| *byte == b' ').count();
    let is_key = name.trim_ascii().ends_with(b":")
        || words <= 3 && Label::ending(name).and_then(Label::kind).is_some();
    if words > 1 && !is_key {
        return None;
    }
    let is_sensitive = || {
        let mut later = Key::default();
        label::words_before(name, name.len()).any(|word| {
            let pair = later.prepend(&name[word.clone()]);
            later = Key::of(&name[word]);
            SENSITIVE_WORDS
                .find(later)
                .or(SENSITIVE_WORDS.find(pair))
                .is_some()
        })
    };
    let labelled = match Label::ending(name) {
        _ if label::words_before(name, name.len())
            .next()
            .is_some_and(|last| MEASURES.has(&name[last])) =>
        {
            None
        }
        Some(Label::Of(Kind::Organization | Kind::EngagementCode | Kind::SwiftBic)) => None,
        Some(Label::Clinical) => Some(Holds::Value(CLINICAL_MARK)),
        Some(label) if label.kind().is_some() => label.kind().map(short_name).map(Holds::Value),
        _ if is_sensitive() => Some(Holds::Value("VALUE")),
        Some(Label::Name)
            if label::words_before(name, name.len()).count() == 1 || name.ends_with(b".name") =>
        {
            Some(Holds::Name)
        }
        _ => None,
    };
    let member = name.rsplit(|byte| b".>".contains(byte)).next()?;
    labelled.or_else(|| is_listed(member).then_some(Holds::Value("VALUE")))
}

/// What the arguments of `setMrn(…)` or `patient.name.equals(…)` hold.
fn argument_holds(callee: &[u8], is_listed: IsSensitive<'_>) -> Option<Holds> {
    let method_start = callee.run_start(callee.len(), |byte| is_alphanumeric(byte) || byte == b'_');
    let (receiver, method) = callee.split_at(method_start);
    if BINDING_WORDS.has(method) {
        return holds(receiver, is_listed);
    }
    let verb = label::words_before(method, method.len()).last()?;
    if REPORTING_VERBS.has(&method[verb.clone()]) {
        return None;
    }
    if matches!(&method[verb.clone()], b"set" | b"Set" | b"with" | b"With")
        && Label::ending(method).is_none()
    {
        return is_listed(&method[verb.end..]).then_some(Holds::Value("VALUE"));
    }
    match Label::ending(method)? {
        Label::Name if method.len() <= "withName".len() => {
            holds(callee, is_listed).or(Some(Holds::Name))
        }
        _ => holds(method, is_listed),
    }
}
