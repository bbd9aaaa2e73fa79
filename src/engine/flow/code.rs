//! Finding one's way among a file's tokens.

use std::ops::Range;

use super::index::{NO_NAME, NameId};
use crate::lexer::{At, Flags, Kind, Syntax, Token, Traits};

/// A run of tokens.
pub type Span = Range<At>;

/// How far a search for the other end of a header, a type or a path may go. It keeps every search constant.
pub const REACH: u32 = 64;

/// A lexed file.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub source: &'a [u8],
    pub tokens: &'a [Token],
    pub syntax: &'static Syntax,
}

impl<'a> Code<'a> {
    /// Any position outside the file reads as the file's closing bracket.
    #[inline]
    pub fn token(&self, at: At) -> &'a Token {
        &self.tokens[(at as usize).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub fn kind(&self, at: At) -> Kind {
        self.token(at).kind
    }

    #[inline]
    pub fn text(&self, at: At) -> &'a [u8] {
        self.source.get(self.token(at).range()).unwrap_or_default()
    }

    #[inline]
    pub fn name(&self, at: At) -> NameId {
        let token = self.token(at);
        if token.kind == Kind::Name {
            token.link
        } else {
            NO_NAME
        }
    }

    /// The token's text if it is a name, and otherwise nothing.
    #[inline]
    pub fn word(&self, at: At) -> &'a [u8] {
        if self.kind(at) == Kind::Name {
            self.text(at)
        } else {
            b""
        }
    }

    /// Whether its first tokens are many to a line, and their names mostly of a letter or two.
    pub fn is_minified(&self) -> bool {
        const SAMPLE: usize = 2048;
        self.tokens.get(..SAMPLE).is_some_and(|sample| {
            let names = || sample.iter().filter(|token| token.kind == Kind::Name);
            sample.iter().filter(|token| token.starts_line()).count() < SAMPLE / 128
                && names().filter(|name| name.range().len() <= 2).count() * 4 > names().count()
        })
    }

    /// `[-4:]`, `slice(-4)` and `[-4..]`: the usual way to show a number without giving it away.
    pub fn keeps_last_four(&self, range: Span) -> bool {
        (2..=3).contains(&range.len())
            && self.text(range.start) == b"-"
            && self.text(range.start + 1) == b"4"
    }

    /// The nearest block around a token, if it is near.
    fn near_block(&self, at: At) -> At {
        let brackets =
            std::iter::successors(Some(self.parent(at)), |&open| Some(self.parent(open)));
        brackets
            .take(6)
            .find(|&open| self.kind(open) == Kind::Brace)
            .unwrap_or(0)
    }

    /// Whether this name is the error that the block around it catches. It is the commonest argument of a log call.
    pub fn is_caught(&self, name: At) -> bool {
        let block = self.near_block(name);
        self.kind(block.wrapping_sub(1)) == Kind::Close
            && self.word(self.previous(block).wrapping_sub(1)) == b"catch"
            && self.word(block.wrapping_sub(2)) == self.word(name)
    }

    /// Whether this name is read in a branch taken when it has failed: `if (!reply.ok) { ... reply ... }`.
    pub fn is_failed_reply(&self, name: At) -> bool {
        let block = self.near_block(name);
        (block.saturating_sub(8).max(1)..block).any(|at| {
            let is_negated = self.kind(at - 1) == Kind::Not || self.word(at - 1) == b"not";
            let is_bad_status = matches!(self.text(at + 3), b"!=" | b"!==" | b">=");
            self.kind(at + 1) == Kind::Dot
                && self.word(at) == self.word(name)
                && match self.word(at + 2) {
                    b"ok" | b"IsSuccessStatusCode" | b"isSuccessful" => is_negated,
                    b"status" | b"status_code" | b"statusCode" | b"StatusCode" => is_bad_status,
                    _ => false,
                }
        })
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.syntax.has(traits)
    }

    pub fn parent(&self, at: At) -> At {
        self.token(at).parent
    }

    pub fn partner(&self, bracket: At) -> At {
        self.token(bracket).link
    }

    pub fn inside(&self, open: At) -> Span {
        open + 1..self.partner(open)
    }

    pub fn starts_line(&self, at: At) -> bool {
        self.token(at).starts_line()
    }

    /// Whether no space stands between this token and the one before.
    pub fn touches(&self, at: At) -> bool {
        self.token(at.wrapping_sub(1)).range().end == self.token(at).start as usize
    }

    /// The next token at the same depth.
    #[inline]
    pub fn next(&self, at: At) -> At {
        let token = self.token(at);
        if token.kind.opens() {
            token.link + 1
        } else {
            at + 1
        }
    }

    /// The token before at the same depth; for a group, its opener.
    pub fn previous(&self, at: At) -> At {
        let before = at.saturating_sub(1);
        if self.kind(before) == Kind::Close {
            self.partner(before)
        } else {
            before
        }
    }

    /// The tokens of a span, without those inside its brackets.
    pub fn top_level(&self, span: Span) -> impl Iterator<Item = At> + use<'a> {
        let code = *self;
        std::iter::successors(Some(span.start), move |&at| Some(code.next(at)))
            .take_while(move |&at| at < span.end)
    }

    /// The tokens from here on at this depth, as far as a search may reach.
    pub fn ahead(&self, at: At) -> impl Iterator<Item = At> + use<'a> {
        self.top_level(at..self.partner(self.parent(at)))
            .take(REACH as usize)
    }

    pub fn is_member(&self, name: At) -> bool {
        self.kind(name.wrapping_sub(1)) == Kind::Dot
    }

    pub fn is_this(&self, at: At) -> bool {
        matches!(
            self.word(at),
            b"this" | b"self" | b"$this" | b"cls" | b"Self"
        ) && !self.is_member(at)
    }

    pub fn is_own_member(&self, name: At) -> bool {
        self.is_member(name) && self.is_this(name.wrapping_sub(2))
    }

    /// Whether the path that starts here follows the keyword `new`.
    pub fn is_constructed(&self, start: At) -> bool {
        self.word(start - 1) == b"new" && !self.is_member(start - 1)
    }

    pub fn is_capitalised(&self, name: At) -> bool {
        self.word(name).first().is_some_and(u8::is_ascii_uppercase)
    }

    /// Whether a line end before this token ends a statement.
    pub fn breaks_before(&self, at: At) -> bool {
        if !self.starts_line(at) {
            return false;
        }
        let parent = self.token(self.parent(at));
        let unclosed = parent.flags.contains(Flags::UNCLOSED) && self.parent(at) != 0;
        if !unclosed && (parent.kind != Kind::Brace || self.has(Traits::SEMICOLONS)) {
            return false;
        }
        let continues = matches!(
            self.kind(at),
            Kind::Dot
                | Kind::Question
                | Kind::Colon
                | Kind::And
                | Kind::Or
                | Kind::Compare
                | Kind::Pipe
                | Kind::Close
        ) || matches!(self.text(at), b"+" | b"else" | b"elsif" | b"when" if self.kind(at) != Kind::Text && !self.has(Traits::INDENTED));
        let ends = match self.kind(at - 1) {
            Kind::Not | Kind::Question | Kind::Greater => self.touches(at - 1),
            Kind::Operator => matches!(self.text(at - 1), b"++" | b"--"),
            Kind::Pipe => self.has(Traits::COMMAND_CALLS),
            kind => kind.ends_operand(),
        };
        // Inside a dictionary's braces, a line end is only white space.
        let in_dictionary =
            self.has(Traits::INDENTED) && self.text(self.parent(at)) == b"{" && !unclosed;
        ends && !continues && !in_dictionary
    }

    /// Where the expression that starts here ends.
    pub fn expression_end(&self, start: At) -> At {
        self.end_of(start, false)
    }

    /// The same for a list of expressions with no brackets around it.
    pub fn list_end(&self, start: At) -> At {
        self.end_of(start, true)
    }

    fn end_of(&self, start: At, past_commas: bool) -> At {
        let mut at = start;
        loop {
            match self.kind(at) {
                Kind::Close | Kind::Semicolon => return at,
                Kind::Comma if !past_commas => return at,
                _ if at > start && self.breaks_before(at) => return at,
                Kind::Less => at = self.after_type_arguments(at).unwrap_or(at + 1),
                Kind::Name if at > start && self.is_modifier(at) => return at,
                _ => at = self.next(at),
            }
        }
    }

    /// The `if` of `puts x if y`.
    pub fn is_modifier(&self, at: At) -> bool {
        self.has(Traits::COMMAND_CALLS)
            && matches!(self.word(at), b"if" | b"unless" | b"while" | b"until")
            && !matches!(self.kind(at + 1), Kind::Brace | Kind::Colon)
    }

    /// The comma-separated items of a span.
    pub fn items(&self, span: Span) -> impl Iterator<Item = Span> + use<'a> {
        let (code, mut start) = (*self, span.start);
        std::iter::from_fn(move || {
            (start < span.end).then(|| {
                let end = code.expression_end(start).min(span.end);
                let item = start..end;
                start = if end > start && !matches!(code.kind(end), Kind::Comma | Kind::Semicolon) {
                    end
                } else {
                    end + 1
                };
                item
            })
        })
        .filter(|item| !item.is_empty())
    }

    /// Past `<A, B>`, if this `<` begins type arguments and not a comparison.
    pub fn after_type_arguments(&self, less: At) -> Option<At> {
        if !self.touches(less) {
            return None;
        }
        let mut depth = 0;
        for at in self.ahead(less) {
            match self.kind(at) {
                Kind::Less => depth += 1,
                Kind::Greater if depth == 1 => return Some(at + 1),
                Kind::Greater => depth -= 1,
                Kind::Name | Kind::Dot | Kind::Comma | Kind::Question | Kind::Pipe => {}
                Kind::Square | Kind::Brace | Kind::Text => {}
                Kind::Operator if self.text(at) == b"&" => {}
                _ => break,
            }
        }
        None
    }

    /// The first token of the statement or item that this one is in, as far as a search may reach.
    pub fn statement_start(&self, mut at: At) -> At {
        for _ in 0..REACH {
            let before = at.saturating_sub(1);
            let after_block = self.kind(self.previous(at)) == Kind::Brace && self.starts_line(at);
            if before == self.parent(at)
                || self.kind(before) == Kind::Semicolon
                || self.breaks_before(at)
                || after_block
            {
                break;
            }
            at = self.previous(at);
        }
        at
    }
}

/// Words that are never a variable or a function in the languages that have them.
pub fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"if"
            | b"else"
            | b"elif"
            | b"elsif"
            | b"elseif"
            | b"unless"
            | b"for"
            | b"foreach"
            | b"while"
            | b"until"
            | b"switch"
            | b"case"
            | b"when"
            | b"catch"
            | b"except"
            | b"rescue"
            | b"try"
            | b"do"
            | b"then"
            | b"return"
            | b"throw"
            | b"raise"
            | b"yield"
            | b"await"
            | b"new"
            | b"in"
            | b"of"
            | b"is"
            | b"as"
            | b"and"
            | b"or"
            | b"not"
            | b"using"
            | b"lock"
            | b"synchronized"
            | b"typeof"
            | b"instanceof"
            | b"def"
            | b"begin"
            | b"range"
            | b"async"
            | b"import"
            | b"echo"
    )
}
