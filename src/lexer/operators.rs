//! Operators, sorted by what they do to a value rather than by spelling.

use super::{Blocks, Host, Kind, Lexer};

impl Lexer<'_> {
    #[inline]
    pub(super) fn operator(&mut self, byte: u8) {
        let php = self.syntax.host == Host::Php;
        let ruby = self.syntax.blocks == Blocks::EndKeyword;
        let (kind, length) = match (byte, self.peek(1), self.peek(2)) {
            (b'.', b'.', b'.') => (Kind::Spread, 3),
            (b'.', b'=', _) => (Kind::Update, 2),
            (b'.', ..) if php => (Kind::Operator, 1),
            (b'.', b'.', _) => (Kind::Dot, 2),
            (b'.', ..) => (Kind::Dot, 1),
            (b'=' | b'!', b'=', b'=') | (b'<', b'=', b'>') => (Kind::Compare, 3),
            (b'=' | b'!' | b'<' | b'>', b'=', _) => (Kind::Compare, 2),
            (b'=' | b'!', b'~', _) if ruby => (Kind::Compare, 2),
            (b'=', b'>', _) => (Kind::FatArrow, 2),
            (b'=', ..) if ruby && self.document_comment() => return,
            (b'=', ..) => (Kind::Assign, 1),
            (b'-', b'>', _) if php => (Kind::Dot, 2),
            (b'-', b'>', _) => (Kind::ThinArrow, 2),
            (b'?', b'-', b'>') => (Kind::Dot, 3),
            (b'?', b'.', next) if !next.is_ascii_digit() => (Kind::Dot, 2),
            (b':', b':', _) | (b'&', b'.', _) => (Kind::Dot, 2),
            (b':', b'=', _) => (Kind::Declare, 2),
            (b':', ..) => (Kind::Colon, 1),
            (b'?', b'?', b'=') | (b'|', b'|', b'=') | (b'&', b'&', b'=') => (Kind::Update, 3),
            (b'?', b':', _) if self.last().kind == Kind::Name && self.touches_last() => {
                (Kind::Colon, 2)
            }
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
            (..=b' ', ..) => return self.position += 1,
            _ => (Kind::Operator, 1),
        };
        self.emit(kind, length);
    }
}
