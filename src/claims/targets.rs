//! The scripts and targets that the repository's manifests define.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use yaml_rust2::YamlLoader;

use super::manifests::PackageJson;
use super::repo::{Repo, extension, name_of};
use super::words::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Node,
    Make,
    Just,
    Task,
}

/// Read for one runner at a time, when a text first uses it.
#[derive(Default)]
pub struct Targets([OnceLock<Defined>; 4]);

#[derive(Default)]
pub struct Defined {
    pub manifests: Vec<String>,
    pub names: BTreeSet<String>,
    /// Names that may work without being targets: dependencies, words of computed targets.
    pub possible: BTreeSet<String>,
    /// Some targets are defined where we cannot read them.
    pub open: bool,
}

impl Runner {
    pub fn manifest_name(self) -> &'static str {
        match self {
            Self::Node => "package.json",
            Self::Make => "Makefile",
            Self::Just => "justfile",
            Self::Task => "Taskfile",
        }
    }

    fn reads(self, file: &str) -> bool {
        let (name, end) = (name_of(file), extension(file));
        match self {
            Self::Node => name == "package.json",
            Self::Make => {
                end == "mk" || name.starts_with("Makefile") || listed("makefile|GNUmakefile", name)
            }
            Self::Just => end == "just" || listed("justfile|Justfile|.justfile|JUSTFILE", name),
            Self::Task => {
                matches!(end, "yml" | "yaml")
                    && (file.contains("askfile") || file.contains("tasks/"))
            }
        }
    }

    pub fn defined(self, repo: &Repo) -> &Defined {
        repo.targets.0[self as usize].get_or_init(|| {
            let mut defined = Defined::default();
            for file in repo.files().iter().filter(|file| self.reads(file)) {
                let Some(text) = repo.read(file) else { continue };
                let known = defined.names.len();
                match self {
                    Self::Node => defined.add_package(&text),
                    Self::Make => defined.add_makefile(&text, repo),
                    Self::Just => defined.add_justfile(&text),
                    Self::Task => defined.add_taskfile(&text),
                }
                if self != Self::Task || defined.names.len() > known {
                    defined.manifests.push(file.clone());
                }
            }
            if self == Self::Make {
                let mut generators = "CMakeLists.txt|configure.ac|configure|Makefile.am".split('|');
                defined.open |= generators.any(|name| repo.ending_with(name).next().is_some());
            }
            defined
        })
    }
}

impl Defined {
    pub fn has(&self, target: &str) -> bool {
        // An included Taskfile or a module of just lends its tasks a prefix.
        self.open
            || self.names.contains(target)
            || self.names.iter().any(|name| {
                name.split_once(['%', '*']).is_some_and(|(start, end)| {
                    name.len() > 1 && target.starts_with(start) && target.ends_with(end)
                })
            })
    }

    fn add_package(&mut self, text: &str) {
        let Some(package) = PackageJson::parse(text) else { return };
        for (name, _) in package.dependencies() {
            self.possible.extend(name.trim_start_matches('@').split('/').map(str::to_owned));
        }
        self.names.extend(package.scripts.into_keys());
    }

    fn add_makefile(&mut self, text: &str, repo: &Repo) {
        let text = text.replace("\\\r\n", " ").replace("\\\n", " ");
        let lines = text.lines().filter(|line| !line.starts_with(['\t', '#']));
        let mut computed = false;
        for line in lines.clone() {
            if let Some(included) = line.strip_prefix("include ") {
                let is_here = |file| repo.ending_with(name_of(file)).next().is_some();
                let unread = |file: &&str| !file.contains(".env") && !file.contains('*');
                self.open |= !included.split_whitespace().filter(unread).all(is_here);
            }
            let rule = line.split_once(':').filter(|(left, right)| {
                !left.contains('=') && !right.trim_start_matches(':').starts_with('=')
            });
            for target in rule.into_iter().flat_map(|(left, _)| left.split_whitespace()) {
                computed |= target.contains('$');
                match target.split_once('$') {
                    Some((start, _)) if !start.is_empty() => self.names.insert(format!("{start}%")),
                    _ => self.names.insert(target.to_owned()),
                };
            }
            // `db\:migrate:` escapes its colon.
            if let Some((left, _)) = line.replace("\\:", "\0").split_once(':') {
                self.names.extend(left.contains('\0').then(|| left.replace('\0', ":")));
            }
        }
        if computed {
            self.possible.extend(lines.flat_map(str::split_whitespace).map(str::to_owned));
        }
    }

    fn add_justfile(&mut self, text: &str) {
        for line in text.lines().filter(|line| !line.starts_with([' ', '\t', '#', '['])) {
            let mut words = line.trim_start_matches('@').split([' ', ':']);
            let name = match words.next() {
                Some("alias" | "mod" | "mod?") => words.next(),
                first => first.filter(|_| line.replace(":=", "").contains(':')),
            };
            self.names.extend(name.map(str::to_owned));
        }
    }

    fn add_taskfile(&mut self, text: &str) {
        let documents = is_tame_yaml(text).then(|| YamlLoader::load_from_str(text).ok());
        let Some(root) = documents.flatten().and_then(|all| all.into_iter().next()) else {
            self.open |= text.contains("\ntasks:");
            return;
        };
        for (name, task) in root["tasks"].as_hash().into_iter().flatten() {
            let aliases = task["aliases"].as_vec().into_iter().flatten();
            let names = aliases.chain([name]).filter_map(|name| name.as_str());
            self.names.extend(names.map(str::to_owned));
        }
        let includes = root["includes"].as_hash().into_iter().flatten();
        self.possible.extend(includes.filter_map(|(name, _)| name.as_str().map(str::to_owned)));
    }
}

/// Whether a document is safe to load. The loader copies what an alias names, so a few nested aliases
/// multiply a small document past any memory, and it recurses once for each level of nesting.
fn is_tame_yaml(text: &str) -> bool {
    use yaml_rust2::parser::{Event, Parser};
    const MAX_SIZE: usize = 2 << 20;
    const MAX_DEPTH: usize = 64;
    const NODE_SIZE: usize = 16;
    let mut parser = Parser::new_from_str(text);
    let mut sizes_by_anchor = std::collections::HashMap::new();
    let mut open = Vec::new();
    let mut size = 0;
    while size <= MAX_SIZE && open.len() <= MAX_DEPTH {
        match parser.next_token() {
            Err(_) => return false,
            Ok((Event::StreamEnd, _)) => return true,
            Ok((Event::Alias(anchor), _)) => size += sizes_by_anchor.get(&anchor).unwrap_or(&0),
            Ok((Event::Scalar(value, _, anchor, _), _)) => {
                size += NODE_SIZE + value.len();
                sizes_by_anchor.insert(anchor, NODE_SIZE + value.len());
            }
            Ok((Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _), _)) => {
                open.push((anchor, size));
                size += NODE_SIZE;
            }
            Ok((Event::SequenceEnd | Event::MappingEnd, _)) => {
                let Some((anchor, size_before)) = open.pop() else { return false };
                sizes_by_anchor.insert(anchor, size - size_before);
            }
            Ok(_) => {}
        }
    }
    false
}
