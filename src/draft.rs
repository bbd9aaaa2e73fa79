//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// The next content of a file, on the disk beside it. Dropping it leaves nothing.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// It has the permissions that the target has or would get.
    pub fn write(
        target: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        let folder = target.parent().unwrap_or(Path::new("."));
        let file = tempfile::Builder::new()
            .prefix(".phisweep-")
            .make_in(folder, |path| File::create_new(path))?;
        if let Ok(existing) = fs::metadata(target) {
            file.as_file().set_permissions(existing.permissions())?;
        }
        fill(file.as_file(), content)?;
        // Some file systems report a full disk no sooner.
        file.as_file().sync_all()?;
        let target = target.to_owned();
        Ok(Self { file, target })
    }

    /// Takes the target's place in one step.
    pub fn replace(self) -> io::Result<()> {
        self.file.persist(self.target)?;
        Ok(())
    }

    /// The same, but fails with `AlreadyExists` if there is a target.
    pub fn create(self) -> io::Result<()> {
        self.file.persist_noclobber(self.target)?;
        Ok(())
    }
}

/// Writes to an open file through a buffer.
pub fn fill(file: &File, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, file);
    content(&mut out)?;
    out.flush()
}
