//! Small values in the cache folder, in a form that is quick to read and never believed when damaged.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{dirs, read, write};

const MAX_BYTES: u64 = 64 * read::MIB;

/// The place of one value.
pub struct Entry(Option<PathBuf>);

impl Entry {
    pub fn new(folder: &str, key: &[&[u8]]) -> Self {
        let name = key.iter().fold(0, |hash, part| xxh3_64_with_seed(part, hash));
        Self(dirs::cache().ok().map(|cache| cache.join(folder).join(format!("{name:016x}"))))
    }

    /// `None` if it is missing, damaged or from another release.
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = read::bytes(self.0.as_ref()?, MAX_BYTES).ok()?;
        let (body, sum) = bytes.split_last_chunk()?;
        (*sum == checksum(body)).then(|| postcard::from_bytes(body).ok())?
    }

    /// Says nothing of a failure: without a cache the next run is slower, and as right.
    pub fn store(&self, value: &impl Serialize) {
        if let (Some(path), Ok(mut bytes)) = (&self.0, postcard::to_stdvec(value)) {
            bytes.extend(checksum(&bytes));
            let _ = write::replace_cache(path, &bytes);
        }
    }

    /// Deletes the entries of this one's folder that were stored longer ago than `age`.
    pub fn prune_folder(&self, age: Duration) {
        let entries = self.0.as_deref().and_then(Path::parent).and_then(|f| f.read_dir().ok());
        for entry in entries.into_iter().flatten().flatten() {
            let stored = entry.metadata().and_then(|metadata| metadata.modified());
            if stored.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age)) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
}

/// Postcard does not describe its fields, so the release is part of the sum.
fn checksum(body: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(body, xxh3_64(env!("CARGO_PKG_VERSION").as_bytes())).to_le_bytes()
}
