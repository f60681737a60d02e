//! `inctx audit`: a planted fault and a near miss for each rule, then the report and its options.

mod base;
mod conflict;
mod content;
mod definitions;
mod evidence;
mod fix;
mod hierarchy;
mod history;
mod imports;
mod paths;
mod report;
mod rules;
mod safety;
mod stale;
mod symbols;

use serde_json::Value;

use crate::world::World;

/// A world with these files. A name alone is a file of one line of code.
fn project(files: &[(&str, &str)], sources: &str) -> World {
    let world = World::new();
    for name in sources.split_whitespace() {
        world.write(name, "export const value = 1;\n");
    }
    for (name, text) in files {
        world.write(name, text);
    }
    world
}

/// A committed project that is too large and too old to count as new, with these files on top.
fn grown(files: &[(&str, &str)]) -> World {
    let sources: String = (0..110).map(|number| format!("lib/part{number}.py ")).collect();
    let world = project(files, &sources);
    commit(&world, "2026-01-01");
    add_empty_commits(&world, 10);
    world
}

fn add_empty_commits(world: &World, count: usize) {
    let commit = "commit refs/heads/longer\ncommitter T <t@example.org> 1767268800 +0000\ndata 0\n";
    let head = crate::world::run(world.git().args(["rev-parse", "HEAD"]), b"").ok();
    let stream =
        format!("{commit}from {}\n\n{}", head.trim(), format!("{commit}\n").repeat(count - 1));
    crate::world::run(world.git().args(["fast-import", "--quiet"]), stream.as_bytes()).ok();
    git(world, &["symbolic-ref", "HEAD", "refs/heads/longer"]);
}

/// Deletes files, and commits that with every other change.
fn delete(world: &World, files: &[&str]) {
    git(world, &[&["rm", "-q"], files].concat());
    commit(world, "2026-01-02");
}

fn report(world: &World) -> Value {
    world.json(&["audit", "--format", "json", "--fail-on", "never"])
}

/// The findings of a rule or a family, as `severity path:line message | fix`.
fn found(world: &World, rule: &str) -> Vec<String> {
    let report = report(world);
    let findings = report["findings"].as_array().unwrap().iter();
    let text = |finding: &Value, key: &str| finding[key].as_str().unwrap().to_owned();
    let line = |f: &Value| {
        let [severity, path, message, fix] =
            ["severity", "path", "message", "fix"].map(|key| text(f, key));
        format!("{severity} {path}:{} {message} | {fix}", f["line"])
    };
    findings.filter(|finding| text(finding, "rule").starts_with(rule)).map(line).collect()
}

/// The rule finds exactly as many faults as there are `expected` texts, each holding its text.
#[track_caller]
fn expect(world: &World, rule: &str, expected: &[&str]) {
    let found = found(world, rule);
    let holds = found.iter().zip(expected).all(|(found, text)| found.contains(text));
    assert!(holds && found.len() == expected.len(), "expected {expected:#?}, found {found:#?}");
}

/// Writes each text as the root file in turn: every fault is found once, and no near miss at all.
#[track_caller]
fn tells_apart(world: &World, rule: &str, faults: &[&str], near_misses: &[&str]) {
    let cases = faults.iter().map(|text| (text, 1)).chain(near_misses.iter().map(|text| (text, 0)));
    let wrong = cases.filter_map(|(text, count)| {
        world.write("CLAUDE.md", format!("# Shop\n\n{text}\n"));
        let found = found(world, rule);
        (found.len() != count).then(|| format!("{text:?} gave {found:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

/// So many distinct lines.
fn lines(topic: &str, count: usize) -> String {
    (1..=count).map(|number| format!("- Note {number} on {topic}\n")).collect()
}

#[track_caller]
fn git(world: &World, args: &[&str]) {
    git_on(world, "2026-01-01", args);
}

#[track_caller]
fn git_on(world: &World, day: &str, args: &[&str]) {
    let mut git = world.git();
    let time = format!("{day}T12:00:00Z");
    git.env("GIT_AUTHOR_DATE", &time).env("GIT_COMMITTER_DATE", &time);
    git.args(args);
    crate::world::run(&mut git, b"").ok();
}

/// Commits everything, in a new repository if need be.
#[track_caller]
fn commit(world: &World, day: &str) {
    git(world, &["init", "-q"]);
    git(world, &["add", "-A"]);
    git_on(world, day, &["commit", "-q", "--allow-empty", "-m", "Change"]);
}
