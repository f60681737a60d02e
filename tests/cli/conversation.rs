//! Plays the client's part: writes a transcript row by row, and sends hook payloads.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::world::{self, World};

pub struct Conversation<'w> {
    pub world: &'w World,
    pub id: String,
    pub transcript: PathBuf,
    /// The parent of the next row. Set it to an earlier row to rewind.
    pub last: Value,
    /// The time of the last row. Each is a second after the one before, and well before `NOW`.
    pub time: Timestamp,
    pub model: &'static str,
    pub usage: Value,
    rows: usize,
    scope: String,
}

impl<'w> Conversation<'w> {
    pub fn new(world: &'w World, id: &str) -> Self {
        Self {
            world,
            id: id.to_owned(),
            transcript: world.path(&format!("~/.claude/projects/repo/{id}.jsonl")),
            last: Value::Null,
            time: "2026-06-15T09:00:00Z".parse().unwrap(),
            model: "claude-opus-5-5",
            usage: json!({"input_tokens": 10, "cache_creation_input_tokens": 9000, "cache_read_input_tokens": 990}),
            rows: 0,
            scope: id.to_owned(),
        }
    }

    /// A subagent of this conversation, with a transcript of its own.
    pub fn subagent(&self, agent: &str) -> Self {
        let transcript =
            self.transcript.with_extension("").join(format!("subagents/agent-{agent}.jsonl"));
        Self {
            transcript,
            time: self.time,
            scope: agent.to_owned(),
            ..Self::new(self.world, &self.id)
        }
    }

    /// A new session that begins with a copy of this one's rows.
    pub fn fork(&self, id: &str) -> Self {
        let fork = Self { last: self.last.clone(), time: self.time, ..Self::new(self.world, id) };
        fs::copy(&self.transcript, &fork.transcript).unwrap();
        fork
    }

    pub fn append(&self, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.transcript.parent().unwrap()).unwrap();
        let mut file = OpenOptions::new().create(true).append(true).open(&self.transcript).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    /// Appends a row with these fields, and gives its uuid.
    pub fn row(&mut self, fields: Value) -> Value {
        self.rows += 1;
        self.time += SignedDuration::from_secs(1);
        let uuid = json!(format!("{}-row-{}", self.scope, self.rows));
        let base = json!({
            "parentUuid": self.last, "uuid": uuid, "timestamp": self.time, "cwd": self.world.repo,
            "sessionId": self.id, "version": "2.1.358", "isSidechain": self.scope != self.id,
        });
        self.append(format!("{}\n", merge(base, fields)));
        self.last = uuid.clone();
        uuid
    }

    pub fn prompt(&mut self) -> Value {
        self.row(json!({"type": "user", "message": {"role": "user", "content": "go on"}}))
    }

    fn assistant(&mut self, block: Value, stop: &str) -> Value {
        let id = format!("msg-{}-{}", self.scope, self.rows);
        let message = json!({"id": id, "model": self.model, "content": [block], "usage": self.usage, "stop_reason": stop});
        self.row(json!({"type": "assistant", "message": message}))
    }

    /// One request whose reply ends the turn.
    pub fn reply(&mut self) -> Value {
        self.assistant(json!({"type": "text", "text": "done"}), "end_turn")
    }

    /// One request whose reply calls a tool, and the tool's result.
    pub fn tool(&mut self, name: &str, input: Value, output: &str) -> Value {
        let id = format!("call-{}", self.rows);
        self.assistant(
            json!({"type": "tool_use", "id": id, "name": name, "input": input}),
            "tool_use",
        );
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
        self.row(json!({"type": "user", "message": {"role": "user", "content": [result]}}))
    }

    pub fn read(&mut self, name: &str) -> Value {
        self.tool("Read", json!({"file_path": self.world.path(name)}), "1\tx")
    }

    pub fn edit(&mut self, name: &str) -> Value {
        self.tool("Edit", json!({"file_path": self.world.path(name)}), "updated")
    }

    fn sent(&self, name: &str) -> Value {
        let kind = if name.ends_with("MEMORY.md") { "AutoMem" } else { "Project" };
        json!({"path": self.world.path(name), "type": kind, "content": self.world.read(name)})
    }

    pub fn attachment(&mut self, attachment: Value) -> Value {
        self.row(json!({"type": "attachment", "attachment": attachment}))
    }

    /// The client sends these launch files, as they are on disk now.
    pub fn launch(&mut self, names: &[&str]) -> Value {
        let files: Vec<_> = names.iter().map(|name| self.sent(name)).collect();
        self.attachment(json!({"type": "instructions", "files": files}))
    }

    /// The client loads this file on demand.
    pub fn nested(&mut self, name: &str) -> Value {
        self.attachment(json!({"type": "nested_memory", "path": self.world.path(name), "content": self.sent(name)}))
    }

    /// A compaction that keeps these earlier rows.
    pub fn compact(&mut self, kept: &[Value]) -> Value {
        let metadata = json!({"trigger": "manual", "preservedMessages": {"uuids": kept}});
        self.row(json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null, "compactMetadata": metadata}))
    }

    pub fn payload(&self, event: &str, fields: Value) -> Vec<u8> {
        let base = json!({
            "session_id": self.id, "transcript_path": self.transcript, "cwd": self.world.repo,
            "hook_event_name": event,
        });
        merge(base, fields).to_string().into_bytes()
    }

    /// Runs `inctx hook`, which must print nothing and exit with 0.
    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) {
        let run = world::run(&mut self.world.command(&["hook"]), &self.payload(event, fields));
        assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, "", ""));
    }

    #[track_caller]
    pub fn hook_start(&self) {
        self.hook("SessionStart", json!({"source": "startup"}));
    }

    #[track_caller]
    pub fn hook_load(&self, name: &str, reason: &str) {
        self.hook(
            "InstructionsLoaded",
            json!({"file_path": self.world.path(name), "load_reason": reason}),
        );
    }

    /// The statusline's input for this session.
    pub fn redraw_input(&self) -> Vec<u8> {
        let input = json!({"session_id": self.id, "transcript_path": self.transcript, "cwd": self.world.repo});
        input.to_string().into_bytes()
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        self.world.json(&["status", "--session", &self.id, "--json"])
    }

    /// One file's entry in `status`.
    #[track_caller]
    pub fn file(&self, name: &str) -> Value {
        let (status, path) = (self.status(), json!(self.world.path(name)));
        let file = status["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
        file.unwrap_or_else(|| panic!("{name} is not in {status:#}")).clone()
    }

    /// `state copies/loads/requests` of one file, such as `resident 1/2/7`.
    #[track_caller]
    pub fn brief(&self, name: &str) -> String {
        let file = self.file(name);
        format!(
            "{} {}/{}/{}",
            file["state"].as_str().unwrap(),
            file["copies"],
            file["loads"],
            file["requests"]
        )
    }

    pub fn ledger_path(&self) -> PathBuf {
        self.world.state.join(format!("sessions/{}.jsonl", self.id))
    }

    pub fn ledger(&self) -> Vec<Value> {
        self.ledger_text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The ledger's paths are the system's own, so on Windows they are respelled as output has them.
    pub fn ledger_text(&self) -> String {
        let text = fs::read_to_string(self.ledger_path()).unwrap();
        if cfg!(windows) { text.replace(r"\\", "/") } else { text }
    }

    pub fn delete_cache(&self) {
        fs::remove_dir_all(self.world.state.join("cache")).unwrap();
    }
}

fn merge(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

/// A repository with a root file, two packages that have one each, and an import.
pub fn monorepo() -> World {
    let world = World::new();
    world.write("CLAUDE.md", "Run make test before a commit.\n");
    world.write("api/CLAUDE.md", "Every handler checks the tenant. See @conventions.md\n");
    world.write("api/conventions.md", "Errors are problem+json.\n");
    world.write("web/CLAUDE.md", "Components live beside their tests.\n");
    world
}
