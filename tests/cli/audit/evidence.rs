//! What it takes for a missing path or name to be a warning in a project that has a history.

use super::{commit, delete, expect, grown, project, report, tells_apart};
use crate::world::World;

/// Writes each text as the root file in turn, and expects one finding of this severity.
#[track_caller]
fn each_is(world: &World, severity: &str, texts: &[&str]) {
    for text in texts {
        world.write("CLAUDE.md", format!("# Shop\n\n{text}\n"));
        expect(world, "stale/path", &[&format!("{severity} CLAUDE.md:")]);
    }
}

#[test]
fn a_path_that_git_never_saw_is_a_warning_unless_it_may_be_a_plan() {
    let world = grown(&[(".claude/agents/tester.md", "x")]);
    let wrong = ["Tax is in `lib/tax.py`.", "Ask `.claude/agents/critic.md`."];
    each_is(&world, "warning", &wrong);
    let plans = ["Schemas: `lib/schemas/`.", "Tax is in `lib/tax/rates.py`.", "Read `NOTES.md`."];
    each_is(&world, "info", &plans);
}

#[test]
fn a_twin_shows_a_slip_even_in_a_skill() {
    let files = ["web/ui/SideMenu.tsx", "web/ui/TwoFALogin.ts", "web/config.ts"];
    let world = grown(&files.map(|file| (file, "x")));
    let skill = ".claude/skills/ship/SKILL.md";
    let write = |path: &str| {
        world.write(skill, format!("---\nname: ship\ndescription: Ships\n---\nCheck `{path}`.\n"));
    };
    for path in ["web/ui/layout/SideMenu.tsx", "TwoFaLogin.ts", "web/config.py"] {
        write(path);
        expect(&world, "stale/path", &["warning .claude/skills/ship/SKILL.md:5"]);
    }
    write("web/routes.py");
    expect(&world, "stale/path", &["info .claude/skills/ship/SKILL.md:5"]);
}

#[test]
fn a_removal_counts_in_a_condition_after_an_arrow_and_between_tags() {
    let gone = ["web/OldCart.ts", "apps/kiosk/main.ts", "art/sky_01.png"];
    let world = grown(&[&gone.map(|file| (file, "x"))[..], &[("apps/till/a.ts", "y")]].concat());
    delete(&world, &gone);
    let faults = [
        "When `web/OldCart.ts` changes, tell sales.",
        "- Carts → `OldCart.ts`",
        "<rule>Register carts in `web/OldCart.ts`.</rule>",
        "Port 3000 serves apps/kiosk today.",
    ];
    let near_misses = [
        "If `web/OldCart.ts` is missing, skip this.",
        "Name files by their class, e.g. `OldCart.ts`.",
        "Each folder has its CLAUDE.md/AGENTS.md, see `CLAUDE.md/AGENTS.md`.",
        "Mocks live in `_test.go` files.",
        "`sky_01.png` などの連番",
        "<rule>`web/OldCart.ts` was removed.</rule>",
    ];
    tells_apart(&world, "stale/path", &faults, &near_misses);
}

#[test]
fn a_name_that_the_code_never_had_counts_beside_one_that_it_has() {
    let hooks = ("web/hooks.ts", "export function useCartTotal() {}\n");
    let world = grown(&[hooks, ("web/Till.vue", "<template/>\n")]);
    let faults = [
        "Carts rely on the `useCartTotal` and `useCartItems` hooks.",
        "The `callShop` wrapper in `web/hooks.ts` retries.",
    ];
    tells_apart(
        &world,
        "stale/path",
        &faults,
        &["Carts rely on the `useLayoutEffect` hook.", "`ShopTill` in `web/Till.vue`"],
    );
}

#[test]
fn an_agents_md_that_never_loads_is_checked_and_weighs_nothing() {
    let files = [("CLAUDE.md", "Shop\n"), ("AGENTS.md", "Start at `src/main.ts`.\n")];
    let world = project(&files, "src/main.ts src/a.ts");
    commit(&world, "2026-01-01");
    delete(&world, &["src/main.ts"]);
    expect(&world, "stale/path", &["warning AGENTS.md:1"]);
    assert_eq!(report(&world)["files"].as_array().unwrap().len(), 1);
    world.write("CLAUDE.md", world.read("AGENTS.md"));
    expect(&world, "stale/path", &["warning CLAUDE.md:1"]);
}

#[test]
fn a_listing_of_dependencies_must_have_the_right_major_versions() {
    let manifest = r#"{"dependencies":{"next":"16.1.0","react":"19.2.0","zod":"4.1.0"}}"#;
    let world = project(&[("package.json", manifest)], "");
    let listing =
        "```json\n{\n\"next\": \"14.x\",\n\"react\": \"^19.0.0\",\n\"zod\": \"4.0.0\"\n}\n```";
    let near_misses = [&format!("## Example\n\n{listing}"), "```json\n{ \"next\": \"14.x\" }\n```"];
    tells_apart(&world, "stale/version", &[listing], &near_misses);
    tells_apart(&world, "stale/version", &["Stack: Zod 3"], &["Checks: strict types + Zod 0"]);
}

#[test]
fn a_password_that_everybody_uses_in_tests_is_no_secret() {
    let world = project(&[], "");
    tells_apart(&world, "secret", &["password='q7Lw2Xr9Tb4K'"], &["password='password123'"]);
}
