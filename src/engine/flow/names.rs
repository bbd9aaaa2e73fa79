//! Look-ups by name: where it stands, and what the rules say of it, which is remembered from file to file.

use foldhash::HashMap;

use super::code::Code;
use crate::lexer::{At, Kind, Token};
use crate::rules::Tables;
use crate::rules::sinks::Role;
use crate::rules::vocabulary::Meaning;
use crate::rules::words::Words;

/// The most names remembered. Past it the memory starts afresh.
const MOST_NAMES: usize = 1 << 16;
/// Longer text is no name, and is not worth remembering.
const LONGEST_NAME: usize = 128;

/// Stands for a name, to spare a copy and a comparison. Two names of one file do not share 64 bits by chance.
pub type NameHash = u64;

#[inline]
pub fn hash_of(name: &[u8]) -> NameHash {
    xxhash_rust::xxh3::xxh3_64(name)
}

#[derive(Default)]
pub struct Names {
    rules: u64,
    roles: HashMap<NameHash, Role>,
    /// Outside health code, and in it.
    meanings: [HashMap<NameHash, Meaning>; 2],
}

impl Names {
    pub fn follow(&mut self, tables: &Tables) {
        if self.rules != tables.identity {
            *self = Self {
                rules: tables.identity,
                ..Self::default()
            };
        }
    }

    #[inline]
    pub fn role(&mut self, name: &[u8], tables: &Tables) -> Role {
        remembered(&mut self.roles, name, |words| tables.sinks.role(words))
    }

    pub fn meaning(&mut self, name: &[u8], tables: &Tables, in_health_code: bool) -> Meaning {
        let memory = &mut self.meanings[usize::from(in_health_code)];
        remembered(memory, name, |words| {
            tables.vocabulary.meaning(words, in_health_code)
        })
    }
}

#[inline]
fn remembered<T: Copy>(
    memory: &mut HashMap<NameHash, T>,
    name: &[u8],
    judge: impl FnOnce(&Words) -> T,
) -> T {
    let name = &name[name.len().saturating_sub(LONGEST_NAME)..];
    let hash = hash_of(name);
    if let Some(&known) = memory.get(&hash) {
        return known;
    }
    if memory.len() >= MOST_NAMES {
        memory.clear();
    }
    *memory.entry(hash).or_insert(judge(&Words::of(name)))
}

/// Where each name of one file stands, as a chain from its last mention back to its first.
pub struct Mentions {
    last: HashMap<NameHash, At>,
    earlier: Vec<At>,
}

impl Mentions {
    pub fn of(code: Code) -> Self {
        let mut last =
            HashMap::with_capacity_and_hasher(code.tokens.len() / 16, Default::default());
        let link = |(at, token): (At, &Token)| match token.kind {
            Kind::Name => last
                .insert(hash_of(&code.source[token.range()]), at)
                .unwrap_or(0),
            _ => 0,
        };
        let earlier = (0..).zip(code.tokens).map(link).collect();
        Self { last, earlier }
    }

    pub fn has(&self, name: &[u8]) -> bool {
        self.last.contains_key(&hash_of(name))
    }

    pub fn of_name(&self, name: &[u8]) -> Vec<At> {
        let last = self.last.get(&hash_of(name)).copied();
        let chain = std::iter::successors(last, |&at| Some(self.earlier[at as usize]));
        let mut mentions: Vec<At> = chain.take_while(|&at| at != 0).collect();
        mentions.reverse();
        mentions
    }
}
