//! Ledgers, caches and transcripts that are torn, damaged, replaced or gone.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{assert_right, begin, figures, logged, play, redraw, reports_of, undisturbed};
use crate::conversation::{Conversation, monorepo};

fn append(path: &Path, bytes: &[u8]) {
    fs::write(path, [&fs::read(path).unwrap(), bytes].concat()).unwrap();
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn a_ledger_torn_in_any_line_is_made_whole_from_the_transcript() {
    let world = monorepo();
    let talk = begin(&world);
    let (expected, whole) = (undisturbed(&talk), fs::read_to_string(talk.ledger_path()).unwrap());
    let first = whole.find(r#""source":"transcript""#).unwrap();
    let ends = whole.match_indices('\n').map(|(end, _)| end).filter(|end| *end > first);
    for cut in ends.flat_map(|end| [end - 9, end]) {
        fs::write(talk.ledger_path(), &whole[..cut]).unwrap();
        let torn = whole[..cut].lines().last().unwrap();
        assert_eq!(figures(&talk.status()), expected, "torn at {torn}");
        assert!(fs::read_to_string(talk.ledger_path()).unwrap().starts_with(&whole[..cut]));
    }
}

#[test]
fn a_hook_after_a_torn_line_is_not_lost() {
    for remains in [br#"{"v":1,"time":"2026-06"#.as_slice(), &[0; 600], b"\xff\xfe"] {
        let world = monorepo();
        let talk = begin(&world);
        append(&talk.ledger_path(), remains);
        talk.hook_load("web/CLAUDE.md", "nested_traversal");
        assert_eq!(talk.brief("web/CLAUDE.md"), "loaded 1/1/0");
    }
}

/// A writer can be killed after another has found the ledger's end whole, and before that one writes.
#[test]
fn an_event_that_lands_on_a_torn_line_is_not_lost() {
    let world = monorepo();
    let talk = begin(&world);
    let before = fs::read(talk.ledger_path()).unwrap();
    talk.hook_load("web/CLAUDE.md", "nested_traversal");
    let event = fs::read(talk.ledger_path()).unwrap().split_off(before.len());
    fs::write(talk.ledger_path(), [&before, &event[..40], &event].concat()).unwrap();
    assert_eq!(reports_of(&talk, "web/CLAUDE.md"), 1);
}

#[test]
fn a_torn_row_of_the_transcript_counts_once_it_is_whole() {
    let world = monorepo();
    let mut talk = begin(&world);
    talk.prompt();
    talk.nested("web/CLAUDE.md");
    let whole = fs::read(&talk.transcript).unwrap();
    let (start, rest) = whole.split_at(whole.len() - 30);
    fs::write(&talk.transcript, start).unwrap();
    assert_eq!(talk.brief("web/CLAUDE.md"), "discovered 0/0/0");
    talk.append(rest);
    assert_eq!(talk.brief("web/CLAUDE.md"), "loaded 1/1/0");
    assert_right(&talk);
}

#[test]
fn a_row_that_stays_torn_costs_only_itself_and_is_mentioned() {
    let world = monorepo();
    let mut talk = begin(&world);
    talk.append("{\"type\":\"assistant\",\"message\":{\"id\n");
    play(&mut talk, 1);
    assert_eq!(talk.brief("api/CLAUDE.md"), "dropped 0/4/4");
    assert!(talk.status()["notes"][0].as_str().unwrap().starts_with("1 row of the transcript"));
}

#[test]
fn a_damaged_cache_changes_nothing() {
    let damages: [fn(&Path); 6] = [
        |file| fs::remove_file(file).unwrap(),
        |file| fs::write(file, "").unwrap(),
        |file| fs::write(file, [0xff; 64]).unwrap(),
        |file| fs::write(file, "7").unwrap(),
        |file| {
            let mut bytes = fs::read(file).unwrap();
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
            fs::write(file, bytes).unwrap();
        },
        |file| fs::remove_file(file).and_then(|()| fs::create_dir(file)).unwrap(),
    ];
    let world = monorepo();
    let mut talk = begin(&world);
    for damage in damages {
        let line = redraw(&talk);
        files_in(&world.state.join("cache")).iter().for_each(|file| damage(file));
        assert_eq!(redraw(&talk), line);
        files_in(&world.state.join("cache")).iter().for_each(|file| damage(file));
        play(&mut talk, 1);
        assert_right(&talk);
        talk.delete_cache();
    }
}

#[test]
fn a_deleted_ledger_is_written_again_from_the_transcript() {
    let world = monorepo();
    let mut talk = begin(&world);
    fs::remove_file(talk.ledger_path()).unwrap();
    play(&mut talk, 1);
    talk.hook("Stop", json!({}));
    assert_right(&talk);
}

#[test]
fn a_transcript_rewritten_with_the_same_rows_is_not_billed_twice() {
    let world = monorepo();
    let mut talk = begin(&world);
    let rows = fs::read_to_string(&talk.transcript).unwrap();
    fs::remove_file(&talk.transcript).unwrap();
    talk.append(rows.replace("\"sessionId\"", "\"added\":true,\"sessionId\""));
    play(&mut talk, 1);
    assert_right(&talk);
}

#[test]
fn a_shortened_transcript_takes_back_its_loads_and_keeps_their_bill() {
    let world = monorepo();
    let mut talk = begin(&world);
    talk.prompt();
    talk.nested("api/CLAUDE.md");
    let last = talk.reply();
    let shorter = fs::read(&talk.transcript).unwrap();
    talk.prompt();
    talk.nested("web/CLAUDE.md");
    talk.reply();
    assert_eq!(talk.brief("web/CLAUDE.md"), "loaded 1/1/1");
    fs::write(&talk.transcript, shorter).unwrap();
    talk.last = last;
    assert_eq!(talk.brief("web/CLAUDE.md"), "dropped 0/1/1");
    talk.prompt();
    talk.reply();
    assert_eq!(talk.brief("api/CLAUDE.md"), "resident 1/3/5");
}

#[test]
fn a_transcript_replaced_by_another_starts_the_context_afresh() {
    let world = monorepo();
    let mut talk = begin(&world);
    talk.prompt();
    talk.nested("api/CLAUDE.md");
    talk.reply();
    talk.status();
    let mut other = Conversation::new(&world, "other");
    other.prompt();
    other.nested("web/CLAUDE.md");
    other.reply();
    fs::rename(&other.transcript, &talk.transcript).unwrap();
    assert_eq!(talk.brief("api/CLAUDE.md"), "dropped 0/3/3");
    assert_eq!(talk.brief("web/CLAUDE.md"), "loaded 1/1/1");
}

#[test]
fn a_removed_transcript_leaves_the_ledger_and_the_hooks() {
    let world = monorepo();
    let talk = begin(&world);
    let expected = undisturbed(&talk);
    fs::remove_file(&talk.transcript).unwrap();
    talk.delete_cache();
    assert_eq!((figures(&talk.status()), &talk.status()["source"]), (expected, &json!("ledger")));
    talk.hook_load("web/CLAUDE.md", "nested_traversal");
    assert_eq!(talk.brief("web/CLAUDE.md"), "loaded 1/1/0");
}

#[test]
fn a_ledger_of_a_later_format_is_left_alone_and_named() {
    let world = monorepo();
    let mut talk = begin(&world);
    append(&talk.ledger_path(), b"{\"v\":2,\"shape\":\"new\"}\n");
    let before = fs::read(talk.ledger_path()).unwrap();
    play(&mut talk, 1);
    talk.hook_load("web/CLAUDE.md", "nested_traversal");
    for event in ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"] {
        talk.hook(event, json!({}));
    }
    let line = redraw(&talk);
    assert!(line.contains("later format") && line.contains("s1.jsonl"), "{line}");
    assert!(logged(&world).contains("s1.jsonl has a later format"));
    for command in ["status", "tail"] {
        let run = world.run(&[command]);
        assert!(run.code == 2 && run.stderr.contains("s1.jsonl has a later format"), "{run:?}");
    }
    assert_eq!(fs::read(talk.ledger_path()).unwrap(), before);
}
