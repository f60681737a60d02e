//! `--format sarif`: SARIF 2.1.0.

use serde_json::{Value, json};

use crate::audit::finding::{Finding, Severity};
use crate::audit::{Audit, rules};

pub fn log(audit: &Audit) -> Value {
    let rules = rules::ALL;
    let describe = |rule: &rules::Rule| json!({ "id": rule.id, "shortDescription": { "text": rule.finds }, "help": { "text": rule.action } });
    let result = |finding: &Finding| {
        let uri = percent_encoded(&audit.project.path_from_root(&finding.path));
        json!({
            "ruleId": finding.rule,
            "ruleIndex": rules.iter().position(|rule| rule.id == finding.rule),
            "level": if finding.severity == Severity::Info { "note" } else { finding.severity.name() },
            "message": { "text": format!("{}. {}", finding.message, finding.fix) },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
                "region": { "startLine": finding.line },
            }}],
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "inctx",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(describe).collect::<Vec<_>>(),
            }},
            "results": audit.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn percent_encoded(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    let encode =
        |byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
    path.bytes().map(encode).collect()
}
