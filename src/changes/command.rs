//! What a command's own words tell about the files that it changes.

use std::path::{Path, PathBuf};

use super::ShellRun;
use crate::sys::paths;
use crate::text::shell::{self, SimpleCommand};

const MODE_SETTERS: [&str; 3] = ["chgrp", "chmod", "chown"];

/// Programs that can put new content under an old modification time.
const TIME_KEEPERS: [&str; 5] = ["cp", "install", "mv", "rsync", "touch"];

/// Beside the shell module's readers, these leave no regular file with new content.
const NO_CONTENT: [&str; 22] = [
    ":", "[", "[[", "basename", "date", "dirname", "done", "exit", "export", "false", "fi", "for",
    "kill", "mkdir", "popd", "ps", "pushd", "realpath", "rm", "rmdir", "set", "true",
];

/// Words that stand before the program of a simple command.
const KEYWORDS: [&str; 10] = ["!", "{", "}", "do", "elif", "else", "if", "then", "time", "while"];

/// Git's commands that change no file of the work tree, or only to what git has stored.
const GIT_WORK: [&str; 27] = [
    "add",
    "blame",
    "branch",
    "checkout",
    "cherry-pick",
    "clean",
    "commit",
    "diff",
    "fetch",
    "grep",
    "log",
    "ls-files",
    "merge",
    "pull",
    "push",
    "rebase",
    "reflog",
    "remote",
    "reset",
    "restore",
    "rev-parse",
    "revert",
    "show",
    "stash",
    "status",
    "switch",
    "tag",
];

/// Options with which a program that otherwise reads runs another, or writes a file.
const WRITING_OPTIONS: [&str; 7] = ["-exec", "-ok", "-fprint", "-fls", "--exec", "--output", "-x"];

/// Whether a command can edit a file. One that only reads, deletes, sets modes or does git's work
/// cannot, and needs no walk. A program that is not known can.
pub fn may_change_files(command: &str) -> bool {
    shell::simple_commands(command).into_iter().any(may_write)
}

fn may_write(mut simple: SimpleCommand) -> bool {
    if simple.redirected_to.iter().any(|target| !target.starts_with("/dev/"))
        || simple.words.iter().any(|word| hides_a_writer(word))
    {
        return true;
    }
    let lead = simple
        .words
        .iter()
        .take_while(|word| KEYWORDS.contains(&word.as_str()) || is_assignment(word));
    simple.words.drain(..lead.count());
    let Some((program, rest)) = simple.words.split_first() else { return false };
    let has_writing_option =
        rest.iter().any(|word| WRITING_OPTIONS.iter().any(|option| word.starts_with(option)));
    match program.as_str() {
        "git" => has_writing_option || !git_verb(rest).is_some_and(|verb| GIT_WORK.contains(&verb)),
        "find" => has_writing_option,
        "sort" => {
            has_writing_option
                || rest.iter().any(|word| word.starts_with('-') && word.contains('o'))
        }
        known if NO_CONTENT.contains(&known) || MODE_SETTERS.contains(&known) => false,
        _ => !simple.only_reads(),
    }
}

/// The lexer leaves a substitution inside quotes in its word. The `cat` of a here-document, in
/// which Claude passes a commit's message, is only text.
fn hides_a_writer(word: &str) -> bool {
    !word.starts_with("$(cat <<") && (word.contains("$(") || word.contains('`'))
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

fn git_verb(arguments: &[String]) -> Option<&str> {
    match arguments {
        [option, _, rest @ ..] if option == "-C" || option == "-c" => git_verb(rest),
        [option, rest @ ..] if option.starts_with('-') => git_verb(rest),
        _ => arguments.first().map(String::as_str),
    }
}

/// The real paths whose mode or owner the command sets, and to which it copies or moves nothing.
pub fn modes_set(run: &ShellRun) -> Vec<PathBuf> {
    let cwd = Path::new(&run.cwd);
    let replaced = shell::arguments(&run.command, cwd, &TIME_KEEPERS);
    let mut named = shell::arguments(&run.command, cwd, &MODE_SETTERS);
    named.retain(|path| {
        !replaced.iter().any(|other| path.starts_with(other) || other.starts_with(path))
    });
    named.into_iter().flat_map(shell::expand).map(|path| paths::real(&path)).collect()
}
