//! How a call is written: its arguments, its trailing lambda and its receivers.

use super::code::{Code, REACH, Span, is_keyword};
use crate::lexer::{At, Flags, Kind, Traits};

/// What follows a callee's name.
#[derive(Clone)]
pub struct Call {
    pub arguments: Span,
    /// The brace of a trailing lambda.
    pub lambda: Option<At>,
    pub end: At,
}

impl<'a> Code<'a> {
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
