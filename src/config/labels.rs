//! Which files an assistant may read.
//!
//! Every labels file above a path gives it a label, and the strictest one holds, so a nested file
//! can only tighten.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::format::File;
use super::obsify::{self, ObsifyLabels};
use super::patterns::{Cursor, Patterns};
use super::project::marked_root;
use super::{ConfigError, FILE_NAME};
use crate::lexer::Language;

/// Source code that a scan does not read. SQL and notebooks are left out: they often hold rows.
const OTHER_SOURCE: &[&str] = &[
    "c", "h", "cc", "cpp", "hpp", "m", "mm", "scala", "groovy", "gradle", "ex", "exs", "erl", "hs",
    "clj", "fs", "lua", "pl", "r", "jl", "zig", "pyi", "sh", "bash", "ps1", "css", "scss", "proto",
    "graphql", "tf",
];

/// How closely a file is held. An assistant may read only public files.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    #[default]
    Public,
    Confidential,
    Restricted,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whether a file of this name can hold labels. Some file systems ignore letter case.
pub fn is_labels_file(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(FILE_NAME) || name.eq_ignore_ascii_case(obsify::FILE_NAME)
}

/// Labels paths. It remembers the files that it has read, so make one for each scan or call.
#[derive(Debug)]
pub struct Labels {
    root: PathBuf,
    folders: Mutex<HashMap<PathBuf, FolderLabels>>,
}

impl Labels {
    /// The default folder labels apply below `project_root`, and below any other project's root.
    pub fn new(project_root: &Path) -> Self {
        Self {
            root: resolve(project_root),
            folders: Mutex::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The label of a file or folder, which need not exist. A path through a symbolic link has
    /// the strictest of the labels of the link and of where it leads.
    pub fn of(&self, path: &Path) -> Result<Label, ConfigError> {
        let path = std::path::absolute(path).map_err(|error| ConfigError::new(path, error))?;
        let is_folder = path.is_dir();
        let real = resolve(&path);
        let mut label = self.of_exact(&real, is_folder)?;
        if real != path {
            for (index, _) in path.iter().enumerate().skip(1) {
                let (head, tail) = split_at(&path, index);
                let spelling = resolve(&head).join(&tail);
                if spelling != real && !tail.components().any(|c| c == Component::ParentDir) {
                    label = label.max(self.of_exact(&spelling, is_folder)?);
                }
            }
        }
        Ok(label)
    }

    /// Whether a file's content must be kept from an assistant, as it must when in doubt.
    pub fn hides(&self, path: &Path) -> bool {
        self.of(path) != Ok(Label::Public)
    }

    fn of_exact(&self, path: &Path, is_folder: bool) -> Result<Label, ConfigError> {
        Ok(match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if !is_folder => self.folder(parent)?.file(name),
            _ => self.folder(path)?.label(),
        })
    }

    /// The labels in force in a canonical folder, its own files included.
    pub fn folder(&self, folder: &Path) -> Result<FolderLabels, ConfigError> {
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = folders.get(folder) {
            return Ok(known.clone());
        }
        let root = match folder.starts_with(&self.root) {
            true => Some(self.root.as_path()),
            false => marked_root(folder),
        };
        let top = root.unwrap_or(&self.root);
        let mut above = folder.ancestors().filter_map(|at| folders.get(at));
        let mut labels = above
            .find(|known| *known.root == *top)
            .cloned()
            .unwrap_or_else(|| FolderLabels {
                path: PathBuf::new(),
                root: top.into(),
                layers: Vec::new(),
                by_folder_name: Label::Public,
                in_packages: false,
            });
        for name in folder.iter().skip(labels.path.iter().count()) {
            labels = labels.enter(name).with_files()?;
            if root.is_none_or(|root| labels.path.starts_with(root)) {
                folders.insert(labels.path.clone(), labels.clone());
            }
        }
        Ok(labels)
    }
}

fn split_at(path: &Path, index: usize) -> (PathBuf, PathBuf) {
    (
        path.iter().take(index).collect(),
        path.iter().skip(index).collect(),
    )
}

/// A path with its links and `..` resolved as far as it exists, and tidied from there on.
pub fn resolve(path: &Path) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return real;
    }
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            _ => real.push(part),
        }
        if let Ok(target) = real.read_link() {
            // A link that leads nowhere yet still says where a write would land.
            let target = real.with_file_name("").join(target);
            real = dunce::canonicalize(&real).unwrap_or(target);
        }
    }
    real
}

/// The labels in force in one folder. A walker carries it from folder to folder.
#[derive(Debug, Clone)]
pub struct FolderLabels {
    path: PathBuf,
    root: Arc<Path>,
    layers: Vec<Layer>,
    /// The default label, from the names of the folders below the root.
    by_folder_name: Label,
    /// Within installed packages, whose `data` folders are not the project's.
    in_packages: bool,
}

/// One labels file.
#[derive(Debug, Clone)]
struct Layer {
    rules: Rules,
    /// The file lies at or above the project root, so its word replaces the default.
    replaces_default: bool,
}

#[derive(Debug, Clone)]
enum Rules {
    Obsify(Arc<ObsifyLabels>),
    Toml {
        cursor: Cursor,
        /// By rank.
        labels: Arc<[Label]>,
        /// The last rule that matched a folder on the way here.
        inherited: Option<usize>,
    },
}

impl FolderLabels {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The labels in a subfolder, before any files of its own.
    pub fn enter(&self, name: &OsStr) -> Self {
        let folded = name.to_string_lossy().to_lowercase();
        let mut inner = self.clone();
        inner.path.push(name);
        if self.path.starts_with(&self.root) && !self.in_packages {
            inner.in_packages = matches!(folded.as_str(), "node_modules" | "site-packages");
            inner.by_folder_name = self.by_folder_name.max(match folded.as_str() {
                "real" | "corpus" | "ground_truth" => Label::Restricted,
                "sensitive" | "data" => Label::Confidential,
                _ => Label::Public,
            });
        }
        for layer in &mut inner.layers {
            if let Rules::Toml {
                cursor, inherited, ..
            } = &mut layer.rules
            {
                *inherited = cursor.rank(folded.as_bytes(), true).max(*inherited);
                *cursor = cursor.enter(folded.as_bytes());
            }
        }
        inner
    }

    /// Adds this folder's own labels files.
    pub fn with_files(mut self) -> Result<Self, ConfigError> {
        let obsify = ObsifyLabels::read(&self.path)?.map(|file| Rules::Obsify(file.into()));
        let toml = File::read(&self.path)?
            .as_ref()
            .map(toml_rules)
            .transpose()?;
        let replaces_default = self.root.starts_with(&self.path);
        let layers = obsify.into_iter().chain(toml).map(|rules| Layer {
            rules,
            replaces_default,
        });
        self.layers.extend(layers);
        Ok(self)
    }

    /// The label of the folder itself. Files in it may have another.
    pub fn label(&self) -> Label {
        self.strictest(self.by_folder_name, |rules| match rules {
            Rules::Obsify(file) => Some(file.label(&self.path, true)),
            Rules::Toml {
                labels, inherited, ..
            } => inherited.map(|rank| labels[rank]),
        })
    }

    /// The label of a file in the folder.
    pub fn file(&self, name: &OsStr) -> Label {
        let folded = name.to_string_lossy().to_lowercase();
        let extension = folded.rsplit_once('.').map_or("", |parts| parts.1);
        if extension == "entities" {
            return Label::Restricted;
        }
        let default = match self.by_folder_name {
            label if label != Label::Public && !is_source(extension) => label,
            _ => Label::Public,
        };
        self.strictest(default, |rules| match rules {
            Rules::Obsify(file) => Some(file.label(&self.path.join(name), false)),
            Rules::Toml {
                cursor,
                labels,
                inherited,
            } => {
                let rank = cursor.rank(folded.as_bytes(), false).max(*inherited);
                rank.map(|rank| labels[rank])
            }
        })
    }

    fn strictest(&self, mut default: Label, ask: impl Fn(&Rules) -> Option<Label>) -> Label {
        let mut strictest = Label::Public;
        for layer in &self.layers {
            if let Some(label) = ask(&layer.rules) {
                strictest = strictest.max(label);
                if layer.replaces_default {
                    default = Label::Public;
                }
            }
        }
        strictest.max(default)
    }
}

fn is_source(extension: &str) -> bool {
    Language::from_extension(extension.as_bytes()).is_some() || OTHER_SOURCE.contains(&extension)
}

fn toml_rules(file: &File) -> Result<Rules, ConfigError> {
    let mut patterns = Patterns::new();
    for (rank, rule) in file.keys.labels.iter().enumerate() {
        for path in &rule.paths {
            let added = match path.get_ref().starts_with('!') {
                true => Err("instead of `!`, add a later entry with `label = \"public\"`"),
                false => patterns.add(&path.get_ref().to_lowercase(), rank),
            };
            added.map_err(|advice| file.source.mistake(path.span(), advice))?;
        }
    }
    Ok(Rules::Toml {
        cursor: patterns.into_cursor(),
        labels: file.keys.labels.iter().map(|rule| rule.label).collect(),
        inherited: None,
    })
}
