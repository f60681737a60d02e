//! `--base`, budgets, and the formats for a pull request.

use serde_json::Value;

use super::{commit, expect, git, lines, project, report};
use crate::world::World;

/// A committed project that has an error and a warning already.
fn flawed() -> World {
    let root = "@gone.md\n\nMail is in `src/mail.ts`.\n\nJobs start in `worker.ts`.\n";
    let world = project(&[("CLAUDE.md", root)], "src/a.ts src/worker.ts");
    commit(&world, "2026-01-01");
    world
}

fn against_head(world: &World) -> Value {
    world.json(&["audit", "--base", "HEAD", "--json", "--fail-on", "never"])
}

fn new_messages(world: &World) -> Vec<String> {
    let report = against_head(world);
    let new =
        report["findings"].as_array().unwrap().iter().filter(|finding| finding["new"] == true);
    new.map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

fn code(world: &World) -> i32 {
    world.run(&["audit", "--base", "HEAD", "--fail-on", "warning"]).code
}

#[test]
fn old_findings_stay_old_when_lines_and_files_move() {
    let world = flawed();
    world.write("CLAUDE.md", format!("# Shop\n\n{}", world.read("CLAUDE.md")));
    assert_eq!((world.run(&["audit"]).code, code(&world)), (1, 0));
    world.write(".claude/keep", "");
    git(&world, &["mv", "CLAUDE.md", ".claude/CLAUDE.md"]);
    assert_eq!(code(&world), 0);
}

#[test]
fn a_deletion_makes_an_untouched_mention_new_whether_or_not_it_is_staged() {
    let world = flawed();
    std::fs::remove_file(world.path("src/worker.ts")).unwrap();
    assert_eq!(new_messages(&world), ["`worker.ts` was deleted since the last commit"]);
    git(&world, &["add", "-A"]);
    assert_eq!(new_messages(&world), ["`worker.ts` was deleted since the last commit"]);
    assert_eq!(code(&world), 1);
}

#[test]
fn the_base_is_judged_by_its_own_manifests_and_a_second_copy_is_new() {
    let world = project(
        &[("CLAUDE.md", "Run `npm run lint`.\n"), ("package.json", r#"{"scripts":{"lint":"x"}}"#)],
        "",
    );
    commit(&world, "2026-01-01");
    world.write("package.json", "{}");
    assert_eq!(new_messages(&world).len(), 1);
    commit(&world, "2026-01-02");
    assert_eq!(new_messages(&world).len(), 0);
    world.write("CLAUDE.md", "Run `npm run lint`.\n\nRun `npm run lint` again.\n");
    assert_eq!(new_messages(&world).len(), 1);
}

#[test]
fn the_change_in_tokens_is_given_in_every_format() {
    let world = flawed();
    world.write(".claude/rules/more.md", lines("it", 40));
    let report = against_head(&world);
    let added = report["launch_tokens"].as_u64().unwrap()
        - report["base"]["launch_tokens"].as_u64().unwrap();
    assert!(added > 200 && report["base"]["max_loaded_tokens"] == report["base"]["launch_tokens"]);
    for format in ["text", "markdown", "github"] {
        let shown = world.run(&["audit", "--base", "HEAD", "--format", format]).ok();
        assert!(shown.contains(&format!("adds {added} tokens to every session")), "{shown}");
        assert!(!shown.contains("gone.md"), "{shown}");
    }
}

#[test]
fn an_unknown_base_is_an_error_with_a_way_out() {
    let run = flawed().run(&["audit", "--base", "origin/nowhere"]);
    assert!(
        run.code == 2 && run.stderr.contains("`origin/nowhere`") && run.stderr.contains("fetch"),
        "{run:?}"
    );
}

#[test]
fn a_budget_that_is_exceeded_fails_a_change_only_if_that_adds_to_it() {
    let world = project(
        &[("CLAUDE.md", &lines("it", 40)), (".inctx.toml", "[audit.budgets]\nlaunch = 100\n")],
        "",
    );
    expect(&world, "size/budget", &["error CLAUDE.md:1 "]);
    commit(&world, "2026-01-01");
    world.write("CLAUDE.md", lines("it", 39));
    assert_eq!(code(&world), 0);
    world.write("CLAUDE.md", lines("it", 50));
    assert_eq!(code(&world), 1);
    world.write(".inctx.toml", "[audit.budgets]\ngrowth = 200\n");
    assert_eq!(code(&world), 0);
    world.write("CLAUDE.md", lines("it", 90));
    assert!(new_messages(&world)[0].ends_with("to every session, over the budget of 200"));
}

#[test]
fn joining_lines_gains_nothing_and_no_gain_exceeds_100() {
    let long = lines("the tables that only the billing service may ever write to, and why", 900);
    let world = project(&[("CLAUDE.md", &long.replace('\n', " "))], "");
    let json = report(&world);
    assert_eq!((&json["score"], &json["lost_to_faults"]), (&0.into(), &0.into()));
    assert_eq!(json["actions"][0]["gain"], 100);
    expect(&world, "size/root", &["tokens, over the limit of 3,600"]);
}

#[test]
fn sarif_has_descriptions_escaped_braces_and_fingerprints_that_outlast_a_move() {
    let world = project(
        &[(
            ".claude/rules/r.md",
            &format!("---\npaths: \"web/*.{{a,b}}\"\n---\n{}", lines("it", 6)),
        )],
        "src/a.ts",
    );
    let args = ["audit", "--format", "sarif"];
    let before = world.json(&args)["runs"][0].clone();
    assert!(before["tool"]["driver"]["rules"][0]["fullDescription"]["text"].is_string());
    assert!(before["results"][0]["message"]["text"].as_str().unwrap().contains("{{a,b}}"));
    world.write(
        ".claude/rules/r.md",
        world.read(".claude/rules/r.md").replacen("---\n", "---\nx: y\n", 1),
    );
    let after = world.json(&args)["runs"][0]["results"][0].clone();
    assert!(after["partialFingerprints"].is_object());
    assert_eq!(after["partialFingerprints"], before["results"][0]["partialFingerprints"]);
    assert_ne!(after["locations"], before["results"][0]["locations"]);
}

#[test]
fn markdown_keeps_the_text_of_a_file_inert() {
    let world = project(&[("CLAUDE.md", "Use single quotes <img src=x> | @team [a](b).\n")], "");
    let shown = world.run(&["audit", "--format", "markdown"]).ok();
    assert!(shown.contains(r"\<img src=x\> \|  `@team` \[a\](b)"), "{shown}");
}
