//! An MCP client that speaks plain JSON-RPC.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::commands::{Runnable, Running};
use super::rig::Rig;

/// Dropping it closes the server's input, and checks that the server then exits cleanly.
pub struct Session {
    /// The name that the server gave for itself.
    pub name: Value,
    server: Running,
    is_killed: bool,
    replies: Box<dyn Iterator<Item = String>>,
}

impl Rig {
    /// Starts `simfast mcp` with these flags.
    pub fn mcp(&self, flags: &[&str]) -> Session {
        Session::start(self.command(&[&["mcp"], flags].concat()))
    }
}

impl Session {
    /// Starts any MCP server, and completes the handshake.
    pub fn start(mut server: Command) -> Session {
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).start();
        let replies = Box::new(server.lines_without_deadline());
        let mut session = Session { name: Value::Null, server, is_killed: false, replies };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}});
        session.send(json!({"id": 0, "method": "initialize", "params": hello}));
        session.name = session.receive()["result"]["serverInfo"]["name"].take();
        session.send(json!({"method": "notifications/initialized"}));
        session
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_line(&message.to_string());
    }

    pub fn send_line(&mut self, line: &str) {
        writeln!(self.server.child().stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn kill(mut self) {
        self.server.child().kill().unwrap();
        self.is_killed = true;
    }

    fn receive_line(&mut self) -> String {
        self.replies.next().unwrap()
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.receive_line()).unwrap()
    }

    /// The answer to `tools/list`, as the line that the server sent.
    pub fn list_tools(&mut self) -> String {
        self.send(json!({"id": 1, "method": "tools/list"}));
        self.receive_line()
    }

    /// Calls a tool without waiting for its result.
    pub fn begin(&mut self, id: u32, name: &str, arguments: Value) {
        self.send(json!({"id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}}));
    }

    /// Calls a tool and gives its whole result, skipping any notifications that come first.
    pub fn result(&mut self, name: &str, arguments: Value) -> Value {
        self.begin(1, name, arguments);
        let mut messages = std::iter::repeat_with(|| self.receive());
        messages.find(|message| message["id"] == 1).unwrap()["result"].take()
    }

    /// Calls a tool, and gives whether it failed and the text of its result.
    pub fn call(&mut self, name: &str, arguments: Value) -> (bool, String) {
        let result = self.result(name, arguments);
        assert!(result.get("structuredContent").is_none());
        (result["isError"] == true, result["content"][0]["text"].as_str().unwrap().into())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // `wait` closes the input first.
        let status = self.server.child().wait().unwrap();
        assert!(status.success() || self.is_killed || std::thread::panicking());
    }
}
