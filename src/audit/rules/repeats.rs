//! Lines that one file repeats from another, whatever their markup and case.

use std::collections::HashMap;
use std::ops::Range;

use super::{File, Finding, Severity, quote};
use crate::claims::Block;
use crate::ui::term::plural;

/// A shorter line is the same by chance.
const LEAST_WORDS: usize = 4;
/// One line alone is a repeat only if it has this many words.
const WORDS_ALONE: usize = 7;

pub struct Index<'a>(HashMap<String, Vec<(&'a File, usize)>>);

struct Line {
    span: Range<usize>,
    key: String,
    is_command: bool,
}

impl<'a> Index<'a> {
    pub fn of(files: impl Iterator<Item = &'a File>) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for file in files {
            for line in lines(file) {
                index.entry(line.key).or_default().push((file, line.span.start));
            }
        }
        Self(index)
    }

    /// One finding for the lines that `file` repeats from the source that it repeats most.
    pub fn finding(
        &self,
        file: &File,
        is_source: &dyn Fn(&File) -> bool,
        with_commands: bool,
    ) -> Option<Finding> {
        let own = lines(file);
        let mut by_source = HashMap::<&str, Vec<(&Line, &File, usize)>>::new();
        for line in own.iter().filter(|line| with_commands || !line.is_command) {
            let mut places = self.0.get(&line.key).into_iter().flatten();
            if let Some((source, at)) =
                places.find(|(other, _)| other.path != file.path && is_source(other))
            {
                by_source.entry(&source.path).or_default().push((line, source, *at));
            }
        }
        let number = |line: &Line| file.document.line_of(line.span.start);
        by_source.values_mut().for_each(|lines| lines.dedup_by_key(|(line, ..)| number(line)));
        let (_, repeated) =
            by_source.into_iter().max_by_key(|(path, lines)| (lines.len(), *path))?;
        let (first, source, at) = repeated[0];
        let is_much = repeated.len() * 4 >= own.len();
        if repeated.len() == 1 && first.key.split(' ').count() < WORDS_ALONE && !is_much {
            return None;
        }
        let message = format!(
            "{} repeated from {}:{}, starting with {}",
            plural(repeated.len(), "line"),
            source.path,
            source.document.line_of(at),
            quote(&file.text()[first.span.clone()]),
        );
        let numbers: Vec<_> =
            repeated.iter().take(12).map(|(line, ..)| number(line).to_string()).collect();
        let more = if repeated.len() > numbers.len() { ", …" } else { "" };
        let fix = format!(
            "Both files load together, so keep one copy (here: line {}{more}).",
            numbers.join(", ")
        );
        let severity = Severity::warning_if(repeated.len() >= 8 || repeated.len() >= 2 && is_much);
        Some(Finding::at(file, first.span.clone(), severity, message, fix))
    }
}

fn lines(file: &File) -> Vec<Line> {
    let document = &file.document;
    let commands = crate::claims::documented_commands(document).into_iter().map(|(span, _)| {
        let key = file.text()[span.clone()].split(" #").next().unwrap_or("").trim().to_owned();
        Line { span, key, is_command: true }
    });
    let is_text = |block: &Block| !matches!(block, Block::Heading | Block::Code(_));
    let passages = document.passages.iter().filter(|passage| is_text(&passage.block));
    let text = passages.flat_map(|passage| document.lines(passage)).filter_map(|(_, line)| {
        let words: Vec<_> =
            line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        // Scripts without spaces have few words and many bytes.
        let is_long = words.len() >= LEAST_WORDS || !line.is_ascii() && words.concat().len() >= 40;
        is_long.then(|| Line {
            span: document.span_of(line.trim()),
            key: words.join(" ").to_lowercase(),
            is_command: false,
        })
    });
    let mut lines: Vec<_> = text.chain(commands).collect();
    lines.sort_by_key(|line| (document.line_of(line.span.start), line.is_command));

    let mut seen = std::collections::HashSet::new();
    lines.retain(|line| {
        !line.key.starts_with("this file provides guidance") && seen.insert(line.key.clone())
    });
    lines
}
