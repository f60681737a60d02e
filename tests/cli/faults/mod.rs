//! Crowds, crashes, damage and bad input. After each, the state must be what an undisturbed
//! reading of the same transcript gives, and no event that a hook acknowledged may be lost.
//!
//! One test fills a real disk, which needs Linux user namespaces, so it runs only with
//! `--include-ignored`.

mod crowds;
mod damage;
mod input;
mod limits;
mod names;
mod repositories;
mod storage;

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::conversation::Conversation;
use crate::process::Process;

/// Turns that load, drop and reload a nested file, and edit without it in between.
fn play(talk: &mut Conversation, rounds: usize) {
    for _ in 0..rounds {
        talk.prompt();
        talk.launch(&["CLAUDE.md"]);
        talk.read("api/a.ts");
        talk.nested("api/CLAUDE.md");
        talk.nested("api/conventions.md");
        talk.reply();
        talk.compact(&[]);
        talk.prompt();
        talk.launch(&["CLAUDE.md"]);
        talk.edit("api/a.ts");
        talk.nested("api/CLAUDE.md");
        talk.reply();
        talk.compact(&[]);
    }
}

/// A session whose hooks have recorded one round.
fn begin(world: &crate::world::World) -> Conversation<'_> {
    let mut talk = Conversation::new(world, "s1");
    talk.hook_start();
    play(&mut talk, 1);
    talk.hook("Stop", json!({}));
    talk
}

/// The figures of `status` that depend on the transcript alone.
fn figures(status: &Value) -> Value {
    let pick = |from: &Value, keys: &[&str]| -> Value {
        keys.iter().map(|key| (*key, from.get(key).unwrap().clone())).collect()
    };
    let file = |file| pick(file, &["path", "state", "copies", "loads", "requests", "cost_usd"]);
    json!({
        "files": status["files"].as_array().unwrap().iter().map(file).collect::<Value>(),
        "totals": pick(status, &["tokens", "requests", "turns", "compactions"]),
        "blind_edits": status["blind_edits"].as_array().unwrap().len(),
    })
}

/// What the transcript says to a state folder that has never seen it.
fn undisturbed(talk: &Conversation) -> Value {
    let fresh = tempfile::tempdir().unwrap();
    let mut status = talk.world.command(&["status", "--session", &talk.id, "--json"]);
    status.env("INCTX_STATE_DIR", fresh.path());
    figures(&serde_json::from_str(&crate::world::run(&mut status, b"").ok()).unwrap())
}

#[track_caller]
fn assert_right(talk: &Conversation) {
    let expected = undisturbed(talk);
    assert_ne!(expected["totals"]["requests"], 0);
    assert_eq!(figures(&talk.status()), expected);
}

/// Starts a hook or a statusline with its input, and leaves stdin open as a client may.
fn start(command: &mut Command, input: &[u8]) -> Process {
    let mut process = Process::start(command);
    process.feed(input);
    process
}

#[track_caller]
fn redraw(talk: &Conversation) -> String {
    start(&mut talk.world.command(&["statusline"]), &talk.redraw_input()).ends_quietly()
}

/// The hook that reports a load of this file.
fn load_payload(talk: &Conversation, name: &str) -> Vec<u8> {
    let fields = json!({"file_path": talk.world.path(name), "load_reason": "nested_traversal"});
    talk.payload("InstructionsLoaded", fields)
}

/// How many of the ledger's events are a hook's report of this file.
fn reports_of(talk: &Conversation, name: &str) -> usize {
    let events = talk.world.run(&["tail", "--session", &talk.id, "--json"]).ok();
    let events = events.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let path = json!(talk.world.path(name));
    let is_report = |event: &Value| event["source"] == "hook" && event["tokens"].is_number();
    events.filter(|event| is_report(event) && event["path"] == path).count()
}

/// Our own log.
fn logged(world: &crate::world::World) -> String {
    let files = world.state.join("logs").read_dir().into_iter().flatten();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

enum Limit {
    FileSize,
    #[cfg(target_os = "linux")]
    Memory,
}

/// As `ulimit` does.
fn limited(mut command: Command, limit: Limit, bytes: u64) -> Command {
    let resource = match limit {
        Limit::FileSize => libc::RLIMIT_FSIZE,
        #[cfg(target_os = "linux")]
        Limit::Memory => libc::RLIMIT_AS,
    };
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
    // SAFETY: `setrlimit` is safe between fork and exec, and `limit` is valid.
    unsafe { command.pre_exec(move || succeeded(libc::setrlimit(resource, &limit))) };
    command
}

fn succeeded(code: libc::c_int) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
