use std::fs;
use std::path::Path;

use phisweep::config::{self, Judgement, Label, Labels};
use phisweep::rules::{DataKind, Severity, SinkKind};

use crate::support::Project;

fn is_excluded(project: &Project, path: &str) -> bool {
    let path = project.root().join(path);
    let config = config::Project::find(project.root()).unwrap();
    let scope = config.scope(path.parent().unwrap()).unwrap();
    scope.excludes(path.file_name().unwrap().as_encoded_bytes(), false)
}

fn label(project: &Project, path: &str) -> Label {
    Labels::new(project.root())
        .of(&project.root().join(path))
        .unwrap()
}

#[test]
fn the_root_is_the_repository_else_the_outermost_file_else_the_folder() {
    let project = Project::new();
    project.write("a/b/c/x.py", "");
    let root = || config::project_root(&project.root().join("a/b/c/x.py")).unwrap();
    assert_eq!(root(), project.root().join("a/b/c"));
    project
        .write("a/b/phisweep.toml", "")
        .write("a/phisweep.toml", "");
    assert_eq!(root(), project.root().join("a"));
    project.write(".git/HEAD", "");
    assert_eq!(root(), project.root());
}

#[test]
fn the_root_file_adds_rules() {
    let project = Project::new();
    project.write(
        "phisweep.toml",
        "\u{feff}version = 1\r\nsanitizers = ['scrub']\r\nnames.record-number = ['member_number']\r\n\
         sinks = [{ call = 'audit.emit', kind = 'log' }]\r\napproved = [{ destination = 'audit.emit' }]",
    );
    let config = config::Project::find(project.root()).unwrap();
    let rules = config.rules();
    assert_eq!(
        rules.names,
        [("member_number".to_owned(), DataKind::RecordNumber)]
    );
    assert_eq!(rules.sanitizers, ["scrub"]);
    assert_eq!(
        (rules.sinks[0].kind, &*rules.sinks[0].destination),
        (SinkKind::Log, "audit.emit")
    );
}

#[test]
fn exclusions_read_as_gitignore_does_and_nest() {
    let project = Project::new();
    project.write(
        "phisweep.toml",
        "exclude = ['vendor/', '/top.py', '*.gen.{ts,js}', '!keep.gen.ts', './a/**/old']",
    );
    project.write(
        "team/phisweep.toml",
        "exclude = ['legacy/*.py', '!ours.gen.ts']",
    );
    for path in [
        "x/vendor/y/z.py",
        "top.py",
        "x/a.gen.js",
        "a/old/x.py",
        "a/b/c/old",
        "team/legacy/x.py",
    ] {
        assert!(is_excluded(&project, path), "{path}");
    }
    for path in [
        "vendor",
        "x/top.py",
        "x/keep.gen.ts",
        "legacy/x.py",
        "team/ours.gen.ts",
        "team/legacy/a/x.py",
    ] {
        assert!(!is_excluded(&project, path), "{path}");
    }
}

#[test]
fn a_team_approves_one_vendor_and_still_sees_its_logs() {
    let project = Project::new();
    project.write(
        "phisweep.toml",
        "severity = { pii-to-log = 'low', patient-id-to-log = 'off' }",
    );
    project.write(
        "team/phisweep.toml",
        "severity.pii-to-log = 'high'\n\
         approved = [{ destination = 'openai' }, { destination = 'sentry', rules = ['pii-to-error-reporter'] }]",
    );
    let config = config::Project::find(project.root()).unwrap();
    let judge = |folder: &str, rule, destination| {
        config.scope(&project.root().join(folder)).unwrap().judge(
            rule,
            destination,
            Severity::Medium,
        )
    };
    let unchanged = Judgement::Report(Severity::Medium);
    assert_eq!(
        judge("team/x", "phi-to-model", "openai"),
        Judgement::Approved
    );
    assert_eq!(judge("team/x", "phi-to-model", "anthropic"), unchanged);
    assert_eq!(judge("team/x", "phi-to-log", "logger"), unchanged);
    assert_eq!(judge("other", "phi-to-model", "openai"), unchanged);
    assert_eq!(
        judge("team", "pii-to-error-reporter", "sentry"),
        Judgement::Approved
    );
    assert_eq!(judge("team", "phi-to-error-reporter", "sentry"), unchanged);
    assert_eq!(
        judge("other", "pii-to-log", "logger"),
        Judgement::Report(Severity::Low)
    );
    assert_eq!(
        judge("team", "pii-to-log", "logger"),
        Judgement::Report(Severity::High)
    );
    assert_eq!(judge("team", "patient-id-to-log", "logger"), Judgement::Off);
}

#[test]
fn a_mistake_gets_its_line_and_a_suggestion_and_no_value() {
    let cases = [
        ("exlude = []", "did you mean `exclude`?"),
        ("sanitisers = []", "did you mean `sanitizers`?"),
        ("Zorvath = 1", "use one of `version`"),
        ("'a, expected `Zorvath`' = 1", "unknown key"),
        ("exclude = 'Zorvath'", "a list in square brackets"),
        ("exclude = [4815162342]", "text in quotes"),
        ("exclude = ['Zorvath[']", "not closed"),
        ("exclude = ['Zorvath\\x']", "separate folders with `/`"),
        ("exclude = [Zorvath]", "quoted"),
        ("severity.phi-to-logs = 'low'", "did you mean `phi-to-log`?"),
        (
            "severity.phi-to-log = 'Zorvath'",
            "`high`, `medium`, `low`, `off`",
        ),
        (
            "approved = [{ destination = 'OpenAI' }]",
            "did you mean `openai`?",
        ),
        (
            "approved = [{ reason = 'Zorvath' }]",
            "missing key `destination`",
        ),
        ("names.clinical = ['Zorvath.*']", "one identifier"),
        ("names.Zorvath = []", "`patient-id`"),
        (
            "sinks = [{ call = 'Zorvath()', kind = 'log' }]",
            "without brackets",
        ),
        ("sandbox.memory-mib = -4815162342", "a whole number"),
        (
            "sandbox.memory-mib = 481516234248151623424815162342",
            "a whole number",
        ),
        ("version = 2\nfuture = true", "upgrade phisweep"),
    ];
    for (text, advice) in cases {
        let project = Project::new();
        project.write("phisweep.toml", format!("# settings\n\n{text}\n"));
        let error = config::Project::find(project.root())
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("phisweep.toml:3: ") && error.contains(advice),
            "{text}: {error}"
        );
        assert!(
            !error.contains("Zorvath") && !error.contains("4815162342"),
            "{error}"
        );
    }
}

#[test]
fn a_nested_file_cannot_add_rules() {
    let project = Project::new();
    project.write("team/phisweep.toml", "\nsanitizers = ['str']");
    let config = config::Project::find(project.root()).unwrap();
    let error = config.scope(&project.root().join("team")).unwrap_err();
    assert!(
        error.line == Some(2) && error.message.contains("move them"),
        "{error}"
    );
}

#[test]
fn default_labels_apply_below_the_root_and_spare_source() {
    let project = Project::new();
    assert_eq!(label(&project, "a/Real/b/x.csv"), Label::Restricted);
    assert_eq!(label(&project, "src/data/x.json"), Label::Confidential);
    assert_eq!(label(&project, "src/data/load.ts"), Label::Public);
    assert_eq!(label(&project, "node_modules/a/data/x.json"), Label::Public);
    assert_eq!(
        label(&project, "real/node_modules/x.json"),
        Label::Restricted
    );
    assert_eq!(label(&project, "database/x.csv"), Label::Public);
    assert_eq!(label(&project, "x/.phisweep.entities"), Label::Restricted);
    let checkout = project.root().join("data/checkout");
    assert_eq!(
        Labels::new(&checkout).of(&checkout.join("README.md")),
        Ok(Label::Public)
    );
}

#[test]
fn the_last_rule_wins_and_a_nested_file_only_tightens() {
    let project = Project::new();
    project.write(
        "phisweep.toml",
        "labels = [{ paths = ['Exports/', '*.xlsx'], label = 'restricted' }, { paths = ['twins/'], label = 'public' }]",
    );
    project.write(
        "exports/phisweep.toml",
        "labels = [{ paths = ['*'], label = 'public' }]",
    );
    project.write(
        "team/.obsify.json",
        r#"{"default": "public", "rules": [{"glob": "*.md", "label": "confidential"}]}"#,
    );
    assert_eq!(label(&project, "EXPORTS/a/x.py"), Label::Restricted);
    assert_eq!(label(&project, "exports/x.csv"), Label::Restricted);
    assert_eq!(label(&project, "data/twins/x.xlsx"), Label::Public);
    assert_eq!(label(&project, "data/x.csv"), Label::Confidential);
    assert_eq!(label(&project, "team/data/x.csv"), Label::Confidential);
    assert_eq!(label(&project, "team/a/x.md"), Label::Confidential);
}

#[test]
fn obsify_labels_keep_their_meaning() {
    let project = Project::new();
    project.write(
        ".obsify.json",
        r#"{"_note": "x", "rules": [{"glob": "*/real/*", "label": "restricted"},
            {"glob": "in/*.CSV", "label": "confidential"}, {"glob": "*readme*", "label": "public"}]}"#,
    );
    assert_eq!(label(&project, "real/x.py"), Label::Restricted);
    assert_eq!(label(&project, "a/REAL/b/x"), Label::Restricted);
    assert_eq!(label(&project, "in/a/b.csv"), Label::Confidential);
    assert_eq!(label(&project, "real/README.md"), Label::Public);
    assert_eq!(label(&project, "data/x.csv"), Label::Public);
    assert_eq!(label(&project, "real/readme.entities"), Label::Restricted);
}

/// `UPDATE_SCHEMA=1 cargo test schema` rewrites the file.
#[test]
fn the_shipped_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("phisweep.schema.json");
    let current = config::json_schema();
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(&path, format!("{current:#}\n")).unwrap();
    }
    let shipped: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(
        shipped == current,
        "run `UPDATE_SCHEMA=1 cargo test schema`"
    );
}
