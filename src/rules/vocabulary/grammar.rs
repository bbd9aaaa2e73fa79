//! Judges a name by its head noun and the words around it.

use super::{Entry, Lists, Meaning, Owner, Tier, Vocabulary};
use crate::rules::DataKind;
use crate::rules::words::Words;

impl Vocabulary {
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

    fn lists_of(&self, joined: &[u8]) -> Lists {
        self.0
            .exact(joined)
            .map_or(Lists::empty(), |entry| entry.lists)
    }
}
