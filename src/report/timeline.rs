//! One session's lifecycle, laid out along its main conversation's requests. Every number here is
//! a place: the count of the requests that came before.

use std::ops::Range;

/// What the page draws for one session.
#[derive(Default)]
pub struct SessionChart {
    /// The number of all requests, with those that were inherited or precede the period.
    pub length: u64,
    /// The place of the first request that the report counts.
    pub counted_from: u64,
    pub compactions: Vec<u64>,
    pub rewinds: Vec<u64>,
    /// Each lane comes with its file's path.
    pub lanes: Vec<(String, Lane)>,
}

/// What happened to one file along a timeline.
#[derive(Default)]
pub struct Lane {
    /// The runs of requests that carried the file.
    pub carried: Vec<Range<u64>>,
    pub loads: Vec<u64>,
    pub blind_edits: Vec<u64>,
}

impl Lane {
    /// Notes that these requests carried the file.
    pub fn carry(&mut self, requests: Range<u64>) {
        match self.carried.last_mut() {
            Some(last) if last.end == requests.start => last.end = requests.end,
            _ => self.carried.push(requests),
        }
    }

    /// The runs of requests that went without the file after it had been in context.
    pub fn dropped(&self, length: u64) -> Vec<Range<u64>> {
        let mut gaps = Vec::new();
        for (index, run) in self.carried.iter().enumerate() {
            let back = self.carried.get(index + 1).map_or(length, |next| next.start);
            if run.end < back {
                gaps.push(run.end..back);
            }
        }
        gaps
    }

    /// Whether there is nothing to draw for the file.
    pub fn is_empty(&self) -> bool {
        self.carried.is_empty() && self.loads.is_empty() && self.blind_edits.is_empty()
    }
}
