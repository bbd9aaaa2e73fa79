//! Calls that are a model's by what they are given: its host, or a model's name and a prompt.

use foldhash::HashSet;

use super::Flow;
use super::call_shapes::Call;
use super::code::Span;
use super::demand::Question;
use super::value::Value;
use crate::lexer::{At, Kind, Traits};
use crate::rules::sinks::{Parts, Role, SinkId};
use crate::rules::vocabulary::Lists;

impl Flow<'_> {
    /// A request to a model's host, or one that names a model and a prompt.
    pub(super) fn by_arguments(&mut self, name: At, call: &Call) -> Option<SinkId> {
        let code = self.code;
        let Role { parts, method, .. } = self.role(name);
        if !self.may_call_a_model {
            return None;
        }
        if parts.contains(Parts::REQUEST_METHOD) || method & self.tables.any_model != 0 {
            let first = call.arguments.start;
            let is_object = matches!(code.kind(first), Kind::Brace | Kind::Square);
            let request = self.requested_model(if is_object {
                code.inside(first)
            } else {
                call.arguments.clone()
            });
            if request.is_some() {
                return request;
            }
        }
        if !parts.contains(Parts::HTTP) {
            return None;
        }
        // `fetch(OPENAI_URL, ...)`.
        let url = code
            .items(call.arguments.clone())
            .next()?
            .take(8)
            .filter(|&at| code.kind(at) == Kind::Name);
        let named = url
            .filter(|&at| self.meaning(at).is(Lists::ADDRESSES))
            .collect::<Vec<_>>()
            .into_iter()
            .fold(0, |rows, at| rows | self.role(at).client);
        self.best(named & self.tables.model_rows).or_else(|| {
            self.names_an_endpoint()
                .then(|| self.request(name, call).endpoint)?
        })
    }

    /// Whether the file has a model's host or a model's request anywhere. If not, no value can hold one.
    fn names_an_endpoint(&mut self) -> bool {
        let code = self.code;
        let known = self.names_an_endpoint.unwrap_or_else(|| {
            let mut judged = HashSet::default();
            (0..).zip(code.tokens).any(|(at, token)| {
                let (text, list) = (code.text(at), token.parent);
                if text.eq_ignore_ascii_case(b"model") {
                    // The key of `["model"] = ...` is in brackets of its own.
                    return [list, code.parent(list)].into_iter().any(|list| {
                        judged.insert(list) && self.requested_model(code.inside(list)).is_some()
                    }) || code.has(Traits::COMMAND_CALLS);
                }
                token.kind == Kind::Text && self.tables.sinks.host_in(text).is_some()
            })
        });
        *self.names_an_endpoint.insert(known)
    }

    /// A model of any vendor, if these fields or arguments name a `model` and a prompt.
    pub(super) fn requested_model(&mut self, items: Span) -> Option<SinkId> {
        let code = self.code;
        let in_object = code.kind(items.start - 1) == Kind::Brace;
        let items = code
            .items(items)
            .take(if self.may_call_a_model { 16 } else { 0 });
        let keys: Vec<At> = items
            .filter(|item| (in_object && item.len() == 1) || self.keyed(item.clone()).is_some())
            .map(|item| item.start)
            .collect();
        let is_request = keys
            .iter()
            .any(|&key| code.text(key).eq_ignore_ascii_case(b"model"))
            && keys
                .iter()
                .any(|&key| self.role(key).parts.contains(Parts::REQUEST_ARGUMENT));
        self.best(self.tables.any_model).filter(|_| is_request)
    }

    /// All that goes into an HTTP request: its arguments, and whatever its builder was given.
    pub(super) fn request(&mut self, name: At, call: &Call) -> Value {
        let code = self.code;
        let mut value = self.list(call.arguments.clone());
        if code.is_member(name) {
            value.absorb(&self.ask(Question::Expression(code.path_start(name), name - 1)));
        }
        value
    }
}
