//! Sets a project up: its `phisweep.toml`, a note for its assistant, and the editors' settings.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use bstr::ByteSlice;
use serde_json::{Value, json};

use crate::config::FILE_NAME;
use crate::draft::Draft;

const STARTER: &str = include_str!("starter.toml");
const BEGIN: &str = "<!-- phisweep:begin -->";
const END: &str = "<!-- phisweep:end -->";
const NOTE: &str = "\
## Confidential data

Do not read, print or copy files that phisweep.toml labels confidential or restricted. By default
those are the files, other than source code, in folders named `real`, `corpus`, `ground_truth`,
`sensitive` or `data`. Work on them through phisweep's tools:

1. `scan_pii` says which kinds of personal data a file holds, and where.
2. `make_synthetic_twin` writes a fake copy. Put it outside those folders, and develop against it.
3. `run_on_real` runs the finished Python on the real file, with `DATA_PATH` bound. Print counts,
   sums and means: values from the file come back masked.

After changing code that logs, tracks or calls a model, run `scan_code`.
";

/// Writes a starter `phisweep.toml`. False if there is one already and `replace` is not set.
pub fn write_config(folder: &Path, replace: bool) -> io::Result<bool> {
    let mut text = STARTER.to_owned();
    let mut pythons = [".venv/bin/python", "venv/bin/python"].into_iter();
    if let Some(python) = pythons.find(|python| folder.join(python).is_file()) {
        text = text.replace(
            "# [sandbox]\n# python = \".venv/bin/python\"",
            &format!("[sandbox]\npython = \"{python}\""),
        );
    }
    let draft = Draft::write(&folder.join(FILE_NAME), |out| {
        out.write_all(text.as_bytes())
    })?;
    match if replace {
        draft.replace()
    } else {
        draft.create()
    } {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        written => written.map(|()| true),
    }
}

/// Adds the marked block to a `CLAUDE.md`, or brings the one there up to date. False if it was.
pub fn write_note(file: &Path) -> io::Result<bool> {
    let old = match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    if old.contains(&0) {
        return Err(io::Error::other("it is not UTF-8 text"));
    }
    let line_end = if old.contains_str("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let block = format!("{BEGIN}\n{NOTE}{END}").replace('\n', line_end);
    let new = match old.rsplit_once_str(BEGIN) {
        Some((before, rest)) => match rest.split_once_str(END) {
            Some((_, after)) => [before, block.as_bytes(), after].concat(),
            None => {
                return Err(io::Error::other(format!(
                    "its phisweep block has no `{END}`"
                )));
            }
        },
        None => {
            let blank_lines =
                usize::from(!old.is_empty()) * (2 - usize::from(old.ends_with(b"\n")));
            [
                &old,
                (line_end.repeat(blank_lines) + &block + line_end).as_bytes(),
            ]
            .concat()
        }
    };
    if new != old {
        // CLAUDE.md is often a link to AGENTS.md, and must stay one.
        Draft::write(&crate::config::resolve(file), |out| out.write_all(&new))?.replace()?;
    }
    Ok(new != old)
}

/// Each settings file, with what to put in it.
pub fn editor_settings() -> [(&'static str, Value); 4] {
    let servers = |root: &str| {
        let server = json!({ "command": "phisweep", "args": ["serve", "--root", root] });
        json!({ "mcpServers": { "phisweep": server } })
    };
    // Claude Code lets a call through when its hook fails, as when phisweep is not on PATH.
    let claude_hook = json!({ "type": "command", "command": "phisweep guard || exit 2" });
    let cursor_hook = json!([{ "command": "phisweep guard", "failClosed": true }]);
    [
        (".mcp.json", servers(".")),
        (
            ".claude/settings.json",
            json!({ "hooks": { "PreToolUse": [{ "matcher": "*", "hooks": [claude_hook] }] } }),
        ),
        (".cursor/mcp.json", servers("${workspaceFolder}")),
        (
            ".cursor/hooks.json",
            json!({
                "version": 1,
                "hooks": {
                    "preToolUse": cursor_hook,
                    "beforeReadFile": cursor_hook,
                    "beforeTabFileRead": cursor_hook,
                    "beforeShellExecution": cursor_hook,
                },
            }),
        ),
    ]
}
