//! Tells, without lexing, that a keyword stands in a comment. In doubt, it says code.

use bstr::ByteSlice;

use crate::lexer::{Syntax, Traits};

/// A longer line was not written by hand.
const LONGEST_LINE: usize = 400;
/// How far above a starred line its comment may begin.
const LONGEST_BLOCK: usize = 32 << 10;

/// Judges the offsets of one text, in rising order.
pub struct Comments<'a> {
    text: &'a [u8],
    syntax: &'static Syntax,
    /// Where the last comment that was found ends.
    end: usize,
}

impl<'a> Comments<'a> {
    pub fn new(text: &'a [u8], syntax: &'static Syntax) -> Self {
        Self {
            text,
            syntax,
            end: 0,
        }
    }

    /// A yes is remembered to the comment's end. A no may cost a read of the rest of the text.
    pub fn hold(&mut self, at: usize) -> bool {
        if at >= self.end {
            self.end = self.end_of_comment(at).unwrap_or(0);
        }
        at < self.end
    }

    fn end_of_comment(&self, at: usize) -> Option<usize> {
        let above = &self.text[at.saturating_sub(LONGEST_LINE)..at];
        let line_start = above.rfind_byteset(b"\r\n").map(|line_end| line_end + 1);
        let before = above[line_start.or((above.len() == at).then_some(0))?..].trim_ascii_start();
        let has_slashes = self.syntax.has(Traits::SLASH_COMMENTS);
        if has_slashes && (before.starts_with(b"* ") || before.starts_with(b"/*")) {
            // A template may quote a comment, and fill it in.
            let is_plain = |&end: &usize| !self.text[at - before.len()..end].contains_str("${");
            return self.end_of_block(at).filter(is_plain);
        }
        let is_marked = match &before[before.find_byteset(b"/#\"'`>")?..] {
            [b'/', b'/', next, ..] => has_slashes && (*next == b' ' || before.starts_with(b"//")),
            [b'/', b'/'] => has_slashes && before.len() == 2,
            [b'#', b' ', ..] => self.syntax.has(Traits::HASH_COMMENTS),
            // An example in a docstring.
            _ => before.starts_with(b">>> ") && self.syntax.has(Traits::INDENTED),
        };
        let below = &self.text[at..self.text.len().min(at + LONGEST_LINE)];
        let after = &below[..below.find_byteset(b"\r\n").filter(|_| is_marked)?];
        // A prompt's heading looks like a comment, but has a value in it or after it.
        // And PHP's comment ends with its tag.
        let may_hold_code = |part: &[u8]| {
            part.find_byteset(b"{$%\\`").is_some()
                || ["\"\"\"", "'''", "?>"]
                    .iter()
                    .any(|end| part.contains_str(end))
        };
        let leads_on = matches!(after.trim_ascii_end(), [.., b':' | b'=' | b'>' | b'#']);
        (!may_hold_code(before) && !may_hold_code(after) && !leads_on).then_some(at + after.len())
    }

    fn end_of_block(&self, at: usize) -> Option<usize> {
        let above = &self.text[at.saturating_sub(LONGEST_BLOCK)..at];
        let mut lines = above.rsplit_str("\n").map(<[u8]>::trim_ascii_start);
        let opener = lines.find(|line| !line.starts_with(b"*") || line.contains_str("*/"))?;
        let is_open = opener.starts_with(b"/*") && !opener.contains_str("*/");
        is_open.then(|| Some(at + self.text[at..].find("*/")?))?
    }
}
