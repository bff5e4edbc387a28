//! Results that wait for the end of the run, when all its secrets are known. They are in a file that has
//! no name, so that memory does not grow with the suite.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};

use bincode::config::standard;
use tempfile::TempPath;

use super::results::FlowResult;

pub struct Spool {
    file: File,
    count: usize,
    videos: Vec<TempPath>,
}

impl Spool {
    pub fn new() -> io::Result<Spool> {
        Ok(Spool { file: tempfile::tempfile()?, count: 0, videos: Vec::new() })
    }

    pub fn add(&mut self, flow: &mut FlowResult) -> io::Result<()> {
        self.videos
            .extend(flow.attempts.iter_mut().filter_map(|it| it.attachments.video_file.take()));
        let bytes = bincode::serde::encode_to_vec(&*flow, standard()).map_err(io::Error::other)?;
        self.file.write_all(&bytes).map(|()| self.count += 1)
    }

    /// In the order in which they were added.
    pub fn results(&mut self) -> io::Result<impl Iterator<Item = io::Result<FlowResult>>> {
        self.file.rewind()?;
        let mut file = BufReader::new(&self.file);
        let next = move |_| {
            bincode::serde::decode_from_std_read(&mut file, standard()).map_err(io::Error::other)
        };
        Ok((0..self.count).map(next))
    }
}
