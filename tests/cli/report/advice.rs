use serde_json::json;

use super::*;

const RULE: &str = ".claude/rules/sql.md";

/// A project with this many sessions that each lose `api/CLAUDE.md`.
pub fn troubled(sessions: usize) -> World {
    let world = World::new();
    world.write("CLAUDE.md", text_of(2_000));
    world.write(RULE, text_of(1_000));
    world.write("api/CLAUDE.md", text_of(500));
    world.write("web/CLAUDE.md", text_of(300));
    for number in 0..sessions {
        lose_the_api_file(&world, &format!("s{number}"), &["CLAUDE.md", RULE]);
    }
    world
}

fn kinds(world: &World) -> Value {
    report(world)["advice"].as_array().unwrap().iter().map(|own| own["kind"].clone()).collect()
}

#[test]
fn each_piece_of_advice_has_its_sum() {
    let world = troubled(3);
    let advice = &report(&world)["advice"];
    assert_has(&advice[0], json!({"kind": "move_to_root", "path": world.path("api/CLAUDE.md")}));
    // 12 requests went without it.
    assert_usd(&advice[0]["change_usd"], 12.0 * 500.0 * 0.20 / 1e6);
    // 6 writes and 9 reads, of which a fifth would stay, as for `api/CLAUDE.md`.
    assert_has(&advice[1], json!({"kind": "scope_rule", "path": world.path(RULE)}));
    assert_usd(&advice[1]["change_usd"], -0.8 * 0.0318);
    assert_has(&advice[2], json!({"kind": "shorten", "path": world.path("CLAUDE.md")}));
    assert_usd(&advice[2]["change_usd"], -0.25 * 0.0636);
}

#[test]
fn a_move_takes_a_habit_of_loading_and_of_dropping() {
    assert_eq!(kinds(&troubled(2)), json!(["scope_rule", "shorten"]));
    let (seldom_loaded, never_dropped) = (troubled(3), troubled(0));
    for id in ["x", "y", "z"] {
        begin(&seldom_loaded, id, &["CLAUDE.md", RULE]).reply();
        let mut talk = begin(&never_dropped, id, &["CLAUDE.md", RULE]);
        talk.read("api/a.ts");
        talk.nested("api/CLAUDE.md");
        talk.reply();
    }
    assert_eq!(kinds(&seldom_loaded), json!(["scope_rule", "shorten"]));
    assert_eq!(kinds(&never_dropped), json!(["scope_rule", "shorten"]));
}

#[test]
fn advice_that_has_been_taken_is_not_given_again() {
    let world = troubled(3);
    report(&world);
    std::fs::remove_file(world.path("api/CLAUDE.md")).unwrap();
    world.write(RULE, format!("---\npaths: ['*.sql']\n---\n{}", text_of(1_000)));
    assert_eq!(kinds(&world), json!(["shorten"]));
}

#[test]
fn a_fork_that_never_loaded_a_file_is_not_among_those_that_dropped_it() {
    let world = troubled(2);
    chat(&mut lose_the_api_file(&world, "parent", &["CLAUDE.md", RULE]).fork("second"), 1);
    let why = report(&world)["advice"][0]["why"].to_string();
    assert!(why.contains("loaded in 3 of 4 sessions and was dropped in 3 of them"), "{why}");
}
