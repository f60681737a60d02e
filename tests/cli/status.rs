//! The window by owner in `status`, and the agreement of its counts with the line's.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::conversation::{Conversation, monorepo};
use crate::world::{World, run};

fn begin(world: &World) -> Conversation<'_> {
    let mut talk = Conversation::new(world, "s");
    talk.hook_start();
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.reply();
    talk
}

fn use_skill(talk: &mut Conversation, name: &str) {
    let body = "Tag the release first. ".repeat(50);
    let file = talk.world.write(&format!(".claude/skills/{name}/SKILL.md"), &body);
    let folder = file.parent().unwrap().display();
    let text = format!("Base directory for this skill: {folder}\n\n{body}");
    talk.row(json!({"type": "user", "isMeta": true, "message": {"role": "user", "content": text}}));
}

fn line(talk: &Conversation, segments: &str, columns: &str) -> String {
    let mut command = talk.world.command(&["statusline", "--segments", segments]);
    run(command.env("COLUMNS", columns), &talk.redraw_input()).ok().trim_end().to_owned()
}

fn page(world: &World, args: &[&str], columns: &str) -> String {
    run(world.command(&["status"]).args(args).env("COLUMNS", columns), b"").ok()
}

#[test]
fn the_groups_and_the_conversation_add_up_to_the_apis_count() {
    let world = monorepo();
    let mut talk = begin(&world);
    use_skill(&mut talk, "deploy");
    talk.reply();
    let window = &talk.status()["window"];
    let groups = window["groups"].as_array().unwrap();
    let names: Vec<_> = groups.iter().map(|group| [&group["owner"], &group["kind"]]).collect();
    assert_eq!(json!(names), json!([["project", "skill"], ["project", "file"]]));
    let injected: u64 = groups.iter().map(|group| group["tokens"].as_u64().unwrap()).sum();
    assert_eq!(window["conversation_tokens"], 10_000 - injected);
    assert!(line(&talk, "skills", "200").starts_with("1 skill: deploy ("));
    for args in [&[][..], &["--items"]] {
        let page = page(&world, args, "60");
        assert!(page.contains("project: 1 skill") && page.contains("\ndeploy "), "{page}");
        let mut below_heading = page.lines().skip_while(|line| !line.is_empty());
        assert!(below_heading.all(|line| line.width() <= 60), "{page}");
    }
}

#[test]
fn a_conversation_of_unknown_size_is_left_out_with_the_reason() {
    let world = monorepo();
    let mut talk = begin(&world);
    let first_reply = talk.last.clone();
    let is_left_out = |talk: &Conversation, reason: &str| {
        assert_eq!(talk.status()["window"]["conversation_tokens"], Value::Null);
        let page = page(&world, &[], "200");
        assert!(page.contains(reason) && !page.contains("Share"), "{page}");
    };
    talk.prompt();
    talk.reply();
    talk.last = first_reply;
    talk.prompt();
    is_left_out(&talk, "no request has followed the rewind");
    talk.usage = json!({"input_tokens": 3});
    talk.reply();
    is_left_out(&talk, "the API counted 3 tokens");
    talk.compact(&[]);
    is_left_out(&talk, "no request has followed the compaction");
}

#[test]
fn the_line_and_status_count_the_same_dropped_files() {
    let world = monorepo();
    let mut talk = begin(&world);
    talk.read("api/a.ts");
    talk.nested("api/CLAUDE.md");
    talk.nested("api/conventions.md");
    talk.reply();
    talk.compact(&[]);
    assert_eq!(line(&talk, "dropped", "80"), "dropped: api, api/conventions.md");
    assert_eq!(line(&talk, "dropped", "10"), "2 dropped");
    assert!(page(&world, &[], "80").contains("with 2 files dropped"));
}

#[test]
fn a_stub_is_missed_only_while_its_import_is() {
    let world = monorepo();
    world.write("api/CLAUDE.md", "@conventions.md\n");
    let mut talk = begin(&world);
    talk.read("api/a.ts");
    talk.nested("api/CLAUDE.md");
    talk.nested("api/conventions.md");
    talk.reply();
    talk.compact(&[]);
    assert_eq!(line(&talk, "dropped", "10"), "2 dropped");
    talk.prompt();
    talk.nested("api/conventions.md");
    talk.edit("api/a.ts");
    talk.reply();
    assert_eq!(line(&talk, "dropped,blind", "80"), "");
    assert_eq!(talk.file("api/CLAUDE.md")["needless_stub"], true);
    assert!(!page(&world, &[], "80").contains("dropped"));
}
