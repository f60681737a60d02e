//! What we keep about one settings file: its backups, and how it was before the first install.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::file::{MAX_BYTES, SettingsFile};
use crate::sys::error::Hint;
use crate::sys::{clock, dirs, draft, paths, read, write};

const VERSION: u64 = 1;
const WAY_OUT: &str = "Make the folder writable, or name another in INCTX_STATE_DIR.";

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    version: u64,
    settings: String,
    /// The backup from before the first install; `None` if there was no file.
    original: Option<String>,
    /// Install made the folder that holds the file.
    pub made_folder: bool,
    /// A hash of the installed text less our entries. While it holds, nobody has edited the rest.
    residue: String,
}

impl Record {
    pub fn new(file: &SettingsFile, backup: Option<&Path>, residue: &str) -> Self {
        Self {
            version: VERSION,
            settings: file.path.display().to_string(),
            original: backup.and_then(Path::file_name).map(|name| name.display().to_string()),
            made_folder: file.path.parent().is_some_and(|folder| !folder.exists()),
            residue: hash(residue.as_bytes()),
        }
    }

    pub fn has_residue(&self, residue: &str) -> bool {
        self.residue == hash(residue.as_bytes())
    }
}

pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn of(settings: &Path) -> Result<Self> {
        Ok(Self { folder: dirs::installs()?.join(hash(settings.as_os_str().as_encoded_bytes())) })
    }

    /// Every settings file that has the record of an install.
    pub fn settings_files() -> Vec<PathBuf> {
        let Ok(Ok(folders)) = dirs::installs().map(fs::read_dir) else { return Vec::new() };
        let records = folders.flatten().map(|entry| Self { folder: entry.path() }.record_path());
        records
            .filter_map(|path| serde_json::from_slice(&read::bytes(&path, read::MIB).ok()?).ok())
            .filter_map(|record: serde_json::Value| record["settings"].as_str().map(PathBuf::from))
            .collect()
    }

    /// Keeps other installs of this file out until it is dropped.
    pub fn lock(&self) -> Result<File> {
        let lock = write::create_private_dir(&self.folder)
            .and_then(|()| File::create(self.folder.join("lock")))
            .with_context(|| format!("cannot keep a backup in {}", paths::spell(&self.folder)))
            .hint(WAY_OUT)?;
        // Some network file systems have no locks; the file is compared before the write anyway.
        let _ = lock.lock();
        draft::remove_abandoned(&self.folder);
        Ok(lock)
    }

    pub fn back_up(&self, file: &SettingsFile) -> Result<Option<PathBuf>> {
        let Some(bytes) = &file.bytes else { return Ok(None) };
        let name =
            format!("{}-{}.json", clock::now().strftime("%Y%m%dT%H%M%SZ"), &hash(bytes)[..8]);
        let backup = self.folder.join(name);
        self.write(&backup, bytes)?;
        Ok(Some(backup))
    }

    /// The record, and the file as it was. One that is lost or damaged is `None`.
    pub fn load(&self) -> Result<Option<(Record, SettingsFile)>> {
        let path = self.record_path();
        let bytes = read::bytes(&path, read::MIB).unwrap_or_default();
        let value: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if let Some(version) = value["version"].as_u64().filter(|version| *version > VERSION) {
            return Err(anyhow!(
                "{} has format {version}, from a later inctx",
                paths::spell(&path)
            ))
            .hint("Nothing was changed. Use that later version.");
        }
        let with_original = |record: Record| {
            let read = |name| read::bytes(&self.folder.join(name), MAX_BYTES);
            let bytes = record.original.as_ref().map(read).transpose().ok()?;
            Some((record, SettingsFile::from_bytes(&path, bytes).ok()?))
        };
        Ok(serde_json::from_value(value).ok().and_then(with_original))
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        self.write(&self.record_path(), &serde_json::to_vec_pretty(record)?)
    }

    /// Backups stay.
    pub fn forget(&self) {
        let _ = fs::remove_file(self.record_path());
    }

    fn record_path(&self) -> PathBuf {
        self.folder.join("record.json")
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        write::replace_with(path, bytes, None)
            .with_context(|| format!("cannot write {}", paths::spell(path)))
            .hint(WAY_OUT)
    }
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}
