//! Tokens and prices.

pub mod model;
pub mod prices;
pub mod tokens;
