//! Reads many sessions on several threads, and hands them over one at a time in a fixed order.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, channel, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use jiff::Timestamp;
use serde::Serialize;

use super::discovery::Surveys;
use super::find::Target;
use super::reading::Recording;
use crate::lifecycle::{Entry, Event};
use crate::sys::{paths, read};
use crate::ui::term::plural;

const MAX_THREADS: usize = 4;
/// At most this many sessions are read before their turn, which bounds the memory in use.
const READ_AHEAD: usize = 12;
/// A run that ends sooner than this shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// A session with all the entries of its ledger.
pub struct ReadSession {
    pub recording: Recording,
    pub entries: Vec<Entry>,
}

/// A session that could not be read.
#[derive(Serialize)]
pub struct LeftOut {
    pub session_id: String,
    pub why: String,
}

/// A session to read, and where to send the result.
type Job<'t> = (&'t Target, SyncSender<Result<ReadSession>>);

/// Gives `each` the sessions that were active `since` then, and returns those that it could not
/// read. A conversation comes before its forks, so that what they share can count as its own.
pub fn oldest_first(
    mut targets: Vec<Target>,
    since: Option<Timestamp>,
    surveys: &Surveys,
    mut each: impl FnMut(ReadSession),
) -> Vec<LeftOut> {
    targets.retain(|target| Timestamp::try_from(target.active).ok() >= since);
    targets.sort_by_cached_key(|target| {
        let file = target.transcript.as_ref().and_then(|path| path.metadata().ok());
        let created = file.map(|file| file.created().unwrap_or(target.active));
        (created, target.active, target.id.clone())
    });
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
    let progress = Progress::new(targets.len());
    let (jobs, queue) = channel();
    let queue = Mutex::new(queue);
    let mut left_out = Vec::new();
    thread::scope(|scope| {
        for _ in 0..threads {
            // Sessions differ a hundredfold in size, so each thread takes the next that is waiting.
            scope.spawn(|| {
                while let Some((target, answer)) = next_job(&queue) {
                    let _ = answer.send(read(target, surveys));
                }
            });
        }
        // A job is sent when this iterator reaches it. Dropping the iterator ends the threads.
        let mut started = targets.iter().map(move |target| {
            let (sender, answer) = sync_channel(1);
            let _ = jobs.send((target, sender));
            (target, answer)
        });
        let mut waiting: VecDeque<_> = started.by_ref().take(READ_AHEAD).collect();
        while let Some((target, answer)) = waiting.pop_front() {
            waiting.extend(started.next());
            match progress.wait_for(&answer).flatten() {
                Ok(session) => each(session),
                Err(error) => left_out
                    .push(LeftOut { session_id: target.id.clone(), why: format!("{error:#}") }),
            }
        }
    });
    progress.bar.finish_and_clear();
    left_out
}

/// Fails with the names of the sessions that were left out, if there are any.
pub fn check_whole(left_out: &[LeftOut]) -> Result<()> {
    if left_out.is_empty() {
        return Ok(());
    }
    let mut message = format!("left out {}:", plural(left_out.len(), "session"));
    for LeftOut { session_id, why } in left_out {
        message += &format!("\n  {session_id}: {why}");
    }
    Err(anyhow!(message))
}

fn next_job<'t>(queue: &Mutex<Receiver<Job<'t>>>) -> Option<Job<'t>> {
    queue.lock().ok()?.recv().ok()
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

    /// Waits for one more session, which can itself take long enough for the bar to appear.
    fn wait_for<T>(&self, answer: &Receiver<T>) -> Result<T> {
        loop {
            let received = answer.recv_timeout(PROGRESS_DELAY);
            if self.bar.is_hidden() && self.started.elapsed() >= PROGRESS_DELAY {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            if !matches!(received, Err(RecvTimeoutError::Timeout)) {
                self.bar.inc(1);
                return Ok(received?);
            }
            self.bar.tick();
        }
    }
}

fn read(target: &Target, surveys: &Surveys) -> Result<ReadSession> {
    if let Some(path) = &target.transcript {
        read::open_regular(path).with_context(|| format!("cannot read {}", paths::spell(path)))?;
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
        ensure!(has_news, "no row of {} could be understood", paths::spell(path));
    }
    Ok(ReadSession { recording, entries })
}
