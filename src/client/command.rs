//! Our own commands as they stand in the client's settings, however they are spelled.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::sys::dirs;
use crate::text::shell::{self, Token};

/// The name of our binary.
pub const PROGRAM: &str = "inctx";

/// The client puts the folder where it was started in its place, with or without a shell.
const PROJECT_PLACEHOLDER: &str = "${CLAUDE_PROJECT_DIR}/";

/// Starts a shell command that does nothing, and succeeds, for somebody who does not have inctx.
const IF_INSTALLED: &str = "command -v inctx >/dev/null || exit 0; ";

/// The shell command that runs the `inctx` on the PATH with these arguments, if there is one.
pub fn if_installed(args: &[&str]) -> String {
    format!("{IF_INSTALLED}exec {PROGRAM} {}", args.join(" "))
}

/// A command line that runs our hook or statusline and nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OurCommand {
    /// The program without its quotes. `~` and variables are not expanded.
    pub program: String,
    /// The program as a shell gets it, and where in the line; `None` if no shell reads it.
    pub spelled: Option<(String, Range<usize>)>,
    /// The arguments, without their quotes.
    pub args: Vec<String>,
    /// It does nothing where the program is missing; see [`if_installed`].
    pub is_optional: bool,
}

/// Whether a shell command is our hook or statusline.
pub fn is_ours(command: &str) -> bool {
    OurCommand::parse(command).is_some()
}

/// Whether a command that somebody composed, such as a pipeline, runs us among other things.
pub fn mentions_us(command: &str) -> bool {
    let words = shell::tokens(command);
    words.windows(2).any(|pair| match (pair[0].text.as_str(), pair[1].text.as_str()) {
        ("-c" | "-lc" | "-Command", script) => mentions_us(script),
        (program, argument) => is_our_program(program) && is_entry_point(argument),
    })
}

impl OurCommand {
    /// Reads a shell command. It is `None` unless the command runs us and nothing else.
    pub fn parse(command: &str) -> Option<Self> {
        let is_optional = command.starts_with(IF_INSTALLED);
        let mut words = shell::tokens(command);
        if is_optional {
            words.retain(|word| word.span.start >= IF_INSTALLED.len());
        }
        let start = words.iter().position(|word| !is_preamble(word))?;
        let (program, rest) = words[start..].split_first()?;
        let (args, tail) =
            rest.split_at(rest.iter().take_while(|word| !word.is_operator()).count());
        if program.is_operator() || !only_silences(tail) {
            return None;
        }
        let call = Self::direct(&program.text, args.iter().map(|arg| arg.text.clone()).collect())?;
        let spelled = command[program.span.clone()].to_owned();
        Some(Self { spelled: Some((spelled, program.span.clone())), is_optional, ..call })
    }

    /// A program and arguments that the client starts without a shell.
    pub fn direct(program: &str, args: Vec<String>) -> Option<Self> {
        let ours = is_our_program(program) && args.first().is_none_or(|arg| is_entry_point(arg));
        ours.then(|| Self { program: program.to_owned(), spelled: None, args, is_optional: false })
    }

    /// Whether one of the arguments is this flag.
    pub fn has_flag(&self, flag: &str) -> bool {
        self.args.iter().any(|arg| arg == flag)
    }

    /// The earlier statusline that this one runs.
    pub fn wrapped(&self) -> Option<&str> {
        self.args.iter().enumerate().find_map(|(at, arg)| match arg.strip_prefix("--wrap")? {
            "" => self.args.get(at + 1).map(String::as_str),
            joined => joined.strip_prefix('='),
        })
    }

    /// Whether the path has backslashes outside quotes, which Git Bash would eat.
    pub fn has_bare_backslashes(&self) -> bool {
        let Some((word, _)) = &self.spelled else { return false };
        self.program.contains('\\') && !word.starts_with(['\'', '"'])
    }

    /// Whether the path has a `~` or a variable, and no shell to expand it.
    pub fn needs_a_shell(&self) -> bool {
        self.spelled.is_none()
            && self.program.starts_with(['~', '$'])
            && !self.program.starts_with(PROJECT_PLACEHOLDER)
    }

    /// The file that this call would start, if there is one.
    pub fn locate(&self) -> Option<PathBuf> {
        if !self.program.contains(['/', '\\']) {
            return find_on_path(&self.program);
        }
        let home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|h| self.program.strip_prefix(h));
        // A shell expands nothing in single quotes, and no `~` in double ones.
        let is_expanded = self
            .spelled
            .as_ref()
            .is_some_and(|(word, _)| !word.starts_with('\'') && !word.starts_with("\"~"));
        let path = match home {
            Some(rest) if is_expanded => dirs::home()?.join(rest),
            _ => self.program.strip_prefix(PROJECT_PLACEHOLDER).unwrap_or(&self.program).into(),
        };
        (path.is_file() && !self.has_bare_backslashes()).then_some(path)
    }
}

/// The file that a shell would start for this name.
pub fn find_on_path(name: &str) -> Option<PathBuf> {
    let names = [name.to_owned(), format!("{name}{}", std::env::consts::EXE_SUFFIX)];
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let candidates = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    candidates.into_iter().find(|path| path.is_file())
}

fn is_entry_point(arg: &str) -> bool {
    matches!(arg, "hook" | "statusline")
}

/// Whether a path names `inctx` in any folder, or has the name under which this copy runs.
fn is_our_program(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).trim_matches(['"', '\'']);
    let own_name = || {
        let program = std::env::args_os().next();
        program.is_some_and(|program| {
            Path::new(&program).file_name().is_some_and(|program| program == name)
        })
    };
    name.eq_ignore_ascii_case(PROGRAM) || name.eq_ignore_ascii_case("inctx.exe") || own_name()
}

/// Whether a word can stand before the program: `NAME=value`, `env`, `exec`, or PowerShell's `&`.
fn is_preamble(word: &Token) -> bool {
    let is_name = |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    matches!(word.text.as_str(), "env" | "/usr/bin/env" | "exec" | "command" | "&")
        || word.text.split_once('=').is_some_and(|(name, _)| is_name(name))
}

/// Whether the rest of a command only hides errors, as `2>/dev/null || true` does.
fn only_silences(tail: &[Token]) -> bool {
    let harmless = ["/dev/null", "true", ":", "1", "2"];
    tail.iter().all(|word| word.is_operator() || harmless.contains(&word.text.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_our_command_is_recognised() {
        for command in [
            "inctx",
            "  inctx  statusline ",
            "/opt/bin/inctx hook --guard",
            "~/.cargo/bin/inctx statusline --wrap 'a | b; $(c)'",
            "\"$HOME\"/bin/inctx hook",
            "\"${HOME}/my bin/inctx\" \"statusline\"",
            r"/my\ bin/inctx hook",
            r"C:\Users\me\INCTX.EXE hook",
            r#"& "C:\Users\A B\inctx.exe" statusline"#,
            "C:/Users/'A B'/inctx.exe statusline",
            "NO_COLOR=1 exec inctx statusline",
            "inctx hook 2>/dev/null || true",
            "inctx hook >/dev/null 2>&1",
            &if_installed(&["hook", "--guard"]),
        ] {
            assert!(is_ours(command), "{command}");
        }
    }

    #[test]
    fn somebody_elses_command_is_not() {
        for command in [
            "",
            "echo inctx statusline",
            "inctx audit",
            "~/inctx/line.sh",
            "my-inctx hook",
            "inctx.sh statusline",
            "inctx statusline | head -1",
            "inctx hook; echo mine",
            "inctx hook\necho mine",
            "$(pwd)/inctx hook",
        ] {
            assert!(!is_ours(command), "{command}");
        }
    }

    #[test]
    fn a_composed_command_is_seen_to_run_us() {
        assert!(mentions_us("date; ~/bin/inctx statusline|head -1"));
        assert!(mentions_us("bash -lc 'date; inctx statusline'"));
        assert!(!mentions_us("sh -c 'inctx audit'"));
        assert!(!mentions_us("inctx audit && echo 'inctx hook'"));
    }

    #[test]
    fn the_wrapped_command_comes_back_as_it_was() {
        for theirs in ["echo mine", r#"jq -r '"\(.a)"' | tr \\ "$x""#, "it's", "a\nb\t#c", "é *"] {
            let call =
                OurCommand::parse(&format!("inctx statusline --wrap {}", shell::quote(theirs)));
            assert_eq!(call.unwrap().wrapped(), Some(theirs));
        }
        assert_eq!(
            OurCommand::parse("inctx statusline --wrap=date").unwrap().wrapped(),
            Some("date")
        );
    }
}
