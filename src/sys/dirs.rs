//! Where inctx keeps its own files. Nothing here creates a folder.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::error::Hint;

/// A path from the environment; an empty value counts as unset.
pub fn from_env(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The home folder. On Unix an unset `HOME` means none: a guess from the user database would
/// write into a home that the caller meant to keep us out of. On Windows it is `USERPROFILE`, as it
/// is for the client.
pub fn home() -> Option<PathBuf> {
    if cfg!(unix) { from_env("HOME") } else { std::env::home_dir() }
}

/// The folder in which the command was started. It is an error if that folder has been deleted.
pub fn working() -> Result<PathBuf> {
    std::env::current_dir()
        .context("cannot find the working directory")
        .hint("It may have been deleted. Change to a folder that exists.")
}

/// The state folder, which holds all of our files but the configuration.
pub fn state() -> Result<PathBuf> {
    let platform = || {
        home().or_else(|| from_env("XDG_STATE_HOME"))?;
        Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("inctx"))
    };
    from_env("INCTX_STATE_DIR")
        .or_else(platform)
        .ok_or_else(|| anyhow!("there is no state folder, because HOME is not set"))
        .hint("Set HOME or INCTX_STATE_DIR.")
}

/// The folder of ledgers, one for each session.
pub fn sessions() -> Result<PathBuf> {
    Ok(state()?.join("sessions"))
}

/// The folder of whatever can be deleted and rebuilt.
pub fn cache() -> Result<PathBuf> {
    Ok(state()?.join("cache"))
}

/// The folder of install records and settings backups, which can be the only copy of a user's data.
pub fn installs() -> Result<PathBuf> {
    Ok(state()?.join("installs"))
}

/// Snapshots of auto memory: the only copy of the user's data.
pub fn dreams() -> Result<PathBuf> {
    Ok(state()?.join("dreams"))
}

/// The folder of the snapshots that `audit --fix` takes, which may be the only copy of the old text.
pub fn fixes() -> Result<PathBuf> {
    Ok(state()?.join("fixes"))
}

/// The folder of the snapshots that `trim` takes, which may be the only copy of the old text.
pub fn trims() -> Result<PathBuf> {
    Ok(state()?.join("trims"))
}

/// The folder of our own diagnostics.
pub fn logs() -> Result<PathBuf> {
    Ok(state()?.join("logs"))
}

/// The user's configuration file, which need not exist.
pub fn config_file() -> Option<PathBuf> {
    from_env("INCTX_CONFIG").or_else(|| {
        home().or_else(|| from_env("XDG_CONFIG_HOME"))?;
        Some(dirs::config_dir()?.join("inctx").join("config.toml"))
    })
}

/// The folder for our copy of a packaged program. It is the same on every platform, as the client's
/// own is, and apart from the state, which people may delete.
pub fn data() -> Option<PathBuf> {
    let chosen = from_env("XDG_DATA_HOME").filter(|folder| folder.is_absolute());
    Some(chosen.or_else(|| Some(home()?.join(".local").join("share")))?.join("inctx"))
}
