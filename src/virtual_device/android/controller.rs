//! An emulator's gRPC service, which has its clipboard.

use std::{fs, io};

use tokio::net::TcpListener;
use tokio_stream::wrappers::TcpListenerStream;
use tonic::{Request, Response, Status};

use crate::common::prelude::*;
use crate::platform::android::controller::emulator_controller_server::{
    EmulatorController, EmulatorControllerServer,
};
use crate::platform::android::controller::{ClipData, Nothing};
use crate::virtual_device::shared::{Device, files};

struct Controller {
    device: Device,
    token: String,
}

/// Listens, and says where in the file that a real emulator writes.
pub async fn start(root: &Path, device: Device) -> io::Result<()> {
    let Some(console) = device.udid.strip_prefix("emulator-") else { return Ok(()) };
    let (listener, folder) =
        (TcpListener::bind("127.0.0.1:0").await?, root.join(".android/avd/running"));
    let token = format!("{:x}", getrandom::u64().map_err(io::Error::other)?);
    fs::create_dir_all(&folder)?;
    let settings = format!(
        "port.serial={console}\ngrpc.port={}\ngrpc.token={token}\n",
        listener.local_addr()?.port()
    );
    files::replace(&folder.join(format!("pid_{console}.ini")), &settings)?;
    let service = EmulatorControllerServer::new(Controller { device, token });
    tokio::spawn(
        tonic::transport::Server::builder()
            .serve_with_incoming(service, TcpListenerStream::new(listener)),
    );
    Ok(())
}

impl Controller {
    fn admitted<T>(&self, request: Request<T>) -> Result<T, Status> {
        match request
            .metadata()
            .get("authorization")
            .is_some_and(|it| *it == format!("Bearer {}", self.token))
        {
            true => Ok(request.into_inner()),
            false => Err(Status::unauthenticated("the token is missing")),
        }
    }
}

#[async_trait]
impl EmulatorController for Controller {
    async fn set_clipboard(&self, request: Request<ClipData>) -> Result<Response<Nothing>, Status> {
        let text = self.admitted(request)?.text;
        self.device.with_phone(|phone, _| phone.scene.system_mut().clipboard = text)?;
        Ok(Response::new(Nothing {}))
    }

    async fn get_clipboard(&self, request: Request<Nothing>) -> Result<Response<ClipData>, Status> {
        self.admitted(request)?;
        Ok(Response::new(ClipData { text: self.device.state()?.phone.system().clipboard.clone() }))
    }
}
