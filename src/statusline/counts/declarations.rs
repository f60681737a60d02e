//! Remembers what each of the client's JSON files declares, so that an unchanged one costs a `stat`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::client::extensions::{Declared, Project, Source};
use crate::client::settings;
use crate::sys::cache::Entry;
use crate::sys::stamp::Stamp;

#[derive(Serialize, Deserialize)]
pub struct File {
    source: Source,
    path: String,
    stamp: Stamp,
    pub real_path: String,
    pub declared: Declared,
}

pub struct Declarations<'a> {
    project: Project<'a>,
    entry: Entry,
    remembered: Vec<Rc<File>>,
    used: Vec<Rc<File>>,
    changed: bool,
}

impl<'a> Declarations<'a> {
    pub fn open(project: Project<'a>) -> Self {
        let key = [project.dir, project.repository].map(|p| p.as_os_str().as_encoded_bytes());
        let entry = Entry::new("counts", &key);
        let remembered: Vec<File> = entry.load().unwrap_or_default();
        let remembered = remembered.into_iter().map(Rc::new).collect();
        Self { project, entry, remembered, used: Vec::new(), changed: false }
    }

    /// `None` for a missing file. A broken one declares nothing.
    pub fn read(&mut self, source: Source, path: PathBuf) -> Option<Rc<File>> {
        // Stamped before it is read, so that a write in between shows at the next redraw.
        let stamp = Stamp::of(&path);
        if stamp == Stamp::default() {
            return None;
        }
        let name = path.to_string_lossy();
        let is_same =
            |file: &&Rc<File>| file.stamp == stamp && file.source == source && file.path == name;
        let file = self.remembered.iter().find(is_same).cloned().unwrap_or_else(|| {
            self.changed = true;
            let real_path = path.canonicalize().unwrap_or_else(|_| path.clone());
            Rc::new(File {
                source,
                path: name.to_string(),
                stamp,
                real_path: real_path.to_string_lossy().into_owned(),
                declared: self.parse(source, &path).unwrap_or_default(),
            })
        });
        self.used.push(Rc::clone(&file));
        Some(file)
    }

    pub fn save(self) {
        if self.changed {
            self.entry.store(&self.used.iter().map(Rc::as_ref).collect::<Vec<_>>());
        }
    }

    fn parse(&self, source: Source, path: &Path) -> Option<Declared> {
        let text = settings::text(path).ok()?;
        Declared::parse(source, &text.content, self.project).ok()
    }
}
