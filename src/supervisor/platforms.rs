//! The platforms that one supervisor serves.

use futures_util::future::join_all;

use crate::common::prelude::*;
use crate::device::{Conventions, DeviceType, Platform, Simulator};

#[derive(Clone)]
pub struct Platforms(pub Vec<Arc<dyn Platform>>);

impl Platforms {
    pub fn with(&self, conventions: &Conventions) -> &Arc<dyn Platform> {
        let found = self.0.iter().find(|it| it.conventions().system == conventions.system);
        found.expect("a device is listed by its own platform")
    }

    /// Every simulator, and the first platform's failure if there was one. A platform that fails
    /// keeps its simulators that are `known`. The list is an error only if every platform fails.
    pub async fn list(&self, known: &[Simulator]) -> (Result<Vec<Simulator>>, Option<Failure>) {
        let lists = join_all(self.0.iter().map(|it| it.list())).await;
        let failure = lists.iter().find_map(|list| list.as_ref().err()).cloned();
        if let Some(first) = failure.clone().filter(|_| lists.iter().all(Result::is_err)) {
            return (Err(first), failure);
        }
        let or_known = |(platform, list): (&Arc<dyn Platform>, Result<Vec<Simulator>>)| {
            let is_its = |it: &&Simulator| it.platform.system == platform.conventions().system;
            list.unwrap_or_else(|_| known.iter().filter(is_its).cloned().collect())
        };
        (Ok(self.0.iter().zip(lists).flat_map(or_known).collect()), failure)
    }

    /// This too is an error only if every platform fails.
    pub async fn device_types(&self) -> Result<Vec<DeviceType>> {
        let lists = join_all(self.0.iter().map(|it| it.device_types())).await;
        match lists.iter().all(Result::is_err) {
            true => lists.into_iter().flatten_ok().collect(),
            false => Ok(lists.into_iter().flatten().flatten().collect()),
        }
    }

    /// The programs in which users create and delete simulators.
    pub fn sdk_names(&self) -> String {
        self.0.iter().map(|it| it.conventions().sdk).join(" or ")
    }
}
