//! A credential in an instruction file is sent with every request and, once committed, stays in
//! git history. Placeholders, variables and the usual local passwords pass.

use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;

pub const RULE: AuditRule = AuditRule {
    id: "secret",
    finds: "A key, token or password that goes to the API in every session.",
    action: "Revoke the leaked credentials and remove them",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    project.files.iter().flat_map(in_file).collect()
}

fn in_file(file: &AuditedFile) -> impl Iterator<Item = Finding> {
    file.secrets.iter().map(move |(span, kind)| {
        let before = &file.text()[..span.start];
        let prefix = before.rsplit(|c: char| c.is_whitespace() || "`\"'(".contains(c)).next();
        let prefix = prefix.filter(|prefix| prefix.len() <= 40).unwrap_or("");
        let fix = "Revoke it, and name an environment variable here in its place.";
        Finding::at(
            file,
            span.clone(),
            Severity::Error,
            format!("`{prefix}****` looks like {kind}"),
            fix,
        )
    })
}
