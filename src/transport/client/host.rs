//! An ssh destination, checked so that it cannot be read as an option or a command.

use std::fmt;

use crate::common::prelude::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Host(String);

impl Host {
    /// ssh can put parts of a destination into a `ProxyCommand`, which a shell reads.
    pub fn parse(text: &str) -> Result<Host> {
        let is_plain = |c: char| c.is_alphanumeric() || "._-+@:/[]%".contains(c);
        let has_option = text.split(['@', '/', '[']).any(|part| part.starts_with('-'));
        if text.is_empty() || has_option || !text.chars().all(is_plain) {
            let advice =
                "write HOST, USER@HOST or ssh://USER@HOST:PORT, and put options in ~/.ssh/config";
            bail!(Usage, "{} is not an ssh destination; {advice}", quoted(text));
        }
        Ok(Host(text.into()))
    }

    /// Destinations between commas. Blanks and repeats are dropped.
    pub fn parse_list(text: &str) -> Result<Vec<Host>> {
        let words = text.split(',').map(str::trim).filter(|word| !word.is_empty()).collect_vec();
        if words.is_empty() {
            bail!(Usage, "{} names no host", quoted(text));
        }
        words.into_iter().unique().map(Host::parse).collect()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Host;

    #[test]
    fn only_destinations_are_taken() {
        for good in ["mini", "ci@mini-2.local", "ssh://ci@[fe80::1%en0]:2222", "a@b.org@mini"] {
            assert_eq!(Host::parse(good).unwrap().as_str(), good);
        }
        for bad in ["", "-V", "ci@-V", "ssh://-V", "mini -p 22", "a;b", "$(a)", "`a`", "a\nb", "a'"]
        {
            assert!(Host::parse(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_list_may_be_untidy_but_not_empty() {
        assert_eq!(Host::parse_list(" a, b ,,a,\r").unwrap(), Host::parse_list("a,b").unwrap());
        assert!(Host::parse_list(" , ").is_err());
    }
}
