//! Operators, sorted by what they do to a value rather than by spelling.

use super::{Blocks, Host, Kind, Lexer, Syntax};

/// The second characters of the longer operators.
pub const CONTINUATIONS: &[u8] = b".=<>~:?|&+-*";

impl Lexer<'_> {
    #[inline]
    pub(super) fn operator(&mut self, byte: u8) {
        let text = [byte, self.peek(1), self.peek(2)];
        let (kind, length) = match text {
            [b'=', ..] if self.syntax.blocks == Blocks::EndKeyword && self.document_comment() => {
                return;
            }
            // An optional field, as in `name?: string`.
            [b'?', b':', _] if self.last().kind == Kind::Name && self.touches_last() => {
                (Kind::Colon, 2)
            }
            _ => operator_of(text, self.syntax),
        };
        self.emit(kind, length);
    }
}

/// The kind and length of the operator that begins with these bytes.
#[inline]
pub fn operator_of([first, second, third]: [u8; 3], syntax: &Syntax) -> (Kind, usize) {
    let php = syntax.host == Host::Php;
    let ruby = syntax.blocks == Blocks::EndKeyword;
    match (first, second, third) {
        (b'.', b'.', b'.') => (Kind::Spread, 3),
        (b'.', b'=', _) => (Kind::Update, 2),
        (b'.', ..) if php => (Kind::Operator, 1),
        (b'.', b'.', _) => (Kind::Dot, 2),
        (b'.', ..) => (Kind::Dot, 1),
        (b'=' | b'!', b'=', b'=') | (b'<', b'=', b'>') => (Kind::Compare, 3),
        (b'=' | b'!' | b'<' | b'>', b'=', _) => (Kind::Compare, 2),
        (b'=' | b'!', b'~', _) if ruby => (Kind::Compare, 2),
        (b'=', b'>', _) => (Kind::FatArrow, 2),
        (b'=', ..) => (Kind::Assign, 1),
        (b'-', b'>', _) if php => (Kind::Dot, 2),
        (b'-', b'>', _) => (Kind::ThinArrow, 2),
        (b'?', b'-', b'>') => (Kind::Dot, 3),
        (b'?', b'.', next) if !next.is_ascii_digit() => (Kind::Dot, 2),
        (b':', b':', _) | (b'&', b'.', _) => (Kind::Dot, 2),
        (b':', b'=', _) => (Kind::Declare, 2),
        (b':', ..) => (Kind::Colon, 1),
        (b'?', b'?', b'=') | (b'|', b'|', b'=') | (b'&', b'&', b'=') => (Kind::Update, 3),
        (b'?', b'?' | b':', _) | (b'|', b'|', _) => (Kind::Or, 2),
        (b'?', ..) => (Kind::Question, 1),
        (b'&', b'&', _) => (Kind::And, 2),
        (b'+' | b'-' | b'*' | b'/' | b'%' | b'|' | b'&' | b'^', b'=', _) => (Kind::Update, 2),
        (b'+', b'+', _) | (b'-', b'-', _) => (Kind::Operator, 2),
        (b'*', b'*', _) => (Kind::Spread, 2),
        (b'<', b'<', _) => (Kind::Shift, 2),
        (b'<', b'-', _) => (Kind::Operator, 2),
        (b'<', ..) => (Kind::Less, 1),
        (b'>', ..) => (Kind::Greater, 1),
        (b'!', ..) => (Kind::Not, 1),
        (b'|', ..) => (Kind::Pipe, 1),
        _ => (Kind::Operator, 1),
    }
}
