//! Values followed through code in each language. A line that ends in `LEAK` must be reported, and no other.

use phisweep::rules::Severity;

use super::leaks;

#[track_caller]
fn check(extension: &str, code: &str) {
    let marked = (1..)
        .zip(code.lines())
        .filter(|(_, line)| line.ends_with("LEAK"));
    let expected: Vec<usize> = marked.map(|(number, _)| number).collect();
    for code in [code.to_owned(), code.replace('\n', "\r\n")] {
        let found = leaks(extension, &code)
            .into_iter()
            .filter(|leak| leak.severity > Severity::Low);
        let found: Vec<usize> = found
            .map(|leak| 1 + code[..leak.span.start].matches('\n').count())
            .collect();
        let differing = (1..)
            .zip(code.lines())
            .filter(|(line, _)| found.contains(line) != expected.contains(line));
        let wrong: Vec<_> = differing.collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

macro_rules! cases {
    ($($name:ident: $file:literal,)*) => {$(
        #[test]
        fn $name() {
            check($file.rsplit('.').next().unwrap(), include_str!(concat!("../../../fixtures/flow/", $file)));
        }
    )*};
}

cases! {
    names: "names.ts",
    variables: "variables.ts",
    functions: "functions.ts",
    jsx: "component.tsx",
    vue: "component.vue",
    svelte: "component.svelte",
    python: "intake.py",
    go: "intake.go",
    java: "Intake.java",
    kotlin: "Intake.kt",
    csharp: "Intake.cs",
    ruby: "intake.rb",
    php: "intake.php",
    swift: "Intake.swift",
    dart: "intake.dart",
    rust: "intake.rs",
}

#[test]
fn half_written_code_is_still_read() {
    check(
        "ts",
        "const a = `open ${b}\nconsole.log(patient.dob) // LEAK\n",
    );
    check(
        "ts",
        "function f() {\n  console.log('start',\n}\nsave(patient)\nconsole.log(ssn) // LEAK",
    );
    check(
        "ts",
        "console.log('saved'\nconst dob = patient.dob\nconsole.log(dob) // LEAK",
    );
    check(
        "ts",
        "/* open\nconsole.log(mrn) // LEAK\n)]}\nconsole.log(mrn) // LEAK",
    );
    check("tsx", "const a = <div>\nconsole.log(mrn) // LEAK\n");
    check(
        "py",
        "def a():\n    x = f(1,\ndef b():\n    print(patient.name)  # LEAK\n",
    );
    check("py", "s = \"\"\"open\nprint(ssn)  # LEAK\n");
    check("rb", "def a\n  if b\ndef c\n  puts ssn # LEAK\nend\n");
}

#[test]
fn a_finding_shows_its_path() {
    let code = "function ask(p) { openai.responses.create({ input: p }) }\nconst t = `Dx ${visit.diagnosis}`\nask(t)";
    let [leak] = &leaks("js", code)[..] else {
        panic!("one leak is expected")
    };
    let notes: Vec<&str> = leak.flow.iter().map(|step| step.note.as_str()).collect();
    let expected = [
        "`visit.diagnosis` holds clinical content",
        "assigned to `t`",
        "passed to `ask`",
        "reaches `openai.responses.create`",
    ];
    assert_eq!(notes, expected);
}

#[test]
fn no_literal_gets_into_a_finding() {
    for code in [
        "console.log('Okafor SSN 078-05-1120')",
        "console.log(row['Okafor dob'])",
        "console.log({ 'Okafor patient': p })",
        "console.log(`Okafor MRN ${m}`)",
        "console.log(await fetch('/Okafor/patients'))",
    ] {
        let found = leaks("js", code);
        let text = format!("{found:?}").to_lowercase();
        assert!(
            found.len() == 1 && !text.contains("okafor") && !text.contains("1120"),
            "{text}"
        );
    }
}

#[test]
fn a_snippet_hides_the_literal_of_a_vague_clinical_key() {
    let code = "console.log({ condition: 'zzq pox' }, patient.ssn)";
    let run = crate::support::Project::new().pipe(&["scan", "--stdin", "js"], code);
    assert!(
        run.code == 1 && !run.stdout.contains("zzq"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_value_is_followed_through_any_number_of_steps() {
    let steps: String = (1..3000)
        .map(|step| format!("const v{step} = v{};\n", step - 1))
        .collect();
    check(
        "js",
        &format!("const v0 = patient.ssn;\n{steps}console.log(v2999) // LEAK"),
    );
    check(
        "js",
        &format!(
            "let text = ssn;\n{}console.log(text) // LEAK",
            "text += 'more';\n".repeat(3000)
        ),
    );
    check(
        "js",
        &format!(
            "console.log({}ssn{}) // LEAK",
            "([".repeat(3000),
            "])".repeat(3000)
        ),
    );
}
