"""Drives the page of `simfast watch` in headless Chromium and Firefox, while agents act."""

import os
import shlex
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from itertools import pairwise
from urllib.parse import urlsplit

from kit import ENGINES, Page, Rig, open_browser, open_rig, program_argument, udid
from selenium.common import TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = "<img src=x onerror=alert(1)><b>bold"
FIRST, SECOND = ".tile:nth-child(1)", ".tile:nth-child(2)"
CHOSEN = "#steps [aria-selected=true]"
PAGES = {
    "Demo": [{"kind": "Button", "label": MARKUP, "does": {"open": "Inside"}}],
    "Inside": [
        {"kind": "Button", "label": "Pay", "disabled": True},
        {"kind": "TextField", "label": "الاسم", "value": "42"},
        {
            "kind": "Button",
            "label": "Sign in",
            "does": {"after": {"ms": 2500, "does": {"open": "Signed in"}}},
        },
    ],
}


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
    page.shows("#failing", "Virtual iPhone 1")
    assert page.is_in_view(f"{FIRST} .error")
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

    assert not page.all(".lit")
    line = page.all("#listing li")[-1]
    ActionChains(page.browser).move_to_element(line).perform()
    top, height = (float(page.attribute(".lit", name) or 0) for name in ("y", "height"))
    assert top < touch["y"] < top + height
    assert not page.all("b, [onerror]")
    page.click("#after")
    page.shows("#listing", "Pay [disabled]")
    assert not page.all(".touch")
    assert page.keeps_order("#listing li:nth-child(4)", "الاسم", "42")
    page.click("#heading a")


def check_use_during_steps(rig: Rig, page: Page) -> None:
    page.click(FIRST)
    page.shows(CHOSEN, "Live")
    with rig.start("--udid", udid(1), "do", *["wait 120"] * 1000) as agent:
        page.wait.until(lambda _: len(page.all("#past .step")) > 12)
        page.all("#steps")[0].send_keys(Keys.DOWN, Keys.DOWN)
        row = page.all(CHOSEN)[0]
        place, count = row.rect["y"], len(page.all("#past .step"))
        page.wait.until(lambda _: len(page.all("#past .step")) > count + 5)
        assert abs(row.rect["y"] - place) < 2
        assert page.run("return document.activeElement.id") == "steps"
        assert not page.all("#steps :is(a, button, [tabindex])")
        rows = page.all("#past .step")
        for other in rows[rows.index(row) :][:5] * 3:
            ActionChains(page.browser, 0).click_and_hold(other).pause(0.15).release().perform()
            assert other.get_attribute("aria-selected") == "true"
        page.resize(390, 700)
        page.all("#steps")[0].send_keys(Keys.END)
        assert page.is_in_view("#stage") and page.fits_across()
        page.resize(1280, 640)
        agent.kill()
    page.click("#heading a")


def check_pictures_of_steps(rig: Rig, page: Page) -> None:
    def picture_after(step: str) -> str | None:
        """On a busy machine a picture can come too late to be the step's, so that is run again."""
        for _ in range(10):
            page.click("#live")
            rig.do(1, step)
            page.shows("#past .step:first-child", step)
            page.click("#past .step:first-child")
            with suppress(TimeoutException):
                WebDriverWait(page.browser, 4).until(
                    lambda _: "The picture from the end of this step" in page.text("#caption")
                )
                return page.attribute("#stage image", "href")
        raise AssertionError(f"{step} never had a picture")

    page.click(FIRST)
    assert picture_after("appearance dark") != picture_after("appearance light")
    url = page.browser.current_url
    page.browser.get("about:blank")
    rig.do(1, "tap Sign in --settle 100", "wait --for Signed in --timeout 200")
    page.wait.until(lambda _: "Signed in" in str(rig.json("--udid", udid(1), "see", "--peek")))
    page.browser.get(url)
    page.wait.until(lambda _: page.attribute("#stage image", "href"))
    page.click("#past .step:first-child")
    page.shows("#caption", "A drawing")
    assert not page.attribute("#stage image", "href")
    page.click("#heading a")


def check_new_holder(rig: Rig, page: Page) -> None:
    rig.ok("release", "--udid", udid(1))
    rig.ok("claim", "--udid", udid(1), "--holder", "bob")
    rig.ok("--udid", "bob", "do", "optional tap Absent")
    page.shows(f"{FIRST} .doing", "bob: optional tap Absent")
    assert "✓" not in page.text(f"{FIRST} .doing") and not page.text(f"{FIRST} .error")
    rig.ok("release", "bob")


def check_failed_test(rig: Rig, page: Page) -> None:
    """What the runner does after a failure does not hide it, and the next agent is not blamed."""
    flow = rig.write("lost.steps", "appearance dark\ntap Lost")
    rig.run("--udid", udid(1), "test", str(flow), "--out", "report", "--video")
    page.click(FIRST)
    page.shows("#past .step:first-child", "put the settings back")
    assert ".tmp" not in page.text("#past") and "report's video" in page.text("#past")
    page.click("#heading a")
    page.shows(f"{FIRST} .doing", "tap Lost")
    assert "Lost" in page.text(f"{FIRST} .error") and "iPhone 1" in page.text("#failing")
    rig.do(1, "wait 10")
    page.shows(f"{FIRST} .doing", "wait 10")
    page.wait.until(lambda _: not page.text(f"{FIRST} .error"))


def check_many_pages(rig: Rig, url: str) -> None:
    """Counts pictures of a screen that keeps changing."""

    def listen(seconds: float) -> None:
        connection = HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", urlsplit(url).path + "updates")
        updates, end = connection.getresponse(), time.monotonic() + seconds
        while time.monotonic() < end:
            updates.readline()
        connection.close()

    rig.set(1, screens={"pages": {"Demo": [{"label": "{}", "ticks": 50}]}})
    rig.do(1, "launch dev.simfast.demo --restart")
    with ThreadPoolExecutor(20) as pages:
        before = len(rig.events(1, "screenshot"))
        list(pages.map(listen, [4.0] * 20))
    times = [it["at"] for it in rig.events(1, "screenshot")[before:]]
    assert len(times) > 2 and min(b - a for a, b in pairwise(times)) >= 300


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
    page.wait.until(lambda _: not page.all(".notice.bad"))
    page.click(FIRST)
    page.shows("#notices", "its supervisor restarted")
    page.click("#heading a")
    rig.do(2, "launch com.apple.Preferences", "tap General")
    page.shows(f"{SECOND} .doing", "tap General")
    for number in (1, 2):
        rig.json("shutdown", udid(number))
    page.shows("#notices", "No simulator is booted")
    page.shows("#notices", "Virtual iPhone 2 was shut down")


def check_hosts(rig: Rig, page: Page) -> None:
    script = "#!/bin/sh\necho 'ssh: connect to host mini: Connection refused' >&2; exit 255"
    rig.write("bin/ssh", script).chmod(0o755)
    with rig.watch("--host", "mini") as url, open_rig(rig.program, 2) as host:
        page.browser.get(url)
        page.shows("#notices", "mini is unreachable")
        host.do(1, "launch Settings", "tap General")
        variables = shlex.join(f"{name}={value}" for name, value in host.env.items())
        rig.write("bin/ssh", f"#!/bin/sh\n{variables} exec {rig.program} relay")
        page.shows(f"{FIRST} .holder", "mini")
        page.wait.until(lambda _: page.attribute(f"{FIRST} img", "src"))
        page.click(FIRST)
        page.shows("#listing", "About")
        page.browser.get("about:blank")


def drive(engine: str) -> None:
    with open_rig(program_argument(), 2) as rig, open_browser(engine) as browser:
        rig.set(1, screens={"pages": PAGES})
        rig.ok("ps")
        page = Page(browser)
        page.resize(1280, 640)
        with rig.watch() as url:
            check_refusals(url)
            browser.get(url)
            check_tiles(rig, page)
            check_timeline(rig, page)
            check_use_during_steps(rig, page)
            check_pictures_of_steps(rig, page)
            check_new_holder(rig, page)
            check_failed_test(rig, page)
            check_hidden_page(rig, page)
            if engine == "chromium":
                check_many_pages(rig, url)
                complaints = browser.execute("getLog", {"type": "browser"})["value"]
                assert not complaints, complaints
            check_outages(rig, page)
        page.shows("#notices", "simfast watch is not answering")
        check_hosts(rig, page)
    print(f"{engine} followed the fleet")


def main() -> None:
    for engine in ENGINES:
        drive(engine)


if __name__ == "__main__":
    main()
