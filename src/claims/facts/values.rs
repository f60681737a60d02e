//! "`timeout` is 30 in `config.toml`", "`tsconfig.json` sets `strict: true`".

use super::{Finding, Token};
use crate::claims::words::listed;
use crate::claims::{Repo, extension, is_source, name_of};

const CONFIGS: &str = "json|jsonc|toml|yaml|yml|ini|cfg|conf|properties|env";
const LINKS: &str = "|=|is|are|set|to|of|defaults|at|now|currently";
/// Their values must not be printed.
const SECRETS: &str = "secret|token|password|passwd|key|credential|auth|dsn|url";

pub fn check(repo: &Repo, tokens: &[Token]) -> Vec<Finding> {
    let config = |token: &Token| {
        let name = name_of(token.text);
        let is_config =
            listed(CONFIGS, extension(name)) || name.starts_with(".env") || is_source(name);
        let ignored =
            || name.starts_with(".env").then(|| name.to_owned()).filter(|name| repo.exists(name));
        is_config.then(|| token.path(repo).map(str::to_owned).or_else(ignored)).flatten()
    };
    let files: Vec<_> = tokens.iter().filter_map(config).collect();
    let [file] = files.as_slice() else { return Vec::new() };
    let claims: Vec<_> = (0..tokens.len()).filter_map(|at| claim_at(tokens, at, file)).collect();
    let text = if claims.is_empty() { None } else { repo.read(file) };
    let check = |(at, key, claimed): (std::ops::Range<usize>, &str, &str)| {
        // In code only a constant has one value.
        if is_source(file) && key.contains(char::is_lowercase) {
            return None;
        }
        let values: Vec<_> =
            text.as_deref()?.lines().flat_map(|line| values_of(line, key)).collect();
        let differs = |value: &&str| sort_of(value) == sort_of(claimed) && !is_same(value, claimed);
        let value = values.first().filter(|_| values.iter().all(differs))?;
        Some((at, format!("is not what {file} says: it has {value}")))
    };
    claims.into_iter().filter_map(check).collect()
}

/// A key at this token, with its value and the tokens that say so.
fn claim_at<'a>(
    tokens: &[Token<'a>],
    at: usize,
    file: &str,
) -> Option<(std::ops::Range<usize>, &'a str, &'a str)> {
    let (key, end, value) = match tokens[at].text.split_once('=') {
        Some((key, value)) => (key, at, value.trim_matches(['"', '\''])),
        None => {
            let is_between = |token: &Token| {
                token.is(LINKS)
                    || token.is("in")
                    || file.ends_with(token.text) && token.text.contains('.')
            };
            let end =
                at + 1 + tokens[at + 1..].iter().take(5).position(|token| !is_between(token))?;
            let value = tokens[end];
            let is_literal = value.written.contains(['`', '"'])
                || matches!(sort_of(value.text), Sort::Number | Sort::Switch)
                || value.text.split('.').all(|part| part.parse::<u32>().is_ok());
            let is_linked = tokens[at + 1..end].iter().any(|token| token.is(LINKS))
                || tokens[at].written.contains(':')
                || sort_of(value.text) == Sort::Number;
            let has_unit = tokens
                .get(end + 1)
                .is_some_and(|next| next.is("ms|s|seconds|minutes|hours|days|kb|mb|gb|%"));
            (is_literal && is_linked && !has_unit).then_some((tokens[at].text, end, value.text))?
        }
    };
    let key = key.rsplit('.').next()?;
    let is_name =
        key.len() > 2 && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let is_secret = SECRETS.split('|').any(|word| key.to_lowercase().contains(word));
    (is_name && !is_secret && sort_of(value) != Sort::Expression).then_some((
        at..end + 1,
        key,
        value,
    ))
}

/// The plain values that a line gives a key, in any of the usual syntaxes.
fn values_of<'a>(line: &'a str, key: &str) -> Vec<&'a str> {
    let is_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let value = |(at, _): (usize, &str)| {
        let rest =
            line[at + key.len()..].trim_start_matches(['"', '\'', ' ']).strip_prefix([':', '='])?;
        // A typed constant: `MAX: u32 = 5`.
        let rest = rest.split_once(" = ").map_or(rest, |(_, value)| value);
        let value = rest.split([',', ';', '#', '}']).next()?.trim().trim_matches(['"', '\'']);
        (!line[..at].ends_with(is_name)).then_some(value)
    };
    if line.trim_start().starts_with(['#', '/', ';']) {
        return Vec::new();
    }
    line.to_ascii_lowercase().match_indices(&key.to_ascii_lowercase()).filter_map(value).collect()
}

#[derive(PartialEq, Eq)]
enum Sort {
    Number,
    Switch,
    Word,
    Expression,
}

fn sort_of(value: &str) -> Sort {
    match value.to_lowercase().as_str() {
        "true" | "false" => Sort::Switch,
        _ if value.starts_with(|c: char| c.is_ascii_digit()) && number(value).is_some() => {
            Sort::Number
        }
        _ if !value.is_empty()
            && value.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c)) =>
        {
            Sort::Word
        }
        _ => Sort::Expression,
    }
}

fn number(value: &str) -> Option<f64> {
    value.replace(['_', ','], "").parse().ok()
}

fn is_same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || number(a).is_some() && number(a) == number(b)
}
