//! Dollars, against sums worked out from the price list.

use std::fs;

use serde_json::{Value, json};

use crate::conversation::Conversation;
use crate::world::World;

const API: &str = "api/CLAUDE.md";

fn usage(read: u64, written: u64, lifetime: &str) -> Value {
    json!({
        "input_tokens": 1, "cache_read_input_tokens": read, "cache_creation_input_tokens": written,
        "cache_creation": {format!("ephemeral_{lifetime}_input_tokens"): written},
    })
}

fn world() -> World {
    let world = World::new();
    world.write(API, "a ".repeat(1800));
    world
}

/// A conversation that has just loaded 1,800 tokens.
fn loaded(world: &World) -> Conversation<'_> {
    let mut talk = Conversation::new(world, "s");
    talk.prompt();
    talk.nested(API);
    talk
}

#[track_caller]
fn assert_cost(talk: &Conversation, usd: f64) {
    let cost = talk.status()["cost_usd"].as_f64().unwrap();
    assert!((cost - usd).abs() < 1e-9, "{cost} is not {usd}");
}

#[test]
fn a_reload_is_a_second_write_and_the_bill_outlives_the_transcript() {
    let world = world();
    let mut talk = loaded(&world);
    (0..9).for_each(|_| drop(talk.read("x")));
    talk.reply();
    talk.compact(&[]);
    talk.prompt();
    talk.read("api/a.ts");
    talk.nested(API);
    (0..4).for_each(|_| drop(talk.read("x")));
    talk.reply();
    assert_eq!(talk.file(API)["tokens"], 1800);
    // 1,800 × (2 writes at $5 + 13 reads at $0.20) per million.
    assert_cost(&talk, 0.02268);

    fs::remove_file(&talk.transcript).unwrap();
    talk.delete_cache();
    assert_cost(&talk, 0.02268);
    assert_eq!(talk.brief(API), "reloaded 1/2/15");
}

#[test]
fn a_cold_cache_is_written_again_at_the_price_of_its_lifetime() {
    let world = world();
    let mut talk = loaded(&world);
    for (read, written, lifetime) in
        [(0, 10_000, "5m"), (10_000, 5_000, "5m"), (5_000, 5_000, "1h"), (0, 0, "1h")]
    {
        talk.usage = usage(read, written, lifetime);
        talk.read("x");
    }
    // A write, a read, a write for an hour, and a request with caching switched off.
    assert_cost(&talk, 1800.0 * (5.0 + 0.2 + 8.0 + 4.0) / 1e6);
}

#[test]
fn the_rows_of_one_reply_are_one_request_and_an_api_error_is_none() {
    let world = world();
    let mut talk = loaded(&world);
    for output in [2, 90] {
        let usage = json!({"cache_creation_input_tokens": 9000, "output_tokens": output});
        talk.row(json!({"type": "assistant", "message": {"id": "m", "model": talk.model, "usage": usage}}));
    }
    let error = json!({"id": "e", "model": "<synthetic>", "usage": {"input_tokens": 0}});
    talk.row(json!({"type": "assistant", "isApiErrorMessage": true, "message": error}));
    assert_eq!(talk.brief(API), "loaded 1/1/1");
    assert_eq!(talk.status()["context_tokens"], 9000);
}

#[test]
fn each_request_is_priced_by_its_own_model_and_size() {
    let world = world();
    let mut talk = loaded(&world);
    talk.model = "claude-haiku-5-5";
    talk.read("x");
    talk.usage = usage(150_000, 10, "5m");
    talk.read("x");
    talk.model = "us.anthropic.claude-sonnet-4-5-20250929-v1:0";
    talk.reply();
    // The older vocabulary needs 1,800 ÷ 1.4 tokens, and a regional endpoint costs a tenth more.
    assert_cost(&talk, (1800.0 * (0.125 + 0.01 * 5.0) + 1286.0 * 0.33) / 1e6);
    assert_eq!(
        [&talk.status()["tokens"], &talk.status()["tokens_estimated"]],
        [&json!(1286), &json!(true)]
    );
}

#[test]
fn managed_prices_replace_the_list_and_yield_to_the_config() {
    let world = world();
    let mut talk = loaded(&world);
    talk.read("x");
    talk.usage["speed"] = json!("fast");
    talk.reply();
    let half = json!({"modelPricing": {"multiplier": 0.5}}).to_string();
    world.write("../home/.claude/settings.json", &half);
    world.write(".claude/settings.json", &half);
    assert_cost(&talk, 1800.0 * (5.0 + 0.2 * 2.0) / 1e6);
    world.write("../managed/managed-settings.json", &half);
    assert_cost(&talk, 1800.0 * (5.0 + 0.2 * 2.0) * 0.5 / 1e6);

    let drop_in = "../managed/managed-settings.d/prices.json";
    let mut row = json!({"input": 2, "cacheRead": 0.1, "cacheWrite": 3});
    let file = |row| json!({"modelPricing": {"overrides": {"claude-opus-5-5": row}}}).to_string();
    world.write(drop_in, file(row.clone()));
    assert_cost(&talk, 1800.0 * (5.0 + 0.2 * 2.0) * 0.5 / 1e6);
    row["output"] = json!(9);
    world.write(drop_in, file(row));
    assert_cost(&talk, 1800.0 * (3.0 + 0.1) * 0.5 / 1e6);

    world.configure("[prices.claude-opus-5-5]\nread = 1");
    assert_cost(&talk, 1800.0 * (3.0 * 0.5 + 1.0) / 1e6);
}

#[test]
fn vertex_costs_a_tenth_more_in_a_region() {
    let world = world();
    let mut talk = loaded(&world);
    talk.model = "claude-opus-5-5@20261001";
    talk.reply();
    assert_cost(&talk, 1800.0 * 5.0 / 1e6);
    for (region, price) in [("us-east5", 5.5), ("global", 5.0)] {
        let settings = json!({"env": {"CLOUD_ML_REGION": region}});
        world.write("../home/.claude/settings.json", settings.to_string());
        assert_cost(&talk, 1800.0 * price / 1e6);
    }
}

#[test]
fn fast_mode_pays_its_factor() {
    let world = world();
    let mut talk = loaded(&world);
    talk.read("x");
    talk.usage["speed"] = json!("fast");
    talk.reply();
    assert_cost(&talk, 1800.0 * (5.0 + 0.2 * 2.0) / 1e6);
}

#[test]
fn an_unknown_model_has_tokens_and_no_price_until_the_config_gives_one() {
    let world = world();
    let mut talk = loaded(&world);
    talk.model = "in-house";
    talk.reply();
    assert_eq!(
        [&talk.status()["tokens"], &talk.status()["cost_usd"]],
        [&json!(1800), &Value::Null]
    );
    world.configure("[prices.in-house]\ninput = 8");
    assert_cost(&talk, 0.018);
}
