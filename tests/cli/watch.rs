//! `inctx watch` in a real terminal: a tmux server of the test's own.

use std::fs;

use serde_json::json;

use crate::conversation::{Conversation, monorepo};
use crate::process::{eventually, signal};
use crate::world::{World, run};

/// Notes the terminal's modes on both sides of the run, and stays for the screen to be read.
const SCRIPT: &str = r#"cd "$1" && repo=$2 && shift 2
stty -g > before
sh -c 'echo $$ > pid && cd "$0" && exec "$@"' "$repo" "$@"
code=$?
stty -g > after
echo "exit $code"
exec cat"#;

struct Terminal<'w>(&'w World);

impl<'w> Terminal<'w> {
    fn watch(world: &'w World, args: &[&str]) -> Self {
        let folders = [&world.root, &world.repo].map(|folder| folder.to_str().unwrap());
        let session = ["new-session", "-d", "-x", "100", "-y", "30", "sh", "-c", SCRIPT, "sh"];
        let watch = [env!("CARGO_BIN_EXE_inctx"), "watch"];
        let terminal = Self(world);
        terminal.tmux(&[&session[..], &folders, &watch, args].concat());
        terminal
    }

    fn command(&self, args: &[&str]) -> std::process::Command {
        let mut tmux = self.0.program("tmux");
        tmux.env("PATH", std::env::var_os("PATH").unwrap());
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.root.join("tmux")).args(args);
        tmux
    }

    fn tmux(&self, args: &[&str]) -> String {
        run(&mut self.command(args), b"").ok()
    }

    fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    /// Waits for a screen that has each of these, whatever the spacing.
    #[track_caller]
    fn shows(&self, texts: &[&str]) -> String {
        eventually(|| {
            let screen = self.tmux(&["capture-pane", "-p", "-J"]);
            let words = screen.split_whitespace().collect::<Vec<_>>().join(" ");
            if texts.iter().all(|text| words.contains(text)) { Ok(screen) } else { Err(screen) }
        })
    }

    fn note(&self, name: &str) -> String {
        fs::read_to_string(self.0.root.join(name)).unwrap()
    }

    fn pid(&self) -> u32 {
        self.note("pid").trim().parse().unwrap()
    }

    #[track_caller]
    fn is_given_back(&self, code: i32) -> String {
        let screen = self.shows(&[&format!("exit {code}")]);
        assert_eq!(self.note("before"), self.note("after"));
        assert_eq!(self.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
        screen
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let _ = self.command(&["kill-server"]).output();
    }
}

fn begin<'w>(world: &'w World, id: &str) -> Conversation<'w> {
    let mut talk = Conversation::new(world, id);
    talk.hook_start();
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.reply();
    talk
}

#[test]
fn it_waits_for_a_session_and_then_shows_each_step() {
    let world = monorepo();
    let terminal = Terminal::watch(&world, &[]);
    terminal.shows(&["Waiting for a session in"]);
    let mut talk = begin(&world, "first");
    terminal.shows(&["Session first", "1 turn", "web/CLAUDE.md discovered"]);
    // From here on no hook runs, so only the transcript can wake it.
    talk.prompt();
    talk.read("api/a.ts");
    talk.nested("api/CLAUDE.md");
    talk.reply();
    terminal.shows(&["├ CLAUDE.md loaded", "on touching api/a.ts"]);
    talk.compact(&[]);
    terminal.shows(&["├ CLAUDE.md dropped", "1 compaction", "●━━│···"]);
    talk.prompt();
    talk.edit("api/a.ts");
    terminal.shows(&["1 edit without instructions", "●━━│···✗··"]);
    let mut helper = talk.subagent("a1");
    helper.prompt();
    talk.nested("api/CLAUDE.md");
    terminal.shows(&["├ CLAUDE.md reloaded", "Subagents (1)"]);
    helper.nested("web/CLAUDE.md");
    helper.reply();
    terminal.shows(&["[subagent a1] web/CLAUDE.md"]);
}

#[test]
fn a_named_session_is_left_only_for_its_own_clear() {
    let world = monorepo();
    let mut first = begin(&world, "first");
    let terminal = Terminal::watch(&world, &["--session", "first"]);
    terminal.shows(&["Session first"]);
    begin(&world, "other");
    first.prompt();
    terminal.shows(&["Session first", "2 turns"]);
    first.hook("SessionEnd", json!({"reason": "clear"}));
    Conversation::new(&world, "cleared").hook("SessionStart", json!({"source": "clear"}));
    terminal.shows(&["Session cleared"]);
}

#[test]
fn a_key_switches_session_and_back_to_the_latest() {
    let world = monorepo();
    let mut old = begin(&world, "old");
    old.row(json!({"type": "system", "gitBranch": "fix/login"}));
    old.append(format!("{}\n", json!({"type": "custom-title", "customTitle": "Mend the login"})));
    world.set_modified("~/.claude/projects/repo/old.jsonl", "2026-06-01T00:00:00Z");
    begin(&world, "new");
    let terminal = Terminal::watch(&world, &[]);
    terminal.shows(&["Session new"]);
    terminal.press(&["s"]);
    terminal.shows(&["old 2026-06-01 00:00 1 fix/login Mend the login"]);
    terminal.press(&["Down", "Enter"]);
    terminal.shows(&["Session old"]);
    old.prompt();
    terminal.shows(&["Session old", "2 turns"]);
    begin(&world, "newest");
    terminal.press(&["s"]);
    terminal.shows(&["newest"]);
    terminal.press(&["Home", "Enter"]);
    terminal.shows(&["Session newest"]);
    old.hook("SessionStart", json!({"source": "resume"}));
    terminal.shows(&["Session old"]);
}

#[test]
fn it_survives_a_resize_to_nothing_and_back() {
    let world = monorepo();
    begin(&world, "first");
    let terminal = Terminal::watch(&world, &[]);
    let before = terminal.shows(&["1 turn", "q quit"]);
    for (width, height, text) in [("30", "8", "q quit"), ("7", "1", "Session"), ("1", "1", "S")] {
        terminal.tmux(&["resize-window", "-x", width, "-y", height]);
        terminal.shows(&[text]);
    }
    terminal.tmux(&["resize-window", "-x", "100", "-y", "30"]);
    terminal.shows(&[&before.split_whitespace().collect::<Vec<_>>().join(" ")]);
}

#[test]
fn keys_and_signals_give_the_terminal_back() {
    let signals = [libc::SIGTERM, libc::SIGHUP, libc::SIGINT].map(Err);
    for way_out in [Ok("q"), Ok("C-c")].into_iter().chain(signals) {
        let world = monorepo();
        begin(&world, "first");
        let terminal = Terminal::watch(&world, &[]);
        terminal.shows(&["Session first"]);
        match way_out {
            Ok(key) => terminal.press(&[key]),
            Err(number) => signal(terminal.pid(), number),
        }
        terminal.is_given_back(way_out.map_or_else(|number| 128 + number, |_| 0));
    }
}

#[test]
fn an_error_is_printed_on_the_restored_terminal() {
    let world = monorepo();
    let talk = begin(&world, "first");
    let terminal = Terminal::watch(&world, &[]);
    terminal.shows(&["Session first"]);
    fs::write(talk.ledger_path(), "{\"v\":2}\n").unwrap();
    assert!(terminal.is_given_back(2).contains("first.jsonl has a later format"));
}

#[test]
fn without_a_terminal_it_names_the_commands_that_need_none() {
    let run = World::new().run(&["watch"]);
    assert_eq!((run.code, &*run.stdout), (2, ""));
    assert!(run.stderr.contains("stdout is not one") && run.stderr.contains("inctx tail -f"));
}

// This reads /proc.
#[cfg(target_os = "linux")]
#[test]
fn no_thread_wakes_while_the_session_is_only_read() {
    let world = monorepo();
    let talk = begin(&world, "first");
    let terminal = Terminal::watch(&world, &[]);
    terminal.shows(&["Session first"]);
    let wakings = || -> Vec<String> {
        let threads = fs::read_dir(format!("/proc/{}/task", terminal.pid())).unwrap().flatten();
        let status = threads.map(|own| fs::read_to_string(own.path().join("status")).unwrap());
        let status = status.collect::<String>();
        status.lines().filter(|line| line.contains("ctxt_switches")).map(str::to_owned).collect()
    };
    eventually(|| {
        let before = wakings();
        talk.status();
        std::thread::sleep(std::time::Duration::from_millis(1500));
        if wakings() == before { Ok(()) } else { Err("it keeps waking".to_owned()) }
    });
}
