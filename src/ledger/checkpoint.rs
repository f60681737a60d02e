//! Where reading stopped and what it had found: a cache, so that a warm run reads only new bytes.

use std::fs::{File, OpenOptions};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::names::file_stem;
use crate::sys::lines::read_at;
use crate::sys::{dirs, write};

/// Postcard does not describe its fields, so any change to a saved type must change this.
const LAYOUT: u64 = 1;
const HEADER: usize = 16;
const FIRST_READ: usize = 8 << 10;
const MAX_BYTES: usize = 64 << 20;

/// The folder of a session's checkpoints: the main conversation's, and one for each subagent.
pub fn folder_of(session: &str) -> Option<PathBuf> {
    Some(dirs::cache().ok()?.join("sessions").join(file_stem(session)))
}

pub struct Checkpoint {
    path: Option<PathBuf>,
    file: Option<File>,
}

impl Checkpoint {
    pub fn open(session: &str, agent: Option<&str>) -> Self {
        let name = agent.map_or_else(|| "main".to_owned(), |id| format!("agent-{}", file_stem(id)));
        let path = folder_of(session).map(|folder| folder.join(name));
        let file = path.as_ref().and_then(|path| {
            let writable = write::open_private(path, OpenOptions::new().write(true), false);
            writable.or_else(|_| crate::sys::read::open_regular(path).map(|(file, _)| file)).ok()
        });
        Self { path, file }
    }

    /// `None` if it is missing, damaged or from another release.
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let file = self.file.as_ref()?;
        // A second try, in case the lock's holder was saving at that instant.
        read(file).or_else(|| read(file))
    }

    /// Only the lock's holder may save. It writes in place, since a rename costs as much as the
    /// whole of a warm run, and the checksum gives a torn write away.
    pub fn save(&mut self, value: &impl Serialize) {
        let Ok(mut bytes) = postcard::to_extend(value, vec![0; HEADER]) else { return };
        let (header, body) = bytes.split_at_mut(HEADER);
        header[..8].copy_from_slice(&(body.len() as u64).to_le_bytes());
        header[8..].copy_from_slice(&checksum(body));
        if self.file.is_none() {
            let create =
                |path| write::open_private(path, OpenOptions::new().write(true).create(true), true);
            self.file = self.path.as_deref().and_then(|path| create(path).ok());
        }
        // Without a checkpoint the next run is slower, and as right.
        let _ = self.file.as_ref().map(|file| write::write_at_start(file, &bytes));
    }
}

fn read<T: DeserializeOwned>(file: &File) -> Option<T> {
    let mut bytes = vec![0; FIRST_READ];
    let mut filled = read_at(file, &mut bytes, 0).ok()?;
    let length = usize::try_from(u64::from_le_bytes(*bytes.first_chunk()?)).ok()?;
    let end = Some(length).filter(|&length| length <= MAX_BYTES)? + HEADER;
    if end > FIRST_READ {
        bytes.resize(end, 0);
        filled += read_at(file, &mut bytes[FIRST_READ..], FIRST_READ as u64).ok()?;
    }
    let body = bytes[..filled].get(HEADER..end)?;
    (bytes[8..HEADER] == checksum(body)).then(|| postcard::from_bytes(body).ok())?
}

fn checksum(body: &[u8]) -> [u8; 8] {
    let release = xxh3_64_with_seed(env!("CARGO_PKG_VERSION").as_bytes(), LAYOUT);
    xxh3_64_with_seed(body, release).to_le_bytes()
}
