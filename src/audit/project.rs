//! The audited folder: its instruction files, as the client's loader finds them, and its tree.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::file::{AuditedFile, Level};
use super::glob_matches::{self, GlobMatches};
use super::limits::Limits;
use super::load_map::LoadMap;
use super::relative_path::relative_path;
use super::secrets::Secrets;
use crate::claims::{self, Contradiction, Repo, parent_of};
use crate::cost::tokens;
use crate::instructions::{Governs, Instruction, Loader, Loads, Options, Skipped};
use crate::instructions::{frontmatter, imports, sent};
use crate::sys::error::Hint;
use crate::sys::{paths, read};
use crate::text::markdown::Document;

const SKIPPED_FOLDERS: &[&str] = &["node_modules", "venv", ".venv", "target", "dist"];

pub struct Project {
    /// The audited folder, with symlinks resolved.
    pub dir: PathBuf,
    /// The same, from the repository's root.
    pub folder: String,
    pub repo: Repo,
    pub limits: Limits,
    pub files: Vec<AuditedFile>,
    /// What somebody could expect to load, and does not.
    pub skipped: Vec<Skipped>,
    /// The files that link out of the project, each with its real path. No rule sees their text.
    pub outside: BTreeMap<PathBuf, PathBuf>,
    /// The client's settings files that could not be read.
    pub problems: Vec<String>,
    pub secrets: Secrets,
    pub glob_matches: HashMap<usize, GlobMatches>,
    pub load_map: LoadMap,
    by_real_path: HashMap<PathBuf, usize>,
    by_path: HashMap<String, usize>,
}

impl Project {
    pub fn read(dir: &Path, limits: Limits, is_excluded: &dyn Fn(&str) -> bool) -> Result<Self> {
        if let Err(error) = std::fs::read_dir(dir) {
            let error = anyhow!("cannot audit {}: {error}", dir.display());
            return Err(error).hint("Name the project's folder, as in `inctx audit .`.");
        }
        let loader = Loader::with(dir, Options { project_only: true, ..Options::default() });
        let dir = loader.cwd().to_owned();
        let (mut repo, launch) = std::thread::scope(|scope| {
            let repo = scope.spawn(|| Repo::open(&dir));
            let launch = loader.launch();
            // The tokenizer starts while git lists the files.
            launch.files.first().map(|file| tokens::count_cached(&file.text));
            (repo.join().expect("indexing does not panic"), launch)
        });
        let folder = repo.relative(&dir).unwrap_or_default();
        let holders = holders(&repo, &folder);
        let mut loads = with_on_demand(launch, &loader, &repo, &holders);
        let mut outside = super::outside::set_aside(&mut loads, &dir);
        outside.retain(|link, _| !is_excluded(&relative_path(link, &dir)));
        let Loads { files: loaded, skipped } = loads;

        let texts: Vec<_> = loaded.iter().map(whole_text).collect();
        let secrets = Secrets::of(&texts);
        let read = |(loaded, text): (_, &String)| read_file(loaded, text, &secrets, &dir, &repo);
        let mut files: Vec<_> = loaded.into_iter().zip(&texts).map(read).collect();
        files.retain(|file| !is_excluded(&file.path));
        files.sort_by(|a, b| (a.role, &a.path).cmp(&(b.role, &b.path)));
        let indexed = |path: &String| repo.files().binary_search(path).is_ok();
        let watched = files.iter().filter_map(|file| repo.relative(file.real())).filter(indexed);
        repo.watch(watched.collect());

        let by_real_path = files.iter().zip(0..).map(|(f, at)| (f.real().clone(), at)).collect();
        let by_path = files.iter().zip(0..).map(|(f, at)| (f.path.clone(), at)).collect();
        let (glob_matches, load_map) = std::thread::scope(|scope| {
            scope.spawn(|| repo.history());
            let glob_matches = glob_matches::of_rules(&files, &repo);
            let load_map = LoadMap::of(&loader, &repo, &files, &by_real_path, &glob_matches);
            // Counted here, while git reads the history.
            files.iter().map(AuditedFile::tokens).for_each(drop);
            (glob_matches, load_map)
        });
        let problems = loader.problems().to_vec();
        Ok(Self {
            dir,
            folder,
            repo,
            limits,
            files,
            skipped,
            outside,
            problems,
            secrets,
            glob_matches,
            load_map,
            by_real_path,
            by_path,
        })
    }

    pub fn file_at(&self, real: &Path) -> Option<&AuditedFile> {
        self.by_real_path.get(real).map(|at| &self.files[*at])
    }

    pub fn file_named(&self, path: &str) -> Option<&AuditedFile> {
        self.by_path.get(path).map(|at| &self.files[*at])
    }

    /// The files that describe this project, with these roles.
    pub fn with_role(&self, role: Level) -> impl Iterator<Item = &AuditedFile> {
        self.own_files().filter(move |file| file.role == role)
    }

    /// All but test data and templates.
    pub fn own_files(&self) -> impl Iterator<Item = &AuditedFile> {
        self.files.iter().filter(|file| !file.is_sample())
    }

    /// A path from the audited folder.
    pub fn shown(&self, path: &Path) -> String {
        relative_path(path, &self.dir)
    }

    /// A folder of the repository, from the audited folder.
    pub fn shown_folder(&self, folder: &str) -> String {
        self.shown(&self.repo.root().join(folder))
    }

    /// A path from the audited folder as code hosts want it, from the repository's root.
    pub fn path_from_root(&self, path: &str) -> String {
        claims::join(&self.folder, path).unwrap_or_else(|| path.to_owned())
    }

    /// The file's claims that the repository contradicts.
    pub fn contradictions<'a>(&self, file: &'a AuditedFile) -> &'a [Contradiction] {
        file.contradictions.get_or_init(|| {
            let own = self.repo.relative(file.real()).unwrap_or_default();
            let check =
                |folder| claims::check_from(&self.repo, &file.document, folder, parent_of(&own));
            file.folder.as_deref().map(check).unwrap_or_default()
        })
    }

    /// When the file last changed: by git, or else by the file system.
    pub fn date_of(&self, file: &AuditedFile) -> Option<Timestamp> {
        let committed = self
            .repo
            .relative(file.real())
            .and_then(|path| Some(self.repo.history().last_change(&path)?.time));
        committed.or_else(|| file.real().metadata().ok()?.modified().ok()?.try_into().ok())
    }
}

/// The folders under the audited one that hold a name which the client looks for.
fn holders(repo: &Repo, folder: &str) -> BTreeSet<PathBuf> {
    let names = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude"];
    let found = names.into_iter().flat_map(|name| repo.ending_with(name)).map(parent_of);
    let is_audited = |holder: &&str| {
        claims::is_under(holder, folder)
            && !holder[folder.len()..]
                .split('/')
                .any(|name| SKIPPED_FOLDERS.contains(&name) || name == ".claude")
    };
    found.filter(is_audited).map(|holder| paths::normalize(&repo.root().join(holder))).collect()
}

fn with_on_demand(
    mut loads: Loads,
    loader: &Loader,
    repo: &Repo,
    holders: &BTreeSet<PathBuf>,
) -> Loads {
    let discovery = loader.discover_in(holders);
    let is_ignored = |file: &Instruction| {
        let path = repo.relative(&file.found_as).unwrap_or_default();
        Level::of(file, loader.cwd()) == Level::Module
            && repo.files().binary_search(&path).is_err()
            && repo.is_ignored(&path)
    };
    loads.files.extend(discovery.files.into_iter().filter(|file| !is_ignored(file)));
    let known: std::collections::HashSet<_> = loads.skipped.iter().cloned().collect();
    loads.skipped.extend(discovery.skipped.into_iter().filter(|miss| !known.contains(miss)));
    loads
}

/// With its frontmatter and comments, and decoded as its writer meant it.
fn whole_text(loaded: &Instruction) -> String {
    let read = read::text(&loaded.path, sent::MAX_FILE_BYTES);
    read.map_or_else(|_| loaded.text.clone(), |text| text.content)
}

fn read_file(
    loaded: Instruction,
    text: &str,
    secrets: &Secrets,
    dir: &Path,
    repo: &Repo,
) -> AuditedFile {
    let level = Level::of(&loaded, dir);
    let finder = loaded.imported_by.first().map_or(&loaded.found_as, |site| &site.file);
    let home = match &loaded.governs {
        Governs::Folder(folder) | Governs::Globs { base: folder, .. } => folder.as_path(),
        Governs::Everything => {
            let claude = finder
                .ancestors()
                .find(|above| above.ends_with(".claude") && !dir.starts_with(above));
            let own = claude.unwrap_or(finder).parent().unwrap_or(dir);
            if own.starts_with(dir) { dir } else { own }
        }
    };
    let stands_in = level == Level::Import && loaded.path == home.join("AGENTS.md");
    let role = match &loaded.governs {
        Governs::Everything if stands_in => Level::Root,
        Governs::Folder(_) if stands_in => Level::Module,
        _ => level,
    };
    let masked = &secrets.mask(text);
    AuditedFile {
        path: relative_path(&loaded.path, dir),
        level,
        role,
        folder: repo.relative(home),
        secrets: super::secrets::find(text),
        frontmatter: frontmatter::analyse(masked),
        imports: imports::scan(masked),
        document: Document::parse(masked),
        contradictions: OnceLock::new(),
        tokens: OnceLock::new(),
        loaded,
    }
}
