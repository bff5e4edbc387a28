//! Text that waits in a temporary file, so that memory does not grow with the suite.

use std::fs::File;
use std::io::{self, Seek, Write};

pub struct TempText {
    file: File,
    count: usize,
}

impl TempText {
    pub fn new() -> io::Result<TempText> {
        Ok(TempText { file: tempfile::tempfile()?, count: 0 })
    }

    pub fn add(&mut self, separator: &str, text: &str) -> io::Result<()> {
        self.count += 1;
        self.file.write_all([if self.count > 1 { separator } else { "" }, text].concat().as_bytes())
    }

    pub fn copy_to(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.file.rewind()?;
        io::copy(&mut self.file, out).map(drop)
    }
}
