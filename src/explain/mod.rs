//! `inctx explain`: what would load, why, and at what cost, with no session.

mod render;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::cost::model::Model;
use crate::cost::prices::Prices;
use crate::cost::tokens;
use crate::instructions::sent::Window;
use crate::instructions::{
    Governs, Instruction, Kind, Loader, Options, Reason, Scope, Site, Skipped,
};
use crate::sys::paths;

pub use render::write_text;

/// The length of the conversation that the dollar figures assume.
const TURNS: u64 = 30;

pub struct Question {
    pub cwd: PathBuf,
    pub touched: Vec<PathBuf>,
    pub added_dirs: Vec<PathBuf>,
    pub model: String,
}

#[derive(Serialize)]
pub struct Explanation {
    #[serde(serialize_with = "paths::serialize")]
    cwd: PathBuf,
    model: String,
    files: Vec<File>,
    skipped: Vec<NearMiss>,
    /// In every request, once all of `files` have loaded.
    tokens: u64,
    launch_tokens: u64,
    tokens_estimated: bool,
    turns: u64,
    /// The dollar figures are `null` for a model with no price.
    ceiling_per_turn_usd: Option<f64>,
    ceiling_usd: Option<f64>,
    cached_usd: Option<f64>,
    warnings: Vec<String>,
    #[serde(skip)]
    any_touched: bool,
}

#[derive(Serialize)]
struct File {
    #[serde(serialize_with = "paths::serialize")]
    path: PathBuf,
    kind: Kind,
    scope: Scope,
    reason: Reason,
    why: String,
    at_launch: bool,
    globs: Vec<String>,
    imported_by: Vec<Site>,
    lines: usize,
    tokens: u64,
    cut: bool,
}

#[derive(Serialize)]
struct NearMiss {
    #[serde(serialize_with = "paths::serialize")]
    path: PathBuf,
    cause: &'static str,
    why: String,
    /// It is in `files` too: it loads, though not as its writer meant.
    loads: bool,
    importer: Option<Site>,
}

pub fn explain(question: Question, prices: &Prices) -> Explanation {
    let model = Model::new(&question.model);
    let has_million = !model.is_estimated() || question.model.to_lowercase().contains("[1m]");
    let window = if has_million { Window::Million } else { Window::Standard };
    let options = Options { added_dirs: question.added_dirs, window, project_only: false };
    let loader = Loader::with(&question.cwd, options);
    let (cwd, launch, any_touched) = (loader.cwd(), loader.launch(), !question.touched.is_empty());
    let touch = if any_touched { loader.touch(&question.touched) } else { loader.untouched() };

    let loaded = launch.files.iter().chain(&touch.files);
    let files: Vec<_> = loaded.map(|file| File::new(file, &model, cwd)).collect();
    let loaded: HashSet<_> = files.iter().map(|file| &file.path).collect();
    let mut listed = HashSet::new();
    let skipped = (launch.skipped.iter().chain(&touch.skipped))
        .filter(|miss| miss.cause.still_loads() || !loaded.contains(&paths::real(&miss.path)))
        .filter(|miss| listed.insert(*miss))
        .map(|miss| NearMiss::new(miss, cwd))
        .collect();

    let ignored = |problem| format!("{problem}; the client ignores that file too");
    let absent = question.touched.iter().filter(|path| !cwd.join(path).exists());
    let absent =
        absent.map(|path| format!("{} does not exist; taken as a new file", path.display()));
    let (tokens, price) = (files.iter().map(|file| file.tokens).sum(), prices.of(&model));
    Explanation {
        cwd: cwd.to_owned(),
        model: question.model,
        launch_tokens: files.iter().filter(|file| file.at_launch).map(|file| file.tokens).sum(),
        files,
        skipped,
        tokens,
        tokens_estimated: model.is_estimated(),
        turns: TURNS,
        ceiling_per_turn_usd: price.map(|price| price.ceiling(tokens, 1)),
        ceiling_usd: price.map(|price| price.ceiling(tokens, TURNS)),
        cached_usd: price.map(|price| price.cached(tokens, TURNS)),
        warnings: loader.problems().iter().map(ignored).chain(absent).collect(),
        any_touched,
    }
}

impl File {
    fn new(file: &Instruction, model: &Model, cwd: &Path) -> Self {
        Self {
            path: file.path.clone(),
            kind: file.kind,
            scope: file.scope,
            reason: file.reason,
            why: render::reason(file, cwd),
            at_launch: file.governs == Governs::Everything,
            globs: match &file.governs {
                Governs::Globs { globs, .. } => globs.clone(),
                Governs::Everything | Governs::Folder(_) => Vec::new(),
            },
            imported_by: file.imported_by.clone(),
            lines: file.lines,
            tokens: model.scale(tokens::count_cached(&file.text)),
            cut: file.cut,
        }
    }
}

impl NearMiss {
    fn new(miss: &Skipped, cwd: &Path) -> Self {
        Self {
            path: miss.path.clone(),
            cause: miss.cause.code(),
            why: miss.cause.describe(cwd),
            loads: miss.cause.still_loads(),
            importer: miss.importer.clone(),
        }
    }
}
