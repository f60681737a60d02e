use std::fs;

use super::{add_empty_commits, commit, delete, expect, git, grown, project, report, tells_apart};

#[test]
fn a_deletion_is_evidence_and_a_rename_is_the_fix() {
    let text = "Jobs run in `mailWorker.ts`.\n\nCarts: `src/cart.ts`\n\nShared: `src/util/`\n\n`mailWorker.ts` was removed.\n";
    let files = [("CLAUDE.md", text), ("src/cart.ts", "cart\n"), ("src/util/a.ts", "a\n")];
    let world = project(&files, "src/mailWorker.ts");
    commit(&world, "2026-01-01");
    git(&world, &["rm", "-q", "src/mailWorker.ts"]);
    git(&world, &["mv", "src/cart.ts", "src/bag.ts"]);
    git(&world, &["mv", "src/util", "src/shared"]);
    commit(&world, "2026-01-02");
    git(&world, &["mv", "src/bag.ts", "src/basket.ts"]);
    commit(&world, "2026-01-03");
    let expected = [
        ":1 `mailWorker.ts` was deleted in ",
        "(2026-01-02) | Write `src/basket.ts`.",
        "| Write `src/shared/`.",
    ];
    expect(&world, "stale/path", &expected);
}

#[test]
fn a_name_that_the_code_once_had_is_found_and_a_librarys_is_not() {
    let text = "Prices use `TaxTable`. Times come from `formatDistance()`.\n";
    let world = project(&[("CLAUDE.md", text), ("src/a.ts", "class TaxTable {}\n")], "");
    (0..10).for_each(|_| commit(&world, "2026-01-01"));
    world.write("src/a.ts", "class Rates {}\n");
    commit(&world, "2026-01-02");
    expect(&world, "stale/path", &["`TaxTable` was removed from the code"]);
}

#[test]
fn a_file_is_old_when_its_own_code_has_moved_on() {
    let files = [
        ("CLAUDE.md", "Shop\n"),
        ("api/CLAUDE.md", "API\n"),
        ("web/CLAUDE.md", "Web\n"),
        ("package.json", "{}"),
    ];
    let world = project(&files, "api/a.ts web/a.ts web/b.ts web/c.ts web/d.ts web/e.ts");
    commit(&world, "2025-01-01");
    world.write("web/a.ts", "changed soon after\n");
    world.write("web/b.ts", "changed soon after\n");
    commit(&world, "2025-01-20");
    expect(&world, "stale/age", &[]);
    world.write("api/a.ts", "changed much later\n");
    world.write("package.json", "{ }");
    commit(&world, "2025-12-01");
    expect(
        &world,
        "stale/age",
        &["info CLAUDE.md:1 ", "api/CLAUDE.md` last changed on 2025-01-01"],
    );
    assert_eq!(report(&world)["files"][0]["modified"], "2025-01-01T12:00:00Z");
}

#[test]
fn a_sparse_checkout_lacks_nothing_but_an_uncommitted_deletion_counts() {
    let world =
        project(&[("CLAUDE.md", "`src/kept.ts` and `src/lost.ts`\n")], "src/kept.ts src/lost.ts");
    commit(&world, "2026-01-01");
    git(&world, &["update-index", "--skip-worktree", "src/kept.ts"]);
    for file in ["src/kept.ts", "src/lost.ts"] {
        fs::remove_file(world.path(file)).unwrap();
    }
    expect(&world, "stale/path", &["`src/lost.ts`"]);
}

#[test]
fn a_short_lived_file_is_remembered_far_back() {
    let world = project(&[("CLAUDE.md", "Shop\n")], "src/a.py");
    commit(&world, "2026-01-01");
    world.write("src/filters.py", "x = 1\n");
    commit(&world, "2026-01-01");
    delete(&world, &["src/filters.py"]);
    add_empty_commits(&world, 1_200);
    world.write("CLAUDE.md", "Queries use `filters.py`.\n");
    expect(&world, "stale/path", &["`filters.py` was deleted in"]);
}

#[test]
fn in_a_grown_project_a_bare_name_needs_a_deletion_or_a_pointer() {
    let gone = ["RULES.md", ".env.sample", ".nvmrc", "docs/drafts/a.md"];
    let world = grown(&gone.map(|name| (name, "x")));
    delete(&world, &gone);
    let faults = [
        "Keep to RULES.md throughout.",
        "规则写在RULES.md里。",
        "Copy `.env.sample` to `.env`.",
        "The version is in `.nvmrc`.",
        "详见 `rank.py`。",
        "`rank.py` を参照。",
        "Drafts are in `docs/drafts/`.",
    ];
    let near_misses = [
        "We run Node.js, as package.json says.",
        "`docs/drafts/` is empty between releases.\n\nDrafts are in `docs/drafts/`.",
    ];
    tells_apart(&world, "stale/path", &faults, &near_misses);
}

#[test]
fn a_script_that_became_typescript_is_gone_and_a_drawn_plan_is_only_an_info() {
    let world = grown(&[("web/cart.js", "x"), ("web/till.ts", "y"), ("app/tax_rates.json", "{}")]);
    world.write("web/cart.ts", "z");
    delete(&world, &["web/cart.js"]);
    let text = "See `web/cart.js` and `web/till.js`.\n\nRates: `shop/tax_rates.json`\n\n\
        ```\nweb/\n├── till.ts\n└── refund.ts\n```\n";
    world.write("CLAUDE.md", text);
    let expected = ["`web/cart.js` was deleted", "warning CLAUDE.md:3", "info CLAUDE.md:8"];
    expect(&world, "stale/path", &expected);
}
