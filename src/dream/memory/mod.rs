//! The memory folder as a value. Plans are worked out on copies of it, away from the disk.
//!
//! Line numbers count from 0 everywhere in `dream`, except in what is shown to the user.

mod fields;
mod folder;
pub mod index;
pub mod links;
mod note;
pub mod outline;
mod reading;
pub mod resolver;

pub use folder::{INDEX, Memory, is_note_name};
pub use note::{LONG_LINES, MARK, Note, SHORT_LINES};
pub use reading::{MAX_NOTE_BYTES, SizeBudget, read_folder};
