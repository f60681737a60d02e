//! Looks up a text that the ledger knows only by its row and its fingerprint.

use std::path::Path;

use serde_json::Value;

use crate::sys::lines::Lines;
use crate::sys::read;

/// Every string in the row at this offset, in whichever field it stands. A transcript or a row that
/// cannot be read has none.
pub fn strings_at(transcript: &Path, offset: u64) -> Vec<String> {
    let mut strings = Vec::new();
    let mut values: Vec<Value> = row_at(transcript, offset).into_iter().collect();
    while let Some(value) = values.pop() {
        match value {
            Value::String(text) => strings.push(text),
            Value::Array(list) => values.extend(list),
            Value::Object(fields) => values.extend(fields.into_values()),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    strings
}

fn row_at(transcript: &Path, offset: u64) -> Option<Value> {
    let (file, metadata) = read::open_regular(transcript).ok()?;
    if offset >= metadata.len() {
        return None;
    }
    let mut lines = Lines::new(&file, offset, metadata.len()).ok()?;
    serde_json::from_slice(lines.next_line().ok()??.bytes?).ok()
}
