//! Where the client keeps its files.

use std::path::{Path, PathBuf};

use crate::sys::dirs;
use crate::sys::platform::Platform;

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

/// The name that the user has chosen in place of the slug. The client takes it only beside
/// `CLAUDE_CONFIG_DIR`, and only if it is short and plain.
fn chosen_project_name() -> Option<String> {
    dirs::from_env("CLAUDE_CONFIG_DIR")?;
    let name = std::env::var("CLAUDE_CODE_PROJECT_DIR_NAME").ok()?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    (is_plain && (1..=MAX_CHOSEN_NAME).contains(&name.len())).then_some(name)
}

/// The name that the client derives for a project's subfolder in [`projects_dir`].
pub fn slug(project: &Path) -> String {
    slug_on(Platform::THIS, &project.to_string_lossy())
}

fn slug_on(platform: Platform, project: &str) -> String {
    let keep = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    let path = platform.as_the_client_names(project);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_has_no_verbatim_prefix_and_on_macos_joined_accents() {
        assert_eq!(slug_on(Platform::Windows, r"\\?\C:\shop"), "C--shop");
        assert_eq!(slug_on(Platform::Windows, r"\\?\UNC\host\shop"), "--host-shop");
        assert_eq!(slug_on(Platform::MacOs, "/cafe\u{301}s"), "-caf-s");
        assert_eq!(slug_on(Platform::Linux, "/cafe\u{301}s"), "-cafe-s");
    }

    #[test]
    fn a_long_slug_is_cut_and_hashed_as_the_client_does() {
        let path = format!("/{}/é😀{}", "d".repeat(120), "e".repeat(120));
        let slug = slug(Path::new(&path));
        assert_eq!(&slug[118..128], "ddd----eee");
        assert_eq!(&slug[MAX_SLUG - 1..], "e-kny4z0");
    }
}
