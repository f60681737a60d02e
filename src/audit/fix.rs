//! Makes the edits that are safe.

use std::io::Write;

use anyhow::{Context, Result, anyhow};

use super::Audit;
use super::file::AuditedFile;
use super::finding::Edit;
use crate::instructions::sent::MAX_FILE_BYTES;
use crate::sys::error::Hint;
use crate::sys::{read, write};
use crate::ui::term;

/// Shows each file's diff and, unless `dry_run`, writes it. Returns whether anything changed.
pub fn apply(audit: &Audit, dry_run: bool, out: &mut impl Write) -> Result<bool> {
    let project = &audit.project;
    let mut fixed = 0;
    for file in &project.files {
        let found = audit.findings.iter().filter(|finding| finding.path == file.path);
        let mut edits: Vec<_> = found.filter_map(|finding| finding.edit.as_ref()).collect();
        edits.sort_by_key(|edit| edit.span.start);
        edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        if edits.is_empty() {
            continue;
        }
        if !file.real().starts_with(&project.dir) {
            writeln!(
                out,
                "{} is outside the audited folder, so it is left alone.",
                term::printable(&file.path)
            )?;
            continue;
        }
        term::write_diff(out, &file.path, file.text(), &edited(file.text(), &edits))?;
        if !dry_run {
            let saved =
                save(audit, file, &edits).with_context(|| format!("cannot fix {}", file.path));
            saved.hint(
                "That file is unchanged. Put the cause right, then run `inctx audit --fix` again.",
            )?;
        }
        fixed += edits.len();
    }
    match (fixed, dry_run) {
        (0, _) => writeln!(out, "There is nothing that is safe to fix.\n")?,
        (_, true) => {
            writeln!(out, "Would fix {}; nothing was changed.\n", term::plural(fixed, "finding"))?
        }
        (_, false) => writeln!(out, "Fixed {}.\n", term::plural(fixed, "finding"))?,
    }
    Ok(fixed > 0 && !dry_run)
}

fn edited(text: &str, edits: &[&Edit]) -> String {
    edits.iter().rev().fold(text.to_owned(), |text, edit| edit.applied_to(&text))
}

/// The audit holds only the masked text, so the edits go to the file as it is read again.
fn save(audit: &Audit, file: &AuditedFile, edits: &[&Edit]) -> Result<()> {
    let now = read::text(file.real(), MAX_FILE_BYTES)?;
    if audit.project.secrets.mask(&now.content) != file.text() {
        return Err(anyhow!("it changed during the audit"));
    }
    if file.real().metadata()?.permissions().readonly() {
        return Err(anyhow!("it is read-only"));
    }
    Ok(write::replace(file.real(), &now.encoding.encode(&edited(&now.content, edits)))?)
}
