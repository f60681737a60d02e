//! The user's TOML configuration. Each feature defines and reads its own table.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;

use crate::sys::error::Hint;
use crate::sys::{dirs, paths, read};

const WAY_OUT: &str = "Correct the file, or delete it to get the defaults.";

/// A parsed configuration file, whose tables are checked only when a feature asks for them.
#[derive(Debug, Default)]
pub struct Config {
    path: PathBuf,
    table: toml::Table,
}

impl Config {
    /// Reads the configuration file. No file means the defaults.
    pub fn load() -> Result<Self> {
        let Some(path) = dirs::config_file() else { return Ok(Self::default()) };
        match read::text(&path, read::MIB) {
            Ok(text) => Self::parse(path, &text.content),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error)
                .with_context(|| format!("cannot read {}", paths::spell(&path)))
                .hint(WAY_OUT),
        }
    }

    /// Parses a file's content. The `path` is for error messages.
    pub fn parse(path: PathBuf, content: &str) -> Result<Self> {
        match content.parse::<toml::Table>() {
            Ok(table) => Ok(Self { path, table }),
            Err(error) => {
                let before = content.get(..error.span().map_or(0, |span| span.start));
                let line = before.unwrap_or("").matches('\n').count() + 1;
                Err(anyhow!("{}, line {line}: {}", paths::spell(&path), error.message()))
                    .hint(WAY_OUT)
            }
        }
    }

    /// The names of the keys and tables at the top level of the file.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.table.keys().map(String::as_str)
    }

    /// The value of a top-level key or table, or its default when the file has none.
    pub fn get<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        let Some(value) = self.table.get(key) else { return Ok(T::default()) };
        value.clone().try_into().or_else(|error: toml::de::Error| {
            let cause = error.to_string().trim().replace('\n', " ");
            Err(anyhow!("{}, `{key}`: {cause}", paths::spell(&self.path))).hint(WAY_OUT)
        })
    }
}
