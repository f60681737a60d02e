//! Installing from an npm package or the plugin, whose folders do not last.

use std::fs;

use super::*;
use crate::world::{Run, run};

const COPY: &str = if cfg!(windows) {
    "~/.local/share/inctx/bin/inctx.exe"
} else {
    "~/.local/share/inctx/bin/inctx"
};
pub const NPM: (&str, &str) = ("~/.npm/_npx/1/node_modules/inctx-linux-x64", "package.json");
pub const PLUGIN: (&str, &str) = ("~/inctx-plugin", ".claude-plugin/plugin.json");

/// Puts the program in a package with this folder and manifest, and gives its path.
pub fn packaged(world: &World, (folder, manifest): (&str, &str)) -> PathBuf {
    world.write(&format!("{folder}/{manifest}"), r#"{"name": "inctx"}"#);
    let program = world.path(&format!("{folder}/bin/inctx{}", std::env::consts::EXE_SUFFIX));
    fs::create_dir(program.parent().unwrap()).unwrap();
    if cfg!(windows) {
        fs::copy(BINARY, &program).unwrap();
    } else {
        // Another process copies it: a file that a sibling test's fork holds open cannot be run.
        run(world.program("cp").arg(BINARY).arg(&program), b"").ok();
    }
    program
}

fn start(world: &World, program: &PathBuf, args: &[&str]) -> Run {
    run(world.program(program).args(args), b"")
}

#[test]
fn the_settings_name_a_copy_that_outlasts_the_package() {
    for package in [NPM, PLUGIN] {
        let world = World::new();
        let before = "{\r\n\t\"model\": \"opus\"\r\n}";
        world.write(SETTINGS, before);
        let program = packaged(&world, package);
        assert!(start(&world, &program, &["install", "--dry-run"]).ok().contains("be copied to"));
        assert_eq!(start(&world, &program, &["install"]).code, 2, "there is nobody to ask");
        assert!(!world.path(COPY).exists());

        start(&world, &program, &["install", "--yes"]).ok();
        assert!(start(&world, &program, &["install"]).ok().contains("Already installed"));
        fs::remove_dir_all(world.path(package.0)).unwrap();
        let hook = &json(&world, SETTINGS)["hooks"]["Stop"][0]["hooks"][0]["command"];
        assert_eq!(hook, world.path(COPY).to_str().unwrap());

        assert!(start(&world, &world.path(COPY), &["--version"]).ok().starts_with("inctx "));
        uninstall(&world, &[]);
        assert_eq!(world.read(SETTINGS), before);
        assert!(!world.path("~/.local/share/inctx").exists());
    }
}

#[test]
fn an_upgrade_replaces_the_copy_and_leaves_the_settings() {
    let world = World::new();
    let program = packaged(&world, NPM);
    start(&world, &program, &["install", "--yes"]).ok();
    let settings = world.read(SETTINGS);
    world.write(COPY, "an earlier version");
    start(&world, &program, &["install", "--yes"]).ok();
    assert_eq!(world.read(SETTINGS), settings);
    assert!(fs::read(world.path(COPY)).unwrap() == fs::read(BINARY).unwrap());
}

#[test]
fn the_copy_stays_while_another_project_names_it() {
    let mut world = World::new();
    let program = packaged(&world, NPM);
    start(&world, &program, &["install", "--yes"]).ok();
    start(&world, &program, &["install", "--yes", "--scope", "local"]).ok();
    let project = std::mem::replace(&mut world.repo, world.home.clone());
    uninstall(&world, &[]);
    assert!(world.path(COPY).exists());
    world.repo = project;
    uninstall(&world, &["--scope", "local"]);
    assert!(!world.path(COPY).exists());
}

#[test]
fn where_no_copy_can_be_made_the_settings_stay() {
    let world = World::new();
    world.write("~/.local/share", "a file in the way");
    let run = start(&world, &packaged(&world, NPM), &["install", "--yes"]);
    assert!(run.code == 2 && run.stderr.contains("XDG_DATA_HOME"), "{run:?}");
    assert!(!world.path(SETTINGS).exists());
}

#[test]
fn somebody_elses_manifest_makes_no_package() {
    let world = World::new();
    let program = packaged(&world, ("~/dotfiles", "package.json"));
    world.write("~/dotfiles/package.json", r#"{"name": "dotfiles"}"#);
    start(&world, &program, &["install", "--yes"]).ok();
    assert!(world.read(SETTINGS).contains(program.to_str().unwrap()));
}
