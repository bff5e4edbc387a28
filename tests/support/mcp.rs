//! An MCP client that speaks plain JSON-RPC.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Session {
    pub name: Value,
    server: Child,
    is_killed: bool,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Session {
    pub fn start(mut server: Command) -> Session {
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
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
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn kill(mut self) {
        self.server.kill().unwrap();
        self.is_killed = true;
    }

    pub fn receive_line(&mut self) -> String {
        self.replies.next().unwrap().unwrap()
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.receive_line()).unwrap()
    }

    pub fn begin(&mut self, id: u32, name: &str, arguments: Value) {
        self.send(json!({"id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}}));
    }

    /// Skips any notifications that come first.
    pub fn result(&mut self, name: &str, arguments: Value) -> Value {
        self.begin(1, name, arguments);
        let mut messages = std::iter::repeat_with(|| self.receive());
        messages.find(|message| message["id"] == 1).unwrap()["result"].take()
    }

    /// Whether the call failed, and its text.
    pub fn call(&mut self, name: &str, arguments: Value) -> (bool, String) {
        let result = self.result(name, arguments);
        assert!(result.get("structuredContent").is_none());
        (result["isError"] == true, result["content"][0]["text"].as_str().unwrap().into())
    }
}

impl Drop for Session {
    /// Waiting closes the server's input, which must be enough to end it.
    fn drop(&mut self) {
        let status = self.server.wait().unwrap();
        assert!(status.success() || self.is_killed || std::thread::panicking());
    }
}
