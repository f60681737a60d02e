//! `inctx explain`. What each test expects to load is what client 2.1.358 sent for such a tree.

mod agents;
mod imports;
// These need symlinks.
#[cfg(unix)]
mod links;
mod listing;
mod output;
mod scopes;
mod settings;

use serde_json::Value;

use crate::world::{self, World};

fn tree(files: &[(&str, &str)]) -> World {
    let world = World::new();
    world.write(".git/HEAD", "ref: refs/heads/main\n");
    for (name, text) in files {
        world.write(name, text);
    }
    world
}

fn scoped(glob: &str, body: &str) -> String {
    format!("---\npaths: \"{glob}\"\n---\n{body}")
}

struct Answer<'a> {
    world: &'a World,
    json: Value,
}

fn explain<'a>(world: &'a World, args: &[&str]) -> Answer<'a> {
    explain_in(world, "", args, &[])
}

fn explain_in<'a>(world: &'a World, cwd: &str, args: &[&str], env: &[(&str, &str)]) -> Answer<'a> {
    let mut command = world.command(&[&["explain", "--json"], args].concat());
    std::fs::create_dir_all(world.path(cwd)).unwrap();
    command.current_dir(world.path(cwd)).envs(env.iter().copied());
    Answer { world, json: serde_json::from_str(&world::run(&mut command, b"").ok()).unwrap() }
}

impl Answer<'_> {
    /// In the spelling of `World::path`.
    fn name(&self, entry: &Value) -> String {
        let path = self.world.redact(entry["path"].as_str().unwrap());
        path.replace("[ROOT]/repo/", "").replace("[ROOT]/home", "~").replace("[ROOT]", "..")
    }

    fn files(&self, at_launch: bool) -> Vec<String> {
        let files = self.json["files"].as_array().unwrap().iter();
        files.filter(|file| file["at_launch"] == at_launch).map(|file| self.name(file)).collect()
    }

    fn at_launch(&self) -> Vec<String> {
        self.files(true)
    }

    fn on_touch(&self) -> Vec<String> {
        self.files(false)
    }

    #[track_caller]
    fn cause(&self, name: &str) -> &str {
        let mut skipped = self.json["skipped"].as_array().unwrap().iter();
        let miss = skipped.find(|miss| self.name(miss) == name);
        miss.unwrap_or_else(|| panic!("{name} is no near miss: {:#}", self.json))["cause"]
            .as_str()
            .unwrap()
    }
}

const NOTHING: [&str; 0] = [];

/// The default `MEMORY.md` of the world's repository.
fn memory_index(world: &World) -> String {
    let slug = world.repo.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!("~/.claude/projects/{slug}/memory/MEMORY.md")
}
