//! Tells cheaply whether a file has changed.

use std::fs::Metadata;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// What one `stat` says of a file. A missing file has the default stamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub len: u64,
    /// A time in nanoseconds. On Unix it is the change time, which `touch` and `cp -p` cannot set
    /// back.
    pub changed: i64,
    pub inode: u64,
}

impl Stamp {
    /// The stamp that the file has now.
    pub fn of(path: &Path) -> Self {
        std::fs::metadata(path).map(|metadata| Self::from(&metadata)).unwrap_or_default()
    }
}

impl From<&Metadata> for Stamp {
    #[cfg(unix)]
    fn from(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let changed = metadata.ctime().wrapping_mul(1_000_000_000) + metadata.ctime_nsec();
        Self { len: metadata.len(), changed, inode: metadata.ino() }
    }

    #[cfg(not(unix))]
    fn from(metadata: &Metadata) -> Self {
        let age =
            metadata.modified().ok().and_then(|t| t.duration_since(std::time::UNIX_EPOCH).ok());
        Self { len: metadata.len(), changed: age.map_or(0, |age| age.as_nanos() as i64), inode: 0 }
    }
}
