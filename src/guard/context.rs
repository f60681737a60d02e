//! What the guard may conclude about a conversation's context, and when.

use std::time::Duration;

use crate::client::payload::Payload;
use crate::instructions::Instruction;
use crate::session::{self, Budget, Health, Session};

/// How long to wait for the lock, or for a compaction to reach the transcript. Only a guard that has
/// something to do waits, and the client's own request has nearly always taken longer.
const LONGEST_WAIT: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(20);

/// The session with its lock, so that concurrent hooks act once, and with the last compaction in its
/// transcript, so that it is known what the client has restored. Otherwise the next hook tries again.
pub fn settled(mut session: Session, payload: &Payload) -> Option<Session> {
    if !session.has_lock() {
        drop(session);
        session = session::open_for_hook(payload, LONGEST_WAIT, None);
    }
    for _ in 0..LONGEST_WAIT.as_millis() / POLL.as_millis() {
        if !session.has_lock() || !session.catch_up(Budget::GUARD_ACTING) {
            return None;
        }
        session.commit();
        if session.state().expectations.compaction.is_none() || !session.follows_transcript() {
            return Some(session).filter(|session| session.health == Health::Recording);
        }
        std::thread::sleep(POLL);
    }
    None
}

/// Whether the context is known to lack this file. Claude knows a file that it wrote itself.
pub fn is_missing(session: &Session, file: &Instruction) -> bool {
    let path = file.path.to_string_lossy();
    session.state().knows_its_loads()
        && !session.state().file(&path).is_some_and(|known| known.is_in_context())
        && !session.was_authored(&path)
}
