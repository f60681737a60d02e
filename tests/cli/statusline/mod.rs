//! `inctx statusline`, fed as the client feeds it.

mod band;
mod config;
mod counts;
mod input;
mod ledger;
// The wrapped commands are for a POSIX shell.
#[cfg(unix)]
mod wrap;

use std::process::Command;

use serde_json::{Value, json};

use crate::world::{World, run};

/// The client's input for a session in the repository, with these fields replaced.
fn input(world: &World, fields: Value) -> Value {
    let mut input = json!({
        "session_id": "s1",
        "transcript_path": world.root.join("s1.jsonl"),
        "cwd": world.repo,
        "model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"},
    });
    input.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    input
}

fn statusline(world: &World, args: &[&str]) -> Command {
    world.command(&[&["statusline"], args].concat())
}

/// The output of a redraw, which must exit with 0 and leave stderr alone.
#[track_caller]
fn feed(command: &mut Command, input: &Value) -> String {
    let run = run(command, input.to_string().as_bytes());
    assert_eq!(run.stderr, "");
    run.ok()
}

#[track_caller]
fn draw(world: &World, args: &[&str]) -> String {
    feed(&mut statusline(world, args), &input(world, json!({})))
}

#[track_caller]
fn segments(world: &World, names: &str, fields: Value) -> String {
    let command = &mut statusline(world, &["--segments", names]);
    feed(command, &input(world, fields)).trim_end().to_owned()
}

#[test]
fn the_manual_lists_every_segment() {
    let help = World::new().run(&["statusline", "--help"]).stdout;
    let listed = help.split_once("Segments:").unwrap().1.split_once("Example:").unwrap().0;
    let table = include_str!("../../../docs/statusline.md").lines();
    let names: String = table.filter_map(|row| row.strip_prefix("| ")?.split('|').next()).collect();
    for name in listed.split(',') {
        assert!(names.contains(&format!("`{}`", name.trim())), "{name}");
    }
}
