//! Every part of a package that its main reader did not take: headers, comments, properties,
//! links, caches, macros. A part that is not known here is still read, or reported.

use std::io::{BufRead, Cursor, Read, Seek};

use calamine::vba::VbaProject;

use super::package::{Package, unescape_url};
use super::paragraphs;
use super::xml::{self, Node};
use crate::documents::{Event, Piece, Place, Problem, Sink, emit};

/// The starts of the file names of parts that hold looks and settings, not content.
const LOOKS: [&str; 18] = [
    "[content_types]",
    "calcchain",
    "colors",
    "font",
    "itemprops",
    "layout",
    "metadata",
    "numbering",
    "presprops",
    "printersettings",
    "quickstyle",
    "settings",
    "style",
    "tablestyles",
    "theme",
    "thumbnail",
    "viewprops",
    "websettings",
];

/// The starts of the file names of parts made of paragraphs, and what to call them.
const PROSE: [(&str, &str); 13] = [
    ("header", "header"),
    ("footer", "footer"),
    ("footnotes", "footnotes"),
    ("endnotes", "endnotes"),
    ("comments.", "comments"),
    ("document", "building blocks"),
    ("drawing", "drawing"),
    ("slidelayout", "slide layout"),
    ("slidemaster", "slide master"),
    ("slide", "unused slide"),
    ("notesmaster", "notes master"),
    ("notesslide", "unused notes"),
    ("handoutmaster", "handout master"),
];

/// What to call other parts, by a word in their path.
const OTHERS: [(&str, &str); 9] = [
    ("docprops/", "properties"),
    (".rels", "links"),
    ("pivotcache", "pivot cache"),
    ("externallink", "linked workbook"),
    ("chart", "chart"),
    ("comment", "comments"),
    ("person", "comment authors"),
    ("people", "comment authors"),
    ("customxml", "custom XML"),
];

/// Elements whose text is the program's, not the user's.
const BOOKKEEPING: [&str; 16] = [
    "Application",
    "AppVersion",
    "Template",
    "created",
    "modified",
    "lastPrinted",
    "revision",
    "lpstr",
    "f",
    "formatCode",
    "generator",
    "Producer",
    "CreatorTool",
    "DocumentID",
    "InstanceID",
    "Anchor",
];

pub(super) fn read_rest(
    package: &mut Package<impl Read + Seek>,
    sink: &mut Sink,
) -> Result<(), Problem> {
    for name in package.unread() {
        let file = name.rsplit('/').next().unwrap_or_default();
        let is_xml = [".xml", ".rels", ".vml"]
            .iter()
            .any(|end| file.ends_with(end));
        let is_looks =
            LOOKS.iter().any(|start| file.starts_with(start)) && !file.ends_with(".rels");
        let number = file
            .trim_matches(|c: char| !c.is_ascii_digit())
            .parse::<u16>();
        let number = number.map_or(String::new(), |number| format!(" {number}"));
        let prose = PROSE.iter().find(|(start, _)| file.starts_with(start));
        if file == "vbaproject.bin" {
            let mut bytes = Vec::new();
            package.take(&name)?.read_to_end(&mut bytes)?;
            match VbaProject::new(&mut Cursor::new(bytes)) {
                Ok(project) => read_macros(&project, sink)?,
                Err(_) => sink(Event::Gap(Problem::EmbeddedFile.into()))?,
            }
        } else if name.contains("media/") {
            sink(Event::Gap(Problem::Pictures.into()))?;
        } else if is_looks || file.ends_with(".vml") {
            continue;
        } else if !is_xml {
            sink(Event::Gap(Problem::EmbeddedFile.into()))?;
        } else if let Some((_, what)) = prose.filter(|_| file.ends_with(".xml")) {
            paragraphs::read(package.take(&name)?, &format!("{what}{number} / "), sink)?;
        } else {
            let what = OTHERS.iter().find(|(word, _)| name.contains(word));
            let what = what.map_or("other part", |(_, what)| what);
            match read_loose_xml(package.take(&name)?, what, sink) {
                // Power Query keeps its state in UTF-16 and base64.
                Err(Problem::Damaged) => sink(Event::Gap(Problem::EmbeddedFile.into()))?,
                outcome => outcome?,
            }
        }
    }
    Ok(())
}

pub(super) fn read_macros(project: &VbaProject, sink: &mut Sink) -> Result<(), Problem> {
    for (number, name) in (1..).zip(project.get_module_names()) {
        let source = project.get_module(name).map_err(|_| Problem::Damaged)?;
        let lines = source
            .lines()
            .filter(|line| !line.starts_with("Attribute VB_"));
        let code = lines.collect::<Vec<_>>().join("\n");
        emit(
            sink,
            Piece::new(Place::Part(&format!("macro {number}")), &code),
        )?;
    }
    Ok(())
}

/// Reads XML of no particular schema: each element's text, and the attributes that hold values.
pub(in crate::documents) fn read_loose_xml(
    input: impl BufRead,
    place: &str,
    sink: &mut Sink,
) -> Result<(), Problem> {
    let mut put = |label: &str, text: &str| {
        emit(
            sink,
            Piece::new(Place::Part(place), text.trim()).labelled(label),
        )
    };
    // For each open element, what its content is.
    let mut labels: Vec<String> = Vec::new();
    let mut text = String::new();
    xml::walk(input, |node| {
        let outer = labels.last().map_or("", String::as_str);
        match node {
            Node::Text(part) => text.push_str(part),
            Node::Open(name, element) => {
                put(outer, &std::mem::take(&mut text))?;
                let mut label = match name {
                    "creator" | "lastModifiedBy" | "initial-creator" => "author",
                    // These only give a value's type, or list it.
                    "lpwstr" | "i4" | "r8" | "sharedItems" | "Seq" | "Alt" | "Bag" | "li" => outer,
                    _ => name,
                }
                .to_owned();
                for (key, value) in xml::attributes(element) {
                    match (name, key) {
                        ("property" | "cacheField" | "user-defined", "name") => {
                            label = value.into()
                        }
                        ("s" | "n" | "d", "v") => put(outer, &value)?,
                        ("cmAuthor" | "author", "name") | ("person", "displayName" | "author") => {
                            put("author", &value)?;
                        }
                        (_, "userId" | "connection" | "command" | "descr") => put("", &value)?,
                        (_, "refreshedBy" | "userName") => put("author", &value)?,
                        (_, "Target") if value.contains(':') => put("", &unescape_url(&value))?,
                        _ => {}
                    }
                }
                labels.push(label);
            }
            Node::Close(name) => {
                if !BOOKKEEPING.contains(&name) {
                    put(outer, &text)?;
                }
                text.clear();
                labels.pop();
            }
        }
        Ok(())
    })
}
