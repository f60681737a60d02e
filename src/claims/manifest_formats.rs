//! Reads the versions out of each kind of manifest.
//!
//! A Gemfile and a Gradle script are programs, and the XML formats are read without a parser, so
//! these readers take only what is written in the usual way.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::repo_path::{extension, name_of};

/// The name under which a package's own version is kept.
pub const OWN_VERSION: &str = "version";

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

/// Takes the name of a package and its range.
pub type Add<'a> = dyn FnMut(&str, &str) + 'a;

/// The function that reads this file, if it is a manifest.
pub fn reader_of(file: &str) -> Option<fn(&str, &mut Add)> {
    Some(match name_of(file) {
        "package.json" => package_json,
        "pyproject.toml" => pyproject,
        "Cargo.toml" => cargo,
        "go.mod" => go_mod,
        "requirements.txt" => |text, add| text.lines().for_each(|line| requirement(line, add)),
        ".nvmrc" | ".node-version" => |text, add| add("node", text.trim()),
        ".python-version" => |text, add| add("python", text.trim()),
        "rust-toolchain.toml" => |text, add| text.split('"').for_each(|part| add("rust", part)),
        "Gemfile" => gemfile,
        ".ruby-version" => |text, add| add("ruby", text.trim().trim_start_matches("ruby-")),
        "composer.json" => composer_json,
        "pom.xml" => pom,
        "build.gradle" | "build.gradle.kts" => gradle,
        "Directory.Build.props" | "Directory.Packages.props" => msbuild,
        _ if matches!(extension(file), "csproj" | "fsproj") => msbuild,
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

/// The texts between the quotes of a line.
fn quoted(line: &str) -> Vec<&str> {
    line.split(['"', '\'']).skip(1).step_by(2).collect()
}

/// Reads lines such as `gem "rails", "~> 8.1", ">= 8.1.2"` and `ruby "3.4.1"`.
fn gemfile(text: &str, add: &mut Add) {
    for line in text.lines().map(str::trim_start) {
        match (line.split([' ', '(']).next(), &quoted(line)[..]) {
            (Some("ruby"), [range, ..]) => add("ruby", range),
            (Some("gem"), [name, range, ..]) => add(name, range),
            _ => {}
        }
    }
}

fn composer_json(text: &str, add: &mut Add) {
    let root: Value = serde_json::from_str(text).unwrap_or_default();
    let tables = ["require", "require-dev"].into_iter().filter_map(|key| root[key].as_object());
    for (package, range) in tables.flatten() {
        let range = range.as_str().unwrap_or("");
        add(package, range);
        // A text calls `phpunit/phpunit` and `laravel/framework` by their vendors' names.
        if let Some((vendor, name)) = package.split_once('/')
            && (name == vendor || matches!(name, "framework" | "framework-bundle"))
        {
            add(vendor, range);
        }
    }
}

/// The text of the first element of this name.
fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = xml.split_once(&format!("<{name}>"))?;
    Some(rest.split('<').next()?.trim())
}

fn pom(text: &str, add: &mut Add) {
    for name in ["java.version", "maven.compiler.release", "maven.compiler.source", "release"] {
        add_java(element(text, name).unwrap_or(""), add);
    }
    add("kotlin", element(text, "kotlin.version").unwrap_or(""));
    add("springboot", element(text, "spring-boot.version").unwrap_or(""));
    for artifact in text.split("<artifactId>").skip(1) {
        let ends =
            ["</dependency>", "</parent>", "</plugin>"].iter().filter_map(|end| artifact.find(end));
        if let Some(version) = ends.min().and_then(|end| element(&artifact[..end], "version")) {
            add(artifact.split('<').next().unwrap_or(""), version);
        }
    }
}

/// Java 8 is also written `1.8`, in a text as in a manifest.
fn add_java(version: &str, add: &mut Add) {
    add("java", version.strip_prefix("1.").unwrap_or(version));
    add("java", version);
}

fn gradle(text: &str, add: &mut Add) {
    const JAVA_SETTINGS: [&str; 3] =
        ["JavaLanguageVersion.of(", "jvmToolchain(", "sourceCompatibility"];
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        if let Some((_, value)) = JAVA_SETTINGS.iter().find_map(|setting| line.split_once(setting))
        {
            add_java(&value.trim_matches(|c: char| !c.is_ascii_digit()).replace('_', "."), add);
        }
        match quoted(line)[..] {
            [_, version] if line.starts_with("kotlin(") => add("kotlin", version),
            [plugin, version] if line.starts_with("id") => add(plugin, version),
            [coordinates] => {
                if let [_group, artifact, version] = coordinates.split(':').collect::<Vec<_>>()[..]
                {
                    add(artifact, version);
                }
            }
            _ => {}
        }
    }
}

fn msbuild(text: &str, add: &mut Add) {
    let frameworks = element(text, "TargetFramework").or(element(text, "TargetFrameworks"));
    for framework in frameworks.unwrap_or("").split(';') {
        // `net8.0-windows` is .NET 8, while `net48` is the old .NET Framework.
        if let Some(version) = framework.split('-').next().and_then(|name| name.strip_prefix("net"))
            && version.contains('.')
        {
            add("dotnet", version);
        }
    }
    for tag in text.split("<Package").skip(1).filter_map(|rest| rest.split('>').next()) {
        if let (Some(name), Some(version)) = (attribute(tag, "Include"), attribute(tag, "Version"))
        {
            add(name, version);
        }
    }
}

fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    tag.split_once(&format!(" {name}=\""))?.1.split('"').next()
}
