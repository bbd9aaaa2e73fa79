//! What a name says about the value it holds.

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

const SOURCE: &str = include_str!("../../rules/vocabulary.toml");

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

    fn lists_of(&self, joined: &[u8]) -> Lists {
        self.0
            .exact(joined)
            .map_or(Lists::empty(), |entry| entry.lists)
    }

    pub fn meaning(&self, words: &Words, in_health_code: bool) -> Meaning {
        let mut count = words.len();
        if count == 0 {
            return Meaning::default();
        }
        count -= usize::from(count > 1 && words.run(count - 1, count) == b"async");
        let mut meaning = Meaning {
            lists: self.lists(words, count),
            ..Meaning::default()
        };
        let is_one_term = self
            .0
            .exact(words.run(0, count))
            .is_some_and(|entry| entry.alone.is_some());
        if is_one_term {
            meaning.lists -= Lists::SANITIZERS | Lists::FLAG_PREFIXES | Lists::ACTIONS;
        }
        if meaning.is(Lists::SANITIZERS | Lists::FLAG_PREFIXES | Lists::ACTIONS) {
            return meaning;
        }
        // A `userName` is as often a login as a name, so it is no better evidence than a whole user.
        if count > 1 && words.run(count - 2, count) == b"username" {
            return Meaning {
                data: Some((DataKind::Personal, true)),
                owner: Owner::Person,
                ..meaning
            };
        }
        let end = self.subject_end(words, count);
        self.judge(words, end, in_health_code, &mut meaning);
        if meaning.data.is_some() {
            meaning.lists -= Lists::HARMLESS | Lists::IDS | Lists::MEASURES;
        }
        meaning
    }

    fn lists(&self, words: &Words, count: usize) -> Lists {
        let any = |entry: &Entry| Some(entry.lists).filter(|lists| !lists.is_empty());
        let after_get = usize::from(count > 1 && words.run(0, 1) == b"get");
        let whole = self
            .0
            .find(words.run(after_get, count), any)
            .unwrap_or_default();
        let first = self.lists_of(words.run(0, 1)) | self.lists_of(words.run(0, count.min(2)));
        let by_ending = Lists::IDS
            | Lists::HARMLESS
            | Lists::FREE_TEXT
            | Lists::CARRIERS
            | Lists::MEASURES
            | Lists::INSTRUCTIONS
            | Lists::ADDRESSES
            | Lists::ERRORS
            | Lists::STORES;
        let mut lists = whole;
        self.0.ending_at(words, count, |entry| {
            lists |= entry.lists & by_ending;
            None::<()>
        });
        lists -= Lists::FLAG_PREFIXES | Lists::ACTIONS;
        lists |= first
            & (Lists::READERS
                | Lists::CARRIERS
                | Lists::MUTATORS
                | Lists::REVEALERS
                | Lists::LOADERS
                | Lists::TRANSCRIBERS);
        let verb_alone = self.subject_end(words, count) == 1
            || (count == 2 && self.lists_of(words.run(1, 2)).contains(Lists::FINDERS));
        if verb_alone {
            lists |= first & Lists::FINDERS;
        }
        if count == 2 && self.ends_with(words, 2, Lists::NEUTRAL).is_some() {
            lists |= first & Lists::GETTERS;
        }
        if count > 1 {
            lists |= first & (Lists::FLAG_PREFIXES | Lists::ACTIONS);
        }
        // `ssnHash` is safe; a `HashMap` is not.
        if !whole.intersects(Lists::NEUTRAL | Lists::CARRIERS)
            && !first.contains(Lists::REVEALERS)
            && self
                .0
                .within(words)
                .any(|entry| entry.lists.contains(Lists::SANITIZERS))
        {
            lists |= Lists::SANITIZERS;
        }
        lists
    }

    /// Where the noun phrase ends: at the first preposition that is not inside a term.
    fn subject_end(&self, words: &Words, count: usize) -> usize {
        let is_inside_term = |at: usize| {
            let mut ends = at + 2..=count;
            ends.any(|end| {
                self.0
                    .ending_at(words, end, |entry| entry.alone)
                    .is_some_and(|(start, _)| start < at)
            })
        };
        // `getPatientById` gives a patient, but `patientInViewId` is an id.
        let neutral = self
            .ends_with(words, count, Lists::NEUTRAL)
            .filter(|&start| start > 0);
        let is_key = self
            .ends_with(
                words,
                neutral.unwrap_or(count),
                Lists::IDS | Lists::HARMLESS | Lists::MEASURES,
            )
            .is_some();
        (1..count.saturating_sub(1))
            .filter(|&at| !is_key || matches!(words.run(at, at + 1), b"by" | b"for" | b"from"))
            .find(|&at| {
                self.lists_of(words.run(at, at + 1))
                    .contains(Lists::PREPOSITIONS)
                    && !is_inside_term(at)
            })
            .unwrap_or(count)
    }

    fn owner_ending_at(
        &self,
        words: &Words,
        end: usize,
        in_health_code: bool,
    ) -> Option<(usize, Owner)> {
        let owner = |entry: &Entry| entry.owner.filter(|&(_, needs)| in_health_code || !needs);
        self.0
            .ending_at(words, end, owner)
            .map(|(start, (owner, _))| (start, owner))
    }

    /// The owner named just before word `start`, and whether nothing but qualifiers and verbs stands there.
    fn owner_before(&self, words: &Words, mut start: usize, in_health_code: bool) -> (Owner, bool) {
        while start > 0 {
            if let Some((_, owner)) = self.owner_ending_at(words, start, in_health_code) {
                return (owner, false);
            }
            let skipped = if start == 1 {
                Lists::QUALIFIERS | Lists::READERS
            } else {
                Lists::QUALIFIERS
            };
            let word = words.run(start - 1, start);
            let is_participle = word.len() > 4 && word.ends_with(b"ed");
            if !self.lists_of(word).intersects(skipped) && !is_participle {
                let clinical = |entry: &Entry| {
                    (entry.alone == Some((DataKind::Clinical, Tier::Always))).then_some(())
                };
                let is_clinical = self.0.ending_at(words, start, clinical).is_some();
                return (
                    if is_clinical {
                        Owner::Clinical
                    } else {
                        Owner::Unknown
                    },
                    false,
                );
            }
            start -= 1;
        }
        (Owner::Unknown, true)
    }

    /// Finds the head noun, looking through words such as `data`, and weighs it with the words before it.
    fn judge(&self, words: &Words, mut end: usize, in_health_code: bool, meaning: &mut Meaning) {
        loop {
            let term =
                |entry: &Entry| (entry.alone.is_some() || entry.owned.is_some()).then_some(*entry);
            let term = self.0.ending_at(words, end, term);
            let owner = self.owner_ending_at(words, end, in_health_code);
            if let Some((start, entry)) = term {
                self.judge_term(words, start, entry, in_health_code, meaning);
            }
            if meaning.data.is_some_and(|(_, vague)| !vague) {
                return;
            }
            if let Some((start, owner)) = owner.filter(|&(_, owner)| owner > Owner::Thing) {
                let (before, is_plain) = self.owner_before(words, start, in_health_code);
                if before == Owner::Description {
                    return;
                }
                let owner = if before == Owner::Patient {
                    before
                } else {
                    owner
                };
                meaning.data = match owner {
                    Owner::Patient => Some((DataKind::PatientRecord, false)),
                    // `eventUserData` was picked from a user, and may hold anything or nothing.
                    _ => is_plain.then_some((DataKind::Personal, true)),
                };
                (meaning.owner, meaning.is_plain_term) = (owner, is_plain);
                return;
            }
            let neutral = self
                .ends_with(words, end, Lists::NEUTRAL)
                .filter(|&start| start > 0);
            if let Some(start) = self.ends_with(
                words,
                end,
                Lists::IDS | Lists::CLINICAL_PARTS | Lists::STORES,
            ) {
                let lists = self.lists_of(words.run(start, end));
                let is_id = self.ends_with(words, end, Lists::IDS).is_some();
                match self.owner_before(words, start, in_health_code).0 {
                    Owner::Patient if is_id => {
                        return meaning.data = Some((DataKind::PatientId, false));
                    }
                    Owner::Patient if lists.contains(Lists::STORES) => {
                        return meaning.owner = Owner::PatientStore;
                    }
                    Owner::Clinical if lists.contains(Lists::CLINICAL_PARTS) => {
                        return meaning.data = Some((DataKind::Clinical, false));
                    }
                    _ => {}
                }
            }
            match neutral {
                Some(start) => end = start,
                None if meaning.data.is_some() => return,
                None => return meaning.owner = owner.map_or(Owner::Unknown, |(_, owner)| owner),
            }
        }
    }

    fn judge_term(
        &self,
        words: &Words,
        start: usize,
        entry: Entry,
        in_health_code: bool,
        meaning: &mut Meaning,
    ) {
        let (owner, is_plain) = self.owner_before(words, start, in_health_code);
        let alone = entry
            .alone
            .filter(|&(_, tier)| in_health_code || tier == Tier::Always);
        // `retryNote` is no clinical note, where `savedNote` and `patientNote` are.
        let is_compound = !is_plain && owner == Owner::Unknown;
        let alone = alone.map(|(kind, tier)| {
            (
                kind,
                if tier == Tier::InHealthCode && is_compound && kind == DataKind::Clinical {
                    Tier::InPrompts
                } else {
                    tier
                },
            )
        });
        let certain = alone
            .filter(|&(_, tier)| tier != Tier::InPrompts)
            .map(|(kind, _)| kind);
        let data = match (
            certain
                .or(entry.owned)
                .and_then(|kind| owner.field(kind, certain.is_some())),
            alone,
        ) {
            (Some(kind), _) => Some((kind, false)),
            (None, Some((kind, Tier::InPrompts)))
                if !matches!(owner, Owner::Thing | Owner::Description) =>
            {
                Some((kind, true))
            }
            _ => None,
        };
        if is_plain {
            meaning.owned = meaning.owned.or(entry.owned);
        }
        if let Some((kind, vague)) = data {
            meaning.data = data;
            meaning.is_plain_term = is_plain || owner != Owner::Unknown;
            meaning.owner = match kind {
                DataKind::PatientRecord if words.run(start, start + 1) == b"patient" => {
                    Owner::Patient
                }
                DataKind::PatientRecord => Owner::Record,
                DataKind::Clinical if !vague => Owner::Clinical,
                _ => Owner::Unknown,
            };
        }
    }
}

impl Owner {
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
