//! Several rules can match one file, so each has the smallest share.

use super::excess::too_long;
use crate::audit::file::Level;
use crate::audit::finding::Finding;
use crate::audit::limits::Measure;
use crate::audit::project::Project;
use crate::audit::rules::definition::Rule;

pub const RULE: Rule = Rule {
    id: "size/rule",
    finds: "A rule above 50 lines, or above 80, or as long in tokens.",
    action: "Shorten or split the long rules",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let limit = project.limits.of(Measure::Rule);
    let fix = "Aim for 15–30 lines: split it by topic with narrower `paths`, and move long examples to a skill. `inctx trim check` counts the edits that would go without the text.";
    too_long(project.with_role(Level::Rule), limit, fix)
}
