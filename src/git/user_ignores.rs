//! Finds the user's own ignore file, which holds in all of their checkouts.

use std::path::{Path, PathBuf};

use crate::sys::dirs;
use crate::sys::read::{self, MIB};

/// The file that `core.excludesFile` names, or else git's default one.
pub fn file() -> Option<PathBuf> {
    let home = dirs::home()?;
    let folder = dirs::from_env("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
    let mut configs = match dirs::from_env("GIT_CONFIG_GLOBAL") {
        Some(config) => vec![config],
        None => vec![home.join(".gitconfig"), folder.join("git/config")],
    };
    configs.push(dirs::from_env("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()));
    let named = configs.iter().find_map(|config| {
        let text = read::text(config, MIB).ok()?;
        named_in(&text.content, &home)
    });
    Some(named.unwrap_or_else(|| folder.join("git/ignore")))
}

/// The file that a git configuration names. Only `[core]` has the key, so sections are not read.
fn named_in(config: &str, home: &Path) -> Option<PathBuf> {
    let mut settings = config.lines().filter_map(|line| line.split_once('='));
    let (_, value) = settings.rfind(|(key, _)| key.trim().eq_ignore_ascii_case("excludesfile"))?;
    let value = match value.trim().strip_prefix('"') {
        Some(quoted) => quoted.split('"').next()?,
        None => value.split(['#', ';']).next()?.trim(),
    };
    Some(match value.strip_prefix("~/") {
        Some(in_home) => home.join(in_home),
        None => PathBuf::from(value),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_setting_counts_without_its_quotes_or_comment() {
        let named = |config: &str| named_in(config, Path::new("/h"));
        assert_eq!(named("[core]\n\texcludesFile = ~/a b ; mine\r\n"), Some("/h/a b".into()));
        assert_eq!(named("excludesfile=/x\nexcludesfile = \"/y #1\""), Some("/y #1".into()));
        assert_eq!(named("[core]\n# excludesfile = /x\n"), None);
    }
}
