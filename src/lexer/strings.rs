//! Strings and their holes.

use super::{Holes, Host, Inside, Kind, Lexer, Traits, is_word};

/// A string that is being read.
#[derive(Clone, Copy)]
pub(super) struct Literal {
    pub end: End,
    pub escapes: bool,
    pub multiline: bool,
    pub holes: Holes,
}

#[derive(Clone, Copy)]
pub(super) enum End {
    /// So many of `mark`, then so many `#`. A mark with a partner, as in `%w( )`, nests.
    Mark {
        mark: u8,
        partner: u8,
        repeats: u8,
        fence: u8,
        /// The partners that were still open at the last hole.
        depth: u32,
    },
    /// A heredoc's text ends at `body`, its last line at `after`, and the code goes on at `resume`.
    Heredoc { body: u32, after: u32, resume: u32 },
}

/// What ended a run of plain text.
enum Stop {
    /// The end of the string, with a closer of this length.
    Closer(usize),
    /// A hole, with an opener of this length.
    Hole(usize, u8),
    /// A variable without brackets, after a sigil of this length.
    Variable(usize),
    EndOfFile,
}

impl Lexer<'_> {
    /// Takes a string with no prefix and nothing special in it, as most are.
    #[inline]
    pub(super) fn plain_string(&mut self, mark: u8) -> bool {
        let start = self.position + 1;
        let end = self.masks.text_stops.next(start, self.source.len());
        let is_plain = end > start
            && matches!(self.source.get(end..), Some([closer, next, ..]) if *closer == mark && *next != mark)
            && !(self.last().kind == Kind::Name && self.touches_last())
            && self
                .syntax
                .quotes
                .iter()
                .any(|quote| quote.mark.as_bytes() == [mark])
            && !self.is_lifetime();
        if is_plain {
            self.position = start;
            self.emit_text(end);
            self.position += 1;
        }
        is_plain
    }

    /// A string whose quote follows `fence` hashes.
    pub(super) fn quote(&mut self, fence: usize) {
        let syntax = self.syntax;
        let rest = &self.rest()[fence..];
        let quote = syntax
            .quotes
            .iter()
            .find(|quote| rest.starts_with(quote.mark.as_bytes()));
        let Some(quote) = quote.filter(|_| !self.is_lifetime()) else {
            // A lifetime is no value, but Swift's `name` in backticks is one.
            let is_backtick = self.peek(0) == b'`';
            self.position += 1 + self.count(1, |byte| !is_backtick && is_word(byte));
            return;
        };
        let prefix = self.take_prefix();
        let prefixed = |by: &str| prefix.iter().any(|byte| by.as_bytes().contains(byte));
        let raw = prefixed(syntax.raw_prefixes);
        // In `@"""a"" b"` the second and third quotes are text.
        let repeats = if prefix.contains(&b'@') {
            1
        } else {
            quote.mark.len()
        };
        let holes = if prefixed(syntax.hole_prefixes) {
            Holes::Brace
        } else if self.in_macro() {
            Holes::BracedName
        } else if raw {
            Holes::None
        } else {
            quote.holes
        };
        let literal = Literal {
            end: End::Mark {
                mark: rest[0],
                partner: rest[0],
                repeats: repeats as u8,
                fence: fence as u8,
                depth: 0,
            },
            escapes: quote.escapes && !raw && fence == 0,
            multiline: (quote.multiline || prefix.contains(&b'@'))
                && self.position != self.broken_opener,
            holes,
        };
        self.begin(literal, fence + repeats);
    }

    /// Takes back the name just lexed if it is the `f` of `f"..."` or the like.
    fn take_prefix(&mut self) -> &'static [u8] {
        const PREFIXES: &[&str] = &[
            "f", "r", "b", "t", "u", "fr", "rf", "br", "rb", "tr", "rt", "$", "@", "$@", "@$", "$$",
        ];
        if self.last().kind != Kind::Name || !self.touches_last() {
            return b"";
        }
        let name = self.last_text();
        let Some(prefix) = PREFIXES
            .iter()
            .find(|prefix| prefix.as_bytes().eq_ignore_ascii_case(name))
        else {
            return b"";
        };
        self.next_flags = self.last().flags;
        self.out.tokens.pop();
        prefix.as_bytes()
    }

    fn is_lifetime(&self) -> bool {
        self.peek(0) == b'\''
            && self.syntax.has(Traits::MACROS_AND_LIFETIMES)
            && is_word(self.peek(1))
            && self.peek(1 + self.count(1, is_word)) != b'\''
    }

    fn in_macro(&self) -> bool {
        self.syntax.has(Traits::MACROS_AND_LIFETIMES)
            && self.out.tokens[self.parent.saturating_sub(1) as usize].kind == Kind::Not
    }

    pub(super) fn fenced_string(&mut self) -> bool {
        let fence = self
            .rest()
            .iter()
            .take(255)
            .take_while(|&&byte| byte == b'#')
            .count();
        let is_string = self.peek(fence) == b'"';
        if is_string {
            self.quote(fence);
        }
        is_string || self.raw_name()
    }

    /// Drops the `r#` of Rust's `r#type`.
    fn raw_name(&mut self) -> bool {
        let is_raw =
            is_word(self.peek(1)) && self.last_text() == b"r" && self.take_prefix() == b"r";
        self.position += usize::from(is_raw);
        is_raw
    }

    /// Emits a string without holes as one token, and opens a template for any other.
    pub(super) fn begin(&mut self, mut literal: Literal, opener: usize) {
        let (end, stop) = self.scan(&mut literal, self.position + opener);
        if let Stop::Closer(closer) = stop {
            self.position += opener;
            self.emit_text(end);
            self.position += closer;
            self.leave(literal);
        } else {
            self.mark_opener();
            self.open(Kind::Template, opener, Inside::Text(literal));
            self.piece(literal, end, stop);
        }
    }

    /// Goes on with a template after one of its holes.
    pub(super) fn text(&mut self, mut literal: Literal) {
        let (end, stop) = self.scan(&mut literal, self.position);
        if let Some(frame) = self.out.frames.last_mut() {
            frame.inside = Inside::Text(literal);
        }
        self.piece(literal, end, stop);
    }

    fn piece(&mut self, literal: Literal, end: usize, stop: Stop) {
        if end > self.position {
            self.emit_text(end);
        }
        match stop {
            Stop::Closer(length) => {
                self.close(length);
                self.leave(literal);
            }
            Stop::Hole(length, closer) => self.open(Kind::Hole, length, Inside::Hole { closer }),
            Stop::Variable(sigil) => self.variable_in_text(sigil),
            Stop::EndOfFile => {}
        }
    }

    pub(super) fn emit_text(&mut self, end: usize) {
        let at = self.out.tokens.len();
        self.emit(Kind::Text, end - self.position);
        self.out.tokens[at].link = end as u32;
    }

    fn leave(&mut self, literal: Literal) {
        if let End::Heredoc { after, resume, .. } = literal.end {
            // A hole that ran past the heredoc's end has been read already, and must not be read again.
            if self.position <= after as usize {
                self.position = resume as usize;
                self.after_heredocs = (after > resume).then_some(after as usize);
            }
        }
    }

    /// Finds where the plain text that starts at `from` ends.
    fn scan(&self, literal: &mut Literal, from: usize) -> (usize, Stop) {
        let source = self.source;
        let (limit, mark, partner, repeats, fence) = match literal.end {
            End::Mark {
                mark,
                partner,
                repeats,
                fence,
                ..
            } => (
                source.len(),
                mark,
                partner,
                usize::from(repeats),
                usize::from(fence),
            ),
            End::Heredoc { body, .. } => (body as usize, b'\\', b'\\', 0, 0),
        };
        let byte_at = |at: usize| source.get(at).copied().unwrap_or(0);
        let run =
            |at: usize, byte: u8, length: usize| (at..at + length).all(|at| byte_at(at) == byte);
        let starts_name = |at: usize| is_word(byte_at(at)) && !byte_at(at).is_ascii_digit();
        let depth = match &mut literal.end {
            End::Mark { depth, .. } => depth,
            End::Heredoc { .. } => &mut 0,
        };
        let has_usual_marks = mark == partner && matches!(mark, b'"' | b'\'' | b'`' | b'\\');
        let mut at = from;
        loop {
            if has_usual_marks {
                at = self.masks.text_stops.next(at, limit);
            }
            if at >= limit {
                break;
            }
            let byte = source[at];
            let next = byte_at(at + 1);
            if repeats > 0 && byte == mark {
                let doubled = next == mark && !literal.escapes && literal.multiline && fence == 0;
                if *depth > 0 {
                    *depth -= 1;
                } else if doubled && repeats == 1 && mark == b'"' {
                    at += 1;
                } else if run(at, mark, repeats) && run(at + repeats, b'#', fence) {
                    // Raw text may end in a quote of its own, as in `"""say "a""""`.
                    if repeats == 1 || literal.escapes || byte_at(at + repeats) != mark {
                        return (at, Stop::Closer(repeats + fence));
                    }
                }
                at += 1;
                continue;
            }
            match (byte, literal.holes) {
                (b'\\', Holes::BackslashParen)
                    if run(at + 1, b'#', fence) && byte_at(at + 1 + fence) == b'(' =>
                {
                    return (at, Stop::Hole(2 + fence, b')'));
                }
                (b'\\', Holes::Brace) if next == b'{' => {}
                (b'\\', _) if literal.escapes => {
                    at += 1 + usize::from(next == b'\r' && byte_at(at + 2) == b'\n')
                }
                (b'\n' | b'\r', _) if !literal.multiline => return (at, Stop::Closer(0)),
                (b'$', Holes::DollarBrace | Holes::Dollar) | (b'#', Holes::HashBrace)
                    if next == b'{' =>
                {
                    return (at, Stop::Hole(2, b'}'));
                }
                (b'$', Holes::Dollar) if starts_name(at + 1) => return (at, Stop::Variable(1)),
                (b'$', Holes::Sigil) if starts_name(at + 1) => return (at, Stop::Variable(0)),
                (b'{', Holes::Sigil) if next == b'$' => return (at, Stop::Hole(1, b'}')),
                (b'{', Holes::Brace | Holes::BracedName) if next == b'{' => at += 1,
                (b'{', Holes::Brace) => return (at, Stop::Hole(1, b'}')),
                (b'{', Holes::BracedName) if starts_name(at + 1) => {
                    let name = source[at + 1..]
                        .iter()
                        .take_while(|&&byte| is_word(byte))
                        .count();
                    if matches!(byte_at(at + 1 + name), b'}' | b':') {
                        return (at, Stop::Hole(1, b'}'));
                    }
                }
                _ if byte == partner && repeats > 0 => *depth += 1,
                _ => {}
            }
            at += 1;
        }
        let ends_here = repeats == 0 || !literal.multiline;
        (
            limit.max(from),
            if ends_here {
                Stop::Closer(0)
            } else {
                Stop::EndOfFile
            },
        )
    }

    /// `$name`, and in PHP one `->field` or `[key]` after it.
    fn variable_in_text(&mut self, sigil: usize) {
        self.open(Kind::Hole, sigil, Inside::Hole { closer: 0 });
        self.emit(Kind::Name, 1 + self.count(1, is_word));
        if self.syntax.host == Host::Php {
            let key = self.count(1, is_word);
            if self.rest().starts_with(b"->") && is_word(self.peek(2)) {
                self.emit(Kind::Dot, 2);
                self.emit(Kind::Name, self.count(0, is_word));
            } else if self.peek(0) == b'[' && key > 0 && self.peek(1 + key) == b']' {
                self.open(Kind::Square, 1, Inside::Brackets { closer: b']' });
                self.emit_text(self.position + key);
                self.close(1);
            }
        }
        self.close(0);
    }

    /// Skips the `:>10` of `{x:>10}`, which is not code.
    pub(super) fn format_specifier(&mut self) -> bool {
        let in_string = matches!(self.inside(), Inside::Hole { .. })
            && self.syntax.has_format_specifiers()
            && self.token_text(self.parent) == b"{";
        if !in_string || self.peek(1) == b':' {
            return false;
        }
        let mut depth = 0;
        while self.position < self.source.len() {
            match self.peek(0) {
                b'{' => depth += 1,
                b'}' if depth > 0 => depth -= 1,
                b'}' | b'\n' => break,
                _ => {}
            }
            self.position += 1;
        }
        true
    }
}
