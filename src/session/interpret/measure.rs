//! Counts the tokens of an injected text, and sorts it into files and bundles of items.

use std::collections::HashMap;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::hidden::KnownTexts;
use super::owner::OwnerFinder;
use crate::client::item_kind::ItemKind;
use crate::client::transcript::{Arrival, Injected, InjectedPart, SentFile};
use crate::cost::tokens;
use crate::instructions::{Kind, sent};
use crate::lifecycle::{Bundle, Hash, Item, Load, reason};
use crate::session::budget::{Stop, TokenizerUse};
use crate::session::paths::{in_project, is_instruction, is_named, kind_by_name, real};
use crate::session::records::Measured;
use crate::session::store::Session;

/// A shorter notice of the client's is estimated and not counted. Some come with every request and
/// differ each time, and each would make a redraw start the tokenizer.
const SHORT_NOTICE_BYTES: usize = 256;
const BYTES_PER_TOKEN: usize = 3;

/// Measures texts, and remembers for one read what is slow to find out.
pub(super) struct Scales {
    tokenizer: TokenizerUse,
    tokens: HashMap<u64, u64>,
    real_paths: HashMap<String, String>,
    known_texts: KnownTexts,
    owners: OwnerFinder,
}

impl Scales {
    /// Begins with nothing counted. `tokenizer` says what to do about a text that is new.
    pub fn new(tokenizer: TokenizerUse) -> Self {
        Self {
            tokenizer,
            tokens: HashMap::new(),
            real_paths: HashMap::new(),
            known_texts: KnownTexts::default(),
            owners: OwnerFinder::default(),
        }
    }

    /// Turns an injected text into loads of files and bundles of items, each with its tokens.
    pub fn measure(
        &mut self,
        session: &mut Session,
        mut injected: Injected,
    ) -> Result<Measured, Stop> {
        self.drop_other_files(session, &mut injected);
        let mut measured = Measured::default();
        for file in std::mem::take(&mut injected.files) {
            let why = reason_for(injected.arrival, &file);
            measured.loads.push(self.load(session, &file, why)?);
        }
        for (file, why) in self.known_texts.take_out_of(&mut injected, session) {
            measured.loads.push(self.load(session, &file, why)?);
        }
        let is_header = injected.is_header;
        let mut shared = Vec::new();
        let mut hash = xxh3_64(injected.name.as_bytes());
        self.owners.begin_text();
        for part in injected.parts.iter().filter(|part| !part.text.trim().is_empty()) {
            let item = self.item(session, part)?;
            let part_hash = hash_of_part(&part.name, &part.text);
            if part.kind == ItemKind::Skill {
                let skill = Some(part.name.clone());
                let bundle = Bundle {
                    hash: Hash(part_hash),
                    tokens: item.tokens,
                    is_header,
                    skill,
                    cut: part.cut,
                };
                measured.bundles.push((bundle, vec![item]));
            } else {
                hash = xxh3_64_with_seed(&part_hash.to_le_bytes(), hash);
                shared.push(item);
            }
        }
        measured.has_names = !measured.loads.is_empty() || !injected.parts.is_empty();
        shared.extend(self.rest(session, &injected)?);
        if !shared.is_empty() {
            let bundle = Bundle {
                hash: Hash(injected.wire.first().map_or(hash, |text| text.key)),
                tokens: shared.iter().map(|item| item.tokens).sum(),
                is_header,
                skill: None,
                cut: matches!(&injected.parts[..], [only] if only.cut && only.kind != ItemKind::Skill),
            };
            measured.bundles.push((bundle, shared));
        }
        Ok(measured)
    }

    /// The client attaches any file in the ways in which it can attach an instruction file.
    fn drop_other_files(&mut self, session: &Session, injected: &mut Injected) {
        let is_by_heading = injected.is_unfamiliar && injected.arrival == Arrival::Unknown;
        for file in std::mem::take(&mut injected.files) {
            let is_doubtful = file.as_plain_file || is_by_heading;
            let is_memory = is_by_heading && is_named(&file.path, "MEMORY.md");
            if !is_doubtful || is_memory || self.is_instruction(session, &file.path) {
                // What stands around a plain file is its line numbers.
                if file.as_plain_file {
                    injected.rest.clear();
                }
                injected.files.push(file);
            } else if is_by_heading {
                injected.rest.push_str(&file.text);
            }
        }
    }

    /// Whether a path is an instruction file's, as it is spelled or through a link.
    pub fn is_instruction(&mut self, session: &Session, path: &str) -> bool {
        let state = session.state();
        is_instruction(state, path)
            || (path.ends_with(".md") && is_instruction(state, &self.real(session, path)))
    }

    /// The load of a file that was sent for the reason `why`, with its tokens and its fingerprint.
    pub fn load(
        &mut self,
        session: &mut Session,
        file: &SentFile,
        why: &str,
    ) -> Result<Load, Stop> {
        let tokens = self.count(session, &file.text)?;
        let path = self.real(session, &file.path);
        let (text, has_cut_note) = sent::without_cut_note(&file.text);
        let is_launch_file = session.state().file(&path).is_some_and(|file| file.is_launch_file());
        Ok(Load {
            kind: Some(session.state().kind_of(&path).unwrap_or_else(|| guess_kind(file))),
            path,
            reason: why.to_owned(),
            importer: file.importer.as_deref().map(|path| self.real(session, path)),
            tokens,
            hash: Hash(tokens::fingerprint(text)),
            launch: why == reason::SESSION_START || (why == reason::RECORD && is_launch_file),
            cut: file.cut || has_cut_note,
            ..Load::default()
        })
    }

    fn item(&mut self, session: &mut Session, part: &InjectedPart) -> Result<Item, Stop> {
        let tokens = self.count(session, &part.text)?;
        Ok(self.owners.item(session, part, tokens))
    }

    /// The item for what the client put around the files and the parts, or sent on its own account.
    fn rest(&mut self, session: &mut Session, injected: &Injected) -> Result<Option<Item>, Stop> {
        let text = injected.rest.trim();
        if text.is_empty() {
            return Ok(None);
        }
        let tokens = if text.len() < SHORT_NOTICE_BYTES {
            estimate(text)
        } else {
            self.count(session, text)?
        };
        Ok(Some(Item {
            kind: ItemKind::Other,
            name: injected.name.clone(),
            owner: "client".to_owned(),
            path: None,
            program: None,
            // Each part is followed by a line end.
            tokens: tokens + injected.parts.len() as u64,
        }))
    }

    fn count(&mut self, session: &mut Session, text: &str) -> Result<u64, Stop> {
        let key = tokens::fingerprint(text);
        if let Some(&tokens) = self.tokens.get(&key) {
            return Ok(tokens);
        }
        let tokens = match self.tokenizer {
            TokenizerUse::Start => tokens::count_cached(text),
            TokenizerUse::Never => tokens::cached(text).ok_or(Stop::Later)?,
            TokenizerUse::Guess => tokens::cached(text).unwrap_or_else(|| {
                session.has_lock = false;
                estimate(text)
            }),
        };
        self.tokens.insert(key, tokens);
        Ok(tokens)
    }

    /// The path under which the ledger knows a file, with its symlinks resolved.
    pub fn real(&mut self, session: &Session, path: &str) -> String {
        if let Some(known) = self.real_paths.get(path) {
            return known.clone();
        }
        let name = in_project(session.state(), real(path));
        self.real_paths.insert(path.to_owned(), name.clone());
        name
    }
}

/// The hash of one item's text. A skill's bundle has this hash.
pub fn hash_of_part(name: &str, text: &str) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), tokens::fingerprint(text))
}

fn estimate(text: &str) -> u64 {
    text.len().div_ceil(BYTES_PER_TOKEN) as u64
}

fn reason_for(arrival: Arrival, file: &SentFile) -> &'static str {
    match arrival {
        Arrival::Launch | Arrival::LaunchChanges => reason::SESSION_START,
        Arrival::OnDemand if file.importer.is_some() => reason::INCLUDE,
        Arrival::OnDemand if file.has_globs => reason::GLOB,
        Arrival::OnDemand => reason::NESTED,
        Arrival::Restored => reason::RESTORE,
        Arrival::Mentioned => reason::MENTION,
        Arrival::Guard => reason::GUARD,
        Arrival::Unknown => reason::RECORD,
    }
}

fn guess_kind(file: &SentFile) -> Kind {
    match kind_by_name(&file.path) {
        _ if file.is_memory => Kind::Memory,
        _ if file.importer.is_some() => Kind::Import,
        _ if file.is_rule || file.has_globs => Kind::Rule,
        Some(kind) => kind,
        None if is_named(&file.path, "AGENTS.md") && !file.as_plain_file => Kind::ClaudeMd,
        None => Kind::Import,
    }
}
