//! Versions that a text states and every manifest contradicts.

use std::ops::Range;

use super::manifests::{Declared, OWN, Versions, key};
use super::markdown::{Block, Document, Passage};
use super::repo::{Repo, ancestors, is_under, name_of, parent_of};
use super::words::listed;
use super::{Claim, Contradiction, Replacement};

/// Words before a version that make it history, a plan or a comparison.
const NOT_NOW: &str = "since|before|until|prior|as of|from|introduced|added in|removed|dropped|\
    upgrade|upgraded|upgrading|migrate|migrated|migrating|migration|older|newer|than|below|above|\
    not|never|dont|no|unlike|was|were|previously|formerly|if|when|once|e g|example|will|planned|\
    support|supports|compatible|incompatible|compatibility|legacy|old|breaks|broke|avoid|pre|bumped|→";
const NOT_NOW_AFTER: &str = "introduced|added|removed|dropped|changed|deprecated|broke|breaks|was|\
    has|had|does|doesnt|is|and earlier|or earlier|or older|and below|→|to|support|compatible|\
    compatibility|migration|upgrade|style|syntax|features|feature|api|apis|will|would|bug";
const IN_USE: &str = "is used|is our|is required";
const UNITS: &str = "ms|s|seconds|minutes|hours|days|times|files|tests|lines|spaces|px|kb|mb|gb|\
    workers|threads|retries|errors|warnings|rules|chars|characters|items|columns";

/// A server, a standard or a format has versions of its own, apart from its library's.
const NOT_THE_PACKAGE: &str = "uuid|oauth|oauth2|jwt|http|tls|api|openapi|swagger|yaml|toml|json|\
    jsonschema|protobuf|redis|postgres|postgresql|pg|mongodb|mongo|mysql|sqlite|elasticsearch|\
    clickhouse|docker|kubernetes|neo4j|openai|anthropic|stripe|client|core|cli|sdk|server|schema";
const REQUIREMENT: &str = "requires|require|required|requirements|prerequisites|minimum|needs|stack|\
    technologies|environment|setup|uses|using|targets|written|msrv";

const RUN_ON_V8: &str = "vitest|jest|node|coverage|c8";

const MOST_MAJORS_APART: u64 = 12;

/// A version in the text.
struct Stated<'a> {
    name: &'a str,
    /// The digits and dots alone.
    number: &'a str,
    /// `3.11+` or `>=3.11`.
    at_least: bool,
    /// It has an operator, so it quotes the manifest.
    quoted: bool,
}

pub fn check(repo: &Repo, document: &Document, folder: &str) -> Vec<Contradiction> {
    let versions = || repo.versions.get_or_init(|| Versions::read(repo));
    let mut found = Vec::new();
    for passage in document.passages.iter().filter(|p| !matches!(p.block, Block::Code(_))) {
        for span in numbers(document.text, passage.span.clone()) {
            let candidates = stated(document.text, passage, &span);
            let Some(stated) = candidates.into_iter().find(|s| !versions().of(s.name).is_empty())
            else {
                continue;
            };
            let declared = in_scope(versions().of(stated.name), folder, key(stated.name) == OWN);
            // A version file such as `.nvmrc` can bear a claim out, but says too little to refute it.
            if declared.iter().all(|declared| name_of(&declared.file).starts_with('.'))
                || declared.iter().any(|declared| agrees(&stated, declared))
                || !is_plausible(&stated, declared[0])
                || !is_claim(document, passage, &stated)
            {
                continue;
            }
            let respelled = |declared: &&Declared| respell(stated.number, &declared.range);
            let text = respelled(&declared[0]);
            let certain = declared.iter().all(|other| respelled(other) == text)
                && (stated.at_least || !declared[0].range.starts_with(['>', '<']));
            let operator =
                document.text[..span.start].chars().next_back().filter(|c| "^~".contains(*c));
            found.push(Contradiction {
                claim: Claim::Version,
                line: document.line_of(span.start),
                span,
                subject: format!(
                    "{} {}{}",
                    stated.name,
                    String::from_iter(operator),
                    stated.number
                ),
                evidence: format!(
                    "contradicts {}, which has {}",
                    declared[0].file, declared[0].range
                ),
                replacement: Some(Replacement { text, certain }),
                doubtful: false,
            });
        }
    }
    found
}

/// Each run of digits and dots that stands as a word of its own.
fn numbers(text: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), within.start);
    while let Some(start) = text[at..within.end].find(|c: char| c.is_ascii_digit()).map(|i| at + i)
    {
        let rest = &text[start..within.end];
        let run = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or(rest);
        let number = run.trim_end_matches('.');
        let mut after = rest[number.len()..].chars();
        let ends = match after.next() {
            Some('-' | '–' | '/' | ',' | ':') => !after.next().is_some_and(char::is_alphanumeric),
            next => !next.is_some_and(|c| c.is_ascii_alphabetic() || "%_".contains(c)),
        };
        found.extend(ends.then_some(start..start + number.len()));
        at = start + run.len();
    }
    found
}

/// What the number may be the version of: the two words before it, or the one.
fn stated<'a>(text: &'a str, passage: &Passage, span: &Range<usize>) -> Vec<Stated<'a>> {
    let reach = text.ceil_char_boundary(span.start.saturating_sub(100)).max(passage.span.start);
    let (before, after) = (&text[reach..span.start], &text[span.end..passage.span.end]);
    let unprefixed = before.strip_suffix(['v', 'V']).unwrap_or(before);
    let unquoted = unprefixed.trim_end_matches(|c| "^~>=≥ ".contains(c));
    let operator = unprefixed[unquoted.len()..].trim();
    let mut named = unquoted.trim_end_matches(|c| " *`:|(@\"".contains(c));
    let gap = &unprefixed[named.len()..];
    let number = &text[span.clone()];
    let is_bare_count = !number.contains('.') && unprefixed == before && !after.starts_with(".x");
    let starts_phrase =
        after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(|c: char| c.is_lowercase()));
    if gap.is_empty()
        || is_bare_count && (gap.contains('(') || gap.contains(['|', ':']) && starts_phrase)
    {
        return Vec::new();
    }
    let is_name = |c: char| c.is_ascii_alphanumeric() || "@/._-".contains(c);
    let last_word = |text: &'a str| &text[text.trim_end_matches(is_name).len()..];
    if last_word(named).eq_ignore_ascii_case(OWN) {
        let rest = named[..named.len() - OWN.len()].trim_end_matches([' ', '*']);
        let is_own = listed("current|project|package|app", &last_word(rest).to_lowercase())
            || rest.is_empty() && gap.contains([':', '|']);
        if !is_own {
            named = rest;
        } else if number.matches('.').count() < 2 {
            return Vec::new();
        }
    }
    let one = last_word(named);
    let earlier = named[..named.len() - one.len()]
        .strip_suffix(' ')
        .map(last_word)
        .filter(|word| !word.is_empty());
    let two = earlier.map(|word| &named[named.len() - one.len() - 1 - word.len()..]);
    let later = ["+", ".x+", " or later", " or newer", " or higher", " and up"];
    let at_least = operator.contains(['>', '≥']) || later.iter().any(|end| after.starts_with(end));
    let is_edition = one.eq_ignore_ascii_case("rust") && number.len() == 4 && is_bare_count;
    let names = if is_edition { [None, Some("edition")] } else { [two, Some(one)] };
    // "the next 3 steps" and "open 2 files" name packages too.
    let is_word = |name: &str| {
        is_bare_count
            && name.chars().all(|c| c.is_ascii_lowercase())
            && gap == " "
            && name != "edition"
            && (starts_phrase || !earlier.is_some_and(|word| listed("use|uses|using|with", word)))
    };
    // V8 is also the engine, and the coverage provider that is named after it.
    if number == "8" && unprefixed != before && listed(RUN_ON_V8, &key(one)) {
        return Vec::new();
    }
    let quoted = operator.contains(['^', '~']);
    let names = names
        .into_iter()
        .flatten()
        .filter(|name| !name.is_empty() && !name.ends_with('.') && !is_word(name));
    names.map(|name| Stated { name, number, at_least, quoted }).collect()
}

fn is_claim(document: &Document, passage: &Passage, stated: &Stated) -> bool {
    let number = document.span_of(stated.number);
    let (before, after) = document.around(passage, &number);
    let name_words = super::words::Words::new(stated.name).iter().count();
    let just_before = before.without("v").last(name_words + 1).first(1);
    let just_after = after.without("x|_");
    // "`OnceValue` (Go 1.21+)" dates a feature.
    let is_requirement = before.has(REQUIREMENT)
        || document.heading_words(passage).has(REQUIREMENT)
        || passage.block != Block::Heading && !before.has("(|_") && before.iter().count() <= 8;
    (is_requirement || !stated.at_least)
        && (key(stated.name) != "edition"
            || before.has("rust|cargo")
            || after.has("rust|cargo")
            || before.iter().count() == 1)
        && !listed(NOT_THE_PACKAGE, &key(stated.name))
        && !before.last(9).has(NOT_NOW)
        && (!just_before.has("in|on|to")
            || before.has("written in|built on|runs on|based on|pinned to"))
        && (!just_after.starts_with(NOT_NOW_AFTER) || just_after.starts_with(IN_USE))
        && !after.starts_with(UNITS)
        && !document
            .heading_words(passage)
            .has("changelog|history|recent changes|migration|upgrade")
}

/// The declarations that a text about `folder` can mean: those inside it, or else the nearest
/// above it, or else any. A package's own version is that of the nearest manifest alone.
fn in_scope<'a>(declared: &'a [Declared], folder: &str, own: bool) -> Vec<&'a Declared> {
    let select = |keep: &dyn Fn(&str) -> bool| {
        let mut kept: Vec<_> = declared.iter().filter(|d| keep(parent_of(&d.file))).collect();
        kept.sort_by_key(|declared| declared.file.matches('/').count());
        Some(kept).filter(|kept| !kept.is_empty())
    };
    select(&|home| is_under(home, folder))
        .or_else(|| ancestors(folder).find_map(|above| select(&|home| home == above)))
        .or_else(|| select(&|_| !own))
        .unwrap_or_default()
}

fn parts(version: &str) -> Vec<u64> {
    let digits = version.trim_start_matches(|c: char| !c.is_ascii_digit());
    let number = digits.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or("");
    number.split('.').map_while(|part| part.parse().ok()).collect()
}

/// A number far from the declared version is a port, a count or a year.
fn is_plausible(stated: &Stated, declared: &Declared) -> bool {
    let major = |version| parts(version).first().copied().unwrap_or(u64::MAX);
    major(stated.number).abs_diff(major(&declared.range)) <= MOST_MAJORS_APART
}

fn agrees(stated: &Stated, declared: &Declared) -> bool {
    let said = parts(stated.number);
    declared.range.split("||").map(str::trim).any(|range| {
        let bounds = || range.split([',', ' ']).filter(|bound| !bound.is_empty());
        let lowest = range.split(',').map(str::trim).find(|bound| !bound.starts_with(['<', '!']));
        let has = parts(lowest.unwrap_or(""));
        let shared = said.len().min(has.len());
        let (said_start, has_start) = (&said[..shared], &has[..shared]);
        if said_start == has_start {
            return true;
        }
        let is_floor = lowest.is_some_and(|bound| bound.starts_with('>'));
        if said_start < has_start {
            // "React 18+" is true of 19, but "Python 3.9+" is false where 3.11 is required.
            return stated.at_least && !listed("python|node|go|rust", &key(stated.name));
        }
        let is_caret = range.starts_with('^') || declared.caret && !range.starts_with(['=', '~']);
        let fixed = match () {
            () if is_floor => 0,
            () if is_caret => has.iter().position(|part| *part > 0).map_or(1, |at| at + 1),
            () if range.starts_with("~=") => has.len() - 1,
            () if range.starts_with('~') => 2,
            () => shared,
        };
        let is_below =
            |bound: &str| !bound.starts_with('<') || bound.starts_with("<=") || said < parts(bound);
        // A later version that the range allows is the one that is installed.
        !stated.quoted
            && !stated.name.eq_ignore_ascii_case("msrv")
            && said.iter().take(fixed).eq(has.iter().take(fixed))
            && bounds().all(is_below)
    })
}

/// The declared version, to as many places as the text gave.
fn respell(stated: &str, range: &str) -> String {
    let places = parts(range).into_iter().take(stated.split('.').count());
    places.map(|part| part.to_string()).collect::<Vec<_>>().join(".")
}
