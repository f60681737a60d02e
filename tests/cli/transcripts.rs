//! Shapes that real transcripts have: gateways, forks, damaged lines and other systems' paths.

use std::fs;

use serde_json::{Value, json};

use crate::conversation::{Conversation, monorepo};
use crate::world::{self, World};

const API: &str = "api/CLAUDE.md";

fn begun(world: &World) -> Conversation<'_> {
    let mut talk = Conversation::new(world, "s");
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk
}

fn usage(read: u64, written: u64) -> Value {
    json!({"input_tokens": 0, "cache_read_input_tokens": read, "cache_creation_input_tokens": written})
}

fn reply_with(talk: &mut Conversation, id: &str, usage: Value) {
    let message = json!({"id": id, "model": talk.model, "usage": usage, "stop_reason": "end_turn"});
    talk.row(json!({"type": "assistant", "message": message}));
}

fn has_note(document: &Value, words: &str) -> bool {
    document["notes"].as_array().unwrap().iter().any(|note| note.as_str().unwrap().contains(words))
}

#[test]
fn replies_that_share_one_id_are_told_apart_by_prompts_and_by_their_input() {
    let world = monorepo();
    let mut talk = begun(&world);
    reply_with(&mut talk, "relay", usage(0, 900));
    talk.prompt();
    for read in [900, 900, 1000] {
        reply_with(&mut talk, "relay", usage(read, 100));
        talk.row(json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "t"}]}}));
    }
    assert_eq!(talk.status()["requests"], 3);
}

#[test]
fn a_request_with_no_usage_counts_and_its_cost_is_unknown() {
    let world = monorepo();
    let mut talk = begun(&world);
    reply_with(&mut talk, "m", usage(0, 0));
    for document in [talk.status(), world.json(&["report", "--json"])] {
        assert_eq!(json!([document["requests"], document["cost_usd"]]), json!([1, null]));
        assert!(has_note(&document, "no usage for 1 request"), "{document:#}");
    }
    reply_with(&mut talk, "m", json!({"input_tokens": "3", "cache_creation_input_tokens": 900.0}));
    let status = talk.status();
    assert_eq!(json!([status["requests"], status["context_tokens"]]), json!([1, 903]));
    assert!(status["cost_usd"].as_f64() > Some(0.0));
}

#[test]
fn each_pass_of_a_request_reads_the_files_and_the_last_is_the_context() {
    let world = monorepo();
    let mut talk = begun(&world);
    reply_with(&mut talk, "first", usage(0, 60_000));
    talk.prompt();
    let pass = |read| json!({"type": "message", "cache_read_input_tokens": read, "cache_creation_input_tokens": 1000});
    let mut summed = usage(121_000, 2000);
    summed["iterations"] =
        json!([pass(60_000), {"type": "advisor_message", "input_tokens": 62_000}, pass(61_000)]);
    reply_with(&mut talk, "second", summed);
    let file = talk.file("CLAUDE.md");
    assert_eq!(
        json!([talk.status()["context_tokens"], file["requests"], file["cache_writes"]]),
        json!([62_000, 2, 1])
    );
    let cost = file["tokens"].as_f64().unwrap() * (5.0 + 2.0 * 0.2) / 1e6;
    assert!((file["cost_usd"].as_f64().unwrap() - cost).abs() < 1e-12);
}

#[test]
fn a_short_prefix_is_still_read_and_no_more_is_written_than_the_request_wrote() {
    let world = monorepo();
    let mut talk = begun(&world);
    let first = talk.reply();
    talk.prompt();
    reply_with(&mut talk, "long", usage(9990, 90_000));
    talk.last = first;
    talk.prompt();
    talk.nested(API);
    reply_with(&mut talk, "rewound", usage(9990, 3));
    assert_eq!(talk.file("CLAUDE.md")["cache_writes"], 1);
    let bill = talk.ledger().pop().unwrap()["bill"].clone();
    let written = bill["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["tokens"]["write_5m"].as_u64().unwrap());
    assert_eq!(written.sum::<u64>(), 3);
}

#[test]
fn inference_in_the_united_states_costs_a_tenth_more() {
    let [anywhere, us] = ["", "us"].map(|region| {
        let world = monorepo();
        let mut talk = begun(&world);
        talk.usage["inference_geo"] = json!(region);
        talk.reply();
        talk.status()["cost_usd"].as_f64().unwrap()
    });
    assert!((us / anywhere - 1.1).abs() < 1e-9);
}

#[test]
fn a_forked_subagent_has_its_parents_files_and_does_not_repeat_its_request() {
    let world = monorepo();
    let mut talk = begun(&world);
    talk.nested("api/conventions.md");
    let forked_at = talk.nested(API);
    talk.tool("Agent", json!({"subagent_type": "fork"}), "started");
    talk.compact(&[]);
    let mut fork = talk.subagent("f1");
    fork.append(format!("{}\n", json!({"type": "fork-context-ref", "parentLastUuid": forked_at})));
    fork.tool("Agent", json!({"subagent_type": "fork"}), "you are the fork");
    fork.edit("api/a.ts");
    fork.reply();
    let (status, file) = (talk.status(), talk.file(API));
    assert_eq!(json!([status["subagents"][0]["requests"], status["blind_edits"]]), json!([2, []]));
    assert_eq!(json!([file["subagent_requests"], file["subagent_loads"]]), json!([2, 0]));
}

#[test]
fn a_workflows_agent_in_a_worktree_adds_to_the_projects_own_files() {
    let world = monorepo();
    let copy = ".claude/worktrees/agent-1/api/CLAUDE.md";
    world.write(copy, world.read(API));
    let talk = begun(&world);
    let mut agent = talk.subagent("w1");
    agent.transcript = agent.transcript.with_file_name("workflows/wf_1/agent-w1.jsonl");
    agent.nested(copy);
    agent.reply();
    assert_eq!(talk.file(API)["subagent_requests"], 1);
    assert!(!talk.status()["files"].to_string().contains("worktrees"));
}

#[test]
fn two_processes_each_go_on_from_their_own_branch() {
    let world = monorepo();
    let mut talk = begun(&world);
    let shared = talk.reply();
    talk.prompt();
    talk.nested(API);
    let first = talk.reply();
    talk.last = shared;
    talk.row(json!({"type": "user", "isMeta": true, "message": {"content": "go on"}}));
    talk.reply();
    talk.last = first;
    talk.prompt();
    talk.reply();
    assert_eq!(talk.brief(API), "resident 1/1/2");
}

#[test]
fn a_row_is_read_behind_another_row_or_the_remains_of_one() {
    for (before, is_noted) in [(r#"{"type":"mode"}"#, false), (r#"{"type":"user","mess"#, true)] {
        let world = monorepo();
        let mut talk = begun(&world);
        let row = json!({"uuid": "late", "type": "attachment", "attachment": {"type": "nested_memory", "path": world.path(API), "content": "text"}});
        talk.append(format!("{before}{{\"parentUuid\":{},{}\n", talk.last, &row.to_string()[1..]));
        assert_eq!(talk.brief(API), "loaded 1/1/0");
        talk.delete_cache();
        talk.last = json!("late");
        talk.reply();
        assert_eq!(talk.brief(API), "loaded 1/1/1");
        assert_eq!(has_note(&talk.status(), "could not be understood"), is_noted);
    }
}

#[test]
fn a_cleared_result_takes_its_file_out_and_a_name_that_only_ends_alike_is_no_file() {
    let world = monorepo();
    let mut talk = begun(&world);
    talk.read("docs/SUBAGENTS.md");
    talk.read(API);
    assert_eq!(talk.brief(API), "loaded 1/1/0");
    talk.attachment(json!({"type": "tool_results_cut", "callIds": ["call-4"]}));
    assert_eq!(talk.brief(API), "dropped 0/1/0");
    assert!(!talk.status()["files"].to_string().contains("SUBAGENTS"));
}

#[test]
fn the_end_of_a_background_task_begins_no_turn() {
    let world = monorepo();
    let mut talk = begun(&world);
    let text = "<task-notification>done</task-notification>";
    talk.row(json!({"type": "user", "message": {"content": text}}));
    for prompt in ["go on", text] {
        talk.hook("UserPromptSubmit", json!({"prompt": prompt}));
    }
    assert_eq!(talk.status()["turns"], 1);
}

// The other system in this test is Windows.
#[cfg(unix)]
#[test]
fn an_old_session_of_another_system_keeps_its_paths_and_its_cost_is_unknown() {
    let world = monorepo();
    let mut talk = Conversation::new(&world, "s");
    talk.row(json!({"type": "user", "cwd": r"C:\work\other", "version": "2.0.1"}));
    let call = json!({"type": "tool_use", "id": "t", "name": "Task", "input": {}});
    let message = json!({"id": "m", "model": talk.model, "usage": talk.usage, "content": [call]});
    talk.row(json!({"type": "assistant", "version": "2.0.1", "message": message}));
    assert_eq!(world.json(&["report", "--json"])["sessions"], json!([]));
    let report = world.json(&["report", "--all-projects", "--json"]);
    assert_eq!(
        json!([report["sessions"][0]["project"], report["cost_usd"]]),
        json!([r"C:\work\other", null])
    );
    assert!(
        has_note(&report, "launch files") && has_note(&report, "no subagent's transcript"),
        "{report:#}"
    );
}

#[test]
fn reading_a_session_is_no_hook_event() {
    let world = monorepo();
    let mut talk = begun(&world);
    talk.reply();
    world.run(&["report"]).ok();
    assert!(talk.ledger().iter().all(|line| line["source"] != "hook"));
}

#[test]
fn what_claude_wrote_long_ago_is_remembered_without_the_cache() {
    let world = monorepo();
    let mut talk = begun(&world);
    talk.tool("Write", json!({"file_path": world.path("web/CLAUDE.md")}), "written");
    (0..5).for_each(|_| drop(talk.tool("Bash", json!({"command": "ls"}), &"x".repeat(1 << 20))));
    talk.reply();
    talk.status();
    talk.delete_cache();
    talk.edit("web/w.ts");
    assert_eq!(talk.status()["blind_edits"], json!([]));
}

#[test]
fn repeated_lines_count_once_and_tail_passes_on_those_that_it_does_not_know() {
    let world = monorepo();
    let mut talk = begun(&world);
    talk.reply();
    let mut agent = talk.subagent("a");
    agent.nested(API);
    agent.reply();
    let status = talk.status();
    let ledger = fs::read_to_string(talk.ledger_path()).unwrap();
    let repeats: String = ledger
        .split_inclusive('\n')
        .filter(|line| line.contains(r#""source":"transcript""#))
        .collect();
    let later = r#"{"v":1,"event":"from_a_later_release","source":"oracle","detail":7}"#;
    fs::write(talk.ledger_path(), format!("{ledger}{repeats}{later}\n")).unwrap();
    assert_eq!(talk.status(), status);
    assert!(world.run(&["tail", "--json"]).ok().ends_with(&format!("{later}\n")));
}

#[test]
fn tail_counts_a_subagents_tokens_for_its_own_model() {
    let world = monorepo();
    let mut talk = begun(&world);
    talk.reply();
    let mut agent = talk.subagent("a");
    agent.model = "claude-haiku-4-5";
    agent.nested(API);
    agent.reply();
    let status = talk.status();
    let files = status["subagents"][0]["files"].as_array().unwrap();
    let tokens = &files.iter().find(|file| file["in_context"] == true).unwrap()["tokens"];
    assert!(world.run(&["tail"]).ok().contains(&format!("[subagent a] {API}, {tokens} tok")));
}

#[test]
fn a_redraw_between_the_start_and_the_walk_shows_the_launch_files() {
    let world = monorepo();
    let talk = Conversation::new(&world, "s");
    talk.hook_start();
    let ledger = fs::read_to_string(talk.ledger_path()).unwrap();
    fs::write(talk.ledger_path(), ledger.split_inclusive('\n').take(2).collect::<String>())
        .unwrap();
    let line = world::run(&mut world.command(&["statusline"]), &talk.redraw_input()).ok();
    assert!(line.contains("1/1 CLAUDE.md"), "{line}");
}

#[test]
fn the_requests_of_an_open_turn_outlast_a_trimming_of_the_transcript() {
    let world = monorepo();
    let mut talk = begun(&world);
    talk.read("api/a.ts");
    talk.read("api/b.ts");
    talk.hook("Stop", json!({}));
    fs::remove_file(&talk.transcript).unwrap();
    talk.compact(&[]);
    talk.reply();
    assert_eq!(talk.status()["requests"], 3);
}

#[test]
fn a_billed_request_at_the_very_start_of_a_trimmed_transcript_counts_once() {
    let world = monorepo();
    let mut talk = begun(&world);
    talk.reply();
    talk.hook("Stop", json!({}));
    let requests = talk.status()["requests"].as_u64().unwrap();
    let rows = fs::read_to_string(&talk.transcript).unwrap();
    let last_reply = rows.lines().rfind(|row| row.contains(r#""type":"assistant""#)).unwrap();
    fs::write(&talk.transcript, format!("{last_reply}\n")).unwrap();
    talk.compact(&[]);
    talk.reply();
    assert_eq!(talk.status()["requests"], requests + 1);
}

#[test]
fn an_edit_is_judged_alike_in_a_project_with_hundreds_of_instruction_files() {
    let world = monorepo();
    for number in 0..150 {
        world.write(&format!("modules/{number}/CLAUDE.md"), "Keep this module small.");
    }
    world.write("modules/CLAUDE.md", "Modules do not import one another.");
    let mut talk = Conversation::new(&world, "s");
    talk.hook_start();
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.edit("modules/77/deep/a.ts");
    talk.reply();
    talk.hook("Stop", json!({}));
    let ledger = talk.ledger();
    let edit = ledger.iter().find(|line| line["event"] == "blind_edit").unwrap();
    let governing = ["modules/77/CLAUDE.md", "modules/CLAUDE.md"].map(|name| world.path(name));
    assert_eq!(edit["missing"], json!(governing));
}
