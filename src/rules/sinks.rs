//! What a name says about the call it is part of.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::outlines::{Callees, Needs, Outlines};
use super::words::{Table, Words};
use super::{CustomRules, Seen, SinkKind};
use crate::lexer::Language;

#[derive(Deserialize)]
pub(super) struct SinksFile {
    http: String,
    lookalikes: String,
    not_wrappers: String,
    pub model_requests: ModelRequests,
    pub sink: Vec<Row>,
    shared: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub(super) struct ModelRequests {
    methods: String,
    pub arguments: String,
}

#[derive(Deserialize)]
pub(super) struct Row {
    pub destination: String,
    pub kind: SinkKind,
    #[serde(default)]
    pub brands: String,
    #[serde(default)]
    pub clients: String,
    #[serde(default)]
    pub methods: String,
    #[serde(default)]
    pub verbs: String,
    #[serde(default)]
    pub calls: String,
    #[serde(default)]
    pub stream_calls: String,
    #[serde(default)]
    pub functions: String,
    #[serde(default)]
    pub hosts: String,
    languages: Option<String>,
}

impl Row {
    pub fn applies_to(&self, language: Language) -> bool {
        let mut named = self.languages.iter().flat_map(|names| names.split(' '));
        self.languages.is_none() || named.any(|name| name == language.name())
    }
}

pub(super) static FILE: LazyLock<SinksFile> = LazyLock::new(|| {
    toml::from_str(include_str!("../../rules/sinks.toml"))
        .expect("the tests parse the built-in sinks")
});

/// A set of built-in rows, one bit each.
pub type Rows = u64;

/// Stands for a project's own sink, which has no row.
const ALL_ROWS: Rows = Rows::MAX;

/// A built-in row, or after those a project's own sink.
pub type SinkId = u16;

/// The earliest row of a set, which is the one that wins.
pub fn first_row(rows: Rows) -> Option<SinkId> {
    (rows != 0).then(|| rows.trailing_zeros() as SinkId)
}

bitflags::bitflags! {
    /// The parts that a name can play outside any one row.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Parts: u8 {
        const HTTP = 1;
        const NOT_A_WRAPPER = 1 << 1;
        const REQUEST_METHOD = 1 << 2;
        const REQUEST_ARGUMENT = 1 << 3;
        const LOOKALIKE = 1 << 4;
    }
}

/// A dotted path that is a sink by itself.
pub struct Path {
    /// The names before the last, nearest first, each as joined words.
    pub receivers: Vec<Box<[u8]>>,
    pub sink: SinkId,
    /// It is a sink only when its first argument is standard output or error.
    pub needs_stream: bool,
}

#[derive(Default)]
struct Entry {
    brand: Rows,
    client: Rows,
    method: Rows,
    verb: Rows,
    function: Rows,
    path: Rows,
    parts: Parts,
    paths: Vec<Path>,
}

/// The rows in which one name plays a part.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Role {
    /// As a receiver, a type, a constructor or an import.
    pub client: Rows,
    pub method: Rows,
    pub function: Rows,
    pub wrapper: Rows,
    /// As the last name of a dotted path.
    pub path: Rows,
    pub parts: Parts,
}

impl Role {
    /// Whether a call of this name can be a sink in a file that has shown these keywords.
    #[inline]
    pub fn may_be_sink(&self, seen: &Seen) -> bool {
        (self.method | self.function | self.wrapper | self.path) & seen.rows() != 0
            || self.path == ALL_ROWS
            || (seen.may_call_a_model()
                && (self.method != 0 || self.parts.intersects(Parts::HTTP | Parts::REQUEST_METHOD)))
    }
}

/// The built-in sinks with a project's own.
pub struct Sinks {
    table: Table<Entry>,
    described: Vec<(SinkKind, String)>,
    hosts: Vec<(&'static str, SinkId)>,
    outlines: Outlines,
    needs: [(Rows, Needs); 4],
}

const LONGEST_URL: usize = 512;

/// Words after a client's name that add nothing to it: `loggerService`.
pub(super) const CLIENT_SUFFIXES: &[&[u8]] = &[
    b"service",
    b"client",
    b"instance",
    b"manager",
    b"util",
    b"utils",
    b"helper",
    b"factory",
    b"provider",
];

impl Sinks {
    pub fn new(custom: &CustomRules) -> Self {
        let mut sinks = Self {
            table: Table::default(),
            described: Vec::new(),
            hosts: Vec::new(),
            outlines: Outlines::new(),
            needs: [
                (SinkKind::Log, Needs::LOGGER),
                (SinkKind::Analytics, Needs::REPORTER),
                (SinkKind::ErrorReporter, Needs::REPORTER),
                (SinkKind::Model, Needs::MODEL),
            ]
            .map(|(kind, needs)| (rows_where(|row| row.kind == kind), needs)),
        };
        for (id, row) in (0..).zip(&FILE.sink) {
            let bit: Rows = 1 << id;
            sinks.mark(&row.brands, |entry| entry.brand |= bit);
            sinks.mark(&row.clients, |entry| entry.client |= bit);
            sinks.mark(&row.functions, |entry| entry.function |= bit);
            spelled_out(&row.methods)
                .for_each(|terms| sinks.mark(terms, |entry| entry.method |= bit));
            spelled_out(&row.verbs).for_each(|terms| sinks.mark(terms, |entry| entry.verb |= bit));
            for (calls, needs_stream) in [(&row.calls, false), (&row.stream_calls, true)] {
                calls
                    .split_ascii_whitespace()
                    .for_each(|call| sinks.add_path(call, id, needs_stream));
            }
            sinks
                .hosts
                .extend(row.hosts.split_ascii_whitespace().map(|host| (host, id)));
            sinks.described.push((row.kind, row.destination.clone()));
        }
        for sink in &custom.sinks {
            sinks.add_path(&sink.call, sinks.described.len() as SinkId, false);
            sinks.described.push((sink.kind, sink.destination.clone()));
        }
        for (terms, part) in [
            (&FILE.http, Parts::HTTP),
            (&FILE.lookalikes, Parts::LOOKALIKE),
            (&FILE.not_wrappers, Parts::NOT_A_WRAPPER),
            (&FILE.model_requests.methods, Parts::REQUEST_METHOD),
            (&FILE.model_requests.arguments, Parts::REQUEST_ARGUMENT),
        ] {
            sinks.mark(terms, |entry| entry.parts |= part);
        }
        let needs_of = |rows: Rows| sinks.needs_of(rows);
        let mut outlines = Outlines::new();
        for (name, entry) in sinks.table.iter() {
            let mut needs = needs_of(entry.method | entry.function | entry.path);
            needs.set(Needs::NOTHING, entry.path == ALL_ROWS);
            // A model's client may be handed to any SDK's method.
            if entry.method != 0 || entry.parts.intersects(Parts::HTTP | Parts::REQUEST_METHOD) {
                needs |= Needs::MODEL;
            }
            outlines.add(name, true, needs);
            outlines.add(name, false, needs_of(entry.verb));
        }
        sinks.outlines = outlines;
        sinks
    }

    fn mark(&mut self, terms: &str, mark: impl Fn(&mut Entry)) {
        terms
            .split_ascii_whitespace()
            .for_each(|term| mark(self.table.entry(term)));
    }

    fn add_path(&mut self, call: &str, sink: SinkId, needs_stream: bool) {
        let is_built_in = !self.is_custom(sink);
        let mut names = names_of(call).rev();
        let last = Words::of(names.next().unwrap_or_default().as_bytes());
        let entry = self
            .table
            .entry(&String::from_utf8_lossy(without_async(&last)));
        let receivers = names
            .map(|name| Words::of(name.as_bytes()).joined().into())
            .collect();
        entry.path |= if is_built_in { 1 << sink } else { ALL_ROWS };
        // A project's own sinks come first, so that they can rename a built-in one.
        let place = if is_built_in { entry.paths.len() } else { 0 };
        entry.paths.insert(
            place,
            Path {
                receivers,
                sink,
                needs_stream,
            },
        );
    }

    /// The outlines that a sink's name can have in a file that has shown these keywords.
    pub fn callees(&self, seen: &Seen) -> Callees<'_> {
        let mut shown = Needs::NOTHING | self.needs_of(seen.rows());
        shown.set(
            Needs::MODEL,
            seen.may_call_a_model() || shown.contains(Needs::MODEL),
        );
        shown.set(Needs::WRAPPER, seen.may_call_a_wrapper());
        self.outlines.given(shown)
    }

    fn needs_of(&self, rows: Rows) -> Needs {
        let met = self.needs.iter().filter(|(of_kind, _)| of_kind & rows != 0);
        met.map(|&(_, needs)| needs).collect()
    }

    pub fn role(&self, words: &Words) -> Role {
        let mut role = Role::default();
        let (mut named, mut verbs) = (0, 0);
        for entry in self.table.within(words) {
            role.client |= entry.brand;
            named |= entry.brand | entry.client;
            verbs |= entry.verb;
        }
        let mut end = words.len();
        loop {
            let ending = (0..end).filter_map(|start| self.table.exact(words.run(start, end)));
            role.client |= ending.fold(0, |rows, entry| rows | entry.client);
            if end < 2 || !CLIENT_SUFFIXES.contains(&words.run(end - 1, end)) {
                break;
            }
            end -= 1;
        }
        if let Some(entry) = self.table.exact(without_async(words)) {
            (role.method, role.function) = (entry.method, entry.function);
            (role.path, role.parts) = (entry.path, entry.parts);
        }
        role.wrapper = named & verbs;
        if let Some(first) = self.table.exact(words.run(0, words.len().min(1))) {
            role.method |= first.verb;
            if first.parts.contains(Parts::NOT_A_WRAPPER) {
                role.wrapper &= first.verb;
            }
        }
        role
    }

    /// The dotted paths that end in this name.
    pub fn paths(&self, words: &Words) -> &[Path] {
        self.table
            .exact(without_async(words))
            .map_or(&[], |entry| &entry.paths)
    }

    /// The row whose host this text names.
    pub fn host_in(&self, text: &[u8]) -> Option<SinkId> {
        let is_url = text.len() < LONGEST_URL
            && (text.starts_with(b"/")
                || text.starts_with(b".")
                    && text.contains(&b'/')
                    && !text.starts_with(b"./")
                    && !text.starts_with(b"../")
                || text.starts_with(b"http")
                || text.starts_with(b"api.")
                || text.starts_with(b":"));
        let text = std::str::from_utf8(Some(text).filter(|_| is_url)?).ok()?;
        self.hosts
            .iter()
            .find(|(host, _)| text.contains(host))
            .map(|&(_, sink)| sink)
    }

    pub fn is_custom(&self, sink: SinkId) -> bool {
        usize::from(sink) >= FILE.sink.len()
    }

    pub fn kind(&self, sink: SinkId) -> SinkKind {
        self.described[usize::from(sink)].0
    }

    pub fn destination(&self, sink: SinkId) -> &str {
        &self.described[usize::from(sink)].1
    }
}

/// The terms of a list, with each `@name` replaced by the shared list of that name.
pub(super) fn spelled_out(list: &str) -> impl Iterator<Item = &str> {
    let spell = |term| str::strip_prefix(term, '@').map_or(term, |name| &FILE.shared[name]);
    list.split_ascii_whitespace().map(spell)
}

/// The names of a dotted path.
pub(super) fn names_of(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['.', ':', '>']).filter(|name| !name.is_empty())
}

fn without_async(words: &Words) -> &[u8] {
    let joined = words.joined();
    joined
        .strip_suffix(b"async")
        .filter(|rest| !rest.is_empty())
        .unwrap_or(joined)
}

/// The built-in rows that pass a test.
pub(super) fn rows_where(test: impl Fn(&Row) -> bool) -> Rows {
    (0..)
        .zip(&FILE.sink)
        .filter(|(_, row)| test(row))
        .fold(0, |rows, (id, _)| rows | 1 << id)
}

/// Every destination that a built-in sink can have.
pub fn destinations() -> Vec<&'static str> {
    let mut destinations: Vec<&str> = FILE
        .sink
        .iter()
        .map(|row| row.destination.as_str())
        .collect();
    destinations.sort_unstable();
    destinations.dedup();
    destinations
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::name::Name;
    use crate::rules::outlines::Outline;

    #[test]
    fn every_spelling_of_a_sink_has_a_sinks_outline() {
        let sinks = Sinks::new(&CustomRules::default());
        let callees = sinks.outlines.given(Needs::all() - Needs::WRAPPER);
        for row in &FILE.sink {
            let lists = spelled_out(&row.methods).chain([&*row.functions]);
            for name in lists.flat_map(str::split_ascii_whitespace) {
                let (joined, capitals) = (name.replace('_', ""), name.to_uppercase());
                let affixes = [
                    ("", ""),
                    ("_", ""),
                    ("__", ""),
                    ("$", ""),
                    ("", "Async"),
                    ("", "_async"),
                    ("", "!"),
                ];
                for (name, (before, after)) in [name, &joined, &capitals]
                    .into_iter()
                    .flat_map(|name| affixes.map(|it| (name, it)))
                {
                    let spelled = format!("{before}{name}{after}");
                    assert!(
                        callees.may_hold(Outline::of(Name::of(spelled.as_bytes()))),
                        "{spelled}"
                    );
                }
            }
        }
    }
}
