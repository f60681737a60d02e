//! `inctx dream`, on small planted folders. The day is 2026-06-15.

mod actions;
mod index;
mod plan_file;
mod rebuild;
mod repository;
mod safety;
mod signals;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use crate::world::{Run, World};

/// The modification time of every planted note.
const WRITTEN: &str = "2026-06-01T09:00:00.123456Z";

/// A world with a memory folder at `~/memory`.
struct Bed {
    world: World,
    dir: PathBuf,
}

type Files = BTreeMap<PathBuf, (Vec<u8>, SystemTime, fs::Permissions)>;

impl Bed {
    fn new(notes: &[(&str, &str)]) -> Self {
        let world = World::new();
        let bed = Self { dir: world.path("~/memory"), world };
        fs::create_dir(&bed.dir).unwrap();
        notes.iter().for_each(|(name, text)| bed.write(name, text));
        bed
    }

    /// A folder that calls for every kind of action.
    fn untidy() -> Self {
        let bed = Self::new(&[
            (
                "MEMORY.md",
                "# Memory\n\nThe team sits in Lisbon.\n\n- [Gone](gone.md) - was here\n- [Old](old.md) - past\n",
            ),
            ("db_port.md", "The port is 5433.\n"),
            ("db_pool.md", "The pool holds 20 connections.\n"),
            (
                "feedback_pnpm.md",
                "Always use pnpm for installs.\n\n**Why:** npm broke the lockfile.\n",
            ),
            ("old.md", "# Old importer (obsolete)\n\nIt read CSV files from a share.\n"),
            ("sub/outage.md", "---\ndate: 2026-03-10\n---\nThe queue broke yesterday.\n"),
        ]);
        bed.world.write("CLAUDE.md", "# Tools\n\n- Always use pnpm for installs.\n");
        bed
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.world.write(&format!("~/memory/{name}"), content);
        let written = WRITTEN.parse::<jiff::Timestamp>().unwrap().try_into().unwrap();
        fs::File::options().write(true).open(path).unwrap().set_modified(written).unwrap();
    }

    fn read(&self, name: &str) -> String {
        self.world.read(&format!("~/memory/{name}"))
    }

    fn command(&self, args: &[&str]) -> std::process::Command {
        self.world.command(&[&["dream", "--dir", self.dir.to_str().unwrap()], args].concat())
    }

    fn run(&self, args: &[&str]) -> Run {
        crate::world::run(&mut self.command(args), b"")
    }

    /// The JSON of a command that ran, whether or not it had findings.
    fn json(&self, args: &[&str]) -> Value {
        let run = self.run(&[args, &["--json"]].concat());
        assert!(run.code < 2, "{}", run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }

    fn audited(&self, name: &str) -> Value {
        let audit = self.json(&["audit"]);
        audit["files"].as_array().unwrap().iter().find(|file| file["name"] == name).unwrap().clone()
    }

    fn actions(&self, kind: &str) -> Vec<Value> {
        let plan = self.json(&["plan"]);
        plan["actions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|action| action["kind"] == kind)
            .cloned()
            .collect()
    }

    fn apply_only(&self, action: &Value) -> Value {
        self.json(&["apply", "--yes", "--only", action["id"].as_str().unwrap()])
    }

    /// Approves the full rebuild of the index, and returns the new index.
    fn rebuild(&self) -> String {
        let rebuild = self.actions("index").pop().unwrap();
        assert_eq!(rebuild["safe"], false);
        self.run(&["apply", "--yes", "--only", rebuild["id"].as_str().unwrap()]).ok();
        self.read("MEMORY.md")
    }

    /// Runs git in the repository, and returns what it printed.
    fn git(&self, args: &str) -> String {
        crate::world::run(self.world.git().args(args.split(' ')), b"").ok()
    }

    fn files(&self) -> Files {
        files(&self.dir)
    }

    fn all_text(&self) -> String {
        self.files().into_values().map(|(bytes, ..)| String::from_utf8(bytes).unwrap()).collect()
    }

    /// Runs a command that must stop with this message and change nothing.
    #[track_caller]
    fn refuses(&self, args: &[&str], message: &str) {
        let before = (files(&self.world.home), files(&self.world.repo));
        let run = self.run(args);
        assert_eq!(run.code, 2, "{}", run.stdout);
        assert!(run.stderr.contains(message), "{}", run.stderr);
        assert_eq!((files(&self.world.home), files(&self.world.repo)), before);
    }
}

fn files(dir: &Path) -> Files {
    let mut found = Files::new();
    for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
        let metadata = path.symlink_metadata().unwrap();
        if metadata.is_dir() {
            found.extend(files(&path));
        } else {
            let bytes = fs::read(&path).unwrap_or_default();
            found.insert(path, (bytes, metadata.modified().unwrap(), metadata.permissions()));
        }
    }
    found
}

fn failed_checks(report: &Value) -> Vec<&str> {
    let failed = report["checks"].as_array().unwrap().iter().filter(|check| check["pass"] == false);
    failed.map(|check| check["name"].as_str().unwrap()).collect()
}
