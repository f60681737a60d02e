//! `install` and `uninstall`.

mod client;
mod entries;
mod files;
pub mod packages;
mod plugin;
mod round_trip;
mod script;
mod teammates;

use std::path::PathBuf;

use serde_json::Value;

use crate::world::World;

pub const SETTINGS: &str = "~/.claude/settings.json";
pub const BINARY: &str = env!("CARGO_BIN_EXE_inctx");

/// [`BINARY`] as the settings name it.
fn binary() -> String {
    crate::world::spelled(std::path::absolute(BINARY).unwrap()).to_str().unwrap().to_owned()
}

pub fn install(world: &World, more: &[&str]) -> String {
    world.run(&[&["install", "--yes"], more].concat()).ok()
}

pub fn uninstall(world: &World, more: &[&str]) -> String {
    world.run(&[&["uninstall", "--yes"], more].concat()).ok()
}

pub fn json(world: &World, name: &str) -> Value {
    serde_json::from_str(&world.read(name)).unwrap()
}

pub fn edit(world: &World, name: &str, change: impl FnOnce(&mut Value)) {
    let mut settings = json(world, name);
    change(&mut settings);
    world.write(name, serde_json::to_string_pretty(&settings).unwrap());
}

/// Makes a symlink, with its folder.
pub fn link(world: &World, name: &str, target: impl AsRef<std::path::Path>) -> PathBuf {
    let path = world.path(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, &path).unwrap();
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(target, &path).unwrap();
    path
}

/// Makes an executable shell script.
pub fn script_at(world: &World, name: &str, body: &str) -> PathBuf {
    let path = world.write(name, "");
    // Written by another process: a file that a sibling test's fork holds open cannot be run.
    let mut write = world.program("sh");
    write.args(["-c", r#"cat > "$0" && chmod +x "$0""#]).arg(&path);
    crate::world::run(&mut write, format!("#!/bin/sh\n{body}\n").as_bytes()).ok();
    path
}

/// Every file that we keep for the one settings file.
fn kept(world: &World) -> Vec<PathBuf> {
    let list = |folder| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    list(world.state.join("installs")).flat_map(list).collect()
}
