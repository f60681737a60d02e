//! Tells which files in context have changed on disk since they were sent.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::store::Session;
use crate::cost::tokens;
use crate::instructions::sent::{self, ContextWindow, When};
use crate::lifecycle::TrackedFile;
use crate::sys::read;
use crate::sys::stamp::Stamp;

/// A file that changed this long before it was sent cannot have changed since.
const SETTLING_NS: i64 = 2_000_000_000;

/// A file's text on disk, remembered until the file changes.
#[derive(Serialize, Deserialize)]
pub(super) struct DiskCheck {
    path: u64,
    stamp: Stamp,
    /// The hashes of the text as it is, and in each of the forms in which the client would send it.
    hashes: Vec<u64>,
}

impl Session {
    /// The paths of the files in context whose text on disk is no longer that of any copy.
    pub(super) fn changed_on_disk(&mut self) -> Vec<String> {
        let mut changed = Vec::new();
        let checks = &mut self.now.disk_checks;
        for file in &self.now.lifecycle.state.files {
            let Some(sent_ms) = file.in_context().map(|copy| copy.time_ms).max() else { continue };
            // A hook named the file and it could not be read, so there is no text to compare.
            if file.tokens == 0 {
                continue;
            }
            let stamp = Stamp::of(Path::new(&file.path));
            let settled_ns = sent_ms.saturating_mul(1_000_000).saturating_sub(SETTLING_NS);
            if stamp != Stamp::default() && stamp.changed < settled_ns {
                continue;
            }
            let path = xxh3_64(file.path.as_bytes());
            if !checks.iter().any(|check| check.path == path && check.stamp == stamp) {
                checks.retain(|check| check.path != path);
                checks.push(DiskCheck { path, stamp, hashes: hashes_on_disk(file) });
                self.is_dirty = true;
            }
            let of_file = checks.iter().filter(|check| check.path == path);
            let mut hashes = of_file.flat_map(|check| &check.hashes);
            if !hashes.any(|hash| file.in_context().any(|copy| copy.hash.0 == *hash)) {
                changed.push(file.path.clone());
            }
        }
        changed
    }
}

fn hashes_on_disk(file: &TrackedFile) -> Vec<u64> {
    let path = Path::new(&file.path);
    let mut texts = Vec::new();
    for when in [
        When::Launch,
        When::OnDemand(ContextWindow::Million),
        When::OnDemand(ContextWindow::Standard),
    ] {
        texts.extend(sent::read(path, file.kind, when).ok().map(|sent| sent.text));
    }
    if let Ok(whole) = read::text(path, sent::MAX_FILE_BYTES) {
        texts.push(whole.content.replace("\r\n", "\n"));
        texts.push(whole.content);
    }
    let mut hashes: Vec<_> = texts.iter().map(|text| tokens::fingerprint(text)).collect();
    hashes.dedup();
    hashes
}
