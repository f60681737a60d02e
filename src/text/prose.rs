//! Prose as lower-case words, for matching phrases without a regular expression.

/// The word that stands for a piece of code or a path.
pub const CODE: &str = "_";

/// The byte with which a caller overwrites code, so that [`Words`] reads it as [`CODE`].
pub(super) const HIDDEN: u8 = 1;

/// The words of a text, in lower case and without punctuation or apostrophes.
///
/// `(` and `→` count as words, code and paths become `_`, and a cross mark becomes `bad`. A phrase
/// to match is written in the same way: "don't use `x`" is `"dont use _"`.
#[derive(Clone, Debug)]
pub struct Words {
    /// The words, with one space before and after each.
    spaced: String,
}

impl Words {
    /// Splits a text into its words.
    pub fn new(text: &str) -> Self {
        let mut words = Self::from_words([]);
        for token in text.split_whitespace() {
            if token.contains('/') && token.is_ascii() {
                words.push(CODE);
            } else if matches!(token, "->" | "=>") {
                words.push("→");
            } else {
                for c in token.chars() {
                    words.push_char(c);
                }
                words.end_word();
            }
        }
        words
    }

    fn from_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut joined = Self { spaced: String::from(" ") };
        for word in words {
            joined.push(word);
        }
        joined
    }

    fn push_char(&mut self, c: char) {
        match c {
            '\'' | '’' => {}
            '(' | '（' => self.push("("),
            '→' => self.push("→"),
            '❌' | '✗' | '🚫' => self.push("bad"),
            _ if c == char::from(HIDDEN) => {
                if !self.spaced.ends_with(" _ ") {
                    self.push(CODE);
                }
            }
            _ if c.is_alphanumeric() => self.spaced.extend(c.to_lowercase()),
            _ => self.end_word(),
        }
    }

    fn push(&mut self, word: &str) {
        self.end_word();
        self.spaced.push_str(word);
        self.spaced.push(' ');
    }

    fn end_word(&mut self) {
        if !self.spaced.ends_with(' ') {
            self.spaced.push(' ');
        }
    }

    /// The words in their order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.spaced.split_ascii_whitespace()
    }

    /// The number of words.
    pub fn count(&self) -> usize {
        self.iter().count()
    }

    /// The words with one space between them.
    pub fn as_str(&self) -> &str {
        self.spaced.trim()
    }

    /// The first of `phrases` that occurs as whole words. A phrase in a script that is written
    /// without spaces also matches inside a word.
    pub fn find<'a>(&self, phrases: &[&'a str]) -> Option<&'a str> {
        phrases.iter().copied().find(|phrase| self.has_phrase(phrase))
    }

    fn has_phrase(&self, phrase: &str) -> bool {
        // This quick search rules out nearly every phrase.
        if !self.spaced.contains(phrase) {
            return false;
        }
        is_unspaced_script(phrase)
            || self.spaced.match_indices(phrase).any(|(at, _)| {
                self.spaced[..at].ends_with(' ')
                    && self.spaced[at + phrase.len()..].starts_with(' ')
            })
    }

    /// Whether any of `phrases` occurs, as [`Self::find`] looks for it.
    pub fn has(&self, phrases: &[&str]) -> bool {
        self.find(phrases).is_some()
    }

    /// Whether the first words are one of `phrases`.
    pub fn starts_with(&self, phrases: &[&str]) -> bool {
        let mut rests = phrases.iter().filter_map(|phrase| self.spaced[1..].strip_prefix(phrase));
        rests.any(|rest| rest.starts_with(' '))
    }

    /// Whether the last words are one of `phrases`.
    pub fn ends_with(&self, phrases: &[&str]) -> bool {
        let words = self.spaced.trim_end();
        phrases
            .iter()
            .filter_map(|phrase| words.strip_suffix(phrase))
            .any(|rest| rest.ends_with(' '))
    }

    /// The words that are not among `unwanted`.
    pub fn without(&self, unwanted: &[&str]) -> Self {
        Self::from_words(self.iter().filter(|word| !unwanted.contains(word)))
    }

    /// The first `count` words.
    pub fn first(&self, count: usize) -> Self {
        Self::from_words(self.iter().take(count))
    }

    /// The last `count` words.
    pub fn last(&self, count: usize) -> Self {
        Self::from_words(self.iter().skip(self.count().saturating_sub(count)))
    }
}

/// Whether a phrase is Chinese, Japanese or Korean, whose blocks of Unicode start here.
fn is_unspaced_script(phrase: &str) -> bool {
    phrase.starts_with(|c| c >= '\u{2e80}')
}

/// The offsets just past each mark that ends a sentence.
pub fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    const ABBREVIATIONS: [&str; 11] =
        ["e.g", "E.g", "i.e", "eg", "vs", "cf", "z.B", " ex", "(ex", "etc", ".."];
    text.match_indices(['.', '!', '?', '。']).filter_map(move |(at, mark)| {
        let end = at + mark.len();
        let is_before_space = text[end..].trim_start_matches('*').starts_with(char::is_whitespace);
        let is_abbreviation = ABBREVIATIONS.iter().any(|word| text[..at].ends_with(word));
        if mark == "。" || (is_before_space && !is_abbreviation) { Some(end) } else { None }
    })
}
