use super::*;

#[test]
fn every_scope_loads_at_launch_in_the_clients_order() {
    let names = [
        "../managed/CLAUDE.md",
        "../managed/.claude/rules/r.md",
        "~/.claude/CLAUDE.md",
        "~/.claude/rules/r.md",
        "../CLAUDE.md",
        "CLAUDE.md",
        ".claude/CLAUDE.md",
        ".claude/rules/deep/r.md",
        "CLAUDE.local.md",
        "apps/CLAUDE.md",
    ];
    let world = tree(&names.map(|name| (name, "text")));
    let memory = memory_index(&world);
    world.write(&memory, "@topic.md");
    world.write(&memory.replace("MEMORY", "topic"), "not followed");
    assert_eq!(explain_in(&world, "apps", &[], &[]).at_launch(), [&names[..], &[&memory]].concat());
}

#[test]
fn a_touch_loads_the_folders_on_the_way_and_the_rules_that_match() {
    let world = tree(&[
        ("~/.claude/rules/user.md", &scoped("/a/b/**", "from the working directory")),
        (".claude/rules/top.md", &scoped("/app/a/**", "from the rule's own folder")),
        (".claude/rules/other.md", &scoped("*.go", "other")),
        ("app/a/CLAUDE.md", "a"),
        ("app/a/.claude/rules/near.md", &scoped("/b/*.ts", "near")),
        ("app/a/b/CLAUDE.local.md", "b"),
        ("app/a/b/c/CLAUDE.md", "deeper"),
    ]);
    let answer = explain_in(&world, "app", &["a/b/new.ts"], &[]);
    assert_eq!(
        answer.on_touch(),
        [
            "~/.claude/rules/user.md",
            "app/a/CLAUDE.md",
            "app/a/.claude/rules/near.md",
            "app/a/b/CLAUDE.local.md",
            ".claude/rules/top.md"
        ]
    );
    assert_eq!(answer.cause(".claude/rules/other.md"), "no_glob_matches");
}

#[test]
fn a_folder_stands_for_the_files_directly_in_it() {
    let world = tree(&[
        (".claude/rules/go.md", &scoped("*.go", "go")),
        (".claude/rules/ts.md", &scoped("*.ts", "ts")),
        ("a/CLAUDE.md", "a"),
        ("a/x.ts", ""),
        ("a/b/y.go", ""),
    ]);
    assert_eq!(explain(&world, &["a"]).on_touch(), ["a/CLAUDE.md", ".claude/rules/ts.md"]);
}

#[test]
fn a_sibling_loads_nothing_and_an_added_one_only_the_rules_above_both() {
    let world = tree(&[(".claude/rules/r.md", &scoped("blog/**", "r")), ("blog/CLAUDE.md", "b")]);
    let answer = explain_in(&world, "shop", &["../blog/x"], &[]);
    assert_eq!(answer.on_touch(), NOTHING);
    assert_eq!(answer.cause("blog/CLAUDE.md"), "outside_working_directory");
    assert_eq!(answer.cause(".claude/rules/r.md"), "outside_working_directory");

    let added = explain_in(&world, "shop", &["--add-dir", "../blog", "../blog/x"], &[]);
    assert_eq!(added.on_touch(), [".claude/rules/r.md"]);
    world.write(
        "~/.claude/settings.json",
        r#"{"permissions":{"additionalDirectories":["../blog"]}}"#,
    );
    assert_eq!(explain_in(&world, "shop", &["../blog/x"], &[]).on_touch(), [".claude/rules/r.md"]);
}

#[test]
fn an_added_folder_brings_its_own_files_only_with_the_variable() {
    let world = tree(&[("../lib/CLAUDE.md", "lib"), ("../lib/sub/CLAUDE.md", "never")]);
    let args = ["--add-dir", "../lib", "../lib/sub/x"];
    assert_eq!(explain(&world, &args).cause("../lib/CLAUDE.md"), "switched_off");
    let on =
        explain_in(&world, "", &args, &[("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1")]);
    assert_eq!((on.at_launch(), on.on_touch()), (vec!["../lib/CLAUDE.md".to_owned()], vec![]));
}

fn with_worktree() -> World {
    tree(&[
        (".git/worktrees/fix/commondir", "../.."),
        (".claude/worktrees/fix/.git", "gitdir: ../../../.git/worktrees/fix"),
        (".claude/worktrees/fix/CLAUDE.md", "own"),
        (".claude/worktrees/fix/api/CLAUDE.md", "api"),
        (".claude/rules/api.md", &scoped("/api/**", "rule")),
        ("CLAUDE.md", "main"),
        ("CLAUDE.local.md", "local"),
    ])
}

#[test]
fn a_worktree_has_its_own_files_and_the_main_checkouts_local_file_and_memory() {
    let world = with_worktree();
    let memory = memory_index(&world);
    world.write(&memory, "shared");
    let answer = explain_in(&world, ".claude/worktrees/fix", &["api/x"], &[]);
    assert_eq!(answer.at_launch(), ["CLAUDE.local.md", ".claude/worktrees/fix/CLAUDE.md", &memory]);
    assert_eq!(answer.on_touch(), [".claude/worktrees/fix/api/CLAUDE.md"]);
    assert_eq!(answer.cause("CLAUDE.md"), "worktree");
}

#[test]
fn touched_from_the_main_checkout_a_worktree_stands_for_the_root() {
    let world = with_worktree();
    let answer = explain(&world, &[".claude/worktrees/fix/api/x"]);
    assert_eq!(answer.on_touch(), [".claude/worktrees/fix/api/CLAUDE.md", ".claude/rules/api.md"]);
}

#[test]
fn the_users_files_load_once_in_the_home_folder_and_follow_the_config_folder() {
    let world = tree(&[("~/.claude/CLAUDE.md", "default"), ("~/work/CLAUDE.md", "moved")]);
    assert_eq!(explain_in(&world, "~/", &[], &[]).at_launch(), ["~/.claude/CLAUDE.md"]);
    let moved = world.path("~/work");
    let answer = explain_in(&world, "", &[], &[("CLAUDE_CONFIG_DIR", moved.to_str().unwrap())]);
    assert_eq!(answer.at_launch(), ["~/work/CLAUDE.md"]);
}
