//! Counts tokens as a model would be charged for them.

pub const TOKENIZER: &str = "OpenAI's o200k_base";

pub fn in_text(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}
