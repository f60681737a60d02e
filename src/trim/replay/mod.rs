//! Plays past work again with other instruction files.
//!
//! `past` gathers the work, from sessions or from `commits`. `layout` asks the loader what one set
//! of files loads for it, `play` bills that request by request, and `compare` sets two side by side.

mod commits;
mod compare;
mod layout;
mod past;
mod play;

pub use compare::{Comparison, Side, UncoveredCause};
pub use layout::Replayer;
pub use past::{PastWork, ReplayBasis};
pub use play::{FileBill, Run};
