//! Deletes old ledgers. Nothing else in inctx ever does.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::ledger::{self, Ledger, ReadError, SessionFile, checkpoint};
use crate::sys::error::Hint;
use crate::sys::lines::Mark;
use crate::sys::paths;
use crate::ui::consent::{Consent, Ending};
use crate::ui::output::{self, say};
use crate::ui::table::Table;
use crate::ui::term::{self, plural};

const SHOWN: usize = 10;

/// Lists the ledgers that were last written before `cutoff`, and deletes them with consent.
pub fn clean(cutoff: Timestamp, consent: Consent) -> Result<Ending> {
    let cutoff = SystemTime::try_from(cutoff)?;
    let is_old = |file: &SessionFile| file.modified < cutoff;
    let all = ledger::list()?;
    let (later, old): (Vec<_>, Vec<_>) =
        all.iter().filter(|file| is_old(file)).partition(|file| has_later_format(&file.path));
    for file in later {
        say(&ReadError::LaterFormat.explain(&file.path).to_string());
    }
    if old.is_empty() {
        say(&format!("Nothing to delete among {}.", plural(all.len(), "ledger")));
        return Ok(Ending::Done);
    }
    show(&mut output::stdout(), &old)?;
    if let Some(ending) = consent.withheld("Delete them? This cannot be undone.")? {
        return Ok(ending);
    }
    let mut deleted = 0;
    // Each ledger is looked at again, since its session may have been resumed while we asked.
    for file in old.iter().filter_map(|file| SessionFile::at(&file.path)).filter(is_old) {
        delete(&file).hint(format!("{} had been deleted by then.", plural(deleted, "ledger")))?;
        deleted += 1;
    }
    say(&format!("Deleted {}.", plural(deleted, "ledger")));
    Ok(Ending::Done)
}

fn has_later_format(path: &Path) -> bool {
    let read = Ledger::open_to_read(path).map(|ledger| ledger.read(Mark::default(), drop));
    matches!(read, Ok(Err(ReadError::LaterFormat)))
}

fn show(out: &mut impl Write, old: &[&SessionFile]) -> Result<()> {
    let bytes = |file: &SessionFile| file.path.metadata().map_or(0, |metadata| metadata.len());
    let mut table = Table::new(&["Session", "Last written", ">Size"]);
    for file in old.iter().take(SHOWN) {
        let day = Timestamp::try_from(file.modified)?.strftime("%Y-%m-%d").to_string();
        table.row([file.id.clone(), day, term::size(bytes(file))]);
    }
    table.write(out)?;
    if old.len() > SHOWN {
        writeln!(out, "and {} older", old.len() - SHOWN)?;
    }
    let total = term::size(old.iter().map(|file| bytes(file)).sum());
    Ok(writeln!(out, "\n{} to delete, {total} in all.", plural(old.len(), "ledger"))?)
}

fn delete(file: &SessionFile) -> Result<()> {
    fs::remove_file(&file.path)
        .with_context(|| format!("cannot delete {}", paths::spell(&file.path)))?;
    // The lock file exists on Windows alone, and checkpoints are a cache.
    let _ = fs::remove_file(file.path.with_extension("lock"));
    let _ = checkpoint::folder_of(&file.id).map(fs::remove_dir_all);
    Ok(())
}
