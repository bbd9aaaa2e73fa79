//! The editor hook that keeps an assistant out of labelled files.
//!
//! [`event`] and [`shell`] turn a tool call into the [`Access`]es that it would make, and this
//! file judges each by its path's label. Whatever cannot be read or judged is blocked.

mod event;
mod reply;
mod search;
pub mod setup;
mod shell;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::config::{self, ConfigError, Label, Labels};
use crate::names::masked_path;
use crate::pii::mask_source_path;
use event::Call;
pub use event::MAX_EVENT_BYTES;
pub use reply::Reply;
use search::{Exclusion, Search};
pub use shell::{Command, Unreadable, read_command};

/// An editor lets the call through when its hook times out, so the hook gives up first.
const MAX_TIME: Duration = Duration::from_secs(20);
const MAX_PATH_PARTS: usize = 256;
const TOO_SLOW: &str = "this reaches too many files to check for labels. Name a smaller folder.";
const INSTEAD: &str = "Use phisweep's tools instead: `scan_pii` says what it holds, \
    `make_synthetic_twin` writes a fake copy to develop against (put that outside labelled \
    folders), and `run_on_real` runs your Python on the real file and returns masked output. If it \
    holds no real data, ask the user to label it public in phisweep.toml.";

/// Something that a tool call would do.
#[derive(Debug)]
enum Access {
    Read(PathBuf),
    /// It may change the file, and may show what it holds.
    Change(PathBuf),
    /// It reads the files below a folder.
    Search(Search),
}

#[derive(Debug)]
enum Verdict {
    Allow,
    /// Allow the search without these paths.
    Narrow(Vec<Exclusion>),
    /// Only the user may allow it.
    Ask(String),
    Block(String),
}

/// Answers one hook event. `project` is the folder that the editor has open, if it says.
pub fn answer(event: &[u8], project: Option<&Path>) -> Reply {
    match Call::parse(event) {
        Ok(call) => Reply::to(&call, judge(&call, project)),
        Err(why) => Reply::refusal(&format!(
            "the hook event {why}, so the call cannot be checked."
        )),
    }
}

fn judge(call: &Call, project: Option<&Path>) -> Verdict {
    let folders = (project.into_iter()).chain(call.workspaces.iter().map(PathBuf::as_path));
    let roots = folders
        .chain([call.cwd.as_path()])
        .flat_map(config::project_root);
    let mut projects: Vec<_> = roots.map(|root| Labels::new(&root)).collect();
    if projects.is_empty() {
        projects.push(Labels::new(&call.cwd));
    }
    let accesses = match call.accesses() {
        Ok(accesses) => accesses,
        Err(why) => return Verdict::Block(format!("{why}, so the call cannot be checked.")),
    };
    let deadline = Instant::now() + MAX_TIME;
    let mut verdict = Verdict::Allow;
    for access in &accesses {
        match check(access, &projects, deadline) {
            Ok(Verdict::Allow) => {}
            Ok(block @ Verdict::Block(_)) => return block,
            Ok(other) => verdict = other,
            Err(error) => {
                let error = String::from(mask_source_path(&error.to_string()));
                return Verdict::Block(format!(
                    "a labels file is damaged, so no path below it can be checked until it is put \
                     right. {error}"
                ));
            }
        }
    }
    verdict
}

fn check(access: &Access, projects: &[Labels], deadline: Instant) -> Result<Verdict, ConfigError> {
    let (Access::Read(path) | Access::Change(path) | Access::Search(Search { folder: path, .. })) =
        access;
    if Instant::now() > deadline {
        return Ok(Verdict::Block(TOO_SLOW.to_owned()));
    } else if path.iter().nth(MAX_PATH_PARTS).is_some() {
        return Ok(Verdict::Block(format!(
            "a path has more than {MAX_PATH_PARTS} parts."
        )));
    }
    let real = config::resolve(path);
    let holds =
        |labels: &&Labels| real.starts_with(labels.root()) || path.starts_with(labels.root());
    let labels = projects.iter().find(holds).unwrap_or(&projects[0]);
    let is_labels_file = |path: &Path| path.file_name().is_some_and(config::is_labels_file);
    match access {
        Access::Search(search) if real.is_dir() => return search.check(labels, deadline),
        Access::Change(_) if is_labels_file(path) || is_labels_file(&real) => {
            return Ok(Verdict::Ask(format!(
                "{} decides which files the assistant may read, so only the user may approve a \
                 change to it.",
                masked_path(path)
            )));
        }
        // Even a damaged one, or nobody could see what to put right.
        _ if is_labels_file(&real) => return Ok(Verdict::Allow),
        _ => {}
    }
    Ok(match labels.of(path)? {
        Label::Public => Verdict::Allow,
        label => Verdict::Block(format!(
            "{} is labelled {label}. {INSTEAD}",
            masked_path(path)
        )),
    })
}
