//! The files that attachment rows and Read results carry.

use super::row::{Attachment, FileView};
use super::{Arrival, SentFile};
use crate::client::context_text;
use crate::sys::scan::Raw;

/// The files of an attachment. `Some` with no files means a known kind in an unknown shape.
pub fn files(
    attachment: &Attachment,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Option<(Arrival, Vec<SentFile>)> {
    match attachment.kind.word() {
        b"instructions" => {
            let arrival =
                if attachment.is_change { Arrival::LaunchChanges } else { Arrival::Launch };
            let files = attachment.files.items().into_iter();
            Some((arrival, files.filter_map(|file| instruction(file, Raw::default())).collect()))
        }
        b"nested_memory" => {
            let file = instruction(attachment.content, attachment.path);
            Some((Arrival::OnDemand, file.into_iter().collect()))
        }
        b"file" => {
            let [file] = attachment.content.pick(["file"]);
            let view = FileView::from(file.pick(FileView::FIELDS));
            let path = if view.path.is_present() { view.path } else { attachment.path };
            Some((Arrival::Mentioned, vec![opened(FileView { path, ..view }, is_wanted)?]))
        }
        b"hook_additional_context" => from_hook(attachment.content),
        _ => None,
    }
}

/// An opened file of interest. An excerpt of half of its lines or fewer is not a copy of it.
pub fn opened(view: FileView, is_wanted: &dyn Fn(&str) -> bool) -> Option<SentFile> {
    let path = view.path.text().filter(|path| is_wanted(path))?.into_owned();
    let (lines, total) = view.lines.number().zip(view.total_lines.number()).unwrap_or((1, 1));
    (lines > total / 2).then_some(SentFile {
        path,
        text: view.content.string()?,
        // The count of all lines includes the empty one after the last line end.
        cut: lines < total.saturating_sub(1),
        as_plain_file: true,
        ..SentFile::default()
    })
}

fn instruction(file: Raw, outer_path: Raw) -> Option<SentFile> {
    let [path, kind, content, parent, globs, is_rule] =
        file.pick(["path", "type", "content", "parent", "globs", "isRule"]);
    Some(SentFile {
        path: path.string().or_else(|| outer_path.string())?,
        text: content.string().or_else(|| file.string())?,
        is_memory: kind.word() == b"AutoMem",
        is_rule: is_rule.is_true(),
        has_globs: !globs.items().is_empty(),
        importer: parent.string(),
        ..SentFile::default()
    })
}

fn from_hook(content: Raw) -> Option<(Arrival, Vec<SentFile>)> {
    let texts = if content.is_string() { vec![content] } else { content.items() };
    let texts: Vec<_> = texts.into_iter().filter_map(Raw::text).collect();
    let sent = |(path, text): (&str, &str)| SentFile {
        path: path.to_owned(),
        text: text.to_owned(),
        ..SentFile::default()
    };
    let ours: Vec<_> = texts.iter().flat_map(|t| context_text::guard_files(t)).map(sent).collect();
    if !ours.is_empty() {
        return Some((Arrival::Guard, ours));
    }
    let files: Vec<_> =
        texts.iter().flat_map(|t| context_text::client_files(t)).map(sent).collect();
    (!files.is_empty()).then_some((Arrival::OnDemand, files))
}
