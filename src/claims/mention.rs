//! Tells a path from the things that look like one.

use super::repo::{extension, is_source, name_of};
use super::words::listed;

const DATA: &str = "md|mdx|mdc|rst|txt|adoc|json|jsonc|json5|jsonl|yaml|yml|toml|ini|cfg|conf|xml|\
    html|css|scss|sass|less|graphql|gql|prisma|gradle|properties|csproj|sln|slnx|props|lock|mod|\
    csv|svg|png|jpg|mk|cmake|erb|j2|tmpl|hbs|ipynb|bat|plist|xcodeproj|rake|hcl|example|tex";
/// Folders that a build, a tool or the client makes.
const MADE: &str = "node_modules|dist|build|out|target|coverage|vendor|venv|.venv|__pycache__|\
    .next|.nuxt|.turbo|.cache|.git|tmp|.tmp|temp|logs|generated|__generated__|gen|obj|Pods|\
    DerivedData|site-packages|worktrees|.worktrees|.terraform|_build";
const STAND_INS: &str = "foo|bar|baz|qux|xxx|xxxx|yyy|xyz|abc|nnn|nnnn|nn|yyyy|yyyymmdd|my|your|\
    some|something|example|whatever|placeholder|descriptive|specific";
const STAND_IN_NAMES: &str = "x|y|a|b|name|file|filename|path|feature|component|module|new|\
    componentname|modulename|featurename|servicename|new-feature|new_feature|test_file";
/// What comes before "name" in `ProjectName` or `workflow-name.yml`.
const NAMED_KINDS: &str = "feature|component|module|service|package|project|workflow|test|app|\
    crate|plugin|skill|command|script|tool|agent|page|model|class|file";

/// A path as a text writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention<'a> {
    /// Without a line number, anchor or symbol, and with its closing slash. A slice of the text.
    pub written: &'a str,
    /// `written` without `./` and the closing slash.
    pub path: &'a str,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// It has a known extension.
    File,
    /// It ends with a slash.
    Folder,
    /// Words with a slash between them, which may be no path at all.
    Open,
    /// The fixed start of a pattern, an alias or a path from `/`.
    Partial,
}

impl<'a> Mention<'a> {
    pub fn parse(token: &'a str) -> Option<Self> {
        if token.len() > 300 || !token.contains(['/', '.']) || token.contains("//") {
            return None;
        }
        let token = token.split(['#', '?']).next()?;
        let token = match token.split_once(':') {
            Some((file, _)) if has_extension(file) => file,
            Some(_) => return None,
            None => token,
        };
        let (written, partial) = fixed_start(token)?;
        let path = written.trim_start_matches("./").trim_end_matches('/');
        let first = path.split('/').next()?;
        let shape = match () {
            () if partial => Shape::Partial,
            () if written.ends_with('/') => Shape::Folder,
            () if has_extension(path) => Shape::File,
            () if written.contains('/') => Shape::Open,
            () => return None,
        };
        let plain = |c: char| c.is_alphanumeric() || "/._-+@()[] ".contains(c);
        let is_host = first != path && listed("com|org|io|net|dev|ai|in|co|app", extension(first));
        let real = path.chars().all(plain)
            && path.contains(char::is_alphabetic)
            && !path.starts_with(['@', '-', '('])
            && path.matches('(').count() == path.matches(')').count()
            && !path.ends_with([')', '_', '-'])
            && !is_host;
        real.then_some(Self { written, path, shape })
    }

    pub fn is_bare(&self) -> bool {
        !self.path.contains('/')
    }
}

/// The token up to its first wildcard or placeholder, and whether anything was cut.
fn fixed_start(token: &str) -> Option<(&str, bool)> {
    if let Some(rest) = token.strip_prefix("@/").or_else(|| token.strip_prefix('/')) {
        return fixed_start(rest)
            .filter(|(rest, _)| rest.contains('/'))
            .map(|(rest, _)| (rest, true));
    }
    // Go's way to say "and all below".
    let token = token.strip_suffix("...").filter(|rest| rest.ends_with('/')).unwrap_or(token);
    match token.find(['*', '<', '{', '$', '…']).or_else(|| token.find("...")) {
        None => Some((token, false)),
        Some(at) => {
            let start = &token[..=token[..at].rfind('/')?];
            (start.trim_start_matches("./").matches('/').count() > 1).then_some((start, true))
        }
    }
}

pub fn has_extension(path: &str) -> bool {
    is_source(path) || listed(DATA, extension(path))
}

/// Whether a build or a tool makes the path, or each user makes their own.
pub fn is_generated(path: &str) -> bool {
    let name = name_of(path);
    path.split('/').any(|segment| listed(MADE, segment))
        || name.starts_with(".env") && !name.ends_with("example")
        || [".local.", ".generated.", ".gen.", ".min."].iter().any(|mark| name.contains(mark))
}

/// Whether a name is made up: `foo.ts`, `MyService.ts`, `path/to/file`, `YYYY-MM-DD.md`.
pub fn is_stand_in(path: &str) -> bool {
    let made_up = |segment: &str| {
        let stem = segment.split('.').next().unwrap_or(segment);
        listed(STAND_IN_NAMES, &stem.to_lowercase())
            || matches!(name_parts(stem).collect::<Vec<_>>()[..], [kind, "name" | "Name"]
                if listed(NAMED_KINDS, &kind.to_lowercase()))
            || segment.starts_with('[')
            || stem == segment && ["_name", "-name"].iter().any(|end| stem.ends_with(end))
            || ["YYYY", "XX", "NN"].iter().any(|mark| segment.contains(mark))
            // A migration's name starts with its time, so a text can only show the pattern.
            || stem.bytes().take_while(u8::is_ascii_digit).count() >= 12
            || name_parts(stem).any(|part| listed(STAND_INS, &part.to_lowercase()))
    };
    path.contains("path/to") || path.split('/').any(made_up)
}

/// `MyService_test` is `My`, `Service` and `test`.
fn name_parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphabetic()).flat_map(|mut word| {
        std::iter::from_fn(move || {
            let mut pairs = word.char_indices().zip(word.chars().skip(1));
            let hump = pairs.find(|((_, c), next)| c.is_lowercase() && next.is_uppercase());
            let (part, rest) =
                word.split_at(hump.map_or(word.len(), |((at, c), _)| at + c.len_utf8()));
            word = rest;
            (!part.is_empty()).then_some(part)
        })
    })
}
