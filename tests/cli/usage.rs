use crate::world::World;

#[test]
fn an_unknown_command_could_not_run() {
    let run = World::new().run(&["frobnicate"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("frobnicate"), "{}", run.stderr);
}

fn commands(world: &World) -> Vec<String> {
    let help = world.run(&["--help"]).ok();
    let list = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = list.lines().filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

#[test]
fn the_man_page_and_the_completions_cover_every_command() {
    let world = World::new();
    let page = world.run(&["man"]).ok();
    let scripts =
        ["bash", "zsh", "fish", "powershell"].map(|s| world.run(&["completions", s]).ok());
    assert!(page.contains(r"\-\-no\-guard"), "{page}");
    for command in commands(&world) {
        assert!(page.contains(&format!(".SS \"inctx {command}\"")), "{command}");
        assert!(scripts.iter().all(|script| script.contains(&command)), "{command}");
    }
}

#[test]
fn a_wrong_argument_is_quoted_as_text() {
    let world = World::new();
    let mut command = world.command(&["report", "--since", "\u{9b}2J\u{7}"]);
    let run = crate::world::run(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"), b"");
    assert!(run.code == 2 && run.stderr.contains("\u{fffd}2J"), "{run:?}");
    assert!(!run.stderr.contains(['\u{9b}', '\u{7}']), "{run:?}");
}
