//! Spellings of a path.

use std::path::{Component, Path, PathBuf};

use super::dirs;

/// Removes `.` and `..` by spelling alone, as Node's `path.resolve` does.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::with_capacity(path.as_os_str().len());
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(clean.pop()),
            _ => clean.push(part),
        }
    }
    clean
}

/// What a path written in a file means: from the home folder after `~/`, else from `base`.
pub fn resolve(base: &Path, written: &str) -> PathBuf {
    let from_home = || Some(dirs::home()?.join(written.strip_prefix("~/")?));
    normalize(&from_home().unwrap_or_else(|| base.join(written)))
}

/// The absolute path with symlinks resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|start| {
        Some(plain(start.canonicalize().ok()?).join(path.strip_prefix(start).ok()?))
    });
    normalize(&resolved.unwrap_or(path))
}

/// On Windows `canonicalize` adds `\\?\`, which the client's paths never have.
fn plain(path: PathBuf) -> PathBuf {
    let drive_path = path.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
    drive_path.filter(|rest| !rest.starts_with("UNC")).map(PathBuf::from).unwrap_or(path)
}

/// For `serialize_with`: serde's own way fails on a name that is not UTF-8.
pub fn serialize<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
