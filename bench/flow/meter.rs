//! What one run of the flow costs an agent.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::kit::measure::THINKING;
use crate::kit::tokens;

#[derive(Default)]
pub struct Meter {
    pub time: Duration,
    pub calls: usize,
    pub tokens: usize,
}

impl Meter {
    /// One tool call, after the thought that precedes it.
    pub fn call<T>(&mut self, work: impl FnOnce() -> T) -> T {
        sleep(THINKING);
        let began = Instant::now();
        let outcome = work();
        self.time += began.elapsed();
        self.calls += 1;
        outcome
    }

    pub fn read(&mut self, text: &str) {
        self.tokens += tokens::in_text(text);
    }

    /// Anthropic's published estimate: 750 pixels a token, once the long side is within 1,568.
    pub fn view(&mut self, (width, height): (u32, u32)) {
        let scale = (1568.0 / f64::from(width.max(height))).min(1.0);
        self.tokens += (f64::from(width * height) * scale * scale / 750.0).round() as usize;
    }
}
