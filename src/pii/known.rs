//! Finds given names and terms however they are spelled.
//!
//! A term is reduced to its letters and digits, without case or accents. It matches any run of whole
//! words that spells the same, so spacing and separators make no difference, and `annual` does not
//! hold `Ann`.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use fst::raw::{CompiledAddr, Fst, Output};

use super::bytes::is_hump;
use super::keywords::{Keywords, Words};
use super::{Kind, Span};

static LEGAL_SUFFIXES: Words<128> = Words::of(
    "pty proprietary ltd limited pl inc incorporated llc llp lp plc corp corporation co company gmbh ag sa nv bv
     pte pvt pllc pc",
);

#[rustfmt::skip]
static ABBREVIATIONS: Keywords<&str, 512> = Keywords::new(&[
    ("holdings", "hldgs hldg hldngs hdgs holding"), ("international", "intl int internatl"), ("group", "grp gp"),
    ("services", "svcs svc srvcs serv service"), ("management", "mgmt mgt mngmt"), ("australia", "aust aus"),
    ("investments", "inv invs invest invts investment"), ("enterprises", "ent ents entp enterprise"),
    ("associates", "assoc assocs"), ("association", "assn"), ("brothers", "bros"), ("national", "natl nat"),
    ("manufacturing", "mfg"), ("industries", "ind inds"), ("technologies", "tech technology"),
    ("systems", "sys"), ("solutions", "solns soln sols"), ("partners", "ptnrs ptrs prtnrs"),
    ("properties", "prop props property"), ("development", "dev devt developments"), ("department", "dept"),
    ("construction", "const constr constructions"), ("consulting", "cons consult"), ("engineering", "eng engg"),
    ("financial", "fin finl"), ("insurance", "ins"), ("hospital", "hosp"), ("medical", "med"), ("health", "hlth"),
    ("centre", "ctr cntr center"), ("university", "univ uni"), ("institute", "inst"), ("laboratories", "lab labs"),
    ("pharmaceuticals", "pharma pharm"), ("foundation", "fdn fndn"), ("trust", "tr tst"), ("trustee", "ttee"),
    ("nominees", "nom noms"), ("superannuation", "super"), ("trading", "trdg"), ("transport", "tpt trans"),
    ("logistics", "logs"), ("capital", "cap"), ("communications", "comms"), ("distribution", "dist distn"),
    ("resources", "res"), ("government", "govt"), ("family", "fam"), ("general", "gen"), ("mount", "mt"),
    ("street", "st saint"), ("road", "rd"), ("avenue", "ave"), ("company", "co"), ("corporation", "corp"),
]);

static JOINING_WORDS: Words<8> = Words::of("and the of");

/// How many other words may stand among a term's own.
const MAX_FILLERS: u8 = 2;

/// A longer term is sought by its first words.
const MAX_TERM_WORDS: usize = 32;
/// Over how many words of a text one term may be spread.
const MAX_MATCH_WORDS: usize = 128;
/// A long text is folded in parts, to bound memory.
const PART_BYTES: usize = 256 << 10;

/// What a key of the index is: a whole term, or the first words of one, after which fillers may come.
const WHOLE: u64 = 1;
const FIRST_WORDS: u64 = 2;

/// Names to hide wherever they stand. Cheap to clone.
#[derive(Clone, Default)]
pub struct KnownEntities {
    index: Option<Arc<Fst<Vec<u8>>>>,
}

impl fmt::Debug for KnownEntities {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("KnownEntities").finish_non_exhaustive()
    }
}

impl Hash for KnownEntities {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.index
            .as_ref()
            .map(|index| index.as_bytes())
            .hash(hasher);
    }
}

impl KnownEntities {
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut keys = BTreeMap::new();
        for name in names {
            let name = name.as_ref();
            add_variants(&Folded::new(name), &mut keys);
            if name.contains(['ä', 'ö', 'ü']) {
                let spelled_out = name
                    .replace('ä', "ae")
                    .replace('ö', "oe")
                    .replace('ü', "ue");
                add_variants(&Folded::new(&spelled_out), &mut keys);
            }
        }
        let index =
            (!keys.is_empty()).then(|| Fst::from_iter_map(keys).expect("the keys are sorted"));
        Self {
            index: index.map(Arc::new),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.index.is_none()
    }

    /// Whether a name has no letter or digit to match by.
    pub(super) fn ignores(name: &str) -> bool {
        Folded::new(name).words.is_empty()
    }

    pub(super) fn find(&self, text: &str, found: &mut Vec<Span>) {
        let Some(index) = &self.index else { return };
        let (mut start, mut size) = (0, PART_BYTES);
        while start < text.len() {
            let end = text.ceil_char_boundary(start + size);
            let part = &text[start..end];
            let folded = Folded::new(part);
            // A match that begins in a part's last words is left to the next part, which sees all of it.
            let held_back = if end < text.len() {
                2 * MAX_MATCH_WORDS
            } else {
                0
            };
            let count = folded.words.len().saturating_sub(held_back);
            let search = Search {
                index,
                text: part,
                folded: &folded,
            };
            for (first, word) in folded.words[..count].iter().enumerate() {
                if let Some(last) = search.last_word(first) {
                    let last = &folded.words[folded.with_legal_suffix(part, last)];
                    found.push(
                        Kind::KnownEntity.at(start + word.source.start..start + last.source.end),
                    );
                }
            }
            match folded.words.get(count) {
                _ if end == text.len() => break,
                Some(next) if count > held_back => start += next.source.start,
                _ => size *= 2,
            }
        }
    }
}

fn add_variants(name: &Folded, keys: &mut BTreeMap<Vec<u8>, u64>) {
    let mut add = |words: &[&[u8]], fillers: bool| {
        let key = words.concat();
        // Numbers and long passages match only as they stand.
        if fillers && words.len() <= 8 && !key.iter().all(u8::is_ascii_digit) {
            for count in (1..words.len()).filter(|&count| words[count - 1].len() > 1) {
                *keys.entry(words[..count].concat()).or_default() |= FIRST_WORDS;
            }
        }
        if !key.is_empty() {
            *keys.entry(key).or_default() |= WHOLE;
        }
    };
    let written: Vec<_> = (0..name.words.len().min(MAX_TERM_WORDS))
        .map(|word| name.letters(word))
        .collect();
    add(&written, false);
    let mut core = written.as_slice();
    loop {
        core = match core {
            [rest @ .., b"p", b"l"] if !rest.is_empty() => rest,
            [rest @ .., last] if !rest.is_empty() && LEGAL_SUFFIXES.has(last) => rest,
            _ => break,
        };
    }
    let is_company = core.len() < written.len();
    let mut core = core.to_vec();
    if core.iter().any(|word| !JOINING_WORDS.has(word)) {
        core.retain(|word| !JOINING_WORDS.has(word));
    }
    add(&core, true);
    add(
        &core
            .iter()
            .map(|word| expanded(word).unwrap_or(word))
            .collect::<Vec<_>>(),
        true,
    );
    let key = core.concat();
    if key.iter().all(u8::is_ascii_digit) {
        // A phone number loses its trunk zero behind a country code.
        if let [b'0', rest @ ..] = key.as_slice()
            && rest.len() >= 8
        {
            add(&[rest], false);
        }
    } else if !is_company && (2..=4).contains(&core.len()) {
        // `Nair, Priya` for `Priya Nair`, and the reverse.
        for _ in 1..core.len() {
            core.rotate_left(1);
            add(&core, false);
        }
    }
}

fn expanded(word: &[u8]) -> Option<&'static [u8]> {
    ABBREVIATIONS.get(word).map(str::as_bytes)
}

/// A text as words of lower-case ASCII.
struct Folded {
    letters: Vec<u8>,
    words: Vec<Word>,
}

struct Word {
    letters: Range<usize>,
    source: Range<usize>,
}

impl Folded {
    fn new(text: &str) -> Self {
        let (mut letters, mut words) = (Vec::new(), Vec::<Word>::new());
        let bytes = text.as_bytes();
        // Whether the open word is of digits, if one is open.
        let mut open: Option<bool> = None;
        for (at, symbol) in text.char_indices() {
            let end = at + symbol.len_utf8();
            let before = letters.len();
            if symbol.is_ascii_alphanumeric() {
                letters.push(symbol.to_ascii_lowercase() as u8);
            } else if !symbol.is_ascii() && symbol.is_alphanumeric() {
                let ascii = deunicode::deunicode_char(symbol).unwrap_or(&text[at..end]);
                let kept = ascii
                    .bytes()
                    .filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
                letters.extend(kept.map(|byte| byte.to_ascii_lowercase()));
            } else if !unicode_normalization::char::is_combining_mark(symbol) {
                open = None;
            }
            // Scripts from Thai onward put no spaces between words, and `\n` may be an escape.
            let unspaced = symbol >= '\u{e00}'
                && !('\u{1e00}'..'\u{2000}').contains(&symbol)
                && symbol < '\u{fb00}';
            let after_escape = at >= 2 && bytes[at - 2] == b'\\' && b"nrt".contains(&bytes[at - 1]);
            let is_digit = symbol.is_numeric();
            let continues =
                open == Some(is_digit) && !unspaced && !after_escape && !is_hump(bytes, at);
            match words.last_mut() {
                Some(word) if continues => {
                    (word.letters.end, word.source.end) = (letters.len(), end)
                }
                _ if letters.len() > before => {
                    words.push(Word {
                        letters: before..letters.len(),
                        source: at..end,
                    });
                    open = (!unspaced).then_some(is_digit);
                }
                _ => {}
            }
        }
        Self { letters, words }
    }

    fn letters(&self, word: usize) -> &[u8] {
        self.words
            .get(word)
            .map_or(&[], |word| &self.letters[word.letters.clone()])
    }

    /// The text between a word and the one before it.
    fn gap<'a>(&self, text: &'a str, word: usize) -> &'a str {
        &text[self.words[word - 1].source.end..self.words[word].source.start]
    }

    /// The last word of any `Pty Ltd` or `P/L` that follows the word `last`.
    fn with_legal_suffix(&self, text: &str, mut last: usize) -> usize {
        for _ in 0..3 {
            let length = match (self.letters(last + 1), self.letters(last + 2)) {
                (b"p", b"l") => 2,
                (word, _) if LEGAL_SUFFIXES.has(word) => 1,
                _ => break,
            };
            if !matches!(
                self.gap(text, last + 1),
                " " | ", " | ". " | "_" | "-" | " & "
            ) {
                break;
            }
            last += length;
        }
        last
    }
}

struct Search<'a> {
    index: &'a Fst<Vec<u8>>,
    text: &'a str,
    folded: &'a Folded,
}

/// A place in the index, having read the words before `word`.
#[derive(Clone, Copy)]
struct Step {
    node: CompiledAddr,
    output: Output,
    word: usize,
    fillers: u8,
}

impl Search<'_> {
    /// The last word of the longest term that begins at the word `first`.
    fn last_word(&self, first: usize) -> Option<usize> {
        let mut next = Some(Step {
            node: self.index.root().addr(),
            output: Output::zero(),
            word: first,
            fillers: 0,
        });
        let (mut pending, mut longest) = (Vec::new(), None);
        while let Some(step) = next {
            let letters = self.folded.letters(step.word);
            let spellings = [
                Some(letters).filter(|word| !word.is_empty()),
                expanded(letters),
            ];
            for (read, flags) in spellings
                .into_iter()
                .flatten()
                .filter_map(|word| self.read(step, word))
            {
                if flags & WHOLE != 0 {
                    longest = longest.max(Some(step.word));
                }
                pending.push(read);
                if flags & FIRST_WORDS != 0 {
                    let skips = (1..=MAX_FILLERS - read.fillers).map(|count| Step {
                        word: read.word + usize::from(count),
                        fillers: read.fillers + count,
                        ..read
                    });
                    pending.extend(skips.take_while(|skip| self.is_filler(skip.word - 1)));
                }
            }
            pending.retain(|step| step.word - first < MAX_MATCH_WORDS);
            next = pending.pop();
        }
        longest
    }

    /// The step after reading one more word, and the flags of the key that ends there.
    fn read(&self, mut step: Step, word: &[u8]) -> Option<(Step, u64)> {
        let mut node = self.index.node(step.node);
        for &byte in word {
            let transition = node.transition(node.find_input(byte)?);
            step.output = step.output.cat(transition.out);
            node = self.index.node(transition.addr);
        }
        (step.node, step.word) = (node.addr(), step.word + 1);
        let flags = node
            .is_final()
            .then(|| step.output.cat(node.final_output()).value());
        Some((step, flags.unwrap_or(0)))
    }

    /// Whether a word stands in one phrase with both its neighbours.
    fn is_filler(&self, word: usize) -> bool {
        let breaks = |word| {
            let gap = self.folded.gap(self.text, word);
            let after_initial = self.folded.letters(word - 1).len() == 1;
            gap.contains([',', ';', ':', '!', '?', '\n']) || gap.contains(". ") && !after_initial
        };
        word + 1 < self.folded.words.len() && !breaks(word) && !breaks(word + 1)
    }
}
