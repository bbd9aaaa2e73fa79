//! The functions of a file: their names, parameters and bounds.

use super::code::{Code, REACH, Span, is_keyword};
use super::index::{Index, Marked, NameId};
use crate::lexer::{At, Kind, Syntax, Traits};

pub type FunctionId = u32;

#[derive(Clone)]
pub struct Function {
    /// From its first token to just past its last.
    pub span: Span,
    pub name: Option<At>,
    pub parameters: Span,
    /// Its statements, or its one expression.
    pub body: Span,
    /// It has no keyword or name of its own.
    pub is_lambda: bool,
    /// Its last expression is its result.
    pub yields_last: bool,
    pub parent: Option<FunctionId>,
}

/// Every function of a file, in order of their starts.
#[derive(Default)]
pub struct Functions {
    all: Vec<Function>,
    /// From each of these tokens on, this function is the innermost.
    innermost: Vec<(At, Option<FunctionId>)>,
    /// Sorted.
    by_name: Vec<(NameId, FunctionId)>,
}

impl Functions {
    pub fn of(code: Code, index: &Index) -> Self {
        let mut finder = Finder {
            code,
            found: Vec::new(),
            named_until: 0,
        };
        let lambda = code.has(Traits::INDENTED).then_some(&"lambda");
        let keywords = code.syntax.definers.iter().chain(lambda);
        let keywords = keywords.flat_map(|keyword| index.mentions(index.id_of(keyword.as_bytes())));
        let mut headers: Vec<At> = keywords.copied().collect();
        let starting_kinds = starting_kinds(code.syntax);
        for &at in index.marks.iter().filter(|&&at| at > 0) {
            headers.extend(parameters_before(code, at));
            headers.extend((starting_kinds >> code.kind(at) as u8 & 1 != 0).then_some(at));
        }
        headers.sort();
        headers.into_iter().for_each(|at| finder.look_at(at));
        let mut functions = Self {
            all: finder.found,
            ..Self::default()
        };
        functions.all.sort_by_key(|function| function.span.start);
        let mut open = None;
        for id in 0..functions.all.len() {
            let start = functions.all[id].span.start;
            open = functions.leave_until(open, start);
            functions.all[id].parent = open;
            open = Some(id as FunctionId);
            functions.innermost.push((start, open));
            if let Some(name) = functions.all[id].name {
                functions.by_name.push((code.name(name), id as FunctionId));
            }
        }
        functions.leave_until(open, At::MAX);
        functions.by_name.sort_unstable();
        functions
    }

    fn leave_until(&mut self, mut open: Option<FunctionId>, at: At) -> Option<FunctionId> {
        while let Some(function) = open
            .map(|id| &self.all[id as usize])
            .filter(|function| function.span.end <= at)
        {
            open = function.parent;
            let last = self.innermost.last().map_or(0, |&(from, _)| from);
            self.innermost.push((function.span.end.max(last), open));
        }
        open
    }

    pub fn get(&self, id: FunctionId) -> &Function {
        &self.all[id as usize]
    }

    pub fn around(&self, at: At) -> Option<FunctionId> {
        let after = self.innermost.partition_point(|&(from, _)| from <= at);
        self.innermost[..after].last()?.1
    }

    /// The functions around a token, innermost first.
    pub fn all_around(&self, at: At) -> impl Iterator<Item = &Function> {
        let ids = std::iter::successors(self.around(at), |&id| self.get(id).parent);
        ids.map(|id| self.get(id)).take(REACH as usize)
    }

    pub fn starting_at(&self, at: At) -> Option<FunctionId> {
        self.all
            .binary_search_by_key(&at, |function| function.span.start)
            .ok()
            .map(|id| id as FunctionId)
    }

    pub fn named(&self, name: NameId) -> impl Iterator<Item = FunctionId> {
        let later = &self.by_name[self.by_name.partition_point(|&(other, _)| other < name)..];
        let named = later.iter().take_while(move |&&(other, _)| other == name);
        named.map(|&(_, function)| function)
    }

    /// Whether this name is the one that a definition gives, and so no call.
    pub fn is_defined_at(&self, name: At) -> bool {
        self.around(name)
            .is_some_and(|id| self.get(id).name == Some(name))
    }
}

/// The kinds of token, names apart, with which a function may begin.
fn starting_kinds(syntax: &Syntax) -> u64 {
    let kinds = [
        (Kind::FatArrow, Traits::FAT_ARROW_LAMBDAS),
        (Kind::ThinArrow, Traits::THIN_ARROW_LAMBDAS),
        (Kind::Brace, Traits::TRAILING_LAMBDAS),
        (Kind::Pipe, Traits::PIPE_LAMBDAS),
        (Kind::Or, Traits::PIPE_LAMBDAS),
    ];
    let bits = kinds.map(|(kind, traits)| u64::from(syntax.has(traits)) << kind as u8);
    bits.into_iter().sum()
}

/// The tokens that [`Functions::of`] needs marked: those kinds, and what may follow a list of parameters.
pub fn signs_of_functions(syntax: &Syntax) -> Marked {
    let mut marked = [starting_kinds(syntax); _];
    if syntax.has(Traits::BARE_METHODS) {
        for kind in [
            Kind::Brace,
            Kind::Colon,
            Kind::FatArrow,
            Kind::ThinArrow,
            Kind::Name,
        ] {
            marked[Kind::Close as usize] |= 1 << kind as u8;
        }
    }
    marked
}

/// The parenthesis that ends before a marked token, if it can hold the parameters of a method with no keyword.
fn parameters_before(code: Code, at: At) -> Option<At> {
    let goes_on =
        code.kind(at) != Kind::Name || matches!(code.text(at), b"throws" | b"async" | b"where");
    let paren = code.previous(at);
    (goes_on && code.has(Traits::BARE_METHODS) && paren + 1 < at && code.kind(paren) == Kind::Paren)
        .then_some(paren)
}

struct Finder<'a> {
    code: Code<'a>,
    found: Vec<Function>,
    /// The end of the last header, whose brackets and arrows are spoken for.
    named_until: At,
}

impl Finder<'_> {
    #[inline]
    fn look_at(&mut self, at: At) {
        let code = self.code;
        match code.kind(at) {
            Kind::Name => {
                let word = code.text(at);
                if code
                    .syntax
                    .definers
                    .iter()
                    .any(|definer| definer.as_bytes() == word)
                    && !code.is_member(at)
                {
                    self.after_keyword(at);
                } else if word == b"lambda" && code.has(Traits::INDENTED) {
                    let colon = code.ahead(at).find(|&at| code.kind(at) == Kind::Colon);
                    colon.inspect(|&colon| self.lambda(at, at + 1..colon, colon + 1));
                }
            }
            _ if at < self.named_until => {}
            Kind::Paren if code.has(Traits::BARE_METHODS) => self.after_parameters(at),
            Kind::FatArrow | Kind::ThinArrow
                if self.is_arrow(at) && code.kind(at - 1) == Kind::Name =>
            {
                self.lambda(at - 1, at - 1..at, at + 1);
            }
            Kind::Brace if code.has(Traits::TRAILING_LAMBDAS) => self.braced_lambda(at),
            Kind::Pipe | Kind::Or if code.has(Traits::PIPE_LAMBDAS) => self.piped_lambda(at),
            _ => {}
        }
    }

    fn is_arrow(&self, at: At) -> bool {
        match self.code.kind(at) {
            Kind::FatArrow => self.code.has(Traits::FAT_ARROW_LAMBDAS),
            Kind::ThinArrow => self.code.has(Traits::THIN_ARROW_LAMBDAS),
            _ => false,
        }
    }

    /// `def`, `function`, `func`, `fun` or `fn`.
    fn after_keyword(&mut self, keyword: At) -> Option<()> {
        let code = self.code;
        if code.has(Traits::COMMAND_CALLS) {
            return self.keyword_block(keyword);
        }
        let mut header = code
            .ahead(keyword + 1)
            .take_while(|&at| !code.breaks_before(at));
        let mut paren = header
            .find(|&at| matches!(code.kind(at), Kind::Paren | Kind::Semicolon | Kind::Assign))?;
        let after = code.next(paren);
        if code.has(Traits::TYPE_AFTER_SPACE)
            && paren == keyword + 1
            && code.kind(after + 1) == Kind::Paren
        {
            paren = if code.kind(after) == Kind::Name && code.word(after) != b"func" {
                after + 1
            } else {
                paren
            };
        }
        if code.kind(paren) != Kind::Paren {
            return None;
        }
        let mut names = code
            .top_level(keyword + 1..paren)
            .filter(|&at| code.kind(at) == Kind::Name);
        let name = if code.kind(paren - 1) == Kind::Name {
            names.last()
        } else {
            names.next()
        };
        let body = self.body_after(paren, true)?;
        self.push(keyword, name, code.inside(paren), body, false);
        Some(())
    }

    /// A `def` whose block holds its name and parameters.
    fn keyword_block(&mut self, keyword: At) -> Option<()> {
        let code = self.code;
        let block = Some(keyword + 1)
            .filter(|&at| code.kind(at) == Kind::Brace)
            .map(|at| code.inside(at))?;
        let name = block.start
            + if code.kind(block.start + 1) == Kind::Dot {
                2
            } else {
                0
            };
        let (parameters, body) = match code.kind(name + 1) {
            Kind::Paren => (code.inside(name + 1), code.next(name + 1)),
            Kind::Name if !code.starts_line(name + 1) => {
                (name + 1..code.list_end(name + 1), code.list_end(name + 1))
            }
            _ => (name + 1..name + 1, name + 1),
        };
        self.found.push(Function {
            span: keyword..block.end + 1,
            name: Some(name),
            parameters,
            body: body.min(block.end)..block.end,
            is_lambda: false,
            yields_last: true,
            parent: None,
        });
        Some(())
    }

    /// A method with no keyword, or a lambda whose parameters are in parentheses.
    #[inline]
    fn after_parameters(&mut self, paren: At) {
        let code = self.code;
        let mut before = paren - 1;
        if code.kind(before) == Kind::Greater {
            let less = (before.saturating_sub(16)..before).find(|&at| {
                code.kind(at) == Kind::Less && code.after_type_arguments(at) == Some(paren)
            });
            before = less.map_or(before, |less| less - 1);
        }
        let word = code.word(before);
        let is_named = !word.is_empty() && !matches!(word, b"async" | b"return" | b"default");
        let is_statement =
            is_keyword(word) || matches!(code.word(before.wrapping_sub(1)), b"new" | b"case");
        let in_expression = matches!(
            code.kind(before.wrapping_sub(1)),
            Kind::Dot | Kind::Assign | Kind::Colon | Kind::Or | Kind::And
        ) || (code.kind(before.wrapping_sub(1)) == Kind::Question
            && !code.touches(before - 1));
        if is_named && (is_statement || in_expression) {
            return;
        }
        match self.body_after(paren, false) {
            Some(body) if is_named => {
                self.push(before, Some(before), code.inside(paren), body, false)
            }
            Some(body)
                if code.kind(body - 1) != Kind::Colon
                    && (self.is_arrow(body - 1) || code.has(Traits::TYPE_FIRST)) =>
            {
                self.lambda(paren, code.inside(paren), body);
            }
            _ => {}
        }
    }

    /// The first token of the body that follows these parameters and any result type.
    fn body_after(&self, paren: At, has_keyword: bool) -> Option<At> {
        let code = self.code;
        let mut angles = 0;
        for at in code.ahead(code.next(paren)) {
            let is_type = matches!(code.kind(at - 1), Kind::Colon | Kind::Pipe)
                && !code.has(Traits::INDENTED)
                || matches!(code.word(at - 1), b"interface" | b"struct");
            match code.kind(at) {
                Kind::Less => angles += 1,
                Kind::Greater => angles -= 1,
                _ if angles > 0 => {}
                Kind::Brace if !is_type => return Some(at),
                Kind::FatArrow => return Some(at + 1),
                Kind::ThinArrow if self.is_arrow(at) => return Some(at + 1),
                Kind::Assign if has_keyword => return Some(at + 1),
                Kind::Comma if code.has(Traits::THIN_ARROW_LAMBDAS) => {}
                Kind::Semicolon | Kind::Comma | Kind::Assign | Kind::Close => break,
                _ if code.breaks_before(at) => break,
                _ => {}
            }
        }
        None
    }

    /// `{ x -> ... }`, `{ x in ... }` and `do |x| ... end`.
    fn braced_lambda(&mut self, brace: At) {
        let code = self.code;
        let is_value = !code.has(Traits::COMMAND_CALLS)
            && matches!(
                code.kind(brace - 1),
                Kind::Assign | Kind::Paren | Kind::Comma | Kind::Colon
            );
        if !is_value && !code.is_trailing_lambda(brace) {
            return;
        }
        let block = code.inside(brace);
        let first = block.start + At::from(code.kind(block.start) == Kind::Pipe);
        let mut header = code.ahead(first).skip_while(|&at| {
            let is_listed = matches!(
                code.kind(at),
                Kind::Comma | Kind::Colon | Kind::Paren | Kind::Square
            );
            (is_listed || (code.kind(at) == Kind::Name && !is_keyword(code.word(at))))
                && (at == first || !code.breaks_before(at))
        });
        let closer = header.next().filter(|&at| match code.kind(at) {
            Kind::Pipe => first > block.start,
            Kind::ThinArrow => !code.has(Traits::COMMAND_CALLS),
            _ => code.word(at) == b"in",
        });
        self.found.push(Function {
            span: brace..block.end + 1,
            name: self.given_name(brace),
            parameters: first..closer.unwrap_or(first),
            body: closer.map_or(block.start, |closer| closer + 1)..block.end,
            is_lambda: true,
            yields_last: true,
            parent: None,
        });
    }

    /// `|x| ...` and `|| ...`.
    fn piped_lambda(&mut self, pipe: At) {
        let code = self.code;
        if code.kind(pipe - 1).ends_operand() && code.word(pipe - 1) != b"move" {
            return;
        }
        if code.kind(pipe) == Kind::Or {
            return self.lambda(pipe, pipe..pipe, pipe + 1);
        }
        if let Some(closer) = code.ahead(pipe + 1).find(|&at| code.kind(at) == Kind::Pipe) {
            self.lambda(pipe, pipe + 1..closer, closer + 1);
        }
    }

    fn lambda(&mut self, start: At, parameters: Span, body: At) {
        self.push(start, None, parameters, body, true);
    }

    fn push(&mut self, start: At, name: Option<At>, parameters: Span, body: At, is_lambda: bool) {
        let code = self.code;
        let is_block = code.kind(body) == Kind::Brace && !(is_lambda && code.has(Traits::INDENTED));
        // In `a => b => c` all end together, so the end is sought once.
        let outer = self
            .found
            .last()
            .filter(|outer| outer.body.contains(&body) && outer.span.end == outer.body.end);
        let end = match outer.filter(|outer| code.parent(outer.body.start) == code.parent(body)) {
            _ if is_block => code.next(body),
            Some(outer) => outer.span.end,
            None => code.expression_end(body),
        };
        self.named_until = body + At::from(is_block);
        self.found.push(Function {
            span: start..end,
            name: name.or_else(|| self.given_name(start)),
            parameters,
            body: if is_block {
                code.inside(body)
            } else {
                body..end
            },
            is_lambda,
            yields_last: !is_block || code.has(Traits::IMPLICIT_RETURN),
            parent: None,
        });
    }

    /// The variable or key that an anonymous function is given to.
    fn given_name(&self, start: At) -> Option<At> {
        let code = self.code;
        let mut before = start.checked_sub(1)?;
        before = before.checked_sub(At::from(code.word(before) == b"async"))?;
        if code.kind(before) == Kind::Paren && code.word(before.wrapping_sub(1)) == b"useCallback" {
            before = before.checked_sub(2)?;
        }
        if !matches!(
            code.kind(before),
            Kind::Assign | Kind::Declare | Kind::Colon
        ) {
            return None;
        }
        let first = code.statement_start(before);
        let mut typed = (first..before)
            .take(3)
            .filter(|_| code.kind(before) == Kind::Assign);
        let name = typed
            .find(|&at| code.kind(at + 1) == Kind::Colon)
            .unwrap_or(before.wrapping_sub(1));
        (code.kind(name) == Kind::Name).then_some(name)
    }
}
