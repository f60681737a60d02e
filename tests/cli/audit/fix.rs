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
