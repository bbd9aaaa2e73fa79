//! The list of known entities that holds in a folder: its own, or else the nearest one above it.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use crate::engine::cache;
use crate::entities;
use crate::pii::Detector;

/// One list, or the lack of any.
#[derive(Default)]
pub struct Known {
    pub detector: Detector,
    /// Stands for the list in the cache, whose findings were masked with it.
    pub digest: u64,
}

impl Known {
    /// The folder's own list, if it has one.
    pub fn within(folder: &Path) -> Result<Option<Arc<Self>>, entities::Error> {
        let Some(list) = entities::within(folder) else {
            return Ok(None);
        };
        let names = entities::read(&list)?;
        Ok(Some(Arc::new(Self {
            digest: cache::digest(&names),
            detector: Detector::new(names),
        })))
    }
}

/// Asks each folder once, since thousands of given paths may share the folders above them.
#[derive(Default)]
pub struct KnownByFolder(HashMap<OsString, Arc<Known>>);

impl KnownByFolder {
    /// `folder` is canonical.
    pub fn nearest(&mut self, folder: &Path) -> Result<Arc<Known>, entities::Error> {
        if let Some(known) = self.0.get(folder.as_os_str()) {
            return Ok(Arc::clone(known));
        }
        let known = match (Known::within(folder)?, folder.parent()) {
            (Some(own), _) => own,
            (None, Some(above)) => self.nearest(above)?,
            (None, None) => Arc::default(),
        };
        self.0.insert(folder.into(), Arc::clone(&known));
        Ok(known)
    }
}
