//! The parsers of text that several features share. None of them runs what it parses.

#[allow(dead_code)]
pub mod frontmatter;
#[allow(dead_code)]
pub mod line_index;
#[allow(dead_code, unused_imports)]
pub mod markdown;
#[allow(dead_code)]
pub mod prose;
#[allow(unused_imports)]
pub mod shell;
