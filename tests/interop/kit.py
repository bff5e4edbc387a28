"""The one kit for the Python tests and benchmarks: virtual simulators, MCP and a browser."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

# The MCP client is imported where it is used, so that bench/watch.py needs only selenium.
if TYPE_CHECKING:
    from mcp import ClientSession
    from mcp.types import CallToolResult

ENGINES = ("chromium", "firefox")
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync"
)


def program_argument() -> Path:
    """The program under test, which is each script's only argument."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("simfast", type=Path, help="the built program")
    program: Path = parser.parse_args().simfast
    return program.resolve(strict=True)


def udid(number: int) -> str:
    """The UDID of simulator `number`, counted from 1."""
    return f"{number:08X}-5117-4FA5-8000-{number:012X}"


@contextmanager
def open_rig(program: Path, simulators: int) -> Iterator["Rig"]:
    """On leaving, it stops the supervisor and deletes the folder."""
    # macOS's own temporary folder has too long a path for sockets.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        rig = Rig(program, Path(folder), simulators)
        try:
            yield rig
        finally:
            rig.ok("stop", "--all", "--force")


@dataclass
class Rig:
    """A temporary folder with virtual simulators, in which commands are run."""

    program: Path
    folder: Path
    simulators: int

    @property
    def env(self) -> dict[str, str]:
        return {
            "PATH": str(self.folder / "bin"),
            "SIMFAST_RUNTIME_DIR": str(self.folder / "run"),
            "SIMFAST_VIRTUAL": str(self.simulators),
        }

    def write(self, name: str | Path, text: str) -> Path:
        """Creates any missing folders on the way to the file, and gives its path."""
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def start(self, *args: str) -> subprocess.Popen[str]:
        """Starts a command in the background, with its output captured."""
        pipe = subprocess.PIPE
        command = [str(self.program), *args]
        return subprocess.Popen(
            command, env=self.env, cwd=self.folder, stdout=pipe, stderr=pipe, text=True
        )

    def run(self, *args: str) -> subprocess.CompletedProcess[str]:
        process = self.start(*args)
        stdout, stderr = process.communicate()
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def ok(self, *args: str) -> str:
        """Runs a command that must succeed, and gives what it printed."""
        ran = self.run(*args)
        assert ran.returncode == 0, ran
        return ran.stdout

    def json(self, *args: str) -> Any:
        """Runs a command and gives its JSON reply, whether it succeeded or not."""
        return json.loads(self.run("--format", "json", *args).stdout)

    def do(self, number: int, *steps: str) -> Any:
        """Runs steps on one simulator, and gives the JSON reply."""
        return self.json("--udid", udid(number), "do", *steps)

    @contextmanager
    def watch(self, *args: str) -> Iterator[str]:
        """Runs `simfast watch`, and gives the page's address."""
        with self.start("--format", "json", "watch", "--no-open", *args) as process:
            try:
                assert process.stdout
                yield json.loads(process.stdout.readline())["url"]
            finally:
                process.kill()

    @asynccontextmanager
    async def mcp(self) -> AsyncIterator["ClientSession"]:
        """Runs `simfast mcp`, and gives a session of the official client."""
        from mcp import ClientSession, StdioServerParameters
        from mcp.client.stdio import stdio_client

        server = StdioServerParameters(command=str(self.program), args=["mcp"], env=self.env)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            yield session

    def install(self, tool: str) -> Path:
        """Gives a stand-in tool, such as `xcrun`, that works without a supervisor."""
        link = self._fleet / "bin" / tool
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(self.program)
        return link

    def set(self, number: int, **changes: object) -> None:
        """Changes a simulator's profile, before the first command or while it runs."""
        file = self._device(number) / "profile.json"
        default = {"name": f"Virtual iPhone {number}"}
        profile = json.loads(file.read_text()) if file.exists() else default
        self.write(file.with_suffix(".draft"), json.dumps(profile | changes)).replace(file)

    def events(self, number: int, kind: str) -> list[Any]:
        """The events of one kind that a simulator has received."""
        # What follows the last newline may be an event that is still being written.
        lines = (self._device(number) / "record.jsonl").read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    def touches(self, number: int) -> list[str]:
        """For each touch, the label that it hit, or else what became of the touch."""
        touches = self.events(number, "touch")
        return [it["label"] if it["result"] == "hit" else it["result"] for it in touches]

    @property
    def _fleet(self) -> Path:
        return self.folder / f"run/virtual-{self.simulators}/fleet"

    def _device(self, number: int) -> Path:
        return self._fleet / "devices" / udid(number)


def text_of(result: "CallToolResult") -> str:
    """The text with which an MCP result must begin."""
    first = result.content[0]
    assert first.type == "text", result
    return first.text


def open_browser(engine: str = "chromium") -> WebDriver:
    """Headless Chromium, or conda-forge's Firefox. Each and its driver must be on PATH."""
    if engine == "firefox":
        firefox = webdriver.FirefoxOptions()
        firefox.add_argument("--headless")
        firefox.enable_bidi = True
        firefox.binary_location = str(Path(on_path("firefox")).parent / "FirefoxApp/firefox")
        return webdriver.Firefox(firefox, webdriver.FirefoxService(on_path("geckodriver")))
    options = webdriver.ChromeOptions()
    options.enable_bidi = True
    # Chromium's sandbox refuses to run as root.
    for flag in CHROMIUM_FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(on_path("chromedriver")))


def on_path(name: str) -> str:
    found = shutil.which(name)
    assert found, f"{name} is not on PATH"
    return found


class Page:
    """A page in a browser, and the things that tests ask of one."""

    def __init__(self, browser: WebDriver) -> None:
        self.browser = browser
        self.wait = WebDriverWait(browser, 60, poll_frequency=0.05)

    def run(self, script: str, *arguments: object) -> Any:
        return self.browser.execute_script(script, *arguments)

    def text(self, selector: str) -> str:
        found = "[...document.querySelectorAll(arguments[0])]"
        return str(self.run(f"return {found}.map((it) => it.innerText).join()", selector))

    def shows(self, selector: str, text: str) -> None:
        self.wait.until(lambda _: text in self.text(selector), f"{selector} never showed {text!r}")

    def all(self, selector: str) -> list[WebElement]:
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def attribute(self, selector: str, name: str) -> str | None:
        script = "return document.querySelector(arguments[0])?.getAttribute(arguments[1]) ?? null"
        value: str | None = self.run(script, selector, name)
        return value

    def click(self, selector: str) -> None:
        self.all(selector)[0].click()

    def is_in_view(self, selector: str) -> bool:
        box = "const it = document.querySelector(arguments[0]).getBoundingClientRect();"
        return bool(
            self.run(
                box + "return it.height && it.top >= -1 && it.bottom <= innerHeight + 1", selector
            )
        )

    def fits_across(self) -> bool:
        return bool(self.run("return document.documentElement.scrollWidth <= innerWidth"))

    def resize(self, width: int, height: int) -> None:
        """Sets the size of the page itself, which can be narrower than any window."""
        self.browser.browsing_context.set_viewport(
            context=self.browser.current_window_handle, viewport={"width": width, "height": height}
        )
        self.wait.until(lambda _: self.run("return innerWidth") == width)

    def keeps_order(self, selector: str, first: str, second: str) -> bool:
        """Whether one text in an element is drawn to the left of another."""
        script = """
            const texts = document.createTreeWalker(document.querySelector(arguments[0]), NodeFilter.SHOW_TEXT);
            for (let node; (node = texts.nextNode()); ) {
                const [at, range] = [node.data.indexOf(arguments[1]), new Range()];
                if (at < 0) continue;
                range.setStart(node, at);
                range.setEnd(node, at + arguments[1].length);
                return range.getBoundingClientRect().left;
            }"""
        return bool(self.run(script, selector, first) < self.run(script, selector, second))
