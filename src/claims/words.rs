//! Prose as lower-case words, for matching phrases without a regular expression.
//!
//! A list of words or phrases is one string, `"a|b c"`: an array of strings would cost a
//! relocation for each entry, at every start of the binary.

/// Stands for code or a path among the words.
pub const CODE: &str = "_";

/// The byte that hides code from [`Words`].
pub(super) const HIDDEN: u8 = 1;

/// Whether `word` is an entry of `list`.
pub fn listed(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let Some(first) = word.first() else { return false };
    memchr::memchr_iter(*first, list).any(|at| {
        (at == 0 || list[at - 1] == b'|')
            && list.get(at + word.len()).is_none_or(|next| *next == b'|')
            && list[at..].starts_with(word)
            && !word.contains(&b'|')
    })
}

/// Words with one space before and after each. `(` and `→` count as words.
#[derive(Clone, Debug)]
pub struct Words(String);

impl Words {
    pub fn new(text: &str) -> Self {
        let mut words = Self(String::from(" "));
        for token in text.split_whitespace() {
            if token.contains('/') && token.is_ascii() {
                words.push(CODE);
            } else if matches!(token, "->" | "=>") {
                words.push("→");
            } else {
                token.chars().for_each(|c| words.push_char(c));
                words.end_word();
            }
        }
        words
    }

    fn push_char(&mut self, c: char) {
        match c {
            '\'' | '’' => {}
            '(' | '（' => self.push("("),
            '→' => self.push("→"),
            '❌' | '✗' | '🚫' => self.push("bad"),
            _ if c == char::from(HIDDEN) && self.0.ends_with(" _ ") => {}
            _ if c == char::from(HIDDEN) => self.push(CODE),
            _ if c.is_alphanumeric() => self.0.extend(c.to_lowercase()),
            _ => self.end_word(),
        }
    }

    fn push(&mut self, word: &str) {
        self.end_word();
        self.0.push_str(word);
        self.0.push(' ');
    }

    fn end_word(&mut self) {
        if !self.0.ends_with(' ') {
            self.0.push(' ');
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    pub fn as_str(&self) -> &str {
        self.0.trim()
    }

    /// The first phrase of `list` that occurs. Scripts without spaces match inside a word.
    pub fn find<'a>(&self, list: &'a str) -> Option<&'a str> {
        let text = self.0.as_bytes();
        list.split('|').find(|phrase| {
            let unspaced = phrase.starts_with(|c| c >= '\u{2e80}');
            let whole = |at: usize| text[at - 1] == b' ' && text[at + phrase.len()] == b' ';
            self.0.contains(phrase)
                && (unspaced || self.0.match_indices(phrase).any(|(at, _)| whole(at)))
        })
    }

    pub fn has(&self, list: &str) -> bool {
        self.find(list).is_some()
    }

    pub fn starts_with(&self, list: &str) -> bool {
        let rest = |phrase| self.0[1..].strip_prefix(phrase);
        list.split('|').any(|phrase| rest(phrase).is_some_and(|rest| rest.starts_with(' ')))
    }

    pub fn ends_with(&self, list: &str) -> bool {
        let rest = |phrase| self.0.trim_end().strip_suffix(phrase);
        list.split('|').any(|phrase| rest(phrase).is_some_and(|rest| rest.ends_with(' ')))
    }

    /// The words that are not in `list`.
    pub fn without(&self, list: &str) -> Self {
        Self::from_words(self.iter().filter(|word| !listed(list, word)))
    }

    pub fn first(&self, count: usize) -> Self {
        Self::from_words(self.iter().take(count))
    }

    pub fn last(&self, count: usize) -> Self {
        Self::from_words(self.iter().skip(self.iter().count().saturating_sub(count)))
    }

    fn from_words<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut joined = Self(String::from(" "));
        words.for_each(|word| joined.push(word));
        joined
    }
}

/// The candidate most like `word`, if one is close enough to be a slip or a new name.
pub fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |other: &str| similar::TextDiff::from_chars(word, other).ratio();
    let scored = candidates.map(|candidate| (likeness(candidate), candidate));
    let close = scored.filter(|(likeness, _)| *likeness >= 0.75);
    close.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1))).map(|(_, candidate)| candidate)
}
