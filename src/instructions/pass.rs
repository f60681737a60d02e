//! One pass of the client over some folders: each file once, with its imports, depth first.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::imports::{self, MAX_HOPS};
use super::sent::{self, When, Window};
use super::sources::Source;
use super::{Cause, Governs, Instruction, Kind, Loader, Reason, Scope, Site, Skipped};

/// A file that a pass has found. It is cheap to copy, unlike an [`Instruction`].
#[derive(Clone)]
pub struct Found {
    pub source: Rc<Source>,
    pub found_as: PathBuf,
    pub origin: Origin,
    pub imported_by: Vec<Site>,
    /// The folder from which its own globs are matched, if they decide whether it loads.
    pub glob_base: Option<PathBuf>,
    pub trigger: Option<PathBuf>,
}

/// What a file shares with everything that it imports.
#[derive(Clone)]
pub struct Origin {
    pub kind: Kind,
    pub scope: Scope,
    /// The folder whose touch loads it; `None` at or above the working directory.
    pub nested_in: Option<PathBuf>,
    /// A plugin delivers an `AGENTS.md`, by rules of its own.
    pub is_agents_md: bool,
}

impl Origin {
    pub fn new(kind: Kind, scope: Scope, nested_in: Option<&Path>) -> Self {
        Self { kind, scope, nested_in: nested_in.map(Path::to_owned), is_agents_md: false }
    }
}

impl Found {
    pub fn instruction(&self, window: Window) -> Instruction {
        let (reason, governs) = match (&self.glob_base, &self.origin.nested_in) {
            (Some(base), _) => {
                (Reason::Glob, Governs::Globs { base: base.clone(), globs: self.source.patterns() })
            }
            (None, Some(folder)) => (Reason::Nested, Governs::Folder(folder.clone())),
            (None, None) => (Reason::Launch, Governs::Everything),
        };
        let is_whole = reason == Reason::Launch || self.origin.is_agents_md;
        let when = if is_whole { When::Launch } else { When::OnDemand(window) };
        let sent = sent::shape(&self.source.body, self.origin.kind, when);
        let is_import = !self.imported_by.is_empty();
        Instruction {
            path: self.source.real.clone(),
            found_as: self.found_as.clone(),
            kind: if is_import { Kind::Import } else { self.origin.kind },
            scope: self.origin.scope,
            reason: if is_import { Reason::Import } else { reason },
            governs,
            imported_by: self.imported_by.clone(),
            trigger: self.trigger.clone(),
            lines: sent.text.trim().lines().count(),
            text: sent.text,
            cut: sent.cut,
        }
    }

    /// The ways in which it loads other than its writer meant.
    pub fn faults(&self, sent: &Instruction) -> Vec<Skipped> {
        let unscoped =
            self.source.frontmatter.unscoped.as_ref().filter(|_| sent.kind == Kind::Rule);
        let of = || self.source.body.trim().lines().count();
        let causes = [
            unscoped.map(|(_, why)| Cause::LoadsAlways(why.clone())),
            sent.cut.then(|| Cause::CutShort { kept: sent.lines, of: of() }),
            self.source.is_utf16.then_some(Cause::Utf16),
        ];
        causes.into_iter().flatten().map(|cause| self.skipped(cause)).collect()
    }

    pub fn skipped(&self, cause: Cause) -> Skipped {
        Skipped {
            path: self.source.real.clone(),
            cause,
            importer: self.imported_by.last().cloned(),
        }
    }
}

pub struct Pass<'a> {
    loader: &'a Loader,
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
        self.pair(folder, "CLAUDE.md", &Origin::new(Kind::ClaudeMd, Scope::Project, nested_in))
    }

    pub fn local_file(&mut self, folder: &Path, nested_in: Option<&Path>) -> Vec<Found> {
        let origin = Origin::new(Kind::ClaudeMd, Scope::Local, nested_in);
        self.file(&folder.join("CLAUDE.local.md"), &origin)
    }

    pub fn agents_files(&mut self, folder: &Path, nested_in: Option<&Path>) -> Vec<Found> {
        let origin = Origin::new(Kind::ClaudeMd, Scope::Project, nested_in);
        self.pair(folder, "AGENTS.md", &Origin { is_agents_md: true, ..origin })
    }

    fn pair(&mut self, folder: &Path, name: &str, origin: &Origin) -> Vec<Found> {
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
            source: source.clone(),
            found_as: path.to_owned(),
            origin: origin.clone(),
            imported_by: chain.to_vec(),
            glob_base: None,
            trigger: None,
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
        if chain.is_empty() {
            return Ok(source);
        }
        if chain.len() > MAX_HOPS {
            return Err(Cause::TooDeep);
        }
        if !imports::is_importable(path) {
            return Err(Cause::FileType);
        }
        self.refusal(&source.real, origin).map_or(Ok(source), Err)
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

    /// The `AGENTS.md` files of a folder that load, given the `CLAUDE.md` that would shadow them
    /// and the files that are in context anyway.
    pub fn agents_beside(
        &mut self,
        folder: &Path,
        nested_in: Option<&Path>,
        shadow: Option<&Path>,
        context: &[&[Found]],
    ) -> Vec<Found> {
        use crate::client::loading::AgentsMode;
        let refusal = match self.loader.settings.agents_mode {
            AgentsMode::Both => None,
            AgentsMode::Fallback => shadow.map(|by| Cause::Shadowed(by.to_owned())),
            AgentsMode::Never | AgentsMode::ManagedOnly => {
                Some(Cause::SwitchedOff("the Project instructions setting"))
            }
        };
        if let Some(cause) = refusal {
            self.pass_over(&cause, |pass| pass.agents_files(folder, nested_in));
            return Vec::new();
        }
        let mut files = self.agents_files(folder, nested_in);
        files.retain(|file| {
            let twin = context.iter().copied().flatten().find(|other| {
                matches!(other.origin.scope, Scope::Project | Scope::Local)
                    && other.glob_base.is_none()
                    && other.source.body.trim() == file.source.body.trim()
            });
            let cause = twin.map(|twin| Cause::SameText(twin.source.real.clone()));
            self.skipped.extend(cause.map(|cause| file.skipped(cause)));
            twin.is_none()
        });
        files
    }
}

/// The first `CLAUDE.md` of any of the three kinds among a project's files.
pub fn first_claude_md(files: &[Found]) -> Option<PathBuf> {
    let is_claude_md = |file: &&Found| file.origin.kind == Kind::ClaudeMd;
    files.iter().find(is_claude_md).map(|file| file.found_as.clone())
}
