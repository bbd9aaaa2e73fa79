//! Finds the few places where a keyword could begin.
//!
//! Vector compares give the word starts, 64 bytes at a time, and vector look-ups drop those whose
//! first letters fit no keyword. A hash of four bytes rejects most of what a large vocabulary lets
//! through, and a hash of up to eight most of the rest.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

const BLOCK: usize = 64;
/// Bytes handled between two rounds of callbacks.
const CHUNK: usize = 16 * BLOCK;
/// Bytes that are read from each word start.
const LOOKAHEAD: usize = 8;
/// Word starts that are written at once, whether or not the block has as many.
const BURST: usize = 8;

type Starts = [u16; CHUNK + BURST];
/// For each of a word's first four bytes, by its low four bits: the groups that allow it, a bit each.
/// Each table of 16 is repeated to fill a vector.
type Groups = [[u8; BLOCK]; 4];

/// A superset test for "a keyword begins at this word start".
#[derive(Debug, Clone)]
pub struct Filter {
    level: Level,
    groups: Groups,
    /// The first four bytes of each keyword.
    heads: HashBits,
    /// By head, how many bytes every keyword with that head has, up to [`LOOKAHEAD`].
    shortest: Box<[u8; 1 << 14]>,
    /// That many bytes of each keyword.
    prefixes: HashBits,
}

impl Filter {
    /// A space in a phrase stands for nothing, or for one `_`, space or common punctuation mark.
    pub fn new(phrases: &[impl AsRef<[u8]>], level: Level) -> Self {
        let mut spellings = Vec::new();
        for phrase in phrases {
            Spelling::default().complete(phrase.as_ref(), &mut spellings);
        }
        let keywords = &spellings[..];
        let mut filter = Self {
            level,
            groups: groups(keywords),
            heads: HashBits::new(),
            shortest: Box::new([LOOKAHEAD as u8; _]),
            prefixes: HashBits::new(),
        };
        for keyword in keywords.iter().map(Spelling::bytes) {
            for head in heads_of(keyword) {
                filter.heads.insert(head);
                let shortest = &mut filter.shortest[usize::from(head >> 2)];
                *shortest = keyword.len().min(usize::from(*shortest)) as u8;
            }
        }
        for keyword in keywords.iter().map(Spelling::bytes) {
            for head in heads_of(keyword) {
                let prefix = filter.hash_prefix(padded(keyword), head);
                filter.prefixes.insert(prefix);
            }
        }
        filter
    }

    /// Calls back, in order, with each word start that passes.
    #[inline]
    pub fn candidates(
        &self,
        haystack: &[u8],
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut starts: Starts = [0; _];
        let mut tail = [0; 2 * BLOCK + LOOKAHEAD];
        let mut offset = 0;
        while offset < haystack.len() {
            let rest = &haystack[offset..];
            let blocks = rest.len().saturating_sub(LOOKAHEAD).min(CHUNK) / BLOCK;
            let chunk = if blocks > 0 {
                &rest[..blocks * BLOCK + LOOKAHEAD]
            } else {
                tail[..rest.len()].copy_from_slice(rest);
                &tail[..rest.len().next_multiple_of(BLOCK) + LOOKAHEAD]
            };
            let before = haystack[..offset].last().copied().unwrap_or(0);
            let count = self.sift(chunk, before, &mut starts);
            for &start in &starts[..count] {
                visit(offset + usize::from(start))?;
            }
            offset += chunk.len() - LOOKAHEAD;
        }
        ControlFlow::Continue(())
    }

    /// Writes the passing word starts of whole blocks, which [`LOOKAHEAD`] bytes follow.
    fn sift(&self, chunk: &[u8], before: u8, starts: &mut Starts) -> usize {
        dispatch!(self.level, simd => self.sift_with(simd, chunk, before, starts))
    }

    #[inline(always)]
    fn sift_with<S: Simd>(&self, simd: S, chunk: &[u8], before: u8, starts: &mut Starts) -> usize {
        let mut masks = [0; CHUNK / BLOCK];
        let masks = &mut masks[..(chunk.len() - LOOKAHEAD) / BLOCK];
        word_starts(simd, &self.groups, (before, chunk), masks);
        let count = positions(masks, starts);
        let word_at = |start: u16| padded(&chunk[usize::from(start)..][..LOOKAHEAD]);
        let mut kept = 0;
        for first in (0..count).step_by(64) {
            // Verdicts gather in a register: a store whose address waits for one would hold up the
            // loads for the next.
            let batch = starts[first..count.min(first + 64)].iter().rev();
            let mut passed = batch.fold(0_u64, |passed, &start| {
                2 * passed + u64::from(self.heads.contains(hash_head(word_at(start))))
            });
            while passed != 0 {
                let start = starts[first + passed.trailing_zeros() as usize];
                passed &= passed - 1;
                let word = word_at(start);
                starts[kept] = start;
                kept += usize::from(
                    self.prefixes
                        .contains(self.hash_prefix(word, hash_head(word))),
                );
            }
        }
        kept
    }

    #[inline(always)]
    fn hash_prefix(&self, word: u64, head: u16) -> u16 {
        let unused = 64 - 8 * u32::from(self.shortest[usize::from(head >> 2)]);
        let prefix = fold(word) & (u64::MAX >> unused);
        (prefix.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as u16
    }
}

/// The first bytes of one way to write a phrase.
#[derive(Clone, Copy, Default)]
struct Spelling {
    bytes: [u8; LOOKAHEAD],
    length: usize,
}

impl Spelling {
    /// Adds each spelling that begins so and goes on with `rest`.
    fn complete(mut self, mut rest: &[u8], spellings: &mut Vec<Self>) {
        while let Some(&byte) = rest.split_off_first().filter(|_| self.length < LOOKAHEAD) {
            if byte == b' ' {
                self.complete(rest, spellings);
            }
            self.bytes[self.length] = byte;
            self.length += 1;
        }
        spellings.push(self);
    }

    fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// Marks, a bit a byte, the word starts whose first four bytes fit one group of keywords.
///
/// A word starts after a non-letter, and at a capital that has a small letter on either side.
#[inline(always)]
fn word_starts<S: Simd>(simd: S, groups: &Groups, (before, chunk): (u8, &[u8]), masks: &mut [u64]) {
    let [first, second, third, fourth] = groups;
    let (first, second) = (
        u8x64::from_slice(simd, first),
        u8x64::from_slice(simd, second),
    );
    let (third, fourth) = (
        u8x64::from_slice(simd, third),
        u8x64::from_slice(simd, fourth),
    );
    let mut letter_before = u64::from(before.is_ascii_alphabetic());
    let mut small_before = u64::from(before.is_ascii_lowercase());
    for (block, mask) in masks.iter_mut().enumerate() {
        let base = block * BLOCK;
        let text = &chunk[base..base + BLOCK + LOOKAHEAD];
        let bytes = u8x64::from_slice(simd, &text[..BLOCK]);
        let next = u8x64::from_slice(simd, &text[1..=BLOCK]);
        let small = (bytes - b'a').simd_lt(26).to_bitmask();
        let capital = (bytes - b'A').simd_lt(26).to_bitmask();
        let letter = small | capital;
        let beside_small = small << 1 | small_before | (next - b'a').simd_lt(26).to_bitmask();
        let begins = letter & !(letter << 1 | letter_before) | capital & beside_small;
        (letter_before, small_before) = (letter >> 63, small >> 63);

        let fitting = first.swizzle_dyn_within_blocks(bytes & 15)
            & second.swizzle_dyn_within_blocks(next & 15)
            & third.swizzle_dyn_within_blocks(u8x64::from_slice(simd, &text[2..][..BLOCK]) & 15)
            & fourth.swizzle_dyn_within_blocks(u8x64::from_slice(simd, &text[3..][..BLOCK]) & 15);
        *mask = begins & !fitting.simd_eq(0).to_bitmask();
    }
}

/// Writes the position of each set bit, and counts them.
#[inline(always)]
fn positions(masks: &[u64], starts: &mut Starts) -> usize {
    let mut count = 0;
    for (base, mut mask) in (0..).step_by(BLOCK).zip(masks.iter().copied()) {
        while mask != 0 {
            let written = BURST.min(mask.count_ones() as usize);
            for slot in &mut starts[count..count + BURST] {
                *slot = base + mask.trailing_zeros() as u16;
                mask &= mask.wrapping_sub(1);
            }
            count += written;
        }
    }
    count
}

/// Sorts the keywords into eight groups, so that those with like beginnings share one.
fn groups(keywords: &[Spelling]) -> Groups {
    const ANY: u8 = 16;
    let nibble = |byte: u8| {
        if byte.is_ascii_alphabetic() {
            byte & 15
        } else {
            ANY
        }
    };
    let head = |keyword: &Spelling| [0, 1, 2, 3].map(|at| nibble(keyword.bytes[at]));
    let mut heads: Vec<_> = keywords.iter().map(head).collect();
    heads.sort_unstable_by_key(|head| (head.contains(&ANY), u32::from_be_bytes(*head)));
    heads.dedup();
    let mut tables = [[0; 17]; 4];
    for (rank, head) in heads.iter().enumerate() {
        for (table, &nibble) in tables.iter_mut().zip(head) {
            table[usize::from(nibble)] |= 1 << (8 * rank / heads.len());
        }
    }
    tables.map(|table| std::array::from_fn(|lane| table[lane % 16] | table[usize::from(ANY)]))
}

/// Keeps the five bits that tell letters apart in either case, and makes `_` of digits, spaces and
/// common punctuation.
#[inline(always)]
fn fold(word: u64) -> u64 {
    let below_letters = !word & 0x4040_4040_4040_4040;
    (word | (below_letters - (below_letters >> 6))) & 0x1f1f_1f1f_1f1f_1f1f
}

#[inline(always)]
fn hash_head(word: u64) -> u16 {
    ((fold(word) as u32).wrapping_mul(0x9e37_79b1) >> 16) as u16
}

/// A keyword of under four bytes has one head for each way that the text may go on.
fn heads_of(keyword: &[u8]) -> impl Iterator<Item = u16> {
    let known = keyword.len().min(4);
    let word = padded(&keyword[..known]);
    (0..1u64 << (5 * (4 - known))).map(move |rest| {
        let spread = rest & 31 | (rest >> 5 & 31) << 8 | (rest >> 10) << 16;
        hash_head(word | (spread | 0x40_4040) << (8 * known))
    })
}

#[inline(always)]
fn padded(bytes: &[u8]) -> u64 {
    let mut word = [0; LOOKAHEAD];
    let length = bytes.len().min(LOOKAHEAD);
    word[..length].copy_from_slice(&bytes[..length]);
    u64::from_le_bytes(word)
}

/// One bit for each 16-bit hash.
#[derive(Debug, Clone)]
struct HashBits(Box<[u64; 1 << 10]>);

impl HashBits {
    fn new() -> Self {
        Self(Box::new([0; _]))
    }

    fn insert(&mut self, hash: u16) {
        self.0[usize::from(hash >> 6)] |= 1 << (hash & 63);
    }

    #[inline(always)]
    fn contains(&self, hash: u16) -> bool {
        self.0[usize::from(hash >> 6)] >> (hash & 63) & 1 != 0
    }
}
