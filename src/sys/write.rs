//! The one way to write a file: no reader ever sees half of it.

use std::fs::{self, DirBuilder, OpenOptions, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const MAX_LINKS: usize = 40;

/// Creates a folder and its parents, open to the user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Follows a chain of symlinks to the file that it names, which need not exist.
pub fn link_target(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = folder_of(&path).join(target);
    }
    Err(io::Error::other("it is a loop of symbolic links"))
}

/// Replaces a user's file durably, through symlinks and with its mode. A new file is private.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = link_target(path)?;
    let permissions = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
    replace_with(&target, bytes, permissions)
}

/// Like [`replace`], with these permissions, and a symlink at `path` is itself replaced.
pub fn replace_with(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let file = sibling(path, bytes)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file().sync_all()?;
    file.persist(path)?;
    // Not every platform can sync a folder, and the rename has happened either way.
    let _ = fs::File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Replaces a cache file, creating its folder. Not synced, since a cache can be rebuilt.
pub fn replace_cache(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = sibling(path, bytes)
        .or_else(|_| create_private_dir(folder_of(path)).and_then(|()| sibling(path, bytes)))?;
    file.persist(path)?;
    Ok(())
}

fn sibling(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let mut file = tempfile::Builder::new().prefix(".inctx-").tempfile_in(folder_of(path))?;
    file.write_all(bytes)?;
    Ok(file)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Opens one of our own files to read and to write in place. A new one is private, and with
/// `make_folder` so is its new folder.
pub fn open_private(
    path: &Path,
    options: &mut OpenOptions,
    make_folder: bool,
) -> io::Result<fs::File> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(0o600).custom_flags(libc::O_NONBLOCK);
    }
    match options.read(true).open(path) {
        Err(error) if make_folder && error.kind() == io::ErrorKind::NotFound => {
            create_private_dir(folder_of(path))?;
            options.open(path)
        }
        opened => opened,
    }
}

pub fn write_at_start(file: &fs::File, bytes: &[u8]) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::write_all_at(file, bytes, 0);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_write(file, bytes, 0).map(drop);
}

/// Whether the file's disk has no block left for this user.
#[cfg(unix)]
pub fn is_disk_full(file: &fs::File) -> bool {
    use std::os::fd::AsRawFd;
    // SAFETY: `statvfs` is plain data, for which zeroes are valid, and `fstatvfs` only fills it.
    unsafe {
        let mut disk: libc::statvfs = std::mem::zeroed();
        libc::fstatvfs(file.as_raw_fd(), &mut disk) == 0
            && disk.f_blocks > 0
            && disk.f_bavail == 0
            && (disk.f_bfree == 0 || libc::geteuid() != 0)
    }
}

#[cfg(not(unix))]
pub fn is_disk_full(_: &fs::File) -> bool {
    false
}

/// Finds out whether a file could be written in this folder, and leaves none behind.
pub fn probe(folder: &Path) -> io::Result<()> {
    create_private_dir(folder)?;
    tempfile::tempfile_in(folder)?.write_all(b"\n")
}
