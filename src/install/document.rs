//! Edits JSON text in place. Every byte outside an edit stays, and removing what was added
//! undoes the addition, which an editor that tidies the neighbours cannot promise.

use std::ops::Range;

use anyhow::{Context, Result};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::PrettyFormatter;

/// One step of a path into a JSON value.
#[derive(Clone, Copy, Debug)]
pub enum JsonKey<'a> {
    Key(&'a str),
    Index(usize),
}

/// Strict JSON, as text and as a value.
#[derive(Clone, Debug)]
pub struct JsonDocument {
    text: String,
    value: Value,
}

/// Where a value stands in the text, and the members or elements within it.
struct ValueSpan {
    whole: Range<usize>,
    items: Vec<Range<usize>>,
    /// Its position among its parent's items.
    position: usize,
}

impl JsonDocument {
    /// Fails unless the text is strict JSON.
    pub fn parse(text: String) -> serde_json::Result<Self> {
        Ok(Self { value: serde_json::from_str(&text)?, text })
    }

    /// The text, with every edit so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What the text parses to.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The value at `path`, if there is one.
    pub fn get(&self, path: &[JsonKey]) -> Option<&Value> {
        path.iter().try_fold(&self.value, |value, step| match *step {
            JsonKey::Key(key) => value.get(key),
            JsonKey::Index(index) => value.get(index),
        })
    }

    /// The line on which the value at `path` starts, counted from 1.
    pub fn line_of(&self, path: &[JsonKey]) -> Result<usize> {
        Ok(self.text[..self.place(path)?.whole.start].matches('\n').count() + 1)
    }

    /// Replaces the value at `path`, or adds it as the last member of its object.
    pub fn set(&mut self, path: &[JsonKey], value: &impl Serialize) -> Result<()> {
        if let (None, Some((JsonKey::Key(key), parent))) = (self.get(path), path.split_last()) {
            return self.append(parent, &format!("{}: ", Value::from(*key)), value);
        }
        let whole = self.place(path)?.whole;
        let rendered = self.render(value, Some(self.indent_at(whole.start)))?;
        self.splice(whole, &rendered)
    }

    /// Adds a last element to the array at `path`.
    pub fn push(&mut self, path: &[JsonKey], value: &impl Serialize) -> Result<()> {
        self.append(path, "", value)
    }

    /// Removes the member or element at `path`, with one of the commas beside it.
    pub fn remove(&mut self, path: &[JsonKey]) -> Result<()> {
        let at = self.place(path)?.position;
        let ValueSpan { whole, items, .. } = self.place(&path[..path.len() - 1])?;
        let range = match (at, items.get(1)) {
            (0, None) => whole.start + 1..whole.end - 1,
            (0, Some(next)) => items[0].start..next.start,
            _ => items[at - 1].end..items[at].end,
        };
        self.splice(range, "")
    }

    /// Adds a last item to the object or array at `path`, laid out like the others. `label` is the
    /// key and its colon, or empty for an array.
    fn append(&mut self, path: &[JsonKey], label: &str, value: &impl Serialize) -> Result<()> {
        let ValueSpan { whole, items, .. } = self.place(path)?;
        let newline = self.newline();
        let Some(last) = items.last() else {
            let inside = whole.start + 1..whole.end - 1;
            if !path.is_empty() && !self.text.trim().contains('\n') {
                return self.splice(inside, &format!("{label}{}", self.render(value, None)?));
            }
            let outer = self.indent_at(whole.start);
            let inner = format!("{outer}{}", self.indent_unit());
            let rendered = self.render(value, Some(&inner))?;
            return self
                .splice(inside, &format!("{newline}{inner}{label}{rendered}{newline}{outer}"));
        };
        let has_several_lines = self.text[whole].contains('\n');
        let indent = if has_several_lines { Some(self.indent_at(last.start)) } else { None };
        let gap = indent.map_or(" ".to_owned(), |indent| format!("{newline}{indent}"));
        self.splice(last.end..last.end, &format!(",{gap}{label}{}", self.render(value, indent)?))
    }

    /// A value as text. With an `indent` it takes several lines in the file's manner, and without
    /// one a single line.
    fn render(&self, value: &impl Serialize, indent: Option<&str>) -> Result<String> {
        let Some(indent) = indent else { return Ok(serde_json::to_string(value)?) };
        let mut bytes = Vec::new();
        let style = PrettyFormatter::with_indent(self.indent_unit().as_bytes());
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, style))?;
        Ok(String::from_utf8(bytes)?.replace('\n', &format!("{}{indent}", self.newline())))
    }

    fn splice(&mut self, range: Range<usize>, new: &str) -> Result<()> {
        *self = Self::parse([&self.text[..range.start], new, &self.text[range.end..]].concat())?;
        Ok(())
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn indent_unit(&self) -> &str {
        self.text.lines().map(indent_of).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    fn indent_at(&self, offset: usize) -> &str {
        indent_of(self.text[..offset].rsplit('\n').next().unwrap_or(""))
    }

    fn place(&self, path: &[JsonKey]) -> Result<ValueSpan> {
        let tree = jsonc_parser::parse_to_ast(&self.text, &<_>::default(), &<_>::default())?;
        let root = tree.value.as_ref().map(|root| (0, root));
        let found = root.and_then(|root| path.iter().try_fold(root, |(_, at), to| child(at, *to)));
        let (position, value) = found.with_context(|| format!("there is no value at {path:?}"))?;
        let items = match value {
            ast::Value::Object(object) => object.properties.iter().map(span).collect(),
            ast::Value::Array(array) => array.elements.iter().map(span).collect(),
            _ => Vec::new(),
        };
        Ok(ValueSpan { whole: span(value), items, position })
    }
}

fn child<'a, 't>(parent: &'a ast::Value<'t>, step: JsonKey) -> Option<(usize, &'a ast::Value<'t>)> {
    match (parent, step) {
        // Of two members with one name the client reads the last.
        (ast::Value::Object(object), JsonKey::Key(key)) => {
            let at = object.properties.iter().rposition(|member| member.name.as_str() == key)?;
            Some((at, &object.properties[at].value))
        }
        (ast::Value::Array(array), JsonKey::Index(at)) => Some((at, array.elements.get(at)?)),
        _ => None,
    }
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.range().start..node.range().end
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
