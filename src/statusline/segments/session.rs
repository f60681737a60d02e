//! The first row: what the client says of the session.

use crate::statusline::context::LineInputs;
use crate::statusline::layout::{Rank, Segment};
use crate::statusline::options::ColouredPart;
use crate::ui::format::{format_tokens, format_usd};
use crate::ui::term::shorten;

const BAR_CELLS: usize = 5;
const SHORT_NAME: usize = 16;
const WARNING_PERCENT: f64 = 70.0;
const ALERT_PERCENT: f64 = 90.0;

/// The model's name, which a narrow row shows without its suffix.
pub fn model(context: &LineInputs) -> Option<Segment> {
    let name = context.input.model_name.as_ref().or(context.input.model_id.as_ref())?;
    // A name can have a suffix, as in "Opus 5.6 (1M context)".
    let plain = name.split_once(" (").map_or(name.as_str(), |(plain, _)| plain);
    let short = Segment::new(Rank::Ornament, name).or(Rank::Detail, plain);
    Some(short.or(Rank::Key, shorten(plain, SHORT_NAME, context.line.glyphs().ellipsis)))
}

/// The project's folder and its branch.
pub fn project(context: &LineInputs) -> Option<Segment> {
    let folder = context.input.project_dir.as_ref()?;
    let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    let short = |text| shorten(text, SHORT_NAME, context.line.glyphs().ellipsis);
    let long = match &context.branch {
        Some(branch) => Segment::new(Rank::Detail, format!("{name} ({branch})"))
            .or(Rank::Names, format!("{} ({})", short(&name), short(branch))),
        None => Segment::new(Rank::Detail, &name),
    };
    Some(long.or(Rank::Minor, short(&name)))
}

/// How full the context window is. Zero means that the client does not know yet, and more than the
/// window is a sum over several requests: neither is shown.
pub fn fullness(context: &LineInputs) -> Option<Segment> {
    let input = context.input;
    let window = input.window_tokens.filter(|window| *window > 0);
    let recorded = context.view().and_then(|view| view.context_tokens);
    let is_real = |tokens: &u64| (1..=window.unwrap_or(u64::MAX)).contains(tokens);
    let tokens = input.used_tokens.filter(is_real).or(recorded.filter(is_real));
    let said = input.used_percent.filter(|percent| *percent > 0.0 && *percent <= 100.0);
    let Some(percent) = said.or_else(|| Some(100.0 * tokens? as f64 / window? as f64)) else {
        return Some(Segment::new(Rank::Vital, format!("ctx {}", format_tokens(tokens?))));
    };
    let glyphs = context.line.glyphs();
    let full = (percent / 100.0 * BAR_CELLS as f64).round() as usize;
    let bar = glyphs.full.repeat(full) + &glyphs.empty.repeat(BAR_CELLS - full);
    let figure = format_percent(percent);
    let segment = Segment::new(Rank::Ornament, format!("ctx {bar} {figure}"));
    Some(by_level(segment.or(Rank::Vital, format!("ctx {figure}")), percent))
}

/// What the client says that the session has cost.
pub fn cost(context: &LineInputs) -> Option<Segment> {
    let usd = context.input.session_usd.filter(|usd| *usd > 0.0)?;
    let usd = format_usd(usd);
    Some(Segment::new(Rank::Detail, format!("session {usd}")).or(Rank::Major, usd))
}

/// How much of a subscription's limit for this period has been used.
pub fn limit(period: &str, percent: f64) -> Option<Segment> {
    if percent < 0.0 {
        return None;
    }
    let figure = format_percent(percent.min(100.0));
    let rank = if percent >= WARNING_PERCENT { Rank::Key } else { Rank::Major };
    let segment = Segment::new(Rank::Detail, format!("{period} limit {figure}"));
    Some(by_level(segment.or(rank, format!("{period} {figure}")), percent))
}

fn format_percent(percent: f64) -> String {
    match percent.round() as u8 {
        0 if percent > 0.0 => "<1%".to_owned(),
        whole => format!("{whole}%"),
    }
}

fn by_level(segment: Segment, percent: f64) -> Segment {
    match percent.round() {
        ALERT_PERCENT.. => segment.colored_as(ColouredPart::Alert),
        WARNING_PERCENT.. => segment.colored_as(ColouredPart::Warning),
        _ => segment,
    }
}
