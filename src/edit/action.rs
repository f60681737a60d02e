//! One thing that a plan offers to do.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Result, anyhow};

use super::diff;
use super::tool::Tool;
use crate::sys::error::Hint;
use crate::ui::term::printable;

/// What an action does when it is taken. Only its tool can carry that out.
pub trait Effect {
    /// The tool's kinds of action. `Display` gives the word for JSON.
    type Kind: Debug + Display;

    fn kind(&self) -> Self::Kind;

    /// What a plan on the terminal calls the action.
    fn label(&self) -> &'static str;

    /// Further fields for the action's JSON, such as what it saves.
    fn figures(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::Map::new()
    }
}

/// An effect, with all that a person needs to judge it.
#[derive(Debug)]
pub struct Action<E> {
    pub id: String,
    /// The file that it is mainly about, as a path from the plan's folder.
    pub file: String,
    pub why: String,
    /// `--yes` takes a safe action. Any other has to be named or approved.
    pub safe: bool,
    /// What to read before saying yes.
    pub details: Vec<String>,
    pub diff: String,
    /// The ids of the actions that must be taken with this one.
    pub needs: Vec<String>,
    pub effect: E,
}

impl<E: Effect> Action<E> {
    /// An action that needs approval. `hashes` are those of all the files that it acts on.
    ///
    /// The id covers them and the diff, so an id never means anything but what was shown.
    pub fn new(effect: E, file: &str, hashes: &[u64], diff: String) -> Self {
        let identity = format!("{:?}\0{file}\0{hashes:?}\0{diff}", effect.kind());
        Self {
            id: format!("{:012x}", xxhash_rust::xxh3::xxh3_64(identity.as_bytes()) >> 16),
            file: file.to_owned(),
            why: String::new(),
            safe: false,
            details: Vec::new(),
            diff,
            needs: Vec::new(),
            effect,
        }
    }

    /// Prints the action under its number in the plan, with its own diff or a more current one.
    pub(super) fn show(&self, out: &mut dyn Write, number: usize, diff: &str) -> io::Result<()> {
        let bold = Style::new().bold();
        let (colour, grade) = if self.safe {
            (AnsiColor::Green.on_default(), "safe")
        } else {
            (AnsiColor::Yellow.on_default(), "needs your approval")
        };
        let title = format!("{number}. {} {}", self.effect.label(), printable(&self.file));
        writeln!(out, "\n{bold}{title}{bold:#}  id {}  {colour}{grade}{colour:#}", self.id)?;
        for line in [&self.why].into_iter().chain(&self.details) {
            writeln!(out, "   {}", printable(&line.replace('\t', " ")))?;
        }
        diff::show(out, diff)
    }
}

/// The actions with these ids, in the plan's order. It fails if one is unknown or needs another.
pub(super) fn select<'a, E>(
    actions: &'a [Action<E>],
    ids: &[String],
    tool: &Tool,
) -> Result<Vec<&'a Action<E>>> {
    let known: HashSet<_> = actions.iter().map(|action| action.id.as_str()).collect();
    if let Some(id) = ids.iter().find(|id| !known.contains(id.trim())) {
        return Err(anyhow!(
            "no action has the id {id}: it is mistyped, or its file has changed since the plan"
        ))
        .hint(format!("Nothing was changed. Run `{} plan` for the current ids.", tool.command));
    }
    let wanted: HashSet<_> = ids.iter().map(|id| id.trim()).collect();
    let chosen: Vec<_> =
        actions.iter().filter(|action| wanted.contains(action.id.as_str())).collect();
    for action in &chosen {
        if let Some(needed) = action.needs.iter().find(|id| !wanted.contains(id.as_str())) {
            return Err(anyhow!("{} needs {needed}, which prepares a file for it", action.id))
                .hint("Nothing was changed. Take both.");
        }
    }
    Ok(chosen)
}
