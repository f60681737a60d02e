use std::process::Command;
use std::thread::sleep;

use super::*;

/// Longer than the slack of the clocks, so that two commands do not overlap.
const PAUSE: Duration = Duration::from_millis(45);

/// A checkout on `main`, whose branch `other` differs in `a` and has `extra` too.
struct TestCheckout {
    _folder: tempfile::TempDir,
    root: PathBuf,
}

impl TestCheckout {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = paths::real(folder.path()).join("repo");
        std::fs::create_dir(&root).unwrap();
        let repo = Self { _folder: folder, root };
        repo.run(
            "export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
             git init -qb main; git config user.name A; git config user.email a@example.com
             mkdir api; echo a > a; echo b > 'api/b é'; echo built > .gitignore; echo old > ../old
             git add .; git commit -qm one; git checkout -qb other
             echo other > a; echo extra > extra; git add .; git commit -qm two; git checkout -q main",
        );
        repo
    }

    fn run(&self, command: &str) -> ShellRun {
        let started = Timestamp::now();
        let mut shell = Command::new("sh");
        shell.args(["-ec", command]).current_dir(&self.root).env_clear();
        shell.env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{command}: {output:?}");
        let cwd = self.root.to_str().unwrap().to_owned();
        let run = ShellRun { command: command.to_owned(), cwd, started, ended: Timestamp::now() };
        sleep(PAUSE);
        run
    }

    fn edits_of(&self, runs: &[ShellRun]) -> Vec<Vec<String>> {
        let changes = during(&self.root.join("api"), runs);
        assert!(changes.is_complete);
        let name = |path: &PathBuf| path.strip_prefix(&self.root).unwrap().display().to_string();
        changes.by_run.iter().map(|files| files.iter().map(name).collect()).collect()
    }

    fn edits(&self, command: &str) -> Vec<String> {
        self.edits_of(&[self.run(command)]).remove(0)
    }

    /// The edits of a script whose text the command line does not show.
    fn script_edits(&self, script: &str) -> Vec<String> {
        self.edits_of(&[ShellRun { command: "./script".into(), ..self.run(script) }]).remove(0)
    }
}

#[test]
fn an_edit_is_found_however_it_is_made() {
    let repo = TestCheckout::new();
    assert_eq!(repo.edits("for f in api/*; do echo x >> \"$f\"; done"), ["api/b é"]);
    assert_eq!(repo.edits("cp -p ../old a"), ["a"]);
    assert_eq!(repo.edits("cp -p ../old a; chmod +x a"), ["a"]);
    assert_eq!(repo.edits("mv ../old a"), ["a"]);
    assert_eq!(
        repo.edits("mkdir new; echo x > new/.file; touch -t 200101010000 new/.file"),
        ["new/.file"]
    );
    assert_eq!(repo.edits("chmod -x a; echo x > b; chmod +x b"), ["b"]);
}

#[test]
fn each_run_gets_its_own_files() {
    let repo = TestCheckout::new();
    let first = repo.run("echo 1 > a");
    repo.run("echo 2 > by-hand");
    let runs = [first, repo.run("cat a"), repo.run("echo 3 > c")];
    assert_eq!(repo.edits_of(&runs), [vec!["a"], vec![], vec!["c"]]);
}

#[test]
fn ignored_files_links_and_other_worktrees_are_no_edits() {
    let repo = TestCheckout::new();
    repo.run("git worktree add -q .claude/worktrees/w; echo private >> .git/info/exclude; printf '*.log\n!kept.log' > api/.gitignore");
    let command = "mkdir built; touch built/x private api/x.log api/kept.log .claude/worktrees/w/new; ln -s a link";
    let run = repo.run(command);
    assert_eq!(repo.edits_of(std::slice::from_ref(&run)), [["api/kept.log"]]);
    let inside = ShellRun { cwd: format!("{}/.claude/worktrees/w", run.cwd), ..run };
    assert_eq!(repo.edits_of(&[inside]), [[".claude/worktrees/w/new"]]);
}

#[test]
fn the_work_of_git_is_no_edit_even_in_a_script() {
    let crlf = "git config core.autocrlf true";
    let conflict = "echo mine > a; git commit -qam mine";
    let dirty = "echo dirty > a; echo new > new";
    for (before, script) in [
        ("", "git checkout -q other"),
        ("", "git checkout -q other; git checkout -q main"),
        ("", "git checkout -q other -- a"),
        ("", "git merge -q other"),
        ("", "git merge -q --squash other"),
        ("", "git clone -q . vendored"),
        ("git gc -q", "git reset -q --hard other"),
        ("echo x > x; git add x; git commit -qm x", "git rebase -q other"),
        (crlf, "git switch -q other"),
        (conflict, "git merge other || true"),
        (dirty, "git restore a"),
        (dirty, "git stash -qu; sleep 0.02; git stash pop -q"),
        ("", "echo a > a; git add a"),
    ] {
        let repo = TestCheckout::new();
        repo.run(before);
        assert_eq!(repo.script_edits(script), [""; 0], "{script}");
    }
}

#[test]
fn an_edit_beside_the_work_of_git_is_found() {
    for (script, edited) in [
        ("git checkout -qb x; echo new > a; git commit -qam x", "a"),
        ("echo new > a; GIT_COMMITTER_DATE=2020-02-01T00:00:00Z git commit -qam x", "a"),
        ("git checkout -q other; echo edits > a", "a"),
        ("git checkout -q other; echo new > 'api/b é'; git add .", "api/b é"),
        ("cp a copy; git add copy", "copy"),
        ("git gc -q; cp a copy; git add copy", "copy"),
    ] {
        assert_eq!(TestCheckout::new().script_edits(script), [edited], "{script}");
    }
}

#[test]
fn a_hostile_repository_runs_nothing_and_stalls_nothing() {
    let repo = TestCheckout::new();
    repo.run("mkdir zero; ln -s /dev/zero zero/.gitignore; ln -s .. api/up");
    let run = repo.run(
        "echo new > a; git add a; echo newer > a; mkfifo api/.gitignore
         echo '* filter=x' > .git/info/attributes; git config filter.x.clean 'touch ../ran'
         git config core.fsmonitor 'touch ../ran'",
    );
    assert_eq!(repo.edits_of(&[run]), [["a"]]);
    assert!(!repo.root.join("../ran").exists());
}

#[test]
fn a_spent_budget_is_reported_and_a_reader_spends_none() {
    let repo = TestCheckout::new();
    assert!(!within(&repo.root, &[repo.run("touch a")], 2).is_complete);
    assert!(within(&repo.root, &[repo.run("cat a")], 0).is_complete);
}

#[test]
fn only_a_command_that_can_write_needs_a_walk() {
    for command in [
        "ls -la 2>/dev/null | sort | head",
        "for f in *.rs; do wc -l $f; done",
        "find . -name '*.rs'",
        "git -C api stash && git pull --rebase 2>&1; chmod +x a",
        "git commit -m \"$(cat <<'EOF'\nUse `a`\nEOF\n)\"",
    ] {
        assert!(!may_change_files(command), "{command}");
    }
    for command in [
        "cat a > b",
        "A=1 make",
        "echo \"$(./edit)\"",
        "find . -exec sed -i s/a/b/ {} +",
        "sort -uo a a",
        "git apply fix.patch",
        "git show other:a > a",
        "if true; then python3 - <<END\nEND\nfi",
    ] {
        assert!(may_change_files(command), "{command}");
    }
}
