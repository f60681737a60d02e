//! A sealed place to run the binary: a scratch home and repository, a set clock, no other variable.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

pub const NOW: &str = "2026-06-15T12:00:00Z";

pub struct World {
    _scratch: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub repo: PathBuf,
    pub state: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = spelled(scratch.path().canonicalize().unwrap());
        let [home, repo, state] = ["home", "repo", "state"].map(|name| spelled(root.join(name)));
        fs::create_dir(&home).unwrap();
        fs::create_dir(&repo).unwrap();
        Self { _scratch: scratch, root, home, repo, state }
    }

    /// A name is relative to the repository, or to the home after `~/`.
    pub fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("~/") {
            Some(rest) => spelled(self.home.join(rest)),
            None => spelled(self.repo.join(name)),
        }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Sets a file's modification time, given as in RFC 3339.
    pub fn set_modified(&self, name: &str, time: &str) {
        let file = fs::File::options().write(true).open(self.path(name)).unwrap();
        let time: jiff::Timestamp = time.parse().unwrap();
        file.set_modified(time.try_into().unwrap()).unwrap();
    }

    /// Writes inctx's own configuration file.
    pub fn configure(&self, toml: impl AsRef<[u8]>) {
        fs::write(self.root.join("config.toml"), toml).unwrap();
    }

    /// Any program, in the repository, with the sealed environment.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.repo).env_clear();
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin").env("TZ", "UTC").env("NO_COLOR", "1");
        command.env("HOME", &self.home).env("INCTX_STATE_DIR", &self.state).env("INCTX_NOW", NOW);
        command.env("INCTX_CONFIG", self.root.join("config.toml"));
        command.env("INCTX_MANAGED_DIR", self.root.join("managed"));
        if cfg!(windows) {
            command.env("USERPROFILE", &self.home).env("TEMP", std::env::temp_dir());
            for name in ["PATH", "SystemRoot"] {
                command.env(name, std::env::var_os(name).unwrap());
            }
        }
        command
    }

    /// Git, with an author so that it can commit.
    pub fn git(&self) -> Command {
        let mut git = self.program("git");
        git.env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]);
        git
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_inctx"));
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        run(&mut self.command(args), b"")
    }

    /// The JSON that a command prints, which must succeed.
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(args).ok()).unwrap()
    }

    /// Makes output the same in every run, for snapshots.
    pub fn redact(&self, text: &str) -> String {
        text.replace(self.root.to_str().unwrap(), "[ROOT]")
    }
}

/// A path as inctx prints it, which on Windows is not as the system does.
pub fn spelled(path: PathBuf) -> PathBuf {
    if !cfg!(windows) {
        return path;
    }
    path.to_str().unwrap().trim_start_matches(r"\\?\").replace('\\', "/").into()
}

pub fn run(command: &mut Command, stdin: &[u8]) -> Run {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // A command may exit before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let output = child.wait_with_output().unwrap();
    Run {
        code: output.status.code().expect("ended by a signal"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Run {
    /// The output of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }
}
