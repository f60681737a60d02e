//! Whether the config file can be read, and whether all that it says has an effect.

use anyhow::Result;

use super::check::{Check, CheckMaker};
use super::phrases::shown;
use crate::config::Config;
use crate::cost::prices;
use crate::sys::dirs;

const CONFIG: CheckMaker = CheckMaker("config");
const CORRECT_IT: &str = "Correct the file.";

/// One feature's part of the config file.
pub struct ConfigPart {
    /// The keys and tables that the feature reads at the top level of the file.
    pub names: &'static [&'static str],
    /// Reads them as the feature does, to see whether they can be read.
    pub read: fn(&Config) -> Result<()>,
}

/// Fails for each part that cannot be read, and warns of whatever is ignored.
pub fn check(parts: &[ConfigPart]) -> Vec<Check> {
    let Some(path) = dirs::config_file() else { return vec![CONFIG.ok("the defaults")] };
    let file = shown(&path);
    let config = match Config::load() {
        Ok(config) => config,
        Err(error) => return vec![CONFIG.error(&error, CORRECT_IT)],
    };
    let mut checks = Vec::new();
    for part in parts {
        if let Err(error) = (part.read)(&config) {
            checks.push(CONFIG.error(&error, CORRECT_IT));
        }
    }
    let known: Vec<&str> = parts.iter().flat_map(|part| part.names).copied().collect();
    for name in config.names().filter(|name| !known.contains(name)) {
        checks.push(CONFIG.warn(
            format!("{file}: `{name}` is unknown, and is ignored"),
            format!("Correct it or remove it. The top level takes {}.", known.join(", ")),
        ));
    }
    for rate in prices::ignored_rates(&config) {
        checks.push(CONFIG.warn(
            format!("{file}: `{rate}` is negative or not finite, and is ignored"),
            "Give 0 or more dollars per million tokens, or remove the line.",
        ));
    }
    if checks.is_empty() && path.exists() {
        checks.push(CONFIG.ok(file));
    } else if checks.is_empty() {
        checks.push(CONFIG.ok(format!("the defaults, since there is no {file}")));
    }
    checks
}
