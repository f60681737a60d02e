use std::os::unix::fs::symlink;
use std::process::Command;

use super::*;
use crate::instructions::{LaunchOptions, Loader};

struct Repository {
    _scratch: tempfile::TempDir,
    root: PathBuf,
}

impl Repository {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let repository = Self { root: paths::real(scratch.path()), _scratch: scratch };
        repository.git(&["init", "-q"]);
        repository.write(files);
        repository
    }

    fn write(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            let path = self.root.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    fn git(&self, args: &[&str]) {
        let mut git = Command::new("git");
        git.current_dir(&self.root).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        assert!(git.args(args).status().unwrap().success());
    }

    fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "files"]);
    }

    fn head(&self) -> Tree {
        Tree::at_revision(&self.root, "HEAD").unwrap()
    }

    /// Every file that could load and every entry that could be listed, as `name=text`.
    fn loads(&self, tree: Tree) -> Vec<String> {
        let loader = Loader::with(
            &self.root,
            LaunchOptions { project_only: true, tree, ..LaunchOptions::default() },
        );
        let discovery = loader.discover();
        let mut loads = Vec::new();
        for file in loader.launch().files.iter().chain(&discovery.files) {
            let name = file.path.strip_prefix(&self.root).unwrap().display();
            loads.push(format!("{name}={}", file.text.trim()));
        }
        loads.extend(
            loader
                .listing_in(&loader.folders_with_instructions())
                .into_iter()
                .filter_map(|definition| definition.entry),
        );
        loads
    }
}

#[test]
fn a_revision_loads_what_its_checkout_did() {
    let repository = Repository::new(&[
        (".gitignore", "CLAUDE.local.md"),
        (".claude/settings.json", r#"{"claudeMdExcludes": ["**/old/**"]}"#),
        (".claude/skills/ship/SKILL.md", "---\ndescription: Ships\n---\n"),
        ("AGENTS.md", "root @docs/é.md"),
        ("CLAUDE.local.md", "mine"),
        ("docs/é.md", "imported"),
        ("shared/style.md", "style"),
        ("api/CLAUDE.md", "api"),
        ("old/CLAUDE.md", "excluded"),
    ]);
    symlink("AGENTS.md", repository.root.join("CLAUDE.md")).unwrap();
    symlink("../shared", repository.root.join(".claude/rules")).unwrap();
    repository.commit();
    let checked_out = repository.loads(Tree::default());
    assert_eq!(checked_out.len(), 6, "{checked_out:?}");

    for folder in [".claude", "api", "docs"] {
        fs::remove_dir_all(repository.root.join(folder)).unwrap();
    }
    repository.write(&[("AGENTS.md", "changed"), ("web/CLAUDE.md", "not committed")]);
    assert_ne!(repository.loads(Tree::default()), checked_out);
    assert_eq!(repository.loads(repository.head()), checked_out);
}

#[test]
fn a_plan_loads_what_it_will_once_it_is_applied() {
    let repository = Repository::new(&[("CLAUDE.md", "root"), ("api/CLAUDE.md", "api")]);
    let changes = [
        ("CLAUDE.md", "shorter"),
        ("new/deep/CLAUDE.md", "moved"),
        (".claude/rules/ts.md", "---\npaths: '*.ts'\n---\nscoped"),
    ];
    let mut plan = Tree::default();
    for (name, text) in changes {
        plan.plan_write(&repository.root.join(name), text.as_bytes());
    }
    plan.plan_removal(&repository.root.join("api/CLAUDE.md"));
    let predicted = repository.loads(plan);
    assert_eq!(predicted.len(), 3, "{predicted:?}");

    repository.write(&changes);
    fs::remove_file(repository.root.join("api/CLAUDE.md")).unwrap();
    assert_eq!(repository.loads(Tree::default()), predicted);
}

#[test]
fn a_loop_or_a_large_file_in_a_revision_fails_alone() {
    let repository = Repository::new(&[("large", "0123456789"), ("small", "ok")]);
    symlink("loop", repository.root.join("loop")).unwrap();
    repository.commit();
    let tree = repository.head();
    assert!(tree.read(&repository.root.join("loop"), 5).is_err());
    let error = tree.read(&repository.root.join("large"), 5).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::FileTooLarge);
    assert_eq!(tree.read(&repository.root.join("small"), 5).unwrap(), b"ok");
}

#[test]
fn an_unknown_revision_is_named() {
    let repository = Repository::new(&[("a", "")]);
    repository.commit();
    for name in ["nowhere", "--output=x"] {
        let error = Tree::at_revision(&repository.root, name).unwrap_err().to_string();
        assert!(error.contains(name), "{error}");
    }
}
