"""Installs packed npm packages with no Rust on PATH and no registry, and uses them as users would.

The two operands are folders from ops/package.py, the second with a later version.
"""

import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAIN_JOB = ["--virtual", "do", "launch com.apple.Preferences", "tap General"]
MOST_ADDED_MS = 5


def run(*command: str | Path, given: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=False)


def ok(*command: str | Path) -> str:
    ran = run(*command)
    assert ran.returncode == 0, ran
    return ran.stdout


def install(packages: list[Path], *flags: str) -> None:
    ok("npm", "install", "--offline", "--ignore-scripts", "--no-audit", *flags, *packages)


def check_npx(packages: list[Path]) -> None:
    npx = ["npx", "--yes", "--offline", *(f"--package={it}" for it in packages), "simfast"]
    assert "Software Update" in ok(*npx, *MAIN_JOB)
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "check", "version": "1"},
    }
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client})
    answer = json.loads(run(*npx, "--virtual", "mcp", given=hello + "\n").stdout)
    assert answer["result"]["serverInfo"]["name"] == "simfast", answer
    ok(*npx, "--virtual", "stop", "--all")


def check_launcher(program: Path) -> None:
    assert [
        run("simfast", "--virtual", *it).returncode for it in (["assert", "Nothing"], ["tapp"])
    ] == [1, 2]
    with subprocess.Popen(["simfast", "--virtual", "wait", "1m"]) as waiting:
        while "wait" not in ok("simfast", "--virtual", "ps"):
            assert waiting.poll() is None
        waiting.terminate()
        assert waiting.wait() == -signal.SIGTERM

    def milliseconds(command: str | Path) -> float:
        began = time.perf_counter()
        ok(command, "--version")
        return (time.perf_counter() - began) * 1000

    added = statistics.median(milliseconds("simfast") - milliseconds(program) for _ in range(200))
    print(f"The launcher adds {added:.1f} ms to a call, against a target of {MOST_ADDED_MS}")


def supervisor_version() -> str:
    return str(
        json.loads(ok("simfast", "--virtual", "ps", "--format", "json"))["supervisor"]["version"]
    )


def check(first: list[Path], second: list[Path], home: Path) -> None:
    check_npx(first)
    install(
        [it for it in first if it.name[len("simfast-")].isdigit()], "--global", "--omit=optional"
    )
    assert "cargo install" in run("simfast", "see").stderr
    install(first, "--global")
    assert "Software Update" in ok("simfast", *MAIN_JOB)
    check_launcher(next(home.glob("lib/node_modules/simfast-*/bin/simfast")))
    old = supervisor_version()
    install(second, "--global")
    assert "Software Update" in ok("simfast", "--virtual", "see")
    assert old != supervisor_version() == ok("simfast", "--version").split()[1]


def main() -> None:
    first, second = (sorted(Path(it).resolve().glob("*.tgz")) for it in sys.argv[1:])
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        home = Path(folder)
        (home / "bin").mkdir()
        for tool in ("node", "npm", "npx", "sh", "readlink", "uname", "tr", "sed", "cat"):
            (home / "bin" / tool).symlink_to(shutil.which(tool) or tool)
        os.chdir(home)
        os.environ.clear()
        os.environ.update(
            HOME=folder,
            PATH=f"{home}/bin",
            npm_config_prefix=folder,
            SIMFAST_RUNTIME_DIR=f"{home}/run",
        )
        try:
            check(first, second, home)
        finally:
            if shutil.which("simfast"):
                run("simfast", "--virtual", "stop", "--all")


if __name__ == "__main__":
    main()
