//! One ignore file. Compiling it takes as long as reading twenty source files, and most are asked about fewer.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bstr::ByteSlice;
use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// How many paths a file judges line by line before it is compiled whole.
const PATHS_BEFORE_COMPILING: usize = 256;

/// Values by the text that they were made from. A monorepo repeats a few templates.
pub struct Memory<T, const MOST: usize>(Mutex<HashMap<Vec<u8>, Arc<T>>>);

impl<T, const MOST: usize> Default for Memory<T, MOST> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T, const MOST: usize> Memory<T, MOST> {
    pub fn get(&self, text: &[u8], make: impl FnOnce() -> T) -> Arc<T> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = known().get(text) {
            return Arc::clone(value);
        }
        let (value, mut known) = (Arc::new(make()), known());
        if known.len() == MOST {
            known.clear();
        }
        known.insert(text.to_vec(), Arc::clone(&value));
        value
    }
}

/// Single lines, compiled.
pub type Lines = Memory<Gitignore, 1024>;

pub struct IgnoreFile {
    lines: Vec<Line>,
    compiled_lines: Arc<Lines>,
    paths_judged: AtomicUsize,
    whole: OnceLock<Option<Gitignore>>,
}

struct Line {
    pattern: String,
    /// Part of every path that the pattern matches.
    literal: String,
    compiled: OnceLock<Arc<Gitignore>>,
}

impl IgnoreFile {
    pub fn new(text: &[u8], compiled_lines: &Arc<Lines>) -> Self {
        let patterns = text.lines().filter(|line| !matches!(line, [] | [b'#', ..]));
        Self {
            lines: patterns
                .map(|line| Line::new(&line.to_str_lossy()))
                .collect(),
            compiled_lines: Arc::clone(compiled_lines),
            paths_judged: AtomicUsize::new(0),
            whole: OnceLock::new(),
        }
    }

    /// What the last line that matches a path says, if any does.
    pub fn ignores(&self, path: &[u8], is_folder: bool) -> Option<bool> {
        let judge = |rules: &Gitignore| {
            let verdict = rules.matched(path.to_path_lossy(), is_folder);
            (!verdict.is_none()).then(|| verdict.is_ignore())
        };
        let is_busy = self.whole.get().is_some()
            || self.paths_judged.fetch_add(1, Ordering::Relaxed) >= PATHS_BEFORE_COMPILING;
        if is_busy && let Some(whole) = self.whole.get_or_init(|| compile(&self.lines)) {
            return judge(whole);
        }
        let text = path.to_str_lossy();
        let possible = self.lines.iter().rev();
        possible
            .filter(|line| text.contains(&line.literal))
            .find_map(|line| {
                let alone = || compile(std::slice::from_ref(line)).unwrap_or_else(Gitignore::empty);
                judge(
                    line.compiled
                        .get_or_init(|| self.compiled_lines.get(line.pattern.as_bytes(), alone)),
                )
            })
    }
}

impl Line {
    fn new(pattern: &str) -> Self {
        let plain = pattern.split(['[', '{', '\\']).next().unwrap_or_default();
        let runs = plain.split(|c: char| "*?/!".contains(c) || c.is_whitespace());
        Self {
            pattern: with_plain_braces(pattern),
            literal: runs
                .max_by_key(|run| run.len())
                .unwrap_or_default()
                .to_owned(),
            compiled: OnceLock::new(),
        }
    }
}

/// To git a brace is a character, where the matcher would take `{a,b}` for a choice.
fn with_plain_braces(pattern: &str) -> String {
    let (mut plain, mut is_escaped) = (String::new(), false);
    for character in pattern.chars() {
        if matches!(character, '{' | '}') && !is_escaped {
            plain.push('\\');
        }
        plain.push(character);
        is_escaped = character == '\\' && !is_escaped;
    }
    plain
}

/// `None` if the lines are too many for one matcher.
fn compile(lines: &[Line]) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    for line in lines {
        // As in git, a line that is no pattern matches nothing.
        let _ = builder.add_line(None, &line.pattern);
    }
    builder.build().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brace_is_a_character() {
        let file = IgnoreFile::new(b"{a,b}.js\n{{x}}/\n\\{y\n", &Arc::default());
        for (path, is_ignored) in [
            ("a.js", false),
            ("{a,b}.js", true),
            ("x", false),
            ("{{x}}", true),
            ("{y", true),
        ] {
            assert_eq!(
                file.ignores(path.as_bytes(), true).is_some(),
                is_ignored,
                "{path}"
            );
        }
    }

    #[test]
    fn line_by_line_agrees_with_the_whole() {
        let mut rng = fastrand::Rng::with_seed(6);
        let pieces = [
            "a", "b", ".ts", "*", "**", "/", "/", "?", "[ab]", "{a,b}", "!", "\\", " ", "#", "\n",
            "\n",
        ];
        let mut draw = |pieces: &[&str], most: usize| -> String {
            (0..rng.usize(1..most))
                .map(|_| *rng.choice(pieces).unwrap())
                .collect()
        };
        for _ in 0..300 {
            let text = draw(&pieces, 12);
            let [fresh, busy] = [0, PATHS_BEFORE_COMPILING].map(|judged| IgnoreFile {
                paths_judged: judged.into(),
                ..IgnoreFile::new(text.as_bytes(), &Arc::default())
            });
            for is_folder in [true, false].repeat(15) {
                let path = draw(&["a", "b", "a/b", ".ts", " ", "!", "#"], 4);
                let judge = |file: &IgnoreFile| file.ignores(path.as_bytes(), is_folder);
                assert_eq!(judge(&fresh), judge(&busy), "{text:?} on {path:?}");
            }
        }
    }
}
