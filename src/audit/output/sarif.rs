//! `--format sarif`: SARIF 2.1.0.

use serde_json::{Value, json};

use crate::audit::assessment::Audit;
use crate::audit::finding::{Finding, Severity};
use crate::audit::identity;
use crate::audit::rules::{self, AuditRule};

/// The audit as a SARIF log.
pub fn log(audit: &Audit) -> Value {
    let fingerprints = identity::fingerprints(&audit.project, &audit.findings);
    let results = audit.findings.iter().zip(fingerprints);
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "inctx",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules::ALL.iter().map(descriptor)),
            }},
            "results": Value::from_iter(results.map(|(one, print)| result(audit, one, &print))),
        }],
    })
}

fn descriptor(rule: &AuditRule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.finds },
        "fullDescription": { "text": format!("{} {}.", rule.finds, rule.action) },
        "help": { "text": rule.action },
    })
}

fn result(audit: &Audit, finding: &Finding, fingerprint: &str) -> Value {
    let uri = percent_encoded(&audit.project.path_from_root(&finding.path));
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": rules::ALL.iter().position(|rule| rule.id == finding.rule),
        "level": if finding.severity == Severity::Info { "note" } else { finding.severity.name() },
        "message": { "text": escaped(&format!("{}. {}", finding.message, finding.fix)) },
        "partialFingerprints": { "inctxFinding/v1": fingerprint },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": finding.line },
        }}],
    });
    if audit.base.is_some() {
        result["baselineState"] = if finding.is_new { "new" } else { "unchanged" }.into();
    }
    result
}

/// In a message, SARIF reads `{0}` as a placeholder and `[a](b)` as a link.
fn escaped(message: &str) -> String {
    message.replace('{', "{{").replace('}', "}}").replace("](", "\\](")
}

fn percent_encoded(path: &str) -> String {
    let mut encoded = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}
