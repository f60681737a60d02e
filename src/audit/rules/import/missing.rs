//! The client drops a broken import in silence, so its instructions are simply never seen.
//! `@alice`, `@scope/package` and anything in code or a comment are not imports.

use std::ops::Range;
use std::path::Path;

use super::site::import_of;
use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::Project;
use crate::audit::relative_path::relative_path;
use crate::audit::rules::definition::Rule;
use crate::edit::{Splice, spliced};
use crate::instructions::imports::{self, Import};
use crate::instructions::near_miss::{self, Miss};
use crate::instructions::{Cause, Skipped};
use crate::sys::paths;

pub const RULE: Rule = Rule {
    id: "import/missing",
    finds: "An import whose file is missing, or that looks right and loads nothing.",
    action: "Repair the imports that load nothing",
    check,
};

fn check(project: &Project) -> Vec<Finding> {
    let mut findings: Vec<_> =
        project.skipped.iter().filter_map(|skipped| not_loaded(project, skipped)).collect();
    for file in &project.files {
        findings.extend(before_punctuation(project, file));
        findings.extend(link_saved_as_text(file));
    }
    findings
}

fn not_loaded(project: &Project, skipped: &Skipped) -> Option<Finding> {
    if let Cause::NotAnImport(_) = skipped.cause {
        return misspelled(project, skipped);
    }
    let (file, import) = import_of(project, skipped)?;
    let (severity, fix) = match skipped.cause {
        Cause::Missing => return absent(project, file, import),
        Cause::Folder if import.path.contains('/') => (
            Severity::Info,
            "Import its files, or put the name in backticks if it is only a mention.",
        ),
        Cause::Denied => (Severity::Warning, "Narrow the deny rule, or remove the import."),
        Cause::FileType => {
            (Severity::Warning, "Move the text to a `.md` file, or tell Claude to read this one.")
        }
        Cause::Empty => (Severity::Info, "Fill the file, or remove the import."),
        Cause::ExternalOnDemand => (Severity::Warning, "Copy the file into the project."),
        _ => return None,
    };
    let message =
        format!("`@{}` loads nothing: {}", import.path, skipped.cause.describe(&project.dir));
    Some(Finding::at(file, import.span.clone(), severity, message, fix))
}

/// The edit, if the client then reads an import of `target` there.
fn edit_that_loads(
    file: &AuditedFile,
    span: Range<usize>,
    text: String,
    target: &Path,
) -> Option<Splice> {
    let line = file.document.line_of(span.start);
    let edit = Splice { bytes: span, text };
    let imports = imports::scan(&spliced(file.text(), [&edit]));
    imports
        .iter()
        .any(|import| import.line == line && import.target(file.real()) == target)
        .then_some(edit)
}

fn absent(project: &Project, file: &AuditedFile, import: &Import) -> Option<Finding> {
    let repo = &project.repo;
    let span = import.span.clone();
    let inside = repo.relative(&import.target(file.real()));
    let message = format!("`@{}` loads nothing: the file does not exist", import.path);
    let homes = file.folder.iter().flat_map(|folder| crate::claims::ancestors(folder));
    let mut meant =
        homes.map(|home| repo.root().join(home).join(import.path.trim_start_matches('/')));
    let target = meant
        .find(|path| path.is_file())
        .or_else(|| Some(repo.root().join(repo.renamed(inside.as_ref()?)?)));
    let Some(target) = target else {
        // Each person has their own copy of such a file, or none.
        let is_personal =
            import.path.starts_with("~/") || inside.is_some_and(|path| repo.is_ignored(&path));
        let severity = if is_personal { Severity::Info } else { Severity::Error };
        let fix = "Create the file, correct the path, or remove the import.";
        return (!file.is_sample()).then(|| Finding::at(file, span, severity, message, fix));
    };
    let target = paths::normalize(&target);
    let spelling =
        format!("@{}", relative_path(&target, file.real().parent()?).replace(' ', "\\ "));
    let fix = format!("Write `{spelling}`: an import starts from the folder of its own file.");
    Some(
        Finding::at(file, span.clone(), Severity::Error, message, fix)
            .with_edit(edit_that_loads(file, span, spelling, &target)),
    )
}

fn misspelled(project: &Project, skipped: &Skipped) -> Option<Finding> {
    let site = skipped.importer.as_ref()?;
    let file = project.file_at(&site.file)?;
    let mut misses = near_miss::scan(file.text()).into_iter();
    let miss =
        misses.find(|miss| miss.line == site.line && miss.target(file.real()) == skipped.path)?;
    let mut spaced = miss.spelling();
    if file.text()[..miss.span.start].ends_with(|c: char| !c.is_whitespace()) {
        spaced.insert(0, ' ');
    }
    if file.text()[miss.span.end..].starts_with(|c: char| !c.is_whitespace()) {
        spaced.push(' ');
    }
    let message = format!("`{}` is not loaded: {}", &file.text()[miss.span.clone()], miss.cause);
    let place = if miss.cause == Miss::Emphasis {
        "in a list item"
    } else {
        "with white space on both sides"
    };
    let fix = format!("Write `{}`, {place}.", miss.spelling());
    let edit = edit_that_loads(file, miss.span.clone(), spaced, &skipped.path);
    Some(Finding::at(file, miss.span, Severity::Warning, message, fix).with_edit(edit))
}

fn before_punctuation(project: &Project, file: &AuditedFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    for import in file.imports.iter().filter(|import| import.before_punctuation) {
        let target = import.target(file.real());
        if project.file_at(&paths::real(&target)).is_none() {
            continue;
        }
        let written = file.document.slice(&import.span);
        let message =
            format!("`{written}` touches the punctuation after it, so only recent clients load it");
        let fix = "Put a space after the path.";
        let edit = edit_that_loads(file, import.span.clone(), format!("{written} "), &target);
        findings.push(
            Finding::at(file, import.span.clone(), Severity::Info, message, fix).with_edit(edit),
        );
    }
    findings
}

/// Where symlinks are off, git makes a link into a file that holds its target's name.
fn link_saved_as_text(file: &AuditedFile) -> Option<Finding> {
    let name = file.text().trim();
    let target = paths::normalize(&file.real().parent()?.join(name));
    if name.contains(['\n', '@']) || name.len() > 255 || !target.is_file() || target == *file.real()
    {
        return None;
    }
    let span = file.document.span_of(name);
    let spelling = format!("@{}", name.replace(' ', "\\ "));
    let message = format!(
        "the file holds only the name `{name}`, like a link saved as text, so it imports nothing"
    );
    let finding =
        Finding::at(file, span.clone(), Severity::Error, message, format!("Write `{spelling}`."));
    Some(finding.with_edit(edit_that_loads(file, span, spelling, &target)))
}
