//! The client drops a broken import in silence, so its instructions are simply never seen.
//! `@alice`, `@scope/package` and anything in code or a comment are not imports.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::site::failed_imports;
use crate::audit::file::AuditedFile;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::AuditedProject;
use crate::audit::relative_path::relative_path;
use crate::audit::rules::definition::AuditRule;
use crate::claims::{ancestors, is_asserted, is_stand_in, join, parent_of};
use crate::edit::Splice;
use crate::instructions::imports::{self, Import};
use crate::instructions::near_miss::{self, Miss, NearMiss};
use crate::instructions::{Site, SkipCause, Skipped};
use crate::sys::paths;

pub const RULE: AuditRule = AuditRule {
    id: "import/missing",
    finds: "An import whose file is missing, or that looks right and loads nothing.",
    action: "Repair the imports that load nothing",
    check,
};

/// A longer passage is offered no edit.
const LONGEST_RESCANNED: usize = 4_000;

fn check(project: &AuditedProject) -> Vec<Finding> {
    let mut findings = misspelled(project);
    for (skipped, file, import) in failed_imports(project) {
        findings.extend(not_loaded(project, skipped, file, import));
    }
    for file in &project.files {
        if file.level.is_definition() {
            findings.extend(
                file.imports
                    .iter()
                    .filter_map(|import| absent_from_definition(project, file, import)),
            );
        } else if file.level.loads() {
            findings.extend(before_punctuation(project, file));
            if !file.is_sample() {
                findings.extend(link_saved_as_text(project, file));
            }
        }
    }
    findings
}

/// A skill or a command names a file from the project's folder, or from its own.
fn absent_from_definition(
    project: &AuditedProject,
    file: &AuditedFile,
    import: &Import,
) -> Option<Finding> {
    let repo = &project.repo;
    let written = import.path.trim_end_matches(|c: char| c.is_ascii_punctuation());
    let is_plain = !written.starts_with(['~', '/']) && !written.contains(['$', '<', '{', '[', '*']);
    if file.is_sample() || !import.looks_like_a_file() || !is_plain || is_stand_in(written) {
        return None;
    }
    let importer = repo.relative(file.real())?;
    let places: Vec<_> = [file.folder.as_deref()?, parent_of(&importer)]
        .iter()
        .filter_map(|base| join(base, written))
        .collect();
    if places.iter().any(|path| repo.exists(path) || repo.is_ignored(path)) {
        return None;
    }
    let passages = &file.document.passages;
    let passage = passages
        [..passages.partition_point(|passage| passage.span.start <= import.span.start)]
        .last()?;
    if !is_asserted(&file.document, passage, &import.span) {
        return None;
    }
    // A command may name a file that an earlier command writes, in a folder that is not there yet.
    let is_sure = places.iter().any(|path| {
        repo.once_held(path).contains(&path.as_str())
            || (written.contains('/') && repo.is_folder(parent_of(path)))
    });
    let message = format!("`@{}` loads nothing: the file does not exist", import.path);
    let fix = "Create the file, correct the path, or remove the mention.";
    Some(Finding::at(file, import.span.clone(), Severity::warning_if(is_sure), message, fix))
}

fn not_loaded(
    project: &AuditedProject,
    skipped: &Skipped,
    file: &AuditedFile,
    import: &Import,
) -> Option<Finding> {
    let (severity, fix) = match skipped.cause {
        SkipCause::Missing => return absent(project, file, import),
        SkipCause::Folder if import.path.contains('/') => (
            Severity::Info,
            "Import its files, or put the name in backticks if it is only a mention.",
        ),
        SkipCause::Denied => (Severity::Warning, "Narrow the deny rule, or remove the import."),
        SkipCause::FileType => {
            (Severity::Warning, "Move the text to a `.md` file, or tell Claude to read this one.")
        }
        SkipCause::Empty => (Severity::Info, "Fill the file, or remove the import."),
        SkipCause::ExternalOnDemand => (Severity::Warning, "Copy the file into the project."),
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
    // Only the passage is scanned again, or a file with many imports would be scanned for each.
    let document = &file.document;
    let above = &document.passages
        [..document.passages.partition_point(|passage| passage.span.start <= span.start)];
    let first_line =
        document.line_of(above.last().map_or(span.start, |passage| passage.span.start));
    let start = document.lines.span(first_line).start;
    let end = document.lines.span(document.line_of(span.end)).end;
    if end - start > LONGEST_RESCANNED {
        return None;
    }
    let before = document.text[start..span.start].trim_start();
    let edited = [before, &text, &document.text[span.end..end]].concat();
    let loads = imports::scan(&edited).iter().any(|import| import.target(file.real()) == target);
    loads.then_some(Splice { bytes: span, text })
}

fn absent(project: &AuditedProject, file: &AuditedFile, import: &Import) -> Option<Finding> {
    let repo = &project.repo;
    let span = import.span.clone();
    let inside = repo.relative(&import.target(file.real()));
    let message = format!("`@{}` loads nothing: the file does not exist", import.path);
    let homes = file.folder.iter().flat_map(|folder| ancestors(folder));
    let mut meant =
        homes.map(|home| repo.root().join(home).join(import.path.trim_start_matches('/')));
    let target = meant
        .find(|path| project.tree.is_file(path))
        .or_else(|| Some(repo.root().join(repo.renamed(inside.as_ref()?)?)));
    let Some(target) = target else {
        // Each person has their own copy of such a file, or none.
        let is_personal =
            import.path.starts_with("~/") || inside.is_some_and(|path| repo.is_ignored(&path));
        let is_a_folder = import.path.ends_with('/');
        let severity = if is_personal || is_a_folder { Severity::Info } else { Severity::Error };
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

/// The `@` words that name a file which exists, and that the client does not read as imports.
fn misspelled(project: &AuditedProject) -> Vec<Finding> {
    let mut confirmed: HashSet<_> = project
        .skipped
        .iter()
        .filter(|skipped| matches!(skipped.cause, SkipCause::NotAnImport(_)))
        .filter_map(|skipped| Some((skipped.importer.clone()?, skipped.path.clone())))
        .collect();
    let mut findings = Vec::new();
    for file in project.instruction_files() {
        if confirmed.is_empty() {
            break;
        }
        for miss in near_miss::scan(file.text()) {
            let site = Site { file: file.real().clone(), line: miss.line };
            if confirmed.remove(&(site, miss.target(file.real()))) {
                findings.push(respelled(file, miss));
            }
        }
    }
    findings
}

fn respelled(file: &AuditedFile, miss: NearMiss) -> Finding {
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
    let edit = edit_that_loads(file, miss.span.clone(), spaced, &miss.target(file.real()));
    Finding::at(file, miss.span, Severity::Warning, message, fix).with_edit(edit)
}

fn before_punctuation(project: &AuditedProject, file: &AuditedFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    for import in file.imports.iter().filter(|import| import.before_punctuation) {
        let target = import.target(file.real());
        if project.file_at(&project.tree.real(&target)).is_none() {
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
fn link_saved_as_text(project: &AuditedProject, file: &AuditedFile) -> Option<Finding> {
    let name = file.text().trim();
    let target = paths::normalize(&file.real().parent()?.join(name));
    if name.contains(['\n', '@'])
        || name.len() > 255
        || !project.tree.is_file(&target)
        || target == *file.real()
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
