"""Reads `simfast test`'s reports as others do: with junitparser, Chromium and Firefox."""

import signal
import time
from pathlib import Path

from junitparser import Failure, JUnitXml
from kit import ENGINES, Page, Rig, open_browser, open_rig, program_argument, udid
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

LAUNCH = "launch dev.simfast.demo --restart\n"
MARKUP = '<img src=x onerror=alert(1)> & "more".steps'
FLOWS = {
    "a-passes.steps": LAUNCH + "tap Form\nshot form.png",
    "b-crashes.steps": LAUNCH + "tap Crash",
    MARKUP: LAUNCH + "tap Twins\ntap Delete\nback",
}


LONG = "x" * 90
DETAILS = {
    "a-before.steps": LAUNCH + "tap Earlier",
    "b-value.steps": "back\n" + "tap Later\nback\n" * 12 + f"assert Note --value {LONG}b",
    "c-audit.steps": LAUNCH + "audit",
    "d-picture.steps": "shot --compare old.png",
}
PAGES = {
    "Demo": [
        {"kind": "Button", "label": "Earlier"},
        {"kind": "Button", "label": "Later"},
        {"kind": "Button", "label": "ic_close"},
        {"kind": "TextField", "label": "Note", "value": f"{LONG}a"},
        {"kind": "TextField", "label": "الاسم", "value": "42"},
    ]
}


def run_suites(rig: Rig) -> None:
    for folder, flows in {"flows": FLOWS, "details": DETAILS}.items():
        for name, steps in flows.items():
            rig.write(f"{folder}/{name}", steps)
    ran = rig.run("test", "flows", "--junit", "junit.xml", "--out", "report", "--video")
    assert ran.returncode == 1, ran
    rig.set(1, screens={"pages": PAGES})
    rig.do(1, "shot details/old.png")
    rig.run("test", "details", "--udid", udid(1), "--out", "details-report")

    rig.write("long.steps", LAUNCH + "tap Later\nwait --for Never --timeout 5m\nback")
    with rig.start("test", "long.steps", "--udid", udid(1), "--out", "interrupted") as run:
        while "Never" not in str(rig.json("ps")["simulators"][0]["doing"]):
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        run.communicate()
    rig.do(2, *["wait 1ms"] * 240, "tap Absent")
    rig.do(2, *["wait 1ms"] * 240)
    rig.ok("trace", "--udid", udid(2), "--save", "trace")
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


def check_page(page: Page) -> None:
    flows = page.all(".flow")
    assert [part(flow, ".status").text for flow in flows] == ["failed", "failed", "passed"]
    named = {part(flow, ".name").text: flow for flow in flows}
    twins, crashed, passed = (named[f"flows/{name}"] for name in reversed(FLOWS))

    assert "Delete" in part(twins, "li.failed .listing").text
    picture = part(twins, ".screenshot img")
    page.wait.until(lambda _: picture.get_property("naturalWidth"))
    assert part(crashed, ".log").text
    part(crashed, ".crash-report summary").click()
    assert "dev.simfast.demo" in part(crashed, ".crash-report pre").text

    listing = part(passed, "li:nth-child(2) .listing")
    assert not listing.is_displayed()
    part(passed, "summary").click()
    part(passed, "li:nth-child(2) summary").click()
    assert "Newsletter" in listing.text
    shot = part(passed, ".of-step img")
    page.run("arguments[0].scrollIntoView()", shot)
    page.wait.until(lambda _: shot.get_property("naturalWidth"))
    assert "tap Crash" in part(crashed, "li.failed").text
    assert time.strftime("%B %Y") in page.text(".devices") and udid(1) in page.text(".devices")
    assert len(page.all("#slowest a")) == 3

    page.run("arguments[0].muted = true; arguments[0].play()", video := part(twins, "video"))
    page.wait.until(lambda _: page.run("return arguments[0].currentTime > 0.5", video))
    assert page.run("return arguments[0].videoWidth", video) == 288

    page.all("input[type=search]")[0].send_keys("CRASH")
    assert [it.is_displayed() for it in (crashed, twins, passed)] == [True, False, False]
    page.all("input[type=search]")[0].send_keys(Keys.BACKSPACE * 5)
    page.click("nav .failed")
    assert twins.is_displayed() and not passed.is_displayed()


def check_details(page: Page) -> None:
    value, audit, picture, _ = (f".flow:nth-child({it})" for it in (1, 2, 3, 4))
    assert 'xa" and "…' in page.text(f"{value} li.failed") and 'xb"' in page.text(
        f"{value} li.failed"
    )
    log = page.all(f"{value} .log")[0]
    assert "Later" in log.text and "Earlier" not in log.text
    assert page.run(
        "const it = arguments[0]; return it.scrollTop > 0 && it.scrollTop + it.clientHeight > it.scrollHeight - 2",
        log,
    )
    assert page.keeps_order(f"{value} li.failed .listing", "الاسم", "42")
    assert "ic_close" in page.text(f"{audit} li.failed") and page.all(f"{audit} .of-step img")
    assert page.all(f"{picture} .difference img") and "side by side in" not in page.text("main")


def check_interrupted(page: Page) -> None:
    assert page.text(".flow .status") == "interrupted"
    assert "tap Later" in page.text("li.passed") and "long.steps:3" in page.text(".flow li.failed")


def check_trace(page: Page) -> None:
    assert len(page.all(".flow li")) > 480
    page.resize(390, 700)
    assert page.all(".flow .name")[0].rect["height"] < 70


def check_way_to_failure(page: Page, step: str) -> None:
    for width in (1280, 390):
        page.resize(width, 700)
        page.run("scrollTo(0, 0)")
        assert page.is_in_view("#failures a") and page.fits_across()
        next(it for it in page.all("#failures a") if step in it.text).click()
        page.shows(":target > summary", step)
        assert page.is_in_view(":target > summary")
    page.resize(1280, 700)


def main() -> None:
    with open_rig(program_argument(), 2) as rig:
        run_suites(rig)
        check_junit(rig.folder / "junit.xml")
        for engine in ENGINES:
            with open_browser(engine) as browser:
                page = Page(browser)
                for report, step, check in [
                    ("report", "tap Delete", check_page),
                    ("details-report", "assert Note", check_details),
                    ("interrupted", "wait --for Never", check_interrupted),
                    ("trace", "tap Absent", check_trace),
                ]:
                    browser.get((rig.folder / report / "index.html").as_uri())
                    check_way_to_failure(page, step)
                    check(page)
    print("junitparser, Chromium and Firefox read the reports")


if __name__ == "__main__":
    main()
