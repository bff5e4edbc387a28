//! A tool's command line.

use std::str::FromStr;

pub struct Arguments(pub Vec<String>);

impl Arguments {
    pub fn words(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|word| word == flag)
    }

    pub fn value<T: FromStr>(&self, flag: &str) -> Option<T> {
        self.0.iter().skip_while(|word| *word != flag).nth(1)?.parse().ok()
    }
}
