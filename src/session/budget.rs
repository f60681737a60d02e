//! How much each kind of caller can afford to spend on catching up.

use std::io;
use std::time::Duration;

/// How long a caller may wait for the lock and may read, and whether it may start the tokenizer.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub lock_timeout: Duration,
    pub reading_time: Duration,
    pub tokenizer: TokenizerUse,
}

/// What to do about a text whose tokens are not in the cache. The tokenizer is slow to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenizerUse {
    Start,
    /// Stop, and leave the rest to the next caller.
    Never,
    /// Read on with a guess, and record nothing of what is read.
    Guess,
}

impl Budget {
    const fn new(lock_ms: u64, reading_ms: u64, tokenizer: TokenizerUse) -> Self {
        let lock_timeout = Duration::from_millis(lock_ms);
        Self { lock_timeout, reading_time: Duration::from_millis(reading_ms), tokenizer }
    }

    /// For a hook that the client waits for.
    pub const BLOCKING: Self = Self::new(0, 10, TokenizerUse::Never);
    /// The client waits for the guard too, but it must be up to date to see if it has work.
    pub const GUARD_LOOKING: Self = Self::new(0, 50, TokenizerUse::Guess);
    /// For a guard that has work to do, and so needs true counts of tokens.
    pub const GUARD_ACTING: Self = Self::new(0, 50, TokenizerUse::Start);
    /// For the statusline, which goes on at its next redraw if the time runs out.
    pub const REDRAW: Self = Self::new(0, 100, TokenizerUse::Start);
    /// For the session's last chance to record its bill.
    pub const LAST: Self = Self::new(100, 300, TokenizerUse::Start);
    /// For a hook that the client does not wait for.
    pub const BACKGROUND: Self = Self::new(0, 20_000, TokenizerUse::Start);
    /// For a command that a user runs, which reads to the end.
    pub const COMMAND: Self = Self::new(1_000, u64::MAX, TokenizerUse::Start);
}

/// Why reading stopped in the middle of a row. The state must then be neither used nor saved.
pub(super) enum Stop {
    /// A later caller can do better: it can afford the tokenizer, or finds a row that is yet to come.
    Later,
    Io(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
