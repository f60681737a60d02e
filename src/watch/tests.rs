//! Frames drawn into a buffer. `tests/cli/watch.rs` has the ones that need a terminal.

use jiff::tz::TimeZone;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode;
use serde_json::{Value, json};

use super::app::App;
use super::feed::FeedUpdate;
use super::model::WatchModel;
use crate::cost::prices::Prices;
use crate::lifecycle::Entry;
use crate::session::Recording;
use crate::view::Subagent;

/// A ledger in the making, in which each event has a transcript row of its own.
#[derive(Default)]
struct Story(Vec<Entry>);

impl Story {
    fn add(&mut self, what: &str, fields: Value) -> &mut Self {
        let at = self.0.len();
        let time = jiff::Timestamp::from_second(at as i64).unwrap();
        let mut event = json!({"v": 1, "time": time, "event": what, "source": "transcript",
                               "row": at.to_string(), "offset": at});
        event.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap_or_default());
        self.0.push(Entry::parse(event.to_string().as_bytes()).unwrap());
        self
    }

    fn turns(&mut self, count: usize) -> &mut Self {
        (0..count).fold(self, |story, _| story.add("prompted", json!({})))
    }

    fn find(&mut self, name: &str) -> &mut Self {
        let path = format!("/shop/{name}");
        self.add(
            "discovered",
            json!({"path": path, "folder": "/shop", "tokens": 640, "source": "disk"}),
        )
    }

    fn load(&mut self, name: &str) -> &mut Self {
        let path = format!("/shop/{name}");
        self.add("loaded", json!({"path": path, "tokens": 1800, "reason": "nested_traversal"}))
    }

    fn inject(&mut self, kind: &str, name: &str) -> &mut Self {
        let items = [json!({"kind": kind, "name": name, "owner": "project", "tokens": 300})];
        let key = format!("{:016x}", self.0.len() << 16);
        let hash = format!("{:016x}", name.len());
        self.add("injected", json!({"key": key, "hash": hash, "tokens": 300, "items": items}))
    }

    fn app(&self) -> App {
        let recording = Recording::in_memory("7eb7341b-0000", self.0.clone());
        let mut model = WatchModel::new(recording, &Prices::default(), &TimeZone::UTC).unwrap();
        model.subagents = vec![Subagent { id: "a1".to_owned(), view: model.view.clone() }];
        let mut app = App::default();
        app.update(FeedUpdate::Session(Box::new(model)));
        app
    }
}

fn shop() -> Story {
    let (mut story, api) = (Story::default(), "/shop/packages/api/CLAUDE.md");
    story.add("located", json!({"project": "/shop", "source": "hook"}));
    story.find("packages/web/CLAUDE.md").find("文档/接口/CLAUDE.md").load("CLAUDE.md").turns(2);
    let copy = json!({"row": story.0.len().to_string(), "offset": story.0.len()});
    story.load("packages/api/CLAUDE.md").load("packages/api/conventions.md").turns(2);
    story.add("compacted", json!({"reason": "auto"}));
    story
        .add("dropped", json!({"path": api, "copy": copy, "tokens": 1800, "reason": "compaction"}));
    story.turns(1).add("blind_edit", json!({"path": "/shop/packages/api/a.ts", "missing": [api]}));
    story.turns(1).load("packages/api/CLAUDE.md");
    story
}

fn screen(app: &mut App, width: u16, height: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| super::draw::draw(frame, app)).unwrap();
    terminal.backend().to_string()
}

#[test]
fn the_panels_suit_the_window() {
    let mut app = shop().app();
    insta::assert_snapshot!("wide", screen(&mut app, 90, 26));
    insta::assert_snapshot!("narrow", screen(&mut app, 48, 20));
    insta::assert_snapshot!("tiny", screen(&mut app, 28, 7));
}

#[test]
fn every_size_can_be_drawn_after_every_key() {
    use KeyCode::{Char, Down, End, Left, Tab};
    let mut app = shop().turns(30).inject("skill", "deploy").app();
    for key in [Left, End, Tab, Down, Tab, Down, Tab, End, Char('s')] {
        app.press(key.into());
        let sizes = (1..64).map(|width| (width, 9)).chain((0..20).map(|height| (30, height)));
        for (width, height) in sizes {
            assert_eq!(screen(&mut app, width, height).lines().count(), usize::from(height));
        }
    }
}

#[test]
fn a_long_timeline_shows_its_end_and_scrolls_to_its_start() {
    let mut app = shop().turns(100).app();
    let latest = screen(&mut app, 80, 24);
    assert!(latest.contains("100") && latest.contains("…━") && !latest.contains("·✗"), "{latest}");
    for _ in 0..50 {
        app.press(KeyCode::Left.into());
    }
    let earliest = screen(&mut app, 80, 24);
    assert!(earliest.contains("●━━│·✗●━"), "{earliest}");
}

#[test]
fn many_unused_files_wait_for_a_key() {
    let mut story = shop();
    for number in 0..20 {
        story.find(&format!("apps/{number}/CLAUDE.md"));
    }
    let mut app = story.app();
    let hidden = screen(&mut app, 80, 20);
    assert!(hidden.contains("22 unused") && !hidden.contains("├ 0/CLAUDE.md"), "{hidden}");
    app.press(KeyCode::Char('a').into());
    assert!(screen(&mut app, 80, 20).contains("├ 0/CLAUDE.md"));
}

#[test]
fn a_compaction_is_marked_once_whoever_reports_it_first() {
    for sources in [["hook", "transcript"], ["transcript", "hook"]] {
        let mut story = Story::default();
        story.turns(1);
        for source in sources {
            story.add("compacted", json!({"source": source}));
        }
        let model = story.app().model.unwrap();
        assert_eq!(model.timeline.columns.len(), 3, "{sources:?}");
        assert_eq!(model.events.iter().filter(|event| event.line.word == "compacted").count(), 1);
    }
}

#[test]
fn a_load_that_is_withdrawn_leaves_no_mark() {
    let (mut story, path) = (Story::default(), "/shop/a/CLAUDE.md");
    story.turns(1).find("a/CLAUDE.md").add("loaded", json!({"path": path, "source": "hook"}));
    story.turns(1).add("withdrawn", json!({"path": path}));
    let shown = screen(&mut story.app(), 80, 24);
    let row = shown.lines().find(|row| row.contains("CLAUDE.md")).unwrap();
    assert!(!row.contains(['●', '━']), "{shown}");
}

#[test]
fn a_hook_that_prints_on_every_prompt_takes_one_row_and_few_events() {
    let mut story = shop();
    story.inject("skill", "deploy");
    for _ in 0..30 {
        story.turns(1).inject("hook_output", "UserPromptSubmit");
    }
    let mut app = story.app();
    let shown = screen(&mut app, 90, 40);
    assert!(shown.contains("hook UserPromptSubmit 30 copies"), "{shown}");
    assert!(shown.contains("skill deploy") && shown.contains("conventions.md"), "{shown}");
    let events = app.model.unwrap().events;
    assert_eq!(events.iter().filter(|event| event.line.word == "injected").count(), 3);
}
