//! Adds our entries to a settings document, and takes them out. No file is touched here.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::document::JsonKey::{Index, Key};
use super::document::{JsonDocument, JsonKey};
use super::program::Program;
use crate::client::command::OurCommand;
use crate::client::registered::{self, COMMAND, HOOKS, Hook, STATUSLINE, Statusline, TYPE};
use crate::client::registration::Registration;
use crate::text::shell;

const STATUSLINE_COMMAND: &[JsonKey] = &[Key(STATUSLINE), Key(COMMAND)];

/// What a settings file is to hold after an install.
pub struct Wanted {
    pub program: Program,
    pub hooks: Vec<Registration>,
    /// Whether our statusline hides that of a wider scope, and so must run it.
    pub inherit: bool,
}

/// Makes our entries those that are wanted. One that is already right stays as it is spelled.
pub fn add(document: &mut JsonDocument, wanted: &Wanted) -> Result<()> {
    let before = document.clone();
    let mut surplus = registered::hooks(before.value());
    let composed = registered::composed_hooks(before.value());
    for registration in wanted.hooks.iter().filter(|hook| !composed.contains(&hook.event)) {
        let already_right = surplus.iter().position(|hook| {
            hook.fulfils(registration) && wanted.program.is_started_by(&hook.call)
        });
        if let Some(at) = already_right {
            surplus.remove(at);
            continue;
        }
        let event = [Key(HOOKS), Key(registration.event)];
        ensure(document, &event[..1], json!({}))?;
        ensure(document, &event, json!([]))?;
        document.push(&event, &registered::hook_group(wanted.program.path(), registration))?;
    }
    remove_hooks(document, &surplus, None)?;
    match wanted.program.path() {
        Some(path) => add_statusline(document, wanted, path)?,
        // A shared statusline would hide a teammate's own, and without inctx nothing could run that.
        None => remove_statusline(document)?,
    }
    if registered::statusline_lacks_type(document.value()) {
        document.set(&[Key(STATUSLINE), Key(TYPE)], &COMMAND)?;
    }
    Ok(())
}

/// Takes out all that is ours. An empty list or object that `original` had too stays.
pub fn remove(document: &mut JsonDocument, original: Option<&JsonDocument>) -> Result<()> {
    remove_hooks(document, &registered::hooks(document.value()), original)?;
    remove_statusline(document)
}

/// Puts back the statusline that ours wraps, if it wraps one.
fn remove_statusline(document: &mut JsonDocument) -> Result<()> {
    while let Statusline::Ours(_, call) = registered::statusline(document.value()) {
        match call.wrapped() {
            Some(theirs) => document.set(STATUSLINE_COMMAND, &theirs)?,
            None => document.remove(&[Key(STATUSLINE)])?,
        }
    }
    Ok(())
}

/// Whether the settings hold any entry of ours.
pub fn any(settings: &Value) -> bool {
    !registered::hooks(settings).is_empty()
        || matches!(registered::statusline(settings), Statusline::Ours(..))
}

fn add_statusline(document: &mut JsonDocument, wanted: &Wanted, path: &str) -> Result<()> {
    let program = shell::quote_program(path);
    let line = match registered::statusline(document.value()) {
        Statusline::Composed => return Ok(()),
        Statusline::Ours(_, call) if wanted.program.is_started_by(&call) => return Ok(()),
        Statusline::Ours(line, OurCommand { spelled, .. }) => {
            let (_, span) = spelled.unwrap_or_default();
            [line[..span.start].trim_start_matches(['&', ' ']), &program, &line[span.end..]]
                .concat()
        }
        Statusline::Theirs(theirs) => {
            format!("{program} statusline --wrap {}", shell::quote(theirs))
        }
        Statusline::Unset => {
            let inherit = if wanted.inherit { " --inherit" } else { "" };
            let entry = registered::statusline_entry(&format!("{program} statusline{inherit}"));
            if document.get(&[Key(STATUSLINE)]).is_some() {
                ensure(document, &[Key(STATUSLINE)], json!({}))?;
            }
            return document.set(&[Key(STATUSLINE)], &entry);
        }
    };
    document.set(STATUSLINE_COMMAND, &line)
}

/// Removes these hooks, and each list or object that this leaves empty, unless `keep` has it too.
/// The last goes first, so that the positions of the others hold.
fn remove_hooks(
    document: &mut JsonDocument,
    hooks: &[Hook],
    keep: Option<&JsonDocument>,
) -> Result<()> {
    for hook in hooks.iter().rev() {
        let path = [Key(HOOKS), Key(&hook.event), Index(hook.group), Key(HOOKS), Index(hook.index)];
        // Each start of that path names something that holds the hook.
        let [all, event, group, list] = [1, 2, 3, 4].map(|length| &path[..length]);
        document.remove(&path)?;
        if is_empty(document.get(list)) {
            document.remove(group)?;
        }
        for holder in [event, all] {
            if is_empty(document.get(holder)) && keep.and_then(|keep| keep.get(holder)).is_none() {
                document.remove(holder)?;
            }
        }
    }
    Ok(())
}

fn is_empty(value: Option<&Value>) -> bool {
    value.is_some_and(|value| *value == json!([]) || *value == json!({}))
}

/// Sees that the value at `path` is of the same kind as `empty`, which it becomes if it is unset.
fn ensure(document: &mut JsonDocument, path: &[JsonKey], empty: Value) -> Result<()> {
    match document.get(path) {
        None | Some(Value::Null) => document.set(path, &empty),
        Some(value) if std::mem::discriminant(value) == std::mem::discriminant(&empty) => Ok(()),
        Some(_) => {
            let kind = if empty.is_array() { "a list" } else { "an object" };
            bail!("line {}: Claude Code expects {kind} here", document.line_of(path)?)
        }
    }
}
