//! The one automaton, which decides whether a file is worth lexing.
//!
//! It may let too much through, but whatever flow takes for a sink or for data must show here: the tests in
//! `flow::gate` compare the findings with and without it.
//! Most files name no data and end after one pass. Each later pass seeks only what the earlier ones leave open.

mod comments;
mod place;
mod seen;
mod terms;

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use foldhash::HashMap;
use memchr::memmem::Finder;

use super::CustomRules;
use crate::automaton::filter::Filter;
use crate::automaton::{Automaton, AutomatonError};
use crate::lexer::Language;
use comments::Comments;
use place::{end_of_term, is_encoded, name_around};
pub use seen::Seen;
use seen::Signs;
use terms::{EVERY_GROUP, Groups, Term, Terms};

/// Finds terms in any spelling: the automaton matches a term's first word, and the rest is checked in place.
pub struct Keywords {
    automaton: Automaton,
    data: Pass,
    patient_talk: Pass,
    sinks: Pass,
    methods: Pass,
    wordless_hosts: Vec<(Finder<'static>, Seen)>,
}

/// The terms that one pass over a file seeks.
struct Pass {
    /// For each keyword, its length and its terms.
    terms: Vec<(usize, Vec<Term>)>,
    /// One for each group, and the last for all. Each is built when first needed.
    filters: [OnceLock<(Filter, Seen)>; Groups::BITS as usize + 1],
}

/// The text that is searched.
#[derive(Clone, Copy)]
struct Haystack<'a> {
    text: &'a [u8],
    language: Language,
}

impl Keywords {
    pub fn new(custom: &CustomRules) -> Result<Self, AutomatonError> {
        let all = [
            Terms::of_data(custom),
            Terms::of_patient_talk(),
            Terms::of_sinks(custom),
            Terms::of_methods(),
        ];
        let keywords = all.iter().flat_map(|terms| terms.0.keys());
        let keywords: BTreeSet<Vec<u8>> = keywords.cloned().collect();
        let [data, patient_talk, sinks, methods] = all.map(|mut terms| Pass {
            terms: (keywords.iter())
                .map(|word| (word.len(), terms.0.remove(word).unwrap_or_default()))
                .collect(),
            filters: [const { OnceLock::new() }; _],
        });
        Ok(Self {
            automaton: Automaton::new(&keywords)?,
            data,
            patient_talk,
            sinks,
            methods,
            wordless_hosts: terms::wordless_hosts()
                .map(|(host, shows)| (Finder::new(host), shows))
                .collect(),
        })
    }

    /// What a whole file holds. `is_data` is the vocabulary's word on a name with a common word in it.
    pub fn in_file(
        &self,
        text: &[u8],
        language: Language,
        is_data: impl Fn(&[u8]) -> bool,
    ) -> Seen {
        let (file, mut seen) = (Haystack { text, language }, Seen::default());
        self.search(&self.data, EVERY_GROUP, file, &mut seen, |_| true);
        if !seen.has_data() {
            return seen;
        }
        let in_code = || {
            let mut comments = Comments::new(text, language.syntax());
            move |term: Range<usize>| !comments.hold(term.start)
        };
        let group = 1 << language.index();
        self.search(&self.sinks, group, file, &mut seen, in_code());
        self.search_wordless(text, &mut seen);
        let mut open = seen.clients & !seen.methods;
        while open != 0 {
            let row = 1 << open.trailing_zeros();
            self.search(&self.methods, row, file, &mut seen, in_code());
            open -= row;
        }
        if seen.is_candidate() && !seen.signs.contains(Signs::SURE_DATA) {
            seen.signs -= Signs::DATA;
            let (mut in_code, mut judged) = (in_code(), HashMap::default());
            self.search(&self.data, EVERY_GROUP, file, &mut seen, |term| {
                let name = name_around(text, term.clone());
                // At a name's end it may be a label, or have its noun in the next name.
                let ends_name = term.end == name.end;
                let name = &text[name];
                // Asked last, so that it is asked once for each comment: its first yes ends the search.
                (ends_name || *judged.entry(name).or_insert_with(|| is_data(name))) && in_code(term)
            });
        }
        seen
    }

    /// Adds what one window of a file holds. The windows may come in any order.
    pub fn in_window(&self, text: &[u8], language: Language, seen: &mut Seen) {
        let window = Haystack { text, language };
        for (pass, groups) in [
            (&self.data, EVERY_GROUP),
            (&self.sinks, 1 << language.index()),
            (&self.methods, EVERY_GROUP),
        ] {
            self.search(pass, groups, window, seen, |_| true);
        }
        self.search_wordless(text, seen);
    }

    fn search_wordless(&self, text: &[u8], seen: &mut Seen) {
        for (host, shows) in &self.wordless_hosts {
            if host.find(text).is_some() {
                *seen = seen.with(*shows);
            }
        }
    }

    pub fn speaks_of_a_patient(&self, text: &[u8], language: Language) -> bool {
        let (string, mut seen) = (Haystack { text, language }, Seen::default());
        self.search(&self.patient_talk, EVERY_GROUP, string, &mut seen, |_| true);
        seen != Seen::default()
    }

    /// Adds the terms that tell something new and that `counts` accepts, until the pass has no more to tell.
    fn search(
        &self,
        pass: &Pass,
        groups: Groups,
        Haystack { text, language }: Haystack,
        seen: &mut Seen,
        mut counts: impl FnMut(Range<usize>) -> bool,
    ) {
        let (filter, most) = pass.filter(groups, &self.automaton);
        if seen.with(*most) == *seen {
            return;
        }
        let _ = self.automaton.find_behind(filter, text, |keyword, start| {
            let (length, terms) = &pass.terms[keyword];
            for term in terms.iter().filter(|term| term.groups & groups != 0) {
                if seen.with(term.shows) != *seen
                    && let Some(end) =
                        end_of_term(text, start + length, &term.rest, term.shows.has_data())
                    && term.place.holds(text, start..end, language.syntax())
                    && !is_encoded(text, start..end)
                    && counts(start..end)
                {
                    *seen = seen.with(term.shows);
                }
            }
            if seen.with(*most) == *seen {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        });
    }
}

impl Pass {
    /// The filter for one group or for all, and all that their terms can show.
    fn filter(&self, groups: Groups, automaton: &Automaton) -> &(Filter, Seen) {
        let slot = match groups {
            EVERY_GROUP => Groups::BITS,
            one => one.trailing_zeros(),
        };
        self.filters[slot as usize].get_or_init(|| {
            let terms = self.terms.iter().flat_map(|(_, terms)| terms);
            let (mut phrases, mut most) = (Vec::new(), Seen::default());
            for term in terms.filter(|term| term.groups & groups != 0) {
                most = most.with(term.shows);
                // What may follow a short word tells more than the word does.
                let endings: &[&[u8]] = match term.place.is_whole_name() {
                    true => &[b"(", b"async"],
                    false => &[b""],
                };
                phrases.extend(endings.iter().map(|end| [&term.phrase, *end].concat()));
            }
            (automaton.filter_for(&phrases), most)
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::lexer::Language;
    use crate::rules::{CustomRules, Rules, Seen};

    fn judge(cases: &[(&str, &str, bool)]) {
        let rules = Rules::compile(&CustomRules::default()).unwrap();
        for &(language, code, expected) in cases {
            let seen = rules.keywords_in(code.as_bytes(), Language::from_name(language).unwrap());
            assert_eq!(seen.is_candidate(), expected, "{code}");
        }
    }

    #[test]
    fn a_sink_needs_its_whole_name_its_receiver_or_its_method() {
        judge(&[
            ("java", "System\n  .out\n  .format(ssn)", true),
            ("java", "String.format(ssn); System.exit(1)", false),
            ("java", "c.chat().completions().create(ssn)", true),
            ("java", "builder.with(ssn).create()", false),
            ("java", "Log.d(ssn)", true),
            ("java", "logAudit(ssn)", false),
            ("php", "queryNoLog($ssn);", false),
            ("go", "fmt.Fprintf(os.Stderr, f, ssn)", true),
            ("go", "fmt.Fprintf(page, f, ssn)", false),
            ("ts", "this._loggerService.info(ssn)", true),
            ("ts", "const say = console.warn; say(ssn)", true),
            ("ts", "rootSpan.setAttribute('a', ssn)", true),
            ("ts", "<span>{ssn}</span>", false),
            ("ts", "api.create({ model, messages: [ssn] })", true),
            ("ts", "messages.push(ssn)", false),
            ("ts", "askAiAgain(ssn)", true),
            ("ts", "aids = aiFlag + ssn", false),
            ("cs", "Console.Error.WriteLineAsync(ssn)", true),
            ("py", "print(width)", false),
            ("ts", "window.gtag?.('set', { ssn })", true),
            ("ts", "analytics.identify(id, { name: n })", true),
        ]);
    }

    #[test]
    fn a_common_word_counts_only_in_code_and_only_as_data() {
        judge(&[
            ("ts", "console.log(userAgent, emailPattern)", false),
            ("ts", "console.log(userAgent, userAddress)", true),
            ("ts", "// for the user\nconsole.log(a)", false),
            ("ts", "/**\n * A\n * user\n */\nconsole.log(a)", false),
            ("ts", "/**\n * A\n */ console.log(user)\n/* b */", true),
            ("ts", "/* a */\nconsole.log(2\n * user.age)\n/* b */", true),
            ("ts", "console.log('a // b', user)\n", true),
            ("ts", "// console.log(1)\nsave(ssn)", false),
            ("py", "# the user\nprint(a)", false),
            ("py", "print(f'''\n# Email: {a}\n''')", true),
            ("py", "print(f'''\n# Email:\n{a}\n''')", true),
            ("py", "print(a // user.age)\n", true),
        ]);
    }

    #[test]
    fn base64_spells_no_words() {
        let noise = "Qm9R7xZK4TpW".repeat(4);
        judge(&[
            (
                "ts",
                &format!("console.log(a, '{noise}+Ssn/{noise}')"),
                false,
            ),
            ("ts", &format!("console.log('{noise}', ssn)"), true),
            (
                "ts",
                &format!("console.log(get('{}patients'))", "/api/records/".repeat(6)),
                true,
            ),
        ]);
    }

    #[test]
    fn the_windows_of_a_file_add_up_in_any_order() {
        let rules = Rules::compile(&CustomRules::default()).unwrap();
        let mut seen = Seen::default();
        for window in ["s.setAttribute(", "ssn)", "const s = span;"] {
            let language = Language::from_name("ts").unwrap();
            rules.keywords_in_window(window.as_bytes(), language, &mut seen);
        }
        assert!(seen.is_candidate());
    }
}
