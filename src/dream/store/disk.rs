//! Single steps on the disk. None follows a link, and each is whole or not taken.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, bail};

use crate::dream::memory::linked_parent;
use crate::sys::read;

/// One fixed name, so that the run after a kill knows what to clear away.
const TEMPORARY: &str = ".inctx-dream.tmp";
const MAX_BYTES: u64 = 256 * read::MIB;

#[derive(Clone, PartialEq, Eq)]
pub struct Content {
    pub bytes: Vec<u8>,
    pub modified: SystemTime,
    /// Unix permissions; none leaves them to the umask.
    pub mode: Option<u32>,
}

impl Content {
    pub fn hash(&self) -> String {
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&self.bytes))
    }
}

/// What is at `name` now. A link, there or on the way, is an error.
pub fn read(dir: &Path, name: &str) -> Result<Option<Content>> {
    let path = dir.join(name);
    if let Some(link) = linked_parent(dir, name).or(path.is_symlink().then(|| path.clone())) {
        bail!("{} is a link", link.display());
    }
    let read = || -> io::Result<Content> {
        let metadata = fs::metadata(&path)?;
        #[cfg(unix)]
        let mode = Some(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o7777);
        #[cfg(not(unix))]
        let mode = None;
        Ok(Content { bytes: read::bytes(&path, MAX_BYTES)?, modified: metadata.modified()?, mode })
    };
    match read() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Writes or deletes `name`, unless `is_expected` rejects what is there at the last moment.
pub fn put(
    dir: &Path,
    name: &str,
    content: Option<&Content>,
    is_expected: impl Fn(Option<&str>) -> bool,
) -> Result<bool> {
    let path = dir.join(name);
    let temporary = path.with_file_name(TEMPORARY);
    let cannot_write = || format!("cannot write {}", path.display());
    let check =
        || read(dir, name).map(|found| is_expected(found.map(|found| found.hash()).as_deref()));
    if !check()? {
        return Ok(false);
    }
    let Some(content) = content else {
        step();
        return match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(error).with_context(cannot_write)
            }
            _ => Ok(true),
        };
    };
    clear_temporary(dir, name);
    fs::create_dir_all(path.parent().unwrap_or(dir)).with_context(cannot_write)?;
    create(&temporary, content).with_context(cannot_write)?;
    step();
    // Syncing takes long enough for another writer to have come by.
    if !check()? {
        clear_temporary(dir, name);
        return Ok(false);
    }
    fs::rename(&temporary, &path).with_context(cannot_write)?;
    Ok(true)
}

pub fn clear_temporary(dir: &Path, name: &str) {
    if linked_parent(dir, name).is_none() {
        let _ = fs::remove_file(dir.join(name).with_file_name(TEMPORARY));
    }
}

/// Writes a file that must not exist yet, and syncs it.
pub fn create(path: &Path, content: &Content) -> io::Result<()> {
    step();
    let mut file = OpenOptions::new().write(true).create_new(true).open(path)?;
    #[cfg(unix)]
    if let Some(mode) = content.mode {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    }
    file.write_all(&content.bytes)?;
    file.set_modified(content.modified)?;
    file.sync_all()
}

pub fn open_lock(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}

/// Not every platform can sync a folder.
pub fn sync_folder(path: &Path) {
    let _ = File::open(path).and_then(|folder| folder.sync_all());
}

/// A point at which the process may be killed. In a debug build the tests do so, at the one
/// that `INCTX_TEST_KILL_AT` numbers.
pub fn step() {
    #[cfg(debug_assertions)]
    {
        use std::sync::atomic::{AtomicUsize, Ordering};
        static TAKEN: AtomicUsize = AtomicUsize::new(0);
        let step = TAKEN.fetch_add(1, Ordering::Relaxed).to_string();
        if std::env::var("INCTX_TEST_KILL_AT").is_ok_and(|at| at == step) {
            std::process::exit(137);
        }
    }
}
