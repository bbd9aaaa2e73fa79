//! What the lexer yields.

use std::ops::Range;

/// The position of a token in its file. Token 0 and the last one are the brackets around the whole file.
pub type At = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    /// A whole string without holes, or one piece of a template. Its range leaves the quotes out.
    Text,
    Regex,

    Paren,
    Square,
    /// A brace, or the start of a block bounded by indentation or `end`.
    Brace,
    /// A string with holes: `Text` and `Hole` follow.
    Template,
    Hole,
    /// A JSX element: holes and elements follow.
    Markup,
    Close,

    /// Any member access: `.`, `?.`, `::`, `&.` and PHP's `->`.
    Dot,
    Comma,
    Semicolon,
    Colon,
    Question,
    Assign,
    /// `:=`.
    Declare,
    /// `+=` and every other assignment that keeps the old value.
    Update,
    FatArrow,
    ThinArrow,
    Compare,
    Less,
    Greater,
    /// `<<`.
    Shift,
    And,
    /// `||`, `??` and `?:`.
    Or,
    Not,
    Pipe,
    Spread,
    Operator,
}

impl Kind {
    pub fn opens(self) -> bool {
        use Kind::*;
        matches!(self, Paren | Square | Brace | Template | Hole | Markup)
    }

    /// Whether an operand can end with this token.
    pub fn ends_operand(self) -> bool {
        use Kind::*;
        matches!(self, Name | Number | Text | Regex | Close)
    }
}

/// Sixteen bytes, since a bundle has millions.
#[derive(Debug, Clone, Copy)]
pub struct Token {
    pub start: u32,
    /// Of a bracket, its partner. Of `Text`, its end. Of a name, free for the reader's use.
    pub link: u32,
    /// The innermost bracket around this token.
    pub parent: At,
    pub(super) length: u16,
    pub kind: Kind,
    pub flags: Flags,
}

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy)]
    pub struct Flags: u8 {
        const STARTS_LINE = 1;
        /// An opening bracket that the source never closes.
        const UNCLOSED = 1 << 1;
    }
}

impl Token {
    pub fn range(&self) -> Range<usize> {
        match self.kind {
            Kind::Text => self.start as usize..self.link as usize,
            _ => self.name_range(),
        }
    }

    /// The same for a token that is known to be a name.
    #[inline]
    pub fn name_range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.length)
    }

    pub fn starts_line(&self) -> bool {
        self.flags.contains(Flags::STARTS_LINE)
    }
}
