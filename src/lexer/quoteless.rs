//! Literals that no quote begins: regexes, symbols, percent literals and heredocs.

use super::strings::{End, Literal};
use super::{Holes, Host, Kind, Lexer, Traits, is_word};

/// The longest regex literal. It bounds the look-ahead for what may be a division.
const LONGEST_REGEX: usize = 4096;

impl Lexer<'_> {
    /// Whether a literal may begin here, counting the first argument of a call without parentheses.
    fn expects_literal(&self, opener: usize) -> bool {
        let is_argument = self.last().kind == Kind::Name
            && !self.touches_last()
            && !matches!(self.peek(opener), b' ' | b'=');
        self.expects_operand()
            || (self.syntax.has(Traits::COMMAND_CALLS)
                && (is_argument || !self.next_flags.is_empty()))
    }

    pub(super) fn regex(&mut self) -> bool {
        if !self.expects_literal(1) {
            return false;
        }
        let rest = self.rest();
        let (mut at, mut in_class) = (1, false);
        while at < rest.len().min(LONGEST_REGEX) {
            match rest[at] {
                b'\\' => at += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => {
                    self.emit(Kind::Regex, at + 1 + self.count(at + 1, is_word));
                    return true;
                }
                b'\n' => break,
                _ => {}
            }
            at += 1;
        }
        false
    }

    /// `:name`, which serves as a string does.
    pub(super) fn symbol(&mut self) -> bool {
        let follows_operand = self.last().kind.ends_operand() && self.touches_last();
        if matches!(self.peek(1), b'"' | b'\'') && !follows_operand {
            self.position += 1;
            return true;
        }
        let mut length = self.count(1, is_word);
        if length == 0 || follows_operand {
            return false;
        }
        length += usize::from(matches!(self.peek(1 + length), b'?' | b'!'));
        self.position += 1;
        self.emit_text(self.position + length);
        true
    }

    /// `?'`, a string of one character.
    pub(super) fn character(&mut self) -> bool {
        let is_character = self.expects_operand() && self.peek(1).is_ascii_punctuation();
        if is_character {
            self.position += 1;
            self.emit_text(self.position + 1);
        }
        is_character
    }

    /// `%w[a b]`, `%Q{text}` and the like.
    pub(super) fn percent_literal(&mut self) -> bool {
        let letter = self.peek(1);
        let opener = 2 + usize::from(b"qQwWiIrsx".contains(&letter));
        let partner = self.peek(opener - 1);
        let mark = match partner {
            b'(' => b')',
            b'[' => b']',
            b'{' => b'}',
            b'<' => b'>',
            b'|' | b'/' | b'!' | b'"' | b'\'' | b'~' | b'^' | b'@' => partner,
            _ => return false,
        };
        if !self.expects_literal(1) || self.position == self.broken_opener {
            return false;
        }
        let holes = if b"qwis".contains(&letter) {
            Holes::None
        } else {
            Holes::HashBrace
        };
        let end = End::Mark {
            mark,
            partner,
            repeats: 1,
            fence: 0,
            depth: 0,
        };
        self.begin(
            Literal {
                end,
                escapes: true,
                multiline: true,
                holes,
            },
            opener,
        );
        true
    }

    /// `<<~TEXT` and `<<<TEXT`. The body's tokens take the opener's place, so they lie inside its call.
    pub(super) fn heredoc(&mut self) -> bool {
        let php = self.syntax.host == Host::Php;
        let marked = matches!(self.peek(2), b'~' | b'-' | b'<');
        let mut at = 2 + usize::from(marked);
        at += if php {
            self.count(at, |byte| byte == b' ')
        } else {
            0
        };
        let quote = Some(self.peek(at)).filter(|byte| matches!(byte, b'"' | b'\''));
        let quotes = usize::from(quote.is_some());
        let name = &self.rest()[(at + quotes).min(self.rest().len())..]
            [..self.count(at + quotes, is_word)];
        let plausible = marked
            || (!php && self.peek(at + quotes).is_ascii_uppercase() && self.expects_literal(2));
        if name.is_empty() || !plausible || self.retry_budget == 0 {
            return false;
        }
        let resume = (self.position + at + name.len() + 2 * quotes).min(self.source.len());
        let next_line = |from: usize| {
            memchr::memchr(b'\n', &self.source[from..])
                .map_or(self.source.len(), |found| from + found + 1)
        };
        let start = self.after_heredocs.unwrap_or_else(|| next_line(resume));
        let mut line = start;
        let name_end = loop {
            if line >= self.source.len() {
                self.spend(self.source.len() - self.position);
                return false;
            }
            let text = self.source[line..next_line(line)].trim_ascii_start();
            let after_name = text.strip_prefix(name);
            if after_name.is_some_and(|rest| {
                if php {
                    !rest.first().is_some_and(|&byte| is_word(byte))
                } else {
                    rest.trim_ascii().is_empty()
                }
            }) {
                break next_line(line) - text.len() + name.len();
            }
            line = next_line(line);
        };
        let (after, resume) = if php {
            (name_end, name_end)
        } else {
            (next_line(line), resume)
        };
        let holes = match quote {
            Some(b'\'') => Holes::None,
            _ if php => Holes::Sigil,
            _ => Holes::HashBrace,
        };
        let end = End::Heredoc {
            body: line as u32,
            after: after as u32,
            resume: resume as u32,
        };
        // Heredocs within heredocs would each search the same lines for their end.
        if self.open_checkpoint().is_some() {
            self.spend(after - start);
        }
        self.after_heredocs = None;
        self.position = start;
        self.begin(
            Literal {
                end,
                escapes: holes != Holes::None,
                multiline: true,
                holes,
            },
            0,
        );
        true
    }
}
