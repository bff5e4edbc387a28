"""Drives the virtual companion with Meta's own client, and checks the device's record."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

UDID = "00000001-5117-4FA5-8000-000000000001"
DEADLINE_S = 60
# With no animation, a screen that can be read also takes touches.
PROFILE = {"react_ms": 0, "animate_ms": 0, "launch_ms": 0, "start_ms": 0, "simctl_ms": 0}
TEXT = "Hi 5"
# The USB HID usages of h, i, space and 5.
TEXT_KEYS = [11, 12, 44, 34]
SHIFT = 225

Json = dict[str, Any]


@dataclass
class Device:
    root: Path

    @property
    def folder(self) -> Path:
        return self.root / "devices" / UDID

    @property
    def socket(self) -> Path:
        return self.root / "companion.sock"

    def simctl(self, *args: str) -> None:
        run(self.root / "bin/xcrun", "simctl", *args)

    def ui(self, *args: str) -> str:
        idb = Path(sys.executable).with_name("idb")
        return run(idb, "--companion", str(self.socket), "ui", *args)

    def find(self, kind: str, label: str) -> Json:
        deadline = time.monotonic() + DEADLINE_S
        while True:
            elements: list[Json] = json.loads(self.ui("describe-all"))
            for element in elements:
                if (element["type"], element["AXLabel"]) == (kind, label):
                    return element
            if time.monotonic() > deadline:
                sys.exit(f"no {kind} {label!r} in {elements}")

    def tap(self, kind: str, label: str) -> None:
        frame = self.find(kind, label)["frame"]
        x, y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
        # The virtual device, like a real one, drops a touch that is not held.
        self.ui("tap", "--duration", "0.1", str(round(x)), str(round(y)))

    def events(self, kind: str) -> list[Json]:
        lines = (self.folder / "record.jsonl").read_text().splitlines()
        return [event for event in map(json.loads, lines) if event["event"] == kind]


def run(program: Path, *args: str) -> str:
    return subprocess.check_output([program, *args], text=True, timeout=DEADLINE_S)


@contextmanager
def served_device(simfast: Path) -> Iterator[Device]:
    # macOS's own temporary folder has too long a path for sockets.
    with tempfile.TemporaryDirectory(dir="/tmp") as root:
        device = Device(Path(root))
        device.folder.mkdir(parents=True)
        (device.folder / "profile.json").write_text(json.dumps(PROFILE))
        tools = device.root / "bin"
        tools.mkdir()
        for tool in ("xcrun", "idb_companion"):
            (tools / tool).symlink_to(simfast)
        flags = ["--udid", UDID, "--grpc-domain-sock", str(device.socket)]
        with subprocess.Popen([tools / "idb_companion", *flags], stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout is not None
                ready = json.loads(server.stdout.readline())
                expect("the ready line", ready["grpc_path"], str(device.socket))
                yield device
            finally:
                server.terminate()


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        sys.exit(f"{what}: expected {expected!r}, found {found!r}")
    print(f"ok: {what}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simfast", type=Path, help="the built program")
    with served_device(parser.parse_args().simfast.resolve(strict=True)) as device:
        device.simctl("launch", UDID, "dev.simfast.demo")
        device.tap("Button", "Form")
        device.tap("TextField", "Name")
        touches = [(touch["label"], touch["result"]) for touch in device.events("touch")]
        expect("the touches of `ui tap`", touches, [("Form", "hit"), ("Name", "hit")])

        device.ui("text", TEXT)
        keys = [key["code"] for key in device.events("key") if key["code"] != SHIFT]
        expect("the keys of `ui text`", keys, TEXT_KEYS)
        expect("the text in `ui describe-all`", device.find("TextField", "Name")["AXValue"], TEXT)


if __name__ == "__main__":
    main()
