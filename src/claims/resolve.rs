//! Looks for a written path in the repository and in its history.

use super::Replacement;
use super::mention::{Mention, has_extension, is_generated};
use super::repo::{Repo, ancestors, extension, is_source, is_under, join, name_of, parent_of};

/// What an import or a sentence leaves off a file's name.
const UNSAID: &str = "ts|tsx|js|jsx|mjs|py|rs|go|rb|md|mdx|vue|svelte|kt|java|cs|swift|json|yml|\
    yaml|sh|d.ts|server.ts|php|dart|razor|astro|ex|scala|cpp|h|html";

/// The folders that a path may start from, the likeliest first.
pub struct Resolver<'a> {
    pub repo: &'a Repo,
    pub bases: Vec<String>,
}

impl<'a> Resolver<'a> {
    pub fn new(repo: &'a Repo, folder: &str) -> Self {
        Self { repo, bases: ancestors(folder).map(str::to_owned).collect() }
    }

    /// This resolver with one more base, the least likely.
    pub fn also(mut self, folder: &str) -> Self {
        if !self.bases.iter().any(|base| base == folder) {
            self.bases.push(folder.to_owned());
        }
        self
    }

    /// This resolver, starting first from a folder that the text has named.
    pub fn within(&self, folder: Option<&str>) -> Self {
        let first = folder.filter(|folder| !self.bases.iter().any(|base| base == folder));
        let bases = first.map(str::to_owned).into_iter().chain(self.bases.iter().cloned());
        Self { repo: self.repo, bases: bases.collect() }
    }

    fn joined(&self, path: &str) -> impl Iterator<Item = String> {
        self.bases.iter().filter_map(move |base| join(base, path))
    }

    /// The path from a base, or else by its last segments anywhere.
    pub fn find(&self, path: &str) -> Option<String> {
        self.find_from_base(path).or_else(|| {
            let suffix = without_dots(path);
            let mut matches = self.repo.ending_with(suffix).filter(|path| self.repo.exists(path));
            let first = matches.next()?;
            let is_near = |path: &&str| is_under(path, &self.bases[0]);
            Some(
                Some(first)
                    .filter(is_near)
                    .or_else(|| matches.find(is_near))
                    .unwrap_or(first)
                    .into(),
            )
        })
    }

    pub fn find_from_base(&self, path: &str) -> Option<String> {
        self.joined(path).find(|path| self.repo.exists(path))
    }

    /// Whether the path is there as it is written, or as code would refer to it.
    pub fn is_present(&self, mention: &Mention) -> bool {
        // Some texts start a path with the name of the checkout's own folder.
        let from_above = || {
            let (first, rest) = mention.path.split_once('/')?;
            Some(self.repo.root().ends_with(first) && self.repo.exists(rest))
        };
        self.find(mention.path).is_some()
            || from_above() == Some(true)
            || !mention.written.ends_with('/') && self.is_respelled(mention.path)
    }

    /// Whether the path names a file that is there under another ending, or a symbol in one.
    pub fn is_respelled(&self, path: &str) -> bool {
        let found = |path: &str| self.find(path).is_some();
        let indexed = |path: String| self.repo.ending_with(without_dots(&path)).next().is_some();
        let with_extension =
            |stem: &str| UNSAID.split('|').any(|end| indexed(format!("{stem}.{end}")));

        if let Some(stem) = path.strip_suffix(".js") {
            return indexed(format!("{stem}.ts")) || indexed(format!("{stem}.tsx"));
        }
        if has_extension(path) {
            // A template, or the sample that each user copies.
            let mut endings = "example|sample|template|tmpl|dist|in|j2|jinja".split('|');
            return endings.any(|end| indexed(format!("{path}.{end}")));
        }
        // `pkg/auth.Token` is a symbol of a package.
        let package = name_of(path).find('.').filter(|dot| *dot > 0);
        let package = package.map(|dot| &path[..path.len() - name_of(path).len() + dot]);
        with_extension(path) || package.is_some_and(|path| found(path) || with_extension(path))
    }

    /// Whether a checkout could lack the path although the text is right.
    pub fn is_unknowable(&self, path: &str) -> bool {
        let beside_parent = self.find(parent_of(path)).and_then(|up| join(&up, name_of(path)));
        let mut places = self
            .joined(path)
            .chain(beside_parent)
            .chain(self.repo.ending_with(without_dots(path)).map(str::to_owned));
        !self.repo.is_complete()
            || is_generated(path)
            || self.joined(path).next().is_none()
            || path.contains('/') && self.repo.is_ignored_somewhere(without_dots(path))
            || places.any(|path| {
                self.repo.is_in_submodule(&path)
                    || self.repo.is_left_out(&path)
                    || self.repo.is_ignored(&path)
            })
    }

    /// Whether a path that git never saw may be a file that a user or a program makes later.
    pub fn may_be_made(&self, path: &str) -> bool {
        has_extension(path) && !is_source(path) && !self.repo.is_new()
    }

    /// Whether some file's path has these parts in order: `agent/tray.rs` for `my-agent/src/tray.rs`.
    pub fn is_abbreviation(&self, path: &str) -> bool {
        self.repo.ending_with(name_of(path)).any(|full| {
            let mut segments = full.split('/');
            path.split('/').all(|part| segments.any(|segment| segment.contains(part)))
        })
    }

    /// Whether it names a package and a file deep inside it, as `web/emoji.ts` may for
    /// `web/src/render/plugins/emoji.ts`. With fewer folders between, the file has more likely moved.
    pub fn leaves_out_the_middle(&self, path: &str) -> bool {
        let Some(start) = self.find_from_base(parent_of(path)).filter(|_| path.contains('/'))
        else {
            return false;
        };
        let mut below = self.repo.ending_with(name_of(path)).filter(|full| is_under(full, &start));
        below.any(|full| full[start.len()..].matches('/').count() > 3)
    }

    /// The path that git has seen removed and that `path` most likely meant.
    pub fn once_was(&self, path: &str) -> Option<String> {
        let history = self.repo.history();
        let mut spellings = vec![path.to_owned()];
        if extension(path).is_empty() && path.contains('/') {
            spellings.extend(UNSAID.split('|').map(|end| format!("{path}.{end}")));
        }
        let gone: Vec<_> =
            spellings.iter().flat_map(|p| history.once_held(without_dots(p))).collect();
        let exact = self.joined(path).find(|path| gone.contains(&path.as_str()));
        let near = |base: &String| gone.iter().find(|path| is_under(path, base));
        exact.or_else(|| self.bases.iter().find_map(near).map(|path| (*path).to_owned()))
    }

    /// What became of a missing path, and how to write where it is now.
    pub fn explain(&self, mention: &Mention, was: Option<&str>) -> (String, Option<Replacement>) {
        let exists = |path: &str| self.repo.exists(path);
        let removal = was.and_then(|was| self.repo.history().removal(was, &exists));
        if let (Some(removal), Some(was)) = (&removal, was)
            && let Some(now) = &removal.renamed_to
        {
            let certain = name_of(was) == name_of(mention.path);
            let text = respell(mention, was, now);
            let evidence = format!("was renamed to `{now}` in {}", removal.commit);
            return (evidence, Some(Replacement { text, certain }));
        }
        let evidence = match removal {
            Some(removal) => format!("was deleted in {}", removal.commit),
            None => "does not exist".to_owned(),
        };
        let likely = self.namesake(mention.path).map(|now| {
            let parent = self.find_from_base(parent_of(mention.path)).unwrap_or_default();
            let was = join(&parent, name_of(mention.path)).unwrap_or_default();
            Replacement { text: respell(mention, &was, &now), certain: false }
        });
        (evidence, likely)
    }

    /// The one thing nearby with the same name, or a sibling with nearly the same.
    fn namesake(&self, path: &str) -> Option<String> {
        let name = name_of(path);
        let near = |base: &String| {
            let mut named = self.repo.ending_with(name).filter(|path| is_under(path, base));
            named.next().filter(|_| named.next().is_none()).map(str::to_owned)
        };
        near(&self.bases[0]).filter(|path| self.repo.exists(path)).or_else(|| {
            let parent = self.find(parent_of(path)).filter(|_| path.contains('/'))?;
            let inside = self.repo.files_under(&parent).iter().take(2_000);
            let names =
                inside.filter_map(|file| file[parent.len()..].split('/').find(|s| !s.is_empty()));
            let stem = |name: &str| name.split('.').next().unwrap_or("").to_lowercase();
            let alike = |other: &&str| {
                let (a, b) = (stem(name), stem(other));
                *other != name
                    && !a.is_empty()
                    && a.trim_end_matches('s') == b.trim_end_matches('s')
            };
            join(&parent, names.into_iter().find(alike)?)
        })
    }
}

fn without_dots(mut path: &str) -> &str {
    while let Some(rest) = path.strip_prefix("../").or_else(|| path.strip_prefix("./")) {
        path = rest;
    }
    path
}

/// Writes `now` from the same folder, and in the same manner, as `mention` wrote `was`.
fn respell(mention: &Mention, was: &str, now: &str) -> String {
    let tail = without_dots(mention.path);
    let base = was.strip_suffix(tail).unwrap_or("");
    let closing = if mention.written.ends_with('/') { "/" } else { "" };
    match now.strip_prefix(base) {
        Some(rest) => {
            let opening = mention.written.len() - tail.len() - closing.len();
            format!("{}{rest}{closing}", mention.written.get(..opening).unwrap_or(""))
        }
        None => format!("{now}{closing}"),
    }
}
