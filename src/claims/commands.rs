//! Scripts and targets that a text tells people to run and that no manifest defines.

use std::ops::Range;

use super::excuses::{Excuse, excuse};
use super::manifests::is_manifest;
use super::markdown::{Block, Document};
use super::mention::is_stand_in;
use super::repo::{Repo, is_source};
use super::shell::{self, Command};
use super::targets::{Defined, Runner};
use super::words::{listed, nearest};
use super::{Claim, Contradiction, Replacement};

/// Without `run`, pnpm, yarn and bun also start their own commands and any installed program.
const USUAL_SCRIPTS: &str = "build|dev|start|test|lint|format|fmt|typecheck|type-check|e2e|serve|\
    preview|coverage|migrate|seed|codegen|release|watch|lint-fix|check-types|validate|verify|\
    deploy|generate|storybook|bench";
const FLAGS_WITH_VALUE: &str = "--filter|-F|-C|--dir|--cwd|--prefix|--workspace|-d|-f|-t|--file|\
    --taskfile|--justfile|--directory|--working-directory|-j|workspace";
const NOT_TARGETS: &str = "sure|it|the|a|an|this|that|target|targets|command|recipe|script|task|\
    scripts|commands|script-name|task-name|to|for|is|and|or";

pub fn check(repo: &Repo, document: &Document, commands: &[Command]) -> Vec<Contradiction> {
    let judge = |command: &Command| {
        let call = Call::parse(&command.words)?;
        let (passage, span) = (&document.passages[command.passage], document.span_of(call.target));
        let defined = call.runner.defined(repo);
        let is_prose = matches!(&passage.block, Block::Code(language) if !shell::is_shell(language))
            && call.runner != Runner::Node
            && command.words.iter().filter(|word| !word.contains(['-', '='])).count() > 3;
        // "For example `npm run x`" still tells people to run it.
        if call.is_defined(defined) || is_prose || !repo.is_complete() {
            return None;
        }
        let excuse =
            Some(excuse(document, passage, &command.line)).filter(|e| *e != Excuse::Absent)?;
        let manifest = call.runner.manifest_name();
        let evidence = match &defined.manifests[..] {
            [] if !is_expected(repo, call.runner) || excuse != Excuse::None => return None,
            [] => format!("cannot run: the repository has no {manifest}"),
            [only] => format!("is not defined in {only}"),
            _ => format!("is not defined in any {manifest}"),
        };
        let similar = nearest(call.target, defined.names.iter().map(String::as_str));
        Some(Contradiction {
            claim: Claim::Command,
            line: document.line_of(span.start),
            subject: document.text[document.span_of(command.words[0]).start..span.end].to_owned(),
            span,
            evidence,
            replacement: similar.map(|name| Replacement { text: name.to_owned(), certain: false }),
            doubtful: false,
        })
    };
    commands.iter().filter_map(judge).collect()
}

/// Whether a runner with no manifest here is still meant to run here, and not in another project.
fn is_expected(repo: &Repo, runner: Runner) -> bool {
    let history = repo.history();
    history.once_held(runner.manifest_name()).next().is_some()
        || history.is_young() && repo.files().iter().any(|file| is_manifest(file))
}

/// The lines and inline code that call a runner, build tool or script and have no placeholder, each
/// with the script that it amounts to: itself, after the `cd` lines above it.
pub fn documented_commands(document: &Document) -> Vec<(Range<usize>, String)> {
    let tools = "cargo|go|pytest|uv|poetry|tox|ruff|mypy|npx|gradle|gradlew|mvn|dotnet|bundle|mix";
    let is_build = |command: &Command| {
        Call::parse(&command.words).is_some()
            || command.words[0].starts_with("./") && is_source(command.words[0])
            || command.words.len() > 1 && listed(tools, command.words[0].trim_start_matches("./"))
    };
    let mut documented = Vec::new();
    for block in shell::commands(document).chunk_by(|a, b| a.passage == b.passage) {
        let mut moves = String::new();
        for line in block.chunk_by(|a, b| a.line == b.line) {
            let text = document.text[line[0].line.clone()].trim_start_matches("$ ");
            if let [Command { words, .. }] = line
                && let ["cd", folder] = words[..]
            {
                moves += &format!("cd {folder} && ");
            } else if line.iter().any(is_build)
                && !text.contains(['<', '{', '['])
                && !text.ends_with('\\')
            {
                let script = text.split(" # ").next().unwrap_or(text).trim_end();
                documented.push((line[0].line.clone(), format!("{moves}{script}")));
            }
        }
    }
    documented
}

struct Call<'a> {
    runner: Runner,
    target: &'a str,
    /// The word may also be a program of a dependency.
    may_be_program: bool,
}

impl<'a> Call<'a> {
    fn parse(words: &[&'a str]) -> Option<Self> {
        let program = words[0].trim_start_matches("./");
        let runner = match program {
            "npm" | "pnpm" | "yarn" | "bun" => Runner::Node,
            "make" => Runner::Make,
            "just" => Runner::Just,
            "task" => Runner::Task,
            _ => return None,
        };
        let takes_value =
            |flag: &str| listed(FLAGS_WITH_VALUE, flag) || program == "npm" && flag == "-w";
        let mut operands = words.windows(2).filter_map(|pair| {
            let is_option =
                pair[1].starts_with('-') || pair[1].contains('=') || takes_value(pair[1]);
            (!is_option && !takes_value(pair[0])).then_some(pair[1])
        });
        let first = operands.next()?;
        let target = match (runner, first) {
            (Runner::Node, "run" | "run-script") => operands.next()?,
            (Runner::Node, "test" | "build") if program == "bun" => return None,
            (Runner::Node, "deploy") if program == "pnpm" => return None,
            (Runner::Node, "test" | "start") => first,
            (Runner::Node, _) if program == "npm" => return None,
            (Runner::Node, _) if !first.contains(':') && !listed(USUAL_SCRIPTS, first) => {
                return None;
            }
            _ => first,
        };
        let is_name = target.starts_with(|c: char| c.is_ascii_alphabetic())
            && target.ends_with(|c: char| c.is_ascii_alphanumeric())
            && target.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c));
        let real = is_name && !listed(NOT_TARGETS, target) && !is_stand_in(target);
        let may_be_program = runner == Runner::Node && program != "npm";
        (real && !words.contains(&"--if-present")).then_some(Self {
            runner,
            target,
            may_be_program,
        })
    }

    fn is_defined(&self, defined: &Defined) -> bool {
        let target = self.target;
        let possible = defined.possible.contains(target);
        defined.has(target)
            || match self.runner {
                Runner::Node => self.may_be_program && (possible || target == "tsc"),
                Runner::Make => possible,
                // An included file lends its tasks a prefix.
                Runner::Just | Runner::Task => {
                    possible
                        || target.match_indices(':').any(|(at, _)| defined.has(&target[at + 1..]))
                }
            }
    }
}
