//! What the client, old or new, makes of the settings that we write.

use serde_json::json;

use super::*;
use crate::world::{Run, run};

fn install_beside(world: &World, client: &str) -> Run {
    script_at(world, "~/bin/claude", &format!("echo '{client} (Claude Code)'"));
    run(world.command(&["install", "--yes"]).env("PATH", world.path("~/bin")), b"")
}

#[test]
fn a_client_that_would_ignore_the_whole_file_is_refused() {
    let world = World::new();
    let refused = install_beside(&world, "2.1.100");
    assert!(refused.code == 2 && refused.stderr.contains("claude update"), "{refused:?}");
    assert!(!world.path(SETTINGS).exists());
}

#[test]
fn a_client_that_drops_args_is_named() {
    let world = World::new();
    assert!(install_beside(&world, "2.1.138").ok().contains("the guard cannot act"));
    assert!(!install_beside(&world, "2.1.139").ok().contains("claude update"));
}

#[test]
fn every_hook_that_the_conversation_waits_for_has_a_timeout() {
    let world = World::new();
    install(&world, &["--guard"]);
    for (event, groups) in json(&world, SETTINGS)["hooks"].as_object().unwrap() {
        let hook = &groups[0]["hooks"][0];
        let waits = hook["async"] != true && event != "SessionEnd";
        assert_eq!(hook["timeout"], json!(waits.then_some(10)), "{event}");
    }
    edit(&world, SETTINGS, |all| {
        all["hooks"]["UserPromptSubmit"][0]["hooks"][0]["timeout"] = json!(3)
    });
    assert!(install(&world, &[]).contains("Already installed"));
}

#[test]
fn a_missing_type_is_put_in() {
    let world = World::new();
    let untyped = r#"{"statusLine": {"command": "date"}}"#;
    world.write(SETTINGS, untyped);
    install(&world, &[]);
    assert_eq!(json(&world, SETTINGS)["statusLine"]["type"], "command");
    uninstall(&world, &[]);
    assert_eq!(world.read(SETTINGS), untyped);

    install(&world, &[]);
    let whole = json(&world, SETTINGS);
    edit(&world, SETTINGS, |all| all["hooks"]["Stop"][0]["hooks"][0]["type"] = Value::Null);
    install(&world, &[]);
    assert_eq!(json(&world, SETTINGS), whole);
}

#[test]
fn a_projects_file_that_is_the_users_is_named() {
    let mut world = World::new();
    assert!(!install(&world, &["--scope", "project"]).contains("is your user settings"));
    world.repo = world.home.clone();
    assert!(install(&world, &["--scope", "project"]).contains("is your user settings"));
}

#[test]
fn local_settings_at_the_top_of_the_repository_hold_below_it() {
    let mut world = World::new();
    run(world.git().args(["init", "-q"]), b"").ok();
    install(&world, &["--scope", "local"]);
    world.write("api/a.ts", "");
    world.repo = world.path("api");
    install(&world, &["--scope", "local"]);
    assert!(json(&world, ".claude/settings.local.json").get("hooks").is_none());
    assert!(uninstall(&world, &["--scope", "local"]).contains("at the top of the repository"));
}

#[test]
fn an_administrators_hooks_are_not_repeated() {
    let world = World::new();
    world.write("../managed/managed-settings.json", include_str!("../../../hooks/settings.json"));
    install(&world, &[]);
    assert!(json(&world, SETTINGS).get("hooks").is_none());
}
