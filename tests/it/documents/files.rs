//! Small Office and PDF files, spelled out.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

pub fn zip(parts: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::DEFAULT).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn docx(body: &str, other_parts: &[(&str, &str)]) -> Vec<u8> {
    let main = r#"<Relationships><Relationship Id="a" Type="x/officeDocument" Target="word/document.xml"/></Relationships>"#;
    let document = format!("<w:document><w:body>{body}</w:body></w:document>");
    let parts = [
        ("[Content_Types].xml", "<Types/>"),
        ("_rels/.rels", main),
        ("word/document.xml", &document),
    ];
    zip(&[&parts, other_parts].concat())
}

pub fn paragraph(text: &str) -> String {
    format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")
}

/// The operators that draw rows of cells 130 points apart, from the top of a page.
pub fn pdf_rows(rows: &[&[&str]]) -> String {
    let mut content = String::new();
    for (row, cells) in rows.iter().enumerate() {
        for (column, text) in cells.iter().enumerate() {
            let (x, y) = (50 + 130 * column, 780 - 20 * row);
            content += &format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n");
        }
    }
    content
}

/// `page_keys` go in each page's dictionary, and `trailer_keys` in the trailer. Object 3 is `extra`.
pub fn pdf(pages: &[&str], page_keys: &str, extra: &str, trailer_keys: &str) -> Vec<u8> {
    let kids: String = (0..pages.len())
        .map(|page| format!("{} 0 R ", 4 + 2 * page))
        .collect();
    let font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>";
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 595 842] >>",
            pages.len()
        ),
        format!("<< {extra} >>"),
    ];
    for content in pages {
        let next = objects.len() + 2;
        objects.push(format!("<< /Type /Page /Parent 2 0 R /Resources << {font} >> /Contents {next} 0 R {page_keys} >>"));
        objects.push(format!(
            "<< /Length {} >>\nstream\n{content}\nendstream",
            content.len()
        ));
    }
    let mut file = "%PDF-1.7\n".to_owned();
    let mut table = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!("{file}{table}trailer\n<< /Size {size} /Root 1 0 R {trailer_keys} >>\nstartxref\n{start}\n%%EOF\n").into_bytes()
}
