//! What makes a finding the same one as before, although lines have moved and figures have changed.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

use super::finding::Finding;
use super::project::AuditedProject;
use super::rules;

/// These rules give one finding for a file, and point at whichever of its lines comes first.
const ONE_IN_A_FILE: [&str; 3] = ["hierarchy/duplicate", "hierarchy/standalone", "rule/duplicate"];

/// A finding without its line, its severity and its wording.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FindingIdentity<'a> {
    pub rule: &'static str,
    pub path: &'a str,
    /// The words at fault, with secrets masked. It is empty for a finding about a whole file.
    pub subject: &'a str,
}

impl<'a> FindingIdentity<'a> {
    /// What stays the same about a finding when its line moves.
    pub fn of(project: &'a AuditedProject, finding: &'a Finding) -> Self {
        let subject = match (project.file_named(&finding.path), &finding.span) {
            _ if ONE_IN_A_FILE.contains(&finding.rule) => "",
            (Some(file), Some(span)) => file.document.slice(span),
            // A settings file can have several findings, which only their messages tell apart.
            (None, _) if finding.path.ends_with(".json") => &finding.message,
            _ => "",
        };
        // The load has one finding, which is filed under whichever file is the largest.
        let path = if finding.rule == rules::LOADED { "" } else { &finding.path };
        Self { rule: finding.rule, path, subject }
    }
}

/// A fingerprint for each finding that stays the same from run to run. Findings that are alike are
/// numbered in their order.
pub fn fingerprints(project: &AuditedProject, findings: &[Finding]) -> Vec<String> {
    let mut seen: HashMap<FindingIdentity, usize> = HashMap::new();
    let mut fingerprints = Vec::new();
    for finding in findings {
        let identity = FindingIdentity::of(project, finding);
        let path = project.path_from_root(identity.path);
        let hash = xxh3_64([identity.rule, &path, identity.subject].join("\0").as_bytes());
        let count = seen.entry(identity).or_default();
        *count += 1;
        fingerprints.push(format!("{hash:016x}:{count}"));
    }
    fingerprints
}
