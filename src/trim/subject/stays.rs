//! The signs of a text that Claude needs before it touches any file, whatever that text names.

use super::area::Area;
use super::mentions::Names;
use crate::text::markdown::{Document, Passage, PassageKind};
use crate::text::prose::Words;

/// Under such a heading a section is meant to be always in view, or means something else than alone.
#[rustfmt::skip]
const BINDING_HEADINGS: &[&str] = &[
    "critical", "mandatory", "hard rules", "important", "never", "always", "invariants", "safety",
    "deprecated", "legacy", "removed", "example", "examples", "重要", "必须", "禁止", "필수",
    "gate", "obligatorio", "obligatorios",
];

/// The sections under such a heading form a map, which is of use only as a whole.
#[rustfmt::skip]
const MAPS: &[&str] = &[
    "modules", "module map", "structure", "layout", "key files", "important files", "结构", "構造",
    "구조", "estructura", "структура", "модули",
];

/// With these, the files that a text names only illustrate a wider rule.
const ILLUSTRATIONS: &[&str] =
    &["example", "examples", "e g", "for instance", "ejemplo", "например", "例"];

/// Text on these topics is needed to find one's way, or for work that touches no file.
#[rustfmt::skip]
const GENERAL_TOPICS: &[&str] = &[
    "overview", "structure", "layout", "map", "stack", "key files", "important files", "status",
    "commands", "setup", "install", "installation", "getting started", "quick", "running", "build",
    "workflow", "process", "checklist", "git", "commit", "commits", "branch", "pull request", "review",
    "release", "deploy", "deployment", "security", "secrets", "environment", "debugging", "logs",
    "troubleshooting", "verify", "verification", "roadmap", "changelog", "history", "todo",
    "principles", "general", "global", "tdd", "概要", "概述", "概览", "構造", "结构", "命令", "状态",
    "구조", "개요", "estructura", "comandos", "структура", "команды",
];

/// With these a text says that it holds everywhere, or at a moment and not in a place.
#[rustfmt::skip]
const UNIVERSAL: &[&str] = &[
    "everywhere", "all code", "all files", "any file", "every file", "every change", "any change",
    "all changes", "whole project", "entire project", "whole repo", "whole repository",
    "entire codebase", "across the codebase", "throughout the codebase", "project wide",
    "before committing", "before commit", "before every commit", "before each commit",
    "before pushing", "every commit", "every pr", "commit message", "commit messages", "every session",
    "every feature", "new feature", "new features", "bug fix", "tests first", "test first", "tdd",
];

#[rustfmt::skip]
const PROHIBITIONS: &[&str] = &[
    "never", "dont", "do not", "must not", "mustnt", "should not", "shouldnt", "may not", "forbidden",
    "prohibited", "not allowed", "under no circumstances", "nunca", "jamás", "prohibido", "jamais",
    "interdit", "niemals", "verboten", "никогда", "нельзя", "запрещено", "禁止", "不要", "不得", "严禁",
    "不允许", "しない", "ないこと", "금지",
];

/// A prohibition of one of these can be broken without a look at any file.
#[rustfmt::skip]
const DEEDS: &[&str] = &[
    "commit", "push", "merge", "rebase", "force", "deploy", "publish", "release", "run", "execute",
    "install", "delete", "drop", "reset", "production", "prod", "secret", "secrets", "credentials",
    "password", "passwords", "api key", "api keys", "anywhere", "outside", "elsewhere", "ask",
];

#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "bun", "bundle", "cargo", "cd", "composer", "curl", "docker", "dotnet", "gh", "git", "go", "just",
    "kubectl", "make", "mix", "node", "npm", "npx", "php", "pnpm", "poetry", "psql", "pytest",
    "python", "python3", "ssh", "terraform", "turbo", "uv", "yarn",
];
const SHELLS: &[&str] = &["bash", "sh", "shell", "zsh", "console", "powershell"];
/// A longer text may name one command in this many passages, and still be about its files.
const PASSAGES_A_COMMAND: usize = 12;

/// Whether a heading keeps all the sections below it in place.
pub fn is_binding_heading(heading: &str) -> bool {
    let words = Words::new(heading);
    words.has(BINDING_HEADINGS) || words.has(MAPS)
}

/// A text with the area that it seems to be about.
pub struct Case<'a> {
    pub names: &'a Names<'a>,
    pub document: &'a Document,
    pub title: &'a str,
    pub area: &'a Area,
    /// The title itself names the area.
    pub is_titled: bool,
}

impl Case<'_> {
    pub fn must_stay(&self) -> bool {
        let document = self.document;
        is_binding_heading(self.title)
            || self.has_general_topic()
            || self.gives_commands()
            || document.prose_passages().any(|passage| {
                let words = document.words(passage.span.clone());
                words.has(UNIVERSAL)
                    || !self.is_titled && words.has(ILLUSTRATIONS)
                    || words.has(PROHIBITIONS) && !self.is_local(passage, &words)
            })
    }

    fn has_general_topic(&self) -> bool {
        let title = Words::new(self.title);
        if self.is_titled {
            return title.has(GENERAL_TOPICS);
        }
        let headings = self.document.passages.iter().filter(|own| own.kind == PassageKind::Heading);
        let mut titles = headings.map(|own| self.document.words(own.span.clone())).chain([title]);
        titles.any(|words| words.has(GENERAL_TOPICS) || words.has(&["architecture", "架构"]))
    }

    /// Running a command loads nothing, so Claude would not know the command when it is needed.
    fn gives_commands(&self) -> bool {
        let document = self.document;
        let inline = document.code_spans.iter().filter(|span| is_command(document.slice(span)));
        let blocks = document.passages.iter().filter(|passage| {
            passage.language().is_some_and(|language| {
                SHELLS.contains(&language) || is_command(document.slice(&passage.span))
            })
        });
        let commands = inline.count() + blocks.count();
        // Whoever works in a folder has touched it before running its own commands.
        let is_of_folder = self.is_titled && matches!(self.area, Area::Folder(_));
        let passages_a_command = if is_of_folder { 3 } else { PASSAGES_A_COMMAND };
        commands * passages_a_command > document.passages.len()
    }

    /// Whether a prohibition is clearly about the area and nothing else.
    fn is_local(&self, passage: &Passage, words: &Words) -> bool {
        let text = self.document.slice(&passage.span);
        let named = self.names.in_text(text);
        let names_a_command = text.split('`').skip(1).step_by(2).any(is_command);
        !words.has(DEEDS)
            && !names_a_command
            && named.iter().all(|name| self.names.overlaps(self.area, name))
            && (self.is_titled || !named.is_empty())
    }
}

fn is_command(code: &str) -> bool {
    let code = code.trim_matches('`').trim_start_matches("$ ");
    let first = code.split_whitespace().next().unwrap_or("");
    RUNNERS.contains(&first) && first.len() < code.len()
        || first.starts_with("bin/")
        || first.starts_with("./") && (first.ends_with(".sh") || first.len() < code.len())
}
