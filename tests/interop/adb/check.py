"""Our client against Debian's adb server and adbd, and Debian's adb against our virtual server.

run.sh starts this as nobody, with a network of its own.
"""

import ctypes
import errno
import hashlib
import json
import os
import random
import signal
import socket
import struct
import subprocess
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path.cwd()
WORK = HERE / "work"
GUEST = WORK / "guest"
TOOLS = HERE / "debian/usr/lib/android-sdk/platform-tools"
SERVER_PORT, ADBD_PORT = 25037, 25555
SERIAL = f"emulator-{ADBD_PORT - 1}"
APK = random.Random(1).randbytes(300_000)
SHA256 = hashlib.sha256(APK).hexdigest()
ENV = {
    "PATH": f"{TOOLS}:/usr/bin:/bin",
    "HOME": str(WORK),
    "TMPDIR": str(WORK),
    "LD_LIBRARY_PATH": ":".join({str(it.parent) for it in HERE.glob("debian/**/*.so*")}),
    "ADB_MDNS": "0",
    "ADB_EMU": "0",
    "ADB_USB": "0",
    "ADB_LOCAL_TRANSPORT_MAX_PORT": "0",
    "ANDROID_ADB_SERVER_PORT": str(SERVER_PORT),
    "SIMFAST_RUNTIME_DIR": str(WORK / "run"),
    "SIMFAST_HELPER_SHA256": SHA256,
    "SIMFAST_NO_DOWNLOAD": "1",
}


def deny_vsock() -> None:
    """adbd also listens on vsock, which a network namespace does not contain."""
    allow, fail, is_equal = 0x7FFF0000, 0x00050000 | errno.EPERM, 4
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(allow))
    first_argument = struct.pack("IIQQ", 0, is_equal, socket.AF_VSOCK, 0)
    call = seccomp.seccomp_syscall_resolve_name(b"socket")
    assert seccomp.seccomp_rule_add_array(rules, fail, call, 1, first_argument) == 0
    assert seccomp.seccomp_load(rules) == 0
    try:
        socket.socket(socket.AF_VSOCK).close()
    except PermissionError:
        return
    raise AssertionError("vsock is still allowed")


def run(*words: str | Path, **env: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        words, env=ENV | env, cwd=WORK, capture_output=True, timeout=120, check=False
    )


def simfast(*args: str) -> Any:
    return json.loads(run(HERE / "simfast", "--format", "json", *args).stdout)


def eventually(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, f"it never held that {what}"
        time.sleep(0.05)


def calls() -> list[list[str]]:
    files = sorted((GUEST / "calls").iterdir())
    return [file.read_bytes().decode().split("\0")[:-1] for file in files]


def noise_png() -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        check = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + check

    rows = b"".join(b"\0" + random.Random(row).randbytes(900) for row in range(600))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 300, 600, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def start_real_tools() -> subprocess.Popen[bytes]:
    cached = WORK / f".cache/simfast/helper/{SHA256}/helper.apk"
    for folder in (GUEST / "bin", GUEST / "calls", cached.parent):
        folder.mkdir(parents=True)
    cached.write_bytes(APK)
    (GUEST / "screen.png").write_bytes(noise_png())
    commands = "am cmd dumpsys getprop input logcat pidof pm ps screencap settings wm"
    for name in commands.split():
        (GUEST / "bin" / name).symlink_to(HERE / "stand_in.sh")
    guest = {"ADBD_PORT": str(ADBD_PORT), "GUEST": str(GUEST), "PATH": f"{GUEST}/bin:/usr/bin:/bin"}
    quiet = subprocess.DEVNULL
    subprocess.Popen([TOOLS / "adb", "server", "nodaemon"], env=ENV, stderr=quiet)
    adbd = subprocess.Popen([TOOLS / "adbd"], env=ENV | guest, stdout=quiet, stderr=quiet)
    eventually("both listen", lambda: is_listening(SERVER_PORT) and is_listening(ADBD_PORT))
    return adbd


def is_listening(port: int) -> bool:
    return f":{port:04X} " in Path("/proc/net/tcp").read_text() + Path("/proc/net/tcp6").read_text()


def a_physical_device_is_left_alone() -> None:
    address = f"127.0.0.1:{ADBD_PORT}"
    run("adb", "connect", address)
    eventually("it is listed", lambda: address in simfast("see")["error"]["message"])
    assert simfast("claim")["error"]["code"] == "none_free"
    assert calls() == []
    run("adb", "disconnect", address)


def an_emulator_is_read_and_driven() -> None:
    with socket.create_connection(("127.0.0.1", SERVER_PORT)) as server:
        request = f"host:emulator:{ADBD_PORT}"
        server.sendall(f"{len(request):04x}{request}".encode())
        server.recv(1)
    eventually("it is booted", lambda: simfast("--platform", "android", "ps")["simulators"])
    seen = simfast("--udid", "Debian", "see")
    assert seen["udid"] == SERIAL and seen["screen"]["elements"][19]["label"] == "Zoë 19 🙂", seen
    assert (GUEST / "installed.apk").read_bytes() == APK

    # A tap is held by a script only while the shell is quick.
    eventually("a finger is held", lambda: simfast("tap", "Zoë 0 🙂") and touches())
    assert touches() == [["DOWN", "541", "249"], ["UP", "541", "249"]], touches()

    link = """shop://a?b=$(touch hit)&c='"`id`;\\ %s * é\n#"""
    assert simfast("open", link)["ok"]
    assert ["am", "start", "-a", "android.intent.action.VIEW", "-d", link] in calls()
    assert simfast("shot", "shot.png")["ok"]
    # simfast puts its mark after the 33 bytes of the header.
    assert (WORK / "shot.png").read_bytes().endswith((GUEST / "screen.png").read_bytes()[33:])


def touches() -> list[list[str]]:
    return [call[2:] for call in calls() if call[:2] == ["input", "motionevent"]]


def the_helper_ends_with_a_supervisor_that_is_killed() -> None:
    helper = Path("/proc", (GUEST / "helper.pid").read_text())
    assert helper.exists()
    os.kill(simfast("ps")["supervisor"]["pid"], signal.SIGKILL)
    eventually("the helper has ended", lambda: not helper.exists())


def a_lost_device_is_an_unknown_outcome(adbd: subprocess.Popen[bytes]) -> None:
    (GUEST / "hang").touch()
    taps = [str(HERE / "simfast"), "--format", "json", "do", *["tap Zoë 1 🙂"] * 20]
    with subprocess.Popen(taps, env=ENV, stdout=subprocess.PIPE) as tapping:
        eventually("the finger is down", lambda: len(touches()) == 3)
        adbd.kill()
        error = json.loads(tapping.communicate()[0])["error"]
    assert error["code"] == "outcome_unknown" and len(touches()) == 3, error


def the_real_client_talks_to_the_virtual_server() -> None:
    assert simfast("--virtual", "--platform", "android", "launch", "Settings")["ok"]

    def adb(*args: str) -> subprocess.CompletedProcess[bytes]:
        server = f"localfilesystem:{WORK}/run/virtual-1/fleet/adb.sock"
        return run("adb", *args, ADB_SERVER_SOCKET=server)

    assert adb("devices", "-l").stdout.split()[4:6] == [b"emulator-5554", b"device"]
    assert adb("-s", "emulator-5554", "shell", "getprop ro.build.version.sdk").stdout == b"36\n"
    failed = adb("shell", "nothing")
    assert (failed.returncode, failed.stdout, b"not found" in failed.stderr) == (127, b"", True)
    assert adb("exec-out", "screencap", "-p").stdout.startswith(b"\x89PNG")
    assert b"not found" in adb("-s", "emulator-5556", "shell", "echo").stderr
    assert adb("shell", "input", "tap", "540", "1465").returncode == 0
    assert simfast("--virtual", "--platform", "android", "wait", "--for", "Brightness level")["ok"]


def main() -> None:
    deny_vsock()
    adbd = start_real_tools()
    a_physical_device_is_left_alone()
    an_emulator_is_read_and_driven()
    the_helper_ends_with_a_supervisor_that_is_killed()
    a_lost_device_is_an_unknown_outcome(adbd)
    the_real_client_talks_to_the_virtual_server()
    print("adb: the real server, adbd and client all agree with simfast")


main()
