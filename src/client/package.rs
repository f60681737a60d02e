//! The packages that carry our program: npm's, and the client's plugin.

use std::env::consts::EXE_SUFFIX;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::command::PROGRAM;
use super::extensions::PLUGIN_MANIFEST;
use super::settings;
use crate::sys::{dirs, paths};

/// A package whose folder its manager may move or delete, so that no settings should name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    Npm,
    Plugin,
}

impl Package {
    /// The package of ours in whose `bin` folder this program lies.
    pub fn holding(program: &Path) -> Option<Self> {
        let program = paths::real(program);
        let bin = program.parent()?;
        if !bin.ends_with("bin") {
            return None;
        }
        let root = bin.parent()?;
        if is_our_manifest(&root.join("package.json")) {
            Some(Self::Npm)
        } else if is_our_manifest(&root.join(PLUGIN_MANIFEST)) {
            Some(Self::Plugin)
        } else {
            None
        }
    }

    /// The package as a message names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Npm => "an npm package",
            Self::Plugin => "the plugin",
        }
    }
}

fn is_our_manifest(path: &Path) -> bool {
    let Ok(Some(manifest)) = settings::read::<serde_json::Value>(path) else { return false };
    let name = manifest["name"].as_str().unwrap_or_default();
    name.split('-').next() == Some(PROGRAM)
}

/// Where a package, or the folder of our own copy, has the program.
pub fn program_in(root: &Path) -> PathBuf {
    root.join("bin").join(format!("{PROGRAM}{EXE_SUFFIX}"))
}

/// Where `install` keeps its copy of a packaged program. It need not exist.
pub fn lasting_copy() -> Option<PathBuf> {
    Some(program_in(&dirs::data()?))
}

/// Whether a file is a script that starts Node, as the `inctx` that npm puts on the PATH is.
pub fn is_node_launcher(program: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = File::open(program).and_then(|file| file.take(1024).read_to_end(&mut start));
    is_read.is_ok() && start.starts_with(b"#!") && memchr::memmem::find(&start, b"node").is_some()
}
