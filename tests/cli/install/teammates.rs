//! A shared settings file, as it is for people who do not have inctx, and in a clone.

use serde_json::json;

use super::*;
use crate::world::run;

const PROJECT: &str = ".claude/settings.json";

fn hook_commands(world: &World) -> Vec<String> {
    let events = json(world, PROJECT)["hooks"].as_object().unwrap().clone();
    let groups = events.values().flat_map(|groups| groups.as_array().unwrap());
    groups.map(|group| group["hooks"][0]["command"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn shared_hooks_are_silent_without_inctx_and_run_it_where_it_is() {
    let world = World::new();
    install(&world, &["--scope", "project", "--guard"]);
    let program = script_at(&world, "~/bin/inctx", "echo ran $1");
    for command in hook_commands(&world) {
        for (path, said) in [(world.home.as_path(), ""), (program.parent().unwrap(), "ran hook\n")]
        {
            let ran = run(world.program("/bin/sh").env("PATH", path).args(["-c", &command]), b"{}");
            assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (0, said, ""), "{command}");
        }
    }
    assert!(
        install(&world, &["--scope", "project"]).contains("Already installed. The guard is on")
    );
}

#[test]
fn the_entries_of_the_first_release_are_upgraded() {
    let fresh = World::new();
    install(&fresh, &["--scope", "project"]);
    for (line, left) in [("--inherit", Value::Null), ("--wrap 'echo team'", json!("echo team"))] {
        let world = World::new();
        let hook = json!({"type": "command", "command": "inctx", "args": ["hook"]});
        let group = json!([{"hooks": [hook]}]);
        let line = json!({"type": "command", "command": format!("inctx statusline {line}")});
        let old = json!({"hooks": {"SessionEnd": group, "PostCompact": group}, "statusLine": line});
        world.write(PROJECT, old.to_string());
        assert!(world.run(&["doctor"]).stdout.contains("fail for a teammate"));
        install(&world, &["--scope", "project"]);
        let settings = json(&world, PROJECT);
        assert_eq!(settings["hooks"], json(&fresh, PROJECT)["hooks"]);
        assert_eq!(settings["statusLine"]["command"], left);
    }
}

#[test]
fn without_the_guard_no_hook_is_on_an_event_that_writes_into_the_context() {
    let world = World::new();
    install(&world, &[]);
    assert_eq!(json(&world, SETTINGS)["hooks"].get("PostCompact"), None);
}

#[test]
fn a_link_in_the_project_leads_no_write_outside_it() {
    for (name, target) in [
        (".claude/settings.local.json", "../../home/other/app.json"),
        (".claude", "../home/other"),
        (".claude/settings.local.json", "../.git/other"),
    ] {
        let world = World::new();
        link(&world, name, target);
        let refused = world.run(&["install", "--scope", "local", "--yes"]);
        assert_eq!(refused.code, 2);
        assert!(refused.stderr.contains("/other"), "{}", refused.stderr);
        let shown = world.run(&["install", "--scope", "local", "--dry-run"]).ok();
        assert!(shown.contains("outside the project"), "{shown}");
        assert!(!world.path("~/other").exists() && !world.path(".git").exists());
    }
    let world = World::new();
    link(&world, ".claude/settings.local.json", "../inside.json");
    install(&world, &["--scope", "local"]);
    assert!(world.read("inside.json").contains("statusLine"));
}

#[test]
fn a_first_install_that_is_killed_while_it_writes_leaves_no_file() {
    let world = World::new();
    // The record fits within the size limit, and the signal comes at the settings.
    let script = r#"ulimit -c 0; ulimit -f 1; "$0" install --scope project --yes >/dev/null"#;
    assert_ne!(
        run(world.program("sh").args(["-c", &format!("{script}; exit $?"), BINARY]), b"").code,
        0
    );
    assert!(!world.path(PROJECT).exists());
    if cfg!(target_os = "linux") {
        assert_eq!(world.path(".claude").read_dir().unwrap().count(), 0);
    }
    world.write(".claude/.inctx-Ab12Cd", "{");
    install(&world, &["--scope", "project"]);
    assert_eq!(world.path(".claude").read_dir().unwrap().count(), 1);
}

// Windows has no numeric owners.
#[cfg(unix)]
#[test]
fn a_file_keeps_its_owner() {
    use std::os::unix::fs::{MetadataExt, chown};
    let world = World::new();
    let file = world.write(SETTINGS, "{}");
    // Only root can give the file away. For anybody else it is their own that must stay.
    let _ = chown(&file, Some(1234), Some(5678));
    let owner = || file.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    install(&world, &[]);
    assert_eq!(owner(), before);
}
