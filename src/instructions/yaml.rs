//! The little of YAML that frontmatter needs, as forgiving as the client's parser.

use std::collections::HashMap;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;
use yaml_rust2::{ScanError, Yaml};

/// Bounds on what a document, its nested lists and its aliases can be made to cost.
const MAX_DEPTH: usize = 32;
const MAX_BYTES: usize = 64 * 1024;

pub struct Error {
    pub line: usize,
    pub message: String,
}

impl From<ScanError> for Error {
    fn from(error: ScanError) -> Self {
        Self { line: error.marker().line(), message: error.info().to_owned() }
    }
}

/// A string and its line, counted from 1.
pub type Located = (String, usize);

/// A top-level key, and the strings of its value: one, those of its lists, or none.
pub struct Entry {
    pub key: Located,
    pub strings: Vec<Located>,
}

/// The entries of a document. One that does not parse is tried again with its values quoted.
pub fn entries(yaml: &str) -> Result<Vec<Entry>, Error> {
    if yaml.len() > MAX_BYTES {
        return Err(Error { line: 1, message: "inctx reads at most 64 KiB of it".to_owned() });
    }
    // The client's parser lets a list's closing bracket stand in the first column.
    let yaml = yaml.replace("\n]", "\n ]");
    parse(&yaml).or_else(|_| parse(&yaml.lines().map(repair).collect::<Vec<_>>().join("\n")))
}

fn repair(line: &str) -> String {
    let unindented = line.trim_start_matches('\t');
    if unindented != line {
        return "  ".repeat(line.len() - unindented.len()) + unindented;
    }
    let Some((key, spaced)) = line.split_once(':') else { return line.to_owned() };
    let value = spaced.trim_start();
    let is_entry = key.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
    let wrapped = |quote| value.starts_with(quote) && value.ends_with(quote);
    let parses_alone = value.starts_with(['[', '"', '\'']) && parse(line).is_ok();
    let is_sound = wrapped('"') || wrapped('\'') || parses_alone;
    let is_special = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    if is_entry && value != spaced && is_special && !is_sound {
        format!("{key}: \"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        line.to_owned()
    }
}

/// Works from events, since a loader refuses a repeated key and knows no line numbers.
fn parse(yaml: &str) -> Result<Vec<Entry>, Error> {
    let mut reader =
        Reader { parser: Parser::new_from_str(yaml), anchors: HashMap::new(), aliased_bytes: 0 };
    let mut entries = Vec::new();
    loop {
        match reader.parser.next_token()?.0 {
            Event::StreamEnd => return Ok(entries),
            Event::MappingStart(..) => {
                while let Some(mut key) = reader.node(0)? {
                    let strings = reader.node(0)?.unwrap_or_default();
                    entries.extend(key.pop().map(|key| Entry { key, strings }));
                }
            }
            Event::SequenceStart(..) => while reader.node(0)?.is_some() {},
            _ => {}
        }
    }
}

struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    anchors: HashMap<usize, Vec<Located>>,
    aliased_bytes: usize,
}

impl Reader<'_> {
    /// The strings of the next node, or `None` at the end of its parent.
    fn node(&mut self, depth: usize) -> Result<Option<Vec<Located>>, Error> {
        let (event, mark) = self.parser.next_token()?;
        if depth > MAX_DEPTH || self.aliased_bytes > MAX_BYTES {
            return Err(ScanError::new(mark, "too many nested lists or aliases").into());
        }
        let mut strings = Vec::new();
        let anchor = match event {
            Event::Scalar(text, style, anchor, _) => {
                if style != TScalarStyle::Plain || matches!(Yaml::from_str(&text), Yaml::String(_))
                {
                    strings.push((text, mark.line()));
                }
                anchor
            }
            Event::SequenceStart(anchor, _) => {
                while let Some(item) = self.node(depth + 1)? {
                    strings.extend(item);
                }
                anchor
            }
            Event::MappingStart(anchor, _) => {
                while self.node(depth + 1)?.is_some() {}
                anchor
            }
            Event::Alias(id) => {
                let strings = self.anchors.get(&id).cloned().unwrap_or_default();
                self.aliased_bytes += strings.iter().map(|(text, _)| text.len() + 1).sum::<usize>();
                return Ok(Some(strings));
            }
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, strings.clone());
        }
        Ok(Some(strings))
    }
}
