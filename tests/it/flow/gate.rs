//! The keyword gate loses no leak. Each source here is small, so that no other line opens the gate for it.

use std::fs;

use phisweep::engine::flow::Analyzer;
use phisweep::lexer::Language;

use super::{RULES, leaks};

#[test]
fn unusual_spellings_get_through() {
    for (extension, code) in [
        ("js", "order.setCustomerName(a); console.log(order);"),
        (
            "js",
            "fetch('http://127.0.0.1:11434/api/generate', { body: ssn })",
        ),
        (
            "js",
            "fetch(`${base}/${name}:streamGenerateContent`, { body: ssn })",
        ),
        (
            "php",
            "<?php $c->chat(['model'            => 'a', 'messages'         => [$ssn]]);",
        ),
        ("js", "client.chat({\n  messages: [ssn],\n  model\n})"),
        ("py", "log_it = logger.info  # noqa\nlog_it(ssn)"),
        ("js", "const say = console.warn \nsay(ssn)"),
        (
            "js",
            "const {\n  log: say, // (debug)\n} = console;\nsay(ssn)",
        ),
        (
            "py",
            "from pprint import pprint as pp\npp(patient.diagnosis)",
        ),
        ("js", "const g = window.gtag;\ng('event', { ssn })"),
        ("ts", "agent.generate<\n  Foo,\n  Bar\n>(ssn)"),
        ("ts", "track<'a'>('a', { ssn })"),
        (
            "js",
            "const prompt = `Review:\n/**\n * ${user.email}\n */`\nllm.invoke(prompt)",
        ),
        (
            "php",
            "<?php // header ?><p><?php error_log(getSsn()); ?> hi\n",
        ),
        ("js", "// start\rconsole.log(ssn);\rx();\n"),
        ("py", "print('''\n# Email: ''' + x)\n"),
        ("rb", "Rails.logger. # why\n  info(ssn)"),
    ] {
        assert_eq!(leaks(extension, code).len(), 1, "{code}");
    }
}

#[test]
fn a_few_lines_of_a_fixture_give_the_same_leaks_without_the_gate() {
    let (mut rng, mut analyzer, mut total) = (fastrand::Rng::with_seed(5), Analyzer::default(), 0);
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/flow")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        let language =
            Language::from_extension(path.extension().unwrap().as_encoded_bytes()).unwrap();
        let text = fs::read_to_string(&path).unwrap();
        let lines: Vec<_> = text.lines().collect();
        for window in [1, 2, 4].into_iter().flat_map(|count| lines.windows(count)) {
            let opening = if language.name() == "php" {
                "<?php\n"
            } else {
                ""
            };
            let code = respaced(&(opening.to_owned() + &window.join("\n")), &mut rng);
            let seen = RULES
                .keywords_in(code.as_bytes(), language)
                .with_everything();
            let mut ungated = Vec::new();
            analyzer.find_given(
                &RULES,
                (code.as_bytes(), language),
                seen,
                || false,
                &mut ungated,
            );
            let gated = leaks(language.name(), &code);
            assert!(
                gated
                    .iter()
                    .map(|it| &it.span)
                    .eq(ungated.iter().map(|it| &it.span)),
                "{code}"
            );
            total += gated.len();
        }
    }
    assert!(total > 300, "only {total} leaks were compared");
}

/// Widens some spaces, and breaks some lists, as formatters do.
fn respaced(code: &str, rng: &mut fastrand::Rng) -> String {
    let mut wider = String::new();
    for character in code.chars() {
        wider.push(character);
        match character {
            ' ' if rng.u8(..6) == 0 => wider += ["  ", "\t", "            "][rng.usize(..3)],
            '(' | ',' if rng.u8(..6) == 0 => wider += ["\n  ", "\r\n  "][rng.usize(..2)],
            _ => {}
        }
    }
    wider
}
