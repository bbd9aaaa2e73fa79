//! Narrows a report by severity, rule and path.

use anyhow::{Result, bail};
use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use super::wording::name_of;
use crate::engine::{Finding, Mode};
use crate::rules::{Severity, catalog};

/// The default lets everything through.
#[derive(Debug, Default)]
pub struct Filter {
    min_severity: Option<Severity>,
    rules: Vec<String>,
    paths: GlobSet,
}

impl Filter {
    /// Refuses a rule that this mode does not have, which would otherwise match nothing and look clean.
    pub fn new(
        mode: Mode,
        min_severity: Option<Severity>,
        rules: Vec<String>,
        globs: &[String],
    ) -> Result<Self> {
        let known = || {
            let of_mode = catalog()
                .iter()
                .filter(|rule| rule.is_of_line_mode() == (mode == Mode::Line));
            of_mode.map(|rule| &*rule.id)
        };
        if let Some(unknown) = rules.iter().find(|rule| !known().any(|id| id == *rule)) {
            bail!(
                "no rule is named `{unknown}` in {} mode; there are {}",
                name_of(mode),
                Vec::from_iter(known()).join(", ")
            );
        }
        let mut paths = GlobSetBuilder::new();
        for pattern in globs {
            for glob in path_globs(pattern)? {
                paths.add(glob);
            }
        }
        Ok(Self {
            min_severity,
            rules,
            paths: paths.build()?,
        })
    }

    pub fn admits(&self, finding: &Finding) -> bool {
        Some(finding.severity) >= self.min_severity
            && (self.rules.is_empty() || self.rules.contains(&finding.rule))
            && (self.paths.is_empty() || self.paths.is_match(&finding.raw_path))
    }
}

/// The globs for a pattern as CODEOWNERS reads it: one with no `/` before its end matches at any
/// depth, and a folder stands for all that is below it, but `folder/*` only for its own files.
pub(super) fn path_globs(pattern: &str) -> Result<Vec<Glob>, globset::Error> {
    let name = pattern.trim_end_matches('/');
    let base = if name.contains('/') {
        name.trim_start_matches("./").trim_start_matches('/').into()
    } else if name.is_empty() || name == "." {
        "*".into()
    } else {
        format!("**/{name}")
    };
    let below = (!name.ends_with("/*")).then(|| format!("{base}/**"));
    let globs = std::iter::once(base).chain(below);
    globs
        .map(|glob| GlobBuilder::new(&glob).literal_separator(true).build())
        .collect()
}
