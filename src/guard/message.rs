//! The text of one hook's answer, within the client's limit.

use std::path::Path;

use crate::client::context_text::{self, MAX_UNITS};
use crate::ui::term::printable;

const OPENING: &str = "These instruction files apply to code that you are working on, and were not in \
                       your context. Follow them as you would any CLAUDE.md.";
const GAP: &str = "\n\n";

#[derive(Default)]
pub struct Message(String);

impl Message {
    /// Adds a block if it still fits, and says whether it did.
    pub fn add(&mut self, block: &str) -> bool {
        let fits = units(OPENING) + units(&self.0) + units(GAP) + units(block) <= MAX_UNITS;
        if fits {
            self.0.extend([GAP, block]);
        }
        fits
    }

    pub fn into_text(self) -> Option<String> {
        (!self.0.is_empty()).then(|| format!("{OPENING}{}", self.0))
    }
}

/// The whole file, unless no message could hold it.
pub fn whole(path: &Path, text: &str) -> Option<String> {
    let name = path.to_str().filter(|name| !name.contains('\n'))?;
    Some(context_text::guard_file(name, text)).filter(|block| Message::default().add(block))
}

pub fn request_to_read(path: &Path) -> String {
    format!(
        "Read {} before you go on: it is too large to include here.",
        printable(&path.to_string_lossy())
    )
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}
