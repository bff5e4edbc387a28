// One simulator: its steps, and the picture and the listing of the one that is chosen.

import { byId, element, setChildren, setText, shape, span } from "./dom.js";
import { showState, whyNoPicture } from "./tiles.js";

/**
 * @typedef {import("./fleet.js").Simulator} Simulator
 * @typedef {import("./fleet.js").Entry} Entry
 * @typedef {{index: number, type: string, label: string | null, value: string | null, id: string | null,
 *   left: number, top: number, width: number, height: number}} Listed
 * @typedef {{app: string, width: number, height: number, elements: Listed[]}} Listing
 */

const TOUCH_RADIUS = 16;

/** @type {WeakMap<Entry, HTMLElement>} */
const rows = new WeakMap();
/** @type {{simulator: Simulator | null, entry: Entry | null, showsBefore: boolean}} */
const chosen = { simulator: null, entry: null, showsBefore: false };
/** @type {{address: string | null, listing: Listing | null, boxes: SVGElement}} */
const shown = { address: null, listing: null, boxes: shape("g", {}) };
const stage = { screen: shape("rect", { class: "screen", rx: 8 }), picture: shape("image", {}), touches: shape("g", {}) };

byId("live").onclick = () => choose(null, false);
byId("before").onclick = () => choose(chosen.entry, true);
byId("after").onclick = () => choose(chosen.entry, false);

/** @param {Simulator} simulator */
export function showTimeline(simulator) {
  if (chosen.simulator !== simulator) {
    Object.assign(chosen, { simulator, entry: null, showsBefore: false });
    showListing(null, "");
    shown.address = null;
  }
  const { name, runtime, udid, holder, doing } = simulator.status;
  setText(byId("title"), name);
  setText(byId("subtitle"), [holder, runtime, udid].filter(Boolean).join(" · "));
  showState(byId("state"), simulator);
  const agent = doing?.agent ? `${doing.agent}: ` : "";
  setText(byId("now"), doing ? `${agent}${doing.step} · ${span(doing.elapsed_ms / 1000)}` : "idle");
  byId("live").ariaPressed = String(!chosen.entry);
  setChildren(byId("past"), simulator.entries.map(updatedRow).reverse());
  showScreen(simulator);
}

/**
 * @param {Entry | null} entry Null follows the simulator as it goes.
 * @param {boolean} showsBefore
 */
function choose(entry, showsBefore) {
  Object.assign(chosen, { entry, showsBefore });
  if (chosen.simulator) showTimeline(chosen.simulator);
}

/** @param {Entry} entry */
function updatedRow(entry) {
  let row = rows.get(entry);
  if (!row) {
    const took = entry.duration_ms === null ? null : `${(entry.duration_ms / 1000).toFixed(1)} s`;
    const facts = [entry.agent, new Date(entry.time).toLocaleTimeString([], { hourCycle: "h23" }), took].filter(Boolean);
    const parts = [element("code", "", entry.step ?? entry.result), element("span", "soft", facts.join(" · "))];
    row = element("button", `step ${entry.result}`, ...parts, element("span", "said", entry.message));
    row.onclick = () => choose(entry, entry.touches.length > 0 && entry.screen_before !== null);
    rows.set(entry, row);
  }
  row.ariaPressed = String(entry === chosen.entry);
  return row;
}

/** @param {Simulator} simulator */
function showScreen(simulator) {
  const { entry, showsBefore } = chosen;
  const latest = simulator.entries.findLast((it) => it.screen_after !== null);
  const id = (showsBefore ? entry?.screen_before : (entry ?? latest)?.screen_after) ?? null;
  const udid = encodeURIComponent(simulator.status.udid.split("/").at(-1) ?? "");
  void loadListing(id === null ? "" : `screen/${simulator.machine}/${udid}/${id}`);

  const picture = entry ? simulator.pictures.get(id ?? 0) : simulator.picture;
  if (stage.picture.getAttribute("href") !== (picture ?? "")) stage.picture.setAttribute("href", picture ?? "");
  stage.picture.setAttribute("visibility", picture ? "visible" : "hidden");
  byId("stage").classList.toggle("sketch", !picture);
  shown.boxes.querySelectorAll("text").forEach((it) => it.setAttribute("visibility", picture ? "hidden" : "visible"));
  const touched = entry ?? simulator.entries.findLast((it) => it.step);
  stage.touches.replaceChildren(...(touched?.touches ?? []).flatMap(touchMark));

  const sketch = shown.listing ? "Drawn from the listing, as no picture was taken then" : "";
  const live = whyNoPicture(simulator) || "Live. The listing and the touches are the last step's";
  setText(byId("caption"), entry ? (picture ? "" : sketch) : live);
  for (const [side, screen] of Object.entries({ before: entry?.screen_before, after: entry?.screen_after })) {
    byId(side).toggleAttribute("disabled", !screen);
    byId(side).ariaPressed = String(Boolean(screen) && showsBefore === (side === "before"));
  }
}

/** @param {Entry["touches"][number]} touch */
function touchMark({ from, to }) {
  const dot = shape("circle", { class: "touch", cx: from.x, cy: from.y, r: TOUCH_RADIUS });
  return to ? [dot, shape("line", { class: "touch", x1: from.x, y1: from.y, x2: to.x, y2: to.y })] : [dot];
}

/** @param {string} address Empty if the step has no screen. */
async function loadListing(address) {
  if (shown.address === address) return;
  shown.address = address;
  if (!address) return showListing(null, "No screen was read");
  const answer = await fetch(address).catch(() => null);
  /** @type {Listing | null} */
  const listing = answer?.ok ? await answer.json() : null;
  if (shown.address !== address || !chosen.simulator) return;
  showListing(listing, answer?.ok ? "This screen is not kept" : "This screen could not be fetched");
  showScreen(chosen.simulator);
}

/**
 * @param {Listing | null} listing
 * @param {string} whyNone
 */
function showListing(listing, whyNone) {
  const { width, height, elements } = listing ?? { width: 402, height: 874, elements: [] };
  Object.assign(shown, { listing, boxes: shape("g", {}) });
  setText(byId("listing-title"), listing ? `[${listing.app}] ${elements.length} elements` : whyNone);
  byId("listing").replaceChildren(...elements.map(listedLine));
  for (const part of [stage.screen, stage.picture]) {
    part.setAttribute("width", String(width));
    part.setAttribute("height", String(height));
  }
  byId("stage").setAttribute("viewBox", `0 0 ${width} ${height}`);
  byId("stage").replaceChildren(stage.screen, stage.picture, shown.boxes, stage.touches);
}

/**
 * Also draws its box, which is lit while the line is pointed at.
 * @param {Listed} listed
 */
function listedLine({ index, type, label, value, id, left: x, top: y, width, height }) {
  const name = [label ?? (id && `#${id}`), value && value !== label && `=${value}`].filter(Boolean).join(" ");
  const box = shape("rect", { class: "box", x, y, width, height, rx: 4 });
  shown.boxes.append(box, shape("svg", { x, y, width, height }, shape("text", { x: 6, y: "50%" }, name)));
  const cells = [element("span", "soft", String(index)), element("span", "soft", type), element("span", "", name)];
  const line = element("li", "", ...cells);
  line.tabIndex = 0;
  line.onpointerenter = line.onfocus = () => box.classList.add("lit");
  line.onpointerleave = line.onblur = () => box.classList.remove("lit");
  return line;
}
