//! Answers "was the rule there?" for each edit that Claude made in a project's sessions.
//!
//! 1. `replay` goes through each ledger, and notes what a context held when it asked for an edit.
//! 2. `subject` works out what the user means: a source file, or some [`rule::AskedRule`]s.
//! 3. `judge` pairs edits with rules, and `case` decides whether the rule was there. The ledger holds
//!    no text, so `texts` gets what was sent from the transcript, the disk or git, by its fingerprint.
//! 4. `answer` holds the result, and `terminal` prints it.

mod answer;
mod case;
mod holdings;
mod judge;
mod phrase;
mod recorded;
mod replay;
mod rule;
mod subject;
mod terminal;
mod texts;

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use crate::session::{Surveys, find, many};
use crate::ui::term::plural;
pub use answer::Answer;
use judge::Judge;
use replay::Sessions;
use rule::AskedRules;
use subject::Subject;
use texts::Texts;

/// What the user asks.
pub struct WhyQuestion<'a> {
    pub subject: &'a str,
    /// The working directory, which names the project and from which a relative path starts.
    pub folder: &'a Path,
    pub since: Option<Timestamp>,
    /// The id of the only session to look at, or the start of that id.
    pub session: Option<&'a str>,
}

/// Reads the sessions, and judges each edit that the subject concerns.
pub fn answer(question: &WhyQuestion) -> Result<Answer> {
    let project = find::project(question.folder)?;
    let mut root = project.root;
    let mut targets = [project.sessions, project.unplaced].concat();
    if question.session.is_some() {
        let target = find::one(question.session, question.folder)?;
        if targets.iter().all(|known| known.id != target.id) {
            root = target.project().unwrap_or(root);
        }
        targets = vec![target];
    }

    let mut sessions = Sessions::new(question.since);
    let surveys = Surveys::default();
    let left_out = many::oldest_first(targets, question.since, &surveys, |session| {
        sessions.add(&session);
    });
    let rules = AskedRules::gather(&root, &sessions);
    let mut texts = Texts::new(&sessions.rows);
    let subject =
        Subject::resolve(question.subject, question.folder, &rules, &sessions, &mut texts)?;
    let edits = Judge::new(&subject, &rules, &mut texts).edits(&sessions);

    let mut notes = Vec::new();
    if sessions.with_unknown_subagents > 0 {
        notes.push(format!(
            "In {} the client was too old to record what subagents loaded, so their edits are left out.",
            plural(sessions.with_unknown_subagents, "session")
        ));
    }
    if texts.is_out_of_time() {
        notes.push("Git took too long, so some versions were not looked up.".to_owned());
    }
    Ok(Answer {
        subject: subject.summary(),
        project: root.to_string_lossy().into_owned(),
        since: question.since,
        sessions: sessions.all.len(),
        edits,
        notes,
        left_out,
    })
}
