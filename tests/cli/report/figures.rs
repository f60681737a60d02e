use serde_json::json;

use super::*;
use crate::conversation::monorepo;

#[test]
fn the_dollars_match_a_sum_worked_by_hand() {
    let world = World::new();
    world.write("CLAUDE.md", text_of(1_000));
    world.write("api/CLAUDE.md", text_of(1_800));
    let mut opus = begin(&world, "opus", &["CLAUDE.md"]);
    opus.read("api/a.ts");
    opus.nested("api/CLAUDE.md");
    opus.reply();
    chat(&mut opus, 9);
    opus.compact(&[]);
    opus.launch(&["CLAUDE.md"]);
    chat(&mut opus, 2);
    opus.prompt();
    opus.read("api/a.ts");
    opus.nested("api/CLAUDE.md");
    opus.reply();
    chat(&mut opus, 4);
    let mut sonnet = begin(&world, "sonnet", &["CLAUDE.md"]);
    sonnet.model = "claude-sonnet-5-5";
    sonnet.reply();
    chat(&mut sonnet, 2);

    let report = report(&world);
    let (root, api) = (file(&world, &report, "CLAUDE.md"), file(&world, &report, "api/CLAUDE.md"));
    // On Opus 5.5, 2 writes at $5/M and 13 reads at $0.20/M: 1,800 × (10 + 2.6) / 1M.
    assert_usd(&api["cost_usd"], 0.02268);
    // 2 writes and 17 reads there, and on Sonnet 5.5 a write at $2.50/M and 2 reads at $0.10/M.
    assert_usd(&root["cost_usd"], 0.0134 + 0.0027);
    assert_usd(&report["cost_usd"], 0.03878);
    assert_usd(&report["days"][0]["cost_usd"], 0.03878);
    assert_has(&report, json!({"requests": 22, "billed_tokens": 22 * 1_000 + 15 * 1_800}));
    assert_has(
        &root,
        json!({"sessions": 2, "loads": 3, "rebills": 1, "reloads": 0, "turns_dropped": 0}),
    );
    assert_has(
        &api,
        json!({"sessions": 1, "loads": 2, "rebills": 1, "reloads": 1, "turns_dropped": 3}),
    );
    assert_has(&api, json!({"tokens": 1_800, "requests": 15, "request_share": 15.0 / 22.0}));
}

#[test]
fn one_session_has_the_figures_of_its_status() {
    let world = monorepo();
    let talk = lose_the_api_file(&world, "one", &["CLAUDE.md"]);
    let mut agent = talk.subagent("a1");
    agent.prompt();
    agent.launch(&["CLAUDE.md"]);
    agent.reply();
    let report = report(&world);
    for name in ["CLAUDE.md", "api/CLAUDE.md", "web/CLAUDE.md"] {
        let (own, status) = (file(&world, &report, name), talk.file(name));
        for field in ["kind", "tokens", "loads", "reloads", "requests", "cost_usd", "blind_edits"] {
            assert_eq!(own[field], status[field], "{field} of {name}");
        }
        assert_eq!(own["subagent_cost_usd"], status["subagent_cost_usd"], "{name}");
    }
    assert_usd(&report["cost_usd"], talk.status()["cost_usd"].as_f64().unwrap());
}

#[test]
fn a_subagent_is_billed_apart_even_when_it_was_stopped() {
    let world = monorepo();
    let mut talk = begin(&world, "main", &["CLAUDE.md"]);
    talk.reply();
    let mut agent = talk.subagent("a1");
    agent.prompt();
    agent.read("web/w.ts");
    agent.nested("web/CLAUDE.md");
    agent.read("web/x.ts");
    let report = report(&world);
    assert_has(&report, json!({"requests": 1, "subagent_requests": 2}));
    assert_has(
        &file(&world, &report, "web/CLAUDE.md"),
        json!({"never_loaded": false, "loads": 0, "requests": 0, "subagent_loads": 1, "subagent_requests": 1}),
    );
}

#[test]
fn blind_edits_name_the_file_and_what_was_missing() {
    let world = monorepo();
    let mut talk = lose_the_api_file(&world, "one", &["CLAUDE.md"]);
    talk.prompt();
    talk.edit("web/w.ts");
    let report = report(&world);
    assert_has(
        &report["blind_edits"][0],
        json!({"path": world.path("web/w.ts"), "missing": [world.path("web/CLAUDE.md")], "session_id": "one"}),
    );
    assert_has(
        &file(&world, &report, "api/CLAUDE.md"),
        json!({"blind_edits": 1, "turns_dropped": 3}),
    );
    assert_has(
        &file(&world, &report, "web/CLAUDE.md"),
        json!({"blind_edits": 1, "turns_dropped": 0, "never_loaded": true}),
    );
}

#[test]
fn only_files_that_are_still_there_are_listed_as_never_loaded() {
    let world = monorepo();
    begin(&world, "one", &["CLAUDE.md"]).reply();
    report(&world);
    std::fs::remove_dir_all(world.path("api")).unwrap();
    world.write("new/CLAUDE.md", "Made since.\n");
    let report = report(&world);
    let files = report["files"].as_array().unwrap().iter();
    let never: Vec<_> =
        files.filter(|own| own["never_loaded"] == true).map(|own| &own["path"]).collect();
    assert_eq!(json!(never), json!([world.path("new/CLAUDE.md"), world.path("web/CLAUDE.md")]));
}

#[test]
fn an_unknown_model_has_tokens_and_no_invented_price() {
    let world = World::new();
    world.write("CLAUDE.md", text_of(500));
    let mut talk = begin(&world, "one", &["CLAUDE.md"]);
    talk.model = "local-llm";
    talk.reply();
    assert_has(
        &report(&world),
        json!({"cost_usd": null, "billed_tokens": 500, "unpriced_models": ["local-llm"]}),
    );
    assert!(!world.run(&["report"]).ok().contains('$'));
    world.configure("[prices.local-llm]\ninput = 8");
    assert_usd(&report(&world)["cost_usd"], 500.0 * 10.0 / 1e6);
}

#[test]
fn hooks_alone_give_loads_and_turns_but_no_cost() {
    let world = monorepo();
    let talk = Conversation::new(&world, "hooks");
    let prompt = || talk.hook("UserPromptSubmit", json!({}));
    let load_api = || {
        let (path, trigger) = (world.path("api/CLAUDE.md"), world.path("api/a.ts"));
        let load = json!({"file_path": path, "load_reason": "nested_traversal", "trigger_file_path": trigger});
        talk.hook("InstructionsLoaded", load);
    };
    talk.hook_start();
    prompt();
    load_api();
    talk.hook("PostCompact", json!({"trigger": "manual"}));
    prompt();
    prompt();
    load_api();
    let report = report(&world);
    assert_has(
        &file(&world, &report, "api/CLAUDE.md"),
        json!({"sessions": 1, "loads": 2, "rebills": 1, "reloads": 1, "turns_dropped": 2, "requests": 0}),
    );
    assert!(report["notes"][0].as_str().unwrap().contains("only hooks"));
}

#[test]
fn a_launch_file_that_an_older_client_reports_late_is_billed_from_the_start() {
    let world = World::new();
    let mut talk = Conversation::new(&world, "old");
    let message = json!({"role": "user", "content": "go on"});
    talk.row(json!({"type": "user", "message": message, "version": "2.1.240"}));
    let reply = json!({"id": "m", "model": talk.model, "content": [], "usage": talk.usage, "stop_reason": "end_turn"});
    talk.row(json!({"type": "assistant", "message": reply, "version": "2.1.240"}));
    assert_eq!(report(&world)["billed_tokens"], 0);
    world.write("CLAUDE.md", text_of(1_000));
    talk.hook_load("CLAUDE.md", "session_start");
    let root = file(&world, &report(&world), "CLAUDE.md");
    assert_has(&root, json!({"loads": 1, "rebills": 0, "requests": 1}));
    assert_usd(&root["cost_usd"], 0.005);
}
