//! The fields of one transcript line that matter to us, still unparsed.

use jiff::Timestamp;

use crate::sys::scan::{Raw, Scanner};

#[derive(Default)]
pub struct Row<'a> {
    pub kind: Raw<'a>,
    pub subtype: Raw<'a>,
    pub id: Raw<'a>,
    pub parent: Raw<'a>,
    pub cwd: Raw<'a>,
    pub version: Raw<'a>,
    pub message: Message<'a>,
    pub attachment: Attachment<'a>,
    /// The file of a Read's result.
    pub read_file: FileView<'a>,
    /// The path of an Edit's or a Write's result.
    pub changed_path: Raw<'a>,
    pub compaction: Raw<'a>,
    pub is_sidechain: bool,
    /// Written by the client under the user's role.
    pub is_synthetic: bool,
    pub is_api_error: bool,
    timestamp: Raw<'a>,
    is_explicit: bool,
}

#[derive(Default)]
pub struct Message<'a> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Option<Usage<'a>>,
    /// The content if it is a string, or else its first text block.
    pub text: Raw<'a>,
    pub calls: Vec<CallBlock<'a>>,
    pub results: Vec<ResultBlock<'a>>,
}

/// A request's input tokens, and whether it ran in fast mode.
#[derive(Clone, Copy, Default)]
pub struct Usage<'a> {
    pub fresh: Raw<'a>,
    pub written: Raw<'a>,
    pub read: Raw<'a>,
    /// Written to the cache for five minutes, and for an hour.
    pub by_lifetime: [Raw<'a>; 2],
    pub speed: Raw<'a>,
}

pub struct CallBlock<'a> {
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
}

pub struct ResultBlock<'a> {
    pub call: Raw<'a>,
    pub content: Raw<'a>,
    pub failed: bool,
}

#[derive(Default)]
pub struct Attachment<'a> {
    pub kind: Raw<'a>,
    pub path: Raw<'a>,
    pub content: Raw<'a>,
    pub files: Raw<'a>,
    pub is_change: bool,
}

#[derive(Clone, Copy, Default)]
pub struct FileView<'a> {
    pub path: Raw<'a>,
    pub content: Raw<'a>,
    pub lines: Raw<'a>,
    pub total_lines: Raw<'a>,
}

/// Large echoes of the request, and bookkeeping. Each starts with its type.
const PASSED_OVER: [&[u8]; 3] =
    [br#"{"type":"api-request"#, br#"{"type":"file-history"#, br#"{"type":"queue-"#];

impl<'a> Row<'a> {
    /// `None` if the line is not a JSON object.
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
        Some(row)
    }

    fn field(&mut self, scanner: &mut Scanner<'a>, key: &[u8]) -> Option<()> {
        let mut flag = |into: &mut bool| scanner.raw().map(|value| *into |= value.is_true());
        match key {
            b"isSidechain" => flag(&mut self.is_sidechain),
            b"isMeta" | b"isCompactSummary" => flag(&mut self.is_synthetic),
            b"isApiErrorMessage" => flag(&mut self.is_api_error),
            b"explicit" => flag(&mut self.is_explicit),
            b"type" => scanner.store(&mut self.kind),
            b"subtype" => scanner.store(&mut self.subtype),
            b"uuid" => scanner.store(&mut self.id),
            b"parentUuid" => scanner.store(&mut self.parent),
            b"timestamp" => scanner.store(&mut self.timestamp),
            b"cwd" => scanner.store(&mut self.cwd),
            b"version" => scanner.store(&mut self.version),
            b"compactMetadata" => scanner.store(&mut self.compaction),
            b"message" => scanner.object(|scanner, key| self.message.field(scanner, key)),
            b"attachment" => scanner.object(|scanner, key| self.attachment.field(scanner, key)),
            b"toolUseResult" => scanner.object(|scanner, key| match key {
                b"file" => scanner.pick(FileView::FIELDS).map(|f| self.read_file = f.into()),
                b"filePath" => scanner.store(&mut self.changed_path),
                _ => scanner.skip(),
            }),
            _ => scanner.skip(),
        }
    }

    pub fn time(&self) -> Option<Timestamp> {
        static PARSER: jiff::fmt::temporal::DateTimeParser =
            jiff::fmt::temporal::DateTimeParser::new();
        let text = Some(self.timestamp.word()).filter(|text| !text.is_empty())?;
        PARSER.parse_timestamp(text).ok()
    }

    pub fn is_boundary(&self) -> bool {
        self.subtype.word() == b"compact_boundary"
    }

    /// Client 2.1.358 writes this with the first request after a rewind.
    pub fn marks_rewind(&self) -> bool {
        self.is_explicit && self.kind.word() == b"last-prompt"
    }

    /// Something that the user entered, and so can rewind to.
    pub fn is_user_input(&self) -> bool {
        self.kind.word() == b"user" && !self.is_synthetic && !self.is_tool_result()
    }

    pub fn is_tool_result(&self) -> bool {
        !self.message.results.is_empty() || self.read_file.path.is_present()
    }

    /// User input that starts a turn, unlike `/compact`, a `!` command or Esc.
    pub fn is_prompt(&self) -> bool {
        const LOCAL: [&[u8]; 4] =
            [b"<command-name>", b"<local-command-", b"<bash-", b"[Request interrupted"];
        let text = self.message.text.word();
        self.is_user_input() && !LOCAL.iter().any(|start| text.starts_with(start))
    }
}

impl<'a> Message<'a> {
    fn field(&mut self, scanner: &mut Scanner<'a>, key: &[u8]) -> Option<()> {
        match key {
            b"id" => scanner.store(&mut self.id),
            b"model" => scanner.store(&mut self.model),
            b"stop_reason" => scanner.store(&mut self.stop_reason),
            b"usage" => {
                let usage = self.usage.insert(Usage::default());
                scanner.object(|scanner, key| usage.field(scanner, key))
            }
            b"content" if scanner.peek()? == b'"' => scanner.store(&mut self.text),
            b"content" => scanner.array(|block| self.block(block)),
            _ => scanner.skip(),
        }
    }

    fn block(&mut self, scanner: &mut Scanner<'a>) -> Option<()> {
        let names = ["type", "text", "id", "name", "input", "tool_use_id", "content", "is_error"];
        let [kind, text, id, name, input, call, content, failed] = scanner.pick(names)?;
        match kind.word() {
            b"text" if !self.text.is_present() => self.text = text,
            b"tool_use" => self.calls.push(CallBlock { id, name, input }),
            b"tool_result" => {
                self.results.push(ResultBlock { call, content, failed: failed.is_true() })
            }
            _ => {}
        }
        Some(())
    }
}

impl<'a> Usage<'a> {
    fn field(&mut self, scanner: &mut Scanner<'a>, key: &[u8]) -> Option<()> {
        match key {
            b"speed" => scanner.store(&mut self.speed),
            b"input_tokens" => scanner.store(&mut self.fresh),
            b"cache_creation_input_tokens" => scanner.store(&mut self.written),
            b"cache_read_input_tokens" => scanner.store(&mut self.read),
            b"cache_creation" => scanner
                .pick(["ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"])
                .map(|tokens| self.by_lifetime = tokens),
            _ => scanner.skip(),
        }
    }
}

impl<'a> Attachment<'a> {
    fn field(&mut self, scanner: &mut Scanner<'a>, key: &[u8]) -> Option<()> {
        match key {
            b"type" => scanner.store(&mut self.kind),
            b"path" | b"filename" => scanner.store(&mut self.path),
            b"content" => scanner.store(&mut self.content),
            b"files" => scanner.store(&mut self.files),
            b"changed" => scanner.raw().map(|value| self.is_change = value.is_true()),
            _ => scanner.skip(),
        }
    }
}

impl FileView<'_> {
    pub const FIELDS: [&'static str; 4] = ["filePath", "content", "numLines", "totalLines"];
}

impl<'a> From<[Raw<'a>; 4]> for FileView<'a> {
    fn from([path, content, lines, total_lines]: [Raw<'a>; 4]) -> Self {
        Self { path, content, lines, total_lines }
    }
}
