//! Follows links between notes, and so finds which of them the index reaches.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::path::Path;

use super::folder::{INDEX, Memory};
use super::links::{LinkStyle, NoteLink};
use super::note::Note;

/// Finds the note that a link means, in one version of the folder.
pub struct LinkResolver<'a> {
    memory: &'a Memory,
    /// The notes by their paths, `name` fields and file stems, each as [`alias_key`] spells it.
    aliases: HashMap<String, &'a Note>,
}

impl<'a> LinkResolver<'a> {
    /// When notes share an alias, a path wins over a `name` field, and that over a file stem.
    pub fn new(memory: &'a Memory) -> Self {
        let paths = memory.files().map(|note| (note.name.as_str(), note));
        let names = memory.files().filter_map(|note| Some((note.field("name")?, note)));
        let stems = memory.files().map(|note| (note.stem(), note));
        let mut aliases = HashMap::new();
        for (alias, note) in paths.chain(names).chain(stems) {
            aliases.entry(alias_key(alias)).or_insert(note);
        }
        Self { memory, aliases }
    }

    /// The note that a link in the note `from` leads to.
    pub fn resolve(&self, from: &Note, link: &NoteLink) -> Option<&'a Note> {
        if let Some(beside) = self.note_at(&from.name, &link.target) {
            return Some(beside);
        }
        if link.style == LinkStyle::Markdown {
            // Claude also writes paths from the top of the folder in notes that lie deeper.
            return self.note_at(INDEX, &link.target);
        }
        self.by_alias(&link.target).or_else(|| self.by_alias(&format!("{}.md", link.target)))
    }

    /// A path is opened as a file, so it may differ from the file's name in case alone.
    fn note_at(&self, from: &str, target: &str) -> Option<&'a Note> {
        let name = self.name_of(from, target)?;
        let same_letters =
            self.by_alias(&name).filter(|note| note.name.to_lowercase() == name.to_lowercase());
        self.memory.get(&name).or(same_letters)
    }

    fn by_alias(&self, alias: &str) -> Option<&'a Note> {
        self.aliases.get(&alias_key(alias)).copied()
    }

    /// The name in the folder of what a target points at. A URL or a place outside has none.
    fn name_of(&self, from: &str, target: &str) -> Option<String> {
        if let Some(inside) =
            Path::new(target).strip_prefix(&self.memory.dir).ok().and_then(Path::to_str)
        {
            return joined(INDEX, inside);
        }
        if target.starts_with(['/', '~']) || target.contains(":/") {
            return None;
        }
        joined(from, target)
    }

    /// The name of the note that a link means, if the folder should hold it and does not.
    pub fn missing(&self, from: &Note, link: &NoteLink) -> Option<String> {
        let name = match link.style {
            LinkStyle::Markdown => self.name_of(&from.name, &link.target)?,
            LinkStyle::Wiki if !link.target.is_empty() && !link.target.contains(' ') => {
                format!("{}.md", link.target.trim_end_matches(".md"))
            }
            _ => return None,
        };
        let is_gone = name.ends_with(".md")
            && self.resolve(from, link).is_none()
            && !self.memory.exists_elsewhere(&name);
        is_gone.then_some(name)
    }

    /// The name of every note that the index leads to, with the name of the file that links to it.
    pub fn reach(&self) -> BTreeMap<&'a str, &'a str> {
        let mut reached = BTreeMap::new();
        let mut queue = VecDeque::from_iter(self.memory.index());
        while let Some(file) = queue.pop_front() {
            for note in file.links.iter().filter_map(|link| self.resolve(file, link)) {
                if note.name != INDEX && !reached.contains_key(note.name.as_str()) {
                    reached.insert(note.name.as_str(), file.name.as_str());
                    queue.push_back(note);
                }
            }
        }
        reached
    }

    /// The notes that the index does not lead to.
    pub fn orphans(&self) -> Vec<&'a Note> {
        let reached = self.reach();
        self.memory.notes().filter(|note| !reached.contains_key(note.name.as_str())).collect()
    }

    /// The files that the index links and that are gone.
    pub fn phantoms(&self) -> Vec<String> {
        let Some(index) = self.memory.index() else { return Vec::new() };
        let missing: BTreeSet<_> =
            index.links.iter().filter_map(|link| self.missing(index, link)).collect();
        missing.into_iter().collect()
    }

    /// The `[[wiki links]]` of a note that lead nowhere.
    pub fn dangling_links<'n>(&self, note: &'n Note) -> Vec<&'n NoteLink> {
        let wiki_links =
            note.links.iter().filter(|link| link.style == LinkStyle::Wiki && is_a_name(link));
        wiki_links.filter(|link| self.resolve(note, link).is_none()).collect()
    }
}

/// Claude writes a note's name with hyphens in one place and with underscores in another.
fn alias_key(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

/// Double brackets also stand around shell tests and nested arrays, which name nothing.
fn is_a_name(link: &NoteLink) -> bool {
    link.target.contains(char::is_alphabetic)
        && !link.label.starts_with(' ')
        && !link.target.contains(['$', '"', '\'', ',', '='])
}

/// The path `target` from the folder of the note `from`, unless it leaves the memory folder.
fn joined(from: &str, target: &str) -> Option<String> {
    let mut parts: Vec<_> = from.split('/').collect();
    parts.pop();
    for part in target.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
