//! Compares a version in a text with the range that a manifest declares.

use super::manifests::{DeclaredVersion, package_key};
use super::stated_version::StatedVersion;

/// A number that is further than this from the declared version is a port, a count or a year.
const MOST_MAJORS_APART: u64 = 13;
/// A lower bound for one of these is a requirement, so one that is too low is wrong.
const LANGUAGES: &[&str] = &["python", "node", "go", "rust", "ruby", "php", "java", "dotnet"];

/// The numbers of the first version in a text: `^1.20.x` gives 1 and 20.
fn parts(version: &str) -> Vec<u64> {
    let digits = version.trim_start_matches(|c: char| !c.is_ascii_digit());
    let number = digits.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or("");
    number.split('.').map_while(|part| part.parse().ok()).collect()
}

/// Whether the stated number is near enough to the declared one to be a version at all.
pub fn is_plausible(stated: &StatedVersion, declared: &DeclaredVersion) -> bool {
    let [stated, declared] = [stated.number, &declared.range]
        .map(|version| parts(version).first().copied().unwrap_or(u64::MAX));
    stated.abs_diff(declared) <= MOST_MAJORS_APART
}

/// Whether the manifest bears the text out.
pub fn agrees(stated: &StatedVersion, declared: &DeclaredVersion) -> bool {
    let mut alternatives =
        declared.range.split('|').map(str::trim).filter(|range| !range.is_empty());
    alternatives.any(|range| is_in_range(stated, range, declared.caret))
}

fn is_in_range(stated: &StatedVersion, range: &str, caret_by_default: bool) -> bool {
    let said = parts(stated.number);
    let mut bounds = range.split(',').map(str::trim);
    let lower_bound = bounds.find(|bound| !bound.starts_with(['<', '!'])).unwrap_or("");
    let lowest = parts(lower_bound);
    let shared = said.len().min(lowest.len());
    if said[..shared] == lowest[..shared] {
        return true;
    }
    if said[..shared] < lowest[..shared] {
        // "React 18+" is true of 19, but "Python 3.9+" is false where 3.11 is required.
        return stated.at_least && !LANGUAGES.contains(&package_key(stated.name).as_str());
    }
    // A later version that the range allows may be the one that is installed.
    if stated.quotes_manifest || stated.name.eq_ignore_ascii_case("msrv") {
        return false;
    }
    let fixed_parts = if lower_bound.starts_with('>') {
        0
    } else if range.starts_with('^') || (caret_by_default && !range.starts_with(['=', '~'])) {
        lowest.iter().position(|part| *part > 0).map_or(1, |at| at + 1)
    } else if range.starts_with("~=") || range.starts_with("~>") {
        lowest.len() - 1
    } else if range.starts_with('~') {
        2
    } else {
        shared
    };
    let mut upper_bounds =
        range.split([',', ' ']).filter(|bound| bound.starts_with('<') && !bound.starts_with("<="));
    said.iter().take(fixed_parts).eq(lowest.iter().take(fixed_parts))
        && upper_bounds.all(|bound| said < parts(bound))
}

/// The declared version, to as many places as the text gave.
pub fn respell(stated: &StatedVersion, declared: &DeclaredVersion) -> String {
    let places = parts(&declared.range).into_iter().take(stated.number.split('.').count());
    places.map(|part| part.to_string()).collect::<Vec<_>>().join(".")
}
