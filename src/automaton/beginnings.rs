//! The filter's tables: how the keywords begin. They see only letters, each as its place in the alphabet.

/// Letters that are read from each word start.
pub const LOOKAHEAD: usize = 16;
/// What every byte but a letter counts as.
pub const NO_LETTER: u8 = 26;

/// Up to so many spellings, tables of 16 will do, which every processor reads in one step.
const FEW_SPELLINGS: usize = 48;
/// The letters of a word that make its head.
const HEAD: usize = 3;
const HEAD_BITS: u32 = 14;
const QUAD_BITS: u32 = 14;
/// The most letters of a keyword that count.
const LONGEST_SPELLING: usize = 15;

#[derive(Debug, Clone)]
pub struct Beginnings {
    pub sieve: Sieve,
    /// By a hash of the head, which letters every keyword with that head has.
    windows: Box<[Window; 1 << HEAD_BITS]>,
    /// A Bloom filter of each keyword's head and window: two bits of one word for each.
    hashes: Box<[u64; 1 << 10]>,
}

impl Beginnings {
    pub fn of(phrases: &[impl AsRef<[u8]>], has_wide_lookups: bool) -> Self {
        let mut spellings = Vec::new();
        for phrase in phrases {
            Spelling::default().complete(phrase.as_ref(), &mut spellings);
        }
        spellings.sort_unstable();
        spellings.dedup();
        let mut beginnings = Self {
            sieve: Sieve::of(&spellings, has_wide_lookups),
            windows: Box::new([Window::ending_at(LONGEST_SPELLING); _]),
            hashes: Box::new([0; _]),
        };
        for word in spellings.iter().flat_map(Spelling::with_whole_head) {
            let window = &mut beginnings.windows[hash_head(&word.letters)];
            *window = Window::ending_at(window.end().min(word.length));
        }
        for word in spellings.iter().flat_map(Spelling::with_whole_head) {
            let (index, bits) = beginnings.place_of(&word.letters);
            beginnings.hashes[index] |= bits;
        }
        beginnings
    }

    #[inline(always)]
    pub fn may_hold(&self, word: &[u8; LOOKAHEAD]) -> bool {
        let (index, bits) = self.place_of(word);
        self.hashes[index] & bits == bits
    }

    #[inline(always)]
    fn place_of(&self, word: &[u8; LOOKAHEAD]) -> (usize, u64) {
        let head = hash_head(word);
        let letters = self.windows[head].of(word);
        let hash = (letters ^ (head as u64) << 48).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = 1 << (hash >> 48 & 63) | 1 << (hash >> 42 & 63);
        ((hash >> 54) as usize, bits)
    }
}

#[inline(always)]
fn eight_from(word: &[u8; LOOKAHEAD], start: usize) -> u64 {
    u64::from_le_bytes(word[start..].first_chunk().copied().unwrap_or_default())
}

#[inline(always)]
fn hash_head(word: &[u8; LOOKAHEAD]) -> usize {
    let head = eight_from(word, 0) as u32 & ((1 << (8 * HEAD)) - 1);
    hash_to(HEAD_BITS, head)
}

#[inline(always)]
fn hash_to(bits: u32, letters: u32) -> usize {
    (letters.wrapping_mul(0x9e37_79b1) >> (32 - bits)) as usize
}

/// The last eight letters of a beginning, or all of a shorter one: three bits for the letters skipped, and
/// above them, the letters short of eight.
#[derive(Debug, Clone, Copy)]
struct Window(u8);

impl Window {
    fn ending_at(end: usize) -> Self {
        Self((8_usize.saturating_sub(end) << 3 | end.saturating_sub(8)) as u8)
    }

    fn end(self) -> usize {
        usize::from(8 + (self.0 & 7) - (self.0 >> 3))
    }

    #[inline(always)]
    fn of(self, word: &[u8; LOOKAHEAD]) -> u64 {
        eight_from(word, usize::from(self.0 & 7)) & u64::MAX >> (self.0 & 0x38)
    }
}

/// By their hash, the first four letters that a keyword may have.
#[derive(Debug, Clone)]
pub struct Quads(Box<[bool; 1 << QUAD_BITS]>);

impl Quads {
    fn of(spellings: &[Spelling]) -> Self {
        let mut table = Box::new([false; _]);
        for word in spellings.iter().flat_map(Spelling::with_whole_head) {
            let [first, second, third, ..] = word.letters;
            for fourth in word.allowed_at(3) {
                table[Self::hash([first, second, third, fourth])] = true;
            }
        }
        Self(table)
    }

    #[inline(always)]
    pub fn allow(&self, letters: [u8; 4]) -> bool {
        self.0[Self::hash(letters)]
    }

    #[inline(always)]
    fn hash(letters: [u8; 4]) -> usize {
        hash_to(QUAD_BITS, u32::from_le_bytes(letters))
    }
}

/// The first and cheapest test of a word start.
///
/// A table of pairs says, for a pair of letters by its hash, which of eight groups of keywords allow it.
#[derive(Debug, Clone)]
pub enum Sieve {
    /// By the low four bits of the hash. Each table is repeated to fill a vector.
    FewPairs(Box<[[u8; 64]; Self::PAIRS]>),
    ManyPairs(Box<[[u8; 128]; Self::PAIRS]>),
    /// One word at a time is faster than a table of 128 that a processor reads in pieces.
    Quads(Quads),
}

impl Sieve {
    pub const PAIRS: usize = 4;

    fn of(sorted: &[Spelling], has_wide_lookups: bool) -> Self {
        if sorted.len() <= FEW_SPELLINGS {
            Self::FewPairs(Self::tables(sorted, 16))
        } else if has_wide_lookups {
            Self::ManyPairs(Self::tables(sorted, 128))
        } else {
            Self::Quads(Quads::of(sorted))
        }
    }

    fn hash(first: u8, second: u8) -> usize {
        usize::from(5 * first + second)
    }

    /// Keywords with like beginnings share a group.
    fn tables<const LANES: usize>(
        sorted: &[Spelling],
        size: usize,
    ) -> Box<[[u8; LANES]; Self::PAIRS]> {
        let mut tables = [[0; LANES]; Self::PAIRS];
        // A keyword allows anything after its end, and so would spoil the group of a longer one.
        for (lengths, groups) in [(0..4, 0..2), (4..5, 2..3), (5..LOOKAHEAD, 3..8)] {
            let members = || sorted.iter().filter(|it| lengths.contains(&it.length));
            let count = members().count();
            for (rank, keyword) in members().enumerate() {
                let group = groups.start + groups.len() * rank / count;
                for (pair, table) in tables.iter_mut().enumerate() {
                    for first in keyword.allowed_at(pair) {
                        for second in keyword.allowed_at(pair + 1) {
                            table[Self::hash(first, second) % size] |= 1 << group;
                        }
                    }
                }
            }
        }
        Box::new(tables.map(|table| std::array::from_fn(|lane| table[lane % size])))
    }
}

/// The first letters of one way to write a phrase.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Spelling {
    letters: [u8; LOOKAHEAD],
    length: usize,
}

impl Spelling {
    /// Adds each spelling that begins so and goes on with `rest`.
    fn complete(mut self, mut rest: &[u8], spellings: &mut Vec<Self>) {
        while let Some(&byte) = rest.split_off_first() {
            if self.length == LONGEST_SPELLING {
                break;
            }
            if byte == b' ' {
                self.complete(rest, spellings);
            }
            self.letters[self.length] = (byte | 0x20).wrapping_sub(b'a').min(NO_LETTER);
            self.length += 1;
        }
        spellings.push(self);
    }

    fn allowed_at(&self, at: usize) -> std::ops::RangeInclusive<u8> {
        if at < self.length {
            self.letters[at]..=self.letters[at]
        } else {
            0..=NO_LETTER
        }
    }

    /// A keyword that is shorter than a head has one for each way that the text may go on.
    fn with_whole_head(&self) -> impl Iterator<Item = Self> {
        self.allowed_at(1).flat_map(move |second| {
            self.allowed_at(2).map(move |third| {
                let mut word = *self;
                (word.letters[1], word.letters[2]) = (second, third);
                word.length = word.length.max(HEAD);
                word
            })
        })
    }
}
