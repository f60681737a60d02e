//! Asks another program a question, and does not wait long for the answer.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use super::child::{self, Capture};
use super::read::MIB;

const TIMEOUT: Duration = Duration::from_secs(5);

/// What a program answers to `--version`.
pub fn version_of(program: &Path) -> Result<String> {
    let mut command = Command::new(program);
    command.arg("--version");
    first_line(command)
}

/// The first line that a command prints. If the command fails, that line is the error.
pub fn first_line(command: Command) -> Result<String> {
    let finished = match child::run(command, Capture::StdoutAndStderr(MIB), TIMEOUT) {
        Err(error) if error.kind() == ErrorKind::TimedOut => {
            bail!("no answer within {} s", TIMEOUT.as_secs())
        }
        finished => finished?,
    };
    let output = String::from_utf8_lossy(&finished.output);
    let line = output.lines().next().unwrap_or("").trim();
    if finished.status.success() {
        Ok(line.to_owned())
    } else if line.is_empty() {
        bail!("{}", finished.status)
    } else {
        bail!("{line}")
    }
}
