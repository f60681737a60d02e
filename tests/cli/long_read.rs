//! A long transcript is parsed ahead on a second thread, which must change no answer.

use serde_json::json;

use crate::conversation::{Conversation, monorepo};

/// Enough tool output that reading goes on in the second thread.
fn fill(talk: &mut Conversation) {
    for _ in 0..20 {
        talk.tool("Bash", json!({"command": "make test"}), &"passed \"one\"\n".repeat(70_000));
    }
}

#[test]
fn a_file_that_only_the_transcript_names_is_known_from_that_row_on() {
    let world = monorepo();
    world.write("notes/style.txt", "Tabs.");
    let mut talk = Conversation::new(&world, "long");
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    fill(&mut talk);
    talk.nested("notes/style.txt");
    talk.compact(&[]);
    talk.tool("Read", json!({"file_path": world.path("notes/style.txt")}), "1\tTabs.");
    fill(&mut talk);
    talk.reply();
    assert_eq!(talk.status()["requests"], 42);
    assert_eq!(talk.brief("notes/style.txt"), "reloaded 1/2/21");
}
