//! The fields of one transcript line that matter to us, still unparsed.

use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use super::meter::RawUsage;
use crate::sys::lines::Line;
use crate::sys::scan::{Raw, Scanner};

/// One line of a transcript. Each field borrows its bytes from the line.
#[derive(Default)]
pub struct Row<'a> {
    pub kind: Raw<'a>,
    pub subtype: Raw<'a>,
    pub id: Raw<'a>,
    pub parent: Raw<'a>,
    pub cwd: Raw<'a>,
    pub version: Raw<'a>,
    pub message: RowMessage<'a>,
    pub attachment: Raw<'a>,
    /// The attachment's text as it stands in a request, and the role of its message there.
    pub rendered: Raw<'a>,
    pub rendered_role: Raw<'a>,
    /// The id of the record of a reply's request.
    pub request_record: Raw<'a>,
    /// The API's id of a reply's request.
    pub request_id: Raw<'a>,
    /// The call whose result a row of the client's own accompanies.
    pub source_call: Raw<'a>,
    /// Who sent a row that has the user's role.
    pub origin: Raw<'a>,
    pub relocated_to: Raw<'a>,
    pub forked_at: Raw<'a>,
    /// The file of a Read's result.
    pub read_file: ShownLines<'a>,
    /// The path of an Edit's or a Write's result.
    pub changed_path: Raw<'a>,
    pub compaction: Raw<'a>,
    pub clearing: Raw<'a>,
    pub is_sidechain: bool,
    /// The client wrote the row under the user's role.
    pub is_meta: bool,
    /// The row is the model's summary of a compacted conversation.
    pub is_summary: bool,
    pub is_api_error: bool,
    timestamp: Raw<'a>,
    is_explicit: bool,
}

/// The `message` of a user's row or of a reply.
#[derive(Default)]
pub struct RowMessage<'a> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Option<RawUsage<'a>>,
    /// The content if it is a string, or else its text blocks.
    pub texts: Vec<Raw<'a>>,
    pub calls: Vec<CallBlock<'a>>,
    pub results: Vec<ResultBlock<'a>>,
}

/// A block of a reply that calls a tool.
pub struct CallBlock<'a> {
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
}

/// A block of a user's row that holds a tool's result.
pub struct ResultBlock<'a> {
    pub call: Raw<'a>,
    pub content: Raw<'a>,
    pub failed: bool,
}

/// The part of a file that a row shows, with the number of lines shown and of all its lines.
#[derive(Clone, Copy, Default)]
pub struct ShownLines<'a> {
    pub path: Raw<'a>,
    pub content: Raw<'a>,
    pub lines: Raw<'a>,
    pub total_lines: Raw<'a>,
}

/// These rows are bookkeeping, or are read by `record.rs`. Each starts with its type.
const PASSED_OVER: [&[u8]; 3] =
    [br#"{"type":"api-request"#, br#"{"type":"file-history"#, br#"{"type":"queue-"#];

/// How the rows that matter begin, as the client writes them.
const ROW_START: &[u8] = br#"{"parentUuid":"#;
/// A line is searched for no more rows than this.
const MAX_ROWS_ON_A_LINE: usize = 16;

/// The rows on a damaged line, as offsets into it. When a write is cut short, or two processes
/// write at once, a whole row can follow another or the remains of one.
pub fn rows_of(line: &[u8]) -> Vec<std::ops::Range<usize>> {
    let mut rows = Vec::new();
    let mut at = 0;
    for _ in 0..MAX_ROWS_ON_A_LINE {
        let mut scanner = Scanner::new(&line[at..]);
        if scanner.peek() == Some(b'{') && scanner.skip().is_some() {
            let end = at + scanner.position();
            if matches!(scanner.peek(), None | Some(b'{')) {
                rows.push(at..end);
                at += scanner.position();
                continue;
            }
        }
        match line.get(at + 1..).and_then(|rest| memchr::memmem::find(rest, ROW_START)) {
            Some(skipped) => at += 1 + skipped,
            None => break,
        }
    }
    rows
}

/// The id of the row on this line.
pub fn row_id(line: &Line) -> Option<String> {
    Row::parse(line.bytes?)?.id.string()
}

/// A short stand-in for an id or a hash that the client wrote.
pub fn key_of(id: Raw) -> u64 {
    xxh3_64(id.word())
}

impl<'a> Row<'a> {
    /// `None` unless the line is one JSON object, or blank.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let mut row = Self::default();
        if PASSED_OVER.iter().any(|start| line.starts_with(start)) {
            return Some(row);
        }
        let mut scanner = Scanner::new(line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line));
        match scanner.peek() {
            None => return Some(row),
            Some(b'{') => scanner.object(|scanner, key| row.field(scanner, key))?,
            Some(_) => return None,
        }
        scanner.peek().is_none().then_some(row)
    }

    fn field(&mut self, scanner: &mut Scanner<'a>, key: &[u8]) -> Option<()> {
        match key {
            b"isSidechain" => scanner.store_flag(&mut self.is_sidechain),
            b"isMeta" => scanner.store_flag(&mut self.is_meta),
            b"isCompactSummary" => scanner.store_flag(&mut self.is_summary),
            b"isApiErrorMessage" => scanner.store_flag(&mut self.is_api_error),
            b"explicit" => scanner.store_flag(&mut self.is_explicit),
            b"type" => scanner.store(&mut self.kind),
            b"subtype" => scanner.store(&mut self.subtype),
            b"uuid" => scanner.store(&mut self.id),
            b"parentUuid" => scanner.store(&mut self.parent),
            b"timestamp" => scanner.store(&mut self.timestamp),
            b"cwd" => scanner.store(&mut self.cwd),
            b"version" => scanner.store(&mut self.version),
            b"compactMetadata" => scanner.store(&mut self.compaction),
            b"message" => scanner.object(|scanner, key| self.message.field(scanner, key)),
            b"microcompactMetadata" => scanner.store(&mut self.clearing),
            b"attachment" => scanner.store(&mut self.attachment),
            b"rendered" => scanner.store(&mut self.rendered),
            b"renderedRole" => scanner.store(&mut self.rendered_role),
            b"requestRef" => scanner.store(&mut self.request_record),
            b"requestId" => scanner.store(&mut self.request_id),
            b"sourceToolUseID" => scanner.store(&mut self.source_call),
            b"origin" => scanner.store(&mut self.origin),
            b"relocatedCwd" => scanner.store(&mut self.relocated_to),
            b"parentLastUuid" => scanner.store(&mut self.forked_at),
            b"toolUseResult" => scanner.object(|scanner, key| match key {
                b"file" => scanner.pick(ShownLines::FIELDS).map(|f| self.read_file = f.into()),
                b"filePath" => scanner.store(&mut self.changed_path),
                _ => scanner.skip(),
            }),
            _ => scanner.skip(),
        }
    }

    /// When the client wrote the row, if the row says so.
    pub fn time(&self) -> Option<Timestamp> {
        static PARSER: jiff::fmt::temporal::DateTimeParser =
            jiff::fmt::temporal::DateTimeParser::new();
        if !self.timestamp.is_string() {
            return None;
        }
        PARSER.parse_timestamp(self.timestamp.word()).ok()
    }

    /// Whether the row marks a compaction.
    pub fn is_boundary(&self) -> bool {
        self.subtype.word() == b"compact_boundary"
    }

    /// Client 2.1.358 writes this with the first request after a rewind.
    pub fn marks_rewind(&self) -> bool {
        self.is_explicit && self.kind.word() == b"last-prompt"
    }

    /// Whether the row is something that the user entered, and so can rewind to.
    pub fn is_user_input(&self) -> bool {
        self.kind.word() == b"user" && !self.is_meta && !self.is_summary && !self.is_tool_result()
    }

    /// Whether the row holds the result of a tool.
    pub fn is_tool_result(&self) -> bool {
        !self.message.results.is_empty() || self.read_file.path.is_present()
    }
}

impl<'a> RowMessage<'a> {
    fn field(&mut self, scanner: &mut Scanner<'a>, key: &[u8]) -> Option<()> {
        match key {
            b"id" => scanner.store(&mut self.id),
            b"model" => scanner.store(&mut self.model),
            b"stop_reason" => scanner.store(&mut self.stop_reason),
            b"usage" => {
                let usage = self.usage.insert(RawUsage::default());
                scanner.object(|scanner, key| usage.field(scanner, key))
            }
            b"content" if scanner.peek()? == b'"' => {
                scanner.raw().map(|text| self.texts.push(text))
            }
            b"content" => scanner.array(|block| self.block(block)),
            _ => scanner.skip(),
        }
    }

    fn block(&mut self, scanner: &mut Scanner<'a>) -> Option<()> {
        let names = ["type", "text", "id", "name", "input", "tool_use_id", "content", "is_error"];
        let [kind, text, id, name, input, call, content, failed] = scanner.pick(names)?;
        match kind.word() {
            b"text" => self.texts.push(text),
            b"tool_use" => self.calls.push(CallBlock { id, name, input }),
            b"tool_result" => {
                self.results.push(ResultBlock { call, content, failed: failed.is_true() })
            }
            _ => {}
        }
        Some(())
    }
}

impl ShownLines<'_> {
    /// The client's names for the fields, in their order.
    pub const FIELDS: [&'static str; 4] = ["filePath", "content", "numLines", "totalLines"];
}

impl<'a> From<[Raw<'a>; 4]> for ShownLines<'a> {
    fn from([path, content, lines, total_lines]: [Raw<'a>; 4]) -> Self {
        Self { path, content, lines, total_lines }
    }
}
