//! Remembers what each of the client's JSON files declares, so that an unchanged one costs a `stat`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::client::extensions::{DeclaringFile, FileDeclarations, ProjectFolders};
use crate::client::settings;
use crate::sys::cache::CacheSlot;
use crate::sys::stamp::Stamp;

/// What one file declared when it had this stamp.
#[derive(Serialize, Deserialize)]
pub struct StampedDeclarations {
    source: DeclaringFile,
    path: String,
    stamp: Stamp,
    pub real_path: String,
    pub declared: FileDeclarations,
}

/// One project's files, as the cache remembers them and as this redraw has used them.
pub struct Declarations<'a> {
    project: ProjectFolders<'a>,
    entry: CacheSlot,
    remembered: Vec<Rc<StampedDeclarations>>,
    used: Vec<Rc<StampedDeclarations>>,
    changed: bool,
}

impl<'a> Declarations<'a> {
    /// Loads what an earlier redraw remembered.
    pub fn open(project: ProjectFolders<'a>) -> Self {
        let key = [project.dir, project.repository].map(|p| p.as_os_str().as_encoded_bytes());
        let entry = CacheSlot::new("counts", &key);
        let remembered: Vec<StampedDeclarations> = entry.load().unwrap_or_default();
        let remembered = remembered.into_iter().map(Rc::new).collect();
        Self { project, entry, remembered, used: Vec::new(), changed: false }
    }

    /// What a file declares, or `None` if it is missing. A broken one declares nothing.
    pub fn read(
        &mut self,
        source: DeclaringFile,
        path: PathBuf,
    ) -> Option<Rc<StampedDeclarations>> {
        // The file is stamped before it is read, so that a write in between shows at the next redraw.
        let stamp = Stamp::of(&path);
        if stamp == Stamp::default() {
            return None;
        }
        let name = path.to_string_lossy();
        let remembered = self
            .remembered
            .iter()
            .find(|file| file.stamp == stamp && file.source == source && file.path == name);
        let file = match remembered {
            Some(file) => Rc::clone(file),
            None => {
                self.changed = true;
                let real_path = path.canonicalize().unwrap_or_else(|_| path.clone());
                Rc::new(StampedDeclarations {
                    source,
                    path: name.to_string(),
                    stamp,
                    real_path: real_path.to_string_lossy().into_owned(),
                    declared: self.parse(source, &path).unwrap_or_default(),
                })
            }
        };
        self.used.push(Rc::clone(&file));
        Some(file)
    }

    /// Remembers the files for the next redraw, if any had to be parsed.
    pub fn save(self) {
        if self.changed {
            self.entry.store(&self.used.iter().map(Rc::as_ref).collect::<Vec<_>>());
        }
    }

    fn parse(&self, source: DeclaringFile, path: &Path) -> Option<FileDeclarations> {
        let text = settings::text(path).ok()?;
        FileDeclarations::parse(source, &text.content, self.project).ok()
    }
}
