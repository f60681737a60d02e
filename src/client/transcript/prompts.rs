//! Rows under the user's role: what the user entered, and what the client wrote there itself.

use serde::{Deserialize, Serialize};

use super::injected::{Arrival, Injected, InjectedPart, OPENING_TAG, PartSource, WireText};
use super::row::{Row, key_of};
use crate::client::item_kind::ItemKind;

/// What the user enters that starts no turn, such as `/compact`, a `!` command or Esc.
const LOCAL_INPUTS: [&str; 4] =
    ["<command-name>", "<local-command-", "<bash-", "[Request interrupted"];
const NOTIFICATION: &str = "<task-notification>";
const SKILL_FOLDER: &str = "Base directory for this skill: ";
/// One reply uses fewer skills than this.
const MAX_SKILL_CALLS: usize = 16;

/// Whether a prompt is the client's word that a background task has ended.
pub fn is_notification(prompt: &str) -> bool {
    prompt.trim_start().starts_with(NOTIFICATION)
}

/// Whether a row is input of the user's that starts a turn.
pub fn is_prompt(row: &Row) -> bool {
    let text = row.message.texts.first().map_or(&b""[..], |text| text.word());
    let is_local = LOCAL_INPUTS.iter().any(|start| text.starts_with(start.as_bytes()));
    let is_notification = text.starts_with(NOTIFICATION.as_bytes())
        || row.origin.field("kind").word() == b"task-notification";
    row.is_user_input() && !is_local && !is_notification
}

/// A skill's body does not say whose it is. The row before it does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillUses {
    /// The key of each call of the Skill tool whose body is still to come, with the skill's name.
    calls: Vec<(u64, String)>,
    /// The slash command that the user has just entered.
    command: Option<String>,
}

impl SkillUses {
    /// Notes the skills that a reply or the user asks for.
    pub fn note(&mut self, row: &Row) {
        self.command = None;
        for call in row.message.calls.iter().filter(|call| call.name.word() == b"Skill") {
            let [skill, command] = call.input.pick(["skill", "command"]);
            let Some(name) = skill.string().or_else(|| command.string()) else { continue };
            if self.calls.len() == MAX_SKILL_CALLS {
                self.calls.remove(0);
            }
            self.calls.push((key_of(call.id), name.trim_start_matches('/').to_owned()));
        }
        if row.is_user_input()
            && let Some(text) = row.message.texts.first()
            && text.word().starts_with(b"<command-")
        {
            self.command = text.text().as_deref().and_then(command_name);
        }
    }

    /// The texts of a row that the client wrote under the user's role.
    pub fn read_meta(&mut self, row: &Row, has_moved: bool) -> Vec<Injected> {
        let mut name = self.command.take();
        if let Some(index) = self.calls.iter().position(|(id, _)| *id == key_of(row.source_call)) {
            name = Some(self.calls.remove(index).1);
        }
        let mut texts = Vec::new();
        for text in row.message.texts.iter().filter_map(|text| text.string()) {
            if text.trim().is_empty() {
                continue;
            }
            let wire = vec![WireText::of(&text)];
            let mut injected = Injected { name: "reminder".to_owned(), ..Injected::default() };
            if text.starts_with("<command-") {
                name = command_name(&text);
                injected.rest = text;
            } else if text.starts_with("<local-command-") || points_to_earlier_body(&text) {
                injected.rest = text;
            } else if let Some(name) = self.skill_of(&text, &mut name) {
                injected.parts.push(skill_body(&name, &text));
            } else if has_moved {
                injected = Injected::unfamiliar("relocated", text);
                injected.arrival = Arrival::LaunchChanges;
            } else {
                injected = Injected::unfamiliar("reminder", text);
            }
            texts.push(Injected { wire, is_message: true, ..injected });
        }
        texts
    }

    /// The skill whose body this text is, if it is one. Older clients do not name the call.
    fn skill_of(&mut self, text: &str, named: &mut Option<String>) -> Option<String> {
        if text.starts_with(OPENING_TAG) {
            return None;
        }
        if named.is_some() {
            return named.take();
        }
        let folder = skill_folder(text)?;
        let last_part = folder.rsplit(['/', '\\']).next().unwrap_or(folder);
        match self.calls.iter().rposition(|(_, name)| name.ends_with(last_part)) {
            Some(index) => Some(self.calls.remove(index).1),
            None => Some(last_part.to_owned()),
        }
    }
}

fn command_name(text: &str) -> Option<String> {
    let (name, _) = text.split_once("<command-name>")?.1.split_once("</command-name>")?;
    Some(name.trim().trim_start_matches('/').to_owned())
}

/// When Claude calls a skill whose body is still in context, the client sends one line instead.
fn points_to_earlier_body(text: &str) -> bool {
    text.starts_with("Skill /") && !text.contains('\n') && text.contains("already loaded")
}

fn skill_folder(body: &str) -> Option<&str> {
    body.strip_prefix(SKILL_FOLDER)?.lines().next()
}

/// The item for a skill's body, with the skill's folder if the text names one.
pub(super) fn skill_body(name: &str, text: &str) -> InjectedPart {
    let folder = skill_folder(text).map(str::to_owned);
    let source = folder.map_or(PartSource::Unknown, PartSource::SkillFolder);
    InjectedPart { source, ..InjectedPart::new(ItemKind::Skill, name, text) }
}

/// A skill's text without the lines that the client puts before and after what its file says.
pub fn written_part_of_skill(sent: &str) -> &str {
    let body = match sent.strip_prefix(SKILL_FOLDER) {
        Some(rest) => rest.split_once('\n').map_or("", |(_, body)| body),
        None => sent,
    };
    body.rsplit_once("\n\nARGUMENTS: ").map_or(body, |(body, _)| body)
}
