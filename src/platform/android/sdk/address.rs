//! Where the adb server listens, by adb's own variables.

use std::io;

use tokio::net::{TcpStream, UnixStream};

use crate::common::prelude::*;
use crate::platform::android::machine::Pipe;

#[derive(Debug, PartialEq)]
pub enum Address {
    Tcp(String, u16),
    Unix(PathBuf),
}

impl Default for Address {
    fn default() -> Address {
        Address::Tcp("127.0.0.1".into(), 5037)
    }
}

impl Address {
    /// `None` if no variable is set.
    pub fn chosen(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Address>> {
        let tcp = |host: Option<&str>, port: &str| {
            Some(Address::Tcp(
                host.unwrap_or("127.0.0.1").trim_matches(['[', ']']).into(),
                port.parse().ok()?,
            ))
        };
        let (host, port) =
            (variable("ANDROID_ADB_SERVER_ADDRESS"), variable("ANDROID_ADB_SERVER_PORT"));
        let (address, rule) = match (variable("ADB_SERVER_SOCKET"), host, port) {
            (None, None, None) => return Ok(None),
            (None, host, port) => (
                tcp(host.as_deref(), port.as_deref().unwrap_or("5037")),
                "ANDROID_ADB_SERVER_PORT is a number up to 65535",
            ),
            (Some(socket), ..) => {
                let address = match socket.split_once(':') {
                    Some(("tcp", rest)) => {
                        let (host, port) = rest.rsplit_once(':').unzip();
                        tcp(host, port.unwrap_or(rest))
                    }
                    Some(("localfilesystem", path)) => Some(Address::Unix(path.into())),
                    _ => None,
                };
                (address, "ADB_SERVER_SOCKET is tcp:PORT, tcp:HOST:PORT or localfilesystem:PATH")
            }
        };
        let advice = || message!["{rule}; correct it, then run ", shell("simfast stop --all")];
        address.map(Some).ok_or_else(|| Code::ToolMissing.with(advice()))
    }

    pub async fn connect(&self) -> io::Result<Box<dyn Pipe>> {
        match self {
            Address::Unix(path) => Ok(Box::new(UnixStream::connect(path).await?)),
            Address::Tcp(host, port) => {
                let stream = TcpStream::connect((host.as_str(), *port)).await?;
                stream.set_nodelay(true)?;
                Ok(Box::new(stream))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Address::{self, Tcp, Unix};

    #[test]
    fn the_variables_mean_what_they_do_to_adb() {
        let chosen = |set: &str| {
            let pairs = || set.split(' ').filter_map(|it| it.split_once('='));
            Address::chosen(|name| pairs().find(|it| name.ends_with(it.0)).map(|it| it.1.into()))
                .ok()
        };
        let local = |port| Some(Some(Tcp("127.0.0.1".into(), port)));
        assert_eq!(chosen(""), Some(None));
        assert_eq!([chosen("PORT=7"), chosen("SOCKET=tcp:8 PORT=7")], [local(7), local(8)]);
        assert_eq!(chosen("ADDRESS=box"), Some(Some(Tcp("box".into(), 5037))));
        assert_eq!(chosen("SOCKET=tcp:[::1]:9"), Some(Some(Tcp("::1".into(), 9))));
        assert_eq!(chosen("SOCKET=localfilesystem:/a:b"), Some(Some(Unix("/a:b".into()))));
        assert_eq!([chosen("PORT=x"), chosen("SOCKET=5037")], [None, None]);
    }
}
