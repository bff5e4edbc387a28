"""Reads `simfast test`'s reports as others do: with junitparser, and in headless Chromium."""

import subprocess
import sys
import tempfile
from pathlib import Path

from browser import open_browser
from junitparser import Failure, JUnitXml
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

LAUNCH = "launch dev.simfast.demo --restart\n"
MARKUP = '<img src=x onerror=alert(1)> & "more".steps'
FLOWS = {
    "a-passes.steps": LAUNCH + "tap Form",
    "b-crashes.steps": LAUNCH + "tap Crash",
    MARKUP: LAUNCH + "tap Twins\ntap Delete\nback",
}


def run_suite(program: Path, folder: Path) -> None:
    (folder / "flows").mkdir()
    for name, steps in FLOWS.items():
        (folder / "flows" / name).write_text(steps)
    env = {"SIMFAST_RUNTIME_DIR": str(folder / "run"), "SIMFAST_VIRTUAL": "2"}
    try:
        command = [str(program), "test", "flows", "--junit", "junit.xml", "--out", "report"]
        assert subprocess.run(command, env=env, cwd=folder, check=False).returncode == 1
    finally:
        subprocess.run([program, "stop", "--all"], env=env, check=True)


def check_junit(path: Path) -> None:
    (suite,) = JUnitXml.fromfile(str(path))
    assert (suite.tests, suite.failures, suite.errors) == (3, 2, 0)
    cases = {case.name: case for case in suite}
    assert cases["flows/a-passes.steps"].is_passed
    assert cases["flows/a-passes.steps"].time > 0
    (failure,) = cases[f"flows/{MARKUP}"].result
    assert isinstance(failure, Failure)
    assert failure.type == "ambiguous"
    assert "rerun: simfast test" in (failure.text or "")


def part(of: WebElement, selector: str) -> WebElement:
    return of.find_element(By.CSS_SELECTOR, selector)


def check_page(browser: webdriver.Chrome) -> None:
    flows = browser.find_elements(By.CSS_SELECTOR, ".flow")
    assert [part(flow, ".status").text for flow in flows] == ["failed", "failed", "passed"]
    named = {part(flow, ".name").text: flow for flow in flows}
    twins, crashed, passed = (named[f"flows/{name}"] for name in reversed(FLOWS))

    assert "Delete" in part(twins, "li.failed .listing").text
    picture = part(twins, ".screenshot img")
    WebDriverWait(browser, 30).until(lambda _: picture.get_property("naturalWidth"))
    assert part(crashed, ".log").text
    part(crashed, ".crash-report summary").click()
    assert "dev.simfast.demo" in part(crashed, ".crash-report pre").text

    listing = part(passed, "li:nth-child(2) .listing")
    assert not listing.is_displayed()
    part(passed, "summary").click()
    part(passed, "li:nth-child(2) summary").click()
    assert "Newsletter" in listing.text
    browser.find_element(By.CSS_SELECTOR, "nav .failed").click()
    assert twins.is_displayed()
    assert not passed.is_displayed()

    part(twins, ".screenshot a").click()
    WebDriverWait(browser, 30).until(lambda _: browser.current_url.endswith(".png"))


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/tmp") as name, open_browser() as browser:
        folder = Path(name)
        run_suite(Path(sys.argv[1]).resolve(), folder)
        check_junit(folder / "junit.xml")
        browser.get((folder / "report/index.html").as_uri())
        check_page(browser)
    print("junitparser and Chromium read the reports")


if __name__ == "__main__":
    main()
