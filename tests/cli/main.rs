//! Tests of the built binary, in one program so that they link once.

mod conversation;
mod process;
mod world;

mod audit;
mod clean;
mod doctor;
mod dream;
mod explain;
mod install;
mod long_read;
mod status;
mod statusline;

mod cost;
// These use signals, FIFOs, modes and resource limits.
#[cfg(unix)]
mod faults;
mod follow;
mod formats;
mod guard;
mod lifecycle;
// The manual's examples are for a POSIX shell.
#[cfg(unix)]
mod manual;
mod reading;
// The recordings hold Unix paths and symlinks.
#[cfg(unix)]
mod recordings;
mod records;
mod rederive;
mod report;
// These run shell scripts.
#[cfg(unix)]
mod scripts;
// Only these platforms have several spellings of one path.
#[cfg(any(windows, target_os = "macos"))]
mod spelling;
mod transcripts;
mod trim;
mod usage;
// These need a pseudo-terminal.
#[cfg(unix)]
mod watch;
mod why;
