//! Decides whether one rule was there for one edit, and says why.

use std::path::Path;

use jiff::Timestamp;

use super::answer::{RuleVerdict, Verdict};
use super::holdings::{Departure, Held, Holdings, Sending};
use super::phrase::{FilePart, Phrase};
use super::recorded::RecordedEdit;
use super::rule::AskedRule;
use super::texts::{self, Recovered, Texts};
use crate::lifecycle::reason;
use crate::ui::format::local_time;

/// A commit is shown by this many of its first digits.
const SHORT_COMMIT: usize = 7;

/// One rule at one edit.
pub struct RuleAtEdit<'a> {
    pub rule: &'a AskedRule,
    /// The words that were asked about. Without them, the rule's whole text is meant.
    pub phrase: Option<&'a Phrase>,
    pub recorded: &'a RecordedEdit,
    pub holdings: &'a Holdings,
}

impl RuleAtEdit<'_> {
    /// Gives the verdict.
    pub fn decide(&self, texts: &mut Texts) -> RuleVerdict {
        let presence = self.recorded.presence(&self.rule.held(), self.holdings);
        let mut findings: Vec<_> =
            presence.copies.iter().map(|copy| self.with_copy(*copy, texts)).collect();
        findings.extend(self.with_description(texts));
        // Any copy that has the rule is enough, and the newest explains a lack of it.
        let best = findings.into_iter().min_by_key(|finding| match finding.verdict.was_there() {
            Some(true) if finding.verdict == Verdict::InContext => 0,
            Some(true) => 1,
            None => 2,
            Some(false) => 3,
        });
        if let Some(finding) = best {
            if finding.verdict.was_there() == Some(false) && self.was_changed_by_claude() {
                let why = "not in the version that was sent, but Claude had changed the file since";
                return self.finding(Verdict::Unknown, why);
            }
            return finding;
        }
        let is_blind =
            self.recorded.edit.missing.iter().any(|path| Some(path) == self.rule.path.as_ref());
        if self.was_changed_by_claude() && !is_blind && self.is_scoped_on_disk() {
            let verdict =
                if self.phrase.is_some() { Verdict::Unknown } else { Verdict::WrittenByClaude };
            return self.finding(verdict, "not loaded, but Claude had written the file itself");
        }
        match (&presence.last_gone, &self.rule.skill) {
            (Some(departure), _) => self.dropped(departure),
            (None, Some(name)) => self.without_skill(name),
            (None, None) => self.without_file(),
        }
    }

    /// Judges one copy that was in context.
    fn with_copy(&self, copy: Sending, texts: &mut Texts) -> RuleVerdict {
        let recovered = texts.recover(self.rule, copy);
        let commit = recovered.commit_at(self.recorded.time);
        let (verdict, why) = match self.phrase {
            Some(phrase) => self.words_in(phrase, copy, &recovered),
            None if copy.is_assumed => (
                Verdict::InContext,
                "presumably in context: this client did not record its launch files",
            ),
            None if copy.cut => {
                (Verdict::PartlyInContext, "in context, but cut off before its end")
            }
            None => (Verdict::InContext, "in context"),
        };
        let version = match commit {
            Some(commit) => {
                format!(" (as of commit {})", commit.get(..SHORT_COMMIT).unwrap_or(commit))
            }
            None if recovered.is_as_on_disk => " (as it is on disk now)".to_owned(),
            None if recovered.sent.is_some() && self.rule.skill.is_none() => {
                " (in a version that git does not have)".to_owned()
            }
            None => String::new(),
        };
        RuleVerdict {
            commit: commit.map(str::to_owned),
            ..self.finding(verdict, format!("{why}{version}"))
        }
    }

    fn words_in(
        &self,
        phrase: &Phrase,
        copy: Sending,
        recovered: &Recovered,
    ) -> (Verdict, &'static str) {
        let Some(sent) = &recovered.sent else {
            return (
                Verdict::Unknown,
                "the file was in context, but the text that was sent is not on record",
            );
        };
        if phrase.is_in(sent) {
            return (Verdict::InContext, "in context");
        }
        // If the version is unknown, today's file can still show that the words are never sent.
        let today = self.rule.path.as_deref().and_then(texts::on_disk);
        let file = recovered.file.as_ref().or(today.as_ref());
        match file.and_then(|file| phrase.part_of(file)) {
            Some(FilePart::Comment) if self.rule.skill.is_none() => {
                (Verdict::InComment, "inside a comment, which the client takes out")
            }
            Some(FilePart::Frontmatter) => {
                (Verdict::InFrontmatter, "in the frontmatter, which is not sent")
            }
            Some(_) if copy.cut => {
                (Verdict::CutOff, "cut off: only the start of the file was in context")
            }
            _ => (Verdict::NotInVersion, "not in the version that was sent"),
        }
    }

    /// Words from a skill's description reach Claude through the listing, used or not.
    fn with_description(&self, texts: &mut Texts) -> Option<RuleVerdict> {
        let (phrase, name) = self.phrase.zip(self.rule.skill.as_ref())?;
        let listed = self.recorded.presence(&Held::SkillEntry(name.clone()), self.holdings);
        let mut is_known = true;
        for listing in &listed.copies {
            match texts.entry_has(listing.hash, name, phrase) {
                Some(true) => {
                    return Some(
                        self.finding(Verdict::InContext, "in context, in the skill's description"),
                    );
                }
                Some(false) => {}
                None => is_known = false,
            }
        }
        let today = texts::on_disk(self.rule.path.as_ref()?)?;
        if listed.copies.is_empty() || phrase.part_of(&today) != Some(FilePart::Frontmatter) {
            return None;
        }
        if !is_known {
            return Some(self.finding(
                Verdict::Unknown,
                "the skill was listed, but its entry is not on record",
            ));
        }
        let why = format!("the skill was listed without these words{}", self.cause());
        Some(self.finding(Verdict::InFrontmatter, why))
    }

    fn dropped(&self, departure: &Departure) -> RuleVerdict {
        let is_same_day = local_time(departure.time, "%F") == local_time(self.recorded.time, "%F");
        let when = local_time(departure.time, if is_same_day { "at %R" } else { "on %F at %R" });
        let cause = match departure.reason.as_str() {
            reason::COMPACTION => " by a compaction",
            reason::REWIND => " by a rewind",
            reason::CLEARED => " when the client cleared old tool results",
            reason::CORRECTION => ": the client's record of the request lacks it",
            _ => "",
        };
        let finding = self.finding(Verdict::Dropped, format!("dropped {when}{cause}"));
        RuleVerdict { dropped_at: Some(departure.time), ..finding }
    }

    fn without_skill(&self, name: &str) -> RuleVerdict {
        let listed = self.recorded.presence(&Held::SkillEntry(name.to_owned()), self.holdings);
        if !listed.copies.is_empty() || listed.last_gone.is_some() {
            let why =
                format!("never used: Claude had only its entry in the listing{}", self.cause());
            return self.finding(Verdict::NeverUsed, why);
        }
        let has_listing = self.holdings.all().any(|held| matches!(held, Held::SkillEntry(_)));
        if self.rule.obstacle.is_some() {
            self.finding(Verdict::NeverListed, format!("never listed{}", self.cause()))
        } else if !has_listing {
            self.finding(Verdict::NeverUsed, "never used, and no listing of skills is on record")
        } else if self.is_newer_than_edit() {
            self.finding(Verdict::NeverListed, "never listed: its file is newer than the edit")
        } else if self.rule.scope.is_some() {
            self.finding(
                Verdict::NeverListed,
                "never listed: Claude had read no file that it is for",
            )
        } else {
            self.finding(Verdict::NeverListed, "never listed, though it would be today")
        }
    }

    fn without_file(&self) -> RuleVerdict {
        let on_disk = self.rule.path.as_ref().and_then(|path| self.recorded.inventory.get(path));
        if on_disk.is_none() && self.rule.obstacle.is_some() {
            return self.finding(Verdict::NeverLoads, format!("never loaded{}", self.cause()));
        }
        if on_disk.is_none() && self.is_newer_than_edit() {
            return self
                .finding(Verdict::NotOnDisk, "never loaded: the file is newer than the edit");
        }
        let is_launch_file = on_disk.map_or(self.rule.scope.is_none(), |file| file.launch);
        if is_launch_file && self.recorded.agent.is_some() {
            self.finding(Verdict::NotSent, "never sent to this subagent")
        } else if is_launch_file {
            self.finding(Verdict::NotSent, "not among the files that this session got at launch")
        } else if self.recorded.edit.reason == reason::SHELL {
            self.finding(
                Verdict::NeverTriggered,
                "never triggered: an edit by a shell command loads nothing",
            )
        } else {
            self.finding(
                Verdict::NeverTriggered,
                "never triggered: nothing had loaded it before the edit",
            )
        }
    }

    fn finding(&self, verdict: Verdict, why: impl Into<String>) -> RuleVerdict {
        let AskedRule { path, skill, .. } = self.rule.clone();
        RuleVerdict { path, skill, verdict, why: why.into(), commit: None, dropped_at: None }
    }

    /// What stands in the rule's way today, as the end of a sentence.
    fn cause(&self) -> String {
        self.rule.obstacle.as_ref().map(|obstacle| format!(" ({obstacle})")).unwrap_or_default()
    }

    fn was_changed_by_claude(&self) -> bool {
        self.rule.path.as_ref().is_some_and(|path| self.recorded.changed_rules.contains(path))
    }

    /// Whether the session knew the file as one that loads on demand, and so looked for its lack.
    fn is_scoped_on_disk(&self) -> bool {
        let on_disk = self.rule.path.as_ref().and_then(|path| self.recorded.inventory.get(path));
        on_disk.is_some_and(|file| !file.launch)
    }

    fn is_newer_than_edit(&self) -> bool {
        let metadata = self.rule.path.as_ref().and_then(|path| Path::new(path).metadata().ok());
        let Some(metadata) = metadata else { return false };
        let oldest = [metadata.created(), metadata.modified()].into_iter().flatten().min();
        oldest.and_then(|time| Timestamp::try_from(time).ok()) > Some(self.recorded.time)
    }
}
