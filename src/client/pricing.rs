//! What the client's settings say about prices: an organisation's own, and Vertex's region.
//!
//! As in the client, an override under a provider's id holds for every spelling of that model, and
//! nothing is added to it for a region or for fast mode. Its `longPrompt` scales all its rates as
//! it does the input price. The multiplier applies to overrides and list prices alike.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::layers::Layers;
use super::settings::{self, SettingsScope};
use crate::config::Config;
use crate::cost::prices::{Price, Prices, Terms};

const VERTEX_REGION: &str = "CLOUD_ML_REGION";

/// The client skips a multiplier or a rate above these (2.1.358).
const MAX_MULTIPLIER: f64 = 10.0;
const MAX_RATE: f64 = 10_000.0;

/// The prices that this user pays. Every command takes them from here.
pub fn prices(config: &Config) -> Result<Prices> {
    let mut terms = Terms { vertex_region, ..Terms::default() };
    // The client ignores `modelPricing` in every other scope.
    for layer in layers_of(&[SettingsScope::Managed]).iter() {
        let pricing = &layer.settings["modelPricing"];
        if let Some(multiplier) = pricing["multiplier"].as_f64()
            && multiplier > 0.0
            && multiplier <= MAX_MULTIPLIER
        {
            terms.multiplier = multiplier;
        }
        for (id, row) in pricing["overrides"].as_object().into_iter().flatten() {
            terms.rows.extend(price_of(row).map(|price| (id.to_ascii_lowercase(), price)));
        }
    }
    Prices::new(config, terms)
}

/// A row is charged as it is written. One that lacks a rate is skipped.
fn price_of(row: &Value) -> Option<Price> {
    rate(&row["output"])?;
    let input = rate(&row["input"])?;
    let legacy_write = rate(&row["cacheWrite"]);
    Some(Price {
        input,
        write_5m: rate(&row["cacheWrite5m"]).or(legacy_write)?,
        write_1h: rate(&row["cacheWrite1h"]).or(legacy_write)?,
        read: rate(&row["cacheRead"])?,
        fast_factor: 1.0,
        us_factor: 1.0,
        long_context: long_context(&row["longPrompt"], input),
    })
}

fn long_context(tier: &Value, usual_input: f64) -> Option<(u64, f64)> {
    let factor = rate(&tier["input"])? / usual_input;
    factor.is_finite().then_some((tier["abovePromptTokens"].as_u64()?, factor))
}

fn rate(value: &Value) -> Option<f64> {
    value.as_f64().filter(|rate| (0.0..=MAX_RATE).contains(rate))
}

/// The client puts its settings' variables over those that it was started with.
fn vertex_region() -> Option<String> {
    let layers = layers_of(&[SettingsScope::User, SettingsScope::Managed]);
    let set = layers.iter().rev().find_map(|layer| layer.settings["env"][VERTEX_REGION].as_str());
    set.map(str::to_owned).or_else(|| std::env::var(VERTEX_REGION).ok())
}

/// The settings of scopes that no project has a say in.
fn layers_of(scopes: &[SettingsScope]) -> Layers {
    let mut files = settings::layers_under(Path::new(""), None);
    files.retain(|(scope, path)| scopes.contains(scope) && path.exists());
    Layers::read_files(files)
}
