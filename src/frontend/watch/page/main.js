// Listens to `simfast watch` while the page is visible, and shows the tiles or one simulator.

import { byId, element, setText } from "./dom.js";
import { apply, fleet, isStale } from "./fleet.js";
import { hasJustFailed, showFailing, showTiles } from "./tiles.js";
import { showTimeline } from "./timeline.js";

const RETRY_MS = 2000;

/** @type {EventSource | null} */
let updates = null;
let shownNotices = "";

document.addEventListener("visibilitychange", listenIfVisible);
addEventListener("hashchange", show);
listenIfVisible();

// Hanging up is what stops the pictures from being taken.
function listenIfVisible() {
  updates?.close();
  updates = document.hidden ? null : new EventSource("updates");
  updates?.addEventListener("message", ({ data }) => {
    apply(JSON.parse(data));
    show();
  });
  updates?.addEventListener("error", () => {
    updates?.close();
    fleet.isCutOff = true;
    show();
    setTimeout(listenIfVisible, RETRY_MS);
  });
}

function show() {
  const simulators = [...fleet.simulators.values()];
  const opened = simulators.find((it) => location.hash === `#${encodeURIComponent(it.status.udid)}`);
  const atWork = simulators.filter((it) => it.status.doing && !isStale(it)).length;
  setText(byId("summary"), `${simulators.length} simulator${simulators.length === 1 ? "" : "s"} · ${atWork} at work`);
  byId("tiles").hidden = Boolean(opened);
  byId("detail").hidden = !opened;
  showTimeline(opened ?? null);
  if (!opened) showTiles();
  showFailing(simulators.filter((it) => !opened && hasJustFailed(it)));

  const all = [...notices(), ...endings(opened)];
  if (shownNotices !== JSON.stringify(all)) {
    shownNotices = JSON.stringify(all);
    byId("notices").replaceChildren(...all.map(({ text, isBad }) => element("div", isBad ? "notice bad" : "notice", text)));
  }
}

/**
 * An ending is news until the simulator has had steps again. Among the tiles, only one that is missing is explained.
 * @param {import("./fleet.js").Simulator | undefined} opened
 */
function endings(opened) {
  const isNews = (/** @type {string} */ udid) =>
    opened ? udid === opened.status.udid && opened.entries.length < 5 : !fleet.simulators.has(udid);
  return [...fleet.endings].filter(([udid]) => isNews(udid)).slice(-3).map(([, text]) => ({ text, isBad: false }));
}

function notices() {
  if (fleet.isCutOff) {
    return [{ text: "simfast watch is not answering. If it was stopped, run it again and open the address that it prints.", isBad: true }];
  }
  return fleet.machines.flatMap(({ host, hasAnswered, outage }, machine) => {
    const place = host ? `${host}: ` : "";
    if (outage) {
      const what = ["remote", "login"].includes(outage.code) ? `${host} is unreachable: ` : place;
      const why = outage.message.replace(/\.$/, "");
      return [{ text: `${what || "On this machine, "}${why}. Trying again…`, isBad: true }];
    }
    if ([...fleet.simulators.values()].some((it) => it.machine === machine)) return [];
    const text = hasAnswered ? "No simulator is booted. Start one with: simfast boot" : "Connecting…";
    return [{ text: place + text, isBad: false }];
  });
}
