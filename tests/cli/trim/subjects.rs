//! Which files `trim plan` takes a text to be about, and which of its parts stay at launch.

use super::{END, ROOT, actions, apply, kinds, project, warnings};
use crate::world::World;

const LOOK: &str = "Buttons take their colour from a CSS variable, and have corners of 4px. A form \
    shows its errors beside each field, in the colour for danger, and keeps what was typed.\n\n";

/// A project with views and tests, and these instruction files.
fn shop(files: &[(&str, &str)]) -> World {
    let code = ["web/cart.tsx", "web/pay.tsx", "web/look.css", "tests/test_users.py"];
    project(&[files, &code.map(|name| (name, "x\n"))].concat())
}

#[test]
fn a_scope_under_another_tools_key_becomes_paths_and_a_list_of_tags_does_not() {
    let world = shop(&[
        (".claude/rules/one.md", &format!("---\nglobs: src/api/**, gone/**\n---\n{LOOK}")),
        (".claude/rules/two.md", "---\napplies_to: [\"web\"]\n---\nSay what you changed.\n"),
    ]);
    apply(&world, &actions(&world));
    let scoped = "---\npaths:\n  - \"src/api/**\"\nglobs:";
    assert!(world.read(".claude/rules/one.md").starts_with(scoped));
    assert!(!world.read(".claude/rules/two.md").contains("paths"));
}

#[test]
fn a_rule_about_tests_leaves_its_commands_and_its_demands_at_launch() {
    let local = "## Fixtures\n\nBuild each row with a factory, and give it only the fields that the \
        case is about. Replace the clock and the network, and nothing else. Name a case after what \
        must hold, and keep one reason to fail in each.\n\n";
    let first = "## Running\n\nUse `pytest -q`.\n\n## Scope\n\nEvery new route gets a case.\n";
    let world = shop(&[(".claude/rules/testing.md", &format!("# Testing\n\n{local}{first}"))]);
    apply(&world, &actions(&world));
    let scoped =
        format!("---\npaths:\n  - \"**/tests/**\"\n---\n\n# Testing\n\n{}\n", local.trim());
    assert_eq!(world.read(".claude/rules/testing.md"), scoped);
    assert_eq!(world.read(".claude/rules/testing-always.md"), format!("# Testing\n\n{first}"));
    assert!(actions(&world).is_empty());
}

#[test]
fn a_section_leaves_a_general_prohibition_behind_under_its_title() {
    let stays = "### Fonts\n\nNever commit a font.\n\n";
    let world = shop(&[("CLAUDE.md", &format!("{ROOT}## Styling\n\n{LOOK}{LOOK}{stays}{END}"))]);
    apply(&world, &actions(&world));
    assert_eq!(world.read("CLAUDE.md"), format!("{ROOT}## Styling\n\n{stays}{END}"));
    let rule = world.read(".claude/rules/styling.md");
    assert!(
        rule.contains("\"**/*.tsx\"\n  - \"**/*.css\"\n---\n\n## Styling\n\nButtons"),
        "{rule}"
    );
}

#[test]
fn a_section_with_long_lines_is_spread_over_rules_that_the_audit_accepts() {
    let mut text = format!("{ROOT}## Design system\n\n");
    for title in ["Buttons", "Forms", "Tables"] {
        text += &format!("### {title}\n\n{}\n\n", LOOK.trim().repeat(10));
    }
    let world = shop(&[("CLAUDE.md", &format!("{text}{END}"))]);
    let before = warnings(&world);
    apply(&world, &actions(&world));
    assert_eq!(world.read("CLAUDE.md"), format!("{ROOT}{END}"));
    assert!(world.read(".claude/rules/design-system-tables.md").contains("### Tables"));
    assert_eq!(warnings(&world).difference(&before).next(), None);
}

#[test]
fn a_long_section_without_subsections_is_halved_under_its_heading() {
    let world = shop(&[("CLAUDE.md", &format!("{ROOT}## Styling\n\n{}{END}", LOOK.repeat(30)))]);
    apply(&world, &actions(&world));
    let half = format!("## Styling\n\n{}\n", LOOK.repeat(15).trim());
    for name in [".claude/rules/styling.md", ".claude/rules/styling-2.md"] {
        assert!(world.read(name).ends_with(&half), "{name}");
    }
}

#[test]
fn a_part_of_a_feature_a_map_or_the_security_rules_stays() {
    for chapter in ["The carousel", "Tech stack", "Security"] {
        let text = format!("{ROOT}## {chapter}\n\n### CSS\n\n{LOOK}{LOOK}{END}");
        assert!(actions(&shop(&[("CLAUDE.md", &text)])).is_empty(), "{chapter}");
    }
    let text = format!("{ROOT}## Conventions\n\n### CSS\n\n{LOOK}{LOOK}{END}");
    assert_eq!(kinds(&actions(&shop(&[("CLAUDE.md", &text)]))), ["move"]);
}

#[test]
fn a_rule_is_divided_by_language_and_not_by_a_step_of_its_own_topic() {
    let python = "Raise the narrowest exception that fits, and let it carry the id of the order. ";
    let text =
        format!("# Errors\n\n## Python\n\n{}\n\n## Typography\n\n{LOOK}{LOOK}", python.repeat(4));
    let world = shop(&[(".claude/rules/errors.md", &text)]);
    apply(&world, &actions(&world));
    assert!(world.read(".claude/rules/errors-python.md").contains("**/*.py"));
    assert_eq!(
        world.read(".claude/rules/errors.md"),
        format!("# Errors\n\n## Typography\n\n{LOOK}{LOOK}")
    );
}

#[test]
fn a_section_that_a_nested_file_repeats_leaves_the_root_and_not_that_file() {
    let section = format!("## The basket\n\n{}\n\n", LOOK.trim().repeat(3));
    let world =
        shop(&[("CLAUDE.md", &format!("{ROOT}{section}{END}")), ("web/CLAUDE.md", &section)]);
    let planned = actions(&world);
    assert_eq!(kinds(&planned), ["move"]);
    apply(&world, &planned);
    assert_eq!(world.read("CLAUDE.md"), format!("{ROOT}{END}"));
    assert_eq!(world.read("web/CLAUDE.md"), section);
}

#[test]
fn a_repeated_entry_stays_in_its_list() {
    let entry = "- **Reason**: the old hashes were too short.\n";
    let world = shop(&[
        ("CLAUDE.md", &format!("{ROOT}{entry}")),
        ("web/CLAUDE.md", &format!("- **Change**: a wider column.\n{entry}")),
    ]);
    assert!(actions(&world).is_empty());
}

#[test]
fn launch_tokens_are_those_of_the_projects_model() {
    let world = shop(&[
        ("CLAUDE.md", LOOK),
        (".claude/settings.json", r#"{"model": "claude-sonnet-4-6"}"#),
    ]);
    let launch = &world.json(&["trim", "check", "--json"])["before"]["launch_tokens"];
    assert_eq!(*launch, world.json(&["explain", "--json"])["files"][0]["tokens"]);
}

#[test]
fn paths_alone_move_instructions_and_not_a_list_of_files() {
    let list = "## Orders\n\n\
        - `src/api/orders.py` has the basket, the bill and the refund, with their totals in cents.\n\
        - `src/api/users.py` has the buyer, the addresses and the cards that were saved for later.\n\
        - `src/api/` is served under one prefix, behind the gateway that ends the encryption.\n";
    assert!(actions(&shop(&[("CLAUDE.md", &format!("{ROOT}{list}\n{END}"))])).is_empty());
    let text = format!("{ROOT}{list}- A handler must check the tenant first.\n\n{END}");
    assert_eq!(kinds(&actions(&shop(&[("CLAUDE.md", &text)]))), ["move"]);
}

#[test]
fn the_examples_of_a_style_guide_do_not_narrow_it_to_their_language() {
    let example = "Name a value after what it holds.\n\n```python\ntotal_cents = 0\n```\n\n";
    let text = format!("# Coding style\n\n{}", example.repeat(4));
    assert!(actions(&shop(&[(".claude/rules/coding-style.md", &text)])).is_empty());
}

#[test]
fn a_word_of_a_title_names_no_folder_without_code() {
    let text =
        format!("# Sketches\n\nAlways follow `sketches/` and `sketches/cart.pen`.\n\n{LOOK}");
    let rule = (".claude/rules/sketches.md", &*text);
    assert!(actions(&shop(&[rule, ("sketches/cart.pen", "x\n")])).is_empty());
    let with_code = shop(&[rule, ("sketches/cart.pen", "x\n"), ("sketches/draw.py", "x\n")]);
    assert_eq!(kinds(&actions(&with_code)), ["scope"]);
}

#[test]
fn a_rule_that_says_it_loads_in_all_sessions_stays() {
    for (description, count) in [("The look. Loaded in all sessions.", 0), ("The look.", 1)] {
        let text = format!("---\ndescription: {description}\n---\n# Styling\n\n{LOOK}");
        assert_eq!(actions(&shop(&[(".claude/rules/styling.md", &text)])).len(), count);
    }
}

#[test]
fn a_rule_on_the_interface_that_names_another_layer_stays() {
    let text = format!("# Styling\n\n{LOOK}The folder `engine/` has no styles.\n");
    for (files, count) in [(11, 0), (2, 1)] {
        let names: Vec<_> = (0..files).map(|number| format!("engine/part{number}.ts")).collect();
        let mut files: Vec<_> = names.iter().map(|name| (name.as_str(), "x\n")).collect();
        files.push((".claude/rules/styling.md", &text));
        assert_eq!(actions(&shop(&files)).len(), count);
    }
}

#[test]
fn a_title_with_a_second_topic_names_no_kind_of_file() {
    for (title, count) in [("Visual regression", 0), ("Brand colours", 1)] {
        let text = format!("{ROOT}## {title}\n\n{LOOK}{LOOK}{END}");
        assert_eq!(actions(&shop(&[("CLAUDE.md", &text)])).len(), count, "{title}");
    }
}

#[test]
fn a_rule_on_a_layer_must_name_one_of_its_files() {
    let rule = "# REST API conventions\n\nPage each list with a cursor, and give each error a stable code.\n";
    assert!(actions(&shop(&[(".claude/rules/rest-api.md", rule)])).is_empty());
    let rule = format!("{rule}\nFollow `src/api/users.py`.\n");
    assert_eq!(kinds(&actions(&shop(&[(".claude/rules/rest-api.md", &rule)]))), ["scope"]);
}

#[test]
fn a_subsection_that_is_only_partly_general_keeps_its_whole_rule_at_launch() {
    let fonts = "## Fonts\n\n- Headings are bold.\n- Prices are tabular.\n- Never commit a font.\n";
    let rule = format!("# Styling\n\n{LOOK}{LOOK}{fonts}");
    assert!(actions(&shop(&[(".claude/rules/styling.md", &rule)])).is_empty());
}

#[test]
fn a_rule_that_describes_itself_as_a_workflow_stays_whatever_its_globs() {
    for (description, count) in [("The release workflow", 0), ("The look of pages", 1)] {
        let rule = format!("---\ndescription: {description}\nglobs: web/**\n---\n{LOOK}");
        assert_eq!(actions(&shop(&[(".claude/rules/one.md", &rule)])).len(), count);
    }
}
