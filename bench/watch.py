"""What an open page costs 16 agents at work, and how soon a step shows on it."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from kit import Rig, open_browser, open_rig, program_argument, udid

SIMULATORS = range(1, 17)
ROUNDS = 4
ROUTE = ["General", "About", "General", "Settings", "Camera", "Settings"] * 3
THINKING_S = 0.3
# Notes when the frame is drawn in which a tile first shows a step as ended.
NOTE_ENDED_STEPS = """
window.shown = [];
for (const [index, line] of document.querySelectorAll(".doing").entries()) {
  let last = line.querySelector("code").textContent;
  new MutationObserver(() => {
    const step = line.querySelector("code").textContent;
    if (!line.classList.contains("past") || step === last) return;
    last = step;
    requestAnimationFrame(() => shown.push([index + 1, step, Date.now()]));
  }).observe(line, { attributes: true, childList: true, subtree: true });
}
"""


def tap_times(rig: Rig) -> list[float]:
    """In milliseconds, of the whole process, when every agent walks the route at once."""

    def walk(number: int) -> list[float]:
        times = []
        for label in ROUTE:
            time.sleep(THINKING_S)
            began = time.perf_counter()
            assert rig.json("--udid", udid(number), "tap", label)["ok"]
            times.append((time.perf_counter() - began) * 1000)
        return times

    with ThreadPoolExecutor(len(SIMULATORS)) as agents:
        return [each for times in agents.map(walk, SIMULATORS) for each in times]


def delays(rig: Rig, shown: list[tuple[int, str, float]]) -> list[float]:
    """From each step's end in the supervisor. Every step must have shown."""
    events, found = rig.json("trace")["events"], []
    for number in SIMULATORS:
        steps = [it for it in events if it["udid"] == udid(number)][-len(ROUTE) :]
        on_tile = [it for it in shown if it[0] == number]
        for step, (_, text, at) in zip(steps, on_tile, strict=True):
            assert step["step"] == text
            began = datetime.fromisoformat(step["time"].replace("Z", "+00:00")).timestamp()
            found.append(at - began * 1000 - step["duration_ms"])
    return found


def p95(samples: list[float]) -> float:
    return statistics.quantiles(samples, n=20)[-1]


def judge(what: str, figure: float, limit: float, unit: str) -> None:
    verdict = "met" if figure <= limit else "MISSED"
    print(f"{verdict:8}{what}: {figure:.2f} {unit}, against at most {limit} {unit}")


def main() -> None:
    print("The device is VIRTUAL: no real simulator is measured.")
    unwatched, watched, lateness = [], [], []
    with (
        open_rig(program_argument(), len(SIMULATORS)) as rig,
        rig.watch() as url,
        open_browser() as browser,
    ):
        browser.set_window_size(1440, 900)
        for number in SIMULATORS:
            rig.do(number, "launch com.apple.Preferences")
        # The two alternate, so that a change in the machine's load falls on both.
        for _ in range(ROUNDS):
            browser.get("about:blank")
            unwatched += tap_times(rig)
            browser.get(url)
            time.sleep(2)
            browser.execute_script(NOTE_ENDED_STEPS)
            watched += tap_times(rig)
            time.sleep(1)
            lateness += delays(rig, browser.execute_script("return shown"))
        pictures = sum(len(rig.events(number, "screenshot")) for number in SIMULATORS)
    for name, times in [("Unwatched", unwatched), ("Watched", watched), ("Shown after", lateness)]:
        middle = statistics.median(times)
        print(f"{name}: median {middle:.0f} ms, p95 {p95(times):.0f}, of {len(times)} taps")
    print(f"{pictures} pictures were taken")
    judge("a tap's p95, watched over unwatched", p95(watched) / p95(unwatched), 1.05, "x")
    judge("the slowest step to show", max(lateness), 300, "ms")


if __name__ == "__main__":
    main()
