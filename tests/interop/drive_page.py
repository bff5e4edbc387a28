"""Drives the page of `simfast watch` in headless Chromium, while agents act."""

import os
import signal
from http.client import HTTPConnection
from urllib.parse import urlsplit

from kit import Rig, open_browser, open_rig, program_argument, udid
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = "<img src=x onerror=alert(1)><b>bold"
FIRST, SECOND = ".tile:nth-child(1)", ".tile:nth-child(2)"
TEXTS = "return [...document.querySelectorAll(arguments[0])].map((it) => it.innerText).join()"


class Page:
    def __init__(self, browser: webdriver.Chrome) -> None:
        self.browser = browser
        self.wait = WebDriverWait(browser, 60, poll_frequency=0.05)

    def shows(self, selector: str, text: str) -> None:
        why = f"{selector} never showed {text!r}"
        self.wait.until(lambda it: text in it.execute_script(TEXTS, selector), why)

    def has(self, selector: str) -> bool:
        return bool(self.browser.find_elements(By.CSS_SELECTOR, selector))

    def attribute(self, selector: str, name: str) -> str | None:
        script = "return document.querySelector(arguments[0])?.getAttribute(arguments[1]) ?? null"
        value: str | None = self.browser.execute_script(script, selector, name)
        return value

    def click(self, selector: str) -> None:
        self.browser.find_element(By.CSS_SELECTOR, selector).click()


def check_refusals(url: str) -> None:
    parts = urlsplit(url)
    cases = [(parts.path, parts.netloc, 200), ("/", parts.netloc, 403)]
    for path, host, status in [*cases, (parts.path, "example.com", 403)]:
        connection = HTTPConnection(parts.netloc)
        connection.request("GET", path, headers={"Host": host})
        assert connection.getresponse().status == status, (path, host)


def check_tiles(rig: Rig, page: Page) -> None:
    page.shows(FIRST, "No picture until")
    rig.json("claim", "--udid", udid(1), "--holder", MARKUP)
    rig.do(1, "launch dev.simfast.demo")
    page.shows(f"{FIRST} .holder", MARKUP)
    # Pictures are taken one at a time, so the first of two more has reached the page.
    pictures = len(rig.events(1, "screenshot"))
    page.wait.until(lambda _: len(rig.events(1, "screenshot")) >= pictures + 2)
    before = page.wait.until(lambda _: page.attribute(f"{FIRST} img", "src"))
    assert rig.do(1, f'tap "{MARKUP}"')["ok"]
    page.shows(f"{FIRST} .doing", MARKUP)
    page.wait.until(lambda _: page.attribute(f"{FIRST} img", "src") != before)
    with rig.start("--udid", udid(1), "wait", "--for", "Nothing", "--timeout", "90000") as waiting:
        page.shows(f"{FIRST} .doing:not(.past)", "wait --for Nothing")
        page.shows(f"{FIRST} .state", "busy")
        waiting.kill()
    rig.do(1, "tap Absent")
    page.shows(f"{FIRST} .error", "Absent")
    page.shows(f"{SECOND} .state", "cold")


def check_timeline(rig: Rig, page: Page) -> None:
    page.click(FIRST)
    page.shows("#listing", "Inside")
    page.click("#past .step:nth-child(3)")
    page.shows("#listing", MARKUP)
    (touch,) = rig.events(1, "touch")
    marked = [float(page.attribute(".touch", name) or 0) for name in ("cx", "cy")]
    assert marked == [touch["x"], touch["y"]]
    assert page.attribute("#stage image", "href")

    assert not page.has(".lit")
    line = page.browser.find_element(By.CSS_SELECTOR, "#listing li:last-child")
    ActionChains(page.browser).move_to_element(line).perform()
    top, height = (float(page.attribute(".lit", name) or 0) for name in ("y", "height"))
    assert top < touch["y"] < top + height
    assert not page.has("b, [onerror]")
    page.click("#heading a")


def check_hidden_page(rig: Rig, page: Page) -> None:
    """Two launches outlast a picture that was under way, and then the slowest pace."""
    own = page.browser.current_window_handle
    page.browser.switch_to.new_window("tab")
    rig.do(1, "launch com.apple.Preferences")
    pictures = len(rig.events(1, "screenshot"))
    rig.do(1, "launch dev.simfast.demo --restart", "wait 2000")
    assert len(rig.events(1, "screenshot")) == pictures
    page.browser.switch_to.window(own)
    page.shows(f"{FIRST} .doing", "wait 2000")
    page.wait.until(lambda _: len(rig.events(1, "screenshot")) > pictures)


def check_outages(rig: Rig, page: Page) -> None:
    os.kill(rig.json("ps")["supervisor"]["pid"], signal.SIGKILL)
    page.shows("#notices", "the supervisor has gone")
    page.wait.until(lambda _: not page.has(".notice"))
    rig.do(2, "launch com.apple.Preferences", "tap General")
    page.shows(f"{SECOND} .doing", "tap General")
    for number in (1, 2):
        rig.json("shutdown", udid(number))
    page.shows("#notices", "No simulator is booted")


def check_unreachable_host(rig: Rig, page: Page) -> None:
    script = "#!/bin/sh\necho 'ssh: connect to host mini: Connection refused' >&2; exit 255"
    rig.write("bin/ssh", script).chmod(0o755)
    with rig.watch("--host", "mini") as url:
        page.browser.get(url)
        page.shows("#notices", "mini is unreachable")


def main() -> None:
    with open_rig(program_argument(), 2) as rig, open_browser() as browser:
        pages = {
            "Demo": [{"kind": "Button", "label": MARKUP, "does": {"open": "Inside"}}],
            "Inside": [],
        }
        rig.set(1, screens={"pages": pages})
        rig.ok("ps")
        page = Page(browser)
        with rig.watch() as url:
            check_refusals(url)
            browser.get(url)
            check_tiles(rig, page)
            check_timeline(rig, page)
            check_hidden_page(rig, page)
            check_outages(rig, page)
            complaints = browser.execute("getLog", {"type": "browser"})["value"]
            assert not complaints, complaints
        page.shows("#notices", "simfast watch is not answering")
        check_unreachable_host(rig, page)
    print("Chromium followed the fleet")


if __name__ == "__main__":
    main()
