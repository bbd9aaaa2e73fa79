//! xls and ods, through calamine.

use std::io::{BufRead, Read, Seek};

use calamine::{
    Data, ExcelDateTime, ExcelDateTimeType, Ods, OdsError, Reader, SheetType, SheetVisible, Xls,
    XlsError,
};
use memchr::memmem;

use super::package::{Package, unescape_url};
use super::parts::{read_loose_xml, read_macros};
use super::xml::{self, Node};
use crate::documents::table::{Cell, DateSpelling, Row, Sheet, Value};
use crate::documents::{Event, Piece, Place, Problem, Sink, emit};

/// The start of the record that carries a comment's or a text box's text: its type and length.
const TEXT_OBJECT_RECORD: &[u8] = b"\xB6\x01\x12\x00";

pub(in crate::documents) fn read_binary(
    mut input: impl Read + Seek,
    sink: &mut Sink,
) -> Result<(), Problem> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    let has_stream = |name: &str| {
        let name: Vec<u8> = name.encode_utf16().flat_map(u16::to_le_bytes).collect();
        memmem::find(&bytes, &name).is_some()
    };
    let mut workbook = Xls::new(std::io::Cursor::new(&bytes)).map_err(|error| match error {
        XlsError::Password => Problem::Locked,
        _ if has_stream("EncryptedPackage") => Problem::Locked,
        _ if has_stream("Workbook") => Problem::Damaged,
        _ => Problem::Unsupported,
    })?;
    read_sheets(&mut workbook, sink)?;
    let properties = workbook.workbook_properties().unwrap_or_default();
    for (label, text) in [
        ("author", properties.creator),
        ("author", properties.last_modified_by),
        ("", properties.title),
        ("", properties.subject),
        ("", properties.description),
        ("", properties.keywords),
    ] {
        let text = text.unwrap_or_default();
        emit(
            sink,
            Piece::new(Place::Part("properties"), &text).labelled(label),
        )?;
    }
    match workbook.vba_project() {
        Ok(Some(project)) => read_macros(&project, sink)?,
        Ok(None) => {}
        Err(_) => sink(Event::Gap(Problem::EmbeddedFile.into()))?,
    }
    if memmem::find(&bytes, TEXT_OBJECT_RECORD).is_some() {
        sink(Event::Gap(Problem::UnreadNotes.into()))?;
    }
    Ok(())
}

pub(super) fn read_ods(
    mut package: Package<impl Read + Seek>,
    sink: &mut Sink,
) -> Result<(), Problem> {
    let mut media_type = String::new();
    if package.has("mimetype") {
        package.take("mimetype")?.read_to_string(&mut media_type)?;
    }
    if !media_type.contains("opendocument.spreadsheet") {
        return Err(Problem::Unsupported);
    }
    // A locked file fails here too, and calamine then says why.
    let notes = read_ods_notes(&mut package, sink);
    let mut workbook = Ods::new(package.into_inner()).map_err(|error| match error {
        OdsError::Password => Problem::Locked,
        _ => notes.err().unwrap_or(Problem::Damaged),
    })?;
    read_sheets(&mut workbook, sink).and(notes)
}

fn read_ods_notes(package: &mut Package<impl Read + Seek>, sink: &mut Sink) -> Result<(), Problem> {
    read_ods_comments(package.take("content.xml")?, sink)?;
    for name in package.unread() {
        if name == "meta.xml" {
            read_loose_xml(package.take(&name)?, "properties", sink)?;
        } else if name == "styles.xml" {
            read_loose_xml(package.take(&name)?, "page header or footer", sink)?;
        } else if name.starts_with("object ") && name.ends_with(".xml") {
            read_loose_xml(package.take(&name)?, "chart", sink)?;
        }
    }
    Ok(())
}

/// Comments, text boxes and links, which calamine passes over.
fn read_ods_comments(input: impl BufRead, sink: &mut Sink) -> Result<(), Problem> {
    let (mut sheet, mut text) = (String::new(), String::new());
    xml::walk(input, |node| {
        let mut put = |place, label, text: &str| {
            let piece = Piece::new(Place::Part(place), text).labelled(label);
            emit(sink, piece.on_sheet(Some(&sheet)))
        };
        match node {
            Node::Open("table", element) => sheet = xml::owned(element, "name"),
            Node::Open("a", element) => {
                put("links", "", &unescape_url(&xml::owned(element, "href")))?
            }
            Node::Open("annotation" | "text-box" | "custom-shape" | "table-cell", _) => {
                text.clear()
            }
            Node::Text(part) => text.push_str(part),
            Node::Close("p" | "s" | "line-break") => text.push(' '),
            Node::Close("creator") => put("comment authors", "author", &std::mem::take(&mut text))?,
            Node::Close("date") => text.clear(),
            Node::Close("annotation") => put("comments", "", &text)?,
            Node::Close("text-box" | "custom-shape") => put("text boxes", "", &text)?,
            _ => {}
        }
        Ok(())
    })
}

fn read_sheets<R: Read + Seek>(
    workbook: &mut impl Reader<R>,
    sink: &mut Sink,
) -> Result<(), Problem> {
    for sheet in workbook.sheets_metadata().to_vec() {
        if matches!(sheet.typ, SheetType::ChartSheet | SheetType::Vba) {
            continue;
        }
        sink(Event::Sheet(Sheet {
            name: Some(sheet.name.clone()),
            hidden: sheet.visible != SheetVisible::Visible,
            ..Sheet::default()
        }))?;
        let range = workbook
            .worksheet_range(&sheet.name)
            .map_err(|_| Problem::Damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (index, row) in (top..).zip(range.rows()) {
            let cells: Vec<Cell> = (left..).zip(row).filter_map(to_cell).collect();
            if !cells.is_empty() {
                sink(Event::Row(Row { index, cells }))?;
            }
        }
        let formulas = workbook
            .worksheet_formula(&sheet.name)
            .map_err(|_| Problem::Damaged)?;
        let (top, left) = formulas.start().unwrap_or_default();
        for (row, column, text) in formulas.used_cells().filter(|cell| cell.2.contains('"')) {
            let place = Place::Cell {
                row: top + row as u32,
                column: left + column as u32,
                part: "formula",
            };
            emit(sink, Piece::new(place, text).on_sheet(Some(&sheet.name)))?;
        }
    }
    Ok(())
}

fn to_cell((column, data): (u32, &Data)) -> Option<Cell> {
    let value = match data {
        Data::Empty => return None,
        Data::String(text) | Data::DurationIso(text) => {
            return (!text.trim().is_empty()).then(|| Cell::text(column, text));
        }
        Data::DateTimeIso(text) => return Some(iso_cell(column, text)),
        Data::Int(number) => Value::Number(*number as f64),
        Data::Float(number) => Value::Number(*number),
        Data::Bool(truth) => Value::Bool(*truth),
        Data::Error(_) => Value::Error,
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            Value::Time(time.as_f64())
        }
        Data::DateTime(time) => {
            let in_1900 = ExcelDateTime::new(time.as_f64(), ExcelDateTimeType::DateTime, false);
            date_from_serial(
                time.as_f64(),
                in_1900.to_ymd_hms_milli() != time.to_ymd_hms_milli(),
            )
        }
    };
    Some(Cell::typed(column, value))
}

/// A date from Excel's count of days, which starts in 1900 or, on old Macs, in 1904.
pub(super) fn date_from_serial(serial: f64, is_1904: bool) -> Value {
    const LAST_SERIAL: f64 = 2_958_465.0;
    match serial {
        _ if serial.abs() > LAST_SERIAL => Value::Number(serial),
        _ if is_1904 => Value::Date(serial - 24_107.0),
        // Excel counts a 29 February 1900, which never was.
        0.0..60.0 => Value::Date(serial - 25_568.0),
        _ => Value::Date(serial - 25_569.0),
    }
}

pub(super) fn iso_cell(column: u32, text: &str) -> Cell {
    match DateSpelling::read(text) {
        Some((_, days)) => Cell::typed(column, Value::Date(days)),
        None => Cell::text(column, text),
    }
}
