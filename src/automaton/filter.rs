//! Finds the few places where a keyword could begin.
//!
//! Vector compares give the word starts, 64 bytes at a time, and a sieve drops those whose first letters fit no
//! keyword. A hash of a longer beginning rejects most of the rest.

use std::cell::Cell;
use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::beginnings::{Beginnings, LOOKAHEAD, NO_LETTER, Quads, Sieve};

const BLOCK: usize = 64;
/// Bytes handled between two rounds of callbacks.
const CHUNK: usize = 32 * BLOCK;
/// Word starts that are handled at once, whether or not the block has as many.
const BURST: usize = 4;

/// What one chunk is turned into.
#[repr(C, align(64))]
struct Scratch {
    /// Each letter's place in the alphabet, in either case. The hash reads on past the chunk's end.
    letters: [u8; CHUNK + BLOCK],
    /// The word starts that are still in question, a bit a byte.
    masks: [u64; CHUNK / BLOCK],
    starts: [u16; CHUNK + BURST],
}

impl Scratch {
    fn new() -> Box<Self> {
        Box::new(Self {
            letters: [0; _],
            masks: [0; _],
            starts: [0; _],
        })
    }
}

thread_local! {
    /// Zeroing a new one would cost a tenth of a small file's search.
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// A superset test for "a keyword begins at this word start".
#[derive(Debug, Clone)]
pub struct Filter {
    level: Level,
    beginnings: Beginnings,
}

impl Filter {
    /// A space in a phrase stands for nothing, or for one byte that is no letter.
    pub fn new(phrases: &[impl AsRef<[u8]>], level: Level) -> Self {
        let beginnings = Beginnings::of(phrases, has_wide_lookups(level));
        Self { level, beginnings }
    }

    /// Calls back, in order, with each word start that passes.
    #[inline]
    pub fn candidates(
        &self,
        haystack: &[u8],
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut scratch = SCRATCH.take().unwrap_or_else(Scratch::new);
        let flow = (0..haystack.len()).step_by(CHUNK).try_for_each(|offset| {
            let text = (
                haystack[..offset].last().copied().unwrap_or(0),
                &haystack[offset..],
            );
            let count = self.sift(text, &mut scratch);
            (scratch.starts[..count].iter())
                .try_for_each(|&start| visit(offset + usize::from(start)))
        });
        SCRATCH.set(Some(scratch));
        flow
    }

    /// Writes the passing word starts of a text's first chunk, given the byte before it, and counts them.
    fn sift(&self, text: (u8, &[u8]), scratch: &mut Scratch) -> usize {
        dispatch!(self.level, simd => self.sift_with(simd, text, scratch))
    }

    #[inline(always)]
    fn sift_with<S: Simd>(&self, simd: S, text: (u8, &[u8]), scratch: &mut Scratch) -> usize {
        let Scratch {
            letters,
            masks,
            starts,
        } = scratch;
        let masks = &mut masks[..text.1.len().min(CHUNK).div_ceil(BLOCK)];
        match &self.beginnings.sieve {
            Sieve::FewPairs(tables) => word_starts(simd, tables, text, letters, masks),
            Sieve::ManyPairs(tables) => word_starts(simd, tables, text, letters, masks),
            Sieve::Quads(quads) => {
                word_starts::<S, 0, 0>(simd, &[], text, letters, masks);
                keep_allowed(quads, letters, masks);
            }
        }
        let count = positions(masks, starts);
        let mut kept = 0;
        for first in (0..count).step_by(64) {
            // Verdicts gather in a register: a store whose address waits for one would hold up the
            // loads for the next.
            let batch = starts[first..count.min(first + 64)].iter().rev();
            let mut passed = batch.fold(0_u64, |passed, &start| {
                let word = letters[usize::from(start) % CHUNK..].first_chunk::<LOOKAHEAD>();
                2 * passed + u64::from(word.is_some_and(|word| self.beginnings.may_hold(word)))
            });
            while passed != 0 {
                starts[kept] = starts[first + passed.trailing_zeros() as usize];
                (kept, passed) = (kept + 1, passed & (passed - 1));
            }
        }
        kept
    }
}

/// Whether one instruction looks bytes up in a table of 128.
#[cfg(target_arch = "x86_64")]
fn has_wide_lookups(level: Level) -> bool {
    level.as_avx512().is_some()
}

#[cfg(not(target_arch = "x86_64"))]
fn has_wide_lookups(_: Level) -> bool {
    false
}

/// Marks the word starts whose first pairs of letters are all allowed by one group, in as many blocks as there
/// are masks. Writes the letters of those blocks and of the next.
///
/// A word starts after a non-letter, and at a capital that has a small letter on either side.
#[inline(always)]
fn word_starts<S: Simd, const LANES: usize, const PAIRS: usize>(
    simd: S,
    tables: &[[u8; LANES]; PAIRS],
    (before, text): (u8, &[u8]),
    letters: &mut [u8; CHUNK + BLOCK],
    masks: &mut [u64],
) {
    let (whole, rest) = text.as_chunks::<BLOCK>();
    let mut last = [[0; BLOCK]; 2];
    if whole.len() <= masks.len() {
        last[0][..rest.len()].copy_from_slice(rest);
    }
    let bytes_of = |block: usize| {
        whole
            .get(block)
            .unwrap_or(&last[block.wrapping_sub(whole.len()) % 2])
    };
    let (first_letters, later_letters) = letters.split_at_mut(BLOCK);
    let mut next = Block::of(simd, bytes_of(0), first_letters);
    let mut letter_before = u64::from(before.is_ascii_alphabetic());
    let mut small_before = u64::from(before.is_ascii_lowercase());
    for (block, (mask, letters)) in
        (1..).zip(masks.iter_mut().zip(later_letters.chunks_exact_mut(BLOCK)))
    {
        let Block {
            letters,
            letter,
            small,
        } = std::mem::replace(&mut next, Block::of(simd, bytes_of(block), letters));
        let beside_small = small << 1 | small_before | small >> 1 | next.small << 63;
        let begins = letter & (!(letter << 1 | letter_before) | !small & beside_small);
        (letter_before, small_before) = (letter >> 63, small >> 63);

        let shifted = [
            letters,
            letters.slide::<1>(next.letters),
            letters.slide::<2>(next.letters),
            letters.slide::<3>(next.letters),
            letters.slide::<4>(next.letters),
        ];
        let mut fitting = u8x64::splat(simd, u8::MAX);
        for (pair, table) in tables.iter().enumerate() {
            fitting &= groups_allowing(table, shifted[pair], shifted[pair + 1]);
        }
        *mask = begins & !fitting.simd_eq(0).to_bitmask();
    }
}

/// The letters of 64 bytes, and a bit for each byte that is a letter, or a small one.
struct Block<S: Simd> {
    letters: u8x64<S>,
    letter: u64,
    small: u64,
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    fn of(simd: S, bytes: &[u8; BLOCK], letters_out: &mut [u8]) -> Self {
        let bytes = u8x64::from_slice(simd, bytes);
        let letters = ((bytes | 0x20) - b'a').min(NO_LETTER);
        letters.store_slice(letters_out);
        Self {
            letters,
            letter: letters.simd_lt(NO_LETTER).to_bitmask(),
            small: (bytes - b'a').simd_lt(NO_LETTER).to_bitmask(),
        }
    }
}

/// Looks 64 pairs up at once, by [`Sieve::hash`].
#[inline(always)]
fn groups_allowing<S: Simd>(table: &[u8], first: u8x64<S>, second: u8x64<S>) -> u8x64<S> {
    let twice = first + first;
    let hash = twice + twice + first + second;
    let low = u8x64::from_slice(first.simd, &table[..BLOCK]);
    match &table[BLOCK..] {
        [] => low.swizzle_dyn_within_blocks(hash & 15),
        high => low.concat_swizzle_dyn(u8x64::from_slice(first.simd, high), hash & 127),
    }
}

/// Unmarks the word starts whose first four letters begin no keyword.
#[inline(always)]
fn keep_allowed(quads: &Quads, letters: &[u8; CHUNK + BLOCK], masks: &mut [u64]) {
    for (mask, letters) in masks
        .iter_mut()
        .zip(letters.windows(2 * BLOCK).step_by(BLOCK))
    {
        let (mut left, mut allowed) = (*mask, 0);
        while left != 0 {
            for _ in 0..BURST {
                // With no bit left this is 64, and at worst keeps the block's first start.
                let at = left.trailing_zeros();
                let quad = letters[at as usize..].first_chunk();
                allowed |= u64::from(quad.is_some_and(|&quad| quads.allow(quad))).wrapping_shl(at);
                left &= left.wrapping_sub(1);
            }
        }
        *mask &= allowed;
    }
}

/// Writes the position of each set bit, and counts them.
#[inline(always)]
fn positions(masks: &[u64], starts: &mut [u16; CHUNK + BURST]) -> usize {
    let mut count = 0;
    for (base, mut mask) in (0..).step_by(BLOCK).zip(masks.iter().copied()) {
        loop {
            let written = BURST.min(mask.count_ones() as usize);
            for slot in &mut starts[count % CHUNK..][..BURST] {
                *slot = base + mask.trailing_zeros() as u16;
                mask &= mask.wrapping_sub(1);
            }
            count += written;
            if mask == 0 {
                break;
            }
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sieve_passes_every_keyword_and_little_else() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut word =
            |lengths| -> String { (0..rng.usize(lengths)).map(|_| rng.lowercase()).collect() };
        for (count, has_wide_lookups) in [(20, false), (200, false), (200, true)] {
            let keywords: Vec<String> = (0..count).map(|_| word(2..12)).collect();
            let (mut text, mut planted) = (String::new(), Vec::new());
            for keyword in keywords.iter().cycle().take(1000) {
                planted.push(text.len());
                text += &format!("{keyword}{} {} ", word(0..3), word(4..9));
            }
            let filter = Filter {
                level: Level::new(),
                beginnings: Beginnings::of(&keywords, has_wide_lookups),
            };
            let mut passed = Vec::new();
            let _ = filter.candidates(text.as_bytes(), |start| {
                passed.push(start);
                ControlFlow::Continue(())
            });
            assert!(planted.iter().all(|start| passed.contains(start)));
            assert!(passed.len() < 1100, "{} of 2000 passed", passed.len());
        }
    }
}
