//! The statusline's part of the configuration file.

use std::collections::BTreeMap;

use anstyle::{Ansi256Color, AnsiColor, Style};
use anyhow::Result;
use serde::Deserialize;

use super::names::Name;
use super::style::Written;
use crate::client::pricing;
use crate::config::Config;
use crate::cost::prices::Prices;

/// All that the statusline reads from the configuration file.
#[derive(Debug, Default)]
pub struct LineOptions {
    pub line: StatuslineTable,
    pub prices: Prices,
    pub hide_counts: bool,
    /// The counts are hidden while their sum is below this.
    pub counts_threshold: usize,
}

impl LineOptions {
    /// Reads the options. A key that is missing has its default.
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            line: config.get("statusline")?,
            prices: pricing::prices(config)?,
            hide_counts: config.get::<Option<bool>>("show_config_counts")? == Some(false),
            counts_threshold: config.get("environment_threshold")?,
        })
    }
}

/// The `[statusline]` table.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatuslineTable {
    pub rows: Option<Vec<Vec<Name>>>,
    pub separator: String,
    pub ascii: bool,
    pub color: bool,
    pub colors: BTreeMap<ColouredPart, Written>,
    pub margin: Option<u16>,
    pub wrap_timeout_ms: u32,
}

impl Default for StatuslineTable {
    fn default() -> Self {
        Self {
            rows: None,
            separator: " | ".to_owned(),
            ascii: false,
            color: true,
            colors: BTreeMap::new(),
            margin: None,
            wrap_timeout_ms: 3_000,
        }
    }
}

/// What can be given a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum ColouredPart {
    Segment(Name),
    Separator,
    Warning,
    Alert,
}

impl TryFrom<String> for ColouredPart {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.as_str() {
            "separator" => Ok(Self::Separator),
            "warning" => Ok(Self::Warning),
            "alert" => Ok(Self::Alert),
            _ => Name::try_from(name).map(Self::Segment),
        }
    }
}

impl StatuslineTable {
    /// Most defaults are among the terminal's own 16 colours, so that they follow its theme.
    pub fn style(&self, part: ColouredPart) -> Style {
        let default = || match part {
            ColouredPart::Separator => Style::new().dimmed(),
            // Orange, because most themes' yellow is faint on white.
            ColouredPart::Warning => Ansi256Color(166).on_default(),
            ColouredPart::Alert => AnsiColor::Red.on_default().bold(),
            ColouredPart::Segment(Name::Model) => AnsiColor::Cyan.on_default(),
            ColouredPart::Segment(Name::Project) => AnsiColor::Magenta.on_default(),
            ColouredPart::Segment(Name::ClaudeMd | Name::Rules) => AnsiColor::Green.on_default(),
            ColouredPart::Segment(Name::Dropped | Name::Changed | Name::Twice | Name::Cut) => {
                self.style(ColouredPart::Warning)
            }
            ColouredPart::Segment(Name::Blind) => self.style(ColouredPart::Alert),
            ColouredPart::Segment(_) => Style::new(),
        };
        self.colors.get(&part).map_or_else(default, |written| written.0)
    }

    /// The characters to draw with.
    pub fn glyphs(&self) -> Glyphs {
        if self.ascii {
            Glyphs { full: "#", empty: "-", ellipsis: "..." }
        } else {
            Glyphs { full: "▓", empty: "░", ellipsis: "…" }
        }
    }
}

/// The characters that have an ASCII stand-in.
pub struct Glyphs {
    pub full: &'static str,
    pub empty: &'static str,
    pub ellipsis: &'static str,
}
