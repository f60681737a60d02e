//! One file under several spellings, as the client and its model write them on this platform.

use serde_json::json;

use crate::conversation::{Conversation, monorepo};
use crate::world::World;

/// On Windows the path has backslashes and a small drive letter, as VS Code passes it.
fn respelled(world: &World, name: &str) -> String {
    let path = world.path(name).to_str().unwrap().to_owned();
    if cfg!(windows) { path.replace('/', "\\").to_lowercase() } else { path }
}

fn session(world: &World) -> Conversation<'_> {
    let mut talk = Conversation::new(world, "s1");
    talk.hook("SessionStart", json!({"source": "startup", "cwd": respelled(world, "")}));
    talk.launch(&["CLAUDE.md"]);
    talk.prompt();
    let load =
        json!({"file_path": respelled(world, "API/claude.md"), "load_reason": "nested_traversal"});
    talk.hook("InstructionsLoaded", load);
    talk.read("api/a.ts");
    talk.nested("api/CLAUDE.md");
    world.write("web/a.ts", "a");
    talk.tool("Edit", json!({"file_path": respelled(world, "WEB/a.ts")}), "updated");
    talk.reply();
    talk
}

#[test]
fn a_file_is_one_file_however_it_is_spelled() {
    let world = monorepo();
    let talk = session(&world);
    let status = talk.status();
    assert_eq!(status["files"].as_array().unwrap().len(), 4, "{status:#}");
    assert_eq!(talk.file("api/CLAUDE.md")["copies"], 1);
    assert_eq!(status["blind_edits"][0]["path"], json!(world.path("web/a.ts")));
}

#[test]
fn a_name_in_small_letters_loads() {
    let world = World::new();
    world.write("api/claude.md", "Every handler checks the tenant.");
    let talk = Conversation::new(&world, "s1");
    talk.hook_start();
    assert_eq!(talk.file("api/claude.md")["state"], "discovered");
    let audit = world.run(&["audit", "--fail-on", "never"]).ok();
    assert!(audit.contains("api/claude.md") && !audit.contains("never loads"), "{audit}");
}

#[test]
fn no_output_has_a_backslash() {
    let world = monorepo();
    world.write("api/.claude/rules/sql.md", "---\npaths: db/**\n---\nSee @gone/a.md");
    session(&world);
    world.write(".claude/settings.json", json!({"autoMemoryDirectory": "~/memory"}).to_string());
    world.write("~/memory/MEMORY.md", "- [Gone](gone.md)\n");
    let file = respelled(&world, "api/db/a.sql");
    let commands = [
        &["status"][..],
        &["tail"],
        &["report"],
        &["explain", &file],
        &["audit"],
        &["doctor"],
        &["dream"],
    ];
    let mut runs: Vec<_> = commands
        .iter()
        .flat_map(|args| [args.to_vec(), [args, &["--json"][..]].concat()])
        .collect();
    runs.push(vec!["report", "--csv"]);
    for args in runs {
        let run = world.run(&args);
        // JSON has backslashes of its own, before a quote and for the end of a line.
        let said = (run.stdout + &run.stderr).replace("\\\"", "").replace("\\n", "");
        assert!(!said.contains(['\\']) && !said.contains("Usage:"), "{args:?}: {said}");
    }
}
