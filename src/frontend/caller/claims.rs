//! The terms of a claim.

use crate::common::prelude::*;
use crate::common::variables;
use crate::device::ModelFilter;
use crate::platform::ios::CONVENTIONS;
use crate::supervisor::ClaimTerms;

const DEFAULT_TTL: Duration = Duration::from_secs(30 * 60);
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);
const DEFAULT_POOL_SIZE: u64 = 8;
const LARGEST_POOL: u64 = 64;

/// A claim as it was asked for.
#[derive(Default)]
pub struct ClaimOptions {
    pub boot: bool,
    pub fresh: bool,
    pub device: Option<String>,
    pub runtime: Option<String>,
    pub wait_s: Option<f64>,
    pub ttl: Option<Duration>,
}

impl ClaimOptions {
    pub fn terms(&self, holder: String, simulator: Option<&str>) -> Result<ClaimTerms> {
        let seconds = self.wait_s.unwrap_or_default();
        let Some(wait) = Duration::try_from_secs_f64(seconds).ok().filter(|it| *it <= LONGEST_WAIT)
        else {
            let most = LONGEST_WAIT.as_secs();
            bail!(Usage, [flag("wait"), " takes seconds, from 0 to {most}, not {seconds}"]);
        };
        if let (true, Some(simulator)) = (self.fresh, simulator) {
            bail!(
                Usage,
                [
                    flag("fresh"),
                    " erases only simfast's own simulators, so it cannot be given ",
                    quoted(simulator),
                    "; choose a model with ",
                    flag("device")
                ]
            );
        }
        let pool_size = || -> Result<usize> {
            Ok(variables::number("SIMFAST_POOL_SIZE", LARGEST_POOL)?.unwrap_or(DEFAULT_POOL_SIZE)
                as usize)
        };
        Ok(ClaimTerms {
            id: fastrand::u64(1..),
            holder,
            ttl: self.ttl.unwrap_or(DEFAULT_TTL),
            wait,
            boot: self.boot,
            wanted: ModelFilter::new(
                self.device.as_deref(),
                self.runtime.as_deref(),
                CONVENTIONS.system,
            )?,
            pool_size: self.fresh.then(pool_size).transpose()?,
        })
    }
}
