//! One thing that a plan offers to do.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::dream::memory::Note;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Prune,
    Merge,
    Dedup,
    Date,
    Rename,
    Index,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prune => "prune",
            Self::Merge => "merge",
            Self::Dedup => "dedup",
            Self::Date => "date",
            Self::Rename => "rename",
            Self::Index => "index",
        }
    }
}

/// Replaces bytes of a note as it is on disk.
#[derive(Clone, Debug)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
}

#[derive(Debug)]
pub enum Effect {
    Edit(Vec<Edit>),
    Delete,
    /// These notes go into the action's file.
    Absorb(Vec<String>),
    UpdateIndex,
    RebuildIndex,
}

#[derive(Debug)]
pub struct Action {
    pub id: String,
    pub kind: Kind,
    pub file: String,
    pub why: String,
    pub safe: bool,
    /// Evidence to read before saying yes.
    pub details: Vec<String>,
    pub diff: String,
    /// Actions that must be taken with this one.
    pub needs: Vec<String>,
    /// The file that holds what this action removes.
    pub source: Option<String>,
    pub effect: Effect,
}

impl Action {
    /// The id covers the whole text of the files acted on, so any change to them voids it.
    pub fn new(kind: Kind, file: &str, acts_on: &[&Note], effect: Effect, diff: String) -> Self {
        let hashes: Vec<_> = acts_on.iter().map(|note| note.hash).collect();
        let identity = format!("{kind:?}\0{file}\0{hashes:?}\0{diff}");
        Self {
            id: format!("{:012x}", xxhash_rust::xxh3::xxh3_64(identity.as_bytes()) >> 16),
            kind,
            file: file.to_owned(),
            why: String::new(),
            safe: false,
            details: Vec::new(),
            diff,
            needs: Vec::new(),
            source: None,
            effect,
        }
    }

    /// `edits` are in order and do not overlap.
    pub fn editing(kind: Kind, note: &Note, edits: Vec<Edit>) -> Self {
        let diff = diff_of_edits(note, &edits);
        Self::new(kind, &note.name, &[note], Effect::Edit(edits), diff)
    }

    /// What the plan calls this action.
    pub fn label(&self) -> &'static str {
        match self.kind {
            Kind::Prune => "PRUNE",
            Kind::Merge => "MERGE",
            Kind::Dedup => "DEDUP",
            Kind::Date => "DATE FIX",
            Kind::Rename => "RENAME",
            Kind::Index if matches!(self.effect, Effect::UpdateIndex) => "INDEX UPDATE",
            Kind::Index => "INDEX REBUILD",
        }
    }

    /// The notes that a merge takes in.
    pub fn absorbed(&self) -> &[String] {
        match &self.effect {
            Effect::Absorb(names) => names,
            _ => &[],
        }
    }

    pub fn touches(&self, name: &str) -> bool {
        self.file == name || self.absorbed().iter().any(|other| other == name)
    }
}

/// Applies edits to a part of a text. One that lies inside another gives way to it.
pub fn edited<'a>(
    text: &str,
    part: Range<usize>,
    edits: impl IntoIterator<Item = &'a Edit>,
) -> String {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits
        .sort_by_key(|edit| (edit.bytes.start, std::cmp::Reverse(edit.bytes.end), edit.text.len()));
    let (mut result, mut copied) = (String::new(), part.start);
    for edit in edits {
        if edit.bytes.start >= copied {
            result += &text[copied..edit.bytes.start];
            result += &edit.text;
            copied = edit.bytes.end;
        }
    }
    result + &text[copied..part.end]
}

/// A unified diff, in time that grows with the edits and not with the note.
fn diff_of_edits(note: &Note, edits: &[Edit]) -> String {
    let line_at = |byte: usize| note.outline.line_at(byte);
    let mut diff = header(Some(&note.name), Some(&note.name));
    let mut growth = 0;
    for hunk in edits.chunk_by(|a, b| line_at(b.bytes.start) <= line_at(a.bytes.end - 1) + 1) {
        let lines = line_at(hunk[0].bytes.start)..line_at(hunk[hunk.len() - 1].bytes.end - 1) + 1;
        let bytes = note.outline.bytes(&lines);
        let new = edited(&note.text, bytes.clone(), hunk);
        let (start, added) = (lines.start + 1, new.lines().count());
        let new_start = (start - usize::from(added == 0)).saturating_add_signed(growth);
        diff += &format!("@@ -{start},{} +{new_start},{added} @@\n", lines.len());
        diff.extend(note.text[bytes].lines().map(|line| format!("-{line}\n")));
        diff.extend(new.lines().map(|line| format!("+{line}\n")));
        growth += added as isize - lines.len() as isize;
    }
    diff
}

/// A unified diff of a file that may be new or deleted.
pub fn diff_of_files(old: Option<&Note>, new: Option<&Note>) -> String {
    /// Past this many pairs of lines a file is shown as replaced, since comparing takes too long.
    const MOST_PAIRS: usize = 250_000;
    let lines = |note: Option<&'_ Note>| -> Vec<String> {
        note.iter().flat_map(|note| note.text.lines()).map(|line| format!("{line}\n")).collect()
    };
    let (before, after) = (lines(old), lines(new));
    let mut diff = header(old.map(|note| note.name.as_str()), new.map(|note| note.name.as_str()));
    if before.len() * after.len() > MOST_PAIRS {
        diff += &format!("@@ -1,{} +1,{} @@\n", before.len(), after.len());
        diff.extend(before.iter().map(|line| format!("-{line}")));
        diff.extend(after.iter().map(|line| format!("+{line}")));
        return diff;
    }
    let (before, after) = (before.concat(), after.concat());
    diff + &similar::TextDiff::from_lines(&before, &after)
        .unified_diff()
        .context_radius(2)
        .to_string()
}

fn header(old: Option<&str>, new: Option<&str>) -> String {
    format!("--- {}\n+++ {}\n", old.unwrap_or("/dev/null"), new.unwrap_or("/dev/null"))
}
