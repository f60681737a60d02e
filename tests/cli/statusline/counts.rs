use serde_json::{Value, json};

use super::{draw, feed, input, segments, statusline};
use crate::world::World;

fn hud(world: &World) -> String {
    segments(world, "hud", json!({}))
}

#[track_caller]
fn assert_mcps(world: &World, count: usize) {
    assert_eq!(hud(world), format!("0 CLAUDE.md | 0 rules | {count} MCPs | 0 hooks"));
}

fn write(world: &World, name: &str, value: Value) {
    world.write(name, value.to_string());
}

fn servers(names: &[&str]) -> Value {
    names.iter().map(|name| (*name, json!({"command": name}))).collect()
}

fn event(commands: &[&str]) -> Value {
    let hook = |command| json!({"type": "command", "command": command});
    json!([{"hooks": commands.iter().map(hook).collect::<Vec<_>>()}])
}

fn configured() -> World {
    let world = World::new();
    for name in ["~/.claude/CLAUDE.md", ".claude/CLAUDE.local.md", "nested/CLAUDE.md"] {
        world.write(name, "text");
    }
    for name in ["a.md", "b.md", "deep/er/c.md", "deep/d.md", "e.mdc", "f.md/notes.txt"] {
        world.write(&format!(".claude/rules/{name}"), "text");
    }
    world.write("~/.claude/rules/mine.md", "text");
    write(&world, ".mcp.json", json!({"mcpServers": servers(&["a", "b"])}));
    write(&world, "~/.claude.json", json!({"mcpServers": servers(&["b", "c"])}));
    write(&world, "~/.claude/settings.json", json!({"hooks": {"Stop": event(&["say done"])}}));
    world
}

#[test]
fn the_hud_has_its_exact_form() {
    assert_eq!(hud(&configured()), "2 CLAUDE.md | 5 rules | 3 MCPs | 1 hooks");
    assert_mcps(&World::new(), 0);
}

#[test]
fn the_hud_needs_no_input_and_fits_forty_columns() {
    let output = statusline(&configured(), &["--segments=hud"]).env("COLUMNS", "40").output();
    assert_eq!(output.unwrap().stdout, b"2 CLAUDE.md | 5 rules | 3 MCPs | 1 hooks\n");
}

#[test]
fn working_in_the_home_folder_counts_each_thing_once() {
    let world = World::new();
    world.write("~/.claude/CLAUDE.md", "text");
    world.write("~/.claude/rules/a.md", "text");
    write(&world, "~/.claude/settings.json", json!({"hooks": {"Stop": event(&["say done"])}}));
    let once = "1 CLAUDE.md | 1 rules | 0 MCPs | 1 hooks";
    assert_eq!(segments(&world, "hud", json!({"cwd": world.home})), once);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(world.path("~/.claude"), world.path(".claude")).unwrap();
        assert_eq!(hud(&world), once);
    }
}

#[test]
fn a_moved_config_folder_is_the_one_that_counts() {
    let world = configured();
    world.write("~/moved/rules/only.md", "text");
    write(&world, "~/moved/.claude.json", json!({"mcpServers": servers(&["m"])}));
    let mut command = statusline(&world, &["--segments", "hud"]);
    command.env("CLAUDE_CONFIG_DIR", world.path("~/moved"));
    let shown = feed(&mut command, &input(&world, json!({"cwd": world.root})));
    assert_eq!(shown, "0 CLAUDE.md | 1 rules | 1 MCPs | 0 hooks\n");
}

// This needs symlinks.
#[cfg(unix)]
#[test]
fn rules_are_found_through_links_and_loops_end() {
    let world = World::new();
    world.write("shared/a.md", "text");
    world.write("other.md", "text");
    world.write(".claude/rules/b.md", "text");
    let links = [
        ("../../shared", "shared"),
        ("../../other.md", "other.md"),
        ("b.md", "again.md"),
        (".", "loop"),
        ("self.md", "self.md"),
        ("gone", "gone.md"),
    ];
    for (target, name) in links {
        std::os::unix::fs::symlink(target, world.path(".claude/rules").join(name)).unwrap();
    }
    assert_eq!(hud(&world), "0 CLAUDE.md | 3 rules | 0 MCPs | 0 hooks");
}

#[test]
fn a_disabled_server_leaves_at_the_next_redraw() {
    let world = World::new();
    write(&world, ".mcp.json", json!({"mcpServers": servers(&["a", "b"])}));
    let local = ".claude/settings.local.json";
    write(&world, local, json!({"enabledMcpjsonServers": ["a"], "disabledMcpjsonServers": ["b"]}));
    assert_mcps(&world, 1);
    write(&world, local, json!({"disabledMcpjsonServers": ["a", 7, "b"]}));
    assert_mcps(&world, 0);
    std::fs::remove_file(world.path(local)).unwrap();
    assert_mcps(&world, 2);
}

#[test]
fn each_scope_is_filtered_by_its_own_list() {
    let world = World::new();
    write(&world, ".mcp.json", json!({"mcpServers": servers(&["shared", "off"])}));
    let off_in_project = json!({"disabledMcpjsonServers": ["mine", "off"]});
    write(&world, ".claude/settings.json", off_in_project);
    write(&world, "~/.claude/settings.json", json!({"mcpServers": servers(&["old"])}));
    let user = servers(&["mine", "shared"]);
    let state = json!({"mcpServers": user, "disabledMcpServers": ["shared", "old"]});
    write(&world, "~/.claude.json", state);
    assert_mcps(&world, 2);
}

#[test]
fn a_subfolder_has_the_servers_and_switches_of_its_repository() {
    let world = World::new();
    world.write(".git/HEAD", "ref: refs/heads/main\n");
    write(&world, ".mcp.json", json!({"mcpServers": servers(&["top", "off1", "off2"])}));
    write(&world, "sub/.mcp.json", json!({"mcpServers": servers(&["here", "off3"])}));
    write(&world, ".claude/settings.local.json", json!({"disabledMcpjsonServers": ["off3"]}));
    let projects = json!({
        world.repo.to_str().unwrap(): {
            "mcpServers": servers(&["private"]),
            "disabledMcpServers": ["off1", "user"],
            "disabledMcpjsonServers": ["off2"],
        },
        "/elsewhere": {"mcpServers": servers(&["other"])},
    });
    write(
        &world,
        "~/.claude.json",
        json!({"mcpServers": servers(&["user"]), "projects": projects}),
    );
    assert_eq!(segments(&world, "mcps", json!({"cwd": world.path("sub")})), "3 MCPs");
}

#[test]
fn enabled_plugins_count_and_catalogues_do_not() {
    let world = World::new();
    let cache = "~/.claude/plugins/cache";
    let file = |name: &str, value| write(&world, &format!("{cache}/{name}"), value);
    file("flat/.mcp.json", servers(&["db"]));
    file("full/.mcp.json", json!({"mcpServers": servers(&["db"])}));
    file("full/more.json", json!({"mcpServers": servers(&["more"])}));
    let manifest = json!({"name": "named", "mcpServers": ["./more.json", servers(&["inline"])]});
    file("full/.claude-plugin/plugin.json", manifest);
    file("off/.mcp.json", servers(&["off"]));
    write(&world, "~/.claude/plugins/marketplaces/m/listed/.mcp.json", servers(&["listed"]));
    let at = |name: &str| json!({"scope": "user", "installPath": world.path(cache).join(name)});
    let mut bare = at("bare");
    bare["entryDeclarations"] = json!({"mcpServers": servers(&["entry"])});
    let plugins = json!({"flat@m": at("flat"), "full@m": [at("full")], "off@m": [at("off")], "bare@m": [bare]});
    write(&world, "~/.claude/plugins/installed_plugins.json", json!({"plugins": plugins}));
    assert_mcps(&world, 0);

    let on =
        json!({"flat@m": true, "full@m": true, "bare@m": true, "off@m": true, "listed@m": true});
    write(&world, "~/.claude/settings.json", json!({"enabledPlugins": on}));
    write(&world, ".claude/settings.json", json!({"enabledPlugins": {"off@m": false}}));
    assert_mcps(&world, 5);
    let off = json!({world.repo.to_str().unwrap(): {"disabledMcpServers": ["plugin:named:db"]}});
    write(&world, "~/.claude.json", json!({"projects": off}));
    assert_mcps(&world, 4);
}

#[test]
fn events_that_hold_only_our_hooks_are_left_out() {
    let world = World::new();
    let user = json!({
        "SessionStart": event(&["/opt/bin/inctx hook"]),
        "Stop": event(&["inctx hook", "say done"]),
        "PreToolUse": [{"hooks": [{"type": "prompt", "prompt": "Is it safe?"}]}],
    });
    write(&world, "~/.claude/settings.json", json!({"hooks": user}));
    write(&world, ".claude/settings.local.json", json!({"hooks": {"Stop": event(&["make"])}}));
    assert_eq!(segments(&world, "hooks", json!({})), "3 hooks");
}

#[test]
fn a_broken_file_costs_only_its_own_count() {
    let world = configured();
    world.write("~/.claude.json", r#"{"mcpServers": {"c": "#);
    world.write(".claude/settings.json", r#"{"mcpServers": 7, "hooks": {"Stop": []}}"#);
    std::fs::create_dir(world.path(".claude/settings.local.json")).unwrap();
    assert_eq!(hud(&world), "2 CLAUDE.md | 5 rules | 2 MCPs | 2 hooks");
}

#[test]
fn a_file_saved_on_windows_counts_like_a_clean_one() {
    let world = World::new();
    let text = "\u{feff}{\r\n\"mcpServers\": {\"a\": {}}\r\n}";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        world.write(".mcp.json", bytes);
        assert_mcps(&world, 1);
    }
}

#[test]
fn a_damaged_cache_is_not_believed() {
    let world = configured();
    let before = hud(&world);
    let cache =
        world.state.join("cache/counts").read_dir().unwrap().next().unwrap().unwrap().path();
    let mut bytes = std::fs::read(&cache).unwrap();
    // Renames the server `c` to `b`, which would make one fewer.
    let at = bytes.windows(4).rposition(|names| names == b"\x01b\x01c").unwrap();
    bytes[at + 3] = b'b';
    std::fs::write(&cache, bytes).unwrap();
    assert_eq!(hud(&world), before);
}

#[test]
fn the_config_hides_the_counts() {
    let world = configured();
    for (config, shown) in [
        ("show_config_counts = false", false),
        ("environment_threshold = 12", false),
        ("environment_threshold = 11\nshow_config_counts = true", true),
    ] {
        world.configure(config);
        assert_eq!(!hud(&world).is_empty(), shown, "{config}");
        assert_eq!(draw(&world, &[]).contains("3 MCPs | 1 hooks"), shown, "{config}");
    }
}
