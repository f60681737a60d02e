use super::*;

fn passages(text: &str) -> Vec<String> {
    let document = Document::parse(text);
    document.passages.iter().map(|passage| document.slice(&passage.span).to_owned()).collect()
}

#[test]
fn blocks_keep_their_markup_and_know_their_parents() {
    let document = Document::parse("# A\n\n- one\n  - two\n\n<rules>\n```sh\n<name>\n```\n");
    let blocks = document.blocks.iter();
    let blocks: Vec<_> =
        blocks.map(|b| (b.kind, document.slice(&b.span).trim(), b.parent)).collect();
    let expected = [
        (BlockKind::Heading(1), "# A", None),
        (BlockKind::List, "- one\n  - two", None),
        (BlockKind::Item, "- one\n  - two", Some(1)),
        (BlockKind::List, "- two", Some(2)),
        (BlockKind::Item, "- two", Some(3)),
        (BlockKind::Html, "<rules>", None),
        (BlockKind::Code, "```sh\n<name>\n```", None),
    ];
    assert_eq!(blocks, expected);
}

#[test]
fn a_section_reaches_to_the_next_heading_of_its_level() {
    let document = Document::parse("Intro\n# A\n## B\nb\n### C\n## D\n> # Quoted\n");
    let sections = document.sections();
    let texts: Vec<_> = sections.iter().map(|section| document.slice(&section.span)).collect();
    assert_eq!(texts[1..], ["## B\nb\n### C\n", "### C\n", "## D\n> # Quoted\n"]);
}

#[test]
fn links_and_code_have_their_bytes() {
    let document = Document::parse("See [the plan](docs/plan.md) and `` a`b ``.");
    assert_eq!(document.slice(&document.links[0].target), "docs/plan.md");
    assert_eq!(document.slice(&document.code_spans[0]), "`` a`b ``");
    let code = document.passages[0].spans_of(PieceKind::Code).next().unwrap();
    assert_eq!(document.slice(&code), "a`b");
}

#[test]
fn only_the_top_of_a_file_can_be_frontmatter() {
    assert_eq!(passages("---\nname: a\n---\nBody"), ["Body"]);
    assert_eq!(
        passages("Intro\n\n---\n## Build\n\nMake it\n\n---\n"),
        ["Intro", "Build", "Make it"]
    );
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    assert_eq!(passages("# A\r\r- one\r- two\r\r<!-- c -->\rEnd\r"), ["A", "one", "two", "End"]);
}

#[test]
fn a_wide_tag_in_an_indented_fence_stays_whole() {
    assert_eq!(passages("  ```\n<名前>\n  ```\n"), ["名前>\n"]);
}
