//! Files as a tree, in which a folder with only one thing in it shares that thing's row.

use std::path::Path;

use crate::ui::term::short_path;
use crate::view::FileView;

pub struct Node<'a> {
    /// The lines that lead to it from its folder.
    pub branch: String,
    pub name: String,
    /// `None` for a folder.
    pub file: Option<&'a FileView>,
}

struct Leaf<'a> {
    /// Each with its separator, so that joining them spells the path.
    folders: Vec<String>,
    name: String,
    file: &'a FileView,
}

/// Files outside the project come first, as they do in the context.
pub fn rows<'a>(files: impl Iterator<Item = &'a FileView>, project: &Path) -> Vec<Node<'a>> {
    let leaf = |file: &'a FileView| {
        let path = short_path(&file.path, project);
        let mut folders: Vec<_> = path.split_inclusive('/').map(str::to_owned).collect();
        Leaf { name: folders.pop().unwrap_or_default(), folders, file }
    };
    let mut leaves: Vec<_> = files.map(leaf).collect();
    leaves.sort_by_cached_key(|leaf| {
        (leaf.file.path.starts_with(project), leaf.folders.clone(), leaf.name.clone())
    });
    let mut nodes = Vec::new();
    add(&mut nodes, &leaves, 0, None);
    nodes
}

/// Adds sorted leaves whose first `depth` folders are drawn already. The top level has no lines.
fn add<'a>(nodes: &mut Vec<Node<'a>>, leaves: &[Leaf<'a>], depth: usize, indent: Option<&str>) {
    let share_a_folder = |a: &Leaf, b: &Leaf| {
        a.folders.get(depth).is_some_and(|folder| b.folders.get(depth) == Some(folder))
    };
    let mut groups = leaves.chunk_by(share_a_folder).peekable();
    while let Some(group) = groups.next() {
        let (fork, trunk) = if groups.peek().is_some() { ("├ ", "│ ") } else { ("└ ", "  ") };
        let after = |line| indent.map(|indent| format!("{indent}{line}")).unwrap_or_default();
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let shared = first.folders.iter().zip(&last.folders).take_while(|(a, b)| a == b).count();
        let folder = first.folders[depth..shared].concat();
        if let [only] = group {
            let name = folder + &only.name;
            nodes.push(Node { branch: after(fork), name, file: Some(only.file) });
        } else {
            nodes.push(Node { branch: after(fork), name: folder, file: None });
            add(nodes, group, shared, Some(&after(trunk)));
        }
    }
}
