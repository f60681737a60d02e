//! The shell in which the client runs a statusline command.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use crate::sys::dirs;

/// A command that runs `line` in `/bin/sh`. On Windows the shell is Git Bash, or PowerShell where
/// there is none.
pub fn command(line: &OsStr) -> Command {
    let shell = if cfg!(windows) { git_bash() } else { Some("/bin/sh".into()) };
    let flags: &[&str] =
        if shell.is_some() { &["-c"] } else { &["-NoProfile", "-NonInteractive", "-Command"] };
    let mut command = Command::new(shell.unwrap_or_else(|| "powershell".into()));
    command.args(flags).arg(line);
    command
}

/// Git Bash is found from `git.exe`, since the `bash.exe` on the PATH is often WSL's.
fn git_bash() -> Option<PathBuf> {
    dirs::from_env("CLAUDE_CODE_GIT_BASH_PATH").or_else(|| {
        let path = std::env::var_os("PATH")?;
        let git = std::env::split_paths(&path).find(|folder| folder.join("git.exe").is_file())?;
        git.ancestors().map(|top| top.join("bin").join("bash.exe")).find(|bash| bash.is_file())
    })
}
