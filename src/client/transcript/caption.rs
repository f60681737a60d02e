//! What tells a person which session a transcript holds: its title and its branch.

use std::path::Path;

use memchr::memmem;

use crate::sys::lines::read_at;
use crate::sys::read;
use crate::sys::scan::Raw;

/// Only this much of each end of a transcript is read, however long it is.
const END_BYTES: u64 = 256 << 10;

/// A session's title and branch, each as last written.
#[derive(Debug, Default, PartialEq)]
pub struct Caption {
    pub title: Option<String>,
    pub branch: Option<String>,
}

impl Caption {
    /// Reads both ends of a transcript. What they do not hold, or what cannot be read, is `None`.
    pub fn of(transcript: &Path) -> Self {
        ends_of(transcript).map(|ends| Self::of_rows(&ends)).unwrap_or_default()
    }

    /// The title that the user gave outranks one that the client made up.
    fn of_rows(rows: &[u8]) -> Self {
        let mut branch = None;
        let mut users_title = None;
        let mut clients_title = None;
        for line in rows.split(|byte| *byte == b'\n') {
            let [kind, git_branch, custom_title, ai_title, summary, leaf] = Raw::new(line).pick([
                "type",
                "gitBranch",
                "customTitle",
                "aiTitle",
                "summary",
                "leafUuid",
            ]);
            match kind.word() {
                b"custom-title" => users_title = text_of(custom_title),
                b"ai-title" => clients_title = text_of(ai_title),
                // Older clients also write the summaries of other sessions here.
                b"summary" if has_row(rows, leaf) => clients_title = text_of(summary),
                _ => branch = text_of(git_branch).or(branch),
            }
        }
        Self { title: users_title.or(clients_title), branch }
    }
}

fn text_of(field: Raw) -> Option<String> {
    field.string().filter(|text| !text.trim().is_empty())
}

fn has_row(rows: &[u8], id: Raw) -> bool {
    id.is_string() && memmem::find(rows, &[b"\"uuid\":", id.source()].concat()).is_some()
}

/// The whole lines at the start and at the end of a file, or all of a short file.
fn ends_of(path: &Path) -> Option<Vec<u8>> {
    let (file, metadata) = read::open_regular(path).ok()?;
    let read = |offset: u64, length: u64| {
        let mut bytes = vec![0; length as usize];
        let filled = read_at(&file, &mut bytes, offset).ok()?;
        bytes.truncate(filled);
        Some(bytes)
    };
    if metadata.len() <= 2 * END_BYTES {
        return read(0, metadata.len());
    }
    let head = read(0, END_BYTES)?;
    let tail = read(metadata.len() - END_BYTES, END_BYTES)?;
    let head_end = memchr::memrchr(b'\n', &head).unwrap_or(0);
    let tail_start = memchr::memchr(b'\n', &tail).unwrap_or(tail.len());
    Some([&head[..head_end], &tail[tail_start..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: &str = r#"{"type":"user","uuid":"a","gitBranch":"main"}"#;

    fn title_of(rows: &[&str]) -> Option<String> {
        Caption::of_rows(rows.join("\n").as_bytes()).title
    }

    #[test]
    fn the_users_title_wins_and_another_sessions_summary_is_none() {
        let own = r#"{"type":"summary","summary":"Own","leafUuid":"a"}"#;
        let foreign = r#"{"type":"summary","summary":"Foreign","leafUuid":"b"}"#;
        let given = r#"{"type":"custom-title","customTitle":"Given"}"#;
        let made_up = r#"{"type":"ai-title","aiTitle":"Made up"}"#;
        assert_eq!(title_of(&[own, foreign, ROW]).unwrap(), "Own");
        assert_eq!(title_of(&[foreign, ROW]), None);
        assert_eq!(title_of(&[ROW, made_up]).unwrap(), "Made up");
        assert_eq!(title_of(&[given, ROW, made_up]).unwrap(), "Given");
    }

    #[test]
    fn only_the_ends_of_a_long_transcript_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("s.jsonl");
        let long = format!(r#"{{"text":"{}"}}"#, "x".repeat(END_BYTES as usize));
        let middle = r#"{"type":"custom-title","customTitle":"Out of reach"}"#;
        let last = ROW.replace("main", "fix");
        std::fs::write(&path, [ROW, &long, middle, &long, &last, "{\"torn"].join("\n")).unwrap();
        assert_eq!(Caption::of(&path), Caption { title: None, branch: Some("fix".into()) });
    }
}
