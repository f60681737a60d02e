//! Stops listing a project skill that is never used. It can still be called by its name.

use std::collections::BTreeSet;

use super::planner::{DraftAction, Planner};
use crate::client::plugins::Component;
use crate::edit::Splice;
use crate::instructions::listing::{Definition, Owner};
use crate::text::frontmatter;
use crate::trim::change::{Operation, TrimKind, line_end_of};
use crate::trim::replay::ReplayBasis;

/// A skill must have gone unused in this many sessions that listed it.
const MIN_SESSIONS: usize = 5;

/// Offers to unlist each project skill that no session has used.
pub fn propose(planner: &mut Planner) {
    if planner.replayer.past.replayed != ReplayBasis::Sessions {
        return;
    }
    for skill in planner.definitions.clone() {
        if skill.kind == Component::Skill
            && skill.owner == Owner::Project
            && skill.entry.is_some()
            && let Some(draft) = draft(planner, &skill)
        {
            planner.offer(draft);
        }
    }
}

fn draft(planner: &Planner, skill: &Definition) -> Option<DraftAction> {
    let past = planner.replayer.past;
    let name = planner.replayer.project.name_of(&skill.path)?;
    let text = planner.originals.get(&name)?;
    let activities = past.sessions.iter().map(|session| &session.activity);
    let used: BTreeSet<_> = activities.clone().flat_map(|activity| &activity.skills_used).collect();
    let was_opened =
        past.spots.iter().any(|spot| spot.path == skill.path || spot.path == skill.found_as);
    // An older client does not write its listing down.
    let chances = activities.filter(|activity| {
        activity.skills_listed.is_empty() || activity.skills_listed.contains(&skill.name)
    });
    let chances = chances.count();
    if used.contains(&skill.name)
        || was_opened
        || chances < MIN_SESSIONS
        || is_relied_on(planner, skill, &name)
    {
        return None;
    }
    let found = frontmatter::as_written(text)?;
    let mut fields = text[found.yaml.clone()].lines().filter_map(frontmatter::key_and_value);
    // A skill that the user cannot call would be out of everybody's reach.
    if fields
        .any(|field| matches!(field, ("user-invocable", "false") | ("disable-model-invocation", _)))
    {
        return None;
    }
    let field = format!("disable-model-invocation: true{}", line_end_of(text));
    let splice = Splice { bytes: found.yaml.end..found.yaml.end, text: field };
    let why = format!(
        "It was not used in any of {chances} sessions. Claude will no longer choose it, and /{} still runs it.",
        skill.name
    );
    let operations = vec![Operation::Splice(name.clone(), splice)];
    Some(DraftAction { kind: TrimKind::Unlist, file: name, why, operations, on_demand: None })
}

/// Whether an instruction, an agent or another skill names it, and so expects Claude to find it.
fn is_relied_on(planner: &Planner, skill: &Definition, own_file: &str) -> bool {
    let name = &skill.name;
    let spellings = [
        format!("`{name}`"),
        format!("/{name}"),
        format!("{name} skill"),
        format!("- {name}"),
        format!("skills: {name}"),
    ];
    let mut others = planner.originals.iter().filter(|(file, _)| *file != own_file);
    others.any(|(_, text)| spellings.iter().any(|spelling| text.contains(spelling)))
}
