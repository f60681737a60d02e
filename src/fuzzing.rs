//! What the targets in `fuzz/` run. Each takes any bytes, and panics if a promise is broken.

use std::io::Write;
use std::path::Path;

use crate::client::payload::{HookEvent, Payload};
use crate::client::status_input::StatusInput;
use crate::client::transcript::{Reader, RowFinder, ToolCall};
use crate::cost::prices::Prices;
use crate::instructions::globs::Matcher;
use crate::instructions::{frontmatter, imports, near_miss, sent};
use crate::ledger;
use crate::lifecycle::Lifecycle;
use crate::session::Recording;
use crate::sys::lines::Lines;
use crate::sys::stdin;
use crate::text::markdown::Document;
use crate::text::shell;
use crate::ui::term::printable;
use crate::view::Overview;
use crate::view::narrate::Narrator;

/// Stdin, as the hook and the statusline read it. Our scanners must agree with serde_json.
pub fn payload(bytes: &[u8]) {
    let object = first_object([bytes]);
    if let Ok(serde_json::Value::Object(fields)) = serde_json::from_slice(bytes) {
        assert_eq!(object.as_deref(), Some(bytes.trim_ascii()));
        assert_eq!(first_object(bytes.chunks(7)), object);
        if let Ok(payload) = Payload::parse(bytes.trim_ascii()) {
            assert!(fields.contains_key("session_id") && !payload.session_id.is_empty());
        }
    }
    let Some(object) = object else { return };
    assert!(str::from_utf8(&object).is_ok());
    let _ = StatusInput::parse(&object);
    if let Ok(Payload { event: HookEvent::AfterTools { calls, .. }, .. }) = Payload::parse(&object)
    {
        for call in calls {
            if let ToolCall::Shell { command, cwd } = call {
                shell::writable_paths(&command, Path::new(&cwd));
            }
        }
    }
}

fn first_object<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    let (mut scanner, mut bytes) = (stdin::ObjectEnd::default(), Vec::new());
    chunks
        .into_iter()
        .find_map(|chunk| {
            bytes.extend_from_slice(chunk);
            scanner.object(&mut bytes).transpose()
        })?
        .ok()
}

/// Transcript rows. A reader that comes from a checkpoint must be the one that was saved.
pub fn transcript(bytes: &[u8]) {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&[bytes, b"\n"].concat()).unwrap();
    let mut lines = Lines::new(&file, 0, bytes.len() as u64 + 1).unwrap();
    let mut reader = Reader::new(false, 0);
    let mut finder = RowFinder::new(&file);
    while let Some(line) = lines.next_line().unwrap() {
        let (mut facts, mut places) = (Vec::new(), Vec::new());
        reader.read(&line, &mut finder, &mut facts, &mut places).unwrap();
        assert_eq!(places.iter().map(|(_, count)| count).sum::<usize>(), facts.len());
    }
    assert_eq!(through_checkpoint(&reader), reader);
}

/// A transcript with the client's records of its requests.
pub fn records(bytes: &[u8]) {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&[bytes, b"\n"].concat()).unwrap();
    crate::session::check_every_record(&file, bytes.len() as u64 + 1);
}

/// Ledger lines: parsed, folded, told and shown. Events and state must survive being saved, and
/// whatever is shown must be printable.
pub fn ledger(bytes: &[u8]) {
    let prices = Prices::default();
    let mut lifecycle = Lifecycle::default();
    let mut entries = Vec::new();
    for line in bytes.split(|&byte| byte == b'\n') {
        let Ok(Some(entry)) = ledger::parse_line(line) else { continue };
        let written = serde_json::to_vec(&entry).unwrap();
        assert_eq!(ledger::parse_line(&written).unwrap().as_ref(), Some(&entry));
        lifecycle.replay(&entry);
        entries.push(entry);
    }
    assert_eq!(through_checkpoint(&lifecycle), lifecycle);
    let narrator = Narrator::new(&prices);
    let overview =
        Overview::of(Recording::in_memory("s", entries), &prices, |entry, moment, history| {
            if let Some(line) = narrator.tell(entry, moment, history) {
                assert_eq!(printable(&line.detail), line.detail);
            }
        });
    for file in overview.unwrap().view.files {
        assert_eq!(printable(&file.label), file.label);
        assert_eq!(file.in_context, file.copies > 0);
    }
}

fn through_checkpoint<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_stdvec(value).unwrap()).unwrap()
}

/// A rule's frontmatter and globs. A rule must not be both scoped and reported as unscoped.
pub fn frontmatter(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    assert!(text.is_char_boundary(frontmatter::body_start(&text)));
    let found = frontmatter::analyse(&text);
    assert!(found.globs.is_empty() || found.unscoped.is_none());
    assert!(found.globs.iter().all(|glob| glob.line >= 1));
    Matcher::new(&found.globs).matches(Path::new("src/api/a.ts"));
}

/// An instruction file's imports, near misses and comments. Each span must hold its import.
pub fn imports(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for import in imports::scan(&text) {
        let written = text[import.span].strip_prefix('@').unwrap();
        assert_eq!(written.replace("\\ ", " "), import.path);
    }
    near_miss::scan(&text);
    assert!(sent::body(&text).len() <= text.len());
    sent::memory_fit(&text);
}

/// The shared Markdown model. Every span must be whole characters of the text, in its parent.
pub fn markdown(bytes: &[u8]) {
    let document = Document::parse(&String::from_utf8_lossy(bytes));
    for block in &document.blocks {
        document.slice(&block.span);
        if let Some(parent) = block.parent {
            assert!(block.span.end <= document.blocks[parent].span.end);
        }
    }
    for section in document.sections() {
        assert!(document.slice(&section.span).contains(document.slice(&section.heading)));
    }
    for link in &document.links {
        assert!(document.slice(&link.span).contains(document.slice(&link.target)));
    }
    for passage in &document.passages {
        assert!(document.lines_in(passage).all(|line| !line.contains(['\r', '\n'])));
        document.sentences(passage);
        document.lead_words(passage);
        for piece in &passage.pieces {
            assert!(piece.span.end <= passage.span.end);
            document.around(passage, &piece.span);
        }
    }
}

/// The shell lexer. Tokens must follow one another, and a quoted text must come back as one word.
pub fn shell(bytes: &[u8]) {
    let script = String::from_utf8_lossy(bytes);
    let mut end = 0;
    for token in shell::tokens(&script) {
        assert!(token.span.start >= end && !script[token.span.clone()].is_empty());
        end = token.span.end;
    }
    shell::writable_paths(&script, Path::new("/project"));
    let quoted = shell::tokens(&shell::quote(&script));
    assert!(matches!(&quoted[..], [word] if word.text == script && !word.is_operator()));
}

/// The seeds include every input that once made a target fail.
#[test]
fn every_seed_passes() {
    let targets = [
        ("payload", payload as fn(&[u8])),
        ("transcript", transcript),
        ("records", records),
        ("ledger", ledger),
        ("frontmatter", frontmatter),
        ("imports", imports),
        ("markdown", markdown),
        ("shell", shell),
    ];
    for (name, target) in targets {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name);
        for seed in folder.read_dir().unwrap() {
            target(&std::fs::read(seed.unwrap().path()).unwrap());
        }
    }
}
