//! How often each value of a column occurs, without an allocation for each.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Default)]
pub struct Tally {
    /// The distinct values, end to end.
    text: String,
    /// Where each ends, and its count.
    entries: Vec<(usize, u64)>,
    by_hash: HashMap<u64, usize>,
}

impl Tally {
    /// Whether the value is new. One that shares another's hash is new each time, and so stays rare.
    pub fn add(&mut self, value: &str) -> bool {
        let next = self.entries.len();
        let index = *self
            .by_hash
            .entry(xxh3_64(value.as_bytes()))
            .or_insert(next);
        if index < next && self.get(index).0 == value {
            self.entries[index].1 += 1;
            return false;
        }
        self.text.push_str(value);
        self.entries.push((self.text.len(), 1));
        true
    }

    /// Each value and its count, in the order in which they first came.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        (0..self.entries.len()).map(|index| self.get(index))
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    fn get(&self, index: usize) -> (&str, u64) {
        let start = index.checked_sub(1).map_or(0, |last| self.entries[last].0);
        let (end, count) = self.entries[index];
        (&self.text[start..end], count)
    }
}
