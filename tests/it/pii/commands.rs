//! `phisweep redact` and `phisweep verify`.

use serde_json::json;

use crate::support::Project;

#[test]
fn redact_prints_text_or_json() {
    let project = Project::new();
    let run = project.pipe(&["redact"], "é 123-45-6789\r\n");
    assert_eq!((run.code, run.stdout.as_str()), (0, "é <US_SSN>\r\n"));
    let run = project.pipe(&["redact", "--format", "json"], "é 123-45-6789");
    let detected = [json!({"type": "US_SSN", "confidence": 0.95, "start": 2, "end": 13})];
    assert_eq!(
        run.json(),
        json!({"redacted": "é <US_SSN>", "detected": detected})
    );
}

#[test]
fn redact_uses_the_nearest_entities_file() {
    for name in [".phisweep.entities", ".obsify.entities"] {
        let project = Project::new();
        project.write(name, "\u{feff}# clients\r\n\r\nblue kettle # since May\r\n");
        project.write("a/b/note.txt", "the blue kettle job for clients");
        let run = project.run(&["redact", "a/b/note.txt"]);
        assert_eq!(run.stdout, "the <KNOWN_ENTITY> job for clients");
    }
}

#[test]
fn a_list_may_be_saved_in_a_legacy_encoding() {
    let project = Project::new();
    project.write("terms.txt", b"Jos\xe9 M\xfcller\r\n");
    let run = project.pipe(&["verify", "--terms", "terms.txt"], "from jose muller");
    assert_eq!(run.code, 1);
}

#[test]
fn a_missing_list_is_an_error_that_does_not_repeat_the_argument() {
    for args in [["redact", "--entities"], ["verify", "--terms"]] {
        let run = Project::new().pipe(&[args[0], args[1], "blue kettle"], "text");
        assert_eq!((run.code, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains("does not exist") && !run.stderr.contains("kettle"));
    }
}

#[test]
fn verify_answers_by_exit_code_and_gives_no_hint() {
    let project = Project::new();
    project
        .write("terms.txt", "Priya Nair\n")
        .write("empty.txt", "# none\n");
    let verify = |terms, text| project.pipe(&["verify", "--terms", terms], text);
    let run = verify("terms.txt", "nobody here");
    assert_eq!((run.code, run.json()), (0, json!({"value_free": true})));
    let run = verify("terms.txt", "NAIR, Priya");
    assert_eq!((run.code, run.json()), (1, json!({"value_free": false})));
    assert_eq!(run.stderr, "");
    assert_eq!(verify("empty.txt", "nobody here").code, 2);
    assert_eq!(verify("terms.txt", "").code, 2);
}

#[test]
fn a_pdf_is_neither_redacted_nor_found_free_of_a_term() {
    let project = Project::new();
    project
        .write("terms", "Okafor")
        .write("a.pdf", "%PDF-1.7\n[(Oka) 5 (for)] TJ");
    for args in [
        &["redact", "a.pdf"][..],
        &["verify", "a.pdf", "--terms", "terms"],
    ] {
        let run = project.run(args);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains("it is a PDF"), "{}", run.stderr);
    }
}
