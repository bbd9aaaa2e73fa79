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
    #[inline]
    pub fn of(name: &[u8]) -> Self {
        // Two reads that overlap cover any length between theirs.
        let head = match (name.first_chunk(), name.last_chunk(), name) {
            _ if name.len() >= 8 => return Self::of_words(name, name.len()),
            (Some(&first), Some(&last), _) => {
                u64::from(u32::from_le_bytes(first))
                    | u64::from(u32::from_le_bytes(last)) << (8 * (name.len() - 4))
            }
            (.., short) => short
                .iter()
                .rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        Self::of_words(&head.to_le_bytes(), name.len())
    }

    /// The same as [`Self::of`], and quicker where the source goes on after the name.
    #[inline(always)]
    pub fn within(source: &[u8], name: Range<usize>) -> Self {
        match source.get(name.start..name.start + name.len().max(8)) {
            Some(bytes) => Self::of_words(bytes, name.len()),
            None => Self::of(source.get(name).unwrap_or_default()),
        }
    }

    /// `bytes` is the name, with anything after it up to eight bytes.
    #[inline(always)]
    fn of_words(bytes: &[u8], length: usize) -> Self {
        let word =
            |at: usize| u64::from_le_bytes(bytes[at..].first_chunk().copied().unwrap_or_default());
        let (unused, last) = (8 * (8 - length.clamp(1, 8)), bytes.len() - 8);
        let (head, tail) = (word(0) & u64::MAX >> unused, word(last) << unused);
        let (mut hash, mut middle) = (mix(head, tail).wrapping_add(length as u64), 8);
        while middle < last {
            (hash, middle) = (mix(hash, word(middle)), middle + 8);
        }
        Self {
            hash,
            head,
            last: (tail >> 56) as u8,
        }
    }
}

#[inline(always)]
fn mix(one: u64, other: u64) -> u64 {
    let product =
        u128::from(one ^ 0x243f_6a88_85a3_08d3) * u128::from(other ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_one_hash_wherever_it_stands_and_shares_it_with_none() {
        let mut seen = ByName::default();
        for (length, changed) in (1..40).flat_map(|length| (0..length).map(move |at| (length, at)))
        {
            for letter in b'b'..=b'z' {
                let mut source = [b"x(", &[b'a'; 40][..length], b") + 12345678"].concat();
                source[2 + changed] = letter;
                let name = &source[2..2 + length];
                let (alone, within) = (Name::of(name), Name::within(&source, 2..2 + length));
                assert_eq!(
                    (alone.hash, alone.head, alone.last),
                    (within.hash, within.head, name[length - 1])
                );
                assert_eq!(seen.insert(alone.hash, name.to_vec()), None);
            }
        }
    }
}
