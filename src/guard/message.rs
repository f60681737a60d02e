//! The text of one hook's answer, within the client's limit.

use std::path::Path;

use crate::client::context_text::{self, MAX_UNITS};
use crate::sys::paths;
use crate::sys::platform::Platform;
use crate::ui::term::printable;

/// The client's docs advise statements of fact: a hook's command can be taken for a prompt injection.
const OPENING: &str = "The instruction files below apply to code that this conversation is working on, \
                       as any CLAUDE.md does. They were missing from the context.";
const GAP: &str = "\n\n";

/// The blocks that have been added so far.
#[derive(Default)]
pub struct GuardMessage(String);

impl GuardMessage {
    /// Adds a block if it still fits, and says whether it did.
    pub fn add(&mut self, block: &str) -> bool {
        let fits = units(OPENING) + units(&self.0) + units(GAP) + units(block) <= MAX_UNITS;
        if fits {
            self.0.extend([GAP, block]);
        }
        fits
    }

    /// The whole message, unless it has no block.
    pub fn into_text(self) -> Option<String> {
        (!self.0.is_empty()).then(|| format!("{OPENING}{}", self.0))
    }
}

/// The whole file, unless no message could hold it.
pub fn whole(path: &Path, text: &str) -> Option<String> {
    let name = path.to_str().filter(|name| !name.contains('\n'))?;
    Some(context_text::guard_file(&Platform::THIS.spell(name), text))
        .filter(|block| GuardMessage::default().add(block))
}

/// What stands in for a file that no message could hold.
pub fn too_large(path: &Path) -> String {
    format!(
        "{} applies too, and is too large to include here. The Read tool can open it.",
        printable(&paths::spell(path))
    )
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}
