//! What holds for any text that a file can have.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::globs::Matcher;
use super::{frontmatter, imports, near_miss, sent};

/// Fragments on which the parsers branch, with characters of every width among them.
#[rustfmt::skip]
const PIECES: [&str; 43] = [
    "@", "@a.md", "a", ".md", "/", "\\", "\\ ", " ", "\n", "\n\n", "\r\n", "\r", "\t", "- ",
    "> ", "`", "```\n", "*", "_", "<!--", "-->", "<b>", "[", "]", "(", ")", "{", "}", ",", ".",
    "#", "\"", "!", ": ", "---\n", "---\npaths: ", "paths:", "&a ", "é", "文", "😀", "\u{feff}",
    "\u{a0}",
];

fn texts() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(PIECES.to_vec());
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_span_starts_at_an_at_sign_on_its_line(text in texts()) {
        let imports = imports::scan(&text).into_iter().map(|import| (import.span, import.line));
        let misses = near_miss::scan(&text).into_iter().map(|miss| (miss.span, miss.line));
        for (span, line) in imports.chain(misses) {
            prop_assert!(text[span.clone()].starts_with('@'));
            let above = text[..span.start].replace("\r\n", "\n");
            prop_assert_eq!(above.matches(['\n', '\r']).count() + 1, line);
        }
    }

    #[test]
    fn a_rule_is_scoped_or_has_a_cause_but_never_both(yaml in texts()) {
        let front = frontmatter::analyse(&format!("---\npaths: {yaml}\n---\nx"));
        prop_assert!(front.globs.is_empty() == front.unscoped.is_some(), "{front:?}");
        let matches_nothing = front.globs.iter().all(|glob| glob.pattern.starts_with('!'));
        let matches = Matcher::new(&front.globs).matches(Path::new("a/é.md"));
        prop_assert!(!(matches_nothing && matches));
    }

    #[test]
    fn what_is_sent_is_never_longer_and_a_short_index_loads_whole(text in texts()) {
        prop_assert!(sent::body(&text).len() <= text.len());
        let fit = sent::memory_fit(&text);
        prop_assert_eq!((fit.loaded_lines, fit.first_lost_line), (fit.lines, None));
    }
}
