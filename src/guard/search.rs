//! Whether a search of a folder would reach labelled files, and how to leave them out.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use ignore::overrides::OverrideBuilder;
use ignore::types::TypesBuilder;
use ignore::{DirEntry, WalkBuilder, WalkParallel, WalkState};
use memchr::memmem::Finder;

use super::{INSTEAD, TOO_SLOW, Verdict};
use crate::config::{self, ConfigError, FolderLabels, Label, Labels};
use crate::names::masked_path;

const MAX_EXCLUSIONS: usize = 100;

/// What searches, which decides how an exclusion is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Editor {
        can_narrow: bool,
    },
    Ripgrep,
    Grep,
    GitGrep,
    Find,
    /// A program that reads whole folders, such as `tar`.
    Other,
}

#[derive(Debug, Clone)]
pub struct Search {
    pub tool: Tool,
    pub cwd: PathBuf,
    pub folder: PathBuf,
    /// As ripgrep's `--glob` takes them.
    pub globs: Vec<String>,
    /// As ripgrep's `--type` takes them.
    pub types: Vec<String>,
    pub honours_ignore_files: bool,
    pub skips_hidden: bool,
    pub follows_links: bool,
    /// It does not show what the files below hold, so only a folder that is itself labelled counts.
    pub only_if_labelled: bool,
}

/// Paths to leave out, relative to the folder searched.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Exclusion {
    Folder(PathBuf),
    /// The files with this extension below a folder.
    Extension(PathBuf, OsString),
    File(PathBuf),
}

/// The files that a search reaches. Paths are relative to the folder searched.
#[derive(Default)]
struct Reach {
    /// The folder and extension of the public files. A pair may be listed more than once.
    public: Vec<(PathBuf, OsString)>,
    /// By outermost labelled folder and extension. Only as many are kept as could be named.
    labelled: BTreeMap<PathBuf, BTreeMap<OsString, BTreeSet<PathBuf>>>,
}

impl Search {
    /// A search of every file below the working folder.
    pub fn new(tool: Tool, cwd: &Path) -> Self {
        Self {
            tool,
            cwd: config::resolve(cwd),
            folder: cwd.to_owned(),
            globs: Vec::new(),
            types: Vec::new(),
            honours_ignore_files: false,
            skips_hidden: false,
            follows_links: false,
            only_if_labelled: false,
        }
    }

    pub(super) fn check(&self, labels: &Labels, deadline: Instant) -> Result<Verdict, ConfigError> {
        let label = labels.of(&self.folder)?;
        if label == Label::Public && self.only_if_labelled {
            return Ok(Verdict::Allow);
        }
        let (folder, top) = (|| masked_path(&self.folder), config::resolve(&self.folder));
        let labelled = || Verdict::Block(format!("{} is labelled {label}. {INSTEAD}", folder()));
        if label > labels.folder(&top)?.label() {
            return Ok(labelled());
        }
        let Some(reach) = self.reach(&top, labels, deadline)? else {
            return Ok(Verdict::Block(TOO_SLOW.to_owned()));
        };
        let exclusions = reach.exclusions();
        Ok(match self.tool {
            _ if exclusions.is_empty() => Verdict::Allow,
            _ if exclusions == [Exclusion::Folder(PathBuf::new())] && label != Label::Public => {
                labelled()
            }
            Tool::Editor { can_narrow: true } if exclusions.len() <= MAX_EXCLUSIONS => {
                Verdict::Narrow(exclusions)
            }
            _ => Verdict::Block(format!(
                "this would read labelled files in {}. {} {INSTEAD}",
                folder(),
                self.advice(&exclusions)
            )),
        })
    }

    /// Walks as the search would. A filter that is not understood filters nothing.
    fn walk(&self, top: &Path) -> WalkParallel {
        let mut walk = WalkBuilder::new(top);
        walk.standard_filters(self.honours_ignore_files)
            .hidden(self.skips_hidden)
            .follow_links(self.follows_links)
            .current_dir(&self.cwd)
            .filter_entry(|entry| entry.file_name() != ".git");
        if self.honours_ignore_files {
            walk.add_custom_ignore_filename(".rgignore");
        }
        let mut globs = OverrideBuilder::new(&self.cwd);
        if self.globs.iter().all(|glob| globs.add(glob).is_ok())
            && let Ok(globs) = globs.build()
        {
            walk.overrides(globs);
        }
        if !self.types.is_empty() {
            let mut types = TypesBuilder::new();
            types.add_defaults();
            for name in &self.types {
                types.select(name);
            }
            if let Ok(types) = types.build() {
                walk.types(types);
            }
        }
        walk.build_parallel()
    }

    /// `None` if time ran out.
    fn reach(
        &self,
        top: &Path,
        labels: &Labels,
        deadline: Instant,
    ) -> Result<Option<Reach>, ConfigError> {
        let (reach, stopped) = (Mutex::new(Reach::default()), OnceLock::new());
        self.walk(top).run(|| {
            let mut visitor = Visitor {
                top,
                labels,
                follows_links: self.follows_links,
                reach: &reach,
                folder: None,
                last_public: None,
            };
            let stopped = &stopped;
            Box::new(move |entry| {
                let why = match entry {
                    _ if Instant::now() > deadline => Ok(None),
                    Ok(entry) if let Err(error) = visitor.visit(&entry) => Err(error),
                    // What the walk cannot open, the search cannot open either.
                    _ => return WalkState::Continue,
                };
                stopped.get_or_init(|| why);
                WalkState::Quit
            })
        });
        let reach = reach.into_inner().unwrap_or_else(PoisonError::into_inner);
        stopped.into_inner().unwrap_or(Ok(Some(reach)))
    }

    fn advice(&self, exclusions: &[Exclusion]) -> String {
        let spelt: BTreeSet<_> = exclusions.iter().map(|e| e.spelt_for(self.tool)).collect();
        let spelt: Vec<_> = spelt.into_iter().collect();
        match self.tool {
            _ if spelt.len() > MAX_EXCLUSIONS => "Name a folder that has none.".to_owned(),
            Tool::Editor { .. } => format!(
                "Set `glob` to `!{{{}}}`, or search a folder that has none.",
                spelt.join(",")
            ),
            Tool::Other => format!("Name paths that leave out {}.", spelt.join(" ")),
            _ => format!(
                "Add `{}`, or search a folder that has none.",
                spelt.join(" ")
            ),
        }
    }
}

/// One thread's share of a walk.
struct Visitor<'a> {
    top: &'a Path,
    labels: &'a Labels,
    follows_links: bool,
    reach: &'a Mutex<Reach>,
    /// The folder of the last file, and the last public extension there.
    folder: Option<FolderLabels>,
    last_public: Option<OsString>,
}

impl Visitor<'_> {
    fn visit(&mut self, entry: &DirEntry) -> Result<(), ConfigError> {
        if !entry.file_type().is_some_and(|kind| kind.is_file()) {
            return Ok(());
        }
        let (path, parent) = (entry.path(), entry.path().parent().unwrap_or(self.top));
        let label = match &mut self.folder {
            _ if self.follows_links => self.labels.of(path)?,
            Some(folder) if folder.path().as_os_str() == parent.as_os_str() => {
                folder.file(entry.file_name())
            }
            slot => {
                self.last_public = None;
                slot.insert(self.labels.folder(parent)?)
                    .file(entry.file_name())
            }
        };
        let relative = |path: &Path| path.strip_prefix(self.top).unwrap_or(path).to_owned();
        let reach = || self.reach.lock().unwrap_or_else(PoisonError::into_inner);
        let extension = path.extension().unwrap_or_default();
        if label != Label::Public {
            let folder = outermost_labelled(self.top, parent, self.labels)?;
            let mut reach = reach();
            let group = reach.labelled.entry(folder).or_default();
            let files = group.entry(extension.to_owned()).or_default();
            if files.len() <= MAX_EXCLUSIONS {
                files.insert(relative(path));
            }
        } else if self.follows_links || self.last_public.as_deref() != Some(extension) {
            self.last_public = Some(extension.to_owned());
            reach()
                .public
                .push((relative(parent), extension.to_owned()));
        }
        Ok(())
    }
}

/// Relative to `top`, and empty when there is none or it is `top` itself.
fn outermost_labelled(top: &Path, folder: &Path, labels: &Labels) -> Result<PathBuf, ConfigError> {
    let mut outermost = Path::new("");
    for at in folder.ancestors().take_while(|at| at.starts_with(top)) {
        if labels.folder(at)?.label() == Label::Public {
            break;
        }
        outermost = at.strip_prefix(top).unwrap_or(at);
    }
    Ok(outermost.to_owned())
}

impl Reach {
    /// Few exclusions that hide every labelled file, and no other kind of file beside them.
    fn exclusions(self) -> Vec<Exclusion> {
        let mut exclusions = Vec::new();
        for (folder, by_extension) in self.labelled.into_iter().take(MAX_EXCLUSIONS + 1) {
            // An exclusion matches at any depth, since the search may run from another folder:
            // one for `data` also covers `src/data`.
            let name = Finder::new(folder.as_os_str().as_encoded_bytes());
            let covered = |at: &Path| {
                name.find(at.as_os_str().as_encoded_bytes()).is_some()
                    && at.ancestors().any(|at| at.ends_with(&folder))
            };
            let public = self.public.iter().filter(|(at, _)| covered(at));
            let public: BTreeSet<_> = public.map(|(_, extension)| extension).collect();
            if public.is_empty() {
                exclusions.push(Exclusion::Folder(folder));
                continue;
            }
            for (extension, files) in by_extension {
                match extension.is_empty() || public.contains(&extension) {
                    true => exclusions.extend(files.into_iter().map(Exclusion::File)),
                    false => exclusions.push(Exclusion::Extension(folder.clone(), extension)),
                }
            }
        }
        exclusions
    }
}

impl Exclusion {
    /// As ripgrep's `--glob` takes it.
    pub fn glob(&self) -> String {
        format!("!{}", self.pattern("**/", "**"))
    }

    fn pattern(&self, any_folders: &str, anything: &str) -> String {
        let inside = |folder: &Path| {
            folder
                .iter()
                .map(|name| inert(name) + "/")
                .collect::<String>()
        };
        match self {
            Self::Folder(folder) => format!("{any_folders}{}{anything}", inside(folder)),
            Self::File(file) => format!("{any_folders}{}", inside(file).trim_end_matches('/')),
            Self::Extension(folder, extension) => {
                let between = if anything == "**" && folder.iter().count() > 0 {
                    "**/"
                } else {
                    ""
                };
                format!(
                    "{any_folders}{}{between}*.{}",
                    inside(folder),
                    inert(extension)
                )
            }
        }
    }

    fn spelt_for(&self, tool: Tool) -> String {
        let name = |path: &Path| path.file_name().map_or("*".to_owned(), inert);
        match (tool, self) {
            (Tool::Editor { .. }, _) => self.pattern("**/", "**"),
            (Tool::Ripgrep, _) => format!("-g '{}'", self.glob()),
            (Tool::GitGrep, _) => format!("':!{}'", self.pattern("*", "*")),
            (Tool::Find, _) => format!("-not -path '{}'", self.pattern("*/", "*")),
            (Tool::Other, _) => self.pattern("", "*"),
            (Tool::Grep, Self::Folder(folder)) => format!("--exclude-dir='{}'", name(folder)),
            (Tool::Grep, Self::File(file)) => format!("--exclude='{}'", name(file)),
            (Tool::Grep, Self::Extension(_, extension)) => {
                format!("--exclude='*.{}'", inert(extension))
            }
        }
    }
}

/// A name as a glob that no shell, glob or list of globs can misread.
fn inert(name: &(impl AsRef<std::ffi::OsStr> + ?Sized)) -> String {
    let name = name.as_ref().to_string_lossy();
    let pieces: Vec<_> = name
        .split(|c: char| !c.is_alphanumeric() && !"._-".contains(c))
        .collect();
    let mut glob = pieces.join("*");
    while glob.contains("**") {
        glob = glob.replace("**", "*");
    }
    glob
}
