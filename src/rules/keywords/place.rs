//! Where a term must stand for it to count, judged from the bytes around it.

use std::ops::Range;

use bstr::ByteSlice;

use crate::lexer::{Syntax, Traits};
use crate::rules::sinks::CLIENT_SUFFIXES;
use crate::rules::words::begins_word;

/// How far a path is followed. Past it, the path is taken to go on as it should.
const LONGEST_PATH: usize = 256;

#[derive(Clone)]
pub enum Place {
    Anywhere,
    /// As a name's last word, or before one such as `Service`.
    EndOfName,
    /// As part of a longer name that is called.
    InCall,
    /// As a whole name, with these members after it, each as joined words.
    StartOfPath {
        members: Vec<Box<[u8]>>,
        needs_stream: bool,
    },
    /// As a whole name that is called, or gets another name: `say = console.log` and `{ log: say } =`.
    Called,
    /// The same, or where it is set. Where calls need no brackets, only as a member.
    Method,
    /// Before `:` or `=` or, as a shorthand key, before `,` or `}`.
    Key,
}

impl Place {
    /// Whether a term in this place is never the start of a longer name, `Async` apart.
    pub fn is_whole_name(&self) -> bool {
        matches!(self, Self::StartOfPath { .. } | Self::Called | Self::Method)
    }

    #[inline]
    pub fn holds(&self, text: &[u8], term: Range<usize>, syntax: &Syntax) -> bool {
        let (before, after) = (&text[..term.start], &text[term.end..]);
        if self.is_whole_name() && !(begins_name(before) && ends_name(after, &[b"async"])) {
            return false;
        }
        let after_name = || &text[name_around(text, term.clone()).end..];
        match self {
            Self::Anywhere => true,
            Self::EndOfName => ends_name(after, CLIENT_SUFFIXES),
            Self::InCall => {
                !(begins_name(before) && ends_name(after, &[]))
                    && may_be_called(after_name(), syntax)
            }
            Self::StartOfPath {
                members,
                needs_stream,
            } => match after_members(after_name(), members) {
                Path::Other => false,
                Path::Found(arguments) => !needs_stream || names_a_stream(arguments),
                Path::Hidden => true,
            },
            Self::Method if syntax.has(Traits::COMMAND_CALLS) => {
                is_member(before) || after.starts_with(b"(")
            }
            Self::Method
                if text[term.clone()].eq_ignore_ascii_case(b"user") && next_is(after, b"=") =>
            {
                true
            }
            Self::Called | Self::Method => {
                may_be_called(after_name(), syntax) || may_be_renamed(before, after_name())
            }
            Self::Key => {
                (next_is(after, b":=,}") || ends_statement(after))
                    && !before.last().is_some_and(u8::is_ascii_alphanumeric)
            }
        }
    }
}

/// Whether a call's arguments can begin here.
fn may_be_called(after_name: &[u8], syntax: &Syntax) -> bool {
    match (after_name, after_name.trim_ascii_start()) {
        (_, [b'(', ..] | [b'?', b'.', b'(', ..] | [b'/', b'*', ..]) => true,
        ([b'<', b'/', ..], _) => false,
        ([b'<', ..] | [b':', b':', b'<', ..], _) => true,
        ([b'!', ..], _) if syntax.has(Traits::MACROS_AND_LIFETIMES) => true,
        (_, [b'{', ..]) => syntax.has(Traits::TRAILING_LAMBDAS),
        _ => syntax.has(Traits::COMMAND_CALLS),
    }
}

fn may_be_renamed(before: &[u8], after_name: &[u8]) -> bool {
    let near = &after_name[..after_name.len().min(LONGEST_PATH)];
    match near.trim_ascii_start() {
        _ if ends_statement(near) => is_member(before),
        [b':', ..] => near
            .find_byteset(b"{}")
            .is_some_and(|end| near[end] == b'}' && next_is(&near[end + 1..], b"=")),
        next => next.starts_with(b".bind") || next.starts_with(b"as "),
    }
}

fn is_member(before: &[u8]) -> bool {
    matches!(
        before.trim_ascii_end(),
        [.., b'.'] | [.., b'-', b'>'] | [.., b':', b':']
    )
}

/// Whether only blanks come before a semicolon, a comment or the line's end.
fn ends_statement(after: &[u8]) -> bool {
    let blanks = after.iter().take_while(|byte| b" \t".contains(byte));
    matches!(
        after[blanks.count()..],
        [] | [b';' | b'\r' | b'\n' | b'#', ..] | [b'/', b'/' | b'*', ..]
    )
}

/// The whole name that a term is part of, or as much of a long one as says what it is.
pub fn name_around(text: &[u8], term: Range<usize>) -> Range<usize> {
    const REACH: usize = 96;
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let before = text[..term.start].iter().rev().take(REACH);
    let after = text[term.end..].iter().take(REACH);
    term.start - before.take_while(in_name).count()..term.end + after.take_while(in_name).count()
}

/// Whether a term is a chance run of letters in Base64, which spells every short word sooner or later.
pub fn is_encoded(text: &[u8], term: Range<usize>) -> bool {
    const SHORTEST_RUN: usize = 64;
    let in_run = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let before = text[..term.start].iter().rev().take(SHORTEST_RUN);
    let after = text[term.end..].iter().take(SHORTEST_RUN);
    let run = &text[term.start - before.take_while(in_run).count()
        ..term.end + after.take_while(in_run).count()];
    // A path or a name of that length is mostly small letters.
    run.len() >= SHORTEST_RUN
        && run.iter().filter(|byte| byte.is_ascii_lowercase()).count() * 3 < run.len() * 2
}

fn next_is(after: &[u8], marks: &[u8]) -> bool {
    let next = (after.iter().take(LONGEST_PATH)).find(|byte| !b" \t\r\n\"'".contains(byte));
    next.is_some_and(|next| marks.contains(next))
}

fn begins_name(before: &[u8]) -> bool {
    let last = before.iter().rfind(|&&byte| byte != b'_');
    !last.is_some_and(u8::is_ascii_alphanumeric)
}

/// Whether the name ends here, or goes on with one of these words.
fn ends_name(after: &[u8], suffixes: &[&[u8]]) -> bool {
    let next = after.iter().position(|&byte| byte != b'_');
    let rest = &after[next.unwrap_or(after.len())..];
    !rest.first().is_some_and(u8::is_ascii_alphanumeric)
        || (suffixes.iter()).any(|suffix| {
            rest.get(..suffix.len())
                .is_some_and(|word| word.eq_ignore_ascii_case(suffix))
        })
}

enum Path<'a> {
    /// With the text after it.
    Found(&'a [u8]),
    /// Behind a comment, a string or much else.
    Hidden,
    Other,
}

/// Follows a path through accessors, calls and indexes.
fn after_members<'a>(text: &'a [u8], members: &[Box<[u8]>]) -> Path<'a> {
    let (mut at, mut depth) = (0, 0_u32);
    for member in members {
        loop {
            match text.get(at).filter(|_| at < LONGEST_PATH) {
                None | Some(b'/' | b'#') => return Path::Hidden,
                Some(b'"' | b'\'' | b'`') if depth > 0 => return Path::Hidden,
                Some(b'(' | b'[') => depth += 1,
                Some(b')' | b']') if depth > 0 => depth -= 1,
                Some(byte) if depth > 0 || b".:->?!&_\\ \t\r\n".contains(byte) => {}
                Some(_) => break,
            }
            at += 1;
        }
        match end_of_term(text, at, member, false) {
            Some(end) => at = end,
            None => return Path::Other,
        }
    }
    Path::Found(&text[at..])
}

/// Whether a call's first argument can be standard output or error.
fn names_a_stream(arguments: &[u8]) -> bool {
    let near = &arguments[..arguments.len().min(LONGEST_PATH)];
    let first = near.split(|&byte| byte == b',').next().unwrap_or(near);
    let mut runs = first.windows(3);
    runs.any(|run| run.eq_ignore_ascii_case(b"std"))
}

/// Where the word ends, if `rest` stands at `at` with any separators.
#[inline]
pub fn end_of_term(text: &[u8], mut at: usize, rest: &[u8], plurals: bool) -> Option<usize> {
    let letter_at = |at: usize| text.get(at).map_or(0, u8::to_ascii_lowercase);
    for &letter in rest {
        at += usize::from(!letter_at(at).is_ascii_alphanumeric());
        if letter_at(at) != letter {
            return None;
        }
        at += 1;
    }
    let ends = |end: usize| !letter_at(end).is_ascii_alphabetic() || begins_word(text, end);
    let plural = match [letter_at(at), letter_at(at + 1)] {
        [b's', _] if plurals => 1,
        [b'e', b's'] if plurals => 2,
        _ => 0,
    };
    [at, at + plural].into_iter().find(|&end| ends(end))
}
