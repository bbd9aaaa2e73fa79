//! `pii`, `demo` and `twin`, through the binary.

mod blind_spots;
mod demo;
pub mod files;
mod formats;
mod slides;
mod twin;

use crate::support::{Project, Run};

fn scan(project: &Project, path: &str) -> Run {
    project.run(&["pii", path, "--format", "json"])
}

/// Each finding of a complete scan of one file as `TYPE location`, sorted.
fn findings(name: &str, content: impl AsRef<[u8]>) -> Vec<String> {
    let run = scan(Project::new().write(name, content), name);
    let result = run.json();
    assert_eq!(result["complete"], true, "{}", run.stdout);
    let describe = |finding: &serde_json::Value| {
        let [kind, location] = ["type", "location"].map(|key| finding[key].as_str().unwrap());
        format!("{kind} {location}")
    };
    let mut findings: Vec<_> = result["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect();
    assert_eq!(run.code, i32::from(!findings.is_empty()));
    findings.sort();
    findings
}

#[track_caller]
fn assert_finds(name: &str, content: impl AsRef<[u8]>, expected: &[&str]) {
    let mut expected = expected.to_vec();
    expected.sort_unstable();
    assert_eq!(findings(name, content), expected);
}
mod older_formats;
