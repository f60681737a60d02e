//! `--format json`.

use serde_json::{Value, json};

use crate::audit::actions;
use crate::audit::assessment::Audit;
use crate::audit::comparison::Weights;
use crate::audit::file::{AuditedFile, LoadRole};
use crate::audit::finding::Finding;
use crate::audit::load_map::FolderLoad;
use crate::audit::project::AuditedProject;
use crate::instructions::listing::Definition;

/// The object of `--format json`. `docs/audit.md` lists its fields.
pub fn report(audit: &Audit) -> Value {
    let project = &audit.project;
    let score = audit.score();
    let weights = Weights::of(project);
    let longest = project.load_map.most(|load| load.lines);
    let mut report = json!({
        "score": score.points,
        "health": score.health(),
        "lost_to_faults": score.lost_to_faults,
        "lost_to_size": score.lost_to_size,
        "launch_tokens": weights.launch,
        "listing_tokens": weights.listing,
        "max_loaded_tokens": weights.heaviest,
        "max_loaded_tokens_in": project.load_map.heaviest().folder,
        "max_loaded": longest.lines,
        "max_loaded_in": longest.folder,
        "files": Value::from_iter(project.instruction_files().iter().map(|one| file(project, one))),
        "definitions": Value::from_iter(project.definitions.iter().map(|one| definition(project, one))),
        "load_map": Value::from_iter(project.load_map.0.iter().map(|one| load(project, one))),
        "findings": Value::from_iter(audit.findings.iter().map(|one| finding(audit, one))),
        "actions": actions::recommended(audit),
    });
    if let Some(base) = &audit.base {
        report["base"] = json!({
            "ref": base.name,
            "launch_tokens": base.weights.launch,
            "listing_tokens": base.weights.listing,
            "max_loaded_tokens": base.weights.heaviest,
        });
    }
    report
}

fn file(project: &AuditedProject, file: &AuditedFile) -> Value {
    json!({
        "path": file.path,
        "level": file.level,
        "lines": file.lines(),
        "tokens": file.tokens(),
        "modified": project.date_of(file),
        "imported_by": file.imported_by.last().map(|site| project.shown(&site.file)),
    })
}

fn definition(project: &AuditedProject, definition: &Definition) -> Value {
    json!({
        "path": project.shown(&definition.path),
        "kind": LoadRole::of_definition(definition),
        "name": project.secrets.mask(&definition.name),
        "listed": definition.entry.is_some(),
    })
}

fn load(project: &AuditedProject, load: &FolderLoad) -> Value {
    json!({
        "folder": load.folder,
        "lines": load.lines,
        "tokens": load.tokens,
        "files": Value::from_iter(load.files.iter().map(|at| project.files[*at].path.as_str())),
        "other_folders": load.others,
    })
}

fn finding(audit: &Audit, finding: &Finding) -> Value {
    let mut object = json!({
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": finding.message,
        "fix": finding.fix,
        "fixable": finding.edit.is_some(),
    });
    if audit.base.is_some() {
        object["new"] = finding.is_new.into();
    }
    object
}
