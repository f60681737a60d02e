//! What the client brings itself, and how it names what an MCP server brings.

use super::item_kind::ItemKind;

const SKILLS: [&str; 20] = [
    "batch",
    "claude-api",
    "code-review",
    "dataviz",
    "debug",
    "fewer-permission-prompts",
    "init",
    "keybindings-help",
    "less-permission-prompts",
    "loop",
    "plugin-authoring",
    "review",
    "run",
    "schedule",
    "security-review",
    "simplify",
    "statusline",
    "update-config",
    "verify",
    "workflow-authoring",
];
const AGENTS: [&str; 7] = [
    "Explore",
    "Plan",
    "claude",
    "claude-code-guide",
    "fork",
    "general-purpose",
    "statusline-setup",
];
const OUTPUT_STYLES: [&str; 4] = ["Concise", "Explanatory", "Learning", "Proactive"];

/// Whether some release of the client has an item of this kind and name.
pub fn has(kind: &ItemKind, name: &str) -> bool {
    match kind {
        ItemKind::Skill | ItemKind::SkillEntry => SKILLS.contains(&name),
        ItemKind::AgentEntry => AGENTS.contains(&name),
        ItemKind::OutputStyle => OUTPUT_STYLES.contains(&name),
        _ => false,
    }
}

/// The server of a tool that is named `mcp__SERVER__TOOL`.
pub fn server_of_tool(tool: &str) -> Option<&str> {
    Some(tool.strip_prefix("mcp__")?.split_once("__")?.0)
}

/// A server's name as the names of its tools spell it.
pub fn server_in_tool_names(server: &str) -> String {
    server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
