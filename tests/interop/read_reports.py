"""Reads `simfast test`'s reports as others do: with junitparser, and in headless Chromium."""

from pathlib import Path

from junitparser import Failure, JUnitXml
from kit import Rig, open_browser, open_rig, program_argument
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


def run_suite(rig: Rig) -> None:
    for name, steps in FLOWS.items():
        rig.write(f"flows/{name}", steps)
    ran = rig.run("test", "flows", "--junit", "junit.xml", "--out", "report")
    assert ran.returncode == 1, ran
    # The reports must be readable with no supervisor running.
    rig.ok("stop", "--all")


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
    with open_rig(program_argument(), 2) as rig, open_browser() as browser:
        run_suite(rig)
        check_junit(rig.folder / "junit.xml")
        browser.get((rig.folder / "report/index.html").as_uri())
        check_page(browser)
    print("junitparser and Chromium read the reports")


if __name__ == "__main__":
    main()
