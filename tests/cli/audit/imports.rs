use super::{expect, project, tells_apart};

#[test]
fn a_missing_import_is_found_at_any_hop() {
    let world = project(&[("CLAUDE.md", "@docs/a.md\n"), ("docs/a.md", "Text\n\n@gone.md\n")], "");
    expect(&world, "import", &["error docs/a.md:3 `@gone.md` loads nothing"]);
}

#[test]
fn mentions_decorators_and_comments_are_not_imports() {
    let near_misses = [
        "```py\n@cache(size=1)\n```",
        "Ask @alice or @org/team",
        "<!-- @keep -->",
        "`@gone.md`",
        "me@gone.md",
    ];
    tells_apart(&project(&[], ""), "", &["See @gone.md"], &near_misses);
}

#[test]
fn an_import_that_nearly_works_has_its_cause_and_a_spelling() {
    let text = "One (@a.md)\n\n@my docs/b.md\n\n@c.md, and so on\n";
    let world =
        project(&[("CLAUDE.md", text), ("a.md", "A"), ("my docs/b.md", "B"), ("c.md", "C")], "");
    let expected = [
        "CLAUDE.md:1 `@a.md` is not loaded: the bracket",
        "Write `@my\\ docs/b.md`",
        "info CLAUDE.md:5 `@c.md` touches the punctuation",
    ];
    expect(&world, "import/missing", &expected);
}

#[test]
fn an_import_from_the_wrong_folder_is_respelled() {
    let world = project(&[(".claude/CLAUDE.md", "@docs/a.md\n"), ("docs/a.md", "A")], "");
    expect(&world, "import/missing", &["does not exist | Write `@../docs/a.md`"]);
}

#[test]
fn a_link_saved_as_text_imports_nothing() {
    let world = project(&[("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "A")], "");
    expect(&world, "import/missing", &["imports nothing | Write `@AGENTS.md`"]);
}

#[test]
fn a_cycle_is_found_and_a_diamond_is_not() {
    let files =
        [("CLAUDE.md", "@a.md @b.md\n"), ("a.md", "@c.md\n"), ("b.md", "@c.md\n"), ("c.md", "C\n")];
    let world = project(&files, "");
    expect(&world, "import", &[]);
    world.write("c.md", "@a.md\n");
    expect(&world, "import", &["c.md:1 `@a.md` closes a cycle: a.md → c.md → a.md"]);
}

#[test]
fn the_fifth_hop_is_too_deep() {
    let world = project(&[("CLAUDE.md", "@1.md\n"), ("4.md", "Four\n"), ("5.md", "Five\n")], "");
    for hop in 1..4 {
        world.write(&format!("{hop}.md"), format!("@{}.md\n", hop + 1));
    }
    expect(&world, "import", &[]);
    world.write("4.md", "@5.md\n");
    expect(&world, "import/depth", &["error 4.md:1 `@5.md` never loads"]);
}
