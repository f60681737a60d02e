//! Chooses the files to send, and records each choice so that it is made once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::message::{self, Message};
use super::{Options, is_missing};
use crate::instructions::{Instruction, Loader};
use crate::lifecycle::{Found, Load, Observation, Source, reason};
use crate::session::{self, Session};

/// The text to add to the conversation. `changed` are the files that a shell command has just
/// changed, and `touched_now` those for which the client is about to load instructions itself.
pub fn decide(
    session: &mut Session,
    changed: &[PathBuf],
    touched_now: &[PathBuf],
    options: &Options,
) -> Option<String> {
    let loader = Loader::new(Path::new(session.state().project.as_ref()?));
    let paths_of = |touched| -> HashSet<_> {
        loader.touch(touched).files.into_iter().map(|f| f.path).collect()
    };
    let (governs_change, about_to_load) = (paths_of(changed), paths_of(touched_now));
    let awaited = session.state().files.iter().filter(|file| file.awaits_guard);
    let mut undecided: Vec<_> = awaited.map(|file| PathBuf::from(&file.path)).collect();
    let mut used = changed.to_vec();
    if !undecided.is_empty() {
        used.extend(session.recent_touches(options.recent_turns));
    }

    let mut plan = Plan::new(options.max_tokens.saturating_sub(session.state().guard_tokens));
    let mut wanted: HashSet<_> = undecided.iter().cloned().chain(governs_change).collect();
    for file in loader.touch(&used).files {
        if !wanted.contains(&file.path)
            && !file.parent().is_some_and(|parent| wanted.contains(parent))
        {
            continue;
        }
        wanted.insert(file.path.clone());
        let was_awaited = undecided.contains(&file.path);
        let known = session.state().file(&file.path.to_string_lossy());
        let is_allowed = |path: &Path| options.allow(path, loader.cwd());
        let verdict = if !is_missing(session, &file) || changed.contains(&file.path) {
            Err("in_context")
        } else if about_to_load.contains(&file.path) {
            Err("client_loads_it")
        } else if !is_allowed(&file.path)
            || !file.imported_by.iter().all(|site| is_allowed(&site.file))
        {
            Err("filtered")
        } else if known.is_some_and(|known| known.was_requested) {
            Err("requested")
        } else {
            plan.add(&file, was_awaited)
        };
        undecided.retain(|path| *path != file.path);
        if let (Err(why), true) = (verdict, was_awaited) {
            plan.skip(&file.path, why);
        }
    }
    undecided.iter().for_each(|path| plan.skip(path, "not_used_lately"));
    session.record(Source::Disk, [Observation::Found(plan.found)]);
    session.record(Source::Guard, plan.choices);
    plan.message.into_text()
}

struct Plan {
    message: Message,
    is_full: bool,
    tokens_left: u64,
    found: Vec<Found>,
    choices: Vec<Observation>,
}

impl Plan {
    fn new(tokens_left: u64) -> Self {
        Self {
            message: Message::default(),
            is_full: false,
            tokens_left,
            found: Vec::new(),
            choices: Vec::new(),
        }
    }

    /// Sends a file now, asks for it to be read, or leaves it for the next hook.
    fn add(&mut self, file: &Instruction, was_awaited: bool) -> Result<(), &'static str> {
        let found = session::describe(file);
        let (path, tokens, hash) = (found.path.clone(), found.on_disk.tokens, found.on_disk.hash);
        if tokens > self.tokens_left {
            return Err("over_budget");
        }
        let whole = message::whole(&file.path, &file.text);
        let is_whole = whole.is_some();
        let block = whole.unwrap_or_else(|| message::request_to_read(&file.path));
        // Once one has to wait, so do the rest, and the most recently used still come first.
        self.is_full = self.is_full || !self.message.add(&block);
        self.choices.extend(match (self.is_full, is_whole) {
            (true, _) => (!was_awaited)
                .then_some(Observation::Deferred { path, trigger: name(&file.trigger) }),
            (false, false) => Some(Observation::Requested { path }),
            (false, true) => {
                self.tokens_left -= tokens;
                Some(Observation::Load(Load {
                    path,
                    kind: file.kind,
                    reason: reason::GUARD.to_owned(),
                    trigger: name(&file.trigger),
                    importer: found.importer.clone(),
                    launch: false,
                    tokens,
                    hash,
                    cut: file.cut,
                }))
            }
        });
        self.found.push(found);
        Ok(())
    }

    fn skip(&mut self, path: &Path, why: &'static str) {
        self.choices.push(Observation::Skipped { path: path.to_string_lossy().into_owned(), why });
    }
}

fn name(path: &Option<PathBuf>) -> Option<String> {
    path.as_ref().map(|path| path.to_string_lossy().into_owned())
}
