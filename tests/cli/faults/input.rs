//! Stdin that is empty, cut, never closed, or not what it should be.

use std::fs;

use serde_json::json;

use super::{assert_right, begin, load_payload, logged, reports_of, start};
use crate::conversation::monorepo;
use crate::world::run;

const COMMANDS: [&[&str]; 4] = [&["hook"], &["hook", "--guard"], &["statusline"], &[]];

#[test]
fn a_whole_object_is_acted_on_though_stdin_stays_open() {
    let world = monorepo();
    let talk = begin(&world);
    for args in [&["hook"][..], &[]] {
        let hook = start(&mut world.command(args), &load_payload(&talk, "web/CLAUDE.md"));
        assert_eq!(hook.ends_quietly(), "");
    }
    assert_eq!((reports_of(&talk, "web/CLAUDE.md"), &*logged(&world)), (2, ""));
}

#[test]
fn an_object_that_comes_in_pieces_is_waited_for() {
    let world = monorepo();
    let talk = begin(&world);
    let payload = load_payload(&talk, "web/CLAUDE.md");
    let mut hook = start(&mut world.command(&["hook"]), &payload[..20]);
    std::thread::sleep(std::time::Duration::from_millis(300));
    hook.feed(&payload[20..]);
    hook.ends_quietly();
    assert_eq!(reports_of(&talk, "web/CLAUDE.md"), 1);
}

#[test]
fn silence_and_half_an_object_are_given_up_on() {
    let world = monorepo();
    let waiting = [&b""[..], br#"{"session_id":"s"#].map(|input| {
        ["hook", "statusline"].map(|command| start(&mut world.command(&[command]), input))
    });
    for [hook, statusline] in waiting {
        assert_eq!(hook.ends_quietly(), "");
        assert!(statusline.ends_quietly().contains("CLAUDE.md"));
    }
    assert!(logged(&world).contains("no whole JSON object came on stdin within 3s"));
}

#[test]
fn input_that_is_no_payload_is_logged_and_changes_nothing() {
    let world = monorepo();
    let talk = begin(&world);
    let before = fs::read(talk.ledger_path()).unwrap();
    let (open, close) = ("{\"a\":[".repeat(200_000), "]}".repeat(200_000));
    let deep = format!("{open}{close}");
    let inputs: [(&[u8], _); 8] = [
        (b"", "stdin is empty"),
        (b" \r\n", "stdin is empty"),
        (br#"{"session_id":"s1","hook_ev"#, "in the middle of a JSON object"),
        (b"\x89PNG\r\n\x1a\n\0", "does not start with a JSON object"),
        (b"[1,2]", "does not start with a JSON object"),
        (br#"{"session_id":7,"hook_event_name":"Stop"}"#, "no session_id"),
        (open.as_bytes(), "in the middle of a JSON object"),
        (deep.as_bytes(), "no session_id"),
    ];
    for (input, cause) in inputs {
        let earlier = logged(&world).len();
        for args in COMMANDS {
            let ran = run(&mut world.command(args), input);
            assert_eq!((ran.code, &*ran.stderr), (0, ""), "{cause}");
            assert!(args.first() != Some(&"hook") || ran.stdout.is_empty(), "{ran:?}");
            assert!(args.first() != Some(&"statusline") || ran.stdout.contains("CLAUDE.md"));
        }
        assert!(logged(&world)[earlier..].contains(cause), "{cause}: {}", logged(&world));
    }
    assert_eq!(fs::read(talk.ledger_path()).unwrap(), before);
}

#[test]
fn a_payload_counts_whatever_its_encoding_and_its_other_fields() {
    let world = monorepo();
    let talk = begin(&world);
    let payload = load_payload(&talk, "web/CLAUDE.md");
    let with = |value: &[u8]| [b"{\"extra\":", value, b",", &payload[1..]].concat();
    let deep = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let utf16 = |extra: u16| -> Vec<u8> {
        let text = format!("\u{feff}{}\r\n", String::from_utf8(with(b"\"?\"")).unwrap());
        let units = text.encode_utf16().map(|unit| if unit == 0x3f { extra } else { unit });
        units.flat_map(u16::to_le_bytes).collect()
    };
    let inputs = [
        with(b"\"\xff\xc3\""),
        with(br#""\ud800""#),
        with(deep.as_bytes()),
        [b"\xef\xbb\xbf", &payload[..], b"\r\n"].concat(),
        [&payload[..], b"{more"].concat(),
        utf16(0xe9),
        utf16(0xd800),
    ];
    for (earlier, input) in inputs.iter().enumerate() {
        assert_eq!(run(&mut world.command(&["hook"]), input).ok(), "");
        assert_eq!(reports_of(&talk, "web/CLAUDE.md"), earlier + 1, "{}", logged(&world));
    }
}

#[test]
fn an_unknown_flag_or_event_never_blocks_the_client() {
    let world = monorepo();
    let talk = begin(&world);
    talk.hook("EventOfTomorrow", json!({"source": [], "file_path": 7}));
    assert_right(&talk);
    for args in [&["hook", "--tomorrow"][..], &["hook", "--guard=3", "x"], &["hook", "--version"]] {
        let hook = start(&mut world.command(args), &load_payload(&talk, "web/CLAUDE.md"));
        assert_eq!(hook.ends_quietly(), "");
    }
    assert_eq!(reports_of(&talk, "web/CLAUDE.md"), 3);
}

#[test]
fn a_closed_stdout_and_a_deleted_working_folder_are_no_failure() {
    let world = monorepo();
    let talk = begin(&world);
    fs::create_dir(world.path("gone")).unwrap();
    let inputs = [("statusline", talk.redraw_input()), ("hook", talk.payload("Stop", json!({})))];
    let waiting = inputs.map(|(command, input)| {
        (start(world.command(&[command]).current_dir(world.path("gone")), b""), input)
    });
    fs::remove_dir(world.path("gone")).unwrap();
    for (mut process, input) in waiting {
        drop(process.0.stdout.take());
        process.feed(&input);
        process.ends_quietly();
    }
    assert_right(&talk);
}
