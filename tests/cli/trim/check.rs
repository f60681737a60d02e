//! `trim check` replays the past with the files before and after a change.

use serde_json::{Value, json};

use super::{ROOT, SCOPED, STYLE, commit, project, session};
use crate::world::World;

const RULE: &str = ".claude/rules/python.md";

/// The rule loads always at `HEAD`, and has `paths` in the working tree.
fn with_scoped_rule() -> World {
    let world = project(&[("CLAUDE.md", ROOT), (RULE, STYLE)]);
    world.write(RULE, format!("{SCOPED}{STYLE}"));
    world
}

fn check(world: &World) -> Value {
    world.json(&["trim", "check", "--json"])
}

fn rule_in(side: &Value) -> &Value {
    let mut files = side["files"].as_array().unwrap().iter();
    files.find(|file| file["path"].as_str().unwrap().ends_with(RULE)).unwrap()
}

fn causes(check: &Value) -> Vec<&str> {
    let edits = check["after"]["uncovered_edits"].as_array().unwrap();
    edits.iter().map(|edit| edit["cause"].as_str().unwrap()).collect()
}

#[test]
fn a_scoped_rule_is_billed_from_its_first_touch_and_a_grown_session_is_read_again() {
    let world = with_scoped_rule();
    let mut talk = session(&world, "s");
    talk.read("web/app.ts");
    talk.edit("web/app.ts");
    talk.read("src/api/users.py");
    talk.edit("src/api/users.py");
    talk.reply();
    let first = check(&world);
    assert_eq!(first["replayed"], "sessions");
    assert_eq!(rule_in(&first["before"])["requests"], 5);
    assert_eq!(rule_in(&first["after"])["requests"], 2);
    assert_eq!(first["out_of_scope_edits"], 1);
    assert!(causes(&first).is_empty());
    assert_eq!(check(&world), first);

    talk.prompt();
    talk.reply();
    assert_eq!(rule_in(&check(&world)["after"])["requests"], 3);
}

#[test]
fn an_edit_that_misses_only_added_text_is_told_apart_from_a_loss() {
    let world = project(&[("CLAUDE.md", ROOT)]);
    world.write(RULE, format!("{SCOPED}{STYLE}"));
    let mut talk = session(&world, "s");
    talk.tool("Write", json!({"file_path": world.path("src/api/new.py")}), "created");
    talk.reply();
    let shown = world.run(&["trim", "check"]).ok();
    assert!(shown.contains("No edit would go without text that it had"), "{shown}");
    assert!(shown.contains("1 edit would go without text that was not in context"), "{shown}");
}

#[test]
fn a_new_file_a_shell_edit_and_a_compaction_go_without_scoped_text() {
    let world = with_scoped_rule();
    let mut talk = session(&world, "s");
    talk.tool("Bash", json!({"command": "sed -i s/x/y/ src/api/orders.py"}), "");
    talk.tool("Write", json!({"file_path": world.path("src/api/new.py")}), "created");
    talk.edit("src/api/users.py");
    talk.compact(&[]);
    talk.edit("src/api/users.py");
    talk.compact(&[]);
    let restored = world.path("src/api/users.py");
    talk.attachment(json!({"type": "compact_file_reference", "filename": restored}));
    talk.edit("src/api/users.py");
    talk.reply();
    let check = check(&world);
    assert_eq!(causes(&check), ["shell_edit", "new_file", "compaction"]);
    assert_eq!(check["before"]["uncovered_edits"], json!([]));
    assert!(world.run(&["trim", "check"]).ok().contains("src/api/new.py  (new file)"));
}

#[test]
fn with_no_change_the_bill_is_the_reports_and_a_fork_counts_once() {
    let world = project(&[("CLAUDE.md", ROOT), ("web/CLAUDE.md", STYLE)]);
    let mut talk = session(&world, "s");
    talk.read("web/app.ts");
    talk.nested("web/CLAUDE.md");
    talk.reply();
    let mut fork = talk.fork("t");
    fork.prompt();
    fork.reply();
    let (check, report) = (check(&world), world.json(&["report", "--json"]));
    assert_eq!(check["before"], check["after"]);
    assert_eq!(check["requests"], report["requests"]);
    let files = report["files"].as_array().unwrap().iter();
    let billed: u64 = files.map(|file| file["billed_tokens"].as_u64().unwrap()).sum();
    assert_eq!(check["after"]["billed_tokens"], billed);
}

#[test]
fn text_is_followed_as_it_moves_and_what_loads_nowhere_is_listed() {
    let root = "Read [the guide](docs/errors.md)\nfirst.\n\nKeep it short.\n\nName things well.\n";
    let world = project(&[("CLAUDE.md", root)]);
    world.write("CLAUDE.md", "");
    world.write("web/CLAUDE.md", "Read [the guide](../docs/errors.md) first.\r\n");
    world.write(".claude/rules/dead.md", "---\npaths: \"*.cob\"\n---\nName things well.\n");
    let check = check(&world);
    let lost: Vec<_> =
        check["loads_nowhere"].as_array().unwrap().iter().map(|own| &own["text"]).collect();
    assert_eq!(lost, ["Keep it short.", "Name things well."]);
}

#[test]
fn without_sessions_the_commits_are_replayed_against_any_base() {
    let world = with_scoped_rule();
    commit(&world, &[("src/api/users.py", "y\n")]);
    commit(&world, &[("src/api/new.py", "y\n")]);
    let check = world.json(&["trim", "check", "--json", "--base", "HEAD~2"]);
    assert_eq!((&check["replayed"], &check["replayed_count"]), (&json!("commits"), &json!(3)));
    assert_eq!(causes(&check), ["new_file", "new_file"]);

    let run = world.run(&["trim", "check", "--base", "nowhere"]);
    assert!(run.code == 2 && run.stderr.contains("no commit `nowhere`"), "{run:?}");
}
