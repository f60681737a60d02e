//! The tool calls that touch files, in a transcript or in a hook's payload.

use serde::{Deserialize, Serialize};

use crate::sys::scan::Raw;

/// A longer command is a script or a here-document, and its first part names what it writes.
const MAX_COMMAND: usize = 4096;

/// A call of one of the tools that read or change files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToolCall {
    Read {
        path: String,
        is_excerpt: bool,
    },
    Edit {
        path: String,
    },
    /// Replaces the whole file, so its text is in the conversation.
    Write {
        path: String,
    },
    Shell {
        command: String,
        cwd: String,
    },
}

impl ToolCall {
    pub(in crate::client) fn parse(name: Raw, input: Raw, cwd: Raw) -> Option<Self> {
        let path = || {
            let [file, notebook] = input.pick(["file_path", "notebook_path"]);
            file.string().or_else(|| notebook.string())
        };
        match name.word() {
            b"Read" => {
                let [path, offset, limit] = input.pick(["file_path", "offset", "limit"]);
                let is_excerpt = offset.number().is_some_and(|n| n > 1) || limit.number().is_some();
                Some(Self::Read { path: path.string()?, is_excerpt })
            }
            b"Edit" | b"MultiEdit" | b"NotebookEdit" => Some(Self::Edit { path: path()? }),
            b"Write" => Some(Self::Write { path: path()? }),
            b"Bash" | b"PowerShell" => {
                let mut command = input.pick(["command"])[0].string()?;
                command.truncate(command.floor_char_boundary(MAX_COMMAND));
                Some(Self::Shell { command, cwd: cwd.string().unwrap_or_default() })
            }
            _ => None,
        }
    }

    /// The file that the call is about, unless it is a shell command.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Read { path, .. } | Self::Edit { path } | Self::Write { path } => Some(path),
            Self::Shell { .. } => None,
        }
    }
}
