//! Runs git so that it only reads, starts nothing that the repository's configuration names, and
//! cannot hang us.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::sys::child::{self, Capture, Running};
use crate::sys::read::MIB;

const TIMEOUT: Duration = Duration::from_secs(30);
/// Git sleeps for ever on an ignore file or a configuration file that is a FIFO.
const STALL_TIMEOUT: Duration = Duration::from_secs(3);
/// This holds the names of about a million files.
const MAX_OUTPUT_BYTES: u64 = 96 * MIB;

/// Each of these settings names a program that git would start, or changes the output that we parse.
const OVERRIDES: [&str; 11] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "log.showSignature=false",
    "log.follow=false",
    "log.mailmap=false",
    "log.showRoot=true",
    "log.diffMerges=first-parent",
    "diff.relative=false",
    "color.ui=false",
    "protocol.allow=never",
];

/// After one timeout git is not asked again, or each of many questions would take as long.
static HAS_TIMED_OUT: AtomicBool = AtomicBool::new(false);

/// Why git gives no answers about a checkout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The checkout belongs to another user, and `safe.directory` does not list it.
    NotOwned,
    TimedOut,
    /// Git failed with this message.
    Failed(String),
}

/// What a command prints, if git is there and the command succeeds.
pub fn output(root: &Path, args: &[&str], input: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&output_bytes(root, args, input)?).into_owned())
}

/// [`output`], for a command that prints a file's content, which need not be text.
pub(super) fn output_bytes(root: &Path, args: &[&str], input: &str) -> Option<Vec<u8>> {
    let running = start(root, args, input, Capture::Stdout(MAX_OUTPUT_BYTES)).ok()?;
    let finished = note_timeout(running.finish()).ok()?;
    if !finished.status.success() {
        return None;
    }
    Some(finished.output)
}

/// Like [`output`], for a caller with a budget of its own. Running out of it is not held against git.
pub fn output_within(root: &Path, args: &[&str], input: &str, time: Duration) -> Option<String> {
    Some(String::from_utf8_lossy(&bytes_within(root, args, input, time)?).into_owned())
}

/// [`output_within`], for a command that prints a file's content.
pub(super) fn bytes_within(
    root: &Path,
    args: &[&str],
    input: &str,
    time: Duration,
) -> Option<Vec<u8>> {
    let mut running = start(root, args, input, Capture::Stdout(MAX_OUTPUT_BYTES)).ok()?;
    running.set_timeout(time);
    let finished = running.finish().ok()?;
    finished.status.success().then_some(finished.output)
}

/// What a command prints, as it comes. Dropping the reader stops git.
pub fn stream(root: &Path, args: &[&str]) -> Option<impl Read + use<>> {
    struct Stream(Running);
    impl Read for Stream {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            note_timeout(self.0.read(buffer))
        }
    }
    start(root, args, "", Capture::Stdout(MAX_OUTPUT_BYTES)).ok().map(Stream)
}

/// Why git does not answer about the checkout at `root`. `None` if it does, or is not installed.
pub fn refusal(root: &Path) -> Option<Refusal> {
    // It reads the index, and prints nothing but an error.
    let args = ["ls-files", "--", ".git"];
    let running = start(root, &args, "", Capture::StdoutAndStderr(MIB));
    let finished = match note_timeout(running.and_then(Running::finish)) {
        Err(error) if error.kind() == ErrorKind::TimedOut => return Some(Refusal::TimedOut),
        finished => finished.ok()?,
    };
    let message = String::from_utf8_lossy(&finished.output);
    if finished.status.success() || message.contains("not a git repository") {
        None
    } else if message.contains("safe.directory") {
        Some(Refusal::NotOwned)
    } else {
        Some(Refusal::Failed(message.lines().next().unwrap_or("").to_owned()))
    }
}

fn start(root: &Path, args: &[&str], input: &str, capture: Capture) -> io::Result<Running> {
    if HAS_TIMED_OUT.load(Relaxed) {
        return Err(ErrorKind::TimedOut.into());
    }
    let mut git = Command::new("git");
    git.arg("-C").arg(root).args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"]);
    git.args(OVERRIDES.into_iter().flat_map(|setting| ["-c", setting])).args(args);
    // A partial clone would fetch what it lacks, through a helper that its configuration names.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    // A small pack can unfold into a huge object, which git would hold in memory whole.
    git.env("GIT_ALLOC_LIMIT", "256m");
    // Git then writes in large blocks, and words its errors in English.
    git.env("GIT_FLUSH", "0").env("LANGUAGE", "en");
    // Inside a git hook these point at the hook's repository, which need not be `root`.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let mut running = child::start(git, input.into(), capture, TIMEOUT)?;
    running.give_up_on_stall(STALL_TIMEOUT);
    Ok(running)
}

fn note_timeout<T>(result: io::Result<T>) -> io::Result<T> {
    if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::TimedOut) {
        HAS_TIMED_OUT.store(true, Relaxed);
    }
    result
}
