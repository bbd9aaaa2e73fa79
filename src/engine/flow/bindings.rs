//! Writes that a statement's header makes, and the types that are written beside names.

use super::Flow;
use super::code::{Span, is_keyword};
use super::value::Key;
use super::writes::{Source, Write};
use crate::lexer::{At, Kind, Traits};

impl<'a> Flow<'a> {
    /// `with open(...) as name`, `foreach ($rows as $name)` and `except Error as name`.
    pub(super) fn alias(&self, name: At, first: At, path: Vec<Key<'a>>) -> Option<Write<'a>> {
        let code = self.code;
        let start = code.statement_start(first);
        let source = match (code.word(start), code.word(start.wrapping_sub(2))) {
            (b"except" | b"rescue", _) => Source::Caught,
            (b"with", _) | (_, b"foreach") if code.kind(name + 1) != Kind::FatArrow => {
                let word = code.ahead(start).find(|&at| code.word(at) == b"as")?;
                Source::Expression(start + At::from(code.word(start) == b"with")..word)
            }
            _ => return None,
        };
        Some(Write {
            path,
            ..Write::new(name, source, name + 1)
        })
    }

    /// `for name in rows`, in all its spellings.
    pub(super) fn loop_variable(
        &self,
        name: At,
        first: At,
        after: At,
        path: &mut Vec<Key<'a>>,
    ) -> Option<Write<'a>> {
        let code = self.code;
        let parent = code.parent(first);
        let is_for = |at: At| matches!(code.word(at), b"for" | b"foreach");
        let in_parentheses = code.kind(parent) == Kind::Paren
            && (is_for(parent - 1) || is_for(parent.wrapping_sub(2)));
        let ranges = code.word(after + 1) == b"range";
        let iterates = matches!(code.word(after), b"in" | b"of")
            || (code.kind(after) == Kind::Colon && code.has(Traits::TYPE_FIRST));
        if !ranges && !(iterates && (in_parentheses || is_for(first - 1))) {
            return None;
        }
        let rows = after + 1..self.header_end(after + 1);
        // Of `i, row`, the first is an index or a key.
        let is_pairs = code.top_level(rows.clone()).take(16).any(|at| {
            matches!(
                code.word(at),
                b"range" | b"enumerate" | b"entries" | b"items"
            ) && (ranges || code.kind(at + 1) == Kind::Paren)
        });
        let is_key = path.last() == Some(&Key::Index(0)) && is_pairs;
        if is_pairs && matches!(path.last(), Some(Key::Index(_))) {
            path.pop();
        }
        let body = if in_parentheses {
            code.next(parent)
        } else {
            rows.end
        };
        let scope_end = match code.kind(body) {
            Kind::Brace if code.has(Traits::IMPLICIT_DECLARATIONS) => None,
            Kind::Brace => Some(code.next(body)),
            _ if in_parentheses => Some(code.expression_end(body)),
            _ => Some(code.partner(parent)),
        };
        let source = if is_key {
            Source::Unknown
        } else {
            Source::Expression(rows.clone())
        };
        Some(Write {
            path: std::mem::take(path),
            annotation: self.annotation(name),
            scope_end,
            ..Write::new(name, source, rows.end)
        })
    }

    /// Where an expression in a statement's header gives way to the body or to another clause.
    pub(super) fn header_end(&self, start: At) -> At {
        let code = self.code;
        let end = code.expression_end(start);
        let mut tokens = code.top_level(start..end);
        let is_body = |at: At| {
            code.kind(at) == Kind::Brace
                && at > start
                && !(code.touches(at) && code.text(at) == b"{")
        };
        tokens
            .find(|&at| is_body(at) || matches!(code.word(at), b"if" | b"for" | b"else"))
            .unwrap_or(end)
    }

    pub(super) fn follows_type(&self, name: At) -> bool {
        let code = self.code;
        let ends_type = match code.kind(name - 1) {
            Kind::Name => !is_keyword(code.word(name - 1)),
            Kind::Greater | Kind::Question => code.touches(name - 1),
            Kind::Close => code.kind(name - 2) == Kind::Square,
            _ => false,
        };
        ends_type && code.kind(name) == Kind::Name
    }

    /// The type that is written beside a declared name or pattern.
    pub(super) fn annotation(&self, name: At) -> Span {
        let code = self.code;
        if code.has(Traits::TYPE_FIRST) {
            let (mut start, mut angles) = (name, 0);
            while name - start < 16 && start - 1 != code.parent(name) {
                match code.kind(start - 1) {
                    Kind::Greater => angles += 1,
                    Kind::Less if angles > 0 => angles -= 1,
                    Kind::Name if angles == 0 && !code.is_member(start - 1) => {
                        return start - 1..name;
                    }
                    Kind::Name | Kind::Dot | Kind::Question | Kind::Square | Kind::Close => {}
                    Kind::Comma if angles > 0 => {}
                    _ => break,
                }
                start -= 1;
            }
            return 0..0;
        }
        let start = match code.kind(code.next(name)) {
            Kind::Colon => code.next(name) + 1,
            _ if code.has(Traits::TYPE_AFTER_SPACE) && !code.starts_line(name + 1) => name + 1,
            _ => return 0..0,
        };
        let mut angles = 0;
        let end = code.ahead(start).take(16).find(|&at| {
            angles +=
                i32::from(code.kind(at) == Kind::Less) - i32::from(code.kind(at) == Kind::Greater);
            let in_type = matches!(
                code.kind(at),
                Kind::Name
                    | Kind::Dot
                    | Kind::Square
                    | Kind::Less
                    | Kind::Greater
                    | Kind::Question
                    | Kind::Operator
            );
            (angles <= 0 && !in_type) || (at > start && code.starts_line(at))
        });
        start..end.unwrap_or_else(|| code.partner(code.parent(name)).min(start + 16))
    }
}
