//! The table that answers "why is my context so big?".

use std::io::{self, Write};

use anstyle::Style;

use crate::client::item_kind::ItemKind;
use crate::ui::format::format_tokens;
use crate::ui::table::Table;
use crate::ui::term::write_styled;
use crate::view::{OwnerGroup, Snapshot, WindowContents};

/// Further groups of a section share one row, so that the table fits the first screen.
const ROWS_IN_A_SECTION: usize = 8;
const NAMES_IN_A_ROW: usize = 2;

/// Writes the window's table, or nothing if nothing is known to be in context.
pub fn write(out: &mut impl Write, window: &WindowContents, view: &Snapshot) -> io::Result<()> {
    if window.groups.is_empty() && window.conversation_tokens.is_none() {
        return Ok(());
    }
    let mut table = WindowTable::new(window, view);
    let (changeable, fixed): (Vec<_>, Vec<_>) =
        window.groups.iter().partition(|group| group.user_can_change);
    table.add_section("You can change", &changeable);
    table.add_section("You cannot change", &fixed);
    if let Some(tokens) = window.conversation_tokens {
        table.add_conversation(tokens, view);
    }
    writeln!(out)?;
    table.rows.write(out)?;
    if let Some(note) = &window.conversation_note {
        write_styled(out, note)?;
    }
    Ok(())
}

struct WindowTable {
    rows: Table,
    /// The tokens of the whole window, without which no row has a share.
    total: Option<u64>,
}

impl WindowTable {
    fn new(window: &WindowContents, view: &Snapshot) -> Self {
        let total = window.conversation_tokens.and(view.context_tokens);
        let about = if view.tokens_estimated { "about " } else { "" };
        let title = match total {
            Some(total) => format!("Context: {} tokens", format_tokens(total)),
            None => format!("Injected: {about}{} tokens", format_tokens(view.injected_tokens)),
        };
        let tokens = if view.tokens_estimated { ">~Tokens" } else { ">Tokens" };
        let mut headings = vec![title.as_str(), tokens];
        if total.is_some() {
            headings.push(">Share");
        }
        headings.push("Largest");
        Self { rows: Table::new(&headings).may_drop(&["Largest"]), total }
    }

    fn add_section(&mut self, title: &str, groups: &[&OwnerGroup]) {
        if groups.is_empty() {
            return;
        }
        self.add_row(Style::new().bold(), title, sum_of(groups), "");
        let shown =
            if groups.len() > ROWS_IN_A_SECTION { ROWS_IN_A_SECTION - 1 } else { groups.len() };
        let (largest, rest) = groups.split_at(shown);
        for group in largest {
            let name = format!("  {}: {}", group.owner, group.description);
            self.add_row(Style::new(), &name, group.tokens, &largest_members(group));
        }
        if !rest.is_empty() {
            let name = format!("  {} smaller groups", rest.len());
            self.add_row(Style::new(), &name, sum_of(rest), "");
        }
    }

    /// Only a request's record shows the system prompt and the tools, so without one they are a
    /// part of the remainder.
    fn add_conversation(&mut self, tokens: u64, view: &Snapshot) {
        let bold = Style::new().bold();
        if view.items.iter().any(|item| item.in_context && item.kind == ItemKind::SystemPrompt) {
            self.add_row(bold, "The conversation", tokens, "");
        } else {
            self.add_row(bold, "The conversation, system prompt and tools", tokens, "");
        }
    }

    fn add_row(&mut self, style: Style, name: &str, tokens: u64, largest: &str) {
        let mut cells = vec![name.to_owned(), format_tokens(tokens)];
        if let Some(total) = self.total {
            cells.push(share(tokens, total));
        }
        cells.push(largest.to_owned());
        self.rows.styled_row(style, cells);
    }
}

fn sum_of(groups: &[&OwnerGroup]) -> u64 {
    groups.iter().map(|group| group.tokens).fold(0, u64::saturating_add)
}

fn share(tokens: u64, total: u64) -> String {
    let percent = 100.0 * tokens as f64 / total.max(1) as f64;
    if percent < 0.5 && tokens > 0 { "<1%".to_owned() } else { format!("{}%", percent.round()) }
}

fn largest_members(group: &OwnerGroup) -> String {
    if let [(only, _)] = &group.members[..] {
        return only.clone();
    }
    let largest = group.members.iter().take(NAMES_IN_A_ROW);
    let named: Vec<_> =
        largest.map(|(name, tokens)| format!("{name} {}", format_tokens(*tokens))).collect();
    named.join(", ")
}
