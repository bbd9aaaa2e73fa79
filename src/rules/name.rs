//! A name read in words of eight bytes, so that for most names no step depends on the length.

use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;

/// Stands for a name, to spare a copy and a comparison. Two names do not share 64 bits by chance.
pub type NameHash = u64;

/// A table by names, which hashes nothing twice.
pub type ByName<T> = std::collections::HashMap<NameHash, T, BuildHasherDefault<AsItIs>>;

#[derive(Default)]
pub struct AsItIs(u64);

impl Hasher for AsItIs {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = Name::of(bytes).hash;
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Clone, Copy)]
pub struct Name {
    pub hash: NameHash,
    /// Its first eight bytes, the first lowest, and zeros after a shorter name.
    pub head: u64,
    pub last: u8,
}

impl Name {
    pub fn of(name: &[u8]) -> Self {
        Self::within(name, 0..name.len())
    }

    /// The same as [`Self::of`], and quicker where the source goes on after the name.
    #[inline(always)]
    pub fn within(source: &[u8], name: Range<usize>) -> Self {
        let length = name.len();
        let Some(bytes) = source.get(name.start..name.start + length.max(8)) else {
            return Self::of_short(source.get(name).unwrap_or_default());
        };
        let word =
            |at: usize| u64::from_le_bytes(bytes[at..].first_chunk().copied().unwrap_or_default());
        let (unused, last) = (8 * (8 - length.clamp(1, 8)), bytes.len() - 8);
        let (head, tail) = (word(0) & u64::MAX >> unused, word(last) << unused);
        let (mut hash, mut middle) = (mix(head, tail ^ length as u64), 8);
        while middle < last {
            (hash, middle) = (mix(hash, word(middle)), middle + 8);
        }
        Self {
            hash,
            head,
            last: (tail >> 56) as u8,
        }
    }

    #[cold]
    fn of_short(name: &[u8]) -> Self {
        let mut padded = [0; 8];
        padded[..name.len()].copy_from_slice(name);
        Self::within(&padded, 0..name.len())
    }
}

#[inline(always)]
fn mix(one: u64, other: u64) -> u64 {
    let product =
        u128::from(one ^ 0x243f_6a88_85a3_08d3) * u128::from(other ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}
