//! A command that runs in the device's shell, by version 2 of the shell protocol.

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::request::{lost, open};
use crate::common::prelude::*;
use crate::platform::android::machine::{Machine, Pipe};
use crate::platform::tools::command::MAX_OUTPUT_BYTES;

const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const EXIT: u8 = 3;
const END_OF_STDIN: u8 = 4;
const PACKET_BYTES: usize = 32 << 10;

/// Dropping it hangs up on the command. A lost connection is an `OutcomeUnknown`.
pub struct Shell(Box<dyn Pipe>);

pub enum Packet {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(u8),
}

#[derive(Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub status: u8,
}

impl Shell {
    pub async fn start(machine: &dyn Machine, serial: &str, command: &str) -> Result<Shell> {
        open(machine, serial, &format!("shell,v2,raw:{command}")).await.map(Shell)
    }

    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        for chunk in bytes.chunks(PACKET_BYTES) {
            self.send(STDIN, chunk).await?;
        }
        Ok(())
    }

    /// Closing our half of the connection instead would drop the output.
    pub async fn end_input(&mut self) -> Result<()> {
        self.send(END_OF_STDIN, &[]).await
    }

    pub async fn next(&mut self) -> Result<Packet> {
        let kind = self.0.read_u8().await.map_err(lost)?;
        let length = self.0.read_u32_le().await.map_err(lost)? as usize;
        let mut bytes = vec![0; within_limit(length)?];
        self.0.read_exact(&mut bytes).await.map_err(lost)?;
        Ok(match kind {
            STDOUT => Packet::Stdout(bytes),
            EXIT => Packet::Exit(bytes.first().copied().unwrap_or(1)),
            _ => Packet::Stderr(bytes),
        })
    }

    /// `None` once the command has printed `words`, and else all that it printed before it ended.
    pub async fn await_words(&mut self, words: &str) -> Result<Option<Output>> {
        self.read_until(|so_far| so_far.text().contains(words)).await
    }

    pub async fn finish(mut self) -> Result<Output> {
        self.read_until(|_| false).await.map(Option::unwrap_or_default)
    }

    async fn read_until(&mut self, is_enough: impl Fn(&Output) -> bool) -> Result<Option<Output>> {
        let mut output = Output::default();
        while !is_enough(&output) {
            match self.next().await? {
                Packet::Stdout(bytes) => output.stdout.extend(bytes),
                Packet::Stderr(bytes) => output.stderr.extend(bytes),
                Packet::Exit(status) => return Ok(Some(Output { status, ..output })),
            }
            within_limit(output.stdout.len() + output.stderr.len())?;
        }
        Ok(None)
    }

    async fn send(&mut self, kind: u8, bytes: &[u8]) -> Result<()> {
        let packet = [&[kind][..], &(bytes.len() as u32).to_le_bytes(), bytes].concat();
        self.0.write_all(&packet).await.map_err(lost)
    }
}

impl Output {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into()
    }

    /// Android's commands write their errors to either stream.
    pub fn all_text(&self) -> String {
        String::from_utf8_lossy(&[&self.stderr[..], &self.stdout].concat()).into()
    }
}

fn within_limit(bytes: usize) -> Result<usize> {
    if bytes > MAX_OUTPUT_BYTES {
        bail!(Limit, "the device's answer is over the limit of {} MiB", MAX_OUTPUT_BYTES >> 20);
    }
    Ok(bytes)
}
