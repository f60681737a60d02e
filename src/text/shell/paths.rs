//! The paths that a shell command names. It runs nothing, and what a script does stays unseen.

use std::path::{Path, PathBuf};

use super::lexer::{TokenKind, tokens};
use crate::sys::paths;

const MAX_PATHS: usize = 256;

/// Programs that change no file unless their output is redirected.
const READERS: [&str; 24] = [
    "cat", "cd", "cut", "diff", "du", "echo", "file", "grep", "head", "jq", "less", "ls", "nl",
    "printf", "pwd", "rg", "sleep", "stat", "tail", "test", "tr", "tree", "wc", "which",
];

/// One program with its arguments, and the files that its output goes to.
#[derive(Debug, Default, PartialEq)]
pub struct SimpleCommand {
    pub words: Vec<String>,
    pub redirected_to: Vec<String>,
}

impl SimpleCommand {
    /// Whether the program is known to change no file by itself.
    pub fn only_reads(&self) -> bool {
        let edits_in_place = |word: &String| {
            word.starts_with("--in-place")
                || (word.starts_with('-') && !word.starts_with("--") && word.contains('i'))
        };
        match self.words.split_first() {
            Some((program, rest)) if program == "sed" => !rest.iter().any(edits_in_place),
            Some((program, rest)) if program == "git" => rest.first().is_some_and(|verb| {
                ["add", "blame", "diff", "log", "show", "status"].contains(&&**verb)
            }),
            Some((program, _)) => READERS.contains(&program.as_str()),
            None => true,
        }
    }
}

/// The paths that the command could change.
pub fn writable_paths(command: &str, cwd: &Path) -> Vec<PathBuf> {
    named(command, cwd, |simple| {
        if simple.only_reads() {
            simple.redirected_to.iter().collect()
        } else {
            simple.words.iter().skip(1).chain(&simple.redirected_to).collect()
        }
    })
}

/// The paths that the command gives to one of these programs, or to any if there are none.
pub fn arguments(command: &str, cwd: &Path, programs: &[&str]) -> Vec<PathBuf> {
    named(command, cwd, |simple| match simple.words.split_first() {
        Some((program, rest)) if programs.is_empty() || programs.contains(&program.as_str()) => {
            rest.iter().collect()
        }
        _ => Vec::new(),
    })
}

/// Whether the command is `cat FILE` and nothing else, so that its output is that file.
pub fn is_plain_cat(command: &str) -> bool {
    matches!(&simple_commands(command)[..], [SimpleCommand { words, redirected_to }]
        if words.len() == 2 && words[0] == "cat" && redirected_to.is_empty())
}

/// The paths among the words that `choose` picks from each simple command.
fn named(
    command: &str,
    cwd: &Path,
    choose: impl Fn(&SimpleCommand) -> Vec<&String>,
) -> Vec<PathBuf> {
    let mut folder: Option<PathBuf> = None;
    let mut found: Vec<PathBuf> = Vec::new();
    for simple in simple_commands(command) {
        for word in choose(&simple) {
            let word = match word.split_once('=') {
                Some((option, value)) if !option.contains(['/', '.']) => value,
                _ => word,
            };
            if word.is_empty() || word.starts_with('-') || word.contains('\n') {
                continue;
            }
            // A hook's working directory is the one after the command's `cd`.
            for base in folder.as_deref().into_iter().chain([cwd]) {
                let path = paths::resolve(base, word);
                let is_same = |other: &PathBuf| other.as_os_str() == path.as_os_str();
                if found.len() < MAX_PATHS && !found.iter().any(is_same) {
                    found.push(path);
                }
            }
        }
        if let [program, target] = &simple.words[..]
            && program == "cd"
        {
            folder = Some(paths::resolve(folder.as_deref().unwrap_or(cwd), target));
        }
    }
    found
}

/// The files that a path with `*` in its last part stands for. Any other path stands for itself.
pub fn expand(path: PathBuf) -> Vec<PathBuf> {
    if !path.as_os_str().as_encoded_bytes().contains(&b'*') {
        return vec![path];
    }
    let pattern = path.file_name().and_then(|name| name.to_str()?.split_once('*'));
    let (Some((start, end)), Some(folder)) = (pattern, path.parent()) else { return vec![path] };
    let fits = |name: &str| name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let matching = entries.filter(|entry| entry.file_name().to_str().is_some_and(fits));
    matching.map(|entry| entry.path()).take(MAX_PATHS).collect()
}

/// The simple commands of a command line, in order.
pub fn simple_commands(command: &str) -> Vec<SimpleCommand> {
    let mut commands = vec![SimpleCommand::default()];
    let mut is_output_next = false;
    for token in tokens(command) {
        let current = commands.last_mut().expect("there is always one");
        match token.kind {
            TokenKind::Word if is_output_next => current.redirected_to.push(token.text),
            TokenKind::Word => current.words.push(token.text),
            TokenKind::Separator => commands.push(SimpleCommand::default()),
            TokenKind::Output
            | TokenKind::Input
            | TokenKind::Descriptor
            | TokenKind::HereDocument => {}
        }
        is_output_next = token.kind == TokenKind::Output;
    }
    commands.retain(|command| *command != SimpleCommand::default());
    commands
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn may_write(command: &str, path: &str) -> bool {
        writable_paths(command, Path::new("/r")).contains(&path.into())
    }

    #[test]
    fn these_can_change_the_file() {
        for command in [
            "sed -i s/a/b/ 'api/a b.ts'",
            "# it's the one\ntouch 'api/a b.ts'",
            "cat <<'EOF' > other\nit's text\nEOF\ntouch 'api/a b.ts'",
            "echo x>api/a\\ b.ts",
            "cd api && cat <<EOF >> \"a b.ts\"\nx\nEOF",
            "ls | tee ./api/../api/a\\ b.ts",
            "dd if=x 'of=/r/api/a b.ts' 2>&1",
        ] {
            assert!(may_write(command, "/r/api/a b.ts"), "{command}");
        }
    }

    #[test]
    fn these_only_read_it() {
        for command in [
            "cat a.ts > b.ts",
            "ls # rm a.ts",
            "cat <<EOF\nrm a.ts\nEOF",
            "sed -n 1p a.ts",
            "git diff a.ts; grep -i x a.ts | wc",
        ] {
            assert!(!may_write(command, "/r/a.ts"), "{command}");
        }
    }
}
