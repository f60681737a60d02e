//! Adds sessions up.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::account::{Account, Rules};
use super::figures::{BlindEdit, Counts, DayRow, FileRow, Reach, Report, SessionRow, Spend, Today};
use super::inherited::Counted;
use super::items::ItemTotals;
use crate::cost::prices::Prices;
use crate::session::many::ReadSession;
use crate::session::{Health, Recording, Surveys};
use crate::ui::term::plural;
use crate::view::Snapshot;

pub struct Totals<'p> {
    report: Report,
    prices: &'p Prices,
    rules: Rules,
    files: BTreeMap<String, FileTotal>,
    /// By the folder in which the sessions began.
    projects: BTreeMap<String, Reach>,
    unpriced_models: BTreeSet<String>,
    items: ItemTotals,
    hooks_only: usize,
    /// The sessions whose launch files are only a guess from the disk.
    guessed: usize,
    /// The sessions whose subagents have no transcript that we found.
    without_subagents: usize,
    /// The requests for which the API reported no usage.
    unmetered: u64,
    /// The sessions with requests whose cost is known, at least in part.
    with_known_cost: usize,
    not_recording: Option<String>,
}

#[derive(Default)]
struct FileTotal {
    row: FileRow,
    main: Spend,
    subagents: Spend,
    projects: BTreeSet<String>,
}

impl<'p> Totals<'p> {
    pub fn new(report: Report, prices: &'p Prices) -> Self {
        Self {
            rules: Rules {
                since: report.since,
                zone: TimeZone::system(),
                counted: Counted::default(),
            },
            report,
            prices,
            files: BTreeMap::new(),
            projects: BTreeMap::new(),
            unpriced_models: BTreeSet::new(),
            items: ItemTotals::default(),
            hooks_only: 0,
            guessed: 0,
            without_subagents: 0,
            unmetered: 0,
            with_known_cost: 0,
            not_recording: None,
        }
    }

    pub fn add(&mut self, session: &ReadSession) {
        let mut account = Account::of(&session.entries, &mut self.rules);
        let Some(started) = account.started else { return };
        let id = &session.recording.id;
        let project = account.history.main.state.project().unwrap_or("").to_owned();
        let view =
            Snapshot::of(&account.history.main.state, Path::new(&project), None, self.prices);
        let spend = self.add_files(&mut account, &view, &project);
        self.items.add(account.history.items(None, &view.vocabulary(), self.prices), self.prices);
        self.add_reach(&account, &view, &project);
        self.add_remarks(&session.recording, &account, &view);
        self.report.blind_edits.extend(account.blind_edits.iter().cloned().map(|edit| BlindEdit {
            time: edit.time,
            session_id: id.clone(),
            path: edit.path,
            missing: edit.missing,
            by: Some(edit.by),
            agent: edit.agent,
        }));
        self.add_session(account, id, &view, started, spend);
    }

    /// Gives what the session spent on all of them.
    fn add_files(&mut self, account: &mut Account, view: &Snapshot, project: &str) -> Spend {
        let mut spent = Spend::default();
        for (path, own) in std::mem::take(&mut account.files) {
            let (main, subagents): (Vec<_>, Vec<_>) =
                (own.main(self.prices).collect(), own.subagents(self.prices).collect());
            let is_billed = !main.is_empty() || !subagents.is_empty();
            if is_billed || own.counts != Counts::default() {
                let total = self.files.entry(path.to_owned()).or_default();
                total.projects.insert(project.to_owned());
                for (days, sum) in [(main, &mut total.main), (subagents, &mut total.subagents)] {
                    for (date, spend) in days {
                        *total.row.days.entry(date).or_default() += spend;
                        *sum += spend;
                        spent += spend;
                    }
                }
                let row = &mut total.row;
                row.counts += own.counts;
                // A fork can go without a file that only its parent loaded.
                if is_billed || own.counts.loads + own.counts.subagent_loads > 0 {
                    row.sessions += 1;
                    row.sessions_dropped += u64::from(own.counts.turns_dropped > 0);
                }
                if let Some(file) =
                    view.files.iter().find(|file| file.path.as_os_str() == path.as_str())
                {
                    row.kind = file.kind;
                    row.tokens = file.tokens;
                }
            }
            if !own.lane.is_empty() {
                account.timeline.lanes.push((path.to_owned(), own.lane));
            }
        }
        spent
    }

    fn add_reach(&mut self, account: &Account, view: &Snapshot, project: &str) {
        let price = self.prices.of(&view.vocabulary());
        *self.projects.entry(project.to_owned()).or_default() += Reach {
            sessions: 1,
            requests: account.requests,
            read_prices: price.map_or(0.0, |price| price.read * account.requests as f64),
            priced_requests: price.map_or(0, |_| account.requests),
        };
    }

    fn add_remarks(&mut self, recording: &Recording, account: &Account, view: &Snapshot) {
        let state = &account.history.main.state;
        self.unpriced_models.extend(view.unpriced_models.iter().cloned());
        self.report.tokens_estimated |= view.tokens_estimated;
        self.hooks_only += usize::from(state.position.last_row.is_none());
        self.guessed += usize::from(state.guesses_launch_files());
        self.without_subagents += usize::from(state.lacks_its_subagents());
        self.unmetered += state.billing.unmetered.min(account.requests);
        self.with_known_cost += usize::from(view.cost_usd.is_some());
        if let Health::NotRecording(why) = &recording.health {
            self.not_recording = Some(why.clone());
        }
        if recording.unreadable_rows > 0 {
            let (rows, id) = (plural(recording.unreadable_rows as usize, "row"), &recording.id);
            self.report.notes.push(format!("{rows} of the session {id} could not be understood."));
        }
    }

    fn add_session(
        &mut self,
        account: Account,
        id: &str,
        view: &Snapshot,
        started: Timestamp,
        spend: Spend,
    ) {
        let report = &mut self.report;
        report.requests = report.requests.saturating_add(account.requests);
        report.subagent_requests =
            report.subagent_requests.saturating_add(account.subagent_requests);
        report.sessions.push(SessionRow {
            session_id: id.to_owned(),
            project: view.project.to_string_lossy().into_owned(),
            started,
            model: view.model.clone(),
            turns: account.turns,
            requests: account.requests,
            inherited_requests: account.inherited_requests,
            subagent_requests: account.subagent_requests,
            compactions: account.compactions,
            blind_edits: account.blind_edits.len() as u64,
            billed_tokens: spend.tokens,
            cost_usd: view.cost_usd.and(spend.cost()),
            timeline: account.timeline,
        });
    }

    /// Adds the files that the projects have today, whether they ever loaded or not.
    fn look_at_disk(&mut self, surveys: &Surveys) {
        for project in self.projects.keys().filter(|project| Path::new(project).is_dir()) {
            for found in surveys.of(Path::new(project)).files {
                let total = self.files.entry(found.path).or_default();
                total.projects.insert(project.clone());
                let (row, tokens) = (&mut total.row, found.tokens);
                // A session that began in a file's own folder loaded it at launch, as others do not.
                let loads_at_launch =
                    found.folder.is_none() && row.today.is_none_or(|own| own.loads_at_launch);
                (row.kind, row.today) = (found.kind, Some(Today { tokens, loads_at_launch }));
                if row.sessions == 0 {
                    row.tokens = tokens;
                }
            }
        }
    }

    fn closing_notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.hooks_only > 0 {
            let sessions = plural(self.hooks_only, "session");
            notes.push(format!(
                "For {sessions} only hooks were recorded, which report no requests and no cost."
            ));
        }
        if self.guessed > 0 {
            notes.push(format!(
                "For {} neither the client nor a hook recorded the launch files. Only those on disk \
                 that are as old as the session are counted, so the cost may be too low or unknown.",
                plural(self.guessed, "session")
            ));
        }
        if self.without_subagents > 0 {
            let sessions = plural(self.without_subagents, "session");
            notes.push(format!("For {sessions} no subagent's transcript was found, so their requests are not counted."));
        }
        if self.unmetered > 0 {
            let requests = plural(self.unmetered as usize, "request");
            notes.push(format!(
                "The API reported no usage for {requests}, so what they cost is not known."
            ));
        }
        if let Some(why) = &self.not_recording {
            notes.push(format!(
                "Not recording: {why}. The next report will read these transcripts again."
            ));
        }
        for model in &self.unpriced_models {
            notes.push(format!(
                "{model} has no price, so its requests are not in the cost. Give one under [prices] in the config."
            ));
        }
        notes
    }

    pub fn finish(mut self, surveys: &Surveys) -> Report {
        self.look_at_disk(surveys);
        let notes = self.closing_notes();
        let mut report = self.report;
        report.notes.extend(notes);
        report.unpriced_models = self.unpriced_models.into_iter().collect();
        let (mut all, mut subagents) = (Spend::default(), Spend::default());
        let (mut files, mut days) = (Vec::new(), BTreeMap::<Date, Spend>::new());
        for (path, total) in self.files {
            subagents += total.subagents;
            let row = total.into_row(path, &self.projects);
            all += row.spend;
            row.days.iter().for_each(|(date, spend)| *days.entry(*date).or_default() += *spend);
            files.push(row);
        }
        (report.cost_usd, report.billed_tokens) = (all.cost(), all.tokens);
        report.subagent_cost_usd = subagents.cost();
        if self.with_known_cost == 0 && !report.sessions.is_empty() {
            report.cost_usd = None;
            report.subagent_cost_usd = None;
        }
        report.items = self.items.into_rows();
        let day = |(date, own): (Date, Spend)| DayRow {
            date,
            billed_tokens: own.tokens,
            cost_usd: own.cost(),
        };
        report.days = days.into_iter().map(day).collect();
        files.sort_by(|a, b| {
            let by_weight = report.weight(b.spend).total_cmp(&report.weight(a.spend));
            a.never_loaded.cmp(&b.never_loaded).then(by_weight)
        });
        report.files = files;
        report.sessions.sort_by(|a, b| (b.started, &b.session_id).cmp(&(a.started, &a.session_id)));
        report.blind_edits.sort_by_key(|edit| std::cmp::Reverse(edit.time));
        report
    }
}

impl FileTotal {
    fn into_row(self, path: String, projects: &BTreeMap<String, Reach>) -> FileRow {
        let mut reach = Reach::default();
        self.projects.iter().filter_map(|own| projects.get(own)).for_each(|own| reach += *own);
        let spend = self.main.plus(self.subagents);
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
