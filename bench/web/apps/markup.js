// What the apps that are written as HTML have in common.

import { did, state } from "./state.js";

/** @template T @param {T[]} items @param {(item: T) => string} draw */
export const each = (items, draw) => items.map(draw).join("");

/** The last match, which is on the newest page. @param {string} selector @returns {any} */
export const find = (selector) => [...document.querySelectorAll(selector)].at(-1);

/**
 * A click on `data-did="Pay"` records that deed, and one on `data-act="go form"` calls that action.
 * @param {Record<string, (operand: string, element: Element) => unknown>} actions
 */
export function handleClicks(actions) {
  document.addEventListener("click", ({ target }) => {
    const element = target instanceof Element && target.closest("[data-did], [data-act]");
    if (!(element instanceof HTMLElement)) return;
    if (element.dataset.did) did(element.dataset.did);
    const [action = "", operand = ""] = element.dataset.act?.split(" ") ?? [];
    actions[action]?.(operand, element);
  });
}

/** The rows keep their places and change their contents, as when a list is drawn again from new data. @param {(items: string[]) => string} draw @param {string[]} items */
export function handleNews(draw, items) {
  state.news.reorder = () => (find("#rows").innerHTML = draw(items.toReversed()));
  state.news.remove = () => (find("#rows").innerHTML = draw(items.toSpliced(1, 1)));
}
