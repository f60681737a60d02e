//! The lifecycle of instruction files and other items, as a pure state machine. It does no I/O and
//! reads no clock.
//!
//! [`Lifecycle::observe`] decides which [`Event`]s follow from an [`Observation`], and
//! [`State::apply`] folds each into the state and says what changed. The state depends on the
//! events alone, so a ledger can rebuild it.
//!
//! # Three witnesses
//!
//! A hook comes first and says why a file loaded, but the file may never be sent. A transcript row
//! has the file's text, but the client may send something else. The client's record of a request
//! comes last and is what was sent. Each witness overrules the one before it.
//!
//! In this example `link` is a symbolic link to `api`, and Claude reads `api/a.ts` and then
//! `link/b.ts`.
//!
//! | Witness | What it says | Event | Copies of `api/CLAUDE.md` |
//! |---|---|---|---|
//! | Hook | The file loaded for `api/a.ts` | `loaded` | One provisional, which is shown and not billed |
//! | Row | Here is its text | `confirmed` | One confirmed |
//! | Record | Request 2 carried it once | None | One, billed for request 2 |
//! | Row | Here is the text of `link/CLAUDE.md` | `loaded` | Two confirmed |
//! | Record | Request 3 carried it once, and a line that points to it | `withdrawn` | One, billed for request 3 |
//!
//! Request 3 then counts as corrected. Had the first row never come, the hook's load would have
//! been withdrawn at request 2. Had the row been of a type that we do not know, the record would
//! have confirmed the load in its place. Where a request has no record, the rows decide.

mod bill;
mod change;
mod entry;
mod event;
mod file;
mod fold;
mod hash;
mod inventory;
mod item;
mod observe;
mod state;
#[cfg(test)]
mod tests;
mod usage;

pub use bill::{Bill, Charge, Rate, Tally, rate_of};
pub use change::{Change, LoadKind};
pub use entry::{Entry, FORMAT, Origin, READER, Witness};
pub use event::{Edit, Event, FoundFile, Load, RowRef, reason};
pub use file::{Stage, TrackedFile};
pub use hash::Hash;
pub use inventory::Inventory;
pub use item::{Bundle, CopyKey, Injection, Item};
pub use observe::{Carried, CarriedText, InjectedContent, Lifecycle, Observation, Verification};
pub use state::{HeldCopies, State};
pub use usage::Usage;
