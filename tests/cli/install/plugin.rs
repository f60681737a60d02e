//! The plugin's files. The conformance rig runs them on the real client.

use serde_json::json;

use super::*;
use crate::world::run;

fn shipped(name: &str) -> Value {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[test]
fn its_version_is_the_packages() {
    assert_eq!(shipped(".claude-plugin/plugin.json")["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn its_hooks_are_those_that_install_registers() {
    let shape = |file: &str| -> Vec<Value> {
        let events = shipped(file)["hooks"].as_object().unwrap().clone();
        let first = |(event, groups): (String, Value)| {
            let hook = &groups[0]["hooks"][0];
            json!([event, groups[0]["matcher"], hook["async"], hook["timeout"]])
        };
        events.into_iter().map(first).collect()
    };
    assert_eq!(shape("hooks/hooks.json"), shape("hooks/settings.json"), "run hooks/regenerate.py");
}

#[test]
fn a_missing_binary_gives_one_message_and_no_error() {
    let world = World::new();
    let hooks = shipped("hooks/hooks.json");
    let groups = hooks["hooks"].as_object().unwrap().values().flat_map(|e| e.as_array().unwrap());
    let output = |group: &Value| {
        let mut shell = world.program("/bin/sh");
        shell.env("PATH", &world.home).args(["-c", group["hooks"][0]["command"].as_str().unwrap()]);
        let run = run(&mut shell, b"{}");
        assert_eq!(run.stderr, "");
        run.ok()
    };
    let said: Value = serde_json::from_str(&groups.map(output).collect::<String>()).unwrap();
    assert!(said["systemMessage"].as_str().unwrap().contains("not on the PATH"));
}
