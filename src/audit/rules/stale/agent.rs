//! A call of an agent that is not defined fails, and Claude does the work without its instructions.

use super::named_definitions::{self, DefinitionKind};
use crate::audit::file::LoadRole;
use crate::audit::finding::Finding;
use crate::audit::project::AuditedProject;
use crate::audit::rules::definition::AuditRule;

pub const RULE: AuditRule = AuditRule {
    id: "stale/agent",
    finds: "An agent that is named and missing.",
    action: "Correct the names of agents that are gone",
    check,
};

const AGENTS: DefinitionKind = DefinitionKind {
    level: LoadRole::Agent,
    nouns: &[
        "agent",
        "subagent",
        "sub agent",
        "エージェント",
        "サブエージェント",
        "子代理",
        "에이전트",
    ],
    has_slash_form: false,
    built_in: &["general-purpose", "explore", "plan", "claude-code-guide", "statusline-setup"],
    paths: |name| vec![format!(".claude/agents/{name}.md")],
};

fn check(project: &AuditedProject) -> Vec<Finding> {
    named_definitions::missing(project, &AGENTS)
}
