//! `phisweep rules`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::{Format, Status, streams};
use crate::config::{Approval, Project};
use crate::report::{name_of, terminal_safe};
use crate::rules::{CustomSink, DataKind, RuleInfo, catalog, destinations};

/// List the active rules, with what phisweep.toml changes and adds
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phisweep rules
  phisweep rules services/billing --format json")]
pub struct Args {
    /// The folder or file whose configuration applies
    #[arg(default_value = ".")]
    path: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Default, Serialize)]
struct Active<'a> {
    rules: Vec<RuleInfo>,
    /// The ids of the rules that are switched off.
    off: Vec<&'a str>,
    destinations: Vec<&'a str>,
    approved: &'a [Approval],
    names: BTreeMap<DataKind, Vec<&'a str>>,
    sinks: &'a [CustomSink],
    sanitizers: &'a [String],
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let project = Project::find(&args.path)?;
    let mut folder = dunce::canonicalize(&args.path)?;
    if !folder.is_dir() {
        folder.pop();
    }
    let (scope, custom) = (project.scope(&folder)?, project.rules());
    let mut active = Active {
        destinations: destinations(),
        approved: scope.approvals(),
        sinks: &custom.sinks,
        sanitizers: &custom.sanitizers,
        ..Active::default()
    };
    for rule in catalog() {
        match scope.severity(&rule.id, rule.severity) {
            Some(severity) => active.rules.push(RuleInfo {
                severity,
                ..rule.clone()
            }),
            None => active.off.push(&rule.id),
        }
    }
    for sink in &custom.sinks {
        if !active.destinations.contains(&&*sink.destination) {
            active.destinations.push(&sink.destination);
        }
    }
    for (name, kind) in &custom.names {
        active.names.entry(*kind).or_default().push(name);
    }
    match args.format {
        Format::Text => streams::print(|out| write_text(out, &active))?,
        Format::Json => streams::print_json(&active)?,
    }
    Ok(Status::Clean)
}

fn write_text(out: &mut dyn Write, active: &Active) -> io::Result<()> {
    for rule in &active.rules {
        writeln!(
            out,
            "{} ({}): {}",
            rule.id,
            name_of(rule.severity),
            rule.title
        )?;
        writeln!(
            out,
            "  why:     {}\n  instead: {}\n",
            rule.reason, rule.alternative
        )?;
    }
    let approved = active
        .approved
        .iter()
        .map(|approval| match &approval.rules {
            Some(rules) => format!("{} (for {})", approval.destination, rules.join(", ")),
            None => approval.destination.clone(),
        });
    let names = active.names.iter().flat_map(|(kind, names)| {
        (names.iter()).map(move |name| format!("{name} ({})", name_of(kind)))
    });
    let sinks = active
        .sinks
        .iter()
        .map(|sink| format!("{} ({})", sink.call, name_of(sink.kind)));
    for (heading, list) in [
        ("Destinations", active.destinations.join(", ")),
        ("Approved", Vec::from_iter(approved).join(", ")),
        ("Switched off", active.off.join(", ")),
        ("Added names", Vec::from_iter(names).join(", ")),
        ("Added sinks", Vec::from_iter(sinks).join(", ")),
        ("Added sanitizers", active.sanitizers.join(", ")),
    ] {
        if !list.is_empty() {
            writeln!(out, "{heading}: {}", terminal_safe(&list))?;
        }
    }
    Ok(())
}
