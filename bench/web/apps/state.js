// What an app has done and holds. The judges read this, and simfast cannot.

/** How long an app's server takes to answer. It outlasts a scroll's settling, even on a busy machine. */
const SERVER_MS = 3000;

/** @type {Window["app"]} */
export const state = { did: [], value: () => undefined, news: {}, changedItselfAt: 0 };

/** Says that the first screen is up. */
export const ready = () => void (window.app = state);

/** @param {string} deed */
export const did = (deed) => void state.did.push(deed);

/** Makes a change that no input announces, so that a listing from before it is not blamed. @param {() => unknown} change */
export function afterServer(change) {
  setTimeout(async () => {
    state.changedItselfAt = Infinity;
    await change();
    requestAnimationFrame(() => (state.changedItselfAt = Date.now()));
  }, SERVER_MS);
}

export const firstScreen = new URLSearchParams(location.search).get("screen") || "home";

/** @param {string} name @param {number} count */
export const numbered = (name, count, first = 1) => Array.from({ length: count }, (_, place) => `${name} ${first + place}`);

export const GROCERIES = ["Milk", "Eggs", "Bread", "Apples"];
/** A feed has three pages of this many posts. */
export const PAGE = 20;
