//! When an `AGENTS.md` loads.
//!
//! From client 2.1.277 a built-in plugin reads `AGENTS.md` and `.claude/AGENTS.md`. Its mode is
//! `pluginConfigs."cc-plugin-agents-md@builtin".options.instructionFiles`, which counts only in
//! user and managed settings:
//!
//! - `claude-md-or-agents-md`, the default, loads `AGENTS.md` if no project `CLAUDE.md` loads at or
//!   above the working directory. A nested one also yields to a `CLAUDE.md` of its own folder. The
//!   user's file, an empty one and an excluded one do not count.
//! - `claude-md-and-agents-md` loads both, unless the `AGENTS.md` is imported, linked or repeated.
//! - `claude-md` loads `CLAUDE.md` alone, as when the plugin is disabled.
//! - `managed-only` loads only managed files and `MEMORY.md` at launch. Nested `CLAUDE.md` files
//!   and scoped rules still load on a touch.

use std::path::{Path, PathBuf};

use super::found::{Found, ImportRoot};
use super::kind::Kind;
use super::loads::Scope;
use super::pass::Pass;
use super::setup::Setup;
use super::skipped::SkipCause;
use crate::client::loading::AgentsMode;

/// The `AGENTS.md` files of a folder that load, with their imports. `shadow` is the `CLAUDE.md` to
/// which they would yield, and `in_context` holds the groups of files that load anyway.
pub fn that_load(
    pass: &mut Pass,
    folder: &Path,
    nested_in: Option<&Path>,
    shadow: Option<&Path>,
    in_context: &[&[Found]],
) -> Vec<Found> {
    let refusal = match pass.setup.settings.agents_mode {
        AgentsMode::Both => None,
        AgentsMode::Fallback => shadow.map(|by| SkipCause::Shadowed(by.to_owned())),
        AgentsMode::Never | AgentsMode::ManagedOnly => {
            Some(SkipCause::SwitchedOff("the Project instructions setting"))
        }
    };
    // The plugin reads them apart from the client's own pass, so it sees every import afresh.
    let mut apart = Pass::on_demand(pass.setup);
    let origin = ImportRoot {
        is_agents_md: true,
        ..ImportRoot::new(Kind::ClaudeMd, Scope::Project, nested_in)
    };
    let candidates = apart.in_both_places(folder, "AGENTS.md", &origin);
    if let Some(cause) = refusal {
        pass.refuse(candidates, &cause);
        return Vec::new();
    }
    pass.skipped.extend(apart.skipped);

    let mut files = Vec::new();
    for file in candidates {
        match in_context.iter().copied().flatten().find(|other| repeats(&file, other)) {
            Some(twin) => {
                pass.skipped.push(file.skipped(SkipCause::SameText(twin.parsed.real.clone())))
            }
            None => files.push(file),
        }
    }
    files
}

/// The `CLAUDE.md`, of any of the three kinds, that keeps a folder's `AGENTS.md` from loading.
pub fn shadow_in(setup: &Setup, folder: &Path) -> Option<PathBuf> {
    let mut pass = Pass::on_demand(setup);
    let mut files = pass.shared_files(folder, None);
    files.extend(pass.local_file(folder, None));
    // Below the home folder, the user's own file looks like a project's.
    let users_file = setup.user_dir().map(|dir| dir.join("CLAUDE.md"));
    files
        .into_iter()
        .find(|file| !file.is_import() && Some(&file.found_as) != users_file.as_ref())
        .map(|file| file.found_as)
}

/// Whether the plugin takes `file` for a repetition of `other`, and so leaves it out.
fn repeats(file: &Found, other: &Found) -> bool {
    matches!(other.origin.scope, Scope::Project | Scope::Local)
        && other.glob_base.is_none()
        && other.parsed.body.trim() == file.parsed.body.trim()
}
