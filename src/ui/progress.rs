//! A line on the terminal that says how far a long job has come.
//!
//! The crate indicatif would link the system's mathematics library, which every start then loads.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;

/// The line is drawn this often, so a job that ends sooner shows none.
const INTERVAL: Duration = Duration::from_millis(300);

/// The line is erased when this is dropped. It is drawn only if the errors go to a terminal.
pub struct ProgressLine {
    label: &'static str,
    done: usize,
    total: usize,
    next_draw: Instant,
    /// How many cells the line takes, which is 0 before it is first drawn.
    width: usize,
}

impl ProgressLine {
    /// Begins to count `total` steps. Nothing is drawn for work that ends quickly.
    pub fn new(label: &'static str, total: usize) -> Self {
        Self { label, done: 0, total, next_draw: Instant::now() + INTERVAL, width: 0 }
    }

    /// Waits for the result of one more step, which can itself take long enough for the line to appear.
    pub fn wait_for<T>(&mut self, answer: &Receiver<T>) -> Result<T> {
        loop {
            let received = answer.recv_timeout(INTERVAL);
            self.draw_if_due();
            if !matches!(received, Err(RecvTimeoutError::Timeout)) {
                self.done += 1;
                return Ok(received?);
            }
        }
    }

    fn draw_if_due(&mut self) {
        if Instant::now() < self.next_draw || !stderr().is_terminal() {
            return;
        }
        self.next_draw = Instant::now() + INTERVAL;
        let line = format!("{}: {} of {}", self.label, self.done, self.total);
        self.width = line.len();
        let _ = write!(stderr(), "\r{line}");
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.width > 0 {
            let _ = write!(stderr(), "\r{}\r", " ".repeat(self.width));
        }
    }
}
