//! Paths that go up the wrong number of folders.

use super::contradiction::{Certainty, Claim, Contradiction, Replacement};
use super::exemptions::{self, Exemption};
use super::mention::Spelling;
use super::named_paths::{Firmness, NamedPath};
use super::resolve::Resolver;
use crate::text::markdown::Document;

/// A file that is there, but not so many folders up as the text says.
pub fn check(document: &Document, named: &NamedPath, resolver: &Resolver) -> Option<Contradiction> {
    let NamedPath { mention, standing, .. } = named;
    let passage = &document.passages[named.passage];
    if mention.shape != Spelling::File || *standing < Firmness::Code || passage.is_code() {
        return None;
    }
    let text = resolver.with_right_dots(mention.path)?;
    let span = document.span_of(mention.written);
    // An import starts from the file that holds it, which the text need not name.
    let is_import =
        document.around(passage, &span).before.has(&["import", "imports", "require", "from"]);
    if is_import || exemptions::of_claim(document, passage, &span) != Exemption::None {
        return None;
    }
    Some(Contradiction {
        claim: Claim::Path,
        line: document.line_of(span.start),
        span,
        subject: mention.written.to_owned(),
        evidence: "does not exist: it goes up the wrong number of folders".to_owned(),
        replacement: Some(Replacement { text, certain: false }),
        certainty: if *standing == Firmness::Target {
            Certainty::Direct
        } else {
            Certainty::Likely
        },
    })
}
