//! The setting or line that ends an item's cost. `instructions/listing/catalogue.rs` says what
//! each setting hides.

use std::path::Path;

use crate::client::item_kind::ItemKind;
use crate::report::figures::Report;
use crate::report::rows::ItemRow;
use crate::sys::read;

/// What the user can do about one item. The client's own items and a policy's have no remedy.
pub fn of(report: &Report, item: &ItemRow) -> Option<String> {
    let name = &item.name;
    if ["client", "managed", "unknown"].contains(&item.owner.as_str()) {
        return None;
    }
    let plugin = item.owner.strip_prefix("plugin:");
    match (&item.kind, plugin) {
        (ItemKind::AgentEntry, _) => Some(format!("add \"Agent({name})\" to permissions.deny")),
        (ItemKind::Tool | ItemKind::ToolEntry, _) => {
            Some(format!("add \"{name}\" to permissions.deny"))
        }
        (ItemKind::McpInstructions, _) => Some(format!("disable {name} in /mcp")),
        (ItemKind::OutputStyle, _) => Some("remove outputStyle from the settings".to_owned()),
        // `skillOverrides` does not reach a plugin's skills, and no setting turns one hook off.
        (ItemKind::SkillEntry | ItemKind::HookOutput, Some(plugin)) => Some(disable_plugin(plugin)),
        (ItemKind::SkillEntry, None) => {
            Some(format!("set skillOverrides.{name} to \"user-invocable-only\""))
        }
        (ItemKind::HookOutput, None) => {
            Some(format!("change the hook in {}", place_of_hook(report, item)?))
        }
        (ItemKind::Skill, None) => Some(format!("shorten {}", report.name(item.path.as_ref()?))),
        _ => None,
    }
}

/// The command that sets a plugin's `enabledPlugins` entry to false.
pub fn disable_plugin(plugin: &str) -> String {
    format!("run claude plugin disable {plugin}")
}

/// The event of a hook's output, without the matcher that can follow it.
pub fn event_of(hook: &ItemRow) -> &str {
    hook.name.split(':').next().unwrap_or(&hook.name)
}

/// The file that declares a hook, with the line of its event if the file still has that.
pub fn place_of_hook(report: &Report, hook: &ItemRow) -> Option<String> {
    let path = hook.path.as_ref()?;
    let mut place = report.name(path);
    let key = format!("\"{}\"", event_of(hook));
    if let Ok(file) = read::text(Path::new(path), read::MIB)
        && let Some(index) = file.content.lines().position(|line| line.contains(&key))
    {
        place += &format!(":{}", index + 1);
    }
    Some(place)
}
