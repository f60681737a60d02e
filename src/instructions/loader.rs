//! The questions that the rest of the crate can ask about a client started in one folder.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::discover::{self, Discovery};
use super::launch::Launch;
use super::listing::{self, Definition};
use super::loads::{Loads, Touches};
use super::setup::{LaunchOptions, Setup};
use super::touch::OnDemand;

/// A loader reads each instruction file at most once, so make a new one to see a change on disk.
pub struct Loader {
    setup: Setup,
    launch: OnceCell<Launch>,
}

impl Loader {
    /// A loader for the disk as it is, with this machine's files and settings.
    pub fn new(cwd: &Path) -> Self {
        Self::with(cwd, LaunchOptions::default())
    }

    /// Reads the settings and nothing else. A broken file is one of the [`Self::problems`].
    pub fn with(cwd: &Path, options: LaunchOptions) -> Self {
        Self { setup: Setup::new(cwd, options), launch: OnceCell::new() }
    }

    /// The working directory, with symlinks resolved.
    pub fn cwd(&self) -> &Path {
        &self.setup.cwd
    }

    /// The settings files that could not be used, each with the cause.
    pub fn problems(&self) -> &[String] {
        &self.setup.settings.problems
    }

    /// What loads at launch, `MEMORY.md` included.
    pub fn launch(&self) -> Loads {
        self.launched().loads(&self.setup)
    }

    /// What touching these files adds to the launch files. They need not exist, and may be
    /// relative to the working directory. A folder stands for the files directly in it.
    pub fn touch(&self, touched: &[PathBuf]) -> Loads {
        self.on_demand().touch(touched)
    }

    /// Like [`Self::touch`] for each of these paths by itself, without the near misses.
    pub fn touch_each(&self, touched: &[PathBuf]) -> Touches {
        self.on_demand().touch_each(touched)
    }

    /// The scoped rules at and above the working directory, as near misses of no touch at all.
    pub fn untouched(&self) -> Loads {
        self.on_demand().untouched()
    }

    /// Every file that some touch could load. It walks the folders that git does not ignore.
    pub fn discover(&self) -> Discovery {
        let (folders, capped) = discover::folders_with_instructions(&self.setup);
        Discovery { capped, ..self.discover_in(&folders) }
    }

    /// Like [`Self::discover`] without its walk, for a caller that knows which folders may hold
    /// instructions.
    pub fn discover_in(&self, folders: &BTreeSet<PathBuf>) -> Discovery {
        discover::files_in(&self.on_demand(), folders)
    }

    /// The skills, commands and agents that are listed at launch and on touching these paths, and
    /// those that the client passes over on the way.
    pub fn listing(&self, touched: &[PathBuf]) -> Vec<Definition> {
        listing::after_touching(&self.setup, touched)
    }

    /// What is listed once these folders have been touched, and a file for each scoped skill.
    pub fn listing_in(&self, folders: &BTreeSet<PathBuf>) -> Vec<Definition> {
        listing::everywhere(&self.setup, folders)
    }

    /// The folders that [`Self::discover`] looks in, for a caller that needs them more than once.
    pub fn folders_with_instructions(&self) -> BTreeSet<PathBuf> {
        discover::folders_with_instructions(&self.setup).0
    }

    fn launched(&self) -> &Launch {
        self.launch.get_or_init(|| Launch::find(&self.setup))
    }

    fn on_demand(&self) -> OnDemand<'_> {
        OnDemand { setup: &self.setup, launch: self.launched() }
    }
}
