//! The instruction files of many sessions, added up.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::cost::prices::Prices;
use crate::report::account::{Account, FileAccount};
use crate::report::rows::{EventCounts, FileRow, OnDisk, Reach};
use crate::report::spend::Spend;
use crate::session::Surveys;
use crate::view::{FileOwners, Snapshot};

/// The sums for each file so far.
pub struct FileTotals {
    files: BTreeMap<String, FileTotal>,
    /// The sessions and requests of each project, by the folder in which the sessions began.
    projects: BTreeMap<String, Reach>,
    owners: FileOwners,
}

#[derive(Default)]
struct FileTotal {
    row: FileRow,
    main: Spend,
    subagents: Spend,
    projects: BTreeSet<String>,
}

impl FileTotals {
    /// The totals before the first session is added.
    pub fn new() -> Self {
        Self { files: BTreeMap::new(), projects: BTreeMap::new(), owners: FileOwners::find() }
    }

    /// Adds one session, and gives what it spent on all its files.
    pub fn add(&mut self, account: &Account, view: &Snapshot, prices: &Prices) -> Spend {
        let project = view.project.to_string_lossy().into_owned();
        let mut spent = Spend::default();
        for (path, file) in &account.files {
            if !is_billed(file) && file.counts == EventCounts::default() {
                continue;
            }
            let total = self.files.entry(path.clone()).or_default();
            total.projects.insert(project.clone());
            spent += total.add(file, prices);
            if let Some(last_sent) = view.files.iter().find(|file| file.path == Path::new(path)) {
                total.row.kind = last_sent.kind;
                total.row.tokens = last_sent.tokens;
                total.row.owner = Some(self.owners.of(last_sent));
            }
        }
        let mut reach = Reach { sessions: 1, requests: account.requests, ..Reach::default() };
        if let Some(price) = prices.of(&view.vocabulary()) {
            reach.read_prices = price.read * account.requests as f64;
            reach.priced_requests = account.requests;
        }
        *self.projects.entry(project).or_default() += reach;
        spent
    }

    /// What the subagents spent on all the files.
    pub fn subagents(&self) -> Spend {
        self.files.values().map(|total| total.subagents).sum()
    }

    /// The rows by path, with one for each file that the projects have today, loaded or not.
    pub fn into_rows(mut self, surveys: &Surveys) -> Vec<FileRow> {
        self.look_at_disk(surveys);
        self.files.into_iter().map(|(path, total)| total.into_row(path, &self.projects)).collect()
    }

    fn look_at_disk(&mut self, surveys: &Surveys) {
        for project in self.projects.keys().filter(|project| Path::new(project).is_dir()) {
            for found in surveys.of(Path::new(project)).files {
                let total = self.files.entry(found.path).or_default();
                total.projects.insert(project.clone());
                let row = &mut total.row;
                // A nested file loads at launch for a session that began in its folder. It counts
                // as a launch file only if it is one for every project that has it.
                let loads_at_launch =
                    found.folder.is_none() && row.on_disk.is_none_or(|known| known.loads_at_launch);
                row.kind = found.kind;
                row.on_disk = Some(OnDisk { tokens: found.tokens, loads_at_launch });
                if row.sessions == 0 {
                    row.tokens = found.tokens;
                }
            }
        }
    }
}

impl FileTotal {
    /// Adds one session's figures, and gives what that session spent.
    fn add(&mut self, file: &FileAccount, prices: &Prices) -> Spend {
        let mut spent = Spend::default();
        for (days, sum) in [(&file.main, &mut self.main), (&file.subagents, &mut self.subagents)] {
            for (day, usage) in days {
                let spend = Spend::of(usage, prices);
                *self.row.days.entry(*day).or_default() += spend;
                *sum += spend;
                spent += spend;
            }
        }
        self.row.counts += file.counts;
        // A fork that goes without a file which only its parent loaded is no session of that file.
        if is_billed(file) || file.counts.loads + file.counts.subagent_loads > 0 {
            self.row.sessions += 1;
            self.row.sessions_dropped += u64::from(file.counts.turns_dropped > 0);
        }
        spent
    }

    fn into_row(self, path: String, projects: &BTreeMap<String, Reach>) -> FileRow {
        let mut reach = Reach::default();
        for project in &self.projects {
            reach += projects.get(project).copied().unwrap_or_default();
        }
        let spend = self.main + self.subagents;
        FileRow {
            path,
            never_loaded: self.row.sessions == 0 && self.row.counts.turns_dropped == 0,
            requests: self.main.requests,
            request_share: self.main.requests as f64 / reach.requests.max(1) as f64,
            cache_writes: self.main.cache_writes,
            cost_usd: self.main.cost(),
            subagent_requests: self.subagents.requests,
            subagent_cost_usd: self.subagents.cost(),
            billed_tokens: spend.tokens,
            spend,
            reach,
            ..self.row
        }
    }
}

fn is_billed(file: &FileAccount) -> bool {
    !file.main.is_empty() || !file.subagents.is_empty()
}
