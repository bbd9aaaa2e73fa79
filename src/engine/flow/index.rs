//! One pass over a file's tokens, which numbers the names, lists their mentions and picks out possible sinks.

use std::num::NonZeroU64;

use super::code::Span;
use crate::lexer::{At, Kind, Token};
use crate::rules::name::{ByName, Name, NameHash};
use crate::rules::outlines::{Callees, Outline};

/// The number of a name within one file. It is kept in the name's tokens, as their `link`.
pub type NameId = u32;

/// Stands for every token that is no name. It has no mentions.
pub const NO_NAME: NameId = 0;

/// For each kind of token, a bit for each kind that goes into [`Index::marks`] when it comes next.
pub type Marked = [u64; 64];

/// Reuse one to keep its buffers.
#[derive(Default)]
pub struct Index {
    /// The tokens of the kinds that were asked for, in order.
    pub marks: Vec<At>,
    ids: ByName<NameId>,
    names: Vec<Entry>,
    /// Each name token with its number, in order.
    in_order: Vec<(At, NameId)>,
    /// The same tokens, name by name.
    mentions: Vec<At>,
}

#[derive(Default)]
struct Entry {
    /// Where its mentions stand in [`Index::mentions`].
    mentions: Span,
    has_sink_outline: bool,
}

impl Index {
    pub fn fill(&mut self, source: &[u8], tokens: &mut [Token], callees: Callees, marked: &Marked) {
        self.marks.clear();
        self.ids.clear();
        self.ids.shrink_to(tokens.len() / 4 + 512);
        self.in_order.clear();
        self.names.clear();
        self.names.push(Entry::default());
        let mut before = Kind::Semicolon;
        for (first, tokens) in (0..).step_by(64).zip(tokens.chunks_mut(64)) {
            // Verdicts gather in words, since a branch on each would often be guessed wrong.
            let (mut names, mut marks) = (0_u64, 0_u64);
            for (nth, token) in tokens.iter().enumerate() {
                names |= u64::from(token.kind == Kind::Name) << nth;
                marks |= (marked[before as usize] >> token.kind as u8 & 1) << nth;
                before = token.kind;
            }
            while let Some(nth) = take_lowest(&mut marks) {
                self.marks.push(first + nth);
            }
            while let Some(nth) = take_lowest(&mut names) {
                let token = &mut tokens[nth as usize];
                token.link = self.number(Name::within(source, token.name_range()), callees);
                self.names[token.link as usize].mentions.end += 1;
                self.in_order.push((first + nth, token.link));
            }
        }
        self.sort_mentions();
    }

    #[inline(always)]
    fn number(&mut self, name: Name, callees: Callees) -> NameId {
        match self.ids.get(&name.hash) {
            Some(&id) => id,
            None => self.add(name.hash, callees.may_hold(Outline::of(name))),
        }
    }

    #[cold]
    fn add(&mut self, hash: NameHash, has_sink_outline: bool) -> NameId {
        let id = self.names.len() as NameId;
        self.ids.insert(hash, id);
        self.names.push(Entry {
            mentions: 0..0,
            has_sink_outline,
        });
        id
    }

    /// Turns each name's count into a range, and fills it.
    fn sort_mentions(&mut self) {
        let mut start = 0;
        for Entry { mentions, .. } in &mut self.names {
            (*mentions, start) = (start..start, start + mentions.end);
        }
        self.mentions.resize(self.in_order.len(), 0);
        for &(at, id) in &self.in_order {
            let end = &mut self.names[id as usize].mentions.end;
            self.mentions[*end as usize] = at;
            *end += 1;
        }
    }

    /// One more than the highest number.
    pub fn name_count(&self) -> usize {
        self.names.len()
    }

    pub fn id_of(&self, name: &[u8]) -> NameId {
        self.ids
            .get(&Name::of(name).hash)
            .copied()
            .unwrap_or(NO_NAME)
    }

    /// Every token that is this name, in order.
    pub fn mentions(&self, id: NameId) -> &[At] {
        let Span { start, end } = self.names[id as usize].mentions;
        &self.mentions[start as usize..end as usize]
    }

    pub fn mentions_within(&self, id: NameId, span: Span) -> &[At] {
        let all = self.mentions(id);
        let later = &all[all.partition_point(|&at| at < span.start)..];
        &later[..later.partition_point(|&at| at < span.end)]
    }

    pub fn has_sink_outline(&self, id: NameId) -> bool {
        self.names[id as usize].has_sink_outline
    }
}

#[inline(always)]
fn take_lowest(bits: &mut u64) -> Option<At> {
    let lowest = NonZeroU64::new(*bits)?.trailing_zeros();
    *bits &= *bits - 1;
    Some(lowest)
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
        for _ in 0..30 {
            let mut name = |_| {
                "a".repeat(rng.usize(..20))
                    + ["b", "c", "d."][rng.usize(..3)]
                    + &"a".repeat(rng.usize(..12))
            };
            let source = (0..200).map(&mut name).collect::<Vec<_>>().join(" ");
            let mut lexed = Lexed::default();
            lexed.lex(source.as_bytes(), Language::from_name("go").unwrap());
            index.fill(
                source.as_bytes(),
                &mut lexed.tokens,
                outlines.given(Needs::empty()),
                &[0; _],
            );
            let text = |at: At| &source.as_bytes()[lexed.tokens[at as usize].range()];
            let count = lexed.tokens.len() as At;
            for (at, token) in (0..)
                .zip(&lexed.tokens)
                .filter(|(_, it)| it.kind == Kind::Name)
            {
                assert_eq!(index.id_of(text(at)), token.link);
                let span = rng.u32(..=at)..rng.u32(at..=count);
                let naive: Vec<At> = span
                    .clone()
                    .filter(|&other| text(other) == text(at))
                    .collect();
                assert_eq!(index.mentions_within(token.link, span), naive);
            }
        }
    }
}
