//! One session's lifecycle, laid out along its main conversation's requests.

use std::ops::Range;

#[derive(Default)]
pub struct Timeline {
    /// All requests, those that were inherited or precede the period included.
    pub length: u64,
    /// How many came before the first that counts here.
    pub counted_from: u64,
    pub compactions: Vec<u64>,
    pub rewinds: Vec<u64>,
    pub lanes: Vec<(String, Lane)>,
}

#[derive(Default)]
pub struct Lane {
    /// The runs of requests that carried the file. From the first on, a gap is time spent dropped.
    pub carried: Vec<Range<u64>>,
    pub loads: Vec<u64>,
    pub blind_edits: Vec<u64>,
}

impl Lane {
    pub fn carry(&mut self, requests: Range<u64>) {
        match self.carried.last_mut() {
            Some(last) if last.end == requests.start => last.end = requests.end,
            _ => self.carried.push(requests),
        }
    }

    /// The runs of requests that went without the file after it had been in context.
    pub fn dropped(&self, length: u64) -> impl Iterator<Item = Range<u64>> {
        let returns = self.carried.iter().skip(1).map(|run| run.start).chain([length]);
        self.carried
            .iter()
            .zip(returns)
            .map(|(run, end)| run.end..end)
            .filter(|gap| !gap.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.carried.is_empty() && self.loads.is_empty() && self.blind_edits.is_empty()
    }
}
