//! The role that a file plays, whatever its name.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::sys::paths;

/// The role of an instruction file. An import keeps none of its importer's.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
/// The sorts of instruction file, which the client loads by different rules.
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A `CLAUDE.md` or `CLAUDE.local.md`, its link target, or an `AGENTS.md` that stands in.
    #[default]
    ClaudeMd,
    /// A file in a `rules` folder.
    Rule,
    /// A file that an `@` word names.
    Import,
    /// The index of auto memory.
    Memory,
}

impl Kind {
    /// Every kind, for a caller that counts files by kind.
    pub const ALL: [Self; 4] = [Self::ClaudeMd, Self::Rule, Self::Import, Self::Memory];

    /// The role that a path's spelling alone gives it. Touches no file.
    pub fn by_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        if name.ends_with(".md") && path.ancestors().any(is_rules_folder) {
            Some(Self::Rule)
        } else if paths::is_named(path, &["CLAUDE.md", "CLAUDE.local.md"]) {
            Some(Self::ClaudeMd)
        } else {
            None
        }
    }
}

fn is_rules_folder(folder: &Path) -> bool {
    paths::is_named(folder, &["rules"]) && paths::is_named(paths::folder_of(folder), &[".claude"])
}

/// Whether a path ends in one of the names under which a folder can hold instructions.
pub fn has_an_instruction_name(path: &Path) -> bool {
    paths::is_named(path, &["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_a_role_only_where_the_client_looks() {
        let kind = |path: &str| Kind::by_name(Path::new(path));
        assert_eq!(kind("/r/api/CLAUDE.local.md"), Some(Kind::ClaudeMd));
        assert_eq!(kind("/r/.claude/rules/deep/a.md"), Some(Kind::Rule));
        assert_eq!(kind("/r/claude.md").is_some(), cfg!(any(windows, target_os = "macos")));
        for other in ["/r/rules/a.md", "/r/.claude/rules/a.mdc"] {
            assert_eq!(kind(other), None, "{other}");
        }
    }
}
