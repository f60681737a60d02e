//! Goes through the past step by step, and keeps track of what would have been in context.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::layout::{LoadLayout, Replayer};
use super::past::{PastSession, Spot, Tariff};
use crate::client::transcript::Meter;
use crate::instructions::Tree;
use crate::session::activity::{EditTool, Step, Thread};

/// The offset at which a copy that is still in context leaves it.
const NEVER: u64 = u64::MAX;
/// The client restores this many files after a compaction.
const RESTORED: usize = 5;

/// The past as it would have gone with one set of files.
pub struct Run {
    pub layout: LoadLayout,
    /// One for each file of the layout.
    pub bills: Vec<FileBill>,
    /// Every run has the same edits in the same order.
    pub edits: Vec<PlayedEdit>,
    pub requests: u64,
    /// The requests that have no usage or no price, and so add no dollars.
    pub unpriced_requests: u64,
}

/// What one file would have cost.
#[derive(Clone, Copy, Default)]
pub struct FileBill {
    pub requests: u64,
    pub subagent_requests: u64,
    pub tokens: u64,
    pub usd: f64,
    /// The sessions whose main conversation loaded it.
    pub sessions: usize,
    /// Those of them in which a compaction dropped it, and the next request went without it.
    pub sessions_dropped: usize,
}

/// An edit, with what Claude had before it.
pub struct PlayedEdit {
    pub session: usize,
    pub spot: usize,
    pub tool: EditTool,
    pub second: i64,
    pub present: Vec<usize>,
    /// The files that a compaction had dropped.
    pub dropped: Vec<usize>,
}

/// One stay of a file in a context, between two offsets of the transcript.
#[derive(Clone)]
struct FileStay {
    file: usize,
    since: u64,
    until: u64,
    is_launch: bool,
    /// It lies within this many tokens of the prompt cache, once a request has carried it.
    cached_within: Option<u64>,
}

impl Run {
    /// Replays the past with the files of `tree`. `holders` are the folders that may hold some.
    pub fn of(replayer: &Replayer, tree: &Tree, holders: &BTreeSet<PathBuf>) -> Self {
        let layout = replayer.lay_out(tree, holders);
        let bills = vec![FileBill::default(); layout.files.len()];
        let mut run = Self { layout, bills, edits: Vec::new(), requests: 0, unpriced_requests: 0 };
        for (number, session) in replayer.past.sessions.iter().enumerate() {
            let mut main = Vec::new();
            for (at, thread) in session.activity.threads.iter().enumerate() {
                let mut player = Player {
                    run: &mut run,
                    spots: &replayer.past.spots,
                    session,
                    number,
                    thread,
                    is_main: at == 0,
                    stays: Vec::new(),
                    missed: BTreeSet::new(),
                };
                player.play(&main);
                if at == 0 {
                    main = player.count_session();
                }
            }
        }
        run
    }

    /// The bill of the file at this real path.
    pub fn bill_of(&self, path: &Path) -> Option<FileBill> {
        Some(self.bills[self.layout.number_of(path)?])
    }

    /// The tokens of all files, summed over the requests.
    pub fn billed_tokens(&self) -> u64 {
        self.bills.iter().map(|bill| bill.tokens).sum()
    }

    /// Whether any request has a price.
    pub fn is_priced(&self) -> bool {
        self.requests > self.unpriced_requests
    }
}

/// Plays one thread.
struct Player<'a> {
    run: &'a mut Run,
    spots: &'a [Spot],
    session: &'a PastSession,
    number: usize,
    thread: &'a Thread,
    is_main: bool,
    /// The stays that have ended are kept, since a rewind can bring them back.
    stays: Vec<FileStay>,
    /// The files that some request went without after a compaction.
    missed: BTreeSet<usize>,
}

impl Player<'_> {
    fn play(&mut self, main: &[FileStay]) {
        let mut folder = self.session.folder;
        match self.thread.forked_at {
            Some(offset) => {
                let inherited =
                    main.iter().filter(|stay| (stay.since..stay.until).contains(&offset));
                self.stays.extend(inherited.map(|stay| FileStay {
                    since: 0,
                    until: NEVER,
                    ..*stay
                }));
            }
            None => self.launch(folder, 0),
        }
        let mut is_just_compacted = false;
        for (offset, step) in &self.thread.steps {
            match step {
                Step::Request { tariff, meter, .. } => {
                    if std::mem::take(&mut is_just_compacted) {
                        self.missed.extend(self.dropped());
                    }
                    self.bill(&self.session.tariffs[*tariff], *meter);
                }
                Step::Touch { path, was_read } => self.touch(*path, *was_read, *offset),
                Step::Edit { path, tool, second, .. } => self.note_edit(*path, *tool, *second),
                Step::Listing => self.load(self.run.layout.listing[folder], *offset, true),
                Step::Move { folder: moved_to } => {
                    folder = *moved_to;
                    self.launch(folder, *offset);
                }
                Step::Compaction { kept, restored } => {
                    let returning = self.returning(restored);
                    self.compact(kept, *offset);
                    returning.into_iter().for_each(|file| self.load(file, *offset, false));
                    self.launch(folder, *offset);
                    is_just_compacted = true;
                }
                Step::Rewind { to, from } => self.rewind(*to, *from),
            }
        }
    }

    fn launch(&mut self, folder: usize, offset: u64) {
        for file in self.run.layout.launch[folder].clone() {
            let is_memory = self.run.layout.files[file].is_memory;
            let is_sent =
                if is_memory { self.thread.gets_memory } else { self.thread.gets_launch_files };
            if is_sent || self.thread.forked_at.is_some() {
                self.load(file, offset, true);
            }
        }
    }

    fn touch(&mut self, spot: usize, was_read: bool, offset: u64) {
        for at in 0..self.run.layout.touches[spot].len() {
            let load = self.run.layout.touches[spot][at];
            if was_read || !load.needs_read {
                self.load(load.file, offset, false);
            }
        }
        if was_read && let Some(file) = self.run.layout.itself[spot] {
            self.load(file, offset, false);
        }
    }

    fn load(&mut self, file: usize, since: u64, is_launch: bool) {
        if !self.has(file) {
            self.stays.push(FileStay { file, since, until: NEVER, is_launch, cached_within: None });
        }
    }

    fn has(&self, file: usize) -> bool {
        self.stays.iter().any(|stay| stay.file == file && stay.until == NEVER)
    }

    fn dropped(&self) -> Vec<usize> {
        let ended = self.stays.iter().filter(|stay| stay.until != NEVER);
        ended.map(|stay| stay.file).filter(|file| !self.has(*file)).collect()
    }

    /// The files on demand that outlast a compaction. They compete with the other files that the
    /// client `restored`, and those that were changed last win.
    fn returning(&self, restored: &[usize]) -> Vec<usize> {
        if restored.is_empty() {
            return Vec::new();
        }
        let layout = &self.run.layout;
        let mut rivals = Vec::new();
        for spot in restored.iter().filter(|spot| layout.itself[**spot].is_none()) {
            let mut own_edits =
                self.run.edits.iter().rev().take_while(|edit| edit.session == self.number);
            let was_edited = own_edits.any(|edit| edit.spot == *spot);
            rivals.push((was_edited, self.spots[*spot].modified(), None));
        }
        for stay in self.stays.iter().filter(|stay| stay.until == NEVER && !stay.is_launch) {
            rivals.push((false, layout.files[stay.file].modified, Some(stay.file)));
        }
        rivals.sort();
        rivals.into_iter().rev().take(RESTORED).filter_map(|(_, _, file)| file).collect()
    }

    fn compact(&mut self, kept: &[u64], offset: u64) {
        for stay in self.stays.iter_mut().filter(|stay| stay.until == NEVER) {
            if kept.contains(&stay.since) {
                stay.cached_within = None;
            } else {
                stay.until = offset;
            }
        }
    }

    fn rewind(&mut self, to: u64, from: u64) {
        self.stays.retain(|stay| stay.since <= to || stay.since >= from);
        for stay in self.stays.iter_mut().filter(|stay| stay.until > to) {
            stay.until = NEVER;
        }
    }

    fn note_edit(&mut self, spot: usize, tool: EditTool, second: i64) {
        let present = self.stays.iter().filter(|stay| stay.until == NEVER);
        let present = present.map(|stay| stay.file).collect();
        let dropped = self.dropped();
        self.run.edits.push(PlayedEdit {
            session: self.number,
            spot,
            tool,
            second,
            present,
            dropped,
        });
    }

    fn bill(&mut self, tariff: &Tariff, meter: Option<Meter>) {
        let priced = meter.zip(tariff.usd.as_ref());
        self.run.requests += 1;
        self.run.unpriced_requests += u64::from(priced.is_none());
        // Launch files can be in the cache from another session. The request then wrote too little.
        let mut unclaimed = meter.map_or(0, |meter| meter.written);
        for stay in self.stays.iter_mut().filter(|stay| stay.until == NEVER) {
            let bill = &mut self.run.bills[stay.file];
            if self.is_main {
                bill.requests += 1;
            } else {
                bill.subagent_requests += 1;
            }
            let tokens = tariff.model.scale(self.run.layout.files[stay.file].measure.tokens);
            let passes = meter.map_or(1, |meter| meter.passes);
            bill.tokens += tokens * passes;
            let Some((meter, usd)) = priced else { continue };
            if meter.is_uncached() {
                bill.usd += (tokens * passes) as f64 * usd.uncached;
                continue;
            }
            let mut written = 0;
            if stay.cached_within.is_none() && !stay.is_launch {
                written = tokens;
            } else if stay.cached_within.is_none_or(|end| end > meter.read_within) {
                written = tokens.min(unclaimed);
                unclaimed -= written;
            }
            stay.cached_within = Some(stay.cached_within.unwrap_or(NEVER).min(meter.cache_end));
            let write_price = if meter.is_long_lived { usd.write_1h } else { usd.write_5m };
            bill.usd +=
                written as f64 * write_price + (tokens * passes - written) as f64 * usd.read;
        }
    }

    /// Counts the session for each file that it loaded, and returns its stays.
    fn count_session(self) -> Vec<FileStay> {
        for file in self.stays.iter().map(|stay| stay.file).collect::<BTreeSet<_>>() {
            self.run.bills[file].sessions += 1;
            self.run.bills[file].sessions_dropped += usize::from(self.missed.contains(&file));
        }
        self.stays
    }
}
