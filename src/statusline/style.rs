//! Reads a style such as `bold yellow`, `208` or `#ff8800`.

use anstyle::{Ansi256Color, Color, Effects, RgbColor, Style};
use serde::Deserialize;

/// The terminal's own colours, in the order of their codes.
pub const COLORS: [&str; 8] =
    ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

/// A style that was read from the configuration.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Written(pub Style);

impl TryFrom<String> for Written {
    type Error = String;

    fn try_from(words: String) -> Result<Self, String> {
        let add = |style: Style, word: &str| match word {
            "none" => Ok(style),
            "bold" => Ok(style | Effects::BOLD),
            "dim" => Ok(style | Effects::DIMMED),
            "italic" => Ok(style | Effects::ITALIC),
            "underline" => Ok(style | Effects::UNDERLINE),
            _ => Ok(style.fg_color(Some(color(word).ok_or(format!("`{word}` is not a colour"))?))),
        };
        words.to_ascii_lowercase().split_whitespace().try_fold(Style::new(), add).map(Self)
    }
}

fn color(word: &str) -> Option<Color> {
    if let Some(hex) = word.strip_prefix('#').filter(|hex| hex.len() == 6) {
        let [_, red, green, blue] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes();
        return Some(RgbColor(red, green, blue).into());
    }
    if let Ok(index) = word.parse() {
        return Some(Ansi256Color(index).into());
    }
    let (name, bright) = word.strip_prefix("bright-").map_or((word, false), |name| (name, true));
    let index = COLORS.iter().position(|known| *known == name)?;
    Some(Ansi256Color(index as u8).into_ansi()?.bright(bright).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_numbers_and_hex_codes_are_colours() {
        let escapes = |words: &str| Written::try_from(words.to_owned()).map(|s| s.0.to_string());
        assert_eq!(escapes("Bold bright-red").unwrap(), "\x1b[1m\x1b[91m");
        assert_eq!(escapes("208").unwrap(), "\x1b[38;5;208m");
        assert_eq!(escapes("#ff8800").unwrap(), "\x1b[38;2;255;136;0m");
        assert_eq!(escapes("none").unwrap(), "");
        assert_eq!(escapes("purpel").unwrap_err(), "`purpel` is not a colour");
    }
}
