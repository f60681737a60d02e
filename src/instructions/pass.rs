//! One pass of the client over some folders: each file once, with its imports, depth first.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::found::{Found, Origin};
use super::imports::{self, MAX_HOPS};
use super::sources::Source;
use super::{Cause, Kind, Loader, Scope, Site, Skipped};

const MISSPELLINGS: [&str; 3] = ["claude.md", "Claude.md", "CLAUDE.MD"];

pub struct Pass<'a> {
    pub loader: &'a Loader,
    at_launch: bool,
    seen: HashSet<PathBuf>,
    pub skipped: Vec<Skipped>,
}

impl<'a> Pass<'a> {
    pub fn at_launch(loader: &'a Loader) -> Self {
        Self { loader, at_launch: true, seen: HashSet::new(), skipped: Vec::new() }
    }

    pub fn on_demand(loader: &'a Loader) -> Self {
        Self { at_launch: false, ..Self::at_launch(loader) }
    }

    /// A file that need not exist, then all that it imports.
    pub fn file(&mut self, path: &Path, origin: &Origin) -> Vec<Found> {
        let mut found = Vec::new();
        self.follow(path, origin, &[], &mut found);
        found
    }

    /// `CLAUDE.md` and `.claude/CLAUDE.md` of a folder.
    pub fn shared_files(&mut self, folder: &Path, nested_in: Option<&Path>) -> Vec<Found> {
        // Where the file system ignores case, these are `CLAUDE.md` itself.
        if !folder.join("CLAUDE.md").exists()
            && let Some(path) =
                MISSPELLINGS.iter().map(|name| folder.join(name)).find(|p| p.is_file())
        {
            self.skip(&path, Cause::WrongName("CLAUDE.md"), &[]);
        }
        self.pair(folder, "CLAUDE.md", &Origin::new(Kind::ClaudeMd, Scope::Project, nested_in))
    }

    pub fn local_file(&mut self, folder: &Path, nested_in: Option<&Path>) -> Vec<Found> {
        let origin = Origin::new(Kind::ClaudeMd, Scope::Local, nested_in);
        self.file(&folder.join("CLAUDE.local.md"), &origin)
    }

    /// A name in a folder, then in its `.claude`.
    pub fn pair(&mut self, folder: &Path, name: &str, origin: &Origin) -> Vec<Found> {
        let paths = [folder.join(name), folder.join(".claude").join(name)];
        paths.iter().flat_map(|path| self.file(path, origin)).collect()
    }

    /// The rules in a folder's `.claude/rules`, scoped or not.
    pub fn project_rules(&mut self, folder: &Path, nested_in: Option<&Path>) -> Vec<Found> {
        let origin = Origin::new(Kind::Rule, Scope::Project, nested_in);
        self.rules(&folder.join(".claude").join("rules"), &origin, folder)
    }

    /// Each file, import or not, is scoped by its own `paths` alone. So a scoped rule's import
    /// loads without the rule, and an import with `paths` is a scoped rule itself.
    pub fn rules(&mut self, folder: &Path, origin: &Origin, base: &Path) -> Vec<Found> {
        let mut found = Vec::new();
        for entry in self.loader.sources.rules(folder).iter() {
            let name = entry.path.to_string_lossy();
            if !name.ends_with(".md") {
                if [".md", ".mdc", ".mdx", ".markdown"]
                    .iter()
                    .any(|e| name.to_lowercase().ends_with(e))
                {
                    self.skip(&entry.path, Cause::WrongName("*.md"), &[]);
                }
                continue;
            }
            match entry.link_targets.iter().find_map(|target| self.refusal(target, origin)) {
                Some(cause) => self.skip(&entry.path, cause, &[]),
                None => self.follow(&entry.path, origin, &[], &mut found),
            }
        }
        for file in found.iter_mut().filter(|file| file.source.is_scoped()) {
            file.glob_base = Some(base.to_owned());
        }
        found
    }

    fn follow(&mut self, path: &Path, origin: &Origin, chain: &[Site], found: &mut Vec<Found>) {
        if self.seen.contains(path) || self.loader.is_left_out(path) {
            return;
        }
        let source = match self.admit(path, origin, chain) {
            Ok(source) => source,
            Err(Cause::Missing) => return,
            Err(cause) => return self.skip(path, cause, chain),
        };
        let is_new = self.seen.insert(source.real.clone());
        self.seen.insert(path.to_owned());
        if !is_new {
            return;
        }
        found.push(Found {
            imported_by: chain.to_vec(),
            ..Found::new(source.clone(), path, origin.clone())
        });
        let through = |line| [chain, &[Site { file: source.real.clone(), line }]].concat();
        for import in &source.imports {
            let (target, chain) = (import.target(&source.real), through(import.line));
            let is_explained =
                || source.near_misses.iter().any(|m| m.span.start == import.span.start);
            match self.loader.sources.file(&target) {
                Err(_) if is_explained() => {}
                Err(Cause::Missing) if import.looks_like_a_file() => {
                    self.skip(&target, Cause::Missing, &chain);
                }
                _ => self.follow(&target, origin, &chain, found),
            }
        }
        for miss in &source.near_misses {
            let cause = Cause::NotAnImport(miss.cause);
            self.skip(&miss.target(&source.real), cause, &through(miss.line));
        }
    }

    fn admit(&self, path: &Path, origin: &Origin, chain: &[Site]) -> Result<Rc<Source>, Cause> {
        let source = self.loader.sources.file(path)?;
        // The client knows a linked rule by both of its names, and any other link by its own.
        let is_rule = origin.kind == Kind::Rule && chain.is_empty();
        let names = [path, if is_rule { &source.real } else { path }];
        if origin.scope != Scope::Managed
            && let Some(pattern) = names.iter().find_map(|name| self.loader.excluded_by(name))
        {
            return Err(Cause::Excluded(pattern.to_owned()));
        }
        if matches!(origin.scope, Scope::Project | Scope::Local)
            && [path, &source.real].iter().any(|name| self.loader.is_denied(name))
        {
            return Err(Cause::Denied);
        }
        if chain.is_empty() {
            return Ok(source);
        }
        if chain.len() > MAX_HOPS {
            return Err(Cause::TooDeep);
        }
        if !imports::is_importable(path) {
            return Err(Cause::FileType);
        }
        let refusal = [path, &source.real].iter().find_map(|name| self.refusal(name, origin));
        refusal.map_or(Ok(source), Err)
    }

    /// Why an import or a rule's link may not lead to `target`, if it may not.
    fn refusal(&self, target: &Path, origin: &Origin) -> Option<Cause> {
        if origin.scope == Scope::User || target.starts_with(&self.loader.cwd) {
            None
        } else if self.at_launch || origin.is_agents_md {
            (!self.loader.externals_approved()).then_some(Cause::NeedsApproval)
        } else {
            Some(Cause::ExternalOnDemand)
        }
    }

    fn skip(&mut self, path: &Path, cause: Cause, chain: &[Site]) {
        self.skipped.push(Skipped {
            path: path.to_owned(),
            cause,
            importer: chain.last().cloned(),
        });
    }

    /// Records that the files which the client would find by itself do not load after all.
    pub fn refuse(&mut self, files: Vec<Found>, cause: &Cause) {
        let own = files.iter().filter(|file| file.imported_by.is_empty());
        self.skipped.extend(own.map(|file| file.skipped(cause.clone())));
    }

    /// Refuses whatever `look` finds, in a pass of its own that leaves no other trace.
    pub fn pass_over(&mut self, cause: &Cause, look: impl FnOnce(&mut Self) -> Vec<Found>) {
        let files = look(&mut Self::on_demand(self.loader));
        self.refuse(files, cause);
    }
}
