//! Numbers in the short forms that every command shows.

/// A count of tokens in short: "950", "4.1k", "120k" or "1.2M".
pub fn format_tokens(tokens: u64) -> String {
    let tenths = |unit: u64| tokens.saturating_add(unit / 20) / (unit / 10);
    match tokens {
        0..1_000 => tokens.to_string(),
        1_000..99_950 => format!("{}.{}k", tenths(1_000) / 10, tenths(1_000) % 10),
        99_950..999_500 => format!("{}k", (tokens + 500) / 1_000),
        _ => format!("{}.{}M", tenths(1_000_000) / 10, tenths(1_000_000) % 10),
    }
}

/// A whole number with commas: "7,200".
pub fn format_count(count: u64) -> String {
    if count < 1000 {
        return count.to_string();
    }
    format!("{},{:03}", format_count(count / 1000), count % 1000)
}

/// Dollars to the cent, and to two more places below a cent, where most single files are.
pub fn format_usd(usd: f64) -> String {
    match usd {
        ..=0.0 => "$0.00".to_owned(),
        ..0.00005 => "<$0.0001".to_owned(),
        ..0.00995 => format!("${usd:.4}"),
        _ => format!("${usd:.2}"),
    }
}

/// A moment in the local time zone, in a format of `strftime`.
pub fn local_time(time: jiff::Timestamp, format: &str) -> String {
    jiff::tz::TimeZone::system().to_datetime(time).strftime(format).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_round_to_a_short_form() {
        let shown = [999, 1_000, 4_149, 99_949, 99_950, 999_500].map(format_tokens);
        assert_eq!(shown, ["999", "1.0k", "4.1k", "99.9k", "100k", "1.0M"]);
    }

    #[test]
    fn a_small_cost_never_shows_as_nothing() {
        let shown = [0.0, 0.00001, 0.0042, 0.07, 12.345_1].map(format_usd);
        assert_eq!(shown, ["$0.00", "<$0.0001", "$0.0042", "$0.07", "$12.35"]);
    }
}
