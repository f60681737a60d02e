//! Our entries in one settings file: how they are found, and how they are written.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::command::{self, OurCommand, PROGRAM};
use super::extensions;
use super::registration::Registration;
use super::settings::{self, SettingsScope};

/// The key of the hooks in a settings file, and of the list in each matcher group.
pub const HOOKS: &str = "hooks";
/// The key of the statusline.
pub const STATUSLINE: &str = "statusLine";
/// The key of an entry's command, and also the `type` of such an entry.
pub const COMMAND: &str = "command";
/// The key of an entry's kind.
pub const TYPE: &str = "type";

/// One of our hooks, at `hooks.<event>[group].hooks[index]`.
#[derive(Clone, Debug)]
pub struct Hook {
    pub event: String,
    pub group: usize,
    pub index: usize,
    pub call: OurCommand,
    /// Its `command` and `args` as they are written.
    spelling: [Value; 2],
    matcher: Option<String>,
    background: bool,
    /// The client skips a hook without its `type`.
    typed: bool,
}

impl Hook {
    /// Whether this is one of the guard's hooks.
    pub fn guards(&self) -> bool {
        self.call.has_flag("--guard")
    }

    /// Whether the client takes the two for one hook, and so runs it once.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.event == other.event && self.spelling == other.spelling
    }

    /// Whether this makes `wanted` needless. A guard's hook does the plain one's work as well.
    pub fn covers(&self, wanted: &Registration) -> bool {
        let plain = !wanted.args.contains(&"--guard");
        self.fulfils(wanted) || plain && self.guards() && self.event == wanted.event
    }

    /// Whether this is registered as `wanted` says, whatever program it names.
    pub fn fulfils(&self, wanted: &Registration) -> bool {
        self.typed
            && self.event == wanted.event
            && self.matcher.as_deref() == wanted.matcher
            && self.background == wanted.background
            && self.call.args == wanted.args
    }
}

/// Our hooks, in the order of the file within each event.
pub fn hooks(settings: &Value) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for HookEntry { event, group, index, matcher, value } in entries(settings) {
        let Some(call) = call(value) else { continue };
        hooks.push(Hook {
            event: event.to_owned(),
            group,
            index,
            call,
            spelling: [value[COMMAND].clone(), value["args"].clone()],
            // An empty matcher and `*` match everything, as no matcher does.
            matcher: matcher.filter(|matcher| !matches!(*matcher, "" | "*")).map(str::to_owned),
            background: value["async"] == true,
            typed: value[TYPE] == COMMAND,
        });
    }
    hooks
}

/// One hook that runs a command.
pub struct HookCommand<'a> {
    pub event: &'a str,
    /// A line for the shell, or a program if there are `args`.
    pub command: &'a str,
    pub args: Option<Vec<&'a str>>,
}

/// The command of every hook in a settings file, whoever wrote it.
pub fn hook_commands(settings: &Value) -> Vec<HookCommand<'_>> {
    let mut commands = Vec::new();
    for HookEntry { event, value: entry, .. } in entries(settings) {
        if let Some(command) = entry[COMMAND].as_str() {
            let args = entry["args"]
                .as_array()
                .map(|args| args.iter().filter_map(Value::as_str).collect());
            commands.push(HookCommand { event, command, args });
        }
    }
    commands
}

/// The events on which a command of the user's own making runs our hook among other things.
pub fn composed_hooks(settings: &Value) -> Vec<&str> {
    let mut events = Vec::new();
    for HookEntry { event, value, .. } in entries(settings) {
        if call(value).is_none() && value[COMMAND].as_str().is_some_and(command::mentions_us) {
            events.push(event);
        }
    }
    events
}

/// Anybody's hook, at `hooks.<event>[group].hooks[index]`.
struct HookEntry<'a> {
    event: &'a str,
    group: usize,
    index: usize,
    matcher: Option<&'a str>,
    value: &'a Value,
}

fn entries(settings: &Value) -> Vec<HookEntry<'_>> {
    let mut entries = Vec::new();
    for (event, groups) in settings[HOOKS].as_object().into_iter().flatten() {
        for (group, group_value) in groups.as_array().into_iter().flatten().enumerate() {
            let matcher = group_value["matcher"].as_str();
            for (index, value) in group_value[HOOKS].as_array().into_iter().flatten().enumerate() {
                entries.push(HookEntry { event, group, index, matcher, value });
            }
        }
    }
    entries
}

fn call(entry: &Value) -> Option<OurCommand> {
    let command = entry[COMMAND].as_str()?;
    let Some(args) = entry["args"].as_array() else { return OurCommand::parse(command) };
    OurCommand::direct(command, args.iter().filter_map(Value::as_str).map(str::to_owned).collect())
}

/// Whose statusline a settings file holds.
#[derive(Debug)]
pub enum Statusline<'a> {
    Unset,
    /// Our command line, and what it calls.
    Ours(&'a str, OurCommand),
    /// The user's own command, which runs ours among other things.
    Composed,
    /// Somebody else's command line.
    Theirs(&'a str),
}

/// The statusline of one settings file.
pub fn statusline(settings: &Value) -> Statusline<'_> {
    let line = settings[STATUSLINE][COMMAND].as_str().filter(|line| !line.trim().is_empty());
    let Some(line) = line else { return Statusline::Unset };
    match OurCommand::parse(line) {
        Some(call) => Statusline::Ours(line, call),
        None if command::mentions_us(line) => Statusline::Composed,
        None => Statusline::Theirs(line),
    }
}

/// Whether the statusline lacks its `type`, for which the client ignores the whole file.
pub fn statusline_lacks_type(settings: &Value) -> bool {
    settings[STATUSLINE].is_object() && settings[STATUSLINE][TYPE] != COMMAND
}

/// The statusline that ours hides from a narrower scope, which `statusline --inherit` runs.
pub fn inherited_statusline(project: &Path) -> Option<String> {
    [SettingsScope::Project, SettingsScope::User].into_iter().find_map(|scope| {
        match statusline(&settings::read(&scope.file(project)?).ok()??) {
            Statusline::Theirs(line) => Some(line.to_owned()),
            Statusline::Ours(_, call) => call.wrapped().map(str::to_owned),
            Statusline::Unset | Statusline::Composed => None,
        }
    })
}

/// Whether this file turns our plugin on or off, from whichever marketplace.
pub fn plugin_enabled(settings: &Value) -> Option<bool> {
    let plugins = settings["enabledPlugins"].as_object()?;
    let ours = plugins.iter().filter(|(id, _)| is_our_plugin(id));
    ours.map(|(_, enabled)| enabled != false && !enabled.is_null()).max()
}

/// Whether the client has fetched our plugin. Settings copied from elsewhere can enable it without.
pub fn plugin_installed() -> bool {
    let list = extensions::installed_plugins_file().and_then(|file| settings::read(&file).ok()?);
    let list: Value = list.unwrap_or_default();
    list["plugins"].as_object().is_some_and(|plugins| plugins.keys().any(|id| is_our_plugin(id)))
}

fn is_our_plugin(id: &str) -> bool {
    id.split('@').next() == Some(PROGRAM)
}

/// A matcher group that holds one hook of ours. With the path of a `program` it has `args`, so the
/// client starts no shell. Without one it is for a shared file, and needs a shell to look for inctx.
pub fn hook_group(program: Option<&str>, registration: &Registration) -> impl Serialize {
    #[derive(Serialize)]
    struct HookGroup {
        #[serde(skip_serializing_if = "Option::is_none")]
        matcher: Option<&'static str>,
        hooks: [CommandHook; 1],
    }
    let Registration { matcher, background, args, .. } = *registration;
    let timeout = registration.timeout_seconds();
    let command = match program {
        Some(program) => CommandHook { args, ..CommandHook::new(program) },
        None => CommandHook::new(&command::if_installed(args)),
    };
    HookGroup { matcher, hooks: [CommandHook { background, timeout, ..command }] }
}

/// The value of `statusLine` that runs this command line.
pub fn statusline_entry(line: &str) -> impl Serialize + use<> {
    CommandHook::new(line)
}

#[derive(Serialize)]
struct CommandHook {
    r#type: &'static str,
    command: String,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    args: &'static [&'static str],
    #[serde(rename = "async", skip_serializing_if = "std::ops::Not::not")]
    background: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<u32>,
}

impl CommandHook {
    fn new(command: &str) -> Self {
        Self {
            r#type: COMMAND,
            command: command.to_owned(),
            args: &[],
            background: false,
            timeout: None,
        }
    }
}
