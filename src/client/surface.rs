//! The programs in which a person meets the client. Only the terminal draws a statusline.
//!
//! We have seen the `entrypoint` `cli`. We know `claude-desktop` and `claude-vscode` only as names
//! in the client.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

const KEY: &[u8] = br#""entrypoint":""#;
/// Every message's row names its surface, so the end of a transcript is enough.
const TAIL_BYTES: u64 = 256 << 10;

/// A surface that draws no statusline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Surface {
    Desktop,
    VsCode,
}

impl Surface {
    /// The surface of the client that started us, if one did.
    pub fn of_running_client() -> Option<Self> {
        Self::named(std::env::var("CLAUDE_CODE_ENTRYPOINT").ok()?.as_bytes())
    }

    /// The surface on which a session was last used.
    pub fn of_transcript(path: &Path) -> Option<Self> {
        let size = path.metadata().ok().filter(|file| file.is_file())?.len();
        let mut file = File::open(path).ok()?;
        file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES))).ok()?;
        let mut tail = Vec::new();
        file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
        Self::named(&tail[memchr::memmem::rfind(&tail, KEY)? + KEY.len()..])
    }

    fn named(entrypoint: &[u8]) -> Option<Self> {
        if entrypoint.starts_with(b"claude-desktop") {
            Some(Self::Desktop)
        } else if entrypoint.starts_with(b"claude-vscode") {
            Some(Self::VsCode)
        } else {
            None
        }
    }
}
