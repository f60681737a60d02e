//! `doctor`.

mod packages;

use std::fs;

use serde_json::{Value, json};

use crate::install::{BINARY, SETTINGS, edit, install, link, script_at};
use crate::world::{Run, World, run};

fn installed() -> World {
    let world = World::new();
    install(&world, &[]);
    world
}

/// With a PATH of `~/bin` alone, so that the machine's own client or inctx is never found.
fn doctor(world: &World, more: &[&str]) -> Run {
    run(world.command(&["doctor"]).args(more).env("PATH", world.path("~/bin")), b"")
}

/// Asserts that a check has this status, and says this in its message or remedy.
#[track_caller]
fn expect(world: &World, name: &str, status: &str, says: &str) {
    let run = doctor(world, &["--json"]);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let checks = report["checks"].as_array().unwrap();
    let is_it =
        |c: &Value| c["check"] == name && c["status"] == status && c.to_string().contains(says);
    assert!(checks.iter().any(is_it), "{}", run.stdout);
    let failed = checks.iter().any(|check| check["status"] == "fail");
    assert_eq!((run.code, &report["ok"]), (i32::from(failed), &json!(!failed)));
}

#[test]
fn a_fresh_install_is_well() {
    for more in [&[][..], &["--guard"], &["--scope", "local"], &["--scope", "project"]] {
        let world = World::new();
        link(&world, "~/bin/inctx", BINARY);
        install(&world, more);
        let said = doctor(&world, &[]).ok();
        assert!(said.ends_with("All is well.\n"), "{said}");
    }
}

#[test]
fn with_nothing_installed_it_says_so_and_creates_nothing() {
    let world = World::new();
    expect(&world, "hooks", "fail", "Run `inctx install`");
    expect(&world, "statusline", "fail", "Run `inctx install`");
    assert!(!world.state.exists() && !world.path("~/.claude").exists());
}

#[test]
fn a_missing_hook_is_named() {
    let world = installed();
    edit(&world, SETTINGS, |settings| settings["hooks"]["Stop"] = json!([]));
    expect(&world, "hooks", "fail", "missing or out of date: Stop");
}

#[test]
fn a_command_that_cannot_start_is_flagged() {
    let world = installed();
    let old = script_at(&world, "~/old/inctx", "echo inctx 0.0.1");
    let plain = world.write("~/plain/inctx", "");
    for (program, status, says) in [
        ("/gone/inctx", "fail", "cannot start"),
        (plain.to_str().unwrap(), "fail", "cannot start"),
        (r"C:\Users\me\inctx.exe", "fail", "backslashes"),
        ("inctx", "fail", "not on the PATH"),
        (old.to_str().unwrap(), "warn", "inctx 0.0.1"),
    ] {
        edit(&world, SETTINGS, |s| {
            s["statusLine"]["command"] = json!(format!("{program} statusline"))
        });
        expect(&world, "command", status, says);
        install(&world, &[]);
        doctor(&world, &[]).ok();
    }
    edit(&world, SETTINGS, |s| s["hooks"]["Stop"][0]["hooks"][0]["command"] = json!("/gone/inctx"));
    expect(&world, "command", "fail", "/gone/inctx does not exist");
}

#[test]
fn a_program_that_a_project_names_is_not_run() {
    let world = installed();
    script_at(&world, "tools/inctx", ": > ran");
    let line = json!({"type": "command", "command": "tools/inctx statusline"});
    world.write(".claude/settings.json", json!({"statusLine": line}).to_string());
    expect(&world, "command", "warn", "was not tried");
    assert!(!world.path("ran").exists());
}

#[test]
fn hooks_registered_twice_are_flagged_and_the_remedy_works() {
    let world = installed();
    link(&world, "~/bin/inctx", BINARY);
    install(&world, &["--scope", "project"]);
    expect(&world, "hooks", "fail", "inctx uninstall --scope project");
    world.run(&["uninstall", "--yes", "--scope", "project"]).ok();
    edit(&world, SETTINGS, |settings| settings["enabledPlugins"] = json!({"inctx@inctx": true}));
    expect(&world, "hooks", "fail", "in the plugin and in ~/.claude/settings.json");
    install(&world, &["--guard"]);
    expect(&world, "hooks", "ok", "the plugin; the guard is on");
    expect(&world, "hooks", "warn", "enabled, but not installed");
    world.write("~/.claude/plugins/installed_plugins.json", r#"{"plugins": {"inctx@inctx": []}}"#);
    assert!(!doctor(&world, &[]).ok().contains("not installed"));
}

#[test]
fn in_the_home_folder_the_users_settings_count_once() {
    let mut world = installed();
    world.repo = world.home.clone();
    doctor(&world, &[]).ok();
}

#[test]
fn switches_that_keep_us_from_running_are_named() {
    let world = installed();
    world.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    expect(&world, "settings", "fail", "`disableAllHooks` in .claude/settings.json");
    world.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    doctor(&world, &[]).ok();
    world.write("../managed/managed-settings.json", r#"{"allowManagedHooksOnly": true}"#);
    expect(&world, "settings", "fail", "administrator");
}

#[test]
fn a_policy_of_plugins_alone_stops_our_hooks_but_not_the_plugins() {
    let world = installed();
    let policy = |locked: Value| {
        let policy = json!({ "strictPluginOnlyCustomization": locked });
        world.write("../managed/managed-settings.json", policy.to_string());
    };
    policy(json!(["skills"]));
    doctor(&world, &[]).ok();
    for locked in [json!(true), json!(["mcp", "hooks"])] {
        policy(locked);
        expect(&world, "settings", "fail", "The inctx plugin");
    }
    edit(&world, SETTINGS, |settings| settings["enabledPlugins"] = json!({"inctx@inctx": true}));
    install(&world, &["--guard"]);
    expect(&world, "settings", "ok", "");
    expect(&world, "hooks", "fail", "keeps the guard from running");
}

#[test]
fn a_plugin_that_the_administrator_enables_runs_where_the_users_statusline_does_not() {
    let world = installed();
    let policy = json!({"allowManagedHooksOnly": true, "enabledPlugins": {"inctx@inctx": true}});
    world.write("../managed/managed-settings.d/.hidden.json", policy.to_string());
    doctor(&world, &[]).ok();
    world.write("../managed/managed-settings.d/10.json", policy.to_string());
    expect(&world, "settings", "ok", "10.json");
    expect(&world, "statusline", "fail", "allowManagedHooksOnly");
}

#[test]
fn where_a_project_turns_the_plugin_off_the_remedy_works() {
    let world = World::new();
    world.write(SETTINGS, r#"{"enabledPlugins": {"inctx@inctx": true}}"#);
    world.write(".claude/settings.json", r#"{"enabledPlugins": {"inctx@inctx": false}}"#);
    install(&world, &[]);
    expect(&world, "hooks", "fail", "inctx install --scope local");
    install(&world, &["--scope", "local"]);
    doctor(&world, &[]).ok();
}

#[test]
fn settings_that_parse_and_still_do_nothing_are_named() {
    let world = installed();
    for (text, status, says) in [
        ("[]", "fail", "cannot parse"),
        (r#"{"statusLine": {"command": "date"}}"#, "fail", "ignores all of .claude/settings.json"),
        (r#"{"env": {"CLAUDE_CODE_SIMPLE": "1"}}"#, "warn", "loads no instruction file"),
    ] {
        world.write(".claude/settings.json", text);
        expect(&world, "settings", status, says);
    }
}

#[test]
fn a_hook_without_a_shell_expands_only_the_clients_placeholder() {
    let world = installed();
    link(&world, "bin/inctx", BINARY);
    let name = |program: &str| {
        edit(&world, SETTINGS, |all| {
            all["hooks"]["Stop"][0]["hooks"][0]["command"] = json!(program)
        });
    };
    name("$HOME/bin/inctx");
    expect(&world, "command", "fail", "has no shell");
    name("${CLAUDE_PROJECT_DIR}/bin/inctx");
    doctor(&world, &[]).ok();
}

#[test]
fn a_chosen_project_name_moves_the_memory_only_beside_a_moved_configuration() {
    let world = installed();
    for (name, moved, holds) in [("work", true, true), ("work", false, false), ("a b", true, false)]
    {
        let mut command = world.command(&["doctor"]);
        command.env("PATH", world.path("~/bin")).env("CLAUDE_CODE_PROJECT_DIR_NAME", name);
        command.envs(moved.then(|| ("CLAUDE_CONFIG_DIR", world.path("~/.claude"))));
        let said = run(&mut command, b"").ok();
        assert_eq!(said.contains(&format!("projects/{name}/memory")), holds, "{said}");
    }
}

#[test]
fn a_session_without_a_transcript_is_said_to_be_less_exact() {
    let world = installed();
    prompt(&world, "2026-06-15T11:00:00Z");
    prompt(&world, "2026-06-15T11:01:00Z");
    expect(&world, "drift", "info", "saved no transcript");
}

#[test]
fn a_project_statusline_that_hides_ours_is_named_and_the_remedy_works() {
    let world = installed();
    world.write(".claude/settings.json", r#"{"statusLine":{"type":"command","command":"date"}}"#);
    expect(&world, "statusline", "fail", "inctx install --scope local");
    install(&world, &["--scope", "local"]);
    doctor(&world, &[]).ok();
}

#[test]
fn peculiar_and_broken_settings_are_named() {
    let world = installed();
    world.write(SETTINGS, format!("\u{feff}{}", world.read(SETTINGS)));
    expect(&world, "settings", "info", "byte order mark");
    expect(&world, "hooks", "ok", "user settings");
    world.write(SETTINGS, "{\n\"a\": 1,}");
    expect(&world, "settings", "fail", "settings.json: trailing comma at line 2");
}

#[test]
fn a_moved_configuration_folder_is_used() {
    let world = installed();
    fs::rename(world.path("~/.claude"), world.path("~/moved")).unwrap();
    let mut command = world.command(&["doctor"]);
    command.env("CLAUDE_CONFIG_DIR", world.path("~/moved")).env("PATH", world.path("~/bin"));
    assert!(run(&mut command, b"").ok().contains("~/moved/settings.json"));
}

#[test]
fn a_relative_memory_folder_is_said_to_be_ignored() {
    let world = installed();
    edit(&world, SETTINGS, |settings| settings["autoMemoryDirectory"] = json!("~/notes"));
    expect(&world, "memory", "ok", "~/notes");
    edit(&world, SETTINGS, |settings| settings["autoMemoryDirectory"] = json!("./notes"));
    expect(&world, "memory", "warn", "ignores the autoMemoryDirectory `./notes`");
}

#[test]
fn the_clients_version_comes_with_its_limits() {
    let world = installed();
    expect(&world, "client", "info", "unknown");
    for (version, status, says) in [
        ("2.1.358", "ok", "2.1.358"),
        ("2.1.240", "info", "subagent"),
        ("2.1.99", "warn", "claude update"),
    ] {
        script_at(&world, "~/bin/claude", &format!("echo '{version} (Claude Code)'"));
        expect(&world, "client", status, says);
    }
}

#[test]
fn an_unusable_config_or_state_folder_fails() {
    let world = installed();
    for (config, says) in [
        ("\n[prices", "line 2"),
        ("[prices.m]\ninptu = 1", "inptu"),
        ("[statusline]\nrose = 1", "rose"),
        ("[audit]\nexclued = []", "exclued"),
        ("[guard]\nmax_tokens = -1", "max_tokens"),
    ] {
        world.configure(config);
        expect(&world, "config", "fail", says);
    }
    fs::write(world.state.join("sessions"), "").unwrap();
    expect(&world, "state", "fail", "INCTX_STATE_DIR");
}

#[test]
fn what_the_config_says_in_vain_is_a_warning() {
    let world = installed();
    world.configure(include_str!("../../formats/config.toml"));
    expect(&world, "config", "ok", "config.toml");
    for (config, says) in [
        ("[gaurd]\nhold_edits = true", "config.toml: `gaurd` is unknown"),
        ("separator = ' '", "config.toml: `separator` is unknown"),
        ("[prices.m]\ninput = -3", "config.toml: `prices.m.input` is negative"),
        ("[prices.m]\nread = inf", "config.toml: `prices.m.read` is negative or not finite"),
    ] {
        world.configure(config);
        expect(&world, "config", "warn", says);
        world.run(&["explain"]).ok();
    }
}

#[test]
fn only_recent_errors_in_the_log_count() {
    let world = installed();
    let log = "2026-06-01T10:00:00.1Z ERROR old\n2026-06-15T09:00:00.0Z ERROR disk \x1b[2Jfull\n";
    world.write("../state/logs/inctx.2026-06-15.log", log);
    expect(&world, "log", "warn", "1 error in the last 7 days, the latest 3 hours ago: disk");
    assert!(!doctor(&world, &[]).ok().contains('\x1b'));
}

const TRANSCRIPT: &str = "~/.claude/projects/p/s.jsonl";

fn hook(world: &World, time: &str, mut payload: Value) {
    (payload["session_id"], payload["cwd"]) = (json!("s"), json!(world.repo));
    payload["transcript_path"] = json!(world.path(TRANSCRIPT));
    run(world.command(&["hook"]).env("INCTX_NOW", time), payload.to_string().as_bytes()).ok();
}

fn prompt(world: &World, time: &str) {
    hook(world, time, json!({"hook_event_name": "UserPromptSubmit"}));
}

/// A transcript of so many turns, an hour before the world's clock.
fn transcribe(world: &World, turns: usize) {
    let row = |at: usize| {
        let usage = json!({"input_tokens": 10, "output_tokens": 1});
        let reply = json!({"id": format!("m{at}"), "model": "claude-opus-5-5", "usage": usage});
        let (kind, message) =
            if at % 2 == 1 { ("user", json!({"content": "hello"})) } else { ("assistant", reply) };
        let row = json!({
            "type": kind, "message": message, "version": "2.1.300", "cwd": world.repo,
            "uuid": format!("u{at}"), "parentUuid": (at > 1).then(|| format!("u{}", at - 1)),
            "timestamp": format!("2026-06-15T11:00:{at:02}Z"),
        });
        format!("{row}\n")
    };
    world.write(TRANSCRIPT, (1..=2 * turns).map(row).collect::<String>());
    world.set_modified(TRANSCRIPT, "2026-06-15T11:00:59Z");
}

#[test]
fn the_last_event_has_its_age_and_a_long_silence_is_flagged() {
    let world = installed();
    expect(&world, "events", "info", "no hook has reported yet");
    prompt(&world, "2026-06-12T12:00:00Z");
    expect(&world, "events", "ok", "the last hook event was 3 days ago");
    transcribe(&world, 1);
    world.set_modified(SETTINGS, "2026-06-01T00:00:00Z");
    expect(&world, "events", "warn", "but Claude Code was in use 59 minutes ago");
}

#[test]
fn a_sound_session_names_the_client_and_shows_no_drift() {
    let world = installed();
    prompt(&world, "2026-06-15T11:00:00Z");
    transcribe(&world, 1);
    expect(&world, "client", "ok", "2.1.300, in the last session");
    expect(&world, "drift", "ok", "1 recent session");
}

#[test]
fn a_load_that_the_transcript_never_shows_is_drift() {
    let world = installed();
    transcribe(&world, 1);
    let load = json!({
        "hook_event_name": "InstructionsLoaded", "load_reason": "nested_traversal",
        "file_path": world.write("api/CLAUDE.md", "Check the tenant."),
        "trigger_file_path": world.path("api/a.ts"), "memory_type": "Project",
    });
    hook(&world, "2026-06-15T11:00:02Z", load);
    transcribe(&world, 3);
    expect(&world, "drift", "warn", "1 load that the transcript never showed");
}

#[test]
fn rows_that_are_not_understood_are_drift() {
    let world = installed();
    prompt(&world, "2026-06-15T11:00:00Z");
    transcribe(&world, 1);
    let attachment = json!({"type": "nested_memory", "shape": "new"});
    let row =
        json!({"type": "attachment", "uuid": "x", "parentUuid": "u2", "attachment": attachment});
    world.write(TRANSCRIPT, format!("{}{row}\n", world.read(TRANSCRIPT)));
    expect(&world, "drift", "warn", "1 transcript row could not be understood");
}

#[test]
fn a_transcript_of_a_wholly_new_shape_is_drift() {
    let world = installed();
    world.write(TRANSCRIPT, "{\"kind\":\"turn\"}\n");
    prompt(&world, "2026-06-15T11:00:00Z");
    prompt(&world, "2026-06-15T11:01:00Z");
    expect(&world, "drift", "warn", "nothing in its transcript was understood");
}
