//! Examples and properties of the lexer.

use super::*;

fn lexed(extension: &str, source: &[u8]) -> Lexed {
    let mut lexed = Lexed::default();
    lexed.lex(source, Language::from_name(extension).unwrap());
    lexed
}

/// The names that the lexer takes for code.
fn names(extension: &str, source: &str) -> String {
    let tokens = lexed(extension, source.as_bytes()).tokens;
    let names = tokens.iter().filter(|token| token.kind == Kind::Name);
    names
        .map(|name| &source[name.range()])
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn tells_code_from_text() {
    for (extension, source, expected) in [
        (
            "ts",
            "a('x', `x ${b + `${c}`} x`) // x\n/* x */ d",
            "a b c d",
        ),
        ("ts", "a = /x['/]/g; b / c / d; e! / f", "a b c d e f"),
        (
            "tsx",
            "a = <X x='x' x={b}>x's {c}<X /></X>; <T,>(d) => e < f",
            "a b c T d e f",
        ),
        (
            "vue",
            "<p @click=\"a()\">x {{ b }}</p><script>c</script><style>x{x:x}</style>",
            "a b c",
        ),
        (
            "py",
            "a(f'x{b!r:>{x}} {{x}}', r'\\'x', '''x\n''') # x",
            "a b r",
        ),
        ("go", "a(`x\\`, 'x', \"x\\\"\") /* x */ b", "a b"),
        ("java", "a(\"\"\"\nx\"x\"\"\", '\"') + b", "a b"),
        (
            "kt",
            "a(\"x $b ${c} \\$x\", \"\"\"x\\\"\"\") /* /* x */ x */ d",
            "a b c d",
        ),
        (
            "cs",
            "#region x'\na($\"x{b:x}\", @\"x\\\", @\"x\"\"x\", $@\"{c}\") d",
            "a b c d",
        ),
        (
            "rb",
            "a <<~X, :x, %w[x [x]], b\n x #{c}\nX\nd(/x'/) # x\n=begin\nx\n=end\ne",
            "a c b d e",
        ),
        (
            "php",
            "x<?php a(\"x $b->c {$d} $e[x]\", <<<X\nx $f\nX); # x ?> x <?= $g",
            "a $b c $d $e $f $g",
        ),
        (
            "swift",
            "a(\"x \\(b(\"x\"))\", #\"x\"\\(x) \\#(c)\"#)",
            "a b c",
        ),
        ("rb", "a(%(x (x #{b} (#{c}) x) x '#{d}'), e)", "a b c d e"),
        ("swift", "a(b.`c`, `d`)", "a b c d"),
        ("rs", "a(b.r#c, r#d, r)", "a b c d r"),
        ("dart", "a('x $b', r'$x\\', '''x${c}''')", "a b c"),
        (
            "rs",
            "a!(\"{b} {} {c:?} {{x}}\", r#\"x\"x\"#, 'x', &'d e, \"x\")",
            "a b c e",
        ),
    ] {
        assert_eq!(names(extension, source), expected, "{extension}: {source}");
    }
}

#[test]
fn gives_brackets_to_blocks_without_braces() {
    let depth_of_last_name = |extension, source: &str| {
        let tokens = lexed(extension, source.as_bytes()).tokens;
        let last = tokens
            .iter()
            .rfind(|token| token.kind == Kind::Name)
            .unwrap();
        let brackets = std::iter::successors(Some(last.parent), |&open| {
            Some(tokens[open as usize].parent)
        });
        brackets.take_while(|&open| open != 0).count()
    };
    assert_eq!(
        depth_of_last_name("py", "def a():\n    if b:\n\n        c\n  # x\n    d"),
        1
    );
    assert_eq!(depth_of_last_name("py", "if a: b\nc = {d:\ne}\nf"), 0);
    assert_eq!(
        depth_of_last_name("rb", "def a\n  b if c\n  while d do\n  end\n  e.end\n  f"),
        1
    );
    assert_eq!(
        depth_of_last_name("rb", "def a = 1\nb = if c then d else e end\nf"),
        0
    );
}

#[test]
fn brackets_balance_on_any_input() {
    let pieces: Vec<&str> = "( ) [ ] { } ${ #{ \\( ' \" ` \"\"\" / /* */ // # < > </ /> <a <<A <<<A \nA \n : \\ $a f r %w \
                             def end do if <? ?> <script> </script> {{ =begin é @a=\""
        .split(' ')
        .chain([" "])
        .collect();
    let mut rng = fastrand::Rng::with_seed(2);
    for language in Language::all() {
        for _ in 0..600 {
            let source: String = (0..rng.usize(..24))
                .map(|_| pieces[rng.usize(..pieces.len())])
                .collect();
            let tokens = lexed(language.name(), source.as_bytes()).tokens;
            let mut open = Vec::new();
            for (at, token) in (0..).zip(&tokens) {
                if token.kind == Kind::Close {
                    assert_eq!(open.pop(), Some(token.link), "{source:?}");
                    assert_eq!(tokens[token.link as usize].link, at, "{source:?}");
                }
                assert_eq!(
                    token.parent,
                    open.last().copied().unwrap_or(0),
                    "{source:?}"
                );
                assert!(
                    source.as_bytes().get(token.range()).is_some(),
                    "{}: {source:?}",
                    language.name()
                );
                open.extend(token.kind.opens().then_some(at));
            }
            assert!(open.is_empty(), "{source:?}");
        }
    }
}

#[test]
fn the_end_of_a_file_closes_indented_blocks() {
    for end in ["", "\n", "\n  ", " # x"] {
        let tokens = lexed("py", format!("def a():\n  if b:\n    c(){end}").as_bytes()).tokens;
        let is_unclosed = |token: &Token| token.flags.contains(Flags::UNCLOSED);
        assert!(!tokens[1..].iter().any(is_unclosed), "{end:?}");
    }
}

/// The last 64 bytes of a source never go through the inner loop, so blanks after a short one choose the way.
#[test]
fn the_inner_loop_agrees_with_the_rest_of_the_lexer() {
    const PIECES: &str = "a|bc|if|end|def|do|$x|@y|é|1|2.5|f|(|)|[|]|{|}|,|;|.|:|=|<|>|!|?|&|+|-|*|%|~|^|/|#|\\|\
        \"s\"|'t'| | |\n|\r\n|\t|\n  ||||<<|?>|=begin";
    let pieces: Vec<&str> = PIECES
        .split('|')
        .map(|it| if it.is_empty() { "|" } else { it })
        .collect();
    let mut rng = fastrand::Rng::with_seed(5);
    for language in Language::all().filter(|it| it.syntax().host != Host::Component) {
        for _ in 0..3000 {
            let code: String = (0..rng.usize(..16))
                .map(|_| *rng.choice(&pieces).unwrap())
                .collect();
            let shapes = |padding: usize| {
                let source = format!("x {code} \n{}", " ".repeat(padding));
                let tokens = lexed(language.name(), source.as_bytes()).tokens;
                let written = tokens
                    .into_iter()
                    .filter(|token| (token.start as usize) < code.len() + 2);
                let shape = |it: Token| {
                    (
                        it.start,
                        it.kind,
                        it.parent,
                        it.flags.bits(),
                        it.range().end.min(code.len() + 2),
                    )
                };
                written.map(shape).collect::<Vec<_>>()
            };
            assert_eq!(shapes(0), shapes(130), "{}: {code:?}", language.name());
        }
    }
}

#[test]
fn a_name_of_any_length_is_one_token_at_any_offset() {
    for (offset, length) in (0..70).flat_map(|offset| (1..130).map(move |length| (offset, length)))
    {
        let name = "n".repeat(length);
        let source = format!("{}{name}.b{}", " ".repeat(offset), " ".repeat(70));
        assert_eq!(names("go", &source), format!("{name} b"));
    }
}
