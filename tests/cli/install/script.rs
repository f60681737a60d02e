//! `install.sh`, with a stand-in for cargo that installs the binary under test.

use super::*;
use crate::world::{Run, run};

const INSTALLED: &str = "~/my root/bin/inctx";

/// A world whose PATH has the tools that the script needs, less `missing`.
fn world_without(missing: &str) -> World {
    let world = World::new();
    let cargo = format!(
        r#"[ "$1" = install ] || exit 1
        for root; do :; done
        mkdir -p "$root/bin" && ln -sf '{BINARY}' "$root/bin/inctx""#
    );
    for (name, body) in [("cargo", cargo.as_str()), ("cc", "")] {
        if name != missing {
            script_at(&world, &format!("~/tools/{name}"), body);
        }
    }
    for tool in ["cat", "dirname", "grep", "ln", "mkdir", "rm"] {
        let found = run(world.program("sh").args(["-c", &format!("command -v {tool}")]), b"").ok();
        link(&world, &format!("~/tools/{tool}"), found.trim());
    }
    world
}

fn script(world: &World, args: &[&str]) -> Run {
    let mut command = world.program("/bin/sh");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh")).args(args);
    command.env("PATH", world.path("~/tools")).env("CARGO_INSTALL_ROOT", world.path("~/my root"));
    run(&mut command, b"")
}

#[test]
fn it_installs_twice_and_uninstalls_twice() {
    let world = world_without("");
    world.write(SETTINGS, "{}");
    assert!(script(&world, &["--yes", "--guard"]).ok().contains("my root/bin to your PATH"));
    let first = world.read(SETTINGS);
    assert!(first.contains("--guard") && first.contains(world.path(INSTALLED).to_str().unwrap()));
    script(&world, &["--yes"]).ok();
    assert_eq!(world.read(SETTINGS), first);
    for _ in 0..2 {
        script(&world, &["--yes", "--uninstall"]).ok();
        assert!(world.read(SETTINGS) == "{}" && !world.path(INSTALLED).exists());
    }
}

#[test]
fn it_names_what_is_missing() {
    for (missing, named) in [("cargo", "cargo is missing"), ("cc", "(cc) is missing")] {
        let run = script(&world_without(missing), &["--yes"]);
        assert!(run.code == 2 && run.stderr.contains(named), "{run:?}");
    }
}

#[test]
fn a_dry_run_installs_nothing() {
    let world = world_without("");
    script(&world, &["--dry-run"]).ok();
    assert!(!world.path(INSTALLED).exists() && !world.path(SETTINGS).exists());
}

#[test]
fn a_binary_that_is_still_registered_stays() {
    let world = world_without("");
    script(&world, &["--yes"]).ok();
    script(&world, &["--yes", "--scope", "local"]).ok();
    assert_eq!(script(&world, &["--uninstall"]).code, 2, "there is nobody to ask");
    assert!(script(&world, &["--uninstall", "--yes"]).ok().contains("local settings still use it"));
    assert!(world.path(INSTALLED).exists());
}

/// A world without Rust, with an archive that holds `program` and the checksum of that archive.
fn world_with_archive(program: &str) -> World {
    let world = world_without("cargo");
    script_at(&world, "inctx-1/inctx", program);
    let pack = "tar czf 'my inctx.tar.gz' inctx-1 && shasum -a 256 my* > SHA256SUMS";
    run(world.program("sh").args(["-c", pack]), b"").ok();
    world
}

fn script_without_rust(world: &World, args: &[&str]) -> Run {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh");
    run(world.program("/bin/sh").arg(script).args(args), b"")
}

#[test]
fn an_archive_needs_no_rust_and_upgrades_an_earlier_build_in_its_place() {
    let world = world_with_archive(r#"echo "ran $*""#);
    let said = script_without_rust(&world, &["my inctx.tar.gz", "--yes"]).ok();
    assert!(said.contains("ran install --yes") && world.path("~/.local/bin/inctx").exists());
    script_without_rust(&world, &["--uninstall"]).ok();
    assert_eq!(std::fs::read_dir(world.path("~/.local/bin")).unwrap().count(), 0);

    script_at(&world, "~/.cargo/bin/inctx", "echo earlier");
    script_without_rust(&world, &["my inctx.tar.gz"]).ok();
    assert_eq!(world.read("~/.cargo/bin/inctx"), world.read("inctx-1/inctx"));
}

#[test]
fn a_bad_archive_leaves_the_earlier_program() {
    let world = world_with_archive("exit 126");
    world.write("~/.local/bin/inctx", "earlier");
    let refusal = |archive: &str| {
        let run = script_without_rust(&world, &[archive]);
        assert_eq!((run.code, &*world.read("~/.local/bin/inctx")), (2, "earlier"));
        assert_eq!(std::fs::read_dir(world.path("~/.local/bin")).unwrap().count(), 1);
        run.stderr
    };
    assert!(refusal("my inctx.tar.gz").contains("does not start here"));
    assert!(refusal("other.tar.gz").contains("there is no file"));
    world.write("my inctx.tar.gz", "cut short");
    assert!(refusal("my inctx.tar.gz").contains("does not match its checksum"));
    world.write("SHA256SUMS", "");
    assert!(refusal("my inctx.tar.gz").contains("could not be unpacked"));
}
