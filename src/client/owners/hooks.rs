//! Finds a hook in a table of events by the way that the transcript spells it.

use std::path::Path;

use serde_json::Value;

const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";

/// Whether `table` has a hook for `event` that a transcript would call `command`.
pub fn declares(table: &Value, event: &str, command: &str, plugin_root: Option<&Path>) -> bool {
    let command = match plugin_root.and_then(Path::to_str) {
        Some(root) => command.replace(root, PLUGIN_ROOT),
        None => command.to_owned(),
    };
    let mut hooks = items(&table[event]).iter().flat_map(|group| items(&group["hooks"]));
    hooks.any(|hook| spellings(hook).iter().any(|spelling| spelling.trim() == command.trim()))
}

/// A row names a hook by what it runs, or by the message that is shown while it runs.
fn spellings(hook: &Value) -> Vec<String> {
    let mut spellings = Vec::new();
    if let Some(command) = hook["command"].as_str() {
        let arguments = items(&hook["args"]).iter().filter_map(Value::as_str);
        spellings.push([command].into_iter().chain(arguments).collect::<Vec<_>>().join(" "));
    }
    for key in ["statusMessage", "prompt", "url"] {
        spellings.extend(hook[key].as_str().map(str::to_owned));
    }
    spellings
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
