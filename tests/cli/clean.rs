use crate::world::{World, run};

const KEPT: [&str; 5] = [
    "sessions/new.jsonl",
    "sessions/later.jsonl",
    "sessions/notes.txt",
    "installs/a/backup.json",
    "dreams/a/snapshot.jsonl",
];

/// All is 91 days old, but for the session `new`, which is 89.
fn world() -> World {
    let world = World::new();
    for id in ["old", "new"] {
        let payload = format!(r#"{{"hook_event_name":"UserPromptSubmit","session_id":"{id}"}}"#);
        run(&mut world.command(&["hook"]), payload.as_bytes()).ok();
    }
    for name in &KEPT[1..] {
        world.write(&format!("../state/{name}"), "{\"v\":999}\n");
    }
    for name in KEPT.iter().chain(&["sessions/old.jsonl"]) {
        world.set_modified(&format!("../state/{name}"), "2026-03-16T12:00:00Z");
    }
    world.set_modified("../state/sessions/new.jsonl", "2026-03-18T12:00:00Z");
    world
}

#[test]
fn only_old_ledgers_and_their_checkpoints_go() {
    let world = world();
    let gone = ["sessions/old.jsonl", "cache/sessions/old"].map(|name| world.state.join(name));
    assert!(gone.iter().all(|path| path.exists()));
    let said = world.run(&["clean", "--older-than", "90d", "--yes"]).ok();
    assert!(said.contains("Deleted 1 ledger.") && said.contains("later format"), "{said}");
    assert!(gone.iter().all(|path| !path.exists()));
    assert!(KEPT.iter().all(|name| world.state.join(name).exists()));
}

#[test]
fn nothing_goes_without_consent() {
    let world = world();
    let listed = world.run(&["clean", "--older-than", "90d", "--dry-run", "--yes"]).ok();
    assert!(listed.contains("old      2026-03-16"), "{listed}");
    assert_eq!(world.run(&["clean", "--older-than", "90d"]).code, 2);
    assert!(world.state.join("sessions/old.jsonl").exists());
}

#[test]
fn an_age_that_could_be_misread_is_refused() {
    for age in ["90", "6m", "1.5d", "-1d", "", "99999999999999999999d"] {
        let run = World::new().run(&["clean", "--yes", &format!("--older-than={age}")]);
        assert!(run.code == 2 && run.stderr.contains("such as 36h, 90d or 12w"), "{run:?}");
    }
    let said = World::new().run(&["clean", "--older-than", "4000000000w"]).ok();
    assert_eq!(said, "Nothing to delete among 0 ledgers.\n");
}
