//! Ignore files: `.ignore`, `.gitignore`, a repository's `info/exclude` and the user's global one.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use ignore::gitignore;

use super::Signs;
use super::ignore_file::{IgnoreFile, Lines, Memory};
use super::tracked::Repository;
use crate::engine::load::decode;
use crate::engine::sys::{self, Dir};

/// Reads ignore files, each text once.
#[derive(Default)]
pub struct IgnoreFiles {
    files: Memory<IgnoreFile, 64>,
    lines: Arc<Lines>,
    global: OnceLock<Option<Vec<u8>>>,
}

/// The ignore rules in force in one folder.
#[derive(Clone, Default)]
pub struct Ignores {
    /// Outermost first, each with the length of its folder's path.
    layers: Arc<Vec<(Arc<IgnoreFile>, usize)>>,
    repository: Option<(Arc<Repository>, usize)>,
    /// This folder is ignored, and is walked only for the files that git tracks.
    only_tracked: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Kept,
    Ignored,
    /// Ignored, but git tracks it or something in it.
    Tracked,
}

impl IgnoreFiles {
    fn read(&self, text: &[u8]) -> Arc<IgnoreFile> {
        (self.files).get(text, || IgnoreFile::new(&decode(text), &self.lines))
    }
}

/// A file of the user's or of git's own. Without it, the scan only reads more.
fn read_optional(path: &Path) -> Option<Vec<u8>> {
    sys::open_regular(path).and_then(sys::read_small).ok()
}

impl Ignores {
    /// The rules from a project's root down to the folder that holds `path`'s last one.
    pub fn above(files: &IgnoreFiles, root: &Path, path: &[u8]) -> Self {
        let mut ignores = Self::default();
        let ends = std::iter::once(0).chain(path.find_iter("/").map(|slash| slash + 1));
        for above in ends.filter(|&end| end < path.len()).map(|end| &path[..end]) {
            let real_path = root.join(above.to_path_lossy());
            let kind = |name| fs::symlink_metadata(real_path.join(name));
            let signs = Signs {
                repository: kind(".git").is_ok(),
                gitignore: kind(".gitignore").is_ok_and(|it| it.is_file()),
                ignore: kind(".ignore").is_ok_and(|it| it.is_file()),
                ..Signs::default()
            };
            if let Ok(dir) = Dir::open(&real_path) {
                ignores.enter(files, (&dir, &real_path), above, &signs, |_, _| ());
            }
        }
        ignores
    }

    /// Adds a folder's own rules, and calls back with each of its ignore files that is unusable.
    pub(super) fn enter(
        &mut self,
        files: &IgnoreFiles,
        (dir, real_path): (&Dir, &Path),
        path: &[u8],
        signs: &Signs,
        mut failed: impl FnMut(&[u8], io::Error),
    ) {
        if signs.repository {
            let repository = Repository::at(real_path);
            let global = (files.global)
                .get_or_init(|| read_optional(&gitignore::gitconfig_excludes_path()?));
            let texts = [global.clone(), read_optional(&repository.exclude_file())];
            let rules = texts.into_iter().flatten().map(|text| files.read(&text));
            *self = Self {
                layers: Arc::new(rules.map(|rules| (rules, path.len())).collect()),
                repository: Some((Arc::new(repository), path.len())),
                only_tracked: false,
            };
        }
        for (name, present) in [(".gitignore", signs.gitignore), (".ignore", signs.ignore)] {
            if present && !self.only_tracked {
                let text = (dir.open_file(name.as_bytes(), false)).and_then(sys::read_small);
                match text.map(|text| files.read(&text)) {
                    Ok(rules) => Arc::make_mut(&mut self.layers).push((rules, path.len())),
                    Err(error) => failed(name.as_bytes(), error),
                }
            }
        }
    }

    /// Judges a path below the project root. It fails when git's index is needed and unreadable.
    pub fn verdict(&self, path: &[u8], is_folder: bool) -> io::Result<Verdict> {
        let mut layers = self.layers.iter().rev();
        let ignored = self.only_tracked
            || layers.find_map(|(file, from)| file.ignores(&path[*from..], is_folder))
                == Some(true);
        Ok(match &self.repository {
            _ if !ignored => Verdict::Kept,
            Some((repository, from)) if repository.tracks(&path[*from..])? => Verdict::Tracked,
            _ => Verdict::Ignored,
        })
    }

    /// The rules for a subfolder that got this verdict.
    pub fn below(&self, verdict: Verdict) -> Self {
        Self {
            only_tracked: verdict == Verdict::Tracked,
            ..self.clone()
        }
    }
}
