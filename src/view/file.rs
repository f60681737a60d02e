//! One instruction file, in the form that is shown.

use std::path::{Path, PathBuf};

use anstyle::Style;
use serde::Serialize;

use super::narrate::cause;
use crate::cost::model::Model;
use crate::cost::prices::Prices;
use crate::instructions::Kind;
use crate::lifecycle::{FoundFile, Stage, TrackedFile};
use crate::ui::term::short_path;

/// One instruction file in one context. Its fields are those of `files[]` in JSON.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FileView {
    pub path: PathBuf,
    /// A short printable name, such as `packages/api`.
    #[serde(skip)]
    pub label: String,
    pub kind: Kind,
    pub state: Stage,
    pub in_context: bool,
    pub copies: usize,
    /// The tokens of one copy.
    pub tokens: u64,
    /// The tokens of all its copies in context, which can differ in size.
    #[serde(skip)]
    pub tokens_in_context: u64,
    pub loads: u32,
    /// How often it came back after being dropped.
    pub reloads: u32,
    /// The requests of this context that carried it, and those of them that wrote it to the cache.
    pub requests: u64,
    pub cache_writes: u64,
    pub cost_usd: Option<f64>,
    pub subagent_loads: u32,
    pub subagent_requests: u64,
    pub subagent_cost_usd: Option<f64>,
    pub reason: Option<String>,
    pub trigger: Option<String>,
    pub importer: Option<String>,
    pub cut: bool,
    pub changed_on_disk: bool,
    pub blind_edits: u32,
    /// The file is dropped or in context twice, but it only imports files that are in context.
    #[serde(rename = "needless_stub")]
    pub is_needless_stub: bool,
}

impl FileView {
    /// The word for its state. A stub that is not missed does not count as dropped.
    pub fn state_name(&self) -> &'static str {
        if self.is_needless_stub && !self.in_context { "not needed" } else { self.state.name() }
    }

    /// The style that goes with [`Self::state_name`].
    pub fn style(&self) -> Style {
        if self.is_needless_stub && !self.in_context {
            Style::new().dimmed()
        } else {
            self.state.style()
        }
    }

    /// Why it last loaded, in words.
    pub fn cause(&self, project: &Path) -> String {
        if self.is_needless_stub && !self.in_context {
            return "only imports what is in context".to_owned();
        }
        cause(self.reason.as_deref(), self.trigger.as_deref(), self.importer.as_deref(), project)
    }

    /// The view of a file that the context has had, in this model's tokens.
    pub(super) fn of(file: &TrackedFile, project: &Path, model: &Model, prices: &Prices) -> Self {
        let path = PathBuf::from(&file.path);
        let newest = file.in_context().last();
        let mut view = Self {
            label: label(&path, Some(file.kind), project),
            path,
            kind: file.kind,
            state: file.stage(),
            in_context: newest.is_some(),
            copies: file.in_context().count(),
            tokens: model.scale(newest.map_or(file.tokens, |copy| copy.tokens)),
            tokens_in_context: file
                .in_context()
                .map(|copy| model.scale(copy.tokens))
                .fold(0, u64::saturating_add),
            loads: file.loads(),
            reloads: file.reloads(),
            requests: file.usage.requests,
            cache_writes: file.usage.cache_writes,
            cost_usd: file.usage.usd(prices),
            subagent_loads: file.subagent_loads,
            subagent_requests: file.subagent_usage.requests,
            subagent_cost_usd: file.subagent_usage.usd(prices),
            importer: file.cause.importer.clone(),
            cut: newest.is_some() && file.in_context().all(|copy| copy.cut),
            blind_edits: file.blind_edits,
            ..Self::default()
        };
        if view.loads > 0 {
            view.reason.clone_from(&file.cause.reason);
            view.trigger.clone_from(&file.cause.trigger);
        }
        view
    }

    /// The view of a file that has only been discovered, and so has cost nothing.
    pub(super) fn on_disk(found: &FoundFile, project: &Path, model: &Model) -> Self {
        let path = PathBuf::from(&found.path);
        Self {
            label: label(&path, Some(found.kind), project),
            path,
            kind: found.kind,
            tokens: model.scale(found.tokens),
            cost_usd: Some(0.0),
            subagent_cost_usd: Some(0.0),
            importer: found.importer.clone(),
            ..Self::default()
        }
    }
}

/// A nested CLAUDE.md goes by its folder, and a rule or the memory index by its own name.
pub(super) fn label(path: &Path, kind: Option<Kind>, project: &Path) -> String {
    let mut folder = path.parent().unwrap_or(path);
    if folder.ends_with(".claude") {
        folder = folder.parent().unwrap_or(folder);
    }
    let shown = match (kind, path.file_name()) {
        (Some(Kind::ClaudeMd), _) if folder != project && folder.starts_with(project) => folder,
        (Some(Kind::Rule | Kind::Memory), Some(name)) => Path::new(name),
        _ => path,
    };
    short_path(shown, project)
}
