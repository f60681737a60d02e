use super::*;

fn set_option(world: &World, file: &str, option: &str, value: &str) {
    let plugin = serde_json::json!({ "options": { option: value } });
    let settings =
        serde_json::json!({ "pluginConfigs": { "cc-plugin-agents-md@builtin": plugin } });
    world.write(file, settings.to_string());
}

fn with_both() -> World {
    let names =
        ["../managed/CLAUDE.md", "CLAUDE.md", "AGENTS.md", "a/CLAUDE.md", "a/AGENTS.md", "a/x"];
    tree(&names.map(|name| (name, name)))
}

#[test]
fn agents_md_stands_in_until_a_claude_md_of_any_kind_claims_its_folder() {
    let names =
        ["AGENTS.md", "a/.claude/AGENTS.md", "a/b/AGENTS.md", "a/b/CLAUDE.local.md", "a/b/x"];
    let world = tree(&names.map(|name| (name, name)));
    let answer = explain(&world, &["a/b/x"]);
    assert_eq!(answer.at_launch(), ["AGENTS.md"]);
    assert_eq!(answer.on_touch(), ["a/.claude/AGENTS.md", "a/b/CLAUDE.local.md"]);
    assert_eq!(answer.cause("a/b/AGENTS.md"), "shadowed");
    assert_eq!(answer.json["files"][0]["kind"], "claude_md");
    assert_eq!(explain(&world, &["a/new"]).cause("a/.claude/AGENTS.md"), "nothing_to_read");

    world.write("../CLAUDE.md", "above");
    let answer = explain(&world, &["a/b/x"]);
    assert_eq!([answer.cause("AGENTS.md"), answer.cause("a/.claude/AGENTS.md")], ["shadowed"; 2]);
}

#[test]
fn neither_the_users_file_nor_an_empty_one_shadows() {
    let world = tree(&[
        ("~/.claude/CLAUDE.md", "user"),
        ("~/p/CLAUDE.md", "<!-- c -->"),
        ("~/p/AGENTS.md", "agents"),
    ]);
    assert_eq!(
        explain_in(&world, "~/p", &[], &[]).at_launch(),
        ["~/.claude/CLAUDE.md", "~/p/AGENTS.md"]
    );
}

#[test]
fn each_mode_of_the_setting() {
    let world = with_both();
    let (claude, both) = ("CLAUDE.md a/CLAUDE.md", "CLAUDE.md AGENTS.md a/CLAUDE.md a/AGENTS.md");
    for (option, value, expected) in [
        ("instructionFiles", "claude-md-or-agents-md", claude),
        ("instructionFiles", "claude-md", claude),
        ("instructionFiles", "claude-md-and-agents-md", both),
        ("instructionFiles", "managed-only", "a/CLAUDE.md"),
        ("projectInstructions", "both", both),
    ] {
        set_option(&world, "~/.claude/settings.json", option, value);
        let answer = explain(&world, &["a/x"]);
        let loaded = [answer.at_launch(), answer.on_touch()].concat().join(" ");
        assert_eq!(loaded, format!("../managed/CLAUDE.md {expected}"), "{value}");
    }
}

#[test]
fn a_project_cannot_set_the_mode() {
    let world = with_both();
    set_option(&world, ".claude/settings.json", "instructionFiles", "managed-only");
    assert_eq!(explain(&world, &[]).at_launch(), ["../managed/CLAUDE.md", "CLAUDE.md"]);
}

#[test]
fn the_mode_claude_md_and_a_disabled_plugin_leave_no_stand_in() {
    let world = tree(&[("AGENTS.md", "agents")]);
    set_option(&world, "~/.claude/settings.json", "instructionFiles", "claude-md");
    assert_eq!(explain(&world, &[]).cause("AGENTS.md"), "switched_off");
    world.write(
        "~/.claude/settings.json",
        r#"{"enabledPlugins":{"cc-plugin-agents-md@builtin":false}}"#,
    );
    assert_eq!(explain(&world, &[]).cause("AGENTS.md"), "switched_off");
}

#[test]
fn a_copy_of_the_claude_md_is_not_sent_again() {
    let world = tree(&[("CLAUDE.md", "same"), ("AGENTS.md", "same\n")]);
    set_option(&world, "~/.claude/settings.json", "instructionFiles", "claude-md-and-agents-md");
    assert_eq!(explain(&world, &[]).cause("AGENTS.md"), "same_text");
}
