//! What `trim plan` proposes and leaves alone, and what `apply` then writes.

use serde_json::json;

use super::{
    API, END, ROOT, SCOPED, STYLE, actions, apply, commit, contents, kinds, project, session,
};

#[test]
fn a_rule_about_one_language_gets_paths_and_only_when_named() {
    let world = project(&[("CLAUDE.md", ROOT), (".claude/rules/python.md", STYLE)]);
    let (actions, before) = (actions(&world), contents(&world.repo));
    assert_eq!(kinds(&actions), ["scope"]);
    assert!(actions[0]["tokens_saved"].as_i64().unwrap() > 0);
    assert_eq!(actions[0]["uncovered_edits"], 1);
    assert_eq!(world.run(&["trim", "apply"]).code, 1);
    world.run(&["trim", "apply", "--yes"]).ok();
    assert_eq!(contents(&world.repo), before);
    apply(&world, &actions);
    assert_eq!(world.read(".claude/rules/python.md"), format!("{SCOPED}\n{STYLE}"));
}

#[test]
fn a_section_moves_with_its_links_its_imports_and_its_line_ends() {
    let section = format!("{API}See @docs/errors.md too.\n\n");
    let world = project(&[("CLAUDE.md", &format!("{ROOT}{section}{END}").replace('\n', "\r\n"))]);
    apply(&world, &actions(&world));
    assert_eq!(world.read("CLAUDE.md"), format!("{ROOT}{END}").replace('\n', "\r\n"));
    let moved = section.replace("docs/", "../../docs/").replace('\n', "\r\n");
    assert_eq!(world.read("src/api/CLAUDE.md"), moved.trim_end().to_owned() + "\r\n");
}

#[test]
fn mixed_evidence_and_a_general_prohibition_keep_a_section_in_place() {
    for addition in
        ["- The page `web/app.ts` shows them.", "- Never push to main.", "- Log everywhere."]
    {
        let world = project(&[("CLAUDE.md", &format!("{ROOT}{API}{addition}\n\n{END}"))]);
        assert!(actions(&world).is_empty(), "{addition}");
    }
}

#[test]
fn text_for_all_agents_stays_in_an_agents_md() {
    let text = format!("{ROOT}{API}{END}");
    let world = project(&[("CLAUDE.md", "@AGENTS.md\n"), ("AGENTS.md", &text)]);
    apply(&world, &actions(&world));
    assert!(world.read("src/api/AGENTS.md").starts_with("## Handlers"));
    assert_eq!(world.read("src/api/CLAUDE.md"), "@AGENTS.md\n");
}

#[test]
fn repeated_text_goes_only_where_the_other_copy_always_loads() {
    let own = "Components live beside their tests.\n";
    let world = project(&[
        ("CLAUDE.md", &format!("{ROOT}{END}")),
        ("web/CLAUDE.md", &format!("{own}\n{END}")),
        ("src/CLAUDE.md", own),
    ]);
    world.run(&["trim", "apply", "--yes"]).ok();
    assert_eq!([world.read("web/CLAUDE.md"), world.read("src/CLAUDE.md")], [own, own]);
}

#[test]
fn a_whole_copy_goes_unless_its_link_works_only_from_its_own_folder() {
    let text =
        format!("# Words\n\nThis rule builds on [the basics](basics.md) of the team.\n\n{END}");
    let copies = [(".claude/rules/words.md", &*text), (".claude/rules/z/words.md", &*text)];
    let world = project(&copies);
    world.run(&["trim", "apply", "--yes"]).ok();
    assert!(!world.path(".claude/rules/z/words.md").exists());
    assert_eq!(world.read(".claude/rules/words.md"), text);

    let world = project(&[copies[0], copies[1], (".claude/rules/z/basics.md", "Be brief.\n")]);
    world.run(&["trim", "apply", "--yes"]).ok();
    assert_eq!(world.read(".claude/rules/z/words.md"), text);
}

#[test]
fn a_file_that_keeps_being_dropped_comes_up_and_an_unused_skill_is_unlisted() {
    let skill = "---\ndescription: Ships the shop to its servers.\n---\nShip it.\n";
    let world = project(&[
        ("CLAUDE.md", ROOT),
        ("web/CLAUDE.md", END),
        (".claude/skills/ship/SKILL.md", skill),
        (".claude/skills/used/SKILL.md", skill),
    ]);
    for id in ["a", "b", "c", "d", "e"] {
        let mut talk = session(&world, id);
        talk.read("web/app.ts");
        let body = format!(
            "Base directory for this skill: {}\n\nShip it.",
            world.path(".claude/skills/used").display()
        );
        talk.row(
            json!({"type": "user", "isMeta": true, "message": {"role": "user", "content": body}}),
        );
        talk.compact(&[]);
        talk.edit("web/app.ts");
        talk.reply();
    }
    let planned = actions(&world);
    assert_eq!(kinds(&planned), ["promote", "unlist"]);
    let summary = &apply(&world, &planned)["summary"];
    assert_eq!(summary["before"]["uncovered_edits"].as_array().unwrap().len(), 5);
    assert_eq!(summary["after"]["uncovered_edits"], json!([]));
    assert_eq!(world.read("CLAUDE.md"), format!("{ROOT}@web/CLAUDE.md\n"));
    assert!(
        world
            .read(".claude/skills/ship/SKILL.md")
            .contains("servers.\ndisable-model-invocation: true\n---")
    );
    assert!(actions(&world).is_empty());
}

#[test]
fn an_edited_plan_is_checked_and_applied_and_writes_nothing_else() {
    let world = project(&[("CLAUDE.md", &format!("{ROOT}{END}"))]);
    let mut plan = world.json(&["trim", "plan", "--json"]);
    let path = world.path("~/plan.json");
    let apply = ["trim", "apply", "--yes", "--plan", path.to_str().unwrap()];
    for name in ["../out.md", ".git/x.md", "web/app.ts", "docs/errors.md"] {
        plan["writes"] = json!([{"file": name, "text": "x"}]);
        world.write("~/plan.json", plan.to_string());
        assert_eq!(world.run(&apply).code, 2, "{name}");
    }
    plan["writes"] =
        json!([{"file": "CLAUDE.md", "text": ROOT}, {"file": "web/CLAUDE.md", "text": END}]);
    world.write("~/plan.json", plan.to_string());
    let check = world.json(&["trim", "check", "--json", "--plan", path.to_str().unwrap()]);
    assert!(check["after"]["launch_tokens"].as_u64() < check["before"]["launch_tokens"].as_u64());
    assert_eq!(check["loads_nowhere"], json!([]));
    world.run(&apply).ok();
    assert_eq!(world.read("web/CLAUDE.md"), END);
}

#[test]
fn a_file_that_is_not_utf8_is_named_and_left_alone() {
    let world = project(&[("CLAUDE.md", ROOT)]);
    let utf16: Vec<_> = STYLE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.write(".claude/rules/python.md", [&[0xff, 0xfe], &utf16[..]].concat());
    world.write("web/CLAUDE.md", b"Spell it caf\xe9.\n");
    commit(&world, &[]);

    let plan = world.json(&["trim", "plan", "--json"]);
    assert_eq!(plan["actions"], json!([]));
    assert_eq!(plan["summary"]["not_utf8"], json!([".claude/rules/python.md", "web/CLAUDE.md"]));
    let shown = world.run(&["trim", "plan"]).stdout;
    assert!(shown.contains("web/CLAUDE.md is left alone, as it is not plain UTF-8"), "{shown}");
}

// Windows needs a privilege to make a link.
#[cfg(unix)]
#[test]
fn a_link_is_written_through_inside_the_project_and_never_out_of_it() {
    let text = format!("{ROOT}{API}{END}");
    let world = project(&[("AGENTS.md", &text)]);
    let link = world.path("CLAUDE.md");
    std::os::unix::fs::symlink(world.write("~/outside.md", &text), &link).unwrap();
    assert!(actions(&world).is_empty());

    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("AGENTS.md", &link).unwrap();
    apply(&world, &actions(&world));
    assert!(link.is_symlink());
    assert_eq!(world.read("AGENTS.md"), format!("{ROOT}{END}"));
}
