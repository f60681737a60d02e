//! The root file is in every request of every session. Local and parent files that load at launch
//! are held to the same limit.

use super::excess::too_long;
use crate::audit::file::{AuditedFile, Level};
use crate::audit::finding::Finding;
use crate::audit::limits::{Limit, Measure};
use crate::audit::project::Project;
use crate::audit::rules::definition::Rule;
use crate::instructions::Governs;

pub const RULE: Rule = Rule {
    id: "size/root",
    finds: "A root file above 150 lines, or above 200.",
    action: "Shorten the root file with `/inctx:audit`",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let limit = project.limits.of(Measure::Root, Limit { warning: 150, error: 200 });
    let is_root = |file: &&AuditedFile| {
        file.role <= Level::Local && file.loaded.governs == Governs::Everything
    };
    let fix = "Aim for 50–80 lines: move what concerns one folder to a module file, and one kind of file to a scoped rule.";
    too_long(project.own_files().filter(is_root), limit, fix)
}
