//! The rows in which the client records each request that it sends.
//!
//! A record names its messages by their hashes. A message that is not simply one or more rows is
//! written out once, as a *blob*. The tools and the system prompt are written once as a *shape*.
//!
//! The rows are `api-request`, `api-request-blob` and `api-request-shape`. A reply names its record
//! in `requestRef`. A record can precede the rows that it holds, and a blob is written again after
//! a compaction. A message's hash is the SHA-256 of `{"content":[…],"role":…}` as compact JSON with
//! sorted keys.
//!
//! The client writes these rows from 2.1.300 on. They are undocumented, and were seen only against
//! the stand-in for the API. Forked subagents, a compaction's own request and side requests have
//! none.

use serde::{Deserialize, Serialize};

use super::row::key_of;
use crate::sys::scan::{Raw, Scanner};

/// How the client begins each of these rows.
pub const START: &[u8] = br#"{"type":"api-request"#;

/// Ids and hashes are given as keys. The texts of a shape or a blob are read only when needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecordRow {
    Shape(u64),
    Blob(u64),
    Request(Record),
}

/// One request: the first `keep` messages of the request `base`, and then those of `tail`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub id: u64,
    pub base: Option<u64>,
    pub keep: u64,
    pub tail: Vec<u64>,
    pub shape: u64,
}

/// What a line with a type that begins like a record's holds.
pub enum RecordLine {
    Row(RecordRow),
    /// It is another kind of row, such as the route of the requests.
    Other,
    /// It is a record that is damaged, or of a shape that we do not know.
    Unreadable,
}

/// Reads a line whose type begins like that of a record's row.
pub fn parse(line: &[u8]) -> RecordLine {
    let row = Raw::new(line);
    let parsed = match row.field("type").word() {
        b"api-request-shape" => key(row.field("shapeHash")).map(RecordRow::Shape),
        b"api-request-blob" => key(row.field("hash")).map(RecordRow::Blob),
        b"api-request" => request(line).map(RecordRow::Request),
        _ => return RecordLine::Other,
    };
    parsed.map_or(RecordLine::Unreadable, RecordLine::Row)
}

fn request(line: &[u8]) -> Option<Record> {
    let mut scanner = Scanner::new(line);
    let [id, base, keep, tail, shape] =
        scanner.pick(["id", "base", "keep", "tail", "shapeHash"])?;
    if scanner.peek().is_some() || !tail.source().starts_with(b"[") {
        return None;
    }
    Some(Record {
        id: key(id)?,
        base: key(base),
        keep: keep.number()?,
        tail: tail.items().into_iter().map(key).collect::<Option<_>>()?,
        shape: key(shape)?,
    })
}

fn key(id: Raw) -> Option<u64> {
    id.is_string().then(|| key_of(id))
}
