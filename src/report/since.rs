//! The start of a report's period.

use std::str::FromStr;

use jiff::Timestamp;

use crate::sys::when;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Since(pub Timestamp);

impl FromStr for Since {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        when::parse(text).map(Self)
    }
}
