//! The columns of the language table.

/// What sets one language's source apart from another's.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// Longer openers come first.
    pub quotes: &'static [Quote],
    /// Characters that, just before a quote, turn its escapes off.
    pub raw_prefixes: &'static str,
    /// Characters that, just before a quote, turn `{holes}` on.
    pub hole_prefixes: &'static str,
    /// What a name may hold besides letters, digits and `_`.
    pub name_symbols: &'static str,
    /// Keywords that begin a function.
    pub definers: &'static [&'static str],
    pub blocks: Blocks,
    pub host: Host,
    pub traits: Traits,
}

impl Syntax {
    pub const fn with(mut self, traits: Traits) -> Self {
        self.traits = self.traits.union(traits);
        self
    }

    /// Whether a hole may end in something like the `:>10` of `{x:>10}`.
    pub(super) fn has_format_specifiers(&self) -> bool {
        !self.hole_prefixes.is_empty() || self.has(Traits::MACROS_AND_LIFETIMES)
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }
}

bitflags::bitflags! {
    /// Features that some languages share.
    #[derive(Clone, Copy)]
    pub struct Traits: u32 {
        /// `//` and `/* */`.
        const SLASH_COMMENTS = 1;
        const HASH_COMMENTS = 1 << 1;
        const NESTED_COMMENTS = 1 << 2;
        /// `#region` and the like take the rest of their line.
        const DIRECTIVES = 1 << 3;
        const REGEX_LITERALS = 1 << 4;
        const JSX = 1 << 5;
        /// `#"..."#`.
        const FENCED_STRINGS = 1 << 6;
        /// `:name`, `name?`, `%w[...]` and `<<~TEXT`.
        const SYMBOLS_AND_HEREDOCS = 1 << 7;
        /// `'a`, and `name!("{captured}")`.
        const MACROS_AND_LIFETIMES = 1 << 8;
        /// A line end does not end a statement.
        const SEMICOLONS = 1 << 9;
        /// `name(...) {` defines a function, with no keyword.
        const BARE_METHODS = 1 << 10;
        /// `x => ...`.
        const FAT_ARROW_LAMBDAS = 1 << 11;
        /// `x -> ...`.
        const THIN_ARROW_LAMBDAS = 1 << 12;
        /// `|x| ...`, outside a block.
        const PIPE_LAMBDAS = 1 << 13;
        /// `call { ... }`.
        const TRAILING_LAMBDAS = 1 << 14;
        /// `puts x`.
        const COMMAND_CALLS = 1 << 15;
        /// `Type name`.
        const TYPE_FIRST = 1 << 16;
        /// `name Type`.
        const TYPE_AFTER_SPACE = 1 << 17;
        /// Assigning to a name makes it local to the function.
        const IMPLICIT_DECLARATIONS = 1 << 18;
        /// A bare name may be a field of the enclosing object.
        const IMPLICIT_THIS = 1 << 19;
        /// A function's last expression is its result.
        const IMPLICIT_RETURN = 1 << 20;
        /// `a, b = ...`.
        const BARE_TUPLES = 1 << 21;
        /// Printing an object usually prints its fields.
        const PRINTS_FIELDS = 1 << 22;
        /// Fields are capitalised as types are.
        const CAPITAL_MEMBERS = 1 << 23;
        /// Braces are only ever dictionaries, and conditions follow their value: `a if b else c`.
        const INDENTED = 1 << 24;
        /// `Type { ... }` builds a value.
        const BRACED_LITERALS = 1 << 25;
        /// `value?` passes an error up, and is no ternary.
        const TRY_OPERATOR = 1 << 26;
        /// Arguments have labels, but are still passed in order.
        const ORDERED_LABELS = 1 << 27;
    }
}

/// How a block of statements is bounded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blocks {
    Braces,
    Indentation,
    EndKeyword,
}

/// The page that the code is embedded in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    None,
    /// A Vue or Svelte file: scripts, and expressions in markup.
    Component,
    /// HTML around `<?php ... ?>`, in a language where `.` joins and `->` selects.
    Php,
}

/// How a string interpolates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holes {
    None,
    /// `{x}`, with `{{` for a brace.
    Brace,
    /// `{x}` around a lone name only.
    BracedName,
    /// `${x}`.
    DollarBrace,
    /// `${x}` and `$x`.
    Dollar,
    /// `#{x}`.
    HashBrace,
    /// `\(x)`.
    BackslashParen,
    /// `$x`, `$x->y`, `$x[y]` and `{$x}`.
    Sigil,
}

/// One kind of string literal, closed as it is opened.
#[derive(Clone, Copy)]
pub struct Quote {
    pub mark: &'static str,
    pub escapes: bool,
    pub multiline: bool,
    pub holes: Holes,
}

impl Quote {
    pub const fn new(mark: &'static str) -> Self {
        Self {
            mark,
            escapes: true,
            multiline: false,
            holes: Holes::None,
        }
    }

    pub const fn multiline(self) -> Self {
        Self {
            multiline: true,
            ..self
        }
    }

    pub const fn raw(self) -> Self {
        Self {
            escapes: false,
            ..self
        }
    }

    pub const fn holes(self, holes: Holes) -> Self {
        Self { holes, ..self }
    }
}
