//! `phisweep redact`.

use std::path::{Path, PathBuf};

use super::{Format, Status, streams};
use crate::entities;
use crate::pii::Detector;

/// Mask the personal data in a file or standard input
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  phisweep redact note.txt
  tail -n 200 app.log | phisweep redact
  phisweep redact --format json --entities clients.txt letter.txt")]
pub struct Args {
    /// The text to mask [default: standard input]
    file: Option<PathBuf>,

    /// JSON adds the type and place of each value to the masked text
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Names to hide, one a line [default: the nearest .phisweep.entities]
    #[arg(long, value_name = "FILE")]
    entities: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let near = args.file.as_deref().unwrap_or(Path::new("."));
    let detector = Detector::new(entities::load(args.entities.as_deref(), near)?);
    let text = streams::read_text(args.file.as_deref())?;
    match args.format {
        Format::Text => {
            streams::print(|out| out.write_all(detector.redact_text(&text).as_bytes()))?
        }
        Format::Json => streams::print_json(&detector.redact(&text))?,
    }
    Ok(Status::Clean)
}
