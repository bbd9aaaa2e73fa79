//! Plants values in code, documents, file names and broken inputs, and searches all that phisweep writes.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{LEAK, leaky_project};
use crate::documents::files::{docx, paragraph, pdf, pdf_rows, zip};
use crate::support::Project;

/// A telling part of each value below, in lower case.
const PLANTED: &[&str] = &[
    "73-9104",
    "73_9104",
    "739104",
    "wrenna",
    "thistlewood",
    "8841736",
    "1947-06-23",
    "23 june",
    "zorbitis",
    "867-5309",
];

const CODE: &[(&str, &str)] = &[
    (
        "a.ts",
        r#"console.log(patient.ssn, "412-73-9104", 412739104, "wrenna@example.org", "1947-06-23");"#,
    ),
    (
        "b.ts",
        r#"console.log(patients["412-73-9104"].dob, charts[8841736].ssn, find("Wrenna Thistlewood").dob);"#,
    ),
    (
        "c.ts",
        "console.log(patients[8841736]);\nconsole.log(patients['Wrenna Thistlewood'].dob);",
    ),
    (
        "d.ts",
        "const p = { diagnosis: 'zorbitis', mrn: 8841736 };\nconsole.log(p, `patient Wrenna Thistlewood`);",
    ),
    (
        "e.ts",
        "console.log('patient SSN 412-73-9104');\nconsole.log({ 'wrenna@example.org': patient.dob });",
    ),
    (
        "f.ts",
        "loggers['wrenna@example.org'].info(patient.dob);\nlogger.child({ id: 8841736 }).info(patient.dob);",
    ),
    (
        "g.ts",
        "/*\n  Wrenna Thistlewood saw this in console.log(patient.dob) on 23 June 1947\n*/",
    ),
    (
        "h.ts",
        "const row = {};\nrow['412-73-9104'] = patient.dob;\nconsole.log(row);",
    ),
    (
        "i.ts",
        "console.log({ labPanel: 'zorbitis' }, patient.dob, 'never closed 412-73-9104",
    ),
    (
        "j.ts",
        "const dob_412739104 = patient.dob;\nconsole.log(dob_412739104, patient_8841736.ssn);",
    ),
    (
        "k.ts",
        "console.log(`Wrenna Thistlewood DOB: ${x}`);\nconsole.log(row['ssn 412-73-9104']);",
    ),
    (
        "a.rb",
        "logger.info(patient.dob, diagnosis: :zorbitis) #Wrenna Thistlewood",
    ),
    (
        "b.rb",
        "logger.info(<<~END)\n  Wrenna Thistlewood #{patient.dob}\nEND",
    ),
    (
        "a.py",
        "logger.info(f\"{patient.ssn} 555-867-5309\", extra={'diagnosis': 'zorbitis'})",
    ),
    (
        "b.py",
        "x = \"\"\"\nlogger.info(patient) for Wrenna Thistlewood\n\"\"\"",
    ),
    ("412-73-9104/wrenna@example.org.ts", LEAK),
    ("mrn_8841736/case_412_73_9104.ts", LEAK),
];

fn planted_project() -> Project {
    let project = leaky_project();
    project.write("phisweep.toml", "names.clinical = ['lab_panel']");
    for (path, code) in CODE {
        project.write(format!("src/{path}"), code);
    }
    let text = "Patient Wrenna Thistlewood, SSN 412-73-9104, DOB 1947-06-23, wrenna@example.org";
    let table =
        "name,ssn,dob,mrn,diagnosis\nWrenna Thistlewood,412-73-9104,1947-06-23,8841736,zorbitis\n";
    let (word, pdf) = (
        docx(&paragraph(text), &[]),
        pdf(&[&pdf_rows(&[&[text]])], "", "", ""),
    );
    project
        .write("real/Wrenna Thistlewood.csv", table)
        .write("real/412-73-9104.txt", text)
        .write("real/8841736/letter.docx", &word)
        .write("real/letter.pdf", &pdf)
        .write(
            "real/keys.json",
            r#"{"wrenna@example.org": {"412739104": {"ssn": "412-73-9104"}}}"#,
        )
        .write(
            "real/adt.hl7",
            "MSH|^~\\&|a\rPID|1||8841736||Thistlewood^Wrenna||19470623",
        )
        .write("broken/412-73-9104.csv", format!("{table}\"{text}"))
        .write("broken/wrenna@example.org.xlsx", zip(&[(text, text)]))
        .write("broken/cut.docx", &word[..word.len() / 2])
        .write(
            "broken/tags.docx",
            docx("<wrenna>412-73-9104</thistlewood>", &[]),
        )
        .write("broken/cut.pdf", &pdf[..pdf.len() / 2])
        .write("broken/cut.json", format!("{{\"version\": \"{text}"))
        .write("broken/typed.json", format!("{{\"version\": \"{text}\"}}"))
        .write(
            "broken/412-73-9104/phisweep.toml",
            "exclude = 'Wrenna Thistlewood'",
        )
        .write("broken/412-73-9104/a.ts", LEAK)
        .write("broken/key/phisweep.toml", "'412-73-9104' = 1")
        .write(
            "broken/labels/.obsify.json",
            format!("{{\"default\": \"{text}\"}}"),
        )
        .write(
            "job.py",
            "print(open(DATA_PATH).read())\nint(open(DATA_PATH).read())",
        );
    project
}

/// Says where each planted value stands in these named outputs.
#[track_caller]
fn assert_value_free(outputs: Vec<(String, String)>) {
    let mut leaks = Vec::new();
    for (name, output) in outputs {
        let output = output.to_ascii_lowercase();
        for (at, _) in PLANTED.iter().flat_map(|value| output.match_indices(value)) {
            let around = output.floor_char_boundary(at.saturating_sub(50))
                ..output.ceil_char_boundary(at + 30);
            leaks.push(format!("{name}: {:?}", &output[around]));
        }
    }
    assert!(leaks.is_empty(), "\n{}", leaks.join("\n"));
}

#[test]
fn no_command_shows_or_stores_a_planted_value() {
    let project = planted_project();
    fs::create_dir(project.root().join("out")).unwrap();
    // A file that was written a moment ago is not cached.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let mut commands = Vec::new();
    for mode in ["flow", "line"] {
        for format in ["text", "json", "jsonl", "sarif", "html"] {
            commands.push((
                2,
                format!("scan . gone/412-73-9104.ts --mode {mode} --format {format}"),
            ));
        }
        commands.push((
            0,
            format!("scan src --mode {mode} --write-baseline out/{mode}.json"),
        ));
        commands.push((
            1,
            format!("scan src/412-73-9104 --mode {mode} --output out/{mode}.html"),
        ));
    }
    let others = [
        (2, "scan broken/412-73-9104"),
        (2, "scan src --baseline broken/cut.json"),
        (2, "scan src --baseline broken/typed.json"),
        (2, "scan src --baseline broken/412-73-9104.csv"),
        (2, "scan src --output gone/412-73-9104.json"),
        (2, "rules broken/412-73-9104"),
        (2, "rules broken/key"),
        (1, "pii real"),
        (2, "pii real broken --format json"),
        (2, "pii gone/412-73-9104.csv"),
        (2, "pii real --entities broken/412-73-9104"),
        (0, "redact real/412-73-9104.txt"),
        (0, "redact real/412-73-9104.txt --format json"),
        (2, "redact broken/wrenna@example.org.xlsx"),
        (
            1,
            "verify real/412-73-9104.txt --terms real/412-73-9104.txt",
        ),
        (0, "twin real/Wrenna_Thistlewood.csv out/twin.csv"),
        (2, "twin broken/412-73-9104.csv out/other.csv"),
        (2, "twin broken/wrenna@example.org.xlsx out/other.xlsx"),
        (2, "run job.py real/Wrenna_Thistlewood.csv"),
        (2, "run job.py broken/412-73-9104.csv"),
    ];
    commands.extend(others.map(|(code, command)| (code, command.to_owned())));

    let mut outputs = Vec::new();
    for (code, command) in commands {
        let args: Vec<_> = command
            .split(' ')
            .map(|arg| arg.replace('_', " "))
            .collect();
        let run = project.run(&Vec::from_iter(args.iter().map(String::as_str)));
        assert_eq!(run.code, code, "{command}: {}", run.stderr);
        outputs.push((command, run.stdout + &run.stderr));
    }
    for command in [
        "cat real/*.csv",
        "cat real/*/*",
        "grep -r x .",
        "cat broken/*/a.ts",
        "cat broken/labels/a",
    ] {
        let event = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        let run = project.pipe(&["guard"], event.to_string());
        assert_eq!(run.code, 2, "{command}");
        outputs.push((command.to_owned(), run.stdout + &run.stderr));
    }
    for folder in ["out", "../cache/phisweep"] {
        for file in fs::read_dir(project.root().join(folder)).unwrap() {
            let path = file.unwrap().path();
            let content = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            outputs.push((path.display().to_string(), content));
        }
    }
    assert_value_free(outputs);
}

#[test]
fn no_tool_answers_with_a_planted_value() {
    let project = planted_project();
    let text = fs::read_to_string(project.root().join("real/412-73-9104.txt")).unwrap();
    let job = fs::read_to_string(project.root().join("job.py")).unwrap();
    let table = "real/Wrenna Thistlewood.csv";
    let mut calls = vec![
        ("scan_code", json!({"path": "."})),
        ("scan_code", json!({"path": ".", "mode": "line"})),
        ("scan_code", json!({"path": "broken/412-73-9104"})),
        (
            "scan_code",
            json!({"path": "src", "baseline": "broken/typed.json"}),
        ),
        ("scan_code", json!({"path": "src", "mode": text})),
        ("scan_pii", json!({"path": "real"})),
        ("scan_pii", json!({"path": "broken"})),
        ("scan_pii", json!({"path": "real", "entities": text})),
        ("redact_text", json!({"text": text})),
        ("redact_text", json!({"text": [text]})),
        ("redact_suggest", json!({"text": text})),
        (
            "verify_value_free",
            json!({"text": text, "terms": ["Wrenna"]}),
        ),
        ("verify_value_free", json!({"text": text, "terms": text})),
        (
            "make_synthetic_twin",
            json!({"path": table, "out": "twin.csv"}),
        ),
        (
            "make_synthetic_twin",
            json!({"path": "broken/412-73-9104.csv", "out": "other.csv"}),
        ),
        ("run_on_real", json!({"code": job, "data_path": table})),
    ];
    calls.extend(CODE.iter().map(|(path, code)| {
        (
            "scan_snippet",
            json!({"code": code, "language": path.rsplit('.').next()}),
        )
    }));

    let mut command = project.command(&["serve"]);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let mut outputs = Vec::new();
    while let Some((name, arguments)) = calls.pop() {
        let params = json!({"name": name, "arguments": arguments, "_meta": meta});
        let request = json!({"jsonrpc": "2.0", "id": outputs.len(), "method": "tools/call", "params": params});
        writeln!(server.stdin.as_ref().unwrap(), "{request}").unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert!(answer["result"].is_object(), "{answer}");
        if let Some(cursor) = answer["result"]["structuredContent"].get("next_cursor") {
            calls.push((name, json!({"cursor": cursor})));
        }
        outputs.push((name.to_owned(), answer.to_string()));
    }
    let stderr = server.wait_with_output().unwrap().stderr;
    outputs.push(("stderr".to_owned(), String::from_utf8(stderr).unwrap()));
    assert_value_free(outputs);
}
