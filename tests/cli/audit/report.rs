use super::{commit, expect, lines, project, report};
use crate::world::World;

/// One error, two warnings and one info.
fn ailing() -> World {
    let root = "# Shop\n\n@docs/gone.md\n\nThe cart is in `src/cart.ts`.\n\nBe careful.\n";
    let world = project(&[("CLAUDE.md", root), ("my api/CLAUDE.md", &lines("it", 81))], "src/a.ts");
    ["a", "b", "c"].iter().for_each(|name| drop(world.write(&format!("my api/{name}.ts"), "x")));
    commit(&world, "2026-01-01");
    world
}

#[test]
fn the_report_has_every_section() {
    insta::assert_snapshot!(ailing().run(&["audit"]).stdout);
}

#[test]
fn the_score_follows_the_formula() {
    let world = ailing();
    let json = report(&world);
    assert_eq!((&json["score"], &json["health"]), (&74.into(), &"NEEDS_ATTENTION".into()));
    // Two size errors, and 50 lines over the budget.
    let heavy = project(&[("CLAUDE.md", &lines("it", 300))], "");
    assert_eq!(report(&heavy)["score"], 100 - 30 - 10);
    heavy.write("CLAUDE.md", lines("it", 900));
    assert_eq!(report(&heavy)["score"], 0);
}

#[test]
fn the_exit_code_follows_the_options() {
    let world = ailing();
    let code = |args: &[&str]| world.run(&[&["audit"], args].concat()).code;
    assert_eq!(code(&[]), 1);
    assert_eq!(code(&["--fail-on", "never", "--min-score", "74"]), 0);
    assert_eq!(code(&["--fail-on", "never", "--min-score", "75"]), 1);
    world.write("docs/gone.md", "Back\n");
    assert_eq!((code(&[]), code(&["--fail-on", "warning"])), (0, 1));
    assert_eq!((code(&["nowhere"]), code(&["CLAUDE.md"])), (2, 2));
}

#[test]
fn with_no_files_it_says_how_to_start_one() {
    let world = World::new();
    assert!(world.run(&["audit"]).ok().contains("/init"));
    assert_eq!(report(&world)["files"], serde_json::json!([]));
}

#[test]
fn code_hosts_get_paths_from_the_repositorys_root() {
    let world = ailing();
    world.write("my api/CLAUDE.md", "100% of `src/gone.ts`\n");
    let sarif = world.json(&["audit", "my api", "--format", "sarif", "--fail-on", "never"]);
    let run = &sarif["runs"][0];
    let result = run["results"]
        .as_array()
        .unwrap()
        .iter()
        .find(|r| r["message"]["text"].to_string().contains("gone.ts"))
        .unwrap();
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "my%20api/CLAUDE.md"
    );
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "stale/path"
    );
    let github = world.run(&["audit", "my api", "--format", "github"]).stdout;
    assert!(
        github.contains("::warning file=my api/CLAUDE.md,line=1,title=stale/path::`src/gone.ts`"),
        "{github}"
    );
    assert!(github.contains("::notice file=CLAUDE.md,line=7,"), "{github}");
}

#[test]
fn the_manual_lists_every_rule() {
    let sarif = World::new().json(&["audit", "--format", "sarif"]);
    for rule in sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        let row = format!("| `{}` |", rule["id"].as_str().unwrap());
        assert!(include_str!("../../../docs/audit.md").contains(&row), "{row}");
    }
}

#[test]
fn rules_are_switched_off_and_retuned_in_the_configuration() {
    let world = ailing();
    world.configure("[audit.rules]\nstale = 'off'\ncontent = 'off'\n'content/vague' = 'error'\n");
    world.write(
        ".inctx.toml",
        "[audit]\nlimits.module = { warning = 10, error = 20 }\nrules.import = 'off'\n",
    );
    expect(&world, "", &["error CLAUDE.md:7", "error my api/CLAUDE.md:1"]);
    world.write(".inctx.toml", "[audit]\nexclude = ['my api/']\nrules.import = 'off'\n");
    expect(&world, "", &["error CLAUDE.md:7"]);

    world.configure("[audit.rules]\n'stale/paths' = 'off'\n");
    let run = world.run(&["audit"]);
    assert!(
        run.code == 2
            && run.stderr.contains("config.toml")
            && run.stderr.contains("no rule `stale/paths`"),
        "{run:?}"
    );
}

#[test]
fn a_comment_switches_a_rule_off_for_a_line_a_passage_or_the_file() {
    let text = "`src/one.ts` <!-- inctx-ignore -->\n\n`src/two.ts` <!-- inctx-ignore secret -->\n\n\
        <!-- inctx-ignore: stale/path -->\n```sh\nnode src/three.ts\n```\n\n`src/four.ts`\n";
    let world = project(&[("CLAUDE.md", text)], "src/a.ts");
    expect(&world, "stale", &["two.ts", "four.ts"]);
    world.write("CLAUDE.md", format!("{text}\n<!-- inctx-ignore-file stale -->\n"));
    expect(&world, "stale", &[]);
}

#[test]
fn json_is_short_for_the_format() {
    let world = ailing();
    assert_eq!(world.json(&["audit", "--json", "--fail-on", "never"]), report(&world));
}
