//! One file a verb. A step is a function from the driver and its own arguments to an effect.

mod perform;

mod tap;
mod r#type;
mod fill;
mod clear;
mod set;
mod key;
mod scroll;
mod scroll_to;
mod swipe;
mod drag;
mod pinch;
mod refresh;
mod keyboard;
mod button;
mod back;
mod alert;
mod rotate;
mod wait;
mod assert;
mod launch;
mod open;
mod install;
mod terminate;
mod uninstall;
mod permit;
mod setting;
mod simulate;
mod push;
mod media;
mod keychain;
mod shot;
mod record;

mod presence;
mod movement;
mod outbox;
mod stroke;
mod bounds;
mod installed;
mod system_words;

pub use self::perform::perform;
