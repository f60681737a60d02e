//! The root file is in every request of every session. Local and parent files that load at launch
//! are held to the same limit.

use super::excess::too_long;
use crate::audit::file::Level;
use crate::audit::finding::Finding;
use crate::audit::limits::Measure;
use crate::audit::project::Project;
use crate::audit::rules::definition::Rule;
use crate::instructions::Governs;

pub const RULE: Rule = Rule {
    id: "size/root",
    finds: "A root file above 150 lines, or above 200, or as long in tokens.",
    action: "Shorten the root file",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let limit = project.limits.of(Measure::Root);
    let files = project
        .own_files()
        .filter(|file| file.role <= Level::Local && file.governs == Governs::Everything);
    let fix = "Aim for 50–80 lines: move what concerns one folder to a module file, and one kind of file to a scoped rule. `inctx trim` proposes such moves, and counts the edits that would go without the text.";
    too_long(files, limit, fix)
}
