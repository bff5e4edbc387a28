//! A script's requests. curl makes them, and so the machine's proxy and certificates apply.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::common::prelude::*;

const SETTINGS: &str = "silent\nshow-error\nlocation\ncompressed\ngloboff\nmax-time = 300\nmax-filesize = 67108864\n\
    proto = \"=http,https\"\nproto-redir = \"=http,https\"\ndump-header = /dev/stderr\nheader = \"Expect:\"\n";

/// Gives `{ok, status, body, headers}`, whatever the status.
pub fn request(method: &str, url: &str, options: &Value, folder: &Path) -> Result<Value> {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    let entries = |key: &str| options[key].as_object().into_iter().flatten();
    let mut lines = vec![("url", url.to_owned())];
    for (name, value) in entries("headers") {
        let header = format!("{name}: {}", text(value));
        if header.contains(['\r', '\n']) || name.starts_with('@') {
            bail!(Usage, "the header {} has a line break, or no valid name", quoted(name));
        }
        lines.push(("header", header));
    }
    for (name, value) in entries("multipartForm") {
        lines.push(match value["filePath"].as_str() {
            Some(file) => {
                let path = Some(folder.join(file)).filter(|it| it.exists()).unwrap_or(file.into());
                let kind = value["mediaType"].as_str().map(|it| format!(";type={it}"));
                (
                    "form",
                    format!(
                        "{name}=@{}{}",
                        in_quotes(&path.to_string_lossy()),
                        kind.unwrap_or_default()
                    ),
                )
            }
            None => ("form-string", format!("{name}={}", text(value))),
        });
    }
    let is_form = entries("multipartForm").next().is_some();
    let body = options["body"].as_str().filter(|_| !is_form);
    if body.is_some() && !entries("headers").any(|it| it.0.eq_ignore_ascii_case("content-type")) {
        lines.push(("header", "Content-Type:".into()));
    }
    lines.extend(body.map(|it| ("data-raw", it.into())));
    // A method that is named would be kept through a redirect.
    let (method, implied) =
        (method.to_uppercase(), if is_form || body.is_some() { "POST" } else { "GET" });
    lines.extend((method != implied && method != "HEAD").then(|| ("request", method.clone())));
    let head = if method == "HEAD" { "head\noutput = /dev/null\n" } else { "" };
    let lines =
        lines.iter().map(|(name, value)| format!("{name} = {}\n", in_quotes(value))).join("");
    let (said, body) = curl(&format!("{SETTINGS}{head}{lines}"))?;
    let last =
        said.trim_end().rsplit("\r\n\r\n").find(|it| it.starts_with("HTTP/")).unwrap_or_default();
    let status: u16 = last.split_whitespace().nth(1).and_then(|it| it.parse().ok()).unwrap_or(0);
    let headers = last.lines().skip(1).filter_map(|it| it.split_once(':'));
    let headers = headers.map(|(name, value)| (name.to_lowercase(), value.trim())).into_group_map();
    let headers: BTreeMap<_, _> =
        headers.into_iter().map(|(name, all)| (name, all.join(","))).collect();
    Ok(
        json!({"ok": (200..300).contains(&status), "status": status, "body": body, "headers": headers}),
    )
}

/// Gives the headers and the body. The request goes through standard input, as any user can read arguments.
fn curl(configuration: &str) -> Result<(String, String)> {
    let mut command = Command::new("curl");
    command
        .args(["--disable", "--config", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut curl = command.spawn().context(Code::ToolMissing, "`http` needs curl on PATH")?;
    _ = curl.stdin.take().map(|mut it| it.write_all(configuration.as_bytes()));
    let output = curl.wait_with_output().context(Code::ToolMissing, "curl did not run")?;
    let [said, body] =
        [&output.stderr, &output.stdout].map(|it| String::from_utf8_lossy(it).into_owned());
    if !output.status.success() {
        bail!(
            Usage,
            "the request failed: {}",
            one_line(said.lines().rfind(|it| it.starts_with("curl:")).unwrap_or_default())
        );
    }
    Ok((said, body))
}

fn in_quotes(text: &str) -> String {
    let escapes = [('\\', r"\\"), ('"', "\\\""), ('\n', r"\n"), ('\r', r"\r"), ('\0', "")];
    format!(
        "\"{}\"",
        escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(*from, to))
    )
}
