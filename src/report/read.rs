//! Reads sessions on several threads, and hands them over one at a time in a fixed order.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, channel, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::lifecycle::{Entry, Event};
use crate::session::find::Target;
use crate::session::{Recording, Surveys};
use crate::sys::read;

const MAX_THREADS: usize = 4;
/// This bounds the ledgers that are in memory at once.
const READ_AHEAD: usize = 12;
/// A run that ends sooner shows no progress.
const QUIET: Duration = Duration::from_millis(300);

/// A session with all the entries of its ledger.
pub struct ReadSession {
    pub recording: Recording,
    pub entries: Vec<Entry>,
}

/// The order puts a conversation before its forks, so that what they share counts as its own.
pub fn oldest_first(
    mut targets: Vec<Target>,
    surveys: &Surveys,
    mut each: impl FnMut(&Target, Result<ReadSession>),
) {
    targets.sort_by_cached_key(|target| {
        let file = target.transcript.as_ref().and_then(|path| path.metadata().ok());
        let created = file.map(|file| file.created().unwrap_or(target.active));
        (created, target.active, target.id.clone())
    });
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
    let progress = Progress::new(targets.len());
    let (jobs, queue) = channel::<(&Target, SyncSender<_>)>();
    let queue = Mutex::new(queue);
    // Sessions differ a hundredfold in size, so each thread takes the next that is waiting.
    let next_job = || queue.lock().ok()?.recv().ok();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((target, answer)) = next_job() {
                    let _ = answer.send(read(target, surveys));
                }
            });
        }
        let mut asked = targets.iter().map(move |target| {
            let (answer, answered) = sync_channel(1);
            let _ = jobs.send((target, answer));
            (target, answered)
        });
        let mut waiting: VecDeque<_> = asked.by_ref().take(READ_AHEAD).collect();
        while let Some((target, answered)) = waiting.pop_front() {
            waiting.extend(asked.next());
            each(target, progress.wait_for(&answered).flatten());
        }
    });
    progress.bar.finish_and_clear();
}

struct Progress {
    bar: ProgressBar,
    started: Instant,
}

impl Progress {
    fn new(sessions: usize) -> Self {
        let style =
            ProgressStyle::with_template("Reading sessions {bar:30} {pos}/{len}, {eta} left");
        let bar =
            ProgressBar::with_draw_target(Some(sessions as u64), ProgressDrawTarget::hidden());
        Self { bar: bar.with_style(style.expect("the template is valid")), started: Instant::now() }
    }

    /// One more session, which can itself take long enough for the bar to appear.
    fn wait_for<T>(&self, answered: &Receiver<T>) -> Result<T> {
        loop {
            let answer = answered.recv_timeout(QUIET);
            if self.bar.is_hidden() && self.started.elapsed() >= QUIET {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            if !matches!(answer, Err(RecvTimeoutError::Timeout)) {
                self.bar.inc(1);
                return Ok(answer?);
            }
            self.bar.tick();
        }
    }
}

fn read(target: &Target, surveys: &Surveys) -> Result<ReadSession> {
    if let Some(path) = &target.transcript {
        read::open_regular(path).with_context(|| format!("cannot read {}", path.display()))?;
    }
    let recording = Recording::read(target, &mut |project| surveys.of(project))?;
    let mut entries = Vec::new();
    recording.for_each_entry(|entry| entries.push(entry))?;
    if let Some(path) = &target.transcript
        && recording.unreadable_rows > 0
    {
        let has_news = entries
            .iter()
            .any(|entry| entry.is_from_transcript() || entry.event == Event::Prompted);
        ensure!(has_news, "no row of {} could be understood", path.display());
    }
    Ok(ReadSession { recording, entries })
}
