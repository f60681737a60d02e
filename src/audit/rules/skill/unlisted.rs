//! Claude can use only what the client lists, and the client passes over a misplaced file in
//! silence. What a setting or `disable-model-invocation` hides is hidden on purpose, and passes.

use crate::audit::file::LoadRole;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;
use crate::instructions::listing::{Definition, Obstacle};

pub const RULE: AuditRule = AuditRule {
    id: "skill/unlisted",
    finds: "A skill, command or agent that the client will not list.",
    action: "Move or repair the skills and agents that Claude never sees",
    check,
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    let unlisted = project.definitions.iter().filter(|definition| definition.entry.is_none());
    unlisted.filter_map(|definition| finding(project, definition)).collect()
}

fn finding(project: &AuditedProject, definition: &Definition) -> Option<Finding> {
    let obstacle = definition.obstacle.as_ref()?;
    let name = &definition.name;
    let fix = match obstacle {
        Obstacle::TooDeep | Obstacle::FlatFile => {
            format!("Move it to .claude/skills/{name}/SKILL.md.")
        }
        Obstacle::WrongName(wanted) => format!("Rename it to match `{wanted}`."),
        Obstacle::Unreadable(_) => "Make it a regular file that you can read.".to_owned(),
        Obstacle::BrokenFrontmatter(_) | Obstacle::MissingField(_) | Obstacle::InvalidName => {
            "Start it with `---`, a `name:`, a quoted `description:` and `---`.".to_owned()
        }
        Obstacle::Shadowed(_) => {
            "Rename one of the two, or delete the one that is not meant.".to_owned()
        }
        _ => return None,
    };
    let path = project.shown(&definition.path);
    let file = project.file_at(&definition.path);
    if file.is_some_and(|file| file.is_sample()) {
        return None;
    }
    let kind = LoadRole::of_definition(definition).name();
    let message =
        format!("the {kind} `{name}` is never listed: {}", obstacle.describe(&project.dir));
    Some(Finding::about(
        &path,
        Severity::warning_if(is_surely_meant(project, definition, obstacle)),
        message,
        fix,
    ))
}

/// Whether the file is meant to be listed. One may also be a part of another skill, a note that is
/// read by its path, or a command that has become a skill of the same name.
fn is_surely_meant(project: &AuditedProject, definition: &Definition, obstacle: &Obstacle) -> bool {
    let mut folders_above =
        definition.found_as.ancestors().skip(2).take_while(|above| !above.ends_with("skills"));
    let has_frontmatter =
        project.file_at(&definition.path).is_some_and(|file| file.text().starts_with("---"));
    match obstacle {
        Obstacle::TooDeep => {
            !folders_above.any(|above| project.tree.is_file(&above.join("SKILL.md")))
        }
        Obstacle::FlatFile | Obstacle::MissingField(_) => {
            // A name in capitals, such as `INDEX.md`, is about its folder.
            definition.name.contains(char::is_lowercase)
                && (has_frontmatter || is_called_by_name(project, definition))
        }
        Obstacle::Shadowed(_) => false,
        _ => true,
    }
}

fn is_called_by_name(project: &AuditedProject, definition: &Definition) -> bool {
    let spellings = [format!("`{}`", definition.name), format!("`/{}`", definition.name)];
    project.own_files().any(|file| spellings.iter().any(|spelling| file.text().contains(spelling)))
}
