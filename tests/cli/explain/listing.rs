//! The skills, commands and agents that are listed, and those that are not.

use serde_json::json;

use super::*;

fn with_fields(fields: &str) -> String {
    format!("---\n{fields}\n---\nBody")
}

fn described(description: &str) -> String {
    with_fields(&format!("description: {description}"))
}

fn agent(name: &str, description: &str) -> String {
    with_fields(&format!("name: {name}\ndescription: {description}"))
}

impl Answer<'_> {
    /// One field of each item.
    fn items(&self, field: &str) -> Vec<&str> {
        let items = self.json["items"].as_array().unwrap().iter();
        items.map(|item| item[field].as_str().unwrap()).collect()
    }
}

#[test]
fn an_entry_is_the_line_that_the_client_lists() {
    let world = tree(&[
        (".claude/skills/a/SKILL.md", &with_fields("name: other\ndescription: |\n  two\n  lines")),
        (".claude/skills/b/SKILL.md", "\u{feff}---\r\ndescription: d\r\nwhen_to_use: w\r\n---\r\n"),
        (".claude/skills/c/SKILL.md", "\n# A title\nText"),
        (".claude/commands/git/sync.md", &described("Use when: <behind>")),
        (".claude/agents/x/y.md", &agent("sums", "d\ntools: Grep, Bash(git log:*)\nmemory: user")),
    ]);
    let answer = explain(&world, &[]);
    let expected = [
        "- a (other): two lines",
        "- b: d - w",
        "- c: A title",
        "- git:sync: Use when: &lt;behind&gt;",
        "- sums: d (Tools: Grep, Bash(git log:*), Write, Edit, Read)",
    ];
    assert_eq!(answer.items("text"), expected);
    assert_eq!(answer.items("kind")[3..], ["skill_entry", "agent_entry"]);
    assert_eq!(answer.json["skipped"], json!([]));
    assert_eq!(answer.json["tokens"], 0);
    assert!(answer.json["item_tokens"].as_u64().unwrap() > 30);
}

#[test]
fn each_definition_that_is_not_listed_has_its_cause() {
    let plain = described("d");
    let manual = described("d\ndisable-model-invocation: true");
    let cases = [
        (".claude/skills/team/deep/SKILL.md", plain.as_str(), "too_deep"),
        (".claude/skills/flat.md", &plain, "flat_file"),
        (".claude/skills/manual/SKILL.md", &manual, "switched_off"),
        (".claude/skills/hidden/SKILL.md", &plain, "switched_off"),
        (".claude/skills/sql/SKILL.md", &described("d\npaths: db/**"), "no_glob_matches"),
        (".claude/commands/loud.MD", &plain, "wrong_name"),
        (".claude/agents/nameless.md", &plain, "broken_frontmatter"),
        (".claude/agents/colon.md", &agent("a:b", "d"), "broken_frontmatter"),
        (".claude/agents/late.md", &format!("\n{}", agent("late", "d")), "broken_frontmatter"),
        (".claude/agents/denied.md", &agent("denied", "d"), "switched_off"),
        ("api/.claude/agents/nested.md", &agent("nested", "d"), "nested"),
    ];
    let world = tree(&cases.map(|(name, text, _)| (name, text)));
    let settings =
        json!({"skillOverrides": {"hidden": "off"}, "permissions": {"deny": ["Agent(denied)"]}});
    world.write(".claude/settings.json", settings.to_string());
    world.write(".claude/skills/README.md", "About these skills");
    let answer = explain(&world, &["api/a.ts"]);
    assert_eq!(answer.items("name"), NOTHING);
    for (name, _, cause) in cases {
        assert_eq!(answer.cause(name), cause, "{name}");
    }
    assert_eq!(answer.json["skipped"].as_array().unwrap().len(), cases.len());
}

#[test]
fn a_skill_with_broken_frontmatter_is_listed_by_its_first_line() {
    let broken = with_fields("description: \"a\" b\ndisable-model-invocation: true");
    let world = tree(&[(".claude/skills/a/SKILL.md", &broken)]);
    let answer = explain(&world, &[]);
    assert_eq!(answer.items("text"), ["- a: Body"]);
    assert_eq!(answer.cause(".claude/skills/a/SKILL.md"), "broken_frontmatter");
    assert_eq!(answer.json["skipped"][0]["loads"], true);
}

#[test]
fn the_users_skill_wins_and_the_projects_agent() {
    let world = tree(&[
        ("~/.claude/skills/same/SKILL.md", &described("user")),
        (".claude/skills/same/SKILL.md", &described("project")),
        ("api/.claude/skills/same/SKILL.md", &described("nested")),
        ("~/.claude/agents/same.md", &agent("same", "user")),
        (".claude/agents/same.md", &agent("same", "project")),
    ]);
    let answer = explain(&world, &["api/a.ts"]);
    assert_eq!(answer.items("name"), ["same", "api:same", "same"]);
    assert_eq!(answer.items("owner"), ["user", "project", "project"]);
    assert_eq!(answer.cause(".claude/skills/same/SKILL.md"), "shadowed");
    assert_eq!(answer.cause("~/.claude/agents/same.md"), "shadowed");
}

#[test]
fn a_plugin_is_listed_under_its_name_while_it_is_on() {
    let world = tree(&[
        ("~/tools/.claude-plugin/plugin.json", r#"{"name": "tools", "commands": "./more"}"#),
        ("~/tools/skills/lint/SKILL.md", &described("d")),
        ("~/tools/skills/bare/SKILL.md", "No frontmatter"),
        ("~/tools/commands/replaced.md", &described("d")),
        ("~/tools/more/bump.md", &described("d")),
        ("~/tools/agents/sums.md", "No frontmatter"),
    ]);
    let installed = json!({"plugins": {"t@market": [{"installPath": world.path("~/tools")}]}});
    world.write("~/.claude/plugins/installed_plugins.json", installed.to_string());
    world.write("~/.claude/settings.json", r#"{"enabledPlugins": {"t@market": true}}"#);
    let answer = explain(&world, &[]);
    assert_eq!(answer.items("name"), ["tools:bump", "tools:lint", "tools:sums"]);
    assert_eq!(answer.items("owner"), ["plugin:tools"; 3]);
    assert_eq!(answer.cause("~/tools/skills/bare/SKILL.md"), "broken_frontmatter");

    world.write(".claude/settings.json", r#"{"enabledPlugins": {"t@market": false}}"#);
    assert_eq!(explain(&world, &[]).items("name"), NOTHING);
}

#[test]
fn over_the_budget_the_least_used_skills_keep_only_their_names() {
    let world = tree(&[]);
    for name in ["a", "b", "c"] {
        world.write(&format!(".claude/skills/{name}/SKILL.md"), described(&"word ".repeat(200)));
    }
    world.write(".claude/skills/d/SKILL.md", described("short"));
    assert_eq!(explain(&world, &[]).json["skipped"], json!([]));

    world.write("~/.claude.json", r#"{"skillUsage": {"c": {"usageCount": 2}}}"#);
    let answer = explain(&world, &["--model", "claude-haiku-4-5"]);
    let entries = answer.items("text");
    assert_eq!([entries[0], entries[1], entries[3]], ["- a", "- b", "- d: short"]);
    assert!(entries[2].starts_with("- c: word"));
    assert_eq!(answer.cause(".claude/skills/a/SKILL.md"), "over_budget");
}

#[test]
fn the_model_is_the_one_that_the_client_would_use() {
    let world = tree(&[("CLAUDE.md", "root")]);
    let model = |args: &[&str], env: &[(&str, &str)]| {
        let answer = explain_in(&world, "", args, env).json;
        assert!(answer["ceiling_usd"].is_number(), "no price for {}", answer["model"]);
        answer["model"].as_str().unwrap().to_owned()
    };
    assert_eq!(model(&[], &[]), "claude-opus-5-6");
    for (alias, id) in [
        ("Opus", "claude-opus-5-6"),
        ("opusplan", "claude-sonnet-5-6"),
        ("sonnet[1m]", "claude-sonnet-5-6[1m]"),
        ("fable", "claude-fable-5-2"),
    ] {
        assert_eq!(model(&["--model", alias], &[]), id);
    }
    assert_eq!(
        model(&[], &[("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-opus-4-8")]),
        "claude-opus-4-8"
    );
    world.write(".claude/settings.json", r#"{"model": "sonnet"}"#);
    assert_eq!(model(&[], &[]), "claude-sonnet-5-6");
    assert_eq!(model(&[], &[("ANTHROPIC_MODEL", "haiku")]), "claude-haiku-5-5");
    assert_eq!(model(&["--model", "default"], &[]), "claude-opus-5-6");
}

#[test]
fn the_page_has_the_listing_and_its_near_misses() {
    let world = tree(&[
        ("CLAUDE.md", "Always consult the skill `pitfalls`."),
        (".claude/skills/deploy/SKILL.md", &described("Deploys to staging")),
        (".claude/skills/learned/pitfalls/SKILL.md", &described("Known pitfalls")),
        (".claude/skills/notes/SKILL.md", "---\ndescription: Never closed\n"),
        ("api/.claude/skills/migrate/SKILL.md", &described("Writes a migration")),
        ("api/a.ts", ""),
        ("~/.claude/agents/sums.md", &agent("sums", "Checks the sums")),
    ]);
    insta::assert_snapshot!(world.run(&["explain", "api/a.ts"]).ok());
}
