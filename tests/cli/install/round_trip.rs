//! Install, then uninstall.

use std::fs;

use super::*;

/// Our entries alone tell how these were.
const ORDINARY: &[&str] = &[
    "{}",
    "{}\n",
    r#"{"model":"opus"}"#,
    "{ \"a\": [1,2] , \"b\": \"\\u00e9\" }\n\n",
    "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}\r\n",
    r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"echo inctx"}]}]},"z":1}"#,
    "{\n \"hooks\": {\n  \"Stop\": [ {\"hooks\": []} ]\n }\n}",
    r#"{"statusLine": {"padding": 0, "command": "jq -r '\"$\\(.a)\"' # é", "type": "command"}}"#,
    r#"{"hooks": 1, "hooks": {"Other": []}}"#,
];

/// Only the record does.
const PECULIAR: &[&str] = &[
    "",
    " \n",
    "{\n}\n",
    r#"{"hooks": { }, "statusLine": null}"#,
    "{\"hooks\": {\"Stop\": [\n]}}",
    r#"{"statusLine": {"type": "command", "command": "echo \u00e9 \/"}}"#,
];

#[test]
fn the_same_bytes_come_back() {
    let utf16 = "\u{feff}{\"a\": \"é\"}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = ORDINARY.iter().chain(PECULIAR).map(|text| text.as_bytes().to_vec());
    for original in texts.chain([utf16, b"{\"a\": \"\xe9\"}".to_vec()]) {
        let world = World::new();
        let path = world.write(SETTINGS, &original);
        install(&world, &[]);
        install(&world, &["--guard"]);
        assert!(fs::read(&path).unwrap().len() > original.len());
        uninstall(&world, &[]);
        assert_eq!(fs::read(&path).unwrap(), original, "{}", String::from_utf8_lossy(&original));
    }
}

#[test]
fn they_come_back_when_the_record_is_lost() {
    for original in ORDINARY {
        let world = World::new();
        world.write(SETTINGS, original);
        install(&world, &["--guard"]);
        fs::remove_dir_all(&world.state).unwrap();
        uninstall(&world, &[]);
        assert_eq!(world.read(SETTINGS), *original);
    }
}

#[test]
fn edits_made_in_between_stay() {
    let world = World::new();
    let original = "{\n  \"model\": \"opus\",\n  \"hooks\": {}\n}\n";
    let edited =
        |text: &str| text.replace("opus", "haiku").replace("\n}\n", ",\n  \"new\": 1\n}\n");
    world.write(SETTINGS, original);
    install(&world, &[]);
    world.write(SETTINGS, edited(&world.read(SETTINGS)));
    uninstall(&world, &[]);
    assert_eq!(world.read(SETTINGS), edited(original));
}

#[test]
fn a_statusline_chosen_since_stays() {
    let world = World::new();
    world.write(SETTINGS, r#"{"statusLine":{"type":"command","command":"echo old"}}"#);
    install(&world, &[]);
    edit(&world, SETTINGS, |settings| settings["statusLine"]["command"] = "echo new".into());
    uninstall(&world, &[]);
    assert_eq!(json(&world, SETTINGS)["statusLine"]["command"], "echo new");
}
