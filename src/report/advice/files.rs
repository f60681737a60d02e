//! Advice on instruction files. It goes by the files as they are now, so it stops once it is taken.
//!
//! Each sum is an estimate:
//!
//! - `move_to_root` prices the requests that went without the file as reads of the cache. It leaves
//!   out the extra write after each compaction.
//! - `scope_rule` assumes that the rule would be in context as often as the files that load on
//!   demand, or half as often as now if there are none.
//! - `shorten` assumes that a quarter of the file can go.

use super::sums::{MAX_OF_A_KIND, MIN_TOKENS, Saving, bill, dollars};
use crate::instructions::Kind;
use crate::report::figures::{Advice, AdviceKind, Report};
use crate::report::labels::{counted, percent};
use crate::report::rows::FileRow;
use crate::ui::format::{format_count, format_tokens, format_usd};

/// Fewer sessions show no habit.
const MIN_SESSIONS: u64 = 3;
/// A file is nearly always loaded if this part of the sessions that could load it did.
const NEARLY_ALWAYS: f64 = 0.75;
/// A file is often dropped if this part of the sessions that loaded it lost it.
const OFTEN: f64 = 0.25;
/// A rule that makes up less of the files' cost is not worth scoping.
const MIN_PART_OF_BILL: f64 = 0.05;

const RISK_OF_SCOPING: &str = "It then loads only when Claude reads a matching file. A new file, \
                               an edit by shell or the work after a compaction can go without it. \
                               `inctx trim` counts such edits in your own sessions.";

/// The files to move, then the rules to scope, then the one file to shorten.
pub fn advice(report: &Report) -> Vec<Advice> {
    let mut advice = Vec::new();
    advice
        .extend(report.loaded().filter_map(|file| move_to_root(report, file)).take(MAX_OF_A_KIND));
    advice.extend(report.loaded().filter_map(|file| scope_rule(report, file)).take(MAX_OF_A_KIND));
    if let Some(dearest) = report.loaded().find(|file| is_worth_cutting(file)) {
        advice.push(shorten(report, dearest));
    }
    advice
}

fn is_worth_cutting(file: &FileRow) -> bool {
    file.billed_tokens > 0 && file.on_disk.is_some_and(|now| now.tokens >= MIN_TOKENS)
}

fn is_needed_and_often_lost(file: &FileRow) -> bool {
    file.sessions >= MIN_SESSIONS
        && file.sessions as f64 >= NEARLY_ALWAYS * file.reach.sessions as f64
        && file.sessions_dropped as f64 >= OFTEN * file.sessions as f64
}

fn move_to_root(report: &Report, file: &FileRow) -> Option<Advice> {
    if file.on_disk?.loads_at_launch || !is_needed_and_often_lost(file) {
        return None;
    }
    let name = report.name(&file.path);
    let message = match file.kind {
        Kind::ClaudeMd => format!("Move {name} to the root"),
        Kind::Rule => format!("Take the paths off {name}, so that it loads at launch"),
        // An import goes where its importer goes.
        Kind::Import | Kind::Memory => return None,
    };
    let reach = file.reach;
    let mut why = format!(
        "It loaded in {} of {} sessions and was dropped in {} of them, for {}.",
        format_count(file.sessions),
        format_count(reach.sessions),
        format_count(file.sessions_dropped),
        counted(file.counts.turns_dropped, "turn"),
    );
    if file.counts.blind_edits > 0 {
        why += &format!(" It was missing for {}.", counted(file.counts.blind_edits, "blind edit"));
    }

    let more_requests = reach.requests.saturating_sub(file.requests);
    let more_tokens = more_requests.saturating_mul(file.tokens);
    let mut sum = format!(
        "Carrying it always costs {} × {} tokens",
        counted(more_requests, "more request"),
        format_count(file.tokens)
    );
    let mut change_usd = None;
    if reach.priced_requests > 0 {
        let price = reach.read_prices / reach.priced_requests as f64;
        let usd = more_tokens as f64 * price / 1e6;
        sum += &format!(" × {}/M cached = {}.", format_usd(price), dollars(usd));
        change_usd = Some(usd);
    } else {
        sum += &format!(" = {} tokens.", format_tokens(more_tokens));
    }
    let path = Some(file.path.clone());
    Some(Advice {
        kind: AdviceKind::MoveToRoot,
        path,
        message,
        why,
        how: None,
        sum,
        risk: None,
        change_usd,
    })
}

fn scope_rule(report: &Report, file: &FileRow) -> Option<Advice> {
    let is_unscoped = file.kind == Kind::Rule && file.on_disk?.loads_at_launch;
    if !is_unscoped
        || !is_worth_cutting(file)
        || report.part_of_files(file.spend) < MIN_PART_OF_BILL
    {
        return None;
    }
    let usual_share = mean_share_on_demand(report);
    let (share, basis) = if usual_share > 0.0 && usual_share < file.request_share {
        (usual_share, "like your files that load on demand")
    } else {
        (file.request_share / 2.0, "half as often as now")
    };
    let saving = Saving::of(file.spend, 1.0 - share / file.request_share.max(f64::MIN_POSITIVE));
    Some(Advice {
        kind: AdviceKind::ScopeRule,
        path: Some(file.path.clone()),
        message: format!("Give {} paths, if it is about some files only", report.name(&file.path)),
        why: format!("With none it loads in every session: {}.", bill(file.spend)),
        how: None,
        sum: format!(
            "In context for {} of requests, {basis}, it saves {}.",
            percent(share),
            saving.sum
        ),
        risk: Some(RISK_OF_SCOPING.to_owned()),
        change_usd: saving.change_usd,
    })
}

/// The mean share of requests that carried a nested file or a scoped rule.
fn mean_share_on_demand(report: &Report) -> f64 {
    let mut shares = Vec::new();
    for file in report.loaded() {
        if file.kind != Kind::Import && file.on_disk.is_some_and(|now| !now.loads_at_launch) {
            shares.push(file.request_share);
        }
    }
    shares.iter().sum::<f64>() / shares.len().max(1) as f64
}

fn shorten(report: &Report, file: &FileRow) -> Advice {
    let saving = Saving::of(file.spend, 0.25);
    let part = percent(report.part_of_files(file.spend));
    Advice {
        kind: AdviceKind::Shorten,
        path: Some(file.path.clone()),
        message: format!("Shorten {} first", report.name(&file.path)),
        why: format!("It is {part} of the files' bill: {}.", bill(file.spend)),
        how: None,
        sum: format!("Cutting a quarter saves {}.", saving.sum),
        risk: None,
        change_usd: saving.change_usd,
    }
}
