//! What the API reported of a request's input, and how much of it the prompt cache served.

use serde::{Deserialize, Serialize};

use crate::sys::scan::{Raw, Scanner};

/// One call of the API, as its reply describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub model: String,
    /// `None` if the API reported no input at all, as some gateways do.
    pub meter: Option<Meter>,
    pub is_fast: bool,
    /// The inference ran in the United States only.
    pub is_us_only: bool,
    /// The reply ended its turn, so it cannot be the cause of a load.
    pub is_final: bool,
}

/// A request's input, in the API's tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meter {
    /// The API can go over the context several times in one request, as around an advisor's turn.
    pub passes: u64,
    /// The whole input of the last pass, cached or not.
    pub input_tokens: u64,
    /// What the first pass read from the cache.
    pub read: u64,
    /// What lay within this many tokens in earlier requests was read. See [`Meter::after`].
    pub read_within: u64,
    /// What all passes wrote to the cache.
    pub written: u64,
    /// What the cache held after the last pass.
    pub cache_end: u64,
    /// The cache is written for an hour, not for five minutes.
    pub is_long_lived: bool,
}

impl Meter {
    /// Whether the request neither read nor wrote the cache.
    pub fn is_uncached(self) -> bool {
        self.cache_end == 0
    }

    /// Completes the figures with those of the request before.
    ///
    /// A request normally reads exactly what the last one left in the cache. One that reads a
    /// little less has not missed if it reads no less than the last one did and writes no more,
    /// since writing the conversation again would take more each time.
    pub(super) fn after(mut self, previous: Self) -> Self {
        if previous.read > 0 && self.read >= previous.read && self.written <= previous.written {
            self.read_within = self.read.max(previous.cache_end);
        }
        self
    }
}

/// The `usage` of a reply, or one of its passes, still unparsed.
#[derive(Clone, Copy, Default)]
pub struct RawUsage<'a> {
    fresh: Raw<'a>,
    written: Raw<'a>,
    read: Raw<'a>,
    by_lifetime: Raw<'a>,
    passes: Raw<'a>,
    kind: Raw<'a>,
    speed: Raw<'a>,
    region: Raw<'a>,
}

impl<'a> RawUsage<'a> {
    /// Keeps the value of `key` if it is a field that we use, and skips it otherwise.
    pub fn field(&mut self, scanner: &mut Scanner<'a>, key: &[u8]) -> Option<()> {
        match key {
            b"input_tokens" => scanner.store(&mut self.fresh),
            b"cache_creation_input_tokens" => scanner.store(&mut self.written),
            b"cache_read_input_tokens" => scanner.store(&mut self.read),
            b"cache_creation" => scanner.store(&mut self.by_lifetime),
            b"iterations" => scanner.store(&mut self.passes),
            b"type" => scanner.store(&mut self.kind),
            b"speed" => scanner.store(&mut self.speed),
            b"inference_geo" => scanner.store(&mut self.region),
            _ => scanner.skip(),
        }
    }

    /// Whether the request ran in fast mode.
    pub fn is_fast(&self) -> bool {
        self.speed.word() == b"fast"
    }

    /// Whether the inference ran in the United States only.
    pub fn is_us_only(&self) -> bool {
        self.region.word() == b"us"
    }

    /// `was_long_lived` is the cache's lifetime so far, which a request that writes nothing keeps.
    pub fn meter(&self, was_long_lived: bool) -> Option<Meter> {
        let mut passes = Vec::new();
        for pass in self.passes.items() {
            let mut usage = RawUsage::default();
            Scanner::new(pass.source()).object(|scanner, key| usage.field(scanner, key));
            // An advisor's pass is another model's, and the top-level figures leave it out too.
            if usage.kind.word() == b"message" {
                passes.push(usage);
            }
        }
        let (first, last) = match &passes[..] {
            [first, .., last] => (first, last),
            _ => (self, self),
        };
        let cache_end = count(last.read) + count(last.written);
        let input_tokens = cache_end + count(last.fresh);
        if input_tokens == 0 {
            return None;
        }
        let lifetimes = ["ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"];
        let [short, long] = self.by_lifetime.pick(lifetimes).map(count);
        Some(Meter {
            passes: passes.len().max(1) as u64,
            input_tokens,
            read: count(first.read),
            read_within: count(first.read),
            written: count(self.written),
            cache_end,
            is_long_lived: if short + long > 0 { long > short } else { was_long_lived },
        })
    }
}

/// A count of tokens. Gateways also write them as `12.0` or `"12"`.
fn count(value: Raw) -> u64 {
    let lenient = || {
        let digits = if value.is_string() { value.word() } else { value.source() };
        str::from_utf8(digits).ok()?.parse::<f64>().ok().map(|number| number as u64)
    };
    value.number().or_else(lenient).unwrap_or(0).min(u32::MAX.into())
}
