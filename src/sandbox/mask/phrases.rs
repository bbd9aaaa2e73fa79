//! The sorted keys of a file's text: whole values, their words, and pairs of words.
//!
//! A key is its tokens run together, so punctuation, spacing and letter case do not matter.

use std::cmp::Ordering;
use std::ops::Range;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::tokens::{self, Class, Token};

/// Longer values are matched by their words and pairs alone.
const MAX_PHRASE_TOKENS: usize = 16;
/// A value of more tokens than this is prose, whose words are often everyday ones.
const MAX_NAME_TOKENS: usize = 4;

/// What Python and pandas print of their own accord. Spelt like this and standing alone, these
/// say nothing about the data.
const VOCABULARY: &str = "Traceback most recent call last File line in module string job py lib \
    python site packages pandas numpy openpyxl core self return raise from import def class None \
    True False nan NaN NaT NA dtype Name Length Index Series DataFrame Empty Columns Column Data \
    columns column rows row entries total Null Non non null Count Dtype dtypes memory usage bytes \
    object str int float bool datetime Timestamp category count unique top freq mean std min max \
    sum size median proportion np array a an the of to is not no and or for with has be by on at \
    as it can cannot could must does x e T f b name type value values key index attribute defined \
    convert invalid argument expected got found named such file directory denied permitted \
    Permission Operation Errno During handling above exception another occurred was direct cause \
    following Freq Unnamed";

/// What a key is. Where one text is several of these, the last holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A word or a pair of words of a long value.
    Prose,
    /// A rare value, or a word of a short one.
    Rare,
    /// A header or a common label.
    Public,
    /// A whole value that identifies somebody.
    Sensitive,
}

struct Key {
    /// Its first bytes, so that most comparisons need not look at the text.
    head: u64,
    range: Range<u32>,
    role: Role,
}

impl Key {
    fn text<'a>(&self, all: &'a [u8]) -> &'a [u8] {
        &all[self.range.start as usize..self.range.end as usize]
    }

    fn order(&self, other: &Self, all: &[u8]) -> Ordering {
        (self.head.cmp(&other.head)).then_with(|| self.text(all).cmp(other.text(all)))
    }
}

pub struct Builder {
    text: Vec<u8>,
    keys: Vec<Key>,
    /// Hashes of keys added lately. Most words recur, and sorting them all would take most of the time.
    recent: Vec<u64>,
    /// The vocabulary and the words of the job's code, in lower case.
    everyday: HashSet<String>,
    familiar: HashSet<String>,
}

impl Builder {
    pub fn new(code: &str) -> Self {
        let words = [VOCABULARY, code].into_iter().flat_map(|text| {
            let tokens = tokens::of_output(text).into_iter();
            let words = tokens.filter(|token| token.class == Class::Letters);
            words.map(move |token| (token.key.into_owned(), text[token.range].to_owned()))
        });
        let (everyday, familiar) = words.unzip();
        Self {
            text: Vec::new(),
            keys: Vec::new(),
            recent: vec![0; 1 << 16],
            everyday,
            familiar,
        }
    }

    /// How many keys it holds, or their worth in text if they are long.
    pub fn load(&self) -> usize {
        self.keys.len().max(self.text.len() / 50)
    }

    /// Adds a value as a whole, and not its words.
    pub fn add_whole(&mut self, tokens: &[Token], role: Role) {
        if matches!(
            tokens,
            [] | [Token {
                class: Class::Digits,
                ..
            }]
        ) || tokens.len() > MAX_PHRASE_TOKENS
        {
            return;
        }
        let start = self.text.len() as u32;
        for (index, token) in tokens.iter().enumerate() {
            self.text.extend(joint(&tokens[..index], token));
            self.text.extend(token.key.bytes());
        }
        let key = &self.text[start as usize..];
        let hash = xxh3_64_with_seed(key, role as u64);
        if std::mem::replace(&mut self.recent[usize::from(hash as u16)], hash) == hash {
            return self.text.truncate(start as usize);
        }
        let head = std::array::from_fn(|index| key.get(index).copied().unwrap_or(0));
        let (head, range) = (u64::from_be_bytes(head), start..self.text.len() as u32);
        self.keys.push(Key { head, range, role });
    }

    /// Adds a secret value with its words. A word too common to be masked alone is masked beside
    /// the neighbour that it has in the value.
    pub fn add_secret(&mut self, text: &str, tokens: &[Token], role: Role) {
        self.add_whole(tokens, role);
        let is_short = role == Role::Sensitive || tokens.len() <= MAX_NAME_TOKENS;
        let part = if is_short { Role::Rare } else { Role::Prose };
        let mut previous_is_weak = false;
        for (index, token) in tokens.iter().enumerate() {
            let is_word = token.class == Class::Letters && token.key.chars().nth(1).is_some();
            let is_everyday = self.everyday.contains(&*token.key);
            if is_word && tokens.len() > 1 && (is_short || !is_everyday) {
                self.add_whole(&tokens[index..=index], part);
            }
            if is_everyday && is_short && (is_word || tokens.len() == 1) {
                self.familiar.remove(&text[token.range.clone()]);
            }
            let is_weak = !is_word || is_everyday;
            if index > 0 && (is_weak || previous_is_weak) {
                self.add_whole(&tokens[index - 1..=index], Role::Prose);
            }
            previous_is_weak = is_weak;
        }
    }

    pub fn finish(mut self) -> Phrases {
        self.keys.sort_unstable_by(|a, b| a.order(b, &self.text));
        let mut phrases = Phrases {
            text: self.text,
            keys: self.keys,
            familiar: self.familiar,
        };
        phrases.dedup();
        phrases
    }
}

/// Keeps two numbers apart in a key, so that 1.25 is not 12.5.
fn joint(before: &[Token], token: &Token) -> Option<u8> {
    let follows_digits = before
        .last()
        .is_some_and(|last| last.class == Class::Digits);
    (follows_digits && token.class == Class::Digits).then_some(b'.')
}

pub struct Phrases {
    text: Vec<u8>,
    /// Sorted by their text, and distinct.
    keys: Vec<Key>,
    /// Exact spellings that the job's author has seen already.
    familiar: HashSet<String>,
}

/// The keys that begin with the bytes read so far. There is at least one, but at the start.
#[derive(Clone, Copy)]
struct State<'a> {
    keys: &'a [Key],
    depth: usize,
}

impl State<'_> {
    /// Of the key that ends here.
    fn role(&self) -> Option<Role> {
        let shortest = self
            .keys
            .first()
            .filter(|key| key.range.len() == self.depth);
        shortest.map(|key| key.role)
    }
}

impl Phrases {
    /// The keys of two shares of a file's columns.
    pub fn merge(mut self, mut other: Self) -> Self {
        let shift = self.text.len() as u32;
        for key in &mut other.keys {
            key.range = key.range.start + shift..key.range.end + shift;
        }
        self.text.append(&mut other.text);
        self.keys.append(&mut other.keys);
        // The stable sort merges two sorted runs in one pass.
        self.keys.sort_by(|a, b| a.order(b, &self.text));
        self.dedup();
        self.familiar.retain(|word| other.familiar.contains(word));
        self
    }

    fn dedup(&mut self) {
        self.keys.dedup_by(|later, first| {
            let is_same = later.order(first, &self.text).is_eq();
            if is_same {
                first.role = first.role.max(later.role);
            }
            is_same
        });
    }

    /// Adds the secret ranges of the text, and says of each token whether it is known to be harmless.
    pub fn find(&self, text: &str, tokens: &[Token], secret: &mut Vec<Range<usize>>) -> Vec<bool> {
        let spelling = |token: &Token| &text[token.range.clone()];
        let familiar: Vec<_> = tokens
            .iter()
            .map(|t| self.familiar.contains(spelling(t)))
            .collect();
        let vocabulary: HashSet<_> = VOCABULARY.split(' ').collect();
        let mut harmless: Vec<_> = tokens
            .iter()
            .map(|t| vocabulary.contains(spelling(t)))
            .collect();
        let mut public_until = 0;
        for (index, token) in tokens.iter().enumerate() {
            let longest = self.longest(text, &tokens[index..]);
            let end = index + longest.map_or(1, |(count, _)| count);
            let is_secret = match longest {
                _ if end <= public_until => false,
                Some((_, Role::Public)) => {
                    harmless[index..end].fill(true);
                    public_until = end;
                    false
                }
                Some((2.., Role::Sensitive | Role::Rare)) => true,
                _ if !familiar[index..end].contains(&false) => false,
                Some(_) => true,
                None => spelling(token).contains("\\x") || self.is_fragment(token),
            };
            if is_secret {
                secret.push(token.range.start..tokens[end - 1].range.end);
            }
        }
        harmless
    }

    /// The longest key that the tokens begin with, as a count of tokens. Text that is cut short
    /// counts as the secret that it may be the start of.
    fn longest(&self, text: &str, tokens: &[Token]) -> Option<(usize, Role)> {
        let mut state = self.start();
        let mut longest = None;
        for (index, token) in tokens.iter().enumerate() {
            let joint = joint(&tokens[..index], token);
            // Columns of numbers are set further apart than the parts of one value.
            if joint.is_some() && !joins_numbers(tokens::gap(text, &tokens[index - 1], token)) {
                break;
            }
            let mut bytes = joint.into_iter().chain(token.key.bytes());
            let Some(next) = bytes.try_fold(state, |state, byte| self.step(state, byte)) else {
                break;
            };
            state = next;
            let is_number = index == 0 && token.class == Class::Digits;
            let cut = (tokens::is_cut(text, token.range.end) && !is_number).then_some(Role::Prose);
            longest = state
                .role()
                .or(cut)
                .map(|role| (index + 1, role))
                .or(longest);
        }
        longest
    }

    /// Whether an unknown word is the start of a secret one, or has one inside it.
    fn is_fragment(&self, token: &Token) -> bool {
        let key = token.key.as_bytes();
        if token.class != Class::Letters || key.len() < 4 {
            return false;
        }
        (0..key.len()).any(|from| {
            let mut state = self.start();
            for (index, &byte) in key[from..].iter().enumerate() {
                let Some(next) = self.step(state, byte) else {
                    return false;
                };
                state = next;
                if index >= 3 && matches!(state.role(), Some(Role::Rare | Role::Sensitive)) {
                    return true;
                }
            }
            // The start of both a header and a secret may be taken for either.
            from == 0 && matches!(state.keys[0].role, Role::Rare | Role::Sensitive)
        })
    }

    fn start(&self) -> State<'_> {
        State {
            keys: &self.keys,
            depth: 0,
        }
    }

    fn step<'a>(&self, State { keys, depth }: State<'a>, byte: u8) -> Option<State<'a>> {
        // No key holds a zero byte, so zero stands for its end.
        let next = |key: &Key| match key.head.to_be_bytes().get(depth) {
            Some(byte) => *byte,
            None => key.text(&self.text).get(depth).copied().unwrap_or(0),
        };
        let keys = &keys[keys.partition_point(|key| next(key) < byte)..];
        let keys = &keys[..keys.partition_point(|key| next(key) == byte)];
        let depth = depth + 1;
        (!keys.is_empty()).then_some(State { keys, depth })
    }
}

fn joins_numbers(gap: &str) -> bool {
    gap.chars().count() <= 2 && gap != "  " && !gap.contains('\n')
}
