//! A file that is still being written, and gets its name only when it is whole.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

/// The mode of a file that only its owner may read.
pub const PRIVATE: u32 = 0o600;
/// The mode of an ordinary file, which the umask then narrows.
pub const SHARED: u32 = 0o666;

const PREFIX: &str = ".inctx-";
const RANDOM_CHARS: usize = 6;

/// A new file in the folder where it is to stay.
pub enum DraftFile {
    /// Linux can make a file that has no name, so that a killed process leaves nothing behind.
    #[cfg(target_os = "linux")]
    Unnamed(File),
    /// Elsewhere it has a hidden name, which [`remove_abandoned`] knows.
    Named(NamedTempFile),
}

impl DraftFile {
    /// An empty draft in `folder`. `mode` counts on Unix alone.
    pub fn new(folder: &Path, mode: u32) -> io::Result<Self> {
        let draft = Self::open(folder, mode)?;
        // The lock tells `remove_abandoned` that the draft's writer is alive.
        let _ = draft.file().try_lock();
        Ok(draft)
    }

    #[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
    fn open(folder: &Path, mode: u32) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if let Some(file) = unnamed::open(folder, mode) {
            return Ok(Self::Unnamed(file));
        }
        let mut names = hidden_names();
        #[cfg(unix)]
        names.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        names.tempfile_in(folder).map(Self::Named)
    }

    /// The open file, to write to.
    pub fn file(&self) -> &File {
        match self {
            #[cfg(target_os = "linux")]
            Self::Unnamed(file) => file,
            Self::Named(named) => named.as_file(),
        }
    }

    /// Gives the draft its name in one step, in place of any file that has it.
    pub fn publish(self, path: &Path) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Unnamed(file) => unnamed::publish(&file, path),
            Self::Named(named) => Ok(named.persist(path).map(drop)?),
        }
    }
}

/// Deletes the drafts that killed processes have left in `folder`.
pub fn remove_abandoned(folder: &Path) {
    let Ok(entries) = folder.read_dir() else { return };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(PREFIX));
        if random.is_some_and(|random| random.len() == RANDOM_CHARS)
            && let Ok((file, _)) = super::read::open_regular(&entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn hidden_names() -> tempfile::Builder<'static, 'static> {
    let mut names = tempfile::Builder::new();
    names.prefix(PREFIX).rand_bytes(RANDOM_CHARS);
    names
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use crate::sys::paths::folder_of;

    /// `None` if the file system has no such files, or if `/proc`, which names them, is missing.
    pub fn open(folder: &Path, mode: u32) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(mode)).ok()?);
        path_in_proc(&file).exists().then_some(file)
    }

    /// Gives a file that has no name yet the name `path`, in place of any file there.
    pub fn publish(file: &File, path: &Path) -> io::Result<()> {
        match link(file, path) {
            // A link cannot replace a file, so the draft has a hidden name for an instant.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                let named = super::hidden_names().make_in(folder_of(path), |at| link(file, at))?;
                Ok(named.persist(path)?)
            }
            linked => linked,
        }
    }

    fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, path_in_proc(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn path_in_proc(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}
