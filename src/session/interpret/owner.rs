//! Finds whom to ask for a change to an item.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::client::built_in;
use crate::client::item_kind::ItemKind;
use crate::client::owners::{Owners, Ownership};
use crate::client::transcript::{InjectedPart, PartSource};
use crate::lifecycle::{Hash, Item};
use crate::session::store::Session;

/// The owner of what is neither on the disk nor known to be built in, such as a deleted skill.
const UNKNOWN: &str = "unknown";

/// Finds the owner of each item, on the disk or else by the item's name.
#[derive(Default)]
pub(super) struct OwnerFinder {
    /// The owners on the disk, with the project that they were looked up for.
    on_disk: Option<(String, Owners)>,
    /// The client lists its own skills last, so those that follow one of them are its own too.
    is_among_built_in: bool,
}

impl OwnerFinder {
    /// The parts of another injected text follow.
    pub fn begin_text(&mut self) {
        self.is_among_built_in = false;
    }

    /// The item that the ledger is to list for one part of an injected text.
    pub fn item(&mut self, session: &Session, part: &InjectedPart, tokens: u64) -> Item {
        let Ownership { owner, path } = self
            .look_up(session, part)
            .unwrap_or_else(|| Ownership { owner: self.by_name(part), path: None });
        let program = match &part.source {
            PartSource::Command(command) => Some(Hash(xxh3_64(command.as_bytes()))),
            _ => None,
        };
        Item { kind: part.kind.clone(), name: part.name.clone(), owner, path, program, tokens }
    }

    /// The ownership that the disk shows.
    fn look_up(&mut self, session: &Session, part: &InjectedPart) -> Option<Ownership> {
        let project = session.state().project()?;
        self.on_disk.take_if(|(known, _)| known != project);
        let (_, owners) = self
            .on_disk
            .get_or_insert_with(|| (project.to_owned(), Owners::new(Path::new(project))));
        match (&part.kind, &part.source) {
            (_, PartSource::Owner(owner)) if owner == "client" => None,
            (ItemKind::HookOutput, PartSource::Command(command)) => {
                owners.of_hook(&part.name, command)
            }
            (ItemKind::Skill | ItemKind::SkillEntry, source) => {
                for folder in &session.now.cursor.carry_over.skill_folders {
                    owners.add_skill_folder(folder);
                }
                owners.of_skill(&part.name).or_else(|| match source {
                    PartSource::SkillFolder(folder) => owners.of_skill_folder(folder),
                    _ => None,
                })
            }
            (ItemKind::AgentEntry, _) => owners.of_agent(&part.name),
            (ItemKind::OutputStyle, _) => owners.of_output_style(&part.name),
            _ => None,
        }
    }

    /// The owner of an item that has no file, or whose file has gone.
    fn by_name(&mut self, part: &InjectedPart) -> String {
        if let PartSource::Owner(owner) = &part.source {
            return owner.clone();
        }
        let name = part.name.as_str();
        match part.kind {
            ItemKind::McpInstructions => format!("mcp:{}", built_in::server_in_tool_names(name)),
            ItemKind::Tool | ItemKind::ToolEntry => built_in::server_of_tool(name)
                .map_or("client".to_owned(), |server| format!("mcp:{server}")),
            ItemKind::Skill
            | ItemKind::SkillEntry
            | ItemKind::AgentEntry
            | ItemKind::OutputStyle => {
                if let Some((plugin, _)) = name.split_once(':') {
                    return format!("plugin:{plugin}");
                }
                let is_built_in = built_in::has(&part.kind, name);
                self.is_among_built_in |= is_built_in && part.kind == ItemKind::SkillEntry;
                if is_built_in || self.is_among_built_in { "client" } else { UNKNOWN }.to_owned()
            }
            ItemKind::HookOutput => UNKNOWN.to_owned(),
            ItemKind::SystemPrompt | ItemKind::Other | ItemKind::Unknown(_) => "client".to_owned(),
        }
    }
}
