//! Comments, which yield no token.

use memchr::{memchr, memchr2};

use super::{Host, Lexer, Traits};

impl Lexer<'_> {
    pub(super) fn line_comment(&mut self) -> bool {
        let mut end = self.end_of_line(self.position);
        if self.syntax.host == Host::Php {
            let line = &self.source[self.position..end];
            end = memchr::memmem::find(line, b"?>").map_or(end, |at| self.position + at);
        }
        self.comment_until(end)
    }

    pub(super) fn block_comment(&mut self) -> bool {
        let (source, nests) = (self.source, self.syntax.has(Traits::NESTED_COMMENTS));
        let (mut depth, mut from) = (1, self.position + 2);
        while let Some(found) = memchr(b'/', &source[from..]) {
            let slash = from + found;
            from = slash + 1;
            if found > 0 && source[slash - 1] == b'*' {
                depth -= 1;
                if depth == 0 {
                    return self.comment_until(from);
                }
            } else if nests && source.get(from) == Some(&b'*') {
                depth += 1;
                from += 1;
            }
        }
        // Half-written: the code below is still worth reading.
        if self.spend(source.len() - self.position) {
            self.line_comment()
        } else {
            self.comment_until(source.len())
        }
    }

    pub(super) fn comment_until(&mut self, end: usize) -> bool {
        self.out.comments.push(self.position..end);
        self.position = end;
        true
    }

    fn end_of_line(&self, from: usize) -> usize {
        let rest = self.source.get(from..).unwrap_or_default();
        memchr2(b'\n', b'\r', rest).map_or(self.source.len(), |found| from + found)
    }
}
