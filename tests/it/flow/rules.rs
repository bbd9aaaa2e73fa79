//! The examples that stand beside each rule.

use phisweep::rules::catalog;
use toml::{Table, Value};

use super::leaks;
use crate::support::Project;

fn strings<'a>(row: &'a Value, key: &str) -> Vec<&'a str> {
    let list = row.get(key).and_then(Value::as_array).into_iter().flatten();
    list.map(|item| item.as_str().unwrap()).collect()
}

#[test]
fn every_sink_matches_its_examples_and_no_others() {
    let file: Table = include_str!("../../../rules/sinks.toml").parse().unwrap();
    let mut wrong = Vec::new();
    for row in file["sink"].as_array().unwrap() {
        let destination = row["destination"].as_str().unwrap();
        assert!(
            !strings(row, "leaks").is_empty(),
            "{destination} has no example"
        );
        for (key, expected) in [("leaks", &[destination][..]), ("clean", &[])] {
            for example in strings(row, key) {
                let (extension, code) = example.split_once(": ").unwrap();
                let found: Vec<String> = leaks(extension, code)
                    .into_iter()
                    .map(|leak| leak.destination)
                    .collect();
                if found != expected {
                    wrong.push(format!("{found:?} for {example}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_rule_matches_its_examples_and_no_others() {
    let file: Table = include_str!("../../../rules/catalog.toml").parse().unwrap();
    let mut wrong = Vec::new();
    for class in file["class"].as_array().unwrap() {
        for sink in file["sink"].as_array().unwrap() {
            let id = format!(
                "{}-to-{}",
                class["id"].as_str().unwrap(),
                sink["kind"].as_str().unwrap()
            );
            for (key, expected) in [("leaks", &[id.as_str()][..]), ("clean", &[])] {
                for value in strings(class, key) {
                    let code = sink["example"].as_str().unwrap().replace("VALUE", value);
                    let found: Vec<&str> =
                        leaks("ts", &code).iter().map(|leak| leak.rule).collect();
                    if found != expected {
                        wrong.push(format!("{found:?} for {code}"));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_rules_command_lists_every_rule_with_its_advice() {
    let project = Project::new();
    let (text, json) = (
        project.run(&["rules"]),
        project.run(&["rules", "--format", "json"]).json(),
    );
    assert_eq!(text.code, 0);
    assert_eq!(json["rules"].as_array().unwrap().len(), 13);
    for rule in catalog() {
        assert!(
            [&rule.id, &rule.reason, &rule.alternative]
                .iter()
                .all(|part| text.stdout.contains(*part))
        );
    }
}
