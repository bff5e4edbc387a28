"""Virtual simulators of our own, and a `simfast watch` on them."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Fleet:
    program: Path
    env: dict[str, str]
    folder: Path

    def start(self, *args: str) -> subprocess.Popen[str]:
        command = [str(self.program), "--format", "json", *args]
        return subprocess.Popen(
            command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )

    def run(self, *args: str) -> Any:
        return json.loads(self.start(*args).communicate()[0])

    def do(self, number: int, *steps: str) -> Any:
        return self.run("--udid", udid(number), "do", *steps)

    def device(self, number: int) -> Path:
        return next(self.folder.rglob(udid(number)))

    def change_profile(self, number: int, **changes: object) -> None:
        file = self.device(number) / "profile.json"
        draft = file.with_suffix(".draft")
        draft.write_text(json.dumps(json.loads(file.read_text()) | changes))
        draft.replace(file)

    def events(self, number: int, kind: str) -> list[Any]:
        lines = (self.device(number) / "record.jsonl").read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    @contextmanager
    def watch(self, *args: str) -> Iterator[str]:
        """Gives the page's address."""
        with self.start("watch", "--no-open", *args) as process:
            try:
                assert process.stdout
                yield json.loads(process.stdout.readline())["url"]
            finally:
                process.kill()


def udid(number: int) -> str:
    return f"{number:08X}-5117-4FA5-8000-{number:012X}"


@contextmanager
def virtual_fleet(program: str, count: int) -> Iterator[Fleet]:
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        env = {"SIMFAST_RUNTIME_DIR": f"{name}/run", "SIMFAST_VIRTUAL": str(count)}
        fleet = Fleet(Path(program).resolve(), env | {"PATH": f"{name}/bin"}, Path(name))
        try:
            fleet.run("ps")
            yield fleet
        finally:
            fleet.run("stop", "--all")
