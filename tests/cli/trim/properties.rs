//! What holds after any applied plan, on projects that are drawn from a seed.

use std::collections::BTreeSet;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{
    API, END, ROOT, SCOPED, STYLE, actions, apply, contents, kinds, project, session, warnings,
};
use crate::world::World;

const SEEDS: u8 = 10;
const WEB: &str = "## Web\n\n1. The page starts in `web/app.ts`, and draws nothing before its data has come.\n\
    2. A form keeps what was typed when the server refuses it, and says why beside the field.\n\n";
const TYPES: &str = "## TypeScript\n\nPrefer a union of literals to an enum, and give each exported function \
    its return type. A value from the network is `unknown` until a parser has looked at it.\n\n";
const DIVIDED: &str = "# Python rules\n\n## Errors\n\nRaise the narrowest exception that fits, and let it carry \
    the id of the order.\n\n## Commits\n\nName the package first.\n";
const MIXED: &str = "## Money\n\nAmounts are whole cents in `web/app.ts` and `src/api/orders.py`. Never round twice.\n\n";

fn draw(random: &mut TestRng) -> World {
    let line_end = if random.random_bool(0.3) { "\r\n" } else { "\n" };
    let mut root = ROOT.to_owned();
    root.extend([API, WEB, MIXED, TYPES, END].into_iter().filter(|_| random.random_bool(0.7)));
    let mut files = match random.random_range(0..3) {
        0 => vec![("CLAUDE.md", "@AGENTS.md\n".to_owned()), ("AGENTS.md", root)],
        1 => vec![("CLAUDE.md", root.trim_end().to_owned())],
        _ => vec![("CLAUDE.md", format!("\u{feff}{root}"))],
    };
    let others = [
        (".claude/rules/python.md", STYLE.to_owned()),
        (".claude/rules/errors.md", DIVIDED.to_owned()),
        (".claude/rules/models.md", format!("{SCOPED}Models are frozen data classes.\n")),
        (".claude/rules/words.md", format!("Spell as in British English.\n\n{END}")),
        ("web/CLAUDE.md", format!("Components live beside their tests.\n\n{END}")),
    ];
    files.extend(others.into_iter().filter(|_| random.random_bool(0.6)));
    files.iter_mut().for_each(|(_, text)| *text = text.replace('\n', line_end));
    let world =
        project(&files.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>());
    for number in 0..random.random_range(0..5) {
        let mut talk = session(&world, &format!("s{number}"));
        talk.read(if random.random_bool(0.8) { "src/api/users.py" } else { "web/app.ts" });
        if random.random_bool(0.5) {
            talk.compact(&[]);
        }
        talk.reply();
    }
    world
}

/// The lines of the files that `explain` says some touch loads, apart from the way to a link.
fn loaded_lines(world: &World) -> BTreeSet<String> {
    let explained = world.json(&["explain", "--json", "src/api/users.py", "web/app.ts"]);
    let mut lines = BTreeSet::new();
    for file in explained["files"].as_array().unwrap() {
        let text = std::fs::read_to_string(file["path"].as_str().unwrap()).unwrap();
        let text = text.replace('\r', "").replace(SCOPED, "").replace("../", "");
        lines.extend(text.lines().filter(|line| !line.is_empty()).map(str::to_owned));
    }
    lines
}

#[test]
fn any_applied_plan_loses_no_line_adds_no_warning_stays_and_can_be_undone() {
    let mut kinds_taken = BTreeSet::new();
    for seed in 0..SEEDS {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let world = draw(&mut random);
        let mut taken = actions(&world);
        taken.retain(|_| random.random_bool(0.8));
        if taken.is_empty() {
            continue;
        }
        kinds_taken.extend(kinds(&taken).into_iter().map(str::to_owned));
        let (bytes, lines, warned) =
            (contents(&world.repo), loaded_lines(&world), warnings(&world));
        let applied = apply(&world, &taken);

        assert_eq!(lines.difference(&loaded_lines(&world)).next(), None, "seed {seed}");
        assert_eq!(warnings(&world).difference(&warned).next(), None, "seed {seed}");
        for next in actions(&world) {
            let is_back_up = next["kind"] == "promote"
                && !bytes.contains_key(&world.path(next["file"].as_str().unwrap()));
            let is_reversed = taken.iter().any(|first| {
                first["file"] == next["file"]
                    && (first["kind"] == "promote") != (next["kind"] == "promote")
                    && first["kind"] != "dedupe"
            });
            assert!(!is_back_up && !is_reversed, "seed {seed}: {next} after {applied}");
        }
        world.run(&["trim", "undo", "--yes"]).ok();
        assert_eq!(contents(&world.repo), bytes, "seed {seed}");
    }
    assert!(kinds_taken.len() >= 3, "the seeds take only {kinds_taken:?}");
}
