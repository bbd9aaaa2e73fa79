//! A presentation's slides and their notes, numbered as they are shown, whatever their parts' names.

use std::io::{Read, Seek};

use foldhash::HashMap;

use super::package::Package;
use super::paragraphs;
use super::xml::{self, Node};
use crate::documents::{Piece, Place, Problem, Sink, emit};

pub(super) fn read(
    package: &mut Package<impl Read + Seek>,
    main: &str,
    sink: &mut Sink,
) -> Result<(), Problem> {
    let relationships = package.relationships(main)?.into_iter();
    let mut unlisted: HashMap<_, _> = (relationships.filter(|to| to.kind == "slide"))
        .map(|to| (to.id, to.target))
        .collect();
    let mut slides = Vec::new();
    xml::walk(package.take(main)?, |node| {
        match node {
            // It has two attributes named `id`.
            Node::Open("sldId", element) => {
                slides.extend(xml::attributes(element).find_map(|(_, id)| unlisted.remove(&*id)))
            }
            Node::Open("section", element) => {
                let name = xml::owned(element, "name");
                emit(sink, Piece::new(Place::Part("section names"), &name))?
            }
            _ => {}
        }
        Ok(())
    })?;
    for (number, slide) in (1..).zip(slides) {
        let scope = format!("slide {number} / ");
        paragraphs::read(package.take(&slide)?, &scope, sink)?;
        for to in package.relationships(&slide)? {
            if to.kind == "notesSlide" {
                paragraphs::read(package.take(&to.target)?, &format!("{scope}notes / "), sink)?;
            } else if to.target.contains(':') {
                emit(
                    sink,
                    Piece::new(Place::Part(&format!("{scope}links")), &to.target),
                )?;
            }
        }
    }
    Ok(())
}
