//! Quotes words for the command lines that the client hands to a shell.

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
            assert_eq!(crate::text::shell::tokens(&line)[2].text, text);
        }
    }
}
