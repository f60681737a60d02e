use serde_json::json;

use super::{Bed, failed_checks};

#[test]
fn the_four_phases_read_well() {
    let bed = Bed::untidy();
    let plan = bed.run(&["plan"]).ok();
    let report = bed.run(&["apply", "--yes"]).ok();
    let report: Vec<_> = report.lines().filter(|line| !line.starts_with("Snapshot")).collect();
    insta::assert_snapshot!(bed.world.redact(&(plan + &report.join("\n"))));
}

#[test]
fn a_date_counts_from_the_notes_own() {
    // 2026-03-10 is a Tuesday.
    let cases = [
        ("Broke yesterday, fixed today.", "Broke 2026-03-09, fixed 2026-03-10."),
        ("Today's build ships tomorrow.", "2026-03-10's build ships 2026-03-11."),
        ("Seen 3 days ago and last week.", "Seen 2026-03-07 and in the week of 2026-03-02."),
        ("Slow since last month.", "Slow since 2026-02."),
        ("Met last Tuesday; demo next Friday.", "Met 2026-03-03; demo 2026-03-13."),
        ("We recently moved.", "We recently (as of 2026-03-10) moved."),
        ("Falló ayer. 昨天坏了。", "Falló 2026-03-09. 2026-03-09坏了。"),
        ("- 2026-01-05: broke yesterday", "- 2026-01-05: broke 2026-01-04"),
    ];
    let unchanged = "\nShe said \"ship it\ntomorrow\" and 'not today'.\n\n> yesterday\n\n```\ntoday\n```\n\
        Call `today`, open /today or is-today, on the last week of a month, in the Today tab.\n";
    let text = |lines: [&str; 8]| {
        format!("---\nmodified: 2026-03-10T08:00:00Z\n---\n{}\n{unchanged}", lines.join("\n"))
    };
    let bed = Bed::new(&[("note.md", &text(cases.map(|case| case.0)))]);
    bed.run(&["apply", "--yes"]).ok();
    assert_eq!(bed.read("note.md"), text(cases.map(|case| case.1)));
}

#[test]
fn a_guessed_date_needs_its_id() {
    let bed =
        Bed::new(&[("note.md", "# Queue\nIt broke\nor so it seems. Down since yesterday.\n")]);
    let report = bed.json(&["apply", "--yes"]);
    assert_eq!(failed_checks(&report), ["all dates absolute"]);
    assert!(bed.read("note.md").contains("yesterday"));
    let guess = &bed.actions("date")[0];
    assert_eq!(report["awaiting"][0]["id"], guess["id"]);
    assert!(bed.run(&["apply", "--yes"]).ok().contains(guess["id"].as_str().unwrap()));
    assert_eq!(guess["safe"], false);
    assert_eq!(failed_checks(&bed.apply_only(guess)), [""; 0]);
    assert!(bed.read("note.md").contains("since 2026-05-31."));
}

#[test]
fn a_dedup_points_at_the_source_and_keeps_the_rest() {
    let own =
        "\n**Why:** mocks hid a broken migration.\n**How to apply:** start the container first.\n";
    let bed = Bed::new(&[
        ("feedback_db.md", &format!("Tests must use the real database.\n{own}")),
        ("lint.md", "run the linter before every single commit\n"),
        ("opposite.md", "Never run the linter before every commit.\n"),
    ]);
    bed.world
        .write(".claude/rules/testing.md", "## Database\n- Tests must use the real database.\n");
    bed.world.write("CLAUDE.md", "Run the linter before every commit.\n");
    let offered: Vec<_> =
        bed.actions("dedup").iter().map(|action| json!([action["file"], action["safe"]])).collect();
    assert_eq!(offered, [json!(["feedback_db.md", true]), json!(["lint.md", false])]);
    let repository = super::files(&bed.world.repo);
    assert_eq!(failed_checks(&bed.json(&["apply", "--yes"])), ["nothing duplicated with rules"]);
    assert_eq!(
        bed.read("feedback_db.md"),
        format!("See `.claude/rules/testing.md`, under \"Database\".\n{own}")
    );
    assert_eq!(super::files(&bed.world.repo), repository);
}

#[test]
fn of_notes_that_repeat_each_other_one_keeps_the_text() {
    let shared = "The nightly backup goes to the cold storage bucket.";
    let text = |own: &str| format!("{shared}\n{}", format!("- {own}\n").repeat(10));
    let bed =
        Bed::new(&[("a.md", &text("one")), ("b.md", &text("two")), ("sub/c.md", &text("three"))]);
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("a.md").starts_with(shared));
    assert!(bed.read("sub/c.md").starts_with("See [a.md](../a.md).\n"));
}

#[test]
fn the_same_line_under_two_headings_is_two_facts() {
    let line = "- The database listens on port 5433 behind the proxy.\n";
    for (first, second, is_safe) in [
        ("# Staging\n", "# Production\n", false),
        ("## Staging\n### Setup\n", "## Production\n### Setup\n", false),
        ("On staging:\n", "In production:\n", false),
        ("## Database\n", "## database\n", true),
    ] {
        let bed =
            Bed::new(&[("a.md", &format!("{first}{line}")), ("b.md", &format!("{second}{line}"))]);
        assert_eq!(bed.actions("dedup")[0]["safe"], is_safe, "{first}");
    }
}

#[test]
fn today_in_the_sense_of_at_present_keeps_its_grammar() {
    let note = |text: &str| format!("---\ndate: 2026-03-10\n---\n{text}\n");
    let bed = Bed::new(&[("a.md", &note("It runs as root today. We shipped it today."))]);
    bed.run(&["apply", "--yes"]).ok();
    assert_eq!(
        bed.read("a.md"),
        note("It runs as root as of 2026-03-10. We shipped it 2026-03-10.")
    );
}

#[test]
fn a_note_that_claude_md_imports_is_not_its_own_duplicate() {
    let bed = Bed::new(&[]);
    bed.world.write("CLAUDE.md", "@notes/MEMORY.md\n@notes/style.md\n");
    bed.world.write("notes/MEMORY.md", "The team sits in Lisbon and Porto.\n");
    bed.world.write("notes/style.md", "Write short functions everywhere.\n");
    bed.world.run(&["dream", "apply", "--yes", "--dir", "notes"]).ok();
    assert_eq!(bed.world.read("notes/style.md"), "Write short functions everywhere.\n");
    assert!(bed.world.read("notes/MEMORY.md").starts_with("The team sits in Lisbon and Porto.\n"));
}

#[test]
fn short_related_notes_merge_and_links_stay_whole() {
    let bed = Bed::new(&[
        (
            "MEMORY.md",
            "- [Pool](db_pool.md) - 20\n- [Port](db_port.md) - 5433\n- [Lunch](lunch.md)\n",
        ),
        ("db_pool.md", "---\ndescription: pool size\n---\nThe pool holds 20.\n"),
        ("db_port.md", "The port is 5433.\n"),
        ("lunch.md", "Lunch is at noon; see [[db_port]].\n"),
    ]);
    assert_eq!(bed.actions("merge")[0]["safe"], false, "it would reword the index");
    let report = bed.apply_only(&bed.actions("merge")[0]);
    assert_eq!(report["merged"], json!([{"file": "db_pool.md", "into": "db_port.md"}]));
    assert_eq!(failed_checks(&report), [""; 0]);
    let merged = bed.read("db_port.md");
    assert!(
        ["The port is 5433.", "The pool holds 20.", "pool size"]
            .iter()
            .all(|fact| merged.contains(fact))
    );
    assert_eq!(
        bed.read("MEMORY.md"),
        "- [Port](db_port.md) - 5433; Pool: 20\n- [Lunch](lunch.md)\n"
    );
}

#[test]
fn a_prune_takes_one_section_and_says_what_holds_it() {
    let bed = Bed::new(&[("keys.md", "Keys rotate monthly.\n")]);
    bed.world.write("README.md", "");
    for args in ["init -q", "add .", "commit -qm Move"] {
        bed.git(args);
    }
    let hash = bed.git("rev-parse --short=8 HEAD");
    let live = "# Auth\n\n## Next steps\nAdd passkeys.\n\n## Completed 2025-01-10\n";
    bed.write(
        "auth.md",
        format!("{live}Moved in {}.\nKeys rotate monthly.\nNever log a token.\n", hash.trim()),
    );

    let prune = &bed.actions("prune")[0];
    let details = prune["details"].to_string();
    assert!(
        ["lost: 1 line", "held by keys.md", "(Move)"].iter().all(|part| details.contains(part)),
        "{details}"
    );
    bed.run(&["prune", "auth.md", "--yes"]);
    assert!(bed.read("auth.md").contains("Moved in"));
    bed.run(&["prune", "auth", "--yes", "--only", prune["id"].as_str().unwrap()]);
    assert_eq!(bed.read("auth.md"), format!("{live}Never log a token.\n"));
    assert!(bed.actions("prune").is_empty());
}

#[test]
fn a_pruned_note_takes_its_entry_along() {
    let bed = Bed::untidy();
    assert_eq!(bed.apply_only(&bed.actions("prune")[0])["deleted"], json!(["old.md"]));
    assert!(!bed.read("MEMORY.md").contains("old.md"));
}

#[test]
fn prune_keeps_to_its_file() {
    let bed = Bed::untidy();
    let report = bed.json(&["prune", "sub/outage.md", "--yes"]);
    assert_eq!((&report["modified"], &report["created"]), (&json!(["sub/outage.md"]), &json!([])));
    bed.refuses(&["prune", "../../repo/CLAUDE.md", "--yes"], "is not a note");
}

#[test]
fn a_note_keeps_its_encoding_and_line_ends() {
    let text =
        |day: &str| format!("\u{feff}---\r\ndate: 2026-03-10\r\n---\r\nCafé broke {day}.\r\n");
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let bed = Bed::new(&[]);
    bed.write("note.md", utf16(text("yesterday")));
    bed.run(&["apply", "--yes"]).ok();
    assert_eq!(std::fs::read(bed.dir.join("note.md")).unwrap(), utf16(text("2026-03-09")));
}
