//! `inctx why`, over transcripts that were written with inctx not installed.

use serde_json::{Value, json};

use crate::conversation::{Conversation, monorepo};
use crate::world::{self, World};

const SKILL: &str = ".claude/skills/deploy/SKILL.md";

/// The verdict on the first rule of each edit.
#[track_caller]
fn verdicts(world: &World, subject: &str) -> Vec<String> {
    let answer = world.json(&["why", subject, "--json"]);
    let edits = answer["edits"].as_array().unwrap().iter();
    edits.map(|edit| edit["rules"][0]["verdict"].as_str().unwrap().to_owned()).collect()
}

fn begin<'w>(world: &'w World, id: &str) -> Conversation<'w> {
    let mut talk = Conversation::new(world, id);
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk
}

/// Edits `api/` before its file has loaded, while it is in context, and after it was dropped.
fn three_edits<'w>(world: &'w World, id: &str) -> Conversation<'w> {
    let mut talk = begin(world, id);
    talk.edit("api/a.ts");
    talk.nested("api/CLAUDE.md");
    talk.edit("api/a.ts");
    talk.compact(&[]);
    talk.launch(&["CLAUDE.md"]);
    talk.edit("api/b.ts");
    talk.reply();
    talk
}

/// Commits everything at this time, and gives the commit.
fn commit(world: &World, time: &str) -> String {
    let git = |args: &str| {
        let mut git = world.git();
        git.args(args.split(' ')).env("GIT_COMMITTER_DATE", time);
        world::run(&mut git, b"").ok()
    };
    git("init -q");
    git("add -A");
    git("commit -qm change");
    git("rev-parse HEAD").trim().to_owned()
}

#[test]
fn each_edit_says_whether_the_file_was_there_and_why_not() {
    let world = monorepo();
    three_edits(&world, "s").edit("web/c.ts");
    assert_eq!(verdicts(&world, "api/CLAUDE.md"), ["never_triggered", "in_context", "dropped"]);
    insta::assert_snapshot!(world.run(&["why", "checks", "the", "tenant"]).ok());

    let edits = &world.json(&["why", "b.ts", "--json"])["edits"];
    assert_eq!(edits.as_array().unwrap().len(), 1);
    assert_eq!(edits[0]["path"], json!(world.path("api/b.ts")));
    assert_eq!(edits[0]["had"], json!([world.path("CLAUDE.md")]));
    let missing = [world.path("api/CLAUDE.md"), world.path("api/conventions.md")];
    assert_eq!(edits[0]["missing"], json!(missing));
}

#[test]
fn a_subagent_has_its_own_context_and_a_fork_repeats_no_edit() {
    let world = monorepo();
    let mut talk = begin(&world, "a-parent");
    talk.read("api/a.ts");
    talk.nested("api/CLAUDE.md");
    talk.edit("api/a.ts");
    let mut agent = talk.subagent("x1");
    agent.prompt();
    agent.edit("api/a.ts");
    let mut fork = talk.fork("b-fork");
    fork.time = agent.time;
    fork.prompt();
    fork.edit("api/a.ts");

    let seen = |args: &[&str]| -> Value {
        let answer = world.json(&[&["why", "api/CLAUDE.md", "--json"], args].concat());
        let edits = answer["edits"].as_array().unwrap().iter();
        edits
            .map(|edit| json!([edit["session_id"], edit["agent"], edit["had"] != json!([])]))
            .collect()
    };
    let by_fork = json!(["b-fork", null, true]);
    assert_eq!(seen(&[]), json!([["a-parent", null, true], ["a-parent", "x1", false], by_fork]));
    assert_eq!(seen(&["--session", "b-"]), json!([by_fork, by_fork]));
    assert_eq!(seen(&["--since", &fork.time.to_string()]), json!([by_fork]));
    assert_eq!(verdicts(&world, "CLAUDE.md"), ["in_context", "not_sent", "in_context"]);
}

#[test]
fn words_are_judged_by_the_version_that_was_sent() {
    let world = World::new();
    world.write("CLAUDE.md", "Run the tests.\nUse tabs.\n");
    let first = commit(&world, "2026-06-01T00:00:00Z");
    let mut talk = begin(&world, "s");
    talk.edit("a.ts");
    world.write("CLAUDE.md", "Run the tests.\nNever log tokens.\n\n<!-- Ask first. -->\n");
    commit(&world, "2026-06-15T11:00:00Z");

    // The transcript has the text, and git has it too once the transcript is gone.
    for is_deleted in [false, true] {
        if is_deleted {
            std::fs::remove_file(&talk.transcript).unwrap();
        }
        let answer = world.json(&["why", "run the TESTS", "--json"]);
        assert_eq!(answer["edits"][0]["rules"][0]["commit"], first);
        assert_eq!(verdicts(&world, "never log tokens"), ["not_in_version"]);
        assert_eq!(verdicts(&world, "use tabs"), ["in_context"]);
    }
    // The folder is moved away, since wine cannot delete git's read-only files.
    std::fs::rename(world.path(".git"), world.path("~/old.git")).unwrap();
    assert_eq!(verdicts(&world, "never log tokens"), ["unknown"]);
    assert!(!std::fs::read_to_string(talk.ledger_path()).unwrap().contains("tabs"));
}

#[test]
fn words_that_the_client_leaves_out_were_not_there() {
    let world = World::new();
    let file = "---\nowner: billing team\n---\nRun the tests.\n\n<!-- Ask first. -->\n";
    let path = world.write("CLAUDE.md", file);
    let mut talk = Conversation::new(&world, "s");
    talk.prompt();
    let sent = json!({"path": path, "type": "Project", "content": "Run the tests."});
    talk.attachment(json!({"type": "instructions", "files": [sent]}));
    talk.edit("a.ts");
    assert_eq!(verdicts(&world, "ask first"), ["in_comment"]);
    assert_eq!(verdicts(&world, "billing team"), ["in_frontmatter"]);
}

#[test]
fn a_skill_is_listed_then_used_then_cut() {
    let world = monorepo();
    let body = "Tag the release.\nBuild it.\nWait for the canary.\n";
    world.write(SKILL, format!("---\ndescription: Ships to production\n---\n{body}"));
    world.write(".claude/skills/team/lint/SKILL.md", "---\ndescription: Lints\n---\nLint it.\n");
    let made = commit(&world, "2026-06-01T00:00:00Z");
    let heading = format!(
        "Base directory for this skill: {}\n\n",
        world.path(".claude/skills/deploy").display()
    );

    let mut talk = begin(&world, "s");
    let listing = "- deploy: Ships to production";
    talk.attachment(json!({"type": "skill_listing", "content": listing, "names": ["deploy"]}));
    talk.edit("a.ts");
    talk.tool("Skill", json!({"skill": "deploy"}), "Launching skill: deploy");
    let content = [json!({"type": "text", "text": format!("{heading}{body}\nARGUMENTS: now")})];
    talk.row(json!({"type": "user", "isMeta": true, "turnCompanion": true, "message": {"role": "user", "content": content}}));
    talk.edit("a.ts");
    talk.compact(&[]);
    let cut = format!(
        "{heading}Tag the release.\nBui\n\n[... skill content truncated for compaction; read the file]"
    );
    let skill = json!({"name": "deploy", "path": "projectSettings:deploy", "content": cut});
    talk.attachment(json!({"type": "invoked_skills", "skills": [skill]}));
    talk.edit("a.ts");

    assert_eq!(verdicts(&world, "/deploy"), ["never_used", "in_context", "partly_in_context"]);
    assert_eq!(verdicts(&world, "the canary"), ["never_used", "in_context", "cut_off"]);
    assert_eq!(verdicts(&world, "ships to production")[0], "in_context");
    let used = &world.json(&["why", "deploy", "--json"])["edits"][1];
    assert_eq!(used["had"], json!([world.path(SKILL)]));
    assert_eq!(used["rules"][0]["commit"], made);
    let unlisted = world.run(&["why", "lint"]).ok();
    assert!(unlisted.contains("never listed (too deep"), "{unlisted}");
}

#[test]
fn a_file_that_the_client_passes_over_gets_the_cause() {
    let world = monorepo();
    world.write(".claude/settings.json", r#"{"claudeMdExcludes": ["**/web/CLAUDE.md"]}"#);
    begin(&world, "s").edit("web/a.ts");
    let shown = world.run(&["why", "beside their tests"]).ok();
    assert!(shown.contains("never loaded (excluded by `**/web/CLAUDE.md`"), "{shown}");
    let utf16: Vec<_> = "\u{feff}Use tabs.\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.write("CLAUDE.local.md", utf16);
    let shown = world.run(&["why", "use tabs"]).ok();
    assert!(shown.contains("in CLAUDE.local.md:1; today: saved as UTF-16"), "{shown}");
}

#[test]
fn an_unknown_or_ambiguous_subject_is_refused_with_a_way_out() {
    let world = monorepo();
    world.write(".claude/skills/web/SKILL.md", "---\ndescription: Web\n---\nBuild.\n");
    three_edits(&world, "s").edit("web/a.ts");
    for (subject, expected) in [
        ("a.ts", "could mean:\n  api/a.ts\n  web/a.ts\n"),
        ("web", "could mean:\n  .claude/skills/web/SKILL.md\n  ./web\n"),
        ("no such rule", "no rule has these words"),
        (" ", "the subject is empty"),
    ] {
        let run = world.run(&["why", subject]);
        assert!(run.code == 2 && run.stderr.contains(expected), "{subject}: {run:?}");
    }
    assert!(world.run(&["why", "./web"]).ok().contains("A rule was missing for 1 of 1 edit."));
}
