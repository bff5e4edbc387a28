//! Decides which machine a command goes to.

use crate::common::prelude::*;
use crate::device::System;
use crate::platform::android::client::is_emulator;
use crate::platform::ios::client::is_udid_or_prefix;
use crate::transport::client::Host;

/// What the caller said about where its simulator is.
#[derive(Clone, Default)]
pub struct Route {
    pub hosts: Vec<Host>,
    /// Set if `hosts` came from `--host`. A `HOST/UDID` must then name one of them.
    pub hosts_are_strict: bool,
    /// A UDID, a prefix of one, a name, or `HOST/UDID`.
    pub simulator: Option<String>,
    pub platform: Option<System>,
}

impl Route {
    /// For a command about a simulator: its host, unless that is this machine, and its name there.
    pub fn to_simulator(&self) -> Result<(Option<Host>, Option<String>)> {
        match self.pin()? {
            Some((host, _)) if self.hosts_are_strict && !self.hosts.contains(&host) => bail!(
                Usage,
                "--host leaves out {host}, where --udid or SIMFAST_UDID says that the simulator is; drop one of them"
            ),
            Some((host, name)) => Ok((Some(host), Some(name.into()))),
            None if self.hosts.len() > 1 => {
                let advice = message![Advice::NameHost, " ", Advice::HostAndUdid];
                bail!(Usage, ["several hosts are given; ", advice])
            }
            None => Ok((self.hosts.first().cloned(), self.simulator.clone())),
        }
    }

    /// For a command about whole machines. An empty list means this machine.
    pub fn to_machines(&self) -> Result<Vec<Host>> {
        match self.hosts.is_empty() {
            true => Ok(self.pin()?.map(|(host, _)| host).into_iter().collect()),
            false => Ok(self.hosts.clone()),
        }
    }

    /// Splits `HOST/UDID`. A simulator's name can hold a slash too, so the slash counts only if a
    /// UDID follows it or a known host comes before it.
    pub fn pin(&self) -> Result<Option<(Host, &str)>> {
        let simulator = self.simulator.as_deref().unwrap_or_default().trim();
        let on_known = |host: &Host| {
            Some((host.clone(), simulator.strip_prefix(host.as_str())?.strip_prefix('/')?))
        };
        match (self.hosts.iter().find_map(on_known), simulator.rsplit_once('/')) {
            (Some((host, "")), _) => bail!(Usage, "no simulator is named after {host}/"),
            (None, Some((host, udid)))
                if (is_udid_or_prefix(udid) || is_emulator(udid)) && !host.contains(' ') =>
            {
                Ok(Some((Host::parse(host)?, udid)))
            }
            (known, _) => Ok(known),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(hosts: &str, hosts_are_strict: bool, simulator: &str, expected: &str) {
        let hosts = Host::parse_list(hosts).unwrap_or_default();
        let route =
            Route { hosts, hosts_are_strict, simulator: Some(simulator.into()), platform: None };
        let found = route.to_simulator().map_or("refused".into(), |(host, name)| {
            format!("{} on {}", name.unwrap(), host.as_ref().map_or("this", Host::as_str))
        });
        assert_eq!(found, expected);
    }

    #[test]
    fn a_pin_carries_its_host() {
        check("", false, "mini/0a1B-2", "0a1B-2 on mini");
        check("", false, "ssh://ci@mini:22/0A1B", "0A1B on ssh://ci@mini:22");
        check("a,b", false, "mini/0A1B\r", "0A1B on mini");
        check("", false, "box/emulator-5554", "emulator-5554 on box");
        check("a,b", true, "b/iPhone 17", "iPhone 17 on b");
    }

    #[test]
    fn a_name_with_a_slash_stays_a_name() {
        check("", false, "QA/Checkout", "QA/Checkout on this");
        check("", false, "iPhone 17/2026", "iPhone 17/2026 on this");
        check("mini", true, "A/B", "A/B on mini");
    }

    #[test]
    fn nothing_is_guessed() {
        check("a,b", false, "0A1B", "refused");
        check("a", true, "b/0A1B", "refused");
        check("a", false, "a/", "refused");
        check("", false, "-oX/0A1B", "refused");
    }
}
