//! The kinds of file that a text can be about.

use std::path::Path;

use crate::instructions::globs::Matcher;
use crate::text::markdown::Document;
use crate::text::prose::Words;
use crate::trim::project::{Project, last_part};

/// A style guide with this many examples in one language is about that language.
const MIN_EXAMPLES: usize = 3;
const STYLE_GUIDES: &[&str] =
    &["code style", "coding style", "style guide", "coding conventions", "coding standards"];

/// These words of a title name no topic.
#[rustfmt::skip]
const PLAIN_WORDS: &[&str] = &[
    "and", "best", "code", "coding", "component", "components", "conventions", "files", "for", "guide",
    "guidelines", "patterns", "practices", "rules", "standards", "style", "unit", "writing",
];

const TEST_FOLDERS: &[&str] = &["tests", "test", "__tests__", "e2e"];
const TEST_NAMES: &[&str] =
    &["**/*.test.*", "**/*.spec.*", "**/test_*.py", "**/*_test.*", "**/*_spec.rb", "**/*Test.*"];

pub struct FileKind {
    pub name: &'static str,
    /// The phrases by which a title names it.
    titles: &'static [&'static str],
    endings: &'static [&'static str],
}

#[rustfmt::skip]
const KINDS: &[FileKind] = &[
    FileKind { name: "tests", titles: &["test", "tests", "testing", "テスト", "测试"], endings: &[] },
    FileKind { name: "typescript", titles: &["typescript"], endings: &["ts", "tsx"] },
    FileKind { name: "javascript", titles: &["javascript"], endings: &["js", "jsx", "mjs"] },
    FileKind { name: "react", titles: &["react", "jsx", "tsx"], endings: &["tsx", "jsx"] },
    FileKind { name: "python", titles: &["python"], endings: &["py"] },
    FileKind { name: "rust", titles: &["rust"], endings: &["rs"] },
    FileKind { name: "go", titles: &["go", "golang"], endings: &["go"] },
    FileKind { name: "php", titles: &["php"], endings: &["php"] },
    FileKind { name: "ruby", titles: &["ruby"], endings: &["rb"] },
    FileKind { name: "java", titles: &["java"], endings: &["java"] },
    FileKind { name: "kotlin", titles: &["kotlin"], endings: &["kt"] },
    FileKind { name: "swift", titles: &["swift", "swiftui"], endings: &["swift"] },
    FileKind { name: "dart", titles: &["dart", "flutter"], endings: &["dart"] },
    FileKind { name: "vue", titles: &["vue"], endings: &["vue"] },
    FileKind { name: "svelte", titles: &["svelte"], endings: &["svelte"] },
    FileKind { name: "css", titles: &["css", "scss", "stylesheets"], endings: &["css", "scss"] },
    FileKind { name: "sql", titles: &["sql"], endings: &["sql"] },
    FileKind { name: "terraform", titles: &["terraform"], endings: &["tf", "tfvars"] },
    FileKind { name: "protobuf", titles: &["protobuf"], endings: &["proto"] },
    FileKind { name: "shell", titles: &["shell scripts", "bash scripts"], endings: &["sh"] },
];

impl FileKind {
    /// The kind that a title names, if it says nothing else: "Python style", but not "Smoke tests".
    pub fn named_in(title: &str) -> Option<&'static Self> {
        let words = Words::new(title).without(PLAIN_WORDS);
        KINDS.iter().find(|kind| kind.titles.contains(&words.as_str()))
    }

    /// The language of a style guide whose examples are all in one.
    pub fn of_style_guide(title: &str, document: &Document) -> Option<&'static Self> {
        let examples = kinds_of_examples(document);
        let first = *examples.first()?;
        let is_clear = examples.len() >= MIN_EXAMPLES && !first.is_contradicted_by(document);
        if is_clear && Words::new(title).has(STYLE_GUIDES) { Some(first) } else { None }
    }

    /// The kind of a file.
    pub fn of_file(name: &str) -> Option<&'static Self> {
        if is_test(name) {
            return KINDS.first();
        }
        let (_, ending) = name.rsplit_once('.')?;
        KINDS.iter().find(|kind| kind.endings.contains(&ending))
    }

    pub fn is_tests(&self) -> bool {
        self.endings.is_empty()
    }

    /// Whether its files have a role of their own. Any feature has files in the project's language.
    pub fn is_special(&self) -> bool {
        ["tests", "css", "sql", "terraform", "protobuf"].contains(&self.name)
    }

    /// Whether a text has examples in another language.
    pub fn is_contradicted_by(&self, document: &Document) -> bool {
        let shares_an_ending =
            |other: &&Self| other.endings.iter().any(|own| self.endings.contains(own));
        !kinds_of_examples(document).iter().all(shares_an_ending)
    }

    /// The fewest of its globs that match all its files in the project.
    pub fn globs_in(&self, project: &Project) -> Vec<String> {
        let mut globs: Vec<_> =
            self.endings.iter().map(|ending| format!("**/*.{ending}")).collect();
        if self.is_tests() {
            globs.extend(TEST_FOLDERS.iter().map(|folder| format!("**/{folder}/**")));
            globs.extend(TEST_NAMES.iter().map(|glob| (*glob).to_owned()));
        }
        let mut unmatched: Vec<_> =
            project.files().iter().filter(|name| !name.starts_with('.')).collect();
        globs.retain(|glob| {
            let matcher = Matcher::of_patterns(std::slice::from_ref(glob));
            let count = unmatched.len();
            unmatched.retain(|name| !matcher.matches(Path::new(name)));
            unmatched.len() < count
        });
        globs
    }
}

/// Whether a file is a test, or lies among tests.
pub fn is_test(name: &str) -> bool {
    let last = last_part(name);
    name.split('/').any(|part| TEST_FOLDERS.contains(&part))
        || last.starts_with("test_")
        || [".test.", ".spec.", "_test.", "_spec.", "Test."].iter().any(|mark| last.contains(mark))
}

fn kinds_of_examples(document: &Document) -> Vec<&'static FileKind> {
    let languages = document.passages.iter().filter_map(|passage| passage.language());
    let kinds = languages.filter_map(|language| {
        KINDS.iter().find(|kind| kind.name == language || kind.endings.contains(&language))
    });
    // Commands stand in text about any language.
    kinds.filter(|kind| kind.name != "shell").collect()
}
