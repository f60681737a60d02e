use super::*;

fn approve(world: &World) {
    let project = serde_json::json!({ "hasClaudeMdExternalIncludesApproved": true });
    let state = serde_json::json!({ "projects": { world.repo.to_str().unwrap(): project } });
    world.write("~/.claude.json", state.to_string());
}

#[test]
fn imports_go_four_hops_and_each_miss_has_its_cause() {
    let world = tree(&[
        ("CLAUDE.md", "@1.md @gone.md @a.mdx @docs/ (@b.md) @c.json, @blank.md ask @alice"),
        ("1.md", "@2.md @CLAUDE.md"),
        ("2.md", "@3.md"),
        ("3.md", "@4.md"),
        ("4.md", "@5.md"),
        ("5.md", "five"),
        ("a.mdx", "a"),
        ("docs/x.md", "x"),
        ("b.md", "b"),
        ("c.json", "{}"),
        ("blank.md", "<!-- nothing -->"),
    ]);
    let answer = explain(&world, &[]);
    assert_eq!(answer.at_launch(), ["CLAUDE.md", "1.md", "2.md", "3.md", "4.md"]);
    let causes = [
        ("5.md", "too_deep"),
        ("gone.md", "missing"),
        ("a.mdx", "file_type"),
        ("docs", "folder"),
        ("b.md", "not_an_import"),
        ("c.json", "not_an_import"),
        ("blank.md", "empty"),
    ];
    for (name, cause) in causes {
        assert_eq!(answer.cause(name), cause, "{name}");
    }
    assert_eq!(answer.json["skipped"].as_array().unwrap().len(), causes.len());
}

#[test]
fn outside_the_working_directory_only_the_user_needs_no_approval_and_a_touch_never_gets_it() {
    let world = tree(&[
        ("~/.claude/CLAUDE.md", "@~/mine.md"),
        ("~/mine.md", "mine"),
        ("CLAUDE.md", "@top.md @app/inside.md"),
        ("top.md", "top"),
        ("app/inside.md", "inside"),
        ("app/a/CLAUDE.md", "@../../far.md"),
        ("far.md", "far"),
    ]);
    let answer = explain_in(&world, "app", &["a/x"], &[]);
    assert_eq!(answer.at_launch()[1..], ["~/mine.md", "CLAUDE.md", "app/inside.md"]);
    assert_eq!(answer.cause("top.md"), "needs_approval");

    approve(&world);
    let answer = explain_in(&world, "app", &["a/x"], &[]);
    assert_eq!(answer.at_launch()[2..], ["CLAUDE.md", "top.md", "app/inside.md"]);
    assert_eq!(answer.cause("far.md"), "external_on_demand");
}

#[test]
fn under_a_rule_each_file_is_scoped_by_its_own_paths() {
    let world = tree(&[
        (".claude/rules/always.md", "@../../scoped.md"),
        (".claude/rules/never.md", &scoped("nowhere", "@../../plain.md")),
        ("scoped.md", &scoped("src/**", "scoped")),
        ("plain.md", "plain"),
    ]);
    let answer = explain(&world, &["src/x"]);
    assert_eq!(answer.at_launch(), [".claude/rules/always.md", "plain.md"]);
    assert_eq!(answer.on_touch(), ["scoped.md"]);
}

#[test]
fn a_scoped_rule_loads_at_launch_if_imported_before_the_rules_are_read() {
    let world = tree(&[
        ("CLAUDE.md", "@.claude/rules/early.md"),
        ("CLAUDE.local.md", "@.claude/rules/late.md"),
        (".claude/rules/early.md", &scoped("nowhere", "early")),
        (".claude/rules/late.md", &scoped("nowhere", "late")),
    ]);
    let expected = ["CLAUDE.md", ".claude/rules/early.md", "CLAUDE.local.md"];
    assert_eq!(explain(&world, &[]).at_launch(), expected);
}
