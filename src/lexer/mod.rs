//! One lexer for every language, driven by the table in `language.rs`.
//!
//! It yields a flat list of tokens whose brackets always balance, whatever the input. It keeps its own stack, so
//! nesting costs no recursion.

mod blocks;
mod comments;
mod language;
mod markup;
mod masks;
mod operators;
mod plain;
mod quoteless;
mod recovery;
mod strings;
mod syntax;
#[cfg(test)]
mod tests;
mod token;

use std::ops::Range;
use std::sync::LazyLock;

pub use language::Language;
use masks::Masks;
use plain::Starts;
use recovery::Checkpoint;
use strings::Literal;
pub use syntax::{Blocks, Holes, Host, Quote, Syntax, Traits};
pub use token::{At, Flags, Kind, Token};

/// How far up the stack a closing bracket looks for its partner before it counts as stray.
const RECOVERY_DEPTH: usize = 8;

/// Empty statements that begin every file, so that looking a few tokens back never leaves it.
const LEADING_TOKENS: At = 4;

/// A lexed file. Reuse one to keep its buffers.
#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub comments: Vec<Range<usize>>,
    frames: Vec<Frame>,
    masks: Masks,
}

impl Lexed {
    /// Replaces the contents with those of `source`, which must be under 4 GB.
    pub fn lex(&mut self, source: &[u8], language: Language) {
        self.tokens.clear();
        self.comments.clear();
        self.frames.clear();
        let mut masks = std::mem::take(&mut self.masks);
        masks.fill(source, language.syntax());
        Lexer::new(source, language, &masks, self).run();
        self.masks = masks;
    }

    /// The parts of the source that are not code, in no fixed order.
    pub fn literals(&self) -> impl Iterator<Item = (Range<usize>, LiteralKind)> {
        let literals = self.tokens.iter().filter_map(|token| match token.kind {
            Kind::Text | Kind::Regex => Some((token.range(), LiteralKind::Text)),
            Kind::Number => Some((token.range(), LiteralKind::Number)),
            _ => None,
        });
        literals.chain(
            self.comments
                .iter()
                .map(|comment| (comment.clone(), LiteralKind::Comment)),
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LiteralKind {
    /// A string's content, without its quotes and holes.
    Text,
    Number,
    Comment,
}

/// Something open that the lexer is inside of.
#[derive(Clone, Copy)]
struct Frame {
    open: At,
    inside: Inside,
}

impl Frame {
    #[inline]
    fn is_closed_by(&self, byte: u8) -> bool {
        matches!(self.inside, Inside::Brackets { closer } if closer == byte)
    }
}

#[derive(Clone, Copy)]
enum Inside {
    File,
    Brackets {
        closer: u8,
    },
    /// Code within a string or markup.
    Hole {
        closer: u8,
    },
    /// A block without braces, whose header line has this indentation.
    Block {
        indent: u32,
    },
    Text(Literal),
    Tag,
    Children,
}

struct Lexer<'a> {
    source: &'a [u8],
    syntax: &'static Syntax,
    out: &'a mut Lexed,
    masks: &'a Masks,
    starts: &'static Starts,
    position: usize,
    parent: At,
    next_flags: Flags,
    line_start: usize,
    /// The first token of the current statement, in a language with indented blocks.
    statement: At,
    /// Where the source goes on after the heredocs that began on this line.
    after_heredocs: Option<usize>,
    checkpoint: Option<Checkpoint>,
    /// An opener that was found to have no end, and is taken for less on the second try.
    broken_opener: usize,
    /// Bytes that may still be read twice, which keeps recovery linear.
    retry_budget: usize,
}

const WORD_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = byte >= 128 || (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

fn is_word(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    fn new(source: &'a [u8], language: Language, masks: &'a Masks, out: &'a mut Lexed) -> Self {
        static STARTS: LazyLock<Vec<Starts>> = LazyLock::new(|| {
            Language::all()
                .map(|it| plain::starts_of(it.syntax()))
                .collect()
        });
        let position = if source.starts_with("\u{feff}".as_bytes()) {
            3
        } else {
            0
        };
        Self {
            source,
            syntax: language.syntax(),
            out,
            masks,
            starts: &STARTS[language.index()],
            position,
            parent: 0,
            next_flags: Flags::empty(),
            line_start: position,
            statement: 1 + LEADING_TOKENS,
            after_heredocs: None,
            checkpoint: None,
            broken_opener: usize::MAX,
            retry_budget: 4 * source.len() + 4096,
        }
    }

    fn run(&mut self) {
        self.open(Kind::Brace, 0, Inside::File);
        (0..LEADING_TOKENS).for_each(|_| self.emit(Kind::Semicolon, 0));
        self.next_flags = Flags::STARTS_LINE;
        if self.rest().starts_with(b"#!") && self.peek(2) != b'[' {
            self.line_comment();
        }
        self.host_page();
        self.close_all_but(0);
    }

    /// Lexes code up to the end of `self.source`.
    fn lex_to_end(&mut self) {
        loop {
            while self.position < self.source.len() {
                match self.inside() {
                    Inside::Text(literal) => self.text(literal),
                    Inside::Tag => self.tag(),
                    Inside::Children => self.children(),
                    _ => self.code(),
                }
            }
            if !self.retry() {
                return;
            }
        }
    }

    /// Lexes code until something may have changed what the lexer is inside of.
    fn code(&mut self) {
        loop {
            self.plain_tokens();
            let Some(&byte) = self.source.get(self.position) else {
                return;
            };
            match byte {
                _ if self.name_length() > 0 => self.word(byte),
                b'\n' | b'\r' => self.line_end(),
                ..=b' ' => self.position += 1,
                b'(' => self.open(Kind::Paren, 1, Inside::Brackets { closer: b')' }),
                b'[' => self.open(Kind::Square, 1, Inside::Brackets { closer: b']' }),
                b'{' => self.open(Kind::Brace, 1, Inside::Brackets { closer: b'}' }),
                b')' | b']' | b'}' => return self.closing_bracket(byte),
                b',' => self.emit(Kind::Comma, 1),
                b';' => self.emit(Kind::Semicolon, 1),
                b'"' | b'\'' if self.plain_string(byte) => {}
                b'"' | b'\'' | b'`' => return self.quote(0),
                b'/' | b'#' | b'<' | b'%' | b':' | b'?' | b'\\' => return self.ambiguous(byte),
                _ => self.operator(byte),
            }
        }
    }

    /// Zero if no name or number begins here.
    #[inline]
    fn name_length(&self) -> usize {
        self.masks.names.run(self.position).min(self.rest().len())
    }

    #[inline]
    fn word(&mut self, first: u8) {
        let mut length = self.name_length();
        if first.is_ascii_digit() {
            if self.peek(length) == b'.' && self.peek(length + 1).is_ascii_digit() {
                length += 1 + self.count(length + 1, is_word);
            }
            return self.emit(Kind::Number, length);
        }
        match self.syntax.blocks {
            Blocks::EndKeyword => self.keyword_or_word(length),
            _ => self.emit(Kind::Name, length),
        }
    }

    #[inline]
    fn line_end(&mut self) {
        self.position += 1;
        if let Some(resume) = self.after_heredocs.take() {
            self.position = self.position.max(resume);
        }
        self.line_start = self.position;
        self.position += self.count(0, |byte| byte == b' ' || byte == b'\t');
        self.next_flags = Flags::STARTS_LINE;
        if self.syntax.blocks != Blocks::Braces {
            self.new_line_in_blocks();
        }
    }

    /// A character whose meaning depends on the language and on what came before.
    fn ambiguous(&mut self, byte: u8) {
        let syntax = self.syntax;
        let next = self.peek(1);
        let ruby = syntax.has(Traits::SYMBOLS_AND_HEREDOCS);
        let php = syntax.host == Host::Php;
        let taken = match byte {
            b'/' if syntax.has(Traits::SLASH_COMMENTS) && next == b'/' => self.line_comment(),
            b'/' if syntax.has(Traits::SLASH_COMMENTS) && next == b'*' => self.block_comment(),
            b'/' => syntax.has(Traits::REGEX_LITERALS) && self.regex(),
            b'#' if php && next == b'[' => false,
            b'#' if syntax.has(Traits::HASH_COMMENTS | Traits::DIRECTIVES) => self.line_comment(),
            b'#' => syntax.has(Traits::FENCED_STRINGS) && self.fenced_string(),
            b'<' if syntax.has(Traits::JSX) => self.element(),
            b'<' => (ruby || php) && next == b'<' && self.heredoc(),
            b'%' => ruby && self.percent_literal(),
            b':' if ruby => self.symbol(),
            b':' => self.format_specifier() || self.indented_block(),
            b'?' if php && next == b'>' => self.php_html(),
            b'?' => ruby && self.character(),
            _ => self.backslash(),
        };
        if !taken {
            self.operator(byte);
        }
    }

    /// A backslash joins two lines, or two parts of a PHP name.
    fn backslash(&mut self) -> bool {
        let line_end = self.count(1, |byte| byte == b'\r' || byte == b'\n').min(2);
        if line_end == 0 && self.last().kind == Kind::Name && self.touches_last() {
            self.emit(Kind::Dot, 1);
        } else {
            self.position += 1 + line_end;
        }
        true
    }

    #[inline]
    fn closing_bracket(&mut self, byte: u8) {
        let frames = &self.out.frames;
        for depth in (0..frames.len()).rev().take(RECOVERY_DEPTH) {
            match frames[depth].inside {
                Inside::Brackets { closer } | Inside::Hole { closer } if closer == byte => {
                    self.close_all_but(depth + 1);
                    return self.close(1);
                }
                Inside::Brackets {
                    closer: b')' | b']',
                }
                | Inside::Block { .. } => {}
                _ => break,
            }
        }
        self.position += 1;
    }

    #[inline]
    fn emit(&mut self, kind: Kind, length: usize) {
        self.out.tokens.push(Token {
            start: self.position as u32,
            link: 0,
            parent: self.parent,
            length: length.min(u16::MAX.into()) as u16,
            kind,
            flags: std::mem::replace(&mut self.next_flags, Flags::empty()),
        });
        self.position += length;
    }

    #[inline]
    fn open(&mut self, kind: Kind, length: usize, inside: Inside) {
        let open = self.out.tokens.len() as At;
        self.emit(kind, length);
        self.out.frames.push(Frame { open, inside });
        self.parent = open;
    }

    #[inline]
    fn close(&mut self, length: usize) {
        let Some(Frame { open, .. }) = self.out.frames.pop() else {
            return;
        };
        let close = self.out.tokens.len();
        self.parent = self.out.tokens[open as usize].parent;
        // A bracket that the lexer supplies leaves the line's start to the next real token.
        let flags = self.next_flags;
        self.emit(Kind::Close, length);
        if length == 0 {
            self.next_flags = flags;
        }
        self.out.tokens[open as usize].link = close as At;
        self.out.tokens[close].link = open;
    }

    /// Supplies the closers that the source lacks, until `depth` frames are left.
    #[inline]
    fn close_all_but(&mut self, depth: usize) {
        while self.out.frames.len() > depth {
            // An indented block has no closer to lack, even in a file without a final line end.
            let is_indented = self.syntax.blocks == Blocks::Indentation
                && matches!(self.inside(), Inside::Block { .. });
            if !is_indented {
                self.out.tokens[self.parent as usize].flags |= Flags::UNCLOSED;
            }
            self.close(0);
        }
    }

    /// Whether a value, not an operator, is due: what tells a regex from a division and JSX from less-than.
    fn expects_operand(&self) -> bool {
        match self.last().kind {
            Kind::Name => matches!(
                self.last_text(),
                b"return"
                    | b"case"
                    | b"when"
                    | b"typeof"
                    | b"yield"
                    | b"await"
                    | b"else"
                    | b"in"
                    | b"of"
                    | b"default"
                    | b"and"
                    | b"or"
                    | b"not"
                    | b"if"
                    | b"unless"
                    | b"elsif"
                    | b"then"
            ),
            Kind::Not => !self.touches_operand(self.out.tokens.len() - 1),
            Kind::Operator => !matches!(self.last_text(), b"++" | b"--"),
            kind => !kind.ends_operand(),
        }
    }

    /// Whether the token at `index` directly follows an operand, as a postfix `!` does.
    fn touches_operand(&self, index: usize) -> bool {
        let (before, token) = (&self.out.tokens[index - 1], &self.out.tokens[index]);
        before.kind.ends_operand() && before.range().end == token.start as usize
    }

    fn inside(&self) -> Inside {
        self.out
            .frames
            .last()
            .map_or(Inside::File, |frame| frame.inside)
    }

    fn last(&self) -> &Token {
        &self.out.tokens[self.out.tokens.len() - 1]
    }

    fn last_text(&self) -> &'a [u8] {
        self.token_text(self.out.tokens.len() as At - 1)
    }

    fn token_text(&self, at: At) -> &'a [u8] {
        let token = self.out.tokens.get(at as usize);
        token
            .and_then(|token| self.source.get(token.range()))
            .unwrap_or_default()
    }

    fn touches_last(&self) -> bool {
        self.last().range().end == self.position
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        self.source.get(self.position..).unwrap_or_default()
    }

    #[inline]
    fn peek(&self, ahead: usize) -> u8 {
        self.source.get(self.position + ahead).copied().unwrap_or(0)
    }

    /// The length of the run of bytes, from `ahead` on, that pass the test.
    #[inline]
    fn count(&self, ahead: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.source.get(self.position + ahead..).unwrap_or_default();
        rest.iter().take_while(|&&byte| test(byte)).count()
    }
}
