//! Words that count from the day of writing, and what they mean on a given day.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::{Span, ToSpan};

use super::words::{is_ideograph, prose};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Days(i32),
    Weeks(i32),
    Months(i32),
    Years(i32),
    /// A day of the week, from 0 for Monday: the last (-1), this week's (0) or the next (1).
    Weekday(i32, i32),
    /// No day can be named, so the words stay and get "as of".
    Vague,
}

use Meaning::{Days, Months, Vague, Weekday, Weeks, Years};

const FIXED: [(&[&str], Meaning); 6] = [
    (&["the day before yesterday"], Days(-2)),
    (&["yesterday", "last night", "ayer", "ontem", "gestern", "вчера", "昨天", "昨日"], Days(-1)),
    (
        &[
            "today",
            "earlier today",
            "later today",
            "tonight",
            "this morning",
            "this afternoon",
            "this evening",
            "hoy",
            "hoje",
            "heute",
            "aujourd'hui",
            "сегодня",
            "今天",
        ],
        Days(0),
    ),
    (&["tomorrow", "demain", "завтра", "明天"], Days(1)),
    (&["the day after tomorrow"], Days(2)),
    (
        &[
            "recently",
            "lately",
            "currently",
            "right now",
            "at the moment",
            "just now",
            "the other day",
            "these days",
            "a while ago",
            "a few days ago",
            "a few weeks ago",
            "a few months ago",
            "a couple of days ago",
            "a couple of weeks ago",
        ],
        Vague,
    ),
];
/// A longer line is pasted data, not prose.
const LONGEST_LINE: usize = 20_000;
const WEEKDAYS: &[&str] =
    &["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NUMBERS: &[&str] = &[
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];

/// The relative dates in one line.
pub fn find(line: &str) -> Vec<(Range<usize>, Meaning)> {
    if line.len() > LONGEST_LINE {
        return Vec::new();
    }
    let words = words(line);
    let mut found = Vec::new();
    let mut next = 0;
    while next < words.len() {
        let joined = |pair: &[Word]| &line[pair[0].span.end..pair[1].span.start] == " ";
        let run = 1 + words[next..].windows(2).take(4).take_while(|pair| joined(pair)).count();
        let Some((count, meaning)) = phrase(&words[next..next + run]) else {
            next += 1;
            continue;
        };
        let span = words[next].span.start..words[next + count - 1].span.end;
        if is_a_date(line, &span, meaning) {
            found.push((span, meaning));
        }
        next += count;
    }
    if !line.is_ascii() {
        for (word, meaning) in fixed().filter(|(word, _)| word.starts_with(is_ideograph)) {
            found.extend(line.match_indices(word).map(|(at, _)| (at..at + word.len(), meaning)));
        }
        found.sort_by_key(|(span, _)| span.start);
    }
    found
}

fn fixed() -> impl Iterator<Item = (&'static str, Meaning)> {
    FIXED.into_iter().flat_map(|(list, meaning)| list.iter().map(move |phrase| (*phrase, meaning)))
}

struct Word {
    span: Range<usize>,
    lower: String,
}

fn words(line: &str) -> Vec<Word> {
    let outside = |c: char| !c.is_alphanumeric() && c != '\'' || is_ideograph(c);
    let mut at = 0;
    let word = |piece: &str| {
        let start = at + piece.len() - piece.trim_start_matches('\'').len();
        at += piece.len();
        let word = piece.trim_end_matches(outside).trim_matches('\'');
        let word = word.strip_suffix("'s").unwrap_or(word);
        (!word.is_empty())
            .then(|| Word { span: start..start + word.len(), lower: word.to_lowercase() })
    };
    line.split_inclusive(outside).filter_map(word).collect()
}

/// The phrase that these words start with, and how many of them it takes.
fn phrase(words: &[Word]) -> Option<(usize, Meaning)> {
    let word = |at: usize| words.get(at).map_or("", |word| word.lower.as_str());
    static BY_FIRST_WORD: LazyLock<HashMap<&str, Vec<(&str, Meaning)>>> = LazyLock::new(|| {
        let mut phrases = HashMap::<_, Vec<_>>::new();
        for (phrase, meaning) in fixed() {
            phrases
                .entry(phrase.split(' ').next().unwrap_or(phrase))
                .or_default()
                .push((phrase, meaning));
        }
        phrases
    });
    let fixed = BY_FIRST_WORD
        .get(word(0))
        .into_iter()
        .flatten()
        .find(|(phrase, _)| phrase.split(' ').enumerate().all(|(at, part)| part == word(at)));
    if let Some((phrase, meaning)) = fixed {
        return Some((phrase.split(' ').count(), *meaning));
    }
    let unit = |name: &str, count: i32| match name {
        "day" => Some(Days(count)),
        "week" => Some(Weeks(count)),
        "month" => Some(Months(count)),
        "year" => Some(Years(count)),
        _ => None,
    };
    if let Some(step) = ["last", "this", "next"].iter().position(|step| *step == word(0)) {
        let step = step as i32 - 1;
        let weekday = WEEKDAYS.iter().copied().position(|day| day == word(1));
        let meaning = match word(1) {
            "day" => None,
            "weekend" | "sprint" | "quarter" => Some(Vague),
            other => unit(other, step).or(weekday.map(|day| Weekday(day as i32, step))),
        };
        return meaning.filter(|_| word(2) != "of").map(|meaning| (2, meaning));
    }
    if word(0) == "in" && count_of(word(1)).is_some() && !matches!(word(3), "ago" | "from" | "of") {
        return unit(word(2).trim_end_matches('s'), 0).map(|_| (3, Vague));
    }
    let (len, sign) = match (word(2), word(3)) {
        ("ago", _) => (3, -1),
        ("from", "now") => (4, 1),
        _ => return None,
    };
    let count = count_of(word(0));
    let meaning = unit(word(1).trim_end_matches('s'), sign * i32::from(count.unwrap_or(1)))?;
    Some((len, if count.is_some() { meaning } else { Vague }))
}

fn count_of(word: &str) -> Option<u8> {
    let spelled = NUMBERS.iter().copied().position(|number| number == word).map(|at| at as u8 + 1);
    spelled.or(word.parse().ok()).or((word == "a").then_some(1))
}

/// "In 3 days" is mostly how long something takes, and a date only in a sentence that looks ahead.
fn is_duration(before: &str, words: &str) -> bool {
    const AHEAD: &[&str] = &[
        "will",
        "deadline",
        "due",
        "planned",
        "scheduled",
        "launch",
        "launches",
        "ships",
        "freeze",
    ];
    let sentence = || prose(before.rsplit(". ").next().unwrap_or_default());
    words.starts_with("in ") && !sentence().has(AHEAD)
}

/// Not part of a name or a path, not said of any day, and not dated already.
fn is_a_date(line: &str, span: &Range<usize>, meaning: Meaning) -> bool {
    let (before, after) = (&line[..span.start], &line[span.end..]);
    let is_joined = before.ends_with(['-', '_', '/', '.', '=', '#', '@', '$', '{', '<', '\\'])
        || after.starts_with(['-', '_', '/', '(', '=', '}', '>'])
        || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let previous = before.trim_end().rsplit(' ').next().unwrap_or_default().to_lowercase();
    let is_general =
        matches!(previous.as_str(), "the" | "every" | "each" | "a" | "its" | "their" | "most")
            || after.starts_with("'s date")
            || after.starts_with(" =")
            || line[span.clone()].eq_ignore_ascii_case("at the moment") && after.starts_with(" of");
    let mut letters = line[span.clone()].chars();
    let is_title_case =
        letters.next().is_some_and(char::is_uppercase) && letters.any(char::is_lowercase);
    let is_name = is_title_case && before.trim_end().ends_with(char::is_alphabetic);
    let next = after.trim_start_matches([' ', ',', '(', '*']);
    let is_dated = next.starts_with("as of")
        || next.get(..10).is_some_and(|date| date.parse::<Date>().is_ok())
        || meaning == Vague && before.to_lowercase().contains("as of 2");
    !(is_joined || is_general || is_name || is_dated || is_duration(before, &line[span.clone()]))
}

/// In "it runs as root today" the word means "at present", and a bare date would garble the sentence.
fn means_nowadays(words: &str, before: &str, after: &str) -> bool {
    const EVENT_VERBS: &[&str] = &[
        "will", "was", "were", "did", "had", "broke", "ran", "met", "made", "went", "found", "got",
        "sent", "built", "wrote", "began", "took", "said", "due",
    ];
    const STATE_WORDS: &[&str] = &["is", "are", "no", "not", "never", "only", "still", "would"];
    if !words.eq_ignore_ascii_case("today") || after.starts_with(['\'', '’']) {
        return false;
    }
    let clause_ends = ['.', ',', ';', ':', '(', ')', '—'];
    let start = before.rsplit(clause_ends).next().unwrap_or_default();
    let end = after.split(clause_ends).next().unwrap_or_default();
    let clause = prose(&format!("{start} {end}"));
    let tells_an_event = clause.has(EVENT_VERBS) || clause.iter().any(|word| word.ends_with("ed"));
    let tells_a_state = clause.has(STATE_WORDS) && !clause.has(&["due", "will"]);
    tells_a_state || !tells_an_event
}

impl Meaning {
    /// What to write in place of `words` that were written on `day`, between `before` and `after`.
    pub fn resolve(self, words: &str, before: &str, after: &str, day: Date) -> String {
        let shift = |span: Span| day.saturating_add(span);
        let weekday = i32::from(day.weekday().to_monday_zero_offset());
        let previous = before.trim_end().rsplit(' ').next().unwrap_or_default().to_lowercase();
        let governed = [
            "since", "until", "by", "from", "of", "for", "before", "after", "to", "than", "in",
            "early", "late",
        ];
        let within = if governed.contains(&previous.as_str()) { "" } else { "in " };
        let resolved = match self {
            Days(0) if !within.is_empty() && means_nowadays(words, before, after) => {
                let as_of = if words.starts_with(char::is_uppercase) { "As of" } else { "as of" };
                format!("{as_of} {day}")
            }
            Days(count) => shift(count.days()).to_string(),
            Weeks(count) => format!("{within}the week of {}", shift((7 * count - weekday).days())),
            Months(count) => format!("{within}{}", shift(count.months()).strftime("%Y-%m")),
            Years(count) => format!("{within}{}", shift(count.years()).year()),
            Weekday(wanted, 0) => shift((wanted - weekday).days()).to_string(),
            Weekday(wanted, step) => {
                let distance = (step * (wanted - weekday) - 1).rem_euclid(7) + 1;
                shift((step * distance).days()).to_string()
            }
            Vague => return format!("{words} (as of {day})"),
        };
        match resolved.strip_prefix("in ") {
            Some(rest) if words.starts_with(char::is_uppercase) => format!("In {rest}"),
            _ => resolved,
        }
    }
}
