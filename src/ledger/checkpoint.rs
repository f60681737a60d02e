//! The files in which one run hands its state to the next. They are a cache.

use std::fs::{File, OpenOptions};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::names::file_stem;
use crate::sys::lines::read_at;
use crate::sys::{cache, dirs, read, write};

/// A file begins with the length of its value, since a shorter value leaves old bytes behind it.
const LENGTH_BYTES: usize = 8;
const FIRST_READ: usize = 8 << 10;
const MAX_BYTES: usize = 64 << 20;

/// The folder of a session's checkpoints.
pub fn folder_of(session: &str) -> Option<PathBuf> {
    Some(dirs::cache().ok()?.join("sessions").join(file_stem(session)))
}

/// The default has no place, so it loads and saves nothing.
#[derive(Default)]
pub struct CheckpointFile {
    path: Option<PathBuf>,
    file: Option<File>,
}

impl CheckpointFile {
    /// The checkpoint of the main conversation, or of a subagent.
    pub fn of_context(session: &str, agent: Option<&str>) -> Self {
        match agent {
            Some(agent) => Self::named(session, &format!("agent-{}", file_stem(agent))),
            None => Self::named(session, "main"),
        }
    }

    /// Opens the file of this name among a session's checkpoints. It need not exist yet.
    pub fn named(session: &str, name: &str) -> Self {
        let path = folder_of(session).map(|folder| folder.join(name));
        let file = path.as_ref().and_then(|path| {
            let writable = write::open_private(path, OpenOptions::new().write(true), false);
            writable.or_else(|_| read::open_regular(path).map(|(file, _)| file)).ok()
        });
        Self { path, file }
    }

    /// Whether the file was there to be opened.
    pub fn exists(&self) -> bool {
        self.file.is_some()
    }

    /// `None` if it is missing, damaged, or of another layout or release.
    pub fn load<T: DeserializeOwned>(&self, layout: u64) -> Option<T> {
        let file = self.file.as_ref()?;
        // The lock's holder may have been saving at the instant of the first try.
        read_value(file, layout).or_else(|| read_value(file, layout))
    }

    /// Writes in place, since a rename costs as much as the whole of a warm run. The checksum gives
    /// a torn write away.
    pub fn save(&mut self, value: &impl Serialize, layout: u64) {
        let Some(path) = &self.path else { return };
        let Some(body) = cache::encode(value, layout) else { return };
        if self.file.is_none() {
            self.file =
                write::open_private(path, OpenOptions::new().write(true).create(true), true).ok();
        }
        if let Some(file) = &self.file {
            // Without a checkpoint the next run is slower, and as right.
            let _ = write::write_at_start(
                file,
                &[&(body.len() as u64).to_le_bytes(), &body[..]].concat(),
            );
        }
    }
}

fn read_value<T: DeserializeOwned>(file: &File, layout: u64) -> Option<T> {
    let mut bytes = vec![0; FIRST_READ];
    let mut filled = read_at(file, &mut bytes, 0).ok()?;
    let length = usize::try_from(u64::from_le_bytes(*bytes.first_chunk()?)).ok()?;
    if length > MAX_BYTES {
        return None;
    }
    let end = LENGTH_BYTES + length;
    if end > FIRST_READ {
        bytes.resize(end, 0);
        filled += read_at(file, &mut bytes[FIRST_READ..], FIRST_READ as u64).ok()?;
    }
    cache::decode(bytes[..filled].get(LENGTH_BYTES..end)?, layout)
}
