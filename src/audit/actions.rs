//! What to do next, in order of gain.

use serde::Serialize;

use super::assessment::Audit;
use super::{rules, score};
use crate::ui::term::plural;

#[derive(Serialize)]
pub struct Action {
    /// The points that it wins back, before the score is held at 0.
    pub gain: usize,
    pub action: String,
}

pub fn recommended(audit: &Audit) -> Vec<Action> {
    let (fixable, manual): (Vec<_>, Vec<_>) = audit.findings.iter().partition(|f| f.edit.is_some());
    let mut actions = vec![Action {
        gain: fixable.iter().map(|finding| finding.severity.penalty()).sum(),
        action: format!(
            "Run `inctx audit --fix`, which corrects {}",
            plural(fixable.len(), "finding")
        ),
    }];
    for rule in rules::ALL {
        let found: Vec<_> = manual.iter().filter(|finding| finding.rule == rule.id).collect();
        let Some(first) = found.first() else { continue };
        let mut gain = found.iter().map(|finding| finding.severity.penalty()).sum();
        if rule.id == rules::LOADED {
            gain += score::overload(audit.project.load_map.most_lines());
        }
        let paths: std::collections::BTreeSet<_> =
            found.iter().map(|finding| &finding.path).collect();
        let more =
            if paths.len() > 1 { format!(" and {} more", paths.len() - 1) } else { String::new() };
        actions.push(Action { gain, action: format!("{} ({}{more})", rule.action, first.path) });
    }
    actions.retain(|action| action.gain > 0);
    actions.sort_by_key(|action| std::cmp::Reverse(action.gain));
    actions
}
