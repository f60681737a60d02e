use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::json;

use super::{draw, feed, input, statusline};
use crate::world::World;

const INCTX: &str = env!("CARGO_BIN_EXE_inctx");

/// Holds the FIFO `alive` open from a child process for as long as that lives.
const HANG: &str = "sleep 600 >alive & wait";

fn our_row(world: &World) -> String {
    draw(world, &[]).split_inclusive('\n').skip(1).collect()
}

fn wrap_script(world: &World, script: &str) -> String {
    world.write("theirs.sh", script);
    draw(world, &["--wrap", ". ./theirs.sh"])
}

fn make_fifo(world: &World, name: &str) {
    assert!(world.program("mkfifo").arg(name).status().unwrap().success());
}

#[test]
fn their_rows_come_first_and_take_the_place_of_our_first() {
    let world = World::new();
    let ours = our_row(&world);
    assert_eq!(
        wrap_script(&world, "echo one; echo noise >&2; printf two"),
        format!("one\ntwo\n{ours}")
    );
    assert_eq!(
        wrap_script(&world, r"printf '\033[31mred\n\n'"),
        format!("\x1b[31mred\x1b[0m\n{ours}")
    );
    assert_eq!(wrap_script(&world, "true"), ours);
}

#[test]
fn it_gets_the_same_input_and_need_not_read_it() {
    let world = World::new();
    let input = input(&world, json!({"future": "x".repeat(300_000)}));
    let shown = feed(&mut statusline(&world, &["--wrap", "cat"]), &input);
    assert_eq!(shown.lines().next(), Some(&*input.to_string()));
    let shown = feed(&mut statusline(&world, &["--wrap", "echo mine"]), &input);
    assert!(shown.starts_with("mine\n"));
}

#[test]
fn after_a_failure_its_last_output_in_this_session_is_shown() {
    let world = World::new();
    let ours = our_row(&world);
    let notice = format!("{ours}inctx: the wrapped statusline failed\n");
    assert_eq!(wrap_script(&world, "echo half; exit 1"), notice);
    wrap_script(&world, "echo old");
    wrap_script(&world, "echo good");
    assert_eq!(wrap_script(&world, "echo half; exit 1"), format!("good\n{ours}"));
    assert_eq!(wrap_script(&world, "yes"), format!("good\n{ours}"));
    let other_session = input(&world, json!({"session_id": "s2"}));
    assert_eq!(feed(&mut statusline(&world, &["--wrap", ". ./theirs.sh"]), &other_session), notice);
}

#[test]
fn past_the_deadline_it_is_ended_with_its_children() {
    let world = World::new();
    let good = wrap_script(&world, "echo good");
    make_fifo(&world, "alive");
    let alive = world.path("alive");
    let until_ended = std::thread::spawn(move || std::fs::read(alive).unwrap());
    assert_eq!(wrap_script(&world, &format!("trap '' TERM; echo half; {HANG}")), good);
    until_ended.join().unwrap();

    world.configure("[statusline]\nwrap_timeout_ms = 1");
    assert!(draw(&world, &["--wrap", "sleep 1"]).contains("longer than wrap_timeout_ms"));
}

#[test]
fn it_is_ended_when_the_client_kills_us() {
    let world = World::new();
    world.configure("[statusline]\nwrap_timeout_ms = 600000");
    make_fifo(&world, "alive");
    let mut child = statusline(&world, &["--wrap", HANG]).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"{}").unwrap();
    let mut alive = std::fs::File::open(world.path("alive")).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(alive.read(&mut [0]).unwrap(), 0);
}

#[test]
fn the_background_job_of_a_good_run_is_neither_waited_for_nor_ended() {
    let world = World::new();
    make_fifo(&world, "result");
    assert!(wrap_script(&world, "(echo done >result) & echo mine").starts_with("mine\n"));
    assert_eq!(world.read("result"), "done\n");
}

#[test]
fn it_never_calls_itself() {
    let world = World::new();
    assert_eq!(draw(&world, &["--wrap", &format!("'{INCTX}' statusline")]), draw(&world, &[]));
    let again = format!("echo mine; '{INCTX}' statusline --wrap '. ./theirs.sh'");
    assert_eq!(wrap_script(&world, &again), format!("mine\n{}", our_row(&world)));
}

#[test]
fn a_wrapped_script_can_still_ask_for_segments() {
    let world = World::new();
    let shown = wrap_script(&world, &format!("'{INCTX}' statusline --segments model"));
    assert_eq!(shown, format!("Opus 5.6\n{}", our_row(&world)));
}

#[test]
fn a_projects_line_inherits_each_persons_own() {
    let world = World::new();
    let set = |file, command| {
        world
            .write(file, json!({"statusLine": {"type": "command", "command": command}}).to_string())
    };
    set(".claude/settings.json", "inctx statusline --inherit");
    assert_eq!(draw(&world, &["--inherit"]), draw(&world, &[]));
    for command in ["echo mine", "inctx statusline --wrap 'echo mine'"] {
        set("~/.claude/settings.json", command);
        assert_eq!(draw(&world, &["--inherit"]), format!("mine\n{}", our_row(&world)));
    }
}
