//! Told to use a skill or a command that is not there, Claude searches for it or makes up what it
//! would have said.

use super::named_definitions::{self, DefinitionKind};
use crate::audit::file::LoadRole;
use crate::audit::finding::Finding;
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;

pub const RULE: AuditRule = AuditRule {
    id: "stale/skill",
    finds: "A skill or command that is named and missing.",
    action: "Correct the names of skills and commands that are gone",
    check,
};

#[rustfmt::skip]
const BUILT_IN: &[&str] = &[
    "batch", "claude-api", "clear", "code-review", "compact", "config", "context", "cost", "debug",
    "doctor", "help", "init", "loop", "mcp", "memory", "model", "plan", "resume", "review",
    "rewind", "run", "schedule", "security-review", "simplify", "status", "verify",
];

const SKILLS: DefinitionKind = DefinitionKind {
    level: LoadRole::Skill,
    nouns: &["skill", "slash command", "スキル", "技能", "스킬"],
    has_slash_form: true,
    built_in: BUILT_IN,
    paths: |name| {
        vec![format!(".claude/skills/{name}/SKILL.md"), format!(".claude/commands/{name}.md")]
    },
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    named_definitions::missing(project, &SKILLS)
}
