//! The shell commands of a text, as words. Nothing here runs one.

use std::ops::Range;

use super::markdown::{Block, Document, Form};
use super::words::listed;

const SHELLS: &str =
    "bash|sh|shell|zsh|fish|console|terminal|shell-session|powershell|pwsh|ps1|cmd";
const WRAPPERS: &str = "$|%|sudo|time|env|exec|nohup|nice|then|do|corepack";

/// One simple command. Its words are slices of the text.
pub struct Command<'a> {
    pub passage: usize,
    /// The line or the inline code that holds it.
    pub line: Range<usize>,
    /// From the program on, without quotes.
    pub words: Vec<&'a str>,
}

/// Whether a block of this language may hold commands. An unnamed one may hold anything.
pub fn may_be_shell(language: &str) -> bool {
    language.is_empty() || listed("text|txt|plaintext|plain", language) || is_shell(language)
}

pub fn is_shell(language: &str) -> bool {
    listed(SHELLS, language)
}

pub fn commands<'a>(document: &Document<'a>) -> Vec<Command<'a>> {
    let mut commands = Vec::new();
    for (at, passage) in document.passages.iter().enumerate() {
        let mut add = |text: &'a str| {
            let line = document.span_of(text);
            let simple = split(text).into_iter();
            commands.extend(simple.map(|words| Command { passage: at, line: line.clone(), words }));
        };
        match &passage.block {
            Block::Code(language) if may_be_shell(language) => {
                let mut heredoc_end = None;
                for (_, line) in document.lines(passage) {
                    match heredoc_end {
                        Some(end) if line.trim() == end => heredoc_end = None,
                        Some(_) => {}
                        None => {
                            heredoc_end = heredoc(line);
                            add(line.trim());
                        }
                    }
                }
            }
            Block::Code(_) => {}
            _ => {
                let code = passage.pieces.iter().filter(|(form, _)| *form == Form::Code);
                let texts = code.map(|(_, span)| &document.text[span.clone()]);
                texts.filter(|text| text.contains(char::is_whitespace)).for_each(&mut add);
                let prose = passage.pieces.iter().filter(|(form, _)| *form == Form::Text);
                prose
                    .flat_map(|(_, span)| scripts_in_prose(&document.text[span.clone()]))
                    .for_each(add);
            }
        }
    }
    commands
}

/// `npm run x` is a command even without backticks.
fn scripts_in_prose(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(" run ").filter_map(|(at, run)| {
        let program = text[..at].rsplit([' ', '(', '\n']).next()?;
        let script = text[at + run.len()..].split(char::is_whitespace).next()?;
        let end = at + run.len() + script.trim_end_matches(['.', ',', ':', ';', ')']).len();
        listed("npm|pnpm|yarn|bun", program).then(|| &text[at - program.len()..end])
    })
}

fn heredoc(line: &str) -> Option<&str> {
    let word = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"']);
    word.split(|c: char| !c.is_ascii_alphabetic()).next().filter(|word| !word.is_empty())
}

/// The simple commands of a line, up to its comment.
fn split(line: &str) -> Vec<Vec<&str>> {
    let mut commands = vec![Vec::new()];
    let mut rest = line.trim_start_matches('(');
    while !rest.is_empty() && !rest.starts_with('#') {
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
        let (word, after) = match quote.and_then(|quote| rest[1..].split_once(quote)) {
            Some(quoted) => quoted,
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        let current = commands.last_mut().expect("there is always one");
        let is_separator = listed("&&|;|&", word) || word == "|" || word == "||";
        let is_preamble = current.is_empty() && (listed(WRAPPERS, word) || word.contains('='));
        if !is_separator && !is_preamble {
            let word = word.trim_end_matches(';');
            current.push(if word.contains('(') { word } else { word.trim_end_matches(')') });
        }
        if is_separator || word.ends_with(';') {
            commands.push(Vec::new());
        }
        // A wide gap starts a description: "make test     Runs the tests".
        rest = if after.starts_with("  ") && !is_separator { "" } else { after.trim_start() };
    }
    commands.retain(|words| !words.is_empty());
    commands
}
