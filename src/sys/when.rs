//! Reads a moment in the past as people write it. Every command that takes a time uses this.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::clock;

const NOT_UNDERSTOOD: &str = "give a length of time such as 12h, 30d, 8w or 3mo, or a date such as \
                              2026-06-01, or `yesterday`";
const NOT_AN_AGE: &str = "give an age such as 36h, 90d or 12w, or a date such as 2026-06-01, or \
                          `yesterday`";
const IN_THE_FUTURE: &str = "that is in the future";

/// The moment that `text` names. A length of time counts back from now, and a day begins at local
/// midnight. The error says what is accepted.
pub fn parse(text: &str) -> Result<Timestamp, &'static str> {
    let now = clock::now();
    match parse_at(&text.trim().to_ascii_lowercase(), now, TimeZone::system()) {
        Some(time) if time > now => Err(IN_THE_FUTURE),
        // No session is older, and not every system's clock goes further back.
        Some(time) => Ok(time.max(Timestamp::UNIX_EPOCH)),
        None => Err(NOT_UNDERSTOOD),
    }
}

/// Like [`parse`], for a command that deletes what is older. It refuses a minus sign, and `6m`,
/// which is six minutes and looks like six months.
pub fn parse_unambiguous(text: &str) -> Result<Timestamp, &'static str> {
    let before_m = text.trim().strip_suffix(['m', 'M']);
    let is_bare_m = before_m.is_some_and(|number| number.trim().parse::<f64>().is_ok());
    if is_bare_m || text.trim().starts_with('-') {
        return Err(NOT_AN_AGE);
    }
    parse(text).map_err(|error| if error == IN_THE_FUTURE { error } else { NOT_AN_AGE })
}

fn parse_at(text: &str, now: Timestamp, zone: TimeZone) -> Option<Timestamp> {
    let local_now = now.to_zoned_datetime(zone.clone());
    let day = match text {
        "today" => Some(local_now.date()),
        "yesterday" => local_now.date().yesterday().ok(),
        _ => None,
    };
    if let Some(day) = day {
        return zone.to_timestamp(day.at(0, 0, 0, 0)).ok();
    }
    if let Ok(span) = text.parse::<Span>()
        && let Ok(then) = local_now.checked_sub(span.abs())
    {
        return Some(then.timestamp());
    }
    // A length that reaches back beyond the calendar means all of time.
    if text.strip_suffix(['h', 'd', 'w']).is_some_and(|count| count.parse::<u32>().is_ok()) {
        return Some(Timestamp::MIN);
    }
    text.parse().ok().or_else(|| zone.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_counts_back_from_now_and_a_day_starts_at_local_midnight() {
        let now = "2026-06-15T12:00:00Z".parse().unwrap();
        let zone = TimeZone::fixed(jiff::tz::offset(2));
        let start = |text: &str| {
            parse_at(&text.to_ascii_lowercase(), now, zone.clone()).map(|time| time.to_string())
        };
        for (text, time) in [
            ("30d", "2026-05-16T12:00:00Z"),
            ("12H", "2026-06-15T00:00:00Z"),
            ("2 weeks ago", "2026-06-01T12:00:00Z"),
            ("3mo", "2026-03-15T12:00:00Z"),
            ("2026-06-01", "2026-05-31T22:00:00Z"),
            ("2026-06-01T08:00:00Z", "2026-06-01T08:00:00Z"),
            ("Yesterday", "2026-06-13T22:00:00Z"),
            ("today", "2026-06-14T22:00:00Z"),
        ] {
            assert_eq!(start(text).as_deref(), Some(time), "{text}");
        }
        for text in ["", "30", "soon", "01/02/2026", "99999999999d"] {
            assert_eq!(start(text), None, "{text}");
        }
    }
}
