//! Writes files so that no reader ever sees half of one.
//!
//! The new content goes into a [`DraftFile`] in the same folder, which then takes the file's name.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::draft::{self, DraftFile};
use super::paths::{self, folder_of};

/// Creates a folder and its parents, open to the user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// The file that a path names once its symlinks are followed. It need not exist.
pub fn link_target(path: &Path) -> io::Result<PathBuf> {
    Ok(paths::follow_links(path)?.end)
}

/// Replaces a user's file durably, through symlinks, and keeps its mode and its owner.
/// A new file is private.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = link_target(path)?;
    let permissions = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
    replace_with(&target, bytes, permissions)
}

/// Like [`replace`], but with these permissions, and a symlink at `path` is itself replaced.
pub fn replace_with(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let draft = DraftFile::new(folder_of(path), draft::PRIVATE)?;
    draft.file().write_all(bytes)?;
    // The owner comes before the mode, because a change of owner clears some bits of the mode.
    #[cfg(unix)]
    keep_owner(draft.file(), path);
    if let Some(permissions) = permissions {
        draft.file().set_permissions(permissions)?;
    }
    draft.file().sync_all()?;
    draft.publish(path)?;
    // Not every platform can sync a folder, and the file has its name either way.
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Gives `new` the owner of the file that it replaces, or of its folder if there is no such file.
/// Otherwise one run under `sudo` would lock users out of their own settings.
#[cfg(unix)]
pub fn keep_owner(new: &File, path: &Path) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away, so a refusal is the normal case and no error.
    if let Ok(old) = fs::symlink_metadata(path) {
        let _ = fchown(new, None, Some(old.gid()));
        let _ = fchown(new, Some(old.uid()), None);
    } else if let (Ok(folder), Ok(created)) = (fs::metadata(folder_of(path)), new.metadata())
        && folder.uid() != created.uid()
    {
        let _ = fchown(new, Some(folder.uid()), Some(folder.gid()));
    }
}

/// Replaces a cache file, and creates its folder. It is not synced, since a cache can be rebuilt.
pub fn replace_cache(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = folder_of(path);
    let draft = DraftFile::new(folder, draft::PRIVATE).or_else(|_| {
        create_private_dir(folder)?;
        DraftFile::new(folder, draft::PRIVATE)
    })?;
    draft.file().write_all(bytes)?;
    draft.publish(path)
}

/// Opens one of our own files to read it and to write it in place. A new file is private.
/// With `make_folder`, a missing folder is created.
pub fn open_private(path: &Path, options: &mut OpenOptions, make_folder: bool) -> io::Result<File> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(draft::PRIVATE).custom_flags(libc::O_NONBLOCK);
    }
    match options.read(true).open(path) {
        Err(error) if make_folder && error.kind() == io::ErrorKind::NotFound => {
            create_private_dir(folder_of(path))?;
            options.open(path)
        }
        opened => opened,
    }
}

/// Overwrites the start of an open file.
pub fn write_at_start(file: &File, bytes: &[u8]) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::write_all_at(file, bytes, 0);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_write(file, bytes, 0).map(drop);
}

/// Whether the file's disk has no block left for this user.
#[cfg(unix)]
pub fn is_disk_full(file: &File) -> bool {
    let Ok(disk) = rustix::fs::fstatvfs(file) else { return false };
    let is_root = rustix::process::geteuid().is_root();
    // Root may also use the reserved blocks. A virtual file system has no blocks at all.
    let free_blocks = if is_root { disk.f_bfree } else { disk.f_bavail };
    disk.f_blocks > 0 && free_blocks == 0
}

/// Other platforms learn of a full disk from the next write.
#[cfg(not(unix))]
pub fn is_disk_full(_: &File) -> bool {
    false
}

/// Finds out whether a file could be written in this folder, and leaves none behind.
pub fn probe(folder: &Path) -> io::Result<()> {
    create_private_dir(folder)?;
    tempfile::tempfile_in(folder)?.write_all(b"\n")
}
