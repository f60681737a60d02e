//! Single steps on the disk. Each is taken whole or not at all, and none follows a link.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::sys::draft::{self, DraftFile};
use crate::sys::paths::folder_of;
use crate::sys::read;

const MAX_BYTES: u64 = 256 * read::MIB;

/// All that an undo gives back of a file.
#[derive(Clone, PartialEq, Eq)]
pub struct FileState {
    pub bytes: Vec<u8>,
    pub modified: SystemTime,
    /// The Unix permissions. `None` leaves them to the umask.
    pub mode: Option<u32>,
}

impl FileState {
    /// The hash by which a snapshot recognises these bytes.
    pub fn hash(&self) -> String {
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&self.bytes))
    }
}

/// Replaces, creates or deletes one file, which must be no link. `None` stands for no file.
///
/// It returns false, and changes nothing, if the file no longer holds `old`. A file keeps its mode
/// and owner. A new one gets `new_mode`, or else the mode that the umask allows.
pub fn replace_file(
    path: &Path,
    old: Option<&[u8]>,
    new: Option<&[u8]>,
    new_mode: Option<u32>,
) -> io::Result<bool> {
    let mode = read(path)?.map_or(new_mode, |found| found.mode);
    let content =
        new.map(|bytes| FileState { bytes: bytes.to_vec(), modified: SystemTime::now(), mode });
    let is_written =
        put(path, content.as_ref(), |found| found.map(|found| &found.bytes[..]) == old)?;
    sync_folder(folder_of(path));
    Ok(is_written)
}

/// A folder on the way from `root` to `name` that is a link, and so may lead anywhere.
pub fn linked_parent(root: &Path, name: &str) -> Option<PathBuf> {
    let mut parents = name.match_indices('/').map(|(at, _)| root.join(&name[..at]));
    parents.find(|parent| parent.is_symlink())
}

/// What is at `path` now, or `None` if nothing is. A link is an error.
pub fn read(path: &Path) -> io::Result<Option<FileState>> {
    let metadata = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    if metadata.is_symlink() {
        return Err(io::Error::other("it is a link"));
    }
    #[cfg(unix)]
    let mode = Some(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o7777);
    #[cfg(not(unix))]
    let mode = None;
    Ok(Some(FileState {
        bytes: read::bytes(path, MAX_BYTES)?,
        modified: metadata.modified()?,
        mode,
    }))
}

/// Writes or deletes a file. It returns false instead if `is_expected` rejects what is there.
pub fn put(
    path: &Path,
    content: Option<&FileState>,
    is_expected: impl Fn(Option<&FileState>) -> bool,
) -> io::Result<bool> {
    if !is_expected(read(path)?.as_ref()) {
        return Ok(false);
    }
    let Some(content) = content else {
        kill_point();
        return match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(true),
        };
    };
    fs::create_dir_all(folder_of(path))?;
    let draft = draft_of(path, content)?;
    kill_point();
    // Syncing the draft takes long enough for another writer to have come by.
    if !is_expected(read(path)?.as_ref()) {
        return Ok(false);
    }
    draft.publish(path)?;
    Ok(true)
}

/// Writes a file of our own, which nobody else can have touched.
pub fn create(path: &Path, content: &FileState) -> io::Result<()> {
    draft_of(path, content)?.publish(path)
}

/// A file with this content, safely on the disk, that is ready to take the name `path`.
fn draft_of(path: &Path, content: &FileState) -> io::Result<DraftFile> {
    kill_point();
    let first_mode = if content.mode.is_some() { draft::PRIVATE } else { draft::SHARED };
    let draft = DraftFile::new(folder_of(path), first_mode)?;
    draft.file().write_all(&content.bytes)?;
    draft.file().set_modified(content.modified)?;
    #[cfg(unix)]
    {
        // The owner comes before the mode, because a change of owner clears some bits of the mode.
        crate::sys::write::keep_owner(draft.file(), path);
        if let Some(mode) = content.mode {
            draft.file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))?;
        }
    }
    draft.file().sync_all()?;
    Ok(draft)
}

/// Makes the names in a folder durable. Not every platform can, so a failure is ignored.
pub fn sync_folder(path: &Path) {
    let _ = File::open(path).and_then(|folder| folder.sync_all());
}

/// Marks a point at which a kill matters. A debug build exits at the one that
/// `INCTX_TEST_KILL_AT` numbers, so that the tests can try them all.
pub fn kill_point() {
    #[cfg(debug_assertions)]
    {
        use std::sync::atomic::{AtomicUsize, Ordering};
        static PASSED: AtomicUsize = AtomicUsize::new(0);
        let number = PASSED.fetch_add(1, Ordering::Relaxed).to_string();
        if std::env::var("INCTX_TEST_KILL_AT").is_ok_and(|wanted| wanted == number) {
            std::process::exit(137);
        }
    }
}
