//! An emulator's clipboard. Android's shell cannot reach it, so this asks the emulator's own gRPC service.

use std::fs;

use tonic::Request;
use tonic::transport::Endpoint;

use crate::common::prelude::*;
use crate::platform::android::controller::emulator_controller_client::EmulatorControllerClient;
use crate::platform::android::controller::{ClipData, Nothing};

const DEADLINE: Duration = Duration::from_secs(5);

/// `folders` are where running emulators leave a file with their port and token.
pub async fn exchange(folders: &[PathBuf], serial: &str, text: Option<&str>) -> Result<String> {
    let advice = "start the emulator with `simfast boot`, or with -grpc-use-token";
    let Some(settings) = settings_of(folders, serial) else {
        bail!(
            Unsupported,
            "the clipboard needs an emulator's gRPC service, and {serial} has none here; {advice}"
        );
    };
    let call = async {
        let address = format!("http://127.0.0.1:{}", settings["grpc.port"]);
        let mut client =
            EmulatorControllerClient::new(Endpoint::from_shared(address)?.connect().await?);
        let token =
            settings.get("grpc.token").map(|it| format!("Bearer {it}").parse()).transpose()?;
        let mut metadata = tonic::metadata::MetadataMap::new();
        token.map(|token| metadata.insert("authorization", token));
        if let Some(text) = text {
            let data = ClipData { text: text.into() };
            client
                .set_clipboard(Request::from_parts(metadata.clone(), Default::default(), data))
                .await?;
        }
        let held =
            client.get_clipboard(Request::from_parts(metadata, Default::default(), Nothing {}));
        Ok::<_, Box<dyn std::error::Error + Send + Sync>>(held.await?.into_inner().text)
    };
    let failed = "the emulator's gRPC service did not give its clipboard";
    let held = timeout(DEADLINE, call).await.context(Code::Timeout, failed)?;
    held.context(Code::Device, failed).map_err(|it| it.followed_by(format!("; {advice}")))
}

/// A file outlives an emulator that crashes, so the newest for this serial is taken.
fn settings_of(folders: &[PathBuf], serial: &str) -> Option<BTreeMap<String, String>> {
    let files = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    let files = files.filter(|it| it.file_name().to_string_lossy().starts_with("pid_"));
    let oldest_first =
        files.sorted_by_cached_key(|it| it.metadata().and_then(|it| it.modified()).ok());
    let settings = |text: String| -> BTreeMap<String, String> {
        text.lines()
            .filter_map(|it| it.split_once('='))
            .map(|(key, value)| (key.into(), value.into()))
            .collect()
    };
    let is_its = |it: &BTreeMap<String, String>| {
        it.get("port.serial").map(String::as_str) == serial.strip_prefix("emulator-")
    };
    let mut all = oldest_first.flat_map(|it| fs::read_to_string(it.path())).map(settings);
    all.rfind(is_its)
        .filter(|it| it.get("grpc.port").is_some_and(|port| port.parse::<u16>().is_ok()))
}
