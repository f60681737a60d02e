//! Edits that a shell command makes without naming the files.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::conversation::{Conversation, monorepo};
use crate::world;

/// The files' own times are compared with the rows', so this conversation runs on the real clock.
fn run_script(talk: &mut Conversation, command: &str, work: impl FnOnce()) {
    std::thread::sleep(std::time::Duration::from_millis(60));
    let just_before = || Timestamp::now() - SignedDuration::from_secs(1);
    let id = format!("call-{command}");
    let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    talk.time = just_before();
    talk.row(json!({"type": "assistant", "message": {"id": id, "model": talk.model, "usage": talk.usage, "content": [call]}}));
    work();
    talk.time = just_before();
    talk.row(json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id}]}}));
}

fn edits(talk: &Conversation) -> Vec<Value> {
    let is_edit = |line: &Value| line["event"] == "edited" || line["event"] == "blind_edit";
    let name = |line: &Value| {
        talk.world.redact(line["path"].as_str().unwrap()).rsplit('/').next().unwrap().to_owned()
    };
    talk.ledger()
        .into_iter()
        .filter(is_edit)
        .map(|line| json!([line["event"], name(&line)]))
        .collect()
}

#[test]
fn a_scripts_edits_are_found_once_and_ignored_files_are_none() {
    let world = monorepo();
    world.write(".gitignore", "dist/\n");
    world::run(world.git().args(["init", "-q"]), b"").ok();
    let mut talk = Conversation::new(&world, "s");
    talk.hook_start();
    talk.prompt();
    talk.nested("web/CLAUDE.md");
    run_script(&mut talk, "python3 mend.py > api/dist/log", || {
        for name in ["api/a.ts", "web/w.ts", "api/dist/log"] {
            world.write(name, "new");
        }
    });
    let expected = [json!(["blind_edit", "a.ts"]), json!(["edited", "w.ts"])];
    talk.hook(
        "PostToolUse",
        json!({"tool_name": "Bash", "tool_input": {"command": "python3 mend.py > api/dist/log"}}),
    );
    assert_eq!(edits(&talk), expected);
    fs::remove_dir_all(world.state.join("cache")).unwrap();
    talk.hook("Stop", json!({}));
    assert_eq!(edits(&talk), expected);
}

#[test]
fn a_command_that_had_no_hook_of_its_own_is_looked_at_when_the_turn_ends() {
    let world = monorepo();
    let mut talk = Conversation::new(&world, "s");
    talk.hook_start();
    talk.prompt();
    run_script(&mut talk, "make lint", || {});
    run_script(&mut talk, "./fails.sh", || drop(world.write("api/a.ts", "new")));
    talk.hook("Stop", json!({}));
    assert_eq!(edits(&talk), [json!(["blind_edit", "a.ts"])]);
}
