use serde_json::json;

use super::{draw, feed, input, statusline};
use crate::world::World;

#[test]
fn rows_order_separator_and_ascii_are_set() {
    let world = World::new();
    world.configure(
        "[statusline]\nrows = [['context', 'model'], ['limit'], ['project']]\nseparator = ' / '\nascii = true",
    );
    let input = input(&world, json!({"context_window": {"used_percentage": 41}}));
    assert_eq!(feed(&mut statusline(&world, &[]), &input), "ctx ##--- 41% / Opus 5.6\nrepo\n");
}

#[test]
fn colour_is_on_unless_it_is_turned_off() {
    let world = World::new();
    let input = input(&world, json!({"context_window": {"used_percentage": 95}}));
    let with = |no_color| {
        feed(statusline(&world, &["--segments", "model,context"]).env("NO_COLOR", no_color), &input)
    };
    assert_eq!(
        with(""),
        "\x1b[36mOpus 5.6\x1b[0m\x1b[2m | \x1b[0m\x1b[1m\x1b[31mctx ▓▓▓▓▓ 95%\x1b[0m\n"
    );
    assert_eq!(with("1"), "Opus 5.6 | ctx ▓▓▓▓▓ 95%\n");
    world.configure("[statusline.colors]\nmodel = 'none'\nseparator = 'none'\nalert = 'blue'");
    assert_eq!(with(""), "Opus 5.6 | \x1b[34mctx ▓▓▓▓▓ 95%\x1b[0m\n");
    world.configure("[statusline]\ncolor = false");
    assert_eq!(with(""), with("1"));
}

#[test]
fn a_row_leaves_the_margin_free() {
    let world = World::new();
    let first_row = || {
        let shown = feed(statusline(&world, &[]).env("COLUMNS", "15"), &input(&world, json!({})));
        shown.lines().next().unwrap().to_owned()
    };
    assert_eq!(first_row(), "Opus 5.6");
    world.configure("[statusline]\nmargin = 0");
    assert_eq!(first_row(), "Opus 5.6 | repo");
}

#[test]
fn a_bad_config_gives_the_default_line_and_a_notice() {
    let world = World::new();
    let default = draw(&world, &[]);
    for (config, cause) in [
        ("\n[statusline", "line 2"),
        ("[statusline]\nrows = [['moon']]", "`moon` is not a segment"),
        ("[statusline]\nseperator = '/'", "seperator"),
        ("[statusline.colors]\nmodel = 'purpel'", "`purpel` is not a colour"),
        ("environment_threshold = 'many'", "environment_threshold"),
        ("[prices.mine]\ninput = 'free'", "prices"),
    ] {
        world.configure(config);
        let shown = draw(&world, &[]);
        let notice = shown.strip_prefix(&default).expect(&shown);
        assert!(notice.starts_with("inctx: bad config: config.toml"), "{notice}");
        assert!(notice.contains(cause) && notice.lines().count() == 1, "{notice}");
    }
}
