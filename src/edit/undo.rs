//! The undo command of any tool, and the rollback of a run that was killed.

use std::io::{self, Write};

use anstyle::AnsiColor;
use anyhow::{Result, bail};
use serde_json::json;

use super::history::{Restored, SnapshotHistory};
use super::snapshot::UndoSnapshot;
use crate::sys::paths;
use crate::ui::output;
use crate::ui::term::{self, printable};

/// Shows the last run and takes it back, given `yes` or a yes at the terminal.
///
/// It returns whether every file is back. With `json` it asks nothing.
pub fn run(history: &SnapshotHistory, yes: bool, json: bool, out: &mut impl Write) -> Result<bool> {
    let tool = history.tool;
    let Some(shown) = history.latest()? else {
        bail!("there is no {} to undo in {}", tool.run_noun, paths::spell(&history.root));
    };
    history.check_undoable(&shown)?;
    if !json {
        show_files(out, tool.run_noun, &shown)?;
        out.flush()?;
    }
    let mut restored = None;
    if yes || !json && term::confirm("Undo it?")? {
        restored = Some(history.lock()?.undo(&shown.path)?);
    }

    if json {
        let files: Vec<_> = shown.files.iter().map(|file| &file.name).collect();
        let left = restored.as_ref().map_or(&[][..], |restored| &restored.left);
        let undone = restored.is_some();
        let result =
            json!({"undone": undone, "snapshot": shown.path, "files": files, "left": left});
        term::write_json(out, &result)?;
    } else if let Some(restored) = &restored {
        show_left(out, restored)?;
        writeln!(out, "Undone.")?;
    } else {
        writeln!(
            out,
            "Nothing was changed. `{} --yes` does it without asking.",
            tool.undo_command
        )?;
    }
    Ok(restored.is_some_and(|restored| restored.left.is_empty()))
}

/// Rolls back a run that was killed, and says so. Call this before planning any change.
pub fn roll_back_interrupted(history: &SnapshotHistory) -> Result<()> {
    if history.is_interrupted()
        && let Some(restored) = history.lock()?.recover()?
    {
        writeln!(output::stderr(), "An interrupted {} was rolled back.", history.tool.run_noun)?;
        show_left(&mut output::stderr(), &restored)?;
    }
    Ok(())
}

fn show_files(out: &mut impl Write, run_noun: &str, snapshot: &UndoSnapshot) -> io::Result<()> {
    writeln!(out, "To undo the {run_noun} of {}:", snapshot.taken.strftime("%Y-%m-%d %H:%M UTC"))?;
    for file in &snapshot.files {
        let verb = if file.before.is_some() { "restore" } else { "remove" };
        writeln!(out, "  {verb:<7} {}", printable(&file.name))?;
    }
    Ok(())
}

fn show_left(out: &mut impl Write, restored: &Restored) -> io::Result<()> {
    if restored.left.is_empty() {
        return Ok(());
    }
    let message = format!(
        "Changed meanwhile, and left as they are: {}. Their old text is in {}.",
        restored.left.join(", "),
        paths::spell(&restored.snapshot.copies())
    );
    let yellow = AnsiColor::Yellow.on_default();
    writeln!(out, "{yellow}{}{yellow:#}", printable(&message))
}
