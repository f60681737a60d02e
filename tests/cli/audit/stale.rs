use super::{expect, project, tells_apart};

#[test]
fn a_command_must_be_in_some_manifest() {
    let world = project(
        &[
            (
                "package.json",
                r#"{"scripts":{"build":"x","test:unit":"x"},"devDependencies":{"vitest":"1"}}"#,
            ),
            ("web/package.json", r#"{"scripts":{"dev":"x"}}"#),
            (
                "Makefile",
                "include more.mk\nCC := gcc\n.PHONY: ghost\nall check: dep\n\techo a: b\nimage-%:\n",
            ),
            ("more.mk", "extra:\n"),
            ("justfile", "alias f := fmt\nfmt dir='.':\n  echo\n"),
            ("Taskfile.yml", "includes:\n  ops: ./ops\ntasks:\n  gen:\n    aliases: [g]\n"),
            ("ops/Taskfile.yml", "tasks:\n  up: {}\n"),
        ],
        "",
    );
    let faults = [
        "Run `npm run lint`.",
        "Run `npm test`.",
        "Run `pnpm test:e2e`.",
        "Run `pnpm --filter web run deploy`.",
        "Run `yarn typecheck`.",
        "```sh\nCI=1 make ghost   # checks\n```",
        "Run `just release`.",
        "Run `./task generate`.",
    ];
    let near_misses = [
        "`npm run build`, `pnpm dev`, `yarn workspace web dev`, `npm install`, `npm run <script>`.",
        "`pnpm vitest run`, `pnpm run vitest`, `pnpm view react`, `bun test`.",
        "`make check`, `make -C web extra V=1`, `make image-web`, `just f`, `task g`, `task ops:up`.",
        "Just make sure, and just type it.",
        "```\nmake changes to the code and push\n```",
        "`npm run lint` was removed.",
    ];
    tells_apart(&world, "stale/command", &faults, &near_misses);
    world.write("CLAUDE.md", "Run `npm run test:units`.\n");
    expect(
        &world,
        "stale/command",
        &["`npm run test:units` is not defined in any package.json | Did you mean `test:unit`?"],
    );
}

#[test]
fn a_version_must_agree_with_some_manifest() {
    let package = r#"{"version":"2.1.0","engines":{"node":">=20"},
        "dependencies":{"react":"^18.2.0","next":"14.1.3","redis":"^4.0.0","@remix-run/react":"2.17.5"}}"#;
    let world = project(
        &[
            ("package.json", package),
            (
                "api/pyproject.toml",
                "[project]\nrequires-python = '>=3.11'\ndependencies = ['django>=5.0,<6']\n",
            ),
            (
                "cli/Cargo.toml",
                "[package]\nedition = '2024'\nrust-version = '1.85'\n[dependencies]\naxum = '0.8'\n",
            ),
            ("svc/go.mod", "module x\n\ngo 1.24\n"),
        ],
        "",
    );
    let faults = [
        "We use React 17.",
        "- **React**: 19",
        "| Layer | Version |\n|---|---|\n| Next.js | 13.4 |",
        "Pinned: `next@14.1.0`.",
        "A Remix 2.17.4 app.",
        "Requires Node 18+.",
        "- Python 3.9",
        "- Django 4.2",
        "Rust 2021 with tokio.",
        "- axum 0.7",
        "Written in Go 1.21.",
        "Current version: 2.0.0",
    ];
    let near_misses = [
        "React 18, React 18.3, React 16+, Next.js 14.x, Node 22, Python 3.12, Django 5.1, Go 1.24.2.",
        "Since Go 1.22 each loop has its own variable.",
        "Use `sync.OnceValue` (Go 1.21+).",
        "We migrated from React 17, and React 19 will break the tests.",
        "Redis 7 holds the next 3 jobs. Vue 2 is elsewhere.",
        "Ports: React :3000, Django 8000.",
    ];
    tells_apart(&world, "stale/version", &faults, &near_misses);
}

#[test]
fn a_module_speaks_of_its_own_manifest() {
    let react = |version| format!(r#"{{"dependencies":{{"react":"^{version}.0.0"}}}}"#);
    let files = [("old/package.json", &*react(17)), ("new/package.json", &*react(19))];
    let world = project(&files, "");
    for file in ["CLAUDE.md", "old/CLAUDE.md", "new/CLAUDE.md"] {
        world.write(file, "React 17\n");
    }
    expect(&world, "stale/version", &["new/CLAUDE.md:1 `React 17` contradicts new/package.json"]);
}

#[test]
fn a_runner_needs_its_manifest() {
    let world = project(&[("CLAUDE.md", "Run `make deploy`.\n"), ("package.json", "{}")], "");
    expect(&world, "stale/command", &["the repository has no Makefile"]);
    world.write("CMakeLists.txt", "");
    expect(&world, "stale/command", &[]);
}

#[test]
fn commands_and_versions_are_read_in_plain_sentences() {
    let manifest = r#"{"scripts": {"build": "tsc"},
        "dependencies": {"react": "^19.0.0", "vitest": "^3.0.0", "next": "15.0.0"}}"#;
    let world = project(&[("package.json", manifest)], "src/index.ts");
    tells_apart(
        &world,
        "stale/",
        &[
            "Run npm run e2e before a push.",
            "`yarn deploy`",
            "We use react 17.",
            "React 17 is used.",
        ],
        &[
            "Then npm run build.",
            "`pnpm deploy`",
            "Coverage: vitest v8",
            "Go on with next 3 steps.",
        ],
    );
}

#[test]
fn the_manifests_of_ruby_php_java_and_dotnet_are_read() {
    let pom = "<parent><artifactId>spring-boot-starter-parent</artifactId><version>3.4.1</version></parent><java.version>21</java.version>";
    let files = [
        ("Gemfile", "ruby '3.4.1'\ngem 'rails', '~> 8.1'\n"),
        (
            "composer.json",
            r#"{"require":{"php":"^8.2","laravel/framework":"^11.0|^12.0"},"scripts":{"test":"x"}}"#,
        ),
        ("api/pom.xml", pom),
        ("app/build.gradle.kts", "plugins {\n  kotlin(\"jvm\") version \"2.1.0\"\n}\n"),
        (
            "web/Web.csproj",
            r#"<TargetFramework>net9.0</TargetFramework><PackageReference Include="Serilog" Version="4.2.0" />"#,
        ),
    ];
    let faults = [
        "- Rails 7",
        "- Ruby 3.2",
        "- PHP 7.4",
        "- Laravel 10",
        "- Spring Boot 2.7",
        "- Java 17",
        "- Kotlin 1.9",
        "Built with .NET 8.",
        "- Serilog 3.1",
        "Run `composer lint`.",
    ];
    let near_misses = [
        "Rails 8.2, Ruby 3.4, PHP 8.3, Laravel 12, Spring Boot 3, Java 21, Kotlin 2.1, .NET 9.",
        "Run `composer install`, `composer validate` and `composer run-script test`.",
    ];
    tells_apart(&project(&files, ""), "stale/", &faults, &near_misses);
}
