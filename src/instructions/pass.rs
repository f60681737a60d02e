//! One pass of the client over some folders: each file once, with its imports, depth first.
//!
//! An import outside the working directory is *external*, and so is a rule that is linked from
//! outside it. A linked `CLAUDE.md` is not. An external file always loads from the user's files,
//! and never from a nested file or a scoped rule. From other launch files and from any `AGENTS.md`
//! it loads once it is approved. `.claude.json` keeps that approval under the main checkout's root.
//!
//! What a nested scoped rule imports loads on any touch in the rule's folder. `paths` in a
//! `CLAUDE.md` or in its imports has no effect.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::found::{Found, ImportRoot};
use super::imports::{self, MAX_HOPS, Site};
use super::kind::Kind;
use super::loads::Scope;
use super::parsed::ParsedFile;
use super::setup::Setup;
use super::skipped::{SkipCause, Skipped};

const MISSPELLINGS: [&str; 3] = ["claude.md", "Claude.md", "CLAUDE.MD"];

/// A file in a rules folder with one of these endings, in any case, was meant as a rule.
const MARKDOWN_ENDINGS: [&str; 4] = [".md", ".mdc", ".mdx", ".markdown"];

/// Each method returns the files that it finds, and adds its near misses to `skipped`. Their
/// `nested_in` is the folder whose touch loads the files, or `None` at launch.
pub struct Pass<'a> {
    pub setup: &'a Setup,
    pub skipped: Vec<Skipped>,
    at_launch: bool,
    /// The files so far, by their real paths and by the names under which they were found.
    seen: HashSet<PathBuf>,
}

impl<'a> Pass<'a> {
    /// A pass as the client makes it when it starts.
    pub fn at_launch(setup: &'a Setup) -> Self {
        Self { setup, skipped: Vec::new(), at_launch: true, seen: HashSet::new() }
    }

    /// A pass as the client makes it on a touch, when no approval lets an external file in.
    pub fn on_demand(setup: &'a Setup) -> Self {
        Self { at_launch: false, ..Self::at_launch(setup) }
    }

    /// A file that need not exist, then all that it imports.
    pub fn file(&mut self, path: &Path, origin: &ImportRoot) -> Vec<Found> {
        let mut found = Vec::new();
        self.follow(path, origin, &[], &mut found);
        found
    }

    /// `CLAUDE.md` and `.claude/CLAUDE.md` of a folder.
    pub fn shared_files(&mut self, folder: &Path, nested_in: Option<&Path>) -> Vec<Found> {
        let tree = self.setup.tree();
        // Where the file system ignores case, a misspelling is `CLAUDE.md` itself.
        if !tree.exists(&folder.join("CLAUDE.md"))
            && let Some(name) = MISSPELLINGS.iter().find(|name| tree.is_file(&folder.join(name)))
        {
            self.skip(&folder.join(name), SkipCause::WrongName("CLAUDE.md"), &[]);
        }
        let origin = ImportRoot::new(Kind::ClaudeMd, Scope::Project, nested_in);
        self.in_both_places(folder, "CLAUDE.md", &origin)
    }

    /// `CLAUDE.local.md` of a folder.
    pub fn local_file(&mut self, folder: &Path, nested_in: Option<&Path>) -> Vec<Found> {
        let origin = ImportRoot::new(Kind::ClaudeMd, Scope::Local, nested_in);
        self.file(&folder.join("CLAUDE.local.md"), &origin)
    }

    /// The file of this name in a folder, then the one in its `.claude`.
    pub fn in_both_places(&mut self, folder: &Path, name: &str, origin: &ImportRoot) -> Vec<Found> {
        let mut found = self.file(&folder.join(name), origin);
        found.extend(self.file(&folder.join(".claude").join(name), origin));
        found
    }

    /// The rules in a folder's `.claude/rules`, scoped or not.
    pub fn project_rules(&mut self, folder: &Path, nested_in: Option<&Path>) -> Vec<Found> {
        let origin = ImportRoot::new(Kind::Rule, Scope::Project, nested_in);
        self.rules(&folder.join(".claude").join("rules"), &origin, folder)
    }

    /// The rules of one of the [`Setup::machine_dirs`]. Their globs start at the working directory.
    pub fn machine_rules(&mut self, scope: Scope, dir: &Path) -> Vec<Found> {
        let holder = if scope == Scope::Managed { dir.join(".claude") } else { dir.to_owned() };
        self.rules(
            &holder.join("rules"),
            &ImportRoot::new(Kind::Rule, scope, None),
            &self.setup.cwd,
        )
    }

    /// Records that these files do not load after all. Their imports need no near miss of their own.
    pub fn refuse(&mut self, files: Vec<Found>, cause: &SkipCause) {
        for file in files.iter().filter(|file| !file.is_import()) {
            self.skipped.push(file.skipped(cause.clone()));
        }
    }

    /// Refuses whatever `look` finds, in a pass of its own that leaves no other trace.
    pub fn pass_over(&mut self, cause: &SkipCause, look: impl FnOnce(&mut Self) -> Vec<Found>) {
        let files = look(&mut Self::on_demand(self.setup));
        self.refuse(files, cause);
    }

    /// Each file, import or not, is scoped by its own `paths` alone. So a scoped rule's import
    /// loads without the rule, and an import with `paths` is a scoped rule itself.
    fn rules(&mut self, folder: &Path, origin: &ImportRoot, glob_base: &Path) -> Vec<Found> {
        let mut found = Vec::new();
        for rule in self.setup.files.below(folder).iter() {
            let name = rule.path.to_string_lossy();
            if name.ends_with(".md") {
                let mut targets = rule.link_targets.iter();
                match targets.try_for_each(|target| self.may_lead_to(target, origin)) {
                    Ok(()) => self.follow(&rule.path, origin, &[], &mut found),
                    Err(cause) => self.skip(&rule.path, cause, &[]),
                }
            } else if MARKDOWN_ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending)) {
                self.skip(&rule.path, SkipCause::WrongName("*.md"), &[]);
            }
        }
        for file in &mut found {
            if file.parsed.is_scoped() {
                file.glob_base = Some(glob_base.to_owned());
            }
        }
        found
    }

    /// Adds a file and its imports to `found`. `chain` holds the `@` lines that led to it.
    fn follow(&mut self, path: &Path, origin: &ImportRoot, chain: &[Site], found: &mut Vec<Found>) {
        if self.seen.contains(path) || self.setup.is_left_out(path) {
            return;
        }
        let file = match self.admit(path, origin, chain) {
            Ok(file) => file,
            Err(SkipCause::Missing) => return,
            Err(cause) => return self.skip(path, cause, chain),
        };
        let is_new = self.seen.insert(file.real.clone());
        self.seen.insert(path.to_owned());
        if !is_new {
            return;
        }
        let imported_by = chain.to_vec();
        found.push(Found { imported_by, ..Found::new(file.clone(), path, origin.clone()) });

        for import in &file.imports {
            let target = import.target(&file.real);
            let chain = extended(chain, &file, import.line);
            match self.setup.files.parse(&target) {
                // The near miss of the same word, which is added below, says more.
                Err(_)
                    if file
                        .near_misses
                        .iter()
                        .any(|near_miss| near_miss.span.start == import.span.start) => {}
                Err(SkipCause::Missing) if import.looks_like_a_file() => {
                    self.skip(&target, SkipCause::Missing, &chain);
                }
                _ => self.follow(&target, origin, &chain, found),
            }
        }
        for miss in &file.near_misses {
            let chain = extended(chain, &file, miss.line);
            self.skip(&miss.target(&file.real), SkipCause::NotAnImport(miss.cause), &chain);
        }
    }

    /// The file at `path`, or why the client would not load it.
    fn admit(
        &self,
        path: &Path,
        origin: &ImportRoot,
        chain: &[Site],
    ) -> Result<Rc<ParsedFile>, SkipCause> {
        let file = self.setup.files.parse(path)?;
        let is_import = !chain.is_empty();
        if origin.scope != Scope::Managed {
            let mut pattern = self.setup.excluded_by(path);
            // The client knows a linked rule by both of its names, and any other link by its own.
            if origin.kind == Kind::Rule && !is_import {
                pattern = pattern.or_else(|| self.setup.excluded_by(&file.real));
            }
            if let Some(pattern) = pattern {
                return Err(SkipCause::Excluded(pattern.to_owned()));
            }
        }
        if matches!(origin.scope, Scope::Project | Scope::Local)
            && (self.setup.is_denied(path) || self.setup.is_denied(&file.real))
        {
            return Err(SkipCause::Denied);
        }
        if is_import {
            if chain.len() > MAX_HOPS {
                return Err(SkipCause::TooDeep);
            }
            if !imports::is_importable(path) {
                return Err(SkipCause::FileType);
            }
            self.may_lead_to(path, origin)?;
            self.may_lead_to(&file.real, origin)?;
        }
        Ok(file)
    }

    /// Whether an import or a rule's link may lead to `target`, and if not, why.
    fn may_lead_to(&self, target: &Path, origin: &ImportRoot) -> Result<(), SkipCause> {
        if origin.scope == Scope::User || target.starts_with(&self.setup.cwd) {
            return Ok(());
        }
        if !self.at_launch && !origin.is_agents_md {
            return Err(SkipCause::ExternalOnDemand);
        }
        if !self.setup.externals_approved() {
            return Err(SkipCause::NeedsApproval);
        }
        Ok(())
    }

    fn skip(&mut self, path: &Path, cause: SkipCause, chain: &[Site]) {
        let importer = chain.last().cloned();
        self.skipped.push(Skipped { path: path.to_owned(), cause, importer });
    }
}

/// A chain of imports with one more hop, from a line of `importer`.
fn extended(chain: &[Site], importer: &ParsedFile, line: usize) -> Vec<Site> {
    let mut chain = chain.to_vec();
    chain.push(Site { file: importer.real.clone(), line });
    chain
}
