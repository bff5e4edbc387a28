//! An MCP client that speaks plain JSON-RPC.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Session {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Session {
    pub fn start(mut server: Command) -> Session {
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut session =
            Session { replies: BufReader::new(server.stdout.take().unwrap()).lines(), server };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}});
        session.send(json!({"id": 0, "method": "initialize", "params": hello}));
        assert_eq!(session.receive()["result"]["serverInfo"]["name"], "simfast");
        session.send(json!({"method": "notifications/initialized"}));
        session
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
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

    /// Whether the call failed, and its text.
    pub fn call(&mut self, name: &str, arguments: Value) -> (bool, String) {
        self.begin(1, name, arguments);
        let result = &self.receive()["result"];
        assert!(result.get("structuredContent").is_none());
        (result["isError"] == true, result["content"][0]["text"].as_str().unwrap().into())
    }
}

impl Drop for Session {
    /// Waiting closes the server's input, which must be enough to end it.
    fn drop(&mut self) {
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}
