use std::fs;

use super::{LEAK, leaky_project, places};
use crate::support::{Project, Run};

fn accept(project: &Project, path: &str) -> Run {
    project.run(&["scan", path, "--write-baseline", "baseline.json"])
}

fn check(project: &Project, path: &str) -> Run {
    project.run(&["scan", path, "--baseline", "baseline.json", "-f", "json"])
}

fn baseline(project: &Project) -> String {
    fs::read_to_string(project.root().join("baseline.json")).unwrap()
}

#[test]
fn accepted_findings_survive_moves_reformatting_and_another_checkout() {
    let project = leaky_project();
    assert_eq!(accept(&project, ".").code, 0);
    let other = leaky_project();
    other.write("baseline.json", baseline(&project).replace('\n', "\r\n"));
    other.write("api/a.ts", "// moved\n\nconsole.log(\n  patient.dob,\n)\n");

    let run = check(&other, ".");
    assert_eq!(run.code, 0, "{}", run.stdout);
    assert_eq!(run.json()["summary"]["baseline"]["accepted"], 2);
    accept(&other, ".");
    assert_eq!(baseline(&other), baseline(&project));
}

#[test]
fn a_second_copy_and_another_leak_on_the_line_are_new() {
    let project = leaky_project();
    accept(&project, ".");
    project.write("api/a.ts", LEAK.repeat(2));
    project.write("web/b.py", "logger.info(patient.ssn); print(patient.mrn)\n");
    let run = check(&project, ".");
    assert_eq!(run.code, 1);
    assert_eq!(places(&run.json()), ["api/a.ts:2", "web/b.py:1"]);
}

#[test]
fn only_entries_under_the_scanned_paths_are_stale_or_replaced() {
    let project = leaky_project();
    accept(&project, ".");
    project.write("api/a.ts", "");
    assert_eq!(
        check(&project, "web").json()["summary"]["baseline"]["stale"],
        0
    );
    let report = check(&project, ".").json();
    assert_eq!(
        report["summary"]["baseline"]["stale_entries"][0]["file"],
        "api/a.ts"
    );
    let text = project.run(&["scan", "--baseline", "baseline.json"]);
    assert!(
        text.code == 0 && text.stdout.contains("api/a.ts"),
        "{}",
        text.stdout
    );

    accept(&project, "api");
    assert!(!baseline(&project).contains("api/a.ts"));
    assert!(baseline(&project).contains("web/b.py"));
}

#[test]
fn a_doubtful_baseline_is_neither_used_nor_written() {
    let project = leaky_project();
    assert_eq!(check(&project, ".").code, 2);
    assert_eq!(accept(&project, "missing").code, 2);
    assert!(!project.root().join("baseline.json").exists());

    project.write("baseline.json", r#"{"name": "another tool's"}"#);
    assert_eq!(accept(&project, ".").code, 2);
    assert_eq!(baseline(&project), r#"{"name": "another tool's"}"#);
}

#[test]
fn folders_that_mask_alike_keep_their_own_entries() {
    let project = leaky_project();
    project
        .write("123-45-6789/a.ts", LEAK)
        .write("987-65-4321/a.ts", LEAK);
    project.run(&["scan", "--write-baseline", "b.json"]);
    project.run(&["scan", "123-45-6789", "--write-baseline", "b.json"]);
    assert_eq!(project.run(&["scan", "--baseline", "b.json"]).code, 0);

    // A baseline from before paths were masked still accepts its findings, and is masked when rewritten.
    let read = || std::fs::read_to_string(project.root().join("b.json")).unwrap();
    let masked = read();
    project.write("b.json", masked.replace("<US_SSN>", "123-45-6789"));
    assert_eq!(project.run(&["scan", "--baseline", "b.json"]).code, 0);
    project.run(&["scan", "api", "--write-baseline", "b.json"]);
    assert_eq!(read(), masked);
}
