//! Masks whatever leaves. Every answer of the supervisor and every result of a test run goes through
//! [`Maskable::mask`], and a type that gains a member does not compile until it says how to mask that.

use super::known::Secrets;
use crate::common::prelude::*;
use crate::screen::{Direction, Element, Finding, Found, Screen, Selector, Target};

pub trait Maskable {
    /// Says whether that changed anything.
    fn mask(&mut self, secrets: &Secrets) -> bool;
}

/// Names every member of a struct: those to mask and, after the semicolon, those that hold no user's text.
macro_rules! maskable {
    ($type:ident { $($masked:ident)*; $($public:ident)* }) => {
        impl $crate::engine::Maskable for $type {
            fn mask(&mut self, secrets: &$crate::engine::Secrets) -> bool {
                let $type { $($masked,)* $($public: _,)* } = self;
                false $(| $crate::engine::Maskable::mask($masked, secrets))*
            }
        }
    };
}
pub(crate) use maskable;

maskable!(Failure { message; code });
maskable!(Screen { elements next_labels; app bounds off_screen alert keyboard truncated gaps });
maskable!(Found { out_of_reach; indexes });
maskable!(Finding { problem elements; severity rule });
maskable!(Target { selector near within; kind nth matching is_whole is_text_only skips_input is_content });

impl Maskable for String {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        replace(self, |it| secrets.masked(it))
    }
}

impl Maskable for Message {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        replace(self, |it| it.map_text(|text| secrets.masked(text)))
    }
}

impl Maskable for Selector {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        match self {
            Selector::Id(text) | Selector::Text(text) => text.mask(secrets),
            Selector::Index(_) | Selector::Point(_) => false,
        }
    }
}

impl Maskable for Element {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        let value = self.value.as_mut().filter(|_| !self.kind.has_state());
        let texts = [self.label.as_mut(), self.placeholder.as_mut(), value].into_iter().flatten();
        let has_id = self.id.as_mut().is_some_and(|id| replace(id, |it| secrets.masked_in_id(it)));
        texts.fold(has_id, |so_far, text| so_far | replace(text, |it| secrets.masked_in_label(it)))
    }
}

impl Maskable for (Direction, String) {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        replace(&mut self.1, |it| secrets.masked_in_label(it))
    }
}

impl Maskable for (Element, Option<Direction>) {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        self.0.mask(secrets)
    }
}

impl<T: Maskable> Maskable for Option<T> {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        self.as_mut().is_some_and(|it| it.mask(secrets))
    }
}

impl<T: Maskable> Maskable for Vec<T> {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        self.iter_mut().fold(false, |so_far, it| so_far | it.mask(secrets))
    }
}

/// Says whether the new value differs.
pub fn replace<T: PartialEq>(old: &mut T, change: impl FnOnce(&T) -> T) -> bool {
    let new = change(old);
    std::mem::replace(old, new) != *old
}
