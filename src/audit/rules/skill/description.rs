//! Claude chooses a skill by its description. A skill whose description the client cannot read, or
//! cuts, is still listed and is chosen less well.

use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::listing::Obstacle;

pub const RULE: AuditRule = AuditRule {
    id: "skill/description",
    finds: "A skill that is listed without its whole description.",
    action: "Repair or shorten the descriptions that Claude does not get whole",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for definition in project.definitions.iter().filter(|definition| definition.entry.is_some()) {
        let Some(obstacle) = &definition.obstacle else { continue };
        // The listing's budget depends on the model and on each user's other skills, so it is left out.
        let fix = match obstacle {
            Obstacle::BrokenFrontmatter(_) => "Start the file with `---`, and quote each value.",
            Obstacle::CutShort { .. } => "Shorten the description, and say first when to use it.",
            _ => continue,
        };
        let why = obstacle.describe(&project.dir);
        let message = format!("`{}` is not listed as it is written: {why}", definition.name);
        findings.push(Finding::about(
            &project.shown(&definition.path),
            Severity::Info,
            message,
            fix,
        ));
    }
    findings
}
