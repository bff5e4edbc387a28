// The verdicts. Each comes from the page at rest, whatever simfast said.

import { isDeepStrictEqual } from "node:util";

/** @typedef {import("./device/phone.js").Phone} Phone */
/** @typedef {{ verdict: (typeof VERDICTS)[number], cause: string }} Finding */

export const VERDICTS = /** @type {const} */ (["FALSE SUCCESS", "WRONG TOUCH", "UNSETTLED LISTING", "COVERED LISTING", "false failure"]);

/** A listing's frames are rounded, and the last points of a slide change no tap. */
const TOLERANCE = 2;
/** A change that the app starts by itself this shortly before the last read may not show in it yet. */
const UNFORESEEN_MS = 150;

/** @param {TreeNode} node @returns {TreeNode[]} */
const flatten = (node) => [node, ...node.children.flatMap(flatten)];

/** @param {Frame} a @param {Frame} b */
const isNear = (a, b) => [a.x - b.x, a.y - b.y, a.width - b.width, a.height - b.height].every((it) => Math.abs(it) <= TOLERANCE);

/** @param {{ names: string[], element: string }} landing */
const called = ({ names, element }) => (names[0] ? `"${names[0]}"` : element || "nothing");

/** @param {string} name @param {string} words */
const mentions = (name, words) =>
  new RegExp(`(?<![a-z0-9])${words.replace(/[^\w ]/g, "\\$&")}(?![a-z0-9])`, "i").test(name);

/**
 * How a listing differs from the page at rest, if it does.
 * @param {Phone} phone @param {Listed[]} listing @param {() => Promise<Listed[]>} listAgain
 */
async function staleness(phone, listing, listAgain) {
  const seen = phone.record.reads.toReversed().flatMap((read) => flatten(read.root));
  const now = flatten(await phone.page.evaluate(() => window.probe.tree()));
  for (const { label, left, top, width, height } of listing) {
    const frame = { x: left, y: top, width, height };
    const alike = seen.filter((it) => isNear(it.frame, frame) && (it.label === label || !it.children.length));
    const source = alike.find((it) => it.label === label) ?? alike[0];
    if (!source || now.some((it) => it.label === source.label && it.value === source.value && isNear(it.frame, frame))) continue;
    const same = now.find((it) => it.label && it.label === source.label);
    const fate = !same ? "has gone" : isNear(same.frame, frame) ? `holds "${same.value}"` : `is at ${Math.round(same.frame.x)},${Math.round(same.frame.y)}`;
    return `"${label}" was listed at ${left},${top}, and at rest ${fate}`;
  }
  // What is in view may be left out on purpose. It counts only if a listing of the page at rest has it.
  const inView = await phone.page.evaluate(() => window.probe.inView());
  const unlisted = inView.filter((node) => node.label && !listing.some((it) => it.label === node.label));
  const late = unlisted.length ? (await listAgain()).find((it) => unlisted.some((node) => node.label === it.label)) : null;
  return late && `"${late.label}" is there at rest, and was not listed`;
}

/**
 * Judges the listing that a command has just given.
 * @param {Phone} phone @param {Answer} answer @param {() => Promise<Listed[]>} listAgain @returns {Promise<Finding[]>}
 */
export async function judgeListing(phone, { screen }, listAgain) {
  const lastReadAt = phone.record.reads.at(-1)?.at ?? 0;
  await phone.page.evaluate(() => window.probe.rest());
  if (!screen) return [];
  const covers = await phone.page.evaluate((all) => all.map(window.probe.coverOf), screen.elements);
  const stale = await staleness(phone, screen.elements, listAgain);
  if ((await phone.page.evaluate(() => window.app?.changedItselfAt)) > lastReadAt - UNFORESEEN_MS) return [];
  // A listing that admits to it misleads nobody, but the agent still has to look again.
  if (stale && !screen.settled) return [{ verdict: "false failure", cause: `the wait ran out: ${stale}` }];
  if (stale) return [{ verdict: "UNSETTLED LISTING", cause: stale }];
  const covered = screen.elements.flatMap(({ label, type, x, y }, place) => {
    const cover = covers[place];
    return cover ? [`"${label ?? type}" at ${x},${y} hits ${called(cover)}`] : [];
  });
  const more = covered.length > 1 ? ` (and ${covered.length - 1} more)` : "";
  return covered.length ? [{ verdict: "COVERED LISTING", cause: covered[0] + more }] : [];
}

/** Judges every tap, and everything that the app's handlers did. @param {Phone} phone @param {Task} task @returns {Promise<Finding[]>} */
export async function judgeTouches(phone, task) {
  const { did, landings, strokes } = await phone.page.evaluate(() => ({
    did: window.app?.did ?? [],
    landings: window.probe.landings,
    strokes: window.probe.strokesOutsideSheet,
  }));
  const steps = task.run.flatMap((it) => it.split("; "));
  const targets = steps.flatMap((step) => {
    const found = /^\w+ <(.*?)(?: \d)?>|^(?:tap|clear) (.*?)(?: --|$)|^(?:fill|set) (?:--near \S+ )?(?:"(.*?)"|(\S+))/.exec(step);
    return found?.slice(1).find(Boolean) ?? [];
  });
  const meant = [...targets, ...(task.on ?? []), ...(steps.includes("back") ? ["back"] : [])];
  // A backdrop has no name, so a task that is to close something by it may land on nothing.
  const stray = landings.find(({ names }) => !(task.backdrop && !names.length) && !names.some((name) => meant.some((words) => mentions(name, words))));
  const allowed = [...(task.did ?? [])];
  const extra = did.find((it) => !allowed.includes(it) || !allowed.splice(allowed.indexOf(it), 1));
  // Without a scroll, a finger that slides away is only cancelling its touch.
  const stroke = steps.some((it) => it.startsWith("scroll")) && strokes[0];
  const causes = [
    extra && `the app did "${extra}"`,
    stray && `a tap at ${stray.x},${stray.y} landed on ${called(stray)}`,
    stroke && `a stroke began outside the sheet, at ${stroke.x},${stroke.y}`,
  ].filter(Boolean);
  return causes.length ? [{ verdict: "WRONG TOUCH", cause: causes.join(", ") }] : [];
}

/** How the page falls short of what the task is to bring about, if it does. @param {Phone} phone @param {Task} task */
export async function shortfall(phone, { did = [], holds = {}, shows, hides }) {
  const page = await phone.page.evaluate(
    (names) => ({ did: window.app?.did ?? [], values: names.map((it) => window.app?.value(it)), inView: window.probe.inView() }),
    Object.keys(holds),
  );
  if (!isDeepStrictEqual(page.did.filter((it) => did.includes(it)).slice(0, did.length), did)) {
    return `the app did ${JSON.stringify(page.did)}, not ${JSON.stringify(did)}`;
  }
  for (const [place, [name, wanted]] of Object.entries(holds).entries()) {
    const value = page.values[place];
    const isRight = Array.isArray(wanted) ? Number(value) >= wanted[0] && Number(value) <= wanted[1] : value === wanted;
    if (!isRight) return `${name} holds ${JSON.stringify(value)}, not ${JSON.stringify(wanted)}`;
  }
  /** @param {string} words */
  const isInView = (words) => page.inView.some((node) => mentions(`${node.label} ${node.value}`, words));
  if (shows && !isInView(shows)) return `"${shows}" is not in view`;
  if (hides && isInView(hides)) return `"${hides}" is in view`;
  return null;
}
