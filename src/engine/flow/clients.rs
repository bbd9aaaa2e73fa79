//! Which SDK a variable is a client of, by its import, type and constructor.

use super::Flow;
use super::code::{REACH, Span};
use super::writes::is_declarer;
use crate::lexer::{At, Kind, Traits};
use crate::rules::sinks::{Parts, Rows, SinkId};

/// How many assignments away from its constructor a client is still known.
const MOST_HOPS: usize = 4;

/// What one declaration or assignment says of a name.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub rows: Rows,
    /// It comes from something that only looks like a client, such as `math.log`.
    pub is_lookalike: bool,
}

/// An origin, with the mention that gives it and the tokens in which it holds.
pub struct Given {
    at: At,
    scope: Span,
    origin: Origin,
}

impl<'a> Flow<'a> {
    /// The origin that the name had last before this mention, or else the first that it has.
    pub(super) fn origin(&mut self, at: At) -> Origin {
        self.origin_within(at, MOST_HOPS)
    }

    fn origin_within(&mut self, at: At, hops: usize) -> Origin {
        if self.is_meaningless(at) {
            return Origin::default();
        }
        let name = self.code.name(at) as usize;
        if hops > 0 && self.facts[name].origins.is_none() {
            // While they are sought, the name has none, which ends cycles.
            self.facts[name].origins = Some(0..0);
            let mut origins = Vec::new();
            for &at in self.mentions(at) {
                let origin = self.origin_given_at(at, hops - 1);
                if origin.rows != 0 || origin.is_lookalike {
                    let scope = self.scope_of(at);
                    origins.push(Given { at, scope, origin });
                }
            }
            let start = self.origins.len() as u32;
            self.origins.append(&mut origins);
            self.facts[name].origins = Some(start..self.origins.len() as u32);
        }
        let Span { start, end } = self.facts[name].origins.clone().unwrap_or_default();
        let origins = &self.origins[start as usize..end as usize];
        let (before, after) = origins.split_at(origins.partition_point(|given| given.at <= at));
        let mut nearest = before
            .iter()
            .rev()
            .take(REACH as usize)
            .chain(after.iter().take(REACH as usize));
        nearest
            .find(|given| given.scope.contains(&at))
            .map(|given| given.origin)
            .unwrap_or_default()
    }

    /// A declaration holds in its function. A parameter or an assignment may fill a field, and so holds everywhere.
    fn scope_of(&self, name: At) -> Span {
        let code = self.code;
        let is_implied = code.has(Traits::IMPLICIT_DECLARATIONS)
            && code.kind(name + 1) == Kind::Assign
            && code.starts_line(name)
            && !code.text(name).starts_with(b"@")
            && !code.text(name).starts_with(b"_");
        let declares = is_declarer(code.word(name - 1))
            && code.kind(code.parent(name)) == Kind::Brace
            || code.kind(name + 1) == Kind::Declare
            || is_implied;
        let function = declares
            .then(|| self.functions().all_around(name).next())
            .flatten();
        function.map_or(0..At::MAX, |function| function.span.clone())
    }

    fn origin_given_at(&mut self, name: At, hops: usize) -> Origin {
        let code = self.code;
        let mut origin = Origin::default();
        let may_define = code.syntax.definers.iter().any(|definer| {
            [name - 1, name.wrapping_sub(2)]
                .iter()
                .any(|&at| code.word(at) == definer.as_bytes())
        });
        if may_define && self.functions().is_defined_at(name) {
            // A function that gives the client: `def client = Vendor.new`.
            let body = self
                .functions()
                .all_around(name)
                .next()
                .map_or(0..0, |function| function.body.clone());
            if let Some(last) = code.items(body).take(8).last() {
                self.note_expression(last, hops, &mut origin);
            }
            return origin;
        }
        if matches!(code.kind(name + 1), Kind::Dot | Kind::Paren) {
            return origin;
        }
        if let Some(method) = self.callback_of(name) {
            // In `Sentry.withScope(s => ...)`, the parameter is a client too.
            code.receivers(method)
                .for_each(|at| self.note(at, &mut origin));
            origin.rows &= self.tables.reporter_rows;
        }
        if let Some(module) = self.imported_from(name) {
            module.for_each(|at| self.note(at, &mut origin));
            return origin;
        }
        let annotation = self.annotation(name);
        annotation
            .clone()
            .filter(|&at| code.kind(at) == Kind::Name)
            .for_each(|at| self.note(at, &mut origin));
        let parent = code.parent(name);
        let mark = match code.kind(annotation.end.max(name + 1)) {
            Kind::Assign | Kind::Declare | Kind::Update => annotation.end.max(name + 1),
            _ if code.kind(name + 1) == Kind::Colon || matches!(code.word(name + 1), b"by") => {
                name + 1
            }
            // `client, err := ...` and `{ client } = ...`.
            Kind::Comma
                if matches!(code.kind(name + 3), Kind::Declare | Kind::Assign)
                    && code.has(Traits::BARE_TUPLES) =>
            {
                name + 3
            }
            _ if parent != 0 && code.kind(code.next(parent)) == Kind::Assign => code.next(parent),
            _ if code.word(name - 1) == b"as" && code.has(Traits::INDENTED) => {
                self.note_expression(code.statement_start(name)..name - 1, hops, &mut origin);
                return origin;
            }
            _ => return origin,
        };
        let value = code.ahead(mark + 1).take_while(|&at| {
            !matches!(
                code.kind(at),
                Kind::Comma | Kind::Semicolon | Kind::FatArrow
            ) && (at == mark + 1 || !code.breaks_before(at))
        });
        if let Some(last) = value.last() {
            self.note_expression(mark + 1..code.next(last), hops, &mut origin);
        }
        origin
    }

    /// The method that is handed a lambda, if this name is that lambda's only parameter.
    fn callback_of(&self, name: At) -> Option<At> {
        let code = self.code;
        let after = name + 1 + At::from(code.kind(name + 1) == Kind::Close);
        let is_parameter = matches!(
            code.kind(after),
            Kind::FatArrow | Kind::ThinArrow | Kind::Pipe | Kind::Brace
        ) || code.word(after) == b"in";
        let function = (is_parameter && self.seen.rows() & self.tables.reporter_rows != 0)
            .then(|| self.functions().all_around(name).next())??;
        (function.parameters == (name..name + 1)).then(|| code.callee_given(function.span.start))
    }

    fn note_expression(&mut self, value: Span, hops: usize, origin: &mut Origin) {
        let code = self.code;
        for at in code.top_level(value.clone()) {
            match code.kind(at) {
                // What a client's own sink returns is a reply, not a client. A logger's is another logger.
                Kind::Name
                    if code.is_member(at)
                        && code.call(at).is_some()
                        && self.role(at).method & origin.rows & self.tables.model_rows != 0 =>
                {
                    return *origin = Origin::default();
                }
                Kind::Name => {
                    self.note(at, origin);
                    if !code.is_member(at) || code.is_own_member(at) {
                        origin.rows |= self.origin_within(at, hops).rows;
                    }
                }
                Kind::Paren | Kind::Brace => {
                    // `require("winston")` and `boto3.client("bedrock-runtime")`.
                    if matches!(
                        code.word(at - 1),
                        b"require" | b"import" | b"client" | b"lazy" | b"inject"
                    ) {
                        code.inside(at).take(8).for_each(|at| self.note(at, origin));
                    }
                }
                _ => {}
            }
        }
        // A client of one vendor's SDK may be pointed at another vendor.
        if origin.rows & self.tables.model_rows != 0
            && let Some(host) = code.top_level(value).find_map(|at| self.host_within(at))
        {
            origin.rows = 1 << host;
        }
    }

    fn host_within(&self, open: At) -> Option<SinkId> {
        let code = self.code;
        let is_group = matches!(code.kind(open), Kind::Paren | Kind::Brace);
        let texts = is_group.then(|| code.inside(open))?.take(REACH as usize);
        (texts.filter(|&at| code.kind(at) == Kind::Text))
            .filter_map(|at| self.tables.sinks.host_in(code.text(at)))
            .min()
    }

    fn note(&mut self, at: At, origin: &mut Origin) {
        let code = self.code;
        if code.kind(at) == Kind::Name
            || (code.kind(at) == Kind::Text && !code.text(at).contains(&b' '))
        {
            let role = self.role(at);
            origin.rows |= role.client;
            origin.is_lookalike |= role.parts.contains(Parts::LOOKALIKE);
        }
    }

    /// The tokens that name the module, if this mention is in an import.
    pub(super) fn imported_from(&self, name: At) -> Option<Span> {
        let code = self.code;
        let parent = code.parent(name);
        let is_import = |at: At| {
            matches!(code.word(at), b"import" | b"from" | b"use" | b"using")
                && code.kind(at + 1) != Kind::Paren
        };
        if code.word(parent.wrapping_sub(1)) == b"import" && code.kind(name + 1) == Kind::Text {
            return Some(name + 1..name + 2);
        }
        let item =
            if parent != 0 && code.parent(parent) == 0 && is_import(code.statement_start(parent)) {
                parent
            } else {
                name
            };
        let start = code.statement_start(item);
        if !is_import(start) || code.word(start + 1) == b"var" {
            return None;
        }
        let statement = || {
            code.ahead(start + 1)
                .take_while(|&at| code.kind(at) != Kind::Semicolon && !code.breaks_before(at))
        };
        if let Some(module) = statement().find(|&at| code.kind(at) == Kind::Text) {
            return Some(module..module + 1);
        }
        let list = statement().find(|&at| code.word(at) == b"import" || code.kind(at).opens());
        let after_comma = statement()
            .take_while(|&at| at < name)
            .filter(|&at| code.kind(at) == Kind::Comma)
            .last();
        let is_alias_first = code.kind(name + 1) == Kind::Assign;
        Some(match list {
            Some(list) => start + 1..list,
            None if is_alias_first => name + 2..statement().last()? + 1,
            None => after_comma.unwrap_or(start) + 1..name,
        })
    }
}
