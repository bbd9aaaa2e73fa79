//! Turns the paths that the user gave into folders, each with its project and its rules.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::ignores::{IgnoreFiles, Ignores};
use super::known::KnownByFolder;
use super::{Folder, Origin, Site};
use crate::config::{self, Labels, Project};
use crate::engine::examine::Matcher;
use crate::engine::sys::Kind;
use crate::engine::{Failure, ScanOptions, Scope, Skip, Summary, cache};
use crate::parallel;
use crate::rules::CustomRules;

/// Fewer given paths than this are not worth a thread.
const PATHS_PER_THREAD: usize = 256;

/// A given folder, or the given files of one folder.
pub struct Target {
    pub folder: Folder,
    /// Sorted. `None` for the whole folder.
    pub files: Option<Vec<OsString>>,
}

/// Everything that a scan starts from.
#[derive(Default)]
pub struct Targets {
    pub list: Vec<Target>,
    pub named: Named,
}

/// Every given path, as the names in each canonical folder.
#[derive(Default)]
pub struct Named(HashMap<OsString, HashSet<OsString>>);

/// Reads each project's configuration once, and compiles each set of rules once.
struct Projects<'a> {
    options: &'a ScanOptions,
    by_root: HashMap<OsString, (Project, Arc<Site>)>,
    matchers: HashMap<CustomRules, Arc<Matcher>>,
    known: KnownByFolder,
}

/// A folder's canonical path, and its project's root.
#[derive(Clone)]
struct Location {
    real_path: PathBuf,
    root: PathBuf,
}

/// Locates the folders of given files, each from the one above it, since there may be thousands.
struct Locator<'a> {
    known: HashMap<&'a OsStr, Location>,
    /// The folder that holds all the files given by absolute path.
    common: Option<&'a Path>,
}

type Group<'a> = (&'a Path, Option<Vec<OsString>>);

impl Targets {
    /// Records each path that is missing or left out. A mistake in the configuration is an error.
    pub fn resolve(
        options: &ScanOptions,
        ignore_files: &IgnoreFiles,
        summary: &mut Summary,
    ) -> anyhow::Result<Self> {
        let mut projects = Projects {
            options,
            by_root: HashMap::default(),
            matchers: HashMap::default(),
            known: KnownByFolder::default(),
        };
        let groups = group(&options.paths, summary);
        let mut locator = Locator::new(&groups);
        let mut targets = Self::default();
        for (shown, mut files) in groups {
            let location = match files {
                Some(_) => locator.locate(shown),
                None => Location::of(shown),
            };
            let Ok(location) = location.map_err(|error| summary.fail(failure(shown, &error)))
            else {
                continue;
            };
            let mut folder = projects.folder(shown, &location, files.is_some())?;
            let Location { real_path, root } = &location;
            if targets.list.is_empty() {
                summary.root.clone_from(root);
            }
            if let Some(files) = &mut files {
                let named = targets.named.entry(real_path);
                files.retain(|name| named.insert(name.clone()));
                files.sort_unstable();
            } else {
                let named = targets.named.entry(real_path.parent().unwrap_or(real_path));
                if !named.insert(real_path.file_name().unwrap_or_default().to_owned()) {
                    continue;
                }
                if folder.scope.is_excluded() {
                    summary.skip(Skip::Excluded);
                    continue;
                }
                let above = || Ignores::above(ignore_files, root, &folder.path);
                folder.ignores = (!options.no_ignore).then(above);
            }
            let target = Target { folder, files };
            if options.scope == Scope::All {
                summary.swept.extend(target.project_paths());
            }
            targets.list.push(target);
        }
        Ok(targets)
    }
}

impl Named {
    fn entry(&mut self, folder: &Path) -> &mut HashSet<OsString> {
        self.0.entry(folder.into()).or_default()
    }

    pub fn within(&self, folder: &Path) -> Option<&HashSet<OsString>> {
        self.0.get(folder.as_os_str())
    }

    pub fn count(&self) -> usize {
        self.0.values().map(HashSet::len).sum()
    }

    /// The same for the same paths in any order.
    pub fn digest(&self) -> u64 {
        let paths = (self.0.iter()).flat_map(|(at, names)| names.iter().map(move |it| (at, it)));
        paths.map(cache::digest).fold(0, u64::wrapping_add)
    }
}

impl Location {
    fn of(shown: &Path) -> io::Result<Self> {
        let real_path = dunce::canonicalize(or_current(shown))?;
        let root = config::project_root(&real_path)?;
        Ok(Self { real_path, root })
    }
}

impl<'a> Locator<'a> {
    fn new(groups: &[Group<'a>]) -> Self {
        let of_files = groups.iter().filter(|(_, files)| files.is_some());
        let absolute = of_files.map(|it| it.0).filter(|shown| shown.is_absolute());
        Self {
            known: HashMap::default(),
            common: absolute.reduce(|common, shown| {
                (common.ancestors().find(|above| shown.starts_with(above))).unwrap_or(common)
            }),
        }
    }

    /// Where nothing marks a root, it is the current folder for a relative path, else `common`.
    fn locate(&mut self, shown: &'a Path) -> io::Result<Location> {
        if let Some(known) = self.known.get(shown.as_os_str()) {
            return Ok(known.clone());
        }
        let is_plain = || {
            let marks = [".git", config::FILE_NAME];
            !shown.is_symlink() && !marks.iter().any(|mark| shown.join(mark).exists())
        };
        let location = match shown.parent().zip(shown.file_name()) {
            Some((above, name)) if Some(shown) != self.common && is_plain() => {
                let mut location = self.locate(above)?;
                location.real_path.push(name);
                location
            }
            _ => Location::of(shown)?,
        };
        self.known.insert(shown.as_os_str(), location.clone());
        Ok(location)
    }
}

impl Target {
    fn project_paths(&self) -> Vec<String> {
        let folder = self.folder.path.to_str_lossy();
        match &self.files {
            None => vec![folder.trim_end_matches('/').to_owned()],
            Some(files) => (files
                .iter()
                .map(|name| format!("{folder}{}", name.display())))
            .collect(),
        }
    }
}

/// Each given folder, then each folder of given files with their names, in the order given.
fn group<'a>(paths: &'a [PathBuf], summary: &mut Summary) -> Vec<Group<'a>> {
    if paths.is_empty() {
        return vec![(Path::new(""), None)];
    }
    let mut groups: Vec<Group<'_>> = Vec::new();
    let mut places = HashMap::default();
    let batches: Vec<_> = paths.chunks(PATHS_PER_THREAD).collect();
    let kinds = parallel::map(&batches, |batch| {
        Vec::from_iter(batch.iter().map(|path| kind_of(path)))
    });
    for (path, kind) in paths.iter().zip(kinds.into_iter().flatten()) {
        match (kind, path.parent().zip(path.file_name())) {
            (Err(error), _) => summary.fail(Failure::from_io(path.display().to_string(), &error)),
            // Findings below `.` are shown without it.
            (Ok(Kind::Folder), _) if path == Path::new(".") => groups.push((Path::new(""), None)),
            (Ok(Kind::Folder), _) => groups.push((path, None)),
            (Ok(Kind::File), Some((folder, name))) => {
                let place = *places.entry(folder.as_os_str()).or_insert_with(|| {
                    groups.push((folder, None));
                    groups.len() - 1
                });
                (groups[place].1.get_or_insert_default()).push(name.to_owned());
            }
            _ => summary.fail(failure(path, &io::Error::other("not a file or a folder"))),
        }
    }
    groups
}

fn kind_of(path: &Path) -> io::Result<Kind> {
    Ok(match fs::metadata(path)?.file_type() {
        it if it.is_dir() => Kind::Folder,
        it if it.is_file() => Kind::File,
        _ => Kind::Special,
    })
}

fn or_current(path: &Path) -> &Path {
    if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    }
}

fn failure(path: &Path, error: &io::Error) -> Failure {
    Failure::from_io(or_current(path).display().to_string(), error)
}

impl Projects<'_> {
    fn folder(
        &mut self,
        shown: &Path,
        location: &Location,
        of_files: bool,
    ) -> anyhow::Result<Folder> {
        let Location { real_path, root } = location;
        if !self.by_root.contains_key(root.as_os_str()) {
            let project = Project::find(root)?;
            let site = Site {
                root: root.clone(),
                matcher: self.matcher(project.rules())?,
                labels: Labels::new(root),
                digest: cache::digest((root, project.rules())),
            };
            self.by_root.insert(root.into(), (project, Arc::new(site)));
        }
        let (project, site) = &self.by_root[root.as_os_str()];
        let mut path = Vec::new();
        for name in real_path.strip_prefix(root)? {
            path.extend_from_slice(name.as_encoded_bytes());
            path.push(b'/');
        }
        Ok(Folder {
            origin: Arc::new(Origin {
                site: Arc::clone(site),
                shown: shown.to_owned(),
                shown_from: path.len(),
                named_from: if of_files { 0 } else { path.len() },
            }),
            path,
            scope: project.scope(real_path)?,
            known: self.known.nearest(real_path)?,
            ignores: None,
        })
    }

    fn matcher(&mut self, rules: &CustomRules) -> anyhow::Result<Arc<Matcher>> {
        if !self.matchers.contains_key(rules) {
            let matcher = Matcher::compile(self.options.mode, rules)?;
            self.matchers.insert(rules.clone(), Arc::new(matcher));
        }
        Ok(Arc::clone(&self.matchers[rules]))
    }
}
