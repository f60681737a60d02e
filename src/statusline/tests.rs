//! The rows as they are laid out, from a context built in memory.

use unicode_width::UnicodeWidthStr;

use super::counts::SetupCounts;
use super::*;
use crate::instructions::Kind;
use crate::lifecycle::Stage;
use crate::session::Health;
use crate::view::{BlindEdit, FileView, LiveView, SkillView, Snapshot};

fn file(label: &str, kind: Kind, state: Stage) -> FileView {
    let in_context = !matches!(state, Stage::Discovered | Stage::Dropped);
    let copies = in_context.into();
    FileView { label: label.into(), kind, state, in_context, copies, ..FileView::default() }
}

/// The session of the README's first screen.
fn shop() -> LiveView {
    let files = [
        (3, "here", Kind::ClaudeMd, Stage::Resident),
        (2, "unread", Kind::ClaudeMd, Stage::Discovered),
        (1, "packages/api", Kind::ClaudeMd, Stage::Dropped),
        (1, "packages/api/conventions.md", Kind::Import, Stage::Dropped),
        (2, "style.md", Kind::Rule, Stage::Loaded),
        (3, "sql.md", Kind::Rule, Stage::Discovered),
    ];
    let files = files.map(|(count, label, kind, state)| vec![file(label, kind, state); count]);
    let view = Snapshot {
        project: "/shop".into(),
        tokens: 4_100,
        cost_usd: Some(0.07),
        files: files.concat(),
        ..Snapshot::default()
    };
    LiveView { view, health: Health::Recording }
}

/// The same session with everything wrong at once.
fn troubled() -> LiveView {
    let LiveView { mut view, .. } = shop();
    let resident = |label, kind| file(label, kind, Stage::Resident);
    view.files.insert(0, file("文档/接口/CLAUDE.md", Kind::ClaudeMd, Stage::Dropped));
    view.files.extend([
        FileView { cut: true, ..resident("MEMORY.md", Kind::Memory) },
        FileView { changed_on_disk: true, ..resident("e\u{301}👩‍💻", Kind::ClaudeMd) },
        FileView { copies: 2, reloads: 1, ..resident("apps/web", Kind::ClaudeMd) },
        FileView { reloads: 3, ..resident("db.md", Kind::Rule) },
    ]);
    let missing = vec!["packages/api".into(), "sql.md".into()];
    view.skills = vec![
        SkillView { name: "deploy".into(), tokens: 5_000, cut: true },
        SkillView { name: "review".into(), tokens: 17_000, cut: false },
    ];
    view.blind_edits = 2;
    view.last_blind_edit = Some(BlindEdit { path: "/shop/packages/api/a.ts".into(), missing });
    LiveView { view, health: Health::CatchingUp }
}

fn drawn(live_view: LiveView, line: &StatuslineTable, width: Option<usize>, color: bool) -> String {
    let input = StatusInput {
        model_name: Some("Opus 5.6".into()),
        project_dir: Some("/shop".into()),
        session_usd: Some(1.25),
        used_percent: Some(41.0),
        five_hour_percent: Some(23.0),
        ..StatusInput::default()
    };
    let context = LineInputs {
        input: &input,
        line,
        branch: Some("main".into()),
        counts: Some(SetupCounts { mcps: 3, hooks: 1, ..SetupCounts::default() }),
        live_view: Some(live_view),
    };
    render(&rows(line, false), &[], &context, &RowFormat { width, line, color })
}

fn at_columns(live_view: LiveView, columns: usize) -> String {
    drawn(live_view, &StatuslineTable::default(), Some(columns - status_input::MARGIN), false)
}

fn only(name: Name, live_view: LiveView) -> String {
    let line = StatuslineTable { rows: Some(vec![vec![name]]), ..StatuslineTable::default() };
    drawn(live_view, &line, None, false).trim_end().to_owned()
}

#[test]
fn the_line_at_four_widths() {
    let lines = |live_view: fn() -> LiveView| {
        [160, 120, 80, 40]
            .map(|columns| format!("{columns}\n{}", at_columns(live_view(), columns)))
            .concat()
    };
    insta::assert_snapshot!("shop", lines(shop));
    insta::assert_snapshot!("troubled", lines(troubled));
    insta::assert_snapshot!(
        "troubled_whole",
        drawn(troubled(), &StatuslineTable::default(), None, false)
    );
}

#[test]
fn no_row_is_ever_too_wide_and_colour_takes_no_room() {
    let ascii =
        StatuslineTable { ascii: true, separator: " ｜ ".into(), ..StatuslineTable::default() };
    for line in [StatuslineTable::default(), ascii] {
        for width in 1..320 {
            let plain = drawn(troubled(), &line, Some(width), false);
            let coloured = drawn(troubled(), &line, Some(width), true);
            assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
            assert_eq!(plain.lines().count(), 2, "{width}: {plain}");
            assert!(plain.lines().all(|row| row.width() <= width), "{width}: {plain}");
        }
    }
}

#[test]
fn the_name_of_what_was_lost_outlives_the_counts_of_mcps_and_hooks() {
    for columns in 20..140 {
        let shown = at_columns(shop(), columns);
        let has_name = shown.contains("dropped: packages/api");
        assert!(has_name || !(shown.contains("MCPs") || shown.contains("hooks")), "{shown}");
        assert!(has_name || columns < 80, "{shown}");
        assert!(!has_name || shown.contains("2/5 rules") && shown.contains("4.1k tok"), "{shown}");
        assert!(shown.contains("3/6 CLAUDE.md"), "{shown}");
    }
}

#[test]
fn the_injected_tokens_say_when_there_may_be_more() {
    let partial = Snapshot { injected_tokens: 41_200, ..shop().view };
    let whole = Snapshot { requests_verified: 1, context_tokens: Some(50_000), ..partial.clone() };
    assert_eq!(only(Name::Injected, LiveView { view: partial, ..shop() }), "41.2k+ tok injected");
    assert_eq!(only(Name::Injected, LiveView { view: whole, ..shop() }), "41.2k tok injected");
}

#[test]
fn a_cut_falls_between_characters() {
    assert_eq!(shorten("文档/接口", 6, "…"), "文档/…");
    assert_eq!(shorten("文档/接口", 4, "…"), "文…");
    assert_eq!(shorten("ae\u{301}iou", 3, "…"), "ae\u{301}…");
}

#[test]
fn an_estimate_is_marked_and_no_price_is_invented() {
    let view = Snapshot { tokens_estimated: true, cost_usd: None, ..shop().view };
    assert_eq!(only(Name::Tokens, LiveView { view, ..shop() }), "~4.1k tok");
}

#[test]
fn a_dropped_import_is_named_as_text() {
    let view =
        Snapshot { files: vec![file("a\x1b[2J.md", Kind::Import, Stage::Dropped)], ..shop().view };
    assert_eq!(only(Name::Dropped, LiveView { view, ..shop() }), "dropped: a�[2J.md");
}

#[test]
fn configured_rows_still_say_when_their_figures_are_behind() {
    let behind = LiveView { health: Health::CatchingUp, ..shop() };
    assert_eq!(only(Name::ClaudeMd, behind.clone()), "3/6 CLAUDE.md | catching up");
    assert_eq!(only(Name::Model, behind), "Opus 5.6");
}
