use super::*;

#[test]
fn the_page_has_reasons_near_misses_and_the_cost() {
    let world = tree(&[
        ("~/.claude/CLAUDE.md", "Answer briefly."),
        ("CLAUDE.md", &"Run the tests before a commit. See @docs/style.md\n".repeat(40)),
        ("AGENTS.md", "For other tools."),
        ("docs/style.md", "Prefer small functions.\n\n@naming.md (@errors.md)"),
        ("docs/errors.md", "Name the cause."),
        (".claude/rules/cursor.md", "---\nglobs: web/**\n---\nUse the design tokens."),
        (".claude/rules/sql.md", &scoped("./db/**", "Never drop a column.")),
        (".claude/rules/ts.md", &scoped("**/*.{tsx,ts}", "No default exports.")),
        ("api/CLAUDE.md", "Version every route."),
        ("api/a.ts", ""),
    ]);
    insta::assert_snapshot!(world.run(&["explain", "api/a.ts"]).ok());
}

#[test]
fn the_figures_follow_the_model() {
    let world = tree(&[("CLAUDE.md", &"Run the tests before a commit.\n".repeat(100))]);
    let figures = |model: &str| explain(&world, &["--model", model]).json;
    let (current, older) = (figures("claude-opus-5-5"), figures("claude-sonnet-4-6"));
    let number = |json: &Value, key: &str| json[key].as_f64().unwrap();
    let tokens = number(&current, "tokens");
    assert_eq!(current["files"][0]["lines"], 100);
    assert!((number(&current, "ceiling_usd") - tokens * 30.0 * 4.0 / 1e6).abs() < 1e-9);
    assert!((number(&current, "cached_usd") - tokens * (5.0 + 29.0 * 0.2) / 1e6).abs() < 1e-9);
    assert_eq!(number(&older, "tokens"), (tokens / 1.4).round());
    assert_eq!(older["tokens_estimated"], true);
    assert_eq!(figures("local-llm")["ceiling_usd"], Value::Null);
    assert!(!world.run(&["explain", "--model", "local-llm"]).ok().contains('$'));
}

#[test]
fn a_file_that_is_cut_short_counts_for_what_loads() {
    let world = tree(&[("a/CLAUDE.md", &"0123456789 abcdefghi xxxxxxx\n".repeat(2000))]);
    let memory = memory_index(&world);
    world.write(&memory, "- entry\n".repeat(201));
    let lines = |answer: &Answer| [0, 1].map(|at| answer.json["files"][at]["lines"].clone());
    assert_eq!(lines(&explain(&world, &["a/x"])), [200, 2000]);
    let small = explain(&world, &["--model", "claude-haiku-4-5", "a/x"]);
    assert_eq!(lines(&small), [200, 1379]);
    assert_eq!([small.cause(&memory), small.cause("a/CLAUDE.md")], ["cut_short"; 2]);
}

#[test]
fn a_file_under_a_name_or_in_an_encoding_that_the_client_misses_is_named() {
    let world = tree(&[(".claude/rules/cursor.mdc", "rule")]);
    world.write("CLAUDE.md", b"\xff\xfea\0");
    let answer = explain(&world, &[]);
    assert_eq!(answer.cause(".claude/rules/cursor.mdc"), "wrong_name");
    assert_eq!(answer.cause("CLAUDE.md"), "utf16");
}

#[test]
fn an_added_folder_that_is_missing_could_not_run() {
    let run = tree(&[]).run(&["explain", "--add-dir", "nowhere"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("nowhere"), "{}", run.stderr);
}
