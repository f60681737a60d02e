//! What an action does to the files, and what several of them do together.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Map, Value, json};

use super::project::ProjectFiles;
use super::replay::Comparison;
use crate::edit::{self, Effect, Rewrite, Splice, diff, spliced};
use crate::instructions::Tree;

/// One thing that trim offers to do.
pub type TrimAction = edit::Action<Trimming>;

/// The kinds of action. `docs/trim.md` says when each is proposed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrimKind {
    Scope,
    Move,
    Dedupe,
    Promote,
    Unlist,
}

impl fmt::Display for TrimKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One change to the file of a name. Splices refer to the text as it is now, so any can be combined.
#[derive(Clone)]
pub enum Operation {
    Splice(String, Splice),
    /// Adds a block after a blank line, or begins a new file with it.
    Append(String, String),
    /// Writes a new file. Several actions may ask for the same.
    Create(String, String),
    Delete(String),
}

impl Operation {
    /// Whether it puts no text anywhere.
    pub fn only_removes(&self) -> bool {
        match self {
            Self::Splice(_, splice) => splice.text.is_empty(),
            Self::Append(..) | Self::Create(..) => false,
            Self::Delete(_) => true,
        }
    }

    /// The name of the file that it changes.
    pub fn file(&self) -> &str {
        match self {
            Self::Splice(name, _)
            | Self::Append(name, _)
            | Self::Create(name, _)
            | Self::Delete(name) => name,
        }
    }
}

/// The effect of an action, with the replay of that action alone.
pub struct Trimming {
    pub kind: TrimKind,
    /// The absolute path of the file that it is mainly about.
    pub path: String,
    pub operations: Vec<Operation>,
    pub check: Comparison,
}

impl Effect for Trimming {
    type Kind = TrimKind;

    fn kind(&self) -> TrimKind {
        self.kind
    }

    fn label(&self) -> &'static str {
        match self.kind {
            TrimKind::Scope => "Give paths to",
            TrimKind::Move => "Move a section out of",
            TrimKind::Dedupe => "Remove repeated text from",
            TrimKind::Promote => "Load at launch:",
            TrimKind::Unlist => "Stop listing",
        }
    }

    fn figures(&self) -> Map<String, Value> {
        let figures = [
            ("path", json!(self.path)),
            ("tokens_saved", json!(self.check.tokens_saved())),
            ("billed_tokens_saved", json!(self.check.billed_tokens_saved())),
            ("usd_saved", json!(self.check.usd_saved())),
            ("uncovered_edits", json!(self.check.newly_uncovered().count())),
        ];
        figures.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

/// The whole text of each file that trim may change, by its name.
pub type Originals = BTreeMap<String, String>;

/// The new text of each file that changes, or `None` for one that goes.
pub struct NewTexts(pub BTreeMap<String, Option<String>>);

impl NewTexts {
    /// The texts after these operations. A rewrite replaces its whole file.
    pub fn of(originals: &Originals, operations: &[&Operation], rewrites: &[Rewrite]) -> Self {
        let mut by_file: BTreeMap<&str, Vec<&Operation>> = BTreeMap::new();
        for operation in operations {
            by_file.entry(operation.file()).or_default().push(operation);
        }
        let mut texts = BTreeMap::new();
        for (name, operations) in by_file {
            let old = originals.get(name).map_or("", String::as_str);
            texts.insert(name.to_owned(), changed(old, &operations));
        }
        for Rewrite { file, text, .. } in rewrites {
            let mut text = text.clone();
            if let Some(old) = originals.get(file) {
                text = text.map(|text| with_line_ends(&text, line_end_of(old)));
            }
            texts.insert(file.clone(), text);
        }
        texts.retain(|name, text| originals.get(name) != text.as_ref());
        Self(texts)
    }

    /// The outcome of these actions and rewrites.
    pub fn of_actions(
        originals: &Originals,
        actions: &[&TrimAction],
        rewrites: &[Rewrite],
    ) -> Self {
        let operations: Vec<_> =
            actions.iter().flat_map(|action| &action.effect.operations).collect();
        Self::of(originals, &operations, rewrites)
    }

    /// The unified diff from the originals to these texts.
    pub fn diff(&self, originals: &Originals) -> String {
        let diffs = self.0.iter().map(|(name, new)| {
            diff::of_file(name, originals.get(name).map(String::as_str), new.as_deref())
        });
        diffs.collect()
    }

    /// The working tree as it would then be.
    pub fn tree(&self, project: &ProjectFiles) -> Tree {
        let mut tree = Tree::default();
        for (name, text) in &self.0 {
            match text {
                Some(text) => tree.plan_write(&project.root.join(name), text.as_bytes()),
                None => tree.plan_removal(&project.root.join(name)),
            }
        }
        tree
    }
}

fn changed(old: &str, operations: &[&Operation]) -> Option<String> {
    let splices = operations.iter().filter_map(|operation| match operation {
        Operation::Splice(_, splice) => Some(splice),
        _ => None,
    });
    let mut text = spliced(old, splices);
    if old.len() > text.len() && !text.trim().is_empty() {
        // Text that left the end of a file would leave the blank line before it behind.
        let ending = &old[old.trim_end_matches(['\r', '\n']).len()..];
        text = text.trim_end_matches(['\r', '\n']).to_owned() + ending;
    }
    for operation in operations {
        match operation {
            Operation::Splice(..) => {}
            Operation::Append(_, block) => append(&mut text, block),
            Operation::Create(_, whole) => text.clone_from(whole),
            Operation::Delete(_) => return None,
        }
    }
    Some(text)
}

fn append(text: &mut String, block: &str) {
    let line_end = line_end_of(if text.contains('\n') { text } else { block });
    while !text.is_empty() && !text.ends_with(&line_end.repeat(2)) {
        text.push_str(line_end);
    }
    text.push_str(&with_line_ends(block.trim_end_matches(['\r', '\n']), line_end));
    text.push_str(line_end);
}

/// The line end that a text uses first.
pub fn line_end_of(text: &str) -> &'static str {
    if text.split('\n').next().is_some_and(|line| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The text with each line ended by `line_end`.
pub fn with_line_ends(text: &str, line_end: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', line_end)
}
