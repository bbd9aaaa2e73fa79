//! A bit for each byte of a source, for each kind of byte that the lexer skips over or stops at.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::{Blocks, Syntax};

/// How many bytes one look at a mask covers.
pub const WINDOW: usize = 56;

const BLOCK: usize = 64;

/// What can end a run of plain text in a string with the usual quotes.
const TEXT_STOPS: &[u8] = b"\"'`\\\n\r${#";

#[derive(Default)]
pub struct Masks {
    pub names: Mask,
    /// White space that means nothing but that the next token may start a line.
    pub blanks: Mask,
    /// Those blanks that end a line.
    pub line_ends: Mask,
    pub text_stops: Mask,
}

#[derive(Default)]
pub struct Mask(Vec<[u8; 8]>);

impl Mask {
    /// The bits from this offset on, of which at least [`WINDOW`] count.
    #[inline(always)]
    pub fn from(&self, offset: usize) -> u64 {
        let bytes = self.0.as_flattened().get(offset / 8..offset / 8 + 8);
        let bytes = bytes.and_then(<[u8]>::first_chunk).copied();
        u64::from_le_bytes(bytes.unwrap_or_default()) >> (offset % 8)
    }

    /// How many bits are set from `offset` on.
    #[inline]
    pub fn run(&self, offset: usize) -> usize {
        let mut end = offset;
        while self.from(end).trailing_ones() as usize >= WINDOW {
            end += WINDOW;
        }
        end + self.from(end).trailing_ones() as usize - offset
    }

    /// The first set bit from `offset` on, or something at or past `limit`.
    #[inline(always)]
    pub fn next(&self, mut offset: usize, limit: usize) -> usize {
        while offset < limit && self.from(offset) == 0 {
            offset += WINDOW;
        }
        offset + self.from(offset).trailing_zeros() as usize
    }
}

impl Masks {
    pub fn fill(&mut self, source: &[u8], syntax: &Syntax) {
        dispatch!(Level::new(), simd => self.fill_with(simd, source, syntax));
    }

    #[inline(always)]
    fn fill_with<S: Simd>(&mut self, simd: S, source: &[u8], syntax: &Syntax) {
        let (whole, rest) = source.as_chunks::<BLOCK>();
        let mut last = [[b' '; BLOCK]; 2];
        last[0][..rest.len()].copy_from_slice(rest);
        let all = [
            &mut self.names,
            &mut self.blanks,
            &mut self.line_ends,
            &mut self.text_stops,
        ];
        let mut all = all.map(|mask| {
            mask.0.resize(whole.len() + last.len(), [0; _]);
            &mut mask.0[..]
        });
        let lines_matter = syntax.blocks != Blocks::Braces;
        for (block, bytes) in whole.iter().chain(&last).enumerate() {
            let bytes = u8x64::from_slice(simd, bytes);
            let names = (((bytes | 0x20) - b'a').simd_lt(26)
                | (bytes - b'0').simd_lt(10)
                | bytes.simd_ge(128))
            .to_bitmask()
                | any_of(bytes, b"_")
                | any_of(bytes, syntax.name_symbols.as_bytes());
            let (blanks, line_ends) = (bytes.simd_le(b' ').to_bitmask(), any_of(bytes, b"\n\r"));
            let (blanks, line_ends) = if lines_matter {
                (blanks & !line_ends, 0)
            } else {
                (blanks, line_ends)
            };
            let bits = [names, blanks, line_ends, any_of(bytes, TEXT_STOPS)];
            for (mask, bits) in all.iter_mut().zip(bits) {
                mask[block] = bits.to_le_bytes();
            }
        }
    }
}

#[inline(always)]
fn any_of<S: Simd>(bytes: u8x64<S>, set: &[u8]) -> u64 {
    let mut bits = 0;
    for &byte in set {
        bits |= bytes.simd_eq(byte).to_bitmask();
    }
    bits
}
