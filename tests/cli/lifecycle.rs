//! The lifecycle as `status` and `tail` show it.

use std::fs;

use serde_json::{Value, json};

use crate::conversation::{Conversation, monorepo};
use crate::world::{self, World};

const API: &str = "api/CLAUDE.md";

fn events(talk: &Conversation, name: &str) -> Vec<String> {
    let about = |event: &&Value| event["path"] == json!(talk.world.path(name));
    talk.ledger()
        .iter()
        .filter(about)
        .map(|event| event["event"].as_str().unwrap().to_owned())
        .collect()
}

/// A first turn in which a read loads the api package's file.
fn after_a_load(world: &World) -> Conversation<'_> {
    let mut talk = Conversation::new(world, "s");
    talk.hook_start();
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.read("api/a.ts");
    talk.nested(API);
    talk.reply();
    talk
}

#[test]
fn hooks_alone_walk_a_file_through_every_state() {
    let world = monorepo();
    let talk = Conversation::new(&world, "s");
    talk.hook_start();
    assert_eq!(talk.brief(API), "discovered 0/0/0");
    talk.hook_load(API, "nested_traversal");
    assert_eq!(talk.brief(API), "loaded 1/1/0");
    talk.hook("UserPromptSubmit", json!({}));
    assert_eq!(talk.brief(API), "resident 1/1/0");
    talk.hook("PostCompact", json!({"trigger": "manual", "compact_summary": "private words"}));
    assert_eq!([talk.brief(API), talk.brief("CLAUDE.md")], ["dropped 0/1/0", "resident 1/1/0"]);
    talk.hook_load(API, "nested_traversal");
    assert_eq!(talk.brief(API), "reloaded 1/2/0");
    talk.hook("UserPromptSubmit", json!({"prompt": "private words"}));
    assert_eq!(talk.brief(API), "resident 1/2/0");

    let expected = ["discovered", "loaded", "resident", "dropped", "reloaded", "resident"];
    assert_eq!(events(&talk, API), expected);
    assert_eq!(talk.status()["source"], "hooks");
    assert!(world.run(&["status"]).ok().contains("from hooks alone"));
    let ledger = fs::read_to_string(talk.ledger_path()).unwrap();
    assert!(!ledger.contains("private words") && !ledger.contains("tenant"), "{ledger}");
}

#[test]
fn tail_names_a_compactions_trigger_once_any_report_has_given_it() {
    let world = monorepo();
    let mut talk = after_a_load(&world);
    let triggers = || -> Vec<String> {
        let told = world.run(&["tail"]).ok();
        let lines = told.lines().filter_map(|line| line.split_once(" compacted"));
        lines.map(|(_, trigger)| trigger.trim().to_owned()).collect()
    };
    talk.hook("SessionStart", json!({"source": "compact"}));
    assert_eq!(triggers(), [""]);
    talk.compact(&[]);
    assert_eq!(triggers(), ["manual"]);

    talk.hook("UserPromptSubmit", json!({}));
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.reply();
    talk.hook("SessionStart", json!({"source": "compact"}));
    assert_eq!(triggers(), ["manual", ""]);
    talk.hook("PostCompact", json!({"trigger": "auto"}));
    assert_eq!(triggers(), ["manual", "auto"]);
}

#[test]
fn a_load_that_is_reported_three_times_counts_once() {
    let world = monorepo();
    let talk = Conversation::new(&world, "s");
    talk.hook_load("CLAUDE.md", "session_start");
    talk.hook_load(API, "nested_traversal");
    let tokens = talk.status()["tokens"].clone();
    talk.hook("PostCompact", json!({}));
    for _ in 0..3 {
        talk.hook_load("CLAUDE.md", "compact");
        talk.hook_load(API, "nested_traversal");
    }
    assert_eq!([talk.brief("CLAUDE.md"), talk.brief(API)], ["resident 1/2/0", "reloaded 1/2/0"]);
    assert_eq!(talk.status()["tokens"], tokens);
}

#[test]
fn an_import_drops_with_the_nested_file_that_imports_it() {
    let world = monorepo();
    let talk = Conversation::new(&world, "s");
    let import = json!({
        "file_path": world.path("api/conventions.md"), "load_reason": "include", "parent_file_path": world.path(API),
    });
    talk.hook("InstructionsLoaded", import);
    talk.hook_load(API, "nested_traversal");
    talk.hook("PostCompact", json!({}));
    assert_eq!(talk.brief("api/conventions.md"), "dropped 0/1/0");
    assert_eq!(talk.file("api/conventions.md")["kind"], "import");
}

#[test]
fn a_bare_command_takes_a_hook_payload() {
    let world = monorepo();
    let talk = Conversation::new(&world, "s");
    let load = json!({"file_path": world.path(API), "load_reason": "nested_traversal"});
    assert_eq!(
        world::run(&mut world.command(&[]), &talk.payload("InstructionsLoaded", load)).ok(),
        ""
    );
    assert_eq!(talk.brief(API), "loaded 1/1/0");
}

#[test]
fn a_file_that_the_walk_did_not_find_joins_the_count_when_it_loads() {
    let world = monorepo();
    world.write(".gitignore", "vendor/");
    world.write("vendor/CLAUDE.md", "Do not edit.");
    let mut talk = after_a_load(&world);
    assert_eq!(talk.status()["files"].as_array().unwrap().len(), 4);
    talk.nested("vendor/CLAUDE.md");
    assert_eq!(talk.file("vendor/CLAUDE.md")["kind"], "claude_md");
}

#[test]
fn a_hooks_load_is_provisional_until_the_transcript_confirms_it() {
    let world = monorepo();
    let mut talk = after_a_load(&world);
    talk.hook_load("web/CLAUDE.md", "nested_traversal");
    talk.hook_load("api/conventions.md", "nested_traversal");
    assert_eq!(talk.brief("web/CLAUDE.md"), "loaded 1/1/0");
    talk.nested("api/conventions.md");
    talk.reply();
    assert_eq!(talk.brief("web/CLAUDE.md"), "discovered 0/0/0");
    assert_eq!(talk.brief("api/conventions.md"), "loaded 1/1/1");
}

#[test]
fn a_compaction_shows_at_once_and_the_transcript_then_says_what_stayed() {
    let world = monorepo();
    let mut talk = after_a_load(&world);
    let kept = talk.nested("web/CLAUDE.md");
    talk.hook("PostCompact", json!({}));
    assert_eq!([talk.brief(API), talk.brief("web/CLAUDE.md")], ["dropped 0/1/1", "dropped 0/1/0"]);
    talk.compact(&[kept]);
    assert_eq!([talk.brief(API), talk.brief("web/CLAUDE.md")], ["dropped 0/1/1", "loaded 1/1/0"]);
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.reply();
    assert_eq!(talk.brief("CLAUDE.md"), "resident 1/2/3");
    assert_eq!(events(&talk, "CLAUDE.md").last().unwrap(), "returned");
    assert_eq!(talk.status()["compactions"], 1);
}

#[test]
fn on_an_older_client_a_launch_file_counts_only_if_its_hook_comes_however_late() {
    let world = monorepo();
    let mut talk = Conversation::new(&world, "s");
    talk.hook_start();
    let reply =
        json!({"id": "m", "model": talk.model, "usage": talk.usage, "stop_reason": "end_turn"});
    talk.row(json!({"type": "assistant", "version": "2.1.240", "message": reply}));
    assert_eq!(talk.brief("CLAUDE.md"), "discovered 0/0/0");
    talk.hook_load("CLAUDE.md", "session_start");
    assert_eq!(talk.brief("CLAUDE.md"), "loaded 1/1/1");
}

#[test]
fn rows_that_mean_nothing_to_us_leave_the_lifecycle_to_the_hooks() {
    let world = monorepo();
    let mut talk = Conversation::new(&world, "s");
    talk.row(json!({"type": "something-new"}));
    talk.hook_load(API, "nested_traversal");
    talk.hook("Stop", json!({}));
    talk.hook("PostCompact", json!({}));
    assert_eq!(events(&talk, API).last().unwrap(), "dropped");
    assert_eq!(talk.status()["source"], "hooks");
}

#[test]
fn a_shell_command_makes_a_copy_only_if_it_prints_the_whole_file() {
    let world = monorepo();
    world.write("web/CLAUDE.md", "One.\n\nTwo.\n");
    let mut talk = after_a_load(&world);
    talk.tool("Bash", json!({"command": "head -1 web/CLAUDE.md"}), "One.");
    assert_eq!(talk.brief("web/CLAUDE.md"), "discovered 0/0/0");
    talk.tool("Bash", json!({"command": "cat -n web/CLAUDE.md"}), "  1\tOne.\n  2\t\n  3\tTwo.");
    assert_eq!(talk.brief("web/CLAUDE.md"), "loaded 1/1/0");
}

#[test]
fn a_load_whose_hook_outruns_the_compactions_row_counts_once() {
    let world = monorepo();
    let mut talk = after_a_load(&world);
    talk.hook_load("web/CLAUDE.md", "nested_traversal");
    talk.compact(&[]);
    talk.nested("web/CLAUDE.md");
    assert_eq!(talk.brief("web/CLAUDE.md"), "loaded 1/1/0");
}

#[test]
fn a_link_that_jumps_over_a_compaction_brings_nothing_back() {
    let world = monorepo();
    let mut talk = after_a_load(&world);
    let before = talk.last.clone();
    talk.compact(&[]);
    talk.prompt();
    talk.reply();
    talk.last = before;
    talk.prompt();
    talk.reply();
    assert_eq!(talk.brief(API), "dropped 0/1/1");
}

#[test]
fn going_back_to_an_abandoned_branch_brings_its_files_back() {
    let world = monorepo();
    let mut talk = after_a_load(&world);
    let fork = talk.last.clone();
    talk.prompt();
    talk.nested("web/CLAUDE.md");
    let abandoned = talk.reply();
    talk.last = fork;
    talk.prompt();
    talk.reply();
    assert_eq!([talk.brief("web/CLAUDE.md"), talk.brief(API)], ["dropped 0/1/1", "resident 1/1/3"]);
    talk.last = abandoned;
    talk.prompt();
    talk.reply();
    assert_eq!(talk.brief("web/CLAUDE.md"), "resident 1/1/2");
}

#[test]
fn tokens_are_those_that_were_sent_and_a_change_on_disk_is_marked() {
    let world = monorepo();
    let talk = after_a_load(&world);
    let before = talk.file(API);
    world.write(API, "A much longer text. ".repeat(50));
    let after = talk.file(API);
    assert_eq!(after["tokens"], before["tokens"]);
    assert_eq!([&before["changed_on_disk"], &after["changed_on_disk"]], [false, true]);
}

#[test]
fn a_subagents_loads_are_kept_apart_and_its_cost_is_in_the_total() {
    let world = monorepo();
    let talk = after_a_load(&world);
    let alone = talk.status()["cost_usd"].as_f64().unwrap();
    let mut agent = talk.subagent("a1");
    agent.prompt();
    agent.read("web/w.ts");
    agent.nested("web/CLAUDE.md");
    // It is stopped before its turn ends.
    agent.read("web/w.ts");
    let (status, file) = (talk.status(), talk.file("web/CLAUDE.md"));
    assert_eq!(talk.brief("web/CLAUDE.md"), "discovered 0/0/0");
    assert_eq!([&file["subagent_loads"], &file["subagent_requests"]], [1, 1]);
    let own = file["tokens"].as_f64().unwrap() * 5.0 / 1e6;
    assert!((status["subagents"][0]["cost_usd"].as_f64().unwrap() - own).abs() < 1e-12);
    assert!((status["cost_usd"].as_f64().unwrap() - alone - own).abs() < 1e-12);
}

#[test]
fn status_and_tail_read_well() {
    let world = monorepo();
    let mut talk = after_a_load(&world);
    talk.prompt();
    talk.edit("web/w.ts");
    talk.nested("web/CLAUDE.md");
    talk.reply();
    talk.compact(&[]);
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.read("api/b.ts");
    talk.nested(API);
    talk.reply();
    insta::assert_snapshot!("status", world.redact(&world.run(&["status"]).ok()));
    insta::assert_snapshot!("tail", world.redact(&world.run(&["tail"]).ok()));
    assert_eq!(world.run(&["tail", "--json"]).ok(), talk.ledger_text());
}

#[test]
fn with_no_session_status_says_what_to_do() {
    let world = monorepo();
    for args in [&["status"][..], &["status", "--session", "nope"]] {
        let run = world.run(args);
        assert_eq!(run.code, 2);
        assert!(run.stderr.contains("--session"), "{}", run.stderr);
    }
}

#[test]
fn the_default_session_is_the_latest_of_this_project() {
    let world = monorepo();
    for (id, minutes_ago) in [("old", 30), ("latest", 20), ("elsewhere", 10)] {
        let mut talk = Conversation::new(&world, id);
        talk.row(json!({"type": "user", "cwd": if id == "elsewhere" { &world.home } else { &world.repo }}));
        let time = std::time::SystemTime::now() - std::time::Duration::from_secs(minutes_ago * 60);
        fs::File::open(&talk.transcript).unwrap().set_modified(time).unwrap();
    }
    let run = world::run(world.command(&["status", "--json"]).current_dir(world.path("api")), b"");
    assert_eq!(serde_json::from_str::<Value>(&run.ok()).unwrap()["session_id"], "latest");
}

// Windows has no modes.
#[cfg(unix)]
#[test]
fn the_ledger_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let world = monorepo();
    let talk = after_a_load(&world);
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&world.state), mode(&talk.ledger_path())), (0o700, 0o600));
}

// The example is a shell script.
#[cfg(unix)]
#[test]
fn the_example_plays_the_whole_lifecycle() {
    let world = World::new();
    let mut script = world.program(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/lifecycle.sh"));
    let output = world::run(script.arg(env!("CARGO_BIN_EXE_inctx")), b"").ok();
    let counts: Vec<_> = output
        .lines()
        .filter_map(|line| Some(line.strip_prefix("  ")?.split_once(" CLAUDE.md |")?.0))
        .collect();
    assert_eq!(counts, ["1/3", "2/3", "2/3", "1/3", "2/3"], "{output}");
    assert!(output.contains("dropped: packages/api") && output.contains("reloaded"), "{output}");
}
