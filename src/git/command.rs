//! Runs git so that it reads, and does nothing that the repository's own configuration asks for.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// Each names a program that git would start, or changes the output that we parse.
const OVERRIDES: &str = "core.fsmonitor=false core.hooksPath=/dev/null core.quotePath=false \
    log.showSignature=false log.follow=false log.mailmap=false log.showRoot=true \
    log.diffMerges=first-parent diff.relative=false color.ui=false protocol.allow=never";

pub fn spawn(root: &Path, args: &[&str]) -> Option<Child> {
    let mut git = Command::new("git");
    git.arg("-C").arg(root).args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"]);
    git.args(OVERRIDES.split(' ').flat_map(|setting| ["-c", setting])).args(args);
    // A partial clone would fetch what it lacks, through a helper that its configuration names.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "").env("GIT_FLUSH", "0");
    // Inside a git hook these point at the hook's repository, which need not be `root`.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
}

/// What a command prints, if git is there and the command succeeds.
pub fn output(root: &Path, args: &[&str], input: &str) -> Option<String> {
    let mut child = spawn(root, args)?;
    let mut stdin = child.stdin.take()?;
    let output = std::thread::scope(|scope| {
        if input.is_empty() {
            drop(stdin);
        } else {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
        }
        child.wait_with_output().ok()
    })?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}
