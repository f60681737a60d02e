//! Whether our own folder is usable, and what our log says.

use std::fs;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::check::{Check, CheckMaker};
use super::phrases::{ago, shown};
use crate::sys::{clock, dirs, log};
use crate::ui::term;
use crate::ui::term::size;

const STATE: CheckMaker = CheckMaker("state");
const LOG: CheckMaker = CheckMaker("log");
const LARGE: u64 = 1_000_000_000;
const RECENT_DAYS: i64 = 7;

/// The size of the state folder.
pub fn bytes() -> u64 {
    dirs::state().map_or(0, |state| bytes_under(&state))
}

/// Checks that the state folder can be written, and says what it holds.
pub fn folder(bytes: u64) -> Check {
    let remedy = "Make it a folder that you can write to, or name another in INCTX_STATE_DIR.";
    let state = match dirs::state().and_then(|state| Ok(std::path::absolute(state)?)) {
        Ok(state) => state,
        Err(error) => return STATE.error(&error, remedy),
    };
    for folder in [dirs::sessions(), dirs::cache(), dirs::logs()].into_iter().flatten() {
        // The nearest folder that exists is tried, so that a check creates nothing.
        let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok());
        let nearest = nearest.unwrap_or(Path::new("."));
        if let Err(error) = tempfile::tempfile_in(nearest) {
            return STATE
                .fail(format!("cannot write in {}: {}", shown(nearest), error.kind()), remedy);
        }
    }
    if !state.exists() {
        return STATE.ok(format!("{} will be made when it is needed", shown(&state)));
    }
    let ledgers = dirs::sessions().map_or(0, |sessions| bytes_under(&sessions));
    let holds = format!("{} holds {}, {} of it ledgers", shown(&state), size(bytes), size(ledgers));
    if ledgers > LARGE {
        return STATE.warn(holds, "`inctx clean --older-than 90d` deletes the old ones.");
    }
    STATE.ok(holds)
}

fn bytes_under(path: &Path) -> u64 {
    let of_entry = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => bytes_under(&entry.path()),
        other => other.map_or(0, |metadata| metadata.len()),
    };
    fs::read_dir(path).into_iter().flatten().flatten().map(of_entry).sum()
}

/// Warns of the errors that hooks and the statusline have logged lately.
pub fn errors() -> Check {
    let since = clock::now().checked_sub(SignedDuration::from_hours(24 * RECENT_DAYS));
    let errors = log::errors_since(since.unwrap_or(Timestamp::MIN));
    let Some(last) = errors.last() else {
        return LOG.ok(format!("no errors in the last {RECENT_DAYS} days"));
    };
    let count = term::plural(errors.len(), "error");
    let when = ago(last.time);
    LOG.warn(
        format!("{count} in the last {RECENT_DAYS} days, the latest {when}: {}", last.message),
        format!("Read {}. INCTX_LOG=debug records more.", shown(&last.file)),
    )
}
