//! Office files: which kind a container holds, and the parts that all kinds share.

mod other_workbooks;
mod package;
pub(super) mod paragraphs;
mod parts;
mod slides;
mod xlsx;
mod xml;

use std::io::{Read, Seek};

use super::{Event, Problem, Sink};
pub(super) use other_workbooks::read_binary;
use package::Package;
pub(super) use parts::read_loose_xml;

pub(super) fn read_zip(input: impl Read + Seek, sink: &mut Sink) -> Result<(), Problem> {
    let mut package = Package::open(input)?;
    if !package.has("[Content_Types].xml") {
        return other_workbooks::read_ods(package, sink);
    }
    let relationships = package.relationships("")?;
    let main = relationships.iter().find(|r| r.kind == "officeDocument");
    let main = main.ok_or(Problem::Unsupported)?.target.clone();
    if main.starts_with("word/") {
        let mut has_text = false;
        paragraphs::read(package.take(&main)?, "", &mut |event| {
            has_text = true;
            sink(event)
        })?;
        if !has_text && package.unread().iter().any(|name| name.contains("media/")) {
            sink(Event::Gap(Problem::ImageOnly.into()))?;
        }
    } else if main.ends_with("workbook.xml") {
        xlsx::read(&mut package, &main, sink)?;
    } else if main.starts_with("ppt/") {
        slides::read(&mut package, &main, sink)?;
    } else {
        return Err(Problem::Unsupported);
    }
    parts::read_rest(&mut package, sink)
}
