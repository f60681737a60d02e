//! What is registered.

use std::fs;

use serde_json::json;

use super::*;
use crate::world::run;

const PROJECT: &str = ".claude/settings.json";

#[test]
fn a_second_install_changes_nothing() {
    let world = World::new();
    install(&world, &[]);
    let first = world.read(SETTINGS);
    assert!(install(&world, &[]).contains("Already installed"));
    assert_eq!(world.read(SETTINGS), first);
    let hook = json!({"type": "command", "command": binary(), "args": ["hook"], "async": true});
    assert_eq!(json(&world, SETTINGS)["hooks"]["InstructionsLoaded"], json!([{"hooks": [hook]}]));
}

#[test]
fn the_guard_stays_until_it_is_turned_off() {
    let world = World::new();
    install(&world, &[]);
    let plain = json(&world, SETTINGS);
    install(&world, &["--guard"]);
    let guarded = world.read(SETTINGS);
    assert!(guarded.contains("--guard"));
    assert!(install(&world, &[]).contains("The guard is on"));
    assert_eq!(world.read(SETTINGS), guarded);
    install(&world, &["--no-guard"]);
    assert_eq!(json(&world, SETTINGS), plain);
    uninstall(&world, &[]);
    assert!(!world.path("~/.claude").exists());
}

#[test]
fn an_upgrade_adds_what_is_missing_and_drops_what_is_stale() {
    let world = World::new();
    install(&world, &[]);
    let current = json(&world, SETTINGS);
    let old = json!([{"hooks": [{"type": "command", "command": "/gone/inctx hook"}]}]);
    edit(&world, SETTINGS, |settings| {
        settings["hooks"] = json!({"Notification": old, "SessionStart": old});
        settings["statusLine"]["command"] = json!("/gone/inctx statusline");
    });
    install(&world, &[]);
    assert_eq!(json(&world, SETTINGS), current);
}

#[test]
fn a_statusline_is_wrapped_with_its_other_keys_and_comes_back_whole() {
    let world = World::new();
    let original = r#"{"statusLine":{"type":"command","command":"echo mine","padding":2}}"#;
    world.write(SETTINGS, original);
    let said = install(&world, &[]);
    assert!(said.contains("`echo mine` keeps showing") && said.contains("Backup: "), "{said}");
    let line = &json(&world, SETTINGS)["statusLine"];
    assert!(line["command"].as_str().unwrap().ends_with(" statusline --wrap 'echo mine'"));
    assert_eq!(line["padding"], 2);
    assert!(kept(&world).iter().any(|file| fs::read(file).unwrap() == original.as_bytes()));
    uninstall(&world, &[]);
    assert_eq!(world.read(SETTINGS), original);
}

#[test]
fn a_respelled_path_is_still_ours() {
    for spelled in ["$HOME/bin/inctx", "\"${HOME}/bin/inctx\"", "~/bin/inctx", "'~/bin/inctx'"] {
        let world = World::new();
        let program = link(&world, "~/bin/inctx", BINARY);
        let install = || run(world.program(&program).args(["install", "--yes"]), b"").ok();
        install();
        let first = json(&world, SETTINGS);
        edit(&world, SETTINGS, |settings| {
            settings["statusLine"]["command"] = json!(format!("{spelled} statusline"));
            let hook = json!({"type": "command", "command": format!("{spelled} hook")});
            settings["hooks"]["UserPromptSubmit"][0]["hooks"][0] = hook;
        });
        let respelled = json(&world, SETTINGS);
        install();
        // A spelling that runs is kept; a quoted `~` does not run, and is mended.
        let expected = if spelled.starts_with('\'') { first } else { respelled };
        assert_eq!(json(&world, SETTINGS), expected, "{spelled}");
        uninstall(&world, &[]);
        assert!(!world.path(SETTINGS).exists() || json(&world, SETTINGS) == json!({}));
    }
}

#[test]
fn a_moved_binary_keeps_the_options_of_the_statusline() {
    let world = World::new();
    let options = "statusline --segments cost --wrap 'echo mine'";
    let line =
        json!({"type": "command", "command": format!("TZ=UTC '/old place/inctx' {options}")});
    world.write(SETTINGS, json!({"statusLine": line}).to_string());
    install(&world, &[]);
    assert_eq!(
        json(&world, SETTINGS)["statusLine"]["command"],
        format!("TZ=UTC {} {options}", binary())
    );
}

#[test]
fn only_our_hook_leaves_a_shared_group() {
    let world = World::new();
    install(&world, &[]);
    let mine = json!({"type": "command", "command": "echo mine"});
    edit(&world, SETTINGS, |settings| {
        let group = &mut settings["hooks"]["Stop"][0];
        group["hooks"].as_array_mut().unwrap().push(mine.clone());
        group["note"] = json!("kept");
    });
    uninstall(&world, &[]);
    let expected = json!({"hooks": {"Stop": [{"hooks": [mine], "note": "kept"}]}});
    assert_eq!(json(&world, SETTINGS), expected);
}

#[test]
fn a_command_that_the_user_composed_is_neither_doubled_nor_removed() {
    let world = World::new();
    let hook = json!([{"hooks": [{"type": "command", "command": "tee log | inctx hook"}]}]);
    let line = json!({"type": "command", "command": "inctx statusline | head -1"});
    let original = json!({"hooks": {"Stop": hook}, "statusLine": line});
    world.write(SETTINGS, original.to_string());
    assert!(install(&world, &[]).contains("left as it is"));
    let settings = json(&world, SETTINGS);
    assert_eq!((&settings["hooks"]["Stop"], &settings["statusLine"]), (&hook, &line));
    uninstall(&world, &[]);
    assert_eq!(json(&world, SETTINGS), original);
}

#[test]
fn the_commands_outlive_the_versioned_folder_behind_a_link() {
    for by_name in [false, true] {
        let world = World::new();
        link(&world, "~/pkg/1.0/inctx", BINARY);
        let program = link(&world, "~/it's my bin/inctx", "../pkg/1.0/inctx");
        let mut command = world.program(if by_name { "inctx".into() } else { program.clone() });
        run(command.env("PATH", program.parent().unwrap()).args(["install", "--yes"]), b"").ok();
        link(&world, "~/pkg/1.1/inctx", BINARY);
        fs::remove_file(&program).unwrap();
        link(&world, "~/it's my bin/inctx", "../pkg/1.1/inctx");
        fs::remove_dir_all(world.path("~/pkg/1.0")).unwrap();

        let settings = json(&world, SETTINGS);
        assert_eq!(settings["hooks"]["Stop"][0]["hooks"][0]["command"], json!(program));
        let line = settings["statusLine"]["command"].as_str().unwrap();
        assert!(line.contains("my bin"), "{line}");
        run(world.program("sh").args(["-c", line]), b"{}").ok();
    }
}

#[test]
fn project_scope_holds_nobodys_path_or_command() {
    let world = World::new();
    let mine = r#"{"statusLine":{"type":"command","command":"echo mine"}}"#;
    world.write(SETTINGS, mine);
    assert!(install(&world, &["--scope", "project"]).contains("not on your PATH"));
    assert_eq!(json(&world, PROJECT).get("statusLine"), None);
    assert!(!world.read(PROJECT).replace("/dev/null", "").contains('/'));
    assert_eq!(world.read(SETTINGS), mine);
    assert!(uninstall(&world, &[]).contains("inctx uninstall --scope project"));
    uninstall(&world, &["--scope", "project"]);
    assert!(!world.path(".claude").exists());
}

#[test]
fn local_scope_names_the_binary() {
    let world = World::new();
    install(&world, &["--scope", "local"]);
    let line = &json(&world, ".claude/settings.local.json")["statusLine"]["command"];
    assert_eq!(*line, format!("{} statusline --inherit", binary()));
}

#[test]
fn local_scope_does_not_repeat_the_users_hooks() {
    let world = World::new();
    install(&world, &["--guard"]);
    assert!(install(&world, &["--scope", "local"]).contains("The guard is on"));
    let local = json(&world, ".claude/settings.local.json");
    assert!(local.get("hooks").is_none() && local["statusLine"].is_object());
}

#[test]
fn with_the_plugin_only_the_statusline_and_the_guard_are_added() {
    let world = World::new();
    install(&world, &[]);
    edit(&world, SETTINGS, |settings| settings["enabledPlugins"] = json!({"inctx@inctx": true}));
    install(&world, &[]);
    let settings = json(&world, SETTINGS);
    assert!(settings.get("hooks").is_none() && settings["statusLine"].is_object());
    install(&world, &["--guard"]);
    let text = world.read(SETTINGS);
    assert!(text.contains("--guard"));
    let events = json(&world, SETTINGS)["hooks"].as_object().unwrap().clone();
    let events: Vec<_> = events.keys().collect();
    assert_eq!(events, ["PostCompact", "PostToolBatch", "PreToolUse", "UserPromptSubmit"]);
}

#[test]
fn the_configuration_for_registering_by_hand_is_what_install_writes() {
    for (file, guard) in [("settings.json", "--no-guard"), ("settings-guard.json", "--guard")] {
        let world = World::new();
        install(&world, &[guard]);
        let written = world.read(SETTINGS).replace(&binary(), "inctx");
        let path = format!("{}/hooks/{file}", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(fs::read_to_string(path).unwrap(), written, "run hooks/regenerate.py");
    }
}
