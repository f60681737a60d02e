//! Seeded properties of reading a transcript: the pieces, the cache and repetition change nothing.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::conversation::{Conversation, monorepo};
use crate::world::World;

const NESTED: [&str; 3] = ["api/CLAUDE.md", "api/conventions.md", "web/CLAUDE.md"];

/// Plays moves drawn at random, and gives the transcript's bytes.
fn play(world: &World, moves: &[(u8, usize)]) -> Vec<u8> {
    let mut talk = Conversation::new(world, "s");
    let (mut turn_ends, mut loads) = (vec![json!(null)], Vec::new());
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    for &(kind, pick) in moves {
        match kind {
            0..3 => loads.push(talk.nested(NESTED[pick % NESTED.len()])),
            3 | 4 => drop(talk.read("api/a.ts")),
            5 => drop(talk.edit("web/w.ts")),
            6 => drop(talk.compact(&loads[loads.len().saturating_sub(pick % 2)..])),
            _ => {
                turn_ends.push(talk.reply());
                if kind == 7 {
                    talk.last = turn_ends[pick % turn_ends.len()].clone();
                }
                talk.prompt();
            }
        }
    }
    fs::read(&talk.transcript).unwrap()
}

#[test]
fn any_pieces_with_or_without_the_cache_give_the_same_ledger_and_status() {
    let config = Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let moves = prop::collection::vec((0..10_u8, 0..64_usize), 5..40);
    let cuts = prop::collection::vec((any::<prop::sample::Index>(), any::<bool>()), 1..8);
    let property = |(moves, cuts): (Vec<_>, Vec<(prop::sample::Index, bool)>)| {
        let world = monorepo();
        let (whole, talk) = (play(&world, &moves), Conversation::new(&world, "s"));
        let start_again = || {
            let _ = fs::remove_dir_all(world.state.join("sessions"));
            let _ = fs::remove_dir_all(world.state.join("cache/sessions"));
            fs::remove_file(&talk.transcript).unwrap();
            talk.hook_start();
        };
        start_again();
        talk.append(&whole);
        let (status, ledger) = (talk.status(), talk.ledger());

        start_again();
        let mut cuts: Vec<_> =
            cuts.iter().map(|(at, forget)| (at.index(whole.len()), *forget)).collect();
        cuts.sort();
        let mut written = 0;
        for (at, forget) in cuts {
            talk.append(&whole[written..at]);
            written = at;
            talk.hook("Stop", json!({}));
            if forget {
                fs::remove_dir_all(world.state.join("cache/sessions")).unwrap();
            }
        }
        talk.append(&whole[written..]);
        prop_assert_eq!(&talk.status(), &status);
        prop_assert_eq!(&talk.ledger(), &ledger);

        // Read twice: the ledger alone rebuilds the checkpoint's state, and nothing is appended.
        fs::remove_dir_all(world.state.join("cache/sessions")).unwrap();
        prop_assert_eq!(&talk.status(), &status);
        prop_assert_eq!(&talk.ledger(), &ledger);

        // A process that was killed in the middle of an append has left only the first lines.
        let text = fs::read_to_string(talk.ledger_path()).unwrap();
        let first = ledger.iter().position(|event| event["source"] == "transcript").unwrap();
        let kept = first + moves[0].1 % (ledger.len() - first);
        fs::write(talk.ledger_path(), text.split_inclusive('\n').take(kept).collect::<String>())
            .unwrap();
        prop_assert_eq!(&talk.status(), &status);
        Ok(())
    };
    TestRunner::new(config).run(&(moves, cuts), property).unwrap();
}
