//! Finds a project's root and reads its configuration.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::format::{File, Text};
use super::{ConfigError, FILE_NAME, SandboxSettings, Scope};
use crate::rules::{CustomRules, CustomSink};

/// The canonical root of the project that holds `path`: the repository's top, else the outermost
/// folder with a `phisweep.toml`, else the folder itself.
pub fn project_root(path: &Path) -> io::Result<PathBuf> {
    let mut folder = dunce::canonicalize(path)?;
    if !folder.is_dir() {
        folder.pop();
    }
    Ok(marked_root(&folder).unwrap_or(&folder).to_owned())
}

/// The root at or above `folder` that a repository or a `phisweep.toml` marks.
pub(super) fn marked_root(folder: &Path) -> Option<&Path> {
    let holding = |name| folder.ancestors().filter(move |at| at.join(name).exists());
    holding(".git").next().or_else(|| holding(FILE_NAME).last())
}

/// A project's root and what its files say.
#[derive(Debug)]
pub struct Project {
    root: PathBuf,
    rules: CustomRules,
    root_scope: Scope,
    scopes: Mutex<HashMap<PathBuf, Scope>>,
}

impl Project {
    /// The project that holds this file or folder. It needs no `phisweep.toml`.
    pub fn find(path: &Path) -> Result<Self, ConfigError> {
        let root = project_root(path).map_err(|error| ConfigError::new(path, error))?;
        let file = File::read(&root)?;
        let rules = file
            .as_ref()
            .map(custom_rules)
            .transpose()?
            .unwrap_or_default();
        let mut root_scope = Scope::new(&rules);
        if let Some(file) = &file {
            root_scope = root_scope.with(file)?;
        }
        Ok(Self {
            root,
            rules,
            root_scope,
            scopes: Mutex::default(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What the root file adds to the built-in rules.
    pub fn rules(&self) -> &CustomRules {
        &self.rules
    }

    /// The scope of a canonical folder at or below the root, its own file included.
    pub fn scope(&self, folder: &Path) -> Result<Scope, ConfigError> {
        let mut scopes = self.scopes.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scope = self.root_scope.clone();
        let mut at = self.root.clone();
        for name in folder.strip_prefix(&self.root).into_iter().flatten() {
            at.push(name);
            if let Some(known) = scopes.get(&at) {
                scope = known.clone();
                continue;
            }
            scope = scope.enter(name.as_encoded_bytes());
            if !scope.is_excluded() {
                scope = scope.with_file(&at)?;
            }
            scopes.insert(at.clone(), scope.clone());
        }
        Ok(scope)
    }
}

impl SandboxSettings {
    /// The nearest `[sandbox]` table at or above a canonical folder, within its project.
    pub fn find(folder: &Path) -> Result<Option<Self>, ConfigError> {
        let root = marked_root(folder).unwrap_or(folder);
        for at in folder.ancestors().take_while(|at| at.starts_with(root)) {
            if let Some(mut settings) = File::read(at)?.and_then(|file| file.keys.sandbox) {
                let path = (settings.python.as_mut()).filter(|path| path.iter().count() > 1);
                if let Some(path) = path {
                    *path = at.join(&path);
                }
                return Ok(Some(settings));
            }
        }
        Ok(None)
    }
}

fn custom_rules(file: &File) -> Result<CustomRules, ConfigError> {
    let checked = |text: &Text, punctuation: &str, advice: &str| {
        let name = text.get_ref();
        let allowed = |c: char| c.is_alphanumeric() || punctuation.contains(c);
        if name.len() <= 200 && name.contains(char::is_alphabetic) && name.chars().all(allowed) {
            return Ok(name.clone());
        }
        Err(file.source.mistake(text.span(), advice))
    };
    let call = |text| {
        let advice = "write a function's name or dotted path, such as `audit.emit`, \
                      without brackets or wildcards";
        checked(text, "_$.", advice)
    };
    let mut rules = CustomRules::default();
    for (&kind, names) in &file.keys.names {
        for name in names {
            let advice = "write one identifier, such as `member_number`, without dots or wildcards";
            rules.names.push((checked(name, "_- ", advice)?, kind));
        }
    }
    for sink in &file.keys.sinks {
        let call = call(&sink.call)?;
        rules.sinks.push(CustomSink {
            kind: sink.kind,
            destination: sink.destination.clone().unwrap_or_else(|| call.clone()),
            call,
        });
    }
    rules.sanitizers = file
        .keys
        .sanitizers
        .iter()
        .map(call)
        .collect::<Result<_, _>>()?;
    Ok(rules)
}
