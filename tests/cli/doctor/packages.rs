//! Installs from npm and as a plugin, and the surfaces that draw no statusline.

use super::*;
use crate::install::packages::{NPM, PLUGIN, packaged};

/// A world in which the client has installed the plugin from its unpacked archive.
fn with_plugin() -> World {
    let world = World::new();
    packaged(&world, PLUGIN);
    world.write("~/inctx-plugin/hooks/register.js", "");
    world.write(SETTINGS, r#"{"enabledPlugins": {"inctx@inctx": true}}"#);
    let install = json!({
        "scope": "user",
        "installPath": world.path("~/cache"),
        "entryDeclarations": {"relativeSource": "./"},
    });
    let list = json!({"plugins": {"inctx@inctx": [install]}});
    world.write("~/.claude/plugins/installed_plugins.json", list.to_string());
    let market =
        json!({"source": {"source": "directory"}, "installLocation": world.path(PLUGIN.0)});
    world.write("~/.claude/plugins/known_marketplaces.json", json!({"inctx": market}).to_string());
    world
}

fn session_on(world: &World, entrypoint: &str) {
    let row = json!({"type": "user", "entrypoint": entrypoint, "cwd": world.repo});
    world.write(&format!("~/.claude/projects/p/{entrypoint}.jsonl"), format!("{row}\n"));
}

#[test]
fn the_plugin_alone_is_well_until_the_client_is_too_old_or_its_folder_is_gone() {
    let world = with_plugin();
    assert!(doctor(&world, &[]).ok().ends_with("All is well.\n"));
    expect(&world, "statusline", "ok", "above the prompt");
    expect(&world, "command", "ok", "inctx-plugin/bin/inctx");
    script_at(&world, "~/bin/claude", "echo 2.1.240");
    expect(&world, "statusline", "fail", "no plugin can draw in Claude Code 2.1.240");
    fs::remove_dir_all(world.path(PLUGIN.0)).unwrap();
    expect(&world, "package", "fail", "~/inctx-plugin, which is gone");
}

#[test]
fn a_surface_without_a_statusline_is_named() {
    let world = installed();
    session_on(&world, "cli");
    expect(&world, "surface", "info", "shows in a terminal");
    session_on(&world, "claude-desktop");
    expect(&world, "surface", "warn", "the desktop app, which cannot show");
    let world = with_plugin();
    session_on(&world, "claude-vscode");
    expect(&world, "surface", "info", "/inctx");
}

#[test]
fn a_hook_that_goes_through_npms_files_is_flagged() {
    let world = installed();
    let in_cache = packaged(&world, NPM);
    let launcher = script_at(&world, "~/global/inctx", "exec node inctx.js");
    for (program, says) in [(&in_cache, "may be deleted"), (&launcher, "starts Node")] {
        edit(&world, SETTINGS, |s| s["hooks"]["Stop"][0]["hooks"][0]["command"] = json!(program));
        expect(&world, "command", "warn", says);
    }
    let said = run(world.program(&in_cache).arg("doctor").env("PATH", ""), b"").stdout;
    assert!(said.contains("type `npx inctx` for `inctx`"), "{said}");
}
