//! Counts tokens in the vocabulary of Opus 4.7 and later; `Model::scale` gives older models'.
//!
//! The `tokwc` crate is unofficial, so its version is pinned. It is slow to start, so callers cache
//! their counts by content.

use tokwc::claude::{ClaudeTokenizer, ClaudeVersion};
use xxhash_rust::xxh3::xxh3_64;

use crate::sys::cache::CacheSlot;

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
    cache_entry(text).load()
}

/// [`count`], remembered by content.
pub fn count_cached(text: &str) -> u64 {
    cached(text).unwrap_or_else(|| {
        let tokens = count(text);
        cache_entry(text).store(&tokens);
        tokens
    })
}

fn cache_entry(text: &str) -> CacheSlot {
    CacheSlot::new(VOCABULARY, &[text.trim().as_bytes()])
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
