//! The terms of each pass over a file, drawn from the rules.

use std::collections::BTreeMap;

use super::place::Place;
use super::seen::{Seen, Signs};
use crate::lexer::Language;
use crate::rules::sinks::{self, Row, Rows, names_of};
use crate::rules::vocabulary::{self, Tier};
use crate::rules::words::Words;
use crate::rules::{CustomRules, DataKind, SinkKind};

/// A set of languages, or in the pass for methods, of rows. A search seeks the terms of one.
pub type Groups = u64;

pub const EVERY_GROUP: Groups = Groups::MAX;

/// A function's name longer than this is rare enough to count wherever it stands.
const LONGEST_PLAIN_FUNCTION: usize = 8;

/// One term, of which the automaton holds the first word.
pub struct Term {
    /// Its words, with a space between them.
    pub phrase: Box<[u8]>,
    /// The letters and digits after the first word.
    pub rest: Box<[u8]>,
    pub shows: Seen,
    pub place: Place,
    pub groups: Groups,
}

/// Terms by their first words.
#[derive(Default)]
pub struct Terms(pub BTreeMap<Vec<u8>, Vec<Term>>);

impl Terms {
    pub fn of_data(custom: &CustomRules) -> Self {
        let names = &*vocabulary::FILE;
        let common = Seen::of(Signs::DATA);
        let data = common.with(Seen::of(Signs::SURE_DATA));
        let health = data.with(Seen::of(Signs::HEALTH));
        let mut terms = Self::default();
        terms.add(&names.health_words, health);
        terms.add(&names.owners.patient, health);
        terms.add(&names.owners.person, common);
        // The keys that `identify` is given are a person's.
        let identifiers = &names.words["identifiers"];
        terms.add_where(identifiers, data, &Place::Called, EVERY_GROUP);
        for (&kind, tiers) in &names.data {
            let shows = if kind == DataKind::Personal {
                common
            } else {
                data
            };
            terms.add(tiers.get(&Tier::Always).map_or("", |list| list), shows);
        }
        for (name, _) in &custom.names {
            terms.add(&name.replace(' ', "_"), data);
        }
        terms
    }

    pub fn of_patient_talk() -> Self {
        let mut terms = Self::default();
        terms.add(&vocabulary::FILE.patient_talk, Seen::of(Signs::DATA));
        terms
    }

    /// The rarer part of each sink: its client, brand, host, function or path.
    pub fn of_sinks(custom: &CustomRules) -> Self {
        let mut terms = Self::default();
        for (id, row) in sinks::FILE.sink.iter().enumerate() {
            terms.add_sink(row, 1 << id);
        }
        let arguments = sinks::FILE.model_requests.arguments.as_str();
        for (keys, signs) in [
            ("model", Signs::MODEL_ARGUMENT),
            (arguments, Signs::PROMPT_ARGUMENT),
        ] {
            terms.add_where(keys, Seen::of(signs), &Place::Key, EVERY_GROUP);
        }
        for sink in &custom.sinks {
            let longest = names_of(&sink.call).max_by_key(|name| name.len());
            let signs = Signs::OWN_SINK | signs_of(sink.kind);
            terms.add(longest.unwrap_or_default(), Seen::of(signs));
        }
        terms
    }

    /// The methods without which a client's word, such as `span` or `log`, is no sink. A row with verbs has too
    /// many for their absence to tell anything.
    pub fn of_methods() -> Self {
        let mut terms = Self::default();
        let rows = sinks::FILE.sink.iter().enumerate();
        for (id, row) in rows.filter(|(_, row)| !row.clients.is_empty() && row.verbs.is_empty()) {
            let shows = Seen {
                methods: 1 << id,
                ..Seen::default()
            };

            for method in sinks::spelled_out(&row.methods) {
                terms.add_where(method, shows, &Place::Method, 1 << id);
            }
        }
        terms
    }

    fn add(&mut self, list: &str, shows: Seen) {
        self.add_where(list, shows, &Place::Anywhere, EVERY_GROUP);
    }

    fn add_where(&mut self, list: &str, shows: Seen, place: &Place, groups: Groups) {
        for term in list.split_ascii_whitespace() {
            let term = term.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
            let words = Words::of(term.as_bytes());
            if words.len() > 0 {
                let each: Vec<_> = (0..words.len()).map(|at| words.run(at, at + 1)).collect();
                self.0.entry(each[0].to_vec()).or_default().push(Term {
                    phrase: each.join(&b' ').into(),
                    rest: words.run(1, words.len()).into(),
                    shows,
                    place: place.clone(),
                    groups,
                });
            }
        }
    }

    fn add_sink(&mut self, row: &Row, bit: Rows) {
        let applies = Language::all().filter(|&language| row.applies_to(language));
        let languages = applies.fold(0, |bits, language| bits | 1 << language.index());
        let client = Seen {
            clients: bit,
            ..Seen::default()
        };
        let whole = whole_sink(row, bit);
        if row.verbs.is_empty() {
            self.add_where(&row.clients, client, &Place::EndOfName, languages);
        } else {
            self.add_where(&row.clients, whole, &Place::EndOfName, languages);
            // With a verb, a client's word makes a wrapper of any name that holds it.
            let wrapper = whole.with(Seen::of(Signs::WRAPPER));
            for words in [&row.clients, &row.brands] {
                self.add_where(words, wrapper, &Place::InCall, languages);
            }
        }
        self.add(&row.brands, whole);
        self.add(&row.hosts, whole);
        for function in row.functions.split_ascii_whitespace() {
            let place = if function.len() <= LONGEST_PLAIN_FUNCTION {
                Place::Called
            } else {
                Place::Anywhere
            };
            self.add_where(function, whole, &place, languages);
        }
        for (paths, needs_stream) in [(&row.calls, false), (&row.stream_calls, true)] {
            for path in paths.split_ascii_whitespace() {
                let mut names = names_of(path);
                let first = names.next().unwrap_or_default();
                let joined = |name: &str| Words::of(name.as_bytes()).joined().into();
                let place = Place::StartOfPath {
                    members: names.map(joined).collect(),
                    needs_stream,
                };
                self.add_where(first, whole, &place, languages);
            }
        }
    }
}

/// The hosts that hold no word for the automaton to find, such as a port.
pub fn wordless_hosts() -> impl Iterator<Item = (&'static str, Seen)> {
    (sinks::FILE.sink.iter().enumerate()).flat_map(|(id, row)| {
        let hosts = row.hosts.split_ascii_whitespace();
        hosts
            .filter(|host| !host.contains(|c: char| c.is_ascii_alphabetic()))
            .map(move |host| (host, whole_sink(row, 1 << id)))
    })
}

fn whole_sink(row: &Row, bit: Rows) -> Seen {
    Seen {
        signs: signs_of(row.kind),
        clients: bit,
        methods: bit,
    }
}

fn signs_of(kind: SinkKind) -> Signs {
    if kind == SinkKind::Model {
        Signs::MODEL
    } else {
        Signs::empty()
    }
}
