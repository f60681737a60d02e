//! Instructions about formatting, and the tool configuration that already covers them.

use std::ops::Range;

use crate::audit::rules::{File, Project};
use crate::claims::words::{Words, listed};
use crate::claims::{Passage, ancestors, join};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Indentation,
    Quotes,
    Semicolons,
    LineLength,
    ImportOrder,
}

pub struct Instruction<'a> {
    pub file: &'a File,
    pub span: Range<usize>,
    pub topic: Topic,
    /// The configuration file that already sets it.
    pub set_by: Option<String>,
}

/// A tool's files, the languages that it does not format, and its key for each [`Topic`].
const TOOLS: &str = "\
.prettierrc|.prettierrc.json|.prettierrc.js|.prettierrc.cjs|.prettierrc.mjs|.prettierrc.yaml|.prettierrc.yml|.prettierrc.toml|prettier.config.js|prettier.config.cjs|prettier.config.mjs|package.json;python|rust|go;tabWidth|useTabs,singleQuote,\"semi\"|semi:|semi =,printWidth,importOrder
biome.json|biome.jsonc;python|rust|go;indentStyle|indentWidth,quoteStyle,semicolons,lineWidth,organizeImports
eslint.config.js|eslint.config.mjs|eslint.config.cjs|eslint.config.ts|.eslintrc|.eslintrc.json|.eslintrc.js|.eslintrc.cjs|.eslintrc.yml|.eslintrc.yaml;python|rust|go;indent,quotes,semi,max-len,import/order|import-x/order|sort-imports|simple-import-sort
ruff.toml|.ruff.toml|pyproject.toml;typescript|javascript|rust|go;indent-width|indent-style,quote-style,E703,line-length,isort|\"I\"
rustfmt.toml|.rustfmt.toml;typescript|javascript|python|go;tab_spaces|hard_tabs,,,max_width,group_imports|reorder_imports
.editorconfig;;indent_size|indent_style,,,max_line_length,";

/// Where spaces, quotes and lengths are syntax or prose, and no formatter's business.
const NOT_CODE_STYLE: &str = "commit|subject|shell|bash|sql|yaml|json|csv|makefile|makefiles|\
    markdown|prose|escape|copy|title|description|message|messages|sentence|sentences|dashes|matters|one line";
const MOST_WORDS: usize = 22;

impl Topic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Indentation => "indentation",
            Self::Quotes => "quote style",
            Self::Semicolons => "semicolons",
            Self::LineLength => "line length",
            Self::ImportOrder => "import order",
        }
    }

    fn of(words: &Words) -> Option<Self> {
        let has_width =
            || words.iter().any(|word| word.parse().is_ok_and(|n: u32| (72..=200).contains(&n)));
        let spaces =
            "2 space|2 spaces|4 space|4 spaces|two space|two spaces|four space|four spaces";
        if words.has("indent|indents|indentation|indented|indenting") && words.has("space|spaces|tab|tabs")
            || words.has("tabs not spaces|spaces not tabs|tabs over spaces|spaces over tabs|tabs instead of spaces")
            || words.has(spaces) && words.has("use|tabs")
        {
            Some(Self::Indentation)
        } else if words.has("single quotes|double quotes|single quote|double quote|single quoted strings|double quoted strings") {
            Some(Self::Quotes)
        } else if words.has("semicolons|semicolon") && words.has("use|no|always|never|omit|end|required|require|without|add") {
            Some(Self::Semicolons)
        } else if (words.has("line length|line width|print width|column limit")
            || words.has("line|lines") && words.has("characters|chars|columns|char|character"))
            && has_width()
        {
            Some(Self::LineLength)
        } else if words.has("import order|import ordering|import sorting|sort imports|sorted imports|order imports|group imports|organize imports")
            || words.has("imports") && words.has("alphabetically|alphabetical|alphabetized|sorted")
        {
            Some(Self::ImportOrder)
        } else {
            None
        }
    }
}

pub fn instructions(project: &Project) -> Vec<Instruction<'_>> {
    let mut found = Vec::new();
    for file in project.own_files() {
        for passage in file.prose().filter(|passage| may_be_about_style(file, passage)) {
            let about_style = file.document.sentences(passage).find_map(|span| {
                let words = file.document.words(span.clone());
                let is_style = words.iter().count() <= MOST_WORDS
                    && !words.has(NOT_CODE_STYLE)
                    && !file.document.heading_words(passage).has(NOT_CODE_STYLE);
                let topic = Topic::of(&words).filter(|_| is_style)?;
                Some(Instruction {
                    file,
                    span,
                    topic,
                    set_by: set_by(project, file, topic, &words),
                })
            });
            found.extend(about_style);
        }
    }
    found
}

fn may_be_about_style(file: &File, passage: &Passage) -> bool {
    let text = file.text()[passage.span.clone()].to_ascii_lowercase();
    "indent|space|quote|semicolon|line|column|width|import"
        .split('|')
        .any(|part| text.contains(part))
}

fn set_by(project: &Project, file: &File, topic: Topic, words: &Words) -> Option<String> {
    let folders: Vec<_> = ancestors(file.folder.as_deref()?).collect();
    TOOLS.lines().find_map(|tool| {
        let [names, foreign, keys] = tool.split(';').collect::<Vec<_>>()[..] else { return None };
        let keys = keys.split(',').nth(topic as usize).filter(|keys| !keys.is_empty())?;
        let paths = folders
            .iter()
            .flat_map(|folder| names.split('|').filter_map(|name| join(folder, name)));
        let mut present = paths.filter(|path| project.repo.files().binary_search(path).is_ok());
        let sets = |path: &String| {
            project
                .repo
                .read(path)
                .is_some_and(|text| keys.split('|').any(|key| text.contains(key)))
        };
        present.find(sets).filter(|_| !words.iter().any(|word| listed(foreign, word)))
    })
}
