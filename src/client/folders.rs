//! Where the client keeps its files.

use std::path::{Path, PathBuf};

use super::loading::LoadSettings;
use crate::git::Checkout;
use crate::sys::{dirs, paths};

/// A longer slug is cut here, and a hash of the path is added.
const MAX_SLUG: usize = 200;
const MAX_CHOSEN_NAME: usize = 64;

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

/// The file behind a path that the client reports. Instructions inside managed settings have none.
pub fn file_behind(reported: &str) -> PathBuf {
    match reported {
        "<managed-settings>" => managed_dir().join("managed-settings.json"),
        path => path.into(),
    }
}

/// The folder with one subfolder of transcripts and auto memory for each project.
pub fn projects_dir() -> Option<PathBuf> {
    Some(config_dir()?.join("projects"))
}

/// The subfolder of [`projects_dir`] for a client started in `project`.
pub fn project_dir(project: &Path) -> Option<PathBuf> {
    Some(projects_dir()?.join(chosen_project_name().unwrap_or_else(|| slug(project))))
}

/// It counts only beside `CLAUDE_CONFIG_DIR`, and only as a short, plain name.
fn chosen_project_name() -> Option<String> {
    dirs::from_env("CLAUDE_CONFIG_DIR")?;
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let name = std::env::var("CLAUDE_CODE_PROJECT_DIR_NAME").ok()?;
    ((1..=MAX_CHOSEN_NAME).contains(&name.len()) && name.bytes().all(plain)).then_some(name)
}

/// The name that the client derives for a project's subfolder in [`projects_dir`].
pub fn slug(project: &Path) -> String {
    let keep = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    let path = project.to_string_lossy();
    let slug: String = path.encode_utf16().map(|unit| keep(unit).map_or('-', char::from)).collect();
    if slug.len() <= MAX_SLUG {
        return slug;
    }
    let mix = |hash: i32, unit: u16| hash.wrapping_mul(31).wrapping_add(unit.into());
    format!("{}-{}", &slug[..MAX_SLUG], base36(path.encode_utf16().fold(0, mix).unsigned_abs()))
}

fn base36(number: u32) -> String {
    let higher = if number < 36 { String::new() } else { base36(number / 36) };
    higher.chars().chain(char::from_digit(number % 36, 36)).collect()
}

/// Where a project's auto memory is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AutoMemory {
    /// It need not exist. `None` when there is no home folder.
    pub dir: Option<PathBuf>,
    /// The variable or setting that keeps the client from loading it.
    pub switched_off_by: Option<&'static str>,
    /// An `autoMemoryDirectory` that the client ignores, such as a relative one.
    pub ignored_setting: Option<String>,
    /// Whether the project's own settings chose the folder.
    pub is_chosen_by_project: bool,
}

impl AutoMemory {
    /// For a client started in `cwd`.
    pub fn find(cwd: &Path) -> Self {
        let cwd = paths::real(cwd);
        Self::with(&cwd, &LoadSettings::read(&cwd))
    }

    pub fn with(cwd: &Path, settings: &LoadSettings) -> Self {
        let chosen = settings.memory_dir.as_deref().and_then(chosen_memory_dir);
        let default = || {
            let root = Checkout::find(cwd).map(|checkout| checkout.main_root());
            Some(project_dir(root.as_deref().unwrap_or(cwd))?.join("memory"))
        };
        Self {
            ignored_setting: settings.memory_dir.clone().filter(|_| chosen.is_none()),
            is_chosen_by_project: chosen.is_some() && settings.memory_dir_is_projects,
            switched_off_by: settings.memory_off(),
            dir: chosen.or_else(default),
        }
    }
}

/// The client refuses a relative folder, the root, and the home folder or one above it.
fn chosen_memory_dir(written: &str) -> Option<PathBuf> {
    let dir = paths::resolve(Path::new(""), written);
    let holds_home = written.starts_with('~') && dirs::home()?.starts_with(&dir);
    (dir.is_absolute() && dir.parent().is_some() && !holds_home).then_some(dir)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_slug_is_cut_and_hashed_as_the_client_does() {
        let path = format!("/{}/é😀{}", "d".repeat(120), "e".repeat(120));
        let slug = slug(Path::new(&path));
        assert_eq!(&slug[118..128], "ddd----eee");
        assert_eq!(&slug[MAX_SLUG - 1..], "e-kny4z0");
    }
}
