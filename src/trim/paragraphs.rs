//! Recognises a piece of text in whichever file it stands.

use xxhash_rust::xxh3::xxh3_64;

use super::project::last_part;
use crate::text::markdown::{Document, PassageKind};

/// A paragraph, a list item, a table row or a block of code. A heading is none.
pub struct Paragraph {
    /// Two paragraphs with the same words have the same key, however they are wrapped.
    pub key: u64,
    pub text: String,
}

/// The paragraphs of a text, in order.
pub fn of(text: &str) -> Vec<Paragraph> {
    let document = Document::parse(text);
    let mut paragraphs = Vec::new();
    for passage in document.passages.iter().filter(|passage| passage.kind != PassageKind::Heading) {
        let words: Vec<_> = document.slice(&passage.span).split_whitespace().collect();
        let portable: Vec<_> = words.iter().map(|word| without_folders(word)).collect();
        if !words.is_empty() {
            let key = xxh3_64(portable.join(" ").as_bytes());
            paragraphs.push(Paragraph { key, text: words.join(" ") });
        }
    }
    paragraphs
}

/// Whether a text says enough for a second copy of it to be no accident.
pub fn is_distinctive(text: &str) -> bool {
    let has_no_spaces_between_words = text.len() >= 2 * text.chars().count();
    text.len() >= 25 && (text.split_whitespace().count() >= 4 || has_no_spaces_between_words)
}

/// The path of a link or an import changes when its text moves, so only its last part counts.
fn without_folders(word: &str) -> String {
    match word.split_once("](").or_else(|| word.split_once('@')) {
        Some((before, path)) => format!("{before}@{}", last_part(&path.replace("/)", ")"))),
        None => word.to_owned(),
    }
}
