//! `inctx trim`.

mod check;
mod plan;
mod properties;
mod subjects;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::conversation::Conversation;
use crate::world::{self, World};

const STYLE: &str = "# Python style\n\nGive every function type hints and a docstring.\n";
const SCOPED: &str = "---\npaths:\n  - \"**/*.py\"\n---\n";
const API: &str = "## Handlers in `src/api/`\n\n\
    - Each handler checks the tenant first, as `src/api/users.py` does.\n\
    - Errors follow [the guide](docs/errors.md), and carry a stable code.\n\
    - Lists are paged with a cursor, fifty rows at a time.\n\n";
const ROOT: &str = "# Shop\n\nWrite short commit messages in the imperative.\n\n";
const END: &str = "## Style\n\nPrefer plain words in names and messages.\n";

/// A project with code in two folders, and these instruction files, all committed.
fn project(files: &[(&str, &str)]) -> World {
    let world = World::new();
    for name in ["src/api/users.py", "src/api/orders.py", "web/app.ts", "docs/errors.md"] {
        world.write(name, "x\n");
    }
    git(&world, &["init", "-q"]);
    commit(&world, files);
    world
}

fn commit(world: &World, files: &[(&str, &str)]) {
    for (name, text) in files {
        world.write(name, text);
    }
    git(world, &["add", "-A"]);
    git(world, &["commit", "-qm", "Work"]);
}

fn git(world: &World, args: &[&str]) {
    world::run(world.git().args(args), b"").ok();
}

/// A session that has had its first prompt.
fn session<'w>(world: &'w World, id: &str) -> Conversation<'w> {
    let mut talk = Conversation::new(world, id);
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk
}

fn actions(world: &World) -> Vec<Value> {
    world.json(&["trim", "plan", "--json"])["actions"].as_array().unwrap().clone()
}

fn kinds(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["kind"].as_str().unwrap()).collect()
}

fn apply(world: &World, actions: &[Value]) -> Value {
    let ids: Vec<_> = actions.iter().map(|action| action["id"].as_str().unwrap()).collect();
    world.json(&["trim", "apply", "--yes", "--json", "--only", &ids.join(",")])
}

/// Every file and folder of the work tree, with its bytes.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with(".git") {
            found.extend(contents(&path));
        }
        found.insert(path.clone(), std::fs::read(&path).unwrap_or_default());
    }
    found
}

/// The rule and the file of each finding of the audit that is a warning or worse.
fn warnings(world: &World) -> BTreeSet<String> {
    let audit: Value = serde_json::from_str(&world.run(&["audit", "--json"]).stdout).unwrap();
    let findings = audit["findings"].as_array().unwrap().iter();
    let serious = findings.filter(|finding| finding["severity"] != "info");
    serious.map(|finding| format!("{} {}", finding["rule"], finding["path"])).collect()
}
