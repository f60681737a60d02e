//! Counts tokens in the vocabulary of Opus 4.7 and later; `Model::scale` gives older models'.

use std::path::PathBuf;

use tokwc::claude::{ClaudeTokenizer, ClaudeVersion};
use xxhash_rust::xxh3::xxh3_64;

use crate::sys::{dirs, read, write};

/// Names the cache's folder, so that a new tokenizer never reads old counts.
const VOCABULARY: &str = "tokens-v5_5";

/// Counts with the tokenizer, whose first use costs about 26 ms. Touches no file.
pub fn count(text: &str) -> u64 {
    let tokenizer = ClaudeTokenizer::new(ClaudeVersion::V5_5);
    // The crate counts a whole message, so its frame comes off. "a" is one token.
    let frame = tokenizer.token_count("a") - 1;
    tokenizer.token_count(text.trim()).saturating_sub(frame) as u64
}

/// Identifies a text without keeping it. The client trims what it sends, so the ends do not count.
pub fn fingerprint(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes())
}

/// The count from an earlier [`count_cached`], if there was one.
pub fn cached(text: &str) -> Option<u64> {
    let hash = fingerprint(text);
    let entry = read::bytes(&cache_file(hash)?, read::MIB).ok()?;
    let tokens = u64::from_le_bytes(*entry.first_chunk()?);
    (entry == cache_entry(hash, tokens)).then_some(tokens)
}

/// [`count`], remembered by content.
pub fn count_cached(text: &str) -> u64 {
    cached(text).unwrap_or_else(|| {
        let (hash, tokens) = (fingerprint(text), count(text));
        if let Some(file) = cache_file(hash) {
            // Without a cache the next count is slower, and as right.
            let _ = write::replace_cache(&file, &cache_entry(hash, tokens));
        }
        tokens
    })
}

fn cache_file(hash: u64) -> Option<PathBuf> {
    Some(dirs::cache().ok()?.join(VOCABULARY).join(format!("{hash:016x}")))
}

/// The count and a check on it, so that a damaged entry is never believed.
fn cache_entry(hash: u64, tokens: u64) -> Vec<u8> {
    [tokens.to_le_bytes(), xxh3_64(&(hash ^ tokens).to_le_bytes()).to_le_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_frame_is_not_counted() {
        assert_eq!(count(""), 0);
        assert_eq!(count("a\n"), 1);
        let text = "Run make test before a commit.";
        let message = ClaudeTokenizer::new(ClaudeVersion::V5_5).token_count(text) as u64;
        assert_eq!(count(text), message - 8);
    }
}
