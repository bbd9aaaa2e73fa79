//! One pass over a file's tokens, which chains the mentions of each name and picks out those that may be sinks.

use std::ops::Range;

use super::code::{Code, Span};
use crate::lexer::{At, Kind};
use crate::rules::outlines::{Callees, Outline};

/// Stands for a name, to spare a copy and a comparison. Two names do not share 64 bits by chance.
pub type NameHash = u64;

/// Reuse one to keep its buffers.
#[derive(Default)]
pub struct Index {
    /// The names whose outline is a sink's, in order.
    pub callees: Vec<At>,
    /// The tokens of the kinds that were asked for, in order.
    pub marks: Vec<At>,
    /// By the high bits of a hash, the last name that has them. Token 0 stands for none.
    last: Vec<At>,
    /// For each name, the one before it and the one after it with the same high bits.
    neighbours: Vec<[At; 2]>,
}

impl Index {
    /// `marked` has a bit for each kind of token that goes into `marks`.
    pub fn fill(&mut self, code: Code, callees: Callees, marked: u64) {
        self.callees.clear();
        self.marks.clear();
        self.last.clear();
        self.last
            .resize((code.tokens.len() / 4).next_power_of_two().max(2), 0);
        if self.neighbours.len() < code.tokens.len() {
            self.neighbours.resize(code.tokens.len(), [0; 2]);
        }
        let (last, neighbours) = (&mut self.last[..], &mut self.neighbours[..]);
        for (first, tokens) in (0..).step_by(64).zip(code.tokens.chunks(64)) {
            // Verdicts gather in words, since a branch on each would often be guessed wrong.
            let (mut names, mut marks, mut sinks) = (0_u64, 0_u64, 0_u64);
            for token in tokens.iter().rev() {
                names = 2 * names + u64::from(token.kind == Kind::Name);
                marks = 2 * marks + (marked >> token.kind as u8 & 1);
            }
            for nth in set_bits(names) {
                let (at, name) = (first + nth, tokens[nth as usize].name_range());
                let slot = slot_of(hash_in(code.source, name.clone()), last.len());
                let before = std::mem::replace(&mut last[slot], at);
                (neighbours[at as usize], neighbours[before as usize][1]) = ([before, 0], at);
                sinks |= u64::from(callees.may_hold(Outline::of(code.source, name))) << nth;
            }
            self.callees.extend(set_bits(sinks).map(|nth| first + nth));
            self.marks.extend(set_bits(marks).map(|nth| first + nth));
        }
    }

    /// Every token that is this name, from the last to the first.
    pub fn mentions<'a>(&'a self, code: Code<'a>, name: &'a [u8]) -> impl Iterator<Item = At> + 'a {
        let last = self.last[slot_of(hash_of(name), self.last.len())];
        (self.chain(last, 0)).filter(move |&at| code.text(at) == name)
    }

    /// Every token of a span that is the same name as this one, in order.
    pub fn mentions_near(&self, code: Code, name: At, span: Span) -> impl Iterator<Item = At> {
        let earlier = self.chain(name, 0).take_while(|&at| at >= span.start);
        let chain = self.chain(earlier.last().unwrap_or(name), 1);
        let name = code.text(name);
        (chain.take_while(move |&at| at < span.end)).filter(move |&at| code.text(at) == name)
    }

    fn chain(&self, from: At, direction: usize) -> impl Iterator<Item = At> {
        let next = move |&at: &At| Some(self.neighbours[at as usize][direction]);
        std::iter::successors(Some(from), next).take_while(|&at| at != 0)
    }
}

#[inline]
fn slot_of(hash: NameHash, slots: usize) -> usize {
    (hash >> 32) as usize & (slots - 1)
}

pub fn hash_of(name: &[u8]) -> NameHash {
    hash_in(name, 0..name.len())
}

/// Reads a name in words of eight bytes, so that for most names no step depends on the length.
#[inline(always)]
pub fn hash_in(source: &[u8], name: Range<usize>) -> NameHash {
    let length = name.len();
    let word = |at: usize| {
        let rest = source.get(at..).unwrap_or_default();
        let short = || {
            rest.iter()
                .rfold(0, |word, &byte| word << 8 | u64::from(byte))
        };
        let word = rest
            .first_chunk()
            .map_or_else(short, |&bytes| u64::from_le_bytes(bytes));
        word << (8 * (8 - length.clamp(1, 8)))
    };
    let mix = |one: u64, other: u64| {
        let product =
            u128::from(one ^ 0x243f_6a88_85a3_08d3) * u128::from(other ^ 0x9e37_79b9_7f4a_7c15);
        product as u64 ^ (product >> 64) as u64
    };
    let last = name.start + length.saturating_sub(8);
    let mut hash = mix(word(name.start), word(last) ^ length as u64);
    let mut middle = name.start + 8;
    while middle < last {
        (hash, middle) = (mix(hash, word(middle)), middle + 8);
    }
    hash
}

fn set_bits(mut bits: u64) -> impl Iterator<Item = At> {
    (0..bits.count_ones()).map(move |_| {
        let lowest = bits.trailing_zeros() % 64;
        bits &= bits - 1;
        lowest
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexer::{Language, Lexed};
    use crate::rules::outlines::{Needs, Outlines};

    #[test]
    fn mentions_are_those_of_a_naive_search() {
        let (mut rng, mut index, outlines) = (
            fastrand::Rng::with_seed(2),
            Index::default(),
            Outlines::new(),
        );
        let language = Language::from_name("go").unwrap();
        for _ in 0..30 {
            let mut name = |_| {
                "a".repeat(rng.usize(..20))
                    + ["b", "c", "d."][rng.usize(..3)]
                    + &"a".repeat(rng.usize(..3))
            };
            let source = (0..200).map(&mut name).collect::<Vec<_>>().join(" ");
            let mut lexed = Lexed::default();
            lexed.lex(source.as_bytes(), language);
            let (source, tokens, syntax) =
                (source.as_bytes(), &lexed.tokens[..], language.syntax());
            let code = Code {
                source,
                tokens,
                syntax,
            };
            index.fill(code, outlines.given(Needs::empty()), 0);
            let all = 0..tokens.len() as At;
            for at in all.clone().filter(|&at| code.kind(at) == Kind::Name) {
                let naive =
                    |span: Span| span.filter(move |&other| code.word(other) == code.text(at));
                assert!(
                    index
                        .mentions(code, code.text(at))
                        .eq(naive(all.clone()).rev())
                );
                let span = rng.u32(..=at)..rng.u32(at + 1..=all.end);
                assert!(index.mentions_near(code, at, span.clone()).eq(naive(span)));
            }
        }
    }
}
