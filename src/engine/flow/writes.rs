//! Recognising the ways in which one mention of a variable gives it a value.

use super::Flow;
use super::code::{REACH, Span};
use super::functions::FunctionId;
use super::value::Key;
use crate::lexer::{At, Kind, Traits};
use crate::rules::vocabulary::Lists;

/// Where a write's value comes from.
#[derive(Clone)]
pub enum Source {
    Expression(Span),
    /// `x.push(...)`: the call of this method, and those chained to it.
    Mutator(At),
    /// `x.key = ...`, or with no key, `x[i] = ...`.
    Field {
        key: Option<At>,
        value: Span,
    },
    /// `delete x.key`.
    Removal(At),
    Parameter {
        function: FunctionId,
        item: At,
    },
    /// `[x, setX] = useState(...)`: the first value, and all that the setter is called with.
    State {
        initial: Span,
        setter: At,
    },
    Caught,
    Unknown,
}

/// One write, as the source spells it.
#[derive(Clone)]
pub struct Write<'a> {
    pub at: At,
    pub source: Source,
    /// What destructuring picks out of the source, innermost first.
    pub path: Vec<Key<'a>>,
    pub annotation: Span,
    /// The token from which reads see it.
    pub from: At,
    /// If it declares the variable, the token at which the variable ends.
    pub scope_end: Option<At>,
    /// The old value may survive it.
    pub keeps_old: bool,
}

impl<'a> Write<'a> {
    pub fn new(at: At, source: Source, from: At) -> Self {
        Self {
            at,
            source,
            path: Vec::new(),
            annotation: 0..0,
            from,
            scope_end: None,
            keeps_old: false,
        }
    }

    fn addition(at: At, source: Source, from: At) -> Self {
        Self {
            keeps_old: true,
            ..Self::new(at, source, from)
        }
    }
}

pub fn is_declarer(word: &[u8]) -> bool {
    matches!(
        word,
        b"const" | b"let" | b"var" | b"val" | b"final" | b"mut"
    )
}

impl<'a> Flow<'a> {
    pub(super) fn write_at(&mut self, name: At) -> Option<Write<'a>> {
        let code = self.code;
        // The `Channel` of `all: Channel[] = ...` is a type.
        if code.is_capitalised(name)
            && code.kind(name - 1) == Kind::Colon
            && code.kind(name + 1) != Kind::Close
            && !code.starts_line(name)
        {
            return None;
        }
        if let Some(change) = self.change(name) {
            return Some(change);
        }
        if matches!(
            code.kind(name + 1),
            Kind::Dot | Kind::Compare | Kind::And | Kind::Or
        ) {
            return None;
        }
        if code.is_member(name) {
            return self.binding(name, name, Vec::new());
        }
        let (mut target, mut path) = (name, Vec::new());
        // Climb out of patterns such as `{ a: [name] }` until one is bound to something.
        for _ in 0..4 {
            let bound = self.parameter(name, target, &path);
            if let Some(write) = bound.or_else(|| self.binding(name, target, path.clone())) {
                return Some(write);
            }
            path.push(self.key_in_pattern(target)?);
            target = code.parent(target);
        }
        None
    }

    /// A write that adds to the value or to one of its fields.
    fn change(&mut self, name: At) -> Option<Write<'a>> {
        let code = self.code;
        if matches!(code.kind(name + 1), Kind::Update | Kind::Shift) {
            let end = code.expression_end(name + 2);
            return Some(Write::addition(
                name,
                Source::Expression(name + 2..end),
                end,
            ));
        }
        if code.text(name - 1) == b"&"
            && code.kind(name - 2) != Kind::Name
            && !code.has(Traits::SEMICOLONS)
        {
            // `Unmarshal(data, &name)` and `Fprintf(&name, ...)`.
            let call = code.parent(name);
            if code.kind(call) == Kind::Paren
                && self.meaning(call - 1).is(Lists::CARRIERS | Lists::MUTATORS)
            {
                return Some(Write::addition(
                    name,
                    Source::Mutator(call - 1),
                    code.next(call),
                ));
            }
        }
        let (mut at, mut key, mut depth) = (name + 1, None, 0);
        while depth < 8 && !code.breaks_before(at) {
            let selected = match (code.kind(at), code.kind(at + 1)) {
                (Kind::Dot, Kind::Name) => Some(at + 1),
                (Kind::Square, Kind::Text) if code.touches(at) => Some(at + 1),
                (Kind::Square, _) if code.touches(at) => None,
                (Kind::Assign | Kind::Update | Kind::Shift, _) if depth > 0 => {
                    let value = at + 1..code.expression_end(at + 1);
                    let key = key.filter(|_| depth == 1 && code.kind(at) == Kind::Assign);
                    return Some(Write::addition(
                        name,
                        Source::Field {
                            key,
                            value: value.clone(),
                        },
                        value.end,
                    ));
                }
                _ => break,
            };
            if code.kind(at) == Kind::Dot
                && let Some(call) = code.call(at + 1)
            {
                let mutates = self.meaning(at + 1).is(Lists::MUTATORS)
                    && !self.meaning(name).is(Lists::STORES)
                    && self.sink_at(at + 1).is_none();
                return mutates.then(|| Write::addition(name, Source::Mutator(at + 1), call.end));
            }
            (key, depth) = (selected, depth + 1);
            at = if code.kind(at) == Kind::Dot {
                at + 2
            } else {
                code.next(at)
            };
        }
        let key =
            key.filter(|_| depth == 1 && matches!(code.word(name - 1), b"delete" | b"del"))?;
        Some(Write::addition(name, Source::Removal(key), at))
    }

    fn parameter(&mut self, name: At, target: At, path: &[Key<'a>]) -> Option<Write<'a>> {
        let code = self.code;
        let id = self.functions().around(name)?;
        let function = self.functions().get(id);
        let (parameters, end) = (function.parameters.clone(), function.span.end);
        if !parameters.contains(&target) || code.parent(target) != code.parent(parameters.start) {
            return None;
        }
        let mut items = code.items(parameters).take(REACH as usize);
        let item = items.find(|item| item.contains(&target))?;
        let stop = code
            .top_level(item.clone())
            .find(|&at| matches!(code.kind(at), Kind::Colon | Kind::Assign));
        let declared = if code.has(Traits::TYPE_AFTER_SPACE) {
            item.start
        } else {
            code.previous(stop.unwrap_or(item.end))
        };
        (declared == target).then(|| Write {
            path: path.to_vec(),
            annotation: self.annotation(target),
            scope_end: Some(end),
            ..Write::new(
                name,
                Source::Parameter {
                    function: id,
                    item: item.start,
                },
                name + 1,
            )
        })
    }

    /// What this part of a destructuring pattern picks, if its bracket can be a pattern.
    fn key_in_pattern(&self, target: At) -> Option<Key<'a>> {
        let code = self.code;
        let (open, after) = (code.parent(target), code.next(target));
        let starts_item = target - 1 == open
            || matches!(
                code.kind(target - 1),
                Kind::Comma | Kind::Colon | Kind::Spread
            );
        let ends_item = matches!(code.kind(after), Kind::Comma | Kind::Close | Kind::Assign);
        let word = code.word(open.checked_sub(1)?);
        let follows_operand = code.kind(open - 1).ends_operand() && !code.starts_line(open);
        if !ends_item
            || (follows_operand
                && !is_declarer(word)
                && !matches!(word, b"for" | b"list" | b"Some" | b"Ok"))
        {
            return None;
        }
        match (code.kind(open), code.kind(target - 1)) {
            _ if matches!(word, b"Some" | b"Ok") => Some(Key::Whole),
            (Kind::Brace, _) if code.has(Traits::TYPE_FIRST) => {
                // Dart's named parameters are no pattern, but are passed by name all the same.
                Some(Key::Whole)
                    .filter(|_| code.kind(code.parent(open)) == Kind::Paren && !starts_item)
            }
            _ if !starts_item => None,
            (_, Kind::Spread) => Some(Key::Rest(open)),
            (Kind::Brace, Kind::Colon) => Some(Key::Name(code.text(target - 2))),
            (Kind::Brace, _) => Some(Key::Name(code.text(target))),
            (Kind::Paren | Kind::Square, _) => code
                .items(code.inside(open))
                .take(8)
                .position(|item| item.contains(&target))
                .map(Key::Index),
            _ => None,
        }
    }

    /// The assignment, loop or declaration that binds `target`, which is the name or a pattern around it.
    fn binding(&mut self, name: At, target: At, mut path: Vec<Key<'a>>) -> Option<Write<'a>> {
        let code = self.code;
        let parent = code.parent(target);
        let mut first = if code.is_member(target) {
            target - 2
        } else {
            target
        };
        let mut after = code.next(target);
        let in_header = code.kind(parent) != Kind::Brace;
        if code.has(Traits::BARE_TUPLES)
            && (code.kind(after) == Kind::Comma || code.kind(first - 1) == Kind::Comma)
        {
            let is_pair = |comma: At, name: At| {
                code.kind(comma) == Kind::Comma && code.kind(name) == Kind::Name
            };
            let index = (0..8)
                .take_while(|step| {
                    first > 2 * step + 2 && is_pair(first - 2 * step - 1, first - 2 * step - 2)
                })
                .count();
            first -= 2 * index as At;
            after += 2
                * (0..8)
                    .take_while(|step| is_pair(after + 2 * step, after + 2 * step + 1))
                    .count() as At;
            path.push(Key::Index(index));
        }
        let before = code.word(first - 1);
        if matches!(before, b"as" | b"rescue")
            || (code.kind(first - 1) == Kind::FatArrow
                && (in_header || code.has(Traits::COMMAND_CALLS)))
        {
            return self.alias(name, first, path);
        }
        if code.word(parent.wrapping_sub(1)) == b"catch"
            && code.kind(parent) == Kind::Paren
            && !code.is_member(parent - 1)
        {
            let end = code.next(code.next(parent));
            return Some(Write {
                scope_end: Some(end),
                ..Write::new(name, Source::Caught, name + 1)
            });
        }
        let typed_first = code.has(Traits::TYPE_FIRST) && self.follows_type(first);
        let declares = is_declarer(before) || typed_first || matches!(before, b"Some" | b"Ok");
        if let Some(write) = self.loop_variable(name, first, after, &mut path) {
            return Some(write);
        }
        let is_statement = first - 1 == parent
            || code.starts_line(first)
            || matches!(before, b"private" | b"public" | b"protected" | b"readonly");
        let is_annotated = match code.kind(after) {
            Kind::Colon => {
                declares
                    || (is_statement
                        && !in_header
                        && code.has(Traits::INDENTED)
                        && code.text(parent) != b"{")
            }
            _ => declares && code.has(Traits::TYPE_AFTER_SPACE),
        };
        if is_annotated {
            let end = code.expression_end(after);
            after = code
                .top_level(after..end)
                .take(REACH as usize)
                .find(|&at| code.kind(at) == Kind::Assign)
                .unwrap_or(end);
        }
        let annotation = if is_annotated || typed_first {
            self.annotation(target)
        } else {
            0..0
        };
        let block_end = if in_header {
            code.next(code.next(parent))
        } else {
            code.partner(parent)
        };
        let declares = declares || code.kind(after) == Kind::Declare;
        let scope_end = (declares && !code.has(Traits::IMPLICIT_DECLARATIONS)).then_some(block_end);
        let is_header = matches!(code.word(parent.wrapping_sub(1)), b"if" | b"while" | b"for");
        let is_named_argument = in_header && !declares && !is_header;
        if !matches!(code.kind(after), Kind::Assign | Kind::Declare) || is_named_argument {
            let is_bare = is_annotated
                || (declares
                    && matches!(
                        code.kind(after),
                        Kind::Semicolon | Kind::Comma | Kind::Brace
                    ));
            return (is_bare && target == name).then(|| Write {
                annotation,
                scope_end,
                ..Write::new(name, Source::Unknown, name + 1)
            });
        }
        let end = if code.has(Traits::BARE_TUPLES) && !in_header {
            code.list_end(after + 1)
        } else {
            code.expression_end(after + 1)
        };
        let mut value = after + 1..end;
        if matches!(
            code.word(code.statement_start(first)),
            b"if" | b"guard" | b"while" | b"switch"
        ) && !in_header
        {
            value.end = self.header_end(value.start).min(end);
        }
        let in_initialiser = code.kind(first - 1) == Kind::Comma
            || (first - 1 == parent && code.kind(end) != Kind::Semicolon);
        if !declares
            && in_initialiser
            && (code.has(Traits::SEMICOLONS)
                || code.kind(code.parent(parent)) == Kind::Paren
                    && matches!(code.kind(end), Kind::Comma))
        {
            return None;
        }
        let setter = name + 2;
        let source = if path == [Key::Index(0)]
            && code.word(setter).starts_with(b"set")
            && code.kind(target) == Kind::Square
        {
            path.clear();
            Source::State {
                initial: value.clone(),
                setter,
            }
        } else {
            Source::Expression(value.clone())
        };
        let keeps_old = !declares && self.is_conditional(first, end);
        Some(Write {
            path,
            annotation,
            scope_end,
            keeps_old,
            ..Write::new(name, source, value.end)
        })
    }

    /// Whether a statement may not run although its block does.
    fn is_conditional(&self, first: At, end: At) -> bool {
        let code = self.code;
        let unbraced = code.kind(code.previous(first)) == Kind::Paren
            && code.word(code.previous(first).wrapping_sub(1)) == b"if";
        unbraced
            || code.word(first - 1) == b"else"
            || matches!(code.kind(first - 1), Kind::And | Kind::Or | Kind::ThinArrow)
            || code.word(code.parent(first) + 1) == b"case"
            || (code.is_modifier(end) && !code.starts_line(end))
    }
}
