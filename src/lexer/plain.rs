//! The inner loop: names, brackets and operators of one character, which are most tokens.
//!
//! Masks give where each token starts and ends, and a table its kind, so that the processor has little to guess.

use super::masks::WINDOW;
use super::operators::{CONTINUATIONS, operator_of};
use super::{Blocks, Flags, Frame, Inside, Kind, Lexed, Lexer, Syntax, Token, Traits, is_word};

/// How the inner loop takes a token that begins with a given byte.
#[derive(Clone, Copy)]
pub struct Start {
    kind: Kind,
    way: Way,
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct Way: u8 {
        /// It is left to the rest of the lexer.
        const SPECIAL = 1;
        /// So is an operator with another's character after it.
        const OPERATOR = 1 << 1;
        const OPENS = 1 << 2;
        const CLOSES = 1 << 3;
    }
}

pub type Starts = [Start; 256];

pub fn starts_of(syntax: &Syntax) -> Starts {
    let has_keywords = syntax.blocks == Blocks::EndKeyword;
    std::array::from_fn(|byte| {
        let byte = byte as u8;
        let is_name = is_word(byte) || syntax.name_symbols.as_bytes().contains(&byte);
        let (kind, way) = match byte {
            b'0'..=b'9' | b'\n' | b'\r' | b'"' | b'\'' | b'`' => (Kind::Name, Way::SPECIAL),
            _ if is_name && has_keywords => (Kind::Name, Way::SPECIAL),
            _ if is_name => (Kind::Name, Way::empty()),
            b'(' => (Kind::Paren, Way::OPENS),
            b'[' => (Kind::Square, Way::OPENS),
            b'{' => (Kind::Brace, Way::OPENS),
            b')' | b']' | b'}' => (Kind::Close, Way::CLOSES),
            b',' => (Kind::Comma, Way::empty()),
            b';' => (Kind::Semicolon, Way::empty()),
            _ if is_ambiguous(byte, syntax) => (Kind::Operator, Way::SPECIAL),
            _ => (operator_of([byte, b' ', b' '], syntax).0, Way::OPERATOR),
        };
        Start { kind, way }
    })
}

/// Whether [`Lexer::ambiguous`] can take this byte for more than an operator.
fn is_ambiguous(byte: u8, syntax: &Syntax) -> bool {
    match byte {
        b'/' | b'#' | b'\\' => true,
        b'<' => syntax.has(Traits::JSX),
        b':' => syntax.blocks != Blocks::Braces || syntax.has_format_specifiers(),
        b'%' | b'?' | b'=' => syntax.has(Traits::SYMBOLS_AND_HEREDOCS),
        _ => false,
    }
}

/// For each byte, the ways that are not plain when it comes second.
const AFTER: [Way; 256] = {
    let mut table = [Way::SPECIAL.union(Way::OPENS).union(Way::CLOSES); 256];
    let mut index = 0;
    while index < CONTINUATIONS.len() {
        table[CONTINUATIONS[index] as usize] = Way::all();
        index += 1;
    }
    table
};

impl Lexer<'_> {
    /// Lexes code up to the first token that is not plain, or to near the end of the source.
    #[inline(never)]
    pub(super) fn plain_tokens(&mut self) {
        while let Some(window) = self.rest().first_chunk()
            && self.plain_window(window)
        {}
    }

    /// Lexes the next few dozen bytes, and tells whether all were plain.
    #[inline(always)]
    fn plain_window(&mut self, window: &[u8; 65]) -> bool {
        let (base, masks, table) = (self.position, self.masks, self.starts);
        let names = masks.names.from(base);
        // A name that may go on past the window is left to the next.
        let width = WINDOW as u32 - (names << (64 - WINDOW)).leading_ones();
        let within = (1 << width) - 1;
        let blanks = masks.blanks.from(base) & within;
        // A carry runs from each line end through the blanks after it.
        let line_starts =
            blanks + (masks.line_ends.from(base) & within) + u64::from(self.next_flags.bits());
        let goes_on = names & names >> 1;
        let mut starts = !blanks & !(goes_on << 1) & within;
        let mut parent = self.parent;
        let Lexed { tokens, frames, .. } = &mut *self.out;
        while starts != 0 {
            let bit = starts.trailing_zeros() as usize % 64;
            let Start { kind, way } = table[usize::from(window[bit])];
            let mut token = Token {
                start: (base + bit) as u32,
                link: 0,
                parent,
                length: (goes_on >> bit).trailing_ones() as u16 + 1,
                kind,
                flags: Flags::from_bits_retain((line_starts >> bit & 1) as u8),
            };
            if way.intersects(AFTER[usize::from(window[bit + 1])]) {
                let (byte, index) = (window[bit], tokens.len() as u32);
                if way.contains(Way::OPENS) {
                    // The closers of `(`, `[` and `{` follow them in ASCII.
                    let closer = byte + 1 + (byte >> 6);
                    frames.push(Frame {
                        open: index,
                        inside: Inside::Brackets { closer },
                    });
                    parent = index;
                } else if let Some(frame) = frames.pop_if(|frame| frame.is_closed_by(byte)) {
                    let opener = &mut tokens[frame.open as usize];
                    (opener.link, token.link) = (index, frame.open);
                    (parent, token.parent) = (opener.parent, opener.parent);
                } else {
                    break;
                }
            }
            tokens.push(token);
            starts &= starts - 1;
        }
        let end = starts.trailing_zeros().min(width);
        (self.position, self.parent) = (base + end as usize, parent);
        self.next_flags = Flags::from_bits_retain((line_starts >> end & 1) as u8);
        starts == 0 && width > 0
    }
}
