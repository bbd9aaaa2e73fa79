//! What the configuration says about one folder of a scan.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::ConfigError;
use super::error::unknown;
use super::format::{File, Text};
use super::patterns::{Cursor, Patterns};
use crate::rules::{CustomRules, Severity, catalog, destinations};

/// What becomes of a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Judgement {
    Report(Severity),
    /// Its destination is approved.
    Approved,
    /// Its rule is switched off.
    Off,
}

/// The exclusions, severities and approvals of every `phisweep.toml` from the root down to a
/// folder. A walker carries it from folder to folder.
#[derive(Debug, Clone)]
pub struct Scope {
    /// One for each file that can still match, outermost first.
    exclusions: Vec<Cursor>,
    excluded: bool,
    policy: Arc<Policy>,
}

#[derive(Debug, Clone, Default)]
struct Policy {
    /// The destinations of the project's own sinks.
    own_destinations: Vec<String>,
    /// Outermost first. `None` is off.
    severities: Vec<(String, Option<Severity>)>,
    approvals: Vec<Approval>,
}

/// A destination that may receive data.
#[derive(Debug, Clone, Serialize)]
pub struct Approval {
    pub destination: String,
    /// The rules that it is approved for, unless it is for all.
    pub rules: Option<Vec<String>>,
}

impl Scope {
    /// The scope of a project without exclusions, severities or approvals.
    pub(super) fn new(rules: &CustomRules) -> Self {
        let own_destinations = rules.sinks.iter().map(|sink| sink.destination.clone());
        Self {
            exclusions: Vec::new(),
            excluded: false,
            policy: Arc::new(Policy {
                own_destinations: own_destinations.collect(),
                ..Policy::default()
            }),
        }
    }

    /// Whether an entry of this folder is excluded. The nearest file's last match decides.
    pub fn excludes(&self, name: &[u8], is_folder: bool) -> bool {
        let mut nearest_first = self.exclusions.iter().rev();
        self.excluded
            || (nearest_first.find_map(|cursor| cursor.rank(name, is_folder)))
                .is_some_and(|rank| rank % 2 == 0)
    }

    /// Whether this folder, or one above it, is excluded.
    pub fn is_excluded(&self) -> bool {
        self.excluded
    }

    /// The scope of a subfolder, before any file of its own.
    pub fn enter(&self, name: &[u8]) -> Self {
        let exclusions = self.exclusions.iter().map(|cursor| cursor.enter(name));
        Self {
            exclusions: exclusions.filter(|cursor| !cursor.is_spent()).collect(),
            excluded: self.excludes(name, true),
            policy: self.policy.clone(),
        }
    }

    /// Adds the nested file in `folder`, which is this scope's folder.
    pub fn with_file(&self, folder: &Path) -> Result<Self, ConfigError> {
        let Some(file) = File::read(folder)? else {
            return Ok(self.clone());
        };
        let keys = &file.keys;
        let mut root_only = (keys.names.values().flatten())
            .chain(&keys.sanitizers)
            .chain(keys.sinks.iter().map(|sink| &sink.call));
        match root_only.next() {
            None => self.with(&file),
            Some(entry) => Err(file.source.mistake(
                entry.span(),
                "`names`, `sinks` and `sanitizers` apply to the whole project; move them to the \
                 phisweep.toml at its root, or exclude this folder if it is a project of its own",
            )),
        }
    }

    pub(super) fn with(&self, file: &File) -> Result<Self, ConfigError> {
        let mut scope = self.clone();
        if !file.keys.exclude.is_empty() {
            scope.exclusions.push(exclusions(file)?);
        }
        let rule = |id| {
            one_of(
                file,
                "rule",
                id,
                catalog().iter().map(|rule| &*rule.id).collect(),
            )
        };
        let policy = Arc::make_mut(&mut scope.policy);
        for (id, level) in &file.keys.severity {
            policy.severities.push((rule(id)?, level.severity()));
        }
        for approval in &file.keys.approved {
            let own = policy.own_destinations.iter().map(String::as_str);
            let known = destinations().into_iter().chain(own).collect();
            let destination = one_of(file, "destination", &approval.destination, known)?;
            let rules = (approval.rules.as_ref()).map(|ids| ids.iter().map(rule).collect());
            let rules = rules.transpose()?;
            policy.approvals.push(Approval { destination, rules });
        }
        Ok(scope)
    }

    /// What becomes of a finding in this folder, given the severity that its rule gave it.
    pub fn judge(&self, rule: &str, destination: &str, severity: Severity) -> Judgement {
        let approved = self.approvals().iter().any(|approval| {
            approval.destination == destination
                && (approval.rules.iter()).all(|ids| ids.iter().any(|id| id == rule))
        });
        if approved {
            return Judgement::Approved;
        }
        (self.severity(rule, severity)).map_or(Judgement::Off, Judgement::Report)
    }

    /// A rule's severity in this folder, given its own. `None` is off.
    pub fn severity(&self, rule: &str, own: Severity) -> Option<Severity> {
        let set = self.policy.severities.iter().rfind(|(id, _)| id == rule);
        set.map_or(Some(own), |(_, level)| *level)
    }

    pub fn approvals(&self) -> &[Approval] {
        &self.policy.approvals
    }
}

/// Ranks follow the file's order, and are odd for the `!` patterns that bring a path back.
fn exclusions(file: &File) -> Result<Cursor, ConfigError> {
    let mut patterns = Patterns::new();
    for (index, entry) in file.keys.exclude.iter().enumerate() {
        let added = match entry.get_ref().strip_prefix('!') {
            Some(pattern) => patterns.add(pattern, 2 * index + 1),
            None => patterns.add(entry.get_ref(), 2 * index),
        };
        added.map_err(|advice| file.source.mistake(entry.span(), advice))?;
    }
    Ok(patterns.into_cursor())
}

fn one_of(file: &File, what: &str, given: &Text, known: Vec<&str>) -> Result<String, ConfigError> {
    let (span, given) = (given.span(), given.get_ref());
    if known.contains(&given.as_str()) {
        return Ok(given.clone());
    }
    Err(file
        .source
        .mistake(span, unknown(what, given, known.into_iter())))
}
