//! Works out which files a text is about. A guess needs two signs, such as a title and the files
//! that the text names. Where the evidence is mixed, the text is about none.
//!
//! `mentions` finds the files that a text names, and `titles` the topic of its title. `kinds` knows
//! the kinds of file and `places` the folders. The area then comes from a rule's frontmatter
//! (`declared`), from the title (`titled`) or from the named files alone (`reading`). `stays` knows
//! the signs of a text that is needed before any file is touched.

mod area;
mod declared;
mod kinds;
mod mentions;
mod places;
mod reading;
mod stays;
mod titled;
mod titles;

use std::ops::Range;

use crate::text::markdown::Document;
use crate::text::prose::Words;
pub use area::Area;
use kinds::Family;
pub use kinds::is_code;
pub use mentions::Names;
use reading::{Guess, Reading};
use stays::ScopedText;
pub use stays::is_binding_heading;

/// If a greater percentage of a text must stay, it is not about its title's files after all.
const MAX_STAYING: usize = 50;

/// The files that a text is about, and how we know.
pub struct TextSubject {
    pub area: Area,
    pub evidence: String,
    /// The title itself names the area.
    pub is_titled: bool,
    /// The area is all the files of a programming language.
    pub is_language: bool,
    /// The subsections that are needed before any of those files is touched.
    pub staying: Vec<Range<usize>>,
}

/// The subject of a whole rule, whose file has this name without its ending.
pub fn of_rule(names: &Names, document: &Document, stem: &str) -> Option<TextSubject> {
    let name = stem.replace(['-', '_'], " ");
    let description = declared::description(&document.text).unwrap_or("");
    // A rule on commits is needed at every commit, whichever files its writer listed.
    if stays::is_about_work(&name)
        || stays::is_about_work(description)
        || stays::asks_for_launch(description)
    {
        return None;
    }
    if let Some((key, area)) = declared::area(names, &document.text) {
        let evidence = format!("its `{key}` names its files, and the client reads only `paths`");
        return Some(TextSubject {
            area,
            evidence,
            is_titled: true,
            is_language: false,
            staying: Vec::new(),
        });
    }
    let heading = document.sections().first().map_or("", |first| document.slice(&first.heading));
    let titles = [name.as_str(), heading.trim_start_matches('#')];
    judge(&Reading::new(names, document, &titles, true))
}

/// The subject of a section, which is given as a document of its own.
pub fn of_section(names: &Names, document: &Document, title: &str) -> Option<TextSubject> {
    judge(&Reading::new(names, document, &[title], false))
}

/// Whether a section is needed before a touch, although its writer has given it this area.
pub fn is_needed_first(names: &Names, document: &Document, title: &str, area: &Area) -> bool {
    stays::is_general_title(title)
        || ScopedText { names, document, area, kind: None, is_titled: true }.must_stay()
}

/// Whether a chapter gathers guides on several topics, so that a subsection can be read alone.
pub fn is_collection(title: &str) -> bool {
    titles::Title::new(title, false).is_guide
        || Words::new(title).has(&["architecture", "development", "gotchas", "notes", "架构"])
}

/// The opening of a text with its title, and then each of its highest subsections.
pub fn parts(document: &Document) -> Vec<Range<usize>> {
    let mut sections = document.sections();
    let opens_with_title = sections.first().is_some_and(|first| {
        document.text[document.body_start..first.span.start].trim().is_empty()
    });
    if opens_with_title {
        sections.remove(0);
    }
    let mut parts = Vec::new();
    let mut start = document.body_start;
    let mut covered_to = 0;
    for section in sections {
        if section.span.start >= covered_to {
            parts.push(start..section.span.start);
            start = section.span.start;
            covered_to = section.span.end;
        }
    }
    parts.push(start..document.text.len());
    parts
}

fn judge(reading: &Reading) -> Option<TextSubject> {
    let Reading { names, document, .. } = *reading;
    if reading.titles.iter().any(|title| stays::is_general_title(title)) {
        return None;
    }
    let Guess { area, kind, evidence, is_titled } =
        reading.by_title().or_else(|| reading.by_content())?;
    let mut staying = Vec::new();
    for part in parts(document) {
        let document = &Document::parse(document.slice(&part));
        let case = ScopedText { names, document, area: &area, kind, is_titled };
        if case.must_stay() {
            if !case.is_general_throughout() {
                return None;
            }
            staying.push(part);
        }
    }
    // Only a title vouches for the rest of a text, and the opening holds for all of it.
    let can_be_divided = is_titled
        && staying.first().is_none_or(|first| first.start > document.body_start)
        && staying.iter().map(Range::len).sum::<usize>() * 100 <= document.text.len() * MAX_STAYING;
    if !staying.is_empty() && !can_be_divided {
        return None;
    }
    let is_language = kind.is_some_and(|kind| kind.family == Family::Language);
    Some(TextSubject { area, evidence, is_titled, is_language, staying })
}
