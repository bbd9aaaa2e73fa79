//! The names in `.phisweep.entities` show nowhere in a scan's result.

use super::git;
use crate::support::{Project, Run};

const CODE: &str =
    "const brightwaterCase = patient.ssn;\nconsole.log('call for Brightwater', brightwaterCase);\n";

fn repository() -> Project {
    let project = Project::new();
    git(&project, "init --quiet");
    project
}

fn shows_the_name(run: Run) -> bool {
    assert_eq!(run.code, 1, "{}", run.stderr);
    run.stdout.to_lowercase().contains("brightwater")
}

#[test]
fn a_list_at_any_level_masks_however_the_file_is_reached() {
    for folder in [".", "apps", "apps/web"] {
        let project = repository();
        project.write("apps/web/a.ts", CODE);
        git(&project, "add .");
        // Long enough for the cache to keep the unmasked finding.
        std::thread::sleep(std::time::Duration::from_millis(60));
        assert!(shows_the_name(project.run(&["scan", "-f", "json"])));
        project.write(format!("{folder}/.phisweep.entities"), "Brightwater\n");
        for way in [".", "apps", "apps/web", "apps/web/a.ts", "--staged"] {
            let run = project.run(&["scan", "-f", "json", way]);
            assert!(!shows_the_name(run), "{folder}: {way}");
        }
    }
}

#[test]
fn code_on_standard_input_is_masked_with_the_current_folders_list() {
    let project = repository();
    project.write(".phisweep.entities", "Brightwater\n");
    let run = project.pipe(&["scan", "--stdin", "ts"], CODE);
    assert!(!shows_the_name(run));
}

#[test]
fn a_listed_name_in_a_path_is_masked_and_still_matches_a_filter() {
    let project = repository();
    project
        .write(".phisweep.entities", "Brightwater\n")
        .write("brightwater/syncBrightwater.ts", CODE)
        .write("other/a.ts", CODE);
    for format in ["text", "json", "jsonl", "sarif", "html"] {
        assert!(!shows_the_name(project.run(&["scan", "-f", format])));
    }
    let report = (project.run(&["scan", "-f", "json", "--include", "brightwater/"])).json();
    let file = "<KNOWN_ENTITY>/sync<KNOWN_ENTITY>.ts";
    assert_eq!(report["findings"][0]["file"], file);
    assert_eq!(report["summary"]["filtered"], 1);

    project.run(&["scan", "--write-baseline", "b.json"]);
    let baseline = std::fs::read_to_string(project.root().join("b.json")).unwrap();
    assert!(baseline.contains(file) && !baseline.to_lowercase().contains("brightwater"));
    assert_eq!(project.run(&["scan", "--baseline", "b.json"]).code, 0);
}

#[test]
fn a_folder_whose_list_cannot_be_read_is_not_shown_and_not_clean() {
    let project = repository();
    project
        .write("web/.phisweep.entities", "Brightwater\0\0\0")
        .write("web/a.ts", CODE);
    git(&project, "add .");
    for way in [".", "web", "--staged"] {
        let run = project.run(&["scan", way]);
        let output = run.stdout + &run.stderr;
        assert_eq!(run.code, 2, "{way}");
        assert!(output.contains("not plain text"), "{output}");
        assert!(!output.contains("Brightwater"), "{output}");
    }
}

#[test]
fn a_failure_does_not_name_a_listed_folder() {
    let project = repository();
    project
        .write(".phisweep.entities", "Quuxly\n")
        .write("quuxly/.phisweep.entities", "a\0\0\0")
        .write("quuxly/a.ts", CODE);
    git(&project, "add .");
    for way in [".", "--staged"] {
        let run = project.run(&["scan", way]);
        let output = run.stdout + &run.stderr;
        assert!(
            run.code == 2 && output.contains("not plain text"),
            "{output}"
        );
        assert!(!output.contains("quuxly"), "{output}");
    }
}
