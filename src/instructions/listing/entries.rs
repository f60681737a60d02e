//! The line that the client lists for one skill or agent.
//!
//! A skill's entry is its `description` and `when_to_use` on one line, cut at
//! `skillListingMaxDescChars`. With no description, or with YAML that does not parse, the first
//! line of its text stands in. A plugin's skill is then not listed at all.

use super::definition::{Definition, Obstacle, Owner};
use super::header::Header;
use crate::client::plugins::Component;
use crate::instructions::markdown::is_space;

/// A first line that stands in for a description is cut at this length.
const MAX_FIRST_LINE: usize = 100;

/// The tools that an agent with a memory gets beside those that it names.
const MEMORY_TOOLS: [&str; 3] = ["Write", "Edit", "Read"];

/// The length of a text as the client measures it, in UTF-16 units.
pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Gives a skill or a command its entry, or the obstacle that keeps it from having one.
pub fn describe_skill(skill: &mut Definition, header: &Header, max_description: usize) {
    skill.obstacle = header.breakage.clone();
    let when_to_use = header.scalar("when_to_use");
    let mut description = match header.scalar("description") {
        Some(description) => description.to_owned(),
        None if when_to_use.is_none() && matches!(skill.owner, Owner::Plugin(_)) => {
            skill.obstacle.get_or_insert(Obstacle::MissingField("description"));
            return;
        }
        None => match &header.first_line {
            Some(line) => shortened(line, MAX_FIRST_LINE, "..."),
            None if skill.kind == Component::Command => "Custom command".to_owned(),
            None => "Skill".to_owned(),
        },
    };
    if let Some(when_to_use) = when_to_use {
        description += &format!(" - {when_to_use}");
    }
    let words: Vec<_> = description.split(is_space).filter(|word| !word.is_empty()).collect();
    // The client escapes angle brackets before it cuts, and in a skill's entry alone.
    let description = words.join(" ").replace('<', "&lt;").replace('>', "&gt;");
    if length(&description) > max_description {
        let cut = Obstacle::CutShort { kept: max_description, of: length(&description) };
        skill.obstacle = Some(cut);
    }
    let description = shortened(&description, max_description, "…");
    skill.entry = Some(format!("- {}: {description}", skill_label(skill, header)));
    if header.is_on("disable-model-invocation") {
        skill.unlist(Obstacle::SwitchedOff("disable-model-invocation".to_owned()));
    }
}

/// A skill is named after its folder. Another `name` in its frontmatter follows in brackets.
fn skill_label(skill: &Definition, header: &Header) -> String {
    let other_name = match (header.scalar("name"), &skill.owner) {
        (Some(name), Owner::Plugin(plugin)) if !name.starts_with(&format!("{plugin}:")) => {
            format!("{plugin}:{name}")
        }
        (Some(name), _) => name.to_owned(),
        (None, _) => return skill.name.clone(),
    };
    if skill.kind == Component::Command || other_name == skill.name {
        return skill.name.clone();
    }
    format!("{} ({other_name})", skill.name)
}

/// Gives an agent its name and its entry, or the obstacle that keeps it from having one. It comes
/// with the name that its path gives it, which only a plugin's agent may keep.
pub fn describe_agent(agent: &mut Definition, header: &Header) {
    let name = header.string("name");
    let description = header.string("description").map(|text| text.replace("\\n", "\n"));
    agent.obstacle = header.breakage.clone();
    let description = if let Owner::Plugin(plugin) = &agent.owner {
        if let Some(name) = name
            && let Some((prefix, _)) = agent.name.rsplit_once(':')
        {
            agent.name = format!("{prefix}:{name}");
        }
        description.unwrap_or_else(|| format!("Agent from {plugin} plugin"))
    } else {
        let Some(name) = name else {
            agent.obstacle.get_or_insert(Obstacle::MissingField("name"));
            return;
        };
        agent.name = name.to_owned();
        if name.contains(':') || name.starts_with('-') {
            agent.obstacle = Some(Obstacle::InvalidName);
            return;
        }
        let Some(description) = description else {
            agent.obstacle = Some(Obstacle::MissingField("description"));
            return;
        };
        description
    };
    agent.entry = Some(format!("- {}: {description} (Tools: {})", agent.name, tools(header)));
}

/// The tools of an agent, as its entry names them.
fn tools(header: &Header) -> String {
    let mut allowed = tool_names(header, "tools");
    let denied = tool_names(header, "disallowedTools");
    if allowed.is_empty() || allowed.contains(&"*") {
        if denied.is_empty() {
            return "All tools".to_owned();
        }
        return format!("All tools except {}", denied.join(", "));
    }
    if header.scalar("memory").is_some() {
        for tool in MEMORY_TOOLS {
            if !allowed.contains(&tool) {
                allowed.push(tool);
            }
        }
    }
    allowed.retain(|tool| !denied.contains(tool));
    if allowed.is_empty() { "None".to_owned() } else { allowed.join(", ") }
}

/// Commas and spaces separate tools, except inside the brackets of `Bash(git log:*)`.
fn tool_names<'a>(header: &'a Header, key: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for list in header.strings(key) {
        let mut start = 0;
        let mut is_in_brackets = false;
        for (at, c) in list.char_indices() {
            match c {
                '(' => is_in_brackets = true,
                ')' => is_in_brackets = false,
                ',' | ' ' if !is_in_brackets => {
                    names.push(list[start..at].trim());
                    start = at + 1;
                }
                _ => {}
            }
        }
        names.push(list[start..].trim());
    }
    names.retain(|name| !name.is_empty());
    names
}

/// A text of at most `max_length`, which ends in `ellipsis` if it had to be cut.
fn shortened(text: &str, max_length: usize, ellipsis: &str) -> String {
    if length(text) <= max_length {
        return text.to_owned();
    }
    let kept = max_length.saturating_sub(length(ellipsis));
    String::from_utf16_lossy(&text.encode_utf16().take(kept).collect::<Vec<_>>()) + ellipsis
}
