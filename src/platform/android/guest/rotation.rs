//! Turns the display. That needs auto-rotation off, which is put back when the display is.

use std::sync::LazyLock;

use regex::Regex;

use super::commands::Guest;
use crate::common::prelude::*;
use crate::device::Orientation::{self, LandscapeLeft, LandscapeRight, Portrait, UpsideDown};

/// By quarter turns, on a device that is upright by nature.
const ORIENTATIONS: [Orientation; 4] = [Portrait, LandscapeRight, UpsideDown, LandscapeLeft];
/// The entry of the record that holds the turns which the display had at first.
const FIRST: &str = "rotation";

static ROTATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\bm(?:Current)?Rotation=(?:ROTATION_)?(\d+)").expect("the pattern is well formed")
});

impl Guest {
    pub async fn orientation(&self) -> Result<Orientation> {
        Ok(ORIENTATIONS[(self.turns().await? + self.natural_turns().await?) % 4])
    }

    pub async fn rotate(&self, to: Orientation) -> Result<()> {
        let index = ORIENTATIONS.iter().position(|it| *it == to).unwrap_or_default();
        let turns = ((index + 4 - self.natural_turns().await?) % 4).to_string();
        let (mut record, now) = (self.borrowed().await?, self.turns().await?.to_string());
        if *record.entry(FIRST.into()).or_insert(now) != turns {
            self.keep(&record).await?;
            return self
                .borrow("system", &[("accelerometer_rotation", "0"), ("user_rotation", &turns)])
                .await;
        }
        record.remove(FIRST);
        self.keep(&record).await?;
        self.give_back(|_, key| key.ends_with("_rotation")).await
    }

    /// The display's width and height in pixels, as it is by nature. The last line is any override.
    pub async fn natural_size(&self) -> Result<(f64, f64)> {
        let said = self.ask(&["wm", "size"]).await?;
        let size = said
            .split_whitespace()
            .next_back()
            .and_then(|it| it.split('x').flat_map(str::parse).collect_tuple());
        size.ok_or_else(|| Code::Device.with(format!("`wm size` gave {}", quoted(&said))))
    }

    async fn natural_turns(&self) -> Result<usize> {
        self.natural_size().await.map(|(width, height)| usize::from(width > height))
    }

    async fn turns(&self) -> Result<usize> {
        if self.setting("system", "accelerometer_rotation").await? == "0" {
            return Ok(self.setting("system", "user_rotation").await?.parse().unwrap_or(0));
        }
        let state = self.ask(&["dumpsys", "window"]).await?;
        let number = ROTATION.captures(&state).and_then(|it| it[1].parse().ok()).unwrap_or(0);
        Ok(if number < 4 { number } else { number / 90 })
    }
}
