//! Arguments, progress and exit codes. Each command has a file with its `Args` and `run`.

mod completions;
mod demo;
mod document_worker;
mod guard;
mod init;
mod interrupt;
mod output;
mod pii;
mod progress;
mod redact;
mod rules;
mod run;
mod scan;
mod serve;
mod streams;
mod twin;
mod verify;

use std::panic;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// How a command ended. A worse status compares greater, so `max` combines two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Complete, with nothing to act on.
    Clean = 0,
    Findings = 1,
    /// An error or an incomplete result. From `guard`, a blocked call.
    Error = 2,
}

/// Keeps health and personal data out of model calls, logs, analytics and error reporters
#[derive(Parser)]
#[command(name = "phisweep", version, max_term_width = 100)]
#[command(after_help = "\
Examples:
  phisweep scan                 Sweep the current folder for leaks
  phisweep pii exports/         List where documents hold personal data
  phisweep redact note.txt      Print a file with its values masked
  phisweep serve --root .       Offer the same tools to an assistant over MCP

Exit codes: 0 complete and clean, 1 findings, 2 an error or an incomplete result.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// No doc comments here: they would replace the help that each `Args` carries.
#[derive(Subcommand)]
enum Command {
    Scan(scan::Args),
    Serve(serve::Args),
    Redact(redact::Args),
    Pii(pii::Args),
    Verify(verify::Args),
    Twin(twin::Args),
    Run(run::Args),
    Guard(guard::Args),
    Init(init::Args),
    Rules(rules::Args),
    Demo(demo::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    DocumentWorker(document_worker::Args),
}

/// How every command but `scan` can print its result.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// Runs the command line.
pub fn main() -> ExitCode {
    crate::documents::worker::enable();
    // A panic's own message can quote the text that was being read.
    panic::set_hook(Box::new(|panic| {
        let place = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        streams::print_error(&anyhow::anyhow!("a fault in phisweep, at {place}"));
    }));
    let outcome = panic::catch_unwind(|| dispatch(Cli::parse().command));
    interrupt::end_if_received();
    let status = outcome
        .unwrap_or(Ok(Status::Error))
        .unwrap_or_else(|error| {
            streams::print_error(&error);
            Status::Error
        });
    ExitCode::from(status as u8)
}

fn dispatch(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Scan(args) => scan::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Redact(args) => redact::run(args),
        Command::Pii(args) => pii::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Twin(args) => twin::run(args),
        Command::Run(args) => run::run(args),
        Command::Guard(args) => guard::run(args),
        Command::Init(args) => init::run(args),
        Command::Rules(args) => rules::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Completions(args) => completions::run(args),
        Command::DocumentWorker(args) => document_worker::run(args),
    }
}
