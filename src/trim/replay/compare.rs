//! Two runs side by side: what a change saves, and which text it takes away from which edit.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;

use super::layout::{LoadLayout, Replayer};
use super::past::{PastWork, ReplayBasis};
use super::play::{PlayedEdit, Run};
use crate::cost::model::Model;
use crate::session::activity::EditTool;
use crate::sys::paths;

const DAYS_IN_A_MONTH: f64 = 30.0;

/// The result of `trim check`. `docs/trim.md` describes the fields.
#[derive(Serialize)]
pub struct Comparison {
    pub replayed: ReplayBasis,
    pub replayed_count: usize,
    pub days: f64,
    pub requests: u64,
    pub unpriced_requests: u64,
    pub edits: usize,
    pub before: Side,
    pub after: Side,
    pub out_of_scope_edits: usize,
    pub loads_nowhere: Vec<LostText>,
    pub left_out: Vec<String>,
}

/// The figures with one set of files.
#[derive(Serialize)]
pub struct Side {
    pub launch_tokens: u64,
    pub listing_tokens: u64,
    pub billed_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
    pub monthly_cost_usd: Option<f64>,
    pub uncovered_edits: Vec<UncoveredEdit>,
    pub files: Vec<FileFigures>,
}

/// What one file is billed in a replay. Its fields are those of `files[]` in JSON.
#[derive(Serialize)]
pub struct FileFigures {
    pub path: String,
    pub tokens: u64,
    pub requests: u64,
    pub subagent_requests: u64,
    pub billed_tokens: u64,
    pub cost_usd: Option<f64>,
}

/// An edit that goes without text which is meant for its file.
#[derive(Serialize)]
pub struct UncoveredEdit {
    pub time: Timestamp,
    /// The id of the session, or of the commit that stands for one.
    pub session_id: String,
    pub path: String,
    pub cause: UncoveredCause,
    /// The edit had some of that text before the change.
    pub new: bool,
    /// The files that hold the text, or that held it if it loads nowhere.
    pub missing: BTreeSet<String>,
}

/// Why an edit goes without a text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum UncoveredCause {
    NewFile,
    ShellEdit,
    Compaction,
    NotRead,
    LoadsNowhere,
}

/// A paragraph that could load before, and no longer can.
#[derive(Serialize)]
pub struct LostText {
    pub path: String,
    pub text: String,
}

/// The files that hold a paragraph, before and after. Paragraphs that agree in this fare alike.
#[derive(Default, PartialEq, Eq, Hash)]
struct Holders {
    before: Vec<usize>,
    after: Vec<usize>,
}

impl Comparison {
    /// Compares two replays of the same past.
    pub fn of(replayer: &Replayer, before: &Run, after: &Run) -> Self {
        let past = replayer.past;
        let holders = holders_by_paragraph(&before.layout, &after.layout);
        let mut check = Self {
            replayed: past.replayed,
            replayed_count: past.sessions.len(),
            days: past.days(),
            requests: after.requests,
            unpriced_requests: after.unpriced_requests,
            edits: 0,
            before: Side::of(before, past),
            after: Side::of(after, past),
            out_of_scope_edits: 0,
            loads_nowhere: lost_texts(&before.layout, &holders),
            left_out: past.left_out.clone(),
        };
        let groups: Vec<_> = holders.into_values().collect::<HashSet<_>>().into_iter().collect();
        for (old, new) in before.edits.iter().zip(&after.edits) {
            let is_instruction =
                before.layout.itself[old.spot].or(after.layout.itself[old.spot]).is_some();
            if !is_instruction && past.spots[old.spot].path.starts_with(&replayer.project.root) {
                let old = EditInRun { edit: old, layout: &before.layout };
                check.judge(
                    replayer,
                    &groups,
                    &old,
                    &EditInRun { edit: new, layout: &after.layout },
                );
            }
        }
        check
    }

    /// The edits that go without a text which they had before.
    pub fn newly_uncovered(&self) -> impl Iterator<Item = &UncoveredEdit> {
        self.after.uncovered_edits.iter().filter(|edit| edit.new)
    }

    /// The tokens that are saved in every session from its start. A cost is negative.
    pub fn tokens_saved(&self) -> i64 {
        let [before, after] = [&self.before, &self.after]
            .map(|side| (side.launch_tokens + side.listing_tokens) as i64);
        before - after
    }

    /// The same summed over the requests that were replayed.
    pub fn billed_tokens_saved(&self) -> Option<i64> {
        Some(self.before.billed_tokens? as i64 - self.after.billed_tokens? as i64)
    }

    /// The dollars that the change saves, if both sides have a price.
    pub fn usd_saved(&self) -> Option<f64> {
        Some(self.before.cost_usd? - self.after.cost_usd?)
    }

    fn judge(&mut self, replayer: &Replayer, groups: &[Holders], old: &EditInRun, new: &EditInRun) {
        let (mut missing_before, mut missing_after, mut lost) =
            (Vec::new(), Vec::new(), Vec::new());
        let (mut is_new, mut is_out_of_scope) = (false, false);
        for group in groups {
            let had = old.has_any(&group.before);
            if !had {
                missing_before.extend(group.before.iter().filter(|file| old.is_meant(**file)));
            }
            if new.has_any(&group.after) {
                continue;
            }
            let count = missing_after.len();
            missing_after.extend(group.after.iter().filter(|file| new.is_meant(**file)));
            if missing_after.len() > count {
                is_new |= had;
            } else if had
                && group
                    .before
                    .iter()
                    .any(|file| old.is_meant(*file) || old.is_launch(replayer, *file))
            {
                if group.after.is_empty() {
                    lost.extend(&group.before);
                } else {
                    is_out_of_scope = true;
                }
            }
        }
        self.edits += 1;
        self.out_of_scope_edits += usize::from(is_out_of_scope);
        if !missing_before.is_empty() {
            self.before.uncovered_edits.push(old.uncovered(replayer, &missing_before));
        }
        if !missing_after.is_empty() || !lost.is_empty() {
            let mut edit = new.uncovered(replayer, &missing_after);
            if !is_new && !lost.is_empty() {
                edit.cause = UncoveredCause::LoadsNowhere;
            }
            edit.new = is_new || !lost.is_empty();
            edit.missing.extend(old.paths_of(&lost));
            self.after.uncovered_edits.push(edit);
        }
    }
}

/// One edit, with the files of one run.
struct EditInRun<'a> {
    edit: &'a PlayedEdit,
    layout: &'a LoadLayout,
}

impl EditInRun<'_> {
    fn has_any(&self, files: &[usize]) -> bool {
        files.iter().any(|file| self.edit.present.contains(file))
    }

    /// Whether a touch of the edited file loads this one.
    fn is_meant(&self, file: usize) -> bool {
        self.layout.touches[self.edit.spot].iter().any(|load| load.file == file)
    }

    fn is_launch(&self, replayer: &Replayer, file: usize) -> bool {
        self.layout.launch[replayer.past.spots[self.edit.spot].folder].contains(&file)
    }

    fn paths_of(&self, files: &[usize]) -> BTreeSet<String> {
        files
            .iter()
            .filter_map(|file| self.layout.files[*file].path.as_deref())
            .map(paths::spell)
            .collect()
    }

    fn uncovered(&self, replayer: &Replayer, missing: &[usize]) -> UncoveredEdit {
        let cause = match self.edit.tool {
            _ if missing.iter().any(|file| self.edit.dropped.contains(file)) => {
                UncoveredCause::Compaction
            }
            EditTool::Shell => UncoveredCause::ShellEdit,
            EditTool::Write => UncoveredCause::NewFile,
            EditTool::Edit => UncoveredCause::NotRead,
        };
        UncoveredEdit {
            time: Timestamp::from_second(self.edit.second).unwrap_or_default(),
            session_id: replayer.past.sessions[self.edit.session].id.clone(),
            path: paths::spell(&replayer.past.spots[self.edit.spot].path),
            cause,
            new: false,
            missing: self.paths_of(missing),
        }
    }
}

impl Side {
    fn of(run: &Run, past: &PastWork) -> Self {
        let model = Model::new(&past.model_id);
        let mut files = Vec::new();
        for (file, bill) in run.layout.files.iter().zip(&run.bills) {
            let Some(path) = &file.path else { continue };
            files.push(FileFigures {
                path: paths::spell(path),
                tokens: model.scale(file.measure.tokens),
                requests: bill.requests,
                subagent_requests: bill.subagent_requests,
                billed_tokens: bill.tokens,
                cost_usd: run.is_priced().then_some(bill.usd),
            });
        }
        let cost_usd: Option<f64> =
            run.is_priced().then(|| run.bills.iter().map(|bill| bill.usd).sum());
        Self {
            launch_tokens: run.layout.launch_tokens(&model),
            listing_tokens: model.scale(run.layout.listing_tokens()),
            billed_tokens: (run.requests > 0).then(|| run.billed_tokens()),
            cost_usd,
            monthly_cost_usd: cost_usd.map(|usd| usd * DAYS_IN_A_MONTH / past.days()),
            uncovered_edits: Vec::new(),
            files,
        }
    }
}

fn holders_by_paragraph(before: &LoadLayout, after: &LoadLayout) -> HashMap<u64, Holders> {
    let mut holders: HashMap<u64, Holders> = HashMap::new();
    for (number, file) in before.files.iter().enumerate() {
        for paragraph in &file.measure.paragraphs {
            holders.entry(paragraph.key).or_default().before.push(number);
        }
    }
    for (number, file) in after.files.iter().enumerate() {
        for paragraph in &file.measure.paragraphs {
            holders.entry(paragraph.key).or_default().after.push(number);
        }
    }
    holders
}

fn lost_texts(before: &LoadLayout, holders: &HashMap<u64, Holders>) -> Vec<LostText> {
    let mut lost = Vec::new();
    for file in &before.files {
        let Some(path) = &file.path else { continue };
        for paragraph in &file.measure.paragraphs {
            if holders[&paragraph.key].after.is_empty() {
                lost.push(LostText { path: paths::spell(path), text: paragraph.text.clone() });
            }
        }
    }
    lost
}
