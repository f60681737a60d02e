//! How each operating system spells a path, and which names it takes for the same.
//!
//! Everything here is a function of the platform and of text, so that any machine tests all three.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// An operating system, as far as its paths differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    /// The platform that this program was built for. Other kinds of Unix count as Linux.
    pub const THIS: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// The one spelling of a path in all our output. On Windows it has `/`, a capital drive letter
    /// and no `\\?\`.
    pub fn spell(self, path: &str) -> Cow<'_, str> {
        if self != Self::Windows {
            return path.into();
        }
        let mut spelled = self.without_verbatim_prefix(path).replace('\\', "/");
        if starts_with_drive(&spelled) {
            spelled[..1].make_ascii_uppercase();
        }
        spelled.into()
    }

    /// Windows puts `\\?\` before a path that it has resolved, and the client's paths never have it.
    /// It stays before a volume that has no other name.
    pub fn without_verbatim_prefix(self, path: &str) -> Cow<'_, str> {
        if self != Self::Windows {
            return path.into();
        }
        if let Some(share) = path.strip_prefix(r"\\?\UNC\") {
            return format!(r"\\{share}").into();
        }
        match path.strip_prefix(r"\\?\") {
            Some(rest) if starts_with_drive(rest) => rest.into(),
            _ => path.into(),
        }
    }

    /// A path as a shell command has it. Git Bash, the client's shell on Windows, has `/c` for `C:`.
    pub fn without_shell_drive(self, path: &str) -> Cow<'_, str> {
        match path.as_bytes() {
            [b'/', drive] | [b'/', drive, b'/', ..]
                if self == Self::Windows && drive.is_ascii_alphabetic() =>
            {
                let rest = path.get(3..).unwrap_or_default();
                format!("{}:/{rest}", char::from(drive.to_ascii_uppercase())).into()
            }
            _ => path.into(),
        }
    }

    /// A project's folder as the client has it when it derives a name from it. On macOS an accent
    /// can be stored apart from its letter, and the client joins them (NFC).
    pub fn as_the_client_names(self, folder: &str) -> Cow<'_, str> {
        match self {
            Self::MacOs => folder.nfc().collect::<String>().into(),
            Self::Linux | Self::Windows => self.without_verbatim_prefix(folder),
        }
    }

    /// Whether a file can have several names with no link between them. A name must then be resolved
    /// before it is compared byte by byte.
    pub fn has_many_spellings(self) -> bool {
        self != Self::Linux
    }

    /// Whether two names or paths lead to one file by their spelling alone, on the kind of volume
    /// that the platform formats by default.
    pub fn same_name(self, one: &str, other: &str) -> bool {
        match self {
            Self::Linux => one == other,
            Self::MacOs | Self::Windows if is_plain(one) && is_plain(other) => {
                one.eq_ignore_ascii_case(other)
            }
            Self::MacOs => one.to_lowercase().nfc().eq(other.to_lowercase().nfc()),
            Self::Windows => self.spell(one).to_lowercase() == self.spell(other).to_lowercase(),
        }
    }

    /// The same JSON, with each string that is an absolute path in the form of [`Self::spell`].
    pub fn spell_in_json(self, json: &str) -> Cow<'_, str> {
        if self != Self::Windows {
            return json.into();
        }
        let mut spelled = String::with_capacity(json.len());
        let mut rest = json;
        while let Some(start) = rest.find('"') {
            let mut strings =
                serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
            let Some(Ok(text)) = strings.next() else { break };
            let end = start + strings.byte_offset();
            if is_absolute_on_windows(&text) {
                spelled += &rest[..start];
                spelled += &serde_json::Value::from(self.spell(&text)).to_string();
            } else {
                spelled += &rest[..end];
            }
            rest = &rest[end..];
        }
        (spelled + rest).into()
    }
}

/// Whether a name can be compared byte by byte, which a walk over many files needs for its speed.
fn is_plain(name: &str) -> bool {
    name.is_ascii() && !name.contains('\\')
}

fn starts_with_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic())
}

/// A text with a character that no name on Windows can have is prose, however it starts.
fn is_absolute_on_windows(text: &str) -> bool {
    let text = Platform::Windows.without_verbatim_prefix(text);
    let rest = if starts_with_drive(&text) { Some(&text[2..]) } else { text.strip_prefix('\\') };
    rest.is_some_and(|rest| {
        rest.starts_with(['\\', '/']) && !rest.contains(['\n', '"', '*', ':', '<', '>', '?', '|'])
    })
}

#[cfg(test)]
mod tests {
    use super::Platform::{Linux, MacOs, Windows};

    #[test]
    fn windows_has_one_spelling_and_unix_keeps_its_backslashes() {
        for path in [r"C:\a\b", r"c:\a/b", r"\\?\c:\a\b", "C:/a/b"] {
            assert_eq!(Windows.spell(path), "C:/a/b");
            assert_eq!((&*Linux.spell(path), &*MacOs.spell(path)), (path, path));
        }
        assert_eq!(Windows.spell(r"\\?\UNC\host\share\a"), "//host/share/a");
        assert_eq!(Windows.spell(r"é\a"), "é/a");
        assert_eq!(Windows.without_verbatim_prefix(r"\\?\Volume{1}\a"), r"\\?\Volume{1}\a");
    }

    #[test]
    fn git_bash_names_a_drive_as_a_folder() {
        assert_eq!(Windows.without_shell_drive("/c/Users/é"), "C:/Users/é");
        assert_eq!(Windows.without_shell_drive("/d"), "D:/");
        assert_eq!(Windows.without_shell_drive("/cd/a"), "/cd/a");
        assert_eq!(Linux.without_shell_drive("/c/a"), "/c/a");
    }

    #[test]
    fn case_counts_only_on_linux_and_the_form_of_an_accent_not_on_macos() {
        let same = |one, other| [Linux, MacOs, Windows].map(|on| on.same_name(one, other));
        assert_eq!(same("CLAUDE.md", "CLAUDE.md"), [true; 3]);
        assert_eq!(same("CLAUDE.md", "claude.md"), [false, true, true]);
        assert_eq!(same("É", "é"), [false, true, true]);
        assert_eq!(same("é", "e\u{301}"), [false, true, false]);
        assert_eq!(same(r"\\?\C:\Shop", "c:/shop"), [false, false, true]);
        assert_eq!(same("e", "é"), [false; 3]);
    }

    #[test]
    fn only_paths_are_respelled_in_json() {
        let json =
            r#"{"a": ["c:\\x y\\z", 1], "b\"": "\\\\host\\s", "c": "C:\\a\n\\d", "d": "a\\b"}"#;
        let spelled =
            r#"{"a": ["C:/x y/z", 1], "b\"": "//host/s", "c": "C:\\a\n\\d", "d": "a\\b"}"#;
        assert_eq!(Windows.spell_in_json(json), spelled);
        assert_eq!(Linux.spell_in_json(json), json);
    }
}
