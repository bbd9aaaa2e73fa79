//! What the rules say of a name, which is remembered from file to file.

use foldhash::HashMap;

use super::index::{NameHash, hash_of};
use crate::rules::Tables;
use crate::rules::sinks::Role;
use crate::rules::vocabulary::Meaning;
use crate::rules::words::Words;

/// The most names remembered. Past it the memory starts afresh.
const MOST_NAMES: usize = 1 << 16;
/// Longer text is no name, and is not worth remembering.
const LONGEST_NAME: usize = 128;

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
