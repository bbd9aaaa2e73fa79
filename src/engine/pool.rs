//! The workers' queue, and the loop that starts them and hears from them.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::flow::Buffers;
use super::plan::Job;
use super::{Finding, Summary, sys};

/// How many batches of findings may wait for a slow reader before the workers do.
const CHANNEL_CAPACITY: usize = 64;
const TICK: Duration = Duration::from_millis(10);
/// Threads that keep a cold disk busy. `docs/performance.md` has the measurement.
const WAITING_THREADS: usize = 32;
const STACK_BYTES: usize = 16 << 20;
/// A worker has a folder and a file open at most; the rest is left to the process.
const FILES_PER_WORKER: usize = 2;
const RESERVED_FILES: usize = 32;

/// What a worker tells the calling thread.
pub enum Message {
    Findings(Vec<Finding>),
    Finished(Box<Summary>),
}

/// Jobs, newest first, so that the walk goes deep and few wait.
pub struct Queue<'a> {
    state: Mutex<State>,
    changed: Condvar,
    cancel: &'a AtomicBool,
    abandoned: AtomicBool,
    /// A worker has found no job since the last was pushed.
    idle: AtomicBool,
    /// A worker has met a file system whose every call is a round trip.
    pub remote: AtomicBool,
}

struct State {
    jobs: Vec<Job>,
    running: usize,
    sleeping: usize,
}

impl<'a> Queue<'a> {
    pub fn new(jobs: Vec<Job>, cancel: &'a AtomicBool) -> Self {
        Self {
            state: Mutex::new(State {
                jobs,
                running: 0,
                sleeping: 0,
            }),
            changed: Condvar::new(),
            cancel,
            abandoned: AtomicBool::new(false),
            idle: AtomicBool::new(false),
            remote: AtomicBool::new(false),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_stopped(&self) -> bool {
        self.cancel.load(Ordering::Relaxed) || self.abandoned.load(Ordering::Relaxed)
    }

    pub fn has_idle_workers(&self) -> bool {
        self.idle.load(Ordering::Relaxed)
    }

    pub fn push(&self, jobs: impl IntoIterator<Item = Job>) {
        let mut state = self.state();
        state.jobs.extend(jobs);
        if state.sleeping > 0 {
            self.idle.store(false, Ordering::Relaxed);
            self.changed.notify_all();
        }
    }

    /// Runs jobs until none is left and none can come, or the scan is stopped.
    pub fn drain(&self, mut run: impl FnMut(Job)) {
        let mut state = self.state();
        while !self.is_stopped() {
            if let Some(job) = state.jobs.pop() {
                state.running += 1;
                drop(state);
                run(job);
                state = self.state();
                state.running -= 1;
            } else if state.running > 0 {
                state.sleeping += 1;
                self.idle.store(true, Ordering::Relaxed);
                state = (self.changed.wait(state)).unwrap_or_else(PoisonError::into_inner);
                state.sleeping -= 1;
            } else {
                break;
            }
        }
        self.changed.notify_all();
    }

    /// How many workers the jobs can occupy.
    fn breadth(&self) -> usize {
        let widths = |job: &Job| match job {
            Job::Walk(_) => usize::MAX,
            Job::Files(_, range) => range.len(),
            Job::Changed(..) => 1,
        };
        self.state()
            .jobs
            .iter()
            .map(widths)
            .fold(0, usize::saturating_add)
    }
}

/// Lets one worker a core hold a large file in memory, however many are waiting for a disk. A turn comes with
/// buffers that have grown for such files, since fresh pages cost as much as lexing does.
pub struct Turns(Sender<Room>, Receiver<Room>);

#[derive(Default)]
pub struct Room {
    pub text: Vec<u8>,
    pub buffers: Buffers,
}

pub struct Turn<'a> {
    pub room: Room,
    give_back: &'a Sender<Room>,
}

impl Turns {
    pub fn new() -> Self {
        let (give_back, take) = crossbeam_channel::bounded(cores());
        while give_back.try_send(Room::default()).is_ok() {}
        Self(give_back, take)
    }

    pub fn wait(&self) -> Turn<'_> {
        Turn {
            room: self.1.recv().expect("the sender is in `self`"),
            give_back: &self.0,
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = self.give_back.send(std::mem::take(&mut self.room));
    }
}

fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}

/// Stops the workers when the caller's `report` panics, so that they can be joined.
struct StopOnPanic<'a>(&'a AtomicBool);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(thread::panicking(), Ordering::Relaxed);
    }
}

/// Runs `work` on each thread, passes findings to `report`, and adds up the workers' summaries.
pub fn run(
    queue: &Queue<'_>,
    threads: Option<NonZeroUsize>,
    work: impl Fn(&Sender<Message>) -> Summary + Sync,
    summary: &mut Summary,
    mut report: impl FnMut(Finding) -> ControlFlow<()>,
) -> io::Result<()> {
    let openable = sys::open_file_limit().saturating_sub(RESERVED_FILES) / FILES_PER_WORKER;
    let limit = queue.breadth().min(openable).max(1);
    let mut wanted = threads.map_or_else(cores, usize::from);
    let mut disk = DiskWatch::new();
    thread::scope(|scope| {
        let (sender, receiver) = crossbeam_channel::bounded(CHANNEL_CAPACITY);
        let _stop = StopOnPanic(&queue.abandoned);
        let (mut started, mut handles, mut finished) = (0, Vec::new(), 0);
        loop {
            while started < wanted.min(limit) {
                started += 1;
                let (sender, work) = (sender.clone(), &work);
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                let worker = move || drop(sender.send(Message::Finished(work(&sender).into())));
                match builder.spawn_scoped(scope, worker) {
                    Ok(handle) => handles.push(handle),
                    Err(error) if handles.is_empty() => return Err(error),
                    Err(_) => {}
                }
            }
            let all_ended = handles.iter().all(|handle| handle.is_finished());
            match receiver.recv_timeout(TICK) {
                Ok(Message::Findings(findings)) => {
                    for finding in findings.into_iter().take_while(|_| !queue.is_stopped()) {
                        summary.findings.add(finding.severity);
                        if report(finding).is_break() {
                            queue.abandoned.store(true, Ordering::Relaxed);
                        }
                    }
                }
                Ok(Message::Finished(part)) => {
                    summary.absorb(*part);
                    finished += 1;
                }
                Err(RecvTimeoutError::Timeout) if !all_ended => {}
                Err(_) => return Err(io::Error::other("a worker ended without a result")),
            }
            if finished == handles.len() {
                return Ok(());
            }
            let may_grow = threads.is_none() && finished == 0 && wanted < WAITING_THREADS;
            if may_grow && disk.keeps_waiting(&queue.remote) {
                wanted = WAITING_THREADS;
            }
        }
    })
}

/// Notices that reads go to a disk, where more threads than cores hide the waiting.
struct DiskWatch {
    checked: Instant,
    blocks: u64,
    busy_ticks: u32,
}

impl DiskWatch {
    fn new() -> Self {
        Self {
            checked: Instant::now(),
            blocks: sys::blocks_read(),
            busy_ticks: 0,
        }
    }

    fn keeps_waiting(&mut self, remote: &AtomicBool) -> bool {
        if self.checked.elapsed() >= TICK {
            let blocks = sys::blocks_read();
            let busy = blocks > self.blocks || remote.load(Ordering::Relaxed);
            self.busy_ticks = if busy { self.busy_ticks + 1 } else { 0 };
            (self.checked, self.blocks) = (Instant::now(), blocks);
        }
        // Loading the program's own pages takes a tick or two.
        self.busy_ticks >= 5
    }
}
