use serde_json::json;

use super::Bed;

fn with_entries(count: usize, hook: impl Fn(usize) -> String) -> Bed {
    let index: String = (1..=count).map(|n| format!("- [N{n}](n{n}.md) - {}\n", hook(n))).collect();
    let bed = Bed::new(&[("MEMORY.md", &index)]);
    (1..=count).for_each(|n| bed.write(&format!("n{n}.md"), format!("Fact {n}.\n")));
    bed
}

#[test]
fn a_correction_past_the_cap_comes_into_the_loaded_part() {
    let bed = with_entries(201, |n| {
        if n == 201 { "the port is 9090, not 8080".into() } else { format!("fact {n}") }
    });
    let lost = &bed.json(&["audit"])["index"]["never_loaded"];
    assert_eq!(
        lost,
        &json!([{"line": 201, "text": "- [N201](n201.md) - the port is 9090, not 8080"}])
    );
    bed.run(&["apply", "--yes"]).ok();
    let index = bed.read("MEMORY.md");
    assert!(index.lines().count() <= 200 && index.contains("9090"), "{index}");
    assert_eq!(bed.json(&["audit"])["orphans"], json!([]));
    assert_eq!(bed.json(&["plan"])["actions"], json!([]));
}

#[test]
fn a_correction_in_prose_stays_in_sight_too() {
    let facts: String = (1..=200).map(|n| format!("- fact {n}\n")).collect();
    let bed = Bed::new(&[("MEMORY.md", &format!("{facts}- the port is 9090, not 8080\n"))]);
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("MEMORY.md").contains("the port is 9090, not 8080"));
    assert!(bed.read("index-notes.md").contains(&facts));
}

#[test]
fn the_size_cap_counts_utf16_units() {
    let lost = |letter: &str| {
        let bed = Bed::new(&[("MEMORY.md", &(letter.repeat(100) + "\n").repeat(150))]);
        bed.json(&["audit"])["index"]["never_loaded"][0]["line"].clone()
    };
    assert_eq!((lost("中"), lost("😀")), (json!(null), json!(125)));
}

#[test]
fn a_rebuilt_index_is_under_the_size_cap_and_loses_no_wording() {
    let hook = |n| format!("{} end of {n}", "😀 ".repeat(90));
    let bed = with_entries(150, hook);
    bed.run(&["apply", "--yes"]).ok();
    let (index, all) = (bed.read("MEMORY.md"), bed.all_text());
    assert!(
        index.encode_utf16().count() <= 25_000
            && index.lines().all(|line| line.chars().count() < 150)
    );
    assert!((1..=150).all(|n| all.contains(&hook(n))));
}

#[test]
fn an_orphan_is_indexed_and_a_phantom_dropped() {
    let bed = Bed::new(&[
        ("MEMORY.md", "- [Gone](gone.md) - x\n"),
        ("new.md", "---\nname: New thing\ndescription: what it is\ntype: project\n---\nText.\n"),
    ]);
    let audit = bed.json(&["audit"]);
    assert_eq!((&audit["orphans"], &audit["phantoms"]), (&json!(["new.md"]), &json!(["gone.md"])));
    assert_eq!(bed.run(&["audit"]).code, 1);
    bed.run(&["apply", "--yes"]).ok();
    let groups = "## Permanent Knowledge\n\n## Active State\n- [New thing](new.md) - what it is\n\n## Completed Decisions\n";
    assert_eq!(bed.read("MEMORY.md"), format!("# Memory\n\n{groups}"));
    bed.run(&["audit"]).ok();
}

#[test]
fn prose_moves_to_notes_line_for_line() {
    let rules = "## Rules\n\n- Never push to main.\n```sh\nmake check\n```\n";
    let bed = Bed::new(&[
        (
            "MEMORY.md",
            &format!(
                "# Shop\n\nA web shop,\n`b-note` says more.\n\n{rules}\n## Notes\n- [A](a.md) · [B](b-note.md)\n"
            ),
        ),
        ("a.md", "Apples.\n"),
        ("b-note.md", "Boats.\n"),
    ]);
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("index-rules.md").ends_with(rules));
    assert!(bed.read("index-notes.md").ends_with("A web shop,\n`b-note` says more.\n"));
    let entries = "- [A](a.md) - Apples.\n- [B](b-note.md) - Boats.\n- [Rules](index-rules.md) - Read first, 1 hard rule: Never push to main.\n";
    assert!(
        bed.read("MEMORY.md").starts_with(&format!("# Shop\n\n## Permanent Knowledge\n{entries}"))
    );
}

#[test]
fn an_entry_appended_after_a_dream_is_filed_in_its_group() {
    let bed = Bed::new(&[("a.md", "Apples.\n")]);
    bed.run(&["apply", "--yes"]).ok();
    bed.write(".last-dream", "2026-05-01T00:00:00Z\n");
    bed.write("boats.md", "---\ntype: project\n---\nIn progress.\n");
    bed.write("MEMORY.md", bed.read("MEMORY.md") + "- [Boats](boats.md) - new\n");
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("MEMORY.md").contains("## Active State\n- [Boats](boats.md) - new\n"));
}

#[test]
fn an_underlined_title_stays_the_title() {
    let bed = Bed::new(&[("MEMORY.md", "Shop\n====\n\n- [A](a.md)\n"), ("a.md", "Apples.\n")]);
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("MEMORY.md").starts_with("# Shop\n"));
    assert_eq!(bed.json(&["plan"])["actions"], json!([]));
}

#[test]
fn rules_that_leave_the_index_are_announced_there_and_in_the_report() {
    let long = format!("- [A](a.md) - {}NEVER force a push\n", "apples and ".repeat(15));
    let index = format!("- The user is Sam.\n- Never push to main.\n- Always ask first.\n{long}");
    let bed = Bed::new(&[("MEMORY.md", &index), ("a.md", "Apples.\n")]);
    let report = bed.run(&["apply", "--yes"]).ok();
    assert!(report.contains("it holds 2 hard rules") && report.contains("they hold 1"), "{report}");
    let index = bed.read("MEMORY.md");
    assert!(index.contains("Read first, 2 hard rules: Never push to main. Always ask first.\n"));
    assert!(index.contains("(index-details.md) - Read first, 1 hard rule: "), "{index}");
}

#[test]
fn a_correction_in_prose_need_not_be_the_last_line() {
    let index = "- a fact\n".repeat(200) + "- the port is 9090, not 8080\n- use tabs\n";
    let bed = Bed::new(&[("MEMORY.md", &index)]);
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("MEMORY.md").contains("9090"));
}

#[test]
fn an_entry_that_gives_a_rule_stays_in_a_full_index() {
    let bed = with_entries(201, |n| if n == 1 { "never push to main" } else { "a fact" }.into());
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("MEMORY.md").contains("never push to main"));
}

#[test]
fn a_great_many_sections_share_a_note() {
    let section = |n| format!("## Notes\n\n- Never open door {n}.\n");
    let bed = Bed::new(&[("MEMORY.md", &(1..=60).map(section).collect::<String>())]);
    assert_eq!(bed.json(&["apply", "--yes"])["created"].as_array().unwrap().len(), 41);
    let all = bed.all_text();
    assert!((1..=60).all(|n| all.contains(&section(n))));
}

#[test]
fn a_pointer_is_no_summary() {
    let bed = Bed::new(&[("a.md", "Always use pnpm for installs.\n\nnpm broke the lockfile.\n")]);
    bed.world.write("CLAUDE.md", "Always use pnpm for installs.\n");
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("MEMORY.md").contains("(a.md) - npm broke the lockfile.\n"));
}
