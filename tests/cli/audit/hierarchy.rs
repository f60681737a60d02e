use super::{commit, expect, lines, project, report};
use crate::world::World;

const ROOT: &str = "# Shop\n\n## Stack\n\nTypeScript, Express and Postgres.\n\n\
    Every handler must validate its input before it touches the database.\n\n\
    ```sh\nnpm run build\nnpm test\n```\n";

fn with_module(text: &str) -> World {
    project(&[("CLAUDE.md", ROOT), ("api/CLAUDE.md", text)], "api/a.ts api/b.ts api/c.ts")
}

#[test]
fn a_module_must_not_repeat_the_roots_text_commands_or_stack() {
    let text =
        "# API\n\n- **Every handler** must validate its input before it touches the database\n";
    expect(&with_module(text), "hierarchy", &["api/CLAUDE.md:3 1 line repeated from CLAUDE.md:7"]);
    let commands = "Check with `npm test`.\n\nBuild with `npm run build`.\n";
    expect(&with_module(commands), "hierarchy", &["warning api/CLAUDE.md:1 2 lines repeated"]);
    let stack = "## Tech stack\n\n- Express\n- Postgres\n- TypeScript\n";
    expect(&with_module(stack), "hierarchy", &["the stack (Express, Postgres, TypeScript)"]);

    expect(
        &with_module("# API\n\nHandlers return problem documents on failure.\n"),
        "hierarchy",
        &[],
    );
    let sub_project = with_module(commands);
    sub_project.write("api/package.json", "{}");
    expect(&sub_project, "hierarchy", &[]);
}

#[test]
fn a_module_must_not_introduce_the_whole_project() {
    let whole = "# Shop\n## Project overview\nA.\n## Getting started\nB.\n## Git workflow\nC.\n";
    expect(&with_module(whole), "hierarchy", &["restates the whole project: \"Project overview\""]);
    expect(
        &with_module("# API\n## Overview\nA.\n## Commands\nB.\n## Pitfalls\nC.\n"),
        "hierarchy",
        &[],
    );
}

#[test]
fn a_module_needs_three_source_files() {
    let world = with_module("API\n");
    expect(&world, "hierarchy/orphan", &[]);
    std::fs::remove_file(world.path("api/c.ts")).unwrap();
    expect(&world, "hierarchy/orphan", &["`api/CLAUDE.md` has 2 source files"]);
}

#[test]
fn a_file_is_suggested_only_with_evidence_and_only_while_there_is_room() {
    let world = project(&[("CLAUDE.md", "Shop\n"), ("archive/package.json", "{}")], "");
    for folder in
        ["src/utils", "src/payments", "db", "archive", "worker", "cart/models", "cart/views"]
    {
        for number in 0..25 {
            world.write(&format!("{folder}/f{number}.ts"), "x");
        }
    }
    expect(&world, "hierarchy/missing", &["`cart` has no CLAUDE.md, and is a domain boundary"]);
    world.write("worker/package.json", "{}");
    world.write("CLAUDE.md", lines("`src/payments/`", 5));
    expect(&world, "hierarchy/missing", &["cart", "5 lines name it", "a sub-app"]);
    world.write("worker/CLAUDE.md", "Worker\n");
    expect(&world, "hierarchy/missing", &["cart", "payments"]);
    world.write("cart/AGENTS.md", "Cart\n");
    expect(&world, "hierarchy/missing", &["payments"]);
    world.write("CLAUDE.md", lines("it", 151));
    expect(&world, "hierarchy/missing", &[]);
}

#[test]
fn every_level_is_found_once_and_ignored_folders_are_not_entered() {
    let names = "../CLAUDE.md .claude/CLAUDE.md CLAUDE.local.md api/CLAUDE.md api/CLAUDE.local.md \
        api/.claude/rules/r.md docs/a.md node_modules/x/CLAUDE.md venv/CLAUDE.md target/CLAUDE.md \
        dist/CLAUDE.md built/CLAUDE.md ~/.claude/CLAUDE.md";
    let world = project(
        &[("CLAUDE.md", "@docs/a.md\n"), (".gitignore", "built/\nCLAUDE.local.md\n")],
        names,
    );
    #[cfg(unix)]
    std::os::unix::fs::symlink("../api/CLAUDE.md", world.path("docs/CLAUDE.md")).unwrap();
    let expected = [
        "parent ../CLAUDE.md",
        "root .claude/CLAUDE.md",
        "root CLAUDE.md",
        "local CLAUDE.local.md",
        "local api/CLAUDE.local.md",
        "module api/CLAUDE.md",
        "rule api/.claude/rules/r.md",
        "import docs/a.md",
    ];
    for _without_and_with_git in 0..2 {
        let report = report(&world);
        let files = report["files"].as_array().unwrap().iter();
        let listed =
            files.map(|file| format!("{} {}", file["level"], file["path"]).replace('"', ""));
        assert_eq!(listed.collect::<Vec<_>>(), expected);
        commit(&world, "2026-01-01");
    }
}
