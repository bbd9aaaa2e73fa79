//! Just enough lexing, for any language, to tell literals and comments from code.
//!
//! `crate::lexer` needs a whole file and its language. This one starts anywhere, and also reads the code
//! that strings and comments quote.

use std::ops::Range;

use crate::pii::bytes::{Scan, is_alphanumeric, is_digit, is_quote};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A name, or a path such as `patient.name`.
    Name,
    Number,
    /// What stands between a literal's quotes.
    Text,
    Comment,
    Open,
    Close,
    /// `=`, `:`, `=>` or a comparison.
    Binding,
    Comma,
    /// `;`, `&&`, `?` or a line end.
    Stop,
    Other,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub class: Class,
    pub range: Range<usize>,
}

pub struct Lexer<'a> {
    source: &'a [u8],
    at: usize,
    /// Whether an operand may come next, so that `/` opens a pattern.
    expects_operand: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8], start: usize) -> Self {
        Self {
            source,
            at: start,
            expects_operand: false,
        }
    }

    /// The content and the end of the literal whose quote is at `start`.
    fn literal(&self, start: usize) -> (Range<usize>, usize) {
        let source = self.source;
        let quote = source[start];
        let width = if source[start..].starts_with(&[quote; 3]) {
            3
        } else {
            1
        };
        // Inside another literal, quotes are written `\"`.
        let nested = source.before(start) == b'\\';
        let raw_hashes = start - source.run_start(start, |byte| byte == b'#');
        let mut at = start + width;
        loop {
            at = source.run_end(at, |byte| byte != quote && byte != b'\\');
            let hashes = || source.run_end(at + 1, |byte| byte == b'#') - at - 1;
            match source.get(at) {
                None => return (start + width..source.len(), source.len()),
                Some(b'\\') if nested && source.at(at + 1) == quote => {
                    return (start + width..at, at + 2);
                }
                Some(b'\\') => at += 2,
                Some(_)
                    if source[at..].starts_with(&[quote; 3][..width]) && hashes() >= raw_hashes =>
                {
                    return (start + width..at, at + width + raw_hashes);
                }
                Some(_) => at += 1,
            }
        }
    }

    /// The content and the end of PHP's `<<<END … END`.
    fn here_document(&self, start: usize) -> (Range<usize>, usize) {
        let source = self.source;
        let name_start = source.run_end(start, |byte| b"<'\" ".contains(&byte));
        let name = &source[name_start..source.run_end(name_start, in_name)];
        let body = source.run_end(name_start, |byte| byte != b'\n');
        let closer = memchr::memchr_iter(b'\n', &source[body..]).find_map(|at| {
            let word = source.run_end(body + at + 1, |byte| byte == b' ' || byte == b'\t');
            let end = source.run_end(word, in_name);
            (&source[word..end] == name).then_some((body..body + at, end))
        });
        closer.unwrap_or((body..source.len(), source.len()))
    }

    /// The bracket of Ruby's `%w[…]` or `%(…)`, but not of Python's format `%(name)s`.
    fn percent_bracket(&self, percent: usize) -> Option<usize> {
        let source = self.source;
        let is_lettered = b"qQwWiI".contains(&source.at(percent + 1));
        let open = percent + 1 + usize::from(is_lettered);
        let is_format = || {
            let close = source.run_end(open + 1, in_name);
            source.at(close) == b')' && source.at(close + 1).is_ascii_alphabetic()
        };
        let is_literal = is_lettered || self.expects_operand && !is_format();
        (b"([{".contains(&source.at(open)) && is_literal).then_some(open)
    }

    /// Whether the colon at `start` begins Ruby's `:name`.
    fn is_symbol(&self, start: usize) -> bool {
        let (before, first) = (self.source.before(start), self.source.at(start + 1));
        (before.is_ascii_whitespace() || b"([{,=>".contains(&before))
            && in_name(first)
            && !is_digit(first)
    }

    /// The content and the end of Ruby's `%q(…)`, whose bracket is at `open`.
    fn bracketed_literal(&self, open: usize) -> (Range<usize>, usize) {
        let mut depth = 0;
        let length = self.source[open..].iter().position(|byte| {
            depth += isize::from(b"([{".contains(byte)) - isize::from(b")]}".contains(byte));
            depth == 0
        });
        let close = length.map_or(self.source.len(), |length| open + length);
        (open + 1..close, self.source.len().min(close + 1))
    }

    /// Whether the `'` at `start` is an apostrophe or begins a Rust lifetime.
    fn is_lone_apostrophe(&self, start: usize) -> bool {
        let source = self.source;
        let word = &source[source.run_start(start, is_alphanumeric)..start];
        let is_prefix = word.len() <= 2 && word.iter().all(|byte| b"bfruBFRU".contains(byte));
        let after_name = source.at(source.run_end(start + 1, in_name));
        let is_lifetime = matches!(source.before(start), b'&' | b'<')
            && after_name != b'\''
            && source.at(start + 1).is_ascii_lowercase();
        let is_keyword = matches!(word, b"return" | b"case" | b"in" | b"of");
        is_lifetime || !is_prefix && !is_keyword
    }

    /// The end of a pattern literal such as `/['"]/`, whose quotes open nothing.
    fn end_of_pattern(&self, start: usize) -> Option<usize> {
        const MAX_BYTES: usize = 80;
        let near = &self.source[..self.source.len().min(start + MAX_BYTES)];
        let end = near.run_end(start + 1, |byte| byte != b'/' && byte != b'\n');
        (near.at(end) == b'/').then_some(end + 1)
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let source = self.source;
        let start = source.run_end(self.at, |byte| byte != b'\n' && byte.is_ascii_whitespace());
        let first = *source.get(start)?;
        let second = source.at(start + 1);
        let line_end = || source.run_end(start, |byte| byte != b'\n');
        let starts_line = || {
            matches!(
                source.before(source.run_start(start, |byte| byte == b' ' || byte == b'\t')),
                0 | b'\n'
            )
        };
        let mut content = None;
        let (class, end) = match first {
            b'\'' if self.is_lone_apostrophe(start) => (Class::Other, start + 1),
            _ if is_quote(first) => {
                let (inner, end) = self.literal(start);
                content = Some(inner);
                (Class::Text, end)
            }
            b'<' if source[start..].starts_with(b"<<<") => {
                let (inner, end) = self.here_document(start);
                content = Some(inner);
                (Class::Text, end)
            }
            b'%' if let Some(open) = self.percent_bracket(start) => {
                let (inner, end) = self.bracketed_literal(open);
                content = Some(inner);
                (Class::Text, end)
            }
            b':' if self.is_symbol(start) => {
                let end = source.run_end(start + 1, in_name);
                content = Some(start + 1..end);
                (Class::Text, end)
            }
            b'/' if second == b'/' && source.before(start) != b':' => (Class::Comment, line_end()),
            b'#' if second == b' ' || second.is_ascii_uppercase() => (Class::Comment, line_end()),
            // `#was Ada`, but not the private field of `this.#name`.
            b'#' if second.is_ascii_lowercase() && source.before(start) == b' ' => {
                (Class::Comment, line_end())
            }
            b'*' if second == b' ' && starts_line() => (Class::Comment, line_end()),
            b'/' if second == b'*' => {
                let length = memchr::memmem::find(&source[start..], b"*/");
                (
                    Class::Comment,
                    length.map_or(source.len(), |length| start + length + 2),
                )
            }
            b'/' if self.expects_operand => match self.end_of_pattern(start) {
                Some(end) => {
                    content = Some(start + 1..end - 1);
                    (Class::Text, end)
                }
                None => (Class::Other, start + 1),
            },
            _ if is_digit(first) => (Class::Number, end_of_path(source, start)),
            _ if in_name(first) => (Class::Name, end_of_path(source, start)),
            b'(' | b'[' | b'{' => (Class::Open, start + 1),
            b')' | b']' | b'}' => (Class::Close, start + 1),
            b',' => (Class::Comma, start + 1),
            b'?' | b'|' if second == first => (Class::Other, start + 2),
            b'&' if second == first => (Class::Stop, start + 2),
            b'?' if second == b' ' && source.before(start) == b' ' => (Class::Stop, start + 1),
            b';' | b'\n' => (Class::Stop, start + 1),
            b':' if second == b':' => (Class::Other, start + 2),
            b'!' if second != b'=' => (Class::Other, start + 1),
            b'=' | b':' | b'!' | b'<' | b'>' => (
                Class::Binding,
                source.run_end(start + 1, |byte| b"=>~".contains(&byte)),
            ),
            _ => (Class::Other, start + 1),
        };
        if class == Class::Comment {
            content = Some((start + if first == b'/' { 2 } else { 1 })..end);
        }
        self.at = end;
        self.expects_operand =
            matches!(class, Class::Open | Class::Comma) || class == Class::Binding && first != b'<';
        Some(Token {
            class,
            range: content.unwrap_or(start..end),
        })
    }
}

fn in_name(byte: u8) -> bool {
    is_alphanumeric(byte) || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

fn end_of_path(source: &[u8], start: usize) -> usize {
    let mut end = source.run_end(start, in_name);
    loop {
        let joint = match &source[end..] {
            [b'.', ..] => 1,
            [b'-', b'>', ..] | [b'?' | b'!' | b'&', b'.', ..] | [b':', b':', ..] => 2,
            _ => return end,
        };
        if !in_name(source.at(end + joint)) {
            return end;
        }
        end = source.run_end(end + joint, in_name);
    }
}
