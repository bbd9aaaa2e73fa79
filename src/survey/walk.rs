//! Lists the files to read. Ignored files and dot-files count, since exports and `.env` live there.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashSet};
use ignore::WalkBuilder;

use super::Error;
use crate::documents::Problem;
use crate::entities;
use crate::names::NameMasker;
use crate::pii::Detector;

const SKIPPED: [&str; 3] = [".git", "node_modules", ".DS_Store"];

pub(super) struct Entry {
    pub path: PathBuf,
    /// Knows the entities of the path that led here.
    pub detector: Arc<Detector>,
    /// Why it cannot be read, when the walk already shows that.
    pub problem: Option<Problem>,
}

pub(super) fn entries(
    roots: &[PathBuf],
    named_list: Option<&Path>,
    cancel: &AtomicBool,
) -> Result<Vec<Entry>, Error> {
    let mut detectors = Detectors::default();
    let mut entries = Vec::new();
    for root in roots {
        let list = named_list
            .map(Path::to_owned)
            .or_else(|| entities::nearest(root));
        let detector = detectors.of(list)?;
        let real_root = dunce::canonicalize(root).map_err(|error| Error::Path {
            path: NameMasker::new(&detector).path(root),
            problem: error.into(),
        })?;
        // The walker takes `-` for standard input.
        let root = if root == Path::new("-") {
            Path::new("./-")
        } else {
            root
        };
        let walk = WalkBuilder::new(root)
            .standard_filters(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| !SKIPPED.iter().any(|name| entry.file_name() == *name))
            .build();
        // The detectors of the open folders that have a list of their own.
        let mut nested: Vec<(PathBuf, Arc<Detector>)> = Vec::new();
        for found in walk {
            if cancel.load(Ordering::Relaxed) {
                return Err(Error::Cancelled);
            }
            let (path, problem) = match found {
                Err(error) => (
                    path_of(&error).unwrap_or(root).to_owned(),
                    Some(problem_of(&error)),
                ),
                Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                    // What a link leads to inside the folder is read under its own name.
                    match dunce::canonicalize(entry.path()) {
                        Ok(target) if !target.starts_with(&real_root) => {
                            (entry.into_path(), Some(Problem::Link))
                        }
                        _ => continue,
                    }
                }
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {
                    if named_list.is_none()
                        && entry.depth() > 0
                        && let Some(list) = entities::within(entry.path())
                    {
                        nested.push((entry.into_path(), detectors.of(Some(list))?));
                    }
                    continue;
                }
                Ok(entry) if entry.depth() == 0 && real_root.is_dir() => continue,
                Ok(entry) => (entry.into_path(), None),
            };
            while nested
                .pop_if(|(folder, _)| !path.starts_with(folder))
                .is_some()
            {}
            let detector = nested
                .last()
                .map_or(&detector, |(_, nested)| nested)
                .clone();
            entries.push(Entry {
                path,
                detector,
                problem,
            });
        }
    }
    if roots.len() > 1 {
        let mut seen = HashSet::default();
        entries.retain(|entry| seen.insert(std::path::absolute(&entry.path).ok()));
    }
    Ok(entries)
}

/// One detector for each known-entities file, however many paths share it.
#[derive(Default)]
struct Detectors(HashMap<PathBuf, Arc<Detector>>);

impl Detectors {
    fn of(&mut self, list: Option<PathBuf>) -> Result<Arc<Detector>, Error> {
        let Some(list) = list else {
            return Ok(Arc::default());
        };
        if !self.0.contains_key(&list) {
            let detector = Detector::new(entities::read(&list)?);
            self.0.insert(list.clone(), Arc::new(detector));
        }
        Ok(self.0[&list].clone())
    }
}

fn path_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_of(err),
        _ => None,
    }
}

fn problem_of(error: &ignore::Error) -> Problem {
    let kind = error
        .io_error()
        .map(|error| std::io::Error::from(error.kind()));
    kind.map_or(Problem::Unreadable, Problem::from)
}
