//! Presentations.

use super::assert_finds;
use super::files::zip;

fn relationships(to: &[(&str, &str, &str)]) -> String {
    let one = |(id, kind, target): &(&str, &str, &str)| {
        let mode = if target.contains(':') {
            "External"
        } else {
            "Internal"
        };
        format!(
            r#"<Relationship Id="{id}" Type="x/{kind}" Target="{target}" TargetMode="{mode}"/>"#
        )
    };
    format!(
        "<Relationships>{}</Relationships>",
        String::from_iter(to.iter().map(one))
    )
}

fn shape(runs: &[&str]) -> String {
    let runs = String::from_iter(
        runs.iter()
            .map(|run| format!("<a:r><a:t>{run}</a:t></a:r>")),
    );
    format!("<p:txBody><a:p>{runs}</a:p></p:txBody>")
}

#[test]
fn slides_are_numbered_as_shown_and_give_up_their_hidden_parts() {
    let row = |cells: [&str; 2]| {
        let cells = cells.map(|text| format!("<a:tc>{}</a:tc>", shape(&[text])));
        format!("<a:tr>{}</a:tr>", cells.concat())
    };
    let table = format!(
        "<a:tbl>{}{}</a:tbl>",
        row(["Bed", "MRN"]),
        row(["east", "4839201"])
    );
    let order = r#"<p:presentation><p:sldId id="257" r:id="b"/><p:sldId id="256" r:id="a"/>
        <p14:section name="for al@example.org"/></p:presentation>"#;
    let slides = [
        ("a", "slide", "slides/slide1.xml"),
        ("b", "slide", "slides/slide2.xml"),
    ];
    let beside_slide = [
        ("n", "notesSlide", "../notesSlides/notesSlide7.xml"),
        ("l", "hyperlink", "mailto:jo@example.org"),
    ];
    let deck = zip(&[
        ("[Content_Types].xml", "<Types/>".to_owned()),
        (
            "_rels/.rels",
            relationships(&[("m", "officeDocument", "ppt/presentation.xml")]),
        ),
        ("ppt/presentation.xml", order.to_owned()),
        ("ppt/_rels/presentation.xml.rels", relationships(&slides)),
        ("ppt/slides/slide1.xml", shape(&["SSN 123-", "45-6789"])),
        (
            "ppt/slides/_rels/slide1.xml.rels",
            relationships(&beside_slide),
        ),
        ("ppt/slides/slide2.xml", table),
        ("ppt/slides/slide3.xml", shape(&["DOB: 1980-03-04"])),
        (
            "ppt/notesSlides/notesSlide7.xml",
            shape(&["ask jo@example.org"]),
        ),
        (
            "ppt/slideLayouts/slideLayout1.xml",
            shape(&["call 555-867-5309"]),
        ),
        (
            "ppt/slideMasters/slideMaster1.xml",
            shape(&["al@example.org"]),
        ),
        (
            "ppt/comments/comment1.xml",
            "<p:cm><p:text>it is 078-05-1120</p:text></p:cm>".to_owned(),
        ),
    ]);
    assert_finds(
        "deck.pptx",
        deck,
        &[
            "MRN slide 1 / table 1 / r2c2",
            "US_SSN slide 2 / paragraph 1",
            "EMAIL_ADDRESS slide 2 / notes / paragraph 1",
            "EMAIL_ADDRESS slide 2 / links",
            "DATE_OF_BIRTH unused slide 3 / paragraph 1",
            "PHONE_NUMBER slide layout 1 / paragraph 1",
            "EMAIL_ADDRESS slide master 1 / paragraph 1",
            "EMAIL_ADDRESS section names",
            "US_SSN comments",
        ],
    );
}
