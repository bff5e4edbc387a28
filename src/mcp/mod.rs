//! The MCP server: a thin client of the supervisor, on standard input and output.

mod server;
mod tools;

pub use self::server::serve;
