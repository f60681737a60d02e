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
mod statusline;

mod cost;
#[cfg(unix)]
mod faults;
mod follow;
mod formats;
mod guard;
mod lifecycle;
#[cfg(unix)]
mod manual;
mod reading;
#[cfg(unix)]
mod recordings;
mod records;
mod rederive;
mod report;
#[cfg(unix)]
mod scripts;
mod transcripts;
mod usage;
#[cfg(unix)]
mod watch;
mod why;
