//! What the rules say of a name, which is remembered from file to file.

use crate::rules::Tables;
use crate::rules::name::{ByName, Name};
use crate::rules::sinks::Role;
use crate::rules::vocabulary::Meaning;
use crate::rules::words::Words;

/// The most names remembered. Past it the memory starts afresh.
const MOST_NAMES: usize = 1 << 16;

#[derive(Default)]
pub struct Names {
    rules: u64,
    /// Most names play no part, and so their entries are kept small.
    roles: ByName<Option<Box<Role>>>,
    /// Outside health code, and in it.
    meanings: [ByName<Meaning>; 2],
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
    pub fn role(&mut self, name: &[u8], tables: &Tables) -> Option<&Role> {
        let role = remembered(&mut self.roles, name, || {
            let role = tables.sinks.role(&Words::of(name));
            (role != Role::default()).then(|| role.into())
        });
        role.as_deref()
    }

    #[inline]
    pub fn meaning(&mut self, name: &[u8], tables: &Tables, in_health_code: bool) -> Meaning {
        let memory = &mut self.meanings[usize::from(in_health_code)];
        *remembered(memory, name, || {
            tables.vocabulary.meaning(&Words::of(name), in_health_code)
        })
    }
}

#[inline]
fn remembered<'a, T>(memory: &'a mut ByName<T>, name: &[u8], judge: impl FnOnce() -> T) -> &'a T {
    if memory.len() >= MOST_NAMES {
        memory.clear();
    }
    memory.entry(Name::of(name).hash).or_insert_with(judge)
}
