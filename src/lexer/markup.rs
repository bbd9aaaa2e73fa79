//! Markup around and inside code: JSX, Vue and Svelte components, and PHP's HTML.

use memchr::{memchr, memchr2, memchr3, memmem};

use super::{Flags, Host, Inside, Kind, Lexer, is_word};

impl Lexer<'_> {
    /// Lexes the code of the whole file. A snippet with no page around it is all code.
    pub(super) fn host_page(&mut self) {
        let holds = |mark: &str| memmem::find(self.source, mark.as_bytes()).is_some();
        match self.syntax.host {
            Host::Component
                if holds("<script") || self.rest().trim_ascii_start().starts_with(b"<") =>
            {
                return self.component();
            }
            Host::Php
                if holds("<?")
                    || matches!(self.rest().trim_ascii_start(), [b'<' | b'@' | b'{', ..]) =>
            {
                self.skip_html()
            }
            _ => {}
        }
        self.lex_to_end();
    }

    pub(super) fn php_html(&mut self) -> bool {
        self.emit(Kind::Semicolon, 2);
        self.skip_html();
        true
    }

    fn skip_html(&mut self) {
        while let Some(found) = memmem::find(self.rest(), b"<?") {
            self.position += found + 2;
            let word = &self.rest()[..self.count(0, is_word)];
            if word != b"xml" {
                self.position += if word.eq_ignore_ascii_case(b"php") {
                    3
                } else {
                    0
                };
                return;
            }
        }
        self.position = self.source.len();
    }

    fn component(&mut self) {
        while let Some(found) = memchr3(b'<', b'{', b'@', self.rest()) {
            self.position += found;
            let rest = self.rest();
            let until = |mark: &str| memmem::find(rest, mark.as_bytes()).unwrap_or(rest.len());
            let handler = 1 + self.count(1, |byte| {
                is_word(byte) || matches!(byte, b'.' | b'-' | b':')
            });
            if rest.starts_with(b"<script") {
                let end = until("</script");
                self.embedded(tag_length(&rest[..end]), end);
            } else if rest.starts_with(b"<style") {
                self.position += until("</style");
            } else if rest.starts_with(b"<!--") {
                self.comment_until(self.position + until("-->"));
            } else if rest[0] == b'{' {
                let end = balanced_length(rest);
                let doubled = usize::from(rest.starts_with(b"{{") && end > 2);
                self.embedded(1 + doubled, end - doubled);
            } else if rest[0] == b'@' && rest[handler..].starts_with(b"=\"") {
                let code = handler + 2;
                self.embedded(
                    code,
                    memchr(b'"', &rest[code..]).map_or(rest.len(), |end| code + end),
                );
            } else {
                self.position += 1;
            }
        }
    }

    /// Lexes the bytes from `start` to `end`, counted from here, as statements of their own.
    fn embedded(&mut self, start: usize, end: usize) {
        let (page, end) = (self.source, self.position + end.max(start));
        self.position += start;
        self.source = &page[..end];
        self.next_flags = Flags::STARTS_LINE;
        self.lex_to_end();
        self.position = end;
        self.close_all_but(1);
        self.emit(Kind::Semicolon, 0);
        self.source = page;
    }

    /// Opens a JSX element, if this `<` is one.
    pub(super) fn element(&mut self) -> bool {
        let name = self.count(1, is_word);
        let after = self.rest()[1 + name..].trim_ascii_start();
        let is_type_parameter = after.starts_with(b",")
            || after.starts_with(b"extends ")
            || (name == 1 && self.peek(1).is_ascii_uppercase() && after.starts_with(b">("));
        let is_element = (self.peek(1).is_ascii_alphabetic() || self.peek(1) == b'>')
            && !is_type_parameter
            && self.position != self.broken_opener
            && self.expects_operand();
        if is_element {
            self.mark_opener();
            self.open(Kind::Markup, 1, Inside::Tag);
        }
        is_element
    }

    pub(super) fn tag(&mut self) {
        let mut type_arguments = 0;
        while self.position < self.source.len() {
            match (self.peek(0), self.peek(1)) {
                (b'{', _) if type_arguments == 0 => {
                    return self.open(Kind::Hole, 1, Inside::Hole { closer: b'}' });
                }
                (b'/', b'>') => return self.close(2),
                (b'/', b'/') => _ = self.line_comment(),
                (b'/', b'*') => _ = self.block_comment(),
                (quote @ (b'"' | b'\''), _) => {
                    let value = memchr(quote, &self.rest()[1..]);
                    self.position =
                        value.map_or(self.source.len(), |length| self.position + length + 2);
                }
                (b'>', _) if type_arguments == 0 => {
                    self.position += 1;
                    if let Some(frame) = self.out.frames.last_mut() {
                        frame.inside = Inside::Children;
                    }
                    return;
                }
                (b'(' | b';' | b'}', _) if type_arguments == 0 => return self.broken_element(),
                (byte, _) => {
                    type_arguments += i32::from(byte == b'<') - i32::from(byte == b'>');
                    self.position += 1;
                }
            }
        }
    }

    pub(super) fn children(&mut self) {
        self.position += self.count(0, |byte| !matches!(byte, b'<' | b'{' | b'}'));
        match (self.peek(0), self.peek(1)) {
            (b'{', _) => self.open(Kind::Hole, 1, Inside::Hole { closer: b'}' }),
            (b'<', b'/') => {
                self.close(memchr(b'>', self.rest()).map_or(self.rest().len(), |end| end + 1))
            }
            (b'<', _) => self.open(Kind::Markup, 1, Inside::Tag),
            (b'}', _) => self.broken_element(),
            _ => {}
        }
    }

    fn broken_element(&mut self) {
        if !self.retry() {
            self.close_all_but(self.out.frames.len() - 1);
        }
    }
}

/// The length of the start tag that `text` begins with. An attribute may hold a `>`.
fn tag_length(text: &[u8]) -> usize {
    let mut quoted = false;
    let end = text.iter().position(|&byte| {
        quoted ^= byte == b'"';
        byte == b'>' && !quoted
    });
    end.map_or(text.len(), |end| end + 1)
}

/// The offset of the brace that closes the one that `text` begins with. A script or the page's end stops it.
fn balanced_length(text: &[u8]) -> usize {
    let (mut depth, mut from) = (0, 0);
    while let Some(found) = memchr2(b'{', b'}', &text[from..]) {
        let at = from + found;
        if let Some(script) = memmem::find(&text[from..at], b"<script") {
            return from + script;
        }
        depth += if text[at] == b'{' { 1 } else { -1 };
        if depth == 0 {
            return at;
        }
        from = at + 1;
    }
    from
}
