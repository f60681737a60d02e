//! Keeps the guard from bringing in files that the client was told to leave out.
//!
//! With `--setting-sources user` the client loads nothing of the project, which is how people open
//! a repository that they do not trust. The loader knows only the disk, and would offer those files.

use std::path::Path;
use std::time::Duration;

use crate::client::payload::Payload;
use crate::client::settings;
use crate::client::sources::SettingSources;
use crate::instructions::{Instruction, Loader, Scope};
use crate::lifecycle::{State, reason};
use crate::session::Session;

/// The scopes whose files the guard may send, or hold an edit for.
pub struct Permitted(SettingSources);

impl Permitted {
    /// The client's command line decides. Where it cannot be read, what the client has sent does.
    pub fn find(payload: &Payload, session: &Session, loader: &Loader) -> Self {
        if let Some(sources) = SettingSources::of_running_client() {
            return Self(sources);
        }
        // Some subagents never get the launch files, so only the main conversation is evidence.
        let is_left_out = if payload.agent.is_some() {
            let main = Session::open(&payload.session_id, None, Duration::ZERO);
            left_project_out(main.state(), loader)
        } else {
            left_project_out(session.state(), loader)
        };
        if is_left_out {
            return Self(SettingSources::Only(vec![settings::SettingsScope::User]));
        }
        Self(SettingSources::All)
    }

    /// Whether the client loads files of this one's scope. An import has its importer's scope.
    pub fn covers(&self, file: &Instruction) -> bool {
        file.scope.is_among(&self.0)
    }
}

/// Whether the project has a launch file, and yet the client has made a request without ever
/// loading a file of the project by itself.
fn left_project_out(state: &State, loader: &Loader) -> bool {
    let mut launch_files = loader.launch().files;
    launch_files.retain(|file| file.scope == Scope::Project);
    let has_loaded_one = state.files.iter().any(|known| {
        let path = Path::new(&known.path);
        let is_launch_file = launch_files.iter().any(|file| file.path == path);
        let was_only_opened =
            matches!(known.cause.reason.as_deref(), Some(reason::READ | reason::MENTION));
        (is_launch_file || path.starts_with(loader.cwd())) && known.loads() > 0 && !was_only_opened
    });
    !launch_files.is_empty() && state.position.last_row.is_some() && !has_loaded_one
}
