//! What the client hands to a hook, and what a hook may answer.
//!
//! Client 2.1.358 treats its hooks in these ways:
//!
//! - It does not wait for `InstructionsLoaded`. Several run at once and in no order, as early as
//!   before `SessionStart` and as late as after `Stop`. Their `load_reason` is `session_start`,
//!   `nested_traversal`, `path_glob_match`, `include` or `compact`.
//! - A subagent's loads come under its parent's `session_id`.
//! - A compaction fires `PreCompact`, `SubagentStop`, `SessionStart` and `PostCompact`. Only the
//!   first and the last have its `trigger`, and the last has the whole summary. The boundary
//!   reaches the transcript after that, by the next redraw or prompt. The launch files are reported
//!   again only with the next prompt.
//! - Exit code 2 blocks the prompt or the tool, and on some events stdout joins the context. One
//!   hook's `additionalContext` is cut at 10,000 characters.
//! - A hook's `cwd` follows `cd`, and `CLAUDE_PROJECT_DIR` does not.
//! - An `async` hook that prints nothing leaves no trace in the request, in the transcript or on
//!   the screen. The exceptions are `PreCompact` and `PostCompact`, where any hook adds a line to
//!   the context.
//! - A hook that is spelled the same in two settings files runs once.
//!
//! No hook reports these, so they come from the transcript alone:
//!
//! - The files that the client restores after a compaction. Each counts by itself, and loads no
//!   others.
//! - `MEMORY.md`, a rewind, and an instruction file that is opened with Read, `cat` or `@`.
//! - What a resumed or forked conversation already holds. A resume after an edit adds a second copy
//!   of the edited file.

use anyhow::{Context, Result};
use serde_json::json;

use super::transcript::ToolCall;
use crate::sys::scan::{Raw, Scanner};

const MAX_FIELD: usize = 4096;

/// One hook's input.
#[derive(Debug)]
pub struct Payload {
    pub session_id: String,
    pub transcript_path: Option<String>,
    pub cwd: Option<String>,
    /// The subagent that the event happened in. Loads name it only from client 2.1.288.
    pub agent: Option<String>,
    pub event: HookEvent,
    event_name: String,
}

/// What has happened, with the fields that we use.
#[derive(Debug, PartialEq)]
pub enum HookEvent {
    /// `source` is `startup`, `resume`, `fork`, `clear` or `compact`.
    Start {
        source: String,
    },
    Load(ReportedLoad),
    Prompt {
        text: String,
    },
    Compacted {
        trigger: Option<String>,
    },
    BeforeTool(Option<ToolCall>),
    /// `took_ms` is known for a single tool, not for a batch.
    AfterTools {
        calls: Vec<ToolCall>,
        took_ms: Option<u64>,
    },
    Stop,
    SubagentStop,
    End,
    Other,
}

/// An instruction file that the client has just loaded.
#[derive(Debug, PartialEq)]
pub struct ReportedLoad {
    pub path: String,
    pub reason: String,
    pub trigger: Option<String>,
    pub importer: Option<String>,
    pub at_launch: bool,
    pub is_rule: bool,
}

impl Payload {
    /// A field of an unexpected type counts as missing, and an unknown event is no error.
    pub fn parse(json: &[u8]) -> Result<Self> {
        let object = Scanner::new(json).raw().context("the hook's payload is not valid JSON")?;
        let [session, transcript, cwd, agent, name] =
            object.pick(["session_id", "transcript_path", "cwd", "agent_id", "hook_event_name"]);
        Ok(Self {
            session_id: filled(session).context("the hook's payload has no session_id")?,
            transcript_path: filled(transcript),
            cwd: filled(cwd),
            agent: filled(agent),
            event: HookEvent::parse(name, object, cwd)?,
            event_name: name.string().unwrap_or_default(),
        })
    }

    /// The client's own name for the event.
    pub fn event_name(&self) -> &str {
        &self.event_name
    }

    /// The answer that adds `text` to the conversation.
    pub fn add_context(&self, text: &str) -> String {
        let output = json!({ "hookEventName": self.event_name, "additionalContext": text });
        json!({ "hookSpecificOutput": output }).to_string()
    }

    /// The answer that refuses a tool call and tells Claude why.
    pub fn refuse_tool(&self, why: &str) -> String {
        let output = json!({
            "hookEventName": self.event_name,
            "permissionDecision": "deny",
            "permissionDecisionReason": why,
        });
        json!({ "hookSpecificOutput": output }).to_string()
    }
}

impl HookEvent {
    fn parse(name: Raw, object: Raw, cwd: Raw) -> Result<Self> {
        let field = |name| object.pick([name])[0];
        let call = |call: Raw| {
            let [name, input] = call.pick(["tool_name", "tool_input"]);
            ToolCall::parse(name, input, cwd)
        };
        Ok(match name.word() {
            b"SessionStart" => {
                Self::Start { source: filled(field("source")).unwrap_or_else(|| "startup".into()) }
            }
            b"InstructionsLoaded" => Self::Load(ReportedLoad::parse(object)?),
            b"UserPromptSubmit" => {
                Self::Prompt { text: field("prompt").string().unwrap_or_default() }
            }
            b"PostCompact" => Self::Compacted { trigger: filled(field("trigger")) },
            b"PreToolUse" => Self::BeforeTool(call(object)),
            b"PostToolUse" => Self::AfterTools {
                calls: call(object).into_iter().collect(),
                took_ms: field("duration_ms").number(),
            },
            b"PostToolBatch" => Self::AfterTools {
                calls: field("tool_calls").items().into_iter().filter_map(call).collect(),
                took_ms: None,
            },
            b"Stop" => Self::Stop,
            b"SubagentStop" => Self::SubagentStop,
            b"SessionEnd" => Self::End,
            _ => Self::Other,
        })
    }
}

impl ReportedLoad {
    fn parse(object: Raw) -> Result<Self> {
        let [path, reason, trigger, parent] =
            object.pick(["file_path", "load_reason", "trigger_file_path", "parent_file_path"]);
        let trigger = filled(trigger);
        Ok(Self {
            path: filled(path).context("the InstructionsLoaded payload has no file_path")?,
            at_launch: match reason.word() {
                b"session_start" | b"compact" => true,
                b"include" => trigger.is_none(),
                _ => false,
            },
            is_rule: reason.word() == b"path_glob_match",
            reason: filled(reason).unwrap_or_else(|| "unknown".into()),
            trigger,
            importer: filled(parent),
        })
    }
}

/// The folder in which the client was started, as it tells its hooks.
pub fn project_dir() -> Option<String> {
    std::env::var("CLAUDE_PROJECT_DIR").ok().filter(|folder| !folder.is_empty())
}

/// A field goes into the ledger, so one that is longer than any path counts as missing.
fn filled(value: Raw) -> Option<String> {
    value.string().filter(|text| (1..=MAX_FIELD).contains(&text.len()))
}
