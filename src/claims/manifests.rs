//! The versions that package.json, pyproject.toml, Cargo.toml and go.mod declare.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value;

use super::file_tree::FileTree;
use super::repo_path::name_of;

/// The name under which a package's own version is kept.
pub const OWN_VERSION: &str = "version";
/// These folders hold samples, and copies of other people's projects.
#[rustfmt::skip]
const FOREIGN: &[&str] = &[
    "node_modules", "vendor", "third_party", "fixtures", "__fixtures__", "testdata",
];
#[rustfmt::skip]
const MANIFEST_NAMES: &[&str] = &[
    "package.json", "pyproject.toml", "Cargo.toml", "go.mod", "requirements.txt", "Gemfile",
    "pom.xml", "build.gradle", "build.gradle.kts", "composer.json", "mix.exs", "pubspec.yaml",
    "Package.swift", "setup.py",
];
/// Each pair is another spelling of a package, and its key.
const ALIASES: &[(&str, &str)] = &[
    ("nextjs", "next"),
    ("nodejs", "node"),
    ("golang", "go"),
    ("tailwind", "tailwindcss"),
    ("vuejs", "vue"),
    ("reactjs", "react"),
    ("@remixrun/react", "remix"),
    ("@remixrun/node", "remix"),
    ("@angular/core", "angular"),
    ("@nestjs/core", "nestjs"),
    ("@prisma/client", "prisma"),
    ("@sveltejs/kit", "sveltekit"),
    ("@biomejs/biome", "biome"),
    ("msrv", "rust"),
    ("@playwright/test", "playwright"),
    ("@mui/material", "mui"),
    ("@tanstack/reactquery", "tanstackquery"),
    ("reactquery", "tanstackquery"),
    ("drizzleorm", "drizzle"),
    ("reactrouterdom", "reactrouter"),
    ("expressjs", "express"),
];

/// Whether the file declares a project and its dependencies.
pub fn is_manifest(path: &str) -> bool {
    MANIFEST_NAMES.contains(&name_of(path)) || path.ends_with(".csproj")
}

/// The parts of a package.json that a text makes claims about.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PackageJson {
    pub scripts: BTreeMap<String, Value>,
    version: Value,
    package_manager: Value,
    engines: Value,
    dependencies: Value,
    dev_dependencies: Value,
    peer_dependencies: Value,
}

impl PackageJson {
    /// Reads the file, even if it has comments.
    pub fn parse(text: &str) -> Option<Self> {
        let strict = serde_json::from_str(text).ok();
        strict.or_else(|| jsonc_parser::parse_to_serde_value(text, &Default::default()).ok())
    }

    /// The name and the range of every dependency and engine.
    pub fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        let tables =
            [&self.dependencies, &self.dev_dependencies, &self.peer_dependencies, &self.engines];
        let entries = tables.into_iter().filter_map(Value::as_object).flatten();
        entries.filter_map(|(name, range)| Some((name.as_str(), range.as_str()?)))
    }
}

/// One manifest's word on the version of a package.
#[derive(Clone, Debug)]
pub struct Declared {
    pub file: String,
    /// The range as the manifest writes it: `^18.2.0`, `>=3.11`.
    pub range: String,
    /// Whether a bare number allows later compatible versions, as in Cargo.
    pub caret: bool,
}

/// The declarations of each package, by its [`package_key`].
#[derive(Default)]
pub struct Versions(HashMap<String, Vec<Declared>>);

/// One spelling for the names that prose and manifests give a package: `Next.js` is `next`.
pub fn package_key(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let name = name.strip_suffix(".js").unwrap_or(&name).replace(['-', '_', '.', ' '], "");
    let alias = ALIASES.iter().find(|(spelling, _)| *spelling == name);
    alias.map_or(name, |(_, key)| (*key).to_owned())
}

impl Versions {
    /// Reads every manifest of the tree.
    pub fn read(tree: &FileTree) -> Self {
        let mut versions = Self::default();
        for file in tree.files() {
            if let Some(reader) = reader_of(file)
                && !file.split('/').any(|segment| FOREIGN.contains(&segment))
                && let Some(text) = tree.read(file)
            {
                reader(&text, &mut |name, range| versions.add(file, name, range));
            }
        }
        versions
    }

    fn add(&mut self, file: &str, name: &str, range: &str) {
        let number = range.trim_start_matches(|c| "^~=<>! v".contains(c));
        if number.starts_with(|c: char| c.is_ascii_digit()) && !number.starts_with("0.0.0") {
            let caret = file.ends_with("Cargo.toml") && !matches!(name, OWN_VERSION | "edition");
            let declared = Declared { file: file.to_owned(), range: range.to_owned(), caret };
            self.0.entry(package_key(name)).or_default().push(declared);
        }
    }

    /// Every declaration of a package, however its name is spelled.
    pub fn of(&self, name: &str) -> &[Declared] {
        self.0.get(&package_key(name)).map_or(&[], Vec::as_slice)
    }
}

/// Takes the name of a package and its range.
type Add<'a> = dyn FnMut(&str, &str) + 'a;

fn reader_of(file: &str) -> Option<fn(&str, &mut Add)> {
    Some(match name_of(file) {
        "package.json" => package_json,
        "pyproject.toml" => pyproject,
        "Cargo.toml" => cargo,
        "go.mod" => go_mod,
        "requirements.txt" => |text, add| text.lines().for_each(|line| requirement(line, add)),
        ".nvmrc" | ".node-version" => |text, add| add("node", text.trim()),
        ".python-version" => |text, add| add("python", text.trim()),
        "rust-toolchain.toml" => |text, add| text.split('"').for_each(|part| add("rust", part)),
        _ => return None,
    })
}

fn package_json(text: &str, add: &mut Add) {
    let Some(package) = PackageJson::parse(text) else { return };
    package.dependencies().for_each(|(name, range)| add(name, range));
    add(OWN_VERSION, package.version.as_str().unwrap_or(""));
    if let Some((name, version)) = package.package_manager.as_str().and_then(|s| s.split_once('@'))
    {
        add(name, version.split('+').next().unwrap_or(version));
    }
}

/// The value at a dotted path.
fn value_at<'a>(root: &'a toml::Table, path: &str) -> Option<&'a toml::Value> {
    let mut keys = path.split('.');
    let first = root.get(keys.next()?)?;
    keys.try_fold(first, |value, key| value.get(key))
}

/// Adds the version of each package in `fields` from its dotted path, and the dependencies in
/// `tables`. A dependency on a local path has no version to speak of.
fn toml_versions(root: &toml::Table, fields: &[(&str, &str)], tables: &[&str], add: &mut Add) {
    for (name, path) in fields {
        add(name, value_at(root, path).and_then(toml::Value::as_str).unwrap_or(""));
    }
    for (name, value) in tables.iter().filter_map(|path| value_at(root, path)?.as_table()).flatten()
    {
        if value.get("path").is_none() {
            add(name, value.get("version").unwrap_or(value).as_str().unwrap_or(""));
        }
    }
}

fn cargo(text: &str, add: &mut Add) {
    let fields = [
        (OWN_VERSION, "package.version"),
        (OWN_VERSION, "workspace.package.version"),
        ("rust", "package.rust-version"),
        ("rust", "workspace.package.rust-version"),
        ("edition", "package.edition"),
        ("edition", "workspace.package.edition"),
    ];
    let tables =
        &["dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies"];
    toml_versions(&text.parse().unwrap_or_default(), &fields, tables, add);
}

fn pyproject(text: &str, add: &mut Add) {
    let root = text.parse().unwrap_or_default();
    let fields = [
        (OWN_VERSION, "project.version"),
        (OWN_VERSION, "tool.poetry.version"),
        ("python", "project.requires-python"),
    ];
    let tables = &["tool.poetry.dependencies", "tool.poetry.group.dev.dependencies"];
    toml_versions(&root, &fields, tables, add);
    let tables = ["project.optional-dependencies", "dependency-groups"];
    let groups =
        tables.iter().filter_map(|path| value_at(&root, path)?.as_table()).flat_map(|t| t.values());
    let lists =
        groups.chain(value_at(&root, "project.dependencies")).filter_map(toml::Value::as_array);
    lists.flatten().filter_map(toml::Value::as_str).for_each(|line| requirement(line, add));
}

/// Reads a line such as `django[argon2]>=5.0,<6 ; python_version > "3"`.
fn requirement(line: &str, add: &mut Add) {
    let line = line.split([';', '#']).next().unwrap_or(line);
    if let Some(at) = line.find(['=', '>', '<', '~']) {
        add(line[..at].split('[').next().unwrap_or("").trim(), line[at..].trim());
    }
}

fn go_mod(text: &str, add: &mut Add) {
    for line in text.lines().filter(|line| !line.contains("// indirect")) {
        let mut words = line.split_whitespace().filter(|word| *word != "require");
        match (words.next(), words.next()) {
            (Some("go" | "toolchain"), Some(version)) => {
                add("go", version.trim_start_matches("go"))
            }
            (Some(module), Some(version)) => {
                add(module, version);
                // A text calls `example.org/chi/v5` by its last name, `chi`.
                if let Some(name) = module.rsplit('/').find(|part| !is_major_version(part)) {
                    add(name, version);
                }
            }
            _ => {}
        }
    }
}

fn is_major_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok())
}
