use super::*;

fn excluding(name: &str) -> String {
    format!(r#"{{"claudeMdExcludes":["**/{name}.md"]}}"#)
}

#[test]
fn excludes_come_from_every_file_that_the_client_reads_and_spare_the_managed_scope() {
    let world = tree(&[
        ("~/.claude/settings.json", &excluding("user")),
        (".claude/settings.json", &excluding("top")),
        (".claude/settings.local.json", &excluding("top-local")),
        ("app/.claude/settings.json", &excluding("own")),
        ("../managed/managed-settings.d/10.json", &excluding("drop-in")),
        ("../managed/.claude/rules/user.md", "managed"),
    ]);
    for name in ["user", "top", "top-local", "own", "drop-in"] {
        world.write(&format!(".claude/rules/{name}.md"), name);
    }
    let answer = explain_in(&world, "app", &[], &[]);
    assert_eq!(answer.at_launch(), ["../managed/.claude/rules/user.md", ".claude/rules/top.md"]);
    assert_eq!(answer.cause(".claude/rules/own.md"), "excluded");
}

#[test]
fn a_broken_settings_file_is_named_and_costs_only_itself() {
    let world = tree(&[
        (".claude/settings.json", "{\n\"claudeMdExcludes\":[\"**/CLAUDE.md\"],}"),
        (".claude/settings.local.json", &format!("\u{feff}{}", excluding("CLAUDE.local"))),
        ("CLAUDE.md", "a"),
        ("CLAUDE.local.md", "b"),
    ]);
    let answer = explain(&world, &[]);
    assert_eq!(answer.at_launch(), ["CLAUDE.md"]);
    let warning = answer.json["warnings"][0].as_str().unwrap();
    assert!(warning.contains(".claude/settings.json") && warning.contains("line 2"), "{warning}");
}

#[test]
fn a_denied_read_keeps_out_a_projects_file_but_not_the_users() {
    let deny = r#"["Read(./secret/**)", "Read(~/.claude/**)", "Read(/a/CLAUDE.md)", "Read(b/x)"]"#;
    let world = tree(&[
        (".claude/settings.json", &format!(r#"{{"permissions":{{"deny":{deny}}}}}"#)),
        ("~/.claude/CLAUDE.md", "user"),
        ("CLAUDE.md", "@secret/s.md"),
        ("secret/s.md", "s"),
        ("a/CLAUDE.md", "a"),
        ("b/CLAUDE.md", "b"),
    ]);
    let answer = explain(&world, &["a/x", "b/x"]);
    assert_eq!(answer.at_launch(), ["~/.claude/CLAUDE.md", "CLAUDE.md"]);
    assert_eq!(answer.on_touch(), NOTHING);
    assert_eq!(["secret/s.md", "a/CLAUDE.md", "b/x"].map(|name| answer.cause(name)), ["denied"; 3]);
}

#[test]
fn managed_settings_can_hold_instructions() {
    let text = r#"{"claudeMd":"Never push to main."}"#;
    let world =
        tree(&[("../managed/managed-settings.json", text), (".claude/settings.json", text)]);
    assert_eq!(explain(&world, &[]).at_launch(), ["../managed/managed-settings.json"]);
}

#[test]
fn each_switch_turns_off_its_own_part() {
    let world = tree(&[("CLAUDE.md", "root"), ("a/CLAUDE.md", "a")]);
    world.write(&memory_index(&world), "memory");
    for (variable, at_launch, on_touch) in [
        ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", 0, 0),
        ("CLAUDE_CODE_SAFE_MODE", 0, 0),
        ("CLAUDE_CODE_SIMPLE", 0, 0),
        ("CLAUDE_CODE_DISABLE_ATTACHMENTS", 2, 0),
        ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", 1, 1),
    ] {
        let answer = explain_in(&world, "", &["a/x"], &[(variable, "1")]);
        let counts = (answer.at_launch().len(), answer.on_touch().len());
        assert_eq!(counts, (at_launch, on_touch), "{variable}");
    }
}

#[test]
fn auto_memory_is_turned_off_by_a_setting_unless_the_variable_says_otherwise() {
    let world = tree(&[(".claude/settings.json", r#"{"autoMemoryEnabled":false}"#)]);
    let memory = memory_index(&world);
    world.write(&memory, "memory");
    assert_eq!(explain(&world, &[]).cause(&memory), "switched_off");
    world.write("~/.claude/settings.json", r#"{"env":{"CLAUDE_CODE_DISABLE_AUTO_MEMORY":"0"}}"#);
    assert_eq!(explain(&world, &[]).at_launch(), [memory]);
}

#[test]
fn the_highest_scope_moves_auto_memory_and_a_value_that_is_refused_means_the_default() {
    let world = tree(&[
        ("~/.claude/settings.json", r#"{"autoMemoryDirectory":"~/user"}"#),
        ("~/notes/MEMORY.md", "moved"),
        ("~/user/MEMORY.md", "outranked"),
        ("~/MEMORY.md", "home"),
        ("notes/MEMORY.md", "relative"),
    ]);
    let default = memory_index(&world);
    world.write(&default, "default");
    for (value, expected) in
        [("~/notes", "~/notes/MEMORY.md"), ("./notes", &default), ("~/", &default)]
    {
        world.write(".claude/settings.json", format!(r#"{{"autoMemoryDirectory":"{value}"}}"#));
        assert_eq!(explain(&world, &[]).at_launch(), [expected], "{value}");
    }
}
