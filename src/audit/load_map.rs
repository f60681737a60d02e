//! What is loaded at once while working in each folder.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use super::file::AuditedFile;
use super::glob_matches::GlobMatches;
use super::relative_path::relative_path;
use crate::claims::{self, Repo};
use crate::instructions::{Governs, Loader};

/// The audited folder first, and then one row for each distinct set of files, the heaviest first.
pub struct LoadMap(pub Vec<Load>);

pub struct Load {
    /// The shallowest folder that loads these files, from the audited folder.
    pub folder: String,
    /// How many more folders load the same.
    pub others: usize,
    /// Places among the project's files.
    pub files: BTreeSet<usize>,
    pub lines: usize,
}

impl LoadMap {
    pub fn of(
        loader: &Loader,
        repo: &Repo,
        files: &[AuditedFile],
        places: &HashMap<PathBuf, usize>,
        glob_matches: &HashMap<usize, GlobMatches>,
    ) -> Self {
        let audited = repo.relative(loader.cwd()).unwrap_or_default();
        let always = |at: &usize| files[*at].loaded.governs == Governs::Everything;
        let launch: BTreeSet<_> = (0..files.len()).filter(always).collect();

        // Only the loader knows of an import that two modules share.
        let mut nested = HashMap::<&str, Vec<usize>>::new();
        for file in files {
            let (Governs::Folder(home), Some(folder)) = (&file.loaded.governs, &file.folder) else {
                continue;
            };
            nested.entry(folder).or_insert_with(|| {
                let loads = loader.touch(&[home.join("\u{fffd}")]).files.into_iter();
                let unscoped = loads.filter(|file| matches!(file.governs, Governs::Folder(_)));
                unscoped.filter_map(|file| places.get(&file.path).copied()).collect()
            });
        }
        let mut scoped: BTreeMap<&str, Vec<usize>> = nested.keys().map(|f| (*f, vec![])).collect();
        for (rule, matches) in glob_matches {
            let folders =
                matches.folders.iter().filter(|folder| claims::is_under(folder, &audited));
            folders.for_each(|folder| scoped.entry(folder).or_default().push(*rule));
        }

        let mut by_files = BTreeMap::<BTreeSet<usize>, Vec<&str>>::new();
        for (folder, rules) in scoped {
            let modules = claims::ancestors(folder).find_map(|above| nested.get(above));
            let added = modules.into_iter().flatten().copied().chain(rules);
            by_files.entry(added.collect()).or_default().push(folder);
        }
        let load = |folder: &str, others, added: BTreeSet<usize>| {
            let loaded = &launch | &added;
            let lines = loaded.iter().map(|at| files[*at].lines()).sum();
            Load {
                folder: relative_path(&repo.root().join(folder), loader.cwd()),
                others,
                files: loaded,
                lines,
            }
        };
        let mut rows = Vec::new();
        let mut own = BTreeSet::new();
        for (added, folders) in by_files {
            let depth = |folder: &&&str| (folder.matches('/').count(), folder.len());
            let first = *folders.iter().min_by_key(depth).expect("a set comes from a folder");
            if first == audited {
                own = added;
            } else {
                rows.push(load(first, folders.len() - 1, added));
            }
        }
        rows.sort_by(|a, b| b.lines.cmp(&a.lines).then_with(|| a.folder.cmp(&b.folder)));
        rows.insert(0, load(&audited, 0, own));
        Self(rows)
    }

    pub fn heaviest(&self) -> &Load {
        self.0.iter().rev().max_by_key(|load| load.lines).expect("the audited folder has a row")
    }

    pub fn most_lines(&self) -> usize {
        self.heaviest().lines
    }
}

impl Load {
    pub fn tokens(&self, files: &[AuditedFile]) -> u64 {
        self.files.iter().map(|at| files[*at].tokens()).sum()
    }

    /// For a sentence: "in `src/api`".
    pub fn place(&self) -> String {
        if self.folder == "." {
            "in the top folder".to_owned()
        } else {
            format!("in `{}`", self.folder)
        }
    }
}
