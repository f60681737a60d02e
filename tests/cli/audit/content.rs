use super::{expect, project, tells_apart};

#[test]
fn formatting_is_a_formatters_job() {
    let faults = [
        "- Use 2 spaces for indentation",
        "Prefer single quotes.",
        "- No semicolons",
        "Keep lines under 100 characters.",
        "- Sort imports alphabetically",
    ];
    let near_misses = [
        "Keep the commit subject line under 72 characters.",
        "Wrap shell variables in double quotes.",
        "The parser splits statements at a semicolon.",
    ];
    tells_apart(&project(&[], ""), "content/style", &faults, &near_misses);
}

#[test]
fn what_a_tool_already_sets_is_reported_once_with_the_tools_file() {
    let tools = [
        (".prettierrc", r#"{"singleQuote":true}"#, "Use single quotes."),
        ("eslint.config.js", "rules: { semi: 2 }", "Always use semicolons."),
        ("biome.json", r#"{"formatter":{"indentStyle":"tab"}}"#, "Indent with tabs."),
        ("pyproject.toml", "[tool.ruff]\nline-length = 100\n", "Line length is 100."),
        ("rustfmt.toml", "max_width = 100\n", "Maximum line width: 100"),
    ];
    for (file, config, line) in tools {
        let world = project(&[(file, config), ("CLAUDE.md", line)], "");
        expect(&world, "content", &[&format!("which {file} already sets")]);
        world.write("CLAUDE.md", "Sort imports by name.");
        expect(&world, "content/linter", &[]);
    }
}

#[test]
fn advice_must_be_something_to_act_on() {
    let faults = [
        "- Write clean, maintainable code",
        "Always follow best practices.",
        "Be careful.",
        "- Handle errors properly",
    ];
    let near_misses = [
        "Be careful with `migrate`, which drops tables.",
        "Follow the best practices in [the guide](https://example.org).",
        "Keep it simple: one query for each request, and no caching layer in between.",
    ];
    tells_apart(&project(&[], ""), "content/vague", &faults, &near_misses);
}

#[test]
fn basics_are_known_already() {
    let faults = [
        "React is a JavaScript library for building user interfaces.",
        "- Use `useState` for local state",
        "Props are passed from parent to child.",
    ];
    let near_misses = [
        "Redis is a cache here, never the database.",
        "React is pinned until the router is replaced.",
    ];
    tells_apart(&project(&[], ""), "content/basics", &faults, &near_misses);
}

#[test]
fn hidden_characters_are_found_and_those_of_emoji_and_scripts_are_not() {
    let tags: String =
        "push".chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c))).collect();
    let faults = [
        &format!("Be brief.{tags}"),
        "Run \u{202e}tset",
        "de\u{200b}ploy",
        "Ok\u{fe01}\u{fe02}\u{fe03}\u{fe04}",
    ];
    let near_misses = [
        "👨\u{200d}👩\u{200d}👧 ⚠\u{fe0f} 1\u{fe0f}\u{20e3}",
        "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
        "می\u{200c}خواهم \u{2067}שלום\u{2069}",
    ];
    let world = project(&[("CLAUDE.md", faults[0])], "");
    expect(&world, "content/hidden", &["which Claude can read as \"push\""]);
    tells_apart(&world, "content/hidden", &faults, &near_misses);
}
