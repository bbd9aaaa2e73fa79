//! Encodes a twin, and saves it without ever replacing another kind of file.
//!
//! A CSV file has no place for a mark, so a hidden file beside each twin holds its SHA-256.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use rust_xlsxwriter::{
    DocProperties, ExcelDateTime, Formula, IntoExcelData, Workbook, Worksheet, XlsxError,
};
use sha2::{Digest, Sha256};
use zip::{ZipArchive, ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::profile::Source;
use super::{Error, Table};
use crate::documents::table::{Cell, Dialect, Value};
use crate::draft::Draft;

/// Excel's number for 1970-01-01.
const EPOCH_SERIAL: f64 = 25_569.0;

pub(super) enum Format {
    Delimited(Dialect),
    Xlsx,
    Xlsm,
}

impl Format {
    pub fn of(source: &Source, out: &Path) -> Result<Self, Error> {
        let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
        match (&source.sheets[0].sheet.dialect, extension.to_str()) {
            (Some(_), Some("xlsx" | "xlsm" | "xls" | "ods")) => {
                Err(Error::WrongExtension("a .csv file"))
            }
            (Some(dialect), _) => Ok(Self::Delimited(dialect.clone())),
            (None, Some("xlsx")) => Ok(Self::Xlsx),
            (None, Some("xlsm")) => Ok(Self::Xlsm),
            (None, _) => Err(Error::WrongExtension("an .xlsx file")),
        }
    }

    pub fn encode(&self, tables: &[Table]) -> Result<Vec<u8>, Error> {
        match self {
            Self::Delimited(dialect) => delimited(&tables[0], dialect).ok(),
            Self::Xlsx => workbook(tables).ok(),
            Self::Xlsm => workbook(tables).ok().and_then(|xlsx| as_xlsm(xlsx).ok()),
        }
        .ok_or(Error::Layout)
    }
}

fn delimited(table: &Table, dialect: &Dialect) -> csv::Result<Vec<u8>> {
    let delimiter = char::from(dialect.delimiter);
    let line_end = if dialect.crlf { "\r\n" } else { "\n" };
    let terminator = if dialect.crlf {
        csv::Terminator::CRLF
    } else {
        csv::Terminator::Any(b'\n')
    };
    let mut builder = csv::WriterBuilder::new();
    builder
        .delimiter(dialect.delimiter)
        .terminator(terminator)
        .flexible(true);
    let width = table.columns.len();
    let padding = if dialect.pads_empty_rows {
        width.saturating_sub(1)
    } else {
        0
    };
    let empty_row = delimiter.to_string().repeat(padding) + line_end;

    let mut text = String::from(if dialect.bom { "\u{FEFF}" } else { "" });
    if dialect.declares_delimiter {
        text += &format!("sep={delimiter}{line_end}");
    }
    let top = table.titles.iter().chain(&table.header).map(|row| {
        let cells: Vec<_> = (0..width as u32).map(|column| row.cell(column)).collect();
        (row.index, cells)
    });
    let body = table.row_indices.iter().enumerate().map(|(row, index)| {
        (
            *index,
            table
                .columns
                .iter()
                .map(|column| column[row].as_ref())
                .collect(),
        )
    });
    let mut writer = builder.from_writer(text.into_bytes());
    let mut next = 0;
    for (index, cells) in top.chain(body) {
        if index > next {
            // The csv crate cannot write an empty line.
            let mut bytes = writer.into_inner().map_err(|error| error.into_error())?;
            bytes.extend(empty_row.repeat((index - next) as usize).bytes());
            writer = builder.from_writer(bytes);
        }
        writer.write_record(cells.iter().map(|cell| cell.map_or("", |cell| &cell.text)))?;
        next = index + 1;
    }
    let bytes = writer.into_inner().map_err(|error| error.into_error())?;
    let text = String::from_utf8_lossy(&bytes);
    // encoding_rs reads UTF-16 but does not write it.
    Ok(
        match Encoding::for_label(dialect.encoding.as_bytes()).unwrap_or(UTF_8) {
            encoding if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            encoding if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            encoding => encoding.encode(&text).0.into_owned(),
        },
    )
}

fn workbook(tables: &[Table]) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    workbook.set_zip_compression_level(1);
    // A fixed date, so that the same twin has the same bytes.
    let properties =
        DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?);
    workbook.set_properties(&properties.set_comment("A synthetic twin made by phisweep"));
    let shown = tables
        .iter()
        .position(|table| !table.sheet.hidden)
        .unwrap_or(0);
    for (position, table) in tables.iter().enumerate() {
        let sheet = workbook.add_worksheet();
        sheet.set_name(table.sheet.name.as_deref().unwrap_or_default())?;
        sheet
            .set_hidden(table.sheet.hidden)
            .set_active(position == shown);
        for row in table.titles.iter().chain(&table.header) {
            for cell in &row.cells {
                let at = (row.index, cell.column as u16);
                write_cell(sheet, at, cell, &cell_format(table, cell))?;
            }
        }
        for (column, cells) in (0..).zip(&table.columns) {
            let mut formats = foldhash::HashMap::default();
            for (row, cell) in table.row_indices.iter().zip(cells) {
                let Some(cell) = cell else { continue };
                let key = (cell.format, std::mem::discriminant(&cell.value));
                let format = formats
                    .entry(key)
                    .or_insert_with(|| cell_format(table, cell));
                write_cell(sheet, (*row, column), cell, format)?;
            }
            sheet.set_column_width(column, 20)?;
        }
    }
    workbook.save_to_buffer()
}

fn cell_format(table: &Table, cell: &Cell) -> Option<rust_xlsxwriter::Format> {
    let code = table
        .sheet
        .formats
        .get(cell.format as usize)
        .filter(|code| *code != "General");
    let code = code.map(String::as_str).or(match cell.value {
        Value::Date(days) if days.fract() == 0.0 => Some("yyyy-mm-dd"),
        Value::Date(_) => Some("yyyy-mm-dd hh:mm:ss"),
        Value::Time(_) => Some("hh:mm:ss"),
        _ => None,
    });
    let format = rust_xlsxwriter::Format::new();
    code.map(|code| match code {
        // The one built-in date that follows the reader's locale.
        "mm-dd-yy" => format.set_num_format_index(14),
        _ => format.set_num_format(code),
    })
}

fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell: &Cell,
    format: &Option<rust_xlsxwriter::Format>,
) -> Result<(), XlsxError> {
    match cell.value {
        Value::Number(number) | Value::Time(number) => write_as(sheet, row, column, number, format),
        Value::Date(days) => write_as(sheet, row, column, days + EPOCH_SERIAL, format),
        Value::Bool(truth) => write_as(sheet, row, column, truth, format),
        Value::Error => write_as(
            sheet,
            row,
            column,
            Formula::new("NA()").set_result("#N/A"),
            format,
        ),
        // A string cell is never a formula, whatever it begins with.
        Value::Text => write_as(sheet, row, column, &cell.text, format),
    }
}

fn write_as(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    value: impl IntoExcelData,
    format: &Option<rust_xlsxwriter::Format>,
) -> Result<(), XlsxError> {
    match format {
        Some(format) => sheet
            .write_with_format(row, column, value, format)
            .map(drop),
        None => sheet.write(row, column, value).map(drop),
    }
}

/// Excel opens an .xlsm file only if it declares that type, though it needs no macros.
fn as_xlsm(xlsx: Vec<u8>) -> ZipResult<Vec<u8>> {
    const TYPES: &str = "[Content_Types].xml";
    let mut from = ZipArchive::new(Cursor::new(xlsx))?;
    let mut to = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..from.len() {
        let mut part = from.by_index(index)?;
        if part.name()? != TYPES {
            to.raw_copy_file(part)?;
            continue;
        }
        let types = io::read_to_string(&mut part)?.replace(
            "vnd.openxmlformats-officedocument.spreadsheetml.sheet.main",
            "vnd.ms-excel.sheet.macroEnabled.main",
        );
        to.start_file(TYPES, SimpleFileOptions::DEFAULT)?;
        to.write_all(types.as_bytes())?;
    }
    Ok(to.finish()?.into_inner())
}

/// `out` may be replaced if nothing is there, or a twin that has not been changed.
pub(super) fn check_replaceable(source: &Path, out: &Path) -> Result<(), Error> {
    let Ok(metadata) = out.symlink_metadata() else {
        return Ok(());
    };
    if dunce::canonicalize(source)
        .is_ok_and(|source| dunce::canonicalize(out).is_ok_and(|out| out == source))
    {
        return Err(Error::OutputIsSource);
    }
    let is_twin = || -> io::Result<bool> {
        let mut mark = String::new();
        File::open(mark_path(out))?
            .take(256)
            .read_to_string(&mut mark)?;
        Ok(mark == mark_of(&fs::read(out)?))
    };
    if metadata.is_file() && is_twin().unwrap_or(false) {
        return Ok(());
    }
    Err(Error::OutputIsNotATwin)
}

/// Each file appears whole or not at all.
pub(super) fn save(source: &Path, out: &Path, bytes: &[u8]) -> Result<(), Error> {
    check_replaceable(source, out)?;
    let save = || -> io::Result<()> {
        fs::create_dir_all(out.parent().unwrap_or(Path::new(".")))?;
        let twin = Draft::write(out, |file| file.write_all(bytes))?;
        let mark = Draft::write(&mark_path(out), |file| {
            file.write_all(mark_of(bytes).as_bytes())
        })?;
        twin.replace()?;
        mark.replace()
    };
    save().map_err(|error| Error::Write(error.kind()))
}

fn mark_path(out: &Path) -> PathBuf {
    let name = out.file_name().unwrap_or_default().to_string_lossy();
    out.with_file_name(format!(".{name}.twin"))
}

fn mark_of(bytes: &[u8]) -> String {
    let digest: String = Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    format!("phisweep twin v1 sha256 {digest}\n")
}
