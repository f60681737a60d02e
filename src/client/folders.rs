//! Where the client keeps its files.

use std::path::{Path, PathBuf};

use crate::sys::dirs;

/// The user's configuration folder: `CLAUDE_CONFIG_DIR`, or `~/.claude`.
pub fn config_dir() -> Option<PathBuf> {
    dirs::from_env("CLAUDE_CONFIG_DIR").or_else(|| Some(dirs::home()?.join(".claude")))
}

/// `.claude.json`, which holds per-project approvals and MCP servers.
pub fn global_state_file() -> Option<PathBuf> {
    Some(dirs::from_env("CLAUDE_CONFIG_DIR").or_else(dirs::home)?.join(".claude.json"))
}

/// The folder of an organisation's managed settings and instructions.
pub fn managed_dir() -> PathBuf {
    let platform = if cfg!(target_os = "macos") {
        "/Library/Application Support/ClaudeCode"
    } else if cfg!(windows) {
        r"C:\Program Files\ClaudeCode"
    } else {
        "/etc/claude-code"
    };
    dirs::from_env("INCTX_MANAGED_DIR").unwrap_or_else(|| platform.into())
}

/// The folder with one subfolder of transcripts and auto memory for each project.
pub fn projects_dir() -> Option<PathBuf> {
    Some(config_dir()?.join("projects"))
}

/// The name of a project's subfolder in [`projects_dir`].
pub fn slug(project: &Path) -> String {
    let keep = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    let path = project.to_string_lossy();
    path.encode_utf16().map(|unit| keep(unit).map_or('-', char::from)).collect()
}
