use serde_json::json;

use super::leaky_project;

#[test]
fn rules_lists_what_the_configuration_of_a_folder_changes_and_adds() {
    let project = leaky_project();
    let root = "sanitizers = ['scrub']\nnames.clinical = ['lab_panel']\nseverity.pii-to-log = 'high'\n\
                sinks = [{ call = 'audit.emit', kind = 'log' }]";
    let nested = "severity.pii-to-log = 'off'\napproved = [{ destination = 'sentry' }]";
    project
        .write("phisweep.toml", root)
        .write("web/phisweep.toml", nested);

    let text = project.run(&["rules"]).stdout;
    for line in [
        "pii-to-log (high):",
        "Added names: lab_panel (clinical)",
        "Added sinks: audit.emit (log)",
        "Added sanitizers: scrub",
    ] {
        assert!(text.contains(line), "{line}: {text}");
    }
    assert!(!text.contains("Approved"));

    let web = project
        .run(&["rules", "web/b.py", "--format", "json"])
        .json();
    assert_eq!(web["off"], json!(["pii-to-log"]));
    assert!(!web["rules"].to_string().contains("pii-to-log"));
    assert_eq!(web["approved"][0]["destination"], "sentry");
    assert!(web["destinations"].to_string().contains("audit.emit"));
}
