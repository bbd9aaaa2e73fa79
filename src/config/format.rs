//! The keys of `phisweep.toml`. Their doc comments become the JSON Schema's descriptions.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::error::{ConfigError, Source, reword};
use super::{FILE_NAME, Label};
use crate::rules::{DataKind, Severity, SinkKind};

/// The newest format that this release reads. It also reads every earlier one.
const VERSION: u32 = 1;

pub(super) type Text = Spanned<String>;

/// A project's rules, exclusions, approved destinations and path labels.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "phisweep.toml", !default)]
pub(super) struct Keys {
    /// The version of this format. A file without one is version 1.
    #[schemars(range(min = 1, max = VERSION))]
    version: Option<NonZeroU32>,
    /// Paths that `scan` skips, written as in .gitignore, relative to this file's folder.
    #[schemars(with = "Option<Vec<String>>")]
    pub exclude: Vec<Text>,
    /// Root file only. Functions whose result is safe to send anywhere.
    #[schemars(with = "Option<Vec<String>>")]
    pub sanitizers: Vec<Text>,
    /// Root file only. Identifiers that hold sensitive data, by kind, in any spelling.
    #[schemars(with = "Option<BTreeMap<DataKind, Vec<String>>>")]
    pub names: BTreeMap<DataKind, Vec<Text>>,
    /// Root file only. Calls that send data out.
    #[schemars(with = "Option<Vec<Sink>>")]
    pub sinks: Vec<Sink>,
    /// The severity of a rule's findings in and below this folder, by rule id.
    #[schemars(with = "Option<BTreeMap<String, Level>>")]
    pub severity: BTreeMap<Text, Level>,
    /// Destinations that code in and below this folder may send data to.
    #[schemars(with = "Option<Vec<Approval>>")]
    pub approved: Vec<Approval>,
    /// Which files an assistant may read. The last entry that matches wins.
    #[schemars(with = "Option<Vec<LabelRule>>")]
    pub labels: Vec<LabelRule>,
    pub sandbox: Option<SandboxSettings>,
}

/// A call that sends data out.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Sink {
    /// The end of the callee's dotted path, such as `audit.emit` or `sendToVendor`.
    #[schemars(with = "String")]
    pub call: Text,
    pub kind: SinkKind,
    /// Who receives the data, for reports and `approved`. The default is the call.
    pub destination: Option<String>,
}

/// A severity, or `off` to report nothing.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    High,
    Medium,
    Low,
    Off,
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::High => Some(Severity::High),
            Self::Medium => Some(Severity::Medium),
            Self::Low => Some(Severity::Low),
            Self::Off => None,
        }
    }
}

/// A destination that may receive data.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Approval {
    /// A finding's `destination`, such as `azure-openai`.
    #[schemars(with = "String")]
    pub destination: Text,
    /// Approve only these rules' findings. The default is every rule.
    #[schemars(with = "Option<Vec<String>>")]
    pub rules: Option<Vec<Text>>,
    /// Why, for whoever reviews this file.
    #[expect(dead_code, reason = "written for people")]
    reason: Option<String>,
}

/// A label for some paths.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LabelRule {
    /// Written as in .gitignore, relative to this file's folder. Letter case is ignored.
    #[schemars(with = "Vec<String>")]
    pub paths: Vec<Text>,
    pub label: Label,
}

/// How `run` and `run_on_real` run Python.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SandboxSettings {
    /// The interpreter: a name on PATH, or a path relative to this file's folder.
    pub python: Option<PathBuf>,
    /// The most memory that a job may use, in MiB. The default is 4096.
    pub memory_mib: Option<NonZeroU32>,
}

/// One parsed `phisweep.toml`.
pub(super) struct File {
    pub source: Source,
    pub keys: Keys,
}

impl File {
    /// The file in this folder, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Self>, ConfigError> {
        let source = Source::read(folder.join(FILE_NAME))?;
        source.map(Self::parse).transpose()
    }

    fn parse(source: Source) -> Result<Self, ConfigError> {
        let mistake = |error: toml::de::Error| {
            source.mistake(error.span().unwrap_or_default(), reword(error.message()))
        };
        let table = toml::de::DeTable::parse(&source.text).map_err(mistake)?;
        // Checked first, or a later format's keys would be reported as misspellings.
        if let Some(version) = table.get_ref().get("version")
            && let Some(number) = version.get_ref().as_integer()
            && number
                .as_str()
                .parse()
                .is_ok_and(|n: u64| n > VERSION.into())
        {
            let message = format!("this release reads versions up to {VERSION}; upgrade phisweep");
            return Err(source.mistake(version.span(), message));
        }
        let keys = Keys::deserialize(toml::de::Deserializer::from(table)).map_err(mistake)?;
        Ok(Self { source, keys })
    }
}

/// The JSON Schema of `phisweep.toml`, for editors.
pub fn json_schema() -> serde_json::Value {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<Keys>().to_value()
}
