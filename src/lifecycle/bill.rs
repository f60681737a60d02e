//! What a run of requests cost, by the way in which the prompt cache served them.
//!
//! `docs/cost.md` says which price a copy pays. These rules settle the rest:
//!
//! - A write costs more when the request's usage shows a one-hour cache.
//! - No request is billed for more written tokens than the API reported. Instruction files get
//!   those first, and other items get the rest.
//! - If the API goes over the context several times in one request, each pass pays.
//! - The tools and the system prompt count as read whenever a request reads anything.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::client::transcript::{Meter, Request};
use crate::cost::prices::{self, Price};

/// Requests or tokens, by the price that they pay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub write_5m: u64,
    pub write_1h: u64,
    pub read: u64,
    pub uncached: u64,
}

impl Tally {
    /// The sum of both, price by price.
    pub fn plus(self, other: Self) -> Self {
        Self {
            write_5m: self.write_5m.saturating_add(other.write_5m),
            write_1h: self.write_1h.saturating_add(other.write_1h),
            read: self.read.saturating_add(other.read),
            uncached: self.uncached.saturating_add(other.uncached),
        }
    }

    /// The tokens that were written to the cache, for either lifetime.
    pub fn written(self) -> u64 {
        self.write_5m.saturating_add(self.write_1h)
    }

    /// The tokens at all four prices together.
    pub fn sum(self) -> u64 {
        self.written().saturating_add(self.read).saturating_add(self.uncached)
    }

    /// The dollars that these tokens cost at a price and a rate.
    pub fn usd(self, price: Price, rate: Rate) -> f64 {
        let mut factor = 1.0;
        if let Some((_, long_factor)) = price.long_context
            && rate.long_context
        {
            factor *= long_factor;
        }
        if rate.fast {
            factor *= price.fast_factor;
        }
        if rate.us_only {
            factor *= price.us_factor;
        }
        let per_million = self.write_5m as f64 * price.write_5m
            + self.write_1h as f64 * price.write_1h
            + self.read as f64 * price.read
            + self.uncached as f64 * price.input;
        per_million * factor / 1e6
    }
}

/// The surcharges that a request pays on its model's price.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rate {
    long_context: bool,
    fast: bool,
    us_only: bool,
}

/// Consecutive requests to one model that all carried the same files. Only the first can have
/// missed the cache: each later one read all that the one before it had sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bill {
    pub model: String,
    pub long_context: bool,
    #[serde(default)]
    pub fast: bool,
    /// The inference ran in the United States only.
    #[serde(default)]
    pub us_only: bool,
    pub requests: u64,
    /// This many of the requests were checked against the client's record.
    #[serde(default)]
    pub verified: u64,
    /// How the requests were served for a copy that was in the cache already. A request in which
    /// the API made several passes counts once for each, and one that reported no usage not at all.
    pub cached: Tally,
    /// The same for a copy that the first request had to write.
    pub fresh: Tally,
    /// Bills of the first release lack this.
    #[serde(default)]
    pub cache: Option<CacheSplit>,
    /// The whole input of the last request, or 0 if it is not known.
    #[serde(default)]
    pub input_tokens: u64,
    /// The row of the first request. A fork inherits it, so it tells when two bills are one.
    pub first_row: String,
    pub last_row: String,
    pub last_offset: u64,
    /// How often the replies called each tool, and each type of agent as `agent:TYPE`.
    #[serde(default)]
    pub calls: BTreeMap<String, u32>,
    /// The offset of the last of those calls.
    #[serde(default)]
    pub last_call: u64,
    pub files: Vec<Charge>,
}

/// Where the cache ended, in the API's tokens from the start of the request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CacheSplit {
    /// A copy that lies within this many tokens was read by the first request.
    pub read: u64,
    /// The first request wrote this many.
    pub written: u64,
    /// The cache held this many after the first request.
    pub first_end: u64,
    /// The cache held this many after the last request.
    pub last_end: u64,
}

impl CacheSplit {
    /// Whether the first request had to write a copy. See [`super::file::SentCopy::cached_within`].
    pub fn misses(&self, cached_within: Option<u64>) -> bool {
        cached_within.is_none_or(|end| end > self.read)
    }

    /// Whether the first request wrote enough to have written a text of this size. Our count and
    /// the API's can differ, but not by half.
    pub fn could_write(&self, tokens: u64) -> bool {
        self.written > 0 && self.written.saturating_mul(2) >= tokens
    }

    /// Where a copy is known to lie once the first request has carried it.
    pub fn place(&self, cached_within: Option<u64>) -> Option<u64> {
        Some(cached_within.unwrap_or(u64::MAX).min(self.first_end))
    }
}

/// One file's part of a bill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    pub path: String,
    /// The tokens are in this model's vocabulary, and summed over the requests and the copies.
    pub tokens: Tally,
    /// The list price of the day, for readers of the ledger. Our own figures use today's prices.
    pub cost_usd: Option<f64>,
    /// The requests that wrote the file to the cache. Bills of the first release lack this.
    #[serde(default)]
    pub cache_writes: Option<u64>,
}

impl Bill {
    /// A bill with no request in it yet, at this request's rate.
    pub(super) fn open(request: &Request, row: &str) -> Self {
        let rate = rate_of(request);
        Self {
            model: request.model.clone(),
            long_context: rate.long_context,
            fast: rate.fast,
            us_only: rate.us_only,
            requests: 0,
            verified: 0,
            cached: Tally::default(),
            fresh: Tally::default(),
            cache: None,
            input_tokens: 0,
            first_row: row.to_owned(),
            last_row: String::new(),
            last_offset: 0,
            calls: BTreeMap::new(),
            last_call: 0,
            files: Vec::new(),
        }
    }

    /// The surcharges that apply to the bill's requests.
    pub(super) fn rate(&self) -> Rate {
        Rate { long_context: self.long_context, fast: self.fast, us_only: self.us_only }
    }

    /// Whether the API reported the usage of these requests. Some gateways report zeros.
    pub fn is_metered(&self) -> bool {
        self.cached != Tally::default()
    }

    /// Whether a request can join this bill. `new_tokens` were injected since the last one.
    pub(super) fn admits(&self, request: &Request, new_tokens: u64) -> bool {
        let is_served_alike = match request.meter {
            None => !self.is_metered(),
            Some(meter) if meter.is_uncached() => self.cached.uncached > 0,
            Some(meter) => {
                let has_same_lifetime = meter.is_long_lived == (self.fresh.write_1h > 0);
                let has_same_prefix = meter.read_within >= self.cache.unwrap_or_default().last_end;
                self.fresh.written() > 0
                    && has_same_lifetime
                    && has_same_prefix
                    && meter.written >= new_tokens
            }
        };
        is_served_alike && self.model == request.model && self.rate() == rate_of(request)
    }

    /// Adds one more request, whose reply begins at this row.
    pub(super) fn add(&mut self, request: &Request, row: &str, offset: u64) {
        if let Some(meter) = request.meter {
            self.count_passes(meter);
            self.input_tokens = meter.input_tokens;
        }
        self.requests += 1;
        row.clone_into(&mut self.last_row);
        self.last_offset = offset;
    }

    fn count_passes(&mut self, meter: Meter) {
        if meter.is_uncached() {
            self.cached.uncached += meter.passes;
            self.fresh.uncached += meter.passes;
            return;
        }
        self.cached.read += meter.passes;
        self.fresh.read += meter.passes;
        if let Some(cache) = &mut self.cache {
            cache.last_end = meter.cache_end;
            return;
        }
        self.fresh.read -= 1;
        if meter.is_long_lived {
            self.fresh.write_1h = 1;
        } else {
            self.fresh.write_5m = 1;
        }
        if meter.read == 0 {
            self.cached = self.fresh;
        }
        let end = meter.cache_end;
        let (read, written) = (meter.read_within, meter.written);
        self.cache = Some(CacheSplit { read, written, first_end: end, last_end: end });
    }

    /// What a text of `tokens` pays if it missed the first `missed` requests, and `written` of its
    /// tokens went into the cache.
    pub fn tokens_for(&self, tokens: u64, missed: u64, written: u64) -> Tally {
        let all = tokens.saturating_mul(self.fresh.sum().saturating_sub(missed));
        if self.fresh.uncached > 0 {
            return Tally { uncached: all, ..Tally::default() };
        }
        let written = written.min(all);
        let read = all - written;
        if self.fresh.write_1h > 0 {
            Tally { write_1h: written, read, ..Tally::default() }
        } else {
            Tally { write_5m: written, read, ..Tally::default() }
        }
    }

    /// The charge for a file, from the tokens and the `cached_within` of each of its copies.
    /// `unclaimed` is what the first request wrote and no other file has been charged for.
    pub(super) fn charge(
        &self,
        path: &str,
        copies: impl Iterator<Item = (u64, Option<u64>)>,
        unclaimed: &mut u64,
    ) -> Option<Charge> {
        let mut copies = copies.peekable();
        copies.peek()?;
        prices::with_listed(&self.model, |model, price| {
            let mut tally = Tally::default();
            let mut is_written = false;
            for (tokens, cached_within) in copies {
                let tokens = model.scale(tokens);
                let mut written = 0;
                if let Some(cache) = self.cache.filter(|cache| cache.misses(cached_within)) {
                    written = tokens.min(*unclaimed);
                    *unclaimed -= written;
                    is_written |= cache.could_write(tokens);
                }
                tally = tally.plus(self.tokens_for(tokens, 0, written));
            }
            let usd = match price {
                Some(price) if self.is_metered() => Some(tally.usd(price, self.rate())),
                _ => None,
            };
            Some(Charge {
                path: path.to_owned(),
                tokens: tally,
                cost_usd: usd.map(|usd| (usd * 1e9).round() / 1e9),
                cache_writes: Some(is_written.into()),
            })
        })
    }

    /// The requests that wrote a charge's file to the cache.
    pub fn cache_writes_of(&self, charge: &Charge) -> u64 {
        match charge.cache_writes {
            Some(writes) => writes,
            None if charge.tokens.written() > 0 => self.cached.written().max(1),
            None => 0,
        }
    }
}

/// The surcharges that this request pays.
pub fn rate_of(request: &Request) -> Rate {
    let tier = prices::with_listed(&request.model, |_, price| price?.long_context);
    let input_tokens = request.meter.map_or(0, |meter| meter.input_tokens);
    Rate {
        long_context: tier.is_some_and(|(above, _)| input_tokens > above),
        fast: request.is_fast,
        us_only: request.is_us_only,
    }
}
