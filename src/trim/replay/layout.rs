//! What one set of instruction files loads, at launch and for each path of the past.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use super::past::PastWork;
use crate::client::plugins::Component;
use crate::cost::model::Model;
use crate::cost::tokens;
use crate::instructions::globs::Matcher;
use crate::instructions::{Governs, Instruction, Kind, LaunchOptions, Loader, Tree, Triggered};
use crate::trim::paragraphs::{self, Paragraph};
use crate::trim::project::ProjectFiles;

/// All that the replays of one command share.
pub struct Replayer<'a> {
    pub project: &'a ProjectFiles,
    pub past: &'a PastWork,
    /// Most files are the same in every replay, so each text is measured once.
    measures: RefCell<HashMap<u64, Rc<MeasuredText>>>,
}

/// A text's size and paragraphs.
pub struct MeasuredText {
    pub tokens: u64,
    pub paragraphs: Vec<Paragraph>,
}

/// Every number here is an index into `files`.
#[derive(Default)]
pub struct LoadLayout {
    /// All that can load. A rule whose globs match no file is not among them.
    pub files: Vec<LaidFile>,
    /// The launch files of each working directory.
    pub launch: Vec<Vec<usize>>,
    /// The skills' listing of each working directory, which is billed like a file.
    pub listing: Vec<usize>,
    /// What a touch of each spot loads.
    pub touches: Vec<Vec<Triggered>>,
    /// The instruction file that each spot itself is, if it is one.
    pub itself: Vec<Option<usize>>,
    numbers: HashMap<PathBuf, usize>,
}

/// A file that can load in a replay, or the listing of skills.
pub struct LaidFile {
    /// The skills' listing has no path.
    pub path: Option<PathBuf>,
    pub is_memory: bool,
    /// When it was last changed, if it is on the disk.
    pub modified: Option<SystemTime>,
    pub measure: Rc<MeasuredText>,
}

impl<'a> Replayer<'a> {
    /// Prepares to replay this past in this project.
    pub fn new(project: &'a ProjectFiles, past: &'a PastWork) -> Self {
        Self { project, past, measures: RefCell::default() }
    }

    /// A loader for a client that starts in `folder` and finds these files.
    pub fn loader(folder: &Path, tree: &Tree) -> Loader {
        Loader::with(folder, LaunchOptions { tree: tree.clone(), ..LaunchOptions::default() })
    }

    /// `holders` are the folders that may hold instructions.
    pub(super) fn lay_out(&self, tree: &Tree, holders: &BTreeSet<PathBuf>) -> LoadLayout {
        let spots = &self.past.spots;
        let mut layout =
            LoadLayout { touches: vec![Vec::new(); spots.len()], ..LoadLayout::default() };
        for (number, folder) in self.past.folders.iter().enumerate() {
            let loader = Self::loader(folder, tree);
            let launch = loader.launch().files;
            let launch = launch.iter().map(|file| self.add(&mut layout, file)).collect();
            layout.launch.push(launch);
            self.add_listing(&mut layout, &loader);

            let in_folder: Vec<_> =
                (0..spots.len()).filter(|at| spots[*at].folder == number).collect();
            let paths: Vec<_> = in_folder.iter().map(|at| spots[*at].path.clone()).collect();
            let touches = loader.touch_each(&paths);
            let files: Vec<_> =
                touches.files.iter().map(|file| self.add(&mut layout, file)).collect();
            for (at, mut loads) in in_folder.into_iter().zip(touches.by_path) {
                loads.iter_mut().for_each(|load| load.file = files[load.file]);
                layout.touches[at] = loads;
            }
            if number == 0 {
                for file in loader.discover_in(holders).files {
                    if !layout.numbers.contains_key(&file.path) && self.can_load(&file) {
                        self.add(&mut layout, &file);
                    }
                }
            }
        }
        layout.itself = spots.iter().map(|spot| layout.number_of(&spot.path)).collect();
        layout
    }

    fn add(&self, layout: &mut LoadLayout, file: &Instruction) -> usize {
        *layout.numbers.entry(file.path.clone()).or_insert_with(|| {
            layout.files.push(LaidFile {
                path: Some(file.path.clone()),
                is_memory: file.kind == Kind::Memory,
                modified: file.path.metadata().and_then(|metadata| metadata.modified()).ok(),
                measure: self.measure(&file.text),
            });
            layout.files.len() - 1
        })
    }

    fn add_listing(&self, layout: &mut LoadLayout, loader: &Loader) {
        let skills = loader
            .listing(&[])
            .into_iter()
            .filter(|definition| definition.kind != Component::Agent);
        let tokens = skills.filter_map(|skill| Some(self.measure(&skill.entry?).tokens)).sum();
        let measure = Rc::new(MeasuredText { tokens, paragraphs: Vec::new() });
        layout.listing.push(layout.files.len());
        layout.files.push(LaidFile { path: None, is_memory: false, modified: None, measure });
    }

    /// Whether a touch of some file of the project would load this one.
    fn can_load(&self, file: &Instruction) -> bool {
        let Governs::Globs { base, globs } = &file.governs else { return true };
        let matcher = Matcher::of_patterns(globs);
        self.project.files().iter().any(|name| {
            self.project.root.join(name).strip_prefix(base).is_ok_and(|rest| matcher.matches(rest))
        })
    }

    /// The size and the paragraphs of a text.
    pub fn measure(&self, text: &str) -> Rc<MeasuredText> {
        let mut measures = self.measures.borrow_mut();
        let measure = measures.entry(tokens::fingerprint(text)).or_insert_with(|| {
            Rc::new(MeasuredText { tokens: tokens::count(text), paragraphs: paragraphs::of(text) })
        });
        Rc::clone(measure)
    }
}

impl LoadLayout {
    /// The number of the file at this real path, if it can load.
    pub fn number_of(&self, path: &Path) -> Option<usize> {
        self.numbers.get(path).copied()
    }

    /// The tokens of the launch files, for a client that starts at the root.
    pub fn launch_tokens(&self, model: &Model) -> u64 {
        self.launch[0].iter().map(|file| model.scale(self.files[*file].measure.tokens)).sum()
    }

    /// The tokens of the skills' entries, for a client that starts at the root.
    pub fn listing_tokens(&self) -> u64 {
        self.files[self.listing[0]].measure.tokens
    }
}
