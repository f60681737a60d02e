//! The frontmatter of a skill, a command or an agent.

use std::path::Path;

use super::definition::Obstacle;
use crate::instructions::frontmatter::{self, Unscoped};
use crate::instructions::globs::Glob;
use crate::instructions::markdown::is_space;
use crate::instructions::parsed::Weight;
use crate::instructions::tree::Tree;
use crate::instructions::yaml::{self, FieldValue, YamlField};
use crate::sys::read;
use crate::text::frontmatter::{as_the_client_reads_it, as_written};

/// What the client takes from the top of a file.
pub struct Header {
    /// The first line after the frontmatter that is not blank, without a heading's marks.
    pub first_line: Option<String>,
    /// The patterns of `paths`.
    pub globs: Vec<Glob>,
    /// Why the client finds no fields in a file that was meant to have some.
    pub breakage: Option<Obstacle>,
    fields: Vec<YamlField>,
}

impl Header {
    /// Reads the top of a file, or says what keeps the client from using it.
    pub fn read(tree: &Tree, weight: &Weight, path: &Path) -> Result<Self, Obstacle> {
        let bytes = weight.read(tree, path);
        let bytes = bytes.map_err(|error| Obstacle::Unreadable(error.to_string()))?;
        let mut header = Self::parse(&String::from_utf8_lossy(&bytes));
        if read::sniff_utf16(&bytes).is_some() {
            let why = "the file is saved as UTF-16; save it as UTF-8".to_owned();
            header.breakage = Some(Obstacle::BrokenFrontmatter(why));
        }
        Ok(header)
    }

    fn parse(text: &str) -> Self {
        let (fields, breakage) = match fields(text) {
            Ok(fields) => (fields, None),
            Err(why) => (Vec::new(), Some(Obstacle::BrokenFrontmatter(why.to_string()))),
        };
        let mut lines = text[frontmatter::body_start(text)..].lines();
        let first_line = lines.find(|line| !line.chars().all(is_space)).map(without_heading_marks);
        let is_scoped = fields.iter().any(|field| field.key.text == "paths");
        let globs = if is_scoped { frontmatter::analyse(text).globs } else { Vec::new() };
        Self { first_line, globs, breakage, fields }
    }

    /// A field that is a string, a number or a boolean, and is not blank.
    pub fn scalar(&self, key: &str) -> Option<&str> {
        self.value(key)?.scalar.as_deref().filter(|text| !text.trim().is_empty())
    }

    /// A field that is a string, and is not blank.
    pub fn string(&self, key: &str) -> Option<&str> {
        if self.value(key)?.strings.is_empty() {
            return None;
        }
        self.scalar(key)
    }

    /// A field's string, or the strings of its list.
    pub fn strings(&self, key: &str) -> impl Iterator<Item = &str> {
        let strings = self.value(key).into_iter().flat_map(|value| &value.strings);
        strings.map(|string| string.text.as_str())
    }

    /// Whether a field says yes, in any of the ways that the client accepts.
    pub fn is_on(&self, key: &str) -> bool {
        let value = self.scalar(key).unwrap_or_default().trim().to_ascii_lowercase();
        matches!(value.as_str(), "true" | "yes" | "on" | "1")
    }

    fn value(&self, key: &str) -> Option<&FieldValue> {
        Some(&self.fields.iter().rfind(|field| field.key.text == key)?.value)
    }
}

/// The fields that the client finds. A file that was never meant to have frontmatter has none.
fn fields(text: &str) -> Result<Vec<YamlField>, Unscoped> {
    if let Some(span) = as_the_client_reads_it(text) {
        return yaml::fields(&text[span.yaml])
            .map_err(|error| Unscoped::InvalidYaml(error.message));
    }
    let trimmed = text.trim_start_matches(is_space);
    if as_written(text).is_some() {
        Err(Unscoped::LineEnds)
    } else if as_written(trimmed).is_some() {
        Err(Unscoped::NotAtStart)
    } else if trimmed.starts_with("---") {
        Err(Unscoped::Unclosed)
    } else {
        Ok(Vec::new())
    }
}

fn without_heading_marks(line: &str) -> String {
    let line = line.trim_matches(is_space);
    let title = line.trim_start_matches('#');
    if title.starts_with(is_space) { title.trim_matches(is_space) } else { line }.to_owned()
}
