//! A context at one moment, in the form that is shown: this model's tokens, and dollars.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::items::ItemView;
use crate::cost::model::{self, Model};
use crate::cost::prices::Prices;
use crate::instructions::Kind;
use crate::lifecycle::{File, FoundFile, Inventory, Stage, State};
use crate::session::{self, Health, Redraw};
use crate::ui::term::short_path;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Snapshot {
    pub project: PathBuf,
    pub model: Option<String>,
    /// The tokens of all the copies of instruction files in context now.
    pub tokens: u64,
    /// The tokens of the files and of all other items in context now.
    pub injected_tokens: u64,
    /// The model has an older vocabulary than the tokenizer.
    pub tokens_estimated: bool,
    /// The cost of the files, in the subagents too. `None` when none of it can be known.
    pub cost_usd: Option<f64>,
    pub subagent_cost_usd: Option<f64>,
    /// The requests to these models are missing from the cost.
    pub unpriced_models: Vec<String>,
    pub requests: u64,
    /// The requests that were checked against the client's record, and those that it corrected.
    pub requests_verified: u64,
    pub requests_corrected: u64,
    pub turns: u32,
    pub compactions: u32,
    /// The input of the last request. `None` from a compaction until the next one.
    pub context_tokens: Option<u64>,
    #[serde(skip)]
    pub blind_edits: usize,
    #[serde(skip)]
    pub last_blind_edit: Option<BlindEdit>,
    /// The files, sorted by path. A redraw's snapshot leaves out those that are only on disk.
    pub files: Vec<FileView>,
    /// How many files of each kind [`Self::files`] leaves out.
    #[serde(skip)]
    pub unlisted: Vec<(Kind, usize)>,
    /// The bodies of skills in context, oldest first.
    #[serde(skip)]
    #[allow(dead_code)]
    pub skills: Vec<SkillView>,
    /// A redraw's snapshot has no items, since their figures take the whole ledger.
    pub items: Vec<ItemView>,
}

#[derive(Clone, Debug, Default)]
pub struct BlindEdit {
    pub path: PathBuf,
    /// The labels of the instruction files that were not in context.
    pub missing: Vec<String>,
}

/// One copy of a skill's body.
#[derive(Clone, Debug, Default)]
#[allow(dead_code)]
pub struct SkillView {
    pub name: String,
    pub tokens: u64,
    pub cut: bool,
}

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
}

/// What a redraw shows.
#[derive(Clone, Debug, Default)]
pub struct Glance {
    pub view: Snapshot,
    pub health: Health,
}

/// Catches up within a redraw's budget. `model` is the one in use now, which the client knows best.
pub fn glance(redraw: &Redraw, model: Option<&str>, prices: &Prices) -> Glance {
    let session::Glimpse { state, health, changed_on_disk } = session::glimpse(redraw);
    let mut view = Snapshot::of(&state, Path::new(state.project().unwrap_or("")), model, prices);
    view.mark_changed(&changed_on_disk);
    Glance { view, health }
}

impl Snapshot {
    /// The snapshot of a state, without its items and the files that are only on disk.
    pub fn of(state: &State, project: &Path, model: Option<&str>, prices: &Prices) -> Self {
        let model_id = model.or(state.billing.model.as_deref());
        let model = Model::new(model_id.unwrap_or(model::DEFAULT));
        let mut files = Vec::new();
        let mut unlisted = Kind::ALL.map(|kind| (kind, state.disk.count(kind)));
        for file in &state.files {
            let on_disk = state.disk.kind_of(&file.path);
            let was_sent = file.is_in_context() || file.loads() + file.subagent_loads > 0;
            if on_disk.is_some() || was_sent {
                files.push(FileView::of(file, project, &model, prices));
            }
            if let Some((_, count)) = unlisted.iter_mut().find(|(kind, _)| Some(*kind) == on_disk) {
                *count -= 1;
            }
        }
        let copies = state.files.iter().flat_map(File::in_context);
        let tokens = copies.map(|copy| model.scale(copy.tokens)).fold(0, u64::saturating_add);
        let bundles = state.items.copies().iter().map(|copy| &copy.bundle);
        let skills = bundles.clone().filter_map(|bundle| {
            Some(SkillView {
                name: bundle.skill.clone()?,
                tokens: model.scale(bundle.tokens),
                cut: bundle.cut,
            })
        });
        let mut snapshot = Self {
            project: project.to_owned(),
            model: model_id.map(str::to_owned),
            tokens,
            injected_tokens: bundles
                .map(|bundle| model.scale(bundle.tokens))
                .fold(tokens, u64::saturating_add),
            tokens_estimated: model.is_estimated(),
            requests: state.billing.requests,
            requests_verified: state.billing.verified,
            requests_corrected: state.billing.corrected,
            turns: state.turns.count(),
            compactions: state.turns.compactions,
            context_tokens: state.billing.context_tokens,
            blind_edits: state.edits.blind as usize,
            last_blind_edit: last_blind_edit(state, project),
            files,
            unlisted: unlisted.to_vec(),
            skills: skills.collect(),
            ..Self::default()
        };
        snapshot.add_costs(state, prices);
        snapshot
    }

    fn add_costs(&mut self, state: &State, prices: &Prices) {
        let usages = state.files.iter().flat_map(|file| [&file.usage, &file.subagent_usage]);
        let models: BTreeSet<_> = usages.flat_map(|usage| usage.models()).collect();
        let (priced, unpriced): (Vec<_>, Vec<_>) =
            models.into_iter().partition(|id| prices.of(&Model::new(id)).is_some());
        let has_unknown_cost =
            !unpriced.is_empty() || state.billing.unmetered > 0 || state.guesses_launch_files();
        self.unpriced_models = unpriced.into_iter().map(str::to_owned).collect();
        if priced.is_empty() && has_unknown_cost {
            return;
        }
        let sum = |cost: fn(&FileView) -> Option<f64>| {
            self.files.iter().filter_map(cost).fold(0.0, |a, b| a + b)
        };
        let (main, subagents) = (sum(|file| file.cost_usd), sum(|file| file.subagent_cost_usd));
        self.cost_usd = Some(main + subagents);
        self.subagent_cost_usd = Some(subagents);
    }

    /// The model whose tokens are shown.
    pub fn vocabulary(&self) -> Model {
        Model::new(self.model.as_deref().unwrap_or(model::DEFAULT))
    }

    /// How many files of a kind are known, in context or not.
    pub fn known(&self, kind: Kind) -> usize {
        let unlisted = self.unlisted.iter().filter(|(of, _)| *of == kind).map(|(_, count)| count);
        self.files.iter().filter(|file| file.kind == kind).count() + unlisted.sum::<usize>()
    }

    pub(super) fn mark_changed(&mut self, changed_on_disk: &[String]) {
        for file in &mut self.files {
            file.changed_on_disk =
                changed_on_disk.iter().any(|path| file.path.as_os_str() == path.as_str());
        }
    }

    /// Lists the files that are only on disk too, and adds what only the disk knows of the others.
    pub(super) fn add_files_on_disk(&mut self, inventory: &Inventory) {
        let model = self.vocabulary();
        let mut listed = BTreeSet::new();
        for file in &mut self.files {
            let Some(found) = inventory.get(&file.path.to_string_lossy()) else { continue };
            listed.insert(found.path.as_str());
            file.importer = file.importer.take().or_else(|| found.importer.clone());
            if file.loads == 0 && !file.in_context {
                file.tokens = model.scale(found.tokens);
            }
        }
        let others = inventory.files().filter(|found| !listed.contains(found.path.as_str()));
        self.files.extend(others.map(|found| FileView::on_disk(found, &self.project, &model)));
        self.files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        self.unlisted.clear();
    }
}

fn last_blind_edit(state: &State, project: &Path) -> Option<BlindEdit> {
    let (path, missing) = state.edits.last_blind.as_ref()?;
    let labels = missing.iter().map(|path| label(Path::new(path), state.kind_of(path), project));
    Some(BlindEdit { path: path.into(), missing: labels.collect() })
}

impl FileView {
    fn of(file: &File, project: &Path, model: &Model, prices: &Prices) -> Self {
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

    fn on_disk(found: &FoundFile, project: &Path, model: &Model) -> Self {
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
fn label(path: &Path, kind: Option<Kind>, project: &Path) -> String {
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
