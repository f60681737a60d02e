//! What the safe apply does to the index.

use serde_json::json;

use super::Bed;

pub fn with_entries(count: usize, hook: impl Fn(usize) -> String) -> Bed {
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
    assert_eq!(bed.json(&["apply", "--yes"])["actions"], json!([]));
}

#[test]
fn a_correction_in_prose_stays_in_sight_too() {
    let facts: String = (1..=200).map(|n| format!("- fact {n}\n")).collect();
    let bed = Bed::new(&[("MEMORY.md", &format!("{facts}- the port is 9090, not 8080\n"))]);
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("MEMORY.md").contains("the port is 9090, not 8080"));
    assert!(bed.read("index-more.md").ends_with("- fact 199\n- fact 200\n"));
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
fn an_index_that_fits_keeps_every_byte() {
    let long = "staging is rebuilt each night and checked by the smoke suite; ".repeat(3);
    let index = format!(
        "---\ndate: 2026-03-10\n---\n# Memory\n\nAlways use pnpm for installs.\nIt broke yesterday.\n\n\
        ## Shipping\n* [Port](db_port.md) — {long}\n\n## People\n* [Pool](db_pool.md): twenty"
    );
    let bed = Bed::new(&[("MEMORY.md", &index), ("db_port.md", "5433\n"), ("db_pool.md", "20\n")]);
    bed.world.write("CLAUDE.md", "Always use pnpm for installs.\n");
    let report = bed.json(&["apply", "--yes"]);
    assert_eq!(bed.read("MEMORY.md"), index);
    let awaiting = report["awaiting"].as_array().unwrap().iter().map(|action| &action["kind"]);
    assert_eq!(awaiting.collect::<Vec<_>>(), ["merge", "dedup", "date", "index"]);
    bed.run(&["apply", "--yes"]).ok();
}

#[test]
fn an_orphan_joins_its_kind_and_never_a_heading_that_would_mislabel_it() {
    let entry = "- [Feedback tone](feedback_tone.md) - Be brief.\n";
    for (top, bottom, added) in [
        ("- [A](a.md) - a", "", format!("\n{entry}")),
        ("## Feedback\n- [A](a.md)\n", "\n## Other\nProse.\n", entry.to_owned()),
        ("## Archive\n- [A](a.md)\n", "", format!("\n## Other notes\n{entry}")),
    ] {
        let index = format!("{top}{bottom}");
        let bed = Bed::new(&[
            ("MEMORY.md", &index),
            ("a.md", "A\n"),
            ("feedback_tone.md", "Be brief.\n"),
        ]);
        bed.run(&["apply", "--yes"]).ok();
        assert_eq!(bed.read("MEMORY.md"), format!("{top}{added}{bottom}"));
    }
}

#[test]
fn a_phantom_goes_alone_and_leaves_its_rule_behind() {
    let index =
        "- [A](a.md) · [B](b.md) · [A](a.md) — more\n- [Push](push.md) - never push to main\n";
    let bed = Bed::new(&[("MEMORY.md", index), ("a.md", "A\n")]);
    bed.run(&["apply", "--yes"]).ok();
    assert_eq!(
        bed.read("MEMORY.md"),
        "- [A](a.md) · [A](a.md) — more\n- Push - never push to main\n"
    );
}

#[test]
fn orphans_never_push_an_old_entry_out() {
    for (entries, indexed) in [(199, true), (200, false)] {
        let bed = with_entries(entries, |n| format!("fact {n}"));
        let index = bed.read("MEMORY.md");
        bed.write("boats.md", "Boats float.\n");
        bed.write("cars.md", "Cars roll.\n");
        bed.run(&["apply", "--yes"]).ok();
        assert!(bed.read("MEMORY.md").starts_with(&index));
        assert!(bed.read("MEMORY.md").lines().count() <= 200);
        assert_eq!(bed.audited("boats.md")["in_index"], indexed);
    }
}

#[test]
fn over_the_line_cap_only_the_oldest_few_entries_move() {
    let bed = with_entries(205, |n| format!("fact {n}"));
    let old = bed.read("MEMORY.md");
    bed.run(&["apply", "--yes"]).ok();
    let (moved, kept) = old.split_at(old.find("- [N7]").unwrap());
    assert!(bed.read("MEMORY.md").starts_with(kept));
    assert!(bed.read("index-more.md").ends_with(moved));
}

#[test]
fn over_the_size_cap_a_few_entries_lose_whole_clauses_and_no_prohibition() {
    let filler = "the nightly job rebuilds staging from the main branch and runs the smoke suite";
    let hook = |n| format!("service {n}; {filler}; {filler}; production is never deployed by hand");
    let bed = with_entries(110, hook);
    bed.run(&["apply", "--yes"]).ok();
    let index = bed.read("MEMORY.md");
    assert!((24_800..=25_000).contains(&index.len()), "{}", index.len());
    assert_eq!(index.matches("; production is never deployed by hand\n").count(), 110);
    assert!(!index.contains("...") && index.contains(&hook(1)));
    let all = bed.all_text();
    assert!((1..=110).all(|n| all.contains(&hook(n))));
}

#[test]
fn moved_prose_takes_its_headings_and_its_list_along() {
    let tail = "## Staging\n\nThe hosts are:\n- alpha\n- beta\n";
    let bed = Bed::new(&[("MEMORY.md", &format!("{}\n{tail}", "- a fact\n".repeat(196)))]);
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("index-more.md").ends_with(tail));
    assert!(!bed.read("MEMORY.md").contains("Staging"));
}

#[test]
fn rules_that_load_are_not_moved_unasked_even_to_make_room() {
    let index: String = (1..=210).map(|n| format!("- Never open door {n}.\n")).collect();
    let bed = Bed::new(&[("MEMORY.md", &index)]);
    bed.run(&["apply", "--yes"]).ok();
    assert_eq!(bed.read("MEMORY.md"), index);
    assert!(bed.actions("index")[0]["details"].to_string().contains("belongs in CLAUDE.md"));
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
    assert_eq!(bed.read("MEMORY.md"), "- [New thing](new.md) - what it is\n");
    bed.run(&["audit"]).ok();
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
fn a_pointer_is_no_summary() {
    let bed = Bed::new(&[("a.md", "Always use pnpm for installs.\n\nnpm broke the lockfile.\n")]);
    bed.world.write("CLAUDE.md", "Always use pnpm for installs.\n");
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.read("MEMORY.md").contains("(a.md) - npm broke the lockfile.\n"));
}
