//! Finds words from a rule as a person would remember them: whatever the case, the line breaks and
//! the Markdown marks.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::instructions::{frontmatter, sent};

/// Emphasis and code marks, and quotes, which people leave out or type in another form.
const IGNORED: [char; 10] = ['*', '_', '`', '"', '\'', '‘', '’', '“', '”', '\u{feff}'];

/// Some words to look for.
pub struct Phrase {
    pub as_typed: String,
    plain: String,
}

/// The part of a file in which a phrase stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilePart {
    /// The text that the client sends, unless it cuts the file.
    Body,
    Frontmatter,
    Comment,
}

impl Phrase {
    /// There is no phrase if the text has nothing but spaces and marks.
    pub fn new(text: &str) -> Option<Self> {
        let plain = plain(text);
        if plain.is_empty() {
            return None;
        }
        Some(Self { as_typed: text.to_owned(), plain })
    }

    /// Whether the phrase stands anywhere in a text.
    pub fn is_in(&self, text: &str) -> bool {
        self.find(&plain(text)).is_some()
    }

    /// Where a file has the phrase. The body counts first, since only it is sent.
    pub fn part_of(&self, file: &str) -> Option<FilePart> {
        if self.is_in(&sent::body(file)) {
            Some(FilePart::Body)
        } else if self.is_in(&file[..frontmatter::body_start(file)]) {
            Some(FilePart::Frontmatter)
        } else if self.is_in(file) {
            Some(FilePart::Comment)
        } else {
            None
        }
    }

    /// The number of the line on which the phrase first begins, counted from 1.
    pub fn line_in(&self, file: &str) -> Option<usize> {
        let start = self.find(&plain(file))?.start;
        let file = file.replace("\r\n", "\n").replace('\r', "\n");
        let mut next_start = 0;
        for (index, line) in file.lines().enumerate() {
            let line = plain(line);
            if !line.is_empty() {
                next_start += line.len() + " ".len();
            }
            if start < next_start {
                return Some(index + 1);
            }
        }
        None
    }

    /// Only whole words match, so that "use npm" is not found in "use npmrc".
    fn find(&self, plain_text: &str) -> Option<Range<usize>> {
        // Other scripts, such as Chinese, put no spaces between words.
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let mut places =
            plain_text.match_indices(&self.plain).map(|(at, _)| at..at + self.plain.len());
        places.find(|place| {
            let joins_before =
                self.plain.starts_with(is_word) && plain_text[..place.start].ends_with(is_word);
            let joins_after =
                self.plain.ends_with(is_word) && plain_text[place.end..].starts_with(is_word);
            !joins_before && !joins_after
        })
    }
}

/// The text in lower case, with composed accents, with one space between words and without marks.
fn plain(text: &str) -> String {
    let text: String = text.replace(IGNORED, "").to_lowercase().nfc().collect();
    // A lone `>` continues a quotation on the next line.
    let words: Vec<_> = text.split_whitespace().filter(|word| *word != ">").collect();
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "---\r\nowner: billing team\r\n---\r\n\r\n> Use **pnpm**,\r\n> and don’t log \
                        `tokens`.\r\n\r\n<!-- ask first -->\r\n禁止提交密钥\r\n";

    #[test]
    fn a_phrase_is_found_across_lines_and_marks_but_only_as_whole_words() {
        let found = |text| {
            let phrase = Phrase::new(text).unwrap();
            phrase.part_of(FILE).zip(phrase.line_in(FILE))
        };
        assert_eq!(found("PNPM, and don't log tokens"), Some((FilePart::Body, 5)));
        assert_eq!(found("提交"), Some((FilePart::Body, 9)));
        assert_eq!(found("billing team"), Some((FilePart::Frontmatter, 2)));
        assert_eq!(found("ask first"), Some((FilePart::Comment, 8)));
        assert_eq!(found("npm"), None);
        assert_eq!(Phrase::new("café").unwrap().line_in("a\rcafe\u{301}"), Some(2));
        assert!(Phrase::new(" ** ").is_none());
    }
}
