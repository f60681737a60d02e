//! The spellings of a path, and where its links lead.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::dirs;
use super::platform::Platform;

/// Linux gives up after as many.
pub const MAX_LINKS: usize = 40;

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
    if let Some(rest) = written.strip_prefix("~/")
        && let Some(home) = dirs::home()
    {
        return normalize(&home.join(rest));
    }
    normalize(&base.join(&*Platform::THIS.without_shell_drive(written)))
}

/// Whether a path is absolute on another system than this one, as in a transcript that was copied.
pub fn is_of_another_system(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..]);
    !Path::new(path).is_absolute()
        && (has_drive || path.starts_with(r"\\") || path.starts_with('/'))
}

/// The absolute path with symlinks resolved, as far as it exists. Another system's stays as it is.
pub fn real(path: &Path) -> PathBuf {
    if path.to_str().is_some_and(is_of_another_system) {
        return path.to_owned();
    }
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|start| {
        let real_start = canonical(start)?;
        Some(real_start.join(path.strip_prefix(start).ok()?))
    });
    normalize(&resolved.unwrap_or(path))
}

/// Like [`real`], but only for a path that exists.
pub fn canonical(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().map(without_verbatim_prefix)
}

/// A path as all our output spells it.
pub fn spell(path: &Path) -> String {
    Platform::THIS.spell(&path.to_string_lossy()).into_owned()
}

/// Whether two names or paths lead to one file by their spelling alone, on this platform.
pub fn same_name(one: impl AsRef<OsStr>, other: impl AsRef<OsStr>) -> bool {
    let (one, other) = (one.as_ref(), other.as_ref());
    match (one.to_str(), other.to_str()) {
        (Some(one), Some(other)) => Platform::THIS.same_name(one, other),
        _ => one == other,
    }
}

/// Whether the last part of a path is one of these names, as this platform compares names.
pub fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|last| names.iter().any(|name| same_name(last, name)))
}

/// The rest of `path` after `base`, as this platform compares names.
pub fn below<'a>(path: &'a Path, base: &Path) -> Option<&'a Path> {
    let mut rest = path.components();
    for part in base.components() {
        if !same_name(rest.next()?, part) {
            return None;
        }
    }
    Some(rest.as_path())
}

/// The way that the system takes through a path.
#[derive(Default)]
pub struct Route {
    /// Where each symlink on the way lies.
    pub links: Vec<PathBuf>,
    /// The absolute path at which the way ends. It need not exist.
    pub end: PathBuf,
}

/// Follows every symlink in a path. Unlike [`real`], it also follows a link whose target is
/// missing, as a write would.
pub fn follow_links(path: &Path) -> io::Result<Route> {
    let mut route = Route::default();
    route.walk(&std::path::absolute(path)?)?;
    Ok(route)
}

impl Route {
    fn walk(&mut self, path: &Path) -> io::Result<()> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(self.end.pop()),
                Component::Prefix(_) | Component::RootDir => self.end.push(part),
                Component::Normal(name) => {
                    self.end.push(name);
                    let Ok(target) = fs::read_link(&self.end) else { continue };
                    if self.links.len() == MAX_LINKS {
                        return Err(io::Error::other("it is a loop of symbolic links"));
                    }
                    self.links.push(self.end.clone());
                    self.end.pop();
                    self.walk(&without_verbatim_prefix(target))?;
                }
            }
        }
        Ok(())
    }
}

/// The folder that holds a file, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(windows) => (*Platform::THIS.without_verbatim_prefix(text)).into(),
        _ => path,
    }
}

/// Serializes a path for `serialize_with`. Serde's own way fails on a name that is not UTF-8.
pub fn serialize<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&spell(path))
}
