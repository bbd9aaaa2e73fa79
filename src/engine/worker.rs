//! One thread's share of a scan. Its buffers live from file to file.

use std::io;
use std::mem;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bstr::ByteSlice;
use crossbeam_channel::Sender;
use foldhash::HashSet;

use super::cache::{self, Cache, Entries, Key};
use super::examine::{Examiner, Outcome, Subject};
use super::git::{Blobs, Change, Version};
use super::load::{LargeFile, Loader, MAP_THRESHOLD, decode};
use super::plan::{BATCH, Job};
use super::pool::{Message, Queue, Room, Turns};
use super::sys::{self, Dir};
use super::walk::{Folder, Listing, Opened, Walker};
use super::{Finding, Progress, Summary, panics};
use crate::config::{self, Judgement};
use crate::lexer::Language;

/// Stands for the snippet of a file that a path label protects.
const WITHHELD: &str = "[withheld: this file is labelled confidential or restricted]";

/// Analysing a larger file can take tens of megabytes.
const MAX_BYTES_WITHOUT_TURN: usize = 256 << 10;

/// What all the workers of one scan share.
pub struct Shared<'a> {
    pub queue: &'a Queue<'a>,
    pub walker: Walker<'a>,
    pub cache: Option<&'a Cache>,
    pub progress: &'a Progress,
    pub large_files: Turns,
}

pub struct Worker<'a> {
    shared: &'a Shared<'a>,
    results: &'a Sender<Message>,
    summary: Summary,
    /// The files and bytes that `Progress` has been told of.
    announced: (u64, u64),
    findings: Vec<Finding>,
    kept: Entries,
    loader: Loader,
    examiner: Examiner,
    /// The current file, below the project root.
    path: Vec<u8>,
    blobs: Option<(PathBuf, Blobs)>,
}

/// An open folder.
struct Place<'a> {
    folder: &'a Folder,
    dir: Dir,
    local: bool,
    follow_links: bool,
    /// The cache, and the folder's hash in it.
    cache: Option<(&'a Cache, u64)>,
    /// Without an entry to find, asking for each file's stamp first would be a wasted call.
    in_cache: bool,
}

impl<'a> Worker<'a> {
    /// Takes jobs until the scan ends, and returns what it counted. The thread then ends.
    pub fn run(shared: &'a Shared<'a>, results: &'a Sender<Message>) -> Summary {
        // SAFETY: this thread was started for this call, and neither `Shared`, a job nor a message
        // holds an open file.
        unsafe { sys::isolate_thread() };
        let mut worker = Self {
            shared,
            results,
            summary: Summary::default(),
            announced: (0, 0),
            findings: Vec::new(),
            kept: Entries::default(),
            loader: Loader::new(),
            examiner: Examiner::default(),
            path: Vec::new(),
            blobs: None,
        };
        shared.queue.drain(|mut job| {
            if let Err(error) = panics::catch(|| worker.work(&mut job)) {
                worker.summary.fail(job.folder().failure(b"", &error));
            }
            worker.publish();
        });
        worker.summary
    }

    fn work(&mut self, job: &mut Job) -> io::Result<()> {
        match job {
            Job::Walk(folder) => {
                let Opened {
                    dir,
                    listing,
                    subfolders,
                } = self.shared.walker.open(folder, &mut self.summary)?;
                if !subfolders.is_empty() {
                    (self.shared.queue).push(subfolders.into_iter().map(Job::Walk));
                }
                match listing.len() {
                    0 => {}
                    count @ ..=BATCH => {
                        self.files(&Arc::new((folder.clone(), listing)), dir, 0..count)
                    }
                    _ => self
                        .shared
                        .queue
                        .push(Job::batches(folder.clone(), listing)),
                }
            }
            Job::Files(shared, range) => {
                self.files(shared, Dir::open(&shared.0.real_path())?, range.clone());
            }
            Job::Changed(folder, change, language) => {
                let name = &change.path[folder.path.len()..];
                self.file(folder, name, |worker| {
                    worker.changed(folder, change, *language)
                });
            }
        }
        Ok(())
    }

    fn place<'b>(&self, folder: &'b Folder, dir: Dir, follow_links: bool) -> Place<'b>
    where
        'a: 'b,
    {
        let local = dir.is_local();
        if !local && cfg!(target_os = "linux") {
            self.shared.queue.remote.store(true, Ordering::Relaxed);
        }
        let origin = &folder.origin;
        let digest = || {
            cache::digest((
                origin.site.digest,
                folder.known.digest,
                origin.named_from,
                &folder.path,
            ))
        };
        let cache = self.shared.cache.map(|cache| (cache, digest()));
        Place {
            folder,
            dir,
            local,
            follow_links,
            cache,
            in_cache: cache.is_some_and(|(cache, folder)| cache.knows_folder(folder)),
        }
    }

    fn files(&mut self, shared: &Arc<(Folder, Listing)>, dir: Dir, mut rest: Range<usize>) {
        let (folder, listing) = &**shared;
        let place = self.place(folder, dir, listing.named);
        let queue = self.shared.queue;
        while let Some(index) = rest.next().filter(|_| !queue.is_stopped()) {
            // One folder of bundles can be most of a scan.
            if !rest.is_empty() && queue.has_idle_workers() {
                let half = rest.start + rest.len() / 2;
                queue.push([Job::Files(Arc::clone(shared), half..rest.end)]);
                rest.end = half;
            }
            let (name, language) = listing.get(index);
            self.file(folder, name, |worker| {
                worker.recall_or_read(&place, name, language)
            });
        }
    }

    /// Counts one file, whose outcome and size `scan` gives, and passes its findings on.
    fn file(
        &mut self,
        folder: &Folder,
        name: &[u8],
        scan: impl FnOnce(&mut Self) -> io::Result<(Outcome, u64)>,
    ) {
        self.path.clone_from(&folder.path);
        self.path.extend_from_slice(name);
        match panics::catch(|| scan(self)) {
            Ok((outcome, size)) => {
                self.summary.files_scanned += 1;
                self.summary.bytes_scanned += size;
                if !outcome.is_empty() {
                    self.report(folder, name, outcome);
                }
            }
            Err(error) => {
                self.examiner = Examiner::default();
                self.summary.fail(folder.failure(name, &error));
            }
        }
    }

    fn recall_or_read(
        &mut self,
        place: &Place<'_>,
        name: &[u8],
        language: Language,
    ) -> io::Result<(Outcome, u64)> {
        if let Some((cache, folder)) = place.cache.filter(|_| place.in_cache) {
            let stamp = place.dir.stamp(name)?;
            if let Some(outcome) = cache.recall(Key::new(folder, name, &stamp), &mut self.kept) {
                self.summary.files_cached += 1;
                return Ok((outcome, stamp.size));
            }
        }
        let file = place.dir.open_file(name, place.follow_links)?;
        let matcher = &place.folder.origin.site.matcher;
        let subject = subject(place.folder, &self.path, language);
        let mut outcome = Outcome::default();
        let head = self.loader.read_head(&file, place.local)?;
        let mut size = head.len() as u64;
        if head.len() <= MAX_BYTES_WITHOUT_TURN {
            (self.examiner).examine(matcher, subject, (&decode(head), 1), &mut outcome);
        } else {
            let mut turn = self.shared.large_files.wait();
            let Room { text, buffers } = &mut turn.room;
            let mut examine = |text: &[u8], first_line| {
                (self.examiner).examine_in(
                    buffers,
                    matcher,
                    subject,
                    (text, first_line),
                    &mut outcome,
                );
            };
            if head.len() < MAP_THRESHOLD {
                examine(&decode(head), 1);
            } else {
                let large = LargeFile::new(&file)?;
                let stopped = || self.shared.queue.is_stopped();
                large.pieces((head, text), (matcher, language), stopped, examine)?;
                size = large.size();
            }
        }
        if let Some((cache, folder)) = place.cache {
            let stamp = sys::file_stamp(&file)?;
            if stamp.size == size && cache.is_settled(&stamp, place.local) {
                cache.remember(Key::new(folder, name, &stamp), &outcome, &mut self.kept);
            }
        }
        Ok((outcome, size))
    }

    fn changed(
        &mut self,
        folder: &Folder,
        change: &Change,
        language: Language,
    ) -> io::Result<(Outcome, u64)> {
        let (mut outcome, size) = match &change.now {
            Version::Blob(id) => self.blob(folder, id, language)?,
            _ => {
                let place = self.place(folder, Dir::open(&folder.real_path())?, false);
                self.recall_or_read(&place, &change.path[folder.path.len()..], language)?
            }
        };
        if let Some(id) = change
            .before
            .as_ref()
            .filter(|_| !outcome.findings.is_empty())
        {
            let before = self.blob(folder, id, language)?.0.findings;
            let known: HashSet<_> = before.iter().map(|old| &old.fingerprint).collect();
            (outcome.findings).retain(|finding| !known.contains(&finding.fingerprint));
        }
        Ok((outcome, size))
    }

    /// Examines one of git's blobs as if it were the current file.
    fn blob(
        &mut self,
        folder: &Folder,
        id: &str,
        language: Language,
    ) -> io::Result<(Outcome, u64)> {
        let site = &folder.origin.site;
        let blobs = match &mut self.blobs {
            Some((root, blobs)) if *root == site.root => blobs,
            slot => {
                &mut slot
                    .insert((site.root.clone(), Blobs::start(&site.root)?))
                    .1
            }
        };
        let content = blobs.read(id)?;
        let subject = subject(folder, &self.path, language);
        let mut outcome = Outcome::default();
        let text = (&*decode(&content), 1);
        if content.len() <= MAX_BYTES_WITHOUT_TURN {
            (self.examiner).examine(&site.matcher, subject, text, &mut outcome);
        } else {
            let buffers = &mut self.shared.large_files.wait().room.buffers;
            (self.examiner).examine_in(buffers, &site.matcher, subject, text, &mut outcome);
        }
        Ok((outcome, content.len() as u64))
    }

    fn report(&mut self, folder: &Folder, name: &[u8], outcome: Outcome) {
        let (file, raw_path) = (folder.shown(name), self.path.to_str_lossy());
        let project_path = folder.known.detector.mask_source_path(&raw_path);
        let real_path = || folder.real_path().join(name.to_path_lossy());
        let labels = &folder.origin.site.labels;
        let withheld = labels.hides(&real_path());
        for mut finding in judge(outcome, Some(&folder.scope), &mut self.summary) {
            finding.file.clone_from(&file);
            finding.project_path = project_path.to_string();
            finding.raw_path = raw_path.to_string();
            if withheld {
                WITHHELD.clone_into(&mut finding.snippet);
            }
            self.findings.push(finding);
        }
        if self.findings.len() >= 256 {
            self.publish();
        }
    }

    /// Hands over findings, progress and cache entries. Doing so once a job spares most wake-ups.
    fn publish(&mut self) {
        if !self.findings.is_empty() {
            // Only a stopped scan has no receiver.
            let _ = (self.results).send(Message::Findings(mem::take(&mut self.findings)));
        }
        let counted = (self.summary.files_scanned, self.summary.bytes_scanned);
        let (files, bytes) = mem::replace(&mut self.announced, counted);
        self.shared
            .progress
            .advance(counted.0 - files, counted.1 - bytes);
        if let Some(cache) = self.shared.cache {
            cache.collect(&mut self.kept);
        }
    }
}

fn subject<'a>(folder: &'a Folder, path: &'a [u8], language: Language) -> Subject<'a> {
    Subject {
        language,
        path,
        named_path: &path[folder.origin.named_from..],
        detector: &folder.known.detector,
    }
}

/// Applies the configuration's severities and approvals, and counts what is not reported.
pub fn judge(
    outcome: Outcome,
    scope: Option<&config::Scope>,
    summary: &mut Summary,
) -> Vec<Finding> {
    summary.suppressed += outcome.suppressed;
    let mut findings = outcome.findings;
    let Some(scope) = scope else {
        return findings;
    };
    findings.retain_mut(|finding| {
        let judgement = scope.judge(&finding.rule, &finding.destination, finding.severity);
        match judgement {
            Judgement::Report(severity) => finding.severity = severity,
            Judgement::Approved => summary.approved += 1,
            Judgement::Off => summary.suppressed += 1,
        }
        matches!(judgement, Judgement::Report(_))
    });
    findings
}
