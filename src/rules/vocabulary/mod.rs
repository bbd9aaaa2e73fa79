//! What a name says about the value it holds.

mod grammar;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::words::{Table, Words};
use super::{CustomRules, DataKind};

#[derive(Deserialize)]
pub(super) struct VocabularyFile {
    pub health_words: String,
    pub patient_talk: String,
    pub owners: OwnerLists,
    pub data: BTreeMap<DataKind, BTreeMap<Tier, String>>,
    pub words: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub(super) struct OwnerLists {
    pub patient: String,
    patient_in_health_code: String,
    pub person: String,
    thing: String,
    description: String,
}

const SOURCE: &str = include_str!("../../../rules/vocabulary.toml");

pub(super) static FILE: LazyLock<VocabularyFile> =
    LazyLock::new(|| toml::from_str(SOURCE).expect("the tests parse the built-in vocabulary"));

/// Where a term is sensitive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Always,
    InHealthCode,
    InPrompts,
    Owned,
}

/// What an object is, which decides what its fields are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    #[default]
    Unknown,
    /// Something whose members only name fields: errors, labels, an enumeration.
    Description,
    Thing,
    /// Where patients are kept: a repository or a service.
    PatientStore,
    Person,
    /// An encounter, an appointment or the like.
    Record,
    /// A diagnosis, a note or the like.
    Clinical,
    Patient,
}

bitflags::bitflags! {
    /// The lists under `[words]`, by their names.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Lists: u64 {
        const IDS = 1;
        const NEUTRAL = 1 << 1;
        const PARTS = 1 << 2;
        const PICKERS = 1 << 3;
        const MAPPERS = 1 << 4;
        const CLINICAL_PARTS = 1 << 5;
        const QUALIFIERS = 1 << 6;
        const FLAG_PREFIXES = 1 << 7;
        const HARMLESS = 1 << 8;
        const SANITIZERS = 1 << 9;
        const MEASURES = 1 << 10;
        const READERS = 1 << 11;
        const CARRIERS = 1 << 12;
        const MUTATORS = 1 << 13;
        const GETTERS = 1 << 14;
        const FREE_TEXT = 1 << 15;
        const ACTIONS = 1 << 16;
        const EVENTS = 1 << 17;
        const STORES = 1 << 18;
        const PREPOSITIONS = 1 << 19;
        const INSTRUCTIONS = 1 << 20;
        const SERIALIZERS = 1 << 21;
        const FINDERS = 1 << 22;
        const VISITORS = 1 << 23;
        const CONTINUATIONS = 1 << 24;
        const PLACEHOLDERS = 1 << 25;
        const ADDRESSES = 1 << 26;
        const IDENTIFIERS = 1 << 27;
        const FETCHERS = 1 << 28;
        const REVEALERS = 1 << 29;
        const LOADERS = 1 << 30;
        const TRANSCRIBERS = 1 << 31;
        const ERRORS = 1 << 32;
        const ENVELOPES = 1 << 33;
    }
}

#[derive(Default, Clone, Copy)]
struct Entry {
    lists: Lists,
    /// The owner that this term names, and whether it does so only in health code.
    owner: Option<(Owner, bool)>,
    /// What it is when it stands alone.
    alone: Option<(DataKind, Tier)>,
    /// What it is as a field of a patient or person.
    owned: Option<DataKind>,
}

/// All that one name says.
#[derive(Debug, Clone, Copy, Default)]
pub struct Meaning {
    /// What it holds when it stands alone, and whether that is too vague for anything but a prompt.
    pub data: Option<(DataKind, bool)>,
    /// What it holds as a field of a patient or person.
    pub owned: Option<DataKind>,
    /// What the thing it names is to its own fields.
    pub owner: Owner,
    /// The lists that apply to it, each by the part of a name that the list is about.
    pub lists: Lists,
    /// Whether it is a term with nothing before it but qualifiers or an owner.
    pub is_plain_term: bool,
}

impl Meaning {
    pub fn is(&self, lists: Lists) -> bool {
        self.lists.intersects(lists)
    }

    /// A vague clinical word is too little for a finding, but enough to mask its value.
    pub fn is_worth_masking(&self) -> bool {
        matches!(self.data, Some((_, false) | (DataKind::Clinical, _)))
    }
}

/// The built-in terms with a project's own.
pub struct Vocabulary(Table<Entry>);

impl Vocabulary {
    pub fn new(custom: &CustomRules) -> Self {
        let mut table = Table::<Entry>::default();
        let mut mark = |terms: &str, mark: &dyn Fn(&mut Entry)| {
            terms
                .split_ascii_whitespace()
                .for_each(|term| mark(table.entry(term)));
        };
        let owners = &FILE.owners;
        mark(&owners.thing, &|entry| {
            entry.owner = Some((Owner::Thing, false))
        });
        mark(&owners.description, &|entry| {
            entry.owner = Some((Owner::Description, false))
        });
        mark(&owners.person, &|entry| {
            entry.owner = Some((Owner::Person, false))
        });
        mark(&owners.patient, &|entry| {
            entry.owner = Some((Owner::Patient, false))
        });
        mark(&owners.patient_in_health_code, &|entry| {
            entry.owner = Some((Owner::Patient, true))
        });
        for (&kind, tiers) in &FILE.data {
            for (&tier, terms) in tiers {
                mark(terms, &|entry| match tier {
                    Tier::Owned => entry.owned = Some(kind),
                    _ => entry.alone = Some((kind, tier)),
                });
            }
        }
        for (name, terms) in &FILE.words {
            let list =
                Lists::from_name(&name.to_ascii_uppercase()).expect("the tests parse every list");
            mark(terms, &|entry| entry.lists |= list);
        }
        for (name, kind) in &custom.names {
            *table.entry(name) = Entry {
                alone: Some((*kind, Tier::Always)),
                ..Entry::default()
            };
        }
        for name in &custom.sanitizers {
            let function = name.rsplit(['.', ':']).next().unwrap_or(name);
            table.entry(function).lists |= Lists::SANITIZERS;
        }
        Self(table)
    }

    /// Whether any run of these words is on the list.
    pub fn mentions(&self, words: &Words, list: Lists) -> bool {
        (1..=words.len()).any(|end| self.ends_with(words, end, list).is_some())
    }

    pub fn is_term(&self, words: &Words) -> bool {
        self.0.find(words.joined(), |entry| entry.alone).is_some()
    }

    /// The words that are part of some term. The others, which could be anything, are left out.
    pub fn known_words(&self, words: &Words) -> String {
        let (mut known, mut end) = (Vec::new(), words.len());
        while end > 0 {
            let start = self
                .0
                .ending_at(words, end, |_| Some(()))
                .map(|(start, ())| start);
            let letters = |at: usize| {
                String::from_utf8_lossy(words.run(at, at + 1))
                    .trim_end_matches(|c: char| c.is_ascii_digit())
                    .to_owned()
            };
            known.extend((start.unwrap_or(end)..end).rev().map(letters));
            end = start.unwrap_or(end - 1);
        }
        known.reverse();
        known.join("_")
    }

    /// Where the term of this list that ends at word `end` starts.
    fn ends_with(&self, words: &Words, end: usize, list: Lists) -> Option<usize> {
        let on_list = |entry: &Entry| entry.lists.intersects(list).then_some(());
        self.0
            .ending_at(words, end, on_list)
            .map(|(start, ())| start)
    }
}

impl Owner {
    /// What it is to the result of one of its methods. A type's fields only name things, but its methods give values.
    pub fn of_a_result(self) -> Self {
        if self == Self::Description {
            Self::Unknown
        } else {
            self
        }
    }

    /// What a term of this kind is as a field of this owner. `stands_alone` terms need no owner.
    pub fn field(self, kind: DataKind, stands_alone: bool) -> Option<DataKind> {
        match (self, kind) {
            (Self::Patient, DataKind::Personal) => Some(DataKind::PatientIdentity),
            (Self::Patient, _) | (Self::Person, DataKind::Personal) => Some(kind),
            (Self::Clinical | Self::Record, DataKind::Clinical) => Some(kind),
            (Self::Thing, DataKind::Personal) | (Self::Description, _) => None,
            _ => stands_alone.then_some(kind),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn judges_the_examples_beside_the_terms() {
        let vocabulary = Vocabulary::new(&CustomRules::default());
        let file: toml::Table = toml::from_str(SOURCE).unwrap();
        for (list, expected) in [("sensitive", true), ("harmless", false)] {
            for name in file["examples"][list].as_str().unwrap().split_whitespace() {
                let meaning = vocabulary.meaning(&Words::of(name.as_bytes()), true);
                let certain = meaning.data.is_some_and(|(_, vague)| !vague);
                assert_eq!(certain, expected, "{name}: {meaning:?}");
            }
        }
    }
}
