//! The kinds of file that a text can be about, and the titles that name them.

use std::path::Path;

use super::titles::Title;
use crate::instructions::globs::Matcher;
use crate::text::markdown::Document;
use crate::text::prose::Words;
use crate::trim::project::{ProjectFiles, folder_of, is_within, last_part};

/// A project with fewer views and stylesheets than this has no interface of that sort.
const MIN_VIEWS: usize = 3;
/// With more files of code than this for each test, the tests do not show where new ones will go.
const MAX_FILES_A_TEST: usize = 40;

const TEST_FOLDERS: &[&str] = &["tests", "test", "__tests__", "e2e"];
/// An interface in one of these languages lies in files that no glob for the web matches.
const NATIVE_ENDINGS: &[&str] = &["dart", "swift", "kt", "xaml", "qml", "gd"];
const COMPONENT_ENDINGS: &[&str] = &["tsx", "jsx", "vue", "svelte", "astro"];
/// These words add no second topic to a title that names a language or the interface.
const QUALIFIERS: &[&str] = &["brand", "common", "component", "components", "nextjs", "py"];

/// What the files of a kind have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// A programming language. Any feature may have files in it.
    Language,
    /// A language with one use, such as SQL.
    Notation,
    Tests,
    /// Views and their styles.
    Interface,
    /// A layer that people keep in folders with known names.
    Layer,
}

/// A kind of file, such as Python or tests, with the signs by which it is known.
pub struct FileKind {
    pub name: &'static str,
    pub family: Family,
    /// The phrases by which a title names it.
    titles: &'static [&'static str],
    endings: &'static [&'static str],
    /// The globs for its files that an ending does not find.
    globs: &'static [&'static str],
}

const fn by_ending(
    family: Family,
    titles: &'static [&'static str],
    endings: &'static [&'static str],
) -> FileKind {
    FileKind { name: titles[0], family, titles, endings, globs: &[] }
}

#[rustfmt::skip]
const KINDS: &[FileKind] = &[
    FileKind {
        name: "tests",
        family: Family::Tests,
        titles: &["test", "tests", "testing", "testes", "pruebas", "тесты", "тестирование", "テスト", "测试", "測試", "테스트"],
        endings: &[],
        globs: &[
            "**/tests/**", "**/test/**", "**/__tests__/**", "**/e2e/**", "**/*.test.*", "**/*.spec.*",
            "**/*.integ.*", "**/*.cy.*", "**/test_*.py", "**/conftest.py", "**/*_test.*", "**/*_spec.rb",
            "**/*Test.java", "**/*Test.kt", "**/*Tests.cs", "**/*Tests.swift",
        ],
    },
    by_ending(Family::Language, &["typescript"], &["ts", "tsx", "mts"]),
    by_ending(Family::Language, &["javascript"], &["js", "jsx", "mjs"]),
    by_ending(Family::Language, &["python"], &["py"]),
    by_ending(Family::Language, &["rust"], &["rs"]),
    by_ending(Family::Language, &["go", "golang"], &["go"]),
    by_ending(Family::Language, &["php"], &["php"]),
    by_ending(Family::Language, &["ruby"], &["rb"]),
    by_ending(Family::Language, &["java"], &["java"]),
    by_ending(Family::Language, &["kotlin"], &["kt"]),
    by_ending(Family::Language, &["csharp"], &["cs"]),
    by_ending(Family::Language, &["cpp"], &["cpp", "cc", "hpp", "h"]),
    by_ending(Family::Language, &["elixir"], &["ex", "exs"]),
    by_ending(Family::Language, &["swift", "swiftui"], &["swift"]),
    by_ending(Family::Language, &["dart", "flutter"], &["dart"]),
    by_ending(Family::Notation, &["sql"], &["sql"]),
    by_ending(Family::Notation, &["terraform"], &["tf", "tfvars"]),
    by_ending(Family::Notation, &["protobuf"], &["proto"]),
    by_ending(Family::Notation, &["shell scripts", "bash scripts"], &["sh"]),
    FileKind {
        name: "interface",
        family: Family::Interface,
        titles: &[
            "ui", "ux", "frontend", "front end", "design system", "design tokens", "design direction",
            "design language", "visual", "styling", "theming", "css", "scss", "stylesheets", "tailwind",
            "colors", "colours", "color palette", "typography", "accessibility", "a11y", "animation",
            "animations", "react", "jsx", "tsx", "vue", "svelte", "shadcn", "sistema de diseño",
            "дизайн система", "фронтенд", "前端", "フロントエンド", "デザイン", "프론트엔드", "디자인",
        ],
        endings: &["tsx", "jsx", "vue", "svelte", "astro", "css", "scss", "less", "html", "erb", "haml", "slim", "twig", "jinja", "j2", "ejs", "hbs", "heex", "razor", "cshtml", "templ"],
        globs: &["**/*.component.ts", "**/*.blade.php"],
    },
    FileKind {
        name: "migrations",
        family: Family::Layer,
        titles: &["migration", "migrations", "database migrations", "db migrations", "migraciones"],
        endings: &[],
        globs: &["**/migrations/**", "**/db/migrate/**", "**/alembic/**", "**/db/schema.*", "**/schema.prisma", "**/models/**", "**/models.py"],
    },
    FileKind {
        name: "api",
        family: Family::Layer,
        titles: &["api", "rest api", "api routes", "api route", "api design", "controllers", "controller"],
        endings: &[],
        globs: &["**/api/**", "**/routes/**", "**/routers/**", "**/controllers/**", "**/controller/**", "**/handlers/**", "**/*.routes.*", "**/*.controller.*"],
    },
];

impl FileKind {
    /// The kind that a title names, if it says nothing else: "Python style", but not "Smoke tests".
    pub fn named_in(title: &Title) -> Option<&'static Self> {
        // A bare "Components" heads the parts of an architecture.
        if title.is_guide && matches!(title.topic.as_str(), "component" | "components") {
            return KINDS.iter().find(|kind| kind.family == Family::Interface);
        }
        let kind = KINDS.iter().find(|kind| title.topic.has(kind.titles))?;
        let is_named = match kind.family {
            Family::Interface | Family::Language => kind.accounts_for(&title.topic),
            // A bare "API" heads a list of endpoints, and a bare "Tests" tells how to run them.
            Family::Layer | Family::Tests => {
                title.is_guide && kind.titles.contains(&title.topic.as_str())
            }
            Family::Notation => kind.titles.contains(&title.topic.as_str()),
        };
        if is_named { Some(kind) } else { None }
    }

    /// Whether each word of a topic names these files, as in "TypeScript and React". Any other
    /// word is a second topic.
    fn accounts_for(&self, topic: &Words) -> bool {
        let related = KINDS.iter().filter(|other| self.shares_an_ending(other));
        let titles = related.flat_map(|kind| kind.titles).flat_map(|title| title.split(' '));
        let known: Vec<_> = titles.chain(QUALIFIERS.iter().copied()).collect();
        topic.without(&known).count() == 0
    }

    /// The kind of a file.
    pub fn of_file(name: &str) -> Option<&'static Self> {
        if is_test(name) {
            return KINDS.first();
        }
        KINDS.iter().find(|kind| kind.endings.contains(&ending_of(name)))
    }

    /// Whether this kind has nothing to do with another, which is a programming language.
    pub fn is_foreign_to(&self, other: &Self) -> bool {
        let has_languages = !matches!(self.family, Family::Tests | Family::Layer);
        has_languages && other.family == Family::Language && !self.shares_an_ending(other)
    }

    /// Whether a text has examples in another language.
    pub fn is_contradicted_by(&self, document: &Document) -> bool {
        languages_of_examples(document).iter().any(|other| self.is_foreign_to(other))
    }

    /// The fewest of its globs that match all its files in the project. There are none if much of
    /// its subject would lie in other files.
    pub fn globs_in(&self, project: &ProjectFiles) -> Vec<String> {
        let mut globs: Vec<_> =
            self.endings.iter().map(|ending| format!("**/*.{ending}")).collect();
        globs.extend(self.globs.iter().map(|glob| (*glob).to_owned()));
        match self.family {
            Family::Tests => {
                let mut code: Vec<_> =
                    project.files().iter().filter(|name| is_code(name)).collect();
                let all = code.len();
                code.retain(|name| is_test(name));
                // Rust keeps most of its tests inside the source files.
                if count(project, &["rs"]) * 3 > all || code.len() * MAX_FILES_A_TEST < all {
                    return Vec::new();
                }
            }
            Family::Interface => {
                let views = count(project, self.endings);
                if views < MIN_VIEWS.max(count(project, NATIVE_ENDINGS)) {
                    return Vec::new();
                }
                // Without components, plain scripts draw a part of the interface.
                if count(project, COMPONENT_ENDINGS) == 0 {
                    globs.push("**/*.js".to_owned());
                }
            }
            _ => {}
        }
        let mut unmatched: Vec<_> = project.files().iter().collect();
        unmatched.retain(|name| is_product(name));
        if self.family != Family::Tests {
            unmatched.retain(|name| self.family == Family::Language || !is_test(name));
        }
        globs.retain(|glob| {
            let matcher = Matcher::of_patterns(std::slice::from_ref(glob));
            let count = unmatched.len();
            unmatched.retain(|name| !matcher.matches(Path::new(name)));
            unmatched.len() < count
        });
        // Models alone are no sign that the project has migrations.
        if self.name == "migrations" && globs.iter().all(|glob| glob.contains("models")) {
            globs.clear();
        }
        globs
    }

    fn shares_an_ending(&self, other: &Self) -> bool {
        self.name == other.name || other.endings.iter().any(|ending| self.endings.contains(ending))
    }
}

/// The package that has all the project's components, if that is not the root.
pub fn package_of_components(project: &ProjectFiles) -> Option<&str> {
    let mut components = project.files().iter().map(String::as_str).collect::<Vec<_>>();
    components.retain(|name| is_product(name) && COMPONENT_ENDINGS.contains(&ending_of(name)));
    let mut folder = folder_of(components.first()?);
    while !folder.is_empty() {
        let has_all = components.iter().all(|name| is_within(name, folder));
        if has_all && project.shares(&format!("{folder}/package.json")) {
            return Some(folder);
        }
        folder = folder_of(folder);
    }
    None
}

/// Whether a file is a test, or lies among tests.
pub fn is_test(name: &str) -> bool {
    let last = last_part(name);
    name.split('/').any(|part| TEST_FOLDERS.contains(&part))
        || last.starts_with("test_")
        || [".test.", ".spec.", "_test.", "_spec.", "Test."].iter().any(|mark| last.contains(mark))
}

/// Whether a file is the project's source code, in a language that we know.
pub fn is_code(name: &str) -> bool {
    is_product(name) && KINDS.iter().any(|kind| kind.endings.contains(&ending_of(name)))
}

/// Whether a file is neither a tool's nor a part of the documents.
fn is_product(name: &str) -> bool {
    !name.starts_with('.') && !name.starts_with("docs/") && !name.ends_with(".md")
}

fn count(project: &ProjectFiles, endings: &[&str]) -> usize {
    let files = project.files().iter().filter(|name| is_product(name));
    files.filter(|name| endings.contains(&ending_of(name))).count()
}

fn ending_of(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, ending)| ending)
}

fn languages_of_examples(document: &Document) -> Vec<&'static FileKind> {
    let languages = document.passages.iter().filter_map(|passage| passage.language());
    let kinds = languages.filter_map(|language| {
        KINDS.iter().find(|kind| kind.name == language || kind.endings.contains(&language))
    });
    kinds.filter(|kind| kind.family == Family::Language).collect()
}
