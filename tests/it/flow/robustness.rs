//! Whatever the source, flow ends without a panic and points inside it.

use std::fs;

use phisweep::lexer::Language;

use super::leaks;

#[test]
fn spliced_fixtures_never_panic() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/flow")).unwrap();
    let mut files: Vec<Vec<u8>> = folder
        .map(|entry| fs::read(entry.unwrap().path()).unwrap())
        .collect();
    files.sort();
    let mut rng = fastrand::Rng::with_seed(3);
    for language in Language::all() {
        for _ in 0..150 {
            let mut source = Vec::new();
            for _ in 0..rng.usize(1..12) {
                let file = &files[rng.usize(..files.len())];
                let start = rng.usize(..file.len());
                source.extend(file[start..].iter().take(rng.usize(1..120)));
            }
            for leak in leaks(language.name(), &source) {
                assert!(
                    source.get(leak.span.clone()).is_some(),
                    "{}",
                    String::from_utf8_lossy(&source)
                );
                assert!(leak.flow.iter().all(|step| step.offset <= source.len()));
            }
        }
    }
}

#[test]
fn stray_tokens_at_the_start_never_panic() {
    let pieces: Vec<&str> =
        ". d log info ( ) [ ] { } < > ! ? : , = => -> | & new x patient 'a' \n def func do"
            .split(' ')
            .collect();
    let mut rng = fastrand::Rng::with_seed(4);
    for language in Language::all() {
        for _ in 0..600 {
            let mut piece =
                || [pieces[rng.usize(..pieces.len())], [" ", ""][rng.usize(..2)]].concat();
            let source: String = (0..8).map(|_| piece()).collect::<String>()
                + "\npatient ssn openai logger console.log(x)";
            assert!(
                leaks(language.name(), &source)
                    .iter()
                    .all(|leak| leak.span.end <= source.len()),
                "{source}"
            );
        }
    }
}
