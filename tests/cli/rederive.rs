//! A ledger of an older reader is derived again where its transcript allows.

use std::fs;

use serde_json::{Value, json};

use crate::conversation::{Conversation, monorepo};
use crate::world::World;

const API: &str = "api/CLAUDE.md";

/// A session whose ledger lacks a load and a subagent, and names no reader, as the first release's do.
fn with_an_old_ledger(world: &World) -> Conversation<'_> {
    let mut talk = Conversation::new(world, "s");
    talk.hook_start();
    talk.hook("UserPromptSubmit", json!({}));
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.tool("Bash", json!({"command": "sed -i s/a/b/ web/w.ts"}), "");
    let (row, offset) = (talk.last.clone(), last_offset(&talk));
    talk.hook("Stop", json!({}));
    let edit = json!({
        "v": 1, "time": talk.time, "event": "blind_edit", "path": world.path("web/w.ts"), "reason": "shell",
        "missing": [world.path("web/CLAUDE.md")], "source": "transcript", "session": "s", "row": row, "offset": offset,
    });
    let stored = fs::read_to_string(talk.ledger_path()).unwrap();
    let mut lines: Vec<Value> =
        stored.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.extend([
        edit,
        json!({"v": 1, "time": talk.time, "event": "from_a_later_release", "source": "hook"}),
    ]);
    talk.nested(API);
    talk.reply();
    let mut agent = talk.subagent("a1");
    agent.prompt();
    agent.reply();
    let turn_end = json!({"v": 1, "time": talk.time, "event": "prompted", "source": "transcript", "row": talk.last, "offset": last_offset(&talk)});
    lines.push(turn_end);
    lines.iter_mut().for_each(|line| drop(line.as_object_mut().unwrap().remove("reader")));
    fs::write(talk.ledger_path(), lines.iter().map(|line| format!("{line}\n")).collect::<String>())
        .unwrap();
    talk.delete_cache();
    talk
}

fn last_offset(talk: &Conversation) -> usize {
    fs::read_to_string(&talk.transcript).unwrap().trim_end().rfind('\n').unwrap() + 1
}

fn not_derivable(ledger: &[Value]) -> Vec<&Value> {
    ledger
        .iter()
        .filter(|line| line["source"] != "transcript" || line["reason"] == "shell")
        .collect()
}

#[test]
fn the_session_gains_what_the_old_reader_missed_and_keeps_what_only_it_saw() {
    let world = monorepo();
    let talk = with_an_old_ledger(&world);
    let old = talk.ledger();
    assert_eq!(talk.brief(API), "loaded 1/1/1");
    let (status, new) = (talk.status(), talk.ledger());
    assert_eq!(
        json!([status["requests"], status["turns"], status["subagents"][0]["requests"]]),
        json!([2, 1, 1])
    );
    assert_eq!(status["blind_edits"].as_array().unwrap().len(), 1);
    assert_eq!(not_derivable(&new), not_derivable(&old));
    assert_eq!(talk.ledger_path().with_file_name("").read_dir().unwrap().count(), 1);
    talk.delete_cache();
    assert_eq!((talk.status(), talk.ledger()), (status, new));
}

#[test]
fn a_ledger_whose_transcript_has_lost_its_start_or_gone_keeps_its_lines() {
    for is_gone in [false, true] {
        let world = monorepo();
        let talk = with_an_old_ledger(&world);
        let old = fs::read_to_string(talk.ledger_path()).unwrap();
        let rows = fs::read_to_string(&talk.transcript).unwrap();
        fs::remove_file(&talk.transcript).unwrap();
        if !is_gone {
            talk.append(rows.split_once('\n').unwrap().1);
        }
        assert_eq!(talk.status()["blind_edits"].as_array().unwrap().len(), 1);
        assert!(fs::read_to_string(talk.ledger_path()).unwrap().starts_with(&old));
    }
}
