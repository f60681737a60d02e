//! The versions that package.json, pyproject.toml, Cargo.toml and go.mod declare.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value;

use super::repo::{Repo, name_of};
use super::words::listed;

/// The name under which a package's own version is kept.
pub const OWN: &str = "version";
/// Copies of other people's projects, and samples.
const FOREIGN: &str = "node_modules|vendor|third_party|fixtures|__fixtures__|testdata";

/// Whether the file declares a project and its dependencies.
pub fn is_manifest(path: &str) -> bool {
    let names = "package.json|pyproject.toml|Cargo.toml|go.mod|requirements.txt|Gemfile|pom.xml|\
        build.gradle|build.gradle.kts|composer.json|mix.exs|pubspec.yaml|Package.swift|setup.py";
    listed(names, name_of(path)) || path.ends_with(".csproj")
}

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
    pub fn parse(text: &str) -> Option<Self> {
        let with_comments = || jsonc_parser::parse_to_serde_value(text, &Default::default()).ok();
        serde_json::from_str(text).ok().or_else(with_comments)
    }

    pub fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        let tables =
            [&self.dependencies, &self.dev_dependencies, &self.peer_dependencies, &self.engines];
        let entries = tables.into_iter().filter_map(Value::as_object).flatten();
        entries.filter_map(|(name, range)| Some((name.as_str(), range.as_str()?)))
    }
}

#[derive(Clone, Debug)]
pub struct Declared {
    pub file: String,
    /// As the manifest writes it: `^18.2.0`, `>=3.11`.
    pub range: String,
    /// A bare number allows later compatible versions, as in Cargo.
    pub caret: bool,
}

/// By [`key`].
#[derive(Default)]
pub struct Versions(HashMap<String, Vec<Declared>>);

/// One spelling for the names that prose and manifests give a package: `Next.js` is `next`.
pub fn key(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let name = name.strip_suffix(".js").unwrap_or(&name).replace(['-', '_', '.', ' '], "");
    let aliases = "nextjs=next|nodejs=node|golang=go|tailwind=tailwindcss|vuejs=vue|reactjs=react|\
        @remixrun/react=remix|@remixrun/node=remix|@angular/core=angular|@nestjs/core=nestjs|\
        @prisma/client=prisma|@sveltejs/kit=sveltekit|@biomejs/biome=biome|msrv=rust|\
        @playwright/test=playwright|@mui/material=mui|@tanstack/reactquery=tanstackquery|\
        reactquery=tanstackquery|drizzleorm=drizzle|reactrouterdom=reactrouter|expressjs=express";
    let alias = aliases.split('|').find_map(|pair| pair.strip_prefix(&name)?.strip_prefix('='));
    alias.map_or(name.clone(), str::to_owned)
}

impl Versions {
    pub fn read(repo: &Repo) -> Self {
        let mut versions = Self::default();
        for file in repo.files() {
            let reader: fn(&str, &mut Add) = match name_of(file) {
                "package.json" => package_json,
                "pyproject.toml" => pyproject,
                "Cargo.toml" => cargo,
                "go.mod" => go_mod,
                "requirements.txt" => {
                    |text, add| text.lines().for_each(|line| requirement(line, add))
                }
                ".nvmrc" | ".node-version" => |text, add| add("node", text.trim()),
                ".python-version" => |text, add| add("python", text.trim()),
                "rust-toolchain.toml" => {
                    |text, add| text.split('"').for_each(|part| add("rust", part))
                }
                _ => continue,
            };
            if file.split('/').any(|segment| listed(FOREIGN, segment)) {
                continue;
            }
            reader(&repo.read(file).unwrap_or_default(), &mut |name, range| {
                let number = range.trim_start_matches(|c| "^~=<>! v".contains(c));
                if number.starts_with(|c: char| c.is_ascii_digit()) && !number.starts_with("0.0.0")
                {
                    let caret = file.ends_with("Cargo.toml") && !listed("version|edition", name);
                    let declared = Declared { file: file.clone(), range: range.to_owned(), caret };
                    versions.0.entry(key(name)).or_default().push(declared);
                }
            });
        }
        versions
    }

    pub fn of(&self, name: &str) -> &[Declared] {
        self.0.get(&key(name)).map_or(&[], Vec::as_slice)
    }
}

type Add<'a> = dyn FnMut(&str, &str) + 'a;

fn package_json(text: &str, add: &mut Add) {
    let Some(package) = PackageJson::parse(text) else { return };
    package.dependencies().for_each(|(name, range)| add(name, range));
    add(OWN, package.version.as_str().unwrap_or(""));
    if let Some((name, version)) = package.package_manager.as_str().and_then(|s| s.split_once('@'))
    {
        add(name, version.split('+').next().unwrap_or(version));
    }
}

fn at<'a>(root: &'a toml::Table, path: &str) -> Option<&'a toml::Value> {
    let mut keys = path.split('.');
    let first = root.get(keys.next()?)?;
    keys.try_fold(first, |value, key| value.get(key))
}

/// Adds the strings at `fields`, given as `name=path`, and the dependencies in `tables`.
fn toml_versions(root: &toml::Table, fields: &str, tables: &str, add: &mut Add) {
    for (name, path) in fields.split('|').filter_map(|field| field.split_once('=')) {
        add(name, at(root, path).and_then(toml::Value::as_str).unwrap_or(""));
    }
    for (name, value) in tables.split('|').filter_map(|path| at(root, path)?.as_table()).flatten() {
        let version = value.get("version").unwrap_or(value).as_str();
        add(name, version.filter(|_| value.get("path").is_none()).unwrap_or(""));
    }
}

fn cargo(text: &str, add: &mut Add) {
    let fields = "version=package.version|version=workspace.package.version|\
        rust=package.rust-version|rust=workspace.package.rust-version|\
        edition=package.edition|edition=workspace.package.edition";
    let tables = "dependencies|dev-dependencies|build-dependencies|workspace.dependencies";
    toml_versions(&text.parse().unwrap_or_default(), fields, tables, add);
}

fn pyproject(text: &str, add: &mut Add) {
    let root = text.parse().unwrap_or_default();
    let fields =
        "version=project.version|version=tool.poetry.version|python=project.requires-python";
    toml_versions(
        &root,
        fields,
        "tool.poetry.dependencies|tool.poetry.group.dev.dependencies",
        add,
    );
    let tables = ["project.optional-dependencies", "dependency-groups"];
    let groups =
        tables.iter().filter_map(|path| at(&root, path)?.as_table()).flat_map(|t| t.values());
    let lists = groups.chain(at(&root, "project.dependencies")).filter_map(toml::Value::as_array);
    lists.flatten().filter_map(toml::Value::as_str).for_each(|line| requirement(line, add));
}

/// `django[argon2]>=5.0,<6 ; python_version > "3"`.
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
                let is_major =
                    |part: &&str| part.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok());
                add(module, version);
                module
                    .rsplit('/')
                    .find(|part| !is_major(part))
                    .into_iter()
                    .for_each(|name| add(name, version));
            }
            _ => {}
        }
    }
}
