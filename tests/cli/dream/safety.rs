use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::Bed;

fn apply(bed: &Bed) -> PathBuf {
    bed.json(&["apply", "--yes"])["snapshot"].as_str().unwrap().into()
}

#[test]
fn nothing_changes_without_consent() {
    let bed = Bed::untidy();
    let (before, prune) = (bed.files(), bed.actions("prune")[0]["id"].clone());
    let only = ["apply", "--only", prune.as_str().unwrap()];
    for args in [&[][..], &["audit"], &["plan", "--yes"], &["apply"], &["prune", "old.md"], &only] {
        assert!(crate::world::run(&mut bed.command(args), b"y\ny\ny\n").code < 2);
        assert_eq!(bed.files(), before, "{args:?}");
    }
    assert!(!bed.world.state.exists());
    apply(&bed);
    let applied = bed.files();
    assert_eq!(bed.run(&["undo"]).code, 1);
    assert_eq!(bed.files(), applied);
}

#[test]
fn old_distinct_notes_stay_and_an_apply_is_undone_byte_for_byte() {
    let note = |fact| format!("---\ntype: project\ndate: 2020-01-01\n---\n{fact}\n");
    let facts = ["The client is a bank.", "Invoices go out monthly.", "Ana owns design."];
    let bed = Bed::new(&[("MEMORY.md", "- [A](a.md)\n- [B](b.md)\n- [C](c.md)\n")]);
    ["a.md", "b.md", "c.md"].iter().zip(facts).for_each(|(name, fact)| bed.write(name, note(fact)));
    let before = bed.files();
    assert!(bed.actions("prune").is_empty() && bed.actions("merge").is_empty());
    let report = bed.apply_only(&bed.actions("index")[0]);
    assert_eq!((&report["modified"], &report["deleted"]), (&json!(["MEMORY.md"]), &json!([])));
    assert_eq!(report["actions"][0]["why"], "entries outside their group (3)");
    assert_eq!(bed.read(".last-dream"), "2026-06-15T12:00:00Z\n");
    bed.run(&["undo", "--yes"]).ok();
    assert_eq!(bed.files(), before);
    bed.refuses(&["undo", "--yes"], "no dream to undo");
}

#[test]
fn applies_are_undone_last_first_and_an_idle_one_does_not_count() {
    let bed = Bed::untidy();
    let original = bed.files();
    apply(&bed);
    let tidy = bed.files();
    assert_eq!(bed.json(&["apply", "--yes"])["actions"], json!([]));
    assert_eq!(bed.files(), tidy);
    bed.apply_only(&bed.actions("prune")[0]);
    for state in [tidy, original] {
        bed.run(&["undo", "--yes"]).ok();
        assert_eq!(bed.files(), state);
    }
}

#[test]
fn undo_stops_before_newer_notes_and_spares_others() {
    let bed = Bed::untidy();
    apply(&bed);
    let index = bed.read("MEMORY.md");
    bed.write("fresh.md", "New.\n");
    bed.write("MEMORY.md", format!("{index}- [Fresh](fresh.md)\n"));
    bed.refuses(&["undo", "--yes"], "would overwrite newer notes: MEMORY.md");
    bed.write("MEMORY.md", index);
    bed.run(&["undo", "--yes"]).ok();
    assert_eq!(bed.read("fresh.md"), "New.\n");
}

#[test]
fn a_stale_id_is_refused() {
    let bed = Bed::untidy();
    let (prune, dedup) = (bed.actions("prune").remove(0), bed.actions("dedup").remove(0));
    bed.write("old.md", bed.read("old.md") + "One more fact.\n");
    bed.world.write("CLAUDE.md", "");
    for action in [prune, dedup] {
        bed.refuses(
            &["apply", "--yes", "--only", action["id"].as_str().unwrap()],
            "no action has the id",
        );
    }
}

#[test]
fn a_second_run_stops_while_the_first_holds_the_lock() {
    let bed = Bed::untidy();
    let lock = fs::File::open(apply(&bed).with_file_name("lock")).unwrap();
    lock.lock().unwrap();
    bed.refuses(&["undo", "--yes"], "another `inctx dream`");
    bed.refuses(&["apply", "--yes"], "another `inctx dream`");
}

#[test]
fn a_damaged_or_later_snapshot_is_named_and_left_alone() {
    let bed = Bed::untidy();
    let snapshot = apply(&bed);
    fs::write(snapshot.join("files/MEMORY.md"), "x").unwrap();
    bed.refuses(&["undo", "--yes"], "is damaged");
    fs::write(snapshot.join("snapshot.json"), r#"{"version": 2}"#).unwrap();
    bed.refuses(&["undo", "--yes"], "format version 2");
}

#[test]
fn no_snapshot_means_no_apply() {
    let bed = Bed::untidy();
    fs::write(&bed.world.state, "not a folder").unwrap();
    bed.refuses(&["apply", "--yes"], "cannot keep snapshots");
}

#[test]
fn rules_and_projects_are_no_memory_folders() {
    let bed = Bed::untidy();
    bed.world.write(".claude/rules/a.md", "Fixed yesterday.\n");
    for dir in [".", ".claude", ".claude/rules"] {
        assert_eq!(bed.world.run(&["dream", "apply", "--yes", "--dir", dir]).code, 2, "{dir}");
    }
}

// This needs modes and symlinks.
#[cfg(unix)]
#[test]
fn snapshots_are_private_and_linked_or_unreadable_notes_are_left_alone() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let bed = Bed::untidy();
    let outside = bed.world.write("doc.md", "---\ndate: 2026-03-10\n---\nBroke yesterday.\n");
    symlink(outside, bed.dir.join("db_linked.md")).unwrap();
    bed.write("db_binary.md", b"\0\0\x01");
    let repository = super::files(&bed.world.repo);
    let snapshot = apply(&bed);
    assert_eq!(super::files(&bed.world.repo), repository);
    assert!(bed.dir.join("db_linked.md").is_symlink() && bed.dir.join("db_binary.md").exists());
    let files = super::files(&snapshot).into_values().map(|(.., permissions)| permissions);
    assert!(
        files.chain([snapshot.metadata().unwrap().permissions()]).all(|p| p.mode() & 0o077 == 0)
    );
}

/// Only a debug build can be told to die at a step.
#[cfg(debug_assertions)]
mod killed {
    use super::*;

    const FACTS: [&str; 4] =
        ["The team sits in Lisbon.", "The port is 5433.", "The pool holds 20", "npm broke"];

    /// Whether the command had this many steps.
    fn dies_at(bed: &Bed, command: &str, step: usize) -> bool {
        let mut command = bed.command(&[command, "--yes"]);
        let run = crate::world::run(command.env("INCTX_TEST_KILL_AT", step.to_string()), b"");
        let text = bed.all_text();
        assert!(FACTS.iter().all(|fact| text.contains(fact)), "step {step}: {text}");
        run.code == 137
    }

    #[test]
    fn an_apply_killed_at_any_step_is_rolled_back_or_done_again() {
        let whole = Bed::untidy();
        apply(&whole);
        for step in 0.. {
            let (undone, redone) = (Bed::untidy(), Bed::untidy());
            let before = undone.files();
            if !(dies_at(&undone, "apply", step) && dies_at(&redone, "apply", step)) {
                return assert!(step > 15, "only {step} steps");
            }
            undone.run(&["undo", "--yes"]);
            assert_eq!(undone.files(), before, "step {step}");
            redone.run(&["apply", "--yes"]).ok();
            assert_eq!(redone.all_text(), whole.all_text(), "step {step}");
        }
    }

    #[test]
    fn an_undo_killed_at_any_step_is_completed() {
        for step in 0.. {
            let bed = Bed::untidy();
            let before = bed.files();
            apply(&bed);
            if !dies_at(&bed, "undo", step) {
                return assert!(step > 12, "only {step} steps");
            }
            bed.run(&["undo", "--yes"]);
            assert_eq!(bed.files(), before, "step {step}");
        }
    }

    #[test]
    fn a_line_written_after_a_kill_survives_the_recovery() {
        for step in 0.. {
            let bed = Bed::untidy();
            if !dies_at(&bed, "apply", step) {
                return;
            }
            bed.write("MEMORY.md", bed.read("MEMORY.md") + "\nWritten after the kill.\n");
            bed.run(&["apply", "--yes"]).ok();
            let text = bed.all_text();
            assert!(
                FACTS.iter().chain(&["Written after the kill."]).all(|fact| text.contains(fact)),
                "step {step}"
            );
        }
    }
}
