//! Turns a transcript's facts into observations: real paths, tokens, reasons and triggers.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use jiff::Timestamp;

use super::Session;
use super::edits::Judge;
use crate::client::folders;
use crate::client::transcript::{Arrival, Fact, Place, SentFile, ToolCall};
use crate::cost::tokens;
use crate::instructions::{Kind, sent};
use crate::lifecycle::{Load, Observation, Origin, Source, State, reason};
use crate::sys::{clock, paths, read};
use crate::text::shell;

pub(super) enum Stop {
    /// A hook that the client waits for leaves new text to the next caller that can afford it.
    NeedsTokenizer,
    Io(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Whether a file that was opened like any other is an instruction file.
pub(super) fn is_instruction(state: &State, path: &str) -> bool {
    let by_name = || path.ends_with("AGENTS.md") || Kind::by_name(Path::new(path)).is_some();
    state.file(path).is_some() || (path.ends_with(".md") && by_name())
}

pub(super) fn real(path: &str) -> String {
    paths::real(&folders::file_behind(path)).to_string_lossy().into_owned()
}

/// Lives for one read, and remembers what is slow to find out.
pub(super) struct Interpreter {
    may_tokenize: bool,
    tokens: HashMap<u64, u64>,
    real_paths: HashMap<String, String>,
    judge: Judge,
}

impl Interpreter {
    pub fn new(may_tokenize: bool) -> Self {
        Self {
            may_tokenize,
            tokens: HashMap::new(),
            real_paths: HashMap::new(),
            judge: Judge::default(),
        }
    }

    pub fn take(
        &mut self,
        session: &mut Session,
        place: Place,
        facts: &mut Vec<Fact>,
    ) -> Result<(), Stop> {
        let time = place.time.unwrap_or_else(clock::now);
        let origin = Origin {
            source: Source::Transcript,
            time,
            row: Some(place.row),
            offset: Some(place.offset),
        };
        let is_known =
            session.state().read_through.as_ref().is_some_and(|last| place.offset < last.offset);
        for fact in facts.drain(..) {
            session.memory.cursor.notes.take(&fact, &session.memory.lifecycle.state);
            match fact {
                // The ledger has this row's events, and only the notes were lost.
                _ if is_known => {}
                Fact::Client(version) => session.observe(Observation::Client(version), &origin),
                Fact::Prompt => session.observe(Observation::Prompt, &origin),
                Fact::Request(request) => session.observe(Observation::Request(request), &origin),
                Fact::TurnEnd => session.observe(Observation::TurnEnd, &origin),
                Fact::Files { arrival, files } => self.files(session, arrival, files, &origin)?,
                Fact::Call(_) => {}
                Fact::Ran { call, asked, started, failed } => {
                    self.ran(session, &call, asked, started, failed, &origin);
                }
                Fact::Read(file) => {
                    let load = self.load(session, file, reason::READ)?;
                    session.observe(Observation::Load(load), &origin);
                }
                Fact::Printed { call, output } => {
                    for file in printed_files(session.state(), &call, &output) {
                        let load = self.load(session, file, reason::READ)?;
                        session.observe(Observation::Load(load), &origin);
                    }
                }
                Fact::Compaction { trigger, kept } => {
                    session.observe(Observation::Compaction { trigger, kept }, &origin);
                }
                Fact::Rewind { to, from } => {
                    let mut copies = session.state().confirmed_copies();
                    copies.retain(|(_, copy)| copy.id.offset >= from);
                    copies.extend(session.copies_at(to));
                    session.observe(Observation::Rewind(copies), &origin);
                }
            }
        }
        Ok(())
    }

    fn files(
        &mut self,
        session: &mut Session,
        arrival: Arrival,
        files: Vec<SentFile>,
        origin: &Origin,
    ) -> Result<(), Stop> {
        let mut loads = Vec::new();
        for file in files {
            let why = match arrival {
                Arrival::Launch | Arrival::LaunchChanges => reason::SESSION_START,
                Arrival::OnDemand if file.importer.is_some() => reason::INCLUDE,
                Arrival::OnDemand if file.has_globs => reason::GLOB,
                Arrival::OnDemand => reason::NESTED,
                Arrival::Restored => reason::RESTORE,
                Arrival::Mentioned => reason::MENTION,
                Arrival::Guard => reason::GUARD,
            };
            let mut load = self.load(session, file, why)?;
            load.launch = why == reason::SESSION_START;
            if arrival == Arrival::OnDemand {
                let notes = &session.memory.cursor.notes;
                load.trigger = notes.trigger_of(&load.path);
                if let Some(edit) = notes.edit_shown_blind(&load, session.state()) {
                    session.observe(edit, origin);
                }
            }
            loads.push(load);
        }
        if arrival == Arrival::Launch {
            session.observe(Observation::Launch(loads), origin);
        } else {
            loads.into_iter().for_each(|load| session.observe(Observation::Load(load), origin));
        }
        Ok(())
    }

    fn load(&mut self, session: &Session, file: SentFile, why: &str) -> Result<Load, Stop> {
        let hash = tokens::fingerprint(&file.text);
        let tokens = match self.tokens.get(&hash) {
            Some(&tokens) => tokens,
            None if self.may_tokenize => tokens::count_cached(&file.text),
            None => tokens::cached(&file.text).ok_or(Stop::NeedsTokenizer)?,
        };
        self.tokens.insert(hash, tokens);
        let path = self.real(&file.path);
        let kind = match session.state().file(&path) {
            Some(known) => known.kind,
            None => guess_kind(&file),
        };
        let (text, has_cut_note) = sent::without_cut_note(&file.text);
        Ok(Load {
            path,
            kind,
            reason: why.to_owned(),
            trigger: None,
            importer: file.importer.as_deref().map(|path| self.real(path)),
            launch: false,
            tokens,
            hash: if has_cut_note { tokens::fingerprint(text) } else { hash },
            cut: file.cut || has_cut_note,
        })
    }

    fn real(&mut self, path: &str) -> String {
        self.real_paths.entry(path.to_owned()).or_insert_with(|| real(path)).clone()
    }

    fn ran(
        &mut self,
        session: &mut Session,
        call: &ToolCall,
        asked: u64,
        started: Option<Timestamp>,
        failed: bool,
        origin: &Origin,
    ) {
        // A command that fails may have changed files first.
        if (failed && call.path().is_some()) || !session.state().knows_its_loads() {
            return;
        }
        let during = started.map(|started| started..=origin.time);
        for edit in self.judge.blind_edits(session, call, during, Some(asked)) {
            session.observe(edit, origin);
        }
    }
}

fn guess_kind(file: &SentFile) -> Kind {
    let path = Path::new(&file.path);
    match Kind::by_name(path) {
        _ if file.is_memory => Kind::Memory,
        _ if file.importer.is_some() => Kind::Import,
        _ if file.is_rule || file.has_globs => Kind::Rule,
        Some(kind) => kind,
        None if path.ends_with("AGENTS.md") && !file.as_plain_file => Kind::ClaudeMd,
        None => Kind::Import,
    }
}

/// The instruction files that a shell command names and whose whole text is in its output.
fn printed_files(state: &State, call: &ToolCall, output: &str) -> Vec<SentFile> {
    let ToolCall::Shell { command, cwd } = call else { return Vec::new() };
    let named = shell::arguments(command, Path::new(cwd), &[]).into_iter().flat_map(shell::expand);
    let file = |path: std::path::PathBuf| {
        let name = path.to_str().filter(|name| is_instruction(state, name))?;
        let on_disk = read::text(&path, sent::MAX_FILE_BYTES).ok()?.content;
        let text = match on_disk.trim() {
            "" => return None,
            whole if shows_every_line(output, whole) => whole,
            // The file has changed since, so its output is the only record of it.
            _ if shell::is_plain_cat(command) && !output.starts_with(['<', '(']) => output,
            _ => return None,
        };
        Some(SentFile {
            path: name.to_owned(),
            text: text.to_owned(),
            as_plain_file: true,
            ..SentFile::default()
        })
    };
    named.filter_map(file).collect()
}

/// In order, and whatever stands between them, such as the numbers of `cat -n`.
fn shows_every_line(output: &str, text: &str) -> bool {
    let mut printed = output.lines();
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.all(|line| printed.any(|own| own.trim_end().ends_with(line)))
}
