//! Works out which files a text is about. Where the evidence is mixed, it is about none.
//!
//! `mentions` finds the files that a text names, `kinds` knows the kinds of file, and `stays` the
//! signs of a text that is needed before any file is touched.

mod area;
mod kinds;
mod mentions;
mod stays;

use std::collections::BTreeSet;

use super::project::{folder_of, is_within, last_part};
use crate::text::markdown::{Document, PassageKind};
use crate::text::prose::Words;
pub use area::Area;
use kinds::FileKind;
pub use mentions::Names;
pub use stays::is_binding_heading;

/// A text whose title names no place must name this many files of one.
const MIN_MENTIONS: usize = 3;
/// It must name them in one of this many of its passages.
const MAX_PASSAGES_A_MENTION: usize = 5;
const MAX_TITLE_WORDS: usize = 4;
/// This percentage of the files that a text names must agree, with a title that does and without.
const AGREEMENT_WITH_TITLE: usize = 80;
const AGREEMENT_WITHOUT_TITLE: usize = 90;

/// What is in these folders is used or run from everywhere else, so text about it is needed there.
#[rustfmt::skip]
const USED_FROM_OUTSIDE: &[&str] = &[
    "bin", "common", "config", "constants", "core", "doc", "docs", "helpers", "hooks", "lib",
    "scripts", "shared", "tools", "types", "ui", "util", "utils",
    "fixtures", "i18n", "images", "locales", "messages", "public", "screenshots", "specs",
];

/// The files that a text is about, and how we know.
pub struct Subject {
    pub area: Area,
    pub evidence: String,
    /// The title itself names the area.
    pub is_titled: bool,
}

/// A rule or a section, ready to be judged.
struct Reading<'a> {
    names: &'a Names<'a>,
    document: &'a Document,
    title: &'a str,
    /// The files and folders that it names, apart from documents.
    mentioned: BTreeSet<String>,
    /// The passages that name any.
    mentioning_passages: usize,
}

/// The subject of a whole document. `title` has its heading, and a rule's name on a second line.
pub fn of(names: &Names, document: &Document, title: &str) -> Option<Subject> {
    let mut reading =
        Reading { names, document, title, mentioned: BTreeSet::new(), mentioning_passages: 0 };
    for passage in &document.passages {
        let found = names.in_text(document.slice(&passage.span));
        reading.mentioning_passages += usize::from(!found.is_empty());
        reading.mentioned.extend(found);
    }
    let titled = reading.titled_folder().or_else(|| reading.titled_kind());
    let subject = titled.or_else(|| reading.stated_kind()).or_else(|| reading.common_area())?;
    let verdict =
        stays::Case { names, document, title, area: &subject.area, is_titled: subject.is_titled };
    if verdict.must_stay() { None } else { Some(subject) }
}

impl Reading<'_> {
    /// A folder that the title names, by its path or by its last part.
    fn titled_folder(&self) -> Option<Subject> {
        let spelled = self.names.in_text(self.title);
        let mut folders: Vec<_> = spelled.iter().map(String::as_str).collect();
        folders.retain(|name| self.names.is_folder(name));
        if folders.is_empty() {
            // One word of a long title says little.
            let mut titles: Vec<_> = self.title.lines().map(Words::new).collect();
            titles.retain(|words| words.count() <= MAX_TITLE_WORDS);
            let above = self.mentioned.iter().flat_map(|name| folders_down_to(name));
            folders = above.filter(|name| self.names.is_folder(name)).collect();
            folders.retain(|name| {
                let is_named =
                    titles.iter().any(|words| words.has(&[Words::new(last_part(name)).as_str()]));
                is_named && (self.mentioned.len() >= MIN_MENTIONS || self.mentioned.contains(*name))
            });
            // Without this, "Tests" would be about one folder of tests among many.
            folders.retain(|name| !kinds::is_test(&format!("{name}/")));
        }
        let folder = folders.into_iter().find(|folder| {
            is_place(folder) && self.agrees(AGREEMENT_WITH_TITLE, |name| is_within(name, folder))
        })?;
        let evidence =
            format!("its title names {folder}/{}", self.tally(|name| is_within(name, folder)));
        Some(Subject { area: Area::Folder(folder.to_owned()), evidence, is_titled: true })
    }

    /// A kind of file that the title names, or that all the examples of a style guide are in.
    fn titled_kind(&self) -> Option<Subject> {
        let (kind, sign) = match self.title.lines().find_map(FileKind::named_in) {
            Some(kind) => (kind, "its title names"),
            None => (FileKind::of_style_guide(self.title, self.document)?, "all its examples are"),
        };
        let area =
            Area::Kind { name: kind.name.to_owned(), globs: kind.globs_in(self.names.project) };
        let holds = |name: &str| self.names.overlaps(&area, name);
        let is_agreed = kind.is_tests() || !kind.is_contradicted_by(self.document);
        if !is_agreed || !self.names.has_any(&area) || !self.agrees(AGREEMENT_WITH_TITLE, holds) {
            return None;
        }
        let evidence = format!("{sign} {}{}", kind.name, self.tally(holds));
        Some(Subject { area, evidence, is_titled: true })
    }

    /// The endings, such as `*.tsx`, that the title or the first paragraph gives.
    fn stated_kind(&self) -> Option<Subject> {
        let first = self.document.passages.iter().find(|own| own.kind != PassageKind::Heading)?;
        let opening = format!("{} {}", self.title, self.document.slice(&first.span));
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
            Some(Subject { area, evidence, is_titled: false })
        } else {
            None
        }
    }

    /// The deepest folder, or else the ending, that the named files have in common.
    fn common_area(&self) -> Option<Subject> {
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
            let evidence =
                format!("it is about {folder}/{}", self.tally(|name| is_within(name, folder)));
            let area = Area::Folder(folder.to_owned());
            return if is_place(folder) {
                Some(Subject { area, evidence, is_titled: false })
            } else {
                None
            };
        }
        let kind = FileKind::of_file(self.mentioned.first()?)?;
        let area =
            Area::Kind { name: kind.name.to_owned(), globs: kind.globs_in(self.names.project) };
        let is_of_kind =
            |name: &str| FileKind::of_file(name).is_some_and(|own| own.name == kind.name);
        if !kind.is_special() || !self.agrees(100, is_of_kind) {
            return None;
        }
        Some(Subject {
            area,
            evidence: format!("it is about {}{}", kind.name, self.tally(is_of_kind)),
            is_titled: false,
        })
    }

    /// Whether enough of the named files pass a test. Tests follow their code, so they never disagree.
    fn agrees(&self, percentage: usize, holds: impl Fn(&str) -> bool) -> bool {
        let inside = self.mentioned.iter().filter(|name| holds(name)).count();
        let outside = self.mentioned.iter().filter(|name| !holds(name) && !kinds::is_test(name));
        let all = inside + outside.count();
        inside * 100 >= all * percentage && inside * 2 >= self.mentioned.len()
    }

    /// The end of a sentence of evidence.
    fn tally(&self, holds: impl Fn(&str) -> bool) -> String {
        let inside: Vec<_> = self.mentioned.iter().filter(|name| holds(name)).collect();
        let Some(example) = inside.last() else { return ", and it names no other file".to_owned() };
        let (inside, all) = (inside.len(), self.mentioned.len());
        format!(", as with {inside} of the {all} paths that it names, such as {example}")
    }
}

/// A name with each folder above it, the outermost first.
fn folders_down_to(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(at, _)| &name[..at]).chain([name])
}

/// Whether work on a folder's subject means touching its files.
fn is_place(folder: &str) -> bool {
    let is_hidden = folder.starts_with('.') && folder != ".github/workflows";
    let is_used_from_outside = [folder, folder_of(folder)]
        .iter()
        .any(|own| USED_FROM_OUTSIDE.contains(&last_part(own).to_lowercase().as_str()));
    !is_hidden && !is_used_from_outside
}
