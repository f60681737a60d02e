//! What users have stored must open in every later release. The samples in `tests/formats` are frozen.

use std::fs;
use std::path::{Path, PathBuf};

use crate::conversation::Conversation;
use crate::world::{self, World};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name)
}

fn lay(world: &World, from: &Path, to: &Path) {
    if from.is_dir() {
        let _ = fs::remove_dir_all(to);
        for entry in from.read_dir().unwrap().map(Result::unwrap) {
            lay(world, &entry.path(), &to.join(entry.file_name()));
        }
    } else {
        let text = fs::read_to_string(from).unwrap();
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::write(to, text.replace("{root}", world.root.to_str().unwrap())).unwrap();
    }
}

/// The folder that a first run has made, whose name is a hash of a scratch path.
fn only_folder(parent: &Path) -> PathBuf {
    parent.read_dir().unwrap().next().unwrap().unwrap().path()
}

#[test]
fn a_ledger_of_version_1_and_a_config_with_every_key_open() {
    let world = World::new();
    let talk = Conversation::new(&world, "id0");
    lay(&world, &sample("ledger-1.jsonl"), &talk.ledger_path());
    lay(&world, &sample("config.toml"), &world.root.join("config.toml"));
    let briefs = ["CLAUDE.md", "packages/api/CLAUDE.md", "packages/web/CLAUDE.md"]
        .map(|name| talk.brief(name));
    assert_eq!(briefs, ["resident 1/2/15", "reloaded 1/2/11", "discovered 0/0/0"]);
    // 40 tokens × (2 writes at $5 + 9 reads at $0.20) per million.
    assert!(
        (talk.file("packages/api/CLAUDE.md")["cost_usd"].as_f64().unwrap() - 0.000472).abs()
            < 1e-12
    );

    let input = serde_json::json!({"session_id": "id0", "cwd": world.repo, "model": {"display_name": "Opus"}});
    let line = world::run(&mut world.command(&["statusline"]), input.to_string().as_bytes());
    assert_eq!(line.ok(), "Opus ~ 2/3 CLAUDE.md\n");
    let doctor: serde_json::Value =
        serde_json::from_str(&world.run(&["doctor", "--json"]).stdout).unwrap();
    let config =
        doctor["checks"].as_array().unwrap().iter().find(|check| check["check"] == "config");
    assert_eq!(config.unwrap()["status"], "ok");
}

#[test]
fn an_install_record_of_version_1_gives_the_settings_back() {
    let world = World::new();
    let original = "{\"hooks\": {},\n    \"model\":\"opus\"}";
    world.write("~/.claude/settings.json", original);
    world.run(&["install", "--yes"]).ok();
    lay(&world, &sample("install-1"), &only_folder(&world.state.join("installs")));
    world.run(&["uninstall", "--yes"]).ok();
    // Only the record knows that the empty `hooks` was there before.
    assert_eq!(world.read("~/.claude/settings.json"), original);
}

#[test]
fn a_dream_snapshot_of_version_1_can_be_undone() {
    let world = World::new();
    world.write("memory/other.md", "Another note.\n");
    world.run(&["dream", "apply", "--yes", "--dir", "memory"]).ok();
    lay(&world, &sample("dream-1/memory"), &world.path("memory"));
    lay(
        &world,
        &sample("dream-1/snapshot"),
        &only_folder(&world.state.join("dreams")).join("000001"),
    );
    world.run(&["dream", "undo", "--yes", "--dir", "memory"]).ok();
    assert_eq!(world.read("memory/MEMORY.md"), "- [Gone](gone.md) - no longer there\n");
    assert!(!world.path("memory/.last-dream").exists());
}
