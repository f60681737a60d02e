//! The second row: which instructions are in context, and what is wrong with them.

use crate::instructions::Kind;
use crate::lifecycle::Stage;
use crate::session::Health;
use crate::statusline::context::Context;
use crate::statusline::layout::{Rank, Segment};
use crate::statusline::options::Part;
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::{plural, short_path};
use crate::view::{FileView, Snapshot};

const MAX_NAMES: usize = 3;

pub fn claude_md(context: &Context) -> Option<Segment> {
    let (in_context, known) = share(context.view()?, Kind::ClaudeMd);
    Some(Segment::new(Rank::Vital, format!("{in_context}/{known} CLAUDE.md")))
}

pub fn rules(context: &Context) -> Option<Segment> {
    let (in_context, known) = share(context.view()?, Kind::Rule);
    (known > 0).then(|| Segment::new(Rank::Key, format!("{in_context}/{known} rules")))
}

fn share(view: &Snapshot, kind: Kind) -> (usize, usize) {
    let in_context = view.files.iter().filter(|file| file.kind == kind && file.in_context);
    (in_context.count(), view.known(kind))
}

pub fn tokens(context: &Context) -> Option<Segment> {
    let view = context.view()?;
    let about = if view.tokens_estimated { "~" } else { "" };
    let tokens = format!("{about}{} tok", format_tokens(view.tokens));
    let Some(usd) = view.cost_usd.filter(|usd| *usd > 0.0).map(format_usd) else {
        return (view.tokens > 0).then(|| Segment::new(Rank::Major, tokens));
    };
    let usd = if usd.starts_with('<') { usd } else { format!("~{usd}") };
    let long = Segment::new(Rank::Ornament, format!("{tokens} ({usd} so far)"));
    Some(long.or(Rank::Detail, format!("{tokens} ({usd})")).or(Rank::Major, tokens))
}

pub fn dropped(context: &Context) -> Option<Segment> {
    let names = labels(context.view()?, |file| file.state == Stage::Dropped);
    list("dropped", &names, Rank::Names, Rank::Vital)
}

pub fn changed(context: &Context) -> Option<Segment> {
    let names = labels(context.view()?, |file| file.in_context && file.changed_on_disk);
    list("changed on disk", &names, Rank::Detail, Rank::Major)
}

pub fn twice(context: &Context) -> Option<Segment> {
    let names = labels(context.view()?, |file| file.copies > 1);
    list("in context twice", &names, Rank::Detail, Rank::Major)
}

pub fn cut(context: &Context) -> Option<Segment> {
    let names = labels(context.view()?, |file| file.in_context && file.cut);
    list("cut short", &names, Rank::Names, Rank::Major)
}

pub fn rebilled(context: &Context) -> Option<Segment> {
    let mut files = files(context.view()?, |file| file.reloads > 0);
    files.sort_by_key(|file| std::cmp::Reverse(file.reloads));
    let times = context.line.glyphs().times;
    let name = |file: &&FileView| format!("{} {times}{}", file.label, file.reloads);
    list("re-billed", &files.iter().map(name).collect::<Vec<_>>(), Rank::Detail, Rank::Minor)
}

pub fn blind(context: &Context) -> Option<Segment> {
    let view = context.view()?;
    let last = view.last_blind_edit.as_ref()?;
    let count = plural(view.blind_edits, "blind edit");
    let file = short_path(&last.path, &view.project);
    let missing = some_of(&last.missing, 1);
    let long = Segment::new(Rank::Detail, format!("{count}: {file} without {missing}"));
    Some(long.or(Rank::Names, format!("{count}: {file}")).or(Rank::Key, count))
}

pub fn health(context: &Context) -> Option<Segment> {
    let glance = context.glance.as_ref()?;
    Some(match &glance.health {
        Health::Recording => return None,
        Health::CatchingUp => Segment::new(Rank::Vital, "catching up").colored_as(Part::Warning),
        Health::NotRecording(reason) => {
            Segment::new(Rank::Names, format!("not recording: {reason}"))
                .or(Rank::Vital, "not recording")
                .colored_as(Part::Alert)
        }
        Health::LaterFormat(ledger) => {
            let path = short_path(ledger, &glance.view.project);
            let name = ledger.file_name().unwrap_or_default().display();
            Segment::new(Rank::Detail, format!("ledger of a later format, update inctx: {path}"))
                .or(Rank::Major, format!("ledger of a later format: {name}"))
                .or(Rank::Vital, "later ledger format")
                .colored_as(Part::Alert)
        }
    })
}

/// CLAUDE.md files first. An import comes and goes with its importer, so it is named only alone.
fn files(view: &Snapshot, wanted: impl Fn(&FileView) -> bool) -> Vec<&FileView> {
    let mut files: Vec<_> = view.files.iter().filter(|file| wanted(file)).collect();
    if files.iter().any(|file| file.kind != Kind::Import) {
        files.retain(|file| file.kind != Kind::Import);
    }
    files.sort_by_key(|file| file.kind);
    files
}

fn labels(view: &Snapshot, wanted: impl Fn(&FileView) -> bool) -> Vec<String> {
    files(view, wanted).into_iter().map(|file| file.label.clone()).collect()
}

/// "dropped: a, b, c +2", then "dropped: a +4", then "5 dropped".
fn list(what: &str, names: &[String], named: Rank, counted: Rank) -> Option<Segment> {
    (!names.is_empty()).then(|| {
        Segment::new(Rank::Ornament, format!("{what}: {}", some_of(names, MAX_NAMES)))
            .or(named, format!("{what}: {}", some_of(names, 1)))
            .or(counted, format!("{} {what}", names.len()))
    })
}

fn some_of(names: &[String], most: usize) -> String {
    match names.split_at(most.min(names.len())) {
        (shown, []) => shown.join(", "),
        (shown, rest) => format!("{} +{}", shown.join(", "), rest.len()),
    }
}
