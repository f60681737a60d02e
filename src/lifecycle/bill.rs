//! What a run of requests cost, by the way the prompt cache served each.

use serde::{Deserialize, Serialize};

use crate::client::transcript::{CacheUse, Request};
use crate::cost::model::Model;
use crate::cost::prices::{self, Price, Prices};

/// Requests or tokens, by the price that they pay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub write_5m: u64,
    pub write_1h: u64,
    pub read: u64,
    pub uncached: u64,
}

impl Tally {
    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            write_5m: join(self.write_5m, other.write_5m),
            write_1h: join(self.write_1h, other.write_1h),
            read: join(self.read, other.read),
            uncached: join(self.uncached, other.uncached),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }

    fn times(self, factor: u64) -> Self {
        self.zip(self, |count, _| count.saturating_mul(factor))
    }

    fn usd(self, price: Price, long_context: bool, fast: bool) -> f64 {
        let long = price.long_context.filter(|_| long_context).map_or(1.0, |(_, factor)| factor);
        let factor = if fast { long * price.fast_factor } else { long };
        let per_million = self.write_5m as f64 * price.write_5m
            + self.write_1h as f64 * price.write_1h
            + self.read as f64 * price.read
            + self.uncached as f64 * price.input;
        per_million * factor / 1e6
    }
}

/// Consecutive requests to one model that all carried the same files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bill {
    pub model: String,
    pub long_context: bool,
    #[serde(default)]
    pub fast: bool,
    pub requests: u64,
    /// How the requests were served for a copy that was in the cache already.
    pub cached: Tally,
    /// The same for a copy that the first of them had to write.
    pub fresh: Tally,
    /// The row of the first request. A fork inherits it, so it tells when two bills are one.
    pub first_row: String,
    pub last_row: String,
    pub last_offset: u64,
    pub files: Vec<Charge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    pub path: String,
    /// In this model's vocabulary, summed over the requests and the copies.
    pub tokens: Tally,
    /// At the list price of the day, for readers of the ledger. Our own figures use today's prices.
    pub cost_usd: Option<f64>,
}

impl Bill {
    pub(super) fn open(request: &Request, row: &str) -> Self {
        Self {
            model: request.model.clone(),
            long_context: is_long(request),
            fast: request.is_fast,
            requests: 0,
            cached: Tally::default(),
            fresh: Tally::default(),
            first_row: row.to_owned(),
            last_row: String::new(),
            last_offset: 0,
            files: Vec::new(),
        }
    }

    pub(super) fn has_same_price(&self, request: &Request) -> bool {
        self.model == request.model
            && self.long_context == is_long(request)
            && self.fast == request.is_fast
    }

    pub(super) fn add(&mut self, request: &Request, row: &str, offset: u64) {
        let count = |tally: &mut Tally, cache| match cache {
            CacheUse::Warm => tally.read += 1,
            CacheUse::Off => tally.uncached += 1,
            CacheUse::Cold if request.long_lived => tally.write_1h += 1,
            CacheUse::Cold => tally.write_5m += 1,
        };
        let writes_new_copies = self.requests == 0 && request.cache == CacheUse::Warm;
        count(&mut self.cached, request.cache);
        count(&mut self.fresh, if writes_new_copies { CacheUse::Cold } else { request.cache });
        self.requests += 1;
        row.clone_into(&mut self.last_row);
        self.last_offset = offset;
    }

    /// The share of a file, from each copy's tokens and whether it is in the cache.
    pub(super) fn charge(
        &self,
        path: &str,
        copies: impl Iterator<Item = (u64, bool)>,
    ) -> Option<Charge> {
        let (tokens, price) = prices::with_listed(&self.model, |model, price| {
            let share = |(tokens, is_cached): (u64, bool)| {
                if is_cached { self.cached } else { self.fresh }.times(model.scale(tokens))
            };
            Some((copies.map(share).reduce(Tally::plus)?, price))
        })?;
        let usd = price.map(|price| tokens.usd(price, self.long_context, self.fast));
        let cost_usd = usd.map(|usd| (usd * 1e9).round() / 1e9);
        Some(Charge { path: path.to_owned(), tokens, cost_usd })
    }
}

fn is_long(request: &Request) -> bool {
    let tier = prices::with_listed(&request.model, |_, price| price?.long_context);
    tier.is_some_and(|(above, _)| request.input_tokens > above)
}

/// What has been billed for one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub requests: u64,
    by_model: Vec<ModelUsage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ModelUsage {
    model: String,
    long_context: bool,
    fast: bool,
    tokens: Tally,
}

impl Usage {
    pub fn add(&mut self, bill: &Bill, charge: &Charge) {
        self.requests = self.requests.saturating_add(bill.requests);
        let same = |own: &&mut ModelUsage| {
            own.model == bill.model
                && own.long_context == bill.long_context
                && own.fast == bill.fast
        };
        match self.by_model.iter_mut().find(same) {
            Some(own) => own.tokens = own.tokens.plus(charge.tokens),
            None => self.by_model.push(ModelUsage {
                model: bill.model.clone(),
                long_context: bill.long_context,
                fast: bill.fast,
                tokens: charge.tokens,
            }),
        }
    }

    /// All tokens billed, at whatever price.
    pub fn tokens(&self) -> Tally {
        self.by_model.iter().fold(Tally::default(), |sum, own| sum.plus(own.tokens))
    }

    /// The cost on the models that have a price. `None` if there were requests and none has.
    pub fn usd(&self, prices: &Prices) -> Option<f64> {
        let cost = |own: &ModelUsage| {
            prices
                .of(&Model::new(&own.model))
                .map(|price| own.tokens.usd(price, own.long_context, own.fast))
        };
        let sum = self.by_model.iter().filter_map(cost).reduce(|a, b| a + b);
        sum.or(self.by_model.is_empty().then_some(0.0))
    }

    pub fn models(&self) -> impl Iterator<Item = &str> {
        self.by_model.iter().map(|own| own.model.as_str())
    }
}
