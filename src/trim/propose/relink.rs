//! Keeps the relative links and imports of a text right when it moves to another folder.

use std::path::Path;

use crate::edit::{Splice, spliced};
use crate::instructions::imports;
use crate::text::markdown::Document;
use crate::trim::project::folder_of;

/// A text of the file `from`, as it must read in the file `to`. Both are names in `root`.
pub fn moved(text: &str, root: &Path, from: &str, to: &str) -> String {
    let (from_folder, to_folder) = (folder_of(from), folder_of(to));
    let document = Document::parse(text);
    let mut splices = Vec::new();
    for link in &document.links {
        let target = document.slice(&link.target);
        if is_relative(target) {
            splices.push(Splice {
                bytes: link.target.clone(),
                text: rebased(target, from_folder, to_folder),
            });
        }
    }
    for import in imports::scan(text) {
        // A word such as `@types/node` is no import, and stays as it is.
        if !import.path.starts_with(['/', '~']) && import.target(&root.join(from)).is_file() {
            let mut path = rebased(&import.path, from_folder, to_folder).replace(' ', "\\ ");
            if !path.starts_with(|c: char| c.is_ascii()) {
                path.insert_str(0, "./");
            }
            splices.push(Splice { bytes: import.span, text: format!("@{path}") });
        }
    }
    spliced(text, &splices)
}

/// Whether a text of the file `from` has a working link that would lead elsewhere in the file `to`.
pub fn depends_on_folder(text: &str, root: &Path, from: &str, to: &str) -> bool {
    let (from_folder, to_folder) = (folder_of(from), folder_of(to));
    let document = Document::parse(text);
    let targets = document.links.iter().map(|link| document.slice(&link.target));
    targets.filter(|target| is_relative(target)).any(|target| {
        let file = target.split('#').next().unwrap_or(target);
        // A link with an escape, such as `%20`, may work although no file is spelled so.
        let may_work = file.contains(['%', '\\']) || root.join(from_folder).join(file).exists();
        may_work && rebased(target, from_folder, "") != rebased(target, to_folder, "")
    })
}

fn is_relative(target: &str) -> bool {
    !target.is_empty() && !target.starts_with(['/', '#', '~']) && !target.contains(':')
}

/// The way from the folder `to` to what `path` names from the folder `from`.
pub fn rebased(path: &str, from: &str, to: &str) -> String {
    let mut target: Vec<_> = from.split('/').filter(|part| !part.is_empty()).collect();
    for part in path.split('/') {
        match part {
            "." => {}
            ".." if target.last().is_some_and(|last| *last != "..") => drop(target.pop()),
            _ => target.push(part),
        }
    }
    let start: Vec<_> = to.split('/').filter(|part| !part.is_empty()).collect();
    let folders = &target[..target.len().saturating_sub(1)];
    let shared = start.iter().zip(folders).take_while(|(part, other)| part == other).count();
    let way = "../".repeat(start.len() - shared) + &target[shared..].join("/");
    if way.is_empty() { "./".to_owned() } else { way }
}

#[cfg(test)]
mod tests {
    use super::rebased;

    #[test]
    fn a_path_leads_to_the_same_place_from_its_new_folder() {
        assert_eq!(rebased("docs/a.md#top", "", "src/api"), "../../docs/a.md#top");
        assert_eq!(rebased("./src/api/a.ts", "", "src/api"), "a.ts");
        assert_eq!(rebased("src/api/", "", "src/api"), "./");
        assert_eq!(rebased("../docs/a.md", ".claude", "api"), "../docs/a.md");
        assert_eq!(rebased("../other/a.md", "", "api"), "../../other/a.md");
    }
}
