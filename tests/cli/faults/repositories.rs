//! What a cloned repository, a closed pipe or a deleted folder can make inctx do.

use serde_json::json;

use crate::conversation::Conversation;
use crate::world::{Run, World, run};

/// Runs a script in the repository, where `$0` is inctx.
fn shell(world: &World, script: &str) -> Run {
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": world.repo});
    let mut command = world.program("sh");
    run(command.args(["-c", script, env!("CARGO_BIN_EXE_inctx")]), start.to_string().as_bytes())
}

fn project() -> World {
    let world = World::new();
    world.write("CLAUDE.md", "Run `task build` on `api/a.ts`, and see `api/gone.ts`.");
    world.write("api/CLAUDE.md", "Validate each request.");
    world.write("api/a.ts", "");
    world
}

/// The hook, with little memory, still finds the nested file, and the other commands finish.
fn expect_no_harm(world: &World) {
    let limit = if cfg!(target_os = "linux") { "ulimit -v 1048576;" } else { "" };
    shell(world, &format!(r#"{limit} exec "$0" hook"#)).ok();
    assert!(world.run(&["status", "--session", "s", "--json"]).ok().contains("api/CLAUDE.md"));
    for command in ["explain api/a.ts", "audit --fail-on never"] {
        shell(world, &format!(r#"{limit} exec "$0" {command}"#)).ok();
    }
}

#[test]
fn an_ignore_file_that_is_no_regular_file_is_not_read() {
    for make in ["ln -s /dev/zero", "mkfifo", "ln -s .gitignore"] {
        let world = project();
        shell(&world, &format!("{make} .gitignore && {make} api/.gitignore")).ok();
        expect_no_harm(&world);
    }
}

#[test]
fn patterns_and_documents_that_unfold_without_end_do_no_harm() {
    let braces = format!("{}a{}", "{a,".repeat(20_000), "}".repeat(20_000));
    let mut aliases = "a0: &a0 [x,x,x,x,x,x,x,x,x]\n".to_owned();
    for level in 1..12 {
        let names = vec![format!("*a{}", level - 1); 9].join(",");
        aliases += &format!("a{level}: &a{level} [{names}]\n");
    }
    let world = project();
    world.write(".gitignore", &braces);
    world.write("Taskfile.yml", format!("{aliases}tasks: {{}}\n"));
    world.write(".claude/rules/aliases.md", format!("---\n{aliases}paths: *a11\n---\nRule."));
    world.write(".claude/rules/braces.md", format!("---\npaths: \"{braces}\"\n---\nRule."));
    let imports: Vec<_> = (0..40_000).map(|number| format!("@gone{number}.md")).collect();
    world.write("CLAUDE.local.md", imports.join(" "));
    let deny = format!("Read({braces})");
    let settings = json!({"claudeMdExcludes": [braces], "permissions": {"deny": [deny]}});
    world.write(".claude/settings.json", settings.to_string());
    shell(&world, "dd if=/dev/null of=.claude/settings.local.json bs=1048576 seek=200").ok();
    expect_no_harm(&world);
}

#[cfg(target_os = "linux")]
#[test]
fn the_audit_says_when_git_hangs_or_refuses() {
    let world = project();
    shell(&world, "git init -q").ok();
    let refused = shell(&world, r#"GIT_TEST_ASSUME_DIFFERENT_OWNER=1 "$0" audit"#).stdout;
    assert!(refused.contains("--add safe.directory"), "{refused}");
    assert!(!world.run(&["audit"]).stdout.contains("file/git"));
    shell(&world, "mkfifo api/.gitignore").ok();
    assert!(world.run(&["audit"]).stdout.contains("git did not answer in time"));
}

#[test]
fn a_git_that_fails_halfway_through_the_history_is_survived_and_not_remembered() {
    let world = project();
    world.write("CLAUDE.md", "See `api/old.ts`.");
    world.write("api/old.ts", "export const total = 1;");
    let history =
        "save() { git add -A; git -c user.name=t -c user.email=t@example.com commit -qm x; }
        git init -q; save; git mv api/old.ts api/new.ts; save";
    shell(&world, history).ok();
    let fails_to_list = r#"#!/bin/sh
        case "$*" in *--max-count=*) exit 1 ;; esac
        PATH=${PATH#*:} exec git "$@""#;
    world.write("~/bin/git", fails_to_list);

    let first = shell(&world, r#"chmod +x ~/bin/git; PATH=~/bin:$PATH "$0" audit"#);
    assert!(first.stdout.contains("`api/old.ts` does not exist"), "{first:?}");
    let second = world.run(&["audit"]);
    assert!(second.stdout.contains("api/new.ts"), "{second:?}");
}

#[test]
fn the_audit_names_a_file_that_links_out_and_quotes_none_of_it() {
    let world = project();
    let text = "---\nglobs: CANARY: [\n---\nSee @CANARY.md and `api/CANARY/a.ts`. Write clean CANARY code.";
    for name in ["~/history", "~/.claude/notes.md", ".git/config.md"] {
        world.write(name, format!("{text} token=abcdef0123456789abcdef01"));
    }
    world.write("~/package.json", r#"{"scripts": {"buildCANARY": ""}}"#);
    world.write("CLAUDE.md", "Run `npm run buildCANAR`. @.git/config.md");
    let links = "mkdir -p web .claude/rules; ln -sf ~/history api/CLAUDE.md; ln -s ~/package.json .
        ln -s ~/.claude/notes.md web/CLAUDE.md; ln -s ~/history .claude/rules/r.md";
    shell(&world, links).ok();
    for format in ["text", "json", "sarif", "github"] {
        let report = world.run(&["audit", "--fix", "--dry-run", "--format", format]);
        assert!(!format!("{report:?}").contains("CANARY"), "{report:?}");
        for name in ["api/CLAUDE.md", "web/CLAUDE.md", ".claude/rules/r.md"] {
            assert!(report.stdout.contains(name), "{name}: {}", report.stdout);
        }
    }
}

#[test]
fn a_link_in_the_project_does_not_aim_the_report_at_another_file() {
    let world = project();
    world.write("~/.profile", "mine");
    shell(&world, "ln -s ~/.profile report.html").ok();
    assert_eq!(world.run(&["report", "--html", "report.html"]).code, 2);
    assert_eq!(world.read("~/.profile"), "mine");
}

#[test]
fn a_closed_pipe_changes_neither_the_work_nor_the_exit_code() {
    let world = project();
    world.write("CLAUDE.md", "@missing.md");
    for name in ["a", "b"] {
        world.write(&format!(".claude/rules/{name}.md"), "---\nglobs: \"api/**\"\n---\nRule.\n");
    }
    let commands: [(&[&str], i32); 4] =
        [(&["audit", "--fix"], 1), (&["doctor"], 1), (&["install", "--yes"], 0), (&["explain"], 0)];
    for (args, code) in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = world.command(args);
        command.stdin(std::process::Stdio::null()).stderr(writer.try_clone().unwrap());
        assert_eq!(command.stdout(writer).status().unwrap().code(), Some(code), "{args:?}");
    }
    assert!(world.read(".claude/rules/b.md").contains("paths:"));
    assert!(world.path("~/.claude/settings.json").exists());
}

#[test]
fn a_working_folder_that_has_gone_is_an_error() {
    let world = World::new();
    for command in ["audit", "explain", "status", "report", "doctor", "dream plan", "install -y"] {
        let ran = shell(&world, &format!(r#"mkdir gone; cd gone; rmdir ../gone; "$0" {command}"#));
        assert!(ran.code == 2 && ran.stderr.contains("cannot find the"), "{command}: {ran:?}");
    }
}

#[test]
fn a_session_from_before_the_clock_was_set_back_is_not_the_latest() {
    let world = project();
    for id in ["before", "after"] {
        Conversation::new(&world, id).hook_start();
    }
    let in_an_hour = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(1);
    world.set_modified("../state/sessions/before.jsonl", &in_an_hour.to_string());
    assert_eq!(world.json(&["status", "--json"])["session_id"], "after");
}
