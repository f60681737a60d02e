//! What to change, each time with the sum that supports it.

use serde::Serialize;

use super::figures::{FileRow, Report};
use super::words::{count, counted, percent};
use crate::instructions::Kind;
use crate::ui::format::{format_tokens, format_usd};

/// Fewer sessions show no habit.
const MIN_SESSIONS: u64 = 3;
/// "Nearly always loaded": in this part of the sessions that could load it.
const NEARLY_ALWAYS: f64 = 0.75;
/// "Often dropped": in this part of the sessions that loaded it.
const OFTEN: f64 = 0.25;
/// A smaller file is not worth anybody's time.
const MIN_TOKENS: u64 = 100;
/// Nor is a rule that makes up less of the bill.
const MIN_PART_OF_BILL: f64 = 0.05;
const MAX_OF_A_KIND: usize = 3;

#[derive(Serialize)]
pub struct Advice {
    pub kind: Action,
    pub path: String,
    /// What to do.
    pub message: String,
    /// What was seen.
    pub why: String,
    /// What the change would have come to over the report's period.
    pub sum: String,
    /// Negative for a saving.
    pub change_usd: Option<f64>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    MoveToRoot,
    ScopeRule,
    Shorten,
}

pub fn on(report: &Report) -> Vec<Advice> {
    let moves = report.loaded().filter_map(|file| move_to_root(report, file)).take(MAX_OF_A_KIND);
    let scopes = report.loaded().filter_map(|file| scope(report, file)).take(MAX_OF_A_KIND);
    let shorten = report.loaded().find(|file| is_worth_cutting(file));
    moves.chain(scopes).chain(shorten.map(|file| shorten_first(report, file))).collect()
}

fn is_worth_cutting(file: &FileRow) -> bool {
    file.billed_tokens > 0 && file.today.is_some_and(|today| today.tokens >= MIN_TOKENS)
}

fn move_to_root(report: &Report, file: &FileRow) -> Option<Advice> {
    let (name, reach) = (report.name(&file.path), file.reach);
    let message = match file.kind {
        _ if file.today?.loads_at_launch => return None,
        Kind::ClaudeMd => format!("Move {name} to the root"),
        Kind::Rule => format!("Take the paths off {name}, so that it loads at launch"),
        // An import goes where its importer goes.
        Kind::Import | Kind::Memory => return None,
    };
    let is_habit = file.sessions >= MIN_SESSIONS
        && file.sessions as f64 >= NEARLY_ALWAYS * reach.sessions as f64
        && file.sessions_dropped as f64 >= OFTEN * file.sessions as f64;
    if !is_habit {
        return None;
    }
    let blind = match file.counts.blind_edits {
        0 => String::new(),
        edits => format!(" It was missing for {}.", counted(edits, "blind edit")),
    };
    let why = format!(
        "It loaded in {} of {} sessions and was dropped in {} of them, for {}.{blind}",
        count(file.sessions),
        count(reach.sessions),
        count(file.sessions_dropped),
        counted(file.counts.turns_dropped, "turn"),
    );
    let more = reach.requests.saturating_sub(file.requests);
    let tokens = more.saturating_mul(file.tokens);
    let price =
        (reach.priced_requests > 0).then(|| reach.read_prices / reach.priced_requests as f64);
    let change_usd = price.map(|price| tokens as f64 * price / 1e6);
    let result = match price.zip(change_usd) {
        Some((price, usd)) => format!("× {}/M cached = {}", format_usd(price), dollars(usd)),
        None => format!("= {} tokens", format_tokens(tokens)),
    };
    let (more, size) = (counted(more, "more request"), count(file.tokens));
    let sum = format!("Carrying it always costs {more} × {size} tokens {result}.");
    Some(Advice {
        kind: Action::MoveToRoot,
        path: file.path.clone(),
        message,
        why,
        sum,
        change_usd,
    })
}

fn scope(report: &Report, file: &FileRow) -> Option<Advice> {
    let is_unscoped = file.kind == Kind::Rule && file.today?.loads_at_launch;
    if !is_unscoped || !is_worth_cutting(file) || part_of_bill(report, file) < MIN_PART_OF_BILL {
        return None;
    }
    let is_peer = |own: &&FileRow| {
        own.kind != Kind::Import && own.today.is_some_and(|today| !today.loads_at_launch)
    };
    let peers: Vec<_> = report.loaded().filter(is_peer).map(|own| own.request_share).collect();
    let mean = peers.iter().sum::<f64>() / peers.len().max(1) as f64;
    let (share, basis) = if mean > 0.0 && mean < file.request_share {
        (mean, "like your files that load on demand")
    } else {
        (file.request_share / 2.0, "half as often as now")
    };
    let (saving, change_usd) =
        saving(file, 1.0 - share / file.request_share.max(f64::MIN_POSITIVE));
    Some(Advice {
        kind: Action::ScopeRule,
        path: file.path.clone(),
        message: format!("Give {} paths, if it is about some files only", report.name(&file.path)),
        why: format!("With none it loads in every session: {}.", bill(file)),
        sum: format!("In context for {} of requests, {basis}, it saves {saving}.", percent(share)),
        change_usd,
    })
}

fn shorten_first(report: &Report, file: &FileRow) -> Advice {
    let (saving, change_usd) = saving(file, 0.25);
    Advice {
        kind: Action::Shorten,
        path: file.path.clone(),
        message: format!("Shorten {} first", report.name(&file.path)),
        why: format!("It is {} of the bill: {}.", percent(part_of_bill(report, file)), bill(file)),
        sum: format!("Cutting a quarter saves {saving}."),
        change_usd,
    }
}

fn part_of_bill(report: &Report, file: &FileRow) -> f64 {
    report.weight(file.spend) / report.total_weight().max(f64::MIN_POSITIVE)
}

/// "40 requests × 1,800 tokens = 72.0k tokens, or $0.02". The size is the mean over the requests.
fn bill(file: &FileRow) -> String {
    let (requests, tokens) = (file.spend.requests, file.spend.tokens);
    let size = count((tokens as f64 / requests.max(1) as f64).round() as u64);
    let usd = file.spend.usd.map(|usd| format!(", or {}", dollars(usd))).unwrap_or_default();
    format!(
        "{} × {size} tokens = {} tokens{usd}",
        counted(requests, "request"),
        format_tokens(tokens)
    )
}

/// "25% × $4.00 = $1.00", and that as a change.
fn saving(file: &FileRow, part: f64) -> (String, Option<f64>) {
    let (whole, saved) = match file.spend.usd {
        Some(usd) => (dollars(usd), dollars(usd * part)),
        None => {
            let saved = format_tokens((file.spend.tokens as f64 * part) as u64);
            (format_tokens(file.spend.tokens), format!("{saved} tokens"))
        }
    };
    (format!("{} × {whole} = {saved}", percent(part)), file.spend.usd.map(|usd| -usd * part))
}

/// Small amounts get more places than elsewhere, or a sum would not come out.
fn dollars(usd: f64) -> String {
    if (0.0001..1.0).contains(&usd) { format!("${usd:.4}") } else { format_usd(usd) }
}
