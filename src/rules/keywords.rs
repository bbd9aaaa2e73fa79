//! The one automaton, which decides whether a file is worth lexing.
//!
//! It may let too much through, but never too little: whatever flow takes for a sink or for data
//! must show here. Most files name no data, so sinks are sought in a second pass, over the rest.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};

use super::sinks::{CLIENT_SUFFIXES, Rows};
use super::vocabulary::Tier;
use super::words::{Words, begins_word};
use super::{CustomRules, SinkKind, sinks, vocabulary};
use crate::automaton::filter::Filter;
use crate::automaton::{Automaton, AutomatonError};
use crate::lexer::{Language, Traits};

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default)]
    struct Signs: u8 {
        const DATA = 1;
        const HEALTH = 1 << 1;
        const PATIENT_TALK = 1 << 2;
        /// A sink that needs no row: the project's own, or line mode's.
        const OWN_SINK = 1 << 3;
        /// A model's brand, call or host.
        const MODEL = 1 << 4;
        /// The two halves of a request that any client could send to a model.
        const MODEL_ARGUMENT = 1 << 5;
        const PROMPT_ARGUMENT = 1 << 6;
    }
}

/// What the keywords of a file have shown so far.
#[derive(Debug, Clone, Copy, Default)]
pub struct Seen {
    signs: Signs,
    /// The sinks that a client's name has stood for, and those that a method's has.
    clients: Rows,
    methods: Rows,
}

impl Seen {
    /// Whether the file can hold a leak.
    pub fn is_candidate(&self) -> bool {
        self.signs.contains(Signs::DATA)
            && (self.rows() != 0 || self.signs.contains(Signs::OWN_SINK) || self.may_call_a_model())
    }

    pub fn is_health_code(&self) -> bool {
        self.signs.contains(Signs::HEALTH)
    }

    pub fn speaks_of_a_patient(&self) -> bool {
        self.signs.contains(Signs::PATIENT_TALK)
    }

    pub fn may_call_a_model(&self) -> bool {
        self.signs.contains(Signs::MODEL)
            || self
                .signs
                .contains(Signs::MODEL_ARGUMENT | Signs::PROMPT_ARGUMENT)
    }

    /// The built-in sinks that the file can call.
    pub(crate) fn rows(&self) -> Rows {
        self.clients & self.methods
    }

    /// Notes one of line mode's keywords, which are either sinks or data.
    pub fn add_line_keyword(&mut self, is_sink: bool) {
        self.signs |= if is_sink {
            Signs::OWN_SINK
        } else {
            Signs::DATA
        };
    }

    fn add(&mut self, other: Self) {
        self.signs |= other.signs;
        self.clients |= other.clients;
        self.methods |= other.methods;
    }

    fn of(signs: Signs) -> Self {
        Self {
            signs,
            ..Self::default()
        }
    }
}

/// Where a term must stand for it to count.
#[derive(Clone)]
enum Place {
    Anywhere,
    /// As a name's last word, or before one such as `Service`.
    EndOfName,
    /// As a whole name, after a receiver that ends with these letters.
    EndOfPath(Box<[u8]>),
    /// As a whole name before `(`, `!` or `?.(`, in a language that needs brackets for a call.
    Called,
    /// Before `:` or `=` or, as a shorthand key, before `,` or `}`.
    Key,
}

/// One term, of which the automaton holds the first word.
struct Term {
    /// The letters and digits after that.
    rest: Box<[u8]>,
    shows: Seen,
    place: Place,
    /// One bit for each language that it counts in.
    languages: u32,
}

/// The terms that one pass over a file seeks.
struct Pass {
    filter: Filter,
    /// For each keyword, its length and its terms.
    terms: Vec<(usize, Vec<Term>)>,
}

/// Finds terms in any spelling: the automaton matches a term's first word, and the rest is checked in place.
pub struct Keywords {
    automaton: Automaton,
    data: Pass,
    sinks: Pass,
}

const ALL_LANGUAGES: u32 = u32::MAX;

/// A function's name longer than this may be imported under another, and so counts without a call.
const LONGEST_PLAIN_FUNCTION: usize = 8;

#[derive(Default)]
struct Builder {
    terms: BTreeMap<Vec<u8>, Vec<Term>>,
    /// Each whole term, with a space between its words.
    phrases: Vec<Vec<u8>>,
}

impl Builder {
    fn of_data(custom: &CustomRules) -> Self {
        let names = &*vocabulary::FILE;
        let (data, health) = (Seen::of(Signs::DATA), Seen::of(Signs::DATA | Signs::HEALTH));
        let mut builder = Self::default();
        builder.add(&names.health_words, health);
        builder.add(&names.owners.patient, health);
        builder.add(&names.patient_talk, Seen::of(Signs::PATIENT_TALK));
        builder.add(&names.owners.person, data);
        // The keys that `identify` is given are a person's.
        let identifiers = &names.words["identifiers"];
        builder.add_where(identifiers, data, &Place::Called, ALL_LANGUAGES);
        for tiers in names.data.values() {
            builder.add(tiers.get(&Tier::Always).map_or("", |terms| terms), data);
        }
        for (name, _) in &custom.names {
            builder.add(&name.replace(' ', "_"), data);
        }
        builder
    }

    fn of_sinks(custom: &CustomRules) -> Self {
        let mut builder = Self::default();
        for (id, row) in sinks::FILE.sink.iter().enumerate() {
            builder.add_sink(row, 1 << id);
        }
        let arguments = sinks::FILE.model_requests.arguments.as_str();
        for (keys, signs) in [
            ("model", Signs::MODEL_ARGUMENT),
            (arguments, Signs::PROMPT_ARGUMENT),
        ] {
            builder.add_where(keys, Seen::of(signs), &Place::Key, ALL_LANGUAGES);
        }
        for sink in &custom.sinks {
            let longest = names_of(&sink.call).max_by_key(|name| name.len());
            let signs = Signs::OWN_SINK | signs_of(sink.kind);
            builder.add(longest.unwrap_or_default(), Seen::of(signs));
        }
        builder
    }

    fn add(&mut self, terms: &str, shows: Seen) {
        self.add_where(terms, shows, &Place::Anywhere, ALL_LANGUAGES);
    }

    fn add_where(&mut self, terms: &str, shows: Seen, place: &Place, languages: u32) {
        for term in terms.split_ascii_whitespace() {
            let term = term.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
            let words = Words::of(term.as_bytes());
            if words.len() > 0 {
                let each: Vec<_> = (0..words.len()).map(|at| words.run(at, at + 1)).collect();
                self.phrases.push(each.join(&b' '));
                self.terms.entry(each[0].to_vec()).or_default().push(Term {
                    rest: words.run(1, words.len()).into(),
                    shows,
                    place: place.clone(),
                    languages,
                });
            }
        }
    }

    fn add_sink(&mut self, row: &sinks::Row, bit: Rows) {
        let applies = Language::all().filter(|&language| row.applies_to(language));
        let languages = applies.fold(0, |bits, language| bits | 1 << language.index());
        let (mut client, mut method) = (Seen::default(), Seen::default());
        (client.clients, method.methods) = (bit, bit);
        let mut whole = Seen::of(signs_of(row.kind));
        whole.add(client);
        whole.add(method);

        // With a verb, a client's word makes a wrapper of any name that holds it.
        let place = if row.verbs.is_empty() {
            Place::EndOfName
        } else {
            Place::Anywhere
        };
        // Words such as `span` and `scope` are everywhere, so they count only with one of their row's methods.
        if row.kind != SinkKind::Log && !row.clients.is_empty() && !row.methods.contains('@') {
            self.add_where(&row.clients, client, &place, ALL_LANGUAGES);
            self.add_where(&row.methods, method, &Place::Called, languages);
        } else {
            self.add_where(&row.clients, whole, &place, languages);
        }
        self.add(&row.brands, whole);
        self.add(&row.hosts.replace(':', " localhost:"), whole);
        for function in row.functions.split_ascii_whitespace() {
            let is_plain = function.len() <= LONGEST_PLAIN_FUNCTION;
            let place = if is_plain {
                Place::Called
            } else {
                Place::Anywhere
            };
            self.add_where(function, whole, &place, languages);
        }
        for paths in [&row.calls, &row.stream_calls] {
            for mut names in paths.split_ascii_whitespace().map(names_of) {
                let last = names.next().unwrap_or_default();
                let receiver = Words::of(names.next().unwrap_or_default().as_bytes());
                self.add_where(
                    last,
                    whole,
                    &Place::EndOfPath(receiver.joined().into()),
                    languages,
                );
            }
        }
    }

    fn into_pass(mut self, automaton: &Automaton, keywords: &[Vec<u8>]) -> Pass {
        let terms = |word: &Vec<u8>| (word.len(), self.terms.remove(word).unwrap_or_default());
        Pass {
            terms: keywords.iter().map(terms).collect(),
            filter: automaton.filter_for(&self.phrases),
        }
    }
}

fn signs_of(kind: SinkKind) -> Signs {
    if kind == SinkKind::Model {
        Signs::MODEL
    } else {
        Signs::empty()
    }
}

/// The names of a dotted path, last first.
fn names_of(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['.', ':', '>']).filter(|name| !name.is_empty())
}

impl Keywords {
    pub fn new(custom: &CustomRules) -> Result<Self, AutomatonError> {
        let (data, sinks) = (Builder::of_data(custom), Builder::of_sinks(custom));
        let only_sinks = (sinks.terms.keys()).filter(|word| !data.terms.contains_key(*word));
        let keywords: Vec<_> = data.terms.keys().chain(only_sinks).cloned().collect();
        let automaton = Automaton::new(&keywords)?;
        Ok(Self {
            data: data.into_pass(&automaton, &keywords),
            sinks: sinks.into_pass(&automaton, &keywords),
            automaton,
        })
    }

    /// Adds what a whole file holds or, without a language, one window of a file.
    pub fn find(&self, text: &[u8], language: Option<Language>, seen: &mut Seen) {
        let all_data = Signs::DATA | Signs::HEALTH | Signs::PATIENT_TALK;
        self.search(&self.data, text, language, seen, all_data);
        if seen.signs.contains(Signs::DATA) || language.is_none() {
            self.search(&self.sinks, text, language, seen, Signs::all());
        }
    }

    /// Stops early once it has seen all of `enough`.
    fn search(
        &self,
        pass: &Pass,
        text: &[u8],
        language: Option<Language>,
        seen: &mut Seen,
        enough: Signs,
    ) {
        let needs_brackets = language.is_some_and(|it| !it.syntax().has(Traits::COMMAND_CALLS));
        let language = language.map_or(ALL_LANGUAGES, |language| 1 << language.index());
        let _ = self
            .automaton
            .find_behind(&pass.filter, text, |keyword, start| {
                let (length, terms) = &pass.terms[keyword];
                for term in terms.iter().filter(|term| term.languages & language != 0) {
                    let end = end_of_term(text, start + length, &term.rest);
                    if end.is_some_and(|end| term.place.holds(text, start..end, needs_brackets)) {
                        seen.add(term.shows);
                    }
                }
                if seen.signs.contains(enough) {
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(())
            });
    }
}

impl Place {
    #[inline]
    fn holds(&self, text: &[u8], term: Range<usize>, needs_brackets: bool) -> bool {
        let (before, after) = (&text[..term.start], &text[term.end..]);
        let is_whole = || begins_name(before) && ends_name(after, &[b"async"]);
        let next_is = |marks: &[u8]| {
            let next = after.iter().take(8).find(|byte| !b" \"'".contains(byte));
            next.is_some_and(|next| marks.contains(next))
        };
        match self {
            Self::Anywhere => true,
            Self::EndOfName => ends_name(after, CLIENT_SUFFIXES),
            Self::EndOfPath(receiver) => is_whole() && may_follow(before, receiver),
            Self::Called => is_whole() && (!needs_brackets || next_is(b"(!<{=?A")),
            Self::Key => next_is(b":=,}") && !before.last().is_some_and(u8::is_ascii_alphanumeric),
        }
    }
}

fn begins_name(before: &[u8]) -> bool {
    let last = before.iter().rfind(|&&byte| byte != b'_');
    !last.is_some_and(u8::is_ascii_alphanumeric)
}

/// Whether the name ends here, or goes on with one of these words.
fn ends_name(after: &[u8], suffixes: &[&[u8]]) -> bool {
    let next = after.iter().position(|&byte| byte != b'_');
    let rest = &after[next.unwrap_or(after.len())..];
    !rest.first().is_some_and(u8::is_ascii_alphanumeric)
        || (suffixes.iter()).any(|suffix| {
            rest.get(..suffix.len())
                .is_some_and(|word| word.eq_ignore_ascii_case(suffix))
        })
}

/// Whether the receiver that ends `before` can be this one. A call or a comment may hide it.
fn may_follow(before: &[u8], receiver: &[u8]) -> bool {
    let is_accessor = |byte: &&u8| byte.is_ascii_whitespace() || b".:->?!&_\\".contains(byte);
    let mut letters = before.iter().rev().filter(|byte| !is_accessor(byte));
    for expected in receiver.iter().rev() {
        match letters.next() {
            Some(byte) if byte.eq_ignore_ascii_case(expected) => {}
            other => return matches!(other, Some(b')' | b']' | b'/')),
        }
    }
    true
}

/// Where the word or its plural ends, if `rest` stands at `at` with any separators.
#[inline]
fn end_of_term(text: &[u8], mut at: usize, rest: &[u8]) -> Option<usize> {
    let byte_at = |at: usize| text.get(at).copied().unwrap_or(0);
    for &letter in rest {
        at += usize::from(!byte_at(at).is_ascii_alphanumeric());
        if byte_at(at).to_ascii_lowercase() != letter {
            return None;
        }
        at += 1;
    }
    let ends = |at: &usize| !byte_at(*at).is_ascii_alphabetic() || begins_word(text, *at);
    let is_plural = |end: &usize| *end == at || byte_at(end - 1).eq_ignore_ascii_case(&b's');
    (at..=at + 2).filter(is_plural).find(ends)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sink_needs_its_whole_name_its_receiver_or_its_method() {
        let keywords = Keywords::new(&CustomRules::default()).unwrap();
        for (language, code, expected) in [
            ("java", "System\n  .out\n  .format(ssn)", true),
            ("java", "String.format(ssn); System.exit(1)", false),
            ("java", "Log.d(ssn)", true),
            ("java", "logAudit(ssn)", false),
            ("ts", "this._loggerService.info(ssn)", true),
            ("ts", "rootSpan.setAttribute('a', ssn)", true),
            ("ts", "<span>{ssn}</span>", false),
            ("ts", "api.create({ model, messages: [ssn] })", true),
            ("ts", "messages.push(ssn)", false),
            ("cs", "Console.Error.WriteLineAsync(ssn)", true),
            ("py", "print(width)", false),
            ("ts", "window.gtag?.('set', { ssn })", true),
            ("ts", "analytics.identify(id, { name: n })", true),
        ] {
            let mut seen = Seen::default();
            let language = Language::from_name(language);
            keywords.find(code.as_bytes(), language, &mut seen);
            assert_eq!(seen.is_candidate(), expected, "{code}");
        }
    }

    #[test]
    fn the_windows_of_a_file_add_up_in_any_order() {
        let keywords = Keywords::new(&CustomRules::default()).unwrap();
        let mut seen = Seen::default();
        for window in ["const s = span;", "s.setAttribute(", "ssn)"] {
            keywords.find(window.as_bytes(), None, &mut seen);
        }
        assert!(seen.is_candidate());
    }
}
