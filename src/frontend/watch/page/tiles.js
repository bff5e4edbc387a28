// A tile for every simulator.

import { byId, element, setChildren, setText, span } from "./dom.js";
import { fleet, isStale } from "./fleet.js";

/** @typedef {import("./fleet.js").Simulator} Simulator */

/** @type {WeakMap<Simulator, ReturnType<typeof newTile>>} */
const tiles = new WeakMap();
/** @type {Record<string, string>} */
const MARKS = { ok: "✓", skipped: "skipped", failed: "✕", crash: "✕", fault: "✕" };
/** What is done around an agent's steps, or after a test's, and says nothing of how they went. */
const CHORES = /^(see$|collect evidence|put the settings back|record )/;

export function showTiles() {
  const simulators = [...fleet.simulators.values()];
  simulators.sort((a, b) => a.machine - b.machine || a.status.udid.localeCompare(b.status.udid));
  setChildren(byId("tiles"), simulators.map(updatedTile));
}

/**
 * Names them in the header, as their tiles may be further down the page.
 * @param {Simulator[]} simulators
 */
export function showFailing(simulators) {
  setChildren(byId("failing"), simulators.flatMap((it) => tiles.get(it)?.chip ?? []));
}

/** @param {Simulator} simulator */
export function hasJustFailed({ status, entries }) {
  return Boolean(status.last_error) && MARKS[entries.findLast(matters)?.result ?? "ok"] === "✕";
}

/** @param {import("./fleet.js").Entry} entry */
function matters({ step, result }) {
  return result !== "ok" || !CHORES.test(step ?? "");
}

/**
 * Under another agent's step it would read as that agent's.
 * @param {Simulator} simulator
 */
function errorOfLastAgent({ status, entries }) {
  const [failed, last] = [entries.findLast((it) => MARKS[it.result] === "✕"), entries.findLast(matters)];
  return failed?.agent && last?.step && failed.agent !== last.agent ? null : status.last_error;
}

/**
 * @param {Element} badge
 * @param {Simulator} simulator
 */
export function showState(badge, simulator) {
  const { state, queued } = isStale(simulator) ? { state: "unknown", queued: 0 } : simulator.status;
  setText(badge, queued ? `${state} +${queued}` : state);
  badge.className = `state ${state}`;
}

/**
 * Why there is no picture, or none that is current.
 * @param {Simulator} simulator
 */
export function whyNoPicture({ status, picture, whyNoPicture }) {
  if (status.state === "cold") return "No picture until an agent next uses it";
  if (status.state !== "ready" && status.state !== "busy") return status.note ?? "";
  return whyNoPicture ?? (picture ? "" : "Waiting for a picture");
}

/** @param {Simulator} simulator */
function updatedTile(simulator) {
  const tile = tiles.get(simulator) ?? newTile(simulator.status.udid);
  tiles.set(simulator, tile);
  const { name, host, runtime, holder, doing } = simulator.status;
  const error = errorOfLastAgent(simulator);
  tile.link.classList.toggle("stale", isStale(simulator));
  tile.link.title = `${name} · ${runtime} · ${simulator.status.udid}`;
  setText(tile.name, name);
  setText(tile.chip, `✕ ${name}`);
  setText(tile.holder, [holder ? `held by ${holder}` : "not claimed", host].filter(Boolean).join(" · "));
  showState(tile.state, simulator);

  tile.picture.hidden = !simulator.picture;
  if (simulator.picture && tile.source !== simulator.picture) {
    tile.picture.src = tile.source = simulator.picture;
  }
  setText(tile.why, whyNoPicture(simulator));

  const steps = simulator.entries.filter((entry) => entry.step);
  const last = steps.findLast(matters) ?? steps.at(-1);
  const took = `${MARKS[last?.result ?? "ok"]} ${((last?.duration_ms ?? 0) / 1000).toFixed(1)} s`;
  tile.doing.classList.toggle("past", !doing);
  const { agent, step } = doing ?? last ?? { agent: null, step: "no steps yet" };
  setText(tile.step, [agent, step].filter(Boolean).join(": "));
  setText(tile.elapsed, doing ? `${span(doing.elapsed_ms / 1000)}…` : last ? took : "");
  setText(tile.error, error ? [`${span(error.age_s)} ago`, error.step, error.message].filter(Boolean).join(": ") : "");
  return tile.link;
}

/** @param {string} udid */
function newTile(udid) {
  const [name, state] = [element("span", "name"), element("span", "state")];
  const [picture, why] = [element("img", ""), element("span", "why soft")];
  const [step, elapsed] = [element("code", ""), element("span", "elapsed soft")];
  const [holder, error] = [element("span", "holder soft"), element("div", "error")];
  const doing = element("div", "row doing", step, elapsed);
  const frame = element("div", "frame", picture, why);
  const link = element("a", "tile", name, element("div", "row", holder, state), doing, error, frame);
  const chip = element("a", "chip");
  link.href = chip.href = `#${encodeURIComponent(udid)}`;
  picture.alt = "Its screen";
  return { link, chip, name, state, holder, picture, source: "", why, doing, step, elapsed, error };
}
