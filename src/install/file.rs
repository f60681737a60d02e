//! A settings file as it is on disk.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::document::JsonDocument;
use crate::edit;
use crate::sys::error::Hint;
use crate::sys::read::{self, Encoding};
use crate::sys::{draft, paths, write};

/// Every edit parses the file again, and real settings are a thousandth of this.
pub const MAX_BYTES: u64 = 8 * read::MIB;

/// The way out that is named when a settings file cannot be used.
pub const MEND_IT: &str = "Nothing was changed. Correct the file, then run the command again.";

/// A settings file as it was read, with what is needed to write it back in the same encoding.
pub struct SettingsFile {
    pub path: PathBuf,
    /// The bytes that were read, or `None` if there is no file.
    pub bytes: Option<Vec<u8>>,
    pub document: JsonDocument,
    encoding: Encoding,
}

impl SettingsFile {
    /// Reads and parses the file. A missing or blank one counts as an empty object.
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_bytes(path, read(path)?)
    }

    /// Parses bytes that were read elsewhere, as from a backup. `path` is named in errors.
    pub fn from_bytes(path: &Path, bytes: Option<Vec<u8>>) -> Result<Self> {
        let text = read::decode(bytes.clone().unwrap_or_default());
        let content = if text.content.trim().is_empty() { "{}\n".into() } else { text.content };
        let document =
            parse(content).with_context(|| format!("cannot parse {}", paths::spell(path)));
        let document = document.hint(MEND_IT)?;
        Ok(Self { path: path.to_owned(), bytes, document, encoding: text.encoding })
    }

    /// An edited document, stored the way this file is.
    pub fn encode(&self, document: &JsonDocument) -> Vec<u8> {
        self.encoding.encode(document.text())
    }

    /// Whether another program has saved the file since it was read.
    pub fn changed_on_disk(&self) -> Result<bool> {
        Ok(read(&self.path)? != self.bytes)
    }

    /// Writes or deletes the file behind any link, unless it has changed since it was read. Returns
    /// whether it did. A new file is private, unless it is `shared`.
    pub fn replace(&self, bytes: Option<&[u8]>, shared: bool) -> Result<bool> {
        let new_mode = if shared { None } else { Some(draft::PRIVATE) };
        write::link_target(&self.path)
            .and_then(|target| edit::replace_file(&target, self.bytes.as_deref(), bytes, new_mode))
            .with_context(|| format!("cannot write {}", paths::spell(&self.path)))
            .hint("Make its folder writable, or make the change above by hand.")
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match read::bytes(path, MAX_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read
            .map(Some)
            .with_context(|| format!("cannot read {}", paths::spell(path)))
            .hint(MEND_IT),
    }
}

fn parse(content: String) -> Result<JsonDocument> {
    let document = JsonDocument::parse(content.clone()).map_err(|error| {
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
