use super::*;

fn link(world: &World, name: &str, target: &str) {
    let path = world.path(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, path).unwrap();
}

#[test]
fn a_link_is_listed_once_by_its_real_path_and_imports_from_there() {
    let world =
        tree(&[("docs/agents.md", "@near.md"), ("docs/near.md", "near"), ("a/near.md", "no")]);
    link(&world, "a/CLAUDE.md", "../docs/agents.md");
    link(&world, "a/b/CLAUDE.md", "../../docs/agents.md");
    assert_eq!(explain(&world, &["a/b/x"]).on_touch(), ["docs/agents.md", "docs/near.md"]);
}

#[test]
fn a_rule_linked_from_outside_needs_approval_and_a_claude_md_does_not() {
    let world = tree(&[("../team/rules/r.md", "rule"), ("../team/main.md", "main")]);
    link(&world, ".claude/rules/team", "../../../team/rules");
    link(&world, "CLAUDE.md", "../team/main.md");
    let answer = explain(&world, &[]);
    assert_eq!(answer.at_launch(), ["../team/main.md"]);
    assert_eq!(answer.cause(".claude/rules/team/r.md"), "needs_approval");
}

#[test]
fn a_touch_goes_by_its_spelling_and_not_through_a_link_that_leaves() {
    let world = tree(&[
        ("real/CLAUDE.md", "passed by"),
        ("real/in/CLAUDE.md", "in"),
        ("../far/CLAUDE.md", "far"),
    ]);
    link(&world, "near", "real/in");
    link(&world, "far", "../far");
    link(&world, "../alias", "repo");
    assert_eq!(explain(&world, &["near/x", "far/x"]).on_touch(), ["real/in/CLAUDE.md"]);
    assert_eq!(explain(&world, &["../alias/real/x"]).on_touch(), ["real/CLAUDE.md"]);
}

#[test]
fn fifos_devices_loops_and_huge_files_are_named_and_never_waited_for() {
    let world = tree(&[
        ("CLAUDE.md", "@pipe.md @/dev/zero @loop.md @huge.md"),
        (".claude/rules/r.md", "r"),
    ]);
    assert!(
        world.program("mkfifo").args(["pipe.md", "CLAUDE.local.md"]).status().unwrap().success()
    );
    std::fs::File::create(world.path("huge.md")).unwrap().set_len((4 << 20) + 1).unwrap();
    link(&world, "loop.md", "loop.md");
    link(&world, ".claude/rules/again", ".");
    link(&world, ".claude/CLAUDE.md", "nowhere.md");
    let answer = explain(&world, &[]);
    assert_eq!(answer.at_launch(), ["CLAUDE.md", ".claude/rules/r.md"]);
    for name in ["pipe.md", "/dev/zero", "loop.md", "huge.md", "CLAUDE.local.md"] {
        assert_eq!(answer.cause(name), "unreadable", "{name}");
    }
    assert_eq!(answer.cause(".claude/CLAUDE.md"), "dangling_link");
}

#[test]
fn a_name_cannot_act_on_the_terminal() {
    let world =
        tree(&[(".claude/rules/\x1b[2J.md", "a"), (".claude/rules/b.md", &scoped("\\e[2J", "b"))]);
    let mut command = world.command(&["explain"]);
    let shown = world::run(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"), b"").ok();
    assert_eq!(shown.matches("\u{fffd}[2J").count(), 2, "{shown}");
}
