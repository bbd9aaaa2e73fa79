//! Flow mode: follows sensitive values through one file into sinks.
//!
//! The work runs backwards. `sinks` finds the sink calls and asks what their arguments hold; `expressions`,
//! `chains`, `calls` and `reads` answer by asking about the parts; `demand` remembers each answer. Code that no
//! sink depends on is never evaluated.

mod bindings;
mod call_shapes;
mod calls;
mod chains;
mod clients;
mod code;
mod demand;
mod explain;
mod expressions;
mod functions;
mod index;
mod labels;
mod names;
mod parameters;
mod reads;
mod requests;
mod sinks;
mod test_paths;
mod value;
mod variables;
mod writes;

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::Leak;
use crate::lexer::{At, Language, Lexed};
use crate::rules::Tables;
use crate::rules::sinks::{Role, SinkId};
use crate::rules::vocabulary::Meaning;
pub use crate::rules::{Rules, Seen};
use clients::Given;
use code::{Code, Span};
use demand::{Answers, Context, ContextId};
use functions::{FunctionId, Functions};
use index::{Index, NO_NAME, NameId};
use names::Names;
pub use test_paths::is_test_path;
use value::{Fields, Trail};
use variables::{State, Variable};

/// One worker's buffers and memory of names. Reuse it from file to file.
#[derive(Default)]
pub struct Analyzer {
    pub buffers: Buffers,
    names: Names,
}

/// What grows with the largest file.
#[derive(Default)]
pub struct Buffers {
    lexed: Lexed,
    index: Index,
    answers: Answers,
}

impl Analyzer {
    /// Adds the leaks of one source, in order.
    pub fn find(
        &mut self,
        rules: &Rules,
        source: &[u8],
        language: Language,
        is_test: impl FnOnce() -> bool,
        leaks: &mut Vec<Leak>,
    ) {
        let seen = rules.keywords_in(source, language);
        if seen.is_candidate() {
            self.find_given(rules, (source, language), seen, is_test, leaks);
        }
    }

    /// As [`Self::find`], past the keyword gate.
    pub fn find_given(
        &mut self,
        rules: &Rules,
        (source, language): (&[u8], Language),
        seen: Seen,
        is_test: impl FnOnce() -> bool,
        leaks: &mut Vec<Leak>,
    ) {
        let tables = rules.tables();
        self.names.follow(tables);
        let Buffers {
            lexed,
            index,
            answers,
        } = &mut self.buffers;
        lexed.lex(source, language);
        let (syntax, callees) = (language.syntax(), tables.sinks.callees(&seen));
        index.fill(
            source,
            &mut lexed.tokens,
            callees,
            &functions::signs_of_functions(syntax),
        );
        let code = Code {
            source,
            tokens: &lexed.tokens,
            syntax,
        };
        answers.clear();
        let is_minified = code.is_minified();
        let mut flow = Flow {
            code,
            index,
            language,
            rules,
            tables,
            names: &mut self.names,
            in_health_code: seen.is_health_code() && !is_minified,
            seen,
            may_call_a_model: seen.may_call_a_model() || seen.rows() & tables.model_rows != 0,
            is_minified,
            facts: vec![Facts::default(); index.name_count()],
            functions: OnceCell::new(),
            names_an_endpoint: None,
            speaks_fhir: OnceCell::new(),
            variables: HashMap::default(),
            states: Vec::new(),
            origins: Vec::new(),
            answers,
            context: None,
            contexts: Vec::new(),
            context_ids: HashMap::default(),
            fuel: 4 * code.tokens.len() + 4096,
            fields: Fields::default(),
            trail: Trail::default(),
        };
        let reached = flow.reached_sinks();
        let is_test = !reached.is_empty() && is_test();
        leaks.extend(reached.iter().map(|reached| flow.explain(reached, is_test)));
    }

    /// Whether a literal that is given to this name must be masked.
    pub fn names_data(&mut self, rules: &Rules, name: &[u8]) -> bool {
        self.names.follow(rules.tables());
        self.names
            .meaning(name, rules.tables(), true)
            .is_worth_masking()
    }

    /// Lexes a source without looking for leaks.
    pub fn lex(&mut self, source: &[u8], language: Language) {
        self.buffers.lexed.lex(source, language);
    }

    /// The tokens of the last source that was lexed, which any with leaks was.
    pub fn lexed(&self) -> &Lexed {
        &self.buffers.lexed
    }
}

/// The analysis of one file.
struct Flow<'a> {
    code: Code<'a>,
    index: &'a Index,
    language: Language,
    rules: &'a Rules,
    tables: &'a Tables,
    names: &'a mut Names,
    seen: Seen,
    in_health_code: bool,
    /// If not, nothing needs the evidence that only a model call takes.
    may_call_a_model: bool,
    /// Its short names were chosen by a tool, and mean nothing.
    is_minified: bool,

    facts: Vec<Facts>,
    functions: OnceCell<Functions>,
    names_an_endpoint: Option<bool>,
    speaks_fhir: OnceCell<bool>,
    variables: HashMap<(NameId, bool, At), Rc<Variable>>,
    states: Vec<State<'a>>,
    origins: Vec<Given>,

    answers: &'a mut Answers,
    context: Option<ContextId>,
    contexts: Vec<Context>,
    context_ids: HashMap<(FunctionId, At, Option<ContextId>), ContextId>,
    /// Tokens that may still be read again, for a particular call, scope or cycle. It keeps the work linear.
    fuel: usize,
    fields: Fields<'a>,
    trail: Trail,
}

impl<'a> Flow<'a> {
    fn functions(&self) -> &Functions {
        self.functions
            .get_or_init(|| Functions::of(self.code, self.index))
    }

    /// Every token that is the same name as this one, in order.
    fn mentions(&self, name: At) -> &'a [At] {
        self.index.mentions(self.code.name(name))
    }

    fn mentions_of(&self, name: &[u8]) -> &'a [At] {
        self.index.mentions(self.index.id_of(name))
    }

    /// A minifier gives one short name to thousands of things, so such a name is followed only close by.
    fn is_meaningless(&self, name: At) -> bool {
        self.is_minified && self.code.text(name).len() <= 2
    }

    fn speaks_fhir(&self) -> bool {
        let mentions =
            |word: &str| memchr::memmem::find(self.code.source, word.as_bytes()).is_some();
        *self
            .speaks_fhir
            .get_or_init(|| ["fhir", "Fhir", "FHIR"].into_iter().any(mentions))
    }

    #[inline]
    fn meaning(&mut self, at: At) -> Meaning {
        let name = self.code.name(at);
        if let Some(known) = self.facts[name as usize].meaning {
            return known;
        }
        let meaning = self.meaning_of(self.code.text(at));
        self.facts[name as usize].meaning = Some(meaning).filter(|_| name != NO_NAME);
        meaning
    }

    fn meaning_of(&mut self, name: &[u8]) -> Meaning {
        self.names.meaning(name, self.tables, self.in_health_code)
    }

    #[inline]
    fn role(&mut self, at: At) -> Role {
        let name = self.code.name(at);
        if self.facts[name as usize].has_no_role {
            return Role::default();
        }
        let role = self.names.role(self.code.text(at), self.tables);
        self.facts[name as usize].has_no_role = role.is_none() && name != NO_NAME;
        role.copied().unwrap_or_default()
    }
}

/// What has been worked out for one of a file's names.
#[derive(Clone, Default)]
struct Facts {
    meaning: Option<Meaning>,
    has_no_role: bool,
    /// The sink that it is another name for.
    alias: Option<SinkId>,
    /// Its part of [`Flow::origins`], once that has been sought.
    origins: Option<Span>,
}
