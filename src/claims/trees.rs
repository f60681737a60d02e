//! Drawn trees, whose entries are joined to their parents before they are looked up.

use std::collections::HashSet;

use super::excuses::{Excuse, in_sentence, of_section};
use super::markdown::{Block, Document, Form, Passage};
use super::mention::{Mention, Shape, has_extension, is_stand_in};
use super::repo::{Repo, is_under, join, name_of, parent_of};
use super::resolve::Resolver;
use super::shell::may_be_shell;
use super::words::Words;
use super::{Claim, Contradiction};

const BRANCHES: [&str; 7] = ["├", "└", "|--", "`--", "+--", "\\--", "┣"];
const MOST_BASES: usize = 40;

struct Entry<'a> {
    /// A slice of the text, with its closing slash.
    name: &'a str,
    remark: &'a str,
    parent: Option<usize>,
    /// From the top of the tree. None at and below a placeholder.
    path: Option<String>,
}

/// The passages that are trees, and their entries that are missing.
pub fn check(
    repo: &Repo,
    document: &Document,
    resolver: &Resolver,
) -> (HashSet<usize>, Vec<Contradiction>) {
    let (mut trees, mut found) = (HashSet::new(), Vec::new());
    for (at, passage) in document.passages.iter().enumerate() {
        let Some(entries) = parse(document, passage) else { continue };
        trees.insert(at);
        let excuse = of_section(document, passage);
        if excuse == Excuse::Absent {
            continue;
        }
        let tree = Tree { repo, document, excuse, entries: &entries };
        let named = named_folders(document, passage, resolver);
        // Several tops with entries of their own may each start from another folder.
        let tops: Vec<_> = (0..entries.len()).filter(|at| entries[*at].parent.is_none()).collect();
        let whole = tree.place(0..entries.len(), resolver, &named);
        for (number, top) in tops.iter().enumerate() {
            let part = *top..tops.get(number + 1).map_or(entries.len(), |next| *next);
            let fits = |place: &&Place| tree.is_at(place, *top);
            let own =
                || (part.len() > 1).then(|| tree.place(part.clone(), resolver, &named)).flatten();
            if let Some(place) = whole.as_ref().filter(fits).cloned().or_else(own).or(whole.clone())
            {
                found.extend(part.filter_map(|at| tree.judge(at, &place)));
            }
        }
    }
    (trees, found)
}

fn parse<'a>(document: &Document<'a>, passage: &Passage) -> Option<Vec<Entry<'a>>> {
    let Block::Code(language) = &passage.block else { return None };
    let text = &document.text[passage.span.clone()];
    let drawn = BRANCHES.iter().any(|branch| text.contains(branch));
    if text.contains(['┌', '┐', '┘']) || !drawn && !may_be_shell(language) {
        return None;
    }
    let (mut entries, mut open) = (Vec::<Entry>::new(), Vec::<(usize, usize)>::new());
    let (mut lines, mut paths) = (0, 0);
    for (start, line) in document.lines(passage) {
        let rest = line
            .trim_start_matches(|c: char| c.is_whitespace() || "│├└─|`+-\\┣┗┃━┬📁📂📄".contains(c));
        if rest.is_empty() || rest.starts_with(['#', '(', '←']) || rest.starts_with("//") {
            continue;
        }
        let (name, remark) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let name = name.trim_end_matches([',', ':']);
        let line_start = document.line_span(document.line_of(start)).start;
        let column = document.text[line_start..document.span_of(rest).start].chars().count();
        open.retain(|(open_column, _)| *open_column < column);
        let parent = open.last().map(|(_, at)| *at);
        let is_phrase = remark.starts_with(char::is_alphabetic) && !name.contains(['/', '.']);
        let is_name = name.chars().all(|c| c.is_alphanumeric() || "/._-+@()[]".contains(c));
        let above = parent.map_or(Some(""), |parent| entries[parent].path.as_deref());
        let path = above.filter(|_| is_name && !is_phrase && !name.contains(".."));
        lines += 1;
        paths += usize::from(name.ends_with('/') || has_extension(name));
        open.push((column, entries.len()));
        entries.push(Entry { name, remark, parent, path: path.and_then(|up| join(up, name)) });
    }
    let nested = entries.iter().filter_map(|e| e.parent).any(|up| entries[up].name.ends_with('/'));
    let is_tree = if drawn { paths * 2 >= lines } else { nested && paths * 10 >= lines * 7 };
    (is_tree && lines > 1).then_some(entries)
}

/// The folders that the tree's introduction and heading name.
fn named_folders(document: &Document, passage: &Passage, resolver: &Resolver) -> Vec<String> {
    let above = [passage.lead, passage.heading].into_iter().flatten();
    let pieces = above.flat_map(|at| &document.passages[at].pieces);
    let code = pieces.filter(|(form, _)| *form == Form::Code);
    let mentions = code.filter_map(|(_, span)| Mention::parse(&document.text[span.clone()]));
    mentions.filter_map(|mention| resolver.find(mention.path)).collect()
}

/// Where a tree stands in the repository.
#[derive(Clone)]
struct Place {
    base: String,
    /// The top entry when it only names the base, as `my-project/` does.
    label: String,
    /// Whether enough of the tree is there to believe that it describes this repository.
    convincing: bool,
}

struct Tree<'a> {
    repo: &'a Repo,
    document: &'a Document<'a>,
    excuse: Excuse,
    entries: &'a [Entry<'a>],
}

impl Tree<'_> {
    fn path_at(&self, place: &Place, at: usize) -> Option<String> {
        let path = self.entries[at].path.as_deref().filter(|path| is_under(path, &place.label))?;
        join(&place.base, &path[place.label.len()..])
    }

    fn is_at(&self, place: &Place, at: usize) -> bool {
        self.path_at(place, at).is_some_and(|path| self.repo.exists(&path))
    }

    /// Whether the entry is missing although its parent is there.
    fn breaks_at(&self, place: &Place, at: usize) -> bool {
        self.path_at(place, at).is_some_and(|path| !self.repo.exists(&path))
            && self.entries[at].parent.is_none_or(|parent| self.is_at(place, parent))
    }

    /// The place at which most of these entries exist.
    fn place(
        &self,
        part: std::ops::Range<usize>,
        resolver: &Resolver,
        named: &[String],
    ) -> Option<Place> {
        let entries = &self.entries[part.clone()];
        let top = entries[0].path.as_deref()?;
        let single = entries.iter().skip(1).all(|entry| entry.parent.is_some());
        let place = |base: &str, label: &str| Place {
            base: base.into(),
            label: label.into(),
            convincing: false,
        };
        let known = || named.iter().chain(&resolver.bases);
        let mut places: Vec<_> = known().map(|base| place(base, "")).collect();
        let mut elsewhere: Vec<_> = self.repo.ending_with(top).collect();
        elsewhere.sort_by_key(|path| !is_under(path, &resolver.bases[0]));
        let bases = elsewhere.iter().take(MOST_BASES).map(|path| &path[..path.len() - top.len()]);
        places.extend(bases.map(|base| place(base.trim_end_matches('/'), "")));
        if single {
            places.extend(known().map(|base| place(base, top)));
        }
        let count = |test: &dyn Fn(usize) -> bool| part.clone().filter(|at| test(*at)).count();
        let score = |place: &Place| {
            count(&|at| self.is_at(place, at)) - usize::from(!place.label.is_empty())
        };
        let scored = places.into_iter().map(|place| (score(&place), place));
        let (present, mut best) = scored.rev().max_by_key(|(present, _)| *present)?;
        if present == 0 {
            best = place(&resolver.bases[0], "");
        }
        best.convincing = present > 0 && present * 2 >= count(&|at| self.breaks_at(&best, at));
        Some(best)
    }

    fn judge(&self, at: usize, place: &Place) -> Option<Contradiction> {
        let entry = &self.entries[at];
        let path = self.path_at(place, at).filter(|_| self.breaks_at(place, at))?;
        let own = entry.name.trim_start_matches("./").trim_matches('/');
        let parent = path.strip_suffix(own)?.trim_end_matches('/');
        let resolver = Resolver::new(self.repo, "").within(Some(parent));
        let remark = Words::new(entry.remark);
        if in_sentence(&Words::new(""), &remark) == Excuse::Absent
            || remark.has("planned|future|todo|optional|gitignored|generated")
            || resolver.is_unknowable(&path)
            || !entry.name.ends_with('/') && resolver.is_respelled(&path)
        {
            return None;
        }
        let was = self.repo.history().once_held(&path).find(|was| *was == path);
        // People leave out a level of folders to keep a drawing short.
        let deeper = || self.repo.ending_with(own).any(|found| is_under(found, parent));
        let is_path = entry.name.ends_with('/') || has_extension(own);
        let asserted =
            self.excuse == Excuse::None && place.convincing && is_path && !is_stand_in(own);
        if was.is_none() && (!asserted || deeper()) {
            return None;
        }
        let mention = Mention { written: entry.name, path: own, shape: Shape::File };
        let (evidence, mut replacement) = resolver.explain(&mention, was);
        if let Some(replacement) = &mut replacement {
            // An entry that moved to another folder has to be drawn again.
            let moved = replacement.text.trim_end_matches('/');
            replacement.certain &=
                parent_of(moved) == parent_of(own) && name_of(moved) != name_of(own);
        }
        let span = self.document.span_of(entry.name);
        let subject = format!("{path}{}", if entry.name.ends_with('/') { "/" } else { "" });
        let line = self.document.line_of(span.start);
        let doubtful = was.is_none() && resolver.may_be_made(own);
        Some(Contradiction {
            claim: Claim::Path,
            line,
            span,
            subject,
            evidence,
            replacement,
            doubtful,
        })
    }
}
