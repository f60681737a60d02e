//! Seeded properties of the state machine.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::client::transcript::{Meter, Request};
use crate::instructions::Kind;

const FILES: usize = 6;

/// The first two files load at launch.
fn load(file: usize) -> Load {
    Load {
        path: format!("/repo/{file}/CLAUDE.md"),
        kind: Some(Kind::ClaudeMd),
        reason: if file < 2 { reason::SESSION_START } else { reason::NESTED }.to_owned(),
        launch: file < 2,
        tokens: 100 + file as u64,
        hash: Hash(file as u64),
        ..Load::default()
    }
}

fn compaction() -> Observation {
    Observation::Compaction { trigger: None, kept: Vec::new() }
}

fn request(is_cold: bool) -> Request {
    let read = if is_cold { 0 } else { 900 };
    let (passes, input_tokens, written) = (1, 1000, 1000 - read);
    let meter = Meter {
        passes,
        input_tokens,
        read,
        read_within: read,
        written,
        cache_end: 1000,
        is_long_lived: false,
    };
    let model = "claude-opus-5-5".to_owned();
    Request { model, meter: Some(meter), is_fast: false, is_us_only: false, is_final: false }
}

fn hook() -> Origin {
    Origin { source: Witness::Hook, time: jiff::Timestamp::UNIX_EPOCH, row: None, offset: None }
}

fn shown(state: &State) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    let tokens = |file: &TrackedFile| file.in_context().map(|copy| copy.tokens).collect::<Vec<_>>();
    state
        .files
        .iter()
        .map(|f| (f.path.clone(), f.stage(), f.loads(), f.reloads(), tokens(f)))
        .collect()
}

/// The loads between two prompts or compactions: each once and in order, then shuffled with repeats.
fn stretch() -> impl Strategy<Value = (Vec<usize>, Vec<usize>, bool)> {
    (prop::collection::vec(0..FILES, 0..12), any::<bool>()).prop_map(|(arrivals, compacts)| {
        let each_once = (0..FILES).filter(|file| arrivals.contains(file)).collect();
        (each_once, arrivals, compacts)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_order_and_repetition_of_loads_do_not_change_the_state(
        stretches in prop::collection::vec(stretch(), 1..8)
    ) {
        let (mut tidy, mut messy) = (Lifecycle::default(), Lifecycle::default());
        for (each_once, arrivals, compacts) in stretches {
            for (lifecycle, files) in [(&mut tidy, each_once), (&mut messy, arrivals)] {
                for file in files {
                    lifecycle.observe(Observation::Load(load(file)), &hook(), &mut Vec::new());
                }
            }
            prop_assert_eq!(shown(&tidy.state), shown(&messy.state));
            for lifecycle in [&mut tidy, &mut messy] {
                let end = if compacts { compaction() } else { Observation::Prompt };
                lifecycle.observe(end, &hook(), &mut Vec::new());
            }
            prop_assert_eq!(shown(&tidy.state), shown(&messy.state));
        }
    }

    #[test]
    fn replaying_the_ledger_gives_the_state_of_the_checkpoint(
        moves in prop::collection::vec((0..6_u8, 0..FILES, any::<bool>()), 0..80)
    ) {
        let (mut lifecycle, mut events) = (Lifecycle::default(), Vec::new());
        for (offset, (kind, file, by_hook)) in (0_u64..).zip(moves) {
            let row = Origin { source: Witness::Transcript, row: Some(offset.to_string()), ..hook() };
            let origin = Origin { offset: Some(offset), ..if by_hook && kind < 4 { hook() } else { row } };
            let observation = match kind {
                0 | 1 => Observation::Load(load(file)),
                2 => Observation::Prompt,
                3 => compaction(),
                4 => Observation::Launch(vec![load(file % 2)]),
                _ => Observation::Request { request: request(by_hook), verification: None },
            };
            lifecycle.observe(observation, &origin, &mut events);
        }
        let checkpoint: Lifecycle = postcard::from_bytes(&postcard::to_stdvec(&lifecycle).unwrap()).unwrap();
        let mut replayed = State::default();
        for line in events.iter().map(|event| serde_json::to_string(event).unwrap()) {
            replayed.apply(&Entry::parse(line.as_bytes()).unwrap());
        }
        prop_assert_eq!(replayed, checkpoint.state);
    }
}
