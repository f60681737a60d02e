use serde_json::json;

use super::Bed;
use crate::world::{self, World};

#[test]
fn the_folder_is_found_as_the_client_finds_it() {
    let world = World::new();
    let slug = world.repo.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    for folder in [
        format!(".claude/projects/{slug}/memory"),
        format!("moved/projects/{slug}/memory"),
        "notes".into(),
    ] {
        world.write(&format!("~/{folder}/MEMORY.md"), "");
    }
    world.write("notes/MEMORY.md", "");
    let found = || world.json(&["dream", "audit", "--json"])["dir"].clone();
    let default = json!(world.path(&format!("~/.claude/projects/{slug}/memory")));
    assert_eq!(found(), default);

    let mut moved = world.command(&["dream", "audit"]);
    let moved = world::run(moved.env("CLAUDE_CONFIG_DIR", world.path("~/moved")), b"").ok();
    assert!(moved.contains("/moved/projects/"), "{moved}");

    world.write("~/.claude/settings.json", r#"{"autoMemoryDirectory": "~/notes"}"#);
    assert_eq!(found(), json!(world.path("~/notes")));
    world.write("~/.claude/settings.json", r#"{"autoMemoryDirectory": "./notes"}"#);
    assert_eq!(found(), default);
}

#[test]
fn a_missing_folder_is_named_with_those_that_a_move_stranded() {
    let world = World::new();
    let living = world.home.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    for slug in ["-old-place-repo", "-renamed-project", &living] {
        world.write(&format!("~/.claude/projects/{slug}/memory/MEMORY.md"), "x");
    }
    let before = super::files(&world.root);
    let run = world.run(&["dream", "apply", "--yes"]);
    assert_eq!(run.code, 2);
    let named: Vec<_> = run.stderr.lines().filter(|line| line.ends_with("/memory")).collect();
    let endings = ["-repo/memory", "/-old-place-repo/memory", "/-renamed-project/memory"];
    assert!(
        named.len() == 3 && named.iter().zip(endings).all(|(line, end)| line.ends_with(end)),
        "{}",
        run.stderr
    );
    assert_eq!(super::files(&world.root), before);
    assert!(!world.state.exists());
}

#[test]
fn notes_are_reached_through_hubs_wiki_links_and_subfolders() {
    let bed = Bed::new(&[
        (
            "MEMORY.md",
            "- [Hub](topics/hub.md) — all of it\n- [Día](día%20libre.md#top)\n- [Site](https://example.com/a.md)\n",
        ),
        (
            "topics/hub.md",
            "[Child](child.md), [[Named Note]] and up: [x](../up.md)\n```\n[no](../alone.md)\n```\n",
        ),
        ("topics/child.md", "x\n"),
        ("up.md", "x\n"),
        ("día libre.md", "x\n"),
        (
            "other.md",
            "---\nname: Named Note\ndescription: broken: \"yaml\" [\nmetadata:\n  type: feedback\n---\nx\n",
        ),
        ("alone.md", "x\n"),
    ]);
    let audit = bed.json(&["audit"]);
    assert_eq!((&audit["orphans"], &audit["phantoms"]), (&json!(["alone.md"]), &json!([])));
    let other = bed.audited("other.md");
    assert_eq!(
        (&other["type"], &other["lines"], &other["hub"]),
        (&json!("feedback"), &json!(7), &json!("topics/hub.md"))
    );
}

#[test]
fn each_level_of_staleness_has_its_evidence() {
    let notes = [
        ("---\ntype: feedback\n---\nKeep replies short. Fixed on 2024-01-01.\n", 1),
        ("The moment library is deprecated, so we use dayjs.\n", 1),
        ("---\ntype: project\n---\nThe billing rewrite is in progress.\n", 2),
        ("---\ntype: project\ndate: 2020-01-01\n---\nThe client is a bank.\n", 2),
        ("We decided on Postgres on 2025-01-10; the move is done.\n", 3),
        ("The search rollout was completed on 2026-06-01.\n", 3),
        (
            "---\ntype: project\n---\nThe search rollout was completed on 2025-02-01. Nothing pending.\n",
            4,
        ),
        ("# Session log 2025-03-01\n\nLooked at flaky tests.\n", 4),
        ("Superseded by the new importer.\n", 5),
        ("The handler lives in `src/gone.ts`.\n", 5),
        ("We plan to move the office on 2026-01-15.\n", 5),
    ];
    for (text, level) in notes {
        let bed = Bed::new(&[("note.md", text)]);
        bed.world.write("src/app.ts", "");
        let file = bed.audited("note.md");
        assert_eq!(file["staleness"], level, "{text}: {}", file["staleness_why"]);
    }
}

#[test]
fn claims_are_checked_against_the_repository() {
    let wrong = [
        "The entry point is `src/gone.ts`.",
        "There are 12 files in `src/api/`.",
        "`src/api/` has 7 TypeScript files.",
        "`db/migrations` holds 5 migrations.",
        "`src/api/` contains users.ts, orders.ts and billing.ts.",
        "We use React 17.",
        "Run `npm run deploy` to ship.",
        "The port is 3000 in `config.json`.",
        "`tsconfig.json` sets `strict: false`.",
        "`RETRIES=9` in `src/limits.ts`.",
    ];
    let right = [
        "There are 2 files in `src/api/`.",
        "There are about 3 files in `src/api/`.",
        "We changed 9 files in `src/api/`.",
        "`src/api/` contains users.ts and orders.ts.",
        "We use React 19 and `npm run test`.",
        "The port is 8080 in `config.json`.",
        "The `apiKey` is `abc` in `config.json`.",
        "See [the other note](other.md).",
    ];
    let bed = Bed::new(&[("note.md", &[&wrong[..], &right[..]].concat().join("\n\n"))]);
    for (name, text) in [
        ("src/api/users.ts", ""),
        ("src/api/orders.ts", ""),
        ("src/limits.ts", "export const RETRIES = 3;\n"),
        ("db/migrations/1.sql", ""),
        ("package.json", r#"{"scripts": {"test": "x"}, "dependencies": {"react": "^19.0.0"}}"#),
        ("config.json", r#"{"port": 8080, "apiKey": "hidden"}"#),
        ("tsconfig.json", "{\n  \"compilerOptions\": {\"strict\": true}\n}"),
    ] {
        bed.world.write(name, text);
    }
    let found = bed.audited("note.md")["contradictions"].clone();
    let lines: Vec<_> =
        found.as_array().unwrap().iter().map(|claim| claim["line"].as_u64().unwrap()).collect();
    assert_eq!(
        lines,
        (0..wrong.len() as u64).map(|at| 2 * at + 1).collect::<Vec<_>>(),
        "{found:#}"
    );
}

#[test]
fn dangling_wiki_links_and_entries_that_contradict_their_note_are_reported() {
    let bed = Bed::new(&[
        (
            "MEMORY.md",
            "- [Fog](fog.md) - researched, NOT built\n- [Sky](sky.md) - done\n- [Sea](sea.md) - not built\n",
        ),
        (
            "fog.md",
            "---\ndescription: all phases DONE\n---\nSee [[sky]] and [[rain]], if [[ -f x ]].\n",
        ),
        ("sky.md", "# Sky\n\n**Status:** not started\n"),
        ("sea.md", "Waves are done, and foam is still open.\n"),
    ]);
    let found = bed.json(&["audit"])["index"]["contradictions"].clone();
    let lines: Vec<_> = found.as_array().unwrap().iter().map(|found| &found["line"]).collect();
    assert_eq!(lines, [1, 2], "{found}");
    assert_eq!(bed.audited("fog.md")["dangling_links"], json!([{"line": 4, "target": "rain"}]));
    assert!(bed.run(&["audit"]).stdout.contains("[[rain]] leads to no note"));
}

#[test]
fn sizes_and_passed_plans_are_reported() {
    let long = format!(
        "## One\n{}## Two\nThe freeze lasts until 2026-03-05.\nThe audit is due 2026-09-01.\n",
        "- x\n".repeat(80)
    );
    let bed = Bed::new(&[("long.md", &long), ("short.md", "x\n")]);
    let file = bed.audited("long.md");
    assert_eq!((&file["size"], &file["headings"]), (&json!("long"), &json!(["One", "Two"])));
    assert_eq!(file["passed_plans"].as_array().unwrap().len(), 1);
    assert_eq!(file["passed_plans"][0]["date"], "2026-03-05");
    assert_eq!(bed.audited("short.md")["size"], "short");
}

#[test]
fn escapes_in_notes_never_reach_the_terminal() {
    let bed = Bed::new(&[
        ("MEMORY.md", "# \x1b]0;x\x07\nprose \x1b[2J\n"),
        ("a.md", "# \x1b[2J (obsolete)\nyesterday \x1b[2J\n"),
    ]);
    let mut command = bed.command(&["--yes"]);
    let shown = world::run(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"), b"").stdout;
    assert!(
        shown.contains("\u{fffd}[2J") && !shown.contains("\x1b[2J") && !shown.contains('\x07'),
        "{shown}"
    );
}

#[test]
fn days_that_a_note_plans_for_leave_its_own_date_sure() {
    let plans = "Deadline: 2026-04-01.\nWe will ship on 2026-04-02.\nMigrate by 2026-04-03.\n";
    let bed =
        Bed::new(&[("a.md", &format!("---\ndate: 2026-03-10\n---\nIt broke yesterday.\n{plans}"))]);
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("a.md").contains("It broke 2026-03-09."));
}

#[test]
fn in_three_days_is_a_date_only_when_it_looks_ahead() {
    let text = "---\ndate: 2026-03-10\n---\nWe will ship in 3 days. Sam built it in two weeks.\n";
    let bed = Bed::new(&[("a.md", text)]);
    bed.run(&["apply", "--yes"]).ok();
    assert_eq!(bed.read("a.md"), text.replace("3 days", "3 days (as of 2026-03-10)"));
}

#[test]
fn an_old_log_without_a_heading_is_history() {
    let bed = Bed::new(&[("a.md", "Debugging session 2025-02-01: restarted the queue.\n")]);
    assert_eq!(bed.audited("a.md")["staleness"], 4);
}

#[test]
fn a_bare_version_is_checked_against_the_file_that_is_named() {
    let text = "The version is 1.0.0 in package.json.\n\nThe version is 2.1.0 in package.json.\n";
    let bed = Bed::new(&[("a.md", text)]);
    bed.world.write("package.json", r#"{"version": "2.1.0"}"#);
    let message = "`version is 1.0.0` is not what package.json says: it has 2.1.0";
    assert_eq!(bed.audited("a.md")["contradictions"], json!([{"line": 1, "message": message}]));
}
