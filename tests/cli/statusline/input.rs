use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::{draw, feed, input, segments, statusline};
use crate::world::{World, run};

/// The output of a redraw whose stdin stays open until it has exited.
fn with_open_pipe(world: &World, stdin: &str) -> String {
    let mut command = statusline(world, &[]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(stdin.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_first_row_is_the_session() {
    let world = World::new();
    world.write("shop/.git/HEAD", "ref: refs/heads/main\n");
    let fields = json!({
        "cwd": world.path("shop/src"),
        "workspace": {"project_dir": world.path("shop")},
        "cost": {"total_cost_usd": 1.25},
        "context_window": {"context_window_size": 200_000, "used_percentage": 41},
        "rate_limits": {"five_hour": {"used_percentage": 23.4}, "seven_day": {"used_percentage": 0}},
    });
    let shown = feed(&mut statusline(&world, &[]), &input(&world, fields.clone()));
    let expected = "Opus 5.6 | shop (main) | ctx ▓▓░░░ 41% | session $1.25 | 5h limit 23%";
    assert_eq!(shown.lines().next(), Some(expected));
    assert_eq!(segments(&world, "week_limit,model", fields), "7d limit 0% | Opus 5.6");
}

#[test]
fn input_that_is_never_closed_is_acted_on() {
    let world = World::new();
    let shown = with_open_pipe(&world, &input(&world, json!({})).to_string());
    assert!(shown.starts_with("Opus 5.6 | repo\n"), "{shown}");
}

#[test]
fn no_input_or_bad_input_gives_a_plain_fallback() {
    let world = World::new();
    world.write("CLAUDE.md", "text");
    let deep = "{\"a\":".repeat(100_000);
    let bad: [&[u8]; 6] =
        [b"", b"{\"cwd\":", b"{nope}", b"[]", b"\xff\x00\x1b[2J", deep.as_bytes()];
    let in_colour = |stdin| run(statusline(&world, &[]).env_remove("NO_COLOR"), stdin).ok();
    for shown in bad.map(in_colour).into_iter().chain([with_open_pipe(&world, "")]) {
        assert!(shown.starts_with("1 CLAUDE.md | 0 rules | 0 MCPs | 0 hooks\ninctx: "), "{shown}");
        assert!(shown.contains("stdin") && !shown.contains('\x1b'), "{shown}");
    }
}

#[test]
fn a_wrong_argument_is_named_under_the_line() {
    let world = World::new();
    let line = draw(&world, &[]);
    assert_eq!(draw(&world, &["--fancy"]), format!("{line}inctx: unknown argument `--fancy`\n"));
    assert_eq!(draw(&world, &["--wrap"]), format!("{line}inctx: `--wrap` needs a value\n"));
    let shown = draw(&world, &["--segments", "model,moon"]);
    assert_eq!(shown, "Opus 5.6\ninctx: `moon` is not a segment\n");
}

#[test]
fn fullness_is_never_a_false_zero_or_over_the_window() {
    let world = World::new();
    let usage = |tokens: u64| json!({"input_tokens": 0, "cache_read_input_tokens": tokens});
    for (mut window, expected) in [
        (json!({"current_usage": null, "used_percentage": null}), ""),
        (json!({"current_usage": usage(0), "used_percentage": 0}), ""),
        (json!({"total_input_tokens": 330_000}), ""),
        (json!({"current_usage": usage(330_000), "used_percentage": 165}), ""),
        (json!({"current_usage": usage(82_000), "used_percentage": 165}), "ctx ▓▓░░░ 41%"),
        (json!({"current_usage": usage(300), "used_percentage": 0}), "ctx ░░░░░ <1%"),
        (json!({"current_usage": usage(200_000)}), "ctx ▓▓▓▓▓ 100%"),
    ] {
        window["context_window_size"] = 200_000.into();
        assert_eq!(segments(&world, "context", json!({"context_window": window})), expected);
    }
    let no_size = json!({"context_window": {"current_usage": usage(82_000)}});
    assert_eq!(segments(&world, "context", no_size), "ctx 82.0k");
}

#[test]
fn the_branch_is_read_from_head_in_worktrees_too() {
    let world = World::new();
    world.write(".git/worktrees/w/HEAD", "ref: refs/heads/fix/día\r\n");
    world.write("w/.git", "gitdir: ../.git/worktrees/w\n");
    assert_eq!(segments(&world, "project", json!({"cwd": world.path("w")})), "w (fix/día)");
    for (head, expected) in [
        ("0123456789abcdef0123456789abcdef01234567\n", "repo (0123456)"),
        ("ref: refs/heads/.invalid\n", "repo"),
        ("", "repo"),
    ] {
        world.write(".git/HEAD", head);
        assert_eq!(segments(&world, "project", json!({})), expected);
    }
}

#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    let world = World::new();
    world.write(".git/HEAD", "ref: refs/heads/a\x1b]0;x\x07\u{9b}2J\n");
    let fields = json!({"model": {"display_name": "M\x1b[2J\n\u{202e}"}, "cwd": world.path("d\r")});
    assert_eq!(segments(&world, "model,project", fields), "M�[2J�� | d� (a�]0;x��2J)");
}

#[test]
fn an_unknown_width_gives_the_full_line() {
    let world = World::new();
    let name = "long ".repeat(60);
    let input = input(&world, json!({"model": {"display_name": name}}));
    assert!(feed(&mut statusline(&world, &[]), &input).contains(&name));
    for columns in ["0", "abc", "", "-5"] {
        assert!(feed(statusline(&world, &[]).env("COLUMNS", columns), &input).contains(&name));
    }
    assert!(!feed(statusline(&world, &[]).env("COLUMNS", "80"), &input).contains(&name));
}
