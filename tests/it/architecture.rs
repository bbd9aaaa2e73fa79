//! Imports point one way: down the table of modules in `docs/architecture.md`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The top-level modules that a file names after `crate::`, alone or in braces.
fn imports(code: &str) -> Vec<&str> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let paths = code
        .split("crate::")
        .skip(1)
        .flat_map(|path| match path.strip_prefix('{') {
            Some(group) => group.split(';').next().unwrap().split(',').collect(),
            None => vec![path],
        });
    paths
        .filter_map(|path| path.trim().split(|c| !is_name(c)).next())
        .collect()
}

#[test]
fn a_module_imports_only_from_later_rows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with("| Module"))
        .skip(2);
    let mut rows = BTreeMap::new();
    for (row, line) in table.take_while(|line| line.starts_with('|')).enumerate() {
        let names = line
            .split('|')
            .nth(1)
            .unwrap()
            .split('`')
            .skip(1)
            .step_by(2);
        rows.extend(names.map(|name| (name, row)));
    }

    let mut wrong = Vec::new();
    let files = ignore::Walk::new(root.join("src")).map(|entry| entry.unwrap().into_path());
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "rs")) {
        let path = file
            .strip_prefix(root.join("src"))
            .unwrap()
            .with_extension("");
        let module = path.iter().next().unwrap().to_str().unwrap();
        if matches!(module, "lib" | "main") {
            continue;
        }
        let own = rows
            .get(module)
            .unwrap_or_else(|| panic!("the table lacks `{module}`"));
        let code = fs::read_to_string(&file).unwrap();
        let code = String::from_iter(code.lines().filter(|line| !line.trim().starts_with("//")));
        for used in imports(&code) {
            if used != module && rows.get(used).is_some_and(|row| row <= own) {
                wrong.push(format!("{} imports `{used}`", path.display()));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}
