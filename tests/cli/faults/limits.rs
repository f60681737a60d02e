//! Input at and past the limits of `docs/limits.md`, under its cap on memory where there is one.

use std::fs::{self, File};
use std::process::Command;

use serde_json::json;

use super::{assert_right, begin, load_payload, logged, play, reports_of, start};
use crate::conversation::monorepo;
use crate::world::{World, run};

const MIB: usize = 1 << 20;

fn capped(world: &World, args: &[&str]) -> Command {
    let command = world.command(args);
    #[cfg(target_os = "linux")]
    let command = super::limited(command, super::Limit::Memory, 256 * MIB as u64);
    command
}

/// Adds zeroes that take no room on disk.
fn grow(path: &std::path::Path, bytes: usize) {
    let file = File::options().create(true).append(true).open(path).unwrap();
    file.set_len(file.metadata().unwrap().len() + bytes as u64).unwrap();
}

#[test]
fn endless_input_is_refused() {
    let starts: [(&[u8], &[u8]); 2] = [(b"{\"a\":\"", b"x"), (b"{\0\"\0", b"\x2d\x4e")];
    for (opening, filler) in starts {
        for command in ["hook", "statusline"] {
            let world = monorepo();
            let mut process = start(&mut capped(&world, &[command]), opening);
            let chunk = filler.repeat(MIB / filler.len());
            let accepted = (0..100).take_while(|_| process.feed(&chunk)).count();
            let said = process.ends_quietly() + &logged(&world);
            // On a busy machine the test can fall behind and run out of time first.
            assert!(said.contains("limit of 32 MiB") || said.contains("within 3s"), "{said}");
            assert!(accepted <= 33, "{accepted}");
        }
    }
}

#[test]
fn a_payload_just_under_the_limit_counts() {
    let world = monorepo();
    let talk = begin(&world);
    let payload = load_payload(&talk, "web/CLAUDE.md");
    let file = world.root.join("payload");
    fs::write(&file, [b"{\"image\":\"", &vec![b'x'; 31 * MIB][..], b"\",", &payload[1..]].concat())
        .unwrap();
    let output = capped(&world, &["hook"]).stdin(File::open(file).unwrap()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(reports_of(&talk, "web/CLAUDE.md"), 1);
}

#[test]
fn a_field_of_megabytes_swells_neither_the_ledger_nor_the_log() {
    let world = monorepo();
    let talk = begin(&world);
    let before = talk.ledger_path().metadata().unwrap().len();
    for field in ["file_path", "load_reason", "trigger_file_path", "agent_id", "transcript_path"] {
        let mut fields = json!({"file_path": world.path("web/CLAUDE.md")});
        fields[field] = json!("x".repeat(MIB));
        talk.hook("InstructionsLoaded", fields);
    }
    assert!(talk.ledger_path().metadata().unwrap().len() < before + 64 * 1024);
    assert!(logged(&world).len() < 64 * 1024);
}

#[test]
fn a_full_log_takes_no_more() {
    let world = monorepo();
    world.run(&["hook"]).ok();
    let log = world.state.join("logs").read_dir().unwrap().next().unwrap().unwrap().path();
    grow(&log, 16 * MIB);
    let full = log.metadata().unwrap().len();
    world.run(&["hook"]).ok();
    assert_eq!(log.metadata().unwrap().len(), full);
}

#[test]
fn a_line_longer_than_the_memory_is_passed_over_in_transcript_and_ledger() {
    let world = monorepo();
    let mut talk = begin(&world);
    grow(&talk.ledger_path(), 300 * MIB);
    grow(&talk.transcript, 300 * MIB);
    talk.append("\n");
    play(&mut talk, 1);
    let status = run(&mut capped(&world, &["status"]), b"").ok();
    assert!(status.contains("8 requests") && status.contains("longer than 32 MiB"), "{status}");
    assert_right(&talk);
}

#[test]
fn files_past_their_limits_are_named_and_never_read() {
    let world = monorepo();
    let talk = begin(&world);
    let settings = world.write(".claude/settings.json", "{}");
    for path in [world.path("web/CLAUDE.md"), settings, world.write("~/.claude.json", "{}")] {
        grow(&path, 2048 * MIB);
    }
    let explained = run(&mut capped(&world, &["explain", "web/a.ts"]), b"");
    let said = explained.stdout + &explained.stderr;
    assert!(said.contains("web/CLAUDE.md") && said.contains("4 MiB"), "{said}");
    assert!(said.contains("settings.json"), "{said}");
    start(&mut capped(&world, &["hook"]), &load_payload(&talk, "web/CLAUDE.md")).ends_quietly();
    assert!(logged(&world).contains("larger than the limit of 4 MiB"));
    grow(&world.root.join("config.toml"), 2048 * MIB);
    let line = start(&mut capped(&world, &["statusline"]), &talk.redraw_input()).ends_quietly();
    assert!(line.contains("CLAUDE.md"), "{line}");
    let status = run(&mut capped(&world, &["status"]), b"");
    assert!(status.code == 2 && status.stderr.contains("limit of 1 MiB"), "{status:?}");
}
