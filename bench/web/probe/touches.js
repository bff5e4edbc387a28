// Records what each tap really landed on.

import { elementsAround, hitAt, lineage, tidy } from "./dom.js";
import { buildTree, TOP } from "./tree.js";

/** A finger that has moved further than this makes no tap. */
const SLOP = 10;

/** @type {{ x: number, y: number, names: string[], element: string }[]} */
export const landings = [];
/** Where each stroke began that missed the sheet that was up. @type {{ x: number, y: number }[]} */
export const strokesOutsideSheet = [];

/** A field is also known by what it holds, and by a label that floats in it. @param {TreeNode} field @param {Map<Node, TreeNode>} nodes */
function fieldNames({ frame, value, placeholder }, nodes) {
  /** @param {Frame} it */
  const startsInside = (it) => it.x >= frame.x && it.x < frame.x + frame.width && it.y >= frame.y && it.y < frame.y + frame.height;
  const floating = [...nodes.values()].filter((it) => it.traits.includes("StaticText") && startsInside(it.frame));
  return [...floating.map((it) => it.label), placeholder, value, "TextField"];
}

/** What a person would call the thing at a point. A backdrop or an empty area has no name. @param {Node | null} hit */
function namesOf(hit) {
  const { nodes, ownerOf } = buildTree();
  const owner = ownerOf(hit);
  const node = owner && nodes.get(owner);
  const own = node && !node.children.length ? [node.label, ...(node.traits.includes("TextEntry") ? fieldNames(node, nodes) : [])] : [];
  // A row can be wholly tappable while only its words are in the tree, and a field can have only a caption.
  const row = hit && elementsAround(hit).find((it) => it.matches("label, a, button, .item-content"));
  return [...own, tidy(row?.textContent)].flatMap((it) => it || []);
}

/** @param {number} x @param {number} y @param {Node | null} hit */
export function landing(x, y, hit) {
  const path = hit ? elementsAround(hit).slice(0, 3) : [];
  const element = path.map((it) => [it.localName, it.classList[0]].filter(Boolean).join(".")).join(" < ");
  return { x: Math.round(x), y: Math.round(y + TOP), names: namesOf(hit), element };
}

export function recordTouches() {
  /** @type {{ x: number, y: number, hit: Node | null } | null} */
  let down = null;
  let awaitsClick = false;
  const quietly = { capture: true, passive: true };
  /** @param {"touchstart" | "touchmove" | "touchend"} type @param {(x: number, y: number) => void} handle */
  const on = (type, handle) =>
    addEventListener(type, ({ changedTouches: [touch] }) => touch && handle(touch.clientX, touch.clientY), quietly);

  on("touchstart", (x, y) => {
    down = { x, y, hit: hitAt(x, y) };
    awaitsClick = true;
  });
  on("touchmove", (x, y) => {
    if (!down || Math.hypot(x - down.x, y - down.y) <= SLOP) return;
    const sheet = document.querySelector("[data-sheet]");
    if (sheet && !lineage(down.hit).includes(sheet)) strokesOutsideSheet.push(landing(down.x, down.y, down.hit));
    down = null;
  });
  on("touchend", (x, y) => {
    if (down && Math.hypot(x - down.x, y - down.y) <= SLOP) landings.push(landing(down.x, down.y, down.hit));
  });
  // The page may have moved under the finger, and the click goes to whatever is there when it lifts.
  addEventListener("click", (event) => {
    if (!event.isTrusted || !awaitsClick) return;
    awaitsClick = false;
    const hit = hitAt(event.clientX, event.clientY);
    // Ionic moves a field aside as it takes the focus, which leaves the click to its row.
    if (!hit || !lineage(down?.hit ?? null).includes(hit)) landings.push(landing(event.clientX, event.clientY, hit));
  }, quietly);
}
