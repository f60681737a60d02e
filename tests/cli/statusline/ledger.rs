//! The segments that come from the session's ledger and transcript.

use std::io::Write;

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::{draw, feed, input, segments, statusline};
use crate::world::{World, run, spelled};

const NESTED: &str = "文档/接口/CLAUDE.md";

fn project() -> World {
    let world = World::new();
    world.write("CLAUDE.md", "Run make test before a commit.");
    world.write(NESTED, "Every handler checks the tenant.");
    world
}

fn hook(world: &World, mut payload: Value) {
    payload["session_id"] = "s1".into();
    payload["cwd"] = json!(world.repo);
    assert_eq!(run(&mut world.command(&["hook"]), payload.to_string().as_bytes()).ok(), "");
}

fn load_nested(world: &World) {
    let (event, reason) = ("InstructionsLoaded", "nested_traversal");
    let file = world.path(NESTED);
    hook(world, json!({"hook_event_name": event, "load_reason": reason, "file_path": file}));
}

/// A session that has loaded the nested file and lost it.
fn after_a_compaction() -> World {
    let world = project();
    hook(&world, json!({"hook_event_name": "SessionStart", "source": "startup"}));
    load_nested(&world);
    hook(&world, json!({"hook_event_name": "PostCompact", "trigger": "manual"}));
    world
}

/// Appends a transcript row whose parent is the one with the number before.
fn append(world: &World, number: u32, mut row: Value) {
    row["uuid"] = format!("u{number}").into();
    row["parentUuid"] = json!(number.checked_sub(1).map(|parent| format!("u{parent}")));
    let path = world.root.join("s1.jsonl");
    let mut file = std::fs::OpenOptions::new().create(true).append(true).open(path).unwrap();
    writeln!(file, "{row}").unwrap();
}

fn reply(id: &str, input_tokens: u64, output_tokens: u64) -> Value {
    let usage = json!({"input_tokens": input_tokens, "output_tokens": output_tokens});
    let message = json!({"id": id, "model": "claude-opus-5-6", "content": [], "usage": usage});
    json!({"type": "assistant", "message": message})
}

fn prompt(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

fn fullness(world: &World) -> String {
    let window = json!({"context_window_size": 200_000, "current_usage": null});
    segments(world, "context", json!({"context_window": window}))
}

#[test]
fn before_any_ledger_the_launch_files_are_shown() {
    let world = project();
    world.write(".claude/rules/always.md", "Be brief.");
    let tokens = &world.json(&["explain", "--json"])["tokens"];
    let expected = format!("1/1 CLAUDE.md | 1/1 rules | {tokens} tok\n");
    assert_eq!(draw(&world, &[]), format!("Opus 5.6 | repo\n{expected}"));
    assert_eq!(feed(&mut world.command(&[]), &json!({})), format!("repo\n{expected}"));
}

#[test]
fn a_repeated_load_is_one_file_one_reload_and_its_tokens_once() {
    let world = after_a_compaction();
    let shown = || segments(&world, "claude_md,dropped,twice,rebilled", json!({}));
    assert_eq!(shown(), "1/2 CLAUDE.md | dropped: 文档/接口");
    load_nested(&world);
    let tokens = segments(&world, "tokens", json!({}));
    load_nested(&world);
    load_nested(&world);
    assert_eq!(shown(), "2/2 CLAUDE.md | loaded again: 文档/接口");
    assert_eq!(segments(&world, "tokens", json!({})), tokens);
}

#[test]
fn a_narrow_line_in_colour_keeps_its_counts() {
    let world = after_a_compaction();
    let mut command = statusline(&world, &[]);
    let coloured =
        feed(command.env("COLUMNS", "40").env_remove("NO_COLOR"), &input(&world, json!({})));
    let shown = anstream::adapter::strip_str(&coloured).to_string();
    assert!(coloured.contains('\x1b') && shown.lines().all(|row| row.width() <= 40), "{shown}");
    assert!(shown.contains("1/2 CLAUDE.md") && shown.contains("1 dropped"), "{shown}");
}

#[test]
fn an_edit_of_a_file_in_context_is_shown() {
    let world = after_a_compaction();
    assert_eq!(segments(&world, "changed", json!({})), "");
    world.write("CLAUDE.md", "Run nothing.");
    assert_eq!(segments(&world, "changed", json!({})), "changed on disk: CLAUDE.md");
}

#[test]
fn fullness_falls_back_on_the_last_real_request() {
    let world = project();
    append(&world, 0, prompt("hello"));
    append(&world, 1, reply("m1", 82_000, 2));
    append(&world, 2, reply("m1", 82_000, 90));
    let mut error = reply("m2", 0, 0);
    error["isApiErrorMessage"] = true.into();
    append(&world, 3, error);
    assert_eq!(fullness(&world), "ctx ▓▓░░░ 41%");
    assert!(draw(&world, &[]).contains("1/1 CLAUDE.md"));
    append(&world, 4, json!({"type": "system", "subtype": "compact_boundary"}));
    assert_eq!(fullness(&world), "");
}

#[test]
fn a_reply_in_several_rows_is_billed_once() {
    let cost = |rows: u32| {
        let world = World::new();
        let text = "Run make test before a commit. ".repeat(500);
        let files =
            json!([{"path": world.write("CLAUDE.md", &text), "type": "Project", "content": text}]);
        append(&world, 0, prompt("hello"));
        let attachment = json!({"type": "instructions", "files": files});
        append(&world, 1, json!({"type": "attachment", "attachment": attachment}));
        (0..rows).for_each(|row| append(&world, 2 + row, reply("m1", 9_000, 2 + u64::from(row))));
        segments(&world, "tokens", json!({}))
    };
    assert!(cost(1).ends_with(" so far)"), "{}", cost(1));
    assert_eq!(cost(3), cost(1));
}

#[test]
fn a_long_transcript_is_right_or_says_that_it_is_catching_up() {
    let world = project();
    let text = "x".repeat(1 << 16);
    let rows = 600;
    (0..rows).for_each(|number| append(&world, number, prompt(&text)));
    append(&world, rows, reply("m1", 82_000, 2));
    let input = json!({"context_window": {"context_window_size": 200_000}});
    let mut redraws = (0..rows).map(|_| segments(&world, "context,health", input.clone()));
    assert_eq!(redraws.find(|shown| !shown.ends_with("catching up")).unwrap(), "ctx ▓▓░░░ 41%");
}

#[test]
fn the_line_says_when_it_is_not_recording() {
    let world = project();
    let input = input(&world, json!({}));
    let shown =
        feed(statusline(&world, &[]).env_remove("HOME").env_remove("INCTX_STATE_DIR"), &input);
    assert!(shown.contains("not recording: HOME is not set"), "{shown}");
    std::fs::write(&world.state, "a file where the folder should be").unwrap();
    let shown = draw(&world, &[]);
    assert!(shown.contains("1/1 CLAUDE.md") && shown.contains("not recording: "), "{shown}");
}

#[test]
fn a_ledger_of_a_later_format_is_named_and_left_alone() {
    let world = project();
    let (ledger, line) = (world.state.join("sessions/s1.jsonl"), "{\"v\":99,\"new\":true}\n");
    std::fs::create_dir_all(ledger.parent().unwrap()).unwrap();
    std::fs::write(&ledger, line).unwrap();
    let named = spelled(ledger.clone());
    let notice = format!("ledger of a later format, update inctx: {}", named.display());
    assert_eq!(draw(&world, &[]), format!("Opus 5.6 | repo\n{notice}\n"));
    assert_eq!(std::fs::read_to_string(ledger).unwrap(), line);
}
