//! Stubs: instruction files that do nothing but import others, such as a `CLAUDE.md` whose one line
//! is `@AGENTS.md`. While its imports are in context, nothing is lost without a stub.

use std::path::{Path, PathBuf};

use super::imports;
use crate::sys::{paths, read};

/// A file with more tokens is taken for no stub, so that a redraw need not open it.
const MAX_TOKENS: u64 = 64;
const MAX_BYTES: u64 = 1024;

/// Whether the file at `path`, which is known to have `tokens`, only imports files that are in
/// context. `is_in_context` is asked about real paths.
pub fn adds_nothing(path: &Path, tokens: u64, is_in_context: impl Fn(&str) -> bool) -> bool {
    if tokens > MAX_TOKENS {
        return false;
    }
    let Ok(text) = read::text(path, MAX_BYTES) else { return false };
    let Some(targets) = targets_of_stub(&text.content, path) else { return false };
    targets.iter().all(|target| is_in_context(&paths::real(target).to_string_lossy()))
}

/// The files that a stub imports, or `None` if the text says anything else. A heading that only
/// repeats the file's name says nothing.
fn targets_of_stub(text: &str, path: &Path) -> Option<Vec<PathBuf>> {
    let name = path.file_name()?.to_str()?;
    let mut targets = Vec::new();
    for line in text.split(['\n', '\r']).map(str::trim) {
        if line.is_empty() || line.strip_prefix("# ") == Some(name) {
            continue;
        }
        if !line.starts_with('@') || line.contains(char::is_whitespace) {
            return None;
        }
        targets.push(imports::scan(line).first()?.target(path));
    }
    if targets.is_empty() { None } else { Some(targets) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stub_has_imports_and_no_words_of_its_own() {
        let path = Path::new("/r/CLAUDE.md");
        let targets = targets_of_stub("# CLAUDE.md\r\r@AGENTS.md\r\n", path);
        assert_eq!(targets, Some(vec!["/r/AGENTS.md".into()]));
        for other in ["", "@AGENTS.md\nBe brief.", "@AGENTS.md is outdated", "# Never push\n@a.md"]
        {
            assert_eq!(targets_of_stub(other, path), None, "{other}");
        }
    }
}
