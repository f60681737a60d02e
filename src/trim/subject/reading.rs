//! Finds the files that a text names, and the area that they have in common.

use std::collections::BTreeSet;

use super::area::Area;
use super::kinds::{self, Family, FileKind};
use super::mentions::{self, Names};
use super::places::{folders_down_to, is_place};
use super::titles::Title;
use crate::text::markdown::{Document, PassageKind};
use crate::trim::project::is_within;

/// A text whose title names no place must name this many files of one.
pub const MIN_MENTIONS: usize = 3;
/// It must name them in one of this many of its passages.
const MAX_PASSAGES_A_MENTION: usize = 5;
/// Any text names files of a folder that has more than this percentage of the code.
const MAX_SHARE_WITHOUT_TITLE: usize = 35;
/// This percentage of the files that it names must agree.
const AGREEMENT_WITHOUT_TITLE: usize = 90;

/// A rule or a section, ready to be judged.
pub struct Reading<'a> {
    pub names: &'a Names<'a>,
    pub document: &'a Document,
    /// A section has its heading, and a rule has its name too.
    pub titles: &'a [&'a str],
    pub topics: Vec<Title>,
    /// The files and folders that it names, apart from documents.
    pub mentioned: BTreeSet<String>,
    /// The passages that name any.
    mentioning_passages: usize,
}

/// The area that a text seems to be about, before the signs that it must stay are looked for.
pub struct Guess {
    pub area: Area,
    pub kind: Option<&'static FileKind>,
    pub evidence: String,
    pub is_titled: bool,
}

impl<'a> Reading<'a> {
    pub fn new(
        names: &'a Names<'a>,
        document: &'a Document,
        titles: &'a [&'a str],
        is_rule: bool,
    ) -> Self {
        let mut mentioned = BTreeSet::new();
        let mut mentioning_passages = 0;
        for passage in &document.passages {
            let found = names.in_text(document.slice(&passage.span));
            mentioning_passages += usize::from(!found.is_empty());
            mentioned.extend(found);
        }
        let topics = titles.iter().map(|title| Title::new(title, is_rule)).collect();
        Self { names, document, titles, topics, mentioned, mentioning_passages }
    }

    /// The area that the text itself points to, whatever its title.
    pub fn by_content(&self) -> Option<Guess> {
        self.stated_kind().or_else(|| self.common_area())
    }

    /// The endings, such as `*.tsx`, that the title or the first paragraph gives.
    fn stated_kind(&self) -> Option<Guess> {
        let first = self.document.passages.iter().find(|own| own.kind != PassageKind::Heading)?;
        let opening = format!("{} {}", self.titles.join(" "), self.document.slice(&first.span));
        let endings = mentions::endings_in(&opening);
        if endings != mentions::endings_in(&self.document.text) {
            return None;
        }
        let mut globs: Vec<_> = endings.iter().map(|ending| format!("**/*{ending}")).collect();
        globs.retain(|glob| self.names.matches_any(glob));
        let evidence = format!("it opens with {}", globs.join(", "));
        let name = endings.first()?.trim_start_matches('.').replace('.', "-");
        let area = Area::Kind { name, globs };
        let is_agreed =
            self.agrees(AGREEMENT_WITHOUT_TITLE, |name| self.names.overlaps(&area, name));
        if is_agreed && self.names.has_any(&area) {
            Some(Guess { area, kind: None, evidence, is_titled: false })
        } else {
            None
        }
    }

    /// The deepest folder, or else the kind, that the named files have in common.
    fn common_area(&self) -> Option<Guess> {
        if self.mentioned.len() < MIN_MENTIONS
            || self.mentioning_passages * MAX_PASSAGES_A_MENTION < self.document.passages.len()
        {
            return None;
        }
        let mut folders: Vec<_> =
            self.mentioned.iter().flat_map(|name| folders_down_to(name)).collect();
        folders.retain(|folder| {
            self.names.is_folder(folder)
                && self.agrees(AGREEMENT_WITHOUT_TITLE, |name| is_within(name, folder))
        });
        if let Some(folder) = folders.into_iter().max_by_key(|folder| folder.len()) {
            let area = Area::Folder(folder.to_owned());
            if !is_place(folder) || self.names.has_more_than(&area, MAX_SHARE_WITHOUT_TITLE) {
                return None;
            }
            let evidence =
                format!("it is about {folder}/{}", self.tally(|name| is_within(name, folder)));
            return Some(Guess { area, kind: None, evidence, is_titled: false });
        }
        let kind = FileKind::of_file(self.mentioned.first()?)?;
        let is_of_kind =
            |name: &str| FileKind::of_file(name).is_some_and(|own| own.name == kind.name);
        if !matches!(kind.family, Family::Tests | Family::Notation) || !self.agrees(100, is_of_kind)
        {
            return None;
        }
        let area =
            Area::Kind { name: kind.name.to_owned(), globs: kind.globs_in(self.names.project) };
        let evidence = format!("it is about {}{}", kind.name, self.tally(is_of_kind));
        Some(Guess { area, kind: Some(kind), evidence, is_titled: false })
    }

    /// Whether enough of the named files pass a test. Tests follow their code, so they never disagree.
    pub fn agrees(&self, percentage: usize, holds: impl Fn(&str) -> bool) -> bool {
        let inside = self.mentioned.iter().filter(|name| holds(name)).count();
        let outside = self.mentioned.iter().filter(|name| !holds(name) && !kinds::is_test(name));
        let all = inside + outside.count();
        inside * 100 >= all * percentage && inside * 2 >= self.mentioned.len()
    }

    /// The end of a sentence of evidence.
    pub fn tally(&self, holds: impl Fn(&str) -> bool) -> String {
        let inside: Vec<_> = self.mentioned.iter().filter(|name| holds(name)).collect();
        match (&inside[..], self.mentioned.len()) {
            ([], _) | ([_], 1) => ", and it names no file elsewhere".to_owned(),
            ([.., example], all) => {
                let count = inside.len();
                format!(", which has {count} of the {all} paths that it names, such as {example}")
            }
        }
    }
}
