//! Standard input and output, on which every request gets an answer. rmcp's own transport passes
//! over a line that it cannot parse, and the client then waits for ever.

use std::io;

use futures_util::StreamExt;
use rmcp::model::RequestId;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use serde::de::IgnoredAny;
use tokio::io::{Empty, Stdin, Stdout};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};

use crate::common::prelude::*;

const MAX_MESSAGE_BYTES: usize = 80 << 20;

pub struct StandardStreams {
    lines: FramedRead<Stdin, AnyDelimiterCodec>,
    output: AsyncRwTransport<RoleServer, Empty, Stdout>,
}

/// The parts of a malformed message that decide how to answer it.
#[derive(Deserialize)]
struct Envelope {
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
    result: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

impl StandardStreams {
    pub fn new() -> StandardStreams {
        let codec =
            AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_MESSAGE_BYTES);
        StandardStreams {
            lines: FramedRead::new(tokio::io::stdin(), codec),
            output: AsyncRwTransport::new_server(tokio::io::empty(), tokio::io::stdout()),
        }
    }
}

impl Transport<RoleServer> for StandardStreams {
    type Error = io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            let line = match self.lines.next().await? {
                Ok(line) => line,
                Err(AnyDelimiterCodecError::Io(_)) => return None,
                Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => {
                    let why = "the request is over the limit of 80 MiB, and nothing was done";
                    let error = ErrorData::invalid_request(why, None);
                    tokio::spawn(
                        self.output.send(TxJsonRpcMessage::<RoleServer>::error(error, None)),
                    );
                    // After an error the stream ends once, and then goes on from the next line.
                    self.lines.next().await;
                    continue;
                }
            };
            let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
            match serde_json::from_slice(line) {
                Ok(message) => return Some(message),
                Err(_) if line.is_empty() => {}
                // Spawned, as this future is dropped whenever the server has something to send.
                Err(error) => {
                    _ = error_response(line, &error).map(|it| tokio::spawn(self.output.send(it)))
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

/// The error response to a line that cannot be parsed. A notification or a response gets none.
fn error_response(line: &[u8], error: &serde_json::Error) -> Option<TxJsonRpcMessage<RoleServer>> {
    let id = match serde_json::from_str(&String::from_utf8_lossy(line)) {
        Ok(Envelope { id: None, method: Some(_), .. }) => return None,
        Ok(Envelope { result: Some(_), .. } | Envelope { error: Some(_), .. }) => return None,
        envelope => envelope.ok().and_then(|it| it.id),
    };
    let is_half_an_emoji = line.windows(3).any(|it| it.eq_ignore_ascii_case(br"\ud"));
    let hint = if is_half_an_emoji { " Its text may hold half of an emoji" } else { "" };
    let not_mcp = "the request is not one of MCP's, and nothing was done";
    let not_json = format!("the request is not valid JSON ({error}), and nothing was done.{hint}");
    let error = match error.is_data() {
        true => ErrorData::invalid_request(not_mcp, None),
        false => ErrorData::parse_error(not_json, None),
    };
    Some(TxJsonRpcMessage::<RoleServer>::error(error, id))
}
