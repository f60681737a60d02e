//! Runs the commands that the files document, each after a yes at the terminal.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result};

use super::finding::{Finding, Severity};
use super::project::AuditedProject;
use super::rules;
use crate::claims::{self, DocumentedCommand};
use crate::sys::child::{self, Capture};
use crate::ui::{output, term};

/// Asks about each command, and runs it for at most `limit`. Returns a finding for each that fails.
pub fn offer(project: &AuditedProject, limit: Duration) -> Result<Vec<Finding>> {
    if !term::is_interactive() {
        writeln!(
            output::stderr(),
            "No command was run: --run-commands asks about each at a terminal."
        )?;
        return Ok(Vec::new());
    }
    let mut offered = HashSet::new();
    let mut failed = Vec::new();
    for file in project.own_files() {
        let Some(folder) = &file.folder else { continue };
        for DocumentedCommand { span, script } in claims::documented_commands(&file.document) {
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

/// Gives `None` if it ran out of time. Its output is dropped, since it could hold a secret.
fn run(script: &str, folder: &Path, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, script]).current_dir(folder);
    match child::run(command, Capture::Nothing, limit) {
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Ok(None),
        finished => Ok(Some(finished?.status)),
    }
}
