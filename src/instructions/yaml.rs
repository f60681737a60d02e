//! The little of YAML that frontmatter needs, as forgiving as the client's parser.

use std::collections::HashMap;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;
use yaml_rust2::{ScanError, Yaml};

/// These bound what a document, its nested lists and its aliases can be made to cost.
const MAX_DEPTH: usize = 32;
const MAX_BYTES: usize = 64 * 1024;

/// The client quotes a value with one of these when the document does not parse as it is.
const SPECIAL_CHARACTERS: [char; 13] =
    ['{', '}', '[', ']', '*', '&', '#', '!', '|', '>', '%', '@', '`'];

/// Why a document does not parse. The line is counted from 1.
pub struct SyntaxError {
    pub line: usize,
    pub message: String,
}

impl From<ScanError> for SyntaxError {
    fn from(error: ScanError) -> Self {
        Self { line: error.marker().line(), message: error.info().to_owned() }
    }
}

/// A string and its line, counted from 1.
#[derive(Clone)]
pub struct Located {
    pub text: String,
    pub line: usize,
}

/// A top-level key and its value.
pub struct YamlField {
    pub key: Located,
    pub value: FieldValue,
}

/// What frontmatter needs to know of a value. A mapping has neither part.
#[derive(Clone, Default)]
pub struct FieldValue {
    /// The value itself if it is a string, or the strings in its lists at any depth.
    pub strings: Vec<Located>,
    /// The value as written, if it is a single string, number or boolean.
    pub scalar: Option<String>,
}

/// The fields of a document. One that does not parse is tried again with its values quoted.
pub fn fields(yaml: &str) -> Result<Vec<YamlField>, SyntaxError> {
    if yaml.len() > MAX_BYTES {
        let message = "inctx reads at most 64 KiB of it".to_owned();
        return Err(SyntaxError { line: 1, message });
    }
    // The client's parser lets a list's closing bracket stand in the first column.
    let yaml = yaml.replace("\n]", "\n ]");
    parse(&yaml).or_else(|_| parse(&yaml.lines().map(repair).collect::<Vec<_>>().join("\n")))
}

/// A line as the client rewrites it for its second attempt: with spaces for tabs, or with quotes.
fn repair(line: &str) -> String {
    let unindented = line.trim_start_matches('\t');
    if unindented != line {
        return "  ".repeat(line.len() - unindented.len()) + unindented;
    }
    let Some((key, after_colon)) = line.split_once(':') else { return line.to_owned() };
    let value = after_colon.trim_start();
    let is_field = key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '-'))
        && value != after_colon;
    if is_field && needs_quotes(line, value) {
        format!("{key}: \"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        line.to_owned()
    }
}

fn needs_quotes(line: &str, value: &str) -> bool {
    let is_special = value.contains(SPECIAL_CHARACTERS) || value.contains(": ");
    let is_quoted =
        ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    let parses_alone = value.starts_with(['[', '"', '\'']) && parse(line).is_ok();
    is_special && !is_quoted && !parses_alone
}

/// Works from the parser's events, since its loader refuses a repeated key and knows no lines.
fn parse(yaml: &str) -> Result<Vec<YamlField>, SyntaxError> {
    let parser = Parser::new_from_str(yaml);
    let mut reader = NodeReader { parser, anchors: HashMap::new(), aliased_bytes: 0 };
    let mut fields = Vec::new();
    loop {
        let (event, _) = reader.parser.next_token()?;
        match event {
            Event::StreamEnd => return Ok(fields),
            Event::MappingStart(..) => {
                while let Some(mut key) = reader.next_node(0)? {
                    let value = reader.next_node(0)?.unwrap_or_default();
                    if let Some(key) = key.strings.pop() {
                        fields.push(YamlField { key, value });
                    }
                }
            }
            // A list has no fields, but it must still parse.
            Event::SequenceStart(..) => while reader.next_node(0)?.is_some() {},
            _ => {}
        }
    }
}

struct NodeReader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    anchors: HashMap<usize, FieldValue>,
    /// The bytes that aliases have repeated so far.
    aliased_bytes: usize,
}

impl NodeReader<'_> {
    /// The next node, or `None` at the end of its parent.
    fn next_node(&mut self, depth: usize) -> Result<Option<FieldValue>, SyntaxError> {
        let (event, mark) = self.parser.next_token()?;
        if depth > MAX_DEPTH || self.aliased_bytes > MAX_BYTES {
            return Err(ScanError::new(mark, "too many nested lists or aliases").into());
        }
        let mut value = FieldValue::default();
        let anchor = match event {
            Event::Scalar(text, style, anchor, _) => {
                let is_quoted = style != TScalarStyle::Plain;
                let typed = Yaml::from_str(&text);
                if is_quoted || !typed.is_null() {
                    value.scalar = Some(text.clone());
                }
                if is_quoted || matches!(typed, Yaml::String(_)) {
                    value.strings.push(Located { text, line: mark.line() });
                }
                anchor
            }
            Event::SequenceStart(anchor, _) => {
                while let Some(item) = self.next_node(depth + 1)? {
                    value.strings.extend(item.strings);
                }
                anchor
            }
            Event::MappingStart(anchor, _) => {
                while self.next_node(depth + 1)?.is_some() {}
                anchor
            }
            Event::Alias(id) => {
                let value = self.anchors.get(&id).cloned().unwrap_or_default();
                let strings = value.strings.iter().map(|string| string.text.len() + 1);
                let scalar = value.scalar.as_ref().map_or(0, String::len);
                self.aliased_bytes += strings.sum::<usize>().max(scalar);
                return Ok(Some(value));
            }
            _ => return Ok(None),
        };
        // The parser numbers anchors from 1, and gives 0 for a node that has none.
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(Some(value))
    }
}
