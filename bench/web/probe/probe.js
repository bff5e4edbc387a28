// What the bench can ask of a page. It is put there before the app's own scripts, as `window.probe`.

import { boxOf, elementsAround, hitAt, isField, lineage } from "./dom.js";
import { landing, landings, recordTouches, strokesOutsideSheet } from "./touches.js";
import { buildTree, TOP } from "./tree.js";

export { isBusy, rest } from "./motion.js";
export { landings, strokesOutsideSheet };

recordTouches();

export const tree = () => buildTree().root;

/** @param {number} x @param {number} y @returns {TreeNode} */
export const nodeAt = (x, y) => ({ ...buildTree().at(x, y).node, children: [] });

/** The accessibility action presses whatever is at the point. @param {number} x @param {number} y */
export function press(x, y) {
  const { source } = buildTree().at(x, y);
  const element = source && elementsAround(source).find((it) => it instanceof HTMLElement);
  if (!element) return false;
  landings.push(landing(x, y, source));
  if (isField(element)) element.focus();
  element.click();
  return true;
}

/** Only a native field takes a value. A slider that a script draws does not. @param {number} x @param {number} y @param {string} value */
export function setValue(x, y, value) {
  const { source } = buildTree().at(x, y);
  if (!(source instanceof Element && isField(source))) return false;
  landings.push(landing(x, y, source));
  // React hides a plain assignment from its own change handler.
  Reflect.set(Object.getPrototypeOf(source), "value", value, source);
  source.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
  return true;
}

/** Whether a person sees `source` at a point, with nothing over it. @param {Node} source @param {number} x @param {number} y */
function isSeenAt(source, x, y) {
  const around = elementsAround(source);
  const element = around.find((it) => !(it instanceof HTMLSlotElement));
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return false;
  // A library may draw a control itself, and lay a transparent native one over it.
  const isTransparent = around.some((it) => getComputedStyle(it).opacity === "0" && !it.matches("input, button"));
  if (isTransparent) return false;
  // A caption or a disabled button lets touches through, and is not covered for that.
  const isPassive = getComputedStyle(element).pointerEvents === "none";
  const own = element.style.pointerEvents;
  if (isPassive) element.style.pointerEvents = "auto";
  const hit = hitAt(x, y - TOP);
  if (isPassive) element.style.pointerEvents = own;
  const labels = [.../** @type {HTMLInputElement} */ (element).labels ?? []];
  const parts = [source, element, source instanceof Text && source.parentElement, element.closest("label"), ...labels];
  // A touch on a component's host reaches the control in its shadow, as one on a row's padding does.
  const isHost = hit instanceof Element && hit.shadowRoot === element.getRootNode();
  // A floating label shows through its own field, and a button through the file input that does its work.
  const isOwnInput = hit instanceof HTMLInputElement && (isPassive || hit.type === "file") && element.parentElement?.contains(hit);
  return isHost || isOwnInput || lineage(hit).some((it) => parts.includes(/** @type {Element} */ (it)));
}

/** The nodes with words that a person sees at their middle. */
export function inView() {
  return [...buildTree().nodes].flatMap(([source, node]) => {
    const box = boxOf(source);
    const hasWords = !node.children.length && (node.label || node.value);
    return hasWords && isSeenAt(source, box.x + box.width / 2, box.y + box.height / 2 + TOP) ? [node] : [];
  });
}

/** What a touch at a listed element's point would hit instead of it, or null if it would hit it. @param {Listed} listed */
export function coverOf({ x, y, label, value }) {
  const under = [...buildTree().nodes].filter(([, { frame }]) =>
    x >= frame.x - 1 && x <= frame.x + frame.width + 1 && y >= frame.y - 1 && y <= frame.y + frame.height + 1);
  const named = under.filter(([, node]) => (label ? node.label === label : value && node.value === value));
  // A listing may name an element in its own way, and then any that could be meant will do.
  const candidates = named.length ? named : under.filter(([, node]) => !node.children.length);
  return candidates.some(([source]) => isSeenAt(source, x, y)) ? null : landing(x, y - TOP, hitAt(x, y - TOP));
}
