//! `phisweep.toml`: a project's rules, exclusions, approved destinations and path labels.

mod error;
mod format;
mod labels;
mod obsify;
mod patterns;
mod project;
mod scope;

pub use error::ConfigError;
pub use format::{SandboxSettings, json_schema};
pub use labels::{FolderLabels, Label, Labels, is_labels_file, resolve};
pub use project::{Project, project_root};
pub use scope::{Approval, Judgement, Scope};

/// The name of the configuration file, at the project root and in any folder below it.
pub const FILE_NAME: &str = "phisweep.toml";
