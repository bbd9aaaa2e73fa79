//! Which files a scan reads, how it reads them, and what it remembers.

mod cache;
mod changes;
mod corpus;
mod entities;
mod findings;
mod selection;
#[cfg(unix)]
mod stress;

use std::process::Command;

use serde_json::Value;

use crate::support::Project;

/// A finding in both modes, in a TypeScript file.
const LEAK: &str = "console.log(patient.ssn);\n";
const MODES: [&str; 2] = ["flow", "line"];

/// The result of `phisweep scan --format json`.
struct Scan {
    code: i32,
    summary: Value,
    findings: Vec<Value>,
}

fn scan(project: &Project, args: &[&str]) -> Scan {
    let mut command = project.command(&["scan", "--format", "json"]);
    Scan::of(command.args(args))
}

impl Scan {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let mut json: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        Self {
            code: output.status.code().expect("ended by a signal"),
            summary: json["summary"].take(),
            findings: serde_json::from_value(json["findings"].take()).unwrap(),
        }
    }

    fn each(&self, field: &str) -> Vec<String> {
        let text = |finding: &Value| finding[field].as_str().unwrap().to_owned();
        self.findings.iter().map(text).collect()
    }

    fn files(&self) -> Vec<String> {
        let portable = |file: String| file.replace('\\', "/");
        let mut files: Vec<_> = self.each("file").into_iter().map(portable).collect();
        files.sort();
        files
    }

    fn lines(&self) -> Vec<u64> {
        let line = |finding: &Value| finding["line"].as_u64().unwrap();
        self.findings.iter().map(line).collect()
    }
}

/// A project with [`LEAK`] in each of these files.
fn leaking(files: &[&str]) -> Project {
    let project = Project::new();
    for file in files {
        project.write(file, LEAK);
    }
    project
}

/// Runs git in the project, apart from the user's own settings.
fn git(project: &Project, line: &str) {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
    command.args(line.split(' ')).current_dir(project.root());
    command.env("GIT_CONFIG_GLOBAL", project.root().join("no-such-file"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "git {line}: {output:?}");
}
