//! Each session's lifecycle: a lane for each file, along the session's requests.

use std::ops::Range;
use std::path::Path;

use maud::{Markup, html};

use super::section;
use crate::report::figures::{Report, SessionRow};
use crate::report::timeline::{Lane, Timeline};
use crate::report::words::{self, count, counted};
use crate::ui::format::format_tokens;
use crate::ui::term::{printable, short_path};

const OPEN_AT_FIRST: usize = 3;
const LEGEND: [(&str, &str); 7] = [
    ("carried", "in context"),
    ("dropped", "dropped"),
    ("load", "load"),
    ("blind", "blind edit"),
    ("compaction", "compaction"),
    ("rewind", "rewind"),
    ("elsewhere", "inherited, or before the period"),
];

pub fn all(report: &Report) -> Markup {
    let list = html! {
        p.legend.marks { @for (class, label) in LEGEND { span.key.(class) { (label) } } }
        div.card.sessions {
            @for (index, session) in report.sessions.iter().enumerate() {
                details open[index < OPEN_AT_FIRST] { (summary(report, session)) (timeline(session)) }
            }
        }
    };
    section(
        "Sessions",
        "The latest first. A timeline runs from the first request to the last.",
        list,
    )
}

fn summary(report: &Report, session: &SessionRow) -> Markup {
    let id: String = printable(&session.session_id).chars().take(8).collect();
    let is_elsewhere = report.project.as_ref() != Some(&session.project);
    let tokens = || format!("{} tokens", format_tokens(session.billed_tokens));
    html! {
        summary {
            time { (words::local(session.started, "%F %R")) }
            code title=(printable(&session.session_id)) { (id) }
            span.facts {
                @if is_elsewhere { (report.name(&session.project)) " · " }
                (counted(session.turns, "turn")) " · " (counted(session.requests, "request"))
                @if session.inherited_requests > 0 { " · " (count(session.inherited_requests)) " inherited" }
                @if session.subagent_requests > 0 { " · " (count(session.subagent_requests)) " by subagents" }
                @if session.compactions > 0 { " · " (counted(session.compactions, "compaction")) }
            }
            @if session.blind_edits > 0 { span.badge.harm { (counted(session.blind_edits, "blind edit")) } }
            b { (session.cost_usd.map_or_else(tokens, crate::ui::format::format_usd)) }
        }
    }
}

fn timeline(session: &SessionRow) -> Markup {
    let timeline = &session.timeline;
    let mut lanes: Vec<_> = timeline.lanes.iter().collect();
    lanes.sort_by_key(|(_, lane)| lane.carried.first().map_or(u64::MAX, |run| run.start));
    html! {
        @if timeline.length == 0 {
            p.empty { "No request was recorded." }
        } @else if lanes.is_empty() {
            p.empty { "No instruction file was loaded." }
        } @else {
            div.lanes {
                @for (path, own) in lanes {
                    span { (short_path(Path::new(path), Path::new(&session.project))) }
                    (lane(timeline, own))
                }
                p.scale { span { "request 1" } span { (count(timeline.length)) } }
            }
        }
    }
}

/// One unit is one request wide. Marks are strokes, which keep their size when the lane stretches.
fn lane(timeline: &Timeline, lane: &Lane) -> Markup {
    let length = timeline.length;
    let carried: u64 = lane.carried.iter().map(|run| run.end - run.start).sum();
    let about = format!(
        "In context for {} of {}; {}, {}",
        count(carried),
        counted(length, "request"),
        counted(lane.loads.len() as u64, "load"),
        counted(lane.blind_edits.len() as u64, "blind edit"),
    );
    let bar = |run: Range<u64>| format!("M{} 7H{}v10H{0}z", run.start, run.end);
    let marks = |places: &[u64], shape: &str| -> String {
        places.iter().map(|place| format!("M{place}{shape}")).collect()
    };
    let elsewhere = Some(timeline.counted_from).filter(|end| *end > 0);
    let shapes = [
        ("dropped", lane.dropped(length).map(bar).collect()),
        ("carried", lane.carried.iter().cloned().map(bar).collect()),
        ("compaction", marks(&timeline.compactions, " 0v24")),
        ("rewind", marks(&timeline.rewinds, " 0v24")),
        ("load", marks(&lane.loads, " 5v14")),
        ("blind", marks(&lane.blind_edits, ".5 12h0")),
        ("elsewhere", elsewhere.map(|end| format!("M0 0H{end}v24H0z")).unwrap_or_default()),
    ];
    html! {
        svg viewBox={ "0 0 " (length) " 24" } preserveAspectRatio="none" role="img" {
            title { (about) }
            @for (class, shape) in shapes { @if !shape.is_empty() { path.(class) d=(shape) {} } }
        }
    }
}
