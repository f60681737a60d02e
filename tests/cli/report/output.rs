use super::advice::troubled;
use super::*;

#[test]
fn the_terminal_shows_files_blind_edits_and_advice() {
    let world = troubled(3);
    insta::assert_snapshot!(world.redact(&world.run(&["report"]).ok()));
}

#[test]
fn the_csv_has_the_fields_of_the_json() {
    let world = troubled(1);
    let (text, report) = (world.run(&["report", "--csv"]).ok(), report(&world));
    let mut table = csv::Reader::from_reader(text.as_bytes());
    let headings = table.headers().unwrap().clone();
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 4);
    for (row, file) in rows.iter().zip(report["files"].as_array().unwrap()) {
        for (field, cell) in headings.iter().zip(row).filter(|(field, _)| *field != "name") {
            match &file[field] {
                Value::Number(number) => {
                    assert_usd(&json!(cell.parse::<f64>().unwrap()), number.as_f64().unwrap())
                }
                other => assert_eq!(cell, other.to_string().trim_matches('"'), "{field}"),
            }
        }
    }
}

/// Files with these folder names, loaded in one session, and a blind edit under each.
#[cfg(unix)]
fn with_names(folders: &[&str]) -> World {
    let world = World::new();
    world.write("CLAUDE.md", "Root.\n");
    let names: Vec<_> = folders.iter().map(|folder| format!("{folder}/CLAUDE.md")).collect();
    names.iter().for_each(|name| drop(world.write(name, text_of(200))));
    let mut talk = begin(&world, "<i>id", &["CLAUDE.md"]);
    for (folder, name) in folders.iter().zip(&names) {
        talk.edit(&format!("{folder}/a.ts"));
        talk.nested(name);
    }
    talk.reply();
    world
}

// Windows forbids these names.
#[cfg(unix)]
#[test]
fn names_stay_text_in_the_csv() {
    let world = with_names(&["=1+1", "+a", "-b", "@c", "d,\"e\";=f", "g\nh", "é"]);
    let text = world.run(&["report", "--csv"]).ok();
    let rows = csv::Reader::from_reader(text.as_bytes()).into_records();
    let mut names: Vec<_> = rows.map(|row| row.unwrap()[1].replace("/CLAUDE.md", "")).collect();
    names.sort();
    assert_eq!(names, ["'+a", "'-b", "'=1+1", "'@c", "CLAUDE.md", "d,\"e\";=f", "g\u{fffd}h", "é"]);
}

// Windows forbids these names.
#[cfg(unix)]
#[test]
fn names_stay_text_in_the_page_and_the_terminal() {
    let world = with_names(&["<script>a()", "\"><img src=x>", "&amp;", "\x1b[2J\u{202e}"]);
    assert_eq!(world.run(&["report", "--html", "page.html"]).ok(), "");
    let page = world.read("page.html");
    for shown in
        ["&lt;script&gt;a()/CLAUDE.md", "&quot;&gt;&lt;img src=x&gt;", "&amp;amp;", "&lt;i&gt;id"]
    {
        assert!(page.contains(shown), "{shown}");
    }
    assert!(!page.contains("<script") && !page.contains("<img"));
    for output in [page, world.run(&["report"]).ok()] {
        assert!(output.contains("\u{fffd}[2J") && !output.contains(['\x1b', '\u{202e}']));
    }
}

#[test]
fn the_page_fetches_nothing_and_draws_each_session() {
    let world = troubled(3);
    world.run(&["report", "--html", "page.html"]).ok();
    let page = world.read("page.html");
    for way_out in ["http:", "https:", "src=", "url(", "@import", "<script"] {
        assert!(!page.contains(way_out), "{way_out}");
    }
    assert!(page.contains("default-src 'none'") && page.contains("Cost over time"));
    // In context for the second of five requests, then dropped, and missed by the fourth.
    for shape in
        [r#""carried" d="M1 7H2v10H1z""#, r#""dropped" d="M2 7H5v10H2z""#, r#""blind" d="M3.5 "#]
    {
        assert_eq!(page.matches(shape).count(), 3, "{shape}");
    }
}

#[test]
fn a_page_that_cannot_be_written_is_named() {
    let run = troubled(1).run(&["report", "--html", "no/such/page.html"]);
    assert!(run.code == 2 && run.stderr.contains("cannot write no/such/page.html"), "{run:?}");
}

#[test]
fn the_page_never_takes_the_place_of_an_instruction_file() {
    let world = World::new();
    world.write("CLAUDE.md", "Run the tests.\n");
    assert_eq!(world.run(&["report", "--html", "CLAUDE.md"]).code, 2);
    assert_eq!(world.read("CLAUDE.md"), "Run the tests.\n");
}
