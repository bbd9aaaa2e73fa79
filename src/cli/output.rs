//! The files that `scan` is asked to write.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};

use crate::config::is_labels_file;
use crate::draft::{self, Draft};
use crate::lexer::Language;

/// A file that a command will write when its work is done.
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Fails now, before the work, if the file cannot or must not be written.
    pub fn prepare(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        let is_source = Language::from_extension(extension.as_encoded_bytes()).is_some();
        let is_setting = extension == "entities" || path.file_name().is_some_and(is_labels_file);
        let file = Self { path: path.into() };
        let check = || {
            ensure!(!path.is_dir(), "it is a folder");
            ensure!(!(is_source && path.exists()), "it is a source file");
            ensure!(!is_setting, "phisweep reads its settings from it");
            if !file.is_stream() {
                Draft::write(&file.target(), |_| Ok(()))?;
            }
            Ok(())
        };
        check().with_context(|| file.failure())?;
        Ok(file)
    }

    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let replace = || match self.is_stream() {
            true => draft::fill(&File::options().append(true).open(&self.path)?, content),
            false => Draft::write(&self.target(), content)?.replace(),
        };
        replace().with_context(|| self.failure())
    }

    /// A pipe, a device or an open descriptor, none of which may be replaced.
    fn is_stream(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|metadata| !metadata.is_file())
            || ["/dev/stdout", "/dev/stderr", "/dev/fd"]
                .iter()
                .any(|descriptor| self.path.starts_with(descriptor))
    }

    /// A symbolic link stays, and what it points to is replaced.
    fn target(&self) -> PathBuf {
        dunce::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}

/// A writer that fails once Ctrl-C is pressed, so that a long report stops and no draft stays.
pub struct Interruptible<'a> {
    pub out: &'a mut dyn Write,
    pub cancel: &'a AtomicBool,
}

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.cancel.load(Ordering::Relaxed) {
            return Err(io::Error::other("interrupted"));
        }
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
