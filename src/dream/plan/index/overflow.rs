//! The notes that take text out of the index, so that none of it is lost.
//!
//! `index-more.md` holds what the index has no room for, under its old headings. `index-details.md`
//! holds the full wording of shortened entries. `index-HEADING.md` and `index-notes.md` hold the
//! prose that a rebuild moved.

use crate::dream::memory::MARK;
use crate::dream::memory::index::entry_line;
use crate::dream::memory::{Memory, Note};
use crate::sys::read::Encoding;
use crate::ui::term::plural;

const ORIGIN: &str = "moved from the index";

/// Whether dream made this note from text of the index.
pub fn is_overflow_note(note: &Note) -> bool {
    note.is_assembled && note.text.contains(&format!("{MARK} {ORIGIN}"))
}

/// A note that is to take text from the index. It need not exist yet.
pub struct Overflow {
    pub name: String,
    title: String,
    hook: String,
}

impl Overflow {
    /// The note for whatever the index has no room for.
    pub fn more(memory: &Memory) -> Self {
        Self {
            name: free_name(memory, "index-more", is_overflow_note),
            title: "More notes".into(),
            hook: "the rest of this index; look here for anything else".into(),
        }
    }

    /// The note for the full wording of shortened entries.
    pub fn details(memory: &Memory) -> Self {
        Self {
            name: free_name(memory, "index-details", is_overflow_note),
            title: "Index details".into(),
            hook: "the full wording of entries that were shortened here".into(),
        }
    }

    /// A new note for prose, named after its title.
    pub fn for_prose(memory: &Memory, title: &str, hook: String) -> Self {
        Self { name: free_name(memory, &stem_for(title), |_| false), title: title.into(), hook }
    }

    /// The note's line in the index.
    pub fn entry(&self) -> String {
        entry_line(&self.title, &self.name, &self.hook)
    }

    /// Keeps the original wording of lines of the index, and says so for the plan.
    pub fn keep_wording(&self, memory: &mut Memory, index: &Note, lines: Vec<String>) -> String {
        self.append(memory, index, &lines);
        format!("{} keeps the full wording of {}", self.name, plural(lines.len(), "line"))
    }

    /// Adds lines to the note, which is made if need be. It is as old as the index that they left.
    pub fn append(&self, memory: &mut Memory, index: &Note, lines: &[String]) {
        let line_end = index.line_end();
        let mut text = match memory.get(&self.name) {
            Some(note) => note.text.clone(),
            None => self.opening().replace('\n', line_end),
        };
        text += line_end;
        text.extend(lines.iter().flat_map(|line| [line, line_end]));
        // Latin-1 stands for bytes that we could not decode, and must carry them unchanged.
        let encoding = match index.encoding {
            Encoding::Latin1 => Encoding::Latin1,
            _ => Encoding::Utf8,
        };
        memory.put(Note::new(&self.name, text, encoding, index.modified));
    }

    fn opening(&self) -> String {
        // A JSON string is a YAML string too, whatever characters it holds.
        let name = serde_json::Value::from(self.title.as_str());
        let description = serde_json::Value::from(self.hook.as_str());
        format!(
            "---\nname: {name}\ndescription: {description}\ntype: reference\n---\n{MARK} {ORIGIN} -->\n"
        )
    }
}

/// `STEM.md`, `STEM-2.md` and so on: the first name that is free or whose note may be reused.
fn free_name(memory: &Memory, stem: &str, may_reuse: fn(&Note) -> bool) -> String {
    let mut name = format!("{stem}.md");
    let mut number = 1;
    while !memory.get(&name).is_none_or(may_reuse) || memory.refusal(&name).is_some() {
        number += 1;
        name = format!("{stem}-{number}.md");
    }
    name
}

/// `index-` and as many of the title's words as make a short file name.
fn stem_for(title: &str) -> String {
    const LONGEST: usize = 32;
    let mut stem = String::from("index");
    let lower = title.to_lowercase().replace(" from the index", "");
    for word in lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if stem.chars().count() + word.chars().count() >= LONGEST {
            break;
        }
        stem += &format!("-{word}");
    }
    if stem == "index" { stem + "-notes" } else { stem }
}
