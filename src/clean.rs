//! Deletes old ledgers. Nothing else in inctx ever does.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use crate::ledger::{self, Entry, Ledger, ReadError, checkpoint};
use crate::sys::clock;
use crate::sys::error::Hint;
use crate::sys::lines::Mark;
use crate::ui::consent::{Consent, Ending};
use crate::ui::table::Table;
use crate::ui::term::{self, plural};

const SHOWN: usize = 10;

/// Reads `90d`. Months and minutes are left out, since `6m` could mean either.
pub fn parse_age(text: &str) -> Result<Duration, &'static str> {
    let age = [('h', 3_600), ('d', 86_400), ('w', 604_800)].iter().find_map(|(unit, seconds)| {
        Some(u64::from(text.trim().strip_suffix(*unit)?.parse::<u32>().ok()?) * seconds)
    });
    age.map(Duration::from_secs).ok_or("give whole hours, days or weeks, such as 36h, 90d or 12w")
}

pub fn clean(age: Duration, consent: Consent) -> Result<Ending> {
    let now = SystemTime::try_from(clock::now())?;
    let is_old = |entry: &Entry| now.duration_since(entry.modified).is_ok_and(|idle| idle > age);
    let all = ledger::list()?;
    let (later, old): (Vec<_>, Vec<_>) =
        all.iter().filter(|entry| is_old(entry)).partition(|entry| has_later_format(&entry.path));
    // Written without `?`: a closed pipe must not end the command as if it had done its work.
    let mut out = anstream::stdout();
    for entry in later {
        let note = ReadError::LaterFormat.explain(&entry.path).to_string();
        let _ = writeln!(out, "{}", term::printable(&note));
    }
    if old.is_empty() {
        let _ = writeln!(out, "Nothing to delete among {}.", plural(all.len(), "ledger"));
        return Ok(Ending::Done);
    }
    let _ = show(&mut out, &old);
    if let Some(ending) = consent.withheld("Delete them? This cannot be undone.")? {
        return Ok(ending);
    }
    let mut deleted = 0;
    // Looked at again, since a session may have been resumed while we asked.
    for entry in old.iter().filter_map(|entry| Entry::at(&entry.path)).filter(is_old) {
        delete(&entry).hint(format!("{} had been deleted by then.", plural(deleted, "ledger")))?;
        deleted += 1;
    }
    let _ = writeln!(out, "Deleted {}.", plural(deleted, "ledger"));
    Ok(Ending::Done)
}

fn has_later_format(path: &Path) -> bool {
    let read = Ledger::open_to_read(path).map(|ledger| ledger.read(Mark::default(), drop));
    matches!(read, Ok(Err(ReadError::LaterFormat)))
}

fn show(out: &mut impl Write, old: &[&Entry]) -> Result<()> {
    let bytes = |entry: &Entry| entry.path.metadata().map_or(0, |file| file.len());
    let mut table = Table::new(&["Session", "Last written", ">Size"]);
    for entry in old.iter().take(SHOWN) {
        let day = jiff::Timestamp::try_from(entry.modified)?.strftime("%Y-%m-%d").to_string();
        table.row([entry.id.clone(), day, term::size(bytes(entry))]);
    }
    table.write(out)?;
    if old.len() > SHOWN {
        writeln!(out, "and {} older", old.len() - SHOWN)?;
    }
    let total = term::size(old.iter().map(|entry| bytes(entry)).sum());
    Ok(writeln!(out, "\n{} to delete, {total} in all.", plural(old.len(), "ledger"))?)
}

fn delete(entry: &Entry) -> Result<()> {
    fs::remove_file(&entry.path)
        .with_context(|| format!("cannot delete {}", entry.path.display()))?;
    // The lock file exists on Windows alone, and checkpoints are a cache.
    let _ = fs::remove_file(entry.path.with_extension("lock"));
    let _ = checkpoint::folder_of(&entry.id).map(fs::remove_dir_all);
    Ok(())
}
