use super::{LEAK, leaky_project, places};
use crate::support::Project;

#[test]
fn exit_codes_follow_fail_on_and_an_incomplete_scan_wins() {
    let project = leaky_project();
    project.write("mail/c.ts", "console.log(user.email);\n");
    project.write("ids/d.ts", "console.log(patientId);\n");
    for (args, code) in [
        ("web/clean.ts", 0),
        ("api", 1),
        ("api --fail-on never", 0),
        ("mail", 1),
        ("mail --fail-on high", 0),
        ("ids", 0),
        ("ids --fail-on low", 1),
        ("api missing", 2),
        ("missing --fail-on never", 2),
        ("--format nonsense", 2),
    ] {
        let args: Vec<_> = ["scan"].into_iter().chain(args.split(' ')).collect();
        assert_eq!(project.run(&args).code, code, "{args:?}");
    }
}

#[test]
fn no_format_lets_an_incomplete_scan_look_clean() {
    let project = leaky_project();
    for (format, mark) in [
        ("text", "Incomplete scan"),
        ("json", r#""complete": false"#),
        ("jsonl", r#""complete":false"#),
        ("sarif", r#""executionSuccessful":false"#),
        ("html", r#""gap":"cannot scan missing"#),
    ] {
        let run = project.run(&["scan", "web/clean.ts", "missing", "--format", format]);
        assert_eq!(run.code, 2);
        assert!(run.stdout.contains(mark), "{}", run.stdout);
        assert!(run.stderr.contains("cannot scan missing"), "{}", run.stderr);
    }
}

#[test]
fn filters_narrow_the_findings_and_the_rest_are_counted() {
    let project = leaky_project();
    project.write("web/mail.ts", "console.log(user.email);\n");
    let scan = |args: &[&str]| project.run(&[&["scan", "-f", "json"], args].concat());

    let severe = scan(&["--min-severity", "high"]).json();
    assert_eq!(places(&severe), ["api/a.ts:1", "web/b.py:2"]);
    assert_eq!(severe["summary"]["filtered"], 1);
    assert_eq!(severe["summary"]["findings"]["medium"], 0);
    assert_eq!(places(&scan(&["--include", "*.py"]).json()), ["web/b.py:2"]);
    assert_eq!(places(&scan(&["--include", "api"]).json()), ["api/a.ts:1"]);

    let mail = scan(&["web/mail.ts"]).json();
    let rule = mail["findings"][0]["rule"].as_str().unwrap();
    let by_rule = scan(&["--rule", rule]).json();
    let findings = by_rule["findings"].as_array().unwrap();
    assert!(places(&by_rule).contains(&"web/mail.ts:1".into()));
    assert!(findings.iter().all(|finding| finding["rule"] == rule));
    assert_eq!(scan(&["--rule", "no-such-rule"]).code, 2);
}

#[test]
fn standard_input_is_scanned_as_the_named_language() {
    let project = Project::new();
    let run = project.pipe(&["scan", "--stdin", "ts", "-f", "json"], LEAK);
    assert_eq!((run.code, places(&run.json()).len()), (1, 1));
    let run = project.pipe(&["scan", "--stdin", "cobol"], LEAK);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("python"), "{}", run.stderr);
}

#[test]
fn every_command_has_help_with_examples_and_completions() {
    let project = Project::new();
    let completions = project.run(&["completions", "bash"]).stdout;
    for command in "scan serve redact pii verify twin run guard init rules demo".split(' ') {
        let help = project.run(&[command, "--help"]);
        assert!(
            help.stdout.contains("Example"),
            "{command}: {}",
            help.stdout
        );
        assert!(completions.contains(command));
    }
    let version = format!("phisweep {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(project.run(&["--version"]).stdout, version);
}

#[test]
fn a_literal_under_any_name_that_the_rules_know_is_masked() {
    let project = leaky_project();
    project.write("phisweep.toml", "[names]\nclinical = [\"lab_panel\"]\n");
    let code = "console.log({ hivStatus: 'quux', labPanel: 'quux', mode: 'fast' }, patient.ssn);\n";
    project.write("d.ts", code);
    for mode in ["flow", "line"] {
        let report = project.run(&["scan", "d.ts", "--mode", mode]).stdout;
        assert!(!report.contains("quux"), "{report}");
        assert!(report.contains("mode: 'fast'"), "{report}");
    }
}

#[test]
fn a_labelled_file_gives_its_findings_without_its_code() {
    let project = leaky_project();
    project
        .write(
            "phisweep.toml",
            "[[labels]]\npaths = [\"exports/\"]\nlabel = \"restricted\"\n",
        )
        .write("exports/a.ts", "console.log('quux flare', patient.ssn);\n");
    let report = project.run(&["scan"]).stdout;
    assert!(
        report.contains("exports/a.ts") && !report.contains("quux"),
        "{report}"
    );
}

#[test]
fn a_rule_of_the_other_mode_is_refused() {
    let project = leaky_project();
    for (mode, rule) in [("line", "phi-to-log"), ("flow", "same-line")] {
        let run = project.run(&["scan", "--mode", mode, "--rule", rule]);
        assert!(run.code == 2 && run.stderr.contains(mode), "{}", run.stderr);
    }
}

#[test]
fn a_report_replaces_neither_the_baseline_nor_the_settings() {
    let project = leaky_project();
    project
        .write("phisweep.toml", "\n")
        .write(".phisweep.entities", "Okafor\n");
    project.run(&["scan", "--write-baseline", "b.json"]);
    for file in ["./b.json", "phisweep.toml", ".phisweep.entities"] {
        let content = || std::fs::read(project.root().join(file)).unwrap();
        let before = content();
        let run = project.run(&["scan", "--baseline", "b.json", "--output", file]);
        assert_eq!((run.code, content()), (2, before), "{file}");
    }
}
