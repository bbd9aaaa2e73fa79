//! `phisweep rules`.

use std::io::{self, Write};

use super::{Format, Status, streams};
use crate::rules::{RuleInfo, catalog, destinations};

/// List the active rules
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phisweep rules
  phisweep rules --format json")]
pub struct Args {
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    match args.format {
        Format::Text => streams::print(|out| write_text(out, catalog()))?,
        Format::Json => streams::print_json(
            &serde_json::json!({"rules": catalog(), "destinations": destinations()}),
        )?,
    }
    Ok(Status::Clean)
}

fn write_text(out: &mut dyn Write, rules: &[RuleInfo]) -> io::Result<()> {
    for rule in rules {
        let severity = format!("{:?}", rule.severity).to_lowercase();
        writeln!(out, "{} ({severity}): {}", rule.id, rule.title)?;
        writeln!(
            out,
            "  why:     {}\n  instead: {}\n",
            rule.reason, rule.alternative
        )?;
    }
    writeln!(out, "Destinations: {}", destinations().join(", "))
}
