//! The files that define skills, commands, agents and output styles, under the client's names.

use std::path::{Path, PathBuf};

use crate::client::plugins::{Component, SKILL_FILE};
use crate::sys::read;
use crate::text::frontmatter;

/// A repository can link its folder of agents to anything, so a listing stops at these limits.
const MAX_ENTRIES: usize = 5_000;
const MAX_DEPTH: usize = 6;

/// A file, and a name by which the client can know it.
pub struct NamedFile {
    pub name: String,
    pub path: PathBuf,
}

/// The definitions in a folder, or in a single file that a plugin's manifest names.
pub fn list(place: &Path, component: Component, is_plugin: bool) -> Vec<NamedFile> {
    let mut found = Vec::new();
    if component == Component::Skill {
        // A manifest can name one skill's own folder.
        let plugin_root = is_plugin.then(|| place.to_owned());
        for folder in entries(place).into_iter().chain(plugin_root) {
            let path = folder.join(SKILL_FILE);
            if let Some(name) = folder.file_name()
                && path.is_file()
            {
                let written = if is_plugin { written_name(&path) } else { None };
                for name in written.into_iter().chain([name.to_string_lossy().into_owned()]) {
                    found.push(NamedFile { name, path: path.clone() });
                }
            }
        }
        return found;
    }
    for (subfolders, path) in markdown_files(place) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = match component {
            Component::Command => subfolders + &stem,
            Component::Agent if is_plugin => subfolders + &written_name(&path).unwrap_or(stem),
            _ => written_name(&path).unwrap_or(stem),
        };
        found.push(NamedFile { name, path });
    }
    found
}

/// Each Markdown file below `place`, with the subfolders that lead to it spelled as `a:b:`.
fn markdown_files(place: &Path) -> Vec<(String, PathBuf)> {
    let mut files = Vec::new();
    let mut pending = std::collections::VecDeque::from([(String::new(), place.to_owned(), 0)]);
    let mut seen = 0;
    while let Some((subfolders, path, depth)) = pending.pop_front() {
        if path.extension().is_some_and(|extension| extension == "md") && path.is_file() {
            files.push((subfolders, path));
        } else if depth < MAX_DEPTH && seen < MAX_ENTRIES {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let inner = if depth == 0 { subfolders } else { format!("{subfolders}{name}:") };
            for entry in entries(&path) {
                seen += 1;
                pending.push_back((inner.clone(), entry, depth + 1));
            }
        }
    }
    files
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = listing.take(MAX_ENTRIES).map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The `name` in a file's frontmatter, which the client also finds when the rest is not valid YAML.
fn written_name(path: &Path) -> Option<String> {
    let text = read::text(path, read::MIB).ok()?.content;
    let yaml = &text[frontmatter::as_the_client_reads_it(&text)?.yaml];
    let line = yaml.lines().find(|line| line.starts_with("name:"))?;
    let (_, value) = frontmatter::key_and_value(line)?;
    let name = value.split(" #").next()?.trim().trim_matches(['"', '\'']);
    (!name.is_empty()).then(|| name.to_owned())
}
