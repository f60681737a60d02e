//! Replays recordings of the real client through the binary, and compares `status` with the wire.
//! `tests/conformance/record` makes them.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::world::{self, World};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Order {
    HooksFirst,
    RowsFirst,
    /// As for a session that began before the install.
    NoHooks,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn replay(name: &str, order: Order) {
    let world = World::new();
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/recordings/{name}.jsonl"));
    let slug = world.repo.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let recording =
        fs::read_to_string(file).unwrap().replace("{root}", world.root.to_str().unwrap());
    // The marker inside a file names it without the slug filled in.
    let recording = recording
        .replace("/home/.claude/projects/{slug}", &format!("/home/.claude/projects/{slug}"));
    let lines: Vec<Value> =
        recording.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut compared = 0;
    for (number, step) in lines.split_inclusive(|line| line.get("step_ends").is_some()).enumerate()
    {
        let end = step.last().unwrap();
        let command = |args: &[&str]| {
            let mut command = world.command(args);
            command.env("INCTX_NOW", text(&end["step_ends"]));
            command
        };
        let send_hooks = || {
            for hook in step.iter().filter_map(|line| line.get("hook")) {
                assert_eq!(
                    world::run(&mut command(&["hook"]), hook.to_string().as_bytes()).ok(),
                    ""
                );
            }
        };
        step.iter().filter(|line| line.get("file").is_some()).for_each(change_file);
        if order == Order::HooksFirst {
            send_hooks();
        }
        step.iter().filter(|line| line.get("row").is_some()).for_each(append_row);
        if order == Order::RowsFirst {
            send_hooks();
        }
        if let Some(session) = end.get("session") {
            let status =
                world::run(&mut command(&["status", "--json", "--session", text(session)]), b"");
            assert_eq!(
                in_context(&status.ok()),
                end["wire"],
                "{name}, {order:?}, step {}",
                number + 1
            );
            compared += 1;
        }
    }
    assert!(compared >= 3, "{name} compares only {compared} steps");
}

fn change_file(line: &Value) {
    let path = Path::new(text(&line["file"]));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    match (line.get("text"), line.get("link")) {
        (Some(content), _) => fs::write(path, text(content)).unwrap(),
        (_, Some(target)) => std::os::unix::fs::symlink(text(target), path).unwrap(),
        _ => fs::remove_file(path).unwrap(),
    }
}

fn append_row(line: &Value) {
    let path = Path::new(text(&line["transcript"]));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = OpenOptions::new().create(true).append(true).open(path).unwrap();
    writeln!(file, "{}", line["row"]).unwrap();
}

fn in_context(status: &str) -> Value {
    let status: Value = serde_json::from_str(status).unwrap();
    let files =
        status["files"].as_array().unwrap().iter().filter(|file| file["in_context"] == true);
    json!(files.map(|file| (text(&file["path"]), &file["copies"])).collect::<BTreeMap<_, _>>())
}

macro_rules! recordings {
    ($($test:ident: $name:literal,)*) => {$(
        #[test]
        fn $test() {
            for order in [Order::HooksFirst, Order::RowsFirst] {
                replay($name, order);
            }
        }
    )*};
}

recordings! {
    lifecycle: "lifecycle@2.1.358",
    automatic_compaction: "auto-compaction@2.1.358",
    files_edited_while_resident: "edited@2.1.358",
    parallel_reads: "parallel-reads@2.1.358",
    silent_restore: "silent-restore@2.1.358",
    subagents: "subagent@2.1.358",
    resume_fork_and_clear: "resume-fork-clear@2.1.358",
    agents_md: "agents-md@2.1.358",
    files_opened_by_claude: "opened-by-claude@2.1.358",
    launch_files_that_change: "launch-changes@2.1.358",
    rewind_to_the_start: "rewind-far@2.1.358",
    rewind_past_a_compaction: "rewind-compaction@2.1.358",
    lifecycle_on_an_older_client: "lifecycle@2.1.240",
    rows_written_twice_by_an_older_client: "silent-restore@2.1.240",
    resume_on_an_older_client: "resume-fork-clear@2.1.240",
}

#[test]
fn a_session_that_began_before_the_install_is_picked_up() {
    for name in ["lifecycle@2.1.358", "opened-by-claude@2.1.358", "silent-restore@2.1.240"] {
        replay(name, Order::NoHooks);
    }
}

/// That client writes a subagent's loads to no transcript, so only the next reply can tell.
#[test]
fn a_load_that_an_older_client_does_not_name_as_a_subagents_is_withdrawn() {
    replay("subagent@2.1.240", Order::HooksFirst);
}
