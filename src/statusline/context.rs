//! Gathers, once, what the chosen segments need and no more.

use super::counts::SetupCounts;
use super::names::Name;
use super::options::{LineOptions, StatuslineTable};
use crate::client::extensions::ProjectFolders;
use crate::client::status_input::StatusInput;
use crate::git::Checkout;
use crate::session::{Health, Redraw};
use crate::view::{self, LiveView, Snapshot};

/// All that the segments draw from, so that none of them reads a file.
pub struct LineInputs<'a> {
    pub input: &'a StatusInput,
    pub line: &'a StatuslineTable,
    pub branch: Option<String>,
    /// The counts are `None` when the configuration hides them.
    pub counts: Option<SetupCounts>,
    pub live_view: Option<LiveView>,
}

impl<'a> LineInputs<'a> {
    /// Reads what the `shown` segments need.
    pub fn gather(input: &'a StatusInput, options: &'a LineOptions, shown: &[Name]) -> Self {
        let mut context =
            Self { input, line: &options.line, branch: None, counts: None, live_view: None };
        let (Some(dir), Some(current_dir)) = (&input.project_dir, &input.current_dir) else {
            return context;
        };
        let checkout = Checkout::find(dir);
        if shown.contains(&Name::Project) {
            let elsewhere = (current_dir != dir).then(|| Checkout::find(current_dir)).flatten();
            context.branch = elsewhere.as_ref().or(checkout.as_ref()).and_then(Checkout::branch);
        }
        if !options.hide_counts && shown.iter().any(|name| name.needs_counts()) {
            let repository = checkout.map(|checkout| checkout.main_root());
            let project = ProjectFolders { dir, repository: repository.as_deref().unwrap_or(dir) };
            let with_markdown = shown.contains(&Name::Hud) || options.counts_threshold > 0;
            let counts = SetupCounts::of(project, with_markdown);
            context.counts = (counts.sum() >= options.counts_threshold).then_some(counts);
        }
        if shown.iter().any(|name| name.needs_ledger() || *name == Name::Context) {
            let source = Redraw {
                session_id: input.session_id.as_deref(),
                transcript_path: input.transcript.as_deref(),
                cwd: dir,
            };
            context.live_view =
                Some(view::live_view(&source, input.model_id.as_deref(), &options.prices));
        }
        context
    }

    /// `None` for a ledger that cannot be read, since any figure would be a guess.
    pub fn view(&self) -> Option<&Snapshot> {
        let live_view = self.live_view.as_ref()?;
        (!matches!(live_view.health, Health::LaterFormat(_))).then_some(&live_view.view)
    }
}
