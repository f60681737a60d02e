//! Text that the client added to the conversation, taken apart into files and other items.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::client::item_kind::ItemKind;

const QUOTE: &str = "> ";
/// The tag that the client puts before most injected text.
pub(super) const OPENING_TAG: &str = "<system-reminder>";
/// The tag that the client puts after such a text.
pub(super) const CLOSING_TAG: &str = "</system-reminder>";

/// The injected text of one row, or a text in a request that no row explains.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Injected {
    /// What the client calls it.
    pub name: String,
    /// How it stands in a request, the longest text first. Older clients do not say.
    pub wire: Vec<WireText>,
    /// The row is itself a message, so a record may name it by its hash and write no blob.
    pub is_message: bool,
    /// It is the tools or the system prompt, which stand before the messages.
    pub is_header: bool,
    pub arrival: Arrival,
    pub files: Vec<SentFile>,
    pub parts: Vec<InjectedPart>,
    /// What is left without the files and the parts: headings, wrappers, or the whole of a notice.
    pub rest: String,
    /// We do not know this kind of text, so the rest may hold an instruction file.
    pub is_unfamiliar: bool,
    /// It names a nested folder of skills, whose entries follow.
    pub skill_folder: Option<String>,
    /// The path of the file that was mentioned or restored, whether or not its text came with it.
    pub plain_file: Option<String>,
}

impl Injected {
    /// Text of a kind that we do not know. Files under the client's usual heading are taken out.
    pub fn unfamiliar(name: &str, text: String) -> Self {
        let headed = crate::client::context_text::headed_files(&text);
        let files =
            headed.into_iter().map(|(path, text)| SentFile::under_heading(path, text)).collect();
        let mut injected =
            Self { name: name.to_owned(), files, is_unfamiliar: true, ..Self::default() };
        injected.set_rest(text);
        injected
    }

    /// Takes the files and the parts out of the whole text. A part that the text does not hold was
    /// not sent as its row has it, and the rest then stands for it.
    pub(super) fn set_rest(&mut self, whole: String) {
        let mut rest = String::new();
        let mut unread = whole.as_str();
        let mut cut_out = |text: &str| {
            // The client rewords the note on the last line of a text that it has cut short.
            let without_note = text.trim().rsplit_once('\n').map(|(start, _)| start.trim_end());
            let found = unread.split_once(text.trim()).or_else(|| unread.split_once(without_note?));
            let Some((before, after)) = found else { return false };
            rest.push_str(before);
            unread = after;
            true
        };
        for file in &self.files {
            let is_cut_out = file.is_memory && cut_out(&quoted(&file.text));
            if !is_cut_out {
                cut_out(&file.text);
            }
        }
        match &mut self.parts[..] {
            [only] => {
                if !cut_out(&only.text) {
                    only.text = whole;
                    only.cut = true;
                    return;
                }
            }
            _ => self.parts.retain(|part| cut_out(&part.text)),
        }
        self.rest = rest + unread;
    }
}

/// How the files of an injected text came to be sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    /// These are all the launch files.
    Launch,
    /// These launch files are new since a resume or a move to another folder.
    LaunchChanges,
    OnDemand,
    /// The client sent them on its own account, right after a compaction.
    Restored,
    Mentioned,
    Guard,
    /// No row that we know says.
    #[default]
    Unknown,
}

/// A file's text as the client sent it, with what its row says of the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SentFile {
    pub path: String,
    pub text: String,
    pub is_memory: bool,
    pub is_rule: bool,
    pub has_globs: bool,
    pub importer: Option<String>,
    /// Only a part of the file was sent.
    pub cut: bool,
    /// It came as an ordinary file, so it need not be an instruction file.
    pub as_plain_file: bool,
}

impl SentFile {
    /// A file of which only the path and the text are known.
    pub fn new(path: &str, text: &str) -> Self {
        Self { path: path.to_owned(), text: text.to_owned(), ..Self::default() }
    }

    /// The file that stands under a heading. The index of auto memory is quoted there, after a remark.
    fn under_heading(path: &str, text: &str) -> Self {
        let lines: Vec<_> = text.lines().filter_map(|line| line.strip_prefix(QUOTE)).collect();
        if path.ends_with("MEMORY.md") && !lines.is_empty() {
            return Self { is_memory: true, ..Self::new(path, &lines.join("\n")) };
        }
        Self::new(path, text)
    }
}

/// A text as the client sends the index of auto memory.
fn quoted(text: &str) -> String {
    text.trim().lines().flat_map(|line| [QUOTE, line, "\n"]).collect()
}

/// One item in an injected text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InjectedPart {
    pub kind: ItemKind,
    pub name: String,
    pub text: String,
    pub source: PartSource,
    /// Only the start of its text was sent.
    pub cut: bool,
}

impl InjectedPart {
    /// A whole item whose source is not known.
    pub(super) fn new(kind: ItemKind, name: &str, text: &str) -> Self {
        let source = PartSource::Unknown;
        Self { kind, name: name.to_owned(), text: text.to_owned(), source, cut: false }
    }
}

/// What the transcript says of where an item comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PartSource {
    Unknown,
    /// The row names its owner.
    Owner(String),
    /// A hook with this command line printed it.
    Command(String),
    /// It is the body of the skill in this folder.
    SkillFolder(String),
}

/// Enough of a text to recognise it in a request, without keeping it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WireText {
    pub key: u64,
    pub length: u32,
    /// The hash of the first few bytes, so that most texts are ruled out at once.
    head: u16,
    /// Tags around the text mark its ends in the request.
    pub is_tagged: bool,
}

impl WireText {
    const HEAD_BYTES: usize = 12;

    /// What is needed to recognise this text, whether or not it has tags around it.
    pub fn of(text: &str) -> Self {
        let inner = untagged(text);
        let is_tagged = inner.len() < text.trim().len();
        Self { is_tagged, ..Self::of_bare(inner.as_bytes()) }
    }

    fn of_bare(bytes: &[u8]) -> Self {
        let length = bytes.len() as u32;
        Self { key: xxh3_64(bytes), length, head: Self::head_of(bytes), is_tagged: false }
    }

    fn head_of(bytes: &[u8]) -> u16 {
        xxh3_64(&bytes[..bytes.len().min(Self::HEAD_BYTES)]) as u16
    }

    /// Whether `text` begins with this text, up to the end of a line.
    pub(super) fn begins(self, text: &str) -> bool {
        let Some((start, rest)) = text.split_at_checked(self.length as usize) else { return false };
        let ends_a_line = rest.chars().next().is_none_or(char::is_whitespace);
        ends_a_line
            && self.head == Self::head_of(start.as_bytes())
            && self.key == xxh3_64(start.as_bytes())
    }
}

/// A text without the white space and the reminder's tags around it. The client leaves the tags out
/// when it sends a text under the system's role.
pub(super) fn untagged(text: &str) -> &str {
    let text = text.trim();
    let inner = text.strip_prefix(OPENING_TAG).and_then(|rest| rest.strip_suffix(CLOSING_TAG));
    inner.map_or(text, str::trim)
}
