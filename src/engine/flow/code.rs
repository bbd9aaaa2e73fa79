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

/// What follows a callee's name.
#[derive(Clone)]
pub struct Call {
    pub arguments: Span,
    /// The brace of a trailing lambda.
    pub lambda: Option<At>,
    pub end: At,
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

    /// Whether a name is called or given another name here, by the neighbouring tokens alone.
    #[inline]
    pub fn may_be_called(&self, name: At) -> bool {
        match self.kind(name + 1) {
            Kind::Paren => true,
            Kind::Dot => self.kind(name + 2) != Kind::Name || self.text(name + 2) == b"bind",
            Kind::Less | Kind::Not => self.touches(name + 1),
            Kind::Assign | Kind::Semicolon => self.is_member(name),
            Kind::Colon => {
                self.kind(name + 2) == Kind::Name
                    && self.kind(self.next(self.parent(name))) == Kind::Assign
            }
            Kind::Name if self.text(name + 1) == b"as" => true,
            _ => {
                self.has(Traits::TRAILING_LAMBDAS)
                    || (self.is_member(name) && self.starts_line(name + 1))
            }
        }
    }

    /// The call of the function named here, if it is called.
    pub fn call(&self, name: At) -> Option<Call> {
        let mut at = name + 1;
        if self.kind(at) == Kind::Dot && matches!(self.kind(at + 1), Kind::Less | Kind::Paren) {
            at += 1;
        }
        let is_macro = self.kind(at) == Kind::Not && self.has(Traits::MACROS_AND_LIFETIMES);
        if self.kind(at) == Kind::Less {
            at = self.after_type_arguments(at)?;
        }
        at += At::from(is_macro);
        let spaced = self.has(Traits::COMMAND_CALLS) && !self.touches(at);
        let mut call = match self.kind(at) {
            _ if self.starts_line(at) && !self.has(Traits::SEMICOLONS) => return None,
            kind if kind == Kind::Paren || (is_macro && kind.opens()) => {
                let end = if spaced {
                    self.list_end(at)
                } else {
                    self.next(at)
                };
                Call {
                    arguments: if spaced {
                        at..end
                    } else {
                        self.closed_inside(at)
                    },
                    lambda: None,
                    end,
                }
            }
            Kind::Brace if self.is_trailing_lambda(at) => Call {
                arguments: at..at,
                lambda: None,
                end: at,
            },
            Kind::Name | Kind::Text | Kind::Template | Kind::Square
                if spaced && self.takes_arguments(name) =>
            {
                let mut arguments = self.top_level(at..self.list_end(at));
                let end = arguments
                    .find(|&at| self.text(at) == b"do")
                    .unwrap_or_else(|| self.list_end(at));
                Call {
                    arguments: at..end,
                    lambda: None,
                    end,
                }
            }
            _ => return None,
        };
        if self.kind(call.end) == Kind::Brace && self.is_trailing_lambda(call.end) {
            call.lambda = Some(call.end);
            call.end = self.next(call.end);
        }
        Some(call)
    }

    /// A group's content. If the source never closes it, only what looks like part of it.
    fn closed_inside(&self, open: At) -> Span {
        if self.token(open).flags.contains(Flags::UNCLOSED) {
            open + 1..self.list_end(open + 1)
        } else {
            self.inside(open)
        }
    }

    fn takes_arguments(&self, name: At) -> bool {
        !is_keyword(self.word(name))
            && !is_keyword(self.word(name + 1))
            && !self.is_modifier(name + 1)
    }

    /// Whether this brace is a function handed to the call before it, and not the body of a statement.
    pub fn is_trailing_lambda(&self, brace: At) -> bool {
        if !self.has(Traits::TRAILING_LAMBDAS) || self.starts_line(brace) || brace == 0 {
            return false;
        }
        let before = self.previous(brace);
        let callee = if self.kind(before) == Kind::Paren {
            before.saturating_sub(1)
        } else {
            before
        };
        if self.has(Traits::COMMAND_CALLS) {
            return match self.text(brace) {
                b"{" => self.kind(callee) == Kind::Name && !is_keyword(self.word(callee)),
                text => text == b"do",
            };
        }
        let mut header = self.statement_start(callee)..callee + 1;
        header.start = header.start.max(header.end.saturating_sub(REACH));
        self.kind(callee) == Kind::Name
            && !self.top_level(header).any(|at| match self.word(at) {
                b"if" | b"while" | b"for" | b"when" => {
                    self.kind(at + 1) != Kind::Paren || at == callee
                }
                b"fun" | b"func" | b"init" | b"class" | b"struct" | b"enum" | b"object"
                | b"extension" => true,
                b"guard" | b"switch" | b"catch" | b"interface" | b"protocol" => !self.is_member(at),
                b"else" | b"try" | b"do" | b"finally" => at == callee,
                _ => false,
            })
    }

    /// The name of the call that the lambda starting here is handed to.
    pub fn callee_given(&self, lambda: At) -> At {
        let holder = if self.kind(lambda) == Kind::Brace && self.is_trailing_lambda(lambda) {
            self.previous(lambda)
        } else {
            self.parent(lambda)
        };
        holder - At::from(self.kind(holder) == Kind::Paren)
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

    /// The name or group that this member is selected from: the `b` of `a.b(x)[0].member`.
    pub fn receiver(&self, member: At) -> Option<At> {
        if !self.is_member(member) || member < 3 || member - 2 == self.parent(member) {
            return None;
        }
        let mut at = self.previous(member - 1);
        for _ in 0..REACH {
            let before = self.previous(at);
            let is_postfix = match self.kind(at) {
                Kind::Not | Kind::Question => true,
                Kind::Paren | Kind::Square => {
                    at - 1 != self.parent(at)
                        && self.touches(at)
                        && (self.kind(at - 1).ends_operand()
                            || matches!(self.kind(before), Kind::Greater | Kind::Not))
                }
                Kind::Brace => self.is_trailing_lambda(at),
                Kind::Greater => {
                    at = (at.saturating_sub(REACH)..at).rev().find(|&less| {
                        self.kind(less) == Kind::Less
                            && self.after_type_arguments(less) == Some(at + 1)
                    })?;
                    at = at.saturating_sub(1);
                    continue;
                }
                Kind::Name | Kind::Text | Kind::Template => false,
                _ => return None,
            };
            if !is_postfix {
                return Some(at);
            }
            at = before;
        }
        None
    }

    /// The receivers of a member, nearest first.
    pub fn receivers(&self, member: At) -> impl Iterator<Item = At> + use<'a> {
        let code = *self;
        std::iter::successors(self.receiver(member), move |&at| code.receiver(at))
            .take(REACH as usize / 4)
    }

    /// Where the dotted path that ends in this name begins.
    pub fn path_start(&self, name: At) -> At {
        self.receivers(name).last().unwrap_or(name)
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
