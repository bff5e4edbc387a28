//! Any verb with its operands. Both enums are made from the list in `verbs/mod.rs`.

use std::ops::{Deref, DerefMut};

use strum::{Display, EnumString, VariantArray};

use super::operands::Operands;
use super::spec::{Purpose, Spec};
use crate::common::prelude::*;
use crate::engine::typing::Text;
use crate::screen::Target;
use crate::verbs::assert::{Assert, Assertion};
use crate::verbs::shared::verb::{Secret, Verb};

macro_rules! verbs {
    ($($file:ident::$name:ident)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
        #[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
        pub enum VerbName { $($name),+ }

        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Action { $($name(crate::verbs::$file::$name)),+ }

        /// The last is for Maestro's flows, and is no verb that can be written.
        impl VariantArray for VerbName {
            const VARIANTS: &[VerbName] = [$(VerbName::$name),+].split_last().unwrap().1;
        }

        impl VerbName {
            pub fn spec(self) -> &'static Spec {
                match self { $(VerbName::$name => &crate::verbs::$file::SPEC),+ }
            }

            pub fn parse(self, operands: &Operands) -> Result<Action> {
                match self { $(VerbName::$name => crate::verbs::$file::parse(operands).map(Action::$name)),+ }
            }
        }

        impl Action {
            pub fn name(&self) -> VerbName {
                match self { $(Action::$name(_) => VerbName::$name),+ }
            }
        }

        impl Deref for Action {
            type Target = dyn Verb;

            fn deref(&self) -> &Self::Target {
                match self { $(Action::$name(it) => it),+ }
            }
        }

        impl DerefMut for Action {
            fn deref_mut(&mut self) -> &mut Self::Target {
                match self { $(Action::$name(it) => it),+ }
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/verbs.rs"));

impl Action {
    pub fn target(&self) -> Option<Target> {
        self.clone().target_mut().cloned()
    }

    /// Whether it uses the screen, and so fails for an app that has died.
    pub fn needs_app(&self) -> bool {
        match self {
            Action::Maestro(it) => it.needs_app(),
            Action::Audit(_) => true,
            _ => self.name().spec().purpose == Purpose::Act || self.target().is_some(),
        }
    }

    /// Whether it checks only that its target's text shows, or does not.
    pub fn checks_only_text(&self) -> bool {
        match self {
            Action::Assert(Assert { claim: Assertion::There(state), .. }) => state.is_any(),
            _ => matches!(self, Action::Assert(_) | Action::Wait(_)),
        }
    }

    /// The text that the action enters, which may be a secret.
    pub fn text_mut(&mut self) -> Option<&mut Text> {
        match self.secret() {
            Secret::Entered(text) => Some(text),
            Secret::MaskKnown | Secret::Stored(_) | Secret::Launched(_) | Secret::NeverMask => None,
        }
    }
}
