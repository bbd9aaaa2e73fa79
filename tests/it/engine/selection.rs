//! Which files are scanned, and how the others are counted.

use serde_json::json;

use super::{LEAK, git, leaking, scan};
use crate::support::Project;

#[test]
fn skips_hidden_entries_dependencies_and_build_output_and_counts_them() {
    let kept = ["a.ts", "src/adapter/out/Client.ts", "web/src/build/b.TS"];
    let project = leaking(&kept);
    for file in [
        ".a.ts",
        ".x/a.ts",
        "web/node_modules/a.ts",
        "dist/a.ts",
        "web/out/a.ts",
        "a.md",
    ] {
        project.write(file, LEAK);
    }
    project.write("web/package.json", "{}");
    let scan = scan(&project, &[]);
    assert_eq!(scan.files(), kept);
    let skipped = json!({"unsupported": 2, "hidden": 2, "dependencies": 1, "build_output": 2});
    assert_eq!(scan.summary["skipped"], skipped);
    assert_eq!(scan.summary["complete"], true);
}

#[test]
fn honours_ignore_files_from_the_root_down() {
    let all = [
        "a.gen.ts",
        "b/keep.gen.ts",
        "b/x.gen.ts",
        "b/y.ts",
        "b/z.ts",
        "tmp/a.ts",
        "y.ts",
    ];
    let project = leaking(&all);
    git(&project, "init");
    project.write(".gitignore", "\u{feff}*.gen.ts\r\n/tmp/\r\n[\r\n");
    project.write("b/.gitignore", "!keep.gen.ts\n");
    project.write("b/.ignore", "/y.ts\n");
    project.write(".git/info/exclude", "z.ts\n");
    assert_eq!(scan(&project, &[]).files(), ["b/keep.gen.ts", "y.ts"]);
    assert_eq!(scan(&project, &["b"]).files(), ["b/keep.gen.ts"]);
    assert_eq!(
        scan(&project, &["a.gen.ts", "tmp"]).files(),
        ["a.gen.ts", "tmp/a.ts"]
    );
    assert_eq!(scan(&project, &["--no-ignore"]).files(), all);
}

#[test]
fn scans_what_git_tracks_whatever_is_ignored_in_every_form_of_index() {
    let tracked = ["gen/deep/er/kept.ts", "gen/deep/kept.ts", "kept.gen.ts"];
    for (init, update) in [
        ("init", "update-index --index-version 2"),
        ("init", "update-index --skip-worktree kept.gen.ts"),
        ("init", "update-index --index-version 4"),
        ("init", "update-index --split-index"),
        ("init --object-format=sha256", "update-index --refresh"),
    ] {
        let project = leaking(&tracked);
        git(&project, init);
        git(&project, "add .");
        git(&project, update);
        project.write(".gitignore", "gen/\n*.gen.ts\n");
        for file in ["gen/deep/new.ts", "gen/other/new.ts", "new.gen.ts"] {
            project.write(file, LEAK);
        }
        let scan = scan(&project, &[]);
        assert_eq!(scan.files(), tracked, "{init}, {update}");
        assert_eq!(scan.summary["skipped"]["ignored"], 3);
    }
}

#[test]
fn a_damaged_index_makes_a_sweep_that_needs_it_incomplete() {
    let project = leaking(&["gen/a.ts"]);
    git(&project, "init");
    project
        .write(".gitignore", "gen/\n")
        .write(".git/index", "DIRC");
    let scan = scan(&project, &[]);
    assert_eq!(
        (scan.code, &scan.summary["errors"][0]["path"]),
        (2, &json!("gen"))
    );
}

#[test]
fn overlapping_paths_scan_each_file_once() {
    let project = leaking(&["a.ts", "src/b.ts", "src/c.ts", ".hidden/d.ts"]);
    let scan = scan(
        &project,
        &[".", "src", "src/b.ts", "./src/b.ts", "src/", ".hidden/d.ts"],
    );
    assert_eq!(
        scan.files(),
        [".hidden/d.ts", "a.ts", "src/b.ts", "src/c.ts"]
    );
    assert_eq!(scan.summary["files_scanned"], 4);
}

#[test]
fn an_absolute_path_gives_absolute_files() {
    let project = leaking(&["src/a.ts"]);
    let scan = scan(&project, &[project.root().to_str().unwrap()]);
    let expected = project.root().join("src").join("a.ts");
    assert_eq!(scan.each("file"), [expected.to_str().unwrap()]);
}

#[test]
fn a_missing_path_is_named_and_the_rest_is_scanned() {
    let scan = scan(&leaking(&["a.ts"]), &["gone", "a.ts"]);
    assert_eq!((scan.code, scan.files()), (2, vec!["a.ts".to_owned()]));
    assert_eq!(scan.summary["complete"], false);
    assert_eq!(scan.summary["errors"][0]["path"], "gone");
    assert_eq!(scan.summary["unreadable"], json!({"not_found": 1}));
}

#[test]
fn a_scan_of_nothing_says_why() {
    let project = leaking(&["docs/notes.md", "old/a.ts"]);
    project.write("phisweep.toml", "exclude = ['old/']");
    for (args, reason) in [
        ("docs", "No supported source file was found, so"),
        ("old", "outside what phisweep.toml excludes"),
        ("--stdin=ts", "The code is empty"),
    ] {
        let run = project.pipe(&["scan", args], "");
        assert!(
            run.code == 0 && run.stdout.contains(reason),
            "{args}: {}",
            run.stdout
        );
    }
}

#[test]
fn configuration_holds_however_the_scan_is_called() {
    let project = leaking(&[
        "legacy/a.ts",
        "team/a.ts",
        "team/old.ts",
        "quiet/a.ts",
        "a.ts",
    ]);
    project.write("phisweep.toml", "exclude = ['legacy']\n");
    project.write(
        "team/phisweep.toml",
        "exclude = ['old.ts']\n[severity]\nsame-line = 'low'\n",
    );
    project.write(
        "quiet/phisweep.toml",
        "[[approved]]\ndestination = 'console'\nreason = 'test'\n",
    );
    let files = [
        "a.ts",
        "legacy/a.ts",
        "quiet/a.ts",
        "team/a.ts",
        "team/old.ts",
    ];
    for paths in [&["."][..], &["a.ts", "legacy", "quiet", "team"], &files] {
        let scan = scan(&project, &[&["--mode", "line"], paths].concat());
        assert_eq!(scan.files(), ["a.ts", "team/a.ts"]);
        assert_eq!(
            scan.summary["findings"],
            json!({"high": 1, "medium": 0, "low": 1})
        );
        assert_eq!(scan.summary["skipped"]["excluded"], 2);
        assert_eq!(scan.summary["approved"], 1);
    }
}

#[test]
fn a_broken_nested_configuration_is_named_and_hides_nothing() {
    let project = leaking(&["team/a.ts"]);
    project.write("team/phisweep.toml", "\nexlude = ['a.ts']\n");
    let scan = scan(&project, &[]);
    assert_eq!((scan.code, scan.findings.len()), (2, 1));
    let message = scan.summary["errors"][0]["message"].as_str().unwrap();
    assert!(
        message.contains("line 2") && message.contains("`exclude`"),
        "{message}"
    );
}

#[test]
fn approving_one_destination_keeps_a_line_that_names_another() {
    let project = Project::new();
    project.write(
        "a.ts",
        "openai.ask(dob)\nopenai.ask(dob).then(console.log)\n",
    );
    project.write(
        "phisweep.toml",
        "[[approved]]\ndestination = 'openai'\nreason = 'test'\n",
    );
    assert_eq!(scan(&project, &["--mode", "line"]).lines(), [2]);
}

#[test]
fn named_files_have_the_fingerprints_of_a_sweep_with_or_without_a_repository() {
    let files = ["inner/repo/c.ts", "src/deep/a.ts", "tests/b.ts"];
    let project = leaking(&files);
    let absolute = files.map(|file| project.root().join(file).to_str().unwrap().to_owned());
    for in_repository in [false, true] {
        if in_repository {
            git(&project, "init");
        }
        let expected = scan(&project, &[]).each("fingerprint");
        for paths in [files, absolute.each_ref().map(String::as_str)] {
            assert_eq!(scan(&project, &paths).each("fingerprint"), expected);
        }
    }
}
