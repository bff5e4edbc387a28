// One simulator: the picture and the listing of the step that is chosen.

import { byId, element, setText, shape } from "./dom.js";
import { scrollToPresent, showSteps, whenChosen } from "./steps.js";
import { showState, whyNoPicture } from "./tiles.js";

/**
 * @typedef {import("./fleet.js").Simulator} Simulator
 * @typedef {import("./fleet.js").Entry} Entry
 * @typedef {{index: number, type: string, label: string | null, value: string | null, id: string | null,
 *   left: number, top: number, width: number, height: number}} Listed
 * @typedef {{app: string, width: number, height: number, elements: Listed[], text: string}} Listing
 */

const TOUCH_RADIUS = 16;

/** @type {{simulator: Simulator | null, entry: Entry | null, showsBefore: boolean}} */
const chosen = { simulator: null, entry: null, showsBefore: false };
/** @type {{address: string | null, listing: Listing | null, boxes: SVGElement}} */
const shown = { address: null, listing: null, boxes: shape("g", {}) };
const stage = { screen: shape("rect", { class: "screen", rx: 8 }), picture: shape("image", {}), touches: shape("g", {}) };

whenChosen((entry) => choose(entry, Boolean(entry?.touches.length && entry.screen_before && entry.result === "ok")));
byId("before").onclick = () => choose(chosen.entry, true);
byId("after").onclick = () => choose(chosen.entry, false);

/** @param {Simulator | null} simulator Null closes it, so that it opens at the present next time. */
export function showTimeline(simulator) {
  if (chosen.simulator !== simulator) {
    Object.assign(chosen, { simulator, entry: null, showsBefore: false });
    showListing(null, "");
    shown.address = null;
    scrollToPresent();
  }
  if (!simulator) return;
  const { name, runtime, udid, holder } = simulator.status;
  setText(byId("title"), name);
  setText(byId("subtitle"), [holder, runtime, udid].filter(Boolean).join(" · "));
  showState(byId("state"), simulator);
  showSteps(simulator, chosen.entry);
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

/**
 * The screen before a step has a picture if the step before it left that very screen.
 * @param {Simulator} simulator
 * @param {Entry} entry
 */
function pictureOf({ entries, pictures }, entry) {
  if (!chosen.showsBefore) return pictures.get(entry.number ?? -1);
  const earlier = entries[entries.indexOf(entry) - 1];
  return earlier?.screen_after === entry.screen_before ? pictures.get(earlier.number ?? -1) : undefined;
}

/** @param {Simulator} simulator */
function showScreen(simulator) {
  const { entry, showsBefore } = chosen;
  const latest = simulator.entries.findLast((it) => it.screen_after !== null);
  const id = (showsBefore ? entry?.screen_before : (entry ?? latest)?.screen_after) ?? null;
  const udid = encodeURIComponent(simulator.status.udid.split("/").at(-1) ?? "");
  void loadListing(id === null ? "" : `screen/${simulator.machine}/${udid}/${id}`);

  const picture = entry ? pictureOf(simulator, entry) : simulator.picture;
  if (stage.picture.getAttribute("href") !== (picture ?? "")) stage.picture.setAttribute("href", picture ?? "");
  stage.picture.setAttribute("visibility", picture ? "visible" : "hidden");
  byId("stage").classList.toggle("sketch", !picture);
  shown.boxes.querySelectorAll("text").forEach((it) => it.setAttribute("visibility", picture ? "hidden" : "visible"));
  stage.touches.replaceChildren(...(entry && showsBefore ? entry.touches : []).flatMap(touchMark));

  const sketch = shown.listing ? "A drawing of the listing, as no picture was taken then" : "";
  const taken = showsBefore ? "The picture from the end of the step before" : "The picture from the end of this step";
  const live = whyNoPicture(simulator) || "Live. The listing is the last step's";
  setText(byId("caption"), entry ? (picture ? taken : sketch) : live);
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
  const [header, ...lines] = listing?.text.split("\n") ?? [whyNone];
  setText(byId("listing-title"), header ?? "");
  byId("listing").replaceChildren(...lines.map((line, at) => listedLine(line, elements[at])));
  for (const part of [stage.screen, stage.picture]) {
    part.setAttribute("width", String(width));
    part.setAttribute("height", String(height));
  }
  byId("stage").setAttribute("viewBox", `0 0 ${width} ${height}`);
  byId("stage").replaceChildren(stage.screen, stage.picture, shown.boxes, stage.touches);
}

/**
 * Also draws its element's box, which is lit while the line is pointed at.
 * @param {string} text As the agent had it.
 * @param {Listed | undefined} listed The lines after the elements have none.
 */
function listedLine(text, listed) {
  if (!listed) return element("li", "soft note", text);
  const [[index = "", type = "", name = ""], { left: x, top: y, width, height }] = [text.split("\t"), listed];
  const box = shape("rect", { class: "box", x, y, width, height, rx: 4 });
  shown.boxes.append(box, shape("svg", { x, y, width, height }, shape("text", { x: 6, y: "50%" }, name)));
  const line = element("li", "", element("span", "soft", index), element("span", "soft", type), element("span", "", name));
  line.onpointerenter = () => box.classList.add("lit");
  line.onpointerleave = () => box.classList.remove("lit");
  return line;
}
