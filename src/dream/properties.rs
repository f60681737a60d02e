//! What must hold for every folder, tried on generated ones in which the stages meet.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::checks::launch::unloaded_rules;
use super::evidence::{Evidence, InstructionFile};
use super::memory::outline::without_marker;
use super::memory::resolver::LinkResolver;
use super::memory::{INDEX, Memory, Note, index, read_folder};
use super::plan::{self, DreamKind, outcome};
use super::signal::claims::ClaimChecker;
use super::write;
use crate::edit::{Effect as _, SnapshotHistory};
use crate::sys::read::Encoding;

const RULES: &str =
    "# Rules\n\n- Always use pnpm for installs.\n- Run the linter before each commit.\n";
const NAMES: [&str; 12] = [
    "db_port.md",
    "db_name.md",
    "db_pool.md",
    "feedback_tests.md",
    "feedback_tests_speed.md",
    "deploy.md",
    "deploy-2026-03-02.md",
    "sub/deploy.md",
    "sub/deploy_notes.md",
    "día libre.md",
    "index-notes.md",
    "index-details.md",
];
const FRONTMATTER: [&str; 7] = [
    "",
    "",
    "---\ntype: project\ndate: 2026-03-10\n---\n",
    "---\nname: the-db\ndescription: broke today: twice\n---\n",
    "---\nmetadata:\n  type: feedback\n---\n",
    "---\ndescription: \"We recently moved\"\nmodified: 2026-05-01T10:00:00Z\n---\n",
    "# A title\n",
];
const LINES: [&str; 34] = [
    "",
    "",
    "- Always use pnpm for installs.",
    "Always use pnpm for installs.",
    "always use PNPM for the installs",
    "- Run the linter before each commit.",
    "The staging database listens on port 5433 behind the proxy.",
    "- The staging database listens on port 5433 behind the proxy.",
    "  - The nightly backup goes to the cold storage bucket.",
    "The nightly backup goes to the cold storage bucket.",
    "We moved the staging cluster to another region yesterday.",
    "We moved the staging cluster to another region 2026-03-09.",
    "- 2026-02-01: the queue broke last week",
    "The cache was recently slow, and a line that",
    "**Why:** it failed on 2026-01-05 and on 2026-01-09.",
    "She said \"do it tomorrow\" and `today()` 数据库端口 😀",
    "Never do these:",
    "Never deploy on a Friday.",
    "## History",
    "## Obsolete: the old way",
    "## Log 2026-04-01",
    "### Details of the plan for this part",
    "Finished the migration on 2025-01-10.",
    "- [ ] rotate the keys",
    "```",
    "> quoted yesterday",
    "---",
    "<!-- a comment -->",
    "| a | b |\n|---|---|\n| today | 2 |",
    "See [[the-db]] and deploy.md.",
    "- [Port](db_port.md) - the port",
    "- [Gone](gone.md) - was here",
    "1. Run the linter before each commit.",
    "    indented code of today",
];
const HOOKS: [&str; 9] = [
    "",
    " - a hook",
    " — fixed yesterday",
    ": like [the pool](db_pool.md) and [this](gone.md)",
    " - a very long hook that goes on and on with `code in it` and **bold words** well past the limit of one hundred and fifty characters, which it needs to be, see db_name.md",
    " - first line\n  second line\n  - a child",
    " · [Name](db_name.md) · [Gone](gone.md)",
    " - correction: use the other",
    " - staging is rebuilt each night from the main branch and is checked by the whole of the smoke suite; it is slow; production is never deployed by hand",
];
const GROUPS: [&str; 3] = ["## Permanent Knowledge", "## Active State", "## Completed Decisions"];

type Folder = BTreeMap<String, (String, Encoding)>;

fn folder() -> impl Strategy<Value = Folder> {
    let body = prop_oneof![
        prop::collection::vec(select(&LINES[..]), 0..4),
        prop::collection::vec(select(&LINES[..]), 0..16)
    ];
    let note = (select(&FRONTMATTER[..]), body)
        .prop_map(|(top, body)| format!("{top}{}", body.join("\n")));
    let entry = (select(&NAMES[..]), select(&HOOKS[..]))
        .prop_map(|(name, hook)| format!("- [About it]({name}){hook}"));
    let line = prop_oneof![6 => entry, 3 => select(&LINES[..]).prop_map(String::from), 1 => select(&GROUPS[..]).prop_map(String::from)];
    let index = prop::collection::vec(line, 0..14).prop_map(|lines| lines.join("\n"));
    let notes =
        prop::collection::btree_map(select(&NAMES[..]).prop_map(String::from), saved(note), 0..10);
    (notes, prop::option::weighted(0.9, saved(index))).prop_map(|(mut notes, index)| {
        notes.extend(index.map(|index| (INDEX.to_owned(), index)));
        notes
    })
}

/// A text as some editor saves it.
fn saved(text: impl Strategy<Value = String>) -> impl Strategy<Value = (String, Encoding)> {
    let encoding = select(vec![
        Encoding::Utf8,
        Encoding::Utf8,
        Encoding::Utf8Bom,
        Encoding::Utf16 { big_endian: false, bom: true },
    ]);
    (text, select(vec!["\n", "\n", "\r\n"]), select(vec!["\n", "\n", ""]), encoding).prop_map(
        |(text, line_end, last, encoding)| ((text + last).replace('\n', line_end), encoding),
    )
}

fn written() -> SystemTime {
    UNIX_EPOCH + Duration::new(1_770_000_000, 123_456_700)
}

fn evidence() -> Evidence {
    let note = Note::new("CLAUDE.md", RULES.into(), Encoding::Utf8, UNIX_EPOCH);
    let sources = vec![InstructionFile { path: PathBuf::new(), note, loads_at_launch: true }];
    Evidence::new(
        "2026-06-15T12:00:00Z".parse().unwrap(),
        TimeZone::UTC,
        sources,
        ClaimChecker::default(),
    )
}

fn in_memory(folder: &Folder) -> Memory {
    let mut memory = Memory::empty("/no/such/memory".into(), "/no/such/project".into());
    for (name, (text, encoding)) in folder {
        memory.put(Note::new(name, text.clone(), *encoding, written()));
    }
    memory
}

fn tidied(memory: &Memory) -> Memory {
    let evidence = evidence();
    let plan = plan::actions(memory, &evidence);
    let safe: Vec<_> = plan.iter().filter(|action| action.safe).collect();
    outcome(memory, &safe, &[], &evidence)
}

/// Every file under a folder, with its bytes and its time.
fn on_disk(dir: &Path) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(on_disk(&path));
        } else {
            let state = (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap());
            files.insert(path, state);
        }
    }
    files
}

/// Whether a text holds a line, whatever stands in place of the line's relative date.
fn holds(text: &str, line: &str) -> bool {
    let pieces = ["yesterday", "last week", "today", "recently"]
        .iter()
        .find_map(|words| line.split_once(words));
    let (start, end) = pieces.unwrap_or((line, ""));
    text.lines().any(|other| other.split_once(start).is_some_and(|(_, rest)| rest.contains(end)))
}

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn a_second_apply_has_nothing_to_do(folder in folder()) {
        let once = tidied(&in_memory(&folder));
        let plan = plan::actions(&once, &evidence());
        let safe = plan.iter().filter(|action| action.safe);
        prop_assert_eq!(safe.map(|action| format!("{}\n{}", action.why, action.diff)).collect::<String>(), "");
    }

    #[test]
    fn every_line_survives_the_safe_actions(folder in folder()) {
        let before = in_memory(&folder);
        let after = tidied(&before);
        let all: String = after.files().flat_map(|note| [&note.text, "\n"]).chain([RULES]).collect();
        for note in before.notes() {
            for line in (note.body..note.line_count()).map(|line| without_marker(note.line(line))) {
                prop_assert!(line.is_empty() || holds(&all, line), "{}: {line}", note.name);
            }
        }
        let is_prose = |line: &&str| LINES.contains(line) && !line.starts_with(['#', '-', ' ']) && !line.is_empty();
        for line in before.index().iter().flat_map(|index| index.text.lines()).filter(is_prose) {
            prop_assert!(holds(&all, without_marker(line)), "{INDEX}: {line}");
        }
    }

    #[test]
    fn the_safe_actions_leave_a_true_index(folder in folder()) {
        let after = tidied(&in_memory(&folder));
        let resolver = LinkResolver::new(&after);
        prop_assert_eq!(resolver.orphans().len(), 0);
        if let Some(file) = after.index() {
            let entries = index::Index::parse(file, &resolver).entries;
            prop_assert!(entries.iter().all(|entry| entry.note.is_some()));
        }
    }

    #[test]
    fn an_index_that_fits_keeps_its_lines_in_their_order(folder in folder()) {
        let before = in_memory(&folder);
        let after = tidied(&before);
        if let (Some(old), Some(new)) = (before.index(), after.index()) {
            let entries = index::Index::parse(old, &LinkResolver::new(&before)).entries;
            let phantoms = entries.iter().filter(|entry| entry.note.is_none());
            let dropped: Vec<_> = phantoms.flat_map(|entry| entry.lines.clone()).collect();
            let mut lines = new.text.lines();
            for line in (0..old.line_count()).filter(|line| !dropped.contains(line)) {
                prop_assert!(lines.any(|kept| kept == old.line(line)), "{}", old.line(line));
            }
        }
    }

    #[test]
    fn a_rebuild_keeps_every_rule_at_launch_and_leaves_no_group_empty(folder in folder()) {
        let (before, evidence) = (in_memory(&folder), evidence());
        let plan = plan::actions(&before, &evidence);
        let chosen = plan.iter().filter(|action| action.effect.kind() == DreamKind::Index);
        let after = outcome(&before, &chosen.collect::<Vec<_>>(), &[], &evidence);
        prop_assert_eq!(unloaded_rules(&before, &after, &evidence), [""; 0]);
        prop_assert_eq!(LinkResolver::new(&after).orphans().len(), 0);
        if plan.iter().any(|action| action.effect.kind() == DreamKind::Index && !action.safe) {
            let text = after.index().unwrap().text.replace('\r', "");
            prop_assert!(GROUPS.iter().all(|group| !text.contains(&format!("{group}\n\n"))), "{text}");
        }
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn an_index_over_a_cap_comes_under_it_with_its_rules(folder in folder(), is_wide: bool) {
        let mut before = in_memory(&folder);
        let old = before.index().map_or("", |index| &index.text);
        let filler = if is_wide { format!("- {}\n", "fact ".repeat(99)).repeat(60) } else { "- a fact\n".repeat(199) };
        before.put(Note::new(INDEX, format!("{filler}\n{old}\n- last\n"), Encoding::Utf8, written()));
        let after = tidied(&before);
        let index = after.index().unwrap();
        prop_assert_eq!(index::loaded_lines(index), index.line_count());
        prop_assert_eq!(unloaded_rules(&before, &after, &evidence()), [""; 0]);
        prop_assert_eq!(after.differences(&tidied(&after)).len(), 0);
    }

    #[test]
    fn apply_then_undo_is_the_identity(folder in folder(), choice: u32) {
        let scratch = tempfile::tempdir().unwrap();
        let dir = scratch.path().join("memory");
        fs::create_dir_all(dir.join("sub")).unwrap();
        for (name, (text, encoding)) in &folder {
            fs::write(dir.join(name), encoding.encode(text)).unwrap();
            fs::File::options().write(true).open(dir.join(name)).unwrap().set_modified(written()).unwrap();
        }
        let original = on_disk(&dir);
        let (memory, evidence) = (read_folder(&dir, &dir, &[]).unwrap(), evidence());
        let plan = plan::actions(&memory, &evidence);
        let chosen = plan.iter().enumerate().filter(|(at, _)| choice >> (at % 32) & 1 == 1);
        let planned = outcome(&memory, &chosen.map(|(_, action)| action).collect::<Vec<_>>(), &[], &evidence);

        let history = SnapshotHistory::kept_in(&scratch.path().join("dreams"), &write::TOOL, &dir);
        let changes = write::changes(&memory, &planned, evidence.now).unwrap();
        let snapshot = history.lock().unwrap().apply(changes, evidence.now).unwrap();
        let applied = read_folder(&dir, &dir, &[]).unwrap();
        prop_assert_eq!(planned.differences(&applied), Vec::<&str>::new());
        history.lock().unwrap().undo(&snapshot).unwrap();
        prop_assert_eq!(on_disk(&dir), original);
    }
}
