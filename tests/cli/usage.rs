use crate::world::World;

#[test]
fn an_unknown_command_could_not_run() {
    let run = World::new().run(&["frobnicate"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("frobnicate"), "{}", run.stderr);
}
