//! Gathers, once, what the chosen segments need and no more.

use super::counts::Counts;
use super::names::Name;
use super::options::{Line, Options};
use crate::client::extensions::Project;
use crate::client::status_input::StatusInput;
use crate::git::Checkout;
use crate::session::{Health, Redraw};
use crate::view::{self, Glance, Snapshot};

/// All that the segments draw from, so that none of them reads a file.
pub struct Context<'a> {
    pub input: &'a StatusInput,
    pub line: &'a Line,
    pub branch: Option<String>,
    /// The counts are `None` when the configuration hides them.
    pub counts: Option<Counts>,
    pub glance: Option<Glance>,
}

impl<'a> Context<'a> {
    /// Reads what the `shown` segments need.
    pub fn gather(input: &'a StatusInput, options: &'a Options, shown: &[Name]) -> Self {
        let mut context =
            Self { input, line: &options.line, branch: None, counts: None, glance: None };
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
            let project = Project { dir, repository: repository.as_deref().unwrap_or(dir) };
            let with_markdown = shown.contains(&Name::Hud) || options.counts_threshold > 0;
            let counts = Counts::of(project, with_markdown);
            context.counts = (counts.sum() >= options.counts_threshold).then_some(counts);
        }
        if shown.iter().any(|name| name.needs_ledger() || *name == Name::Context) {
            let source = Redraw {
                session_id: input.session_id.as_deref(),
                transcript_path: input.transcript.as_deref(),
                cwd: dir,
            };
            context.glance =
                Some(view::glance(&source, input.model_id.as_deref(), &options.prices));
        }
        context
    }

    /// `None` for a ledger that cannot be read, since any figure would be a guess.
    pub fn view(&self) -> Option<&Snapshot> {
        let glance = self.glance.as_ref()?;
        (!matches!(glance.health, Health::LaterFormat(_))).then_some(&glance.view)
    }
}
