//! The one Aho-Corasick automaton, run anchored at the word starts that pass the filter.

mod beginnings;
pub(crate) mod filter;

use std::ops::ControlFlow;
use std::sync::OnceLock;

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton as _, StateID};
use aho_corasick::nfa::contiguous::NFA;
use fearless_simd::Level;

use filter::Filter;

/// Finds keywords that begin a word, in any letter case.
///
/// A word begins after a non-letter, at a camelCase hump, and at the last capital of a run
/// (`HTTPPatient`). Where a keyword ends is for the caller to check.
#[derive(Debug, Clone)]
pub struct Automaton {
    keywords: Vec<Vec<u8>>,
    /// For all the keywords. Not built for a caller that brings its own.
    filter: OnceLock<Filter>,
    level: Level,
    nfa: NFA,
    start: StateID,
}

/// Why keywords do not compile.
#[derive(Debug, thiserror::Error)]
pub enum AutomatonError {
    #[error("keyword number {0} does not begin with an ASCII letter")]
    NotAWord(usize),
    #[error(transparent)]
    Build(#[from] aho_corasick::BuildError),
    #[error(transparent)]
    Start(#[from] aho_corasick::MatchError),
}

impl Automaton {
    /// Compiles keywords, each of which begins with an ASCII letter, for this processor.
    pub fn new(
        keywords: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Self, AutomatonError> {
        Self::with_level(keywords, Level::new())
    }

    /// Compiles keywords for one set of vector instructions.
    pub fn with_level(
        keywords: impl IntoIterator<Item = impl AsRef<[u8]>>,
        level: Level,
    ) -> Result<Self, AutomatonError> {
        let keywords: Vec<Vec<u8>> = keywords
            .into_iter()
            .map(|keyword| keyword.as_ref().to_ascii_lowercase())
            .collect();
        let is_word = |keyword: &Vec<u8>| keyword.first().is_some_and(u8::is_ascii_alphabetic);
        if let Some(index) = keywords.iter().position(|keyword| !is_word(keyword)) {
            return Err(AutomatonError::NotAWord(index));
        }
        let nfa = NFA::builder().prefilter(false).build(&keywords)?;
        Ok(Self {
            keywords,
            filter: OnceLock::new(),
            start: nfa.start_state(Anchored::Yes)?,
            level,
            nfa,
        })
    }

    /// Calls back with the index and offset of every keyword, by offset and then by length.
    #[inline]
    pub fn find(
        &self,
        haystack: &[u8],
        visit: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.find_behind(self.filter(), haystack, visit)
    }

    /// A narrower filter, for the keywords that begin these phrases. It keeps a common first word
    /// cheap. The phrase `date of birth` also covers `dateOfBirth` and `date_of_birth`.
    pub fn filter_for(&self, phrases: &[impl AsRef<[u8]>]) -> Filter {
        Filter::new(phrases, self.level)
    }

    /// As [`Self::find`], but may pass over a keyword that begins none of the filter's phrases.
    #[inline]
    pub fn find_behind(
        &self,
        filter: &Filter,
        haystack: &[u8],
        mut visit: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        filter.candidates(haystack, |offset| {
            let mut state = self.start;
            for (length, byte) in (1..).zip(&haystack[offset..]) {
                state = (self.nfa).next_state(Anchored::Yes, state, byte.to_ascii_lowercase());
                if !self.nfa.is_special(state) {
                    continue;
                }
                if self.nfa.is_dead(state) {
                    break;
                }
                for index in 0..self.nfa.match_len(state) {
                    // A state also lists the keywords that are a suffix of its text.
                    let keyword = self.nfa.match_pattern(state, index);
                    if self.nfa.pattern_len(keyword) == length {
                        visit(keyword.as_usize(), offset)?;
                    }
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// The filter that stands before the automaton.
    pub fn filter(&self) -> &Filter {
        self.filter.get_or_init(|| self.filter_for(&self.keywords))
    }
}

/// Every set of vector instructions that this processor runs.
#[cfg(test)]
pub(crate) fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lower = [
        best.as_avx2().map(Level::Avx2),
        best.as_sse4_2().map(Level::Sse4_2),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let lower = [None];
    let lower = lower.into_iter().flatten();
    [best, Level::baseline()].into_iter().chain(lower).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hits(automaton: &Automaton, haystack: &[u8]) -> Vec<(usize, usize)> {
        let mut hits = Vec::new();
        let _ = automaton.find(haystack, |keyword, offset| {
            hits.push((offset, keyword));
            ControlFlow::Continue(())
        });
        hits
    }

    fn naive(keywords: &[Vec<u8>], text: &[u8]) -> Vec<(usize, usize)> {
        let at = |index: usize| text.get(index).copied().unwrap_or(b' ');
        let begins_word = |index: usize| {
            let (before, after) = (at(index.wrapping_sub(1)), at(index + 1));
            let beside_small = before.is_ascii_lowercase() || after.is_ascii_lowercase();
            !before.is_ascii_alphabetic() || at(index).is_ascii_uppercase() && beside_small
        };
        let mut hits = Vec::new();
        for offset in (0..text.len()).filter(|&offset| begins_word(offset)) {
            for (index, keyword) in keywords.iter().enumerate() {
                let word = text.get(offset..offset + keyword.len());
                if word.is_some_and(|word| word.eq_ignore_ascii_case(keyword)) {
                    hits.push((offset, index));
                }
            }
        }
        hits
    }

    #[test]
    fn finds_every_keyword_at_each_kind_of_word_start() {
        let automaton = Automaton::new(["patient", "pat", "dob", "tient"]).unwrap();
        let found = hits(&automaton, b"outpatient HTTPPatient getDOB _pat");
        assert_eq!(found, [(15, 1), (15, 0), (26, 2), (31, 1)]);
    }

    #[test]
    fn finds_a_first_word_in_every_spelling_of_its_phrase() {
        let automaton = Automaton::new(["e", "id"]).unwrap();
        let filter = automaton.filter_for(&["e mail", "id no 2"]);
        let finds = |text: &str| {
            let stop = |_, _| ControlFlow::Break(());
            automaton
                .find_behind(&filter, text.as_bytes(), stop)
                .is_break()
        };
        for text in [
            "email", "eMail", "E_MAIL", "e-mail", "e.mail", "idNo2", "id no_2", "ID/no2",
        ] {
            assert!(finds(text), "{text}");
        }
        assert!(!finds("else e.message idle id_name"));
    }

    #[test]
    fn refuses_a_keyword_that_no_word_begins_with() {
        assert!(Automaton::new([".track("]).is_err());
        assert!(Automaton::new([""]).is_err());
    }

    #[test]
    fn equals_a_naive_search_at_every_level() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in [12, 80].repeat(20) {
            let mut draw = |alphabet: &[u8], lengths| -> Vec<u8> {
                let length = rng.usize(lengths);
                let mut pick = || *rng.choice(alphabet).unwrap();
                (0..length).map(|_| pick()).collect()
            };
            let keywords: Vec<Vec<u8>> = (0..count)
                .map(|_| [draw(b"aBz", 1..2), draw(b"aaaab._", 1..10)].concat())
                .collect();
            let text = draw(b"aaaaaAAbBzZ._ @[`{\xc1\xe1\0", 0..2500);
            let expected = naive(&keywords, &text);
            for level in levels() {
                let mut found = hits(&Automaton::with_level(&keywords, level).unwrap(), &text);
                found.sort_unstable();
                assert_eq!(found, expected, "{level:?}");
            }
        }
    }
}
