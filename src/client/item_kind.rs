//! The kinds of injected text that are not instruction files.

use serde::{Deserialize, Serialize};

/// What an item is. `docs/items.md` describes each kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// The body of a skill or a command, which is sent when it is used.
    Skill,
    /// A skill's lines in the listing.
    SkillEntry,
    /// An agent's lines in the listing.
    AgentEntry,
    HookOutput,
    McpInstructions,
    /// A tool's definition.
    Tool,
    /// A tool's name in the list of deferred tools.
    ToolEntry,
    OutputStyle,
    SystemPrompt,
    /// The client's reminders, and its headings around other items.
    Other,
    /// A kind from a later release, which keeps its name.
    #[serde(untagged)]
    Unknown(String),
}

impl ItemKind {
    /// The kind as JSON spells it.
    pub fn name(&self) -> &str {
        match self {
            Self::Skill => "skill",
            Self::SkillEntry => "skill_entry",
            Self::AgentEntry => "agent_entry",
            Self::HookOutput => "hook_output",
            Self::McpInstructions => "mcp_instructions",
            Self::Tool => "tool",
            Self::ToolEntry => "tool_entry",
            Self::OutputStyle => "output_style",
            Self::SystemPrompt => "system_prompt",
            Self::Other => "other",
            Self::Unknown(name) => name,
        }
    }

    /// What a person would call this many items of the kind.
    pub fn words(&self, count: usize) -> &str {
        let (one, many) = match self {
            Self::Skill => ("skill", "skills"),
            Self::SkillEntry => ("skill listed", "skills listed"),
            Self::AgentEntry => ("agent listed", "agents listed"),
            Self::HookOutput => ("hook output", "hook outputs"),
            Self::McpInstructions => ("MCP instructions", "MCP instructions"),
            Self::Tool => ("tool", "tools"),
            Self::ToolEntry => ("deferred tool", "deferred tools"),
            Self::OutputStyle => ("output style", "output styles"),
            Self::SystemPrompt => ("system prompt", "system prompts"),
            Self::Other => ("notice", "notices"),
            Self::Unknown(name) => (name.as_str(), name.as_str()),
        };
        if count == 1 { one } else { many }
    }
}
