//! Finding the sink calls of a file, and what reaches each.

use super::Flow;
use super::code::{REACH, Span};
use super::index::NameId;
use super::labels::Labels;
use super::value::{Grade, Taint, Value};
use crate::lexer::{At, Kind, Traits};
use crate::rules::sinks::{Parts, Rows, SinkId, first_row};
use crate::rules::vocabulary::{Lists, Owner};
use crate::rules::words::Words;
use crate::rules::{DataKind, SinkKind};

/// A sink's name may have a dot after one of these: `track.event`.
const SPLIT_VERBS: [&[u8]; 3] = [b"capture", b"track", b"report"];

/// A sink call that sensitive data reaches.
pub struct Reached {
    pub sink: SinkId,
    /// From the start of the callee's path to the end of the last chained call.
    pub span: Span,
    pub method: At,
    pub taint: Taint,
}

impl<'a> Flow<'a> {
    pub(super) fn reached_sinks(&mut self) -> Vec<Reached> {
        let code = self.code;
        let mut candidates = Vec::new();
        let split = SPLIT_VERBS
            .iter()
            .flat_map(|verb| self.mentions_of(verb))
            .map(|verb| verb + 2);
        let mut names: Vec<At> = split.filter(|&at| code.kind(at) == Kind::Name).collect();
        for name in
            (0..self.index.name_count() as NameId).filter(|&name| self.index.has_sink_outline(name))
        {
            let mentions = self.index.mentions(name);
            let mut called = mentions
                .iter()
                .copied()
                .filter(|&at| code.may_be_called(at))
                .peekable();
            if called
                .peek()
                .is_some_and(|&at| self.role(at).may_be_sink(&self.seen))
            {
                names.extend(called);
            }
        }
        names.sort_unstable();
        for at in names {
            if code.may_be_called(at) && self.may_be_sink(at) {
                self.note_alias(at, &mut candidates);
                candidates.push(at);
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        let (mut reached, mut chains) = (Vec::new(), Vec::<Span>::new());
        for name in candidates {
            chains.retain(|chain| chain.end > name);
            // A later call in a chain has been judged with the first.
            if chains
                .last()
                .is_some_and(|chain| code.parent(chain.start) == code.parent(name))
            {
                continue;
            }
            if let Some(sink) = self.sink_at(name) {
                let (mut value, end) = self.sink_input(name, sink);
                let span = code.path_start(name)..end;
                value.speaks_of_patient |= self.tables.sinks.kind(sink) == SinkKind::Model
                    && self.is_for_clinical_use(span.start);
                chains.truncate(REACH as usize);
                chains.push(span.clone());
                reached.extend(self.reportable(&value, sink).map(|taint| Reached {
                    sink,
                    span,
                    method: name,
                    taint,
                }));
            }
        }
        reached
    }

    /// Whether the call that starts here gives a note or the like, by its variable's or its function's name.
    fn is_for_clinical_use(&mut self, start: At) -> bool {
        let code = self.code;
        let mark = start - 1 - At::from(code.word(start - 1) == b"await");
        let target = (code.kind(mark) == Kind::Assign).then(|| mark - 1);
        let function = self
            .functions()
            .all_around(start)
            .find_map(|function| function.name);
        let mut names = target.into_iter().chain(function);
        names.any(|name| {
            self.meaning(name)
                .data
                .is_some_and(|(kind, vague)| !vague && kind >= DataKind::Clinical)
        })
    }

    #[inline]
    fn may_be_sink(&mut self, name: At) -> bool {
        let code = self.code;
        let after_verb = code.is_member(name) && SPLIT_VERBS.contains(&code.text(name - 2));
        after_verb
            || (self.index.has_sink_outline(code.name(name))
                && self.role(name).may_be_sink(&self.seen))
    }

    /// Follows `import { sink as other }`, `{ sink: other } = client` and `other = client.sink`.
    fn note_alias(&mut self, name: At, candidates: &mut Vec<At>) {
        let code = self.code;
        let is_bound = code.word(name + 2) == b"bind";
        let (alias, sink) = if code.word(name + 1) == b"as" || code.kind(name + 1) == Kind::Colon {
            let rows = self.origin(name + 2).rows;
            let role = self.role(name);
            let imported = if self.imported_from(name).is_some() {
                role.function
            } else {
                0
            };
            (
                name + 2,
                self.best(rows & role.method | imported)
                    .or_else(|| self.by_path(name, &[], rows)),
            )
        } else if is_bound || code.kind(name + 1) == Kind::Semicolon || code.breaks_before(name + 1)
        {
            let start = code.path_start(name);
            if start < 3
                || start == name
                || !matches!(code.kind(start - 1), Kind::Assign | Kind::Declare)
                || code.has(Traits::COMMAND_CALLS)
            {
                return;
            }
            (start - 2, self.by_name(name))
        } else {
            return;
        };
        if let Some(sink) = sink
            && code.kind(alias) == Kind::Name
            && self.facts[code.name(alias) as usize]
                .alias
                .replace(sink)
                .is_none()
        {
            candidates.extend(self.mentions(alias));
        }
    }

    /// The sink that the name here calls, if any.
    pub(super) fn sink_at(&mut self, name: At) -> Option<SinkId> {
        let code = self.code;
        let alias = self.facts[code.name(name) as usize]
            .alias
            .filter(|_| !code.is_member(name) || code.is_own_member(name));
        if !self.may_be_sink(name) && alias.is_none() {
            return None;
        }
        let Some(call) = code.call(name) else {
            let is_property = code.kind(name + 1) == Kind::Assign
                && code.text(name).eq_ignore_ascii_case(b"user");
            return is_property.then(|| self.by_name(name)).flatten();
        };
        let is_definition = matches!(
            code.kind(call.end),
            Kind::Brace | Kind::Colon | Kind::FatArrow | Kind::ThinArrow
        ) || code.kind(name - 1) == Kind::Name
            || code.has(Traits::COMMAND_CALLS | Traits::TYPE_AFTER_SPACE);
        let sink = alias
            .or_else(|| self.by_name(name))
            .or_else(|| self.by_arguments(name, &call))?;
        (!is_definition || !self.functions().is_defined_at(name)).then_some(sink)
    }

    pub(super) fn best(&self, rows: Rows) -> Option<SinkId> {
        first_row(rows & self.tables.rows_by_language[self.language.index()])
    }

    /// By the callee's own name and those of its receivers.
    fn by_name(&mut self, name: At) -> Option<SinkId> {
        let code = self.code;
        let role = self.role(name);
        let receivers: Vec<At> = code
            .receivers(name)
            .filter(|&at| code.kind(at) == Kind::Name)
            .collect();
        let is_global =
            |&at: &At| code.is_this(at) || matches!(code.text(at), b"window" | b"globalThis");
        let is_bare = receivers.iter().all(is_global)
            && code
                .receiver(name)
                .is_none_or(|at| code.kind(at) == Kind::Name || code.word(at + 1) == b"window");
        let (methods, functions) = (
            role.method & self.seen.rows(),
            if is_bare { role.function } else { 0 },
        );
        let mut clients = receivers
            .iter()
            .fold(0, |rows, &at| rows | self.role(at).client);
        // A logger that says so in its name needs no search for its origin.
        let is_logger = self
            .best(clients & methods)
            .is_some_and(|sink| self.tables.sinks.kind(sink) == SinkKind::Log);
        let may_be_imported = is_bare
            && (methods | functions) != 0
            && self.functions().named(code.name(name)).next().is_none();
        if !is_logger
            && (may_be_imported
                || !is_bare && (methods != 0 || self.by_path(name, &receivers, 0).is_some()))
        {
            for &at in if is_bare {
                std::slice::from_ref(&name)
            } else {
                &receivers
            } {
                let origin = if code.is_this(at) {
                    Default::default()
                } else {
                    self.origin(at)
                };
                if origin.is_lookalike {
                    return None;
                }
                clients |= origin.rows;
            }
        }
        if code.is_constructed(code.path_start(name))
            && code
                .receivers(name)
                .all(|at| code.kind(at + 1) == Kind::Dot)
        {
            return None;
        }
        self.by_path(name, &receivers, clients)
            .or_else(|| self.best(clients & methods))
            .or_else(|| self.best(functions).filter(|_| self.may_wrap_a_sink(name)))
            .or_else(|| self.best(role.wrapper))
            .or_else(|| self.by_split_name(name))
    }

    /// `track.event(...)` is `trackEvent(...)` with a dot in it.
    fn by_split_name(&self, name: At) -> Option<SinkId> {
        let code = self.code;
        if !code.is_member(name) || code.kind(name - 2) != Kind::Name {
            return None;
        }
        let whole = Words::of(
            code.source
                .get(code.token(name - 2).start as usize..code.token(name).range().end)?,
        );
        let path = self
            .tables
            .sinks
            .paths(&whole)
            .iter()
            .find(|path| path.receivers.is_empty() && !path.needs_stream)?;
        Some(path.sink).filter(|&sink| !self.tables.sinks.is_custom(sink))
    }

    /// A function such as `log` or `track` that the file defines itself is a sink only if it calls one.
    fn may_wrap_a_sink(&mut self, name: At) -> bool {
        let code = self.code;
        let Some(id) = self.functions().named(code.name(name)).next() else {
            return true;
        };
        let mut body = self
            .functions()
            .get(id)
            .body
            .clone()
            .take(8 * REACH as usize);
        body.any(|at| {
            code.kind(at) == Kind::Name && {
                let role = self.role(at);
                role.client | role.function | role.path != 0
            }
        })
    }

    fn by_path(&mut self, name: At, receivers: &[At], clients: Rows) -> Option<SinkId> {
        let code = self.code;
        let role = self.role(name);
        if role.path == 0 {
            return None;
        }
        let sinks = &self.tables.sinks;
        let path = sinks
            .paths(&Words::of(code.text(name)))
            .iter()
            .find(|path| {
                let mut pairs = path.receivers.iter().zip(receivers);
                let writes_to_console = || {
                    (name + 2..name + 5).any(|at| {
                        matches!(Words::of(code.word(at)).joined(), b"stderr" | b"stdout")
                    })
                };
                path.receivers.len() <= receivers.len()
                    && pairs.all(|(expected, &at)| **expected == *Words::of(code.text(at)).joined())
                    && (!path.needs_stream || writes_to_console())
                    && (sinks.is_custom(path.sink) || self.best(1 << path.sink).is_some())
            })?;
        // Many SDKs share a call's name, so the client says whose it is.
        let vendor = self.best(clients).filter(|&vendor| {
            sinks.kind(vendor) == sinks.kind(path.sink) || clients & role.method != 0
        });
        let is_vague = |vendor: &SinkId| (1 << vendor) & self.tables.any_model != 0;
        Some(
            vendor
                .filter(|vendor| !sinks.is_custom(path.sink) && !is_vague(vendor))
                .unwrap_or(path.sink),
        )
    }

    /// What a sink is given, and where its chain of calls ends.
    fn sink_input(&mut self, name: At, sink: SinkId) -> (Value, At) {
        let code = self.code;
        let Some(call) = code.call(name) else {
            let end = code.expression_end(name + 2);
            return (self.expression(name + 2..end), end);
        };
        let (mut value, end) = self.fluent_arguments(name);
        let kind = self.tables.sinks.kind(sink);
        if kind == SinkKind::Model && self.role(name).parts.contains(Parts::HTTP) {
            value.absorb(&self.request(name, &call));
        }
        if let Some(lambda) = call.lambda.filter(|_| kind != SinkKind::Model) {
            // `logger.info { "..." }`, or a block of calls that each add a property.
            for statement in code.items(code.inside(lambda)) {
                let added = code.call(statement.start).filter(|_| kind != SinkKind::Log);
                value.absorb(&match added {
                    Some(added) => self.list(added.arguments),
                    None if kind == SinkKind::Log => self.expression(statement),
                    None => Value::default(),
                });
            }
        }
        // The keys given to `setUser` and `identify` are a person's.
        if kind != SinkKind::Log
            && (self.meaning(name).is(Lists::IDENTIFIERS)
                || code.word(name.wrapping_sub(2)) == b"people")
        {
            let objects = call
                .arguments
                .clone()
                .take(REACH as usize)
                .filter(|&at| matches!(code.kind(at), Kind::Brace | Kind::Square));
            for fields in objects
                .map(|open| code.inside(open))
                .chain([call.arguments.clone()])
            {
                value.absorb(&self.items_value(fields, Labels::default(), Owner::Person));
            }
        }
        (value, end)
    }

    fn reportable(&self, value: &Value, sink: SinkId) -> Option<Taint> {
        let kind = self.tables.sinks.kind(sink);
        if kind == SinkKind::Model {
            return value.seen_by_model();
        }
        let mut value = *value;
        if kind != SinkKind::Log || self.code.has(Traits::PRINTS_FIELDS) {
            value.add(Grade::Sure, value.taint(Grade::Whole));
        }
        value.taint(Grade::Sure)
    }
}
