//! Standard input, output and error, as every command uses them.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::documents::decode_text;
use crate::names::masked_path;
use crate::pii::MAX_TEXT_BYTES;
use crate::report::{error_message, terminal_safe};

/// Reads a file as text, or standard input when there is no path or it is `-`.
pub fn read_text(path: Option<&Path>) -> Result<String> {
    let path = path.filter(|path| *path != Path::new("-"));
    let text = match path {
        Some(path) => File::open(path).map_err(Into::into).and_then(decode),
        None => decode(io::stdin()),
    };
    let name = || path.map_or("standard input".into(), masked_path);
    text.with_context(|| format!("cannot read {}", name()))
}

fn decode(input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    input
        .take(MAX_TEXT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= MAX_TEXT_BYTES,
        "it is larger than {} MiB",
        MAX_TEXT_BYTES >> 20
    );
    // Its text is compressed or in pieces, and would pass through unseen.
    ensure!(
        !bytes.starts_with(b"%PDF-"),
        "it is a PDF; export its text, or use `phisweep pii`"
    );
    ensure!(
        !bytes.starts_with(b"PK\x03\x04"),
        "it is an Office file or an archive; export its text, or use `phisweep pii`"
    );
    let text = decode_text(&bytes);
    // In UTF-16 with no mark, NULs part the letters and no value would be recognised.
    ensure!(
        !text.contains('\0'),
        "it is not text, or is UTF-16 with no byte order mark"
    );
    Ok(text)
}

/// Writes a result to standard output. A reader that leaves early, as `head` does, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes a result to standard output as indented JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// Writes `warning: MESSAGE` to standard error.
pub fn warn(message: impl Display) {
    print_labelled("warning", AnsiColor::Yellow, &message.to_string());
}

/// Writes `error: MESSAGE: CAUSE` to standard error.
pub fn print_error(error: &anyhow::Error) {
    print_labelled("error", AnsiColor::Red, &error_message(error));
}

fn print_labelled(label: &str, colour: AnsiColor, message: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let lines: Vec<_> = message.lines().map(terminal_safe).collect();
    let message = lines.join("\n  ");
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
}
