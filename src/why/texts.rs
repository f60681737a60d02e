//! Gets back the text that was sent, and its commit, from the fingerprint that the ledger has.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::holdings::Sending;
use super::phrase::Phrase;
use super::replay::Rows;
use super::rule::AskedRule;
use crate::client::transcript;
use crate::cost::tokens::fingerprint;
use crate::git::{self, CommittedFile};
use crate::instructions::sent::{self, ContextWindow, When};
use crate::instructions::{Kind, frontmatter};
use crate::lifecycle::Hash;
use crate::session::hash_of_part;
use crate::sys::read;

/// All the runs of git for one question share this much time.
const GIT_TIME: Duration = Duration::from_secs(10);
/// A skill that was cut ends in these lines: a torn one, and a note of the client's.
const LINES_AT_A_CUT: usize = 2;

/// What could be found out about one text that was sent.
#[derive(Default)]
pub struct Recovered {
    /// The text as the client sent it.
    pub sent: Option<String>,
    /// The whole file from which it was made, with its frontmatter and comments.
    pub file: Option<String>,
    /// The file on disk would be sent the same way today.
    pub is_as_on_disk: bool,
    /// The commits that have such a file, each with its time, the latest first.
    commits: Vec<(String, Timestamp)>,
}

/// Looks texts up, and each only once.
pub struct Texts<'s> {
    rows: &'s Rows,
    recovered: HashMap<(Option<String>, Hash), Rc<Recovered>>,
    listings: HashMap<Hash, Option<Vec<String>>>,
    versions: HashMap<String, Vec<CommittedFile>>,
    git_time_left: Duration,
}

impl Recovered {
    /// The commit to name for an edit at this time. Several can send the same text, as after a
    /// revert. The last one before the edit is best, and otherwise the text was committed later.
    pub fn commit_at(&self, time: Timestamp) -> Option<&str> {
        let before = self.commits.iter().find(|(_, committed)| *committed <= time);
        before.or(self.commits.last()).map(|(commit, _)| commit.as_str())
    }
}

impl<'s> Texts<'s> {
    /// Begins the look-ups of one question. `rows` says where the transcripts have each text.
    pub fn new(rows: &'s Rows) -> Self {
        Self {
            rows,
            recovered: HashMap::new(),
            listings: HashMap::new(),
            versions: HashMap::new(),
            git_time_left: GIT_TIME,
        }
    }

    /// Whether git has used up its time, so that some versions were not looked for.
    pub fn is_out_of_time(&self) -> bool {
        self.git_time_left.is_zero()
    }

    /// What is known of one copy of a rule.
    pub fn recover(&mut self, rule: &AskedRule, sending: Sending) -> Rc<Recovered> {
        if sending.is_assumed {
            return Rc::default();
        }
        let key = (rule.path.clone(), sending.hash);
        if !self.recovered.contains_key(&key) {
            let recovered = self.look_up(rule, sending);
            self.recovered.insert(key.clone(), Rc::new(recovered));
        }
        Rc::clone(&self.recovered[&key])
    }

    /// Whether this copy of a rule is known to have had the phrase.
    pub fn was_sent_with(&mut self, rule: &AskedRule, sending: Sending, phrase: &Phrase) -> bool {
        // The transcript usually has the text, and spares a run of git.
        match self.in_transcript(rule, sending.hash) {
            Some(sent) => phrase.is_in(&sent),
            None => {
                self.recover(rule, sending).sent.as_ref().is_some_and(|sent| phrase.is_in(sent))
            }
        }
    }

    /// Whether a skill's entry in this listing had the phrase. `None` if no transcript can tell.
    pub fn entry_has(&mut self, listing: Hash, skill: &str, phrase: &Phrase) -> Option<bool> {
        let rows = self.rows;
        let texts = self.listings.entry(listing).or_insert_with(|| {
            let rows = rows.get(&listing)?.iter();
            let mut read = rows.map(|(path, offset)| transcript::strings_at(path, *offset));
            read.find(|strings| !strings.is_empty())
        });
        let mut entries = texts.as_ref()?.iter().flat_map(|text| text.split("\n- "));
        let start = format!("{skill}:");
        Some(
            entries.any(|entry| {
                entry.trim_start_matches("- ").starts_with(&start) && phrase.is_in(entry)
            }),
        )
    }

    fn look_up(&mut self, rule: &AskedRule, sending: Sending) -> Recovered {
        let mut recovered =
            Recovered { sent: self.in_transcript(rule, sending.hash), ..Recovered::default() };
        let Some(path) = &rule.path else { return recovered };
        if let Some(file) = on_disk(path) {
            recovered.is_as_on_disk = recovered.adopt(&file, rule, sending);
        }
        for version in self.versions_of(path) {
            // Git can hold a file with LF that the work tree has with CRLF.
            if recovered.adopt(&version.text, rule, sending)
                || recovered.adopt(&version.text.replace('\n', "\r\n"), rule, sending)
            {
                recovered.commits.push((version.commit.clone(), version.time));
            }
        }
        recovered
    }

    fn in_transcript(&self, rule: &AskedRule, hash: Hash) -> Option<String> {
        for (path, offset) in self.rows.get(&hash)?.iter().rev() {
            for text in transcript::strings_at(path, *offset) {
                let (text, found) = match &rule.skill {
                    Some(name) => (text.as_str(), hash_of_part(name, &text)),
                    None => {
                        let (text, _) = sent::without_cut_note(&text);
                        (text, fingerprint(text))
                    }
                };
                if found == hash.0 {
                    return Some(text.to_owned());
                }
            }
        }
        None
    }

    fn versions_of(&mut self, path: &str) -> &[CommittedFile] {
        if !self.versions.contains_key(path) && !self.is_out_of_time() {
            let started = Instant::now();
            let versions = git::versions_of(Path::new(path), self.git_time_left);
            self.git_time_left = self.git_time_left.saturating_sub(started.elapsed());
            self.versions.insert(path.to_owned(), versions);
        }
        self.versions.get(path).map_or(&[], Vec::as_slice)
    }
}

impl Recovered {
    /// Says whether the copy was made from this `file`, and if so keeps what that tells.
    fn adopt(&mut self, file: &str, rule: &AskedRule, sending: Sending) -> bool {
        if rule.skill.is_some() {
            if !self.sent.as_ref().is_some_and(|sent| is_skill_of(sent, file, sending.cut)) {
                return false;
            }
        } else {
            let mut forms = forms_of(file).into_iter();
            let Some(sent) = forms.find(|form| fingerprint(form) == sending.hash.0) else {
                return false;
            };
            self.sent.get_or_insert(sent);
        }
        self.file.get_or_insert_with(|| file.to_owned());
        true
    }
}

/// A file as the client reads it, which is always as UTF-8.
pub fn on_disk(path: &str) -> Option<String> {
    let bytes = read::bytes(Path::new(path), sent::MAX_FILE_BYTES).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The texts as which an instruction file can reach Claude.
fn forms_of(file: &str) -> [String; 5] {
    let body = sent::body(file);
    [
        sent::shape(&body, Kind::Memory, When::Launch).text,
        sent::shape(&body, Kind::ClaudeMd, When::OnDemand(ContextWindow::Million)).text,
        sent::shape(&body, Kind::ClaudeMd, When::OnDemand(ContextWindow::Standard)).text,
        body,
        // Claude can also read the file like any other.
        file.to_owned(),
    ]
}

/// Whether a skill's text was made from this file. The client adds a heading and the arguments,
/// and fills in the lines that have a `$` or a command, so no fingerprint can tell.
fn is_skill_of(sent: &str, file: &str, is_cut: bool) -> bool {
    let body = &file[frontmatter::body_start(file)..];
    let written: Vec<_> = lines_with_text(body).collect();
    let mut shown: Vec<_> = lines_with_text(transcript::written_part_of_skill(sent)).collect();
    if is_cut {
        shown.truncate(shown.len().saturating_sub(LINES_AT_A_CUT));
    }
    let has_same_length = written.len() == shown.len() || (is_cut && written.len() > shown.len());
    has_same_length
        && !shown.is_empty()
        && written.iter().zip(&shown).all(|(written, shown)| is_filled_in(written, shown))
}

/// Whether `shown` is the `written` line, or could be once its placeholders are filled in.
fn is_filled_in(written: &str, shown: &str) -> bool {
    match written.find('$').into_iter().chain(written.find("!`")).min() {
        Some(placeholder) => shown.starts_with(written[..placeholder].trim_end()),
        None => written == shown,
    }
}

fn lines_with_text(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}
