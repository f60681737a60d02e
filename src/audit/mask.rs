//! Finds credentials, and hides them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::claims::words::{Words, listed};

/// Each group is a secret's value, without the prefix that only tells its kind.
static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[ \t\r\n>]|\\n|[A-Za-z-]+: [A-Za-z0-9,-]+)*(?<pem>[A-Za-z0-9+/]{16}(?:[A-Za-z0-9+/=]|\\n|\r?\n[ \t>]*[A-Za-z0-9+/])*)",
        r"(?-u:\b)(?:postgres|postgresql|mongodb|redis|rediss|mysql|mariadb|amqps?|mssql|https?)(?:\+[a-z0-9]+)?://[A-Za-z0-9_.%-]*:(?<password>[!#-&(-.0-_a-~]+)@",
        r"(?-u:\b)(?:AKIA|ASIA)(?<aws>[A-Z0-9]{16,})",
        r"(?-u:\b)(?:sk-(?:ant-|proj-)?|[spr]k_(?:live_|test_)?|gh[pousr]_|github_pat_|xox[abeprs]-|xapp-|glpat-|AIza|npm_|hf_|gsk_|whsec_|pypi-|SG\.|hooks\.slack\.com/services/)(?<key>[A-Za-z0-9_-]{12}[A-Za-z0-9_/-]*(?:\.[A-Za-z0-9_-]{16,})?)",
        r"(?-u:\b)(?:[Bb]earer +(?<bearer>[A-Za-z0-9._~+/=-]{12,})|eyJ(?<jwt>[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{10,}))",
        r#"(?i-u:token|secret|password|passwd|api[_-]?key|(?:access|secret)[_-]?key)["']?(?:=| = |: )["']?(?<assigned>[A-Za-z0-9][A-Za-z0-9._~+/=!@#%-]{9,})"#,
    ];
    Regex::new(&alternatives.join("|")).expect("the pattern is valid")
});

const KINDS: &str = "pem=a private key|password=a password in a URL|aws=an AWS access key|\
    key=an API key|bearer=a bearer token|jwt=a signed token|assigned=a credential";
const FILLER_WORDS: &str = "your|my|here|example|placeholder|changeme|change|redacted|dummy|fake|\
    sample|replace|insert|todo|xxx|mock";
const USUAL_PASSWORDS: &str = "password|pass|passwd|pwd|pw|secret|postgres|root|admin|user|test|\
    guest|dev|redis|mongo|mysql|token|mypassword|yourpassword|password123";
/// A shorter value is hidden only where it was found, since it could be any word.
const DISTINCTIVE: usize = 6;

/// The values in a text that look like live credentials, each with its kind.
pub fn find(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let secret = |found: regex::Captures| {
        let mut kinds = KINDS.split('|').filter_map(|pair| pair.split_once('='));
        let (group, kind, value) = kinds.find_map(|(g, kind)| Some((g, kind, found.name(g)?)))?;
        let is_real = match group {
            "pem" => has_variety(value.as_str()),
            "password" => is_password(value.as_str(), &found[0], &text[found.get_match().end()..]),
            _ => is_key(value.as_str(), group, &text[value.end()..]),
        };
        (is_real && !is_bad_example(value.as_str(), &text[..value.start()]))
            .then(|| (value.range(), kind))
    };
    PATTERN.captures_iter(text).filter_map(secret).collect()
}

/// A made-up value, shown to teach what not to do.
fn is_bad_example(value: &str, before: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(200))..];
    ["123456", "abcdef", "password"].iter().any(|run| lower.contains(run))
        && near.lines().filter(|line| line.trim_start().starts_with(['/', '#'])).any(|comment| {
            Words::new(comment.trim_start_matches([' ', '/'])).has("bad|never|wrong|dont")
        })
}

fn has_variety(value: &str) -> bool {
    value.bytes().collect::<BTreeSet<_>>().len() > 4
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    ["xxxx", "example", "your", "...", "***", "placeholder"].iter().any(|mark| lower.contains(mark))
        || lower.split(['-', '_', '.']).any(|word| listed(FILLER_WORDS, word))
}

fn is_password(value: &str, url: &str, host: &str) -> bool {
    let is_local =
        ["localhost", "127.0.0.1", "db:", "postgres:", "host"].iter().any(|h| host.starts_with(h));
    let is_words = value.bytes().all(|b| b.is_ascii_lowercase() || b"_-".contains(&b));
    !(is_placeholder(value)
        || value.starts_with(['$', '<', '{', '[', '%', '#', '*'])
        || listed(USUAL_PASSWORDS, &value.to_ascii_lowercase())
        || value.bytes().all(|b| b.is_ascii_uppercase() || b == b'_')
        || url.contains(&format!("//{value}:"))
        || is_local && is_words)
}

fn is_key(value: &str, group: &str, after: &str) -> bool {
    // Names are words with separators; a key has a long stretch that is no word.
    let is_random = |part: &str| {
        let count = |class: fn(&u8) -> bool| part.bytes().filter(class).count();
        let (digits, upper) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
        let is_mixed = upper * 3 > part.len() && count(u8::is_ascii_lowercase) * 4 > part.len();
        let is_prefixed = !matches!(group, "assigned" | "bearer");
        part.len() >= 8 && (digits > 1 || digits > 0 && upper > 0 || is_mixed)
            || is_prefixed && part.len() >= 16
    };
    value.split(['-', '_', '.', '/']).any(is_random)
        && has_variety(value)
        && !is_placeholder(value)
        && !after.starts_with(['(', '…'])
        && !after.starts_with("...")
}

/// The credentials of all the audited files, so that each is hidden wherever it comes again.
pub struct Secrets(BTreeSet<String>);

impl Secrets {
    pub fn of(texts: &[String]) -> Self {
        let values =
            texts.iter().flat_map(|text| find(text).into_iter().map(|(span, _)| &text[span]));
        Self(values.filter(|value| value.len() >= DISTINCTIVE).map(str::to_owned).collect())
    }

    /// The text with a `*` for each byte of a secret, so that offsets and lines stay.
    pub fn mask(&self, text: &str) -> String {
        let mut bytes = text.as_bytes().to_vec();
        let again = self.0.iter().flat_map(|value| text.match_indices(value.as_str()));
        let spans = again.map(|(at, value)| at..at + value.len());
        for span in spans.chain(find(text).into_iter().map(|(span, _)| span)) {
            bytes[span].iter_mut().filter(|b| !b.is_ascii_whitespace()).for_each(|b| *b = b'*');
        }
        String::from_utf8(bytes).expect("secrets are ASCII")
    }
}
