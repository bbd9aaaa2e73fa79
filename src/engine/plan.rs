//! The first jobs of a scan.

use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::git::{self, Change, Version};
use super::sys::Kind;
use super::walk::{Folder, Listing, Target, language_of, source_language};
use super::{ScanOptions, Scope, Skip, Summary};
use crate::lexer::Language;

/// How many files of one folder a worker takes at a time.
pub const BATCH: usize = 128;

/// A piece of work for any worker. It holds no open file, so that any number can wait.
pub enum Job {
    /// List a folder and scan its files.
    Walk(Folder),
    Files(Arc<(Folder, Listing)>, Range<usize>),
    /// Scan one file that git named.
    Changed(Arc<Folder>, Change, Language),
}

impl Job {
    /// Shares out the files of one folder, last first.
    pub fn batches(folder: Folder, listing: Listing) -> impl Iterator<Item = Self> {
        let (count, shared) = (listing.len(), Arc::new((folder, listing)));
        let starts = (0..count).step_by(BATCH).rev();
        starts.map(move |start| Self::Files(Arc::clone(&shared), start..count.min(start + BATCH)))
    }

    /// The path to name when the whole job fails.
    pub fn folder(&self) -> &Folder {
        match self {
            Self::Walk(folder) => folder,
            Self::Files(shared, _) => &shared.0,
            Self::Changed(folder, ..) => folder,
        }
    }
}

/// The jobs for what the options ask of the targets. Any failure of git is an error.
pub fn jobs(
    targets: Vec<Target>,
    options: &ScanOptions,
    summary: &mut Summary,
) -> anyhow::Result<Vec<Job>> {
    let mut jobs = Vec::new();
    let mut changes: HashMap<PathBuf, Vec<(Change, bool)>> = HashMap::default();
    for target in targets {
        let root = &target.folder.origin.site.root;
        let changes = match (changes.entry(root.clone()), &options.scope) {
            (_, Scope::All) => {
                add_target(target, &mut jobs, summary);
                continue;
            }
            (Entry::Occupied(known), _) => known.into_mut(),
            (Entry::Vacant(slot), Scope::Staged) => slot.insert(sorted(git::staged(root)?)),
            (Entry::Vacant(slot), Scope::Since(reference)) => {
                slot.insert(sorted(git::since(root, reference, options.no_ignore)?))
            }
        };
        add_changes(target, changes, &mut jobs, summary);
    }
    jobs.reverse();
    Ok(jobs)
}

/// Each change once, by path, beside whether a target has taken it.
fn sorted(mut changes: Vec<Change>) -> Vec<(Change, bool)> {
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.dedup_by(|a, b| a.path == b.path);
    changes.into_iter().map(|change| (change, false)).collect()
}

fn add_target(target: Target, jobs: &mut Vec<Job>, summary: &mut Summary) {
    let Target { folder, files } = target;
    let Some(files) = files else {
        return jobs.push(Job::Walk(folder));
    };
    let mut listing = Listing::default();
    listing.named = true;
    for name in &files {
        let linked = || {
            let target = folder.real_path().join(name).read_link().ok()?;
            language_of(target.file_name()?.as_encoded_bytes())
        };
        let name = name.as_encoded_bytes();
        match language_of(name).or_else(linked) {
            _ if folder.scope.excludes(name, false) => summary.skip(Skip::Excluded),
            Some(language) => listing.push(name, language, 0),
            None => summary.skip(Skip::Unsupported),
        }
    }
    jobs.extend(Job::batches(folder, listing));
}

/// Takes the changes at or below a target, and selects among them as a walk would.
fn add_changes(
    target: Target,
    changes: &mut [(Change, bool)],
    jobs: &mut Vec<Job>,
    summary: &mut Summary,
) {
    let prefix = target.folder.path.clone();
    let first = changes.partition_point(|(change, _)| change.path < prefix);
    let below = (changes[first..].iter_mut()).take_while(|it| it.0.path.starts_with(&prefix));
    let mut chain = vec![Arc::new(target.folder)];
    for (change, taken) in below {
        let rest = change.path[prefix.len()..].to_os_str_lossy();
        let lacks = |files: &[OsString]| files.binary_search_by(|it| (**it).cmp(&rest)).is_err();
        if *taken || target.files.as_deref().is_some_and(lacks) {
            continue;
        }
        *taken = true;
        chain.retain(|folder| change.path.starts_with(&folder.path));
        match job_for(change, &mut chain, summary) {
            Ok(job) => jobs.extend(job),
            Err(reason) => summary.skip(reason),
        }
    }
}

/// `chain` holds folders above the change, outermost first, and is extended down to it.
fn job_for(
    change: &Change,
    chain: &mut Vec<Arc<Folder>>,
    summary: &mut Summary,
) -> Result<Option<Job>, Skip> {
    let mut folder = Arc::clone(chain.last().expect("the target holds the change"));
    while let Some((name, _)) = change.path[folder.path.len()..].split_once_str("/") {
        let mut below = folder.descend(name, summary)?;
        if let Err(error) = below.learn_entities() {
            summary.fail(below.failure(b"", &error));
            return Ok(None);
        }
        folder = Arc::new(below);
        chain.push(Arc::clone(&folder));
    }
    let name = &change.path[folder.path.len()..];
    let language = match change.now {
        Version::Repository => Err(Skip::Submodule),
        Version::Symlink => Err(Skip::Symlink),
        _ => source_language(name, Kind::File),
    }?;
    if folder.scope.excludes(name, false) {
        return Err(Skip::Excluded);
    }
    if change.now == Version::Unmerged {
        summary.fail(folder.failure(name, &io::Error::other("has an unresolved merge conflict")));
        return Ok(None);
    }
    Ok(Some(Job::Changed(folder, change.clone(), language)))
}
