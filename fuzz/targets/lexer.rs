//! The first byte picks a language. Brackets balance, and every range lies in the source.

#![no_main]

use phisweep::lexer::{At, Kind, Language, Lexed};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((language, source)) = phisweep_fuzz::language_and_source(input) else {
        return;
    };
    check(source, language);
});

fn check(source: &[u8], language: Language) {
    let mut lexed = Lexed::default();
    lexed.lex(source, language);
    let mut open: Vec<At> = Vec::new();
    for (at, token) in (0..).zip(&lexed.tokens) {
        assert!(source.get(token.range()).is_some(), "a token is outside");
        assert_eq!(open.is_empty(), at == 0, "one pair holds the whole file");
        if token.kind == Kind::Close {
            assert_eq!(open.pop(), Some(token.link));
            assert_eq!(lexed.tokens[token.link as usize].link, at);
        }
        assert_eq!(token.parent, open.last().copied().unwrap_or(0));
        if token.kind.opens() {
            open.push(at);
        }
    }
    assert!(open.is_empty(), "a bracket has no partner");
    for comment in lexed.comments {
        assert!(source.get(comment).is_some(), "a comment is outside");
    }
}
