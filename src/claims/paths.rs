//! Files and folders that a text names and the repository lacks.
//!
//! A missing path is reported if git saw it removed, or if the way in which it is written and its
//! place in the text show that a path of this repository is meant.

use std::collections::{HashMap, HashSet};

use super::contradiction::{Certainty, Claim, Contradiction, Replacement};
use super::exemptions::{self, Exemption};
use super::mention::{Mention, Shape, has_extension, is_stand_in};
use super::named_paths::{self, NamedPath, Standing};
use super::repo_path::{extension, is_source, name_of, parent_of};
use super::resolve::Resolver;
use super::shell_commands::Command;
use crate::text::markdown::{Document, Passage, Surroundings};

const USUAL_FOLDERS: &[&str] = &[
    "src", "lib", "docs", "scripts", "tests", "test", "packages", "apps", "crates", "cmd",
    "internal", "pkg",
];
const PACKAGE_HOLDERS: &[&str] =
    &["src", "packages", "apps", "crates", "cmd", "internal", "pkg", "libs"];
/// A text uses these names for a kind of file more often than for one file.
#[rustfmt::skip]
const COMMON_NAMES: &[&str] = &[
    "README.md", "CLAUDE.md", "AGENTS.md", "SKILL.md", "MEMORY.md", "CHANGELOG.md", "TODO.md",
    "PLAN.md", "package-lock.json", "pnpm-lock.yaml", "setup.py", "index.js", "index.ts", "mod.rs",
    "__init__.py",
];
#[rustfmt::skip]
const ENTRY_POINT: &[&str] = &[
    "entry point", "entrypoint", "entry points", "main entry", "entry file",
];
/// These send the reader to the path that follows.
#[rustfmt::skip]
const POINTERS: &[&str] = &[
    "see", "read", "defined in", "lives in", "live in", "located in", "implemented in",
    "documented in",
];
/// These send the reader to the path before them, as Chinese, Japanese and Korean do.
const POINTERS_AFTER: &[&str] = &[
    "を参照",
    "参照",
    "を読",
    "を見",
    "を確認",
    "に定義",
    "で定義",
    "に記載",
    "にある",
    "にあり",
    "に実装",
    "で実装",
    "中定义",
    "里定义",
    "中实现",
    "참고",
    "참조",
];
/// These are the pointers of Chinese, which has no space before the end of a word.
const POINTERS_IN_CHINESE: &[&str] = &[
    "见",
    "見",
    "参考",
    "參考",
    "参阅",
    "參閱",
    "参照",
    "位于",
    "位於",
    "定义在",
    "定义于",
    "定義在",
    "实现在",
    "阅读",
    "查看",
    "入口",
];
/// Folders of these names hold files only until somebody has dealt with them.
#[rustfmt::skip]
const PASSING_FOLDERS: &[&str] = &[
    "inbox", "outbox", "scratch", "wip", "pending", "active", "in-progress", "in_progress",
    "unreleased", "incoming", "uploads", "todo",
];
/// These say the same of any folder.
#[rustfmt::skip]
const FOR_A_WHILE: &[&str] = &[
    "only while", "in flight", "empty", "emptied", "temporary", "temporarily", "ephemeral",
    "transient", "short lived", "until merged", "until shipped", "once shipped", "once merged",
    "on demand", "临时", "一時", "임시",
];
/// These name a place for files to come.
#[rustfmt::skip]
const DESTINATIONS: &[&str] = &[
    "go in", "goes in", "go under", "goes under", "belong in", "belongs in",
];

/// The missing paths of a text. `drawings` are the passages that hold a drawn tree.
pub fn check(
    document: &Document,
    resolver: &Resolver,
    commands: &[Command],
    drawings: &HashSet<usize>,
) -> Vec<Contradiction> {
    let mut named = named_paths::in_text(document);
    named.extend(named_paths::in_commands(document, commands, resolver));
    named.retain(|named| !drawings.contains(&named.passage));

    // For each list and table, this is how many of its entries are there, less how many are not.
    let mut balance: HashMap<usize, isize> = HashMap::new();
    let mut missing = Vec::new();
    let mut found = Vec::new();
    for named in &named {
        let is_present = resolver.with_first_base(named.cwd.as_deref()).is_present(&named.mention);
        if let Some(listing) = listing_of(document, named) {
            *balance.entry(listing).or_default() += if is_present { 1 } else { -1 };
        }
        if let Some(contradiction) = wrong_dots(document, named, resolver) {
            found.push(contradiction);
        } else if !is_present {
            missing.push(named);
        }
    }

    let empty_by_design = folders_empty_by_design(document, &missing);
    missing.retain(|named| !empty_by_design.contains(named.mention.path));

    for named in missing {
        let passage = &document.passages[named.passage];
        let introduced = introduced_folder(document, passage, resolver);
        let listing = listing_of(document, named);
        let case = MissingPath {
            document,
            named,
            resolver: resolver
                .with_first_base(introduced.as_deref())
                .with_first_base(named.cwd.as_deref()),
            sentence: document.around(passage, &document.span_of(named.mention.written)),
            heads_an_entry: listing.is_some(),
            is_among_real_paths: listing.is_some_and(|listing| balance[&listing] > 0),
        };
        found.extend(case.contradiction());
    }
    found
}

/// A file that is there, but not so many folders up as the text says.
fn wrong_dots(
    document: &Document,
    named: &NamedPath,
    resolver: &Resolver,
) -> Option<Contradiction> {
    let NamedPath { mention, standing, .. } = named;
    let passage = &document.passages[named.passage];
    if mention.shape != Shape::File || *standing < Standing::Code || passage.is_code() {
        return None;
    }
    let text = resolver.with_right_dots(mention.path)?;
    let span = document.span_of(mention.written);
    // An import starts from the file that holds it, which the text need not name.
    let is_import =
        document.around(passage, &span).before.has(&["import", "imports", "require", "from"]);
    if is_import || exemptions::of_claim(document, passage, &span) != Exemption::None {
        return None;
    }
    Some(Contradiction {
        claim: Claim::Path,
        line: document.line_of(span.start),
        span,
        subject: mention.written.to_owned(),
        evidence: "does not exist: it goes up the wrong number of folders".to_owned(),
        replacement: Some(Replacement { text, certain: false }),
        certainty: Certainty::Direct,
    })
}

/// The missing folders that are only there while they hold something, since git keeps no empty one.
fn folders_empty_by_design<'a>(
    document: &Document,
    missing: &[&NamedPath<'a>],
) -> HashSet<&'a str> {
    let mut folders = HashSet::new();
    for named in missing.iter().filter(|named| named.mention.shape != Shape::File) {
        let span = document.span_of(named.mention.written);
        let Surroundings { before, after } =
            document.around(&document.passages[named.passage], &span);
        if PASSING_FOLDERS.contains(&name_of(named.mention.path))
            || before.has(FOR_A_WHILE)
            || after.has(FOR_A_WHILE)
        {
            folders.insert(named.mention.path);
        }
    }
    folders
}

/// A path that was not found, with all that bears on whether the text is wrong.
struct MissingPath<'a> {
    document: &'a Document,
    named: &'a NamedPath<'a>,
    resolver: Resolver<'a>,
    sentence: Surroundings,
    /// Whether a list item or a table row starts with it.
    heads_an_entry: bool,
    /// Whether most entries of that list or table start with a path that is there.
    is_among_real_paths: bool,
}

impl MissingPath<'_> {
    fn contradiction(&self) -> Option<Contradiction> {
        let mention = &self.named.mention;
        let passage = &self.document.passages[self.named.passage];
        let exemption = exemptions::of_sentence(&self.sentence)
            .max(exemptions::of_section(self.document, passage));
        if exemption == Exemption::Absent
            || self.resolver.find_from_base(mention.path).is_some()
            || self.resolver.is_unknowable(mention.path)
        {
            return None;
        }
        let is_asserted = exemption == Exemption::None
            && !is_stand_in(mention.path)
            && self.named.standing != Standing::Sample;
        let former = self.former_path(is_asserted);
        if former.is_none() && !(is_asserted && self.is_meant_as_ours()) {
            return None;
        }
        let span = self.document.span_of(mention.written);
        let (evidence, replacement) = self.resolver.explain(mention, former.as_deref());
        Some(Contradiction {
            claim: Claim::Path,
            line: self.document.line_of(span.start),
            span,
            subject: mention.written.to_owned(),
            evidence,
            replacement,
            certainty: self.certainty(former.is_some()),
        })
    }

    fn certainty(&self, was_there: bool) -> Certainty {
        let NamedPath { mention, standing, passage, .. } = self.named;
        if *standing == Standing::Target {
            return if was_there { Certainty::Proven } else { Certainty::Direct };
        }
        // In the middle of a sentence, a lone `commands/` is more often a remark on the past.
        let is_passing_remark = mention.shape == Shape::Folder
            && mention.is_bare()
            && !self.heads_an_entry
            && !self.is_pointed_at()
            && !self.sentence.before.ends_with(&["in", "under", "at", "to"]);
        if (was_there && is_passing_remark)
            || exemptions::is_a_log_entry(self.document, &self.document.passages[*passage])
        {
            return Certainty::Doubtful;
        }
        Certainty::of(was_there, self.may_be_right())
    }

    /// The removed path that the text meant, if git knows one.
    fn former_path(&self, is_asserted: bool) -> Option<String> {
        let mention = &self.named.mention;
        let is_specific = !mention.is_bare() && !is_stand_in(mention.path);
        let may_be_words = self.named.standing == Standing::Plain && mention.shape == Shape::Open;
        let before = &self.document.text[..self.document.span_of(mention.written).start];
        let may_be_a_url = before.ends_with('/')
            && !has_extension(mention.path)
            && mention.written == mention.path;
        if may_be_words || may_be_a_url || !(is_asserted || is_specific) {
            return None;
        }
        self.resolver.once_was(mention.path).filter(|former| self.is_telling(former))
    }

    /// Whether a removed path is more than a namesake. Any repository once had some `utils/`.
    fn is_telling(&self, former: &str) -> bool {
        let mention = &self.named.mention;
        // The branch `origin/main` also ends a path in somebody's test data.
        if mention.shape == Shape::Open && mention.path.starts_with("origin/") {
            return false;
        }
        if !mention.is_bare() {
            return true;
        }
        if mention.shape == Shape::Folder {
            return self.resolver.bases.iter().any(|base| base == parent_of(former));
        }
        let is_distinctive = self.resolver.bases.iter().any(|base| base == parent_of(former))
            || is_source(former)
            || extension(former) == "md"
            || name_of(former).contains(['-', '_']);
        is_distinctive && !COMMON_NAMES.contains(&name_of(former))
    }

    /// Whether a path that git never saw is meant as a path of this repository.
    fn is_meant_as_ours(&self) -> bool {
        let NamedPath { mention, standing, .. } = self.named;
        let is_code = *standing >= Standing::Code;
        let is_hidden = mention.path.starts_with('.');
        match mention.shape {
            Shape::Partial => return false,
            Shape::File if *standing == Standing::Target => return true,
            // It may be in a checkout beside this one.
            _ if mention.path.starts_with("..") && !self.is_anchored() => return false,
            Shape::Open => return is_code && self.is_package(),
            Shape::Folder if !is_code => {
                let parent = self.resolver.find_from_base(parent_of(mention.path));
                return !mention.is_bare() && parent.is_some();
            }
            Shape::Folder | Shape::File => {}
        }
        let repo = self.resolver.repo;
        if mention.shape == Shape::Folder
            && repo.is_new()
            && !is_hidden
            && (!mention.is_bare() || self.heads_an_entry)
        {
            return true;
        }
        if mention.is_bare() {
            return is_code && !is_hidden && (self.is_among_real_paths || self.is_pointed_at());
        }
        if self.is_among_real_paths || self.is_anchored() || self.is_pointed_at() {
            return true;
        }
        if is_code && mention.shape == Shape::File && self.has_moved_namesake() {
            return true;
        }
        // In running text, a long history would have known a path of ours.
        mention.shape == Shape::File
            && (repo.history().is_young() || self.heads_an_entry)
            && is_code
            && !is_hidden
            && !self.resolver.is_abbreviation(mention.path)
    }

    /// Whether a path that git never saw may be right all the same.
    fn may_be_right(&self) -> bool {
        let path = self.named.mention.path;
        (self.resolver.may_be_made(self.named.mention.written)
            && !self.is_pointed_at()
            && !self.has_moved_namesake())
            || self.resolver.leaves_out_the_middle(path)
            || (!self.resolver.repo.is_new() && self.may_lie_elsewhere())
    }

    /// Whether it may be an example, a place for files to come, or part of another project.
    fn may_lie_elsewhere(&self) -> bool {
        let grandparent = parent_of(parent_of(self.named.mention.path));
        self.named.is_operand
            || self.sentence.before.ends_with(DESTINATIONS)
            || (grandparent.contains('/') && self.resolver.find(grandparent).is_none())
    }

    /// Whether the sentence sends the reader to the path, or calls it an entry point.
    fn is_pointed_at(&self) -> bool {
        let Surroundings { before, after } = &self.sentence;
        before.has(ENTRY_POINT)
            || after.first(5).has(ENTRY_POINT)
            || before.ends_with(POINTERS)
            || POINTERS_IN_CHINESE
                .iter()
                .any(|word| before.as_str().trim_end_matches([' ', '_', '(']).ends_with(word))
            || POINTERS_AFTER
                .iter()
                .any(|word| after.as_str().trim_start_matches([' ', '_']).starts_with(word))
            || (before.ends_with(&["in"])
                && is_source(self.named.mention.path)
                && self.resolver.repo.is_new())
    }

    /// Whether the repository has one file of this name, and the name is too special for chance.
    fn has_moved_namesake(&self) -> bool {
        let path = self.named.mention.path;
        let name = name_of(path);
        name.contains(['-', '_'])
            && !COMMON_NAMES.contains(&name)
            && self.resolver.repo.ending_with(name).count() == 1
            && !self.resolver.is_abbreviation(path)
    }

    /// Whether the start of the path is a folder of this repository.
    fn is_anchored(&self) -> bool {
        let path = self.named.mention.path;
        let first = path.split('/').find(|segment| *segment != "..").unwrap_or(path);
        let start = &path[..path.find(first).unwrap_or(0) + first.len()];
        self.resolver.find_from_base(start).is_some()
            || USUAL_FOLDERS.contains(&start)
            || self.resolver.find(parent_of(path)).is_some()
    }

    /// Whether words with a slash, and no extension, are a folder and not `read/write`.
    fn is_package(&self) -> bool {
        let path = self.named.mention.path;
        let parent = parent_of(path);
        !name_of(path).contains('.')
            && (parent.contains('/') || PACKAGE_HOLDERS.contains(&parent))
            && self.resolver.find_from_base(parent).is_some()
    }
}

/// The list or table whose entry starts with this mention.
fn listing_of(document: &Document, named: &NamedPath) -> Option<usize> {
    let passage = &document.passages[named.passage];
    let start = document.span_of(named.mention.written).start;
    let before = document.text.get(passage.span.start..start)?;
    if before.chars().all(|c| "`*[ ".contains(c)) { passage.group } else { None }
}

/// The folder that the passage's introduction or heading names.
fn introduced_folder(
    document: &Document,
    passage: &Passage,
    resolver: &Resolver,
) -> Option<String> {
    document
        .introductions(passage)
        .flat_map(|introduction| introduction.pieces.iter().rev())
        .filter_map(|piece| Mention::parse(document.slice(&piece.span)))
        .filter(|mention| mention.shape != Shape::File)
        .find_map(|mention| resolver.find(mention.path))
}
