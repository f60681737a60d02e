//! A settings file as it is on disk.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::document::Document;
use crate::sys::error::Hint;
use crate::sys::read::{self, Encoding};
use crate::sys::write;

/// Every edit parses the file again, and real settings are a thousandth of this.
pub const MAX_BYTES: u64 = 8 * read::MIB;

pub const MEND_IT: &str = "Nothing was changed. Correct the file, then run the command again.";

pub struct SettingsFile {
    pub path: PathBuf,
    /// `None` if there is no file.
    pub bytes: Option<Vec<u8>>,
    pub document: Document,
    encoding: Encoding,
}

impl SettingsFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_bytes(path, read(path)?)
    }

    pub fn from_bytes(path: &Path, bytes: Option<Vec<u8>>) -> Result<Self> {
        let text = read::decode(bytes.clone().unwrap_or_default());
        let content = if text.content.trim().is_empty() { "{}\n".into() } else { text.content };
        let document = parse(content).with_context(|| format!("cannot parse {}", path.display()));
        let document = document.hint(MEND_IT)?;
        Ok(Self { path: path.to_owned(), bytes, document, encoding: text.encoding })
    }

    /// An edited document, stored the way this file is.
    pub fn encode(&self, document: &Document) -> Vec<u8> {
        self.encoding.encode(document.text())
    }

    pub fn changed_on_disk(&self) -> Result<bool> {
        Ok(read(&self.path)? != self.bytes)
    }

    /// Writes through a link. A new file is private, unless it is `shared`.
    pub fn save(&self, bytes: &[u8], shared: bool) -> Result<()> {
        let save = || {
            let target = write::link_target(&self.path)?;
            fs::create_dir_all(target.parent().unwrap_or(&target))?;
            if shared {
                write::replace_shared(&target, bytes)
            } else {
                write::replace(&target, bytes)
            }
        };
        save()
            .with_context(|| format!("cannot write {}", self.path.display()))
            .hint("Make its folder writable, or make the change above by hand.")
    }

    /// Deletes the file, and leaves a link to it.
    pub fn delete(&self) -> Result<()> {
        write::link_target(&self.path)
            .and_then(fs::remove_file)
            .with_context(|| format!("cannot delete {}", self.path.display()))
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match read::bytes(path, MAX_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => {
            read.map(Some).with_context(|| format!("cannot read {}", path.display())).hint(MEND_IT)
        }
    }
}

fn parse(content: String) -> Result<Document> {
    let document = Document::parse(content.clone()).map_err(|error| {
        let line = content.lines().nth(error.line().saturating_sub(1)).unwrap_or("");
        let rest = line.get(error.column().saturating_sub(1)..).unwrap_or("");
        if rest.starts_with("//") || rest.starts_with("/*") {
            anyhow!("a comment at line {}, and JSON has no comments", error.line())
        } else {
            error.into()
        }
    })?;
    let line = document.line_of(&[])?;
    anyhow::ensure!(document.value().is_object(), "line {line}: settings must be a JSON object");
    Ok(document)
}
