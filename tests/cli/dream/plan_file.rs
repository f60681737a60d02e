use serde_json::{Value, json};

use super::{Bed, failed_checks};

const APPLY: [&str; 4] = ["apply", "--yes", "--plan", "plan.json"];

fn edit_plan(bed: &Bed, edit: impl FnOnce(&mut Value)) {
    let mut plan = bed.json(&["plan"]);
    edit(&mut plan);
    bed.world.write("plan.json", plan.to_string());
}

fn only_writing(bed: &Bed, write: Value) {
    edit_plan(bed, |plan| (plan["actions"], plan["writes"]) = (json!([]), json!([write])));
}

#[test]
fn an_edited_plan_writes_new_text_and_can_be_undone() {
    let bed = Bed::untidy();
    let before = bed.files();
    edit_plan(&bed, |plan| {
        plan["writes"] = json!([{"file": "new/team.md", "text": "Ana leads.\n", "why": "asked"}])
    });
    assert_eq!(bed.run(&["apply", "--plan", "plan.json"]).code, 1);
    assert_eq!(bed.files(), before);
    bed.run(&APPLY).ok();
    assert!(bed.read("MEMORY.md").contains("(new/team.md) - Ana leads."));
    assert!(bed.dir.join("old.md").exists(), "a prune is not approved unless the plan says so");
    bed.run(&["undo", "--yes"]).ok();
    assert_eq!(bed.files(), before);
    assert!(!bed.dir.join("new").exists());
}

#[test]
fn an_approved_prune_is_taken() {
    let bed = Bed::untidy();
    edit_plan(&bed, |plan| plan["actions"][0]["approved"] = json!(true));
    assert_eq!(bed.json(&APPLY)["deleted"], json!(["old.md"]));
}

#[test]
fn dropping_a_preference_fails_its_check_and_rewording_it_does_not() {
    const PRESENT: &str = "hard rules, preferences and active state still present";
    for (text, fails) in
        [("Be nice.\n", true), ("Please keep all replies short and plain.\n", false)]
    {
        let bed = Bed::new(&[("feedback_tone.md", "Keep replies short and plain.\n")]);
        only_writing(&bed, json!({"file": "feedback_tone.md", "text": text}));
        assert_eq!(failed_checks(&bed.json(&APPLY)).contains(&PRESENT), fails);
    }
}

#[test]
fn a_rule_that_no_longer_loads_at_launch_fails_the_apply() {
    let entry = |hook: &str| format!("- [Deploy](deploy.md) - {hook}\n");
    let rule = "production is never deployed without approval";
    for (index, claude_md, code) in [
        (entry("production is..."), "", 1),
        (entry("production is deployed with approval"), "", 1),
        (format!("{}{}", "- a fact\n".repeat(200), entry(rule)), "", 1),
        (entry("Production is never deployed without an approval"), "", 0),
        (entry("how we ship"), rule, 0),
    ] {
        let bed = Bed::new(&[("MEMORY.md", &entry(rule)), ("deploy.md", rule)]);
        bed.world.write("CLAUDE.md", claude_md);
        only_writing(&bed, json!({"file": "MEMORY.md", "text": index}));
        let run = bed.run(&APPLY);
        assert_eq!(run.code, code, "{index}");
        assert_eq!(run.stdout.contains("no longer loads at launch"), code == 1, "{}", run.stdout);
    }
}

#[test]
fn a_plan_cannot_reach_outside_by_path() {
    let bed = Bed::untidy();
    let absolute = bed.world.path("CLAUDE.md");
    for file in [
        "../out.md",
        "sub/../../out.md",
        absolute.to_str().unwrap(),
        "..\\out.md",
        "CLAUDE.md",
        ".claude/rules/a.md",
        "run.sh",
        "",
    ] {
        only_writing(&bed, json!({"file": file, "text": "x"}));
        bed.refuses(&APPLY, "inside the memory folder");
    }
    edit_plan(&bed, |plan| plan["actions"][1]["file"] = json!("../out.md"));
    bed.refuses(&APPLY, "another kind, file or diff");
}

// This needs symlinks.
#[cfg(unix)]
#[test]
fn a_plan_cannot_reach_outside_by_link() {
    let bed = Bed::untidy();
    for (target, name) in [("CLAUDE.md", "linked.md"), ("", "folder"), ("absent.md", "dangling.md")]
    {
        std::os::unix::fs::symlink(bed.world.path(target), bed.dir.join(name)).unwrap();
    }
    for file in ["linked.md", "folder/a.md", "dangling.md"] {
        only_writing(&bed, json!({"file": file, "text": "x"}));
        bed.refuses(&APPLY, &format!("cannot write {file}"));
    }
}

#[test]
fn a_faulty_plan_is_refused_with_the_cause() {
    let bed = Bed::untidy();
    for (key, value, message) in [
        ("version", json!(2), "format version 2"),
        ("dir", json!("/elsewhere"), "is for /elsewhere"),
        ("files", json!([]), "unknown field `files`"),
        ("writes", json!([{"file": "old.md"}]), "either `text` or"),
        ("writes", json!([{"file": "db_port.md", "text": "x"}]), "depends"),
    ] {
        edit_plan(&bed, |plan| plan[key] = value);
        bed.refuses(&APPLY, message);
    }
    bed.world.write("plan.json", "{\"version\": 1,");
    bed.refuses(&APPLY, "cannot read the plan plan.json");
}

#[test]
fn a_line_added_since_the_plan_stops_it() {
    let bed = Bed::untidy();
    edit_plan(&bed, |_| {});
    bed.write("MEMORY.md", bed.read("MEMORY.md") + "The office moved to Porto.\n");
    bed.refuses(&APPLY, "MEMORY.md has changed since the plan");
    bed.run(&["apply", "--yes"]).ok();
    assert!(bed.all_text().contains("The office moved to Porto.\n"));
}
