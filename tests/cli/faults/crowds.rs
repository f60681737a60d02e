//! Many processes on one session, and processes that are stopped or killed.

use std::fs::File;
use std::time::{Duration, Instant};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use super::{assert_right, begin, load_payload, play, redraw, reports_of, start};
use crate::conversation::monorepo;
use crate::process::{eventually, signal};

#[test]
fn two_hundred_hooks_at_once_each_leave_one_whole_line() {
    let world = monorepo();
    let mut talk = begin(&world);
    let names: Vec<_> = (0..200).map(|number| format!("crowd/{number}/CLAUDE.md")).collect();
    let mut crowd = Vec::new();
    for (number, name) in names.iter().enumerate() {
        // The same text as one whose tokens are known, so that the hooks are quick and do collide.
        world.write(name, world.read("web/CLAUDE.md"));
        crowd.push(start(&mut world.command(&["hook"]), &load_payload(&talk, name)));
        if number % 10 == 0 {
            play(&mut talk, 1);
            crowd.push(start(&mut world.command(&["statusline"]), &talk.redraw_input()));
        }
    }
    crowd.into_iter().for_each(|process| drop(process.ends_quietly()));
    // A hook that looks at the ledger's end during another's write leaves an empty line.
    let ledger = std::fs::read_to_string(talk.ledger_path()).unwrap();
    let ledger = serde_json::Deserializer::from_str(&ledger).into_iter();
    let ledger: Vec<serde_json::Value> = ledger.map(Result::unwrap).collect();
    for name in &names {
        let is_its = |event: &&serde_json::Value| event["path"] == json!(world.path(name));
        let reports = ledger.iter().filter(is_its).filter(|event| event["source"] == "hook");
        assert_eq!(reports.count(), 1, "{name}");
    }
    // The transcript never shows those loads, so the next reply withdraws them.
    play(&mut talk, 1);
    std::fs::remove_dir_all(world.path("crowd")).unwrap();
    assert_right(&talk);
    talk.delete_cache();
    assert_right(&talk);
}

#[test]
fn a_stopped_lock_holder_holds_nobody_up() {
    let world = monorepo();
    let mut talk = begin(&world);
    let is_locked = |talk: &crate::conversation::Conversation| {
        File::open(talk.ledger_path()).unwrap().try_lock().is_err()
    };
    let holder = eventually(|| {
        play(&mut talk, 10);
        let mut hook = start(&mut world.command(&["hook"]), &talk.payload("Stop", json!({})));
        while hook.0.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
            signal(hook.0.id(), libc::SIGSTOP);
            std::thread::sleep(Duration::from_millis(20));
            if is_locked(&talk) {
                return Ok(hook);
            }
            signal(hook.0.id(), libc::SIGCONT);
        }
        Err("the hook was never caught with the lock".to_owned())
    });
    talk.hook_load("web/CLAUDE.md", "nested_traversal");
    talk.prompt();
    talk.nested("web/CLAUDE.md");
    talk.reply();
    for event in ["UserPromptSubmit", "PostToolBatch", "Stop", "SessionEnd"] {
        start(&mut world.command(&["hook"]), &talk.payload(event, json!({}))).ends_quietly();
    }
    assert!(redraw(&talk).contains("CLAUDE.md"));
    talk.prompt();
    assert_right(&talk);
    assert!(is_locked(&talk));
    signal(holder.0.id(), libc::SIGCONT);
    holder.ends_quietly();
    assert_right(&talk);
    assert_eq!(reports_of(&talk, "web/CLAUDE.md"), 1);
}

#[test]
fn kills_at_random_moments_lose_nothing_and_count_nothing_twice() {
    let world = monorepo();
    let mut talk = begin(&world);
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let (mut acknowledged, mut killed) = (0, 0);
    for _ in 0..20 {
        play(&mut talk, 3);
        // Kills are spread over the time that a whole run takes just now.
        let started = Instant::now();
        talk.hook_load("web/CLAUDE.md", "nested_traversal");
        let whole_run = started.elapsed();
        acknowledged += 1;
        for (command, input) in [
            ("statusline", talk.redraw_input()),
            ("hook", talk.payload("Stop", json!({}))),
            ("hook", load_payload(&talk, "web/CLAUDE.md")),
        ] {
            play(&mut talk, 2);
            let mut process = start(&mut world.command(&[command]), &input);
            std::thread::sleep(whole_run * (random.next_u32() % 100) / 100);
            process.0.kill().unwrap();
            let has_ended = process.0.wait().unwrap().success();
            killed += usize::from(!has_ended);
            acknowledged += usize::from(has_ended && input == load_payload(&talk, "web/CLAUDE.md"));
        }
    }
    play(&mut talk, 1);
    assert!(killed > 0 && reports_of(&talk, "web/CLAUDE.md") >= acknowledged);
    assert_right(&talk);
    talk.delete_cache();
    assert_right(&talk);
}
