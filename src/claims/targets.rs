//! The scripts and targets that the repository's manifests define.

use std::collections::BTreeSet;

use yaml_rust2::YamlLoader;

use super::file_tree::FileTree;
use super::manifest_formats::PackageJson;
use super::repo_path::{extension, name_of};

/// A project with one of these generates its Makefile.
#[rustfmt::skip]
const MAKEFILE_GENERATORS: &[&str] = &[
    "CMakeLists.txt", "configure.ac", "configure", "Makefile.am",
];

/// A program that runs named scripts or targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    /// Any of npm, pnpm, yarn and bun.
    Node,
    Make,
    Just,
    Task,
    Composer,
}

/// What the manifests of one runner define.
#[derive(Default)]
pub struct Targets {
    /// The files that were read.
    pub manifests: Vec<String>,
    pub names: BTreeSet<String>,
    /// Names that may work without being targets: dependencies, and words of computed targets.
    pub possible: BTreeSet<String>,
    /// Whether some targets are defined where we cannot read them.
    has_unknown: bool,
}

impl Runner {
    /// The number of runners, for a table with a slot for each.
    pub const COUNT: usize = 5;

    /// The runner that a command starts.
    pub fn of_program(program: &str) -> Option<Self> {
        match program {
            "npm" | "pnpm" | "yarn" | "bun" => Some(Self::Node),
            "make" => Some(Self::Make),
            "just" => Some(Self::Just),
            "task" => Some(Self::Task),
            "composer" => Some(Self::Composer),
            _ => None,
        }
    }

    /// The usual name of the file that defines its targets.
    pub fn manifest_name(self) -> &'static str {
        match self {
            Self::Node => "package.json",
            Self::Make => "Makefile",
            Self::Just => "justfile",
            Self::Task => "Taskfile",
            Self::Composer => "composer.json",
        }
    }

    fn reads(self, file: &str) -> bool {
        let name = name_of(file);
        let end = extension(file);
        match self {
            Self::Node | Self::Composer => name == self.manifest_name(),
            Self::Make => {
                end == "mk"
                    || name.starts_with("Makefile")
                    || ["makefile", "GNUmakefile"].contains(&name)
            }
            Self::Just => {
                end == "just" || ["justfile", "Justfile", ".justfile", "JUSTFILE"].contains(&name)
            }
            Self::Task => {
                matches!(end, "yml" | "yaml")
                    && (file.contains("askfile") || file.contains("tasks/"))
            }
        }
    }
}

impl Targets {
    /// Reads every manifest of a runner in the tree.
    pub fn read(tree: &FileTree, runner: Runner) -> Self {
        let mut targets = Self::default();
        let files = tree.files().iter().map(String::as_str);
        for (file, text) in
            tree.read_many(&files.filter(|file| runner.reads(file)).collect::<Vec<_>>())
        {
            let known = targets.names.len();
            match runner {
                // Composer keeps its scripts under the same key.
                Runner::Node | Runner::Composer => targets.add_package(&text),
                Runner::Make => targets.add_makefile(&text, tree),
                Runner::Just => targets.add_justfile(&text),
                Runner::Task => targets.add_taskfile(&text),
            }
            // Any YAML file in a `tasks` folder is tried, and only one with tasks is a Taskfile.
            if runner != Runner::Task || targets.names.len() > known {
                targets.manifests.push(file);
            }
        }
        if runner == Runner::Make && MAKEFILE_GENERATORS.iter().any(|name| tree.has_ending(name)) {
            targets.has_unknown = true;
        }
        targets
    }

    /// Whether the target is defined, by its name or by a pattern such as `image-%`.
    pub fn defines(&self, target: &str) -> bool {
        self.has_unknown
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

    fn add_makefile(&mut self, text: &str, tree: &FileTree) {
        let text = text.replace("\\\r\n", " ").replace("\\\n", " ");
        let lines = text.lines().filter(|line| !line.starts_with(['\t', '#']));
        let mut computed = false;
        for line in lines.clone() {
            if let Some(included) = line.strip_prefix("include ") {
                self.has_unknown |= included.split_whitespace().any(|file| {
                    !file.contains(".env") && !file.contains('*') && !tree.has_ending(name_of(file))
                });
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
            if let Some((left, _)) = line.replace("\\:", "\0").split_once(':')
                && left.contains('\0')
            {
                self.names.insert(left.replace('\0', ":"));
            }
        }
        // Sphinx's Makefile hands every target on to its own program.
        self.has_unknown |= text.contains("\n%: Makefile");
        if computed {
            self.possible.extend(lines.flat_map(str::split_whitespace).map(str::to_owned));
        }
    }

    fn add_justfile(&mut self, text: &str) {
        for line in text.lines().filter(|line| !line.starts_with([' ', '\t', '#', '['])) {
            let mut words = line.trim_start_matches('@').split([' ', ':']);
            let name = match words.next() {
                Some("alias" | "mod" | "mod?") => words.next(),
                first if line.replace(":=", "").contains(':') => first,
                _ => None,
            };
            self.names.extend(name.map(str::to_owned));
        }
    }

    fn add_taskfile(&mut self, text: &str) {
        let mut documents = Vec::new();
        if is_tame_yaml(text) {
            documents = YamlLoader::load_from_str(text).unwrap_or_default();
        }
        let Some(root) = documents.first() else {
            self.has_unknown |= text.contains("\ntasks:");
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
