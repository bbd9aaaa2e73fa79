//! Blocks without braces. They get `Brace` and `Close` tokens too, so that flow sees one shape.

use memchr::memmem;

use super::{At, Blocks, Inside, Kind, Lexer};

impl Lexer<'_> {
    fn indent(&self) -> u32 {
        let line = self.source.get(self.line_start..).unwrap_or_default();
        let blanks = line
            .iter()
            .take(1024)
            .take_while(|&&byte| byte == b' ' || byte == b'\t');
        blanks.map(|&byte| if byte == b'\t' { 8 } else { 1 }).sum()
    }

    pub(super) fn new_line_in_blocks(&mut self) {
        if self.syntax.blocks == Blocks::EndKeyword {
            if self.in_endless_definition() {
                self.close(0);
            }
        } else if !matches!(self.peek(0), b'\n' | b'\r' | b'#') {
            self.close_before_statement();
            self.dedent();
        }
    }

    fn dedent(&mut self) {
        let here = self.indent();
        while matches!(self.inside(), Inside::Block { indent } if here <= indent) {
            self.close(0);
        }
        if matches!(self.inside(), Inside::Block { .. } | Inside::File) {
            self.statement = self.out.tokens.len() as At;
        }
    }

    /// These words begin statements only, so any bracket still open at one was left so by mistake.
    fn close_before_statement(&mut self) {
        if matches!(self.inside(), Inside::Brackets { .. })
            && matches!(
                &self.rest()[..self.name_length()],
                b"def" | b"class" | b"return" | b"import" | b"try" | b"with"
            )
        {
            while matches!(self.inside(), Inside::Brackets { .. }) {
                self.close_all_but(self.out.frames.len() - 1);
            }
        }
    }

    /// Opens a block at the colon that ends its header.
    pub(super) fn indented_block(&mut self) -> bool {
        let is_header = self.syntax.blocks == Blocks::Indentation
            && self.peek(1) != b'='
            && matches!(self.inside(), Inside::Block { .. } | Inside::File)
            && self.statement > self.parent
            && matches!(
                self.token_text(self.statement),
                b"def"
                    | b"async"
                    | b"class"
                    | b"if"
                    | b"elif"
                    | b"else"
                    | b"for"
                    | b"while"
                    | b"try"
                    | b"except"
                    | b"finally"
                    | b"with"
                    | b"match"
                    | b"case"
            );
        if is_header {
            let header = self.out.tokens[self.statement as usize].start as usize;
            let blanks = self.source[..header]
                .iter()
                .rev()
                .take_while(|&&byte| byte == b' ' || byte == b'\t');
            self.line_start = header - blanks.count();
            self.open_block(1);
        }
        is_header
    }

    fn open_block(&mut self, length: usize) {
        let indent = self.indent();
        self.open(Kind::Brace, length, Inside::Block { indent });
    }

    /// A word in a language whose blocks close with `end`. A keyword's block holds its header too.
    pub(super) fn keyword_or_word(&mut self, mut length: usize) {
        let has_mark = matches!(self.peek(length), b'?' | b'!') && self.peek(length + 1) != b'=';
        let is_global = self.peek(0) == b'$' && length == 1 && self.peek(1).is_ascii_punctuation();
        length += usize::from(has_mark || is_global);
        let is_key = self.peek(length) == b':' && self.peek(length + 1) != b':';
        if is_key || self.last().kind == Kind::Dot {
            return self.emit(Kind::Name, length);
        }
        let starts_line = !self.next_flags.is_empty();
        let in_block = matches!(self.inside(), Inside::Block { .. });
        let word = &self.rest()[..length];
        let opens = match word {
            b"end" => return self.end_keyword(),
            b"do" if self.in_loop_header() => false,
            b"do" => return self.open_block(length),
            b"def" | b"class" | b"module" => {
                self.close_unended_definition();
                true
            }
            b"begin" | b"case" | b"for" => true,
            b"if" | b"unless" | b"while" | b"until" => {
                starts_line || (self.last().kind != Kind::Name && self.expects_operand())
            }
            b"else" | b"elsif" | b"when" if in_block && self.block_keyword() != b"def" => {
                self.close(0);
                true
            }
            b"__END__" if self.position == self.line_start => {
                self.comment_until(self.source.len());
                return;
            }
            _ => false,
        };
        self.emit(Kind::Name, length);
        if opens {
            self.open_block(0);
        }
    }

    fn end_keyword(&mut self) {
        let mut frames = self.out.frames.iter().rev().take(super::RECOVERY_DEPTH);
        match frames.position(|frame| !matches!(frame.inside, Inside::Brackets { .. })) {
            Some(unclosed) => {
                let depth = self.out.frames.len() - unclosed;
                if matches!(self.out.frames[depth - 1].inside, Inside::Block { .. }) {
                    self.close_all_but(depth);
                    return self.close(3);
                }
                self.position += 3;
            }
            None => self.position += 3,
        }
    }

    /// A definition that starts no deeper than an open one shows that the open one lacks its `end`.
    fn close_unended_definition(&mut self) {
        let here = self.indent();
        while !self.next_flags.is_empty()
            && matches!(self.inside(), Inside::Block { indent } if here <= indent)
            && !matches!(self.block_keyword(), b"class" | b"module")
        {
            self.close(0);
        }
    }

    fn block_keyword(&self) -> &[u8] {
        self.token_text(self.parent.saturating_sub(1))
    }

    fn on_header_line(&self) -> bool {
        matches!(self.inside(), Inside::Block { .. })
            && self.out.tokens[self.parent as usize].start as usize >= self.line_start
    }

    fn in_loop_header(&self) -> bool {
        self.on_header_line() && matches!(self.block_keyword(), b"while" | b"until" | b"for")
    }

    /// `def name(args) = value`, once the value has ended with its line.
    fn in_endless_definition(&self) -> bool {
        if !matches!(self.inside(), Inside::Block { .. }) || self.block_keyword() != b"def" {
            return false;
        }
        let tokens = &self.out.tokens;
        let kind = |at: usize| tokens.get(at).map(|token| token.kind);
        let mut at = self.parent as usize + 2;
        if kind(at) == Some(Kind::Dot) {
            at += 2;
        }
        if kind(at) == Some(Kind::Paren) {
            at = tokens[at].link as usize + 1;
        }
        kind(at) == Some(Kind::Assign)
            && !self.touches_operand(at)
            && self.last().kind.ends_operand()
    }

    /// `=begin` to `=end`.
    pub(super) fn document_comment(&mut self) -> bool {
        if self.position != self.line_start || !self.rest().starts_with(b"=begin") {
            return false;
        }
        let end = memmem::find(self.rest(), b"\n=end");
        self.comment_until(end.map_or(self.source.len(), |end| self.position + end + 5))
    }
}
