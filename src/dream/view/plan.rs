//! What phase 3 prints before and after its actions. `edit` prints the actions themselves.

use std::io::{self, Write};

use super::{BOLD, phase_title};
use crate::dream::memory::Memory;
use crate::dream::plan::DreamAction;
use crate::dream::report::Forecast;
use crate::git::Checkout;
use crate::ui::table::Table;
use crate::ui::term::plural;

/// Prints how many actions there are, and that they can be undone.
pub fn opening(out: &mut impl Write, memory: &Memory, actions: &[&DreamAction]) -> io::Result<()> {
    phase_title(out, "3. Plan")?;
    if actions.is_empty() {
        return writeln!(out, "Nothing to do.");
    }
    let safe = actions.iter().filter(|action| action.safe).count();
    writeln!(out, "{}, {safe} of them safe.", plural(actions.len(), "action"))?;
    let unless = if Checkout::find(&memory.dir).is_some() { " unless you commit it" } else { "" };
    writeln!(
        out,
        "Memory is not in git{unless}. An apply first takes a snapshot, which `inctx dream undo` restores."
    )
}

/// Prints the before-and-after table.
pub fn forecast(out: &mut impl Write, forecast: &Forecast) -> io::Result<()> {
    let mut table = Table::new(&["Lines", ">Before", ">After safe", ">After all"]);
    for (name, lines) in &forecast.files {
        let cells = lines.map(|lines| lines.map_or("-".into(), |lines| lines.to_string()));
        table.row([name.clone()].into_iter().chain(cells));
    }
    let sizes = [&forecast.before, &forecast.after_safe, &forecast.after_all];
    for (label, figures) in [
        ("All files", sizes.map(|size| size.lines)),
        ("Number of notes", sizes.map(|size| size.notes)),
        ("Index in UTF-16 units", sizes.map(|size| size.index.units)),
    ] {
        let cells = figures.map(|figure| figure.to_string());
        table.styled_row(BOLD, [label.to_owned()].into_iter().chain(cells));
    }
    writeln!(out)?;
    table.write(out)
}
