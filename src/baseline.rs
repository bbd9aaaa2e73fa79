//! The findings that a team has accepted, so that only new ones fail a scan.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::{Finding, Mode};
use crate::pii::mask_source_path;

const VERSION: u32 = 1;

/// One accepted finding. Only the fingerprint is matched; the rest is for the reviewer.
///
/// It has no line number, so that moving code does not change the file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    /// Relative to the project root, and masked.
    pub file: String,
    pub rule: String,
    pub data: String,
    pub sink: String,
    pub fingerprint: String,
}

impl From<&Finding> for Entry {
    fn from(finding: &Finding) -> Self {
        Self {
            file: finding.project_path.clone(),
            rule: finding.rule.clone(),
            data: finding.data.clone(),
            sink: finding.sink.clone(),
            fingerprint: finding.fingerprint.clone(),
        }
    }
}

impl Entry {
    /// Swept paths are not masked, so one that holds a value never claims its neighbours' entries.
    fn lies_under(&self, swept: &HashSet<&Path>) -> bool {
        let mut above = Path::new(&self.file).ancestors();
        above.any(|path| swept.contains(path))
    }
}

/// A baseline file's content.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Baseline {
    mode: Mode,
    findings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

impl Baseline {
    pub fn empty(mode: Mode) -> Self {
        let findings = Vec::new();
        Self { mode, findings }
    }

    /// Reads a baseline for use in a scan of this mode.
    pub fn read(path: &Path, mode: Mode) -> Result<Self> {
        let read = || {
            ensure!(fs::metadata(path)?.is_file(), "it is not a file");
            Self::parse(&encoding_rs::UTF_8.decode(&fs::read(path)?).0, mode)
        };
        read().with_context(|| format!("cannot use {} as a baseline", path.display()))
    }

    fn parse(text: &str, mode: Mode) -> Result<Self> {
        let Header { version } = parse_json(text)?;
        ensure!(
            version == VERSION,
            "it has version {version}, and this release of phisweep reads version {VERSION}"
        );
        let mut baseline: Self = parse_json(text)?;
        // An earlier release wrote paths unmasked.
        for entry in &mut baseline.findings {
            entry.file = mask_source_path(&entry.file).into();
        }
        ensure!(
            baseline.mode == mode,
            "it was written in {} mode, whose findings differ",
            serde_json::to_string(&baseline.mode)?
        );
        Ok(baseline)
    }

    pub fn entries(&self) -> &[Entry] {
        &self.findings
    }

    /// The entries that a complete scan of these project-relative paths should meet.
    pub fn entries_under<'a>(&'a self, swept: &'a [String]) -> impl Iterator<Item = &'a Entry> {
        let swept = path_set(swept);
        let entries = self.findings.iter();
        entries.filter(move |entry| entry.lies_under(&swept))
    }

    /// Replaces the entries under the swept paths, and keeps those elsewhere.
    pub fn update(&mut self, swept: &[String], found: Vec<Entry>) {
        let swept = path_set(swept);
        self.findings.retain(|entry| !entry.lies_under(&swept));
        self.findings.extend(found);
        self.findings.sort_unstable();
        self.findings.dedup();
    }

    /// Writes JSON with one entry a line, so that a diff shows what was accepted.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mode = serde_json::to_string(&self.mode)?;
        write!(
            out,
            "{{\n  \"version\": {VERSION},\n  \"mode\": {mode},\n  \"findings\": ["
        )?;
        for (index, entry) in self.findings.iter().enumerate() {
            out.write_all(if index == 0 { b"\n    " } else { b",\n    " })?;
            serde_json::to_writer(&mut *out, entry)?;
        }
        writeln!(out, "\n  ]\n}}")
    }
}

fn path_set(paths: &[String]) -> HashSet<&Path> {
    paths.iter().map(Path::new).collect()
}

/// The parser's own message can quote the file, which may be anything, so only the place is told.
fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        anyhow!(
            "line {}, column {} is not what --write-baseline writes",
            error.line(),
            error.column()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = r#"{
  "version": 1,
  "mode": "flow",
  "findings": [
    {"file":"api/a.ts","rule":"r","data":"dob","sink":"log","fingerprint":"01"},
    {"file":"api2/b.ts","rule":"r","data":"dob","sink":"log","fingerprint":"02"}
  ]
}
"#;

    #[test]
    fn version_1_opens_and_is_written_back_unchanged() {
        let mut written = Vec::new();
        let baseline = Baseline::parse(VERSION_1, Mode::Flow).unwrap();
        baseline.write(&mut written).unwrap();
        assert_eq!(String::from_utf8(written).unwrap(), VERSION_1);
    }

    #[test]
    fn an_update_keeps_what_was_not_swept() {
        let mut baseline = Baseline::parse(VERSION_1, Mode::Flow).unwrap();
        baseline.update(&["api".into()], Vec::new());
        assert_eq!(baseline.entries().len(), 1);
        assert_eq!(baseline.entries()[0].file, "api2/b.ts");
        baseline.update(&[String::new()], Vec::new());
        assert_eq!(baseline.entries(), []);
    }

    #[test]
    fn a_wrong_file_is_refused_without_being_quoted() {
        let refusal = |text, mode| Baseline::parse(text, mode).unwrap_err().to_string();
        assert!(refusal(r#"{"version": 2}"#, Mode::Flow).contains("version 2"));
        assert!(refusal(VERSION_1, Mode::Line).contains("\"flow\" mode"));
        assert_eq!(
            refusal(r#"{"version": "Ada Okafor"}"#, Mode::Flow),
            "line 1, column 24 is not what --write-baseline writes"
        );
    }
}
