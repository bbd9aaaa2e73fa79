use std::fs;

use phisweep::config;

use crate::support::Project;

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.root().join(file)).unwrap()
}

#[test]
fn it_writes_one_file_and_prints_settings() {
    let project = Project::new();
    let run = project.run(&["init", "--dir", "new"]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert_eq!(fs::read_dir(project.root().join("new")).unwrap().count(), 1);
    let settings = run
        .stdout
        .split("\nAdd to ")
        .skip(1)
        .map(|part| part.split_once('\n').unwrap().1);
    let settings: Vec<serde_json::Value> = settings
        .map(|text| serde_json::from_str(text).unwrap())
        .collect();
    for (index, root) in [(0, "."), (2, "${workspaceFolder}")] {
        let args = &settings[index]["mcpServers"]["phisweep"]["args"];
        assert_eq!(*args, serde_json::json!(["serve", "--root", root]));
    }
    assert!(settings[1]["hooks"]["PreToolUse"].is_array());
    assert_eq!(
        settings[3]["hooks"]["beforeReadFile"][0]["failClosed"],
        true
    );
}

#[test]
fn every_example_in_the_starter_is_valid() {
    let project = Project::new();
    project.run(&["init"]);
    let starter = read(&project, "phisweep.toml");
    let lines = starter.lines().map(|line| line.trim_start_matches("# "));
    let examples: Vec<_> = lines
        .filter(|line| line.starts_with('[') || line.contains(" = "))
        .collect();
    project.write("phisweep.toml", examples.join("\n"));
    assert_eq!(
        config::Project::find(project.root())
            .unwrap()
            .rules()
            .sinks
            .len(),
        1
    );
}

#[test]
fn it_overwrites_only_with_force() {
    let project = Project::new();
    project.write("phisweep.toml", "# mine");
    assert!(project.run(&["init"]).stdout.contains("--force"));
    assert_eq!(read(&project, "phisweep.toml"), "# mine");
    project.run(&["init", "--force"]);
    assert!(read(&project, "phisweep.toml").contains("version = 1"));
}

#[test]
fn the_block_is_added_once_and_the_rest_is_kept() {
    let project = Project::new();
    project.write("CLAUDE.md", "# Ours\r\nBe brief.");
    project.run(&["init", "--with-claude-md"]);
    let once = read(&project, "CLAUDE.md") + "More of ours.";
    assert!(once.starts_with("# Ours\r\nBe brief.\r\n\r\n<!-- phisweep:begin -->\r\n"));
    project.write("CLAUDE.md", once.replace("scan_pii", "stale"));
    project.run(&["init", "--with-claude-md"]);
    assert_eq!(read(&project, "CLAUDE.md"), once);
}
