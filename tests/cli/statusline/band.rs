//! The answer for the plugin's mod.

use serde_json::{Value, json};

use crate::world::{World, run};

fn band(world: &World, statusline: &str) -> Value {
    let input = json!({"cwd": world.repo, "statusLine": {"command": statusline}});
    let mut command = world.command(&["statusline", "--band"]);
    let answer = run(command.env_remove("NO_COLOR"), input.to_string().as_bytes()).ok();
    serde_json::from_str(&answer).unwrap()
}

#[test]
fn it_has_the_configured_segments_and_colours() {
    let world = World::new();
    world.configure("[statusline]\nrows = [['project']]\ncolors.project = 'bold 208'");
    let rows = band(&world, "echo mine");
    assert_eq!(rows.as_array().unwrap().len(), 1);
    let span = &rows[0][0];
    assert_eq!(
        json!([span["text"], span["color"], span["bold"]]),
        json!(["repo", "#ff8700", true])
    );
}

#[test]
fn it_is_empty_beside_our_statusline() {
    let world = World::new();
    world.configure("[statusline]\nrows = [['project']]");
    for ours in ["/bin/inctx statusline --wrap date", "date; inctx statusline | tail -1"] {
        assert_eq!(band(&world, ours), json!([]));
    }
}
