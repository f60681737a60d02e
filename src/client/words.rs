//! Splits and quotes the command lines that the client hands to a shell.
//!
//! Shell lexers at hand report neither positions nor operators, and eat the backslashes of a
//! Windows path.

use std::iter::Peekable;
use std::ops::Range;
use std::str::CharIndices;

#[derive(Debug, PartialEq, Eq)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    pub span: Range<usize>,
    /// Such as `|`, `;` or `2>`.
    pub operator: bool,
}

pub fn split(line: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut chars = line.trim_end().char_indices().peekable();
    loop {
        while chars.next_if(|(_, c)| matches!(c, ' ' | '\t')).is_some() {}
        let Some(&(start, first)) = chars.peek() else { return words };
        let operator = is_operator(first) || line[start..].starts_with("2>");
        let text = if operator {
            chars.next();
            first.to_string()
        } else {
            read_word(&mut chars)
        };
        let end = chars.peek().map_or(line.trim_end().len(), |(at, _)| *at);
        words.push(Word { text, span: start..end, operator });
    }
}

fn is_operator(c: char) -> bool {
    matches!(c, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '`' | '\n')
}

fn read_word(chars: &mut Peekable<CharIndices>) -> String {
    let (mut text, mut quote) = (String::new(), None);
    let ends = |c: char| matches!(c, ' ' | '\t') || is_operator(c);
    while let Some((_, c)) = chars.next_if(|(_, c)| quote.is_some() || !ends(*c)) {
        let escapable = |next: char| match quote {
            None => !next.is_alphanumeric() && next != '.',
            Some('"') => matches!(next, '"' | '\\' | '$' | '`'),
            Some(_) => false,
        };
        match c {
            '\\' => text.push(chars.next_if(|(_, next)| escapable(*next)).map_or(c, |(_, c)| c)),
            '\'' | '"' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => text.push(c),
        }
    }
    text
}

/// One word for a POSIX shell, and where the text allows it for PowerShell too.
pub fn quote(text: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || matches!(c, '/' | '.' | '_' | '-' | ':' | '+');
    if !text.is_empty() && text.chars().all(plain) {
        text.to_owned()
    } else if text.contains('\'') && !text.contains(['"', '$', '`', '\\', '!']) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// A program's path as the first word of a command.
pub fn quote_program(path: &str) -> String {
    let on_windows = path.starts_with(r"\\") || path.get(1..2) == Some(":");
    if !on_windows {
        return quote(path);
    }
    // Git Bash eats bare backslashes, and PowerShell takes a leading quote for a string, so the
    // slashes go forward and only the folders that need it are quoted.
    let path = match path.strip_prefix(r"\\?\") {
        Some(rest) => rest.strip_prefix(r"UNC\").map_or(rest.into(), |unc| format!(r"\\{unc}")),
        None => path.to_owned(),
    };
    let part = |part: &str| if part.is_empty() { String::new() } else { quote(part) };
    path.split(['\\', '/']).map(part).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_has_no_backslash_and_no_leading_quote() {
        for (path, spelled) in [
            (r"C:\Users\A B\inctx.exe", "C:/Users/'A B'/inctx.exe"),
            (r"\\?\C:\Users\O'Neil\inctx.exe", "C:/Users/\"O'Neil\"/inctx.exe"),
            (r"\\?\UNC\host\a$b\inctx.exe", "//host/'a$b'/inctx.exe"),
        ] {
            assert_eq!(quote_program(path), spelled);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_shell_reads_a_quoted_word_as_we_do() {
        for text in ["", "a b", "it's", r#"'$x' "`y`" \n \"#, "~/*", "a\nb", "é#!"] {
            let line = format!("printf %s {}", quote(text));
            let shell = std::process::Command::new("sh").args(["-c", &line]).output().unwrap();
            assert_eq!(shell.stdout, text.as_bytes());
            assert_eq!(split(&line)[2].text, text);
        }
    }
}
