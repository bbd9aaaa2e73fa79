//! Splitting names into words, and looking runs of words up in tables.

use super::name::{ByName, Name};

/// The most words of a name that count. A longer name keeps its last ones.
const MOST_WORDS: usize = 12;
/// The most letters of a name that count.
const MOST_LETTERS: usize = 96;
/// The most words in a term.
const LONGEST_TERM: usize = 4;

/// A name's words, in lower case and joined, so that any run of them is a slice.
pub struct Words {
    letters: [u8; MOST_LETTERS],
    bounds: [u8; MOST_WORDS + 1],
    count: usize,
}

impl Words {
    /// Splits at every non-alphanumeric and camelCase hump. Digits stay with the word before them.
    pub fn of(name: &[u8]) -> Self {
        let name = &name[name.len().saturating_sub(MOST_LETTERS)..];
        let mut words = Self {
            letters: [0; MOST_LETTERS],
            bounds: [0; MOST_WORDS + 1],
            count: 0,
        };
        for (length, at) in (0..name.len())
            .filter(|&at| name[at].is_ascii_alphanumeric())
            .enumerate()
        {
            if at == 0 || begins_word(name, at) {
                if words.count == MOST_WORDS {
                    words.bounds.rotate_left(1);
                } else {
                    words.count += 1;
                }
            }
            words.letters[length] = name[at].to_ascii_lowercase();
            words.bounds[words.count] = length as u8 + 1;
        }
        words
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// The words from `start` up to `end`, joined.
    pub fn run(&self, start: usize, end: usize) -> &[u8] {
        &self.letters[usize::from(self.bounds[start])..usize::from(self.bounds[end])]
    }

    /// The last so many words.
    pub fn last(&self, count: usize) -> Self {
        let mut bounds = [0; MOST_WORDS + 1];
        bounds[..=count].copy_from_slice(&self.bounds[self.count - count..=self.count]);
        Self {
            letters: self.letters,
            bounds,
            count,
        }
    }

    /// All but the words at the end that tell how an action went: `Patient saved successfully`.
    pub fn before_outcome(&self) -> Self {
        let is_outcome = |at: &usize| {
            let word = self.run(*at, at + 1);
            (word.len() > 4 && word.ends_with(b"ed"))
                || matches!(word, b"successfully" | b"found" | b"is" | b"are")
        };
        Self {
            count: self.count - (1..self.count).rev().take_while(is_outcome).count(),
            ..*self
        }
    }

    pub fn joined(&self) -> &[u8] {
        self.run(0, self.count)
    }
}

/// Whether the letter or digit at `at`, which is not the first, begins a word.
pub fn begins_word(name: &[u8], at: usize) -> bool {
    let (before, here) = (name[at - 1], name[at]);
    let lower = |at: usize| name.get(at).is_some_and(u8::is_ascii_lowercase);
    // The `s` of `patientIDs` is a plural, not the start of `Ds`.
    let hump = lower(at + 1) && (name[at + 1] != b's' || lower(at + 2));
    !before.is_ascii_alphanumeric()
        || (here.is_ascii_uppercase() && (!before.is_ascii_uppercase() || hump))
}

/// Terms, each with what the rules say of it.
#[derive(Default)]
pub struct Table<T>(ByName<(Box<[u8]>, T)>);

impl<T: Default> Table<T> {
    pub fn entry(&mut self, term: &str) -> &mut T {
        let words = Words::of(term.as_bytes());
        let entry = self.0.entry(Name::of(words.joined()).hash);
        &mut entry
            .or_insert_with(|| (words.joined().into(), T::default()))
            .1
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &T)> {
        self.0.values().map(|(term, entry)| (&**term, entry))
    }

    #[inline]
    pub fn exact(&self, joined: &[u8]) -> Option<&T> {
        self.0.get(&Name::of(joined).hash).map(|(_, entry)| entry)
    }

    /// The first answer for these letters as they are, without a number (`phone2`), or without a plural.
    pub fn find<U>(&self, joined: &[u8], mut pick: impl FnMut(&T) -> Option<U>) -> Option<U> {
        let mut lookup = |key: &[u8]| self.exact(key).and_then(&mut pick);
        let digits = joined
            .iter()
            .rev()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let stem = &joined[..joined.len() - digits];
        let singular = |ending: &[u8]| stem.strip_suffix(ending).filter(|rest| rest.len() > 2);
        lookup(joined)
            .or_else(|| (digits > 0).then(|| lookup(stem))?)
            .or_else(|| lookup(singular(b"s")?))
            .or_else(|| lookup(singular(b"es").filter(|rest| rest.ends_with(b"s"))?))
            .or_else(|| lookup(&[singular(b"ies")?, b"y"].concat()))
    }

    /// The longest term that ends at word `end` and gives an answer, with the word that it starts at.
    pub fn ending_at<U>(
        &self,
        words: &Words,
        end: usize,
        mut pick: impl FnMut(&T) -> Option<U>,
    ) -> Option<(usize, U)> {
        (end.saturating_sub(LONGEST_TERM)..end)
            .find_map(|start| Some((start, self.find(words.run(start, end), &mut pick)?)))
    }

    /// The entries of all terms that stand anywhere in the name, spelled exactly.
    pub fn within<'a>(&'a self, words: &'a Words) -> impl Iterator<Item = &'a T> {
        (0..words.len()).flat_map(move |start| {
            (start + 1..=words.len().min(start + LONGEST_TERM))
                .filter_map(move |end| self.exact(words.run(start, end)))
        })
    }
}

/// `Dob`, of `setDob`.
pub fn without_verb(name: &[u8]) -> &[u8] {
    let rest = name.get(1..).unwrap_or_default();
    &rest[rest
        .iter()
        .take_while(|byte| byte.is_ascii_lowercase())
        .count()..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(name: &str) -> String {
        let words = Words::of(name.as_bytes());
        let parts = (0..words.len()).map(|at| String::from_utf8_lossy(words.run(at, at + 1)));
        parts.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn splits_every_spelling() {
        assert_eq!(split("patientSSNValue"), "patient ssn value");
        assert_eq!(split("$_date_of-birth "), "date of birth");
        assert_eq!(split("icd10Code"), "icd10 code");
        assert_eq!(split("patientIDs"), "patient ids");
        assert_eq!(
            split("a_b_c_d_e_f_g_h_i_j_k_l_m_n"),
            "c d e f g h i j k l m n"
        );
        assert_eq!(split("__"), "");
    }
}
