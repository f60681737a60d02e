//! Makes text safe to show, in a terminal or in our log.

use std::borrow::Cow;

/// Replaces whatever a terminal would act on (controls, escapes, reordering marks) with `�`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(acts) { text.replace(acts, "\u{fffd}").into() } else { text.into() }
}

/// Whether a terminal would act on this character instead of showing it.
pub fn acts(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
