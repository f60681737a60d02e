//! Follows quotation marks through a paragraph, since a quoted "tomorrow" must stay as it was said.

use std::ops::Range;

use crate::dream::memory::Note;

/// Whether the text that has been read so far ends inside a quotation.
#[derive(Default)]
pub struct QuoteTracker {
    /// The mark that would close the open quotation.
    closer: Option<char>,
}

impl QuoteTracker {
    /// Whether a quotation has begun and not ended.
    pub fn is_open(&self) -> bool {
        self.closer.is_some()
    }

    /// Reads the next bytes of the paragraph.
    pub fn read(&mut self, note: &Note, bytes: Range<usize>) {
        for (offset, c) in note.text[bytes.clone()].char_indices() {
            let at = bytes.start + offset;
            if self.closer != Some(c) && closer_of(c).is_none() {
                continue;
            }
            let follows_word =
                note.text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '`');
            let precedes_word = note.text[at + c.len_utf8()..].starts_with(char::is_alphanumeric);
            let is_apostrophe = matches!(c, '\'' | '’') && follows_word && precedes_word;
            if is_apostrophe || note.outline.is_code(at) {
                continue;
            }
            // A straight mark right after a word, as in `5"` or `users'`, opens nothing.
            let can_open = !follows_word || !c.is_ascii();
            if self.closer == Some(c) {
                self.closer = None;
            } else if self.closer.is_none() && can_open {
                self.closer = closer_of(c);
            }
        }
    }
}

fn closer_of(opener: char) -> Option<char> {
    match opener {
        '"' | '\'' => Some(opener),
        '“' => Some('”'),
        '„' => Some('“'),
        '‘' => Some('’'),
        '«' => Some('»'),
        '「' => Some('」'),
        _ => None,
    }
}
