use super::{expect, lines, project, report};
use crate::world::World;

fn with_rule(frontmatter: &str) -> World {
    let rule = format!("---\n{frontmatter}\n---\n{}", lines("the rule", 6));
    project(
        &[(".claude/rules/r.md", &rule), (".gitignore", "dist/\n")],
        "src/api/a.ts src/web/b.ts",
    )
}

#[test]
fn globs_for_paths_loads_always() {
    expect(
        &with_rule("globs: src/**"),
        "rule",
        &["r.md:2 `globs:` does not scope a rule, so this one is always loaded | Write `paths:`"],
    );
    expect(&with_rule("paths:\n  - **/*.ts"), "rule", &["always loaded: invalid YAML"]);
    for meant in [
        "paths: **/*.ts",
        "globs: src/**\npaths: src/**",
        "description: x",
        "globs: a/**\nalwaysApply: true",
    ] {
        expect(&with_rule(meant), "rule", &[]);
    }
}

#[test]
fn a_glob_that_matches_nothing_is_dead() {
    expect(
        &with_rule("paths: lib/**"),
        "rule",
        &["warning .claude/rules/r.md:2 `lib/**` matches no file, so the rule never loads"],
    );
    expect(&with_rule("paths:\n  - src/**\n  - src/old/*.ts"), "rule", &["r.md:4 `src/old/*.ts`"]);
    expect(&with_rule("paths: src/**, worker/**"), "rule", &["info "]);
    let series = with_rule("paths: src/api/**, lib/api/**");
    series.write("lib/a.ts", "a");
    expect(&series, "rule/dead-glob", &["info "]);
    expect(&with_rule("paths: ./src/**"), "rule", &["Write `src/**`"]);
    expect(&with_rule("paths: \"*.ts, *.tsx\""), "rule", &["info "]);
    for live in ["src/**/*.{ts,tsx}", "SRC/*/?.ts", "src/**, dist/**", "api/, !x/**", "/src/**"] {
        expect(&with_rule(&format!("paths: \"{live}\"")), "rule/dead-glob", &[]);
    }
}

#[test]
fn a_rule_for_one_folder_is_not_cross_cutting() {
    expect(&with_rule("paths: src/api/**"), "rule", &["Move its text to src/api/CLAUDE.md"]);
    expect(&with_rule("paths: src/api/**, src/web/**"), "rule", &[]);
}

#[test]
fn a_rule_repeats_only_a_file_that_loads_with_it() {
    let world = with_rule("paths: src/api/*.ts");
    world.write("src/web/CLAUDE.md", lines("the rule", 3));
    expect(&world, "rule/duplicate", &[]);
    world.write("src/api/CLAUDE.md", lines("the rule", 3));
    expect(
        &world,
        "rule/duplicate",
        &["warning .claude/rules/r.md:4 3 lines repeated from src/api/CLAUDE.md:1"],
    );
}

#[test]
fn five_lines_are_short_and_six_are_not() {
    let world = project(
        &[(".claude/rules/a.md", &lines("a", 5)), (".claude/rules/b.md", &lines("b", 6))],
        "",
    );
    expect(&world, "rule/short", &["a.md` has only 5 lines"]);
}

#[test]
fn each_level_has_its_two_limits() {
    let levels = [
        ("size/root", "CLAUDE.md", 150, 200),
        ("size/module", "api/CLAUDE.md", 80, 120),
        ("size/rule", ".claude/rules/r.md", 50, 80),
    ];
    for (rule, file, warning, error) in levels {
        let world = World::new();
        let steps = [
            (warning, None),
            (warning + 1, Some("warning")),
            (error, Some("warning")),
            (error + 1, Some("error")),
        ];
        for (count, severity) in steps {
            world.write(file, lines("it", count));
            expect(&world, rule, severity.as_slice());
        }
    }
}

#[test]
fn an_imported_agents_md_is_held_to_its_importers_limit() {
    let world = project(&[("CLAUDE.md", "@AGENTS.md\n"), ("AGENTS.md", &lines("it", 151))], "");
    expect(&world, "size/root", &["warning AGENTS.md:1"]);
}

#[test]
fn the_load_is_that_of_the_worst_folder_and_never_the_sum() {
    let world = project(
        &[("CLAUDE.md", &lines("root", 100)), ("shared.md", &lines("all", 30))],
        "a/x.ts b/deep/x.py c/x.ts",
    );
    for module in ["a", "b", "c"] {
        world.write(&format!("{module}/CLAUDE.md"), lines(module, 69) + "@../shared.md\n");
    }
    expect(&world, "size/loaded", &[]);
    world.write(".claude/rules/py.md", format!("---\npaths: \"*.py\"\n---\n{}", lines("py", 51)));
    expect(&world, "size/loaded", &["error CLAUDE.md:1 251 lines load at once in `b/deep`"]);
    let report = report(&world);
    let map = report["load_map"].as_array().unwrap().iter();
    let rows: Vec<_> =
        map.map(|row| format!("{} {}", row["folder"].as_str().unwrap(), row["lines"])).collect();
    assert_eq!(rows, [". 100", "b/deep 251", "a 200", "b 200", "c 200"]);
    assert_eq!(report["max_loaded"], 251);
}
