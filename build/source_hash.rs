//! A hash of code without its comments and layout, so that builds which differ only in them work together.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use sha2::{Digest, Sha256};

pub fn add(code: TokenStream, hash: &mut Sha256) {
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in code {
        // A doc comment arrives as `#[doc = "..."]` or `#![doc = "..."]`.
        if is_doc(&token) {
            tokens.pop_if(|mark| mark.to_string() == "!");
            tokens.pop();
        } else {
            tokens.push(token);
        }
    }
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                hash.update(format!("{:?} ", group.delimiter()));
                add(group.stream(), hash);
                hash.update("; ");
            }
            token => hash.update(format!("{token} ")),
        }
    }
}

fn is_doc(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group)
        if group.delimiter() == Delimiter::Bracket && group.stream().to_string().starts_with("doc ="))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_code_changes_the_hash() {
        let hash = |code: &str| {
            let mut hash = Sha256::new();
            add(code.parse().unwrap(), &mut hash);
            hash.finalize()
        };
        let plain = hash("struct A { b: u8 }");
        assert_eq!(plain, hash("//! a\n/// b\nstruct A {\n/// c\nb: u8 // d\n/* e */}"));
        assert_ne!(plain, hash("struct A { b: u16 }"));
        assert_ne!(plain, hash("struct A { #[serde(skip)] b: u8 }"));
        assert_ne!(hash("f(\"// a\")"), hash("f(\"// b\")"));
    }
}
