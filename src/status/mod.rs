//! What `status` prints: tables for people, and JSON for scripts.

mod tables;
mod window;

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use serde::Serialize;

use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::{plural, printable, short_path, write_styled};
use crate::view::{EditView, Overview, Snapshot, Subagent, WindowContents, verification};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// Which items the page lists one by one.
#[derive(Clone, Copy)]
pub enum ItemDetail {
    /// The skills that were used are listed. The other items count only in their groups.
    Skills,
    All,
}

/// All that `status` says of a session. Its fields are those of `--json`.
#[derive(Serialize)]
pub struct StatusPage<'a> {
    session_id: &'a str,
    /// See [`Overview::source`].
    source: &'static str,
    client: Option<&'a str>,
    ledger: Option<&'a Path>,
    #[serde(flatten)]
    view: &'a Snapshot,
    window: WindowContents,
    blind_edits: &'a [EditView],
    subagents: &'a [Subagent],
    notes: Vec<String>,
    #[serde(skip)]
    verification: Option<String>,
}

impl<'a> StatusPage<'a> {
    /// The page of a session that has been read to its end.
    pub fn of(overview: &'a Overview) -> Self {
        Self {
            session_id: &overview.recording.id,
            source: overview.source(),
            client: overview.state().location.client.as_deref(),
            ledger: overview.recording.ledger.as_deref(),
            view: &overview.view,
            window: overview.window(),
            blind_edits: &overview.blind_edits,
            subagents: &overview.subagents,
            notes: overview.notes(),
            verification: verification(overview.state()),
        }
    }

    /// Writes the page for a person, in the width of stdout.
    pub fn write(&self, out: &mut impl Write, detail: ItemDetail) -> io::Result<()> {
        let view = self.view;
        self.write_heading(out)?;
        window::write(out, &self.window, view)?;
        match detail {
            ItemDetail::Skills => tables::write_skills(out, view)?,
            ItemDetail::All => tables::write_items(out, view)?,
        }
        tables::write_files(out, view)?;
        self.write_totals(out)?;
        tables::write_subagents(out, self.subagents)?;
        tables::write_blind_edits(out, self.blind_edits, &view.project)?;
        for note in &self.notes {
            writeln!(out)?;
            write_styled(out, &printable(note))?;
        }
        if matches!(detail, ItemDetail::Skills) && !view.items.is_empty() {
            writeln!(out)?;
            write_styled(out, &format!("{DIM}`inctx status --items` lists each item.{DIM:#}"))?;
        }
        Ok(())
    }

    fn write_heading(&self, out: &mut impl Write) -> io::Result<()> {
        let view = self.view;
        let id = printable(self.session_id);
        let project = short_path(&view.project, Path::new(""));
        write_styled(out, &format!("{BOLD}Session {id}{BOLD:#} in {project}"))?;
        let mut counts = format!(
            "{}, {}, {}",
            plural(view.turns as usize, "turn"),
            plural(view.requests as usize, "request"),
            plural(view.compactions as usize, "compaction"),
        );
        if let Some(model) = &view.model {
            counts += &format!(" on {}", printable(model));
        }
        write_styled(out, &counts)
    }

    /// Writes the sums of the files' table, and how far its figures were checked.
    fn write_totals(&self, out: &mut impl Write) -> io::Result<()> {
        let view = self.view;
        let about = if view.tokens_estimated { "about " } else { "" };
        let tokens = format_tokens(view.tokens);
        let mut total = format!("{BOLD}In context now:{BOLD:#} {about}{tokens} tokens of files");
        let dropped = view.dropped_files().count();
        if dropped > 0 {
            total += &format!(", with {} dropped", plural(dropped, "file"));
        }
        writeln!(out)?;
        write_styled(out, &total)?;
        // Hooks report no requests, so a cost that comes from them alone would be a false zero.
        if self.source != "hooks"
            && let Some(usd) = view.cost_usd
        {
            let mut cost = format!("{BOLD}Cost so far:{BOLD:#} {} for files", format_usd(usd));
            if let Some(in_subagents) = view.subagent_cost_usd
                && in_subagents > 0.0
            {
                cost += &format!(", {} of it in subagents", format_usd(in_subagents));
            }
            cost += &format!(" {DIM}(an estimate, at API prices with the prompt cache){DIM:#}");
            write_styled(out, &cost)?;
        }
        if let Some(verification) = &self.verification {
            write_styled(out, &format!("{DIM}{}.{DIM:#}", printable(verification)))?;
        }
        Ok(())
    }
}
