use super::{commit, expect, git, project};

#[test]
fn safe_fixes_are_shown_and_applied_and_nothing_else_changes() {
    let root = "\u{feff}React 17 (@a.md)\r\n\r\n`src/cart.ts:12` and `src/gone.ts`\r\n";
    let files = [
        ("CLAUDE.md", root),
        ("a.md", "A"),
        (".claude/rules/r.md", "---\nglobs: src/**\n---\nR\n"),
        ("package.json", r#"{"dependencies":{"react":"^18.2.0"}}"#),
    ];
    let world = project(&files, "src/cart.ts");
    commit(&world, "2026-01-01");
    git(&world, &["mv", "src/cart.ts", "src/basket.ts"]);
    commit(&world, "2026-01-02");

    let preview = world.run(&["audit", "--fix", "--dry-run"]).ok();
    assert!(preview.contains("-globs: src/**\n+paths: src/**\n"), "{preview}");
    assert_eq!(world.read("CLAUDE.md"), root);

    assert!(world.run(&["audit", "--fix"]).ok().contains("Fixed 4 findings."));
    let fixed = "\u{feff}React 18 ( @a.md )\r\n\r\n`src/basket.ts:12` and `src/gone.ts`\r\n";
    assert_eq!(world.read("CLAUDE.md"), fixed);
    assert_eq!(world.read(".claude/rules/r.md"), "---\npaths: src/**\n---\nR\n");
    expect(&world, "stale", &["`src/gone.ts`"]);
    assert!(world.run(&["audit", "--fix"]).ok().contains("nothing that is safe to fix"));
}

#[test]
fn a_likeness_is_only_suggested() {
    let world = project(&[("CLAUDE.md", "`src/cart.ts`\n")], "src/shop/cart.ts");
    world.run(&["audit", "--fix"]).ok();
    expect(&world, "stale/path", &["Did you mean `src/shop/cart.ts`?"]);
}

#[test]
fn the_diff_stays_out_of_json() {
    let world = project(&[("CLAUDE.md", "AGENTS.md\n"), ("AGENTS.md", "A\n")], "");
    assert_eq!(world.json(&["audit", "--fix", "--format", "json"])["score"], 100);
    assert_eq!(world.read("CLAUDE.md"), "@AGENTS.md\n");
}

// This needs symlinks.
#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_file_outside_is_left_alone() {
    let package = r#"{"dependencies":{"react":"18.2.0"}}"#;
    let world = project(
        &[("AGENTS.md", "React 17\n"), ("../far.md", "React 17\n"), ("package.json", package)],
        "web/a.ts",
    );
    std::os::unix::fs::symlink("AGENTS.md", world.path("CLAUDE.md")).unwrap();
    std::os::unix::fs::symlink("../../far.md", world.path("web/CLAUDE.md")).unwrap();
    world.run(&["audit", "--fix"]).ok();
    assert!(world.path("CLAUDE.md").is_symlink());
    assert_eq!(world.read("AGENTS.md"), "React 18\n");
    assert_eq!(world.read("../far.md"), "React 17\n");
}

const RULE: &str = "---\r\nglobs: src/**\r\n---\r\nR\r\n";

#[test]
fn a_fix_is_undone_byte_for_byte_unless_the_file_has_changed_since() {
    let world = project(&[(".claude/rules/r.md", RULE)], "src/a.ts");
    let modified = || world.path(".claude/rules/r.md").metadata().unwrap().modified().unwrap();
    let time = modified();
    assert!(world.run(&["audit", "--fix"]).ok().contains("inctx audit --undo"));
    let fixed = world.read(".claude/rules/r.md");

    world.write(".claude/rules/r.md", format!("{fixed}More\n"));
    assert!(world.run(&["audit", "--undo"]).stderr.contains("would overwrite newer files"));
    world.write(".claude/rules/r.md", fixed);
    assert_eq!(world.json(&["audit", "--undo", "--json"])["undone"], true);
    assert_eq!((world.read(".claude/rules/r.md").as_str(), modified()), (RULE, time));
    assert!(world.run(&["audit", "--undo"]).stderr.contains("there is no fix to undo"));
}

#[cfg(debug_assertions)]
#[test]
fn a_fix_that_was_killed_is_rolled_back_and_made_again() {
    for step in 0.. {
        let world =
            project(&[(".claude/rules/a.md", RULE), (".claude/rules/b.md", RULE)], "src/a.ts");
        let mut fix = world.command(&["audit", "--fix"]);
        if crate::world::run(fix.env("INCTX_TEST_KILL_AT", step.to_string()), b"").code != 137 {
            return assert!(step > 6, "only {step} steps");
        }
        world.run(&["audit", "--fix"]).ok();
        assert!(world.read(".claude/rules/b.md").contains("paths:"));
        world.run(&["audit", "--undo"]).ok();
        assert_eq!([world.read(".claude/rules/a.md"), world.read(".claude/rules/b.md")], [RULE; 2]);
    }
}

// This needs symlinks.
#[cfg(unix)]
#[test]
fn a_link_does_not_lead_a_fix_into_the_folder_of_git() {
    let world = project(&[(".git/notes.md", RULE), (".claude/rules/a.md", "A")], "src/a.ts");
    std::os::unix::fs::symlink("../../.git/notes.md", world.path(".claude/rules/r.md")).unwrap();
    world.run(&["audit", "--fix"]);
    assert_eq!(world.read(".git/notes.md"), RULE);
}
