//! Searches a large file through a moving window, and reads only the pieces that may hold a leak.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use bstr::ByteSlice;

use super::map::Window;
use super::{MAX_PIECE_BYTES, changed_while_read, decode, needs_decoding, too_large};
use crate::engine::Mode;
use crate::engine::examine::{DIRECTIVE, Matcher, Seen};
use crate::engine::sys;
use crate::lexer::Language;

const WINDOW_BYTES: usize = 2 << 20;
/// Up to this size flow mode reads a file at once, since a bundle would otherwise be searched twice.
const WHOLE_BYTES: u64 = 8 << 20;
/// More than the longest keyword, so that a keyword on a window's edge is whole in that window.
const OVERLAP: usize = 256;

/// A file that is too large to read at once.
pub struct LargeFile<'a> {
    file: &'a File,
    stamp: sys::Stamp,
    window_bytes: usize,
    whole_bytes: u64,
    max_piece_bytes: usize,
    may_map: bool,
}

/// What one window adds to the piece that is being searched.
struct Advance {
    length: usize,
    /// `length`, and as much of the overlap as belongs to the same piece.
    searched: usize,
    lines: u64,
    ends_piece: bool,
}

impl<'a> LargeFile<'a> {
    pub fn new(file: &'a File) -> io::Result<Self> {
        Ok(Self {
            file,
            stamp: sys::file_stamp(file)?,
            window_bytes: WINDOW_BYTES,
            whole_bytes: WHOLE_BYTES,
            max_piece_bytes: MAX_PIECE_BYTES,
            may_map: true,
        })
    }

    pub fn size(&self) -> u64 {
        self.stamp.size
    }

    /// Calls back with the decoded text and first line of each piece that has both kinds of keyword.
    ///
    /// A piece is the whole file in flow mode, and a run of whole lines in line mode.
    pub fn pieces(
        &self,
        (head, buffer): (&[u8], &mut Vec<u8>),
        (matcher, language): (&Matcher, Language),
        stopped: impl Fn() -> bool,
        mut visit: impl FnMut(&[u8], u64),
    ) -> io::Result<()> {
        let (mut start, mut offset) = (0, 0);
        let (mut first_line, mut lines) = (1, 0);
        let mut seen = Seen::default();
        let is_read_whole = matcher.mode() == Mode::Flow && self.size() <= self.whole_bytes;
        if is_read_whole || needs_decoding(head) {
            visit(&decode(self.read(0..self.size(), buffer)?), 1);
            offset = self.size();
        }
        while offset < self.size() && !stopped() {
            let advance = self.search(offset, |window| {
                let advance = self.advance(matcher.mode(), window, offset > start);
                matcher.look(&window[..advance.searched], language, &mut seen);
                advance
            })?;
            offset += advance.length as u64;
            lines += advance.lines;
            if matcher.mode() == Mode::Flow && seen.is_candidate() {
                offset = self.size();
            }
            if advance.ends_piece || offset == self.size() {
                if seen.is_candidate() {
                    let piece = self.read(start..offset, buffer)?;
                    visit(
                        &if start == 0 {
                            decode(piece)
                        } else {
                            piece.into()
                        },
                        first_line,
                    );
                }
                (start, first_line, seen) = (offset, 1 + lines, Seen::default());
            }
        }
        if sys::file_stamp(self.file)? != self.stamp {
            return Err(changed_while_read());
        }
        Ok(())
    }

    fn advance(&self, mode: Mode, window: &[u8], in_long_line: bool) -> Advance {
        let own = &window[..window.len().min(self.window_bytes)];
        let line_end = match mode {
            Mode::Flow => None,
            Mode::Line if in_long_line => own.find_byte(b'\n'),
            Mode::Line => own.rfind_byte(b'\n').map(|last| {
                // An ignore comment stays in one piece with the line below it.
                let before = own[..last].rfind_byte(b'\n');
                (before.filter(|&before| own[before..last].contains_str(DIRECTIVE))).unwrap_or(last)
            }),
        };
        let overlap = &window[own.len()..];
        let searched = match (mode, line_end) {
            (Mode::Flow, _) => window.len(),
            (Mode::Line, Some(end)) => end + 1,
            (Mode::Line, None) => own.len() + overlap.find_byte(b'\n').unwrap_or(overlap.len()),
        };
        Advance {
            length: line_end.map_or(own.len(), |end| end + 1),
            searched,
            lines: line_end.map_or(0, |end| {
                memchr::memchr_iter(b'\n', &own[..=end]).count() as u64
            }),
            ends_piece: line_end.is_some(),
        }
    }

    fn search<T>(&self, offset: u64, search: impl FnOnce(&[u8]) -> T) -> io::Result<T> {
        let length = (self.size() - offset).min((self.window_bytes + OVERLAP) as u64);
        let window = (self.may_map).then(|| Window::map(self.file, offset, length as usize));
        match window {
            Some(Ok(window)) => window.read(search).ok_or_else(changed_while_read),
            // Some file systems cannot map.
            _ => Ok(search(self.read(offset..offset + length, &mut Vec::new())?)),
        }
    }

    fn read<'b>(&self, range: Range<u64>, bytes: &'b mut Vec<u8>) -> io::Result<&'b [u8]> {
        let length = range.end - range.start;
        if length > self.max_piece_bytes as u64 {
            return Err(too_large());
        }
        let mut file = self.file;
        file.seek(SeekFrom::Start(range.start))?;
        bytes.clear();
        bytes.reserve(length as usize);
        if file.take(length).read_to_end(bytes)? < length as usize {
            return Err(changed_while_read());
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::engine::line::tests::{naive, text};
    use crate::rules::CustomRules;

    fn file_of(content: &[u8]) -> File {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(content).unwrap();
        file
    }

    fn language() -> Language {
        Language::from_name("js").unwrap()
    }

    fn matcher(mode: Mode) -> Matcher {
        Matcher::compile(mode, &CustomRules::default()).unwrap()
    }

    #[test]
    fn pieces_hold_every_finding_whether_mapped_or_read() {
        let (mut rng, matcher) = (fastrand::Rng::with_seed(3), matcher(Mode::Line));
        for round in 0..200 {
            let source = text(&mut rng, 600);
            let file = file_of(&source);
            let large = LargeFile {
                window_bytes: rng.usize(1..400),
                may_map: round % 2 == 0,
                ..LargeFile::new(&file).unwrap()
            };
            let mut found = Vec::new();
            let visit = |piece: &[u8], first_line: u64| {
                found.extend(naive(piece).iter().map(|line| first_line + line - 1));
            };
            large
                .pieces(
                    (&source, &mut Vec::new()),
                    (&matcher, language()),
                    || false,
                    visit,
                )
                .unwrap();
            assert_eq!(found, naive(&source));
        }
    }

    #[test]
    fn a_piece_over_the_limit_is_refused_only_when_it_may_hold_a_leak() {
        let padding = " ".repeat(5000);
        for (mode, separator, tail, refused) in [
            (Mode::Flow, "\n", "patient.ssn", true),
            (Mode::Flow, "\n", "width", false),
            (Mode::Line, "", "patient.ssn", true),
            (Mode::Line, "\n", "patient.ssn", false),
        ] {
            let source = format!("console.log({padding}{separator}{padding}{tail})");
            let file = file_of(source.as_bytes());
            let large = LargeFile {
                window_bytes: 100,
                whole_bytes: 0,
                max_piece_bytes: 1000,
                ..LargeFile::new(&file).unwrap()
            };
            let result = large.pieces(
                (source.as_bytes(), &mut Vec::new()),
                (&matcher(mode), language()),
                || false,
                |_, _| (),
            );
            assert_eq!(result.is_err(), refused, "{mode:?} {tail}");
        }
    }

    #[test]
    fn a_long_line_is_not_refused_for_the_leak_below_it_wherever_it_ends() {
        let matcher = matcher(Mode::Line);
        for length in 1950..2050 {
            let source = format!("{}\nconsole.log(patient.ssn)\n", " ".repeat(length));
            let file = file_of(source.as_bytes());
            let large = LargeFile {
                window_bytes: 100,
                max_piece_bytes: 1000,
                ..LargeFile::new(&file).unwrap()
            };
            let mut first_lines = Vec::new();
            let result = large.pieces(
                (source.as_bytes(), &mut Vec::new()),
                (&matcher, language()),
                || false,
                |_, first_line| first_lines.push(first_line),
            );
            assert_eq!((result.is_ok(), first_lines), (true, vec![2]), "{length}");
        }
    }

    #[test]
    fn a_file_that_shrinks_is_an_error() {
        let source = "console.log(patient)\n".repeat(5000);
        let file = file_of(source.as_bytes());
        let large = LargeFile {
            window_bytes: 10_000,
            ..LargeFile::new(&file).unwrap()
        };
        let truncate = |_: &[u8], _| file.set_len(10).unwrap();
        let result = large.pieces(
            (source.as_bytes(), &mut Vec::new()),
            (&matcher(Mode::Line), language()),
            || false,
            truncate,
        );
        assert_eq!(result.unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    }
}
