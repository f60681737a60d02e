//! `inctx report`, over transcripts that were written with inctx not installed unless a test says so.

mod advice;
mod figures;
mod forks;
mod items;
mod output;
mod sessions;

use serde_json::{Value, json};

use crate::conversation::Conversation;
use crate::world::World;

fn report(world: &World) -> Value {
    world.json(&["report", "--json"])
}

#[track_caller]
fn file(world: &World, report: &Value, name: &str) -> Value {
    let path = json!(world.path(name));
    let file = report["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
    file.unwrap_or_else(|| panic!("{name} is not in {report:#}")).clone()
}

/// Asserts the fields that `expected` has.
#[track_caller]
fn assert_has(found: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&found[field], value, "{field} of {found:#}");
    }
}

#[track_caller]
fn assert_usd(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-12, "{found} is not {expected}");
}

/// A text of exactly this many tokens.
fn text_of(tokens: usize) -> String {
    " a".repeat(tokens)
}

/// A conversation whose first prompt has sent these launch files.
fn begin<'w>(world: &'w World, id: &str, launch: &[&str]) -> Conversation<'w> {
    let mut talk = Conversation::new(world, id);
    talk.prompt();
    talk.launch(launch);
    talk
}

/// Whole turns of one request each.
fn chat(talk: &mut Conversation, turns: usize) {
    for _ in 0..turns {
        talk.prompt();
        talk.reply();
    }
}

/// Five requests. `api/CLAUDE.md` is in the second, and then is dropped for two turns, in the last
/// of which `api/a.ts` is edited.
fn lose_the_api_file<'w>(world: &'w World, id: &str, launch: &[&str]) -> Conversation<'w> {
    let mut talk = begin(world, id, launch);
    talk.read("api/a.ts");
    talk.nested("api/CLAUDE.md");
    talk.reply();
    talk.compact(&[]);
    talk.launch(launch);
    chat(&mut talk, 1);
    talk.prompt();
    talk.edit("api/a.ts");
    talk.reply();
    talk
}
