"""Drives the virtual companion with Meta's own client, and checks the device's record."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kit import Rig, open_rig, program_argument, udid

DEADLINE_S = 60
# With no animation, a screen that can be read also takes touches.
PROFILE = {"react_ms": 0, "animate_ms": 0, "launch_ms": 0, "start_ms": 0, "simctl_ms": 0}
TEXT = "Hi 5"
# The USB HID usages of h, i, space and 5.
TEXT_KEYS = [11, 12, 44, 34]
SHIFT = 225

Json = dict[str, Any]


@dataclass
class Client:
    """Meta's `idb`, connected to a companion."""

    socket: Path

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


def run(program: Path, *args: str) -> str:
    return subprocess.check_output([program, *args], text=True, timeout=DEADLINE_S)


@contextmanager
def serve_companion(rig: Rig) -> Iterator[Client]:
    socket = rig.folder / "companion.sock"
    flags = ["--udid", udid(1), "--grpc-domain-sock", str(socket)]
    with subprocess.Popen([rig.install("idb_companion"), *flags], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            ready = json.loads(server.stdout.readline())
            expect("the ready line", ready["grpc_path"], str(socket))
            yield Client(socket)
        finally:
            server.terminate()


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        sys.exit(f"{what}: expected {expected!r}, found {found!r}")
    print(f"ok: {what}")


def drive(rig: Rig, client: Client) -> None:
    run(rig.install("xcrun"), "simctl", "launch", udid(1), "dev.simfast.demo")
    client.tap("Button", "Form")
    client.tap("TextField", "Name")
    expect("the touches of `ui tap`", rig.touches(1), ["Form", "Name"])

    client.ui("text", TEXT)
    keys = [key["code"] for key in rig.events(1, "key") if key["code"] != SHIFT]
    expect("the keys of `ui text`", keys, TEXT_KEYS)
    expect("the text in `ui describe-all`", client.find("TextField", "Name")["AXValue"], TEXT)


def main() -> None:
    with open_rig(program_argument(), 1) as rig:
        rig.set(1, **PROFILE)
        with serve_companion(rig) as client:
            drive(rig, client)


if __name__ == "__main__":
    main()
