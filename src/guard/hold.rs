//! `hold_edits`: refuses a blind Edit or Write once, and names what to read first.

use std::path::Path;
use std::time::Duration;

use super::context::{is_missing, settled};
use super::options::GuardOptions;
use super::permitted::Permitted;
use crate::client::payload::Payload;
use crate::instructions::{Instruction, Loader};
use crate::lifecycle::{Event, Observation, Witness};
use crate::session::{self, Budget, Health, Session};
use crate::sys::paths;

/// The reason to give Claude, if this edit is to be refused.
pub fn decide(payload: &Payload, edited: &str, options: &GuardOptions) -> Option<String> {
    let mut session = session::open_for_hook(payload, Duration::ZERO, None);
    let loader = Loader::new(Path::new(session.state().project()?));
    let mut governing = loader.touch(&[edited.into()]).files;
    let edited = paths::real(&loader.cwd().join(edited));
    governing.retain(|file| file.path != edited && options.allow(&file.path, loader.cwd()));
    if governing.is_empty() || !session.catch_up(Budget::GUARD_LOOKING) {
        return None;
    }
    session.commit();
    let permitted = Permitted::find(payload, &session, &loader);
    governing.retain(|file| permitted.covers(file));
    unread(&session, &governing)?;

    let mut session = settled(session, payload)?;
    let missing = unread(&session, &governing)?;
    let path = edited.to_string_lossy().into_owned();
    let mut was_refused = false;
    session.for_each_entry(|entry| {
        let is_of_path = matches!(&entry.event, Event::Held { path: held, .. } if *held == path);
        was_refused |= is_of_path && entry.agent == session.state().agent;
    });
    if was_refused {
        return None;
    }
    let why = format!(
        "This edit was not made, because the instructions that govern this file are not in the \
         context. They are in {}, which the Read tool can open. The same edit will not be held a \
         second time.",
        missing.iter().map(|file| paths::spell(file.as_ref())).collect::<Vec<_>>().join(" and ")
    );
    session.record_found(governing.iter().map(session::describe).collect());
    session.record(Witness::Guard, [Observation::Plain(Event::Held { path, missing })]);
    session.commit();
    // A refusal that could not be recorded would be repeated for ever.
    (session.health == Health::Recording).then_some(why)
}

/// The missing files, if there is one among them that no edit has been held for.
fn unread(session: &Session, governing: &[Instruction]) -> Option<Vec<String>> {
    let missing = governing.iter().filter(|file| is_missing(session, file));
    let missing: Vec<_> = missing.map(|file| file.path.to_string_lossy().into_owned()).collect();
    let is_new =
        |path: &String| !session.state().file(path).is_some_and(|file| file.guard.was_held);
    missing.iter().any(is_new).then_some(missing)
}
