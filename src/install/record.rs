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

/// The content of `record.json`, from which `uninstall` restores a file. Later releases must read
/// it.
#[derive(Debug, Serialize, Deserialize)]
pub struct InstallRecord {
    version: u64,
    settings: String,
    /// The name of the backup from before the first install, or `None` if there was no file.
    original: Option<String>,
    /// Whether the install made the folder that holds the file.
    pub made_folder: bool,
    /// A hash of the installed text less our entries. While it holds, nobody has edited the rest.
    residue: String,
}

impl InstallRecord {
    /// The record of a first install into `file`. `residue` is the installed text less our entries.
    pub fn new(file: &SettingsFile, backup: Option<&Path>, residue: &str) -> Self {
        Self {
            version: VERSION,
            settings: file.path.display().to_string(),
            original: backup.and_then(Path::file_name).map(|name| name.display().to_string()),
            made_folder: file.path.parent().is_some_and(|folder| !folder.exists()),
            residue: hash(residue.as_bytes()),
        }
    }

    /// Whether the text that is left without our entries is still what it was at the first install.
    pub fn has_residue(&self, residue: &str) -> bool {
        self.residue == hash(residue.as_bytes())
    }
}

/// The folder under `installs/` that holds one settings file's record and backups.
pub struct BackupStore {
    folder: PathBuf,
}

impl BackupStore {
    /// The store for the settings file at this path. Nothing is created yet.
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

    /// Keeps other installs of this settings file out until the returned lock is dropped.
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

    /// Saves a copy of the file and returns the copy's path, or `None` if there is no file.
    pub fn back_up(&self, file: &SettingsFile) -> Result<Option<PathBuf>> {
        let Some(bytes) = &file.bytes else { return Ok(None) };
        let name =
            format!("{}-{}.json", clock::now().strftime("%Y%m%dT%H%M%SZ"), &hash(bytes)[..8]);
        let backup = self.folder.join(name);
        self.write(&backup, bytes)?;
        Ok(Some(backup))
    }

    /// The record, and the file as it was before the first install. It is `None` if either is lost
    /// or damaged.
    pub fn load(&self) -> Result<Option<(InstallRecord, SettingsFile)>> {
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
        let with_original = |record: InstallRecord| {
            let read = |name| read::bytes(&self.folder.join(name), MAX_BYTES);
            let bytes = record.original.as_ref().map(read).transpose().ok()?;
            Some((record, SettingsFile::from_bytes(&path, bytes).ok()?))
        };
        Ok(serde_json::from_value(value).ok().and_then(with_original))
    }

    /// Writes the record, in place of any earlier one.
    pub fn save(&self, record: &InstallRecord) -> Result<()> {
        self.write(&self.record_path(), &serde_json::to_vec_pretty(record)?)
    }

    /// Deletes the record. The backups stay.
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
