use super::{commit, expect, project, tells_apart};
use crate::world::World;

fn shop() -> World {
    let sources = "src/index.ts src/api/users.ts src/api/orders.ts web/src/app/page.tsx \
        scripts/build.sh pkg/auth/token.go docs/guide.md";
    project(
        &[(".gitignore", "*.log\n/secrets/\nreports/*\n"), ("web/.gitignore", "src/schema.ts\n")],
        sources,
    )
}

const DEAD: &[&str] = &[
    "The code is in `src/gone.ts`.",
    "Never edit `src/legacy/helpers.ts` by hand.",
    "- `src/jobs/` - removes old entries and creates new ones",
    "Helpers are in `lib/util.py`.",
    "Settings are in `config/settings.yaml`.",
    "Entry point: `main.py`",
    "The server starts in `server.ts`.",
    "- `services/` - business logic",
    "Database models are in `backend/models/`.",
    "Add new routes in `src/routes/`.",
    "The handler is in src/api/gone.ts, next to the rest.",
    "Read [the plan](docs/plan.md).",
    "It fails at `src/gone.ts:42`.",
    "Tokens flow through `pkg/auth/proxy`.",
    "`src/a1.ts` was renamed to `src/a2.ts`.",
    "- `src/` code\n- `docs/` manuals\n- `tools/` helpers",
    "| Area | Folder |\n|---|---|\n| Mail | `src/mail/` |",
    "```bash\n./scripts/deploy.sh --prod\n```",
    "```bash\ncd web\nnpx vitest src/app/gone.test.ts\n```",
    "```bash\ncd src/worker && node index.js\n```",
    "<important>\nKeep `src/gone.ts` small.\n</important>",
];

const PASSING: &[&str] = &[
    "See `repo/src/index.ts`.",
    "Change `src/api/20260206000001_add_column.ts`.",
    "Write the safety tests (`src/api/safety.ts`) first.",
    "`10.0.0.0/8`, `example.org/owner`, `src/*.ts`, `src/<name>.ts` and `read/write`.",
    "`application/json`, `@scope/package`, `/api/users`, `origin/main`, `and/or`, Next.js/Node.js.",
    "`api/users.ts`, `app/page.tsx`, `src/api/users`, `src/api/users.js`, `pkg/auth.Token`.",
    "`dist/index.js`, `secrets/key.json`, `reports/`, `src/schema.ts`, `~/.config/app.toml`.",
    "`src/old.ts` was removed in March.",
    "We deleted `src/old.ts` and `src/older.ts`.",
    "There is no `src/config.ts`.",
    "Helpers are in `src/wrap.ts` (create it if missing).",
    "Test `src/ProjectName.Tests/`, or call `docs/workflow-name.yml`.",
    "## Recommended layout\n\n- `src/models/`",
    "Create `src/api/refunds.ts` for the route.",
    "The build writes the map to `src/routes.json`.",
    "One file for each resource, e.g. `src/api/invoices.ts`.",
    "Name it `src/api/MyThing.ts` or `docs/YYYY-MM-DD.md`.",
    "It mirrors `src/lib/core.ts` in the upstream repo.",
    "Read `docs/local.md` if it exists.",
    "<!-- `src/gone.ts` -->",
    "Run `pytest src/test_specific.py`, and see `../handbook/content/a.md` and `src/agent_name/`.",
    "## Examples\n\n- `src/api/invoices.ts`",
    "```bash\nmkdir src/new\ncat > src/new/file.ts <<EOF\nsee src/none.ts\nEOF\n```",
    "```bash\ngit clone https://example.org/tool && cd tool\n./scripts/setup.sh\n```",
    "```ts\n// src/components/Button.tsx\nimport { a } from './nowhere/a.ts';\n```",
];

#[test]
fn dead_paths_are_told_from_all_that_only_looks_dead() {
    tells_apart(&shop(), "stale/path", DEAD, PASSING);
}

#[test]
fn the_same_holds_in_a_git_checkout() {
    let world = shop();
    commit(&world, "2026-01-01");
    tells_apart(&world, "stale/path", DEAD, PASSING);
}

#[test]
fn a_path_starts_from_the_file_its_owner_or_the_root() {
    let world = shop();
    world.write("web/CLAUDE.md", "`src/app/page.tsx`, `../docs/guide.md`, `scripts/build.sh`\n");
    world.write(
        "web/.claude/rules/a.md",
        "`./src/app/`, [a](../../../docs/guide.md), `src/app/gone.tsx`\n",
    );
    expect(
        &world,
        "stale/path",
        &["warning web/.claude/rules/a.md:1 `src/app/gone.tsx` does not exist"],
    );
}

#[test]
fn the_entries_of_a_tree_are_joined_to_their_parents() {
    let faults = [
        // `app` exists, but under `web`.
        "```\nshop/\n├── src/\n│   ├── api/\n│   └── app/   # pages\n│       └── page.tsx\n└── docs/\n```",
        "```\nsrc/\n  api/\n    users.ts\n    carts.ts\n```",
        "```text\n.\n|-- docs/\n`-- worker/\n```",
    ];
    let near_misses = [
        "```\nshop/\n├── src/\n│   ├── {feature}/\n│   │   └── model.ts\n│   └── ...\n└── dist/\n```",
        "```\napi/\n├── users.ts\n└── carts.ts   # planned\n```",
        "Each feature looks so:\n\n```\nbilling/\n├── model.ts\n└── views/\n```",
        "```\nRequest\n├── Auth check\n└── Handler\n```",
    ];
    tells_apart(&shop(), "stale/path", &faults, &near_misses);
}

#[test]
fn a_function_or_type_that_the_code_lacks_is_found() {
    let world = project(&[("src/cart.ts", "export class CartStore { addItem() {} }\n")], "");
    let faults = [
        "Totals come from `computeTotal()`.",
        "The `OrderService` class owns orders.",
        "See `computeTotal` in `src/cart.ts`.",
        "See `src/cart.ts::computeTotal`.",
    ];
    let near_misses = [
        "Call `addItem()` on the `CartStore` class.",
        "Never call `setTimeout()`.",
        "Parse with `JSON.parseLoose()`, and set `strictMode`.",
        "`computeTotal()` was removed.",
    ];
    tells_apart(&world, "stale/path", &faults, &near_misses);
}

#[test]
fn test_data_describes_another_project() {
    let world = shop();
    world.write("tests/fixtures/app/CLAUDE.md", "See `src/gone.ts`.\n");
    expect(&world, "stale", &[]);
}

#[test]
fn a_path_may_hold_spaces_and_accents() {
    let world = shop();
    world.write("My Docs/guía.md", "A");
    let near_misses =
        ["`My Docs/guía.md`", "```sh\ncat My\\ Docs/guía.md \"My Docs/guía.md\"\n```"];
    tells_apart(&world, "stale/path", &["`docs/guía.md`"], &near_misses);
}

#[test]
fn in_a_grown_project_a_path_that_may_never_have_been_there_is_only_an_info() {
    let text = "Tasks are kept in `src/tasks.json`.\n\nRun `pytest src/test_mail.py`.\n\n\
        See `docs/design.md`.\n\nMail is sent by `src/mail.py`.\n\n\
        Drafts go in `src/drafts/`.\n\nThe editor calls us from `src/cpp/session/refs.cpp`.\n";
    let sources: String = (0..100).map(|number| format!("src/part{number}.py ")).collect();
    let world = project(&[("CLAUDE.md", text)], &sources);
    let expected = [
        "warning CLAUDE.md:5",
        "warning CLAUDE.md:7",
        "info CLAUDE.md:1",
        "info CLAUDE.md:3",
        "info CLAUDE.md:9",
        "info CLAUDE.md:11",
    ];
    expect(&world, "stale/path", &expected);
}

#[test]
fn a_path_that_leaves_out_many_folders_may_be_short_for_the_real_one() {
    let text = "See `web/emoji.ts`.\n\nSee `web/page.tsx`.\n";
    let world = project(&[("CLAUDE.md", text)], "web/src/render/plugins/emoji.ts web/src/page.tsx");
    expect(
        &world,
        "stale/path",
        &["warning CLAUDE.md:3 `web/page.tsx`", "info CLAUDE.md:1 `web/emoji.ts`"],
    );
}

#[test]
fn a_path_must_go_up_the_right_number_of_folders() {
    let world = shop();
    world.write("web/src/CLAUDE.md", "See `../docs/guide.md` and `../../scripts/build.sh`.\n");
    expect(
        &world,
        "stale/path",
        &["wrong number of folders | Did you mean `../../docs/guide.md`?"],
    );
}
