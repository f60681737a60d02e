//! Skills, commands, agents and hooks.

use super::{delete, expect, grown, lines, project, tells_apart};

fn definition(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}\n---\n{body}\n")
}

#[test]
fn what_the_client_will_not_list_is_found_and_what_is_hidden_on_purpose_is_not() {
    let files = [
        (".claude/skills/group/deep/SKILL.md", &*definition("deep", "")),
        (".claude/skills/flat.md", &*definition("flat", "")),
        (".claude/skills/fine/SKILL.md", &*definition("fine", "")),
        (
            ".claude/skills/quiet/SKILL.md",
            "---\ndescription: Q\ndisable-model-invocation: true\n---\n",
        ),
        (".claude/agents/mute.md", "---\nname: mute\n---\nReview.\n"),
    ];
    let expected = ["warning .claude/agents/mute.md:1 the agent", "a flat file", "too deep"];
    expect(&project(&files, ""), "skill/", &expected);
}

#[test]
fn a_definition_is_checked_for_secrets_paths_commands_and_imports() {
    let token = format!("ghp_{}", "q7Lm2Xv9Rt4Zp8Kd3Wn6Hs1Jb5Yc0Fg7Ua2E");
    let skill = definition(
        "ship",
        "Read `src/old.ts` and [the steps](steps.md). Take notes as `NOTES.md` does.",
    );
    let world = grown(&[
        (".claude/skills/ship/SKILL.md", &skill),
        (".claude/agents/a.md", &definition("a", &format!("Sign in with {token}."))),
        (".claude/commands/c.md", "Run `npm run gone`.\n\nFollow @lib/gone.md and @lib/part1.py\n"),
        ("package.json", "{}"),
        ("src/old.ts", "x"),
        ("NOTES.md", "x"),
    ]);
    delete(&world, &["src/old.ts", "NOTES.md"]);
    expect(&world, "secret", &["error .claude/agents/a.md:5"]);
    expect(
        &world,
        "stale/path",
        &["`src/old.ts` was deleted", "warning .claude/skills/ship/SKILL.md:5 `steps.md`", "info "],
    );
    expect(&world, "stale/command", &["warning .claude/commands/c.md:1"]);
    expect(&world, "import/missing", &["warning .claude/commands/c.md:3 `@lib/gone.md`"]);
}

// This needs symlinks.
#[cfg(unix)]
#[test]
fn a_skill_that_links_out_of_the_project_is_named_and_not_read() {
    let world = project(
        &[
            ("../far/SKILL.md", &definition("far", "Read [this](private.md).")),
            (".claude/skills/README.md", ""),
        ],
        "",
    );
    std::os::unix::fs::symlink("../../../far", world.path(".claude/skills/far")).unwrap();
    expect(&world, "", &["leads outside the project"]);
}

#[test]
fn a_skill_or_an_agent_that_is_named_must_be_there() {
    let world = grown(&[
        (".claude/skills/cut-release/SKILL.md", &definition("cut-release", "")),
        (".claude/skills/deploy/SKILL.md", &definition("deploy", "")),
        (".claude/agents/critic.md", &definition("critic", "")),
    ]);
    delete(&world, &[".claude/skills/cut-release/SKILL.md", ".claude/agents/critic.md"]);
    let faults = [
        "Run `/cut-release`.",
        "Use the cut-release skill.",
        "Ask the `critic` agent.",
        "Use the `triage` skill.",
    ];
    let near_misses = [
        "Use the `deploy` skill, then `/compact`.",
        "Ask the `general-purpose` agent, or use the `tools:lint` skill.",
        "The `cut-release` skill was removed.",
        "The server answers at `/health`.",
        "Use the `triage` skill of the support plugin.",
    ];
    tells_apart(&world, "stale/", &faults, &near_misses);
}

#[test]
fn a_hook_needs_its_script() {
    let world = project(&[(".gitignore", "local/\n")], "hooks/there.sh");
    for (command, expected) in [
        (
            r#""$CLAUDE_PROJECT_DIR"/hooks/gone.sh"#,
            &["`hooks/gone.sh` does not exist, so this Stop hook"][..],
        ),
        ("hooks/there.sh && python3 -u hooks/gone.py", &["hooks/gone.py"]),
        ("[ -f hooks/gone.sh ] && hooks/gone.sh", &[]),
        ("./local/mine.sh; ~/bin/a.sh; npx prettier --write src/a.ts", &[]),
    ] {
        let settings = serde_json::json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}});
        world.write(".claude/settings.json", settings.to_string());
        expect(&world, "stale/hook", expected);
    }
}

#[test]
fn an_agents_md_with_content_of_its_own_must_load() {
    let own = "- Mail goes through the queue\n".repeat(6);
    let world = project(&[("CLAUDE.md", &lines("the shop", 9)), ("AGENTS.md", &own)], "");
    expect(&world, "file/", &["warning AGENTS.md:1 `AGENTS.md` never loads"]);
    for harmless in [lines("the shop", 9), "Read CLAUDE.md first.\n".to_owned()] {
        world.write("AGENTS.md", harmless);
        expect(&world, "file/", &[]);
    }
    world.write("AGENTS.md", own);
    world.write("CLAUDE.md", "@AGENTS.md\n");
    expect(&world, "file/", &[]);
}
