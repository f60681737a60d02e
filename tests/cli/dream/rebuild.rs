//! The full rebuild of the index, which needs approval.

use serde_json::json;

use super::Bed;
use super::index::with_entries;

#[test]
fn a_rebuilt_index_is_under_the_size_cap_and_loses_no_wording() {
    let hook = |n| format!("{} end of {n}", "😀 ".repeat(90));
    let bed = with_entries(150, hook);
    let index = bed.rebuild();
    assert!(index.encode_utf16().count() <= 25_000);
    assert!(index.lines().all(|line| line.chars().count() < 150));
    let all = bed.all_text();
    assert!((1..=150).all(|n| all.contains(&hook(n))));
}

#[test]
fn a_shortened_entry_is_whole_clauses_with_every_prohibition_and_blocker() {
    let filler =
        "staging is rebuilt each night from the main branch and checked by the smoke suite";
    let hooks = [
        format!("{filler}, but production is never deployed without approval from Ana"),
        format!(
            "the new importer; {filler}; blocked on the licence which the vendor has yet to send"
        ),
        format!("the old importer. {filler}. {filler}."),
    ];
    let bed = with_entries(3, |n| hooks[n - 1].clone());
    let index = bed.rebuild();
    for entry in [
        "(n1.md) - production is never deployed without approval from Ana\n".to_owned(),
        "(n2.md) - the new importer; blocked on the licence which the vendor has yet to send\n"
            .to_owned(),
        format!("(n3.md) - the old importer. {filler}\n"),
    ] {
        assert!(index.contains(&entry), "{index}");
    }
}

#[test]
fn groups_follow_the_words_of_a_note_and_none_is_empty() {
    let project = |text: &str| format!("---\ntype: project\n---\n{text}\n");
    let bed = Bed::new(&[
        (
            "MEMORY.md",
            "- [Fog](fog.md) - plan 24 (DONE)\n- [Cars](cars.md) - SUPERSEDED by plan 18\n- [Layers](architecture.md) - layers\n",
        ),
        ("fog.md", &project("Distance fog.\n\nA browser check is pending.")),
        ("cars.md", &project("Arcade driving.")),
        ("architecture.md", &project("We chose three layers, and decided on Postgres.")),
    ]);
    let expected = "# Memory\n\n## Permanent Knowledge\n- [Layers](architecture.md) - layers\n\n\
        ## Completed Decisions\n- [Fog](fog.md) - plan 24 (DONE)\n- [Cars](cars.md) - SUPERSEDED by plan 18\n";
    assert_eq!(bed.rebuild(), expected);
    assert_eq!(bed.actions("index").len(), 0);
}

#[test]
fn prose_moves_to_notes_line_for_line_and_rules_stay() {
    let rules = "## Rules\n\n- Ask Sam first.\n```sh\nmake check\n```\n";
    let index = format!(
        "# Shop\n\nA web shop,\n`b-note` says more.\n\n- Never push to main.\n\n{rules}\n## Notes\n- [A](a.md) · [B](b-note.md)\n"
    );
    let bed = Bed::new(&[("MEMORY.md", &index), ("a.md", "Apples.\n"), ("b-note.md", "Boats.\n")]);
    let entries = "- [A](a.md) - Apples.\n- [B](b-note.md) - Boats.\n";
    let start =
        format!("# Shop\n\n- Never push to main.\n\n{rules}\n## Permanent Knowledge\n{entries}");
    let index = bed.rebuild();
    assert!(index.starts_with(&start), "{index}");
    assert!(bed.read("index-notes.md").ends_with("A web shop,\n`b-note` says more.\n"));
    assert_eq!(bed.actions("index").len(), 0);
}

#[test]
fn an_entry_appended_after_a_rebuild_is_filed_in_its_group() {
    let bed = Bed::new(&[("a.md", "Apples.\n")]);
    bed.rebuild();
    bed.write("boats.md", "---\ntype: project\n---\nIn progress.\n");
    bed.write("MEMORY.md", bed.read("MEMORY.md") + "- [Boats](boats.md) - new\n");
    assert!(bed.rebuild().contains("## Active State\n- [Boats](boats.md) - new\n"));
}

#[test]
fn an_underlined_title_stays_the_title() {
    let bed = Bed::new(&[("MEMORY.md", "Shop\n====\n\n- [A](a.md)\n"), ("a.md", "Apples.\n")]);
    assert!(bed.rebuild().starts_with("# Shop\n"));
    assert_eq!(bed.json(&["plan"])["actions"], json!([]));
}

#[test]
fn a_great_many_sections_share_a_note() {
    let section = |n| format!("## Door {n}\n- tall\n- wide\n- red\n- oak\n");
    let bed = Bed::new(&[("MEMORY.md", &(1..=42).map(section).collect::<String>())]);
    bed.rebuild();
    assert!(bed.read("index-door-1.md").ends_with(&section(1)));
    assert!(bed.read("index-more.md").contains(&section(42)));
    let all = bed.all_text();
    assert!((1..=42).all(|n| all.contains(&format!("## Door {n}\n"))));
}
