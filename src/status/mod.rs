//! What `status` prints: a table for people, and JSON for scripts.

use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::lifecycle::Stage;
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::table::Table;
use crate::ui::term::{plural, printable, short_path};
use crate::view::narrate::cause;
use crate::view::{EditView, FileView, Overview, Snapshot, Subagent, verification};

const BLIND_EDITS_SHOWN: usize = 10;
const SUBAGENTS_SHOWN: usize = 20;

#[derive(Serialize)]
pub struct Summary<'a> {
    session_id: &'a str,
    /// `transcript`, `ledger` once the transcript has gone, or `hooks` for want of one.
    source: &'static str,
    client: Option<&'a str>,
    ledger: Option<&'a Path>,
    #[serde(flatten)]
    view: &'a Snapshot,
    blind_edits: &'a [EditView],
    subagents: &'a [Subagent],
    notes: Vec<String>,
    #[serde(skip)]
    verification: Option<String>,
}

impl<'a> Summary<'a> {
    pub fn of(overview: &'a Overview) -> Self {
        Self {
            session_id: &overview.recording.id,
            source: overview.source(),
            client: overview.state().location.client.as_deref(),
            ledger: overview.recording.ledger.as_deref(),
            view: &overview.view,
            blind_edits: &overview.blind_edits,
            subagents: &overview.subagents,
            notes: overview.notes(),
            verification: verification(overview.state()),
        }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (view, bold, dim) = (self.view, Style::new().bold(), Style::new().dimmed());
        let project = short_path(&view.project, Path::new(""));
        writeln!(out, "{bold}Session {}{bold:#} in {project}", printable(self.session_id))?;
        let counts = [
            plural(view.turns as usize, "turn"),
            plural(view.requests as usize, "request"),
            plural(view.compactions as usize, "compaction"),
        ];
        let model = view.model.as_deref().map(|id| format!(" on {}", printable(id)));
        writeln!(out, "{}{}\n", counts.join(", "), model.unwrap_or_default())?;
        if view.files.is_empty() {
            writeln!(out, "No instruction files.")?;
        } else {
            self.files().write(out)?;
        }
        let about = if view.tokens_estimated { "about " } else { "" };
        writeln!(
            out,
            "\n{bold}In context now:{bold:#} {about}{} tokens",
            format_tokens(view.tokens)
        )?;
        if let Some(usd) = view.cost_usd.filter(|_| self.source != "hooks") {
            let of_subagents = view.subagent_cost_usd.filter(|usd| *usd > 0.0);
            let share = of_subagents.map(|usd| format!(", {} of it in subagents", format_usd(usd)));
            let (usd, share) = (format_usd(usd), share.unwrap_or_default());
            writeln!(
                out,
                "{bold}Cost so far:{bold:#} {usd}{share} {dim}(an estimate, at API prices with the prompt cache){dim:#}"
            )?;
        }
        if let Some(verification) = &self.verification {
            writeln!(out, "{dim}{}.{dim:#}", printable(verification))?;
        }
        self.write_subagents(out)?;
        self.write_blind_edits(out)?;
        self.notes.iter().try_for_each(|note| writeln!(out, "\n{}", printable(note)))
    }

    fn files(&self) -> Table {
        let project = &self.view.project;
        let mut table =
            Table::new(&["File", "State", ">Tokens", ">Loads", ">Requests", ">Cost", "Trigger"]);
        let mut files: Vec<_> = self.view.files.iter().collect();
        files.sort_by_key(|file| (file.state == Stage::Discovered, !file.in_context));
        for file in files {
            let if_loaded = |text: String| if file.loads > 0 { text } else { String::new() };
            let why = cause(
                file.reason.as_deref(),
                file.trigger.as_deref(),
                file.importer.as_deref(),
                project,
            );
            table.styled_row(
                file.state.style(),
                [
                    short_path(&file.path, project),
                    state_with_remarks(file),
                    format_tokens(file.tokens),
                    if_loaded(file.loads.to_string()),
                    if_loaded(file.requests.to_string()),
                    if_loaded(
                        file.cost_usd
                            .filter(|_| file.requests > 0)
                            .map_or("-".to_owned(), format_usd),
                    ),
                    if_loaded(why),
                ],
            );
        }
        table
    }

    fn write_subagents(&self, out: &mut impl Write) -> io::Result<()> {
        if self.subagents.is_empty() {
            return Ok(());
        }
        let mut table = Table::new(&["Subagent", ">Tokens", ">Requests", ">Cost", "Loaded"]);
        let mut subagents: Vec<_> = self.subagents.iter().collect();
        subagents.sort_by(|a, b| {
            b.view.cost_usd.unwrap_or(0.0).total_cmp(&a.view.cost_usd.unwrap_or(0.0))
        });
        for Subagent { id, view } in subagents.iter().take(SUBAGENTS_SHOWN) {
            let loaded =
                view.files.iter().filter(|file| file.loads > 0).map(|file| file.label.as_str());
            table.row([
                id.clone(),
                format_tokens(view.tokens),
                view.requests.to_string(),
                view.cost_usd.map_or("-".to_owned(), format_usd),
                loaded.collect::<Vec<_>>().join(", "),
            ]);
        }
        writeln!(out)?;
        table.write(out)?;
        write_rest(out, subagents.len(), SUBAGENTS_SHOWN)
    }

    fn write_blind_edits(&self, out: &mut impl Write) -> io::Result<()> {
        if self.blind_edits.is_empty() {
            return Ok(());
        }
        let name = |path: &str| short_path(Path::new(path), &self.view.project);
        let mut table = Table::new(&["Blind edit", "By", "Made without"]);
        for edit in self.blind_edits.iter().rev().take(BLIND_EDITS_SHOWN) {
            let by = &edit.by;
            let by = edit
                .agent
                .as_ref()
                .map_or_else(|| by.to_owned(), |agent| format!("{by}, subagent {agent}"));
            let missing: Vec<_> = edit.missing.iter().map(|path| name(path)).collect();
            table.styled_row(
                AnsiColor::Red.on_default(),
                [name(&edit.path), by, missing.join(", ")],
            );
        }
        writeln!(out)?;
        table.write(out)?;
        write_rest(out, self.blind_edits.len(), BLIND_EDITS_SHOWN)
    }
}

fn write_rest(out: &mut impl Write, count: usize, shown: usize) -> io::Result<()> {
    if count > shown {
        writeln!(out, "and {} more, which --json lists", count - shown)
    } else {
        Ok(())
    }
}

fn state_with_remarks(file: &FileView) -> String {
    let copies = (file.copies > 1).then(|| format!("{} copies", file.copies));
    let remarks =
        [file.cut.then_some("cut short"), file.changed_on_disk.then_some("changed on disk")];
    let parts = [Some(file.state.name()), copies.as_deref()].into_iter().chain(remarks);
    parts.flatten().collect::<Vec<_>>().join(", ")
}
