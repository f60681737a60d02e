//! What a token costs: the dated list in `prices.csv`, under the user's own prices.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;

use super::model::Model;
use crate::config::Config;

/// Plain lines, so that a redraw finds its model without running a parser.
const LIST: &str = include_str!("prices.csv");

/// US dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub input: f64,
    pub write_5m: f64,
    pub write_1h: f64,
    pub read: f64,
    /// A request in fast mode pays this many times as much.
    pub fast_factor: f64,
    /// Above this many tokens of input, a request pays this many times as much.
    pub long_context: Option<(u64, f64)>,
}

impl Price {
    /// The cost of `tokens` in each of `turns` requests with no cache at all.
    pub fn ceiling(&self, tokens: u64, turns: u64) -> f64 {
        tokens as f64 * turns as f64 * self.input / 1e6
    }

    /// The same with a warm five-minute cache: one write, then reads.
    pub fn cached(&self, tokens: u64, turns: u64) -> f64 {
        let writes = turns.min(1);
        tokens as f64 * (writes as f64 * self.write_5m + (turns - writes) as f64 * self.read) / 1e6
    }
}

/// An entry of the config's `[prices]`. What it leaves out follows from `input`, or from the list.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Override {
    input: Option<f64>,
    write_5m: Option<f64>,
    write_1h: Option<f64>,
    read: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Prices {
    overrides: BTreeMap<String, Override>,
}

impl Prices {
    pub fn new(config: &Config) -> Result<Self> {
        let by_id: BTreeMap<String, Override> = config.get("prices")?;
        let by_key = by_id.into_iter().map(|(id, price)| (Model::new(&id).key, price));
        Ok(Self { overrides: by_key.collect() })
    }

    /// `None` for a model that neither the list nor the config knows.
    pub fn of(&self, model: &Model) -> Option<Price> {
        let listed = listed(model);
        let Some(own) = self.overrides.get(&model.key) else { return listed };
        let base = match own.input {
            Some(input) => Price {
                input,
                write_5m: input * 1.25,
                write_1h: input * 2.0,
                read: input * listed.map_or(0.1, |price| price.read / price.input),
                fast_factor: listed.map_or(1.0, |price| price.fast_factor),
                long_context: listed.and_then(|price| price.long_context),
            },
            None => listed?,
        };
        Some(Price {
            write_5m: own.write_5m.unwrap_or(base.write_5m),
            write_1h: own.write_1h.unwrap_or(base.write_1h),
            read: own.read.unwrap_or(base.read),
            ..base
        })
    }
}

/// The list price, whatever the config says.
pub fn listed(model: &Model) -> Option<Price> {
    let row = LIST.lines().find_map(|line| line.strip_prefix(&model.key)?.strip_prefix(','))?;
    let mut numbers = row.split(',').map_while(|number| number.parse::<f64>().ok());
    Some(Price {
        input: numbers.next()?,
        write_5m: numbers.next()?,
        write_1h: numbers.next()?,
        read: numbers.next()?,
        fast_factor: numbers.next()?,
        long_context: numbers.next().map(|above| above as u64).zip(numbers.next()),
    })
}

/// Calls `with` with the model of this id and its list price. A transcript asks this for every
/// request, nearly always of the same model, so the last answer is kept.
pub fn with_listed<T>(model_id: &str, with: impl FnOnce(&Model, Option<Price>) -> T) -> T {
    thread_local! {
        static LAST: RefCell<Option<(String, Model, Option<Price>)>> = const { RefCell::new(None) };
    }
    LAST.with_borrow_mut(|last| {
        last.take_if(|(id, ..)| id != model_id);
        let (_, model, price) = last.get_or_insert_with(|| {
            let model = Model::new(model_id);
            let price = listed(&model);
            (model_id.to_owned(), model, price)
        });
        with(model, *price)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_list_is_whole() {
        for line in LIST.lines().filter(|line| !line.starts_with('#')) {
            let price = listed(&Model::new(line.split(',').next().unwrap())).expect(line);
            assert!(price.read < price.input && price.input < price.write_5m, "{line}");
        }
    }

    #[test]
    fn the_ceiling_is_tokens_times_turns_times_the_input_price() {
        let price = listed(&Model::new("claude-sonnet-4-6")).unwrap();
        assert!((price.ceiling(1_800, 30) - 0.162).abs() < 1e-12);
    }

    #[test]
    fn the_config_overrides_the_list_and_an_unknown_model_has_no_price() {
        let text = "[prices.claude-opus-5-5]\nread = 1\n[prices.mine]\ninput = 2";
        let prices = Prices::new(&Config::parse("c.toml".into(), text).unwrap()).unwrap();
        let opus = prices.of(&Model::new("claude-opus-5-5[1m]")).unwrap();
        assert_eq!((opus.input, opus.read), (4.0, 1.0));
        assert_eq!(prices.of(&Model::new("mine")).unwrap().write_1h, 4.0);
        assert_eq!(prices.of(&Model::new("claude-opus-9")), None);
    }
}
