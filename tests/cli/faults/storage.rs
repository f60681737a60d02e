//! A state folder that is full, read-only or not to be had.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;

use super::{Limit, assert_right, begin, limited, load_payload, play, redraw, reports_of, start};
use crate::conversation::{Conversation, monorepo};
use crate::world::World;

/// Runs each kind of hook, which must print nothing, and gives the statusline.
#[track_caller]
fn hooks_and_line(talk: &Conversation, adjust: impl Fn(Command) -> Command) -> String {
    let events = ["SessionStart", "UserPromptSubmit", "PostToolBatch", "Stop", "SessionEnd"];
    let payloads = events.map(|event| talk.payload(event, json!({"source": "resume"})));
    for payload in payloads.into_iter().chain([load_payload(talk, "web/CLAUDE.md")]) {
        for args in [&["hook"][..], &["hook", "--guard"]] {
            assert_eq!(start(&mut adjust(talk.world.command(args)), &payload).ends_quietly(), "");
        }
    }
    start(&mut adjust(talk.world.command(&["statusline"])), &talk.redraw_input()).ends_quietly()
}

/// Root ignores permissions until it gives up the capability to.
#[cfg_attr(not(target_os = "linux"), expect(unused_mut))]
fn bound_by_permissions(mut command: Command) -> Command {
    #[cfg(target_os = "linux")]
    // SAFETY: `geteuid` and `prctl` are safe between fork and exec, and take no pointers.
    unsafe {
        const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
        std::os::unix::process::CommandExt::pre_exec(&mut command, || match libc::geteuid() {
            0 => super::succeeded(libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE)),
            _ => Ok(()),
        });
    }
    command
}

fn chmod_state(world: &World, mode: &str) {
    assert!(
        world.program("chmod").args(["-R", mode]).arg(&world.state).status().unwrap().success()
    );
}

#[test]
fn a_state_folder_that_turns_read_only_is_named_and_caught_up_with_later() {
    let world = monorepo();
    let mut talk = begin(&world);
    let before = fs::read(talk.ledger_path()).unwrap();
    chmod_state(&world, "a-w");
    play(&mut talk, 1);
    let line = hooks_and_line(&talk, bound_by_permissions);
    chmod_state(&world, "u+w");
    assert!(line.contains("not recording") && line.contains("read-only"), "{line}");
    assert_eq!(fs::read(talk.ledger_path()).unwrap(), before);
    assert!(!redraw(&talk).contains("not recording"));
    assert_right(&talk);
}

#[test]
fn a_state_folder_that_cannot_be_made_is_named_before_the_first_prompt() {
    let world = monorepo();
    let talk = Conversation::new(&world, "s1");
    fs::create_dir(&world.state).unwrap();
    fs::set_permissions(&world.state, Permissions::from_mode(0o500)).unwrap();
    let line = hooks_and_line(&talk, bound_by_permissions);
    assert!(line.contains("not recording") && line.contains("1 CLAUDE.md"), "{line}");
    fs::remove_dir(&world.state).unwrap();
    fs::write(&world.state, "a file").unwrap();
    assert!(hooks_and_line(&talk, |command| command).contains("not recording"));
}

#[test]
fn without_a_home_nothing_is_written_and_the_line_says_so() {
    let world = monorepo();
    let mut talk = Conversation::new(&world, "s1");
    let homeless = |mut command: Command| {
        command.env_remove("HOME").env_remove("INCTX_STATE_DIR").env_remove("INCTX_CONFIG");
        command
    };
    for rounds in [0, 1] {
        play(&mut talk, rounds);
        let line = hooks_and_line(&talk, homeless);
        assert!(line.contains("not recording") && line.contains("HOME"), "{rounds}: {line}");
    }
    assert_eq!(world.repo.read_dir().unwrap().count(), 3);
    assert!(!world.state.exists());
}

#[test]
fn a_write_that_stops_halfway_is_named_and_caught_up_with_later() {
    for room in [0, 50, 1500] {
        let world = monorepo();
        let mut talk = begin(&world);
        talk.hook_load("web/CLAUDE.md", "nested_traversal");
        let size = talk.ledger_path().metadata().unwrap().len() + room;
        play(&mut talk, 2);
        let line = hooks_and_line(&talk, |command| limited(command, Limit::FileSize, size));
        assert!(line.contains("not recording"), "{line}");
        assert_eq!(talk.ledger_path().metadata().unwrap().len(), size);
        play(&mut talk, 1);
        assert_right(&talk);
        assert!(reports_of(&talk, "web/CLAUDE.md") >= 1);
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "mounts a small disk, which needs user namespaces"]
fn a_full_disk_is_named_and_caught_up_with_later() {
    let mut world = monorepo();
    fs::create_dir(&world.state).unwrap();
    let mut mount = world.program("unshare");
    mount.args(["-Urm", "sh", "-c", r#"mount -t tmpfs -o size=1m none "$0" && echo && exec cat"#]);
    let mut disk = crate::process::Process::start(mount.arg(&world.state));
    std::io::Read::read_exact(disk.0.stdout.as_mut().unwrap(), &mut [0]).expect("cannot mount");
    world.state = format!("/proc/{}/root{}", disk.0.id(), world.state.display()).into();

    let mut talk = begin(&world);
    let filler = world.state.join("filler");
    assert!(fs::write(&filler, vec![1; 2 << 20]).is_err());
    assert!(redraw(&talk).contains("the disk is full"));
    play(&mut talk, 2);
    assert!(hooks_and_line(&talk, |command| command).contains("the disk is full"));
    let new = Conversation::new(&world, "s2");
    assert!(hooks_and_line(&new, |command| command).contains("the disk is full"));
    fs::remove_file(filler).unwrap();
    play(&mut talk, 1);
    assert!(!redraw(&talk).contains("not recording"));
    assert_right(&talk);
}
