//! xls workbooks and VBA macros, built record by record as [MS-XLS] and [MS-OVBA] lay them out.

use std::io::{Cursor, Write};
use std::path::Path;

use super::files::zip;
use super::{assert_finds, scan};
use crate::support::Project;

const MACRO: &str =
    "Attribute VB_Name = \"m\"\r\nSub Send()\r\n  Mail \"jo@example.org\"\r\nEnd Sub\r\n";

type Streams = Vec<(String, Vec<u8>)>;

fn compound_file(streams: Streams) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, content) in streams {
        let path = Path::new("/").join(path);
        file.create_storage_all(path.parent().unwrap()).unwrap();
        file.create_stream(path)
            .unwrap()
            .write_all(&content)
            .unwrap();
    }
    file.flush().unwrap();
    file.into_inner().into_inner()
}

fn words(numbers: &[u16]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect()
}

/// One chunk of literal bytes, which is valid and saves nothing.
fn compressed(bytes: &[u8]) -> Vec<u8> {
    let tokens: Vec<u8> = bytes
        .chunks(8)
        .flat_map(|eight| [&[0], eight].concat())
        .collect();
    [
        vec![1],
        words(&[0xB000 | (tokens.len() as u16 - 1)]),
        tokens,
    ]
    .concat()
}

/// A project of one module.
fn vba_project(folder: &str) -> Streams {
    let record = |id: u16, data: &[u8]| [&words(&[id, data.len() as u16, 0]), data].concat();
    let (empty, zero) = (|id| record(id, b""), |id| record(id, &[0; 4]));
    #[rustfmt::skip]
    let directory = [
        zero(0x01), zero(0x02), zero(0x14), record(0x03, &words(&[1252])), record(0x04, b"p"),
        empty(0x05), empty(0x40), empty(0x06), empty(0x3D), zero(0x07), zero(0x08),
        zero(0x09), words(&[0]), empty(0x0C), empty(0x3C),
        record(0x0F, &words(&[1])), record(0x13, &[0; 2]),
        record(0x19, b"m"), record(0x1A, b"m"), record(0x32, b"m\0"), empty(0x1C), empty(0x48),
        zero(0x31), zero(0x1E), record(0x2C, &[0; 2]), empty(0x21), empty(0x2B), empty(0x10),
    ];
    vec![
        (format!("{folder}VBA/dir"), compressed(&directory.concat())),
        (format!("{folder}VBA/m"), compressed(MACRO.as_bytes())),
    ]
}

/// A hidden sheet with a header and one row: text, a number and a date.
fn xls(mut other_streams: Streams) -> Vec<u8> {
    let record = |id: u16, data: &[u8]| [&words(&[id, data.len() as u16]), data].concat();
    let begin = |kind| record(0x0809, &words(&[0x0600, kind, 0, 1997, 0, 0, 6, 0]));
    let end = || record(0x000A, b"");
    let style = |format| record(0x00E0, &words(&[0, format, 0, 0, 0, 0, 0, 0, 0, 0]));
    let text = |row, column, text: &str| {
        let head = words(&[row, column, 0, text.len() as u16]);
        record(0x0204, &[&head, &[0][..], text.as_bytes()].concat())
    };
    let number = |row, column, style, number: f64| {
        record(
            0x0203,
            &[&words(&[row, column, style]), &number.to_le_bytes()[..]].concat(),
        )
    };
    let globals = |sheet_at: usize| {
        let sheet = [&words(&[sheet_at as u16, 0, 1]), &b"\x05\0Staff"[..]].concat();
        [
            begin(0x05),
            style(0),
            style(14),
            record(0x0085, &sheet),
            end(),
        ]
        .concat()
    };
    #[rustfmt::skip]
    let workbook = [
        globals(globals(0).len()), begin(0x10),
        text(0, 0, "Email"), text(0, 1, "TFN"), text(0, 2, "DOB"),
        text(1, 0, "al@example.org"), number(1, 1, 0, 123_456_782.0), number(1, 2, 1, 29_284.0),
        end(),
    ];
    other_streams.push(("Workbook".into(), workbook.concat()));
    compound_file(other_streams)
}

#[test]
fn an_xls_file_gives_its_cells_and_macros() {
    assert_finds(
        "old.xls",
        xls(vba_project("_VBA_PROJECT_CUR/")),
        &[
            "EMAIL_ADDRESS sheet 'Staff' / cell A2",
            "AU_TFN sheet 'Staff' / cell B2",
            "DATE_OF_BIRTH sheet 'Staff' / cell C2",
            "EMAIL_ADDRESS macro 1",
        ],
    );
}

#[test]
fn an_xls_file_has_a_twin() {
    let project = Project::new();
    project.write("old.xls", xls(Vec::new()));
    let twin = project
        .run(&["twin", "old.xls", "twin.xlsx", "--format", "json"])
        .json();
    let columns = twin["sheets"][0]["columns"].as_array().unwrap();
    let types: Vec<_> = columns.iter().map(|column| &column["type"]).collect();
    assert_eq!(types, ["email", "id", "date"]);
}

fn docm(project: Streams) -> Vec<u8> {
    let main = r#"<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/></Relationships>"#;
    zip(&[
        ("[Content_Types].xml", Vec::from("<Types/>")),
        ("_rels/.rels", main.into()),
        ("word/document.xml", "<w:document/>".into()),
        ("word/vbaProject.bin", compound_file(project)),
    ])
}

#[test]
fn macros_in_a_zipped_file_are_read() {
    assert_finds(
        "form.docm",
        docm(vba_project("")),
        &["EMAIL_ADDRESS macro 1"],
    );
}

#[test]
fn macros_that_cannot_be_read_are_a_blind_spot() {
    let without_module = |folder| vba_project(folder)[..1].to_vec();
    for (name, content) in [
        ("old.xls", xls(without_module("_VBA_PROJECT_CUR/"))),
        ("form.docm", docm(without_module(""))),
    ] {
        let run = scan(Project::new().write(name, content), name);
        assert_eq!(run.code, 2, "{name}");
        assert_eq!(run.json()["blind_spots"][0]["reason"], "embedded_file");
    }
}
