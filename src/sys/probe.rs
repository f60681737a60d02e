//! Asks another program a question, and does not wait long for the answer.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

const PATIENCE: Duration = Duration::from_secs(5);

pub fn version_of(program: &Path) -> Result<String> {
    first_line(Command::new(program).arg("--version"))
}

/// The first line that a command prints. It goes to a file, which no stray child can hold open.
pub fn first_line(command: &mut Command) -> Result<String> {
    let mut file = tempfile::tempfile().context("there is no temporary folder")?;
    command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file.try_clone()?);
    let (mut child, started) = (command.spawn()?, Instant::now());
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if started.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(5)),
            None => {
                let _ = child.kill().and_then(|()| child.wait());
                bail!("no answer within {} s", PATIENCE.as_secs());
            }
        }
    };
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(1024).read_to_end(&mut bytes)?;
    let line = String::from_utf8_lossy(&bytes).lines().next().unwrap_or("").trim().to_owned();
    ensure!(status.success(), "{}", if line.is_empty() { status.to_string() } else { line });
    Ok(line)
}
