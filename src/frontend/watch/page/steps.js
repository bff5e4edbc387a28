// The list of one simulator's steps, the newest first. It stays usable while steps arrive.

import { byId, element, setChildren, setText, span } from "./dom.js";

/**
 * @typedef {import("./fleet.js").Simulator} Simulator
 * @typedef {import("./fleet.js").Entry} Entry
 */

/** A pointer that has moved this recently is on its way to a row. */
const AIMING_MS = 1500;

const [list, live, past] = [byId("steps"), byId("live"), byId("past")];
/** @type {WeakMap<Entry, HTMLElement>} */
const rows = new WeakMap();
/** Null stands for the live view. @type {(Entry | null)[]} */
let options = [null];
/** @type {Entry | null} */
let current = null;
/** @type {(entry: Entry | null) => void} */
let onChoice = () => {};
let [pointedAt, isPressed, rowsMade, leftOver] = [-Infinity, false, 0, 0];

list.onpointermove = (event) => void (event.movementX || event.movementY ? (pointedAt = performance.now()) : 0);
list.onpointerdown = () => void (isPressed = true);
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (isPressed = false));
live.onclick = () => choose(null);
list.onkeydown = (event) => {
  const at = options.indexOf(current);
  /** @type {Record<string, number>} */
  const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: options.length };
  const to = moves[event.key];
  if (to === undefined) return;
  event.preventDefault();
  const entry = options[Math.max(0, Math.min(to, options.length - 1))] ?? null;
  choose(entry);
  if (entry) rowOf(entry).scrollIntoView({ block: "nearest" });
};

/** @param {(entry: Entry | null) => void} listener */
export function whenChosen(listener) {
  onChoice = listener;
}

export function scrollToPresent() {
  [list.scrollTop, pointedAt] = [0, -Infinity];
}

/**
 * @param {Simulator} simulator
 * @param {Entry | null} chosen
 */
export function showSteps({ entries, status: { doing } }, chosen) {
  const newest = past.firstElementChild;
  const top = newest?.getBoundingClientRect().top ?? 0;
  [options, current] = [[null, ...entries.toReversed()], chosen];
  setChildren(past, entries.map(rowOf).reverse());
  // New rows go above the view, so that those which somebody is using stay where they are.
  const isInUse = chosen || list.scrollTop > 0 || isPressed || performance.now() - pointedAt < AIMING_MS;
  if (isInUse && newest?.isConnected) scrollBy(newest.getBoundingClientRect().top - top);

  const row = chosen ? rowOf(chosen) : live;
  list.querySelectorAll("[aria-selected=true]").forEach((it) => it === row || it.setAttribute("aria-selected", "false"));
  row.setAttribute("aria-selected", "true");
  list.setAttribute("aria-activedescendant", row.id);
  const agent = doing?.agent ? `${doing.agent}: ` : "";
  setText(byId("now"), doing ? `${agent}${doing.step} · ${span(doing.elapsed_ms / 1000)}` : "idle");
  setText(byId("newer"), list.scrollTop > 0 ? "↑ newer steps" : "");
}

/** Browsers scroll by whole pixels. What is left over goes into the next scroll, or the rows would creep. */
function scrollBy(/** @type {number} */ distance) {
  const wanted = list.scrollTop + distance + leftOver;
  list.scrollTop = wanted;
  leftOver = (wanted - list.scrollTop) % 1;
}

/** @param {Entry | null} entry */
function choose(entry) {
  if (!entry) scrollToPresent();
  onChoice(entry);
}

/** @param {Entry} entry */
function rowOf(entry) {
  const known = rows.get(entry);
  if (known) return known;
  const took = entry.duration_ms === null ? null : `${(entry.duration_ms / 1000).toFixed(1)} s`;
  const facts = [entry.agent, new Date(entry.time).toLocaleTimeString([], { hourCycle: "h23" }), took].filter(Boolean);
  const parts = [element("code", "", entry.step ?? entry.result), element("span", "soft", facts.join(" · "))];
  const row = element("div", `step ${entry.result}`, ...parts, element("span", "said", entry.message));
  Object.assign(row, { id: `step-${++rowsMade}`, role: "option", onclick: () => choose(entry) });
  rows.set(entry, row);
  return row;
}
