//! Prints what the lexer sees in each file given, as byte offsets, for `tests/oracle/lexer.py`.
//!
//! `file PATH` is followed by `name START END`, `pair OPEN CLOSE` and `unclosed OPEN CLOSE`, one a line.

use std::error::Error;
use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;
use std::{env, fs};

use phisweep::lexer::{Flags, Kind, Language, Lexed};

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = BufWriter::new(stdout().lock());
    let mut lexed = Lexed::default();
    for path in env::args_os().skip(1).map(PathBuf::from) {
        let extension = path.extension().unwrap_or_default().as_encoded_bytes();
        let language = Language::from_extension(extension)
            .ok_or_else(|| format!("{} is in no supported language", path.display()))?;
        let source = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        lexed.lex(&source, language);
        writeln!(out, "file {}", path.display())?;
        // The first token opens the whole file, and stands for nothing in it.
        for token in &lexed.tokens[1..] {
            if token.kind == Kind::Name {
                writeln!(out, "name {} {}", token.start, token.range().end)?;
            } else if token.kind.opens() {
                let is_unclosed = token.flags.contains(Flags::UNCLOSED);
                let word = if is_unclosed { "unclosed" } else { "pair" };
                let close = lexed.tokens[token.link as usize].start;
                writeln!(out, "{word} {} {close}", token.start)?;
            }
        }
    }
    Ok(out.flush()?)
}
