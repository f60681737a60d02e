//! Names that lead elsewhere, to things that are no files, or that a terminal would act on.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{assert_right, begin, load_payload, redraw, start};
use crate::conversation::{Conversation, monorepo};
use crate::world::run;

#[test]
fn no_session_or_agent_id_leads_out_of_the_state_folder() {
    let world = monorepo();
    let talk = Conversation::new(&world, "s1");
    let absolute = world.root.join("x").display().to_string();
    let ids = ["../../x", "../../../x", "..", "a/b", "a\\b", "a\nb", &absolute, &"x".repeat(999)];
    for id in ids {
        let load = json!({"session_id": id, "file_path": world.path("web/CLAUDE.md")});
        talk.hook("InstructionsLoaded", load.clone());
        talk.hook("PostToolBatch", json!({"session_id": id, "agent_id": id}));
        start(&mut world.command(&["statusline"]), load.to_string().as_bytes()).ends_quietly();
        let status = world.json(&["status", "--session", id, "--json"]);
        let is_loaded =
            |file: &serde_json::Value| file["path"] == load["file_path"] && file["loads"] == 1;
        assert!(status["files"].as_array().unwrap().iter().any(is_loaded), "{id}");
    }
    assert_eq!(world.state.join("sessions").read_dir().unwrap().count(), ids.len());
    assert_eq!(world.root.read_dir().unwrap().count(), ["home", "repo", "state"].len());
    assert!(world.state.read_dir().unwrap().all(|entry| {
        ["sessions", "cache", "logs"].iter().any(|own| entry.as_ref().unwrap().file_name() == *own)
    }));
}

#[test]
fn a_fifo_a_device_and_a_loop_of_links_are_never_waited_for() {
    let world = monorepo();
    world.write("CLAUDE.md", "@fifo.md @zero.md @loop.md @real.md\n");
    world.write("real.md", "Real.\n");
    fs::create_dir_all(world.path(".claude/rules")).unwrap();
    let fifos =
        ["fifo.md", "CLAUDE.local.md", ".claude/rules/r.md", ".claude/settings.json", ".mcp.json"];
    assert!(world.program("mkfifo").args(fifos).status().unwrap().success());
    symlink("/dev/zero", world.path("zero.md")).unwrap();
    symlink("loop.md", world.path("loop.md")).unwrap();
    symlink(".", world.path(".claude/rules/again")).unwrap();
    let mut talk = Conversation::new(&world, "s1");
    start(&mut world.command(&["hook"]), &talk.payload("SessionStart", json!({}))).ends_quietly();
    let status = talk.status();
    let in_context = status["files"].as_array().unwrap().iter().filter(|f| f["in_context"] == true);
    let paths: Vec<_> = in_context.map(|file| file["path"].clone()).collect();
    assert_eq!(paths, ["CLAUDE.md", "real.md"].map(|name| json!(world.path(name))));
    assert_eq!(world.json(&["explain", "--json"])["files"].as_array().unwrap().len(), 2);
    for name in ["fifo.md", "zero.md", "loop.md"] {
        start(&mut world.command(&["hook"]), &load_payload(&talk, name)).ends_quietly();
        talk.transcript = world.path(name);
        start(&mut world.command(&["hook"]), &talk.payload("Stop", json!({}))).ends_quietly();
        assert!(redraw(&talk).contains("CLAUDE.md"));
    }
}

#[test]
fn a_ledger_that_is_a_fifo_is_never_waited_for() {
    let world = monorepo();
    let talk = begin(&world);
    fs::remove_file(talk.ledger_path()).unwrap();
    assert!(world.program("mkfifo").arg(talk.ledger_path()).status().unwrap().success());
    start(&mut world.command(&["hook"]), &load_payload(&talk, "web/CLAUDE.md")).ends_quietly();
    assert!(redraw(&talk).contains("not recording"));
    assert_right(&talk);
}

#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    const NAME: &str = "x\x1b]0;t\x07\x1b[2J\u{9b}1m\r\x08\u{202e}y";
    let mut world = monorepo();
    world.repo = world.root.join(NAME);
    let nested = format!("{NAME}/CLAUDE.md");
    world.write("CLAUDE.md", format!("See @{NAME}.md and `{NAME}/gone.ts`.\n"));
    world.write(&nested, "Nested.\n");
    world.write(&format!(".claude/rules/{NAME}.md"), "---\nglobs: a\n---\nA rule.\n");
    world.write(".git/HEAD", format!("ref: refs/heads/{NAME}\n"));
    let mut talk = Conversation::new(&world, "s1");
    talk.model = NAME;
    talk.hook("SessionStart", json!({"source": NAME}));
    talk.prompt();
    talk.nested(&nested);
    talk.reply();
    talk.compact(&[]);
    talk.edit(&format!("{NAME}/{NAME}.ts"));
    talk.subagent(NAME).nested(&nested);
    let commands: [&[&str]; 8] = [
        &["tail", "--json"],
        &["statusline"],
        &["status"],
        &["tail"],
        &["explain", &nested],
        &["audit"],
        &["report"],
        &["status", "--session", "s1", "--json"],
    ];
    for args in commands {
        // With colour on, nothing strips an escape on its way out.
        let mut command = world.command(args);
        command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
        let ran = run(&mut command, &talk.redraw_input());
        let shown = ran.stdout + &ran.stderr;
        assert!(shown.contains("]0;t"), "{args:?} does not show the name: {shown}");
        let acts = ["\x1b]", "\x07", "\x1b[2J", "\u{9b}", "\r", "\x08", "\u{202e}"];
        assert!(!acts.iter().any(|part| shown.contains(part)), "{args:?}: {shown:?}");
    }
}
