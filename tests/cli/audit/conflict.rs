use super::{expect, found, project};

#[test]
fn files_that_load_together_must_agree() {
    let disagreeing = [
        ("Always use pnpm. Never use npm.", "Use npm."),
        ("Package manager: `yarn`", "- Use bun for package management"),
        ("Always run `make lint` before a commit.", "Never run `make lint`."),
        ("Use tabs, not spaces.", "Indent with spaces."),
        ("The line length is 100.", "Max line length: 120"),
        ("The API timeout is 30 seconds.", "The API timeout is 60 seconds."),
        ("Set `MAX_RETRIES=3`.", "Set `MAX_RETRIES=5`."),
    ];
    let agreeing = [
        ("Use pnpm, not npm.", "Never use npm."),
        ("Use pnpm.", "Use yarn in `legacy/`."),
        ("Use pnpm.", "## Frontend\n\nUse yarn."),
        ("Use jest.", "Use uv."),
        ("The line length is 100 for Python.", "The line length is 120 for Go."),
        ("The API timeout is 30 seconds.", "The queue timeout is 60 seconds."),
    ];
    let world = project(&[], "");
    for (pairs, count) in [(&disagreeing[..], 1), (&agreeing[..], 0)] {
        for (root, rule) in pairs {
            world.write("CLAUDE.md", root);
            world.write(".claude/rules/r.md", rule);
            assert_eq!(found(&world, "conflict").len(), count, "{root} / {rule}");
        }
    }
}

#[test]
fn a_narrower_file_may_overrule_a_wider_one() {
    let files = [
        ("CLAUDE.md", "Use pnpm."),
        ("CLAUDE.local.md", "Use npm."),
        ("old/CLAUDE.md", "Use yarn."),
        (".claude/rules/a.md", "---\npaths: web/**\n---\nUse bun."),
        (".claude/rules/b.md", "---\npaths: old/**\n---\nUse yarn."),
    ];
    let world = project(&files, "old/a.js web/a.js web/a.css");
    expect(&world, "conflict", &[]);
    world.write(".claude/rules/b.md", "---\npaths: \"**/*.js\"\n---\nUse yarn.");
    expect(&world, "conflict", &["\"Use yarn.\" contradicts \"Use bun.\" in .claude/rules/a.md:4"]);
}
