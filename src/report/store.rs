//! Holds findings for sorting and paging, in little memory however many there are.

use std::cmp::Reverse;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use tempfile::SpooledTempFile;

use crate::engine::Finding;
use crate::rules::Severity;

/// Past this many bytes, findings move to a nameless temporary file. They are already masked.
const MEMORY_BYTES: usize = 2 << 20;

#[derive(Debug, Clone, Copy)]
pub enum Order {
    /// By file, then line and column.
    Place,
    /// The most severe first, then by place.
    Severity,
}

/// A list of findings.
pub struct FindingStore {
    spool: BufWriter<SpooledTempFile>,
    spooled_bytes: u64,
    /// Whether the spool's position is its end.
    appending: bool,
    slots: Vec<Slot>,
    scratch: Vec<u8>,
}

/// What sorting needs of a finding, and where the rest is.
struct Slot {
    file: Arc<str>,
    line_and_column: (u32, u32),
    severity: Severity,
    offset: u64,
    length: u32,
}

impl Default for FindingStore {
    fn default() -> Self {
        Self {
            spool: BufWriter::new(SpooledTempFile::new(MEMORY_BYTES)),
            spooled_bytes: 0,
            appending: true,
            slots: Vec::new(),
            scratch: Vec::new(),
        }
    }
}

impl FindingStore {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn push(&mut self, finding: &Finding) -> io::Result<()> {
        if !std::mem::replace(&mut self.appending, true) {
            self.spool.seek(SeekFrom::End(0))?;
        }
        self.scratch.clear();
        let record = (finding, &finding.project_path);
        postcard::to_io(&record, &mut self.scratch).map_err(io::Error::other)?;
        self.spool.write_all(&self.scratch)?;

        let same_file = self.slots.last().filter(|last| *last.file == finding.file);
        let narrow = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
        self.slots.push(Slot {
            file: same_file.map_or_else(|| Arc::from(&*finding.file), |last| last.file.clone()),
            line_and_column: (narrow(finding.line), narrow(finding.column)),
            severity: finding.severity,
            offset: self.spooled_bytes,
            length: self.scratch.len() as u32,
        });
        self.spooled_bytes += self.scratch.len() as u64;
        Ok(())
    }

    /// Sorts the findings from index `start` on, and leaves those before it in place.
    pub fn sort_from(&mut self, start: usize, order: Order) {
        let rank = |slot: &Slot| matches!(order, Order::Severity).then_some(Reverse(slot.severity));
        self.slots[start..].sort_by(|a, b| {
            (rank(a), &a.file, a.line_and_column).cmp(&(rank(b), &b.file, b.line_and_column))
        });
    }

    /// Sorts the findings and yields them all.
    pub fn sorted(&mut self, order: Order) -> impl Iterator<Item = io::Result<Finding>> {
        self.sort_from(0, order);
        self.iter_from(0)
    }

    pub fn iter_from(&mut self, start: usize) -> impl Iterator<Item = io::Result<Finding>> {
        (start..self.len()).map(|index| self.load(index))
    }

    fn load(&mut self, index: usize) -> io::Result<Finding> {
        let slot = &self.slots[index];
        self.appending = false;
        self.spool.seek(SeekFrom::Start(slot.offset))?;
        self.scratch.resize(slot.length as usize, 0);
        self.spool.get_mut().read_exact(&mut self.scratch)?;
        let (finding, project_path): (Finding, String) =
            postcard::from_bytes(&self.scratch).map_err(io::Error::other)?;
        Ok(Finding {
            project_path,
            ..finding
        })
    }
}
