//! `--format json`.

use serde_json::{Value, json};

use crate::audit::file::AuditedFile;
use crate::audit::finding::Finding;
use crate::audit::load_map::Load;
use crate::audit::{Audit, actions};

pub fn report(audit: &Audit) -> Value {
    let (project, score) = (&audit.project, audit.score());
    let file = |file: &AuditedFile| {
        json!({
            "path": file.path,
            "level": file.level,
            "lines": file.lines(),
            "tokens": file.tokens(),
            "modified": project.date_of(file),
            "imported_by": file.loaded.parent().map(|parent| project.shown(parent)),
        })
    };
    let load = |load: &Load| {
        json!({
            "folder": load.folder,
            "lines": load.lines,
            "tokens": load.tokens(&project.files),
            "files": load.files.iter().map(|at| &project.files[*at].path).collect::<Vec<_>>(),
            "other_folders": load.others,
        })
    };
    let finding = |finding: &Finding| {
        json!({
            "rule": finding.rule,
            "severity": finding.severity,
            "path": finding.path,
            "line": finding.line,
            "message": finding.message,
            "fix": finding.fix,
            "fixable": finding.edit.is_some(),
        })
    };
    json!({
        "score": score.points,
        "health": score.health(),
        "max_loaded": project.load_map.most_lines(),
        "max_loaded_in": project.load_map.heaviest().folder,
        "files": project.files.iter().map(file).collect::<Vec<_>>(),
        "load_map": project.load_map.0.iter().map(load).collect::<Vec<_>>(),
        "findings": audit.findings.iter().map(finding).collect::<Vec<_>>(),
        "actions": actions::recommended(audit),
    })
}
