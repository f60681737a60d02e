//! Where text about an area goes, by the repository's own habit.

use super::bench::{Bench, Source};
use crate::edit::linked_parent;
use crate::instructions::{Governs, Kind, imports};
use crate::text::prose::Words;
use crate::trim::change::{Operation, Outcome, line_end_of, with_line_ends};
use crate::trim::project::last_part;
use crate::trim::subject::{Area, Names};

/// The audit warns of a nested file and of a rule with more lines than these.
const MAX_NESTED_LINES: usize = 80;
const MAX_RULE_LINES: usize = 50;
/// An area with more than this percentage of a project's code is the project.
const MAX_SHARE: usize = 80;
const SMALL_PROJECT: usize = 30;

/// A build would publish or run any file in these folders.
#[rustfmt::skip]
const NO_PLACE_FOR_A_FILE: &[&str] = &[
    ".github", "assets", "content", "migrations", "pages", "public", "res", "static", "templates", "www",
];

/// The file that takes a section.
pub struct Destination {
    pub name: String,
    /// It is a new rule with this frontmatter. Otherwise the section is appended.
    frontmatter: Option<String>,
    /// A `CLAUDE.md` that is needed to import it.
    importer: Option<String>,
}

impl Destination {
    /// The nested file of a folder if there is room in it, and otherwise a new rule.
    pub fn find(
        bench: &Bench,
        names: &Names,
        source: &Source,
        area: &Area,
        section: &str,
    ) -> Option<Self> {
        let globs = globs_of(area, names);
        if let Area::Folder(folder) = area
            && !is_most_of_project(area, names)
            && let Some(nested) = Self::nested(bench, source, folder)
            && lines_so_far(bench, &nested.name) + section.lines().count() < MAX_NESTED_LINES
        {
            return Some(nested);
        }
        // Other agents read no rules, and what a scoped rule imports loads at launch all the same.
        let has_imports = imports::scan(section).iter().any(|import| import.looks_like_a_file());
        if source.is_for_all_agents() || has_imports || section.lines().count() > MAX_RULE_LINES {
            return None;
        }
        let heading = Words::new(section.lines().next()?).without(&["_", "(", "→", "bad"]).first(4);
        let area_name = match area {
            Area::Folder(folder) => last_part(folder),
            Area::Kind { name, .. } => name,
        };
        let mut stem = heading.as_str().replace(' ', "-");
        if stem.is_empty() || !stem.is_ascii() {
            stem = area_name.to_owned();
        }
        let stems =
            [stem.clone()].into_iter().chain((2..10).map(|number| format!("{stem}-{number}")));
        let name = stems
            .map(|stem| format!(".claude/rules/{stem}.md"))
            .find(|name| is_free(bench, name) && bench.operations_on(name).is_empty())?;
        let frontmatter = Some(format!("---\n{}---\n\n", paths_field(&globs?)));
        Some(Self { name, frontmatter, importer: None })
    }

    /// The operations that put a section here.
    pub fn take(&self, section: &str) -> Vec<Operation> {
        let line_end = line_end_of(section);
        let name = self.name.clone();
        let mut operations = vec![match &self.frontmatter {
            Some(frontmatter) => {
                let whole = format!("{frontmatter}{}\n", section.trim_end_matches(['\r', '\n']));
                Operation::Create(name, with_line_ends(&whole, line_end))
            }
            None => Operation::Append(name, section.to_owned()),
        }];
        let import = format!("@AGENTS.md{line_end}");
        operations.extend(self.importer.clone().map(|name| Operation::Create(name, import)));
        operations
    }

    fn nested(bench: &Bench, source: &Source, folder: &str) -> Option<Self> {
        let governs = Governs::Folder(bench.stage.project.root.join(folder));
        let [claude, agents] = ["CLAUDE.md", "AGENTS.md"].map(|name| format!("{folder}/{name}"));
        let loads = |name: &String| {
            bench.sources.iter().any(|own| {
                own.name == *name && own.loaded.governs == governs && own.is_handwritten()
            })
        };
        let existing = [&agents, &claude].into_iter().find(|name| loads(name));
        if let Some(name) = existing
            && (*name == agents || !source.is_for_all_agents())
        {
            let is_deleted =
                bench.operations_on(name).iter().any(|own| matches!(own, Operation::Delete(_)));
            return if is_deleted {
                None
            } else {
                Some(Self { name: name.clone(), frontmatter: None, importer: None })
            };
        }
        if !is_free(bench, &claude)
            || !is_free(bench, &agents)
            || folder.split('/').any(|part| NO_PLACE_FOR_A_FILE.contains(&part))
        {
            return None;
        }
        // The habit is the project's, so that two sections for one folder go to the same file.
        let Some(shared) =
            bench.sources.iter().find(|own| own.is_at_launch() && own.is_for_all_agents())
        else {
            return Some(Self { name: claude, frontmatter: None, importer: None });
        };
        let is_read_directly =
            shared.loaded.kind != Kind::Import && shared.loaded.found_as == shared.loaded.path;
        let importer = if is_read_directly { None } else { Some(claude) };
        Some(Self { name: agents, frontmatter: None, importer })
    }
}

/// The globs for an area, unless it is nearly all of the project or its name would be misread.
pub fn globs_of(area: &Area, names: &Names) -> Option<Vec<String>> {
    match area {
        Area::Kind { globs, .. } => Some(globs.clone()),
        Area::Folder(_) if is_most_of_project(area, names) => None,
        Area::Folder(folder) if folder.contains(|c| "[]{}*?!#,\"\\".contains(c)) => None,
        // The client takes `api/**` for a folder `api` at any depth.
        Area::Folder(folder) if names.is_ambiguous(folder) => Some(vec![format!("{folder}/**/*")]),
        Area::Folder(folder) => Some(vec![format!("{folder}/**")]),
    }
}

/// The `paths` field of a frontmatter, with its line end.
pub fn paths_field(globs: &[String]) -> String {
    globs.iter().fold("paths:\n".to_owned(), |field, glob| format!("{field}  - \"{glob}\"\n"))
}

/// A file of the area, whose touch must load the text.
pub fn sample_of(area: &Area, names: &Names) -> Option<String> {
    names.files_of(area).into_iter().find(|name| !name.ends_with(".md")).cloned()
}

fn is_most_of_project(area: &Area, names: &Names) -> bool {
    let is_code =
        |name: &&String| !name.starts_with('.') && !name.ends_with(".md") && name.contains('/');
    let all = names.project.files().iter().filter(is_code).count();
    all > SMALL_PROJECT
        && names.files_of(area).into_iter().filter(is_code).count() * 100 > all * MAX_SHARE
}

/// Whether a new file of this name would lie in the project and be shared with the team.
fn is_free(bench: &Bench, name: &str) -> bool {
    let project = bench.stage.project;
    project.root.join(name).symlink_metadata().is_err()
        && linked_parent(&project.root, name).is_none()
        && !project.ignores(name)
}

/// The lines of a file once all the actions so far have added to it.
fn lines_so_far(bench: &Bench, name: &str) -> usize {
    let mut operations = bench.operations_on(name);
    operations.retain(|operation| matches!(operation, Operation::Append(..)));
    let outcome = Outcome::of(&bench.originals, &operations, &[]);
    let text = outcome.0.get(name).and_then(Option::as_ref).or(bench.originals.get(name));
    text.map_or(0, |text| text.lines().count())
}
