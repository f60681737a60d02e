//! The one shell lexer. It knows quotes, operators, comments and here-documents, and expands nothing.
//!
//! The published lexers report neither positions nor operators, and they eat the backslashes of a
//! Windows path.

use std::ops::Range;

/// A word or an operator of a command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// A word without its quotes and escapes, or an operator as it is written.
    pub text: String,
    /// The bytes of the command line that it came from.
    pub span: Range<usize>,
}

/// What a token means to the shell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// What ends a simple command: `;`, `&&`, `|`, a line end, a bracket or a backtick.
    Separator,
    /// A redirection that writes to the next word: `>`, `2>>`, `&>`.
    Output,
    /// A redirection that reads the next word: `<`, `<<<`.
    Input,
    /// A redirection that names no file: `2>&1`.
    Descriptor,
    /// `<<` with its delimiter, which is the token's text. The document's lines give no tokens.
    HereDocument,
}

/// The longer of two operators that start alike comes first.
const OPERATORS: [(&str, TokenKind); 19] = [
    ("<<<", TokenKind::Input),
    ("<<-", TokenKind::HereDocument),
    ("<<", TokenKind::HereDocument),
    ("<", TokenKind::Input),
    ("&>>", TokenKind::Output),
    ("&>", TokenKind::Output),
    (">>", TokenKind::Output),
    (">|", TokenKind::Output),
    (">&", TokenKind::Output),
    (">", TokenKind::Output),
    ("&&", TokenKind::Separator),
    ("||", TokenKind::Separator),
    ("&", TokenKind::Separator),
    ("|", TokenKind::Separator),
    (";", TokenKind::Separator),
    ("(", TokenKind::Separator),
    (")", TokenKind::Separator),
    ("`", TokenKind::Separator),
    ("\n", TokenKind::Separator),
];

impl Token {
    /// Whether the token is a separator or a redirection, and no word.
    pub fn is_operator(&self) -> bool {
        self.kind != TokenKind::Word
    }
}

/// The tokens of a command line or a script. A quote that is never closed runs to the end.
pub fn tokens(script: &str) -> Vec<Token> {
    let mut lexer = Lexer { script, at: 0, delimiters: Vec::new() };
    std::iter::from_fn(|| lexer.next_token()).collect()
}

struct Lexer<'a> {
    script: &'a str,
    at: usize,
    /// The delimiters of the here-documents that start after this line.
    delimiters: Vec<String>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.script[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn next_token(&mut self) -> Option<Token> {
        self.skip_blanks();
        if self.peek()? == '#' {
            self.at += self.rest().find('\n')?;
        }
        let start = self.at;
        let (kind, text) = match self.read_operator() {
            None => (TokenKind::Word, self.read_word()),
            Some(TokenKind::HereDocument) => (TokenKind::HereDocument, self.read_delimiter()),
            Some(kind) => (kind, self.script[start..self.at].to_owned()),
        };
        let span = start..self.at;
        if kind == TokenKind::Separator && text == "\n" {
            self.skip_here_documents();
        }
        Some(Token { kind, text, span })
    }

    /// Skips white space within a line, and line ends that a backslash takes back.
    fn skip_blanks(&mut self) {
        const BLANKS: [&str; 5] = [" ", "\t", "\r", "\\\n", "\\\r\n"];
        while let Some(blank) = BLANKS.iter().find(|blank| self.rest().starts_with(**blank)) {
            self.at += blank.len();
        }
    }

    fn read_operator(&mut self) -> Option<TokenKind> {
        if self.peek().is_some_and(|c| c.is_ascii_alphabetic() || c == '-') {
            return None;
        }
        // A digit directly before a redirection is the descriptor that it redirects.
        let has_descriptor = matches!(self.rest().as_bytes(), [b'0'..=b'9', b'<' | b'>', ..]);
        let rest = &self.rest()[usize::from(has_descriptor)..];
        let (operator, kind) = OPERATORS.iter().find(|(operator, _)| rest.starts_with(operator))?;
        self.at += usize::from(has_descriptor) + operator.len();
        if *operator == ">&" && self.peek().is_some_and(|c| c.is_ascii_digit() || c == '-') {
            self.at += 1;
            return Some(TokenKind::Descriptor);
        }
        Some(*kind)
    }

    fn read_word(&mut self) -> String {
        // Most words are plain to their end, and are copied in one piece.
        let plain = self.rest().bytes().take_while(|byte| is_plain(*byte)).count();
        let mut text = self.rest()[..plain].to_owned();
        self.at += plain;
        let mut quote = None;
        while let Some(c) = self.peek() {
            if quote.is_none() && ends_word(c) {
                break;
            }
            self.at += c.len_utf8();
            match c {
                '\\' => match self.peek() {
                    Some(next) if is_escapable(next, quote) => {
                        self.at += next.len_utf8();
                        if next != '\n' {
                            text.push(next);
                        }
                    }
                    _ => text.push(c),
                },
                '\'' | '"' if quote.is_none() => quote = Some(c),
                _ if quote == Some(c) => quote = None,
                '$' if quote == Some('"') && self.rest().starts_with("(cat <<") => {
                    text.push(c);
                    text.push_str(self.read_quoted_here_document());
                }
                _ => text.push(c),
            }
        }
        text
    }

    /// Reads the document of `"$(cat <<'EOF' …)"`, in which a quote does not end the outer string.
    /// Claude passes its commit messages in this way.
    fn read_quoted_here_document(&mut self) -> &'a str {
        let start = self.at;
        let first_line = self.rest().split_inclusive('\n').next().unwrap_or("");
        let opened = first_line["(cat <<".len()..].trim_start_matches(['-', ' ', '\\', '\'', '"']);
        let delimiter = opened.split(|c: char| !c.is_alphanumeric() && c != '_').next();
        self.at += first_line.len();
        self.skip_past_line(delimiter.unwrap_or(""));
        &self.script[start..self.at]
    }

    fn read_delimiter(&mut self) -> String {
        self.skip_blanks();
        let delimiter = self.read_word().trim_start_matches('\\').to_owned();
        // A number is more likely the operand of a shift, as in `$((1 << 4))`.
        if !delimiter.is_empty() && !delimiter.starts_with(|c: char| c.is_ascii_digit()) {
            self.delimiters.push(delimiter.clone());
        }
        delimiter
    }

    fn skip_here_documents(&mut self) {
        for delimiter in std::mem::take(&mut self.delimiters) {
            self.skip_past_line(&delimiter);
        }
    }

    /// Moves past the next line that holds only `delimiter`, or else to the end.
    fn skip_past_line(&mut self, delimiter: &str) {
        for line in self.rest().split_inclusive('\n') {
            self.at += line.len();
            if line.trim() == delimiter {
                break;
            }
        }
    }
}

/// Whether a byte stands for itself, whatever comes before and after it.
fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'/')
}

fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n' | '|' | '&' | ';' | '<' | '>' | '(' | ')' | '`')
}

/// Whether a backslash before `next` is an escape. Before a name it is part of a Windows path.
fn is_escapable(next: char, quote: Option<char>) -> bool {
    match quote {
        None => !next.is_alphanumeric() && next != '.',
        Some('"') => matches!(next, '"' | '\\' | '$' | '`' | '\n'),
        Some(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(script: &str) -> Vec<String> {
        tokens(script).into_iter().map(|token| token.text).collect()
    }

    #[test]
    fn operators_need_no_spaces_and_quotes_hide_them() {
        assert_eq!(texts("a&&b 'c;d'>>e\\ f 2>&1"), ["a", "&&", "b", "c;d", ">>", "e f", "2>&1"]);
        assert_eq!(texts("C:\\bin\\a.exe \\\n  b#c"), ["C:\\bin\\a.exe", "b#c"]);
    }

    #[test]
    fn an_apostrophe_in_a_comment_opens_no_quote() {
        assert_eq!(texts("a # it's\nb # isn't"), ["a", "\n", "b"]);
    }

    #[test]
    fn the_lines_of_a_here_document_are_no_commands() {
        let script = "a <<-'ONE' <<TWO\nit's\n\tONE\nrm b\nTWO\nc";
        assert_eq!(texts(script), ["a", "ONE", "TWO", "\n", "c"]);
        let commit = "git commit -m \"$(cat <<'EOF'\nA 5\" disk\nEOF\n)\" && c";
        assert_eq!(texts(commit)[4..], ["&&", "c"]);
    }
}
