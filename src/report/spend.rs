//! What some requests paid for a text, in tokens and in dollars.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use crate::cost::prices::Prices;
use crate::lifecycle::Usage;

/// A sum over requests, which may have been made with several models.
#[derive(Clone, Copy, Default)]
pub struct Spend {
    pub requests: u64,
    pub cache_writes: u64,
    pub tokens: u64,
    /// The dollars are `None` until a model with a price has been billed.
    pub usd: Option<f64>,
}

impl Spend {
    /// Prices the tokens of some requests.
    pub fn of(usage: &Usage, prices: &Prices) -> Self {
        Self {
            requests: usage.requests,
            cache_writes: usage.cache_writes,
            tokens: usage.tokens().sum(),
            usd: if usage.requests > 0 { usage.usd(prices) } else { None },
        }
    }

    /// The dollars to show. They are zero if there was no request, and unknown if no request has a
    /// price.
    pub fn cost(self) -> Option<f64> {
        if self.requests == 0 && self.usd.is_none() { Some(0.0) } else { self.usd }
    }
}

impl AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.requests = self.requests.saturating_add(other.requests);
        self.cache_writes = self.cache_writes.saturating_add(other.cache_writes);
        self.tokens = self.tokens.saturating_add(other.tokens);
        if let Some(usd) = other.usd {
            *self.usd.get_or_insert(0.0) += usd;
        }
    }
}

impl Add for Spend {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
