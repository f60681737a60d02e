//! Reads sessions on several threads, and hands them over one at a time in a fixed order.

use std::num::NonZero;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cost::prices::Prices;
use crate::session::find::Target;
use crate::session::{self, Details, Surveys};
use crate::sys::text;

/// With `READ_AHEAD`, this bounds the ledgers that are in memory at once.
const MAX_THREADS: usize = 4;
const READ_AHEAD: usize = 3;
/// A run that ends sooner shows no progress.
const QUIET: Duration = Duration::from_millis(300);

/// The order puts a conversation before its forks, so that what they share counts as its own.
pub fn oldest_first(
    mut targets: Vec<Target>,
    prices: &Prices,
    surveys: &Surveys,
    mut each: impl FnMut(&Target, Result<Details>),
) {
    targets.sort_by_cached_key(|target| {
        let file = target.transcript.as_ref().and_then(|path| path.metadata().ok());
        let created = file.map(|file| file.created().unwrap_or(target.active));
        (created, target.active, target.id.clone())
    });
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
    let progress = progress_bar(targets.len());
    thread::scope(|scope| {
        let start = |first| {
            let (sender, receiver) = sync_channel(READ_AHEAD);
            let mut share = targets.iter().skip(first).step_by(threads);
            scope.spawn(move || share.all(|own| sender.send(read(own, prices, surveys)).is_ok()));
            receiver
        };
        let readers: Vec<_> = (0..threads).map(start).collect();
        let started = Instant::now();
        for (target, reader) in targets.iter().zip(readers.iter().cycle()) {
            let details = loop {
                if progress.is_hidden() && started.elapsed() >= QUIET {
                    progress.set_draw_target(ProgressDrawTarget::stderr());
                }
                match reader.recv_timeout(QUIET) {
                    Err(RecvTimeoutError::Timeout) => progress.tick(),
                    received => break received,
                }
            };
            each(target, details.unwrap_or_else(|error| Err(error.into())));
            progress.inc(1);
        }
    });
    progress.finish_and_clear();
}

fn progress_bar(sessions: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("Reading sessions {bar:30} {pos}/{len}, {eta} left");
    ProgressBar::with_draw_target(Some(sessions as u64), ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is valid"))
}

fn read(target: &Target, prices: &Prices, surveys: &Surveys) -> Result<Details> {
    if let Some(path) = &target.transcript {
        text::open_regular(path).with_context(|| format!("cannot read {}", path.display()))?;
    }
    let details = session::inspect_with(target, prices, &mut |project| surveys.of(project))?;
    if let Some(path) = target.transcript.as_ref().filter(|_| details.unreadable_rows > 0) {
        let has_news = details.state.read_through.is_some() || details.state.turns() > 0;
        ensure!(has_news, "no row of {} could be understood", path.display());
    }
    Ok(details)
}
