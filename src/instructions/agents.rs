//! When an `AGENTS.md` loads.

use std::path::{Path, PathBuf};

use super::found::{Found, Origin};
use super::pass::Pass;
use super::{Cause, Kind, Loader, Scope};
use crate::client::loading::AgentsMode;

impl Pass<'_> {
    /// The `AGENTS.md` files of a folder that load, given the `CLAUDE.md` that would shadow them
    /// and the files that are in context anyway.
    pub fn agents_beside(
        &mut self,
        folder: &Path,
        nested_in: Option<&Path>,
        shadow: Option<&Path>,
        context: &[&[Found]],
    ) -> Vec<Found> {
        let refusal = match self.loader.settings.agents_mode {
            AgentsMode::Both => None,
            AgentsMode::Fallback => shadow.map(|by| Cause::Shadowed(by.to_owned())),
            AgentsMode::Never | AgentsMode::ManagedOnly => {
                Some(Cause::SwitchedOff("the Project instructions setting"))
            }
        };
        if let Some(cause) = refusal {
            self.pass_over(&cause, |pass| pass.agents_files(folder, nested_in));
            return Vec::new();
        }
        let mut files = self.agents_files(folder, nested_in);
        files.retain(|file| {
            let twin = context.iter().copied().flatten().find(|other| {
                matches!(other.origin.scope, Scope::Project | Scope::Local)
                    && other.glob_base.is_none()
                    && other.source.body.trim() == file.source.body.trim()
            });
            let cause = twin.map(|twin| Cause::SameText(twin.source.real.clone()));
            self.skipped.extend(cause.map(|cause| file.skipped(cause)));
            twin.is_none()
        });
        files
    }

    /// The plugin reads them apart from the client's own pass, so it sees every import afresh.
    fn agents_files(&mut self, folder: &Path, nested_in: Option<&Path>) -> Vec<Found> {
        let origin = Origin::new(Kind::ClaudeMd, Scope::Project, nested_in);
        let mut apart = Pass::on_demand(self.loader);
        let files = apart.pair(folder, "AGENTS.md", &Origin { is_agents_md: true, ..origin });
        self.skipped.extend(apart.skipped);
        files
    }
}

impl Loader {
    /// The `CLAUDE.md`, of any of the three kinds, that keeps a folder's `AGENTS.md` from loading.
    pub(super) fn claude_md_in(&self, folder: &Path) -> Option<PathBuf> {
        let mut pass = Pass::on_demand(self);
        let files = [pass.shared_files(folder, None), pass.local_file(folder, None)].concat();
        // Below the home folder, the user's own file looks like a project's.
        let users = self.user_dir().map(|dir| dir.join("CLAUDE.md"));
        let own = files.into_iter().filter(|file| file.imported_by.is_empty());
        own.map(|file| file.found_as).find(|path| Some(path) != users.as_ref())
    }
}
