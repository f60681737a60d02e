//! What a tool must tell about its plan, so that the plan can be shown, edited and approved.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use super::action::{Action, Effect};
use super::tool::Tool;

/// New text for a file, or its deletion, which an edited plan asks for.
pub struct Rewrite {
    pub file: String,
    /// This is `None` to delete the file.
    pub text: Option<String>,
    pub why: String,
}

/// The actions that a tool offers for one folder.
pub trait Plan {
    type Effect: Effect;
    const TOOL: &'static Tool;

    /// The real path of the folder that the actions change.
    fn root(&self) -> &Path;

    fn actions(&self) -> &[Action<Self::Effect>];

    /// The hash of each file that the plan was made from. A plan file is void once one differs.
    fn base(&self) -> BTreeMap<String, u64>;

    /// Fails, with the cause, if an edited plan may not do this.
    fn check_rewrite(&self, rewrite: &Rewrite) -> Result<()>;

    /// Whether an action would no longer do what it showed if `file` were rewritten.
    fn depends_on(&self, action: &Action<Self::Effect>, file: &str) -> bool;

    /// The diff of what an edited plan writes.
    fn diff_of_rewrites(&self, rewrites: &[Rewrite]) -> String;

    /// The diff of an action whose result depends on those that were approved before it. Such an
    /// action is asked about last. For any other this is `None`.
    fn diff_after(
        &self,
        action: &Action<Self::Effect>,
        approved: &[&Action<Self::Effect>],
    ) -> Option<String>;

    /// Prints what comes before the actions.
    fn show_opening(
        &self,
        out: &mut dyn Write,
        offered: &[&Action<Self::Effect>],
    ) -> io::Result<()>;

    /// Prints what these actions would achieve together.
    fn show_forecast(
        &self,
        out: &mut dyn Write,
        offered: &[&Action<Self::Effect>],
    ) -> io::Result<()>;

    /// What these actions would achieve together, for the `summary` field of a plan file.
    fn forecast_json(&self, offered: &[&Action<Self::Effect>]) -> Result<serde_json::Value>;
}
