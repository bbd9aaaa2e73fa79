//! `phisweep verify`.

use std::path::PathBuf;

use anyhow::ensure;

use super::{Status, streams};
use crate::entities;
use crate::pii::verify_value_free;

/// Check that a text holds none of a list of terms
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  phisweep verify summary.md --terms clients.txt
  phisweep redact note.txt | phisweep verify --terms .phisweep.entities

Exit codes: 0 no term is there, 1 a term is there, 2 an error. It never says which term.")]
pub struct Args {
    /// The text to check [default: standard input]
    file: Option<PathBuf>,

    /// The terms, one a line, with # comments
    #[arg(long, value_name = "FILE")]
    terms: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let list = entities::read_list(&args.terms)?;
    let terms: Vec<_> = entities::names(&list).collect();
    ensure!(
        !terms.is_empty(),
        "the list of terms is empty, so there is nothing to check"
    );
    let text = streams::read_text(args.file.as_deref())?;
    ensure!(
        !text.is_empty() || args.file.is_some(),
        "standard input is empty, as it is when the command before this one fails"
    );
    let verdict = verify_value_free(&text, &terms);
    streams::print_json(&verdict)?;
    Ok(if verdict.value_free {
        Status::Clean
    } else {
        Status::Findings
    })
}
