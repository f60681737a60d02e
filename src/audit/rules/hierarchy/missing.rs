//! A sub-app, a domain boundary, an integration point or a technically complex folder has things
//! to say that the root should not carry. Only the best few are named, and none that a module
//! file or a rule of its own already covers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::audit::file::Level;
use crate::audit::finding::{Finding, Severity};
use crate::audit::project::Project;
use crate::audit::rules::definition::Rule;
use crate::claims::{ancestors, is_manifest, is_source, is_under, join, name_of, parent_of};

pub const RULE: Rule = Rule {
    id: "hierarchy/missing",
    finds: "A folder that deserves a module file and has none.",
    action: "Write the missing module files with `/inctx:audit`",
    check,
};

const MOST: usize = 3;
#[rustfmt::skip]
const NOT_OURS: &[&str] = &[
    "node_modules", "vendor", "third_party", "dist", "target", "venv", "generated", "fixtures",
    "testdata", "examples", "example", "samples", "templates", "test", "tests", "__tests__", "spec",
    "e2e", "docs", "acceptance", "fuzz", "benches",
];
const DOMAINS: &[&str] =
    &["domain", "domains", "features", "modules", "services", "contexts", "packages", "apps"];
#[rustfmt::skip]
const LAYERS: &[&str] = &[
    "models", "controllers", "routes", "services", "handlers", "repositories", "views", "entities",
];
#[rustfmt::skip]
const INTEGRATIONS: &[&str] = &[
    "api", "integrations", "integration", "adapters", "connectors", "clients", "providers",
    "webhooks", "gateway", "payments", "billing", "stripe", "graphql", "grpc",
];
#[rustfmt::skip]
const INTRICATE: &[&str] = &[
    "auth", "crypto", "security", "engine", "parser", "compiler", "scheduler", "sync", "database",
    "db", "ml",
];
const CONTAINERS: &[&str] = &[
    "src", "lib", "libs", "app", "pkg", "internal", "packages", "apps", "crates", "source",
    "sources", "main", "java", "com",
];

#[derive(Default)]
struct Folder<'a> {
    sources: usize,
    manifest: Option<&'a str>,
    layers: Vec<&'a str>,
}

fn check(project: &Project) -> Vec<Finding> {
    if project.with_role(Level::Root).next().is_none() {
        return Vec::new();
    }
    let covered = covered(project);
    let mut candidates: Vec<_> = survey(project)
        .into_iter()
        .filter(|(path, _)| !ancestors(path).any(|above| covered.contains(above)))
        .filter_map(|(path, folder)| Some((evidence(path, &folder)?, folder.sources, path)))
        .collect();
    candidates.sort_by_key(|((weight, _), sources, path)| (Reverse((*weight, *sources)), *path));
    let mut chosen: Vec<(&str, Finding)> = Vec::new();
    for ((_, evidence), sources, path) in candidates {
        let overlaps = |other: &str| is_under(path, other) || is_under(other, path);
        if chosen.len() < MOST && !chosen.iter().any(|(other, _)| overlaps(other)) {
            let shown = project.shown_folder(path);
            let message = format!(
                "`{shown}` has no CLAUDE.md, and is {evidence} with {sources} source files"
            );
            let fix = format!(
                "Write {shown}/CLAUDE.md in 30–50 lines, or run `/inctx:audit` in Claude Code."
            );
            chosen.push((path, Finding::about(&shown, Severity::Info, message, fix)));
        }
    }
    chosen.into_iter().map(|(_, finding)| finding).collect()
}

/// The folders that have a module file, or a rule that names them.
fn covered(project: &Project) -> HashSet<String> {
    let modules = project.with_role(Level::Module).filter_map(|file| file.folder.clone());
    let named = project.with_role(Level::Rule).flat_map(|file| {
        let fixed = file.frontmatter.globs.iter().filter_map(|glob| glob.pattern.split_once('*'));
        fixed.filter_map(|(start, _)| join(file.folder.as_deref()?, parent_of(start)))
    });
    modules.chain(named.filter(|folder| *folder != project.folder)).collect()
}

fn survey(project: &Project) -> BTreeMap<&str, Folder<'_>> {
    let mut folders = BTreeMap::<_, Folder>::new();
    let files = project.repo.files_under(&project.folder);
    for files in files.chunk_by(|a, b| parent_of(a) == parent_of(b)) {
        let home = parent_of(&files[0]);
        let mut names = home[project.folder.len()..].split('/');
        if names.any(|name| name.starts_with('.') || NOT_OURS.contains(&name)) {
            continue;
        }
        let sources = files.iter().filter(|file| is_source(file)).count();
        for path in ancestors(home).take_while(|path| *path != project.folder) {
            folders.entry(path).or_default().sources += sources;
        }
        if let Some(folder) = folders.get_mut(home) {
            folder.manifest = folder
                .manifest
                .or(files.iter().find(|file| is_manifest(file)).map(|file| name_of(file)));
        }
        if let Some(above) =
            folders.get_mut(parent_of(home)).filter(|_| LAYERS.contains(&name_of(home)))
        {
            above.layers.push(name_of(home));
            above.layers.dedup();
        }
    }
    folders
}

/// How strong the case for a file is, and what it is.
fn evidence(path: &str, folder: &Folder) -> Option<(u8, String)> {
    let (name, above) = (name_of(path).to_lowercase(), name_of(parent_of(path)));
    match (folder.sources, folder.manifest) {
        (3.., Some(manifest)) => Some((3, format!("a sub-app (it has its own {manifest})"))),
        _ if CONTAINERS.contains(&name.as_str()) => None,
        (5.., _) if folder.layers.len() >= 2 => {
            Some((2, format!("a domain boundary (it has its own {})", folder.layers.join(", "))))
        }
        (5.., _) if DOMAINS.contains(&above) => {
            Some((2, format!("a domain boundary (one of the {above})")))
        }
        (5.., _) if INTEGRATIONS.contains(&name.as_str()) || INTEGRATIONS.contains(&above) => {
            Some((2, "by its name an integration point".into()))
        }
        (5.., _) if INTRICATE.contains(&name.as_str()) => {
            Some((2, "by its name technically complex".into()))
        }
        (20.., _) => Some((1, "complex by its size".into())),
        _ => None,
    }
}
