//! The value of an expression: operators, literals and lists.

use super::Flow;
use super::code::{REACH, Span, is_keyword};
use super::demand::Question;
use super::labels::Labels;
use super::value::{Key, Nature, Value};
use crate::lexer::{At, Kind, Traits};
use crate::rules::vocabulary::{Lists, Owner};

/// The positions of a list that are told apart, which is enough for tuples.
const MOST_POSITIONS: usize = 4;

/// One of the alternatives that an expression may evaluate to.
#[derive(Default)]
struct Branch {
    value: Value,
    operands: usize,
    /// It compares or negates, so it is only ever true or false.
    is_test: bool,
    /// The string that ends just before the next operand.
    label: Option<At>,
}

impl<'a> Flow<'a> {
    pub(super) fn evaluate(&mut self, span: Span) -> Value {
        let code = self.code;
        let (mut result, mut branch, mut at) = (Value::default(), Branch::default(), span.start);
        while at < span.end {
            let (kind, word) = (code.kind(at), code.word(at));
            if let Some(function) = self.lambda_at(at) {
                let value = self.ask(Question::Result(function));
                return self.fields.join(result, value);
            }
            let is_postfix =
                at > span.start && code.touches(at) && code.kind(at - 1).ends_operand();
            match (kind, word) {
                // What stands before `?` or `&&` only decides.
                (Kind::Question, _)
                    if code.has(Traits::TRY_OPERATOR) || code.word(at - 1) == b"try" => {}
                (Kind::Question, _) => {
                    (result, branch) = (
                        if code.word(span.start).is_empty() || !self.follows_colon(span.start..at) {
                            Value::default()
                        } else {
                            result
                        },
                        Branch::default(),
                    )
                }
                (Kind::And, _) | (_, b"and") => branch = Branch::default(),
                (Kind::Or | Kind::Colon | Kind::Comma | Kind::FatArrow | Kind::ThinArrow, _)
                | (_, b"or" | b"else" | b"elsif") => {
                    result = self.finish(result, std::mem::take(&mut branch));
                }
                (Kind::Not, _) if is_postfix => {}
                (Kind::Compare | Kind::Less | Kind::Greater | Kind::Not, _)
                | (_, b"not" | b"typeof" | b"instanceof" | b"is" | b"in") => branch.is_test = true,
                (_, b"for") => break,
                (_, b"if" | b"when" | b"switch" | b"match" | b"case" | b"unless")
                    if code.kind(at + 1) != Kind::Dot =>
                {
                    at = self.after_condition(at, span.end);
                    continue;
                }
                (_, b"as" | b"satisfies") => {
                    let end = code
                        .top_level(at + 1..span.end)
                        .find(|&at| matches!(code.kind(at), Kind::Or | Kind::Colon));
                    branch.value =
                        self.with_type(branch.value, at + 1..end.unwrap_or(span.end).min(at + 16));
                    at = end.unwrap_or(span.end);
                    continue;
                }
                (Kind::Name, _)
                    if is_keyword(word)
                        || matches!(word, b"const" | b"mut" | b"move" | b"out" | b"ref")
                            && code.kind(at + 1) == Kind::Name => {}
                _ if branch.operands == 0
                    && let Some(end) = self.end_of_test(at..span.end) =>
                {
                    (branch.is_test, at) = (true, end);
                    continue;
                }
                _ if kind.ends_operand() || kind.opens() => {
                    at = self.operand(at..span.end, &mut branch);
                    continue;
                }
                _ => {}
            }
            at += 1;
        }
        self.finish(result, branch)
    }

    /// Where a comparison or a condition that starts here ends. Its operands need no evaluation.
    fn end_of_test(&self, span: Span) -> Option<At> {
        let code = self.code;
        let mut tokens = code.top_level(span.clone()).take(REACH as usize);
        let operator = tokens.find(|&at| {
            !matches!(
                code.kind(at),
                Kind::Dot | Kind::Paren | Kind::Square | Kind::Name
            ) || is_keyword(code.word(at))
        })?;
        let decides = match code.kind(operator) {
            Kind::Compare | Kind::And => true,
            Kind::Question => !code.touches(operator),
            _ => false,
        };
        (decides && operator > span.start).then_some(operator)
    }

    /// Whether this is the condition of a second ternary, as in `a ? b : here ? c : d`.
    fn follows_colon(&self, before: Span) -> bool {
        let code = self.code;
        let earlier = std::iter::successors(Some(before.end), |&at| Some(code.previous(at)));
        earlier
            .take(32)
            .take_while(|&at| at >= before.start)
            .any(|at| code.kind(at) == Kind::Colon)
    }

    fn finish(&mut self, result: Value, branch: Branch) -> Value {
        self.fields.join(
            result,
            if branch.is_test {
                Value::of(Nature::Measured)
            } else {
                branch.value
            },
        )
    }

    fn after_condition(&self, keyword: At, end: At) -> At {
        let code = self.code;
        if code.kind(keyword + 1) == Kind::Paren && !code.has(Traits::INDENTED) {
            return code.next(keyword + 1);
        }
        let mut rest = code.top_level(keyword + 1..end);
        rest.find(|&at| {
            code.word(at) == b"else"
                || (code.kind(at) == Kind::Brace && !code.has(Traits::INDENTED))
        })
        .unwrap_or(end)
    }

    /// Adds the operand that starts the span to a branch, and returns where it ends.
    fn operand(&mut self, span: Span, branch: &mut Branch) -> At {
        let code = self.code;
        let (mut value, end) = self.chain(span.clone());
        if let Some(label) = branch.label.take() {
            value = if code.text(span.start - 1) == b"%"
                && code.kind(span.start - 1) == Kind::Operator
            {
                let operands = if code.kind(span.start) == Kind::Paren {
                    code.inside(span.start)
                } else {
                    span.start..end
                };
                self.formatted(label, operands)
            } else {
                self.with_prose(value, label, code.token(label).range())
            };
        }
        branch.label = self.trailing_text(end);
        branch.value = match branch.operands {
            0 => value,
            _ if branch
                .value
                .literal
                .or(value.literal)
                .is_some_and(|at| code.kind(at) == Kind::Text) =>
            {
                self.fields.join(branch.value.as_text(), value.as_text())
            }
            _ => self.fields.join(branch.value, value),
        };
        branch.operands += 1;
        end
    }

    /// The piece of text with which the expression before `end` ends.
    fn trailing_text(&self, end: At) -> Option<At> {
        let code = self.code;
        let in_template =
            code.kind(end - 1) == Kind::Close && code.kind(code.partner(end - 1)) == Kind::Template;
        Some(end - 1 - At::from(in_template)).filter(|&at| code.kind(at) == Kind::Text)
    }

    /// The first part of a chain, unless it is a name.
    pub(super) fn literal_or_group(&mut self, at: At) -> Value {
        let code = self.code;
        match code.kind(at) {
            Kind::Text => self.text_value(at),
            Kind::Number => Value {
                literal: Some(at).filter(|_| code.text(at) != b"0"),
                ..Value::default()
            },
            Kind::Template => self.template(at),
            Kind::Brace if self.is_block(at) => self.last_statement(code.inside(at)),
            Kind::Paren if code.expression_end(at + 1) >= code.partner(at) => {
                self.expression(code.inside(at))
            }
            Kind::Paren | Kind::Square | Kind::Brace => self.list(code.inside(at)),
            _ => Value::default(),
        }
    }

    fn is_block(&self, brace: At) -> bool {
        let code = self.code;
        let before = code.previous(brace);
        let after_condition =
            code.kind(before) == Kind::Paren && is_keyword(code.word(before.wrapping_sub(1)));
        code.text(brace) != b"{"
            || after_condition
            || matches!(code.word(before), b"else" | b"try" | b"do")
    }

    pub(super) fn last_statement(&mut self, block: Span) -> Value {
        let last = self.code.items(block).last();
        last.map_or(Value::default(), |last| self.expression(last))
    }

    fn template(&mut self, open: At) -> Value {
        let code = self.code;
        let mut value = Value::default();
        for at in code.top_level(code.inside(open)) {
            let mut part = if code.kind(at) == Kind::Text {
                self.text_value(at)
            } else {
                self.expression(code.inside(at))
            };
            if code.kind(at) == Kind::Hole && code.kind(at - 1) == Kind::Text {
                part = self.with_prose(part, at - 1, code.token(at - 1).range());
            }
            value.absorb(&part.as_text());
        }
        value
    }

    /// The values that fill a format string's placeholders.
    pub(super) fn formatted(&mut self, format: At, values: Span) -> Value {
        self.items_value(values, Labels::after(self.code, format), Owner::Unknown)
    }

    pub(super) fn evaluate_list(&mut self, span: Span) -> Value {
        self.items_value(span, Labels::default(), Owner::Unknown)
    }

    /// Joins a list's items, each judged with its key or with the string before it.
    pub(super) fn items_value(&mut self, span: Span, mut labels: Labels, owner: Owner) -> Value {
        let code = self.code;
        let mut whole = Value {
            endpoint: self.requested_model(span.clone()),
            ..Value::default()
        };
        let mut last = Value::default();
        for (position, item) in code.items(span).enumerate() {
            if let Some((key, span)) = self.keyed(item.clone()) {
                // Swift puts a value's label after it.
                if code.text(key) == b"forKey" && code.kind(span.start) == Kind::Text {
                    whole.absorb(&self.with_key(last, span.start, owner));
                }
                if !self.meaning(key).is(Lists::INSTRUCTIONS) {
                    let value = self.expression(span);
                    let value = self.with_key(value, key, owner);
                    self.fields
                        .insert(&mut whole, Key::Name(code.text(key)), value);
                }
                continue;
            }
            let mut value = self.expression(item.clone());
            let text = self
                .trailing_text(item.end)
                .filter(|_| matches!(code.kind(item.start), Kind::Text | Kind::Template));
            if let Some(label) = labels.next(code) {
                value = self.with_label(value, &label, owner);
            }
            // `KEY_NAME, value` is as good as `"name", value`.
            let constant = value.literal.filter(|&at| {
                value.nature == Nature::Constant
                    && code.kind(at) == Kind::Text
                    && value.fields.is_none()
            });
            if let Some(text) = text.or(constant).filter(|_| !labels.fills_placeholders()) {
                labels = Labels::after(code, text);
            }
            if code.kind(code.parent(item.start)) == Kind::Brace
                && item.len() == 1
                && code.kind(item.start) == Kind::Name
            {
                let value = self.with_key(value, item.start, owner);
                self.fields
                    .insert(&mut whole, Key::Name(code.text(item.start)), value);
                continue;
            }
            last = value;
            let is_spread = code.kind(item.start) == Kind::Spread;
            if value.fields.is_none() || !is_spread {
                let key = if position < MOST_POSITIONS && !is_spread {
                    Key::Index(position)
                } else {
                    Key::Whole
                };
                if key != Key::Whole || value.is_tainted() {
                    self.fields.insert(&mut whole, key, value);
                }
            }
            whole = self.fields.join(whole, value);
        }
        whole
    }

    /// Splits `key: value`, `key = value` and `key => value`. Ruby's `key:` stands for `key: key`.
    pub(super) fn keyed(&self, item: Span) -> Option<(At, Span)> {
        let code = self.code;
        let indexed =
            code.kind(item.start) == Kind::Square && code.partner(item.start) == item.start + 2;
        let (key, mark) = (item.start + At::from(indexed), code.next(item.start));
        let is_mark = match code.kind(mark) {
            Kind::Colon | Kind::Assign => true,
            Kind::FatArrow => !code.has(Traits::FAT_ARROW_LAMBDAS),
            _ => code.word(mark) == b"to" && code.kind(key) == Kind::Text,
        };
        let is_key =
            matches!(code.kind(key), Kind::Name | Kind::Text) && code.word(key) != b"lambda";
        (is_mark && is_key && mark < item.end).then(|| {
            (
                key,
                if mark + 1 == item.end {
                    key..mark
                } else {
                    mark + 1..item.end
                },
            )
        })
    }
}
