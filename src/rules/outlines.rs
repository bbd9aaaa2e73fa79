//! A test by three letters, which spares most names a look-up in the sinks' table.

use super::name::Name;

/// The low five bits of a name's first two bytes and of its last, after any one sigil.
#[derive(Clone, Copy)]
pub struct Outline(u16);

const OUTLINES: usize = 1 << 15;
const UNDERSCORE: usize = 31;

impl Outline {
    #[inline]
    pub fn of(name: Name) -> Self {
        let has_sigil = !(name.head as u8).is_ascii_alphabetic();
        let start = (name.head >> (8 * u32::from(has_sigil))) as u16;
        Self((start & 31) << 10 | (start >> 8 & 31) << 5 | u16::from(name.last & 31))
    }
}

bitflags::bitflags! {
    /// What a file must have shown for a name to be worth a look.
    #[derive(Clone, Copy)]
    pub struct Needs: u8 {
        const NOTHING = 1;
        const LOGGER = 1 << 1;
        /// Analytics or an error reporter.
        const REPORTER = 1 << 2;
        const MODEL = 1 << 3;
        /// A wrapper, whose name may be anything.
        const WRAPPER = 1 << 4;
    }
}

pub struct Outlines(Box<[Needs; OUTLINES]>);

impl Outlines {
    pub fn new() -> Self {
        let mut outlines = Box::new([Needs::WRAPPER; OUTLINES]);
        // Behind two sigils, the first letters are not known.
        outlines[UNDERSCORE << 10..].fill(Needs::all());
        Self(outlines)
    }

    /// Adds every spelling of these letters as a whole name, or as the first word of one.
    pub fn add(&mut self, letters: &[u8], is_whole: bool, needs: Needs) {
        let code = |at: usize| letters.get(at).map(|letter| usize::from(letter & 31));
        let Some(first) = code(0) else { return };
        // A name may end in `Async`, `_`, `?` or `!`.
        let ends =
            [letters[letters.len() - 1], b'c', b'_', b'!'].map(|byte| usize::from(byte & 31));
        // After a single letter comes nothing, or an ending.
        for second in [code(1).unwrap_or(0), code(1).unwrap_or(1), UNDERSCORE] {
            for last in (0..32).filter(|last| !is_whole || ends.contains(last)) {
                self.0[first << 10 | second << 5 | last] |= needs;
            }
        }
    }

    pub fn given(&self, shown: Needs) -> Callees<'_> {
        Callees(self, shown)
    }
}

/// The outlines that a sink can have in one file.
#[derive(Clone, Copy)]
pub struct Callees<'a>(&'a Outlines, Needs);

impl Callees<'_> {
    #[inline]
    pub fn may_hold(self, outline: Outline) -> bool {
        self.0.0[usize::from(outline.0) % OUTLINES].intersects(self.1)
    }
}
