//! Asks about each action at the terminal. Nothing is written until the last answer.

use std::io::{self, BufRead, Write};

use crate::dream::memory::Memory;
use crate::dream::plan::{self, Action, Kind};
use crate::dream::{Context, view};

enum Answer {
    Yes,
    No,
    /// Yes to every safe action from here on, and no to the rest.
    Safe,
    Quit,
}

/// The approved actions; none if the person quits.
pub fn each<'a>(
    out: &mut impl Write,
    offered: &[&'a Action],
    memory: &Memory,
    context: &Context,
) -> io::Result<Vec<&'a Action>> {
    let mut approved: Vec<&Action> = Vec::new();
    let mut takes_safe = false;
    // A merge is asked about after the date fixes that it needs.
    let mut ordered = offered.to_vec();
    ordered.sort_by_key(|action| (action.kind == Kind::Index, !action.needs.is_empty()));
    for (action, number) in ordered.into_iter().zip(1..) {
        if !action.needs.iter().all(|id| approved.iter().any(|other| other.id == *id)) {
            view::say(
                out,
                &format!(
                    "Skipping the merge into {}: it needs a date fix that was not approved.",
                    action.file
                ),
            )?;
            continue;
        }
        if !takes_safe {
            view::plan::action(out, number, action, &diff(action, &approved, memory, context))?;
            out.flush()?;
            match answer()? {
                Answer::Yes => approved.push(action),
                Answer::No => {}
                Answer::Safe => takes_safe = true,
                Answer::Quit => return Ok(Vec::new()),
            }
        }
        if takes_safe && action.safe {
            approved.push(action);
        }
    }
    Ok(approved)
}

/// The index is rebuilt for the notes that the earlier answers leave.
fn diff(action: &Action, approved: &[&Action], memory: &Memory, context: &Context) -> String {
    if action.kind != Kind::Index {
        return action.diff.clone();
    }
    let before = plan::outcome(memory, approved, &[], context);
    plan::diff_of_folders(&before, &plan::outcome(&before, &[action], &[], context))
}

fn answer() -> io::Result<Answer> {
    loop {
        write!(
            io::stderr(),
            "Take it? [y]es, [N]o, [s]afe ones from here on, [q]uit without any change: "
        )?;
        let mut line = String::new();
        if io::stdin().lock().read_line(&mut line)? == 0 {
            return Ok(Answer::Quit);
        }
        return Ok(match line.trim().to_lowercase().as_str() {
            "y" | "yes" => Answer::Yes,
            "" | "n" | "no" => Answer::No,
            "s" | "safe" => Answer::Safe,
            "q" | "quit" => Answer::Quit,
            _ => continue,
        });
    }
}
