//! `inctx explain`: what would load, why, and at what cost, with no session.

mod explanation;
mod reasons;
mod render;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::client::loading::LoadSettings;
use crate::cost::model::{self, Model};
use crate::cost::prices::Prices;
use crate::instructions::sent::ContextWindow;
use crate::instructions::{LaunchOptions, Loader, Loads};
use crate::sys::paths;

use explanation::{Explanation, PredictedFile, PredictedItem, SkippedFile};
pub use render::write_text;

/// The number of requests that the dollar figures assume.
const REQUESTS: u64 = 30;

/// How the client would be started, and what Claude would then touch.
pub struct ExplainQuestion {
    pub cwd: PathBuf,
    pub touched: Vec<PathBuf>,
    pub added_dirs: Vec<PathBuf>,
    /// An id or one of the client's aliases. `None` stands for the model that the client would use.
    pub model: Option<String>,
}

/// Answers a question from the files on disk.
pub fn explain(question: ExplainQuestion, prices: &Prices) -> Explanation {
    let settings = LoadSettings::read(&paths::real(&question.cwd));
    let model_id = model::chosen(question.model.as_deref(), settings.model.as_deref(), |name| {
        settings.variable(name)
    });
    let model = Model::new(&model_id);
    let options = LaunchOptions {
        added_dirs: question.added_dirs,
        window: window(&model_id, &settings),
        has_older_vocabulary: model.is_estimated(),
        ..LaunchOptions::default()
    };
    let loader = Loader::with(&question.cwd, options);
    let cwd = loader.cwd();
    let any_touched = !question.touched.is_empty();
    let launch = loader.launch();
    let on_demand = if any_touched { loader.touch(&question.touched) } else { loader.untouched() };

    let loaded = launch.files.iter().chain(&on_demand.files);
    let files: Vec<_> = loaded.map(|file| PredictedFile::new(file, &model, cwd)).collect();
    let mut skipped = skipped_files([&launch, &on_demand], cwd);
    let mut items = Vec::new();
    for definition in loader.listing(&question.touched) {
        items.extend(PredictedItem::new(&definition, &model, cwd));
        skipped.extend(SkippedFile::of_definition(&definition, cwd));
    }

    let tokens = files.iter().map(|file| file.tokens).sum();
    let price = prices.of(&model);
    Explanation {
        cwd: cwd.to_owned(),
        model: model_id,
        tokens,
        launch_tokens: files.iter().filter(|file| file.at_launch).map(|file| file.tokens).sum(),
        item_tokens: items.iter().map(|item| item.tokens).sum(),
        tokens_estimated: model.is_estimated(),
        files,
        items,
        skipped,
        requests: REQUESTS,
        ceiling_per_request_usd: price.map(|price| price.ceiling(tokens, 1)),
        ceiling_usd: price.map(|price| price.ceiling(tokens, REQUESTS)),
        cached_usd: price.map(|price| price.cached(tokens, REQUESTS)),
        warnings: warnings(&loader, &question.touched),
        any_touched,
    }
}

/// Opus 4.7 and later have a million tokens. An older model has them only if its id asks for them.
fn window(model_id: &str, settings: &LoadSettings) -> ContextWindow {
    let is_older = Model::new(model_id).is_estimated();
    let asks_for_million = model_id.to_lowercase().contains(model::MILLION_SUFFIX);
    let is_switched_off = settings.switch("CLAUDE_CODE_DISABLE_1M_CONTEXT") == Some(true);
    if is_switched_off || (is_older && !asks_for_million) {
        ContextWindow::Standard
    } else {
        ContextWindow::Million
    }
}

/// The near misses of both answers, each once, and none for a file that the other answer loads.
fn skipped_files(answers: [&Loads; 2], cwd: &Path) -> Vec<SkippedFile> {
    let files = answers.iter().flat_map(|loads| &loads.files);
    let loaded: HashSet<_> = files.map(|file| &file.path).collect();
    let mut seen = HashSet::new();
    let mut skipped = Vec::new();
    for miss in answers.iter().flat_map(|loads| &loads.skipped) {
        let is_new = seen.insert(miss);
        if is_new && (miss.cause.still_loads() || !loaded.contains(&paths::real(&miss.path))) {
            skipped.push(SkippedFile::of_instruction(miss, cwd));
        }
    }
    skipped
}

fn warnings(loader: &Loader, touched: &[PathBuf]) -> Vec<String> {
    let mut warnings = Vec::new();
    for problem in loader.problems() {
        warnings.push(format!("{problem}; the client ignores that file too"));
    }
    for path in touched {
        if !loader.cwd().join(path).exists() {
            warnings.push(format!("{} does not exist; taken as a new file", paths::spell(path)));
        }
    }
    warnings
}
