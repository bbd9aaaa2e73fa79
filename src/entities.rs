//! Finds and reads known-entities files: names to hide, one a line, with `#` comments.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::documents::decode_text;
use crate::names::masked_path;
use crate::pii::KnownEntities;

/// The names of the files that are found without being named, the preferred one first.
pub const FILE_NAMES: [&str; 2] = [".phisweep.entities", ".obsify.entities"];

/// Room for about a million names.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// Why a list could not be read.
///
/// The path is masked, and left out if nothing is there: a caller may have given a name in its place.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the list of names does not exist; give the path of a file with one name a line")]
    Missing,
    #[error("cannot read the list of names {path}: {cause}")]
    Unreadable { path: String, cause: io::ErrorKind },
    #[error("the list of names {path} is not a regular file")]
    NotAFile { path: String },
    #[error("the list of names {path} is larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge { path: String },
    #[error("the list of names {path} is not plain text; save it as UTF-8")]
    NotText { path: String },
}

/// The entities file in `start`, beside it, or in the nearest folder above it.
pub fn nearest(start: &Path) -> Option<PathBuf> {
    let start = dunce::canonicalize(start)
        .or_else(|_| std::path::absolute(start))
        .ok()?;
    start.ancestors().find_map(within)
}

/// The entities file in this very folder.
pub fn within(folder: &Path) -> Option<PathBuf> {
    let mut candidates = FILE_NAMES.iter().map(|name| folder.join(name));
    // A broken link is found too, so that reading it fails aloud.
    candidates.find(|path| path.symlink_metadata().is_ok())
}

/// Reads the `named` file, or else the one nearest to `near`, if there is one.
pub fn load(named: Option<&Path>, near: &Path) -> Result<KnownEntities, Error> {
    let list = named.map(Path::to_owned).or_else(|| nearest(near));
    list.map_or(Ok(KnownEntities::default()), |list| read(&list))
}

/// Reads one entities file.
pub fn read(list: &Path) -> Result<KnownEntities, Error> {
    Ok(KnownEntities::new(names(&read_list(list)?)))
}

/// The names in the text of a list.
pub fn names(list: &str) -> impl Iterator<Item = &str> {
    let lines = list.split(['\n', '\r']).map(str::trim);
    // `Unit #4` is a name, and `Acme # since May` ends with a comment.
    let names = lines.map(|line| {
        line.split_once(" # ")
            .map_or(line, |(name, _)| name.trim_end())
    });
    names.filter(|name| !name.is_empty() && !name.starts_with('#'))
}

/// The text of a list of names or terms.
pub fn read_list(file: &Path) -> Result<String, Error> {
    let path = || masked_path(file);
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::InvalidFilename => Error::Missing,
        cause => Error::Unreadable {
            path: path(),
            cause,
        },
    };
    let metadata = fs::metadata(file).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::NotAFile { path: path() });
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge { path: path() });
    }
    let text = decode_text(&fs::read(file).map_err(unreadable)?);
    if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return Err(Error::NotText { path: path() });
    }
    Ok(text)
}
