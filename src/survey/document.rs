//! Runs the detector over the pieces of one file.

use std::panic::{AssertUnwindSafe, catch_unwind};

use foldhash::HashMap;

use super::findings::Packed;
use super::walk::Entry;
use crate::documents::table::{NumberSpelling, is_column_name};
use crate::documents::{Gap, Piece, Place, Problem, Reader};
use crate::names::NameMasker;
use crate::pii::{Aliases, Detector, Kind, Label};

/// Progress is reported after about this much text, a piece counting as a little more than its own.
const PROGRESS_BYTES: usize = 1 << 20;
const MAX_CACHED_KEYS: usize = 10_000;

/// What programs write as a file's author when they know of none.
const STOCK_AUTHORS: [&str; 12] = [
    "Admin",
    "Administrator",
    "Apache POI",
    "Author",
    "Microsoft Office User",
    "SheetJS",
    "Unknown Creator",
    "User",
    "Windows User",
    "anonymous",
    "openpyxl",
    "python-docx",
];

/// What one file gave. It holds no value.
pub(super) struct Scanned {
    pub masked_name: String,
    pub was_read: bool,
    /// Masked names, which `findings` refers to by number.
    pub sheets: Vec<String>,
    pub findings: Packed,
    pub gaps: Vec<Gap>,
}

pub(super) fn scan(
    entry: &Entry,
    max_cells: Option<u64>,
    reader: &mut Reader,
    on_pieces: &dyn Fn(u64),
) -> Scanned {
    let mut scanner = Scanner::new(&entry.detector);
    scanner.take_name(
        &entry.path.file_name().unwrap_or_default().to_string_lossy(),
        None,
        "file name",
    );
    let mut cells_left = max_cells.unwrap_or(u64::MAX);
    let (mut was_read, mut pieces, mut bytes) = (false, 0, 0);
    let visit = |piece: Piece| {
        if matches!(piece.location.place, Place::Cell { part: "", .. }) {
            cells_left = cells_left.checked_sub(1).ok_or(Problem::CellLimit)?;
        }
        was_read = true;
        scanner.take(piece);
        pieces += 1;
        bytes += piece.text.len() + 32;
        if bytes >= PROGRESS_BYTES {
            on_pieces(pieces);
            (pieces, bytes) = (0, 0);
        }
        Ok(())
    };
    let gaps = match entry.problem {
        Some(problem) => vec![problem.into()],
        None => catch_unwind(AssertUnwindSafe(|| reader.pieces(&entry.path, visit)))
            .unwrap_or_else(|_| vec![Problem::Crashed.into()]),
    };
    // Names are masked last, when everyone whom the file names is known.
    let mut aliases = Aliases::default();
    let mask_sheet = |raw: &String| aliases.distinct(raw, scanner.names.name(raw));
    Scanned {
        masked_name: scanner.names.path(&entry.path),
        was_read: was_read || gaps.is_empty(),
        sheets: scanner.sheets.iter().map(mask_sheet).collect(),
        findings: scanner.findings,
        gaps,
    }
}

struct Scanner<'d> {
    detector: &'d Detector,
    names: NameMasker<'d>,
    sheets: Vec<String>,
    masked_keys: HashMap<String, String>,
    findings: Packed,
    /// An account number counts only where there are BSBs too.
    has_bsb: bool,
    place: String,
}

impl<'d> Scanner<'d> {
    fn new(detector: &'d Detector) -> Self {
        Self {
            detector,
            names: NameMasker::new(detector),
            sheets: Vec::new(),
            masked_keys: HashMap::default(),
            findings: Packed::default(),
            has_bsb: false,
            place: String::new(),
        }
    }

    fn take(&mut self, piece: Piece) {
        let Piece { location, text, .. } = piece;
        if let (Some(_), Place::Part(place @ "name")) = (location.sheet, location.place) {
            self.has_bsb = false;
            let sheet = self.sheet_number(text);
            return self.take_name(text, Some(sheet), place);
        }
        let label = self.label(piece);
        if piece.label.eq_ignore_ascii_case("author") && STOCK_AUTHORS.contains(&text) {
            return;
        }
        let digits = label.and_then(Label::kind).and_then(|_| plain_digits(text));
        let text = digits.as_deref().unwrap_or(text);
        let (mut lines, mut counted_to) = (0, 0);
        for span in self.detector.detect_labelled(text, label) {
            // Alone in a cell, `Ward` is a header until a label says that it is someone.
            if span.kind.is_name() && label.is_none() && is_column_name(text) {
                continue;
            }
            if span.kind == Kind::Person {
                self.names.learn(&text[span.range()]);
            }
            let skipped = &text.as_bytes()[counted_to..span.start];
            lines += memchr::memchr_iter(b'\n', skipped).count() as u64;
            counted_to = span.start;
            self.place.clear();
            location
                .place
                .down(lines)
                .describe(&mut self.place, |key, out| {
                    match self.masked_keys.get(key) {
                        Some(masked) => out.push_str(masked),
                        None => {
                            let masked = self.names.name(key);
                            out.push_str(&masked);
                            if self.masked_keys.len() < MAX_CACHED_KEYS {
                                self.masked_keys.insert(key.to_owned(), masked);
                            }
                        }
                    }
                });
            let sheet = location.sheet.map(|name| self.sheet_number(name));
            self.findings.push((span.kind, sheet, &self.place));
        }
    }

    /// A name is a finding of each type that masking it shows.
    fn take_name(&mut self, name: &str, sheet: Option<u32>, place: &str) {
        let masked = self.detector.mask_name(name);
        for mark in masked
            .split('<')
            .skip(1)
            .filter_map(|rest| rest.split_once('>'))
        {
            if let Some(kind) = Kind::ALL.iter().find(|kind| kind.name() == mark.0) {
                self.findings.push((*kind, sheet, place));
            }
        }
    }

    /// The header decides when it promises a type, and otherwise the nearer caption does.
    fn label(&mut self, piece: Piece) -> Option<Label> {
        let header = Label::of(piece.label);
        let label = match header.and_then(Label::kind) {
            Some(_) => header,
            None => piece.caption.lines().rev().find_map(Label::of).or(header),
        };
        let is_bsb_header = piece
            .text
            .get(..3)
            .is_some_and(|start| start.eq_ignore_ascii_case("bsb"));
        self.has_bsb |= is_bsb_header || label == Some(Label::Bsb);
        match label {
            Some(Label::Account) if self.has_bsb => Some(Label::Of(Kind::AuBankAccount)),
            label => label,
        }
    }

    fn sheet_number(&mut self, name: &str) -> u32 {
        let known = self.sheets.iter().rposition(|sheet| sheet == name);
        known.unwrap_or_else(|| {
            self.sheets.push(name.to_owned());
            self.sheets.len() - 1
        }) as u32
    }
}

/// The digits of an id that an export wrote as a quantity: `123456782.0` or `123,456,782`.
fn plain_digits(text: &str) -> Option<String> {
    let is_bare = text.len() > 6 && text.bytes().all(|byte| b"0123456789.,".contains(&byte));
    let (_, number) = is_bare.then(|| NumberSpelling::read(text))??;
    (number.fract() == 0.0).then(|| number.to_string())
}
