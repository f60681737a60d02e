use serde_json::json;

use super::*;
use crate::conversation::monorepo;

#[test]
fn what_a_fork_inherits_is_counted_once() {
    let world = monorepo();
    let mut parent = lose_the_api_file(&world, "parent", &["CLAUDE.md"]);
    let mut fork = parent.fork("second");
    chat(&mut parent, 1);
    chat(&mut fork, 2);
    chat(&mut fork.fork("third"), 4);
    parent.fork("unused");
    let report = report(&world);
    assert_eq!(report["requests"], 5 + 1 + 2 + 4);
    assert_eq!(report["blind_edits"].as_array().unwrap().len(), 1);
    assert_has(
        &file(&world, &report, "CLAUDE.md"),
        json!({"requests": 12, "loads": 2, "sessions": 3}),
    );
    assert_has(
        &file(&world, &report, "api/CLAUDE.md"),
        json!({"requests": 1, "loads": 1, "blind_edits": 1, "turns_dropped": 2 + 1 + 2 + 4}),
    );
    let mut sessions = report["sessions"].as_array().unwrap().iter();
    let third = sessions.find(|own| own["session_id"] == "third").unwrap();
    assert_has(
        third,
        json!({"requests": 4, "inherited_requests": 7, "turns": 4, "compactions": 0}),
    );
}

/// One write and `requests - 1` reads of 1,000 tokens on Opus 5.5.
#[track_caller]
fn assert_billed(world: &World, requests: u32) {
    let report = report(world);
    assert_eq!(file(world, &report, "CLAUDE.md")["requests"], requests);
    assert_usd(&report["cost_usd"], 0.005 + f64::from(requests - 1) * 0.0002);
}

fn in_mid_turn(world: &World) -> Conversation<'_> {
    world.write("CLAUDE.md", text_of(1_000));
    let mut parent = begin(world, "parent", &["CLAUDE.md"]);
    parent.read("a.ts");
    parent.read("b.ts");
    parent
}

#[test]
fn a_fork_can_cut_the_last_bill_short() {
    let world = World::new();
    let mut parent = in_mid_turn(&world);
    chat(&mut parent.fork("second"), 1);
    parent.read("c.ts");
    parent.reply();
    assert_billed(&world, 5);
}

#[test]
fn a_fork_can_go_on_with_the_last_bill() {
    let world = World::new();
    let mut fork = in_mid_turn(&world).fork("second");
    fork.read("c.ts");
    fork.reply();
    assert_billed(&world, 4);
}

#[test]
fn two_ledgers_can_cut_one_turn_into_different_bills() {
    let world = World::new();
    let mut parent = in_mid_turn(&world);
    // The transcript never bears this load out, and its withdrawal ends a bill.
    world.write("api/CLAUDE.md", "For a subagent.\n");
    let load = json!({"file_path": world.path("api/CLAUDE.md"), "load_reason": "nested_traversal", "trigger_file_path": "a"});
    parent.hook("InstructionsLoaded", load);
    parent.reply();
    chat(&mut parent.fork("second"), 1);
    assert_billed(&world, 4);
    assert_eq!(parent.ledger().iter().filter(|event| event["event"] == "billed").count(), 2);
}

#[test]
fn a_fork_whose_parent_left_no_trace_pays_for_all() {
    let world = World::new();
    let parent = in_mid_turn(&world);
    chat(&mut parent.fork("second"), 1);
    std::fs::remove_file(&parent.transcript).unwrap();
    assert_billed(&world, 3);
}
