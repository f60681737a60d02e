//! The README, the docs and `--help` say what is so.

use std::fs;
use std::path::{Path, PathBuf};

use crate::conversation::{Conversation, monorepo};
use crate::world::{self, World};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(name: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn the_readmes_commands_run() {
    let world = monorepo();
    let mut talk = Conversation::new(&world, "s");
    talk.hook_start();
    talk.prompt();
    talk.launch(&["CLAUDE.md"]);
    talk.reply();
    let slug = world.repo.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    world.write(&format!("~/.claude/projects/{slug}/memory/note.md"), "A note.\n");
    let bin = Path::new(env!("CARGO_BIN_EXE_inctx")).parent().unwrap();

    let readme = read("README.md");
    let blocks = readme.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut ran = 0;
    for line in blocks.flat_map(str::lines).map(|line| line.split(" #").next().unwrap().trim()) {
        let line = match line {
            "cargo test --locked" => continue, // it is running now
            // Its own tests run the rest of it, with a stand-in for the build.
            "./install.sh" => format!("'{ROOT}/install.sh' --help"),
            _ if line.starts_with("examples/") => format!("'{ROOT}'/{line}"),
            _ if line.contains("install") => format!("{line} --yes"),
            _ => line.to_owned(),
        };
        let mut shell = world.program("sh");
        shell.args(["-c", &line]).env("PATH", format!("{}:/usr/bin:/bin", bin.display()));
        let run = world::run(&mut shell, b"");
        assert!(run.code == 0 && !run.stdout.is_empty(), "{line}: {run:?}");
        ran += 1;
    }
    assert!(ran >= 10, "only {ran} commands were found");
}

#[test]
fn every_help_has_an_example() {
    let world = World::new();
    let mut commands = vec![Vec::<String>::new()];
    let mut seen = 0;
    while let Some(command) = commands.pop() {
        let args: Vec<_> = command.iter().map(String::as_str).chain(["--help"]).collect();
        let help = world.run(&args).ok();
        assert!(help.contains("Example"), "inctx {} has no example", args.join(" "));
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names =
            listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
        commands.extend(names.map(|name| [&command[..], &[name.to_owned()]].concat()));
        seen += 1;
    }
    assert!(seen >= 15, "only {seen} commands were found");
}

#[test]
fn every_link_in_the_docs_leads_somewhere_and_the_readme_lists_every_page() {
    let pages = files_under(Path::new(ROOT).join("docs"));
    let pages = pages.into_iter().filter(|page| page.extension().is_some_and(|own| own == "md"));
    for page in pages.chain([Path::new(ROOT).join("README.md")]) {
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(
            name == "README.md" || read("README.md").contains(&format!("(docs/{name})")),
            "{name}"
        );
        for event in pulldown_cmark::Parser::new(&read(&page)) {
            let pulldown_cmark::Event::Start(pulldown_cmark::Tag::Link { dest_url, .. }) = event
            else {
                continue;
            };
            let file = dest_url.split('#').next().unwrap();
            assert!(
                file.contains("://") || page.with_file_name(file).exists() || file.is_empty(),
                "{name}: {dest_url}"
            );
        }
    }
}

#[test]
fn imports_run_down_the_code_map() {
    let architecture = read("docs/architecture.md");
    let rows = architecture.lines().skip_while(|line| !line.starts_with("| `src/`")).skip(2);
    let names = |row: &str| -> Vec<String> {
        let cell = row.split('|').nth(1).unwrap().split(',');
        cell.map(|name| name.trim().trim_matches('`').to_owned()).collect()
    };
    let layers: Vec<_> = rows.take_while(|row| !row.is_empty()).map(names).collect();
    assert!(layers.len() > 5);
    for (depth, layer) in layers.iter().enumerate() {
        for module in layer {
            let above = layers[..=depth].iter().flatten().filter(|other| *other != module);
            let above: Vec<_> =
                above.map(|name| name.trim_end_matches(".rs").trim_end_matches('/')).collect();
            for file in files_under(Path::new(ROOT).join("src").join(module)) {
                let source = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
                for path in source.split("crate::").skip(1) {
                    let items: Vec<_> = match path.strip_prefix('{') {
                        Some(group) => group.split('}').next().unwrap().split(", ").collect(),
                        None => vec![path],
                    };
                    for item in items {
                        let first = item.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                        assert!(!above.contains(&first), "{} imports {first}", file.display());
                    }
                }
            }
        }
    }
}
