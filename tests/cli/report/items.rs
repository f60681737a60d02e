//! Cost by item and by owner, and the advice on what is never used or repeated.

use serde_json::json;

use super::*;

const SETTINGS: &str = ".claude/settings.json";

/// A project with two skills and a hook that runs on every prompt.
fn equipped() -> World {
    let world = World::new();
    world.write("CLAUDE.md", text_of(200));
    for name in ["deploy", "lint"] {
        world.write(
            &format!(".claude/skills/{name}/SKILL.md"),
            "---\ndescription: x\n---\nDo it.\n",
        );
    }
    let hooks = json!({"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "remind"}]}]}});
    world.write(SETTINGS, format!("{hooks:#}"));
    world
}

fn remind(talk: &mut Conversation, text: &str) {
    talk.attachment(json!({
        "type": "hook_success", "hookEvent": "UserPromptSubmit", "hookName": "UserPromptSubmit",
        "command": "remind", "content": text,
    }));
}

fn use_lint(talk: &mut Conversation, text: &str) {
    talk.tool("Skill", json!({"skill": "lint"}), "Launching skill: lint");
    let folder = talk.world.path(".claude/skills/lint");
    let body = [
        json!({"type": "text", "text": format!("Base directory for this skill: {}\n\n{text}", folder.display())}),
    ];
    talk.row(json!({"type": "user", "isMeta": true, "turnCompanion": true, "message": {"role": "user", "content": body}}));
}

/// Three turns with the same reminder. Three skills are listed, and only `lint` is used.
fn work<'w>(world: &'w World, id: &str) -> Conversation<'w> {
    let mut talk = begin(world, id, &["CLAUDE.md"]);
    let names = ["deploy", "lint", "tools:<b>"];
    let listing = names.map(|name| format!("- {name}:{}", text_of(150))).join("\n");
    talk.attachment(json!({"type": "skill_listing", "content": listing, "names": names}));
    remind(&mut talk, &text_of(50));
    use_lint(&mut talk, "Do it.");
    talk.reply();
    for _ in 0..2 {
        talk.prompt();
        remind(&mut talk, &text_of(50));
        talk.reply();
    }
    talk
}

#[track_caller]
fn row<'r>(report: &'r Value, list: &str, field: &str, value: &str) -> &'r Value {
    let found = report[list].as_array().unwrap().iter().find(|row| row[field] == value);
    found.unwrap_or_else(|| panic!("{value} is not in {:#}", report[list]))
}

fn sum(rows: &Value, field: &str) -> u64 {
    rows.as_array().unwrap().iter().map(|row| row[field].as_u64().unwrap()).sum()
}

#[test]
fn owners_add_up_the_files_and_the_items_and_the_files_totals_stay_their_own() {
    let world = equipped();
    work(&world, "s");
    let report = report(&world);
    assert_eq!(report["billed_tokens"], 4 * 200);
    let all = 4 * 200 + sum(&report["items"], "billed_tokens");
    assert_eq!(report["injected_billed_tokens"], all);
    assert_eq!(sum(&report["owners"], "billed_tokens"), all);
    let deploy = row(&report, "items", "name", "deploy");
    let unused = json!({"files": 1, "items": 4, "unused_tokens": deploy["billed_tokens"]});
    assert_has(row(&report, "owners", "owner", "project"), unused);
    assert_has(row(&report, "items", "name", "lint"), json!({"uses": 1, "never_used": false}));
}

#[test]
fn advice_names_the_setting_or_line_and_stops_once_a_session_goes_without_the_item() {
    let world = equipped();
    let time = work(&world, "first").time;
    let before = report(&world);
    for (kind, how) in [
        ("unlist", "Set skillOverrides.deploy to \"user-invocable-only\""),
        ("disable_plugin", "claude plugin disable tools"),
        ("quiet_hook", ".claude/settings.json:3, move it from UserPromptSubmit to SessionStart"),
    ] {
        let advice = row(&before, "advice", "kind", kind);
        assert!(advice["how"].as_str().unwrap().contains(how), "{advice:#}");
        assert!(advice["change_usd"].as_f64().unwrap() < 0.0, "{advice:#}");
    }

    let mut talk = Conversation::new(&world, "second");
    talk.time = time;
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.reply();
    let after = report(&world);
    let kinds: Vec<_> =
        after["advice"].as_array().unwrap().iter().map(|advice| &advice["kind"]).collect();
    assert_eq!(kinds, ["shorten"]);
}

#[test]
fn a_skill_that_costs_more_than_any_file_is_to_be_shortened() {
    let world = equipped();
    let mut talk = begin(&world, "s", &["CLAUDE.md"]);
    use_lint(&mut talk, &text_of(5_000));
    talk.reply();
    let path = json!(world.path(".claude/skills/lint/SKILL.md"));
    assert_eq!(row(&report(&world), "advice", "kind", "shorten_skill")["path"], path);
}

#[test]
fn a_fork_adds_only_its_own_runs_of_a_hook_and_a_new_text_is_no_repeat() {
    let world = equipped();
    let mut fork = work(&world, "a-parent").fork("b-fork");
    for text in [text_of(50), "Something else.".to_owned()] {
        fork.prompt();
        remind(&mut fork, &text);
        fork.reply();
    }
    let report = report(&world);
    let hook = row(&report, "items", "kind", "hook_output");
    assert_has(hook, json!({"loads": 5, "uses": 5, "repeats": 3, "requests": 6}));
    assert_eq!(row(&report, "items", "kind", "skill")["uses"], 1);
}

#[test]
fn the_csv_keeps_to_files_unless_another_table_is_asked_for() {
    let world = equipped();
    work(&world, "s");
    assert_eq!(world.run(&["report", "--csv"]).ok().lines().count(), 2);
    let report = report(&world);
    for (by, list) in [("item", "items"), ("owner", "owners")] {
        let text = world.run(&["report", "--csv", "--by", by]).ok();
        let mut table = csv::Reader::from_reader(text.as_bytes());
        let headings = table.headers().unwrap().clone();
        let rows: Vec<_> = table.records().map(Result::unwrap).collect();
        assert_eq!(rows.len(), report[list].as_array().unwrap().len());
        for (cells, fields) in rows.iter().zip(report[list].as_array().unwrap()) {
            for (heading, cell) in headings.iter().zip(cells) {
                match fields.get(heading).unwrap() {
                    Value::Number(number) => {
                        assert!(
                            (cell.parse::<f64>().unwrap() - number.as_f64().unwrap()).abs() < 1e-6
                        );
                    }
                    Value::Bool(flag) => assert_eq!(cell, flag.to_string()),
                    other => assert_eq!(cell, other.as_str().unwrap_or(""), "{heading}"),
                }
            }
        }
    }
}

#[test]
fn the_terminal_and_the_page_show_owners_and_items() {
    let world = equipped();
    work(&world, "s");
    for columns in [60, 80, 120] {
        let mut command = world.command(&["report"]);
        let shown = crate::world::run(command.env("COLUMNS", columns.to_string()), b"").ok();
        assert!(shown.lines().all(|line| line.chars().count() <= columns), "{shown}");
        for part in ["plugin:tools", "Listed and never used", "UserPromptSubmit (hook"] {
            assert!(shown.contains(part), "{part}: {shown}");
        }
    }
    world.run(&["report", "--html", "page.html"]).ok();
    let page = world.read("page.html");
    for part in ["Cost by owner", "Cost by item", "skillOverrides.deploy", "tools:&lt;b&gt;"] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_launch_with_no_prompt_is_no_session() {
    let world = equipped();
    let hooks_only = Conversation::new(&world, "hooks");
    hooks_only.hook_start();
    hooks_only.hook_load("CLAUDE.md", "session_start");
    let mut rows_only = Conversation::new(&world, "rows");
    rows_only.attachment(json!({"type": "hook_success", "hookEvent": "SessionStart", "hookName": "SessionStart:startup", "command": "greet", "content": "Hello."}));
    rows_only.launch(&["CLAUDE.md"]);
    assert_has(&report(&world), json!({"sessions": [], "files": [], "items": []}));
}
