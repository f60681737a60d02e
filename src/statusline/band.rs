//! The line as the plugin's mod draws it, in the band above the prompt.
//!
//! A mod cannot draw escapes, so the answer is JSON: a list of rows, each a list of spans.

use anstyle::{Color, Effects, RgbColor, Style};
use serde::Serialize;

use super::layout::{RowFormat, Segment};
use super::style::COLORS;
use crate::client::registered::{self, Statusline};

/// The answer with which the mod draws nothing.
pub const NOTHING: &[u8] = b"[]\n";

/// A run of text. The other fields are named as the client's `Text` element takes them.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StyledRun {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    color: Option<String>,
    bold: bool,
    dim_color: bool,
    italic: bool,
    underline: bool,
}

/// Whether our statusline shows on the same screen. On a surface that draws a statusline, the mod
/// adds the setting that is in force to its input.
pub fn would_repeat_the_statusline(input: &[u8]) -> bool {
    let input = serde_json::from_slice(input).unwrap_or_default();
    matches!(registered::statusline(&input), Statusline::Ours(..) | Statusline::Composed)
}

/// The answer for these rows, less the empty ones.
pub fn render(rows: Vec<Vec<Segment>>, layout: &RowFormat) -> Vec<u8> {
    let rows: Vec<Vec<StyledRun>> = rows
        .into_iter()
        .filter(|row| !row.is_empty())
        .map(|row| layout.spans(row).into_iter().map(span).collect())
        .collect();
    let mut json = serde_json::to_vec(&rows).unwrap_or_default();
    json.push(b'\n');
    json
}

fn span((style, text): (Style, String)) -> StyledRun {
    let effects = style.get_effects();
    StyledRun {
        text,
        color: style.get_fg_color().map(color_name),
        bold: effects.contains(Effects::BOLD),
        dim_color: effects.contains(Effects::DIMMED),
        italic: effects.contains(Effects::ITALIC),
        underline: effects.contains(Effects::UNDERLINE),
    }
}

/// Every surface knows the eight plain names and hex codes, so a bright colour becomes plain.
fn color_name(color: Color) -> String {
    let index = match color {
        Color::Rgb(RgbColor(red, green, blue)) => return hex([red, green, blue]),
        Color::Ansi(color) => anstyle::Ansi256Color::from_ansi(color).index(),
        Color::Ansi256(color) => color.index(),
    };
    match index {
        0..16 => COLORS[usize::from(index % 8)].to_owned(),
        16..232 => {
            let levels = [0, 95, 135, 175, 215, 255];
            let cube = usize::from(index - 16);
            hex([levels[cube / 36], levels[cube / 6 % 6], levels[cube % 6]])
        }
        232.. => hex([8 + 10 * (index - 232); 3]),
    }
}

fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    use anstyle::{Ansi256Color, AnsiColor};

    use super::*;

    #[test]
    fn every_colour_becomes_a_plain_name_or_a_hex_code() {
        assert_eq!(color_name(AnsiColor::BrightRed.into()), "red");
        assert_eq!(color_name(Ansi256Color(166).into()), "#d75f00");
        assert_eq!(color_name(Ansi256Color(255).into()), "#eeeeee");
        assert_eq!(color_name(RgbColor(1, 2, 3).into()), "#010203");
    }
}
