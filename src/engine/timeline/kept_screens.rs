//! The screens of a simulator's recent steps: compressed, each kept once, and bounded.

use bincode::config::standard;
use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};

use super::events::ScreenId;
use crate::common::prelude::*;
use crate::engine::secrets::masking::maskable;
use crate::screen::Screen;

const MAX_BYTES: usize = 2 << 20;
/// Compressing a larger one would cost its step several milliseconds.
const MAX_RAW_BYTES: usize = 2 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptScreen {
    /// `None` if the read made no sense.
    pub screen: Option<Screen>,
    /// The read as the device gave it.
    pub raw: Option<String>,
}

pub struct PackedScreen(Box<[u8]>);
/// The screens before and after a step.
pub type StepScreens = [Option<PackedScreen>; 2];

#[derive(Default)]
pub struct KeptScreens {
    /// The one that was seen last comes last.
    all: VecDeque<(ScreenId, PackedScreen)>,
    bytes: usize,
    next: u64,
}

impl PackedScreen {
    pub fn of(screen: Option<&Screen>, raw: Option<&str>) -> Option<PackedScreen> {
        let raw = raw.filter(|it| it.len() <= MAX_RAW_BYTES);
        let bytes = bincode::serde::encode_to_vec((screen, raw), standard()).ok()?;
        let is_anything = screen.is_some() || raw.is_some();
        is_anything.then(|| PackedScreen(compress_prepend_size(&bytes)[..].into()))
    }
}

impl KeptScreens {
    pub fn keep(&mut self, screen: PackedScreen) -> ScreenId {
        let known = self.all.iter().rposition(|(_, kept)| kept.0 == screen.0);
        let id = known.and_then(|at| self.all.remove(at)).map(|it| it.0).unwrap_or_else(|| {
            (self.next, self.bytes) = (self.next + 1, self.bytes + screen.0.len());
            ScreenId(self.next)
        });
        self.all.push_back((id, screen));
        while self.bytes > MAX_BYTES
            && let Some((_, oldest)) = self.all.pop_front()
        {
            self.bytes -= oldest.0.len();
        }
        id
    }

    pub fn get(&self, id: ScreenId) -> Option<KeptScreen> {
        let (_, packed) = self.all.iter().find(|it| it.0 == id)?;
        let bytes = decompress_size_prepended(&packed.0).ok()?;
        Some(bincode::serde::decode_from_slice(&bytes, standard()).ok()?.0)
    }
}

// Only its platform can mask the raw read.
maskable!(KeptScreen { screen; raw });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_screen_is_kept_once_and_the_one_seen_longest_ago_goes_first() {
        let raw = |seed| -> String {
            let mut random = fastrand::Rng::with_seed(seed);
            (0..MAX_BYTES / 4).map(|_| random.alphanumeric()).collect()
        };
        let mut kept = KeptScreens::default();
        let ids = [1, 2, 1, 3, 4]
            .map(|seed| kept.keep(PackedScreen::of(None, Some(&raw(seed))).unwrap()));
        assert_eq!(ids[0], ids[2]);
        assert_eq!(kept.get(ids[0]).unwrap().raw, Some(raw(1)));
        assert!(kept.get(ids[1]).is_none());
    }
}
