//! Invented documents to try the tools on, with a key to what is planted in them.

mod ledger;
mod letter;
mod memo;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::draft::Draft;
use crate::pii::Kind;

pub const ANSWER_KEY: &str = "answer-key.json";

/// One planted value. The key does not repeat it, so that the key itself scans clean.
#[derive(Serialize)]
struct Answer {
    document: &'static str,
    location: String,
    #[serde(rename = "type")]
    kind: Kind,
}

/// Some text, and the types of the values planted in it.
type Text = (&'static str, &'static [Kind]);

/// Collects the answers for one document.
struct Key<'a> {
    document: &'static str,
    answers: &'a mut Vec<Answer>,
}

impl Key<'_> {
    fn plant(&mut self, location: &str, kinds: &[Kind]) {
        self.answers.extend(kinds.iter().map(|kind| Answer {
            document: self.document,
            location: location.to_owned(),
            kind: *kind,
        }));
    }
}

/// Writes the set and returns its files. It replaces no file that has other content.
pub fn write(folder: &Path) -> Result<Vec<PathBuf>> {
    type Build = fn(&mut Key) -> Result<Vec<u8>>;
    let documents: [(&str, Build); 3] = [
        ("ledger.xlsx", ledger::build),
        ("letter.pdf", letter::build),
        ("memo.docx", memo::build),
    ];
    let (mut files, mut answers) = (Vec::new(), Vec::new());
    for (document, build) in documents {
        let answers = &mut answers;
        files.push((document, build(&mut Key { document, answers })?));
    }
    files.push((ANSWER_KEY, serde_json::to_vec_pretty(&answers)?));

    for (name, content) in &files {
        let path = folder.join(name);
        let is_free =
            path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|old| old == *content);
        ensure!(
            is_free,
            "the folder already has another {name}; give an empty folder"
        );
    }
    fs::create_dir_all(folder).context("cannot make the folder")?;
    let write = |(name, content): &(&str, Vec<u8>)| {
        let path = folder.join(name);
        (Draft::write(&path, |out| out.write_all(content)).and_then(Draft::replace))
            .with_context(|| format!("cannot write {name}"))?;
        Ok(path)
    };
    files.iter().map(write).collect()
}
