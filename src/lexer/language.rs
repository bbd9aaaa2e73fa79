//! The languages that a scan reads: one row each, with all that the lexer and flow know of it.

use super::{Blocks, Holes, Host, Quote, Syntax, Traits};

/// A row of the language table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Language(u8);

struct Row {
    name: &'static str,
    extensions: &'static [&'static str],
    syntax: Syntax,
}

const DOUBLE: Quote = Quote::new("\"");
const SINGLE: Quote = Quote::new("'");
const TRIPLE_DOUBLE: Quote = Quote::new("\"\"\"").multiline();
const TRIPLE_SINGLE: Quote = Quote::new("'''").multiline();

const BRACES: Syntax = Syntax {
    quotes: &[DOUBLE, SINGLE],
    raw_prefixes: "",
    hole_prefixes: "",
    name_symbols: "",
    definers: &[],
    blocks: Blocks::Braces,
    host: Host::None,
    traits: Traits::SLASH_COMMENTS,
};

const TYPESCRIPT: Syntax = Syntax {
    quotes: &[
        DOUBLE,
        SINGLE,
        Quote::new("`").multiline().holes(Holes::DollarBrace),
    ],
    name_symbols: "$#",
    definers: &["function"],
    ..BRACES
}
.with(Traits::REGEX_LITERALS)
.with(Traits::BARE_METHODS)
.with(Traits::FAT_ARROW_LAMBDAS)
.with(Traits::PRINTS_FIELDS);

const JAVA_LIKE: Traits = Traits::BARE_METHODS
    .union(Traits::TYPE_FIRST)
    .union(Traits::IMPLICIT_THIS)
    .union(Traits::SEMICOLONS);

const LANGUAGES: &[Row] = &[
    Row {
        name: "javascript",
        extensions: &["js", "jsx", "mjs", "cjs", "tsx"],
        syntax: TYPESCRIPT.with(Traits::JSX),
    },
    Row {
        name: "typescript",
        extensions: &["ts", "mts", "cts"],
        syntax: TYPESCRIPT,
    },
    Row {
        name: "vue",
        extensions: &["vue", "svelte"],
        syntax: Syntax {
            host: Host::Component,
            ..TYPESCRIPT
        },
    },
    Row {
        name: "python",
        extensions: &["py"],
        syntax: Syntax {
            quotes: &[TRIPLE_DOUBLE, TRIPLE_SINGLE, DOUBLE, SINGLE],
            hole_prefixes: "fFtT",
            definers: &["def"],
            blocks: Blocks::Indentation,
            traits: Traits::HASH_COMMENTS,
            ..BRACES
        }
        .with(Traits::INDENTED)
        .with(Traits::IMPLICIT_DECLARATIONS)
        .with(Traits::BARE_TUPLES),
    },
    Row {
        name: "go",
        extensions: &["go"],
        syntax: Syntax {
            quotes: &[DOUBLE, SINGLE, Quote::new("`").multiline().raw()],
            definers: &["func"],
            ..BRACES
        }
        .with(Traits::BARE_TUPLES)
        .with(Traits::CAPITAL_MEMBERS)
        .with(Traits::BRACED_LITERALS)
        .with(Traits::TYPE_AFTER_SPACE),
    },
    Row {
        name: "java",
        extensions: &["java"],
        syntax: Syntax {
            quotes: &[TRIPLE_DOUBLE, DOUBLE, SINGLE],
            name_symbols: "$",
            ..BRACES
        }
        .with(JAVA_LIKE)
        .with(Traits::THIN_ARROW_LAMBDAS),
    },
    Row {
        name: "kotlin",
        extensions: &["kt", "kts"],
        syntax: Syntax {
            quotes: &[
                TRIPLE_DOUBLE.raw().holes(Holes::Dollar),
                DOUBLE.holes(Holes::Dollar),
                SINGLE,
                Quote::new("`").raw(),
            ],
            definers: &["fun", "constructor"],
            ..BRACES
        }
        .with(Traits::NESTED_COMMENTS)
        .with(Traits::TRAILING_LAMBDAS)
        .with(Traits::IMPLICIT_THIS)
        .with(Traits::PRINTS_FIELDS),
    },
    Row {
        name: "csharp",
        extensions: &["cs"],
        syntax: Syntax {
            quotes: &[TRIPLE_DOUBLE.raw(), DOUBLE, SINGLE],
            raw_prefixes: "@",
            hole_prefixes: "$",
            name_symbols: "$@",
            ..BRACES
        }
        .with(JAVA_LIKE)
        .with(Traits::CAPITAL_MEMBERS)
        .with(Traits::BRACED_LITERALS)
        .with(Traits::DIRECTIVES)
        .with(Traits::FAT_ARROW_LAMBDAS),
    },
    Row {
        name: "ruby",
        extensions: &["rb", "rake"],
        syntax: Syntax {
            quotes: &[
                DOUBLE.multiline().holes(Holes::HashBrace),
                SINGLE.multiline(),
                Quote::new("`").multiline().holes(Holes::HashBrace),
            ],
            name_symbols: "$@",
            definers: &["def"],
            blocks: Blocks::EndKeyword,
            traits: Traits::HASH_COMMENTS,
            ..BRACES
        }
        .with(Traits::REGEX_LITERALS)
        .with(Traits::SYMBOLS_AND_HEREDOCS)
        .with(Traits::COMMAND_CALLS)
        .with(Traits::TRAILING_LAMBDAS)
        .with(Traits::IMPLICIT_RETURN)
        .with(Traits::IMPLICIT_DECLARATIONS)
        .with(Traits::BARE_TUPLES),
    },
    Row {
        name: "php",
        extensions: &["php"],
        syntax: Syntax {
            quotes: &[DOUBLE.multiline().holes(Holes::Sigil), SINGLE.multiline()],
            name_symbols: "$",
            definers: &["function", "fn"],
            host: Host::Php,
            ..BRACES
        }
        .with(Traits::HASH_COMMENTS)
        .with(Traits::IMPLICIT_DECLARATIONS)
        .with(Traits::TYPE_FIRST)
        .with(Traits::SEMICOLONS),
    },
    Row {
        name: "swift",
        extensions: &["swift"],
        syntax: Syntax {
            quotes: &[
                TRIPLE_DOUBLE.holes(Holes::BackslashParen),
                DOUBLE.holes(Holes::BackslashParen),
            ],
            name_symbols: "$",
            definers: &["func", "init"],
            ..BRACES
        }
        .with(Traits::NESTED_COMMENTS)
        .with(Traits::FENCED_STRINGS)
        .with(Traits::ORDERED_LABELS)
        .with(Traits::TRAILING_LAMBDAS)
        .with(Traits::IMPLICIT_RETURN)
        .with(Traits::IMPLICIT_THIS),
    },
    Row {
        name: "dart",
        extensions: &["dart"],
        syntax: Syntax {
            quotes: &[
                TRIPLE_DOUBLE.holes(Holes::Dollar),
                TRIPLE_SINGLE.holes(Holes::Dollar),
                DOUBLE.holes(Holes::Dollar),
                SINGLE.holes(Holes::Dollar),
            ],
            raw_prefixes: "r",
            name_symbols: "$",
            ..BRACES
        }
        .with(JAVA_LIKE)
        .with(Traits::NESTED_COMMENTS)
        .with(Traits::FAT_ARROW_LAMBDAS),
    },
    Row {
        name: "rust",
        extensions: &["rs"],
        syntax: Syntax {
            quotes: &[DOUBLE.multiline(), SINGLE],
            raw_prefixes: "r",
            definers: &["fn"],
            ..BRACES
        }
        .with(Traits::NESTED_COMMENTS)
        .with(Traits::FENCED_STRINGS)
        .with(Traits::MACROS_AND_LIFETIMES)
        .with(Traits::BRACED_LITERALS)
        .with(Traits::TRY_OPERATOR)
        .with(Traits::PIPE_LAMBDAS)
        .with(Traits::IMPLICIT_RETURN)
        .with(Traits::SEMICOLONS),
    },
];

impl Language {
    /// Every supported language.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..LANGUAGES.len() as u8).map(Self)
    }

    /// The language of a file with this extension (no dot), in any letter case.
    pub fn from_extension(extension: &[u8]) -> Option<Self> {
        Self::all().find(|language| {
            let mut known = language.extensions().iter();
            known.any(|known| known.as_bytes().eq_ignore_ascii_case(extension))
        })
    }

    /// The language with this name or extension.
    pub fn from_name(name: &str) -> Option<Self> {
        let named = Self::all().find(|language| language.name().eq_ignore_ascii_case(name));
        named.or_else(|| Self::from_extension(name.as_bytes()))
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn extensions(self) -> &'static [&'static str] {
        self.row().extensions
    }

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    pub(crate) fn syntax(self) -> &'static Syntax {
        &self.row().syntax
    }

    fn row(self) -> &'static Row {
        &LANGUAGES[self.index()]
    }
}
