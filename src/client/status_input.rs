//! What the client tells its statusline on stdin.
//!
//! The object has no `hook_event_name`, and has `rate_limits` only on a subscription. The width
//! comes in `COLUMNS`. The client debounces redraws by 300 ms and kills a run that is still going,
//! so the process can end at any instruction.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::object::Object;

/// The client cuts a row that is wider than `COLUMNS` less this (2.1.358).
pub const MARGIN: usize = 4;

/// The fields that the segments use. Any of them can be missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatusInput {
    pub session_id: Option<String>,
    pub transcript: Option<PathBuf>,
    /// This folder follows `cd` and worktrees.
    pub current_dir: Option<PathBuf>,
    /// Where the client was started, and so where its settings come from.
    pub project_dir: Option<PathBuf>,
    pub model_id: Option<String>,
    pub model_name: Option<String>,
    pub session_usd: Option<f64>,
    pub window_tokens: Option<u64>,
    /// How full the client says that the window is.
    pub used_percent: Option<f64>,
    /// The input of the last request.
    pub used_tokens: Option<u64>,
    pub five_hour_percent: Option<f64>,
    pub seven_day_percent: Option<f64>,
}

impl StatusInput {
    /// Reads the JSON object. A field of an unexpected type counts as missing.
    pub fn parse(json: &[u8]) -> Result<Self> {
        let input = Object::parse(str::from_utf8(json)?).context("stdin is not valid JSON")?;
        let (model, workspace) = (input.object("model"), input.object("workspace"));
        let (window, limits) = (input.object("context_window"), input.object("rate_limits"));
        let current_dir = workspace.text("current_dir").or_else(|| input.text("cwd"));
        let project_dir = workspace.text("project_dir").or_else(|| current_dir.clone());
        // `total_input_tokens` would not do, since some versions sum it over the whole session.
        let usage = window.object("current_usage");
        let used = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let used = used.iter().filter_map(|key| usage.get(key)).reduce(u64::saturating_add);
        Ok(Self {
            session_id: input.text("session_id"),
            transcript: input.text("transcript_path").map(PathBuf::from),
            current_dir: current_dir.or_else(|| project_dir.clone()).map(PathBuf::from),
            project_dir: project_dir.map(PathBuf::from),
            model_id: model.text("id").or_else(|| input.text("model")),
            model_name: model.text("display_name"),
            session_usd: input.object("cost").get("total_cost_usd"),
            window_tokens: window.get("context_window_size"),
            used_percent: window.get("used_percentage"),
            used_tokens: used,
            five_hour_percent: limits.object("five_hour").get("used_percentage"),
            seven_day_percent: limits.object("seven_day").get("used_percentage"),
        })
    }

    /// Where the input names no folder, the process's own stands in.
    pub fn or_in_working_directory(self) -> Self {
        let project_dir = self.project_dir.or_else(|| std::env::current_dir().ok());
        Self { current_dir: self.current_dir.or_else(|| project_dir.clone()), project_dir, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_of_another_type_costs_only_itself() {
        let json = br#"{"session_id":7,"cwd":"/a","workspace":[],"cost":{"total_cost_usd":"1"},
            "model":{"id":"m","display_name":"\ud800"},"rate_limits":null,
            "context_window":{"context_window_size":-1,"used_percentage":41}}"#;
        let expected = StatusInput {
            current_dir: Some("/a".into()),
            project_dir: Some("/a".into()),
            model_id: Some("m".into()),
            used_percent: Some(41.0),
            ..StatusInput::default()
        };
        assert_eq!(StatusInput::parse(json).unwrap(), expected);
    }
}
