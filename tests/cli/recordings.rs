//! Replays recordings of the real client through the binary, and compares `status` with the
//! requests that the client sent. `tests/conformance/record` makes them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use tokwc::claude::{ClaudeTokenizer, ClaudeVersion};

use crate::world::{self, World};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Order {
    HooksFirst,
    RowsFirst,
    /// As for a session that began before the install.
    NoHooks,
}

/// One line of a recording. Each kind of line has its own few of these fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    /// A file that gets `text`, becomes a `link`, or else is removed.
    file: Option<String>,
    text: Option<String>,
    link: Option<String>,
    /// A transcript that gets `row`, with its fields in the client's order.
    transcript: Option<String>,
    row: Option<Box<RawValue>>,
    hook: Option<Value>,
    /// The time at which a step ends, with the `requests` that its `session` sent during it.
    step_ends: Option<String>,
    session: Option<String>,
    requests: Vec<Request>,
}

#[derive(Deserialize)]
struct Request {
    kind: String,
    model: String,
    copies: Vec<SentCopy>,
}

#[derive(Deserialize)]
struct SentCopy {
    /// A file's path, or an item's `KIND:NAME`.
    name: String,
    /// Only a file's copy has its text.
    text: Option<String>,
    /// The request wrote it to the prompt cache, and did not read it from there.
    is_written: bool,
}

/// The recording with this world's folder in it. That changes its messages, and so their hashes.
fn load(name: &str, world: &World) -> String {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/recordings/{name}.jsonl"));
    let root = world.root.to_str().unwrap();
    let slug = root.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let rooted = fs::read_to_string(file).unwrap().replace("{root}", root);
    let rooted = rooted.replace("{root-slug}", &slug);
    let mut recording = rooted.clone();
    for line in rooted.lines().filter(|line| line.contains(r#""hash":"#)) {
        let line: Value = serde_json::from_str(line).unwrap();
        let holder = line.get("row").unwrap_or(&line);
        let mut message = holder["message"].clone();
        message.sort_all_objects();
        let digest = Sha256::digest(message.to_string());
        let hash: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        recording = recording.replace(holder["hash"].as_str().unwrap(), &hash);
    }
    recording
}

fn replay(name: &str, order: Order) {
    let world = World::new();
    let recording = load(name, &world);
    let lines: Vec<Line> =
        recording.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut sent_by_session: BTreeMap<&str, Vec<&Request>> = BTreeMap::new();
    let mut compared = 0;
    for (index, step) in lines.split_inclusive(|line| line.step_ends.is_some()).enumerate() {
        let end = step.last().unwrap();
        let now = end.step_ends.as_deref().unwrap();
        step.iter().for_each(change_file);
        if order == Order::HooksFirst {
            send_hooks(&world, now, step);
        }
        step.iter().for_each(append_row);
        if order == Order::RowsFirst {
            send_hooks(&world, now, step);
        }
        let Some(session) = &end.session else { continue };
        let sent = sent_by_session.entry(session).or_default();
        sent.extend(&end.requests);
        let status = run_at(&world, now, &["status", "--json", "--session", session], "");
        let comparison = Comparison {
            label: format!("{name}, {order:?}, step {}", index + 1),
            recording: &recording,
            status: serde_json::from_str(&status).unwrap(),
            sent,
        };
        comparison.check_copies();
        compared += 1;
        // A fork's totals take in the part of its parent's history that was copied into it.
        if is_fork(&lines, session) {
            continue;
        }
        assert_eq!(comparison.status["requests"], comparison.requests("main").count());
        comparison.check_requests("main", "requests");
        // A client that writes no records tells neither where the cache ends, nor what its
        // subagents carry.
        if recording.contains(r#""type":"api-request""#) {
            comparison.check_requests("subagent", "subagent_requests");
            comparison.check_cost("main", "cost_usd");
            comparison.check_cost("subagent", "subagent_cost_usd");
            comparison.check_verification();
        }
    }
    assert!(compared >= 2, "{name} compares only {compared} steps");
}

fn is_fork(lines: &[Line], session: &str) -> bool {
    let mut hooks = lines.iter().filter_map(|line| line.hook.as_ref());
    hooks.any(|hook| hook["source"] == "fork" && hook["session_id"] == session)
}

fn run_at(world: &World, now: &str, args: &[&str], input: &str) -> String {
    world::run(world.command(args).env("INCTX_NOW", now), input.as_bytes()).ok()
}

fn send_hooks(world: &World, now: &str, step: &[Line]) {
    for hook in step.iter().filter_map(|line| line.hook.as_ref()) {
        assert_eq!(run_at(world, now, &["hook"], &hook.to_string()), "");
    }
}

fn change_file(line: &Line) {
    let Some(path) = line.file.as_deref().map(Path::new) else { return };
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    match (&line.text, &line.link) {
        (Some(text), _) => fs::write(path, text).unwrap(),
        (_, Some(target)) => std::os::unix::fs::symlink(target, path).unwrap(),
        _ => fs::remove_file(path).unwrap(),
    }
}

fn append_row(line: &Line) {
    let (Some(path), Some(row)) = (&line.transcript, &line.row) else { return };
    fs::create_dir_all(Path::new(path).parent().unwrap()).unwrap();
    let mut file = OpenOptions::new().create(true).append(true).open(path).unwrap();
    writeln!(file, "{row}").unwrap();
}

/// What `status` says of a session after one step, beside all that the session has sent so far.
struct Comparison<'a> {
    label: String,
    recording: &'a str,
    status: Value,
    sent: &'a [&'a Request],
}

impl Comparison<'_> {
    /// The files, and the items that the scenario has marked.
    fn entries(&self) -> BTreeMap<String, &Value> {
        let mut entries = BTreeMap::new();
        for file in self.status["files"].as_array().unwrap() {
            entries.insert(file["path"].as_str().unwrap().to_owned(), file);
        }
        for item in self.status["items"].as_array().unwrap() {
            let name = [&item["kind"], &item["name"]].map(|part| part.as_str().unwrap()).join(":");
            if self.recording.contains(&format!("RIGMARK[{name}]")) {
                entries.insert(name, item);
            }
        }
        entries
    }

    fn requests<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Request> {
        self.sent.iter().copied().filter(move |request| request.kind == kind)
    }

    /// What is in context is what the latest request carried, in copies and in tokens.
    fn check_copies(&self) {
        let label = &self.label;
        let mut copies: BTreeMap<String, u64> = BTreeMap::new();
        let mut file_tokens = 0;
        for copy in &self.requests("main").last().unwrap().copies {
            *copies.entry(copy.name.clone()).or_default() += 1;
            file_tokens += copy.text.as_deref().map_or(0, tokens);
        }
        let mut claimed = BTreeMap::new();
        for (name, entry) in self.entries() {
            if entry["in_context"] == true {
                claimed.insert(name, entry["copies"].as_u64().unwrap());
            }
        }
        assert_eq!(claimed, copies, "{label}: copies");
        assert_eq!(self.status["tokens"], file_tokens, "{label}: tokens");
    }

    /// `field` of each entry is the number of requests of this kind that carried it.
    fn check_requests(&self, kind: &str, field: &str) {
        let mut carried: BTreeMap<String, u64> = BTreeMap::new();
        for request in self.requests(kind) {
            let names: BTreeSet<_> = request.copies.iter().map(|copy| &copy.name).collect();
            for name in names {
                *carried.entry(name.clone()).or_default() += 1;
            }
        }
        let mut claimed = BTreeMap::new();
        for (name, entry) in self.entries() {
            if let Some(requests @ 1..) = entry[field].as_u64() {
                claimed.insert(name, requests);
            }
        }
        assert_eq!(claimed, carried, "{}: {field}", self.label);
    }

    /// `field` of each file is what the requests of this kind paid for its copies.
    fn check_cost(&self, kind: &str, field: &str) {
        for file in self.status["files"].as_array().unwrap() {
            let path = file["path"].as_str().unwrap();
            let mut paid = 0.0;
            for request in self.requests(kind) {
                let copies = request.copies.iter().filter(|copy| copy.name == path);
                paid += copies.map(|copy| cost(&request.model, copy)).sum::<f64>();
            }
            let claimed = file[field].as_f64().unwrap_or(0.0);
            let is_right = (claimed - paid).abs() < 1e-9;
            assert!(is_right, "{}: {field} of {path} is {claimed}, not {paid}", self.label);
        }
    }

    /// The records were read, and not only the rows beside them.
    fn check_verification(&self) {
        let verified = self.status["requests_verified"].as_u64().unwrap();
        let requests = self.requests("main").count() as u64;
        assert!(verified >= requests, "{}: {verified} of {requests} verified", self.label);
    }
}

/// The tokens of a text, without those of the message that the tokenizer puts around it.
fn tokens(text: &str) -> u64 {
    let tokenizer = ClaudeTokenizer::new(ClaudeVersion::V5_5);
    (tokenizer.token_count(text.trim()) + 1 - tokenizer.token_count("a")) as u64
}

/// What one request paid for one copy, at the list prices of the recorded models.
fn cost(model: &str, copy: &SentCopy) -> f64 {
    let (write, read) = match model {
        "claude-opus-5-6" => (5.0, 0.2),
        "claude-sonnet-5-6" => (2.5, 0.1),
        _ => panic!("no price for {model}"),
    };
    let usd_per_million = if copy.is_written { write } else { read };
    copy.text.as_deref().map_or(0, tokens) as f64 * usd_per_million / 1e6
}

macro_rules! recordings {
    ($($test:ident: $name:literal,)*) => {$(
        #[test]
        fn $test() {
            for order in [Order::HooksFirst, Order::RowsFirst] {
                replay($name, order);
            }
        }
    )*};
}

recordings! {
    lifecycle: "lifecycle@2.1.358",
    automatic_compaction: "auto-compaction@2.1.358",
    files_edited_while_resident: "edited@2.1.358",
    parallel_reads: "parallel-reads@2.1.358",
    silent_restore: "silent-restore@2.1.358",
    subagents: "subagent@2.1.358",
    forked_subagent: "forked-subagent@2.1.358",
    resume_fork_and_clear: "resume-fork-clear@2.1.358",
    agents_md: "agents-md@2.1.358",
    files_opened_by_claude: "opened-by-claude@2.1.358",
    launch_files_that_change: "launch-changes@2.1.358",
    linked_folder: "linked-folder@2.1.358",
    change_of_folder: "cd-inside@2.1.358",
    change_of_model: "cache-model-change@2.1.358",
    two_processes: "two-processes@2.1.358",
    rewind_to_the_start: "rewind-far@2.1.358",
    rewind_past_a_compaction: "rewind-compaction@2.1.358",
    resume_after_a_rewind: "rewind-first-then-resume@2.1.358",
    hooks_agents_and_tools: "hooks-agents-mcp@2.1.358",
    skills_in_subagents: "items-subagent@2.1.358",
    lifecycle_on_an_older_client: "lifecycle@2.1.240",
    rows_written_twice_by_an_older_client: "silent-restore@2.1.240",
    resume_on_an_older_client: "resume-fork-clear@2.1.240",
}

#[test]
fn a_session_that_began_before_the_install_is_picked_up() {
    for name in ["lifecycle@2.1.358", "opened-by-claude@2.1.358", "silent-restore@2.1.240"] {
        replay(name, Order::NoHooks);
    }
}

/// That client writes a subagent's loads to no transcript, so only the next reply can tell.
#[test]
fn a_load_that_an_older_client_does_not_name_as_a_subagents_is_withdrawn() {
    replay("subagent@2.1.240", Order::HooksFirst);
}
