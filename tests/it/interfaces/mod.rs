//! The command line and its reports. `tests/clients` covers MCP and the HTML page.

mod baseline;
mod interruptions;
mod planted;
mod reports;
mod rules;
mod scan;

use crate::support::Project;

const LEAK: &str = "console.log(patient.dob);\n";

/// A repository with a leak in each of two folders, and a clean file.
fn leaky_project() -> Project {
    let project = Project::new();
    let mut init = std::process::Command::new("git");
    init.args(["init", "--quiet"]).current_dir(project.root());
    assert!(init.status().unwrap().success());
    project
        .write("api/a.ts", LEAK)
        .write("web/b.py", "x = 1\nlogger.info(patient.ssn)\n")
        .write("web/clean.ts", "console.log('ready');\n");
    project
}

/// The `file:line` of each finding in a JSON report.
fn places(report: &serde_json::Value) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    let place = |f: &serde_json::Value| format!("{}:{}", f["file"].as_str().unwrap(), f["line"]);
    findings.map(place).collect()
}
