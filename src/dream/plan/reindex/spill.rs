//! The notes that take whatever the index has no room for, so that nothing in it is dropped.

use crate::dream::memory::index::{self, Index, Part};
use crate::dream::memory::note::MARK;
use crate::dream::memory::{Memory, Note};
use crate::dream::signal::{self, words};
use crate::sys::read::Encoding;
use crate::ui::term::plural;

/// A section with this many lines of prose, or with a hard rule, gets a note of its own.
const OWN_NOTE_LINES: usize = 4;
/// More sections than this share one note, or their entries would fill the index again.
const MOST_OWN_NOTES: usize = 40;
/// A heading over entries that is longer than this says something, and is kept.
const LABEL_WORDS: usize = 3;
const ORIGIN: &str = "moved from the index";

pub fn is_spilled(note: &Note) -> bool {
    note.assembled && note.text.contains(&format!("{MARK} {ORIGIN}"))
}

pub struct Spill<'a> {
    memory: &'a mut Memory,
    index: &'a Note,
    report: Vec<String>,
}

impl<'a> Spill<'a> {
    pub fn new(memory: &'a mut Memory, index: &'a Note) -> Self {
        Self { memory, index, report: Vec::new() }
    }

    /// What went where.
    pub fn finish(self) -> Vec<String> {
        self.report
    }

    /// Moves the prose, line for line, and returns the new notes.
    pub fn prose(&mut self, old: &Index) -> Vec<Note> {
        let file = self.index;
        let size = |part: &Part| part.lines.iter().filter(|line| file.is_content(**line)).count();
        let rules = |part: &Part| {
            statements(file, part).iter().filter(|(_, text)| words::is_hard_rule(text)).count()
        };
        let with_prose = old.parts.iter().filter(|part| size(part) > 0);
        let mut places = 0..MOST_OWN_NOTES;
        let (large, small): (Vec<_>, Vec<_>) = with_prose.partition(|part| {
            part.heading.is_some()
                && (size(part) >= OWN_NOTE_LINES || rules(part) > 0)
                && places.next().is_some()
        });
        let total: usize = large.iter().chain(&small).map(|part| size(part)).sum();
        let mut homes: Vec<_> = large.into_iter().map(|part| vec![part]).collect();
        homes.extend(Some(small).filter(|small| !small.is_empty()));
        let loaded = index::loaded_lines(file);
        let notes: Vec<_> = homes.iter().map(|parts| self.move_parts(parts, loaded)).collect();
        if total > 0 {
            let (lines, count) = (plural(total, "line"), plural(notes.len(), "new note"));
            self.report.push(format!(
                "prose moves to {count} ({lines}): Claude reads it on demand, no longer at launch"
            ));
        }
        let rules: usize = old.parts.iter().map(rules).sum();
        if rules > 0 {
            self.report.push(format!(
                "it holds {}: what must load in every session belongs in CLAUDE.md",
                plural(rules, "hard rule")
            ));
        }
        notes
    }

    fn move_parts(&mut self, parts: &[&Part], loaded: usize) -> Note {
        let file = self.index;
        let heading = |part: &&Part| Some(index::without_links(file.heading(part.heading?)?));
        let headings: Vec<_> = parts.iter().filter_map(heading).collect();
        let hook = hook(file, parts, &headings, loaded);

        let mut body = Vec::new();
        for part in parts {
            let is_blank = |line: &&usize| file.line(**line).trim().is_empty();
            let mut lines: Vec<_> = part.lines.iter().skip_while(is_blank).collect();
            lines.truncate(
                lines.iter().rposition(|line| !is_blank(line)).map_or(0, |last| last + 1),
            );
            body.push(String::new());
            body.extend(
                part.heading.iter().flat_map(|line| [file.line(*line).to_owned(), String::new()]),
            );
            body.extend(lines.into_iter().map(|line| file.line(*line).to_owned()));
        }
        let title = match (parts.len(), headings.first()) {
            (1, Some(heading)) => heading.as_str(),
            _ => "Notes from the index",
        };
        let name = self.free_name(&slug(title), false);
        self.write(&name, title, &hook, body)
    }

    /// Keeps the full wording of entries that were cut or replaced, and of telling headings.
    pub fn originals(&mut self, old: &Index, entries: Vec<String>) -> Option<Note> {
        let file = self.index;
        let is_bare = |part: &&Part| !part.lines.iter().any(|line| file.is_content(*line));
        let headings =
            old.parts.iter().filter(is_bare).filter_map(|part| file.heading(part.heading?));
        let telling = headings.filter(|heading| heading.split_whitespace().count() > LABEL_WORDS);
        let mut body: Vec<_> = telling.map(|heading| format!("- Heading: {heading}")).collect();
        body.extend(entries);
        if body.is_empty() {
            return None;
        }
        let name = self.free_name("index-details", true);
        self.report.push(format!(
            "{name} keeps the full wording of {} cut from the index",
            plural(body.len(), "line")
        ));
        let rules = body.iter().filter(|line| words::is_hard_rule(line)).count();
        if rules > 0 {
            self.report.push(format!(
                "they hold {}, which the index no longer gives in full",
                plural(rules, "hard rule")
            ));
        }
        let hook = with_warning(rules, "the full wording of entries that were shortened here");
        body.insert(0, String::new());
        Some(self.write(&name, "Index details", &hook, body))
    }

    /// Lists in a hub the entries for which the index has no room.
    pub fn overflow(&mut self, mut entries: Vec<String>) -> Note {
        let name = self.free_name("index-more", true);
        self.report.push(format!(
            "{name} lists {} for which the index has no room",
            plural(entries.len(), "note")
        ));
        entries.insert(0, String::new());
        self.write(
            &name,
            "More notes",
            "older entries of this index; look here for anything not listed above",
            entries,
        )
    }

    /// A name that nothing has; with `reuse`, or that an earlier rebuild gave a note.
    fn free_name(&self, stem: &str, reuse: bool) -> String {
        let (mut name, mut number) = (format!("{stem}.md"), 1);
        loop {
            let is_ours = self.memory.get(&name).is_none_or(|note| reuse && is_spilled(note));
            if is_ours && self.memory.refusal(&name).is_none() {
                return name;
            }
            number += 1;
            name = format!("{stem}-{number}.md");
        }
    }

    /// Adds lines to a note, which is made if need be. It is as old as the index that they left.
    fn write(&mut self, name: &str, title: &str, hook: &str, body: Vec<String>) -> Note {
        let line_end = self.index.line_end();
        let scalar = |text: &str| serde_json::Value::from(words::clip(text, 200)).to_string();
        let start = || {
            let fields =
                format!("name: {}\ndescription: {}\ntype: reference", scalar(title), scalar(hook));
            format!("---\n{fields}\n---\n{MARK} {ORIGIN} -->\n").replace('\n', line_end)
        };
        let mut text = self.memory.get(name).map_or_else(start, |note| note.text.clone());
        text.extend(body.iter().flat_map(|line| [line, line_end]));
        // Latin-1 stands for bytes that we could not decode, and must carry them unchanged.
        let encoding =
            if self.index.encoding == Encoding::Latin1 { Encoding::Latin1 } else { Encoding::Utf8 };
        let note = |text| Note::new(name, text, encoding, self.index.modified);
        self.memory.put(note(text.clone()));
        note(text)
    }
}

/// What the index goes on saying of prose that has left it.
fn hook(file: &Note, parts: &[&Part], headings: &[String], loaded: usize) -> String {
    let mut said: Vec<_> = parts.iter().flat_map(|part| statements(file, part)).collect();
    let rules = said.iter().filter(|(_, text)| words::is_hard_rule(text)).count();
    said.retain(|(_, text)| signal::is_timeless(text));
    // A line that corrects another, or that never loaded, must not sink further out of sight.
    let corrects = |(line, text): &&(usize, String)| {
        words::prose(text).starts_with(words::CORRECTIONS)
            || *line >= loaded && words::is_correction(text)
    };
    let urgent = said.iter().rfind(corrects).or(said.last().filter(|(line, _)| *line >= loaded));
    let urgent = urgent.map(|(_, text)| text.clone());
    let topics = (parts.len() > 1 && !headings.is_empty()).then(|| headings.join("; "));
    let texts = said.iter().map(|(_, text)| text.as_str());
    let quoted: Vec<_> = texts.filter(|text| words::is_hard_rule(text)).collect();
    let quoted = (!quoted.is_empty()).then(|| quoted.join(" "));
    let label = |(_, text): &(usize, String)| {
        Some(text.strip_prefix("**")?.split_once("**")?.0.trim_end_matches(':').to_owned())
    };
    let labels: Vec<_> = said.iter().filter_map(label).collect();
    let labels = (labels.len() > 2).then(|| labels.join(", "));
    let first = said.first().map(|(_, text)| text.clone()).or_else(|| {
        let line = parts[0].lines.iter().find(|line| file.is_content(**line))?;
        let cells = file.line(*line).trim_matches(['>', '|', ' ']).replace(" | ", ", ");
        Some(cells).filter(|text| !text.starts_with(['`', '~', '<']) && signal::is_timeless(text))
    });
    let lead = urgent.or(quoted).or(topics).or(labels).or(first);
    with_warning(rules, &index::without_links(lead.as_deref().unwrap_or("moved out of this index")))
}

/// Rules that no longer load at launch are obeyed only if the index sends Claude to them.
fn with_warning(rules: usize, hook: &str) -> String {
    match rules {
        0 => hook.to_owned(),
        _ => format!("Read first, {}: {hook}", plural(rules, "hard rule")),
    }
}

/// A part's statements, each on one line and with the line that it starts at.
fn statements(file: &Note, part: &Part) -> Vec<(usize, String)> {
    let starting =
        part.lines.iter().flat_map(|line| file.outline.statements_in(&(*line..line + 1)));
    starting
        .map(|statement| (statement.lines.start, file.say(statement).replace('\n', " ")))
        .collect()
}

fn slug(title: &str) -> String {
    const LONGEST: usize = 32;
    let mut slug = String::from("index");
    let lower = title.to_lowercase().replace(" from the index", "");
    for word in lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.chars().count() + word.chars().count() >= LONGEST {
            break;
        }
        slug += &format!("-{word}");
    }
    if slug == "index" { slug + "-notes" } else { slug }
}
