//! Notes against the repository, and a repository that is not to be trusted.

use serde_json::json;

use super::{Bed, files};
use crate::world::World;

#[test]
fn a_renamed_path_is_offered_its_new_name_and_is_no_ground_for_a_prune() {
    let note = |path: &str| format!("---\ntype: project\n---\nMaps are parsed in `{path}`.\n");
    let bed = Bed::new(&[("MEMORY.md", "- [Maps](maps.md)\n"), ("maps.md", &note("src/load.ts"))]);
    bed.world.write("src/load.ts", "export const load = () => 1\n".repeat(9));
    for args in ["init -q", "add .", "commit -qm One", "mv src lib", "commit -qm Two"] {
        bed.git(args);
    }
    assert_eq!(bed.actions("prune").len(), 0);
    bed.run(&["apply", "--yes"]).ok();
    assert_eq!(bed.read("maps.md"), note("src/load.ts"));
    bed.apply_only(&bed.actions("rename")[0]);
    assert_eq!(bed.read("maps.md"), note("lib/load.ts"));
}

#[test]
fn paths_that_a_note_places_in_another_repository_are_left_alone() {
    let claim = "The handler lives in `src/gone.ts`.";
    for (text, found) in [
        (format!("---\ndescription: how the billing repo works\n---\n{claim}\n"), 0),
        (format!("The engine is installed at `/opt/engine/`.\n\n## Files\n{claim}\n"), 0),
        (format!("Intro.\n\n## In `~/work/api`\n### Files\n{claim}\n\n## Here\n{claim}\n"), 1),
        (format!("Intro.\n\nThe app is in a separate repository.\n\nMore.\n\n{claim}\n"), 0),
        (format!("Run it from the repo root of this repo.\n\n{claim}\n"), 1),
    ] {
        let bed = Bed::new(&[("note.md", &text)]);
        bed.world.write("src/app.ts", "");
        let contradictions = bed.audited("note.md")["contradictions"].clone();
        assert_eq!(contradictions.as_array().unwrap().len(), found, "{text}");
    }
}

/// A world whose `~/Documents` holds a file that dream would index.
fn with_documents() -> World {
    let world = World::new();
    world.write("~/Documents/soup.md", "# Soup\n");
    world
}

#[track_caller]
fn assert_only_dir_lets_it_write(world: &World) {
    let before = files(&world.path("~/Documents"));
    for args in [&["dream", "--yes"][..], &["dream", "apply", "--yes", "--json"]] {
        let run = world.run(args);
        assert_eq!(run.code, 2);
        assert!(run.stderr.contains("Documents, which is outside the project"), "{}", run.stderr);
    }
    assert_eq!(files(&world.path("~/Documents")), before);
    world.run(&["dream", "apply", "--yes", "--dir", "~/Documents"]).ok();
    assert_eq!(world.run(&["dream", "undo", "--yes"]).code, 2);
    assert!(world.path("~/Documents/MEMORY.md").exists());
}

#[test]
fn a_repositorys_settings_cannot_aim_dream_at_other_files() {
    for file in [".claude/settings.json", ".claude/settings.local.json"] {
        let world = with_documents();
        world.write(file, r#"{"autoMemoryDirectory": "~/Documents"}"#);
        assert_only_dir_lets_it_write(&world);
    }
}

// This needs symlinks.
#[cfg(unix)]
#[test]
fn a_repositorys_link_cannot_either() {
    let world = with_documents();
    let settings = json!({"autoMemoryDirectory": world.path("notes")});
    world.write("~/.claude/settings.json", settings.to_string());
    std::os::unix::fs::symlink("../home/Documents", world.path("notes")).unwrap();
    assert_only_dir_lets_it_write(&world);
}

#[test]
fn the_users_own_settings_and_a_folder_in_the_project_need_no_consent() {
    let world = with_documents();
    world.write("~/.claude/settings.json", r#"{"autoMemoryDirectory": "~/Documents"}"#);
    world.run(&["dream", "apply", "--yes"]).ok();
    assert!(world.path("~/Documents/MEMORY.md").exists());

    world.write("notes/a.md", "A\n");
    let settings = json!({"autoMemoryDirectory": world.path("notes")});
    world.write(".claude/settings.json", settings.to_string());
    world.run(&["dream", "apply", "--yes"]).ok();
    assert!(world.path("notes/MEMORY.md").exists());
}

// This needs a FIFO.
#[cfg(unix)]
#[test]
fn devices_and_pipes_among_the_notes_are_not_read() {
    let bed = Bed::new(&[("a.md", "A\n")]);
    std::os::unix::fs::symlink("/dev/zero", bed.dir.join("zero.md")).unwrap();
    crate::world::run(bed.world.program("mkfifo").arg(bed.dir.join("pipe.md")), b"").ok();
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.audited("pipe.md")["left_alone"].to_string().contains("not a regular file"));
}

#[test]
fn a_folder_too_large_to_hold_in_memory_is_refused() {
    let bed = Bed::new(&[("a.md", &"\n".repeat(500_001))]);
    bed.refuses(&["plan"], "over 32 MiB or 500000 lines");
}
