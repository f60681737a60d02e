//! Runs the commands that the files document, each after a yes at the terminal.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::finding::{Finding, Severity};
use super::project::Project;
use super::rules;
use crate::claims;
use crate::ui::term;

const POLL: Duration = Duration::from_millis(20);

pub fn offer(project: &Project) -> Result<Vec<Finding>> {
    if !term::is_interactive() {
        writeln!(
            io::stderr(),
            "No command was run: --run-commands asks about each at a terminal."
        )?;
        return Ok(Vec::new());
    }
    let (mut offered, mut failed) = (HashSet::new(), Vec::new());
    let limit = project.settings.command_time();
    for file in project.own_files() {
        let Some(folder) = &file.folder else { continue };
        for (span, script) in claims::documented_commands(&file.document) {
            // What runs must be what the question shows.
            let is_hidden = script.contains("****") || term::printable(&script) != script;
            if is_hidden || !offered.insert((folder, script.clone())) {
                continue;
            }
            let place = project.shown_folder(folder);
            if !term::confirm(&format!("Run `{script}` in {}?", term::printable(&place)))? {
                continue;
            }
            let ended = run(&script, &project.repo.root().join(folder), limit);
            let (severity, message, fix) =
                match ended.with_context(|| format!("cannot run `{script}`"))? {
                    Some(status) if status.success() => continue,
                    Some(status) => (
                        Severity::Warning,
                        format!("`{script}` failed ({status})"),
                        "Run it to see why, then correct it.",
                    ),
                    None => (
                        Severity::Info,
                        format!("`{script}` was stopped after {} s", limit.as_secs()),
                        "If it is meant to end, raise `audit.command_seconds`.",
                    ),
                };
            failed.push(Finding {
                rule: rules::COMMAND,
                ..Finding::at(file, span, severity, message, fix)
            });
        }
    }
    Ok(failed)
}

/// None if it ran out of time. Its output is dropped, since it could hold a secret.
fn run(script: &str, folder: &Path, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, script]).current_dir(folder);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, start) = (group::spawn(&mut command)?, Instant::now());
    let mut status = None;
    while status.is_none() && start.elapsed() < limit {
        std::thread::sleep(POLL);
        status = child.try_wait()?;
    }
    group::end(&mut child);
    child.wait()?;
    Ok(status)
}

/// A command's own process group, so that the servers which it starts end with it.
#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;
    use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

    use super::{Child, Command, io};

    static RUNNING: AtomicI32 = AtomicI32::new(0);

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        let child = command.process_group(0).spawn()?;
        RUNNING.store(child.id() as i32, SeqCst);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            // SAFETY: the handler makes only async-signal-safe calls.
            unsafe { libc::signal(signal, interrupted as *const () as libc::sighandler_t) };
        }
        Ok(child)
    }

    pub fn end(_: &mut Child) {
        kill_running();
    }

    fn kill_running() {
        let group = RUNNING.swap(0, SeqCst);
        if group > 0 {
            // SAFETY: it takes no pointer, and the group is one that we made.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
    }

    /// The terminal's Ctrl-C does not reach another group.
    extern "C" fn interrupted(signal: i32) {
        kill_running();
        // SAFETY: `_exit` is async-signal-safe.
        unsafe { libc::_exit(128 + signal) }
    }
}

#[cfg(not(unix))]
mod group {
    use super::{Child, Command, Stdio, io};

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    pub fn end(child: &mut Child) {
        if matches!(child.try_wait(), Ok(None)) {
            let mut taskkill = Command::new("taskkill");
            taskkill.args(["/T", "/F", "/PID", &child.id().to_string()]).stdout(Stdio::null());
            let _ = taskkill.status();
            let _ = child.kill();
        }
    }
}
