//! Which sessions a report reads, and how much of them.

use std::fs;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::json;

use super::*;
use crate::conversation::monorepo;
use crate::world::run;

#[test]
fn since_cuts_a_session_that_began_earlier() {
    let world = monorepo();
    let mut talk = Conversation::new(&world, "long");
    talk.time = "2026-04-01T09:00:00Z".parse().unwrap();
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    // This turn is interrupted, so its bill is closed only by the next prompt.
    talk.edit("web/w.ts");
    talk.time = "2026-06-10T09:00:00Z".parse().unwrap();
    chat(&mut talk, 2);
    mark_as_recent(&talk.transcript);

    let since = |when| world.json(&["report", "--json", "--since", when]);
    let month = since("30d");
    assert_has(&month, json!({"since": "2026-05-16T12:00:00Z", "requests": 2, "blind_edits": []}));
    assert_has(
        &file(&world, &month, "CLAUDE.md"),
        json!({"loads": 0, "requests": 2, "never_loaded": false}),
    );
    assert_eq!(since("2026-04-01")["requests"], 3);
    assert_has(&since("1d"), json!({"sessions": [], "files": []}));
    assert_eq!(report(&world)["requests"], 3);
}

#[test]
fn a_bad_since_says_what_is_understood() {
    let world = World::new();
    for (when, cause) in [("30", "such as 12h, 30d"), ("2027-01-01", "in the future")] {
        let run = world.run(&["report", "--since", when]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn other_projects_count_only_when_asked_for_and_leave_shares_alone() {
    let world = monorepo();
    begin(&world, "here", &["CLAUDE.md"]).reply();
    let mut other = Conversation::new(&world, "there");
    other.row(json!({"type": "system", "cwd": world.path("~/other")}));
    chat(&mut other, 3);
    assert_has(&report(&world), json!({"project": world.repo, "requests": 1}));
    let all = world.json(&["report", "--json", "--all-projects"]);
    assert_has(&all, json!({"project": null, "requests": 4}));
    assert_eq!(file(&world, &all, "CLAUDE.md")["request_share"], 1.0);
}

#[test]
fn a_second_run_reads_only_what_is_new() {
    let world = monorepo();
    let mut talk = lose_the_api_file(&world, "one", &["CLAUDE.md"]);
    chat(&mut talk, 20);
    let (first, ledger) = (report(&world), talk.ledger());
    assert_eq!(report(&world), first);
    assert_eq!(talk.ledger(), ledger);
    // Reading this row again would find it broken, and say so.
    let old = fs::read_to_string(&talk.transcript).unwrap();
    let row = old.lines().find(|row| row.contains("nested_memory")).unwrap();
    fs::write(&talk.transcript, old.replace(row, &"!".repeat(row.len()))).unwrap();
    chat(&mut talk, 1);
    assert_has(&report(&world), json!({"requests": 26, "notes": []}));
}

#[test]
fn the_ledger_outlives_the_transcript() {
    let world = monorepo();
    let talk = lose_the_api_file(&world, "one", &["CLAUDE.md"]);
    let before = report(&world);
    fs::remove_file(&talk.transcript).unwrap();
    talk.delete_cache();
    assert_eq!(report(&world), before);
}

#[test]
fn a_state_folder_that_cannot_be_used_changes_no_figure() {
    let world = monorepo();
    let mut agent = lose_the_api_file(&world, "one", &["CLAUDE.md"]).subagent("a1");
    agent.prompt();
    agent.launch(&["CLAUDE.md"]);
    agent.edit("web/w.ts");
    fs::create_dir_all(world.state.join("sessions/one.jsonl")).unwrap();
    let unrecorded = report(&world);
    assert!(unrecorded["notes"][0].as_str().unwrap().starts_with("Not recording"));
    fs::remove_dir_all(&world.state).unwrap();
    assert_eq!(unrecorded["files"], report(&world)["files"]);
}

#[test]
fn a_bad_session_is_named_and_the_rest_is_reported() {
    let world = monorepo();
    let mut good = begin(&world, "good", &["CLAUDE.md"]);
    good.append("{\"torn\n");
    good.reply();
    Conversation::new(&world, "empty").append("");
    Conversation::new(&world, "garbage").append(b"\xff\xfe not JSON\n");
    let mut later = begin(&world, "later", &["CLAUDE.md"]);
    later.reply();
    let line = "{\"v\":99,\"event\":\"new\"}\n";
    fs::create_dir_all(world.state.join("sessions")).unwrap();
    fs::write(later.ledger_path(), line).unwrap();

    for _ in 0..2 {
        let run = world.run(&["report", "--json"]);
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(run.code, 2);
        for cause in ["left out 2 sessions", "garbage: no row of", "later format"] {
            assert!(run.stderr.contains(cause), "{}", run.stderr);
        }
        assert_has(
            &report,
            json!({"requests": 1, "notes": ["1 row of the session good could not be understood."]}),
        );
        assert_eq!(report["left_out"].as_array().unwrap().len(), 2);
    }
    assert_eq!(fs::read_to_string(later.ledger_path()).unwrap(), line);
}

#[test]
fn more_sessions_than_are_read_ahead_all_count() {
    let world = monorepo();
    for number in 1..=20 {
        chat(&mut begin(&world, &format!("s{number}"), &["CLAUDE.md"]), number);
    }
    assert_has(
        &file(&world, &report(&world), "CLAUDE.md"),
        json!({"sessions": 20, "requests": 210}),
    );
}

#[test]
fn no_sessions_is_no_error() {
    let world = monorepo();
    assert!(world.run(&["report"]).ok().contains("--all-projects"));
    assert_eq!(world.run(&["report", "--csv"]).ok().lines().count(), 1);
    world.run(&["report", "--html", "page.html"]).ok();
    assert!(world.read("page.html").contains("No sessions"));
}

#[test]
fn since_leaves_out_the_earlier_loads_of_a_session_with_hooks_alone() {
    let world = monorepo();
    let talk = Conversation::new(&world, "hooks");
    let load = json!({"file_path": world.path("api/CLAUDE.md"), "load_reason": "nested_traversal", "trigger_file_path": "a"});
    for time in ["2026-04-01T09:00:00Z", "2026-06-10T09:00:00Z"] {
        for (event, fields) in [
            ("UserPromptSubmit", json!({})),
            ("InstructionsLoaded", load.clone()),
            ("PostCompact", json!({})),
        ] {
            run(world.command(&["hook"]).env("INCTX_NOW", time), &talk.payload(event, fields)).ok();
        }
    }
    mark_as_recent(&talk.ledger_path());
    let month = world.json(&["report", "--json", "--since", "30d"]);
    assert_has(&file(&world, &month, "api/CLAUDE.md"), json!({"loads": 1, "rebills": 1}));
}

/// The clock of a test is not that of the file system.
fn mark_as_recent(path: &Path) {
    let far_ahead = UNIX_EPOCH + Duration::from_secs(4_000_000_000);
    fs::File::options().append(true).open(path).unwrap().set_modified(far_ahead).unwrap();
}
