//! A context's state in the form that is shown: this model's tokens, and dollars.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Session;
use crate::cost::model::{self, Model};
use crate::cost::prices::Prices;
use crate::cost::tokens;
use crate::instructions::Kind;
use crate::instructions::sent::{self, When, Window};
use crate::lifecycle::{File, Stage, State};
use crate::sys::read;
use crate::sys::stamp::Stamp;
use crate::ui::term::short_path;

/// A file that changed this long before it was sent cannot have changed since.
const SETTLING_NS: i64 = 2_000_000_000;

#[derive(Clone, Debug, Default, Serialize)]
pub struct View {
    pub project: PathBuf,
    pub model: Option<String>,
    /// Of all the copies in context now.
    pub tokens: u64,
    /// The model has an older vocabulary than the tokenizer.
    pub tokens_estimated: bool,
    /// With the subagents'. `None` when no model of the session has a price.
    pub cost_usd: Option<f64>,
    pub subagent_cost_usd: Option<f64>,
    /// Their requests are missing from the cost.
    pub unpriced_models: Vec<String>,
    pub requests: u64,
    pub turns: u32,
    pub compactions: u32,
    /// The input of the last real request. `None` from a compaction until the next one.
    pub context_tokens: Option<u64>,
    #[serde(skip)]
    pub blind_edits: usize,
    #[serde(skip)]
    pub last_blind_edit: Option<BlindEdit>,
    pub files: Vec<FileView>,
}

#[derive(Clone, Debug, Default)]
pub struct BlindEdit {
    pub path: PathBuf,
    /// The labels of the instruction files that were not in context.
    pub missing: Vec<String>,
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
    /// Of one copy.
    pub tokens: u64,
    pub loads: u32,
    /// How often it came back after being dropped.
    pub reloads: u32,
    /// The requests of this context that carried it.
    pub requests: u64,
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

/// A file's text on disk, remembered until the file changes.
#[derive(Serialize, Deserialize)]
pub(super) struct DiskCheck {
    path: u64,
    stamp: Stamp,
    /// As it is, and in each of the forms in which the client would send it.
    hashes: Vec<u64>,
}

impl Session {
    /// Commits, lets go of the lock, and gives the view and the state behind it.
    /// `model` is the one in use now, if the caller knows better than the transcript.
    pub fn into_view(mut self, model: Option<&str>, prices: &Prices) -> (View, State) {
        let changed = self.changed_on_disk();
        self.commit();
        let context_tokens = self.memory.cursor.reader.context_tokens;
        let state = self.memory.lifecycle.into_state();
        (View { context_tokens, ..View::of(&state, model, prices, &changed) }, state)
    }

    /// The paths of the files in context whose text on disk is no longer that of any copy.
    fn changed_on_disk(&mut self) -> Vec<String> {
        let (mut changed, checks) = (Vec::new(), &mut self.memory.disk);
        for file in &self.memory.lifecycle.state.files {
            let Some(sent_ms) = file.in_context().map(|copy| copy.time_ms).max() else { continue };
            // A hook named it and it could not be read, so there is no text to compare.
            if file.tokens == 0 {
                continue;
            }
            let stamp = Stamp::of(Path::new(&file.path));
            if stamp != Stamp::default()
                && stamp.changed < sent_ms.saturating_mul(1_000_000).saturating_sub(SETTLING_NS)
            {
                continue;
            }
            let path = xxhash_rust::xxh3::xxh3_64(file.path.as_bytes());
            if !checks.iter().any(|check| check.path == path && check.stamp == stamp) {
                checks.retain(|check| check.path != path);
                checks.push(DiskCheck { path, stamp, hashes: hashes_on_disk(file) });
                self.is_dirty = true;
            }
            let mut hashes =
                checks.iter().filter(|check| check.path == path).flat_map(|c| &c.hashes);
            if !hashes.any(|hash| file.in_context().any(|copy| copy.hash == *hash)) {
                changed.push(file.path.clone());
            }
        }
        changed
    }
}

fn hashes_on_disk(file: &File) -> Vec<u64> {
    let path = Path::new(&file.path);
    let forms = [When::Launch, When::OnDemand(Window::Million), When::OnDemand(Window::Standard)];
    let sent =
        forms.into_iter().filter_map(|when| Some(sent::read(path, file.kind, when).ok()?.text));
    let whole = read::text(path, sent::MAX_FILE_BYTES).ok().map(|text| text.content);
    let with_unix_ends = whole.as_ref().map(|text| text.replace("\r\n", "\n"));
    let mut hashes: Vec<_> =
        sent.chain(whole).chain(with_unix_ends).map(|t| tokens::fingerprint(&t)).collect();
    hashes.dedup();
    hashes
}

impl View {
    pub fn of(state: &State, model: Option<&str>, prices: &Prices, changed: &[String]) -> Self {
        let project = PathBuf::from(state.project.as_deref().unwrap_or(""));
        let model_id = model.or(state.model.as_deref());
        let model = Model::new(model_id.unwrap_or(model::DEFAULT));
        let is_known = |file: &&File| {
            file.on_disk.is_some() || file.is_in_context() || file.loads() + file.subagent_loads > 0
        };
        let view = |file: &File| FileView {
            changed_on_disk: changed.contains(&file.path),
            ..FileView::of(file, &project, &model, prices)
        };
        let files: Vec<_> = state.files.iter().filter(is_known).map(view).collect();
        let usages = state.files.iter().flat_map(|file| [&file.usage, &file.subagent_usage]);
        let mut models: Vec<_> = usages.flat_map(|usage| usage.models()).collect();
        models.sort_unstable();
        models.dedup();
        let (priced, unpriced): (Vec<_>, Vec<_>) =
            models.into_iter().partition(|id| prices.of(&Model::new(id)).is_some());
        let total = |cost: fn(&FileView) -> Option<f64>| {
            let sum = files.iter().filter_map(cost).fold(0.0, |sum, usd| sum + usd);
            (unpriced.is_empty() || !priced.is_empty()).then_some(sum)
        };
        let subagent_cost_usd = total(|file| file.subagent_cost_usd);
        let label_of = |path: &String| label(Path::new(path), state.file(path), &project);
        let copies = state.files.iter().flat_map(File::in_context);
        Self {
            model: model_id.map(str::to_owned),
            tokens: copies.fold(0, |sum: u64, copy| sum.saturating_add(model.scale(copy.tokens))),
            tokens_estimated: model.is_estimated(),
            cost_usd: total(|file| file.cost_usd).zip(subagent_cost_usd).map(|(a, b)| a + b),
            subagent_cost_usd,
            unpriced_models: unpriced.into_iter().map(str::to_owned).collect(),
            requests: state.requests,
            turns: state.turns(),
            compactions: state.compactions,
            context_tokens: None,
            blind_edits: state.blind_edits as usize,
            last_blind_edit: state.last_blind_edit.as_ref().map(|(path, missing)| BlindEdit {
                path: path.into(),
                missing: missing.iter().map(label_of).collect(),
            }),
            files,
            project,
        }
    }
}

impl FileView {
    fn of(file: &File, project: &Path, model: &Model, prices: &Prices) -> Self {
        let path = PathBuf::from(&file.path);
        let newest = file.in_context().last();
        let unsent = file.on_disk.as_ref().filter(|_| file.loads() == 0).map(|disk| disk.tokens);
        Self {
            label: label(&path, Some(file), project),
            path,
            kind: file.kind,
            state: file.stage(),
            in_context: newest.is_some(),
            copies: file.in_context().count(),
            tokens: model.scale(newest.map(|copy| copy.tokens).or(unsent).unwrap_or(file.tokens)),
            loads: file.loads(),
            reloads: file.reloads(),
            requests: file.usage.requests,
            cost_usd: file.usage.usd(prices),
            subagent_loads: file.subagent_loads,
            subagent_requests: file.subagent_usage.requests,
            subagent_cost_usd: file.subagent_usage.usd(prices),
            reason: file.reason.clone().filter(|_| file.loads() > 0),
            trigger: file.trigger.clone().filter(|_| file.loads() > 0),
            importer: file.importer.clone(),
            cut: newest.is_some() && file.in_context().all(|copy| copy.cut),
            changed_on_disk: false,
            blind_edits: file.blind_edits,
        }
    }
}

/// A nested CLAUDE.md goes by its folder, and a rule or the memory index by its own name.
fn label(path: &Path, file: Option<&File>, project: &Path) -> String {
    let folder = path
        .parent()
        .map(|own| if own.ends_with(".claude") { own.parent().unwrap_or(own) } else { own });
    let shown = match (file.map(|file| file.kind), folder, path.file_name()) {
        (Some(Kind::ClaudeMd), Some(folder), _)
            if folder != project && folder.starts_with(project) =>
        {
            folder
        }
        (Some(Kind::Rule | Kind::Memory), _, Some(name)) => Path::new(name),
        _ => path,
    };
    short_path(shown, project)
}
